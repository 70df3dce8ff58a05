//! Every score of one suite, in the order of the games.
//!
//! Sums of real numbers depend on their order. So the scores themselves are kept, and threads, resumed runs and shards
//! all agree to the byte.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::scored::FAILED;
use super::{Columns, Scored};
use crate::base::outcome::Outcome;
use crate::plan::{Scoring, Slot};
use crate::run::{Remembered, Tallying, UNKNOWN_TIME};
use crate::stats::{Sample, Scoresheet};

/// Like `FAILED`, for a game that a policy did not play.
const SKIPPED: f64 = f64::NEG_INFINITY;
const MOST_REMEMBERED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sheet {
    scoring: Scoring,
    /// Games in a row on each input file.
    repeats: u64,
    /// The games' numbers, rising.
    #[serde(with = "packed")]
    games: Vec<u32>,
    policies: Vec<Column>,
}

/// One policy's part of the sheet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Column {
    /// It ends with the last game that the policy played.
    #[serde(with = "packed")]
    scores: Vec<f64>,
    games: u64,
    failed: u64,
    /// Its lowest score and its highest.
    extremes: Option<[f64; 2]>,
    time: Duration,
}

/// A game in which a policy did badly.
pub(crate) struct Loss {
    pub game: u64,
    /// It is `None` if the policy failed the game.
    pub score: Option<f64>,
    /// The policy that did best among the others, and its score.
    pub rival: Option<(usize, f64)>,
}

impl Column {
    fn push(&mut self, row: usize, score: f64) {
        self.scores.resize(row, SKIPPED);
        self.scores.push(score);
        self.games += 1;
        if score == FAILED {
            self.failed += 1;
        } else {
            let [lowest, highest] = self.extremes.unwrap_or([score; 2]);
            self.extremes = Some([lowest.min(score), highest.max(score)]);
        }
    }

    fn get(&self, row: usize) -> Option<f64> {
        self.scores.get(row).copied().filter(|&score| score != SKIPPED)
    }

    fn played(&self) -> impl Iterator<Item = (usize, f64)> {
        self.scores.iter().copied().enumerate().filter(|&(_, score)| score != SKIPPED)
    }
}

impl Sheet {
    pub(super) fn new(scoring: Scoring, repeats: u64, policies: usize) -> Self {
        Self { scoring, repeats, games: Vec::new(), policies: vec![Column::default(); policies] }
    }

    /// The worst score that any policy got.
    fn worst(&self) -> Option<f64> {
        self.policies
            .iter()
            .flat_map(|column| column.extremes)
            .flatten()
            .reduce(|a, b| self.scoring.goal.worse_of(a, b))
    }

    /// Appends a row of another sheet with the same policies.
    fn copy_row(&mut self, other: &Self, row: usize) {
        for (ours, theirs) in self.policies.iter_mut().zip(&other.policies) {
            if let Some(score) = theirs.get(row) {
                ours.push(self.games.len(), score);
            }
        }
        self.games.push(other.games[row]);
    }

    /// The few games in which a policy is furthest behind the best of the `rivals`, the worst first. Without rivals they
    /// are those of its worst scores.
    pub fn losses(&self, slot: usize, rivals: &[usize], count: usize) -> Vec<Loss> {
        let Scoring { goal, scale, .. } = self.scoring;
        let loss = |score: f64| if score == FAILED { f64::INFINITY } else { goal.loss(scale.apply(score)) };
        let best_rival = |row: usize| {
            let scores = rivals.iter().filter_map(|&rival| Some((rival, self.policies[rival].get(row)?)));
            scores.filter(|&(_, score)| score != FAILED).min_by(|a, b| loss(a.1).total_cmp(&loss(b.1)))
        };
        let gap = |(row, score): (usize, f64)| match best_rival(row) {
            None => (rivals.is_empty() || score == FAILED).then_some((loss(score), row, score)),
            Some((_, theirs)) => Some((loss(score) - loss(theirs), row, score)).filter(|&(gap, ..)| gap > 0.0),
        };
        let mut gaps = Vec::from_iter(self.policies[slot].played().filter_map(gap));
        gaps.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let describe = |(_, row, score): (f64, usize, f64)| Loss {
            game: self.games[row].into(),
            score: Some(score).filter(|&score| score != FAILED),
            rival: best_rival(row),
        };
        gaps.into_iter().take(count).map(describe).collect()
    }

    /// Whether a sheet from a file is what adding its games would have given.
    fn is_sound(&self) -> bool {
        let is_score = |&score: &f64| score.is_infinite() || self.scoring.fault_of(score).is_none();
        let adds_up = |column: &Column| {
            let mut again = Column { time: column.time, ..Column::default() };
            for (row, score) in column.played() {
                again.push(row, score);
            }
            column.scores.len() <= self.games.len() && column.scores.iter().all(is_score) && again == *column
        };
        self.games.is_sorted_by(|a, b| a < b) && self.policies.iter().all(adds_up)
    }
}

