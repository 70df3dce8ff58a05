//! One generation's games. Its settings meet the same boards and dice, and hopeless ones drop out on the way,
//! as in racing (Maron and Moore, 1994).

use std::sync::Arc;

use super::panics::surviving_panics;
use super::state::Setting;
use super::sums::{Scores, Sums};
use crate::base::error::Result;
use crate::engine::{Control, Engine, PreparedPolicies};
use crate::plan::{Plan, PolicySpec, Question, Shard, Suite, SuiteId};
use crate::policy::PolicyFactory;

/// The games on each suite before the first look, and the factor from one look to the next.
const FIRST_LOOK: u64 = 2;
const LOOKS_APART: u64 = 8;
/// Settings that play every game alike would otherwise seem to be measured exactly.
const LEAST_VARIANCE: f64 = 1e-3;

/// Whether a setting's score is too far above the best to be chance, or to be of interest. Scores vary by about as
/// much as their mean, so after n games that of a logarithm is about 1/√n.
fn is_hopeless(excess: f64, games: u64) -> bool {
    excess > 0.2 + 6.0 / (games as f64).sqrt()
}

pub(super) struct Race<'a> {
    /// Has the seed and the suites. An unwon game scores its `max_queries`.
    pub plan: &'a Plan,
    pub prepared: &'a PreparedPolicies,
    pub entrants: Vec<(PolicySpec, Arc<dyn PolicyFactory>)>,
    /// The numbers of the games on each suite.
    pub games: std::ops::Range<u64>,
    /// A game is cut short after this many queries.
    pub cap: u64,
}

pub(super) struct Standing {
    pub settings: Vec<Setting>,
    /// These two are as in a `Generation`.
    pub games: u64,
    pub variance: f64,
    /// The most, over the suites, of the mean of the won games of the settings that were not dropped.
    pub typical_queries: Option<f64>,
}

impl Race<'_> {
    pub fn run(&self, positions: Vec<Vec<f64>>, control: Control) -> Result<Standing> {
        let blank = |positions| Setting { positions, games: 0, unwon: 0, is_dropped: false, score: 0.0 };
        let mut settings: Vec<Setting> = positions.into_iter().map(blank).collect();
        let mut sums = vec![Sums::new(settings.len()); self.plan.suites.len()];
        let (mut alive, mut played, all) = (Vec::from_iter(0..settings.len()), 0, self.games.end - self.games.start);
        while played < all {
            let look = FIRST_LOOK.max(played * LOOKS_APART);
            let look = if 2 * look > all { all } else { look };
            self.play(&alive, played..look, &mut sums, control)?;
            played = look;
            // Scores are kept as distances from a setting that plays on, so a dropped one is judged by shared games.
            let score =
                |setting: usize| sums.iter().map(|it| it.mean(setting, played).ln()).sum::<f64>() / sums.len() as f64;
            let level =
                |scores: &dyn Fn(usize) -> f64| alive.iter().map(|&it| scores(it)).fold(f64::INFINITY, f64::min);
            let best = level(&score);
            let shift = best - level(&|setting| settings[setting].score);
            settings.iter_mut().filter(|setting| setting.is_dropped).for_each(|setting| setting.score += shift);
            for &index in &alive {
                let setting = &mut settings[index];
                (setting.score, setting.games) = (score(index), played * sums.len() as u64);
                setting.unwon = sums.iter().map(|it| it.unwon[index]).sum();
                setting.is_dropped = played < all && is_hopeless(setting.score - best, setting.games);
            }
            alive.retain(|&index| !settings[index].is_dropped);
            // Nothing tells settings apart that all lose, and each game may have cost a timeout.
            if alive.iter().all(|&index| settings[index].unwon == settings[index].games) {
                break;
            }
        }
        let variance = sums.iter().map(|it| it.variance(&alive, played)).sum::<f64>() / (sums.len() as f64).powi(2);
        let typical = sums.iter().filter_map(|it| it.mean_of_wins(&alive, played)).reduce(f64::max);
        Ok(Standing { settings, games: played, variance: variance.max(LEAST_VARIANCE), typical_queries: typical })
    }

    fn play(&self, alive: &[usize], games: std::ops::Range<u64>, sums: &mut [Sums], control: Control) -> Result<()> {
        // Games on one generated board would only repeat its luck.
        let suite = |suite: &Suite| Suite { games: self.games.start + games.end, repeats: 1, ..suite.clone() };
        let plan = Plan {
            max_queries: self.cap,
            baseline: String::new(),
            question: Question::default(),
            suites: self.plan.suites.iter().map(suite).collect(),
            policies: alive.iter().map(|&index| self.entrants[index].0.clone()).collect(),
            ..self.plan.clone()
        };
        let factories = alive.iter().map(|&index| surviving_panics(&self.entrants[index].1));
        let policies = self.prepared.others(&plan, factories);
        let (first, empty) = (self.games.start + games.start, plan.empty_tally(SuiteId(0)));
        let mut sink = Scores { first, empty, unwon_as: self.plan.max_queries, alive, sums };
        Engine { plan: &plan, shard: Shard::WHOLE, policies: &policies, control }.play(&mut sink)
    }
}
