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
use crate::plan::{GameSet, MAX_GAMES, Plan, PolicyId, Slot, SuiteId};
use crate::run::{Fields, Task};

/// The rows of one game.
#[derive(Clone)]
pub(crate) struct GameRow<T: Task> {
    pub suite: SuiteId,
    pub game: u64,
    /// The policies that played it, rising, and the result of each.
    pub slots: Vec<Slot>,
    pub played: Vec<T::Result>,
}

impl<T: Task> GameRow<T> {
    pub fn blank() -> Self {
        Self { suite: SuiteId(0), game: 0, slots: Vec::new(), played: Vec::new() }
    }

    /// A policy's result, unless it did not play the game.
    pub fn of(&self, slot: Slot) -> Option<&T::Result> {
        // As a rule every policy has played, and is found at once.
        let place =
            if self.slots.get(slot.0) == Some(&slot) { slot.0 } else { self.slots.binary_search(&slot).ok()? };
        Some(&self.played[place])
    }

    /// Becomes a game of this `suite` with only these `slots` of another row, which are numbered anew.
    pub fn select_from(&mut self, other: &Self, suite: SuiteId, slots: &[Slot]) {
        self.suite = suite;
        self.game = other.game;
        self.slots.clear();
        self.played.clear();
        for (new, &old) in slots.iter().enumerate() {
            if let Some(result) = other.of(old) {
                self.slots.push(Slot(new));
                self.played.push(result.clone());
            }
        }
    }
}

/// How far one suite has been read.
struct SuiteRows {
    /// What the file has to hold.
    games: GameSet,
    unread: u64,
    last_game: Option<u64>,
    players: Vec<PolicyId>,
    /// The policies that have not left.
    playing: Vec<Slot>,
}

/// Reads a run's games in order, and checks each row against the manifest.
pub(crate) struct RowReader<'a, T: Task> {
    run: &'a StoredRun<T>,
    suites: Vec<SuiteRows>,
    /// The games of all suites that are still to be read.
    unread: u64,
    reader: csv::Reader<GamesFile<'a>>,
    /// The first line of the file.
    header: String,
    record: ByteRecord,
    /// The `record` has been read to see where a game ends, and is not part of it.
    is_ahead: bool,
    row: GameRow<T>,
}

impl<'a, T: Task> RowReader<'a, T> {
    /// Opens the rows, and expects the games that the tallies count.
    pub fn open(run: &'a StoredRun<T>) -> Result<Self> {
        Self::expecting(run, run.plan().suite_ids().map(|suite| run.games(suite)).collect())
    }

    pub(super) fn expecting(run: &'a StoredRun<T>, games: Vec<GameSet>) -> Result<Self> {
        let suite_rows = |(suite, games): (SuiteId, GameSet)| {
            let (playing, players) = run.plan().slots(suite).unzip();
            SuiteRows { unread: games.len(), games, last_game: None, players, playing }
        };
        let suites = Vec::from_iter(run.plan().suite_ids().zip(games).map(suite_rows));
        let mut rows = Self {
            run,
            unread: suites.iter().map(|suite| suite.unread).sum(),
            suites,
            reader: records(&run.folder, 0),
            header: T::HEADER.trim_end().to_owned(),
            record: ByteRecord::new(),
            is_ahead: false,
            row: GameRow::blank(),
        };
        if rows.unread > 0 || run.rows.is_some_and(|file| file.is_closed && file.length > 0) {
            rows.read_record()?;
            let header = T::HEADER.trim_end();
            if !header.split(',').enumerate().all(|(index, column)| rows.fields().text(index) == column.as_bytes()) {
                return Err(rows.error(&format!("the header is not `{header}`")));
            }
            for name in rows.record.iter().skip(header.split(',').count()) {
                rows.header += &format!(",{}", String::from_utf8_lossy(name.trim_ascii()));
            }
        }
        Ok(rows)
    }

    pub fn next_game(&mut self) -> Result<Option<&GameRow<T>>> {
        if self.unread == 0 {
            return self.check_end().map(|()| None);
        }
        while self.suites[self.row.suite].unread == 0 {
            self.row.suite = SuiteId((self.row.suite.0 + 1) % self.suites.len());
        }
        self.read_record()?;
        if self.run.plan().is_knockout() {
            // Its suites take turns.
            let plan = self.run.plan();
            let is_named = |&suite: &SuiteId| plan.suites[suite].name.as_bytes() == self.fields().text(0);
            let mut open = plan.suite_ids().filter(|&suite| self.suites[suite].unread > 0);
            self.row.suite =
                Some(self.row.suite).filter(is_named).or_else(|| open.find(is_named)).unwrap_or(self.row.suite);
        }
        self.read_game().map(Some)
    }

