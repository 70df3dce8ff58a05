//! Each table is solved once: threads share it in memory, and processes through the cache folder.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::dispatch::CodePath;
use super::problem::Problem;
use super::resources;
use super::table::{FORMAT, ReadError, ValueTable};
use crate::base::control::{Control, POLL};
use crate::base::error::Result;
use crate::base::fs::cache_folder;

static IN_USE: Mutex<BTreeMap<Problem, Weak<ValueTable>>> = Mutex::new(BTreeMap::new());

/// Gets the table of each problem from memory or from the cache folder, or else solves it.
pub(super) fn tables(problems: &[Problem], control: Control) -> Result<Vec<Arc<ValueTable>>> {
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut held: BTreeMap<Problem, Option<Arc<ValueTable>>> =
        problems.iter().map(|&problem| (problem, in_use.get(&problem).and_then(Weak::upgrade))).collect();
    let missing: Vec<Problem> = held.iter().filter(|(_, table)| table.is_none()).map(|(&problem, _)| problem).collect();
    resources::check_memory(&missing)?;
    for problem in missing {
        let table = Arc::new(fetch(problem, cache_folder(), control)?);
        in_use.insert(problem, Arc::downgrade(&table));
        held.insert(problem, Some(table));
    }
    Ok(problems.iter().filter_map(|problem| held[problem].clone()).collect())
}

pub(super) fn table(problem: Problem, control: Control) -> Result<Arc<ValueTable>> {
    Ok(tables(&[problem], control)?.remove(0))
}

pub(super) fn has(problem: Problem) -> bool {
    cache_folder().join(file_name(problem)).is_file()
}

/// Lists the problems whose tables the cache folder lacks.
pub(super) fn missing(problems: impl Iterator<Item = Problem>) -> Vec<Problem> {
    problems.filter(|&problem| !has(problem)).collect()
}

/// The format is part of the name, so that two releases can share a folder.
fn file_name(Problem { play, size, finish }: Problem) -> String {
    format!("{}-{size}x{size}-finish-{}-{}.v{FORMAT}.table", play.name(), finish.row(), finish.column())
}

fn fetch(problem: Problem, folder: PathBuf, control: Control) -> Result<ValueTable> {
    let path = folder.join(file_name(problem));
    let mut table = ValueTable::blank(problem)?;
    let mut load = || File::open(&path).ok().map(|mut file| table.read(&mut file));
    // A file gets its name only when it is whole, so reading needs no lock, and a read-only cache works.
    if load() == Some(Ok(())) {
        return Ok(table);
    }
    let lock = lock(&folder, &path, control);
    match load() {
        Some(Ok(())) => return Ok(table),
        Some(Err(ReadError::Damaged)) => control.warn(format!("{} is damaged; solving it again", path.display())),
        Some(Err(ReadError::Format(format))) => control.warn(format!(
            "{} is in format {format}, and this release reads format {FORMAT}; solving it again",
            path.display()
        )),
        None => {}
    }
    resources::check_room(resources::bytes_to_solve(problem))?;
    resources::check_disk(&[problem], &folder)?;
    let warn_not_stored = |cause: &io::Error| {
        let advice = "set LAB_CACHE to a folder with room that you can write to";
        control.warn(format!("cannot keep the solved table in {}: {cause}; {advice}", folder.display()));
    };
    let lock = lock.inspect_err(warn_not_stored);
    solve(problem, &mut table, control)?;
    if lock.is_ok() {
        store(&table, &path).unwrap_or_else(|cause| warn_not_stored(&cause));
    }
    Ok(table)
}

/// Waits until no other process is solving this table. The system lifts the lock of a process that dies.
fn lock(folder: &Path, table: &Path, control: Control) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    // Windows cannot lock a file that is open for appending alone.
    let file = File::options().read(true).append(true).create(true).open(table.with_extension("lock"))?;
    // On a file system without locks, two processes may both solve the table. They write the same bytes.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        control.note(format!("Waiting for another lab, which is solving {}", table.display()));
        // A solve that has been cancelled ends before its first sweep, so it needs no lock.
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && !control.is_cancelled() {
            std::thread::sleep(POLL);
        }
    }
    Ok(file)
}

fn solve(problem: Problem, table: &mut ValueTable, control: Control) -> Result<()> {
    control.note(resources::forecast(problem));
    // Wait from a new thread. A rayon worker would run other jobs while it waited, and one of them might deadlock on
    // `IN_USE`.
    let solve = || control.in_pool(|| table.solve(CodePath::fastest(), control));
    let solved = std::thread::scope(|scope| scope.spawn(solve).join());
    solved.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Writes a draft and then renames it. The draft's name is fixed, so the next process overwrites one that a killed
/// process left.
fn store(table: &ValueTable, path: &Path) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let stored = File::create(&draft).and_then(|mut file| table.write(&mut file));
    stored.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
