//! Playing one game of a stored run again, and checking it against its row.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use super::choosing::{policy_or_kind, slot_of, values_for};
use super::{Recorder, Replayer};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::outcome::Failure;
use crate::base::text::{grouped, quoted};
use crate::judge::interruptible;
use crate::maze::{Boards, Deal, Maze, Played};
use crate::maze_task::{MazeRun, MazeTask};
use crate::plan::{Plan, PolicySpec, Slot, SuiteId};
use crate::policy::external::{Bot, DEFAULT_TIMEOUT};
use crate::policy::{Limits, Player, Reference, Registry, ValueFunction, Watcher};
use crate::report::replay::{Playthrough, Recording, Replay, result};
use crate::run::GameResult;
use crate::run::folder::GameRow;

/// The queries of each side that are held at once. Unless all are asked for, no more are shown or assessed.
const RECORDED: usize = 200_000;

/// Which game to play again, and who plays it.
pub(crate) struct Request {
    /// `None` for the first suite that the policy plays.
    pub suite: Option<String>,
    pub policy: String,
    pub versus: Option<String>,
    /// `None` for the policy's worst.
    pub game: Option<u64>,
    /// A program to play in the policy's place, if not empty.
    pub command: Vec<String>,
    /// In place of the time that the run gave its bots.
    pub timeout: Option<Duration>,
}

/// A game of a run, dealt and ready to be played again.
pub(crate) struct StoredGame<'a> {
    control: Control<'a>,
    suite: String,
    game: u64,
    deal: Deal,
    max_queries: u64,
    sides: Vec<Contender>,
    /// A policy that is no bot played differently from its stored game, although it must be repeatable.
    pub is_contradicted: bool,
    /// The command that took the policy's place failed the game.
    pub has_command_failed: bool,
}

struct Contender {
    replayer: Replayer,
    stored: Option<Played>,
    /// The outside program that plays, if one does.
    bot: Option<Bot>,
    /// The command, if it plays in the policy's place.
    stand_in: Option<String>,
}

impl<'a> StoredGame<'a> {
    pub fn find(folder: &Path, request: &Request, registry: &Registry, control: Control<'a>) -> Result<Self> {
        let names = std::iter::once(&request.policy).chain(&request.versus);
        let run = MazeRun::open(folder, |policy| names.clone().any(|name| policy.answers_to(name)))?;
        let plan = run.plan();
        let suite = match &request.suite {
            Some(name) => plan.find_suite(name)?,
            None => plan.suite_ids().find(|&suite| slot_of(&run, suite, &request.policy).is_ok()).unwrap_or(SuiteId(0)),
        };
        let slot = slot_of(&run, suite, &request.policy)?;
        let rival = request.versus.as_ref().map(|name| find_rival(&run, suite, name, registry)).transpose()?;
        let game = match request.game {
            Some(game) => game,
            None => worst_game(&run, suite, slot, rival.as_ref().map(|rival| rival.1), control)?,
        };
        let row = stored_game(&run, suite, game, control)?;
        let side = |spec: &PolicySpec, slot: Option<Slot>, command: &[String]| {
            let stored = row.as_ref().zip(slot).and_then(|(row, slot)| row.of(slot).copied());
            Contender::new((plan, suite), spec, stored, command, request.timeout, registry)
        };
        let mut sides = vec![side(&plan.policies[run.players(suite)[slot]], Some(slot), &request.command)?];
        sides.extend(rival.map(|(spec, slot)| side(&spec, slot, &[])).transpose()?);
        Ok(Self {
            control,
            suite: plan.suites[suite].name.clone(),
            game,
            deal: plan.dealer(suite).deal(game),
            max_queries: plan.max_queries,
            sides,
            is_contradicted: false,
            has_command_failed: false,
        })
    }

    pub fn start(&self) -> &Maze {
        &self.deal.maze
    }

    /// The seed that is sent before the board, if the first side is a persistent bot.
    pub fn seed_line(&self) -> Option<u64> {
        self.sides[0].replayer.policy().is_persistent().then_some(self.deal.policy_seed)
    }

    /// Who plays the first side.
    pub fn name(&self) -> &str {
        self.sides[0].name()
    }

    /// What is to be shown, and the values that its queries are assessed by.
    pub fn replay(&self, against: Option<Reference>) -> Result<(Replay, ValueFunction)> {
        let (reference, values) = values_for(&Boards::single(self.start().clone()), against, self.control)?;
        let policies = self.sides.iter().map(|side| side.name().to_owned()).collect();
        let replay =
            Replay { suite: self.suite.clone(), game: self.game, size: self.start().size(), policies, reference };
        Ok((replay, values))
    }

