//! Seeded programs: `kind = "command"`, `lab race` and `lab import`.

mod failures;
mod import;
mod race;
mod stored;
mod versions;

use crate::support::{Output, Row, Sandbox};

/// A command whose score is `level`, plus a noise from 0 to 96 that depends on the seed and on the level.
fn noisy(level: &str) -> String {
    format!("echo $(({level} + {{seed}} / (1 + {level} * {level}) % 97))")
}

fn policy(name: &str, command: &str) -> String {
    format!("[[policy]]\nname = '{name}'\nkind = 'command'\ncommand = {command:?}\n")
}

/// Plays the experiment from `x.toml` into `out`.
fn play(sandbox: &Sandbox, experiment: &str, out: &str, flags: &[&str]) -> Output {
    sandbox.write("x.toml", experiment);
    sandbox.lab(&[&["run", "x.toml", "--no-charts", "--out", out], flags].concat())
}

/// The rows of `games.csv` without their times.
fn games(sandbox: &Sandbox, run: &str) -> Vec<Row> {
    let mut rows = sandbox.rows(&format!("{run}/games.csv"));
    for row in &mut rows {
        row.remove("seconds");
    }
    rows
}

fn column(rows: &[Row], policy: &str, name: &str) -> Vec<String> {
    rows.iter().filter(|row| row["policy"] == policy).map(|row| row[name].clone()).collect()
}

fn ranking(sandbox: &Sandbox, run: &str) -> Vec<String> {
    let rows = sandbox.rows(&format!("{run}/ranking.csv"));
    rows.iter().map(|row| format!("{} {}", row["policy"], row["status"])).collect()
}
