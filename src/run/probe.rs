//! A brief trial of each suite and policy, to say roughly what a run would cost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::Field;
use super::row_writer::RowWriter;
use super::task::{Bench, Column, Pitch, Task};
use crate::error::{ErrorKind, Result};
use crate::experiment::Plan;
use crate::policy::Limits;

/// The time for a round of trials, and the most for each. The second round is for those in which no game ended.
const ROUNDS: [[Duration; 2]; 2] =
    [[Duration::from_secs(3), Duration::from_millis(200)], [Duration::from_secs(8), Duration::from_secs(3)]];

/// What is left to play of one suite and policy.
pub(crate) struct Estimate {
    pub suite: usize,
    pub policy: usize,
    /// The policy's place among the suite's players.
    column: usize,
    pub games: u64,
    /// On one thread. `None` if there was no trial, or no game ended within it.
    pub seconds: Option<f64>,
    /// Of `games.csv`.
    pub bytes: f64,
}

/// An estimate for each suite and each of its players.
pub(crate) fn estimate(field: &mut Field) -> Result<Vec<Estimate>> {
    let agenda = field.agenda();
    let (plan, mut estimates) = (agenda.plan(), Vec::new());
    let pitches: Vec<Pitch> = (0..plan.suites.len()).map(|suite| Pitch::new(&agenda.manifest, suite)).collect();
    for (suite, pitch) in pitches.iter().enumerate() {
        for (column, (&policy, &games)) in pitch.players.iter().zip(&agenda.missing[suite]).enumerate() {
            let row = |writer: &RowWriter| writer.typical_row(column, plan.suites[suite].games, plan.luck);
            let bytes = pitch.writer.as_ref().map_or(0, row) as f64 * games as f64;
            estimates.push(Estimate { suite, policy, column, games, seconds: (games == 0).then_some(0.0), bytes });
        }
    }
    for [all, longest] in ROUNDS {
        let is_due = |estimate: &&mut Estimate| estimate.seconds.is_none() && !needs_long_solve(plan, estimate);
        let due: Vec<&mut Estimate> = estimates.iter_mut().filter(is_due).collect();
        let patience = longest.min(all / due.len().max(1) as u32);
        for estimate in due {
            field.prepare(estimate.suite, estimate.policy)?;
            let each = within(patience, |stop| trial(field, &pitches[estimate.suite], estimate.column, stop))?;
            estimate.seconds = each.map(|each| each * estimate.games as f64);
        }
    }
    Ok(estimates)
}

/// Tables for boards past 4 × 4 take minutes and gigabytes, which is no brief trial.
fn needs_long_solve(plan: &Plan, &Estimate { suite, policy, .. }: &Estimate) -> bool {
    plan.policies[policy].kind == "optimal" && plan.suites[suite].boards.sizes().iter().any(|&size| size > 4)
}

/// Hands `work` a flag that is set once `patience` has run out.
fn within<T>(patience: Duration, work: impl FnOnce(&AtomicBool) -> T) -> T {
    let stop = &AtomicBool::new(false);
    let (finished, wait) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let _ = wait.recv_timeout(patience);
            stop.store(true, Ordering::Relaxed);
        });
        let _finished = finished;
        work(stop)
    })
}

/// The seconds that a game takes, from dealing it to its result.
fn trial(field: &Field, pitch: &Pitch, column: usize, stop: &AtomicBool) -> Result<Option<f64>> {
    let agenda = field.agenda();
    let limits = Limits { max_queries: agenda.plan().max_queries, stop };
    let (mut bench, wanted) = (Bench::default(), agenda.missing[pitch.suite][column]);
    let (mut games, start) = (0, Instant::now());
    while games < wanted && limits.check_stop().is_ok() {
        let results = vec![None; games.clamp(1, 1024).min(wanted - games) as usize];
        let columns = vec![Column { index: column, results, ..Column::default() }];
        let mut task = Task { first: games, columns, incidents: Vec::new() };
        match bench.play(&mut task, pitch, field, limits) {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ => games += task.columns[0].effort.0,
        }
    }
    Ok((games > 0).then(|| start.elapsed().as_secs_f64() / games as f64))
}
