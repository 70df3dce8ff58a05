//! However its games come together, a run of commands has the same results.

use super::*;
use crate::support::{copy_folder, in_checkout, number};

fn sweep(top: &str, levels: &str) -> String {
    format!("goal = 'max'\n{top}\n{}params = {{ level = {levels} }}\n", policy("a", &noisy("{level}")))
}

#[track_caller]
fn assert_same(sandbox: &Sandbox, [one, other]: [&str; 2]) {
    assert_eq!(games(sandbox, one), games(sandbox, other));
    for table in ["summary.csv", "comparisons.csv", "ranking.csv"] {
        assert_eq!(sandbox.read(&format!("{one}/{table}")), sandbox.read(&format!("{other}/{table}")), "{table}");
    }
}

#[test]
fn growing_reusing_and_merging_give_the_results_of_one_go() {
    let sandbox = Sandbox::new();
    let whole = sweep("games = 90", "[1, 100]");
    play(&sandbox, &whole, "plain", &[]).exits(0);

    play(&sandbox, &sweep("games = 40", "[1, 100]"), "grown", &[]).exits(0);
    play(&sandbox, &whole, "grown", &[]).exits(0).says("kept 80");
    assert_same(&sandbox, ["plain", "grown"]);

    play(&sandbox, &whole, "reused", &["--reuse", "plain"]).exits(0);
    assert_same(&sandbox, ["plain", "reused"]);

    for (out, shard) in [("first", "1/2"), ("second", "2/2")] {
        play(&sandbox, &whole, out, &["--shard", shard]).exits(0);
    }
    sandbox.lab(&["merge", "first", "second", "--out", "sharded", "--no-charts"]).exits(0);
    assert_same(&sandbox, ["plain", "sharded"]);
}

#[test]
fn a_knockout_is_the_same_on_any_threads_and_when_it_is_given_more_games() {
    let sandbox = Sandbox::new();
    let knockout = sweep("until = 'best'\ngames = 3000", "[-60, 2, 30, 45]");
    play(&sandbox, &knockout, "one", &["--threads", "1"]).exits(0).prints("a[level=45] is the best of 4");
    play(&sandbox, &knockout, "two", &["--threads", "2", "--games", "25"]).exits(0).prints("no winner yet");
    play(&sandbox, &knockout, "two", &["--threads", "2"]).exits(0);
    assert_same(&sandbox, ["one", "two"]);
    let played = Vec::from_iter(sandbox.rows("one/ranking.csv").iter().map(|row| number(row, "games")));
    assert!(played[3] < played[0] && played[0] == played[1], "{played:?}");
}

#[test]
fn the_games_of_an_edited_program_are_not_built_on() {
    let sandbox = Sandbox::new();
    let experiment = format!("goal = 'max'\ngames = 20\n{}", policy("a", "sh solve.sh {seed}"));
    sandbox.write("solve.sh", "echo $1");
    play(&sandbox, &experiment, "r", &[]).exits(0);
    sandbox.write("solve.sh", "echo -$1");
    play(&sandbox, &experiment, "r", &["--games", "30"]).exits(2).says("solve.sh");
}

#[test]
fn a_stored_knockout_of_commands_opens() {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/run-of-commands"), &sandbox.path("r"));
    sandbox.lab(&["report", "r", "--out", "again"]).exits(0);
    let rows = games(&sandbox, "r");
    for summary in sandbox.rows("again/summary.csv") {
        let scores = Vec::from_iter(
            column(&rows, &summary["policy"], "score").iter().map(|score| score.parse::<f64>().unwrap()),
        );
        assert!((number(&summary, "mean") - scores.iter().sum::<f64>() / scores.len() as f64).abs() < 1e-4);
    }
    assert_eq!(ranking(&sandbox, "again"), ["high best", "middle beaten", "low beaten"]);
}
