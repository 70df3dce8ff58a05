//! The scores in a table's rows, in either of its two shapes.

use std::collections::HashMap;

use super::numbers::{Cell, read_all};
use super::rows::{Row, SEED_NAMES, Table};
use crate::base::error::{Error, Result};
use crate::base::text::{Text, quoted};

/// The suite of a table that has no column for it.
const ONLY_SUITE: &str = "seeds";

/// One policy's score on one seed.
pub(super) struct Entry<'a> {
    pub suite: &'a str,
    pub policy: &'a str,
    pub seed: String,
    pub score: f64,
    pub line: usize,
}

pub(super) fn read<'a>(table: &'a Table, file: &Text) -> Result<Vec<Entry<'a>>> {
    let Table { header, rows, separator } = table;
    if let Some(row) = rows.iter().find(|row| row.fields.len() > header.fields.len()) {
        let cause = if *separator == b',' {
            "; if its scores have decimal commas, put them in quotes or separate the fields by `;`"
        } else {
            "; name each column"
        };
        return Err(
            file.error(row.line, format!("this row has more fields than the header in line {}{cause}", header.line))
        );
    }
    let is_long =
        header.column("policy").is_some() || header.column("score").is_some() && header.column("suite").is_some();
    let found = if is_long { one_score_a_row(table, file)? } else { one_seed_a_row(table, file)? };
    if found.is_empty() {
        return Err(file.error(header.line, "there are no scores under this header; add a row for each game"));
    }
    let (mut entries, cells): (Vec<Entry>, Vec<Cell>) = found.into_iter().unzip();
    for (entry, score) in entries.iter_mut().zip(read_all(&cells, *separator, file)?) {
        entry.score = score;
    }
    refuse_totals(&entries, file)?;
    refuse_strays(&entries, file)?;
    Ok(entries)
}

fn field<'a>(row: &'a Row, column: usize, what: &str, file: &Text) -> Result<&'a str> {
    let text = row.fields.get(column).filter(|text| !text.is_empty());
    text.map(String::as_str)
        .ok_or_else(|| file.error(row.line, format!("this row has no {what}; write it, or take the row out")))
}

/// The table has the columns `policy`, `seed`, `score` and perhaps `suite`, in any order and among others.
fn one_score_a_row<'a>(table: &'a Table, file: &Text) -> Result<Vec<(Entry<'a>, Cell<'a>)>> {
    let header = &table.header;
    let missing = |name: &str| -> Error {
        file.error(header.line, format!("the header has no column `{name}`; it needs `policy`, `seed` and `score`"))
    };
    let policy = header.column("policy").ok_or_else(|| missing("policy"))?;
    let score = header.column("score").ok_or_else(|| missing("score"))?;
    let seed = SEED_NAMES.iter().find_map(|name| header.column(name)).ok_or_else(|| missing("seed"))?;
    let suite = header.column("suite");
    let entry = |row: &'a Row| {
        let entry = Entry {
            suite: suite.map_or(Ok(ONLY_SUITE), |suite| field(row, suite, "suite", file))?,
            policy: field(row, policy, "policy", file)?,
            seed: seed_name(field(row, seed, "seed", file)?),
            score: 0.0,
            line: row.line,
        };
        Ok((entry, Cell { text: field(row, score, "score", file)?, line: row.line }))
    };
    table.rows.iter().map(entry).collect()
}

/// The table has a column of seeds, and one for each policy. An empty field is a game that was not played.
fn one_seed_a_row<'a>(table: &'a Table, file: &Text) -> Result<Vec<(Entry<'a>, Cell<'a>)>> {
    let Table { header, rows, .. } = table;
    let leftmost = rows.iter().map(Row::start).fold(header.start(), usize::min);
    let first = header.column("seed").unwrap_or(leftmost);
    let heading = &header.fields[first];
    let is_named_as_seeds = heading.is_empty() || SEED_NAMES.iter().any(|name| heading.eq_ignore_ascii_case(name));
    let seeds = || rows.iter().filter_map(|row| row.fields.get(first));
    let numbers = Vec::from_iter(seeds().filter_map(|seed| seed.parse::<i64>().ok()));
    let counts_up = numbers.len() > 2 && numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b));
    if !is_named_as_seeds && !counts_up && !seeds().all(|seed| seed.contains(char::is_alphabetic)) {
        let problem = format!(
            "the first column, {}, may hold seeds or scores; call it `seed`, or put a column `seed` before it",
            quoted(heading)
        );
        return Err(file.error(header.line, problem));
    }
    let mut entries = Vec::new();
    for row in rows {
        let seed = seed_name(field(row, first, "seed", file)?);
        for (column, text) in
            row.fields.iter().enumerate().filter(|&(column, text)| column != first && !text.is_empty())
        {
            let policy = field(header, column, &format!("name for column {}", column + 1), file)?;
            let entry = Entry { suite: ONLY_SUITE, policy, seed: seed.clone(), score: 0.0, line: row.line };
            entries.push((entry, Cell { text, line: row.line }));
        }
    }
    Ok(entries)
}

/// A whole number has one name however it is written, as `007` or as `7.0`.
fn seed_name(text: &str) -> String {
    let whole = text.strip_suffix(".0").or(text.strip_suffix(",0")).unwrap_or(text);
    whole.parse::<i128>().map_or_else(|_| text.replace(char::is_control, " "), |number| number.to_string())
}

/// A row of sums or means under numbered seeds would count as a game.
fn refuse_totals(entries: &[Entry], file: &Text) -> Result<()> {
    let is_numbered = |entry: &&Entry| entry.seed.contains(|letter: char| letter.is_ascii_digit());
    match entries.iter().find(|entry| !is_numbered(entry)) {
        Some(odd) if 2 * entries.iter().filter(is_numbered).count() > entries.len() => Err(file.error(
            odd.line,
            format!("{} is not a seed like the others; take out any row of totals or means", quoted(&odd.seed)),
        )),
        _ => Ok(()),
    }
}

/// A mistyped name, or a row of sums, would count as a policy with one game.
fn refuse_strays(entries: &[Entry], file: &Text) -> Result<()> {
    let mut games: HashMap<&str, usize> = HashMap::new();
    for entry in entries {
        *games.entry(entry.policy).or_default() += 1;
    }
    let has_many = games.values().any(|&count| count > 2);
    match entries.iter().find(|entry| has_many && games[entry.policy] == 1) {
        Some(stray) => Err(file.error(
            stray.line,
            format!("{} has only this one score; correct the name, or take the score out", quoted(stray.policy)),
        )),
        None => Ok(()),
    }
}
