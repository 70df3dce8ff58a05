//! A run's single games, from whichever `games.csv` has each suite.

use super::rows::{GameRow, RowFile};
use super::{StoredRun, files};
use crate::error::{Error, Result};

/// Reads the games that the run's tallies count, in order.
pub(crate) struct GameRows {
    /// The folder's own, and then those of the runs set aside.
    files: Vec<RowFile>,
    /// By suite.
    parts: Vec<Part>,
    row: GameRow,
    /// How many games of `row.suite` have been read.
    read: u64,
}

/// Where one suite's games are.
struct Part {
    file: usize,
    suite: usize,
    columns: Vec<usize>,
    games: u64,
}

impl StoredRun {
    /// Streams `games.csv`.
    pub fn games(&self) -> Result<GameRows> {
        if !self.plan().keep_games {
            return Err(Error::input(format!(
                "this needs single games, and {} has `keep_games = false`; \
                 play the experiment into another folder with `keep_games = true`",
                self.folder.display()
            )));
        }
        let part = |suite: usize| {
            let games = self.tally(suite).games();
            match self.aside.loans.get(&suite) {
                Some(loan) => Part { file: 1 + loan.run, suite: loan.suite, columns: loan.columns.clone(), games },
                None => Part { file: 0, suite, columns: (0..self.tally(suite).policies().len()).collect(), games },
            }
        };
        Ok(GameRows {
            files: self.layers().map(RowFile::open).collect::<Result<_>>()?,
            parts: (0..self.plan().suites.len()).map(part).collect(),
            row: GameRow::default(),
            read: 0,
        })
    }

    /// One game, if the run holds it, without reading those before it.
    pub fn find_game(&self, suite: usize, game: u64) -> Result<Option<GameRow>> {
        let mut rows = self.games()?;
        let part = &rows.parts[suite];
        match rows.files[part.file].leap_to(part.suite, game) {
            Some(row) => {
                Ok(Some(GameRow { suite, game, played: part.columns.iter().map(|&at| row.played[at]).collect() }))
            }
            // Only reading from the top tells a game that is not there from a fault, and gives the fault's line.
            None => Ok(rows.find(suite, game)?.cloned()),
        }
    }

    /// Whether a file of games has been deleted, as people do to save space.
    pub fn has_lost_its_rows(&self) -> bool {
        self.layers().any(|run| run.checkpoint.games_bytes > 0 && files::games_file(&run.folder).is_none())
    }

    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.aside.runs)
    }
}

impl GameRows {
    /// The next game, by suite and then by number. A shard or a partial merge skips some numbers.
    pub fn next_game(&mut self) -> Result<Option<&GameRow>> {
        while self.read == self.parts[self.row.suite].games {
            if self.row.suite + 1 == self.parts.len() {
                while self.files[0].next_game()?.is_some() {}
                return Ok(None);
            }
            (self.row.suite, self.read) = (self.row.suite + 1, 0);
        }
        let part = &self.parts[self.row.suite];
        let file = &mut self.files[part.file];
        if self.read == 0 {
            file.go_to(part.suite)?;
        }
        let stored = file.next_game()?.expect("the file is read as far as its tallies count");
        self.row.game = stored.game;
        self.row.played.clear();
        self.row.played.extend(part.columns.iter().map(|&column| stored.played[column]));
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
}
