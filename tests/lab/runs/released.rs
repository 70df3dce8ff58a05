//! Folders that release 0.1.0 wrote, by `tests/origins/released_runs.sh`.

use super::*;
use crate::support::{LAB, copy_folder, in_checkout, number, rows};

/// The run has `stored` games of `random` on the first suite, and `account` is what resuming it says.
fn assert_goes_on(run: &str, experiment: &str, stored: &str, account: &str) {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/released-runs"), &sandbox.path(""));
    copy_folder(&sandbox.path(run), &sandbox.path("merged"));
    std::os::unix::fs::symlink(LAB, sandbox.path("lab")).unwrap();
    let experiment = sandbox.read(experiment);

    let report = sandbox.lab(&["report", run, "--out", "report", "--chart-size", "200x200", "--format", "csv"]);
    assert_eq!(rows(&report.exits(0).stdout)[0]["games"], stored);
    let game = if run == "sharded" { "5" } else { "1" };
    for policy in ["random", "bot"].into_iter().filter(|policy| experiment.contains(policy)) {
        let replay =
            sandbox.lab(&["replay", run, "--suite", "small", "--policy", policy, "--game", game, "--trust"]).exits(0);
        assert_eq!(replay.stdout.contains("Matches its row"), run != "tallies-only", "{}", replay.stdout);
    }

    sandbox.lab(&["run", run, "--no-charts", "--trust"]).exits(0).says(account);
    assert_as_played(&sandbox, run, &experiment, &[]);

    if run != "sharded" {
        for (folder, shard) in [("merged/shards/1", "1/2"), ("merged/shards/2", "2/2")] {
            play(&sandbox, &experiment, folder, &["--shard", shard]).exits(0);
        }
    }
    sandbox.lab(&["merge", "merged", "--out", "merged", "--no-charts"]).exits(0);
    assert_as_plain_run(&sandbox, "merged", &experiment, &[]);

    play(&sandbox, &experiment, run, &["--games", "14"]).exits(0).says("and kept");
    assert_as_played(&sandbox, run, &experiment, &["--games", "14"]);
}

/// Old tallies lack the cubes of differences. Without rows to count them from, an interval borrows its skewness.
fn assert_as_played(sandbox: &Sandbox, run: &str, experiment: &str, flags: &[&str]) {
    if run != "tallies-only" {
        return assert_as_plain_run(sandbox, run, experiment, flags);
    }
    play(sandbox, experiment, "plain", &[flags, &["--fresh"]].concat()).exits(0);
    assert_same_files(sandbox, [run, "plain"], &["distribution.csv"]);
    for table in ["summary.csv", "comparisons.csv"] {
        let [ours, theirs] = [run, "plain"].map(|run| without_intervals(sandbox, &format!("{run}/{table}")));
        assert_eq!(ours, theirs);
    }
}

fn without_intervals(sandbox: &Sandbox, table: &str) -> Vec<Row> {
    let parts = ["_low", "_high", "p_value", "p_holm", "games_to_decide", "sequential"];
    let mut rows = sandbox.rows(table);
    for row in &mut rows {
        row.retain(|column, _| !parts.iter().any(|part| column.contains(part)));
    }
    rows
}

#[test]
fn a_finished_run_goes_on() {
    assert_goes_on("finished", "plain.toml", "12", "Nothing to play");
}

#[test]
fn a_killed_run_goes_on_with_its_early_results() {
    assert_goes_on("killed", "bot.toml", "3", "Played 43 games and kept 29");
}

#[test]
fn a_run_killed_while_it_grew_goes_on() {
    assert_goes_on("killed-while-growing", "bot.toml", "12", "Played 21 games and kept 51");
}

#[test]
fn shards_and_their_partial_merge_go_on() {
    assert_goes_on("sharded", "plain.toml", "4", "Played 32 games and kept 16");
}

#[test]
fn a_run_of_tallies_only_goes_on() {
    assert_goes_on("tallies-only", "tallies.toml", "12", "Nothing to play");
}

#[test]
fn a_run_with_the_released_luck_values_opens_but_does_not_grow() {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/released-runs"), &sandbox.path(""));
    let games = sandbox.read("luck/games.csv");
    sandbox.lab(&["run", "luck", "--no-charts"]).exits(0).says("Nothing to play");
    let adjusted = |row: &Row| number(row, "score") + number(row, "luck");
    let mean = sandbox.rows("luck/games.csv").iter().map(adjusted).sum::<f64>() / 6.0;
    assert!((number(&sandbox.rows("luck/summary.csv")[0], "adjusted_mean") - mean).abs() < 1e-9);
    sandbox.lab(&["run", "luck", "--games", "14"]).exits(2).says("luck by revision 1").says("use lab 0.1.0");
    assert_eq!(sandbox.read("luck/games.csv"), games);
}

#[test]
fn a_run_with_a_bot_goes_on() {
    assert_goes_on("bot", "bot.toml", "12", "Nothing to play");
}

/// Release 0.2.0 wrote this one, by `tests/origins/released_versions.sh`.
#[test]
fn a_folder_of_versions_keeps_its_history_and_verdicts() {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/released-versions"), &sandbox.path(""));
    let tables =
        || ["r/versions.csv", "r/v2/versus.csv", "r/v3/versus.csv"].map(|name| without_intervals(&sandbox, name));
    let released = tables();
    let next = ["run", "x.toml", "--next", "--out", "r", "--games", "12", "--no-charts"];
    sandbox.lab(&next).exits(0).says("Nothing has changed since v3");
    assert_eq!(tables(), released);

    sandbox.write("x.toml", sandbox.read("x.toml") + "toll = 5");
    sandbox.lab(&next).exits(0).says("This is v4").prints("12 games against v3");
}
