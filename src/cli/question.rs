//! The flags of the margin and of `within`, which stand in for the experiment's keys.

use crate::plan::{MAX_QUERIES, Question};

#[derive(clap::Args)]
pub(super) struct QuestionFlags {
    /// Count two means as the same if they differ by less than this share, as in 0.01
    #[arg(long, value_name = "SHARE", value_parser = margin)]
    margin: Option<f64>,

    /// The same in the unit of the scores, for those near or below 0, which have no ratio
    #[arg(long, value_name = "AMOUNT", value_parser = absolute_margin, conflicts_with = "margin")]
    absolute_margin: Option<f64>,

    /// Give the share of games won within this many queries; repeat, or use commas, for more
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = budget)]
    within: Vec<u64>,
}

impl From<QuestionFlags> for Question {
    fn from(QuestionFlags { margin, absolute_margin, within }: QuestionFlags) -> Self {
        Self { margin, absolute_margin, within, ..Self::default() }
    }
}

fn budget(typed: &str) -> Result<u64, String> {
    match typed.trim().as_bytes() {
        // A leading zero comes from a number such as `1,000`, which the comma has split into two budgets.
        [b'0', b'0'..=b'9', ..] => {
            Err("commas separate budgets, so write a number without them, such as 1000".to_owned())
        }
        _ => super::numbers::whole(0..=MAX_QUERIES)(typed),
    }
}

pub(super) fn margin(typed: &str) -> Result<f64, String> {
    typed
        .trim()
        .parse()
        .ok()
        .filter(|&margin| Question::is_margin(margin))
        .ok_or_else(|| format!("write {}", Question::MARGINS))
}

pub(super) fn absolute_margin(typed: &str) -> Result<f64, String> {
    let margin = typed.trim().parse().ok().filter(|&margin| Question::is_absolute_margin(margin));
    margin.ok_or_else(|| format!("write {}", Question::ABSOLUTE_MARGINS))
}
