//! Streaming one `games.csv` back, a game at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::ByteRecord;

use super::StoredRun;
use super::files::{self, GAMES, OPEN_GAMES, RESTORE};
use super::row_writer::HEADER;
use crate::error::{Error, Result};
use crate::experiment::MAX_GAMES;
use crate::maze::{Outcome, Played};
use crate::text::{grouped, quoted};

/// The rows of one game.
#[derive(Clone, Debug, Default)]
pub(crate) struct GameRow {
    pub suite: usize,
    pub game: u64,
    /// In the order of `StoredRun::players`.
    pub played: Vec<Played>,
}

/// Reads the games that the checkpoint counts, in order, and checks each row against the manifest.
pub(super) struct RowFile {
    folder: PathBuf,
    /// The length of the rows, by the checkpoint.
    bytes: u64,
    reader: csv::Reader<GamesFile>,
    record: ByteRecord,
    suites: Vec<SuiteRows>,
    max_queries: u64,
    has_luck: bool,
    row: GameRow,
    /// How many games of `row.suite` have been read.
    read: u64,
}

#[derive(Clone)]
struct SuiteRows {
    name: String,
    players: Vec<String>,
    games: u64,
}

impl RowFile {
    pub fn open(run: &StoredRun) -> Result<Self> {
        let plan = run.plan();
        let suite_rows = |suite: usize| SuiteRows {
            name: plan.suites[suite].name.clone(),
            players: plan.players(suite).into_iter().map(|policy| plan.policies[policy].name.clone()).collect(),
            games: run.checkpoint.games(suite),
        };
        let mut rows = Self {
            folder: run.folder.clone(),
            bytes: run.checkpoint.games_bytes,
            reader: reader_at(&run.folder, 0),
            record: ByteRecord::new(),
            suites: (0..plan.suites.len()).map(suite_rows).collect(),
            max_queries: plan.max_queries,
            has_luck: plan.luck,
            row: GameRow::default(),
            read: 0,
        };
        if rows.suites.iter().any(|suite| suite.games > 0) {
            rows.read_header()?;
        }
        Ok(rows)
    }

    pub fn next_game(&mut self) -> Result<Option<&GameRow>> {
        while self.read == self.suites[self.row.suite].games {
            if self.row.suite + 1 == self.suites.len() {
                return self.check_end().map(|()| None);
            }
            (self.row.suite, self.read) = (self.row.suite + 1, 0);
        }
        self.row.played.clear();
        for column in 0..self.suites[self.row.suite].players.len() {
            self.read_record()?;
            let (game, played) = self.parse_record(column).map_err(|problem| self.error(&problem))?;
            self.row.game = game;
            self.row.played.push(played);
        }
        self.read += 1;
        Ok(Some(&self.row))
    }

    /// Makes the first game of a suite that has games the next.
    pub fn go_to(&mut self, suite: usize) -> Result<()> {
        if (self.row.suite, self.read) > (suite, 0) {
            (self.reader, self.row.suite, self.read) = (reader_at(&self.folder, 0), 0, 0);
            self.read_header()?;
        }
        let before: u64 = self.suites[self.row.suite..suite].iter().map(|suite| suite.games).sum();
        (self.read..before).try_for_each(|_| self.next_game().map(drop))
    }

    /// Finds a game by bisecting the file, whose rows are sorted and hold no line breaks.
    pub fn leap_to(&self, suite: usize, game: u64) -> Option<GameRow> {
        let places: HashMap<&[u8], usize> = self.suites.iter().map(|suite| suite.name.as_bytes()).zip(0..).collect();
        // The start and the key of the first whole row after an offset.
        let row_after = |offset: u64| {
            let mut file = BufReader::new(GamesFile { folder: self.folder.clone(), position: offset });
            let start = offset + file.skip_until(b'\n').ok()? as u64;
            let record = csv::Reader::from_reader(file).headers().ok()?.clone();
            let key = (*places.get(record.get(0)?.as_bytes())?, record.get(2)?.parse::<u64>().ok()?);
            (start < self.bytes).then_some((start, key))
        };
        let (mut low, mut high) = (0, self.bytes);
        while low < high {
            let middle = low.midpoint(high);
            match row_after(middle) {
                Some((_, key)) if key < (suite, game) => low = middle + 1,
                _ => high = middle,
            }
        }
        let (start, _) = row_after(low).filter(|(_, key)| *key == (suite, game))?;
        let mut rows = Self {
            folder: self.folder.clone(),
            reader: reader_at(&self.folder, start),
            record: ByteRecord::new(),
            suites: self.suites.clone(),
            row: GameRow { suite, ..GameRow::default() },
            ..*self
        };
        rows.next_game().ok()?.cloned()
    }

