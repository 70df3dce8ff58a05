//! `build`, `--next` and `--playoff`.

use std::collections::BTreeSet;

use super::*;
use crate::support::rows;

fn edit_and_run(sandbox: &Sandbox, source: &str, flag: &str) -> Output {
    let mine = policy("mine", "sh built.sh {seed}");
    sandbox.write("source.sh", source.replace("{seed}", "$1"));
    play(
        sandbox,
        &format!("goal = 'max'\ngames = 100\n{mine}build = 'sh -n source.sh && cp source.sh built.sh'"),
        "r",
        &[flag],
    )
}

#[test]
fn a_playoff_finds_the_best_version_on_seeds_that_none_has_seen() {
    let sandbox = Sandbox::new();
    edit_and_run(&sandbox, &noisy("1"), "--next").exits(0);
    edit_and_run(&sandbox, &noisy("1"), "--playoff").exits(2).says("--next");
    let verdict = edit_and_run(&sandbox, &noisy("80"), "--next").exits(0).stdout;
    assert!(verdict.lines().take(3).any(|line| line.contains("better")), "{verdict}");
    edit_and_run(&sandbox, &noisy("30"), "--next").exits(0);
    edit_and_run(&sandbox, &noisy("30"), "--playoff").exits(0).prints("mine (v2) is the best of 3");

    let seen = BTreeSet::from_iter(column(&games(&sandbox, "r/v2"), "mine", "seed"));
    let fresh = column(&games(&sandbox, "r/playoff"), "mine (v2)", "seed");
    assert!(!fresh.is_empty() && !fresh.iter().any(|seed| seen.contains(seed)));

    let pairs = sandbox.lab(&["compare", "r", "--all-pairs", "--format", "csv"]).exits(0).stdout;
    assert_eq!(rows(&pairs).len(), 3);
    sandbox.lab(&["compare", "r/playoff", "--baseline", "mine (v2)"]).exits(0).prints("worse");
}

#[test]
fn an_edit_that_changes_only_the_speed_is_played_and_timed_anew() {
    let sandbox = Sandbox::new();
    edit_and_run(&sandbox, &noisy("1"), "--next").exits(0);
    edit_and_run(&sandbox, &format!("true; {}", noisy("1")), "--next").exits(0).says("Played 100 games");
}

#[test]
fn a_build_that_fails_stops_the_run_and_changes_nothing() {
    let sandbox = Sandbox::new();
    edit_and_run(&sandbox, &noisy("1"), "--next").exits(0);
    edit_and_run(&sandbox, "if", "--next").exits(2).says("source.sh");
    assert!(!sandbox.path("r/v2").exists());
}
