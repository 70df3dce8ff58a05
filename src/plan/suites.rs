//! `[[suite]]` tables: standard suites, generators, and board files.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::boards::{BoardSettings, RowColumn};
use super::keys::{self, Item, Keys};
use super::names::Names;
use super::{Inputs, MAX_GAMES, Material, Seeds, Suite, scoring};
use crate::base::error::{Error, Result};
use crate::base::text::{MEBIBYTE, Text, quoted, suggest};
use crate::maze::{Boards, MAX_SIZE, MIN_SIZE, Maze};

const COMMON_KEYS: [&str; 3] = ["name", "games", "repeats"];
const GENERATOR_KEYS: [&str; 5] = ["generator", "size", "density", "start", "finish"];
const INPUT_KEYS: [&str; 2] = ["inputs", "half"];
/// The name of a suite of seeded programs that has no input files.
const SEEDS: &str = "seeds";
const UNSWEPT_KEYS: [&str; 3] = ["name", "start", "finish"];

static STANDARD: LazyLock<Vec<(String, Boards)>> = LazyLock::new(|| {
    let text = Text::new("seeds/suites.toml", include_str!("../../seeds/suites.toml"));
    let read = || -> Result<_> {
        let sample = Boards::single(include_str!("../../seeds/boards/sample.maze").parse()?);
        let files = HashMap::from([("boards/sample.maze".to_owned(), sample)]);
        let mut reader = SuiteReader { folder: Path::new(""), files, names: Names::default(), is_maze: true };
        let document = keys::parse(&text)?;
        let tables = keys::tables(&text, &Keys::new(&text, 0..0, document.get_ref()), "suite", "")?;
        tables
            .iter()
            .map(|table| reader.suite(table, 1).map(|suite| (suite.name.clone(), suite.boards().clone())))
            .collect()
    };
    read().expect("the standard suites are well formed")
});

/// The name and the boards of each standard suite.
pub(crate) fn standard_suites() -> &'static [(String, Boards)] {
    &STANDARD
}

pub(super) fn count(table: &Keys) -> usize {
    table.count_combinations(&UNSWEPT_KEYS)
}

pub(super) fn read(tables: &[Keys], games: u64, folder: &Path, is_maze: bool) -> Result<Vec<Suite>> {
    let mut reader = SuiteReader { folder, files: HashMap::new(), names: Names::default(), is_maze };
    let mut suites = Vec::new();
    for table in tables {
        let of_maze = [&GENERATOR_KEYS[..], &["board"]].concat();
        scoring::refuse_other_task(table, is_maze, &of_maze, &INPUT_KEYS)?;
        table.allow_only(&[&COMMON_KEYS[..], if is_maze { &of_maze } else { &INPUT_KEYS }].concat(), "a suite")?;
        for keys in table.combinations(&UNSWEPT_KEYS)? {
            suites.push(reader.suite(&keys, games)?);
        }
    }
    Ok(suites)
}

/// The suite of seeded programs that an experiment without any gets.
pub(super) fn of_seeds(games: u64) -> std::result::Result<Suite, String> {
    let mut suite = Suite::new(SEEDS, Material::Seeds(Seeds::Drawn), games);
    suite.set_games(games).map(|()| suite)
}

struct SuiteReader<'a> {
    folder: &'a Path,
    /// The boards read so far, by their path as written.
    files: HashMap<String, Boards>,
    names: Names,
    is_maze: bool,
}

