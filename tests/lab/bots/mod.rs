//! Outside programs as policies, `lab judge` and `lab bot`.

#[cfg(unix)]
mod changes;
mod contestant;
#[cfg(unix)]
mod entering;
#[cfg(unix)]
mod judge;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(unix)]
mod persistent;
#[cfg(target_os = "linux")]
mod supervision;
#[cfg(unix)]
mod trust;
#[cfg(unix)]
mod versions;

use crate::support::{LAB, Row, Sandbox};

/// How many of a bot's games are played again after a run, and before they are built on.
#[cfg(unix)]
pub const SAMPLED: usize = 4;

const SAMPLE: &str = include_str!("../../fixtures/sample.judge.txt");

/// A `[[policy]]` that runs these words.
pub fn external(name: &str, command: &[&str]) -> String {
    let command = serde_json::to_string(command).unwrap();
    format!("[[policy]]\nname = '{name}'\nkind = 'external'\ncommand = {command}\n")
}

/// A `[[policy]]` that plays a built-in kind through `lab bot`.
pub fn through_lab_bot(name: &str, kind: &str) -> String {
    external(name, &[LAB, "bot", "--policy", kind]) + "timeout = 600\n"
}

/// A policy's rows of `games.csv`, without its name.
pub fn games_of(sandbox: &Sandbox, run: &str, policy: &str) -> Vec<Row> {
    let mut rows = sandbox.rows(&format!("{run}/games.csv"));
    rows.retain_mut(|row| row.remove("policy").unwrap() == policy);
    assert!(!rows.is_empty(), "{policy} has no games");
    rows
}
