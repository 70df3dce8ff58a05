//! One policy's games on some boards, with no experiment around them.

use std::sync::Arc;

use super::MazePlayers;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::engine::{Engine, Games, Players, Stretch};
use crate::maze::{Boards, Deal, Played};
use crate::plan::{Plan, SuiteId};
use crate::policy::{Limits, Player, PolicyFactory};

/// A policy, and the first games that a seed deals.
pub(crate) struct SinglePolicy<'a> {
    /// What errors call the policy.
    pub name: &'a str,
    pub factory: Arc<dyn PolicyFactory>,
    pub boards: Boards,
    pub seed: u64,
    pub games: u64,
    pub max_queries: u64,
}

impl SinglePolicy<'_> {
    /// Each game's result, in order.
    pub fn results(self, control: Control) -> Result<Vec<Played>> {
        self.watch(control, |player, deal, limits| player.play(deal, limits, None))
    }

    /// Plays each game through `play`, which can attach a watcher, and returns what it gives for each, in order.
    pub fn watch<R: Send>(
        self,
        control: Control,
        play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let plan = Plan::single(self.name, self.boards, self.seed, self.games, self.max_queries);
        let players = MazePlayers::watching(&plan, SuiteId(0), self.factory, play);
        players.prepare(control)?;
        let mut results = Vec::new();
        Engine::new(&plan, &players, control).for_each_batch(
            &[Stretch::alone(SuiteId(0), Games::numbered(0..self.games))],
            &mut |batch| {
                results.extend(batch.results);
                Ok(())
            },
        )?;
        Ok(results)
    }
}
