//! Makes locks to test a program on, and simplifies a lock on which the program fails.

use rand::seq::IndexedRandom;

use super::Lock;
use crate::base::streams::{Rng, Streams};

/// The contest's limits, outside which a right program need not work.
const FEWEST_IN_CONTEST: usize = 3;
const MOST_IN_CONTEST: usize = 10_000;

/// Each case is the current digits and the target digits.
const EDGE_CASES: [[&str; 2]; 18] = [
    ["326", "446"],
    // The lock is already open.
    ["555", "555"],
    ["000", "000"],
    // Leading zeros.
    ["026", "446"],
    ["326", "046"],
    ["001", "002"],
    ["0089", "0010"],
    // A digit wraps between 9 and 0, by its own turn or by the turns above it.
    ["999", "000"],
    ["119", "110"],
    ["110", "119"],
    ["000", "999"],
    ["000", "900"],
    ["199", "200"],
    // The steps to the left add up to ten or more.
    ["1111", "5937"],
    ["111111", "593715"],
    // Both directions are equally short, or the longer one is better overall.
    ["111", "116"],
    ["111", "611"],
    ["1111", "8888"],
];

/// Every length up to this one gets each sort of random lock.
const EVERY_LENGTH_TO: usize = 24;
const ROUNDS_OF_SHORT_LOCKS: usize = 6;
const LONGER: [usize; 7] = [33, 65, 100, 257, 1000, MOST_IN_CONTEST - 1, MOST_IN_CONTEST];

/// Lists the edge cases, and then random locks from the shortest to the longest.
pub(crate) fn test_cases(seed: u64) -> Vec<Lock> {
    let digits = |row: &str| row.bytes().map(|digit| digit - b'0').collect();
    let mut locks =
        Vec::from(EDGE_CASES.map(|[current, target]| Lock { current: digits(current), target: digits(target) }));
    let mut rng = Streams::new("screw test", seed, "").stream(0);
    for screws in (FEWEST_IN_CONTEST..=EVERY_LENGTH_TO).chain(LONGER) {
        let rounds = if screws <= 6 { ROUNDS_OF_SHORT_LOCKS } else { 1 };
        for _ in 0..rounds {
            locks.extend(seeded(screws, &mut rng));
        }
    }
    // The last locks need the most steps and the fewest.
    let longest = |target: fn(usize) -> u8| Lock {
        current: vec![0; MOST_IN_CONTEST],
        target: (0..MOST_IN_CONTEST).map(target).collect(),
    };
    locks.extend([longest(|screw| [5, 0][screw % 2]), longest(|_| 9), longest(|_| 0)]);
    locks
}

/// Draws three locks: one with any digits, one with digits near the wrap from 9 to 0, and one with gaps near 5, which
/// has many optimal plans.
fn seeded(screws: usize, rng: &mut Rng) -> [Lock; 3] {
    const ANY: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
    [[ANY, ANY], [&[8, 9, 0, 1], &[9, 0, 1, 2]], [ANY, &[0, 4, 5, 5, 6]]].map(|[digits, gaps]| {
        let mut draw =
            |from: &'static [u8]| from.choose_iter(rng).expect("no list is empty").take(screws).copied().collect();
        let current: Vec<u8> = draw(digits);
        let target = current.iter().zip(draw(gaps)).map(|(digit, gap)| (digit + gap) % 10).collect();
        Lock { current, target }
    })
}

/// Takes screws out and lowers digits for as long as the lock `still_fails`, as delta debugging does.
pub(crate) fn shrink<E>(mut lock: Lock, mut still_fails: impl FnMut(&Lock) -> Result<bool, E>) -> Result<Lock, E> {
    loop {
        let before = lock.clone();
        for length in (0..=lock.current.len().ilog2()).rev().map(|power| 1 << power) {
            while let Some(shorter) = first_failing(shortened(&lock, length), &mut still_fails)? {
                lock = shorter;
            }
        }
        // The digits are lowered all at once, and in a short lock also one screw at a time.
        let screws = lock.current.len();
        let single_screws = if screws <= EVERY_LENGTH_TO { screws } else { 0 };
        for screws in std::iter::once(0..screws).chain((0..single_screws).map(|screw| screw..screw + 1)) {
            while let Some(lower) = first_failing(lowered(&lock, screws.clone()), &mut still_fails)? {
                lock = lower;
            }
        }
        if lock == before {
            return Ok(lock);
        }
    }
}