impl SuiteReader<'_> {
    fn suite(&mut self, keys: &Keys, games: u64) -> Result<Suite> {
        let board = keys.read("board", Item::text)?;
        let (default_name, material) = if self.is_maze {
            let (name, boards) = match (keys.get("generator"), keys.get("board")) {
                (Some(generator), None) => generated(keys, generator)?,
                (_, Some(board)) => self.given(keys, board)?,
                (None, None) => standard(keys)?,
            };
            (name, Material::Boards(boards))
        } else {
            let (name, seeds) = self.seeds(keys)?;
            (name, Material::Seeds(seeds))
        };
        let mut swept = BTreeMap::new();
        for item in keys.items.iter().filter(|item| item.swept) {
            let value = if item.key == "generator" { default_name.clone() } else { item.scalar()?.to_string() };
            swept.insert(item.key, value);
        }
        let name = self.names.give(keys, &default_name, swept)?;
        let count = |key| keys.read(key, |item| item.whole(1..=MAX_GAMES));
        let mut suite = Suite {
            stopped_at: None,
            name: name.full,
            family: name.family,
            swept: name.swept,
            games,
            repeats: count("repeats")?.unwrap_or(1),
            material,
            board: board.map(str::to_owned),
        };
        suite.set_games(count("games")?.unwrap_or(games)).map_err(|problem| keys.error_at("games", problem))?;
        Ok(suite)
    }

    fn seeds(&self, keys: &Keys) -> Result<(String, Seeds)> {
        let Some(item) = keys.get("inputs") else {
            let repeats = keys.read("repeats", |item| item.whole(1..=MAX_GAMES))?;
            let needs_inputs = keys.get("half").or(keys.get("repeats").filter(|_| repeats > Some(1)));
            return match needs_inputs {
                Some(item) => Err(item.key_error(format!("`{}` needs `inputs`; add those, or leave it out", item.key))),
                None => Ok((SEEDS.to_owned(), Seeds::Drawn)),
            };
        };
        let path = keys::portable(self.folder, item.path()?);
        let mut inputs = Inputs::read(self.folder, &path).map_err(|problem| item.error(problem))?;
        if let Some(half) = keys.read("half", |item| item.whole(1..=2))? {
            inputs = inputs.half(half);
        }
        if inputs.files.is_empty() {
            return Err(keys.error_at("half", "one file has no second half; leave `half` out"));
        }
        let name = Path::new(&path).file_name().map_or("inputs".into(), |name| name.to_string_lossy());
        Ok((name.into_owned(), Seeds::Inputs(inputs)))
    }

    fn given(&mut self, keys: &Keys, board: &Item) -> Result<(String, Boards)> {
        refuse_generator_keys(keys, "does not go with `board`, whose files say it all; leave one of the two out")?;
        let typed = board.path()?;
        let path = locate(self.folder, typed);
        if !self.files.contains_key(typed) {
            let files = board_files(&path).map_err(|problem| board.error(problem))?;
            let mazes = files.iter().map(|file| Maze::parse(&Text::read(file, MEBIBYTE)?));
            self.files.insert(typed.to_owned(), Boards::Given(mazes.collect::<Result<_>>()?));
        }
        let stem = path.file_stem().map_or("boards".into(), |stem| stem.to_string_lossy());
        Ok((stem.into_owned(), self.files[typed].clone()))
    }
}

/// Where a path leads from the experiment's folder.
fn locate(folder: &Path, typed: &str) -> PathBuf {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    folder.join(keys::portable(folder, typed))
}

/// The file itself, or a folder's `.maze` files in byte order of name.
fn board_files(path: &Path) -> std::result::Result<Vec<PathBuf>, String> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|cause| {
        format!("cannot read {}: {cause}; name a board file or a folder, from this file's folder", path.display())
    })?;
    // Hidden files are what editors and archivers leave behind.
    let is_hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("maze")) && !is_hidden(file));
    files.sort();
    match files.iter().find(|file| !file.is_file()) {
        Some(odd) => Err(format!("{} is not a file; move it out of the folder", odd.display())),
        None if files.is_empty() => Err(format!("{} has no board; end their names in `.maze`", path.display())),
        None => Ok(files),
    }
}

fn refuse_generator_keys(keys: &Keys, problem: &str) -> Result<()> {
    match GENERATOR_KEYS.iter().find_map(|key| keys.get(key)) {
        Some(item) => Err(item.key_error(format!("`{}` {problem}", item.key))),
        None => Ok(()),
    }
}

fn standard(keys: &Keys) -> Result<(String, Boards)> {
    refuse_generator_keys(
        keys,
        "needs a generator; add `generator = \"scatter\"`, or leave it out for a standard suite",
    )?;
    let item = keys.require("name", "\"small\"")?;
    let name = item.text()?;
    STANDARD.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
        let known: Vec<&str> = STANDARD.iter().map(|(name, _)| name.as_str()).collect();
        let shown = quoted(name);
        let remedy = suggest(name, &known);
        item.error(format!("{shown} is not a standard suite, and has no `generator` or `board`; {remedy}"))
    })
}

fn generated(keys: &Keys, generator: &Item) -> Result<(String, Boards)> {
    let name = generator.text()?.to_lowercase();
    let size = || Ok::<_, Error>(keys.require("size", "11")?.whole(MIN_SIZE as u64..=MAX_SIZE as u64)? as usize);
    let (start, finish) = (keys.read("start", place)?, keys.read("finish", place)?);
    let settings = match (name.as_str(), keys.get("density")) {
        ("scatter", _) => {
            let density = keys.require("density", "0.2")?.number(f64::is_finite, "a share from 0 to 1, such as 0.2")?;
            BoardSettings::Scatter { size: size()?, density, start, finish }
        }
        ("corridors", None) => BoardSettings::Corridors { size: size()?, start, finish },
        ("corridors", Some(density)) => return Err(density.key_error("`corridors` has no `density`; leave it out")),
        _ => {
            let remedy = suggest(&name, &["scatter", "corridors"]);
            return Err(generator.error(format!("there is no generator {}; {remedy}", quoted(&name))));
        }
    };
    Ok((name, settings.check().map_err(|(key, problem)| keys.error_at(key, problem))?))
}

fn place(item: &Item) -> Result<RowColumn> {
    let wrong = || item.wrong("one cell as [row, column], counting from 1; it does not sweep");
    let number = |element: &Item| element.whole(0..=u64::from(u32::MAX)).map(|n| n as usize).map_err(|_| wrong());
    match item.elements().as_deref() {
        Some([row, column]) => Ok([number(row)?, number(column)?]),
        _ => Err(wrong()),
    }
}
