//! Playing one policy's games of a run again, to see whether it plays them as before.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::consistency::{Consistency, FEW, GameId, Replays};
use super::folder::GameRow;
use super::resume::FileRows;
use super::resume::Rows;
use super::{Extent, GameResult, Remembered, Ruling, StoredGames, StoredRun, Tallying, Task, may_build_on};
use crate::base::control::{Control, Progress};
use crate::base::error::{Error, Result};
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::engine::{Engine, Games, Players, Stretch};
use crate::plan::{Difference, Likeness, Plan, PolicyId, PolicySpec, Slot, SuiteId};
use crate::stats::Scoresheet;

type SharedRows<T> = Rc<[GameRow<T>]>;

/// A run whose policies are to be checked. It reads a few of its rows once for them all, as a sweep may have thousands.
pub(crate) struct Rechecker<'a, T: Task> {
    task: &'a T,
    run: &'a StoredRun<T>,
    control: Control<'a>,
    /// The policies of each suite, by slot.
    players: Vec<Vec<PolicyId>>,
    /// The key is the suite, and how many of its games the rows are picked from.
    few_rows: RefCell<HashMap<(SuiteId, u64), SharedRows<T>>>,
}

impl<'a, T: Task> Rechecker<'a, T> {
    pub fn new(task: &'a T, run: &'a StoredRun<T>, control: Control<'a>) -> Self {
        let players = run.plan().suite_ids().map(|suite| run.plan().players(suite)).collect();
        Self { task, run, control, players, few_rows: RefCell::default() }
    }

    /// Asks the rule whether a `policy`, as it is now, may build on the games of the run's policy `stored`.
    pub fn ruling(&self, policy: &PolicySpec, stored: PolicyId) -> Result<Ruling> {
        let recheck = self.recheck(policy, stored);
        let mut likeness = recheck.without_own_output(policy.likeness_to(&self.run.plan().policies[stored]))?;
        if recheck.suites().is_empty() && likeness != Likeness::Same {
            // Without a game there is nothing to lose, even if the run keeps no rows.
            likeness = Likeness::Unknown;
        }
        match self.control.without_exit(|| may_build_on(&recheck, &likeness))? {
            // A game of the maze is scored by its queries, which the machine's load does not favour.
            Ruling::Erratic if T::IS_MAZE => Ok(Ruling::Unchanged),
            ruling => Ok(ruling),
        }
    }

    /// Warns of each of these bots that does not repeat the games that it has just played, where that spoils them.
    /// It returns the run's policies, with those marked that carry state between games or are erratic.
    pub fn check_bots(&self, bots: &[PolicyId]) -> Vec<PolicySpec> {
        let mut policies = self.run.plan().policies.clone();
        let mut warnings = Vec::new();
        for &bot in bots {
            // An error here harms no stored game, and the next run checks the bot again.
            let Ok(Some(fault)) = self.recheck(&policies[bot], bot).fault() else { continue };
            warnings.extend(fault.warning);
            policies[bot].carries_state |= fault.consistency == Consistency::CarriesState;
            policies[bot].is_erratic |= fault.consistency == Consistency::Erratic && !T::IS_MAZE;
        }
        self.control.warn_briefly(&warnings);
        policies
    }

    fn recheck(&self, policy: &PolicySpec, stored: PolicyId) -> Recheck<'_, T> {
        let plan = Plan { luck: false, ..self.run.plan().with_only(policy) };
        Recheck { all: self, run: self.run, stored, plan, control: self.control, departure: Cell::new(None) }
    }

    /// A few of a policy's games, from the first to the last.
    fn few_rows(&self, suite: SuiteId, slot: Slot) -> Result<Rc<[GameRow<T>]>> {
        let games = self.run.games_of(suite, slot);
        if let Some(rows) = self.few_rows.borrow().get(&(suite, games.len())) {
            return Ok(Rc::clone(rows));
        }
        let numbers = evenly_spaced(games.len()).filter_map(|place| games.nth(place as u64));
        let rows: Rc<[GameRow<T>]> =
            numbers.filter_map(|game| self.run.find_game(suite, game).transpose()).collect::<Result<_>>()?;
        self.few_rows.borrow_mut().insert((suite, games.len()), Rc::clone(&rows));
        Ok(rows)
    }
}

