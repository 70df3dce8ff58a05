//! How a score is read from what a command prints: the keys `score` and `invalid`.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::Scoring;
use super::changes::{change, or_unset};
use super::keys::{Item, Keys};
use crate::base::error::Result;
use crate::stats::{Goal, Scale};

/// The judges of contests give these to wrong answers, also where a lower score is better.
pub(crate) const SUSPECT_SCORES: [f64; 2] = [0.0, -1.0];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// The command is one text for the shell, and not a list of words.
    pub shell: bool,
    /// A regular expression whose first group, or else whose whole match, is the score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<String>,
    /// The scores that mean a failure. It is `None` if the user has yet to say whether the `SUSPECT_SCORES` do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invalid: Option<Vec<f64>>,
}

impl Reading {
    /// What the top of an experiment says, which holds for each command that has no keys of its own.
    pub(super) fn of_top(top: &Keys, scoring: Scoring) -> Result<Self> {
        let would_win = scoring.goal == Goal::Min && scoring.scale == Scale::Linear;
        Self { shell: true, score: None, invalid: (!would_win).then(Vec::new) }.with_keys(top)
    }

    pub(super) fn with_keys(&self, keys: &Keys) -> Result<Self> {
        let pattern = |item: &Item| {
            let pattern = item.verbatim()?;
            let advice = "write one such as 'cost: (\\S+)', in single quotes";
            Regex::new(pattern)
                .map_err(|cause| item.error(format!("`score` is no regular expression: {cause}; {advice}")))?;
            Ok(pattern.to_owned())
        };
        let scores = |item: &Item| {
            item.one_or_more()
                .iter()
                .map(|score| score.number(f64::is_finite, "a list of scores, such as [0, -1]"))
                .collect()
        };
        Ok(Self {
            shell: self.shell,
            score: keys.read("score", pattern)?.or(self.score.clone()),
            invalid: keys.read("invalid", scores)?.or(self.invalid.clone()),
        })
    }

    pub fn pattern(&self) -> Option<Regex> {
        Regex::new(self.score.as_ref()?).ok()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.score.is_none() || self.pattern().is_some()
    }

    /// The changes that would read stored games otherwise. Saying what the suspect scores mean is none, since the run
    /// stopped at the first of them.
    pub(super) fn changes_from(&self, was: &Self) -> Vec<String> {
        let [now_invalid, was_invalid] = [self, was].map(|reading| reading.invalid.clone().unwrap_or_default());
        let is_answer = was.invalid.is_none() && now_invalid.iter().all(|score| SUSPECT_SCORES.contains(score));
        let invalid = change("invalid", format!("{was_invalid:?}"), format!("{now_invalid:?}")).filter(|_| !is_answer);
        change("score", or_unset(was.score.as_ref()), or_unset(self.score.as_ref()))
            .into_iter()
            .chain(invalid)
            .collect()
    }
}
