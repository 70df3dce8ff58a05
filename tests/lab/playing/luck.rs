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
