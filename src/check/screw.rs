//! The screws' dynamic programme, against slower methods that assume less.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::Check;
use super::evidence::{Evidence, SEED};
use crate::base::streams::Streams;
use crate::base::table::Table;
use crate::base::text::grouped;
use crate::puzzle::screw::{self, Answer, Lock, Turn};
use crate::report::chart::{Axis, Chart, Figure, Ink, Lines, Plot, Point, Scale, Series, Trace};
use crate::stats::Estimate;

const PROGRAMME: &str = "dynamic programme";
const LONG_LOCKS: u64 = 20;
const SHORT_SCREWS: usize = 100;

pub(super) struct ScrewSolvers {
    solve: fn(&Lock) -> Answer,
    /// The total of a plan that is simple, and not optimal.
    shorter_way: fn(&Lock) -> u64,
}

pub(super) const SOLVERS: ScrewSolvers = ScrewSolvers { solve: screw::solve, shorter_way };

#[derive(Clone, Copy)]
pub(super) struct Effort {
    searched_screws: usize,
    long_screws: usize,
    short_locks: u64,
}

pub(super) const FULL: Effort = Effort { searched_screws: 6, long_screws: 10_000, short_locks: 100_000 };

pub(super) fn check(solvers: &ScrewSolvers, effort: Effort) -> Evidence {
    let mut evidence = Evidence::default();
    evidence.checks.extend((1..=effort.searched_screws).map(|screws| check_every_target(solvers, screws)));
    evidence.checks.extend(check_long_locks(solvers, effort.long_screws));
    compare_with_the_shorter_way(solvers, effort.short_locks, &mut evidence);
    evidence
}

fn seeded_lock(screws: usize, number: u64) -> Lock {
    let mut rng = Streams::new("lock", SEED, &screws.to_string()).stream(number);
    let mut digits = || (0..screws).map(|_| rng.below(10) as u8).collect();
    Lock { current: digits(), target: digits() }
}

/// The rules, as the problem states them.
fn turn(digits: &mut [u8], Turn { screw, steps }: Turn) -> Option<()> {
    let first = usize::try_from(screw).ok()?.checked_sub(1).filter(|&first| first < digits.len())?;
    let turned = if steps > 0 { first..digits.len() } else { first..first + 1 };
    let added = steps.rem_euclid(10) as u8;
    digits[turned].iter_mut().for_each(|digit| *digit = (*digit + added) % 10);
    Some(())
}

fn check_every_target(solvers: &ScrewSolvers, screws: usize) -> Check {
    let current = seeded_lock(screws, 0).current;
    let states = 10usize.pow(screws as u32);
    let digits_of =
        |state: usize| (0..screws as u32).map(|at| (state / 10usize.pow(at) % 10) as u8).collect::<Vec<_>>();
    let state_of = |digits: &[u8]| digits.iter().rev().fold(0, |state, &digit| 10 * state + usize::from(digit));
    let mut distances = vec![None; states];
    let mut queue = VecDeque::from([state_of(&current)]);
    distances[queue[0]] = Some(0);
    while let Some(state) = queue.pop_front() {
        for step in (1..=screws as i32).flat_map(|screw| [1, -1].map(|steps| Turn { screw, steps })) {
            let mut digits = digits_of(state);
            turn(&mut digits, step);
            let next = state_of(&digits);
            if distances[next].is_none() {
                distances[next] = distances[state].map(|distance| distance + 1);
                queue.push_back(next);
            }
        }
    }
    let total = |state| (solvers.solve)(&Lock { current: current.clone(), target: digits_of(state) }).total;
    let pairs = (0..states).into_par_iter().map(|state| [Some(total(state)), distances[state]]).collect();
    let case = format!("screws, N = {screws}: steps to all {} targets", grouped(states as u64));
    Check::all_equal(case, [PROGRAMME, "breadth-first search"], pairs)
}

fn check_long_locks(solvers: &ScrewSolvers, screws: usize) -> [Check; 3] {
    let locks = (0..LONG_LOCKS).map(|number| seeded_lock(screws, number));
    let solved: Vec<(Answer, Lock)> = locks.map(|lock| ((solvers.solve)(&lock), lock)).collect();
    let against = |what: &str, method, other: fn(&Lock, &Answer) -> Option<u64>| {
        let pairs = solved.par_iter().map(|(answer, lock)| [Some(answer.total), other(lock, answer)]).collect();
        Check::all_equal(
            format!("screws, N = {}: {what} of {LONG_LOCKS} locks", grouped(screws as u64)),
            [PROGRAMME, method],
            pairs,
        )
    };
    [
        against("least totals", "turning both ways", |lock, _| both_ways(lock)),
        against("replayed plans", "screw by screw", replay),
        against("verified plans", "lab screw verify", |lock, answer| {
            screw::verify(lock, answer).is_right().then_some(answer.total)
        }),
    ]
}

/// The least total when a screw may be turned left and then right.
fn both_ways(lock: &Lock) -> Option<u64> {
    let mut costs: [u64; 10] = std::array::from_fn(|carry| if carry == 0 { 0 } else { u32::MAX.into() });
    for (&current, &target) in lock.current.iter().zip(&lock.target) {
        costs = std::array::from_fn(|after| {
            let right = (usize::from(current) + after + 10 - usize::from(target)) % 10;
            (0..10).map(|left| costs[(after + 10 - left) % 10] + (left + right) as u64).fold(u64::MAX, u64::min)
        });
    }
    costs.into_iter().min()
}

