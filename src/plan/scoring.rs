//! How the scores of an experiment of seeded programs are read. The maze has none of these settings.

use serde::{Deserialize, Serialize};

use super::keys::{Item, Keys};
use crate::base::error::Result;
use crate::stats::{Goal, Scale};

/// The statistics take a score to the fourth power, which has to stay finite.
const LARGEST_SCORE: f64 = 1e70;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scoring {
    pub goal: Goal,
    pub scale: Scale,
    /// What a failed game scores. By default it is the worst that any policy got in the suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_score: Option<f64>,
}

impl Scoring {
    /// Reads the top of an experiment file. `failure_score` may also stand in the `policies`' tables, if they agree.
    pub(super) fn read(top: &Keys, policies: &[Keys]) -> Result<Self> {
        let goal = top.get("goal").ok_or_else(|| {
            top.error("`goal` is missing; at the top, write `goal = \"max\"` if a higher score is better, or else `goal = \"min\"`")
        })?;
        let goal = one_of(goal, Goal::ALL, Goal::name)?;
        let scale = top.read("scale", |item| one_of(item, Scale::ALL, Scale::name))?.unwrap_or_default();
        let mut scoring = Self { goal, scale, failure_score: None };
        for item in std::iter::once(top).chain(policies).filter_map(|keys| keys.get("failure_score")) {
            let wanted = if scale == Scale::Log { "a number above 0, as the scale is `log`" } else { "a number" };
            let score = item.number(|score| scoring.fault_of(score).is_none(), wanted)?;
            if scoring.failure_score.replace(score).is_some_and(|earlier| earlier != score) {
                return Err(
                    item.error("failures have to score alike for all policies; set `failure_score` once, at the top")
                );
            }
        }
        Ok(scoring)
    }

    /// Why a number cannot be a score, in words that follow "it is".
    pub fn fault_of(self, score: f64) -> Option<&'static str> {
        if !score.is_finite() {
            Some("not a finite number")
        } else if self.scale == Scale::Log && score <= 0.0 {
            Some("not above 0, as a log scale needs")
        } else {
            (score.abs() > LARGEST_SCORE).then_some("beyond the limit of 1e70")
        }
    }

    pub(super) fn is_sound(self) -> bool {
        self.failure_score.is_none_or(|score| self.fault_of(score).is_none())
    }

    /// As lines of an experiment file.
    pub fn to_toml(self) -> String {
        toml::to_string(&self).expect("the keys are plain values")
    }
}

fn one_of<T: Copy>(item: &Item, all: [T; 2], name: fn(T) -> &'static str) -> Result<T> {
    let is_named = |&choice: &T| item.text().is_ok_and(|word| word.eq_ignore_ascii_case(name(choice)));
    all.into_iter().find(is_named).ok_or_else(|| item.wrong(format!("{:?} or {:?}", name(all[0]), name(all[1]))))
}

/// Refuses a key that only the other task has.
pub(super) fn refuse_other_task(keys: &Keys, is_maze: bool, of_maze: &[&str], of_programs: &[&str]) -> Result<()> {
    let (foreign, owner) =
        if is_maze { (of_programs, "policies of `kind = \"command\"`") } else { (of_maze, "the maze") };
    match foreign.iter().find_map(|key| keys.get(key)) {
        Some(item) => Err(item.key_error(format!("`{}` is only for {owner}; leave it out", item.key))),
        None => Ok(()),
    }
}
