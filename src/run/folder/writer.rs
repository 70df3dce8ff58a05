//! The sink that stores games: rows go to the end of the file, and every second a checkpoint makes them count.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::files::{GAMES, OPEN_GAMES};
use super::{Checkpoint, FolderLock, Manifest, RowsFile, Stopper, StoredRun};
use crate::base::control::Progress;
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::engine::{Batch, Digester, Sink};
use crate::plan::{Slot, SuiteId};
use crate::run::{RowFormat, Tallying, Task};

/// The pause between checkpoints starts short and doubles, so that even a run that is soon killed stores some games.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Writer<'a, T: Task> {
    /// What the next save will say.
    pub checkpoint: Checkpoint<T>,
    pub stopper: Stopper,
    /// By suite, the most games that are still to be played. Each policy's game counts as one.
    pub games_to_play: Vec<u64>,
    /// The games that have been played so far, counted in the same way.
    pub played: u64,
    progress: &'a dyn Progress,
    lock: FolderLock,
    manifest: Manifest,
    /// `None` where games are not kept.
    rows: Option<Arc<Handle>>,
    /// The thread that is saving a checkpoint, so that play never waits for the disk.
    saving: Option<JoinHandle<Result<()>>>,
    has_unsaved_results: bool,
    pause: Duration,
    last_save: Instant,
}

impl<'a, T: Task> Writer<'a, T> {
    /// Opens a folder that already has this manifest and the rows that this checkpoint counts.
    pub fn open(
        lock: &FolderLock,
        manifest: &Manifest,
        checkpoint: Checkpoint<T>,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let saved_bytes = checkpoint.games_bytes;
        if manifest.experiment.keep_games && saved_bytes == 0 {
            // Otherwise the first rows would look as if they had lost their tallies.
            checkpoint.write(lock.folder()?)?;
        }
        let rows = manifest.experiment.keep_games.then(|| open_rows(lock.folder()?, saved_bytes)).transpose()?;
        let mut writer = Self {
            checkpoint,
            stopper: Stopper::default(),
            lock: lock.clone(),
            manifest: manifest.clone(),
            rows: rows.map(Arc::new),
            games_to_play: Vec::new(),
            played: 0,
            progress,
            saving: None,
            has_unsaved_results: false,
            pause: FIRST_PAUSE,
            last_save: Instant::now(),
        };
        if saved_bytes == 0 {
            writer.append(writer.checkpoint.header().as_bytes())?;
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

    fn mark_unsaved(&mut self) {
        self.has_unsaved_results = true;
        self.checkpoint.merged = false;
    }

    /// Returns a job that saves the checkpoint as it is now. The job can run on another thread.
    fn save_job(&self) -> impl FnOnce() -> Result<()> + use<T> {
        let checkpoint = self.checkpoint.clone();
        let lock = self.lock.clone();
        let rows = self.rows.clone();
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
    pub fn close(mut self) -> Result<StoredRun<T>> {
        let saved = self.await_save().and_then(|()| self.save_job()());
        let folder = self.lock.folder()?;
        let mut length = self.checkpoint.games_bytes;
        let rows = self.rows.is_some().then_some(RowsFile { length, is_closed: true });
        if let Some(file) = self.rows.take() {
            let open = folder.join(OPEN_GAMES);
            let closed = folder.join(GAMES);
            check_in_place(&file, &self.lock)?;
            if let Err(error) = &saved {
                // A save can fail after its file is in place, so only that file knows which rows count.
                length = Checkpoint::<T>::read(folder, &self.manifest).map_err(|_| error.clone())?.games_bytes;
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
        saved?;
        let Self { manifest, checkpoint, .. } = self;
        let mut run = StoredRun { folder: folder.to_owned(), manifest, checkpoint, rows, is_pristine: true };
        if run.rows.is_some() && !run.checkpoint.new_columns.is_empty() {
            run.add_new_columns()?;
        }
        Ok(run)
    }
}

impl<T: Task> Sink<T::Result> for Writer<'_, T> {
    /// The batch's tally and its rows.
    type Digest = (T::Tally, Vec<u8>);

    fn digester(&self, suite: SuiteId) -> Digester<T::Result, Self::Digest> {
        let plan = &self.manifest.experiment;
        let empty = T::empty_tally(plan, suite);
        let format = plan.keep_games.then(|| T::row_format(plan, suite, &self.checkpoint.columns));
        Arc::new(move |batch| {
            let mut rows = Vec::new();
            if let Some(format) = &format {
                rows.reserve(batch.games.len() * format.bytes_a_game());
                for (game, results) in batch.iter() {
                    format.write(game, &batch.slots, results, &mut rows);
                }
            }
            (empty.clone().with_batch(batch), rows)
        })
    }

    fn commit(&mut self, batch: Batch<T::Result>, (tally, rows): Self::Digest) -> Result<()> {
        self.append(&rows)?;
        self.checkpoint.note_columns(&batch.results);
        self.checkpoint.suites[batch.suite].add(&batch, &tally);
        self.mark_unsaved();
        let played: u64 = batch.played.iter().sum();
        self.played += played;
        if let Some(left) = self.games_to_play.get_mut(batch.suite.0) {
            *left = left.saturating_sub(played);
        }
        if self.manifest.experiment.question.until.is_none() {
            self.progress.set_label(&self.manifest.experiment.suites[batch.suite].name);
        }
        Ok(())
    }

    fn most_games(&self, suite: SuiteId, first: u64) -> u64 {
        self.manifest.experiment.next_look(suite, first) - first
    }

    fn round(&self, suite: SuiteId, index: u64) -> usize {
        self.manifest.experiment.round_of(suite, index)
    }

    fn leavers(&mut self, suite: SuiteId) -> Vec<(SuiteId, Slot)> {
        let plan = &mut self.manifest.experiment;
        let decision = self.stopper.decide(plan, &mut self.checkpoint, suite);
        let Some(standing) = decision.standing else { return decision.leavers };
        self.progress.set_label(&standing);
        for leavers in decision.leavers.chunk_by(|a, b| a.0 == b.0) {
            let suite = leavers[0].0;
            let playing = (plan.players(suite).len() - leavers.len()) as u64;
            if let Some(left) = self.games_to_play.get_mut(suite.0) {
                *left = (playing * (plan.suites[suite].games - self.checkpoint.games(suite))).min(*left);
            }
        }
        if !decision.leavers.is_empty() {
            self.progress.set_remaining(self.games_to_play.iter().sum());
        }
        decision.leavers
    }

    fn keep_early(&mut self, suite: SuiteId, index: u64, slot: Slot, result: &T::Result, time: Duration) {
        self.checkpoint.suites[suite].early.insert((index, slot), (result.clone(), time));
        self.mark_unsaved();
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
            if std::mem::take(&mut self.has_unsaved_results) {
                self.saving = Some(thread::spawn(self.save_job()));
                self.pause = LONGEST_PAUSE.min(2 * self.pause);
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
    // The rename must reach the disk before any new row, or a power cut could leave half a row in `games.csv`.
    fs::sync_folder(folder).map(|()| rows)
}

/// Fails if the rows are going to a file that is no longer the folder's.
fn check_in_place(rows: &Handle, lock: &FolderLock) -> Result<()> {
    let path = lock.folder()?.join(OPEN_GAMES);
    if Handle::from_path(&path).is_ok_and(|now| now == *rows) {
        return Ok(());
    }
    Err(Error::failed(format!(
        "{} was removed or replaced during the run; put it back, or start again with `--fresh`",
        path.display()
    )))
}
