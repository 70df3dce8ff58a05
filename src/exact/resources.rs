//! What a solve will take, and whether this machine has it.

use std::path::Path;

use indicatif::DecimalBytes;
use sysinfo::{Disks, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::indexing::Indexing;
use super::lanes::LANES;
use super::problem::{Play, Problem};
use super::subject::Subject;
use super::survival::Choices;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::grouped;

/// Below this, asking the system costs more than it could save.
const NEGLIGIBLE_BYTES: u64 = 64 << 20;

/// What a table's entries take, in memory and on disk.
pub(super) fn bytes_of_entries(problem: Problem) -> usize {
    Indexing::new(problem).len() * if problem.is_single_precision() { size_of::<f32>() } else { size_of::<f64>() }
}

fn bytes(problem: Problem) -> u64 {
    bytes_of_entries(problem) as u64
}

/// A solve keeps the values of the sweep before, too.
fn bytes_to_solve(problem: Problem) -> u64 {
    2 * bytes(problem)
}

/// The chances for two counts of queries, and the choices of `optimal`.
fn bytes_to_follow(problem: Problem) -> u64 {
    bytes_to_solve(problem) + (Indexing::new(problem).len() / LANES * size_of::<Choices>()) as u64
}

/// A rough time for so many sweeps over a table.
fn seconds(problem: Problem, sweeps: usize) -> f64 {
    // Core time for each state, on a 2020s server processor with vector code.
    let nanoseconds = if problem.is_single_precision() { 4.0 } else { 6.0 };
    let nanoseconds = if crate::base::vector::unit().is_some() { nanoseconds } else { 8.0 * nanoseconds };
    // Beyond a few threads, they wait for memory.
    problem.states() as f64 * sweeps as f64 * nanoseconds / 1e9 / rayon::current_num_threads().min(8) as f64
}

fn seconds_to_solve(problem: Problem) -> f64 {
    seconds(problem, if problem.play == Play::Optimal { 100 } else { 220 })
}

fn roughly(seconds: f64) -> String {
    match seconds {
        ..2.0 => "a second or less".to_owned(),
        ..100.0 => format!("roughly {:.0} seconds", (seconds / 10.0).ceil() * 10.0),
        _ => format!("roughly {:.0} minutes", seconds / 60.0),
    }
}

/// What to tell the user before a solve.
pub(super) fn forecast(problem: Problem) -> String {
    let (states, time) = (grouped(problem.states()), roughly(seconds_to_solve(problem)));
    let (memory, size) = (DecimalBytes(bytes_to_solve(problem)), DecimalBytes(bytes(problem)));
    format!("Solving {problem}: {states} states, {time}, {memory} of memory and {size} of disk")
}

/// Before several large tables are solved one after another: refuses if they cannot all be kept, and states their cost.
pub(super) fn announce_in_turn(problems: &[Problem], folder: &Path, control: Control) -> Result<()> {
    let size = problems.iter().copied().map(bytes).sum();
    if problems.len() > 1 && size >= NEGLIGIBLE_BYTES {
        problems.iter().try_for_each(|&problem| check_room_to_solve(problem))?;
        check_disk(problems, folder)?;
        let (count, time) = (problems.len(), roughly(problems.iter().copied().map(seconds_to_solve).sum()));
        control
            .note(format!("{count} tables are to be solved in turn: {time} and {} of disk in all", DecimalBytes(size)));
    }
    Ok(())
}

/// What to tell the user before the distributions of one table's boards. It leaves out the solve that `optimal` needs.
pub(super) fn distribution_forecast(problem: Problem, subject: Subject, max_queries: Option<usize>) -> String {
    // Where the curves of a board with its finish in the open usually end, and the best one stops changing.
    let usual = |per_cell: usize| per_cell * problem.size * problem.size;
    let [optimal, random, best] = [usual(9), usual(80), usual(if problem.is_single_precision() { 16 } else { 30 })];
    let (queries, own_sweeps) = match subject {
        Subject::Tabled(Play::Optimal) => (max_queries.unwrap_or(optimal), best),
        Subject::Tabled(Play::Random) => (max_queries.unwrap_or(random), 4 * random),
        Subject::Fixed(..) => (max_queries.unwrap_or(optimal), 0),
    };
    let time = roughly(seconds(problem, queries.min(own_sweeps) + queries.min(best)));
    let (size, row, column) = (problem.size, problem.finish.row(), problem.finish.column());
    format!(
        "Following {size} × {size} with the finish at ({row}, {column}) for {}{} queries: {} states, {time} and {} of memory",
        if max_queries.is_some() { "" } else { "perhaps " },
        grouped(queries as u64),
        grouped(problem.states()),
        DecimalBytes(bytes_to_follow(problem)),
    )
}

pub(super) fn out_of_memory(problem: Problem) -> Error {
    let size = DecimalBytes(bytes_to_solve(problem));
    Error::failed(format!(
        "{problem} needs up to {size} of memory, which the system refused; raise the limit on memory"
    ))
}

/// Refuses tables that would not fit in memory together.
pub(super) fn check_memory(problems: &[Problem]) -> Result<()> {
    let to_solve_the_last =
        problems.last().filter(|_| problems.len() > 1).map_or(0, |&it| bytes_to_solve(it) - bytes(it));
    let needed = problems.iter().copied().map(bytes).sum::<u64>() + to_solve_the_last;
    if needed < NEGLIGIBLE_BYTES { Ok(()) } else { fit_in_memory(problems.len(), needed, free_memory()) }
}

pub(super) fn check_room_to_solve(problem: Problem) -> Result<()> {
    check_room(bytes_to_solve(problem))
}

pub(super) fn check_room_to_follow(problem: Problem) -> Result<()> {
    check_room(bytes_to_follow(problem))
}

/// Refuses to take this many bytes more for one board.
pub(super) fn check_room(needed: u64) -> Result<()> {
    if needed < NEGLIGIBLE_BYTES { Ok(()) } else { fit_in_memory(1, needed, free_memory()) }
}

fn fit_in_memory(tables: usize, needed: u64, free: Option<u64>) -> Result<()> {
    let Some(free) = free.filter(|&free| free < needed) else { return Ok(()) };
    let (needed, free) = (DecimalBytes(needed), DecimalBytes(free));
    Err(Error::failed(match tables {
        1 => format!(
            "solving this board needs {needed} of memory, but {free} is free; free some, or use a smaller board"
        ),
        _ => format!(
            "the {tables} solved tables for these finish cells need {needed} of memory, but {free} is free; \
             give the suite one `finish`, or use smaller boards"
        ),
    }))
}

fn free_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let lab = Pid::from_u32(std::process::id());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[lab]), false, ProcessRefreshKind::nothing());
    // A container limits the root cgroup, and Slurm that of the job. The page cache gives way, so it does not count.
    let limits = [system.cgroup_limits(), system.process(lab).and_then(|lab| lab.cgroup_limits())];
    let within_limits = limits.into_iter().flatten().map(|it| it.total_memory.saturating_sub(it.rss));
    Some(within_limits.fold(system.available_memory(), u64::min)).filter(|_| system.total_memory() > 0)
}