/// A policy as it is now, and its games in a run.
struct Recheck<'a, T: Task> {
    all: &'a Rechecker<'a, T>,
    run: &'a StoredRun<T>,
    /// The policy's place in the run's plan.
    stored: PolicyId,
    /// The run's suites and settings, with the policy alone.
    plan: Plan,
    control: Control<'a>,
    /// The last game that was found to depart.
    departure: Cell<Option<GameId>>,
}

/// Something that is wrong with a bot's games.
struct Fault {
    warning: Option<String>,
    consistency: Consistency,
}

/// What is known of a stored game.
enum Stored<R> {
    Row(R),
    Remembered(Remembered),
}

impl<R: GameResult> Stored<R> {
    fn outcome(&self) -> Outcome {
        match self {
            Self::Row(row) => row.outcome(),
            Self::Remembered(game) => game.outcome,
        }
    }

    fn is_repeated_by(&self, result: &R) -> bool {
        match self {
            Self::Row(row) => row.is_same_game(result),
            Self::Remembered(game) => game.outcome == result.outcome() && game.score == result.score_or(game.score),
        }
    }
}

impl<T: Task> Recheck<'_, T> {
    /// The suites on which the run has games of the policy, each with its slot there.
    fn suites(&self) -> Vec<(SuiteId, Slot)> {
        let with_slot = |suite: SuiteId| {
            let slot = Slot(self.all.players[suite].binary_search(&self.stored).ok()?);
            (self.run.tally(suite).games_of(slot.0) > 0 || self.early(suite, slot).next().is_some())
                .then_some((suite, slot))
        };
        self.plan.suite_ids().filter_map(with_slot).collect()
    }

    /// The results that were stored ahead of their turn, each after its game's number.
    fn early(&self, suite: SuiteId, slot: Slot) -> impl Iterator<Item = (u64, &T::Result)> {
        let shard = self.run.manifest.share();
        let repeats = self.plan.suites[suite].repeats;
        let early = self.run.checkpoint.suites[suite].early.iter().filter(move |((_, theirs), _)| *theirs == slot);
        early.map(move |(&(index, _), (result, _))| (shard.game(index, repeats), result))
    }

    fn players(&self) -> Result<Box<dyn Players<Result = T::Result> + '_>> {
        self.all
            .task
            .players(&self.plan, &Vec::from_iter(self.suites().into_iter().map(|(suite, _)| (suite, PolicyId(0)))))
    }

    fn name(&self, (suite, game): GameId) -> String {
        format!("game {game} of suite {}", quoted(&self.plan.suites[suite].name))
    }

    /// A few of the stored games that were not failed, from the first to the last.
    fn sample(&self) -> Result<Vec<(GameId, Stored<T::Result>)>> {
        let mut candidates = Vec::new();
        let suites = self.suites();
        for (suite, slot) in evenly_spaced(suites.len() as u64).map(|place| suites[place]) {
            if self.has_rows() {
                let rows = self.all.few_rows(suite, slot)?;
                let stored = |row: &GameRow<T>| Some(((suite, row.game), Stored::Row(row.of(slot)?.clone())));
                candidates.extend(rows.iter().filter_map(stored));
            } else {
                candidates.extend(self.remembered(suite, slot));
            }
            let early = self.early(suite, slot).take(FEW as usize);
            candidates.extend(early.map(|(game, result)| ((suite, game), Stored::Row(result.clone()))));
        }
        candidates.retain(|(_, stored)| !stored.outcome().is_failure());
        let places = Vec::from_iter(evenly_spaced(candidates.len() as u64));
        let chosen = candidates.into_iter().enumerate().filter(|(place, _)| places.contains(place));
        Ok(chosen.map(|(_, candidate)| candidate).collect())
    }

    /// The single games that the tally remembers.
    fn remembered(&self, suite: SuiteId, slot: Slot) -> impl Iterator<Item = (GameId, Stored<T::Result>)> {
        self.run
            .tally(suite)
            .remembered(slot.0)
            .into_iter()
            .map(move |game| ((suite, game.game), Stored::Remembered(game)))
    }

    fn play_afresh(&self, games: &[GameId]) -> Result<Vec<Option<T::Result>>> {
        Replays::<T> { plan: &self.plan, players: &*self.players()?, control: self.control }.play(games, false)
    }

    /// Leaves out the changed files that a command itself writes when it plays, such as a judge's `vis.html`. Files in the
    /// same folder and with the same ending go with them, since it may write one for each game.
    fn without_own_output(&self, likeness: Likeness) -> Result<Likeness> {
        let Likeness::Differs(differences) = &likeness else { return Ok(likeness) };
        let folder = Path::new(&self.plan.policies[0].folder);
        let path = |difference: &Difference| {
            if let Difference::OtherFile(file) = difference { Some(folder.join(file)) } else { None }
        };
        let Some(files) = differences.iter().map(path).collect::<Option<Vec<_>>>().filter(|_| !T::IS_MAZE) else {
            return Ok(likeness);
        };
        let written_at = |file: &PathBuf| file.metadata().and_then(|file| file.modified()).ok();
        let before = Vec::from_iter(files.iter().map(written_at));
        self.control.without_exit(|| self.departure_among_few())?;
        let written = Vec::from_iter(files.iter().zip(before).filter(|(file, before)| written_at(file) != *before));
        let is_output = |file: &PathBuf| {
            written.iter().any(|(own, _)| (own.parent(), own.extension()) == (file.parent(), file.extension()))
        };
        let others = differences.iter().zip(&files).filter(|(_, file)| !is_output(file));
        let others = Vec::from_iter(others.map(|(difference, _)| difference.clone()));
        Ok(if others.is_empty() { Likeness::Same } else { Likeness::Differs(others) })
    }

    fn consistency(&self) -> Result<Consistency> {
        let games = Vec::from_iter(self.sample()?.into_iter().map(|(game, _)| game).chain(self.departure.get()));
        Replays::<T> { plan: &self.plan, players: &*self.players()?, control: self.control }.consistency(&games)
    }

    fn departure_among_few(&self) -> Result<Option<GameId>> {
        let sample = self.sample()?;
        if sample.is_empty() || self.players()?.is_slow_to_prepare() {
            return Ok(None);
        }
        let results = self.play_afresh(&Vec::from_iter(sample.iter().map(|(game, _)| *game)))?;
        // A game near the limit may time out on another day. It is a change only if they all do.
        let all_late = results.iter().all(Option::is_none);
        let departs = |(_, stored): &(GameId, Stored<T::Result>), result: &Option<T::Result>| {
            result.as_ref().map_or(all_late, |result| !stored.is_repeated_by(result))
        };
        Ok(sample.iter().zip(&results).find(|(stored, result)| departs(stored, result)).map(|((game, _), _)| *game))
    }

    /// Plays games of a suite, up to the first for which `departs` holds.
    fn play_until(
        &self,
        suite: SuiteId,
        games: Games,
        progress: &dyn Progress,
        departs: &mut dyn FnMut(u64, &T::Result) -> Result<bool>,
    ) -> Result<Option<GameId>> {
        let players = self.players()?;
        players.prepare(self.control)?;
        let mut departure = None;
        let engine = Engine { progress, ..Engine::new(&self.plan, &*players, self.control) };
        let ending = engine.for_each_batch(&[Stretch::alone(suite, games)], &mut |batch| {
            for (game, results) in batch.iter() {
                if departs(game, &results[0])? {
                    departure = Some((suite, game));
                    return Err(Error::interrupted());
                }
            }
            Ok(())
        });
        if departure.is_some() { Ok(departure) } else { ending.map(|()| None) }
    }

    fn departure_among_all(&self) -> Result<Option<String>> {
        let suites = self.suites();
        let games = suites.iter().map(|&(suite, slot)| self.run.tally(suite).games_of(slot.0)).sum();
        let progress = self.control.progress(games, "stored games");
        progress.set_label(&format!("checking that {} plays them as before", self.plan.baseline));
        for (suite, slot) in suites {
            let mut rows = FileRows::new(self.control);
            let mut early = BTreeMap::from_iter(self.early(suite, slot));
            early.retain(|_, result| !result.outcome().is_failure());
            let mut finished = Vec::new();
            if self.has_rows() {
                for game in self.run.games_of(suite, slot).iter() {
                    if rows.game(0, self.run, suite, game)?.of(slot).is_some_and(|it| !it.outcome().is_failure()) {
                        finished.push(game);
                    }
                }
            } else if !self.repeats_tally(suite, slot, &*progress)? {
                return Ok(Some(format!("the games of suite {}", quoted(&self.plan.suites[suite].name))));
            }
            finished.extend(early.keys());
            let departure = self.play_until(
                suite,
                Games::Listed(finished),
                &*progress,
                &mut |game, result| match early.get(&game) {
                    Some(stored) => Ok(!stored.is_same_game(result)),
                    None => {
                        Ok(rows.game(0, self.run, suite, game)?.of(slot).is_some_and(|it| !it.is_same_game(result)))
                    }
                },
            )?;
            if let Some(game) = departure {
                self.departure.set(departure);
                return Ok(Some(self.name(game)));
            }
        }
        Ok(None)
    }

    /// Whether playing all the suite's games again gives the stored tally.
    fn repeats_tally(&self, suite: SuiteId, slot: Slot, progress: &dyn Progress) -> Result<bool> {
        let mut tally = T::empty_tally(&self.plan, suite);
        for (shard, games) in self.run.games_of(suite, slot).parts() {
            let games = Games::OfShard { shard, repeats: self.plan.suites[suite].repeats, indices: 0..games };
            self.play_until(suite, games, progress, &mut |game, result| {
                tally.add(game, &[Slot(0)], std::slice::from_ref(result));
                Ok(false)
            })?;
        }
        Ok(tally.has_same_results(0, self.run.tally(suite), slot.0))
    }

    /// What a few games, played again just after the run, show to be wrong with a bot.
    fn fault(&self) -> Result<Option<Fault>> {
        const RESET: &str = "start each game afresh, and take all randomness from its seed";
        let name = quoted(&self.plan.baseline);
        let is_persistent = self.plan.policies[0].is_persistent();
        let doubt = |warning: String| Fault { warning: Some(warning), consistency: Consistency::Repeats };
        if let Some(game) = self.first_departure(Extent::Few)? {
            let consistency = match self.consistency()? {
                Consistency::Erratic => Consistency::Erratic,
                _ if is_persistent => Consistency::CarriesState,
                // A new process for each game has no state of its own to carry.
                Consistency::CarriesState => Consistency::Erratic,
                Consistency::Repeats => Consistency::Repeats,
            };
            let warning = match (is_persistent, consistency) {
                (true, Consistency::Erratic) => Some(format!(
                    "policy {name} does not repeat itself, as in {game}, so it may also carry state between games unseen; {RESET}"
                )),
                (true, _) => Some(format!(
                    "policy {name} carries state from one game to the next: a fresh process plays {game} otherwise. \
                     Its results depend on the threads, so it gets no interval and no verdict; {RESET}"
                )),
                (false, Consistency::Repeats) => Some(format!(
                    "policy {name} now plays {game} otherwise, so something that it reads changed during the run, and its \
                     results may mix two versions. Play them again with `--fresh`, or into a new version with `--next`"
                )),
                (false, _) => None,
            };
            return Ok(Some(Fault { warning, consistency }));
        }
        if let Likeness::Differs(differences) = self.without_own_output(self.plan.policies[0].likeness_on_disk())? {
            return Ok(Some(doubt(format!(
                "during the run, {}. If policy {name} reads that file, its results may mix two versions; \
                 give the same command again to have its games checked",
                differences[0]
            ))));
        }
        if !is_persistent {
            return Ok(None);
        }
        let suites = self.suites();
        let mut remembered = suites.iter().flat_map(|&(suite, slot)| self.remembered(suite, slot));
        if let Some((game, _)) = remembered.find(|(_, stored)| stored.outcome().is_failure())
            && self.play_afresh(&[game])?[0].as_ref().is_some_and(|result| !result.outcome().is_failure())
        {
            return Ok(Some(doubt(format!(
                "policy {name} failed {}, but a fresh process does not, so it may carry state from one game to the next. \
                 Its failures then depend on the threads; {RESET}",
                self.name(game)
            ))));
        }
        let Some((suite, _)) = suites.first() else { return Ok(None) };
        Ok(self
            .players()?
            .fault_between_games(*suite, PolicyId(0), self.control)
            .map(|fault| doubt(format!("policy {name}: {fault}"))))
    }
}

impl<T: Task> StoredGames for Recheck<'_, T> {
    fn has_rows(&self) -> bool {
        self.run.has_rows()
    }

    fn first_departure(&self, extent: Extent) -> Result<Option<String>> {
        if extent == Extent::All {
            return self.departure_among_all();
        }
        self.departure.set(self.departure_among_few()?);
        Ok(self.departure.get().map(|game| self.name(game)))
    }

    fn repeats_itself(&self) -> Result<bool> {
        Ok(self.consistency()? == Consistency::Repeats)
    }
}

/// A few places among `count`, rising from the first to the last.
fn evenly_spaced(count: u64) -> impl Iterator<Item = usize> {
    let places = count.min(FEW);
    (0..places).map(move |step| (step * (count - 1) / (places - 1).max(1)) as usize)
}
