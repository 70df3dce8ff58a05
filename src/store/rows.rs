//! Streaming one `games.csv` back, a game at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::str::FromStr;

use csv::ByteRecord;

use super::files::{self, GAMES, OPEN_GAMES, RESTORE};
use super::row_writer::HEADER;
use super::{RowsFile, StoredRun};
use crate::base::error::{Error, Result};
use crate::base::outcome::Outcome;
use crate::base::text::{grouped, quoted};
use crate::maze::Played;
use crate::plan::{GameSet, MAX_GAMES, Plan, PolicyId, SuiteId};

/// The rows of one game.
#[derive(Clone, Debug, Default)]
pub(crate) struct GameRow {
    pub suite: SuiteId,
    pub game: u64,
    /// By slot.
    pub played: Vec<Played>,
}

/// Reads a run's games in order, and checks each row against the manifest.
pub(crate) struct RowReader<'a> {
    run: &'a StoredRun,
    /// By suite, what the file has to hold.
    games: Vec<GameSet>,
    reader: csv::Reader<GamesFile<'a>>,
    record: ByteRecord,
    row: GameRow,
    /// The policies of `row.suite`, how many games it has, and how many of them have been read.
    players: Vec<PolicyId>,
    count: u64,
    read: u64,
}

impl<'a> RowReader<'a> {
    /// For the games that the tallies count.
    pub fn open(run: &'a StoredRun) -> Result<Self> {
        Self::expecting(run, run.plan().suite_ids().map(|suite| run.games(suite)).collect())
    }

    pub(super) fn expecting(run: &'a StoredRun, games: Vec<GameSet>) -> Result<Self> {
        let (reader, record, row) = (records(&run.folder, 0), ByteRecord::new(), GameRow::default());
        let mut rows = Self { run, games, reader, record, row, players: Vec::new(), count: 0, read: 0 };
        rows.enter(SuiteId(0));
        if rows.games.iter().any(|games| games.len() > 0) || run.rows.is_some_and(|it| it.is_closed && it.length > 0) {
            rows.read_record()?;
            if !HEADER.trim_end().split(',').enumerate().all(|(index, column)| rows.field(index) == column.as_bytes()) {
                return Err(rows.error(&format!("the header is not `{}`", HEADER.trim_end())));
            }
        }
        Ok(rows)
    }

    fn enter(&mut self, suite: SuiteId) {
        (self.row.suite, self.players) = (suite, self.run.plan().players(suite));
        (self.count, self.read) = (self.games[suite].len(), 0);
    }

    pub fn next_game(&mut self) -> Result<Option<&GameRow>> {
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

    /// Reads on to a game that the run holds, from the top if it has been passed. `go_on` may stop a long search.
    pub fn read_to(&mut self, suite: SuiteId, game: u64, go_on: &dyn Fn() -> Result<()>) -> Result<&GameRow> {
        if self.read > 0 && (self.row.suite, self.row.game) > (suite, game) || self.row.suite > suite {
            *self = Self::open(self.run)?;
        }
        while self.read == 0 || (self.row.suite, self.row.game) != (suite, game) {
            self.next_game()?.expect("the file is held to the games that the run holds");
            if self.read.is_multiple_of(1024) {
                go_on()?;
            }
        }
        Ok(&self.row)
    }

    /// Finds a game by bisecting the file, whose rows are sorted and hold no line breaks.
    pub fn bisect(mut self, suite: SuiteId, game: u64) -> Option<GameRow> {
        let (folder, suites) = (&self.run.folder, &self.run.plan().suites);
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
        match has_more && self.next_record()? {
            true => Err(self.error("this row comes after the last game of the run")),
            false => Ok(()),
        }
    }

    fn read_record(&mut self) -> Result<()> {
        if self.next_record()? {
            return Ok(());
        }
        let (games, suite) = (grouped(self.count), quoted(&self.run.plan().suites[self.row.suite].name));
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

    fn parse_record(&self, slot: usize) -> std::result::Result<(u64, Played), String> {
        let Plan { suites, policies, max_queries, luck, .. } = self.run.plan();
        let (suite, policy) = (&suites[self.row.suite].name, &policies[self.players[slot]].name);
        if self.field(0) != suite.as_bytes() || self.field(1) != policy.as_bytes() {
            let (policy, suite) = (quoted(policy), quoted(suite));
            return Err(format!(
                "a row of policy {policy} on suite {suite} belongs here (rows go by suite, game and policy)"
            ));
        }
        let (game, games): (u64, _) = (self.number(2)?, &self.games[self.row.suite]);
        let is_next = || (self.read == 0 || game > self.row.game) && game < MAX_GAMES && games.contains(game);
        if !(if slot > 0 { game == self.row.game } else { is_next() }) {
            return Err(format!("game {game} is out of order"));
        }
        let outcome = Outcome::ALL.into_iter().find(|outcome| outcome.name().as_bytes() == self.field(5));
        let played = Played {
            outcome: outcome.ok_or_else(|| self.bad_field(5))?,
            actions: [self.number(8)?, self.number(9)?, self.number(10)?, self.number(11)?],
            luck: if *luck { Some(self.luck()?) } else { None },
        };
        let counts = [played.queries(), played.score(*max_queries)];
        if [self.number::<u64>(6)?, self.number(7)?] != counts || played.queries() > *max_queries {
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
        Error::input(format!("{}, line {line}: {problem}; {RESTORE}", RowsFile::path(&self.run.folder).display()))
    }
}

pub(super) fn records(folder: &Path, position: u64) -> csv::Reader<GamesFile<'_>> {
    let mut builder = csv::ReaderBuilder::new();
    // Fields are trimmed, which takes care of CRLF without upsetting the count of lines.
    builder.has_headers(false).flexible(true).terminator(csv::Terminator::Any(b'\n')).buffer_capacity(1 << 16);
    builder.from_reader(GamesFile { folder, position })
}

/// The rows under whichever name they have. It holds no handle between reads, so that thousands of shards can merge.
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