    /// Plays the sides at once, and has `show` take their recordings side by side.
    pub fn record(
        &mut self,
        values: ValueFunction,
        every_query: bool,
        show: &mut dyn FnMut(&[Recording]) -> Result<()>,
    ) -> Result<Vec<Playthrough>> {
        let players =
            self.sides.iter().map(|side| side.player(&self.deal, self.control)).collect::<Result<Vec<_>>>()?;
        let most_queries = if every_query { u64::MAX } else { RECORDED as u64 };
        let recorder = &Recorder { values, length: RECORDED, most_queries };
        let halt = &AtomicBool::new(false);
        let deal = &self.deal;
        let limits = Limits { max_queries: self.max_queries, stop: halt };
        let endings = interruptible(self.max_queries, self.control, |signal| {
            thread::scope(|scope| {
                let start = |mut player: Box<dyn Player>| {
                    let (sender, receiver) = mpsc::sync_channel(0);
                    let play = move || {
                        let side = recorder.play(&mut *player, deal, limits, |recording| drop(sender.send(recording)));
                        side.map(|side| (side, player.take_failures().pop()))
                    };
                    (scope.spawn(play), receiver)
                };
                let (threads, receivers): (Vec<_>, Vec<_>) = players.into_iter().map(start).unzip();
                let shown = show_side_by_side(receivers, signal, show);
                // Games are still running here only after an error or an interrupt, and this stops them.
                halt.store(true, Ordering::Relaxed);
                let endings =
                    threads.into_iter().map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
                shown.and(endings.collect::<Result<Vec<_>>>())
            })
        })?;
        let remark = |(position, (side, failure)): (usize, (Playthrough, _))| Playthrough {
            remarks: self.remarks(position, &side.played, failure),
            ..side
        };
        Ok(endings.into_iter().enumerate().map(remark).collect())
    }

    /// Plays the first side. Returns the result, and what to remark on it.
    pub fn play(&mut self, watcher: &mut dyn Watcher) -> Result<(Played, Vec<String>)> {
        let mut player = self.sides[0].player(&self.deal, self.control)?;
        let played =
            interruptible(self.max_queries, self.control, |limits| player.play(&self.deal, limits, Some(watcher)))?;
        Ok((played, self.remarks(0, &played, player.take_failures().pop())))
    }

    /// Checks a side's game against its row, and returns remarks on it. Position 0 is the policy, and 1 its rival.
    fn remarks(&mut self, position: usize, played: &Played, failure: Option<Failure>) -> Vec<String> {
        let side = &self.sides[position];
        if let Some(failure) = failure.as_ref().filter(|failure| !failure.stderr.is_empty()) {
            self.control.note(format_args!("The end of its stderr:{}", failure.end_of_stderr(12)));
        }
        let departs = side.stored.is_some_and(|stored| !stored.is_same_game(played));
        if departs && side.stand_in.is_none() {
            self.control.warn(format_args!("the replay of {} departs from its row in games.csv", quoted(side.name())));
        }
        self.is_contradicted |= departs && side.bot.is_none();
        self.has_command_failed |= side.stand_in.is_some() && failure.is_some();
        let reason = failure.map(|failure| format!("Failed {}.", failure.reason));
        reason.into_iter().chain(side.stored.map(|stored| side.check(&stored, departs))).collect()
    }
}

/// Returns once every side has ended, or one has ended in an error before it recorded anything.
fn show_side_by_side(
    sides: Vec<Receiver<Recording>>,
    signal: Limits,
    show: &mut dyn FnMut(&[Recording]) -> Result<()>,
) -> Result<()> {
    let receive = |side: &Receiver<Recording>| loop {
        signal.check_stop()?;
        match side.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return Ok(received.ok()),
        }
    };
    let first: Vec<Option<Recording>> = sides.iter().map(receive).collect::<Result<_>>()?;
    let Some(mut recordings) = first.into_iter().collect::<Option<Vec<_>>>() else { return Ok(()) };
    loop {
        show(&recordings)?;
        for (recording, side) in recordings.iter_mut().zip(&sides) {
            let after_the_end = || Recording::empty(recording.first + RECORDED as u64, recording.maze_after(RECORDED));
            *recording = receive(side)?.unwrap_or_else(after_the_end);
        }
        if recordings.iter().all(|recording| recording.steps.is_empty()) {
            return Ok(());
        }
    }
}

impl Contender {
    fn new(
        (plan, suite): (&Plan, SuiteId),
        spec: &PolicySpec,
        stored: Option<Played>,
        command: &[String],
        timeout: Option<Duration>,
        registry: &Registry,
    ) -> Result<Self> {
        let timeout = timeout.or(spec.bot.as_ref().map(|bot| Duration::from_secs_f64(bot.timeout)));
        let timeout = timeout.unwrap_or(DEFAULT_TIMEOUT);
        let stand_in = (!command.is_empty()).then(|| command.join(" ").replace(char::is_control, " "));
        let bot = match stand_in {
            Some(_) => Some(
                Bot::new(command.to_vec(), Path::new("."), timeout).persistent(spec.is_persistent()).showing_stderr(),
            ),
            None => spec.program(registry)?.map(|bot| bot.with_timeout(timeout)),
        };
        let replayer = match bot.clone() {
            Some(bot) => Replayer::of_bot(plan, suite, spec, bot),
            None => Replayer::new(plan, suite, spec, registry)?,
        };
        Ok(Self { replayer, stored, bot, stand_in })
    }

