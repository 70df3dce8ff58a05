//! Made-up games, and the verdicts on them.

use crate::base::outcome::Outcome;
use crate::base::streams::mix;
use crate::maze::Played;
use crate::maze_task::{Design, Stages, Tally, Within};
use crate::stats::{Comparison, Comparisons, Criteria, Entrant, Side};

pub(super) const FIXED: Criteria =
    Criteria { confidence: 0.95, margin: None, is_sequential: false, cap_is_score: false, has_luck: false };

pub(super) fn won(queries: u64) -> Played {
    Played { outcome: Outcome::Won, actions: [queries as u32, 0, 0, 0], luck: None }
}

pub(super) fn unwon(outcome: Outcome) -> Played {
    Played { outcome, ..won(0) }
}

/// A heavy-tailed game with a part that its board decides and a part that all policies share.
/// tests/origins/scipy_values.py has the same formula.
pub(super) fn by_formula(design: Design, game: u64, policy: u64) -> Played {
    let turn = game / design.repeats;
    let board = mix(design.population.map_or(turn, |boards| turn % boards) * 8 + 7) % (30 + 20 * policy);
    let shared = mix(game * 8 + 6) % 40;
    let tail = 3000 / (1 + mix(game * 8 + policy) % 500);
    let handicap = if policy == 0 { 10 } else { 0 };
    Played { luck: Some(19_500 - 1000 * shared as i64), ..won(board + shared + tail + handicap) }
}

pub(super) fn tally_of(design: Design, games: u64, mut play: impl FnMut(u64) -> [Played; 2]) -> Tally {
    let mut tally = Tally::new(design, 2, None);
    (0..games).for_each(|game| tally.add(game, &play(game)));
    tally
}

pub(super) fn sides(tally: &Tally) -> [Side<'_>; 2] {
    [
        Side { name: "ours", tally, slot: 0, is_sequential: false, cap_is_score: false, carries_state: false },
        Side { name: "theirs", tally, slot: 1, is_sequential: false, cap_is_score: false, carries_state: false },
    ]
}

/// The share that slot 0 won within a budget, against that of slot 1.
pub(super) fn within(tally: &Tally, queries: u64) -> Within {
    let sheet = &Stages::from(tally.clone());
    let entrant =
        |slot| Entrant { name: "", sheet, slot, is_sequential: false, cap_is_score: false, carries_state: false };
    Within::new("", queries, entrant(0), Some(entrant(1))).unwrap()
}

/// Slot 0 against slot 1, as the only row of a table.
pub(super) fn judge(tally: &Tally) -> Comparison {
    let [ours, theirs] = sides(tally);
    Comparisons::decide(vec![Comparison::paired("suite", ours, theirs).unwrap()], FIXED, true).rows.remove(0)
}
