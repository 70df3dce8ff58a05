use std::fs;

use super::*;

fn played(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 60\nmax_queries = 2000", settings, CORNER, "repeats = 3", RANDOM_AND_FIXED]);
    sandbox
}

#[test]
fn a_moved_folder_gives_the_same_tables_with_or_without_its_games() {
    for settings in ["luck = true", "keep_games = false"] {
        let sandbox = played(settings);
        let tables = TABLES.map(|table| sandbox.read(&format!("run/{table}")));
        fs::rename(sandbox.path("run"), sandbox.path("moved")).unwrap();
        fs::remove_file(sandbox.path("experiment.toml")).unwrap();
        TABLES.iter().for_each(|table| fs::remove_file(sandbox.path("moved").join(table)).unwrap());
        draw(&sandbox, "moved", &[]);
        assert_eq!(TABLES.map(|table| sandbox.read(&format!("moved/{table}"))), tables);
    }
}

#[test]
fn the_tallies_serve_where_the_games_were_deleted() {
    let sandbox = played("");
    fs::remove_file(sandbox.path("run/games.csv")).unwrap();
    draw(&sandbox, "run", &["--out", "new"]).says("has no games.csv");
    assert_eq!(sandbox.read("new/summary.csv"), sandbox.read("run/summary.csv"));
}

#[test]
fn a_damaged_row_is_reported_with_its_line_and_nothing_is_rewritten() {
    let sandbox = played("");
    let games = sandbox.read("run/games.csv");
    let mut lines: Vec<&str> = games.lines().collect();
    lines[41] = "corner,random,20,6,3,won,many";
    sandbox.write("run/games.csv", lines.join("\n"));
    sandbox.lab(&["report", "run"]).exits(2).says("games.csv, line 42");
    assert!(!sandbox.path("run/report.html").exists());
}

#[test]
fn sound_rows_that_are_not_the_runs_own_are_refused() {
    let (sandbox, other) = (played(""), played("seed = 1"));
    sandbox.write("run/games.csv", other.read("run/games.csv"));
    sandbox.lab(&["report", "run"]).exits(2).says("games.csv");
}

#[test]
fn a_selection_goes_elsewhere_and_leaves_the_original() {
    let sandbox = played("");
    let original = sandbox.read("run/comparisons.csv");
    for flags in [&["--baseline", "fixed"][..], &["--suite", "corner"], &["--policy", "fixed", "--out", "./run/"]] {
        sandbox.lab(&[&["report", "run"], flags].concat()).exits(2).says("give `--out` another folder");
    }
    draw(&sandbox, "run", &["--baseline", "fixed", "--out", "turned"]);
    let (before, after) = (&sandbox.rows("run/comparisons.csv")[0], &sandbox.rows("turned/comparisons.csv")[0]);
    assert_figure(after, "difference", -number(before, "difference"));
    assert_eq!([&after["policy"], &after["verdict"], &after["fewer"]], ["random", "worse", &before["more"]]);
    assert_eq!(sandbox.read("run/comparisons.csv"), original);
    sandbox.lab(&["report", "run", "--out", "x", "--policy", "fixd"]).exits(2).says("did you mean `fixed`?");
}

#[test]
fn a_run_of_another_release_keeps_its_report() {
    let sandbox = played("");
    let mut manifest: serde_json::Value = serde_json::from_str(&sandbox.read("run/manifest.json")).unwrap();
    manifest["lab_version"] = "0.0.1".into();
    sandbox.write("run/manifest.json", manifest.to_string());
    sandbox.lab(&["report", "run"]).exits(2).says("lab 0.0.1").says("--out");
    draw(&sandbox, "run", &["--out", "new"]);
}

#[test]
fn only_an_earlier_report_is_ever_replaced() {
    let sandbox = played("");
    sandbox.write("mine/summary.csv", "my own\n");
    sandbox.lab(&["report", "run", "--out", "mine"]).exits(2).says("not from a report");
    assert_eq!(sandbox.read("mine/summary.csv"), "my own\n");

    draw(&sandbox, "run", &["--out", "paper"]);
    sandbox.write("paper/charts/mine.svg", "");
    sandbox.write("paper/outside.svg", "");
    sandbox.write("paper/charts/index.csv", sandbox.read("paper/charts/index.csv") + "../outside.svg,cdf,corner\n");
    draw(&sandbox, "run", &["--out", "paper", "--policy", "random"]);
    let files = ["charts/mine.svg", "outside.svg", "charts/ratios-corner.svg"];
    assert_eq!(files.map(|file| sandbox.path("paper").join(file).exists()), [true, true, false]);
}
