//! Tables, charts and the page, `lab report` and `lab compare`.

mod charts;
mod compare;
mod files;
mod page;
mod paper;
mod rebuild;
mod tables;
mod text;

use crate::support::{Output, Row, Sandbox, number};

const TABLES: [&str; 4] = ["summary.csv", "distribution.csv", "comparisons.csv", "timing.csv"];

/// Boards on which `random` and `fixed` both win every game, `fixed` much sooner.
const CORNER: &str = r#"
[[suite]]
name = "corner"
generator = "scatter"
size = 3
density = 0
finish = [3, 3]
"#;

/// A finish that only a block can stop the piece on, so that `fixed` never wins.
const CENTRE: &str = r#"
[[suite]]
name = "centre"
generator = "scatter"
size = 3
density = 0
start = [1, 1]
finish = [2, 2]
"#;

const RANDOM_AND_FIXED: &str = r#"
[[policy]]
kind = "random"
[[policy]]
kind = "fixed"
"#;

/// Plays the experiment that the `parts` make up into the folder `name`, without charts.
fn play(sandbox: &Sandbox, name: &str, parts: &[&str]) -> Output {
    sandbox.write("experiment.toml", parts.join("\n"));
    sandbox.lab(&["run", "experiment.toml", "--out", name, "--no-charts"]).exits(0)
}

/// Draws a run's charts, at a size that is quick to draw.
fn draw(sandbox: &Sandbox, run: &str, flags: &[&str]) -> Output {
    sandbox.lab(&[&["report", run, "--chart-size", "400x300"], flags].concat()).exits(0)
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn scores(sandbox: &Sandbox, run: &str, policy: &str) -> Vec<f64> {
    let games = sandbox.rows(&format!("{run}/games.csv"));
    games.iter().filter(|row| row["policy"] == policy).map(|row| number(row, "score")).collect()
}

fn mean_and_se(values: &[f64]) -> [f64; 2] {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    [mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt()]
}

#[track_caller]
fn assert_figure(row: &Row, column: &str, expected: f64) {
    let found = number(row, column);
    assert!((found - expected).abs() <= 1e-6 * expected.abs(), "{column} is {found}, not {expected}");
}
