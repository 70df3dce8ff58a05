//! The luck of single games, under each of the three value functions.

use super::table;
use crate::support::{Sandbox, rows};

const EXPERIMENT: &str = include_str!("../../fixtures/luck.toml");

/// The fixture is the `games.csv` of `luck.toml`. A change that is meant to give other values must raise the revision of
/// the luck values, since stored runs would otherwise mix the two.
#[test]
fn luck_values_are_pinned() {
    let played = table(&Sandbox::new(), EXPERIMENT, "games.csv");
    assert_eq!(played, rows(include_str!("../../fixtures/luck-games-2.csv")));
}

/// The fixture is what release 7ed2d5b wrote. A run of one suite that needs no network stands in for one of its runs.
#[test]
fn a_run_of_the_first_revision_goes_on_with_its_luck_values() {
    let sandbox = Sandbox::new();
    table(&sandbox, &EXPERIMENT.replace("[3, 4, 5, 6, 7, 40]", "[3]"), "games.csv");
    let mut manifest: serde_json::Value = serde_json::from_str(&sandbox.read("results/it/manifest.json")).unwrap();
    manifest["luck"]["revision"] = 1.into();
    sandbox.write("results/it/manifest.json", manifest.to_string());
    sandbox.write("it.toml", EXPERIMENT);
    sandbox.lab(&["run", "it.toml", "--no-charts"]).exits(0);
    assert_eq!(sandbox.rows("results/it/games.csv"), rows(include_str!("../../fixtures/luck-games-1.csv")));
}