fn first_failing<E>(locks: Vec<Lock>, mut fails: impl FnMut(&Lock) -> Result<bool, E>) -> Result<Option<Lock>, E> {
    for lock in locks {
        if fails(&lock)? {
            return Ok(Some(lock));
        }
    }
    Ok(None)
}

/// Lists the locks that lack `length` screws in a row. It tries every place in a short lock, and a few in a long one.
fn shortened(lock: &Lock, length: usize) -> Vec<Lock> {
    let screws = lock.current.len();
    let Some(last) = screws.checked_sub(length).filter(|&left| left >= FEWEST_IN_CONTEST) else { return Vec::new() };
    let stride = if screws <= EVERY_LENGTH_TO { 1 } else { length.max(last.div_ceil(4)) };
    let without = |first: usize| {
        let rest = |digits: &[u8]| [&digits[..first], &digits[first + length..]].concat();
        Lock { current: rest(&lock.current), target: rest(&lock.target) }
    };
    (0..last).step_by(stride).chain([last]).map(without).collect()
}

/// Lists locks with a smaller sum of digits, made by changing these screws. A change sets both digits to 0, sets the
/// current digit to 0 and keeps the gap, or lowers one digit by 1.
fn lowered(lock: &Lock, screws: std::ops::Range<usize>) -> Vec<Lock> {
    type Change = fn(u8, u8) -> (u8, u8);
    let changes: [Change; 4] = [
        |_, _| (0, 0),
        |current, target| (0, (10 + target - current) % 10),
        |current, target| (current.saturating_sub(1), target),
        |current, target| (current, target.saturating_sub(1)),
    ];
    let changed = |change: Change| {
        let mut lock = lock.clone();
        for at in screws.clone() {
            (lock.current[at], lock.target[at]) = change(lock.current[at], lock.target[at]);
        }
        lock
    };
    let sum = |lock: &Lock| lock.current.iter().chain(&lock.target).map(|&digit| u64::from(digit)).sum::<u64>();
    let mut lower = Vec::from_iter(changes.map(changed).into_iter().filter(|changed| sum(changed) < sum(lock)));
    lower.dedup();
    lower
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrunk(fails: impl Fn(&Lock) -> bool) -> (Lock, usize) {
        let first = test_cases(0).into_iter().rfind(&fails).unwrap();
        let mut tries = 0;
        let counted = |lock: &Lock| {
            tries += 1;
            Ok::<_, ()>(fails(lock))
        };
        (shrink(first, counted).unwrap(), tries)
    }

    #[test]
    fn a_long_lock_shrinks_to_the_screws_that_matter() {
        let screws = |lock: &Lock| lock.current.iter().copied().zip(lock.target.iter().copied()).collect::<Vec<_>>();
        let (lock, tries) = shrunk(|lock| screws(lock).contains(&(9, 0)) && screws(lock).contains(&(2, 7)));
        let mut left = screws(&lock);
        left.sort_unstable();
        assert!(left == [(0, 0), (2, 7), (9, 0)] && tries < 150, "{lock:?} in {tries}");
    }

    #[test]
    fn a_failure_that_needs_many_screws_keeps_just_as_many() {
        let (lock, tries) = shrunk(|lock| lock.current.len() > 4300 && lock.current.contains(&7));
        assert!(lock.current.len() == 4301 && tries < 500, "{} in {tries}", lock.current.len());
    }

    #[test]
    fn the_cases_keep_to_the_contests_limits_and_follow_the_seed() {
        let lengths = Vec::from_iter(test_cases(1).into_iter().map(|lock| [lock.current.len(), lock.target.len()]));
        assert!(lengths.iter().all(|[current, target]| current == target));
        assert_eq!([lengths.iter().min(), lengths.iter().max()], [Some(&[3; 2]), Some(&[10_000; 2])]);
        assert!(test_cases(1) == test_cases(1) && test_cases(1) != test_cases(2));
    }
}
