//! `games.csv`: writing its rows, and streaming them back a game at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::str::FromStr;

use csv::ByteRecord;

use super::StoredRun;
use super::files::{GAMES, OPEN_GAMES, RESTORE};
use crate::error::{Error, Result};
use crate::experiment::{MAX_GAMES, Plan};
use crate::maze::{Boards, Dealer, Outcome, Played};
use crate::text::{grouped, quoted};

pub(super) const HEADER: &str = "suite,policy,game,board,size,outcome,queries,score,slides,rams,places,removes,luck\n";

/// Writes the rows of one suite. A game of `random` takes a microsecond, so this does without `fmt`.
pub(super) struct RowWriter {
    /// For each player, its row up to the game's number.
    openings: Vec<Vec<u8>>,
    dealer: Dealer,
    max_queries: u64,
}

impl RowWriter {
    pub fn new(plan: &Plan, suite: usize) -> Self {
        let opening = |policy: usize| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            let fields = [&plan.suites[suite].name, &plan.policies[policy].name, ""];
            writer.write_record(fields).expect("writing to memory succeeds");
            writer.into_inner().expect("writing to memory succeeds").trim_ascii_end().to_vec()
        };
        let openings = plan.players(suite).into_iter().map(opening).collect();
        Self { openings, dealer: plan.dealer(suite), max_queries: plan.max_queries }
    }

    /// Enough for the rows of nearly any game.
    pub fn bytes_a_game(&self) -> usize {
        self.openings.iter().map(|opening| opening.len() + 56).sum()
    }

    /// The usual length of one player's row, in a suite of that many games.
    pub fn typical_row(&self, column: usize, games: u64, has_luck: bool) -> usize {
        let digits = |number: u64| number.max(1).ilog10() as usize + 1;
        let numbers = digits(games / 2) + digits(self.dealer.boards().population().unwrap_or(games) / 2);
        self.openings[column].len() + numbers + if has_luck { 34 } else { 27 }
    }

    /// Appends a row for each player.
    pub fn write(&self, game: u64, results: &[Played], out: &mut Vec<u8>) {
        let board = self.dealer.board_of(game);
        let size = match self.dealer.boards() {
            Boards::Scatter { size, .. } | Boards::Corridors { size, .. } => *size,
            Boards::Given(mazes) => mazes[board as usize].size(),
        };
        for (opening, played) in self.openings.iter().zip(results) {
            out.extend_from_slice(opening);
            [game, board, size as u64].into_iter().for_each(|number| push_field(number, out));
            out.extend_from_slice(played.outcome.name().as_bytes());
            out.push(b',');
            push_field(played.queries(), out);
            push_field(played.score(self.max_queries), out);
            played.actions.into_iter().for_each(|count| push_field(count.into(), out));
            if let Some(thousandths) = played.luck {
                push_thousandths(thousandths, out);
            }
            out.push(b'\n');
        }
    }
}

#[inline]
fn push_field(number: u64, out: &mut Vec<u8>) {
    // Copying a few digits one by one beats a call to `memcpy`.
    out.extend(itoa::Buffer::new().format(number).bytes());
    out.push(b',');
}

fn push_thousandths(thousandths: i64, out: &mut Vec<u8>) {
    if thousandths < 0 {
        out.push(b'-');
    }
    let size = thousandths.unsigned_abs();
    out.extend(itoa::Buffer::new().format(size / 1000).bytes());
    out.push(b'.');
    out.extend([100, 10, 1].map(|place| b'0' + (size / place % 10) as u8));
}

/// The rows of one game.
#[derive(Clone, Debug, Default)]
pub(crate) struct GameRow {
    pub suite: usize,
    pub game: u64,
    /// In the order of `Plan::players`.
    pub played: Vec<Played>,
}

/// Reads the games that the checkpoint counts, in order, and checks each row against the manifest.
pub(crate) struct GameRows {
    name: String,
    reader: csv::Reader<GamesFile>,
    record: ByteRecord,
    suites: Vec<SuiteRows>,
    max_queries: u64,
    has_luck: bool,
    row: GameRow,
    /// How many games of `row.suite` have been read.
    read: u64,
}

struct SuiteRows {
    name: String,
    players: Vec<String>,
    games: u64,
}

impl GameRows {
    pub(super) fn open(run: &StoredRun) -> Result<Self> {
        let plan = run.plan();
        let suite_rows = |suite: usize| SuiteRows {
            name: plan.suites[suite].name.clone(),
            players: plan.players(suite).into_iter().map(|policy| plan.policies[policy].name.clone()).collect(),
            games: run.checkpoint.games(suite),
        };
        let file = GamesFile { folder: run.folder.clone(), position: 0 };
        let mut rows = Self {
            name: run.folder.join(GAMES).display().to_string(),
            reader: csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .buffer_capacity(1 << 16)
                .from_reader(file),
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

    /// The next game, by suite and then by number. A shard or a partial merge skips some numbers.
    pub fn next_game(&mut self) -> Result<Option<&GameRow>> {
        while self.read == self.suites[self.row.suite].games {
            if self.row.suite + 1 == self.suites.len() {
                return Ok(None);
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

    /// The game that was read last.
    pub(super) fn current(&self) -> Option<&GameRow> {
        (self.read > 0).then_some(&self.row)
    }

    /// Reads on as far as that game, and gives it if the run holds it.
    pub fn find(&mut self, suite: usize, game: u64) -> Result<Option<&GameRow>> {
        while self.current().is_none_or(|row| (row.suite, row.game) < (suite, game)) && self.next_game()?.is_some() {}
        Ok(self.current().filter(|row| (row.suite, row.game) == (suite, game)))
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
        match self.reader.read_byte_record(&mut self.record) {
            Ok(true) => Ok(()),
            Ok(false) => {
                let suite = &self.suites[self.row.suite];
                let (games, suite) = (grouped(suite.games), quoted(&suite.name));
                Err(self.error(&format!("the file ends before the {games} games of suite {suite} do")))
            }
            Err(cause) => Err(Error::input(format!("cannot read {}: {cause}; {RESTORE}", self.name))),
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
        let line = self.record.position().map_or(1, csv::Position::line);
        Error::input(format!("{}, line {line}: {problem}; {RESTORE}", self.name))
    }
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
