//! A run that is given more games after an undecided comparison is sequential from then on.

use super::{SMALL, assert_same, play, policies, printed};
use crate::support::{Sandbox, number};

/// Two policies that play equally well, but not the same games.
fn equals() -> String {
    format!("games = 200\n{SMALL}{}explore = 1", policies(&["random", "greedy"]))
}

fn is_sequential(sandbox: &Sandbox, run: &str) -> bool {
    let says_so =
        |table: &str| sandbox.rows(&format!("{run}/{table}"))[0].get("sequential").is_some_and(|is| is == "true");
    assert_eq!(says_so("summary.csv"), says_so("comparisons.csv"));
    says_so("summary.csv")
}

#[test]
fn growing_an_undecided_run_widens_its_intervals_and_keeps_the_games_of_a_fresh_one() {
    let sandbox = Sandbox::new();
    play(&sandbox, &equals(), "grown", &[]).exits(0);
    assert_eq!(sandbox.rows("grown/comparisons.csv")[0]["verdict"], "undecided");
    play(&sandbox, &equals(), "grown", &[]).exits(0);
    assert!(!is_sequential(&sandbox, "grown"));

    play(&sandbox, &equals(), "grown", &["--games", "400"]).exits(0).says("second look").prints("sequential");
    play(&sandbox, &equals(), "fresh", &["--games", "400"]).exits(0);
    assert_same(&sandbox, ["grown", "fresh"], &["games.csv"]);
    let width = |run: &str| {
        let row = &printed(&sandbox, &["compare", run])[0];
        number(row, "ci_high") - number(row, "ci_low")
    };
    assert!(width("grown") > 1.2 * width("fresh"));

    sandbox.lab(&["run", "grown"]).exits(0).says("Nothing to play");
    assert!(is_sequential(&sandbox, "grown") && !is_sequential(&sandbox, "fresh"));
    assert!(sandbox.read("grown/report.html").contains("sequential intervals"));
    sandbox.lab(&["run", "grown", "--fresh", "--seed", "5", "--no-charts"]).exits(0);
    assert!(!is_sequential(&sandbox, "grown"));
}

#[test]
fn starting_afresh_is_a_second_look_unless_the_seed_or_the_policy_changes() {
    let sandbox = Sandbox::new();
    play(&sandbox, &equals(), "run", &[]).exits(0);
    play(&sandbox, &equals(), "run", &["--fresh"]).exits(0);
    assert!(!is_sequential(&sandbox, "run"));
    play(&sandbox, &equals(), "run", &["--fresh", "--games", "400"]).exits(0).says("second look");
    assert!(is_sequential(&sandbox, "run"));
    play(&sandbox, &equals(), "run", &["--fresh", "--games", "400"]).exits(0);
    assert!(is_sequential(&sandbox, "run"));

    sandbox.lab(&["run", "run", "--out", "again", "--no-charts"]).exits(0);
    assert!(is_sequential(&sandbox, "again"));

    let edited = equals().replace("explore = 1", "explore = 0.999");
    for (run, experiment, seed) in [("edited", edited, "0"), ("reseeded", equals(), "5")] {
        play(&sandbox, &equals(), run, &[]).exits(0);
        play(&sandbox, &experiment, run, &["--fresh", "--games", "400", "--seed", seed]).exits(0);
        assert!(!is_sequential(&sandbox, run));
    }
}

#[test]
fn a_decided_run_grows_at_fixed_size() {
    let sandbox = Sandbox::new();
    let unequal = format!("games = 200\n{SMALL}{}", policies(&["random", "mdp"]));
    play(&sandbox, &unequal, "run", &[]).exits(0);
    play(&sandbox, &unequal, "run", &["--games", "400"]).exits(0);
    assert!(!is_sequential(&sandbox, "run"));
}

#[test]
fn reusing_merging_and_versions_pay_for_it_too() {
    let sandbox = Sandbox::new();
    play(&sandbox, &equals(), "first", &[]).exits(0);
    play(&sandbox, &equals(), "reused", &["--reuse", "first", "--games", "400"]).exits(0);
    play(&sandbox, &equals(), "copied", &["--reuse", "reused", "--games", "400"]).exits(0);
    assert!(is_sequential(&sandbox, "reused") && is_sequential(&sandbox, "copied"));

    for (games, is_second) in [("200", false), ("400", true)] {
        play(&sandbox, &equals(), "shards/1", &["--shard", "1/2", "--games", games]).exits(0);
        play(&sandbox, &equals(), "shards/2", &["--shard", "2/2", "--games", games]).exits(0);
        for out in ["merged", games] {
            sandbox.lab(&["merge", "shards", "--out", out, "--no-charts"]).exits(0);
            assert_eq!(is_sequential(&sandbox, out), is_second, "{out}");
        }
    }

    let version = |explore: f64| format!("games = 200\n{SMALL}{}explore = {explore}", policies(&["greedy"]));
    play(&sandbox, &version(1.0), "versions", &["--next"]).exits(0);
    let first_look = play(&sandbox, &version(0.999), "versions", &["--next"]).exits(0).prints("undecided");
    assert!(!first_look.stdout.contains("sequential"));
    play(&sandbox, &version(0.999), "versions", &["--next", "--games", "400"]).exits(0).prints("sequential");
}

#[test]
#[ignore = "it plays 10,000 runs"]
fn ten_looks_at_equal_policies_give_few_false_verdicts() {
    let sandbox = Sandbox::new();
    let is_fooled = |seed: &u32| {
        (1..=10).any(|step| {
            let [seed, games] = [*seed, 1000 * step].map(|number| number.to_string());
            let flags = ["--seed", &seed, "--games", &games, if step == 1 { "--fresh" } else { "--threads=2" }];
            play(&sandbox, &format!("keep_games = false\n{}", equals()), "run", &flags).exits(0);
            sandbox.rows("run/comparisons.csv")[0]["verdict"] != "undecided"
        })
    };
    let fooled = (0..1000).filter(is_fooled).count();
    println!("{fooled} of 1,000 seeds gave a false verdict");
    assert!(fooled <= 70);
}
