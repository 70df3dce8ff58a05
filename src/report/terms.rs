//! The words that differ between the maze, whose scores are queries, and seeded programs.

use super::words::{percent, rough};
use crate::plan::Plan;
use crate::stats::{Goal, Margin, Scale};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub is_maze: bool,
    pub goal: Goal,
    pub scale: Scale,
}

impl Terms {
    pub fn of(plan: &Plan) -> Self {
        Self { is_maze: plan.is_maze(), goal: plan.goal(), scale: plan.scale() }
    }

    pub(super) fn pick(self, of_maze: &'static str, of_programs: &'static str) -> &'static str {
        if self.is_maze { of_maze } else { of_programs }
    }

    /// What follows a score in a sentence.
    pub(super) fn unit(self) -> &'static str {
        self.pick(" queries", "")
    }

    pub(super) fn mean(self) -> &'static str {
        if self.scale == Scale::Log { "geometric mean" } else { "mean" }
    }

    pub(super) fn mean_label(self) -> &'static str {
        match (self.is_maze, self.scale) {
            (true, _) => "Mean queries per game",
            (false, Scale::Linear) => "Mean score",
            (false, Scale::Log) => "Geometric mean score",
        }
    }

    pub(super) fn ratio_label(self, baseline: &str) -> String {
        format!("{} as a multiple of {baseline}'s", self.pick("Queries", "Score"))
    }

    pub(super) fn which_is_better(self) -> &'static str {
        match (self.is_maze, self.goal) {
            (true, _) => "fewer queries are better",
            (false, Goal::Min) => "a lower score is better",
            (false, Goal::Max) => "a higher score is better",
        }
    }

    /// The games that have no score of their own, and what they count as.
    pub(super) fn unwon(self) -> [&'static str; 2] {
        [self.pick("unwon games", "failed games"), self.pick("the cap", "the failure score")]
    }

    /// The sentence of a chart that says so, without its full stop.
    pub(super) fn unwon_remark(self) -> String {
        self.pick("Unwon games count as the cap", "Failed games count as the failure score").to_owned()
    }

    pub(super) fn margin(self, margin: Margin) -> String {
        match margin {
            Margin::Relative(share) => percent(share),
            Margin::Absolute(amount) if amount.to_string().len() > 8 => rough(amount) + self.unit(),
            Margin::Absolute(amount) => format!("{amount}{}", self.unit()),
        }
    }
}
