//! The flags that say which scores are better, for `lab race` and `lab import`.

use super::question::{absolute_margin, margin};
use crate::plan::{Question, Scoring};
use crate::stats::{Goal, Scale};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("goal").args(["max", "min"]).required(true))]
pub(super) struct GoalFlags {
    /// A higher score is better
    #[arg(long)]
    max: bool,

    /// A lower score is better
    #[arg(long)]
    min: bool,

    /// Compare ratios, and rank by the geometric mean. It suits scores that differ widely from seed to seed
    #[arg(long)]
    log: bool,

    /// Accept a winner that is within this share of the best, as in 0.01
    #[arg(long, value_name = "SHARE", value_parser = margin)]
    margin: Option<f64>,

    /// The same in the unit of the scores, for those near or below 0, which have no ratio
    #[arg(long, value_name = "AMOUNT", value_parser = absolute_margin, conflicts_with_all = ["margin", "log"])]
    absolute_margin: Option<f64>,
}

impl GoalFlags {
    pub fn scoring(&self) -> Scoring {
        let goal = if self.max { Goal::Max } else { Goal::Min };
        Scoring { goal, scale: if self.log { Scale::Log } else { Scale::Linear }, failure_score: None }
    }

    pub fn question(&self) -> Question {
        Question { margin: self.margin, absolute_margin: self.absolute_margin, ..Question::default() }
    }
}
