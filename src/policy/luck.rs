//! Luck: how many queries the throws of a game saved, judged by a value function fixed beforehand.
//!
//! A throw's luck is the mean value over the faces that it could have shown, less the value of the one that it showed.
//! With fair throws that has expectation 0, whatever the policy and the values. So queries plus luck has the same
//! mean as queries alone, and the better the values, the less variance. This is the control variate behind AIVAT.

use std::sync::Arc;

use super::advisor::{Change, Lookout};
use super::champion::Champion;
use super::learned::{Learned, Weights};
use super::{Limits, Opinion, Player, Watcher};
use crate::error::Result;
use crate::exact::Solutions;
use crate::maze::{Boards, Deal, Maze, Played, Query};

/// Goes up whenever the same game would be given a different luck.
pub(crate) const REVISION: u32 = 1;

/// Boards up to this size are judged by their exact values, which take a second to find.
const LARGEST_EXACT: usize = 4;
/// Boards up to this size are judged by the search of `champion`, and larger ones by that of `learned`.
const LARGEST_SEARCHED: usize = 6;

/// The value after each action in each direction.
type Outcomes = [[f32; 8]; 4];

/// The value function that judges the throws on one suite's boards.
#[derive(Clone)]
pub(crate) struct LuckValues {
    exact: Solutions,
}

impl LuckValues {
    pub fn prepare(boards: &Boards) -> Result<Self> {
        let mut exact = Solutions::default();
        match boards {
            Boards::Given(mazes) => {
                let tiny = mazes.iter().filter(|maze| maze.size() <= LARGEST_EXACT);
                exact.cover(&Boards::Given(tiny.cloned().collect()))?;
            }
            generated if generated.sizes()[0] <= LARGEST_EXACT => exact.cover(generated)?,
            _ => {}
        }
        Ok(Self { exact })
    }

    /// The same player, with `Played::luck` filled in.
    pub fn measure(&self, player: Box<dyn Player>) -> Box<dyn Player> {
        let (exact, weights) = (self.exact.clone(), Weights::built_in());
        let (mut searched, mut learned) = (Champion::new(Arc::clone(&weights), 2), Learned::new(weights));
        let values = move |maze: &Maze, change: Change| match exact.get(maze) {
            Some(solved) => solved.outcomes(maze),
            None if maze.size() <= LARGEST_SEARCHED => searched.outcomes(maze, change),
            None => learned.outcomes(maze, change),
        };
        Box::new(Measured { player, values })
    }
}

struct Measured<V> {
    player: Box<dyn Player>,
    values: V,
}

impl<V: FnMut(&Maze, Change) -> Outcomes + Send> Player for Measured<V> {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        let mut meter = Meter::new(&mut self.values, watcher);
        let played = self.player.play(deal, limits, Some(&mut meter))?;
        Ok(Played { luck: Some((1000.0 * meter.luck).round() as i64), ..played })
    }
}

/// Adds up the luck of one game.
struct Meter<'a, 'w, V> {
    values: &'a mut V,
    onlooker: Option<&'w mut dyn Watcher>,
    lookout: Lookout,
    outcomes: Outcomes,
    luck: f64,
}

impl<'a, 'w, V> Meter<'a, 'w, V> {
    fn new(values: &'a mut V, onlooker: Option<&'w mut dyn Watcher>) -> Self {
        Self { values, onlooker, lookout: Lookout::default(), outcomes: Outcomes::default(), luck: 0.0 }
    }
}

impl<V: FnMut(&Maze, Change) -> Outcomes> Watcher for Meter<'_, '_, V> {
    fn see(&mut self, maze: &Maze, query: Query, opinion: Option<Opinion>) {
        if let Some(change) = self.lookout.notice(maze) {
            self.outcomes = (self.values)(maze, change);
        }
        // Which die the policy would have picked after the other face is unknown, so both faces get their best.
        let costs = Opinion::of_outcomes(&self.outcomes);
        let toss = costs.coin_cost(query.action.coin()) - costs.action_cost(query.action);
        let rolled = self.outcomes[query.action as usize][query.direction as usize];
        self.luck += f64::from(toss) + f64::from(costs.die_cost(query.action, query.die) - rolled);
        if let Some(onlooker) = &mut self.onlooker {
            onlooker.see(maze, query, opinion);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Action, Coin, Dealer, Die, Direction, Draw, Outcome};
    use crate::policy::Registry;
    use crate::streams::Rng;

    /// Random play from corner to corner of an empty 3 × 3 board, by the Storm model checker.
    const EXACT: f64 = 40.724_389_59;

    fn random() -> Box<dyn Player> {
        let registry = Registry::built_in();
        let kind = registry.find("random").unwrap();
        kind.build(&kind.defaults()).unwrap().player()
    }

    /// Wrong on purpose: it takes the piece to be best off in the south-west, and ignores the blocks.
    fn poor_values(maze: &Maze, _: Change) -> Outcomes {
        let value = |action, way| {
            let end = maze.destination(action, way);
            40.0 + 3.0 * end.column() as f32 - 2.0 * end.row() as f32
        };
        Action::ALL.map(|action| Direction::ALL.map(|way| value(action, way)))
    }

    fn learned_values() -> impl FnMut(&Maze, Change) -> Outcomes + Send {
        let mut learned = Learned::new(Weights::built_in());
        move |maze, change| learned.outcomes(maze, change)
    }

    /// Random play, with dice that turn one roll in five to the south.
    struct LoadedDice;

    impl Player for LoadedDice {
        fn play(&mut self, deal: &Deal, _: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
            let (mut maze, mut rng, watcher) = (deal.maze.clone(), Rng::from_seed(deal.policy_seed), watcher.unwrap());
            let mut actions = [0; 4];
            while !maze.is_won() {
                let (draw, die) = (Draw(rng.bits()), Die::ALL[rng.below(2)]);
                let direction = if rng.below(5) == 0 { Direction::South } else { draw.roll(die) };
                let query = Query { action: draw.toss(Coin::ALL[rng.below(2)]), die, direction };
                watcher.see(&maze, query, None);
                maze.act(query.action, query.direction);
                actions[query.action as usize] += 1;
            }
            Ok(Played { outcome: Outcome::Won, actions, luck: None })
        }
    }

    /// How many standard errors the luck-adjusted mean lies from the exact value.
    fn distance_from_exact(player: &mut dyn Player, seed: u64, games: u64) -> f64 {
        let dealer = Dealer::new(seed, Boards::single("3 ... ... ... 3 3 1 1".parse().unwrap()), 1);
        let adjusted = |game| {
            let played = player.play(&dealer.deal(game), Limits::capped_at(1_000_000), None).unwrap();
            played.queries() as f64 + played.luck.unwrap() as f64 / 1000.0
        };
        let (scores, count): (Vec<f64>, _) = ((0..games).map(adjusted).collect(), games as f64);
        let mean = scores.iter().sum::<f64>() / count;
        let variance = scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / (count - 1.0);
        (mean - EXACT).abs() / (variance / count).sqrt()
    }

    #[test]
    fn adjusted_means_agree_with_the_exact_value_whatever_the_values() {
        assert!(distance_from_exact(&mut Measured { player: random(), values: poor_values }, 1, 30_000) < 4.0);
        assert!(distance_from_exact(&mut Measured { player: random(), values: learned_values() }, 1, 4_000) < 4.0);
    }

    #[test]
    fn loaded_dice_are_found_out() {
        let loaded = || Box::new(LoadedDice);
        assert!(distance_from_exact(&mut Measured { player: loaded(), values: poor_values }, 1, 30_000) > 4.0);
    }
}
