//! Real games to draw samples from. Being all there is to draw, they give every true value exactly.

use std::path::Path;

use crate::base::control::Control;
use crate::base::streams::{Rng, mix};
use crate::base::text::Text;
use crate::maze::Played;
use crate::plan::{Plan, PolicySpec, SuiteId};
use crate::policy::luck::LuckValues;
use crate::policy::{Limits, Registry};

/// Two `random` policies with coin flips of their own, and exact luck.
pub(super) const TWINS: &str = "luck = true\n[[suite]]\nname = 'a'\ngenerator = 'scatter'\nsize = 3\ndensity = 0.3\n[[policy]]\nkind = 'random'\n[[policy]]\nkind = 'random'\nname = 'twin'";
/// Two policies that play most games alike, and a few very differently.
pub(crate) const NEAR_TOLLS: &str = "[[suite]]\nname = 'small'\n[[policy]]\nkind = 'mdp'\ntoll = [24, 32]";

pub(super) fn plan(experiment: &str) -> Plan {
    Plan::parse(&Text::new("x.toml", experiment), Path::new(""), &Registry::built_in()).unwrap()
}

/// By board, the games on it, each by both policies.
#[derive(Clone)]
pub(crate) struct Pool(pub Vec<Vec<[Played; 2]>>);

impl Pool {
    pub fn play(experiment: &str, boards: u64, repeats: u64) -> Self {
        let mut plan = plan(experiment);
        plan.suites[0].repeats = repeats;
        let luck = LuckValues::default();
        let player = |policy: &PolicySpec| {
            let factory = policy.factory(&Registry::built_in()).unwrap();
            let factory = if plan.luck { luck.measure(factory, false) } else { factory };
            factory.prepare(plan.suites[0].boards(), Control::unwatched(1)).unwrap();
            factory.player()
        };
        let mut players = Vec::from_iter(plan.policies.iter().map(player));
        let (dealer, limits) = (plan.dealer(SuiteId(0)), Limits::capped_at(plan.max_queries));
        let mut play = |game: u64| {
            let mut deal = dealer.deal(game);
            [0, 1].map(|slot| {
                deal.policy_seed = mix(deal.policy_seed);
                players[slot].play(&deal, limits, None).unwrap()
            })
        };
        Self((0..boards).map(|board| (board * repeats..(board + 1) * repeats).map(&mut play).collect()).collect())
    }

    pub fn games(&self) -> impl Iterator<Item = &[Played; 2]> + Clone {
        self.0.iter().flatten()
    }

    pub fn mean(&self, figure: impl Fn(&[Played; 2]) -> f64) -> f64 {
        self.games().map(figure).sum::<f64>() / self.games().count() as f64
    }

    /// Repeats a few boards until the first policy's mean is `percent` of the second's, and moves the luck of the
    /// untied games until its mean is 0 on both sides. The shape of the differences stays, skew and ties included.
    pub fn with_ratio(mut self, percent: i64) -> Self {
        let excess = |board: &[[Played; 2]]| -> i64 {
            board.iter().map(|[a, b]| 100 * a.queries() as i64 - percent * b.queries() as i64).sum()
        };
        let mut total: i64 = self.0.iter().map(|board| excess(board)).sum();
        for board in self.0.clone().iter().cycle().take(20 * self.0.len()) {
            if (total + excess(board)).abs() < total.abs() {
                total += excess(board);
                self.0.push(board.clone());
            }
        }
        assert!(total.abs() < 100, "{total} hundredths of a query are left");
        for slot in [0, 1] {
            let luck: i64 = self.games().filter_map(|game| game[slot].luck).sum();
            let untied = Vec::from_iter(self.0.iter_mut().flatten().filter(|[a, b]| a.queries() != b.queries()));
            let each = luck / untied.len() as i64;
            untied.into_iter().filter_map(|game| game[slot].luck.as_mut()).for_each(|luck| *luck -= each);
        }
        self
    }

    /// The games of boards drawn without end.
    pub fn sample(&self, seed: u64) -> impl Iterator<Item = [Played; 2]> {
        let mut rng = Rng::from_seed(seed);
        std::iter::repeat_with(move || &self.0[rng.below(self.0.len())]).flatten().copied()
    }
}
