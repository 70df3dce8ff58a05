//! Luck: how many queries the throws of a game saved, judged by a value function fixed beforehand.
//!
//! With fair throws, luck has expectation 0, whatever the policy and the values. So queries plus luck has the same
//! mean as queries alone, and the better the values, the less variance. This is the control variate behind AIVAT.

use std::sync::Arc;
use std::time::Duration;

use super::values::{LARGEST_SOLVED_QUICKLY, Values};
use super::{Limits, Meter, Player, PolicyFactory, ValueFunction, Watcher};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::maze::{Boards, Deal, Played};

/// The value function that judges the throws. Its clones share their solved tables.
#[derive(Clone)]
pub(crate) struct LuckValues(ValueFunction);

impl Default for LuckValues {
    fn default() -> Self {
        Self(ValueFunction::for_luck())
    }
}

impl LuckValues {
    /// Wraps a policy so that its games come with their luck. With `prefers_own_values`, a quick policy judges its throws
    /// itself.
    pub fn measure(&self, policy: Arc<dyn PolicyFactory>, prefers_own_values: bool) -> Arc<dyn PolicyFactory> {
        Arc::new(WithLuck { policy, prefers_own_values, values: self.0.clone() })
    }
}

struct WithLuck {
    policy: Arc<dyn PolicyFactory>,
    prefers_own_values: bool,
    values: ValueFunction,
}

impl PolicyFactory for WithLuck {
    fn admit(&self, boards: &Boards) -> Result<()> {
        self.policy.admit(boards)
    }

    fn prepare(&self, boards: &Boards, control: Control) -> Result<()> {
        self.values.prepare(boards, control)?;
        self.policy.prepare(boards, control)
    }

    fn is_slow_to_prepare(&self, boards: &Boards) -> bool {
        self.policy.is_slow_to_prepare(boards)
    }

    fn is_external(&self) -> bool {
        self.policy.is_external()
    }

    fn batch_size(&self) -> Option<usize> {
        self.policy.batch_size()
    }

    fn player(&self) -> Box<dyn Player> {
        let self_judging = if self.prefers_own_values { self.policy.self_judging_player() } else { None };
        Box::new(LuckMeasuringPlayer {
            player: self.policy.player(),
            self_judging,
            values: self.values.for_one_thread(),
        })
    }
}

struct LuckMeasuringPlayer<V> {
    player: Box<dyn Player>,
    self_judging: Option<Box<dyn Player>>,
    values: V,
}

impl<V: Values> Player for LuckMeasuringPlayer<V> {
    fn play(&mut self, deal: &Deal, limits: Limits, mut watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        if let Some(player) = &mut self.self_judging
            && deal.maze.size() > LARGEST_SOLVED_QUICKLY
        {
            return player.play(deal, limits, watcher);
        }
        let mut meter = Meter::new(&mut self.values, &deal.maze, |maze, query, opinion, _| {
            if let Some(watcher) = &mut watcher {
                watcher.see(maze, query, opinion);
            }
        });
        let played = self.player.play(deal, limits, Some(&mut meter))?;
        Ok(played.with_luck(meter.account.luck))
    }

    fn play_ahead(&mut self, deals: &[Deal], limits: Limits) -> Result<()> {
        self.player.play_ahead(deals, limits)
    }

    fn has_finished(&self, deal: &Deal) -> bool {
        self.player.has_finished(deal)
    }

    fn take_wait(&mut self) -> Duration {
        self.player.take_wait()
    }

    fn take_slowest(&mut self) -> Duration {
        self.player.take_slowest()
    }

