//! Screws (BOJ 2494). A step left adds 1 to a screw and to all below it, and a step right takes 1 from that screw
//! alone, modulo 10. Reach the target digits in the fewest steps.

mod cases;
mod file;
mod solve;
mod verify;

pub(crate) use cases::{shrink, test_cases};
pub(crate) use file::{LARGEST_ANSWER, LARGEST_INPUT};
pub(crate) use solve::{least_total, solve};
pub(crate) use verify::{verify, verify_text};

pub(crate) const MOST_SCREWS: usize = 10_000_000;

/// The digits of the screws, from the top one down. Both rows have one length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lock {
    pub current: Vec<u8>,
    pub target: Vec<u8>,
}

impl Lock {
    /// For each screw, the steps left that would set it if nothing above it turned.
    pub fn gaps(&self) -> impl DoubleEndedIterator<Item = u8> + ExactSizeIterator {
        self.current.iter().zip(&self.target).map(|(current, target)| (10 + target - current) % 10)
    }
}

/// One line of a plan. It comes from the user, so the screw may not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn {
    /// The screw's number, counted from 1.
    pub screw: i32,
    /// The number of steps, which is positive to the left and negative to the right.
    pub steps: i32,
}

/// A plan, and the total that it claims.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub total: u64,
    pub turns: Vec<Turn>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::Text;

    fn lock(file: &str) -> Lock {
        Lock::parse(&Text::new("lock", file)).unwrap()
    }

    fn verdict(answer: &str) -> (bool, String) {
        let verdict = verify(&lock("3 326 446"), &Answer::parse(&Text::new("answer", answer)).unwrap());
        (verdict.is_right(), verdict.to_string())
    }

    #[test]
    fn totals_match_ones_worked_out_by_hand() {
        for (file, total) in
            [("3 326 446", 4), ("3 999 000", 1), ("3 000 900", 1), ("1 0 5", 5), ("4 0000 7777", 7), ("2 07 07", 0)]
        {
            let lock = lock(file);
            let answer = solve(&lock);
            assert_eq!((least_total(&lock), answer.total), (total, total), "{file}");
            assert!(verify(&lock, &answer).is_right(), "{file}");
        }
    }

    #[test]
    fn a_right_plan_may_come_in_any_order_with_idle_and_split_turns() {
        for answer in ["4 1 1 2 1 3 -2", "4\n3 -1\n2 +1\n1 0\n1 1\n3 -1"] {
            assert!(verdict(answer).0, "{answer}");
        }
    }

    #[test]
    fn each_kind_of_wrong_plan_is_told_apart() {
        for (answer, complaint) in [
            ("4 1 1 2 1 4 -2", "legal: no, turn 3 is of screw 4"),
            ("4 0 0 1 1 2 1 3 -2", "legal: no, turn 1 is of screw 0"),
            ("4 1 1 2 1 3 2", "reaches the target: no, screw 3 ends on 0, not 6"),
            ("5 1 1 2 1 3 -2", "matches its total: no, it states 5 and takes 4"),
            ("14 1 11 2 1 3 -2", "optimal: no, it takes 14 and the least is 4"),
        ] {
            let (is_right, words) = verdict(answer);
            assert!(!is_right && words.contains(complaint), "{answer}: {words}");
        }
    }
}
