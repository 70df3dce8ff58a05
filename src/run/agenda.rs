//! What a folder holds of an experiment already, and so what is left to play.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::files::{self, GAMES, MERGING_GAMES};
use super::folder::{self, Claim};
use super::lineage::{self, Kinship};
use super::source::Source;
use super::{Manifest, StoredRun, failures};
use crate::error::{Error, Result};
use crate::experiment::Plan;
use crate::progress;
use crate::text::{grouped, quoted};

/// How to treat the games that are stored already.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wishes {
    pub fresh: bool,
    pub retry_failed: bool,
    /// Another run to copy games from.
    pub reuse: Option<PathBuf>,
}

/// Drawing one up only reads. Nothing is written before `begin`.
pub(crate) struct Agenda {
    /// The experiment as the folder will hold it.
    pub manifest: Manifest,
    /// For each suite and each of its players, the most games that may have to be played.
    pub missing: Vec<Vec<u64>>,
    /// Says so, if fewer games are asked for than are stored.
    surplus: Option<String>,
    /// The policies that play stored games again, because those are only tallied and have to be paired anew.
    pub(super) encores: BTreeSet<usize>,
    pub(super) retry_failed: bool,
    stored: Option<StoredRun>,
    /// The run to reuse, and those that it has set aside.
    reused: Vec<StoredRun>,
}

impl Agenda {
    pub fn draw_up(folder: &Path, mut manifest: Manifest, wishes: &Wishes) -> Result<Self> {
        folder::check_ours(folder)?;
        let stored = (!wishes.fresh && Manifest::is_in(folder)).then(|| StoredRun::open(folder)).transpose()?;
        let earlier = if stored.is_some() { folder::earlier_runs(folder)? } else { Vec::new() };
        // A run without a single game has nothing to lose.
        let stored = stored.filter(|run| run.has_games() || !earlier.is_empty());
        if stored.is_none() && !wishes.fresh {
            folder::refuse_orphans(folder)?;
        }
        let mut surplus = None;
        if let Some(run) = &stored {
            refuse_changes(&manifest, run, true)?;
            surplus = keep_stored_games(&mut manifest, run)?;
        }
        let reused = wishes.reuse.as_ref().map_or(Ok(Vec::new()), |other| open_for_reuse(other, folder, &manifest))?;
        let sources = |runs: &[StoredRun]| Vec::from_iter(runs.iter().map(|run| Source::new(run.clone(), &manifest)));
        let (own, others) = (sources(&[Vec::from_iter(stored.clone()), earlier].concat()), sources(&reused));
        let (missing, encores, retry_failed) = (Vec::new(), BTreeSet::new(), wishes.retry_failed);
        let mut agenda = Self { manifest, missing, surplus, encores, retry_failed, stored, reused };
        (0..agenda.plan().suites.len()).for_each(|suite| agenda.count_missing(suite, &own, &others));
        agenda.check_single_games(&own)?;
        Ok(agenda)
    }

