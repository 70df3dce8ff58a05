//! The `--margin` and `--within` flags, which stand in for the experiment's keys.

use crate::plan::{MAX_QUERIES, Question};

#[derive(clap::Args)]
pub(super) struct QuestionFlags {
    /// Call a ratio that is shown to lie within 1 ± this `equivalent`, as in 0.01
    #[arg(long, value_name = "SHARE", value_parser = margin)]
    margin: Option<f64>,

    /// Give the share of games won within this many queries; repeat, or use commas, for more
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = budget)]
    within: Vec<u64>,
}

impl From<QuestionFlags> for Question {
    fn from(QuestionFlags { margin, within }: QuestionFlags) -> Self {
        Self { margin, within, ..Self::default() }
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

fn margin(typed: &str) -> Result<f64, String> {
    typed
        .trim()
        .parse()
        .ok()
        .filter(|&margin| Question::is_margin(margin))
        .ok_or_else(|| format!("write {}", Question::MARGINS))
}
