//! Storing finished games: rows go to the end of the file, and every second a checkpoint makes them count.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::checkpoint::{Ahead, Checkpoint};
use super::files::{self, GAMES, OPEN_GAMES};
use super::row_writer::HEADER;
use crate::error::{Error, Result};
use crate::tally::Tally;

/// The pause between checkpoints doubles from the first to the last, so that a run that is soon killed still gains.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// Some consecutive games, ready to be stored.
pub(super) struct Digest {
    pub tally: Tally,
    pub rows: Vec<u8>,
}

pub(super) struct Ledger {
    folder: PathBuf,
    /// `None` where games are not kept.
    rows: Option<File>,
    checkpoint: Checkpoint,
    /// By suite, game and column.
    ahead: BTreeMap<(usize, u64, usize), Ahead>,
    /// The length of the rows that the checkpoint on disk counts.
    saved_bytes: u64,
    /// Waiting for the disk is left to a thread of its own. It returns the new `saved_bytes`.
    saving: Option<JoinHandle<Result<u64>>>,
    has_news: bool,
    pause: Duration,
    last_save: Instant,
}

impl Ledger {
    pub fn open(folder: &Path, mut checkpoint: Checkpoint, keep_games: bool) -> Result<Self> {
        let mut ahead = BTreeMap::new();
        for (suite, progress) in checkpoint.suites.iter_mut().enumerate() {
            let stored = progress.tally.games();
            for result in progress.ahead.drain(..).filter(|result| result.game >= stored) {
                ahead.entry((suite, result.game, result.column)).or_insert(result);
            }
        }
        let saved_bytes = checkpoint.games_bytes;
        let mut ledger = Self {
            folder: folder.to_owned(),
            rows: keep_games.then(|| open_rows(folder, saved_bytes)).transpose()?,
            checkpoint,
            ahead,
            saved_bytes,
            saving: None,
            has_news: false,
            pause: FIRST_PAUSE,
            last_save: Instant::now(),
        };
        if saved_bytes == 0 {
            ledger.append(HEADER.as_bytes())?;
        }
        Ok(ledger)
    }

    /// How many games of the suite are in place.
    pub fn games(&self, suite: usize) -> u64 {
        self.checkpoint.games(suite)
    }

    /// Stores the games that follow those in place.
    pub fn commit(&mut self, suite: usize, digest: &Digest) -> Result<()> {
        self.append(&digest.rows)?;
        self.checkpoint.suites[suite].tally.merge(&digest.tally);
        self.ahead.extract_if((suite, 0, 0)..(suite, self.games(suite), 0), |_, _| true).for_each(drop);
        (self.has_news, self.checkpoint.merged) = (true, false);
        Ok(())
    }

    fn append(&mut self, rows: &[u8]) -> Result<()> {
        if let Some(file) = &mut self.rows {
            if let Err(cause) = file.write_all(rows) {
                // Whatever is written next must replace the rows that were torn.
                let cause = file.seek(SeekFrom::Start(self.checkpoint.games_bytes)).err().unwrap_or(cause);
                return Err(Error::io("write", &self.folder.join(GAMES), cause));
            }
            self.checkpoint.games_bytes += rows.len() as u64;
        }
        Ok(())
    }

    /// Stores a result whose turn has not come.
    pub fn keep_ahead(&mut self, suite: usize, result: Ahead) {
        self.ahead.insert((suite, result.game, result.column), result);
        (self.has_news, self.checkpoint.merged) = (true, false);
    }

    pub fn ahead(&self, suite: usize, game: u64) -> impl Iterator<Item = &Ahead> {
        self.ahead.range((suite, game, 0)..(suite, game + 1, 0)).map(|(_, result)| result)
    }

    /// Starts a checkpoint if one is due.
    pub fn tick(&mut self) -> Result<()> {
        let is_busy = self.saving.as_ref().is_some_and(|saving| !saving.is_finished());
        if is_busy || !self.has_news || self.last_save.elapsed() < self.pause {
            return Ok(());
        }
        self.await_save()?;
        self.saving = Some(thread::spawn(self.save()?));
        (self.has_news, self.pause, self.last_save) = (false, LONGEST_PAUSE.min(2 * self.pause), Instant::now());
        Ok(())
    }

    /// The work of putting the ledger on disk as it is now.
    fn save(&self) -> Result<impl FnOnce() -> Result<u64> + use<>> {
        let mut checkpoint = self.checkpoint.clone();
        self.ahead.iter().for_each(|(&(suite, ..), &result)| checkpoint.suites[suite].ahead.push(result));
        let (folder, path) = (self.folder.clone(), self.folder.join(GAMES));
        let rows =
            self.rows.as_ref().map(File::try_clone).transpose().map_err(|cause| Error::io("write", &path, cause))?;
        Ok(move || {
            // The rows first: after a power cut, the checkpoint must not count any that never reached the disk.
            rows.map_or(Ok(()), |rows| rows.sync_data()).map_err(|cause| Error::io("write", &path, cause))?;
            checkpoint.write(&folder).map(|()| checkpoint.games_bytes)
        })
    }

    fn await_save(&mut self) -> Result<()> {
        if let Some(saving) = self.saving.take() {
            self.saved_bytes = saving.join().expect("saving does not panic")?;
        }
        Ok(())
    }

    /// Saves what the disk has room for, and leaves `games.csv` with just the rows that the checkpoint counts.
    pub fn close(mut self) -> Result<Checkpoint> {
        let earlier_save = self.await_save();
        let saved = earlier_save.and_then(|()| self.save()?());
        if let Some(rows) = self.rows.take() {
            let (open, closed) = (self.folder.join(OPEN_GAMES), self.folder.join(GAMES));
            let length = *saved.as_ref().unwrap_or(&self.saved_bytes);
            rows.set_len(length).map_err(|cause| Error::io("write", &closed, cause))?;
            drop(rows);
            if length == 0 { files::remove(&open)? } else { files::rename(&open, &closed)? }
        }
        saved.map(|_| self.checkpoint)
    }
}

/// Opens the rows under their working name, cut to the `length` that counts.
fn open_rows(folder: &Path, length: u64) -> Result<File> {
    let (open, closed) = (folder.join(OPEN_GAMES), folder.join(GAMES));
    if length == 0 {
        // A run set aside may be linked to the old file, which must therefore not be emptied.
        files::remove(&open)?;
        files::remove(&closed)?;
    } else if !open.exists() {
        files::rename(&closed, &open)?;
    }
    let reopen = || {
        let mut file = File::options().write(true).create(true).truncate(false).open(&open)?;
        file.set_len(length)?;
        file.seek(SeekFrom::End(0)).map(|_| file)
    };
    reopen().map_err(|cause| Error::io("write", &open, cause))
}