    /// Refuses rows after the last game, unless they are those of a run that has gone on since it was opened.
    fn check_end(&mut self) -> Result<()> {
        let is_closed = |folder: &Path| files::games_file(folder).is_some_and(|path| path.ends_with(GAMES));
        let is_as_opened =
            |rows: &Self| StoredRun::open(&rows.folder).is_ok_and(|now| now.checkpoint.games_bytes == rows.bytes);
        let has_games = self.suites.iter().any(|suite| suite.games > 0);
        match has_games && self.next_record()? && is_closed(&self.folder) && is_as_opened(self) {
            true => Err(self.error("this row comes after the last game of the run")),
            false => Ok(()),
        }
    }

    fn read_header(&mut self) -> Result<()> {
        self.read_record()?;
        let mut columns = HEADER.trim_end().split(',').enumerate();
        match columns.all(|(index, column)| self.field(index) == column.as_bytes()) {
            true => Ok(()),
            false => Err(self.error(&format!("the header is not `{}`", HEADER.trim_end()))),
        }
    }

    fn read_record(&mut self) -> Result<()> {
        if self.next_record()? {
            return Ok(());
        }
        let suite = &self.suites[self.row.suite];
        let (games, suite) = (grouped(suite.games), quoted(&suite.name));
        Err(self.error(&format!("the file ends before the {games} games of suite {suite} do")))
    }

    /// Moves to the next row that holds anything, if there is one.
    fn next_record(&mut self) -> Result<bool> {
        loop {
            let is_there = self.reader.read_byte_record(&mut self.record).map_err(|cause| {
                Error::input(format!("cannot read {}: {cause}; {RESTORE}", self.folder.join(GAMES).display()))
            })?;
            if !is_there || !self.record.as_slice().trim_ascii().is_empty() {
                return Ok(is_there);
            }
        }
    }

    fn parse_record(&self, column: usize) -> std::result::Result<(u64, Played), String> {
        let suite = &self.suites[self.row.suite];
        if self.field(0) != suite.name.as_bytes() || self.field(1) != suite.players[column].as_bytes() {
            let (policy, suite) = (quoted(&suite.players[column]), quoted(&suite.name));
            return Err(format!("a row of policy {policy} on suite {suite} belongs here"));
        }
        let game: u64 = self.number(2)?;
        let in_order = if column > 0 { game == self.row.game } else { self.read == 0 || game > self.row.game };
        if !in_order || game >= MAX_GAMES {
            return Err(format!("game {game} is out of order"));
        }
        let outcome = Outcome::ALL.into_iter().find(|outcome| outcome.name().as_bytes() == self.field(5));
        let played = Played {
            outcome: outcome.ok_or_else(|| self.bad_field(5))?,
            actions: [self.number(8)?, self.number(9)?, self.number(10)?, self.number(11)?],
            luck: if self.has_luck && !self.field(12).is_empty() { Some(self.luck()?) } else { None },
        };
        let counts = [played.queries(), played.score(self.max_queries)];
        if [self.number::<u64>(6)?, self.number(7)?] != counts || played.queries() > self.max_queries {
            return Err("`queries` and `score` do not fit the outcome and the actions".to_owned());
        }
        Ok((game, played))
    }

    fn luck(&self) -> std::result::Result<i64, String> {
        let luck: f64 = self.number(12)?;
        if luck.abs() < 1e15 { Ok((luck * 1000.0).round() as i64) } else { Err(self.bad_field(12)) }
    }

    fn field(&self, index: usize) -> &[u8] {
        self.record.get(index).unwrap_or_default().trim_ascii()
    }

    fn number<T: FromStr>(&self, index: usize) -> std::result::Result<T, String> {
        let number = str::from_utf8(self.field(index)).ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| self.bad_field(index))
    }

    fn bad_field(&self, index: usize) -> String {
        let column = HEADER.trim_end().split(',').nth(index).unwrap_or_default();
        format!("`{column}` cannot be {}", quoted(&String::from_utf8_lossy(self.field(index))))
    }

    fn error(&self, problem: &str) -> Error {
        // A record's own position is that of any blank lines before it.
        let line = self.record.position().map_or(1, csv::Position::line).max(self.reader.position().line() - 1);
        Error::input(format!("{}, line {line}: {problem}; {RESTORE}", self.folder.join(GAMES).display()))
    }
}

fn reader_at(folder: &Path, position: u64) -> csv::Reader<GamesFile> {
    let mut builder = csv::ReaderBuilder::new();
    // Fields are trimmed, which takes care of CRLF without upsetting the count of lines.
    builder.has_headers(false).flexible(true).terminator(csv::Terminator::Any(b'\n')).buffer_capacity(1 << 16);
    builder.from_reader(GamesFile { folder: folder.to_owned(), position })
}

/// The rows under whichever name they have. It holds no handle between reads, so that thousands of shards can merge.
struct GamesFile {
    folder: PathBuf,
    position: u64,
}

impl Read for GamesFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(self.folder.join(OPEN_GAMES)).or_else(|_| File::open(self.folder.join(GAMES)))?;
        file.seek(SeekFrom::Start(self.position))?;
        let length = file.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}
