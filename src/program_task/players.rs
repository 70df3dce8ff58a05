//! How the engine plays seeded programs: each thread runs commands, or calls functions, one game at a time.

use std::collections::{BTreeSet, HashMap};
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::command::{check, conclude};
use super::session::Session;
use super::{Command, Scored};
use crate::base::control::default_threads;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::engine::{Pace, Players, Results, Seat};
use crate::plan::{Plan, PolicyId, Seeder, SuiteId};
use crate::policy::{Registry, Scorer};
use crate::process;

/// A thread keeps no more than this many persistent commands running.
const MOST_SESSIONS: usize = 64;

enum Program {
    Command(Box<Command>),
    Function(Scorer),
}

pub(super) struct ProgramPlayers<'a> {
    plan: &'a Plan,
    /// A policy whose games are all stored has none.
    programs: HashMap<PolicyId, Program>,
    seeders: HashMap<SuiteId, Seeder>,
}

impl<'a> ProgramPlayers<'a> {
    pub fn new(plan: &'a Plan, pairings: &[(SuiteId, PolicyId)], registry: &Registry) -> Result<Self> {
        let (suites, policies): (BTreeSet<SuiteId>, BTreeSet<PolicyId>) = pairings.iter().copied().unzip();
        let mut programs = HashMap::new();
        for &policy in &policies {
            let spec = &plan.policies[policy];
            let program = if spec.bot.is_some() {
                let command = Command::new(spec, plan.program_scoring(), registry)?;
                command.files.require_unchanged("since the run began").map_err(|error| spec.blame(error))?;
                Program::Command(Box::new(command))
            } else if plan.is_imported() {
                return Err(Error::input(
                    "imported scores have no games to play; add to their file, and import it again",
                ));
            } else {
                Program::Function(spec.scorer(registry).map_err(|error| spec.blame(error))?.clone())
            };
            programs.insert(policy, program);
        }
        for &suite in &suites {
            let folder = Path::new(&plan.policies[pairings[0].1].folder);
            if let Some(file) = plan.suites[suite].inputs().and_then(|inputs| inputs.changed(folder)) {
                return Err(Error::input(format!(
                    "the input {} has changed or gone since the run began; put it back, or play the experiment into another folder with `--out`",
                    quoted(file)
                )));
            }
        }
        Ok(Self { plan, programs, seeders: suites.into_iter().map(|suite| (suite, plan.seeder(suite))).collect() })
    }
}

impl Players for ProgramPlayers<'_> {
    type Result = Scored;

    fn pace(&self, policy: PolicyId) -> Pace {
        match self.programs.get(&policy) {
            Some(Program::Command(command)) if !command.bot.persistent => Pace::Process,
            // A function may wait for another thread or process, and its games may be quick or slow.
            _ => Pace::PersistentProcess,
        }
    }

    /// A program that runs to a clock scores worse if it has to share a core.
    fn most_threads(&self, threads: usize) -> usize {
        let shares_a_file = |program: &Program| matches!(program, Program::Command(it) if it.shares_a_file());
        if self.programs.values().any(shares_a_file) {
            return 1;
        }
        let persistent = self.programs.keys().filter(|&&policy| self.plan.policies[policy].is_persistent()).count();
        process::most_threads(threads.min(default_threads()), 1 + persistent.min(MOST_SESSIONS))
    }

    fn take_turns(&self) -> bool {
        true
    }

    fn seat(&self) -> Box<dyn Seat<Scored> + '_> {
        Box::new(ProgramSeat { all: self, suite: SuiteId(0), games: Vec::new(), sessions: HashMap::new() })
    }
}

struct ProgramSeat<'a> {
    all: &'a ProgramPlayers<'a>,
    suite: SuiteId,
    games: Vec<u64>,
    sessions: HashMap<PolicyId, Session>,
}

impl Seat<Scored> for ProgramSeat<'_> {
    fn deal(&mut self, suite: SuiteId, games: &[u64]) {
        self.suite = suite;
        games.clone_into(&mut self.games);
    }

    fn play(
        &mut self,
        policy: PolicyId,
        dealt: Range<usize>,
        stop: &AtomicBool,
        results: &mut Results<Scored>,
    ) -> Result<()> {
        let lost = || Error::failed("some of its stored games went missing during the run; run it again");
        let (program, seeder) =
            self.all.programs.get(&policy).zip(self.all.seeders.get(&self.suite)).ok_or_else(lost)?;
        for &game in &self.games[dealt] {
            if stop.load(Ordering::Relaxed) {
                return Err(Error::interrupted());
            }
            let (scored, failure) = match program {
                Program::Command(command) if command.bot.persistent => {
                    let mut session = self.sessions.remove(&policy).unwrap_or_default();
                    let played = session.play(command, game, seeder.seed(game), stop)?;
                    if self.sessions.len() < MOST_SESSIONS {
                        self.sessions.insert(policy, session);
                    }
                    played
                }
                Program::Command(command) => command.play(seeder, game, stop, &mut |_, _| {})?,
                Program::Function(scorer) => {
                    let start = Instant::now();
                    let ControlFlow::Continue(score) = (scorer.score)(seeder.seed(game)) else {
                        return Err(Error::interrupted());
                    };
                    conclude(game, check(self.all.plan.program_scoring(), score), start.elapsed(), Vec::new())
                }
            };
            results.slowest = results.slowest.max(Duration::from_micros(scored.microseconds.unwrap_or(0)));
            results.games.push(scored);
            results.failures.extend(failure);
        }
        Ok(())
    }
}
