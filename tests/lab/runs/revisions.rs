//! Runs of a revision that the lab no longer plays. Release 0.1.0 wrote them, by `tests/origins/first_revision.sh`.

use super::*;
use crate::support::{copy_folder, in_checkout, number, rows};

/// With the released run, and its experiment.
fn released() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/first-revision"), &sandbox.path(""));
    let experiment = sandbox.read("planners.toml");
    (sandbox, experiment)
}

/// Holds each mean of a summary to the stored rows.
fn assert_has_stored_means(sandbox: &Sandbox, summary: &[Row]) {
    assert_eq!(summary.len(), 20);
    for row in summary {
        let games = games_of(sandbox, "run", &row["suite"], &row["policy"]);
        let mean = games.iter().map(|game| number(game, "score")).sum::<f64>() / games.len() as f64;
        assert!((number(row, "mean") - mean).abs() < 1e-9, "{row:?}");
    }
}

#[test]
fn a_released_run_is_reported_compared_and_opened_with_its_own_figures_and_release() {
    let (sandbox, _) = released();
    let games = sandbox.read("run/games.csv");
    let report = sandbox.lab(&["report", "run", "--out", "report", "--chart-size", "200x200", "--format", "csv"]);
    assert_has_stored_means(&sandbox, &rows(&report.exits(0).stdout));
    assert_eq!(rows(&sandbox.lab(&["compare", "run", "--format", "csv"]).exits(0).stdout).len(), 16);

    sandbox.lab(&["run", "run"]).exits(0).says("Nothing to play");
    assert_has_stored_means(&sandbox, &sandbox.rows("run/summary.csv"));
    assert_eq!(sandbox.read("run/games.csv"), games);
    let page = sandbox.read("run/report.html");
    assert!(page.contains("lab 0.1.0") && !page.contains(&format!("lab {}", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn released_shards_merge() {
    let (sandbox, _) = released();
    // Both games of each suite are the first shard's, so the whole run is that shard.
    copy_folder(&sandbox.path("run"), &sandbox.path("sharded/shards/1-of-2"));
    let mut first = manifest(&sandbox, "run");
    first["shard"] = "1/2".into();
    sandbox.write("sharded/shards/1-of-2/manifest.json", first.to_string());
    sandbox.lab(&["merge", "sharded", "--out", "sharded", "--no-charts"]).exits(0);
    assert_same_files(&sandbox, ["sharded", "run"], &["games.csv"]);
    assert_has_stored_means(&sandbox, &sandbox.rows("sharded/summary.csv"));
    assert_eq!(manifest(&sandbox, "sharded")["lab_version"], "0.1.0");
}

#[test]
fn more_games_of_a_released_revision_are_refused_with_ways_on_that_work() {
    let (sandbox, experiment) = released();
    let games = sandbox.read("run/games.csv");
    sandbox.lab(&["run", "run", "--games", "3"]).exits(2).says("use lab 0.1.0").says("`--out`");
    play(&sandbox, &experiment, "run", &[]).exits(2).says("lab 0.1.0").says("--out NEW_FOLDER --reuse run");
    sandbox
        .lab(&["replay", "run", "--suite", "scattered[size=10]", "--policy", "mdp", "--game", "1"])
        .exits(2)
        .says("lab 0.1.0");
    assert_eq!(sandbox.read("run/games.csv"), games);

    play(&sandbox, &experiment, "new", &["--reuse", "run"]).exits(0).says("Played 40 games");
    assert_as_plain_run(&sandbox, "new", &experiment, &[]);
    sandbox.lab(&["compare", "new", "run"]).exits(0).says("measures luck by revision 2").says("of revision 1 in");
}

#[test]
fn a_released_policy_is_refused_for_its_games_even_without_luck() {
    let (sandbox, experiment) = released();
    let mut stored = manifest(&sandbox, "run");
    stored["luck"]["revision"] = 2.into();
    sandbox.write("run/manifest.json", stored.to_string());
    play(&sandbox, &experiment, "run", &[]).exits(2).says("policy `mdp`: its games are of revision 1");
    sandbox.lab(&["run", "run", "--games", "3"]).exits(2).says("use lab 0.1.0");
}

#[test]
fn a_new_shard_does_not_merge_with_released_ones() {
    let (sandbox, experiment) = released();
    play(&sandbox, &experiment, "sharded/shards/1-of-2", &["--shard", "1/2"]).exits(0);
    let merge = ["merge", "sharded", "--out", "merged", "--no-charts"];
    sandbox.lab(&merge).exits(2).says("luck by another method").says("play both anew from one experiment file");
    play(&sandbox, &experiment, "sharded/shards/2-of-2", &["--shard", "2/2", "--fresh"]).exits(0);
    sandbox.lab(&merge).exits(0);
}

#[test]
fn the_revision_key_is_gone() {
    let experiment = "games = 2\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'mdp'\nrevision = 1\n";
    play(&Sandbox::new(), experiment, "run", &[]).exits(2).says("no key `revision`; remove it");
    Sandbox::new().lab(&["bot", "--policy", "mdp", "--set", "revision=1"]).exits(2).says("`revision`; remove it");
}
