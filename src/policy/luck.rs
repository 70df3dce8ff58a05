//! Luck: how many queries the throws of a game saved, judged by a value function fixed beforehand.

use super::{Limits, Opinion, Player, Watcher};
use crate::error::Result;
use crate::maze::{Action, Boards, Deal, Direction, Maze, Played, Query};

/// Goes up whenever the same game would be given a different luck.
pub(crate) const REVISION: u32 = 1;

/// The value function that judges the throws on one suite's boards.
#[derive(Clone)]
pub(crate) struct LuckValues;

impl LuckValues {
    pub fn prepare(_boards: &Boards) -> Result<Self> {
        Ok(Self)
    }

    /// The same player, with `Played::luck` filled in.
    pub fn measure(&self, player: Box<dyn Player>) -> Box<dyn Player> {
        Box::new(Measured { player })
    }
}

struct Measured {
    player: Box<dyn Player>,
}

struct Meter(f64);

impl Watcher for Meter {
    fn see(&mut self, maze: &Maze, query: Query, _: Option<Opinion>) {
        let outcomes = Action::ALL
            .map(|action| Direction::ALL.map(|way| maze.destination(action, way).distance(maze.finish()) as f32));
        let opinion = Opinion::of_outcomes(&outcomes);
        let toss = opinion.coin_cost(query.action.coin()) - opinion.action_cost(query.action);
        let roll =
            opinion.die_cost(query.action, query.die) - outcomes[query.action as usize][query.direction as usize];
        self.0 += f64::from(toss + roll);
    }
}

impl Player for Measured {
    fn play(&mut self, deal: &Deal, limits: Limits, _: Option<&mut dyn Watcher>) -> Result<Played> {
        let mut meter = Meter(0.0);
        let played = self.player.play(deal, limits, Some(&mut meter))?;
        Ok(Played { luck: Some((meter.0 * 1000.0).round() as i64), ..played })
    }
}
