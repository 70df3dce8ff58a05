//! Tallying a run's rows again: to check them against the stored tallies, or in place of lost ones.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};

use super::files::{CHECKPOINT, GAMES, RESTORE};
use super::{Checkpoint, RowReader, RowsFile, StoredRun, rows};
use crate::base::control::{Control, Progress};
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::plan::{GameSet, SuiteId};
use crate::run::{RowFormat, Tallying, Task, UNKNOWN_TIME};
use crate::stats::Scoresheet;

/// Progress is shown, and cancelling noticed, after this many games.
const GAMES_A_STEP: u64 = 1024;

impl<T: Task> StoredRun<T> {
    /// Fails unless the rows add up to the tallies, and sets `is_pristine`.
    pub fn verify(&mut self, progress: &dyn Progress, control: Control) -> Result<()> {
        let plan = self.plan();
        if !plan.keep_games {
            self.is_pristine = true;
            return Ok(());
        }
        self.refuse_lost_rows()?;
        let mut tallies: Vec<T::Tally> = plan.suite_ids().map(|suite| T::empty_tally(plan, suite)).collect();
        let writers: Vec<T::Rows> =
            plan.suite_ids().map(|suite| T::row_format(plan, suite, &self.checkpoint.columns)).collect();
        let mut rows = RowReader::open(self)?;
        let mut expected = self.checkpoint.header().into_bytes();
        // The file is also compared with the bytes that the lab would write. `file` turns `None` at a difference.
        let length = self.checkpoint.games_bytes;
        let mut file = File::open(RowsFile::path(&self.folder)).ok().map(|file| BufReader::new(file).take(length));
        let mut compare = |expected: &mut Vec<u8>| {
            let mut found = vec![0; expected.len()];
            file.take_if(|file| file.read_exact(&mut found).is_err() || found != *expected);
            expected.clear();
        };
        while let Some(row) = rows.next_game()? {
            tallies[row.suite].add(row.game, &row.slots, &row.played);
            writers[row.suite].write(row.game, &row.slots, &row.played, &mut expected);
            if tallies[row.suite].games().is_multiple_of(GAMES_A_STEP) {
                progress.advance(GAMES_A_STEP);
                control.check()?;
            }
            if expected.len() > 1 << 16 {
                compare(&mut expected);
            }
        }
        compare(&mut expected);
        for (suite, recounted) in plan.suite_ids().zip(&mut tallies) {
            recounted.confirm(self.tally(suite)).map_err(|slot| {
                let policy = &plan.policies[plan.players(suite)[slot]];
                Error::input(format!(
                    "{}: the games of policy {} on suite {} differ from those that the run tallied; {RESTORE}",
                    self.folder.join(GAMES).display(),
                    quoted(&policy.name),
                    quoted(&plan.suites[suite].name)
                ))
            })?;
        }
        let ends_there = self.rows.is_some_and(|rows| !rows.is_closed || rows.length == length);
        self.is_pristine =
            file.is_some_and(|rest| rest.limit() == 0) && ends_there && self.folder.join(CHECKPOINT).exists();
        Ok(())
    }

    /// Rebuilds a lost checkpoint from the rows. A file that was still open is read up to its first faulty row.
    pub(super) fn tally_rows(&self, file: RowsFile) -> Result<Checkpoint<T>> {
        let mut rows = RowReader::expecting(self, self.games_with_rows(file))?;
        let mut checkpoint = Checkpoint::<T>::empty(self.plan());
        loop {
            match rows.next_game() {
                Ok(Some(row)) => {
                    checkpoint.suites[row.suite].tally.add(row.game, &row.slots, &row.played);
                    checkpoint.note_columns(&row.played);
                }
                Err(error) if file.is_closed => return Err(error),
                _ => break,
            }
        }
        for (suite, progress) in self.plan().suite_ids().zip(&mut checkpoint.suites) {
            if progress.tally.games() > 0 {
                for (slot, _) in self.plan().slots(suite) {
                    progress.tally.add_time(slot.0, UNKNOWN_TIME);
                }
            }
        }
        checkpoint.games_bytes = file.length;
        Ok(checkpoint)
    }

    /// By suite, the games that the file should hold: as many as it has rows for, or all if the run is complete.
    fn games_with_rows(&self, file: RowsFile) -> Vec<GameSet> {
        let plan = self.plan();
        let mut found = HashMap::<Vec<u8>, u64>::new();
        // The suite and the number of the game that is being read. Before the first, both are empty.
        let mut game = [Vec::new(), Vec::new()];

        for record in rows::records(&self.folder, 0).into_byte_records().skip(1).map_while(|record| record.ok()) {
            let key = [0, 2].map(|column| record.get(column).unwrap_or_default().trim_ascii().to_vec());
            if key != game && !key[1].is_empty() {
                *found.entry(std::mem::replace(&mut game, key)[0].clone()).or_default() += 1;
            }
        }
        // The last game of an open file may be torn, so it counts only in a closed one.
        *found.entry(game[0].clone()).or_default() += u64::from(file.is_closed);
        let of_suite = |suite: SuiteId| {
            let found = found.get(plan.suites[suite].name.as_bytes()).copied().unwrap_or(0);
            let games = if self.manifest.complete { u64::MAX } else { found }.min(self.manifest.games(suite));
            GameSet::new(plan.suites[suite].repeats, [(self.manifest.share(), games)])
        };
        plan.suite_ids().map(of_suite).collect()
    }
}
