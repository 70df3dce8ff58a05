//! All the games of one suite, of which each policy may have played only some.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::{Record, Scores, Side};

pub(crate) trait Scoresheet: Any + Send + Sync {
    /// The games that any policy has played.
    fn games(&self) -> u64;

    fn games_of(&self, slot: usize) -> u64;

    fn failed(&self, slot: usize) -> u64;

    /// The time that a policy's games took, unless it has been lost.
    fn time(&self, slot: usize) -> Option<Duration>;

    /// The games that all these policies have played, if there are any.
    fn shared(&self, slots: &[usize]) -> Option<Sample>;
}

/// Some policies' scores in the same games.
#[derive(Clone)]
pub(crate) struct Sample {
    pub scores: Arc<dyn Scores>,
    /// Where each of the policies is in `scores`.
    pub slots: Vec<usize>,
}

/// One policy on one suite. The flags are those of a [`Side`].
#[derive(Clone, Copy)]
pub(crate) struct Entrant<'a> {
    pub name: &'a str,
    pub sheet: &'a dyn Scoresheet,
    pub slot: usize,
    pub is_sequential: bool,
    pub cap_is_score: bool,
    pub carries_state: bool,
}

impl<'a> Entrant<'a> {
    pub fn games(self) -> u64 {
        self.sheet.games_of(self.slot)
    }

    pub fn own_games(self) -> Option<Sample> {
        self.sheet.shared(&[self.slot])
    }

    /// The policy's games in a sample, where it has this `place` among the policies.
    pub fn side(self, sample: &'a Sample, place: usize) -> Side<'a> {
        let Self { name, is_sequential, cap_is_score, carries_state, .. } = self;
        Side { name, tally: &*sample.scores, slot: sample.slots[place], is_sequential, cap_is_score, carries_state }
    }
}

/// Two policies on one suite, with the games that they are compared on.
pub(crate) struct Meeting<'a> {
    entrants: [Entrant<'a>; 2],
    /// Each side's games, and its place among their policies.
    samples: [(Sample, usize); 2],
    /// How the first fared against the second. Unpaired games have no record.
    pub(super) record: Option<Record>,
}

impl<'a> Meeting<'a> {
    /// Pairs the two on the games that both played. If they share none, or their sheet has not kept this pair, each
    /// brings its own games. It is `None` if either has no game.
    pub fn of(entrants: [Entrant<'a>; 2]) -> Option<Self> {
        let [first, second] = entrants;
        let is_one_sheet = std::ptr::addr_eq(first.sheet, second.sheet);
        if is_one_sheet
            && let Some(sample) = first.sheet.shared(&[first.slot, second.slot])
            && let record @ Some(_) = sample.scores.record([sample.slots[0], sample.slots[1]])
        {
            return Some(Self { entrants, samples: [(sample.clone(), 0), (sample, 1)], record });
        }
        Some(Self { entrants, samples: [(first.own_games()?, 0), (second.own_games()?, 0)], record: None })
    }

    pub fn sides(&self) -> [Side<'_>; 2] {
        [0, 1].map(|side| self.entrants[side].side(&self.samples[side].0, self.samples[side].1))
    }

    pub fn is_paired(&self) -> bool {
        self.record.is_some()
    }
}