/// Refuses a long solve whose tables could not be kept in `folder`.
pub(super) fn check_disk(problems: &[Problem], folder: &Path) -> Result<()> {
    let needed = problems.iter().copied().map(bytes).sum();
    if needed < NEGLIGIBLE_BYTES { Ok(()) } else { fit_on_disk(folder, needed, free_disk(folder)) }
}

fn fit_on_disk(folder: &Path, needed: u64, free: Option<u64>) -> Result<()> {
    let Some(free) = free.filter(|&free| free < needed) else { return Ok(()) };
    let (folder, needed, free) = (folder.display(), DecimalBytes(needed), DecimalBytes(free));
    Err(Error::failed(format!(
        "keeping what is solved needs {needed} of disk in {folder}, but {free} is free; make room, or set LAB_CACHE to another folder"
    )))
}

fn free_disk(folder: &Path) -> Option<u64> {
    // The folder is made only when the first table is solved.
    let folder = std::path::absolute(folder).ok()?.ancestors().find_map(|it| it.canonicalize().ok())?;
    let disks = Disks::new_with_refreshed_list().ok()?;
    // On Windows a canonical path has a prefix of its own, so both sides need it.
    let holders = disks.iter().filter(|disk| disk.mount_point().canonicalize().is_ok_and(|it| folder.starts_with(it)));
    let disk = holders.max_by_key(|disk| disk.mount_point().as_os_str().len())?;
    // The list leaves out network and memory file systems, whose folders would pass for part of the disk above them.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if disk.mount_point().metadata().ok()?.dev() != folder.metadata().ok()?.dev() {
            return None;
        }
    }
    Some(disk.available_space())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_that_cannot_fit_are_refused_with_both_figures() {
        let memory = fit_in_memory(6, 11_000_000_000, Some(8_000_000_000)).unwrap_err().to_string();
        assert!(memory.contains("need 11.00 GB of memory, but 8.00 GB is free; give the suite one `finish`"));
        let disk = fit_on_disk(Path::new("here"), 2_000_000_000, Some(5_000_000)).unwrap_err().to_string();
        assert!(disk.contains("2.00 GB of disk in here, but 5.00 MB is free") && disk.contains("LAB_CACHE"));
    }

    #[test]
    fn tables_that_fit_or_may_fit_are_let_through() {
        for free in [Some(100), None] {
            assert!(fit_in_memory(1, 100, free).is_ok() && fit_on_disk(Path::new("here"), 100, free).is_ok());
        }
    }
}