    fn name(&self) -> &str {
        self.stand_in.as_ref().unwrap_or(&self.replayer.policy().name)
    }

    fn player(&self, deal: &Deal, control: Control) -> Result<Box<dyn Player>> {
        if self.stand_in.is_none() {
            self.replayer.warn_if_changed(control);
        }
        if let Some(bot) = &self.bot {
            control.note(format_args!("Running {}", bot.command_line(deal.policy_seed)));
        }
        self.replayer.player(deal, control)
    }

    /// A sentence that says whether the replay matches the stored game.
    fn check(&self, stored: &Played, departs: bool) -> String {
        let whose = if self.stand_in.is_some() {
            format!("the row of {}", self.replayer.policy().name)
        } else {
            "its row".to_owned()
        };
        if !departs {
            return format!("Matches {whose} in games.csv.");
        }
        let [slides, rams, places, removes] = stored.actions;
        let cause =
            if self.stand_in.is_some() { String::new() } else { format!(" {}", self.replayer.why_it_departs()) };
        format!(
            "Departs from {whose} in games.csv: {} (slides {slides}, rams {rams}, places {places}, removes {removes}).{cause}",
            result(stored)
        )
    }
}

/// A policy of the run, with its slot if it plays the suite; or else a kind with its defaults.
fn find_rival(run: &MazeRun, suite: SuiteId, name: &str, registry: &Registry) -> Result<(PolicySpec, Option<Slot>)> {
    Ok((policy_or_kind(&run.plan().policies, name, registry)?, slot_of(run, suite, name).ok()))
}

/// The game's rows. It can be played without them, but not checked.
fn stored_game(run: &MazeRun, suite: SuiteId, game: u64, control: Control) -> Result<Option<GameRow<MazeTask>>> {
    let planned = &run.plan().suites[suite];
    if game >= planned.games {
        let name = quoted(&planned.name);
        let last = planned.games - 1;
        return Err(Error::input(format!("suite {name} has no game {game}; its games are numbered 0 to {last}")));
    }
    if !run.has_rows() {
        let cause = if run.plan().keep_games { "lost its games.csv" } else { "`keep_games = false`" };
        control.warn(format!("the run has {cause}, so there is no row to check the replay against"));
        return Ok(None);
    }
    let row = run.find_game(suite, game)?;
    if row.is_none() {
        control.warn(format_args!("this folder does not hold game {game}, so there is no row to check it against"));
    }
    Ok(row)
}

/// The first game with the policy's highest score or, where its `rival` has rows, with its largest loss.
fn worst_game(run: &MazeRun, suite: SuiteId, slot: Slot, rival: Option<Option<Slot>>, control: Control) -> Result<u64> {
    let Some(highest) = run.tally(suite).policy(slot.0).worst().first() else {
        let name = quoted(&run.plan().suites[suite].name);
        return Err(Error::input(format!(
            "this folder holds no game of suite {name} yet; resume the run, or pick one with --game"
        )));
    };
    if run.has_rows() {
        run.inventory().clone().verify(control)?;
    }
    // A policy is its own rival when a command takes its place, and has no losses to itself.
    let rival = rival.filter(|&rival| rival != Some(slot));
    let rival_with_rows = if run.has_rows() { rival.flatten() } else { None };
    let Some(rival) = rival_with_rows else {
        let reason = if rival.is_some() { ", by its score alone: the run has no rows of the rival" } else { "" };
        control.note(format!("The worst is game {}{reason}.", highest.game));
        return Ok(highest.game);
    };
    let score = |row: &GameRow<MazeTask>, slot: Slot| Some(row.of(slot)?.score(run.plan().max_queries) as i64);
    let mut rows = run.rows()?;
    let mut worst = (highest.game, i64::MIN);
    for game in run.games(suite).iter() {
        let row = rows.game(suite, game)?;
        let Some((ours, theirs)) = score(row, slot).zip(score(row, rival)) else { break };
        let loss = ours - theirs;
        if loss > worst.1 {
            worst = (game, loss);
        }
    }
    control.note(match worst {
        (game, ..=0) => format!("The policy loses no game to its rival; it comes nearest in game {game}."),
        (game, loss) => format!("The largest loss is game {game}, by a score of {}.", grouped(loss as u64)),
    });
    Ok(worst.0)
}
