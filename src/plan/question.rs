//! What an experiment asks of its games, beyond their means: `until`, `margin`, `within` and `cap_is_score`.

use serde::{Deserialize, Serialize};

use crate::base::text::grouped;
use crate::stats::{Margin, Until};

/// Each budget needs a tally of its own, so their number is limited.
const MOST_BUDGETS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Until>,
    /// The share by which two means may differ and still count as the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// The same as an amount in the score's own unit. Only one of the two is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absolute_margin: Option<f64>,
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

    pub const ABSOLUTE_MARGINS: &str = "a number above 0, in the unit of the scores";

    pub fn is_absolute_margin(margin: f64) -> bool {
        margin > 0.0 && margin.is_finite()
    }

    pub fn margin(&self) -> Option<Margin> {
        self.margin.map(Margin::Relative).or(self.absolute_margin.map(Margin::Absolute))
    }

    /// Takes the margin of `other`, unless it has one of its own.
    pub fn inherit_margin(&mut self, other: &Self) {
        if self.margin().is_none() {
            self.margin = other.margin;
            self.absolute_margin = other.absolute_margin;
        }
    }

    /// A copy in which each key that `other` sets has the value from `other`.
    pub fn overridden(&self, other: &Self) -> Self {
        let mut within = if other.within.is_empty() { &self.within } else { &other.within }.clone();
        within.sort_unstable();
        within.dedup();
        let cap_is_score = other.cap_is_score || self.cap_is_score;
        let mut question = Self { until: other.until.or(self.until), within, cap_is_score, ..*other };
        question.inherit_margin(self);
        question
    }

    /// Fails with the key at fault, and the problem with its remedy.
    pub fn check(&self, max_queries: u64) -> Result<(), (&'static str, String)> {
        if self.margin.is_some_and(|margin| !Self::is_margin(margin)) {
            Err(("margin", format!("`margin` is out of range; write {}", Self::MARGINS)))
        } else if self.absolute_margin.is_some_and(|margin| !Self::is_absolute_margin(margin)) {
            Err(("absolute_margin", format!("`absolute_margin` is out of range; write {}", Self::ABSOLUTE_MARGINS)))
        } else if self.margin.is_some() && self.absolute_margin.is_some() {
            Err(("absolute_margin", "there is a `margin` too; leave one of the two out".to_owned()))
        } else if self.until == Some(Until::Precise) && self.margin().is_none() {
            Err((
                "until",
                "playing until `precise` needs a `margin`; set one, such as 0.01 for 1% of the mean".to_owned(),
            ))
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
    pub fn to_toml(&self) -> String {
        let keys = toml::Table::try_from(self).expect("the keys are plain values");
        keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
    }
}
