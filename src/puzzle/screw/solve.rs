//! Dynamic programming over the screw and its *carry*: the steps left above it, modulo 10.

use super::{Answer, Lock, Turn};

/// The steps that set a screw by turning it left, and by turning it right.
#[inline]
fn ways(gap: u8, carry: u8) -> (u8, u8) {
    ((10 + gap - carry) % 10, (10 + carry - gap) % 10)
}

/// Works from the bottom screw up, and tells `decide` for each the carries (as bits) at which it turns left.
fn total_from_below(lock: &Lock, mut decide: impl FnMut(u16)) -> u64 {
    let mut costs = [0u32; 10];
    for gap in lock.gaps().rev() {
        // Whatever the carry was, setting a screw by turning it left makes the carry its gap.
        let after_left = costs[usize::from(gap)];
        let mut turns_left = 0;
        for (cost, carry) in costs.iter_mut().zip(0..) {
            let (left, right) = ways(gap, carry);
            let (by_left, by_right) = (after_left + u32::from(left), *cost + u32::from(right));
            turns_left |= u16::from(by_left <= by_right) << carry;
            *cost = by_left.min(by_right);
        }
        decide(turns_left);
    }
    costs[0].into()
}

pub(crate) fn least_total(lock: &Lock) -> u64 {
    total_from_below(lock, |_| ())
}

/// An optimal plan, from the top screw down, with no turns of 0 steps.
pub(crate) fn solve(lock: &Lock) -> Answer {
    let mut decisions = Vec::with_capacity(lock.current.len());
    let total = total_from_below(lock, |turns_left| decisions.push(turns_left));
    let (mut turns, mut carry) = (Vec::new(), 0);
    for ((gap, turns_left), screw) in lock.gaps().zip(decisions.into_iter().rev()).zip(1..) {
        let (left, right) = ways(gap, carry);
        let steps;
        (steps, carry) = if turns_left >> carry & 1 == 1 { (left.into(), gap) } else { (-i32::from(right), carry) };
        if steps != 0 {
            turns.push(Turn { screw, steps });
        }
    }
    Answer { total, turns }
}