    /// Reads the game of `row.suite` whose first row is the `record`.
    fn read_game(&mut self) -> Result<&GameRow<T>> {
        let may_skip = self.run.plan().may_skip_games();
        let suite = self.row.suite;
        self.row.slots.clear();
        self.row.played.clear();
        self.is_ahead = true;
        for place in 0..self.suites[suite].playing.len() {
            let slot = self.suites[suite].playing[place];
            if may_skip {
                self.is_ahead = self.next_record()?;
                let has_rows = !self.row.slots.is_empty();
                let is_same_game = self.is_ahead && (!has_rows || self.fields().number(2) == Ok(self.row.game));
                let is_last_chance = !has_rows && place + 1 == self.suites[suite].playing.len();
                if !(is_last_chance || (is_same_game && self.is_row_of(slot))) {
                    continue;
                }
            }
            self.read_record()?;
            let (game, played) = self.parse_record(slot).map_err(|problem| self.error(&problem))?;
            self.row.game = game;
            self.row.slots.push(slot);
            self.row.played.push(played);
        }
        let rows = &mut self.suites[suite];
        if self.run.plan().is_knockout() {
            rows.playing.clone_from(&self.row.slots);
        }
        rows.last_game = Some(self.row.game);
        rows.unread -= 1;
        self.unread -= 1;
        Ok(&self.row)
    }

    /// How far it has got in the file, unless it is already past this game.
    pub fn position_before(&self, suite: SuiteId, game: u64) -> Option<u64> {
        let is_at_it = self.row.suite == suite && self.suites[suite].last_game == Some(game);
        (is_at_it || self.suites[suite].last_game < Some(game)).then(|| self.reader.position().byte())
    }

    /// Reads forward to a game that the run holds, and that the reader is not yet past.
    pub fn read_to(&mut self, suite: SuiteId, game: u64, control: Control) -> Result<&GameRow<T>> {
        while self.suites[suite].last_game != Some(game) {
            self.next_game()?.expect("the file is held to the games that the run holds");
            if self.unread.is_multiple_of(1024) {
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
        let key_of = |suite: SuiteId, game: u64| (self.run.plan().round_of(suite, game), suite, game);
        let wanted = key_of(suite, game);
        // The start and the key of the first whole row after an offset.
        let row_after = |offset: u64| {
            let mut file = BufReader::new(GamesFile { folder, position: offset });
            let start = offset + file.skip_until(b'\n').ok()? as u64;
            let record = csv::Reader::from_reader(file).headers().ok()?.clone();
            let game = record.get(2)?.parse().ok().filter(|&game| game < MAX_GAMES)?;
            Some((start, key_of(SuiteId(*ids.get(record.get(0)?.as_bytes())?), game)))
        };
        let (mut low, mut high) = (0, self.run.rows?.length);
        while low < high {
            let middle = low.midpoint(high);
            match row_after(middle) {
                Some((_, key)) if key < wanted => low = middle + 1,
                _ => high = middle,
            }
        }
        let (start, _) = row_after(low).filter(|(_, key)| *key == wanted)?;
        self.reader = records(folder, start);
        self.row.suite = suite;
        self.read_record().ok()?;
        self.read_game().ok().cloned()
    }

    /// Refuses rows after the last game, unless they are a torn end, or those of a run that has gone on meanwhile.
    fn check_end(&mut self) -> Result<()> {
        let ahead = self.record.position().filter(|_| self.is_ahead);
        let position = ahead.unwrap_or(self.reader.position()).byte();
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
        let games = grouped(self.suites[self.row.suite].games.len());
        let suite = quoted(&self.run.plan().suites[self.row.suite].name);
        Err(self.error(&format!("the file ends before the {games} games of suite {suite} do")))
    }

    /// Moves to the next row that holds anything, if there is one.
    fn next_record(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_ahead) {
            return Ok(true);
        }
        loop {
            let read = self.reader.read_byte_record(&mut self.record);
            let is_there = read.map_err(|cause| files::unreadable(&self.run.folder.join(GAMES), cause.into()))?;
            if !is_there || !self.record.as_slice().trim_ascii().is_empty() {
                return Ok(is_there);
            }
        }
    }

    /// The names of the current suite and of its policy in this slot.
    fn names(&self, slot: Slot) -> [&str; 2] {
        let Plan { suites, policies, .. } = self.run.plan();
        [&suites[self.row.suite].name, &policies[self.suites[self.row.suite].players[slot]].name]
    }

    fn is_row_of(&self, slot: Slot) -> bool {
        let fields = self.fields();
        [fields.text(0), fields.text(1)] == self.names(slot).map(str::as_bytes)
    }

    fn parse_record(&self, slot: Slot) -> std::result::Result<(u64, T::Result), String> {
        if !self.is_row_of(slot) {
            let [suite, policy] = self.names(slot).map(quoted);
            return Err(format!(
                "a row of policy {policy} on suite {suite} belongs here (rows go by suite, game and policy)"
            ));
        }
        let game: u64 = self.fields().number(2)?;
        let SuiteRows { games, last_game, .. } = &self.suites[self.row.suite];
        let is_in_order = if self.row.slots.is_empty() {
            Some(game) > *last_game && game < MAX_GAMES && games.contains(game)
        } else {
            game == self.row.game
        };
        if !is_in_order {
            return Err(format!("game {game} is out of order"));
        }
        Ok((game, T::read_row(self.run.plan(), &self.fields())?))
    }

    fn fields(&self) -> Fields<'_> {
        Fields { record: &self.record, header: &self.header }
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