    /// Tells stderr where the work is not quite what was asked for.
    pub fn announce(&self) {
        self.surplus.iter().for_each(progress::note);
        if !self.encores.is_empty() {
            progress::note(
                "With `keep_games = false`, the stored policies play their games again, to be paired anew. \
                 Their tallies are kept until that is done, and the run cannot grow before.",
            );
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.manifest.experiment
    }

    pub fn games_to_play(&self) -> u64 {
        self.missing.iter().flatten().sum()
    }

    /// Each suite and policy that may have games to play.
    pub(super) fn fixtures(&self) -> impl Iterator<Item = (usize, usize)> {
        self.missing.iter().enumerate().flat_map(move |(suite, missing)| {
            let players = self.plan().players(suite).into_iter().zip(missing);
            players.filter(|(_, games)| **games > 0).map(move |(policy, _)| (suite, policy))
        })
    }

    /// Whether the folder holds this very experiment, complete.
    pub fn is_done(&self) -> bool {
        self.stored.as_ref().is_some_and(|run| run.manifest.complete && run.plan() == self.plan())
    }

    fn count_missing(&mut self, suite: usize, own: &[Source], others: &[Source]) {
        let manifest = &self.manifest;
        let [ours, theirs] = [own, others]
            .map(|sources| Vec::from_iter(sources.iter().filter(|source| source.can_give(manifest, suite))));
        let mut missing = Vec::new();
        for (column, policy) in manifest.experiment.players(suite).into_iter().enumerate() {
            let sure = |source: &&Source| source.sure_games(manifest, suite, column, self.retry_failed);
            let [kept, reused] = [&ours, &theirs].map(|givers| givers.iter().map(sure).max().unwrap_or(0));
            let given = kept.max(reused);
            missing.push(manifest.games(suite) - given);
            // Another run's games of a bot cannot stand in for the folder's own, since they may have gone otherwise.
            let restored = if manifest.experiment.policies[policy].bot.is_some() { kept } else { given };
            if !manifest.experiment.keep_games && own.iter().any(|source| source.games(suite, column) > restored) {
                self.encores.insert(policy);
            }
        }
        self.missing.push(missing);
    }

    /// Refuses what tallies alone cannot do.
    fn check_single_games(&self, own: &[Source]) -> Result<()> {
        let refuse = |wish: &str| {
            Err(Error::input(format!("{}; play into another folder with `--out`", self.needs_single_games(wish))))
        };
        let policies = &self.plan().policies;
        if self.plan().keep_games {
            Ok(())
        } else if own.iter().any(|source| source.run.checkpoint.has_gaps()) {
            refuse("playing on from a partial merge")
        } else if self.retry_failed && own.iter().any(|source| source.run.failed_games() > 0) {
            refuse("`--retry-failed`")
        } else if let Some(bot) = self.encores.iter().map(|&policy| &policies[policy]).find(|it| it.bot.is_some()) {
            refuse(&format!(
                "pairing a new policy or baseline with the bot {}, which may not repeat itself,",
                quoted(&bot.name)
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn needs_single_games(&self, wish: &str) -> String {
        let folder = self.stored.as_ref().map_or("the run".to_owned(), |run| run.folder.display().to_string());
        format!("{wish} needs single games, and {folder} has `keep_games = false`")
    }

    /// Makes the folder hold the experiment, with every game that it held before still in it.
    pub fn begin(&self, claim: &Claim) -> Result<()> {
        match &self.stored {
            Some(run) if !self.only_appends_to(run)? => claim.set_aside(run)?,
            Some(_) => {}
            None => claim.discard_games()?,
        }
        // A merge that was killed may have left this.
        files::remove(&claim.folder.join(MERGING_GAMES))?;
        if self.retry_failed {
            failures::remove_all(&claim.folder)?;
        }
        self.manifest.write(&claim.folder)
    }

    /// Whether the stored rows and tallies stay as they are, with all that is new coming after them.
    fn only_appends_to(&self, run: &StoredRun) -> Result<bool> {
        let (plan, old) = (self.plan(), run.plan());
        if plan.keep_games && !has_its_rows(run) {
            // A spreadsheet may have saved the file again. That is fine as long as every row is still there.
            let mut rows = run.games()?;
            while rows.next_game()?.is_some() {}
            return Ok(false);
        }
        let kinship = Kinship::between(plan, old);
        let names = |plan: &Plan, suite| -> Vec<String> {
            plan.players(suite).into_iter().map(|policy| plan.policies[policy].name.clone()).collect()
        };
        let is_unchanged = |suite: usize| {
            let in_place = (0..old.players(suite).len()).map(Some).collect();
            kinship.columns(plan, old, suite) == Some((suite, in_place))
                && plan.suites[suite].name == old.suites[suite].name
                && names(plan, suite) == names(old, suite)
                && plan.baseline_in(suite).is_none_or(|baseline| run.tally(suite).has_pairs_with(baseline))
        };
        let suites = || 0..old.suites.len();
        let unfinished = suites().skip_while(|&suite| run.tally(suite).games() == self.manifest.games(suite));
        let leaves_hole = plan.keep_games && unfinished.skip(1).any(|suite| run.tally(suite).games() > 0);
        let replaces_rows = run.checkpoint.has_gaps() || (self.retry_failed && run.failed_games() > 0);
        Ok(suites().all(is_unchanged) && !leaves_hole && !replaces_rows)
    }

    /// After `begin`: the games in place, and the sources of more, with the folder's own first.
    pub(super) fn starting_point(&self, claim: &Claim) -> Result<(Checkpoint, Vec<Source>)> {
        let mut checkpoint = Checkpoint::read(&claim.folder, &self.manifest)?;
        let source = |run: StoredRun| Source::new(run, &self.manifest);
        let mut sources: Vec<Source> = folder::earlier_runs(&claim.folder)?.into_iter().map(source).collect();
        sources.iter().for_each(|earlier| self.carry_over(earlier, &mut checkpoint));
        sources.extend(self.reused.iter().cloned().map(source));
        Ok((checkpoint, sources))
    }

    /// Takes from a run set aside whatever is not in its rows.
    fn carry_over(&self, earlier: &Source, checkpoint: &mut Checkpoint) {
        for (suite, progress) in checkpoint.suites.iter_mut().enumerate() {
            if !self.plan().keep_games
                && let Some(tally) = earlier.tally(&self.manifest, suite)
                && tally.games() > progress.tally.games()
            {
                progress.tally = tally;
            }
            progress.ahead.extend(earlier.ahead(suite));
        }
    }
}

fn has_its_rows(run: &StoredRun) -> bool {
    let Some(path) = files::games_file(&run.folder) else { return run.checkpoint.games_bytes == 0 };
    let length = path.metadata().map_or(0, |file| file.len());
    length == run.checkpoint.games_bytes || (length > run.checkpoint.games_bytes && !path.ends_with(GAMES))
}

/// Refuses to mix the run's games with those of a different experiment. The remedies depend on whether it `is_lab_run`.
pub(crate) fn refuse_changes(manifest: &Manifest, run: &StoredRun, is_lab_run: bool) -> Result<()> {
    const SHOWN: usize = 10;
    let mut changes = lineage::changes(&manifest.experiment, run.plan());
    if manifest.shard != run.manifest.shard {
        let part =
            |manifest: &Manifest| manifest.shard.map_or("all games".to_owned(), |shard| format!("shard {shard}"));
        changes.insert(0, format!("it holds {}, not {}", part(&run.manifest), part(manifest)));
    }
    if changes.is_empty() {
        return Ok(());
    }
    if changes.len() > SHOWN {
        let more = changes.split_off(SHOWN).len();
        changes.push(format!("and {more} more"));
    }
    let reuse = format!(" --reuse {}", files::shell_word(&run.folder));
    let (reuse, gain) = match is_lab_run && run.plan().keep_games {
        true => (reuse.as_str(), ", which copies the games that still apply"),
        false => ("", ""),
    };
    let discard = if is_lab_run { " To discard them, add `--fresh`." } else { "" };
    Err(Error::input(format!(
        "{} holds the games of a different experiment:\n  {}\nTo keep them, add `--out NEW_FOLDER{reuse}`{gain}.{discard}",
        run.folder.display(),
        changes.join("\n  ")
    )))
}

/// Takes on the run's defaults and revisions, and raises `games` wherever more than that are stored. Says where.
pub(crate) fn keep_stored_games(manifest: &mut Manifest, stored: &StoredRun) -> Result<Option<String>> {
    lineage::inherit(manifest, &stored.manifest);
    let asked: Vec<u64> = manifest.experiment.suites.iter().map(|suite| suite.games).collect();
    for run in std::iter::once(stored).chain(&folder::earlier_runs(&stored.folder)?) {
        let kinship = Kinship::between(&manifest.experiment, run.plan());
        for (suite, old) in manifest.experiment.suites.iter_mut().zip(kinship.suites) {
            let Some(old) = old.filter(|&old| run.reach(old) > suite.games) else { continue };
            let is_finished = run.tally(old).games() == run.manifest.games(old);
            suite.games = if is_finished { run.plan().suites[old].games } else { run.reach(old) };
        }
    }
    let mut raised = manifest.experiment.suites.iter().zip(asked).filter(|(suite, asked)| suite.games > *asked);
    let Some((suite, asked)) = raised.next() else { return Ok(None) };
    let others = match raised.count() {
        0 => String::new(),
        1 => " So does one other suite.".to_owned(),
        count => format!(" So do {count} other suites."),
    };
    let (name, stored, asked) = (quoted(&suite.name), grouped(suite.games), grouped(asked));
    let mut said = format!(
        "Suite {name} has {stored} games already, more than the {asked} asked for, and keeps them all.{others}"
    );
    // An interrupt may have cut a round short, and a complete run must weigh its boards equally.
    for suite in manifest.experiment.suites.iter_mut().filter(|suite| !suite.games.is_multiple_of(suite.round())) {
        suite.games = suite.games.next_multiple_of(suite.round());
        said += &format!(" Suite {} plays on to {}, a whole round.", quoted(&suite.name), grouped(suite.games));
    }
    Ok(Some(said))
}

fn open_for_reuse(other: &Path, folder: &Path, manifest: &Manifest) -> Result<Vec<StoredRun>> {
    let run =
        StoredRun::open(other).and_then(|run| run.games().map(|_| run)).map_err(|error| error.within("--reuse"))?;
    if files::is_same_place(other, folder) {
        return Err(Error::input("`--reuse` names the folder that is being written; add `--out NEW_FOLDER`"));
    }
    if let Some(reason) = Source::new(run.clone(), manifest).why_useless(manifest) {
        progress::warn(format!("no game of {} can be reused: {reason}", other.display()));
    }
    Ok([vec![run], folder::earlier_runs(other)?].concat())
}
