//! The luck of single games, and which method measures it.

use super::table;
use crate::support::{Sandbox, copy_folder, in_checkout, number, rows};

const EXPERIMENT: &str = include_str!("../../fixtures/luck.toml");
const QUICK: &str = include_str!("../../fixtures/released-luck/quick.toml");
const WITH_REFERENCE: &str = include_str!("../../fixtures/released-luck/grown.csv");

/// The fixtures are the `games.csv` of each revision. A change that is meant to give other values must raise the
/// revision, since stored runs would otherwise mix the two.
#[test]
fn luck_values_are_pinned() {
    let played = table(&Sandbox::new(), EXPERIMENT, "games.csv");
    assert_eq!(played, rows(include_str!("../../fixtures/luck-games-2.csv")));
    let played = table(&Sandbox::new(), QUICK, "games.csv");
    assert_eq!(played, rows(include_str!("../../fixtures/luck-games-3.csv")));
}

fn revision(sandbox: &Sandbox, run: &str) -> serde_json::Value {
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read(&format!("{run}/manifest.json"))).unwrap();
    manifest["luck"]["revision"].clone()
}

#[test]
fn only_an_experiment_of_quick_policies_is_judged_by_their_own_values() {
    let sandbox = Sandbox::new();
    let others = [
        ("kind = 'expectimax'\ndepth = 3", 3),
        ("kind = 'mdp'\ntoll = 500", 3),
        ("kind = 'mdp'\ndepth = 2", 2),
        ("kind = 'mdp'\nkeep = 50", 2),
        ("kind = 'expectimax'\nleaf = 'learned'", 2),
        ("kind = 'learned'", 2),
        ("kind = 'greedy'", 2),
    ];
    for (other, expected) in others {
        sandbox.write("it.toml", format!("max_queries = 2\n{QUICK}[[policy]]\nname = 'other'\n{other}"));
        sandbox.lab(&["run", "it.toml", "--out", "run", "--fresh", "--no-charts"]).exits(0);
        assert_eq!(revision(&sandbox, "run"), expected, "{other}");
    }
}

#[test]
fn own_values_halve_the_variance_of_a_difference() {
    for row in table(&Sandbox::new(), &QUICK.replace("games = 3", "games = 3000"), "comparisons.csv") {
        let width = |prefix: &str| number(&row, &format!("{prefix}ci_high")) - number(&row, &format!("{prefix}ci_low"));
        assert!((width("adjusted_") / width("")).powi(2) < 0.5, "{row:?}");
    }
}

#[test]
fn a_released_run_keeps_its_method_however_it_grows() {
    let ways: [(&[&str], &str); 4] = [
        (&["run"], "run"),
        (&["quick.toml", "--out", "run"], "run"),
        (&["quick.toml", "--out", "other", "--reuse", "run"], "other"),
        (&["quick.toml", "--out", "run", "--next"], "run/v1"),
    ];
    for (arguments, grown) in ways {
        let sandbox = Sandbox::new();
        copy_folder(&in_checkout("tests/fixtures/released-luck"), &sandbox.path(""));
        sandbox.lab(&[&["run", "--games", "6", "--no-charts"], arguments].concat()).exits(0).says("Played 12 games");
        assert_eq!(sandbox.rows(&format!("{grown}/games.csv")), rows(WITH_REFERENCE), "{arguments:?}");
    }
}

#[test]
fn a_slow_policy_that_joins_a_run_gets_the_reference_and_leaves_the_others_their_own() {
    let sandbox = Sandbox::new();
    let run = |experiment: &str, out: &str| {
        sandbox.write("it.toml", experiment);
        sandbox.lab(&["run", "it.toml", "--out", out, "--no-charts"]).exits(0);
        sandbox.rows(&format!("{out}/games.csv")).into_iter().partition::<Vec<_>, _>(|row| row["policy"] == "learned")
    };
    let with_learned = format!("{QUICK}[[policy]]\nkind = 'learned'");
    let (_, quick_alone) = run(QUICK, "joined");
    let (joining, quick) = run(&with_learned, "joined");
    let (from_the_start, quick_by_reference) = run(&with_learned, "together");
    assert_eq!(quick, quick_alone);
    assert_ne!(quick, quick_by_reference);
    assert_eq!(joining, from_the_start);
}

#[test]
fn reused_games_bring_their_method_along_and_a_run_that_gives_none_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("quick.toml", QUICK);
    sandbox.write("more.toml", format!("{QUICK}[[policy]]\nkind = 'learned'"));
    let run = |flags: &[&str]| sandbox.lab(&[&["run", "--no-charts"], flags].concat()).exits(0);
    run(&["quick.toml", "--out", "quick"]);
    run(&["more.toml", "--out", "reused", "--reuse", "quick"]).says("Played 6 games").says("by their own values");
    assert_eq!(revision(&sandbox, "reused"), 3);
    run(&["more.toml", "--out", "reseeded", "--reuse", "quick", "--seed", "77"]).says("Played 18 games");
    assert_eq!(revision(&sandbox, "reseeded"), 2);
}
