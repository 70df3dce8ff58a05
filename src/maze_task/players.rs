//! How the engine plays the maze: dealing boards, and keeping a player of each policy on each thread.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::engine::{Pace, Players, Results, Seat};
use crate::maze::{Deal, Dealer, Played};
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::{Limits, Player, PolicyFactory};
use crate::process;

/// A player may own large tables, so a thread keeps no more than this many.
const MOST_PLAYERS: usize = 64;
/// How long a player that has been stopped may go on measuring the luck of the games that it had finished.
const GRACE: Duration = Duration::from_secs(1);

/// Has a player play some games, and appends a result for each.
type PlayAll<'a, R> = Box<dyn Fn(&mut dyn Player, &[Deal], Limits, &mut Vec<R>) -> Result<()> + Sync + 'a>;

pub(crate) struct MazePlayers<'a, R> {
    plan: &'a Plan,
    /// A policy whose games are all stored has none, and may be of a revision that this release lacks.
    factories: HashMap<PolicyId, Arc<dyn PolicyFactory>>,
    /// The suites that each policy is to be prepared for.
    pairings: Vec<(SuiteId, PolicyId)>,
    play_all: PlayAll<'a, R>,
    /// Whether results may be stored out of turn. A watcher needs its games in order.
    keeps_out_of_turn: bool,
}

impl<'a> MazePlayers<'a, Played> {
    pub(super) fn new(
        plan: &'a Plan,
        factories: HashMap<PolicyId, Arc<dyn PolicyFactory>>,
        pairings: Vec<(SuiteId, PolicyId)>,
    ) -> Self {
        let play_all: PlayAll<Played> =
            Box::new(|player, deals, limits, played| player.play_all(deals, limits, played));
        Self { plan, factories, pairings, play_all, keeps_out_of_turn: true }
    }
}

impl<'a, R> MazePlayers<'a, R> {
    /// The plan's only policy on one suite. Each game goes through `play`, which can watch it, and gives its result.
    pub fn watching(
        plan: &'a Plan,
        suite: SuiteId,
        factory: Arc<dyn PolicyFactory>,
        play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<R> + Sync + 'a,
    ) -> Self {
        let play_all: PlayAll<R> = Box::new(move |player, deals, limits, results| {
            player.play_ahead(deals, limits)?;
            for deal in deals {
                results.push(play(player, deal, limits)?);
            }
            Ok(())
        });
        Self {
            plan,
            factories: HashMap::from([(PolicyId(0), factory)]),
            pairings: vec![(suite, PolicyId(0))],
            play_all,
            keeps_out_of_turn: false,
        }
    }
}

impl<R: Send> Players for MazePlayers<'_, R> {
    type Result = R;

    fn pace(&self, policy: PolicyId) -> Pace {
        let Some(factory) = self.factories.get(&policy) else { return Pace::InThread };
        match factory.batch_size() {
            Some(games) => Pace::InBatches(games),
            None if self.plan.policies[policy].is_persistent() => Pace::PersistentProcess,
            None if factory.is_external() => Pace::Process,
            None => Pace::InThread,
        }
    }

    fn most_threads(&self, threads: usize) -> usize {
        if !self.factories.values().any(|factory| factory.is_external()) {
            return threads;
        }
        // Each thread keeps its persistent bots running while another bot plays.
        let persistent = self.factories.keys().filter(|&&policy| self.pace(policy) == Pace::PersistentProcess).count();
        process::most_threads(threads, 1 + persistent.min(MOST_PLAYERS))
    }

    fn prepare(&self, control: Control) -> Result<()> {
        for &(suite, policy) in &self.pairings {
            let prepared = self.factories[&policy].prepare(self.plan.suites[suite].boards(), control);
            prepared.map_err(|error| self.plan.blame(suite, policy, error))?;
        }
        Ok(())
    }

    fn is_slow_to_prepare(&self) -> bool {
        self.pairings
            .iter()
            .any(|&(suite, policy)| self.factories[&policy].is_slow_to_prepare(self.plan.suites[suite].boards()))
    }

    fn fault_between_games(&self, suite: SuiteId, policy: PolicyId, control: Control) -> Option<String> {
        let limits = Limits { max_queries: self.plan.max_queries, stop: control.stop };
        self.plan.policies[policy]
            .unchecked_program()?
            .play(&self.plan.dealer(suite).deal(0), limits, None, None)
            .ok()?
            .warning
    }

    fn seat(&self) -> Box<dyn Seat<R> + '_> {
        Box::new(MazeSeat { all: self, dealer: None, deals: Vec::new(), players: HashMap::new() })
    }
}

struct MazeSeat<'a, R> {
    all: &'a MazePlayers<'a, R>,
    /// The suite of the last deal, and its dealer.
    dealer: Option<(SuiteId, Dealer)>,
    /// The games of the latest deal come first. Any after them are stale, and are kept only to reuse their memory.
    deals: Vec<Deal>,
    players: HashMap<PolicyId, Box<dyn Player>>,
}

impl<R> Seat<R> for MazeSeat<'_, R> {
    fn deal(&mut self, suite: SuiteId, games: &[u64]) {
        let plan = self.all.plan;
        if self.dealer.take_if(|(last, _)| *last != suite).is_some() {
            self.players.retain(|&policy, _| plan.policies[policy].plays(&plan.suites[suite]));
        }
        let (_, dealer) = self.dealer.get_or_insert_with(|| (suite, plan.dealer(suite)));
        for (place, &game) in games.iter().enumerate() {
            match self.deals.get_mut(place) {
                Some(deal) => dealer.deal_over(deal, game),
                None => self.deals.push(dealer.deal(game)),
            }
        }
    }

    fn play(
        &mut self,
        policy: PolicyId,
        dealt: Range<usize>,
        stop: &AtomicBool,
        results: &mut Results<R>,
    ) -> Result<()> {
        let lost = || Error::failed("some of its stored games went missing during the run; run it again");
        let factory = self.all.factories.get(&policy).ok_or_else(lost)?;
        // A player that panics or fails is not put back, since it may be in any state.
        let mut player = self.players.remove(&policy).unwrap_or_else(|| factory.player());
        let limits = Limits { max_queries: self.all.plan.max_queries, stop };
        let ending = (self.all.play_all)(&mut *player, &self.deals[dealt.clone()], limits, &mut results.games);
        if ending.is_err() && self.all.keeps_out_of_turn {
            // A player that plays its games side by side may have finished any of them.
            let unstoppable = Limits::capped_at(limits.max_queries);
            let start = Instant::now();
            for place in dealt.take_while(|_| start.elapsed() < GRACE) {
                let mut finished = Vec::new();
                if player.has_finished(&self.deals[place]) {
                    (self.all.play_all)(&mut *player, &self.deals[place..=place], unstoppable, &mut finished)?;
                }
                results.out_of_turn.extend(finished.pop().map(|result| (place, result)));
            }
        }
        results.wait += player.take_wait();
        results.slowest = player.take_slowest();
        results.failures.extend(player.take_failures());
        if ending.is_ok() && self.players.len() < MOST_PLAYERS {
            self.players.insert(policy, player);
        }
        ending
    }
}
