//! Solves a lock by dynamic programming. A state is a screw and its *carry*, which is the number of steps left made
//! above it, modulo 10.

use super::{Answer, Lock, Turn};

/// Returns the steps that set a screw by turning it left, and the steps that set it by turning it right.
#[inline]
fn ways(gap: u8, carry: u8) -> (u8, u8) {
    ((10 + gap - carry) % 10, (10 + carry - gap) % 10)
}

/// Returns the least total, working from the bottom screw up. For each screw it calls `decide` with a mask, in which
/// bit c is set if turning left is best at carry c.
fn total_from_below(lock: &Lock, mut decide: impl FnMut(u16)) -> u64 {
    let mut costs = [0u32; 10];
    for gap in lock.gaps().rev() {
        // Whatever the carry was, setting a screw by turning it left makes the carry its gap.
        let after_left = costs[usize::from(gap)];
        let mut turns_left = 0;
        for (cost, carry) in costs.iter_mut().zip(0..) {
            let (left, right) = ways(gap, carry);
            let by_left = after_left + u32::from(left);
            let by_right = *cost + u32::from(right);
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
    let mut turns = Vec::new();
    let mut carry = 0;
    for ((gap, turns_left), screw) in lock.gaps().zip(decisions.into_iter().rev()).zip(1..) {
        let (left, right) = ways(gap, carry);
        let steps = if turns_left >> carry & 1 == 1 {
            carry = gap;
            i32::from(left)
        } else {
            -i32::from(right)
        };
        if steps != 0 {
            turns.push(Turn { screw, steps });
        }
    }
    Answer { total, turns }
}