/// The steps that a plan takes, if it reaches the target.
fn replay(lock: &Lock, answer: &Answer) -> Option<u64> {
    let mut digits = lock.current.clone();
    answer.turns.iter().try_for_each(|&step| turn(&mut digits, step))?;
    (digits == lock.target).then(|| answer.turns.iter().map(|step| u64::from(step.steps.unsigned_abs())).sum())
}

/// Turns each screw, from the top down, whichever way sets it sooner.
fn shorter_way(lock: &Lock) -> u64 {
    let (mut carry, mut total) = (0, 0);
    for gap in lock.gaps() {
        let left = (10 + gap - carry) % 10;
        total += u64::from(left.min(10 - left));
        carry = if left <= 5 { gap } else { carry };
    }
    total
}

fn compare_with_the_shorter_way(solvers: &ScrewSolvers, locks: u64, evidence: &mut Evidence) {
    let both = |lock: Lock| [(solvers.solve)(&lock).total, (solvers.shorter_way)(&lock)];
    let totals: Vec<[u64; 2]> =
        (0..locks).into_par_iter().map(|number| both(seeded_lock(SHORT_SCREWS, number))).collect();
    let case = |what| format!("screws, N = {SHORT_SCREWS}: {what} of {} locks", grouped(locks));
    let never_beaten = totals.iter().map(|&[least, simple]| [Some(least), Some(least.min(simple))]).collect();
    evidence.checks.push(Check::all_equal(
        case("least totals"),
        [PROGRAMME, "better of it and the shorter way"],
        never_beaten,
    ));
    // Whatever the carry, a screw is 0 to 9 steps left of its target with equal chance, which makes 2.5 the shorter way.
    let mean = Estimate::mean_of(totals.iter().map(|&[_, simple]| simple as f64));
    let values = [2.5 * SHORT_SCREWS as f64, mean.value];
    evidence.checks.push(Check::near(case("mean shorter way"), ["closed form", "simulation"], values, mean));

    let mut counts = std::collections::BTreeMap::<u64, [u64; 2]>::new();
    for (side, &total) in totals.iter().flat_map(|pair| pair.iter().enumerate()) {
        counts.entry(total).or_default()[side] += 1;
    }
    let mut table = Table::new(["total", "optimal", "shorter_way"]);
    for (&total, &[least, simple]) in &counts {
        table.push(vec![total.into(), least.into(), simple.into()]);
    }
    evidence.tables.push(("totals.csv", table));
    let series = ["optimal", "each screw the shorter way"].into_iter().enumerate().map(|(side, name)| {
        let points = counts.iter().map(|(&total, count)| Point::new(total as f64, count[side] as f64 / locks as f64));
        let name = format!("{name}: mean {:.1}", Estimate::mean_of(totals.iter().map(|pair| pair[side] as f64)).value);
        Series { name, ink: Ink(side), trace: Trace::Joined, points: points.collect() }
    });
    evidence.figures.push(figure(series.collect(), locks));
}

fn figure(series: Vec<Series>, locks: u64) -> Figure {
    let y = Axis { percent: true, ..Axis::new("Share of locks", Scale::Linear).including(&[0.0]) };
    let chart = Chart {
        title: "What planning ahead saves on the screws".to_owned(),
        subtitle: format!("{} random locks of {SHORT_SCREWS} screws.", grouped(locks)),
        plot: Plot::Lines(Lines::new(Axis::new("Total steps", Scale::Linear), y, series)),
    };
    Figure::new("totals", "", chart)
}

#[cfg(test)]
mod tests {
    use super::super::verdict::assert_caught;
    use super::*;

    #[track_caller]
    fn catches(solvers: ScrewSolvers, kinds: &[&str]) {
        assert_caught(
            &check(&solvers, Effort { searched_screws: 4, long_screws: 300, short_locks: 500 }).checks,
            kinds,
        );
    }

    #[test]
    fn the_real_solver_passes() {
        catches(SOLVERS, &[]);
    }

    #[test]
    fn a_solver_that_does_not_plan_ahead_is_caught() {
        let solve = |lock: &Lock| Answer { total: shorter_way(lock), ..screw::solve(lock) };
        catches(ScrewSolvers { solve, ..SOLVERS }, &["N = 2: steps", "N = 4: steps", "300: least totals", "replayed"]);
    }

    #[test]
    fn a_solver_that_forgets_that_nine_wraps_to_zero_is_caught() {
        let solve = |lock: &Lock| {
            let total = lock.current.iter().zip(&lock.target).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
            Answer { total, turns: Vec::new() }
        };
        catches(ScrewSolvers { solve, ..SOLVERS }, &["N = 3: steps", "100: least totals"]);
    }

    #[test]
    fn a_right_total_with_turns_that_do_not_fit_is_caught() {
        let solve = |lock: &Lock| {
            let mut answer = screw::solve(lock);
            answer.turns.iter_mut().filter(|turn| turn.steps != 5).take(1).for_each(|turn| turn.steps *= -1);
            answer
        };
        catches(ScrewSolvers { solve, ..SOLVERS }, &["replayed plans", "verified plans"]);
    }

    #[test]
    fn a_wrong_yardstick_is_caught() {
        catches(ScrewSolvers { shorter_way: |lock| shorter_way(lock) + 5, ..SOLVERS }, &["mean shorter way"]);
    }
}
