//! Luck in verdicts, `until`, `margin`, `within`, quantiles, groups of boards, and the words for them all.

mod figures;
mod second_look;
mod until;
mod words;

use crate::support::{Output, Row, Sandbox, number};

/// Boards whose luck is exact, and quick to measure.
const TINY: &str = "[[suite]]\nname = 'tiny'\ngenerator = 'scatter'\nsize = 3\ndensity = 0.3\n";
const SMALL: &str = "[[suite]]\nname = 'small'\n";
const TABLES: [&str; 4] = ["summary.csv", "distribution.csv", "comparisons.csv", "quantiles.csv"];

fn policies(kinds: &[&str]) -> String {
    kinds.iter().map(|kind| format!("[[policy]]\nkind = '{kind}'\n")).collect()
}

fn play(sandbox: &Sandbox, experiment: &str, out: &str, flags: &[&str]) -> Output {
    sandbox.write("x.toml", experiment);
    sandbox.lab(&[&["run", "x.toml", "--no-charts", "--out", out], flags].concat())
}

fn printed(sandbox: &Sandbox, args: &[&str]) -> Vec<Row> {
    crate::support::rows(&sandbox.lab(&[args, &["--format", "csv"]].concat()).exits(0).stdout)
}

#[track_caller]
fn assert_same(sandbox: &Sandbox, [one, other]: [&str; 2], names: &[&str]) {
    for name in names {
        assert!(
            sandbox.read(&format!("{one}/{name}")) == sandbox.read(&format!("{other}/{name}")),
            "{name} of {one} and {other}"
        );
    }
}

/// For each game of a run's only suite, a figure of each policy's row.
fn by_game(sandbox: &Sandbox, run: &str, policies: usize, figure: impl Fn(&Row) -> f64) -> Vec<Vec<f64>> {
    sandbox.rows(&format!("{run}/games.csv")).chunks(policies).map(|game| game.iter().map(&figure).collect()).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{found} is not {expected}");
}
