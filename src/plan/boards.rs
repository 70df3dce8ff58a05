//! A suite's boards as the keys of an experiment file, and the checks on those keys.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::maze::{Boards, Cell, Ends, MAX_SIZE, MIN_SIZE, Maze};

/// Both count from 1.
pub(super) type RowColumn = [usize; 2];

#[derive(Serialize, Deserialize)]
#[serde(tag = "generator", rename_all = "lowercase")]
pub(super) enum BoardSettings {
    Scatter {
        size: usize,
        density: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        start: Option<RowColumn>,
        #[serde(skip_serializing_if = "Option::is_none")]
        finish: Option<RowColumn>,
    },
    Corridors {
        size: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        start: Option<RowColumn>,
        #[serde(skip_serializing_if = "Option::is_none")]
        finish: Option<RowColumn>,
    },
    /// The content of each board file.
    Files { content: Vec<String> },
}

/// The key at fault, and what is wrong with it.
pub(super) type Fault = (&'static str, String);

impl BoardSettings {
    pub fn check(self) -> Result<Boards, Fault> {
        match self {
            Self::Scatter { density, .. } if !(0.0..=1.0).contains(&density) => {
                Err(("density", format!("`density` cannot be {density}; write a share from 0 to 1, such as 0.2")))
            }
            Self::Scatter { size, density, start, finish } => {
                Ok(Boards::Scatter { size, density: density + 0.0, ends: ends(size, start, finish)? })
            }
            Self::Corridors { size, start, finish } => {
                let ends = ends(size, start, finish)?;
                if size % 2 == 0 {
                    return Err(("size", format!("`corridors` takes odd sizes; write {} instead", size - 1)));
                }
                for (key, place) in [("start", start), ("finish", finish)] {
                    if place.is_some_and(|place| place.iter().any(|number| number % 2 == 0)) {
                        return Err((key, format!("`{key}` is not a room; write an odd row and an odd column")));
                    }
                }
                Ok(Boards::Corridors { size, ends })
            }
            Self::Files { content } if content.is_empty() => Err(("board", "a suite has no board".to_owned())),
            Self::Files { content } => {
                let mazes: Result<_, _> = content.iter().map(|text| text.parse::<Maze>()).collect();
                mazes.map(Boards::Given).map_err(|error| ("board", error.to_string()))
            }
        }
    }
}

fn ends(size: usize, start: Option<RowColumn>, finish: Option<RowColumn>) -> Result<Ends, Fault> {
    if !(MIN_SIZE..=MAX_SIZE).contains(&size) {
        return Err(("size", format!("`size` cannot be {size}; write a whole number from {MIN_SIZE} to {MAX_SIZE}")));
    }
    let cell = |key, place: Option<RowColumn>| match place {
        Some(place) if place.iter().any(|number| !(1..=size).contains(number)) => {
            Err((key, format!("`{key}` is outside a board of size {size}; rows and columns count from 1 to {size}")))
        }
        _ => Ok(place.map(|[row, column]| Cell::new(row, column))),
    };
    Ok(Ends { start: cell("start", start)?, finish: cell("finish", finish)? })
}

impl From<&Boards> for BoardSettings {
    fn from(boards: &Boards) -> Self {
        let place = |end: Option<Cell>| end.map(|cell| [cell.row(), cell.column()]);
        match *boards {
            Boards::Scatter { size, density, ends } => {
                Self::Scatter { size, density, start: place(ends.start), finish: place(ends.finish) }
            }
            Boards::Corridors { size, ends } => {
                Self::Corridors { size, start: place(ends.start), finish: place(ends.finish) }
            }
            Boards::Given(ref mazes) => Self::Files { content: mazes.iter().map(Maze::to_string).collect() },
        }
    }
}

pub(super) fn serialize<S: Serializer>(boards: &Boards, serializer: S) -> Result<S::Ok, S::Error> {
    BoardSettings::from(boards).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Boards, D::Error> {
    BoardSettings::deserialize(deserializer)?.check().map_err(|(_, problem)| serde::de::Error::custom(problem))
}
