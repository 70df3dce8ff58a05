//! A policy's expected queries and its first choice from every cell of a board, as a table and a picture.

mod figure;

use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::{create_folder, file_word};
use crate::base::outputs::{Outputs, Subject};
use crate::base::table::{Field, Format, Table};
use crate::base::text::{counted, grouped};
use crate::maze::{Cell, Coin, Die, Maze};
use crate::stats::{Estimate, Interval};

const CHOICE: [&str; 3] = ["coin", "die_if_first_face", "die_if_second_face"];

pub(crate) struct ValueMap {
    /// The board's name.
    pub board: String,
    pub maze: Maze,
    /// Every free cell but the finish, row by row.
    pub starts: Vec<Cell>,
    /// The games from each start.
    pub games: u64,
    pub max_queries: u64,
    pub confidence: f64,
    /// The policy, and then its rival if it has one.
    pub policies: Vec<PolicyValues>,
    /// By start, the policy's mean less its rival's. It is empty without a rival.
    pub differences: Vec<Mean>,
}

pub(crate) struct PolicyValues {
    pub name: String,
    /// By start.
    pub cells: Vec<CellValue>,
}

#[derive(Clone, Copy)]
pub(crate) struct CellValue {
    pub mean: Mean,
    pub exact: Option<f64>,
    pub capped: u64,
    pub failed: u64,
    pub first_choice: FirstChoice,
}

#[derive(Clone, Copy)]
pub(crate) struct Mean {
    pub value: f64,
    pub interval: Option<Interval>,
    /// What the interval rests on, if there is one.
    pub estimate: Option<Estimate>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FirstChoice {
    pub coin: Habit<Coin>,
    /// The die after each face of that coin.
    pub dice: [Habit<Die>; 2],
}

/// Which of two options a policy picks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Habit<T> {
    Usually(T),
    Varies,
    /// No game got as far as this choice.
    Unseen,
}

impl ValueMap {
    /// A row for each free cell. The columns of a rival, and that of unwon games, are there only if needed.
    pub fn table(&self) -> Table {
        let mut columns = Vec::from(["row", "column", "mean", "ci_low", "ci_high", "exact"].map(String::from));
        columns.extend(CHOICE.map(String::from));
        if self.policies.len() > 1 {
            columns.extend(["difference", "difference_low", "difference_high"].map(String::from));
            columns.extend(["mean", "exact"].iter().chain(&CHOICE).map(|column| format!("versus_{column}")));
        }
        let has_unwon = !self.cautions().is_empty();
        if has_unwon {
            columns.extend(["unwon", "versus_unwon"][..self.policies.len()].iter().map(|&column| column.to_owned()));
        }
        let mut table = Table::new(columns);
        for cell in self.maze.board().cells().filter(|&cell| !self.maze.is_block(cell)) {
            let start = self.start_at(cell);
            let value_of = |policy: &PolicyValues| start.map_or(CellValue::AT_FINISH, |start| policy.cells[start]);
            let values = Vec::from_iter(self.policies.iter().map(value_of));
            let mut row = Vec::from([cell.row(), cell.column()].map(|number| Field::Count(number as u64)));
            row.extend(values[0].mean.fields());
            row.extend(values[0].exact_and_choice());
            if let Some(rival) = values.get(1) {
                row.extend(start.map_or(CellValue::AT_FINISH.mean, |start| self.differences[start]).fields());
                row.push(number(Some(rival.mean.value)));
                row.extend(rival.exact_and_choice());
            }
            if has_unwon {
                row.extend(values.iter().map(|value| Field::Count(value.unwon())));
            }
            table.push(row);
        }
        table
    }

    /// A cell's index among the starts.
    fn start_at(&self, cell: Cell) -> Option<usize> {
        let place = |cell: &Cell| (cell.row(), cell.column());
        self.starts.binary_search_by_key(&place(&cell), place).ok()
    }

    pub fn has_failed_games(&self) -> bool {
        self.policies.iter().flat_map(|policy| &policy.cells).any(|cell| cell.failed > 0)
    }

    /// A sentence for each policy that did not win all its games.
    pub fn cautions(&self) -> Vec<String> {
        let caution = |policy: &PolicyValues| {
            let unwon: u64 = policy.cells.iter().map(CellValue::unwon).sum();
            let games = counted(self.games * self.starts.len() as u64, "game");
            let cap = grouped(self.max_queries);
            let name = &policy.name;
            (unwon > 0)
                .then(|| format!("{name} did not win {} of {games}; each counts as {cap} queries.", grouped(unwon)))
        };
        self.policies.iter().filter_map(caution).collect()
    }

    /// Writes the table and the picture beside the maps of other boards and policies, and returns the PNG's path.
    pub fn write(&self, folder: &Path, control: Control) -> Result<PathBuf> {
        let policies = Vec::from_iter(self.policies.iter().map(|policy| policy.name.as_str()));
        let stem = file_word(&format!("{}_{}", self.board, policies.join("_versus_")));
        let table = self.table().render(Format::Csv);
        let subject = Subject::of(&[&table]);
        let (svg, png) = self.chart().for_a_column();
        create_folder(folder)?;
        let outputs = Outputs::open(folder, "maps", Vec::new)?;
        outputs.write(&format!("{stem}.csv"), subject, table, control)?;
        outputs.write(&format!("{stem}.svg"), subject, svg, control)?;
        outputs.write(&format!("{stem}.png"), subject, png, control)
    }
}

impl CellValue {
    const AT_FINISH: Self = Self {
        mean: Mean { value: 0.0, interval: Some(Interval { low: 0.0, high: 0.0 }), estimate: None },
        exact: Some(0.0),
        capped: 0,
        failed: 0,
        first_choice: FirstChoice { coin: Habit::Unseen, dice: [Habit::Unseen; 2] },
    };

    fn unwon(&self) -> u64 {
        self.capped + self.failed
    }

    fn exact_and_choice(&self) -> [Field; 4] {
        let FirstChoice { coin, dice: [first, second] } = self.first_choice;
        [number(self.exact), coin.field(), first.field(), second.field()]
    }
}

impl Mean {
    fn fields(self) -> [Field; 3] {
        [Some(self.value), self.interval.map(|ends| ends.low), self.interval.map(|ends| ends.high)].map(number)
    }
}

impl<T: ToString> Habit<T> {
    fn field(self) -> Field {
        match self {
            Self::Usually(option) => option.to_string().into(),
            Self::Varies => "varies".into(),
            Self::Unseen => Field::Empty,
        }
    }
}

fn number(queries: Option<f64>) -> Field {
    queries.map_or(Field::Empty, |queries| Field::Number(queries, 2))
}
