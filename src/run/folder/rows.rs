//! Streaming one `games.csv` back, a game at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use csv::ByteRecord;

use super::files::{self, GAMES, OPEN_GAMES, RESTORE};
use super::{RowsFile, StoredRun};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::{grouped, quoted};
use crate::plan::{GameSet, MAX_GAMES, Plan, PolicyId, SuiteId};
use crate::run::{Fields, Task};

/// The rows of one game.
#[derive(Clone)]
pub(crate) struct GameRow<T: Task> {
    pub suite: SuiteId,
    pub game: u64,
    /// By slot.
    pub played: Vec<T::Result>,
}

/// Reads a run's games in order, and checks each row against the manifest.
pub(crate) struct RowReader<'a, T: Task> {
    run: &'a StoredRun<T>,
    /// By suite, what the file has to hold.
    games: Vec<GameSet>,
    reader: csv::Reader<GamesFile<'a>>,
    record: ByteRecord,
    row: GameRow<T>,
    /// The policies of `row.suite`, how many games it has, and how many of them have been read.
    players: Vec<PolicyId>,
    count: u64,
    read: u64,
}

impl<'a, T: Task> RowReader<'a, T> {
    /// Opens the rows, and expects the games that the tallies count.
    pub fn open(run: &'a StoredRun<T>) -> Result<Self> {
        Self::expecting(run, run.plan().suite_ids().map(|suite| run.games(suite)).collect())
    }

    pub(super) fn expecting(run: &'a StoredRun<T>, games: Vec<GameSet>) -> Result<Self> {
        let reader = records(&run.folder, 0);
        let record = ByteRecord::new();
        let row = GameRow { suite: SuiteId(0), game: 0, played: Vec::new() };
        let mut rows = Self { run, games, reader, record, row, players: Vec::new(), count: 0, read: 0 };
        rows.enter(SuiteId(0));
        let expects_games = rows.games.iter().any(|games| games.len() > 0);
        if expects_games || run.rows.is_some_and(|file| file.is_closed && file.length > 0) {
            rows.read_record()?;
            let header = T::HEADER.trim_end();
            if !header.split(',').enumerate().all(|(index, column)| rows.fields().text(index) == column.as_bytes()) {
                return Err(rows.error(&format!("the header is not `{header}`")));
            }
        }
        Ok(rows)
    }

    fn enter(&mut self, suite: SuiteId) {
        self.row.suite = suite;
        self.players = self.run.plan().players(suite);
        self.count = self.games[suite].len();
        self.read = 0;
    }

    pub fn next_game(&mut self) -> Result<Option<&GameRow<T>>> {
        while self.read == self.count {
            if self.row.suite.0 + 1 == self.games.len() {
                return self.check_end().map(|()| None);
            }
            self.enter(SuiteId(self.row.suite.0 + 1));
        }
        self.row.played.clear();
        for slot in 0..self.players.len() {
            self.read_record()?;
            let (game, played) = self.parse_record(slot).map_err(|problem| self.error(&problem))?;
            self.row.game = game;
            self.row.played.push(played);
        }
        self.read += 1;
        Ok(Some(&self.row))
    }

    /// Reads forward to a game that the run holds. If the reader is already past it, it starts again from the top.
    pub fn read_to(&mut self, suite: SuiteId, game: u64, control: Control) -> Result<&GameRow<T>> {
        if self.read > 0 && (self.row.suite, self.row.game) > (suite, game) || self.row.suite > suite {
            *self = Self::open(self.run)?;
        }
        while self.read == 0 || (self.row.suite, self.row.game) != (suite, game) {
            self.next_game()?.expect("the file is held to the games that the run holds");
            if self.read.is_multiple_of(1024) {
                control.check()?;
            }
        }
        Ok(&self.row)
    }

    /// Finds a game by bisecting the file, whose rows are sorted and hold no line breaks.
    pub fn bisect(mut self, suite: SuiteId, game: u64) -> Option<GameRow<T>> {
        let folder = &self.run.folder;
        let suites = &self.run.plan().suites;
        let ids: HashMap<&[u8], usize> = suites.iter().map(|suite| suite.name.as_bytes()).zip(0..).collect();
        // The start and the key of the first whole row after an offset.
        let row_after = |offset: u64| {
            let mut file = BufReader::new(GamesFile { folder, position: offset });
            let start = offset + file.skip_until(b'\n').ok()? as u64;
            let record = csv::Reader::from_reader(file).headers().ok()?.clone();
            Some((start, (SuiteId(*ids.get(record.get(0)?.as_bytes())?), record.get(2)?.parse::<u64>().ok()?)))
        };
        let (mut low, mut high) = (0, self.run.rows?.length);
        while low < high {
            let middle = low.midpoint(high);
            match row_after(middle) {
                Some((_, key)) if key < (suite, game) => low = middle + 1,
                _ => high = middle,
            }
        }
        let (start, _) = row_after(low).filter(|(_, key)| *key == (suite, game))?;
        self.reader = records(folder, start);
        self.enter(suite);
        self.next_game().ok()?.cloned()
    }

