//! What an experiment asks of its games, beyond their means: `until`, `margin`, `within` and `cap_is_score`.

use serde::{Deserialize, Serialize};

use crate::base::text::grouped;
use crate::stats::Until;

/// Each budget needs a tally of its own, so their number is limited.
const MOST_BUDGETS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Until>,
    /// The share by which two means may differ and still count as the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// Budgets of queries, for the share of games won within each. Rising.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<u64>,
    /// The question is the mean of the capped score, so capped games rule out no verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cap_is_score: bool,
}

impl Question {
    pub const MARGINS: &str = "a share between 0 and 1, such as 0.01 for 1%";

    pub fn is_margin(margin: f64) -> bool {
        margin > 0.0 && margin < 1.0
    }

    /// A copy in which each key that `other` sets has the value from `other`.
    pub fn overridden(&self, other: &Self) -> Self {
        let mut within = if other.within.is_empty() { &self.within } else { &other.within }.clone();
        within.sort_unstable();
        within.dedup();
        Self {
            until: other.until.or(self.until),
            margin: other.margin.or(self.margin),
            within,
            cap_is_score: other.cap_is_score || self.cap_is_score,
        }
    }

    /// Fails with the key at fault, and the problem with its remedy.
    pub fn check(&self, max_queries: u64, comparisons: usize) -> Result<(), (&'static str, String)> {
        if self.margin.is_some_and(|margin| !Self::is_margin(margin)) {
            Err(("margin", format!("`margin` is out of range; write {}", Self::MARGINS)))
        } else if self.until == Some(Until::Precise) && self.margin.is_none() {
            Err((
                "until",
                "playing until `precise` needs a `margin`; set one, such as 0.01 for 1% of the mean".to_owned(),
            ))
        } else if self.until == Some(Until::Decided) && comparisons == 0 {
            let problem =
                "no policy meets the baseline, so there is nothing to decide; add one, or play until `precise`";
            Err(("until", problem.to_owned()))
        } else if self.within.len() > MOST_BUDGETS {
            Err(("within", format!("`within` has more than the limit of {MOST_BUDGETS} budgets; list fewer")))
        } else if let Some(budget) = self.within.iter().find(|&&budget| budget > max_queries) {
            let [budget, cap] = [*budget, max_queries].map(grouped);
            Err((
                "within",
                format!("games are capped at {cap} queries, so `within` cannot be {budget}; write at most {cap}"),
            ))
        } else {
            Ok(())
        }
    }

    /// As lines of an experiment file.
    pub(super) fn to_toml(&self) -> String {
        let keys = toml::Table::try_from(self).expect("the keys are plain values");
        keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
    }
}
