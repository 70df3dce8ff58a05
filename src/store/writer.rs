//! The sink that stores games: rows go to the end of the file, and every second a checkpoint makes them count.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::failures::FailureLog;
use super::files::{GAMES, OPEN_GAMES};
use super::row_writer::HEADER;
use super::{Checkpoint, FolderLock, Manifest, RowWriter, RowsFile, StoredRun};
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::base::outcome::Failure;
use crate::engine::{Batch, RowFormat, Sink, Timed};
use crate::maze_task::Tally;
use crate::plan::{PolicyId, Slot, SuiteId};
use crate::stats::Look;

/// The pause between checkpoints doubles from the first to the last, so that a run that is soon killed still gains.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Writer {
    /// What the next save will say.
    pub checkpoint: Checkpoint,
    /// By suite, the games before which the stopping rule may not end it, since they were stored already.
    pub least_games: Vec<u64>,
    lock: FolderLock,
    manifest: Manifest,
    /// `None` where games are not kept.
    rows: Option<Arc<Handle>>,
    failures: FailureLog,
    /// Waiting for the disk is left to a thread of its own.
    saving: Option<JoinHandle<Result<()>>>,
    has_news: bool,
    pause: Duration,
    last_save: Instant,
}

impl Writer {
    /// For a folder that has begun with this manifest, and holds the rows of this checkpoint.
    pub fn open(lock: &FolderLock, manifest: &Manifest, checkpoint: Checkpoint) -> Result<Self> {
        let saved_bytes = checkpoint.games_bytes;
        if manifest.experiment.keep_games && saved_bytes == 0 {
            // Otherwise the first rows would look as if they had lost their tallies.
            checkpoint.write(lock.folder()?)?;
        }
        let rows = manifest.experiment.keep_games.then(|| open_rows(lock.folder()?, saved_bytes)).transpose()?;
        let mut writer = Self {
            checkpoint,
            least_games: Vec::new(),
            lock: lock.clone(),
            manifest: manifest.clone(),
            rows: rows.map(Arc::new),
            failures: FailureLog::default(),
            saving: None,
            has_news: false,
            pause: FIRST_PAUSE,
            last_save: Instant::now(),
        };
        if saved_bytes == 0 {
            writer.append(HEADER.as_bytes())?;
        }
        Ok(writer)
    }

    fn append(&mut self, rows: &[u8]) -> Result<()> {
        let Some(mut file) = self.rows.as_deref().map(Handle::as_file) else { return Ok(()) };
        if let Err(cause) = file.write_all(rows) {
            // Whatever is written next must replace the rows that were torn.
            let cause = file.seek(SeekFrom::Start(self.checkpoint.games_bytes)).err().unwrap_or(cause);
            return Err(Error::io("write", &self.lock.folder.join(GAMES), cause));
        }
        self.checkpoint.games_bytes += rows.len() as u64;
        Ok(())
    }

    /// The work of putting the checkpoint on disk as it is now.
    fn save(&self) -> impl FnOnce() -> Result<()> + use<> {
        let (checkpoint, lock, rows) = (self.checkpoint.clone(), self.lock.clone(), self.rows.clone());
        move || {
            if let Some(rows) = rows {
                // The rows first: after a power cut, the checkpoint must not count any that never reached the disk.
                rows.as_file().sync_data().map_err(|cause| Error::io("write", &lock.folder.join(GAMES), cause))?;
                check_in_place(&rows, &lock)?;
            }
            checkpoint.write(lock.folder()?)
        }
    }

    fn await_save(&mut self) -> Result<()> {
        self.saving.take().map_or(Ok(()), |saving| saving.join().expect("saving does not panic"))
    }

