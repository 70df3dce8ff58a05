//! A brief trial of each suite and policy, to say roughly what a run would cost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::Field;
use super::task::{Bench, Column, Pitch, Task};
use crate::error::{ErrorKind, Result};
use crate::policy::Limits;

/// The time for all trials together, and the most and the least for each.
const ALL_TRIALS: Duration = Duration::from_secs(3);
const LONGEST_TRIAL: Duration = Duration::from_millis(250);
const SHORTEST_TRIAL: Duration = Duration::from_micros(200);

/// What is left to play of one suite and policy.
pub(crate) struct Estimate {
    pub suite: usize,
    pub policy: usize,
    pub games: u64,
    /// On one thread. `None` if there was no trial, or no game ended within it.
    pub seconds: Option<f64>,
    /// Of `games.csv`.
    pub bytes: f64,
}

/// An estimate for each suite and each of its players.
pub(crate) fn estimate(field: &mut Field) -> Result<Vec<Estimate>> {
    let agenda = field.agenda();
    let patience = (ALL_TRIALS / agenda.fixtures().count().max(1) as u32).clamp(SHORTEST_TRIAL, LONGEST_TRIAL);
    let mut estimates = Vec::new();
    for (suite, missing) in agenda.missing.iter().enumerate() {
        let pitch = Pitch::new(&agenda.manifest, suite);
        for (column, (&policy, &games)) in pitch.players.iter().zip(missing).enumerate() {
            let seconds = match games {
                0 => Some(0.0),
                _ if needs_long_solve(field, suite, policy) => None,
                _ => {
                    field.prepare(suite, policy)?;
                    within(patience, |stop| trial(field, &pitch, column, stop))?.map(|each| each * games as f64)
                }
            };
            let last = agenda.plan().suites[suite].games;
            let row = pitch.writer.as_ref().map_or(0, |writer| writer.typical_row(column, last, agenda.plan().luck));
            estimates.push(Estimate { suite, policy, games, seconds, bytes: row as f64 * games as f64 });
        }
    }
    Ok(estimates)
}

/// Tables for boards past 4 × 4 take minutes and gigabytes, which is no brief trial.
fn needs_long_solve(field: &Field, suite: usize, policy: usize) -> bool {
    let plan = field.agenda().plan();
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
