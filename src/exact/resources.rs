//! What a solve will take, and whether this machine has it.

use std::path::Path;

use sysinfo::{Disks, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::indexing::Indexing;
use super::mirrors::Mirrors;
use super::momentum::Momentum;
use super::problem::{Play, Problem};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::{byte_size, grouped};

/// Needs below this size are not checked, because asking the system would take longer than the work.
const NEGLIGIBLE_BYTES: u64 = 64 << 20;

/// Counts the bytes that a table's entries take, in memory and on disk.
pub(super) fn table_bytes(problem: Problem) -> u64 {
    let entry = if problem.is_single_precision() { size_of::<f32>() } else { size_of::<f64>() };
    (Indexing::new(problem).len() * entry) as u64
}

/// Counts the memory of a solve, which remembers the last change of each swept entry beside the table.
pub(super) fn bytes_to_solve(problem: Problem) -> u64 {
    let change = if problem.is_single_precision() { size_of::<<f32 as Momentum>::Change>() } else { size_of::<f64>() };
    table_bytes(problem) + (swept_entries(problem) * change) as u64
}

fn swept_entries(problem: Problem) -> usize {
    Mirrors::for_problem(problem, &Indexing::new(problem)).swept_entries()
}

/// Estimates the time that `sweeps` sweeps over a table take.
pub(super) fn seconds(problem: Problem, sweeps: usize) -> f64 {
    // This is the time for one state on one core of a 2020s server processor, with vector code.
    let nanoseconds = if problem.is_single_precision() { 4.0 } else { 6.0 };
    let nanoseconds = if crate::base::vector::unit().is_some() { nanoseconds } else { 8.0 * nanoseconds };
    // More than eight threads gain nothing, because they wait for memory.
    problem.states() as f64 * sweeps as f64 * nanoseconds / 1e9 / rayon::current_num_threads().min(8) as f64
}

fn seconds_to_solve(problem: Problem) -> f64 {
    let swept_share = swept_entries(problem) as f64 / Indexing::new(problem).len() as f64;
    swept_share * seconds(problem, if problem.play == Play::Optimal { 100 } else { 220 })
}

pub(super) fn roughly(seconds: f64) -> String {
    match seconds {
        ..2.0 => "a second or less".to_owned(),
        ..100.0 => format!("roughly {:.0} seconds", (seconds / 10.0).ceil() * 10.0),
        _ => format!("roughly {:.0} minutes", seconds / 60.0),
    }
}

/// Describes the cost of a solve, to tell the user before it starts.
pub(super) fn forecast(problem: Problem) -> String {
    let states = grouped(problem.states());
    let time = roughly(seconds_to_solve(problem));
    let memory = byte_size(bytes_to_solve(problem));
    let size = byte_size(table_bytes(problem));
    format!("Solving {problem}: {states} states, {time}, {memory} of memory and {size} of disk")
}

/// Tells the user the total cost of several large tables that will be solved in turn. Fails if there is no room for
/// them.
pub(super) fn announce_in_turn(problems: &[Problem], folder: &Path, control: Control) -> Result<()> {
    let size = problems.iter().copied().map(table_bytes).sum();
    if problems.len() > 1 && size >= NEGLIGIBLE_BYTES {
        for &problem in problems {
            check_room(bytes_to_solve(problem))?;
        }
        check_disk(problems, folder)?;
        let count = problems.len();
        let time = roughly(problems.iter().copied().map(seconds_to_solve).sum());
        control.note(format!("{count} tables are to be solved in turn: {time} and {} of disk in all", byte_size(size)));
    }
    Ok(())
}

pub(super) fn out_of_memory(problem: Problem) -> Error {
    let size = byte_size(bytes_to_solve(problem));
    Error::failed(format!(
        "{problem} needs up to {size} of memory, which the system refused; raise the limit on memory"
    ))
}

/// Refuses tables that would not fit in memory together.
pub(super) fn check_memory(problems: &[Problem]) -> Result<()> {
    let mut needed = problems.iter().copied().map(table_bytes).sum();
    // The last of several tables may have to be solved while all the others are in memory.
    if let [_, .., last] = *problems {
        needed += bytes_to_solve(last) - table_bytes(last);
    }
    if needed < NEGLIGIBLE_BYTES { Ok(()) } else { fit_in_memory(problems.len(), needed, free_memory()) }
}

/// Fails unless `needed` more bytes of memory are free for one board.
pub(super) fn check_room(needed: u64) -> Result<()> {
    if needed < NEGLIGIBLE_BYTES { Ok(()) } else { fit_in_memory(1, needed, free_memory()) }
}

fn fit_in_memory(tables: usize, needed: u64, free: Option<u64>) -> Result<()> {
    let Some(free) = free.filter(|&free| free < needed) else { return Ok(()) };
    let [needed, free] = [needed, free].map(byte_size);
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
    if system.total_memory() == 0 {
        return None;
    }
    let lab = Pid::from_u32(std::process::id());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[lab]), false, ProcessRefreshKind::nothing());
    // A container limits the root cgroup, and Slurm limits the job's. The page cache can be freed, so it is not
    // counted.
    let limits = [system.cgroup_limits(), system.process(lab).and_then(|lab| lab.cgroup_limits())];
    let within_limits = limits.into_iter().flatten().map(|limit| limit.total_memory.saturating_sub(limit.rss));
    Some(within_limits.fold(system.available_memory(), u64::min))
}

/// Refuses a long solve whose tables could not be kept in `folder`.
pub(super) fn check_disk(problems: &[Problem], folder: &Path) -> Result<()> {
    let needed = problems.iter().copied().map(table_bytes).sum();
    if needed < NEGLIGIBLE_BYTES { Ok(()) } else { fit_on_disk(folder, needed, free_disk(folder)) }
}

fn fit_on_disk(folder: &Path, needed: u64, free: Option<u64>) -> Result<()> {
    let Some(free) = free.filter(|&free| free < needed) else { return Ok(()) };
    let folder = folder.display();
    let [needed, free] = [needed, free].map(byte_size);
    Err(Error::failed(format!(
        "keeping what is solved needs {needed} of disk in {folder}, but {free} is free; make room, or set LAB_CACHE to another folder"
    )))
}

fn free_disk(folder: &Path) -> Option<u64> {
    // The folder may not exist yet, so look at its nearest ancestor that does.
    let folder = std::path::absolute(folder).ok()?.ancestors().find_map(|path| path.canonicalize().ok())?;
    let disks = Disks::new_with_refreshed_list().ok()?;
    // On Windows a canonical path has a prefix of its own, so both sides need it.
    let holders =
        disks.iter().filter(|disk| disk.mount_point().canonicalize().is_ok_and(|root| folder.starts_with(root)));
    let disk = holders.max_by_key(|disk| disk.mount_point().as_os_str().len())?;
    // The list of disks leaves out network and memory file systems. A folder on one of those must not be taken for part
    // of the disk that it is mounted under.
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