    /// Saves what the disk has room for, and leaves `games.csv` with just the rows that the checkpoint counts.
    pub fn close(mut self) -> Result<StoredRun> {
        let saved = self.await_save().and_then(|()| self.save()());
        let (folder, mut length) = (self.lock.folder()?, self.checkpoint.games_bytes);
        let rows = self.rows.is_some().then_some(RowsFile { length, is_closed: true });
        if let Some(file) = self.rows.take() {
            let (open, closed) = (folder.join(OPEN_GAMES), folder.join(GAMES));
            check_in_place(&file, &self.lock)?;
            if let Err(error) = &saved {
                // A save can fail after its file is in place, so only that file knows which rows count.
                length = Checkpoint::read(folder, &self.manifest).map_err(|_| error.clone())?.games_bytes;
            }
            let cut = file.as_file().set_len(length).and_then(|()| file.as_file().sync_data());
            cut.map_err(|cause| Error::io("write", &closed, cause))?;
            drop(file);
            if length == 0 {
                fs::remove_file(&open)?
            } else {
                fs::rename(&open, &closed)?
            }
            fs::sync_folder(folder)?;
        }
        let (folder, manifest) = (folder.to_owned(), self.manifest);
        saved.map(|()| StoredRun { folder, manifest, checkpoint: self.checkpoint, rows, is_pristine: true })
    }
}

impl Sink for Writer {
    fn tally(&self, suite: SuiteId) -> &Tally {
        &self.checkpoint.suites[suite].tally
    }

    fn stops_at(&mut self, suite: SuiteId, look: &Look) -> bool {
        let (progress, planned) = (&mut self.checkpoint.suites[suite], &mut self.manifest.experiment.suites[suite]);
        if progress.looks.last().is_none_or(|last| last.games < look.games) {
            progress.looks.push(look.clone());
        }
        let stops = look.open == 0 && self.least_games.get(suite.0).is_none_or(|&least| look.games >= least);
        if stops {
            planned.stopped_at = Some(look.games).filter(|&games| games < planned.games);
            progress.early.clear();
        }
        stops
    }

    fn row_format(&self, suite: SuiteId) -> Option<Box<dyn RowFormat>> {
        self.rows.is_some().then(|| Box::new(RowWriter::new(&self.manifest.experiment, suite)) as _)
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        self.append(&batch.rows)?;
        let suite = &mut self.checkpoint.suites[batch.suite];
        suite.tally.merge(&batch.tally);
        suite.early = suite.early.split_off(&(suite.tally.games(), Slot(0)));
        (self.has_news, self.checkpoint.merged) = (true, false);
        Ok(())
    }

    fn keep_early(&mut self, suite: SuiteId, index: u64, slot: Slot, result: Timed) {
        self.checkpoint.suites[suite].early.insert((index, slot), result);
        (self.has_news, self.checkpoint.merged) = (true, false);
    }

    fn note_failure(&mut self, suite: SuiteId, policy: PolicyId, failure: &Failure) -> Result<()> {
        self.failures.record(&self.lock, &self.manifest.experiment, suite, policy, failure)
    }

    /// Starts a checkpoint if one is due.
    fn tick(&mut self) -> Result<()> {
        if self.saving.as_ref().is_some_and(|saving| !saving.is_finished()) {
            return Ok(());
        }
        self.await_save()?;
        if self.last_save.elapsed() >= self.pause {
            self.lock.folder()?;
            self.last_save = Instant::now();
            if std::mem::take(&mut self.has_news) {
                (self.saving, self.pause) = (Some(thread::spawn(self.save())), LONGEST_PAUSE.min(2 * self.pause));
            }
        }
        Ok(())
    }
}

/// Opens the rows under their working name, cut to the `length` that counts.
fn open_rows(folder: &Path, length: u64) -> Result<Handle> {
    let open = folder.join(OPEN_GAMES);
    if length > 0 && !open.exists() {
        fs::rename(&folder.join(GAMES), &open)?;
    }
    let reopen = || {
        let mut file = File::options().write(true).create(true).truncate(false).open(&open)?;
        file.set_len(length)?;
        file.seek(SeekFrom::End(0))?;
        Handle::from_file(file)
    };
    let rows = reopen().map_err(|cause| Error::io("write", &open, cause))?;
    // Rows that are torn must never be found under the name that says they are whole.
    fs::sync_folder(folder).map(|()| rows)
}

/// Fails if the rows are going to a file that is no longer the folder's.
fn check_in_place(rows: &Handle, lock: &FolderLock) -> Result<()> {
    let path = lock.folder()?.join(OPEN_GAMES);
    match Handle::from_path(&path).is_ok_and(|now| now == *rows) {
        true => Ok(()),
        false => Err(Error::failed(format!(
            "{} was removed or replaced during the run; put it back, or start again with `--fresh`",
            path.display()
        ))),
    }
}
