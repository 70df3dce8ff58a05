//! Real scores as the statistics want them: means and differences, with the input file as the unit where files repeat.

use std::any::Any;

use super::scored::FAILED;
use crate::plan::Scoring;
use crate::stats::{Estimate, Goal, Measure, Record, Scale, Scores, Side, Spread};

/// The scores of some policies in the same games, of which there is at least one.
pub(crate) struct Columns {
    scoring: Scoring,
    /// What a failed game scores, and whether no game of the suite scored worse.
    failure_score: f64,
    is_penalty: bool,
    scores: Vec<Vec<f64>>,
    /// The unit of each game, if a unit has several.
    units: Option<Vec<u64>>,
}

impl Columns {
    /// `worst` is the worst score that any policy got in the suite.
    pub(super) fn new(scoring: Scoring, worst: Option<f64>, scores: Vec<Vec<f64>>, units: Option<Vec<u64>>) -> Self {
        let failure_score = scoring.failure_score.or(worst).unwrap_or(scoring.scale.undo(0.0));
        let is_penalty = worst.is_some_and(|worst| scoring.goal.loss(worst) <= scoring.goal.loss(failure_score));
        Self { scoring, failure_score, is_penalty, scores, units }
    }

    /// The scores of a policy that is known to be a seeded program, rising. Failed games have the failure score.
    pub fn sorted(side: Side) -> Vec<f64> {
        let columns: &Self = (side.tally as &dyn Any).downcast_ref().expect("the maze has tallies of its own");
        columns.sorted_of(side.slot)
    }

    fn sorted_of(&self, slot: usize) -> Vec<f64> {
        let mut scores = Vec::from_iter(self.counted(slot));
        scores.sort_unstable_by(f64::total_cmp);
        scores
    }

    fn counted(&self, slot: usize) -> impl Iterator<Item = f64> + Clone {
        self.scores[slot].iter().map(|&score| if score == FAILED { self.failure_score } else { score })
    }

    fn won(&self, slot: usize) -> impl Iterator<Item = f64> + Clone {
        self.scores[slot].iter().copied().filter(|&score| score != FAILED)
    }

    fn measured(&self, slot: usize, measure: Measure) -> impl Iterator<Item = f64> {
        self.scores[slot].iter().map(move |&score| match measure {
            Measure::Unwon => f64::from(score == FAILED),
            Measure::Score { unwon_as } | Measure::Adjusted { unwon_as } if score == FAILED => unwon_as,
            _ => self.scoring.scale.apply(score),
        })
    }

    /// The mean of a figure that each game has. A unit counts once, with the mean of its games.
    fn estimate(&self, figures: impl Iterator<Item = f64>) -> Estimate {
        let mut figures = Vec::from_iter(figures);
        if let Some(units) = &self.units {
            let mut rest = figures.iter();
            let mean = |games: &[u64]| rest.by_ref().take(games.len()).sum::<f64>() / games.len() as f64;
            figures = units.chunk_by(|a, b| a == b).map(mean).collect();
        }
        mean_of(figures.iter().copied())
    }
}

/// Measuring from the first figure keeps the small differences between large ones, and gives equal ones no variance.
fn mean_of(figures: impl Iterator<Item = f64> + Clone) -> Estimate {
    let origin = figures.clone().next().unwrap_or(0.0);
    Estimate::mean_of(figures.map(|figure| figure - origin)).shifted(origin)
}

impl Scores for Columns {
    fn goal(&self) -> Goal {
        self.scoring.goal
    }

    fn scale(&self) -> Scale {
        self.scoring.scale
    }

    fn games(&self) -> u64 {
        self.scores[0].len() as u64
    }

    fn unwon_score(&self) -> f64 {
        self.scoring.scale.apply(self.failure_score)
    }

    fn failures_are_scores(&self) -> bool {
        self.is_penalty
    }

    fn worst_won(&self, slot: usize) -> Option<f64> {
        self.won(slot).reduce(|a, b| self.scoring.goal.worse_of(a, b)).map(|worst| self.scoring.scale.apply(worst))
    }

    fn capped(&self, _: usize) -> u64 {
        0
    }

    fn failed(&self, slot: usize) -> u64 {
        self.games() - self.won(slot).count() as u64
    }

    fn spread(&self, slot: usize) -> Spread {
        let scale = self.scoring.scale;
        let sorted = self.sorted_of(slot);
        let games = sorted.len();
        let has_won = self.won(slot).next().is_some();
        Spread {
            sd: mean_of(self.counted(slot)).se().map(|se| se * (games as f64).sqrt()),
            mean_won: has_won.then(|| scale.undo(mean_of(self.won(slot).map(|score| scale.apply(score))).value)),
            quantiles: [0, 50, 90, 99, 100].map(|percent| Some(sorted[(games * percent).div_ceil(100).max(1) - 1])),
        }
    }

    fn mean(&self, slot: usize, measure: Measure) -> Estimate {
        self.estimate(self.measured(slot, measure))
    }

    fn difference(&self, [a, b]: [usize; 2], [ours, theirs]: [Measure; 2]) -> Option<Estimate> {
        Some(self.estimate(self.measured(a, ours).zip(self.measured(b, theirs)).map(|(a, b)| a - b)))
    }

    fn record(&self, [a, b]: [usize; 2]) -> Option<Record> {
        let mut record = Record::default();
        for (ours, theirs) in self.counted(a).zip(self.counted(b)) {
            record.fewer += u64::from(ours < theirs);
            record.tied += u64::from(ours == theirs);
            record.more += u64::from(ours > theirs);
        }
        Some(record)
    }
}