    /// Refuses rows after the last game, unless they are a torn end, or those of a run that has gone on meanwhile.
    fn check_end(&mut self) -> Result<()> {
        let position = self.reader.position().byte();
        let has_more = self.run.rows.is_some_and(|file| file.is_closed && (1..file.length).contains(&position));
        if has_more && self.next_record()? {
            return Err(self.error("this row comes after the last game of the run"));
        }
        Ok(())
    }

    fn read_record(&mut self) -> Result<()> {
        if self.next_record()? {
            return Ok(());
        }
        let games = grouped(self.count);
        let suite = quoted(&self.run.plan().suites[self.row.suite].name);
        Err(self.error(&format!("the file ends before the {games} games of suite {suite} do")))
    }

    /// Moves to the next row that holds anything, if there is one.
    fn next_record(&mut self) -> Result<bool> {
        loop {
            let read = self.reader.read_byte_record(&mut self.record);
            let is_there = read.map_err(|cause| files::unreadable(&self.run.folder.join(GAMES), cause.into()))?;
            if !is_there || !self.record.as_slice().trim_ascii().is_empty() {
                return Ok(is_there);
            }
        }
    }

    fn parse_record(&self, slot: usize) -> std::result::Result<(u64, T::Result), String> {
        let Plan { suites, policies, .. } = self.run.plan();
        let suite = &suites[self.row.suite].name;
        let policy = &policies[self.players[slot]].name;
        if self.fields().text(0) != suite.as_bytes() || self.fields().text(1) != policy.as_bytes() {
            let (policy, suite) = (quoted(policy), quoted(suite));
            return Err(format!(
                "a row of policy {policy} on suite {suite} belongs here (rows go by suite, game and policy)"
            ));
        }
        let game: u64 = self.fields().number(2)?;
        let games = &self.games[self.row.suite];
        let is_in_order = if slot > 0 {
            game == self.row.game
        } else {
            (self.read == 0 || game > self.row.game) && game < MAX_GAMES && games.contains(game)
        };
        if !is_in_order {
            return Err(format!("game {game} is out of order"));
        }
        Ok((game, T::read_row(self.run.plan(), &self.fields())?))
    }

    fn fields(&self) -> Fields<'_> {
        Fields { record: &self.record, header: T::HEADER }
    }

    fn error(&self, problem: &str) -> Error {
        // A record's own position is that of any blank lines before it.
        let line = self.record.position().map_or(1, csv::Position::line).max(self.reader.position().line() - 1);
        Error::input(format!("{}, line {line}: {problem}; {RESTORE}", RowsFile::path(&self.run.folder).display()))
    }
}

impl<T: Task> StoredRun<T> {
    /// One game, if the run holds it, without reading those before it.
    pub fn find_game(&self, suite: SuiteId, game: u64) -> Result<Option<GameRow<T>>> {
        if !self.games(suite).contains(game) {
            return Ok(None);
        }
        match RowReader::open(self)?.bisect(suite, game) {
            Some(row) => Ok(Some(row)),
            // Reading from the top gives the line of the fault.
            None => RowReader::open(self)?.read_to(suite, game, Control::unwatched(1)).cloned().map(Some),
        }
    }
}

pub(super) fn records(folder: &Path, position: u64) -> csv::Reader<GamesFile<'_>> {
    let mut builder = csv::ReaderBuilder::new();
    // Fields are trimmed, which takes care of CRLF without upsetting the count of lines.
    builder.has_headers(false).flexible(true).terminator(csv::Terminator::Any(b'\n')).buffer_capacity(1 << 16);
    builder.from_reader(GamesFile { folder, position })
}

/// Reads the file of rows under either of its names. It reopens the file for each read, so that merging thousands of
/// shards does not run out of file handles.
pub(super) struct GamesFile<'a> {
    folder: &'a Path,
    position: u64,
}

impl Read for GamesFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(self.folder.join(OPEN_GAMES)).or_else(|_| File::open(self.folder.join(GAMES)))?;
        file.seek(SeekFrom::Start(self.position))?;
        let length = file.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}
