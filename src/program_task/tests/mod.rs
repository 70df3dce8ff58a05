//! The statistics on real scores.

mod best;
mod scipy;

use super::{Scored, Sheet};
use crate::plan::{Scoring, Slot};
use crate::run::Tallying;
use crate::stats::{Criteria, Entrant, Goal, Margin, Scale};

const NAMES: [&str; 10] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];

fn empty_sheet(goal: Goal, policies: usize) -> Sheet {
    Sheet::new(Scoring { goal, scale: Scale::Linear, failure_score: None }, 1, policies)
}

/// Adds a game that the policies in these `slots` play.
fn add(sheet: &mut Sheet, game: u64, slots: &[usize], scores: &[f64]) {
    let results = Vec::from_iter(slots.iter().map(|&slot| Scored::new(Ok(scores[slot]))));
    sheet.add(game, &Vec::from_iter(slots.iter().copied().map(Slot)), &results);
}

fn entrant(sheet: &Sheet, slot: usize, is_sequential: bool) -> Entrant<'_> {
    Entrant { name: NAMES[slot], sheet, slot, is_sequential, cap_is_score: false, carries_state: false }
}

fn criteria(margin: Option<Margin>, is_sequential: bool) -> Criteria {
    Criteria { confidence: 0.95, margin, is_sequential, cap_is_score: false, has_luck: false }
}
