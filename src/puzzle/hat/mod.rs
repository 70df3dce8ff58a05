//! Hats (BOJ 33079). N students in a circle each write a note about the hats that they see. From the tally of all
//! notes but one, an outsider names the hat of the student whose note is missing.

mod claim;
mod file;
mod rule;
mod strategy;

use std::ops::RangeInclusive;

pub(crate) use claim::{RuleCount, denial, verify, verify_strategy};
pub(crate) use file::{LARGEST_ANSWER, parse_students, read_students};
pub(crate) use rule::{Rule, solve};
pub(crate) use strategy::Strategy;

pub(crate) const FEWEST_STUDENTS: usize = 3;
/// The limit comes from a strategy's table, which has 2^(N − 1) notes.
pub(crate) const MOST_STUDENTS: usize = 24;
/// The numbers of students that the contest asks about.
pub(crate) const CONTEST: RangeInclusive<usize> = 4..=13;

/// Returns 2 for an even number of students, where parity works. docs/puzzles.md proves that an odd number needs 3.
pub(crate) fn fewest_symbols(students: usize) -> usize {
    2 + students % 2
}

/// A tally of notes: how many are 0, how many are 1 and how many are 2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct NoteCounts([u8; 3]);

impl NoteCounts {
    /// Counts the tallies that the notes of all students but one can have.
    fn ways(students: usize, symbols: usize) -> usize {
        if symbols == 2 { students } else { students * (students + 1) / 2 }
    }

    /// Returns this tally's index among those that `ways` counts. They are ordered by zeros and then by ones,
    /// descending.
    #[inline]
    fn place(self, symbols: usize) -> usize {
        let [_, ones, twos] = self.0.map(usize::from);
        if symbols == 2 { ones } else { (ones + twos) * (ones + twos + 1) / 2 + twos }
    }

    #[inline]
    fn with(self, note: u8, count: usize) -> Self {
        Self(std::array::from_fn(|symbol| self.0[symbol] + if symbol == usize::from(note) { count as u8 } else { 0 }))
    }

    #[inline]
    fn without(self, note: u8) -> Self {
        Self(std::array::from_fn(|symbol| self.0[symbol] - u8::from(symbol == usize::from(note))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::Text;

    #[test]
    fn tallies_are_ordered_by_zeros_then_ones_descending() {
        let in_order = [[2, 0, 0], [1, 1, 0], [1, 0, 1], [0, 2, 0], [0, 1, 1], [0, 0, 2]];
        assert_eq!(in_order.map(|counts| NoteCounts(counts).place(3)), [0, 1, 2, 3, 4, 5]);
        assert_eq!([[2, 0, 0], [1, 1, 0], [0, 2, 0]].map(|counts| NoteCounts(counts).place(2)), [0, 1, 2]);
    }

    #[test]
    fn solutions_survive_every_pattern_and_a_trip_through_their_file() {
        assert!(solve(3).is_none());
        for students in 4..=16 {
            let strategy = solve(students).unwrap();
            assert_eq!((strategy.symbols, strategy.counterexample()), (2 + students % 2, None), "{students}");
            assert_eq!(Strategy::parse(students, &Text::new("a", strategy.to_string())).unwrap(), strategy);
        }
        assert!((17..=MOST_STUDENTS).all(|students| Rule::construct(students).unwrap().is_valid()));
    }

    #[test]
    fn the_search_finds_the_known_numbers_of_rules() {
        let counts = |symbols| (3..=11).map(|students| Rule::search(students, symbols, |_| ())).collect::<Vec<_>>();
        assert_eq!(counts(3), [0, 18, 18, 54, 54, 198, 198, 702, 702]);
        assert_eq!(counts(2), [0, 2, 0, 2, 0, 2, 0, 2, 0]);
    }

    #[test]
    fn the_search_finds_just_the_rules_that_survive_every_pattern() {
        for students in 3..=7 {
            let mut found = Vec::new();
            Rule::search(students, 3, |rule| found.push(rule.clone()));
            let survivors = Rule::all(students, 3).filter(|rule| rule.strategy().counterexample().is_none());
            assert_eq!(found, survivors.collect::<Vec<_>>());
        }
    }

    /// Bit 0 of a view is the next student clockwise, and here everybody writes down that student's hat. Every guess is
    /// 0, so the first failure is the pattern in which only the first student wears a 1.
    #[test]
    fn notes_follow_the_seating_order() {
        let copycat = Strategy::parse(3, &Text::new("a", "2\n0 1 0 1\n0 0 0")).unwrap();
        let failure = copycat.counterexample().unwrap();
        assert_eq!((failure.hats, failure.notes, failure.student), (vec![1, 0, 0], vec![0, 0, 1], 0));
    }

    #[test]
    fn any_one_changed_note_is_caught() {
        for (students, view) in [6, 7].into_iter().flat_map(|students| (0..32).map(move |view| (students, view))) {
            let mut strategy = solve(students).unwrap();
            strategy.notes[view] = u8::from(strategy.notes[view] == 0);
            assert!(strategy.counterexample().is_some(), "{students} students, view {view}");
        }
    }
}