impl Scoresheet for Sheet {
    fn games(&self) -> u64 {
        self.games.len() as u64
    }

    fn games_of(&self, slot: usize) -> u64 {
        self.policies[slot].games
    }

    fn failed(&self, slot: usize) -> u64 {
        self.policies[slot].failed
    }

    fn time(&self, slot: usize) -> Option<Duration> {
        Some(self.policies[slot].time).filter(|&time| time != UNKNOWN_TIME)
    }

    fn shared(&self, slots: &[usize]) -> Option<Sample> {
        let columns = Vec::from_iter(slots.iter().map(|&slot| &self.policies[slot]));
        let end = columns.iter().map(|column| column.scores.len()).min()?;
        let rows = (0..end).filter(|&row| columns.iter().all(|column| column.scores[row] != SKIPPED));
        rows.clone().next()?;
        let scores = columns.iter().map(|column| rows.clone().map(|row| column.scores[row]).collect()).collect();
        let units = (self.repeats > 1).then(|| rows.map(|row| u64::from(self.games[row]) / self.repeats).collect());
        let scores = Arc::new(Columns::new(self.scoring, self.worst(), scores, units));
        Some(Sample { scores, slots: (0..slots.len()).collect() })
    }
}

impl Tallying<Scored> for Sheet {
    fn add(&mut self, game: u64, slots: &[Slot], results: &[Scored]) {
        for (&slot, result) in slots.iter().zip(results) {
            self.policies[slot].push(self.games.len(), result.score.unwrap_or(FAILED));
        }
        self.games.push(game as u32);
    }

    fn merge(&mut self, other: &Self) {
        if other.games.first().is_none_or(|first| Some(first) > self.games.last()) {
            (0..other.games.len()).for_each(|row| self.copy_row(other, row));
        } else {
            // The games of shards lie between each other.
            let ours = std::mem::replace(self, Self::new(self.scoring, self.repeats, self.policies.len()));
            let mut rows = Vec::from_iter(
                [&ours, other].into_iter().flat_map(|sheet| (0..sheet.games.len()).map(move |row| (sheet, row))),
            );
            rows.sort_by_key(|&(sheet, row)| sheet.games[row]);
            for (sheet, row) in rows {
                self.copy_row(sheet, row);
            }
            for (slot, column) in ours.policies.iter().enumerate() {
                self.add_time(slot, column.time);
            }
        }
        for (slot, column) in other.policies.iter().enumerate() {
            self.add_time(slot, column.time);
        }
    }

    fn select(&self, slots: &[usize]) -> Self {
        let policies = Vec::from_iter(slots.iter().map(|&slot| self.policies[slot].clone()));
        let end = policies.iter().map(|column| column.scores.len()).max().unwrap_or(0);
        Self { games: self.games[..end].to_vec(), policies, ..*self }
    }

    fn fits(&self, empty: &Self) -> bool {
        (self.scoring, self.repeats, self.policies.len()) == (empty.scoring, empty.repeats, empty.policies.len())
            && self.is_sound()
    }

    fn confirm(&mut self, original: &Self) -> Result<(), usize> {
        for (ours, theirs) in self.policies.iter_mut().zip(&original.policies) {
            ours.time = theirs.time;
        }
        self.policies.iter().zip(&original.policies).position(|(ours, theirs)| ours != theirs).map_or(Ok(()), Err)
    }

    fn has_same_results(&self, slot: usize, other: &Self, other_slot: usize) -> bool {
        let by_game = |sheet: &Self, slot: usize| {
            let mut scores =
                Vec::from_iter(sheet.policies[slot].played().map(|(row, score)| (sheet.games[row], score)));
            scores.sort_by_key(|&(game, _)| game);
            scores
        };
        by_game(self, slot) == by_game(other, other_slot)
    }

    fn remembered(&self, slot: usize) -> Vec<Remembered> {
        let won = self.policies[slot].played().filter(|&(_, score)| score != FAILED).take(MOST_REMEMBERED);
        won.map(|(row, score)| Remembered { game: self.games[row].into(), outcome: Outcome::Won, score }).collect()
    }

    fn add_time(&mut self, slot: usize, time: Duration) {
        self.policies[slot].time = self.policies[slot].time.saturating_add(time);
    }

    fn seconds_a_step(&self, slot: usize) -> Option<f64> {
        Some(self.time(slot)?.as_secs_f64() / self.games_of(slot).max(1) as f64)
    }
}

/// A list of numbers as the Base64 of their bytes, which is exact, and quick enough to save every second.
mod packed {
    use base64::display::Base64Display;
    use base64::prelude::{BASE64_STANDARD, Engine};
    use bytemuck::Pod;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    const _: () = assert!(cfg!(target_endian = "little"), "stored scores are little-endian");

    pub fn serialize<T: Pod, S: Serializer>(numbers: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Base64Display::new(bytemuck::cast_slice(numbers), &BASE64_STANDARD))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(Error::custom)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(Error::custom("a list of numbers is cut short"));
        }
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