    fn take_failures(&mut self) -> Vec<Failure> {
        self.player.take_failures()
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;
    use statrs::statistics::Statistics;

    use super::*;
    use crate::base::outcome::Outcome;
    use crate::base::streams::Rng;
    use crate::maze::{Cell, Coin, Dealer, Die, Direction, Draw, Ends, Maze, Query};
    use crate::maze_task::{Design, Tally};
    use crate::policy::Registry;
    use crate::policy::advisor::{Advisor, Change};
    use crate::policy::learned::{Learned, Weights};
    use crate::policy::opinion::Outcomes;
    use crate::stats::Estimate;
    use crate::stats::Scores;

    /// Random play from corner to corner of an empty 3 × 3 board, by the Storm model checker.
    const EXACT: f64 = 40.724_389_59;

    fn random() -> Box<dyn Player> {
        let registry = Registry::built_in();
        let kind = registry.find("random").unwrap();
        kind.build(&kind.defaults()).unwrap().player()
    }

    /// Wrong on purpose: it takes the piece to be best off in the south-west, and every move to be one step.
    fn poor_values(maze: &Maze, _: Change) -> Outcomes {
        let value = |cell: Cell| 40.0 + 3.0 * cell.column() as f32 - 2.0 * cell.row() as f32;
        let mut outcomes = [[0.0; 8], [0.0; 8], [value(maze.piece()); 8], [39.0; 8]];
        Direction::each(|way| {
            let after_step = value(maze.piece().step(way));
            outcomes[0][way as usize] = after_step;
            outcomes[1][way as usize] = after_step + 2.0;
        });
        outcomes
    }

    fn learned_values() -> impl Values {
        let mut learned = Learned::new(Weights::built_in());
        move |maze: &Maze, change| learned.outcomes(maze, change)
    }

    /// Random play, with dice that turn every other roll to the south.
    struct LoadedDice;

    impl Player for LoadedDice {
        fn play(&mut self, deal: &Deal, _: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
            let mut maze = deal.maze.clone();
            let mut rng = Rng::from_seed(deal.policy_seed);
            let watcher = watcher.unwrap();
            let mut actions = [0; 4];
            while !maze.is_won() {
                let draw = Draw(rng.bits());
                let die = Die::ALL[rng.below(2)];
                let direction = if rng.below(2) == 0 { Direction::South } else { draw.roll(die) };
                let query = Query { action: draw.toss(Coin::ALL[rng.below(2)]), die, direction };
                watcher.see(&maze, query, None);
                maze.act(query.action, query.direction);
                actions[query.action as usize] += 1;
            }
            Ok(Played { outcome: Outcome::Won, actions, luck: None })
        }
    }

    /// The luck-adjusted mean, as the lab's tables would have it.
    fn adjusted_mean(player: Box<dyn Player>, values: impl Values, seed: u64, games: u64) -> Estimate {
        let dealer = Dealer::new(seed, Boards::single("3 ... ... ... 3 3 1 1".parse().unwrap()), 1);
        let mut player = LuckMeasuringPlayer { player, self_judging: None, values };
        let max_queries = 1_000_000;
        let mut tally = Tally::new(Design { repeats: 1, population: Some(1), max_queries }, 1, None);
        for game in 0..games {
            tally.add(game, &[player.play(&dealer.deal(game), Limits::capped_at(max_queries), None).unwrap()]);
        }
        tally.adjusted_mean(0).unwrap()
    }

    fn agrees(mean: Estimate) -> bool {
        (mean.value - EXACT).abs() < 4.0 * mean.se().unwrap()
    }

    /// How often the 95 % interval of 1,000 games holds the exact value.
    fn coverage(player: fn() -> Box<dyn Player>, seeds: u64) -> f64 {
        let covers = |&seed: &u64| {
            let interval = adjusted_mean(player(), poor_values, seed, 1000).interval(0.95).unwrap();
            (interval.low..=interval.high).contains(&EXACT)
        };
        (0..seeds).into_par_iter().filter(covers).count() as f64 / seeds as f64
    }

    #[test]
    fn adjusted_means_agree_with_the_exact_value_whatever_the_values() {
        assert!(agrees(adjusted_mean(random(), poor_values, 1, 30_000)));
        assert!(agrees(adjusted_mean(random(), learned_values(), 1, 4_000)));
    }

    #[test]
    fn a_policys_own_luck_has_mean_0_and_takes_out_variance() {
        const GAMES: u64 = 5000;
        let dealer = Dealer::new(1, Boards::Scatter { size: 5, density: 0.2, ends: Ends::default() }, 1);
        let variance = |numbers: &[f64]| numbers.variance();
        let policies = [
            ("mdp", "toll=22"),
            ("mdp", "toll=1000"),
            ("mdp", "keep=2"),
            ("expectimax", "toll=160"),
            ("expectimax", "impatience=3"),
            ("expectimax", "depth=1"),
        ];
        for (kind, setting) in policies {
            let factory = Registry::built_in().find(kind).unwrap().build_with(&[setting]).unwrap();
            let mut player = factory.self_judging_player().unwrap();
            let games =
                (0..GAMES).map(|game| player.play(&dealer.deal(game), Limits::capped_at(10_000), None).unwrap());
            let (queries, luck): (Vec<f64>, Vec<f64>) =
                games.map(|game| (game.queries() as f64, game.luck.unwrap() as f64 / 1000.0)).unzip();
            let mean = luck.iter().sum::<f64>() / GAMES as f64;
            assert!(mean.abs() < 4.0 * (variance(&luck) / GAMES as f64).sqrt(), "{kind} {setting}: {mean}");
            let adjusted = Vec::from_iter(queries.iter().zip(&luck).map(|(queries, luck)| queries + luck));
            let left = variance(&adjusted) / variance(&queries);
            assert!(left < 0.8, "{kind} {setting}: {left}");
        }
    }

    #[test]
    fn adjusted_intervals_cover_as_stated() {
        let coverage = coverage(random, 2000);
        assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    }

    #[test]
    fn loaded_dice_fail_both_tests() {
        assert!(!agrees(adjusted_mean(Box::new(LoadedDice), poor_values, 1, 30_000)));
        assert!(coverage(|| Box::new(LoadedDice), 200) < 0.85);
    }
}
