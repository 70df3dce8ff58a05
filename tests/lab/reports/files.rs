//! The lab replaces or removes only what it wrote, and only when that has become untrue.

use std::collections::BTreeMap;
use std::fs;

use super::*;

const TUNABLE: &str = "[[policy]]\nkind = 'greedy'\nexplore = { from = 0.1, to = 1, start = 0.9 }";

/// A run in `run`, with its page and with small charts in every format.
fn reported() -> Sandbox {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 40", CORNER, RANDOM_AND_FIXED]);
    draw(&sandbox, "run", &["--pdf"]);
    sandbox
}

fn run(sandbox: &Sandbox, flags: &[&str]) -> Output {
    sandbox.lab(&[&["run", "experiment.toml", "--out", "run"], flags].concat()).exits(0)
}

fn tune(sandbox: &Sandbox, games: &str, flags: &[&str]) -> Output {
    sandbox.write("tune.toml", ["games = 20", CORNER, TUNABLE].join("\n"));
    sandbox.lab(&[&["tune", "tune.toml", "--out", "tuned", "--games", games], flags].concat()).exits(0)
}

/// The content of each file directly in a folder, but for the hidden ones.
fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(sandbox.path(folder)).unwrap().map(Result::unwrap);
    let files = files.filter_map(|file| Some((file.file_name().into_string().ok()?, fs::read(file.path()).ok()?)));
    files.filter(|(name, _)| !name.starts_with('.')).collect()
}

fn edit(sandbox: &Sandbox, file: &str) -> String {
    sandbox.write(file, sandbox.read(file) + "# My own words\n");
    sandbox.read(file)
}

/// Leaves the folders as the releases before 0.3.0 did.
fn remove_records(sandbox: &Sandbox, folders: &[&str]) {
    for file in folders.iter().flat_map(|folder| fs::read_dir(sandbox.path(folder)).unwrap()) {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            fs::remove_file(path).unwrap();
        }
    }
}

#[test]
fn a_report_stays_until_the_games_change() {
    for has_records in [true, false] {
        let sandbox = reported();
        if !has_records {
            remove_records(&sandbox, &["run", "run/charts"]);
        }
        let before = ["run", "run/charts"].map(|folder| contents(&sandbox, folder));
        run(&sandbox, &["--no-charts"]).says("Nothing to play");
        assert!(["run", "run/charts"].map(|folder| contents(&sandbox, folder)) == before);
        run(&sandbox, &["--no-charts", "--games", "50"]);
        assert!(!sandbox.path("run/report.html").exists() && !sandbox.path("run/charts").exists());
        assert_eq!(column(&sandbox.rows("run/summary.csv"), "games"), ["50", "50"]);
    }
}

#[test]
fn a_run_with_nothing_to_play_keeps_what_lab_report_added_and_draws_what_is_missing() {
    let sandbox = reported();
    draw(&sandbox, "run", &["--pdf", "--within", "9"]);
    let charts = contents(&sandbox, "run/charts");
    run(&sandbox, &[]);
    assert!(contents(&sandbox, "run/charts") == charts && sandbox.path("run/within.csv").exists());
    fs::remove_file(sandbox.path("run/charts/cdf-corner.png")).unwrap();
    run(&sandbox, &[]);
    assert!(contents(&sandbox, "run/charts").keys().eq(charts.keys()));
}

#[test]
fn a_file_of_the_users_stays_and_the_current_one_goes_beside_it() {
    let sandbox = reported();
    sandbox.write("run/report.html", "mine");
    let [summary, chart] = ["run/summary.csv", "run/charts/cdf-corner.svg"].map(|file| edit(&sandbox, file));
    sandbox.write("run/timing.csv", sandbox.read("run/timing.csv").replace('\n', "\r\n"));
    for flags in [&["--no-charts"][..], &["--no-charts", "--fresh"]] {
        assert!(!run(&sandbox, flags).stderr.contains(".new."));
    }
    run(&sandbox, &["--no-charts", "--games", "50"]).says("summary.new.csv");
    draw(&sandbox, "run", &[]).says("report.new.html").says("cdf-corner.new.svg");
    let kept = ["run/report.html", "run/summary.csv", "run/charts/cdf-corner.svg"].map(|file| sandbox.read(file));
    assert_eq!(kept, ["mine", &summary, &chart]);
    for table in ["run/summary.new.csv", "run/timing.csv"] {
        assert_eq!(column(&sandbox.rows(table), "games"), ["50", "50"]);
    }

    fs::remove_file(sandbox.path("run/summary.csv")).unwrap();
    run(&sandbox, &["--no-charts", "--games", "50"]);
    assert!(sandbox.path("run/summary.csv").exists() && !sandbox.path("run/summary.new.csv").exists());
}

#[test]
fn a_search_keeps_its_page_and_an_edited_best_toml() {
    let sandbox = Sandbox::new();
    tune(&sandbox, "400", &[]);
    let best = edit(&sandbox, "tuned/best.toml");
    let before = ["tuned", "tuned/charts"].map(|folder| contents(&sandbox, folder));
    tune(&sandbox, "400", &["--no-charts"]).says("Nothing to search");
    assert!(["tuned", "tuned/charts"].map(|folder| contents(&sandbox, folder)) == before);

    remove_records(&sandbox, &["tuned", "tuned/charts"]);
    tune(&sandbox, "900", &["--no-charts"]).says("best.new.toml");
    assert!(sandbox.read("tuned/best.toml") == best && !sandbox.path("tuned/tuning.html").exists());
    sandbox.lab(&["run", "tuned/best.new.toml", "--no-charts"]).exits(0);
    tune(&sandbox, "900", &[]);
    assert!(sandbox.read("tuned/tuning.html").contains("lab run best.new.toml"));
}

#[test]
fn a_fresh_start_removes_what_described_the_discarded_games() {
    for has_records in [true, false] {
        let sandbox = Sandbox::new();
        play(&sandbox, "run", &["games = 20", CORNER, RANDOM_AND_FIXED]);
        sandbox.lab(&["explain", "run", "--policy", "random"]).exits(0);
        sandbox.lab(&["compare", "run", "--by", "finish"]).exits(0);
        if !has_records {
            remove_records(&sandbox, &["run/explain-random", "run/explain-random/charts", "run/by-finish"]);
        }
        sandbox.write("run/explain-random/notes.txt", "mine");
        sandbox.write("run/by-hand/index.csv", "mine");
        run(&sandbox, &["--no-charts", "--fresh", "--seed", "9"]);
        assert_eq!(fs::read_dir(sandbox.path("run/explain-random")).unwrap().count(), 1);
        assert!(!sandbox.path("run/by-finish").exists() && sandbox.read("run/by-hand/index.csv") == "mine");
    }
}

#[test]
fn charts_by_group_stay_until_the_games_change() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 20", CORNER, RANDOM_AND_FIXED]);
    let are_kept_by = |args: &[&str]| {
        sandbox.lab(&["compare", "run", "--by", "finish"]).exits(0);
        sandbox.lab(&[args, &["--out", "run", "--no-charts"]].concat()).exits(0);
        sandbox.path("run/by-finish").exists()
    };
    assert!(are_kept_by(&["run", "experiment.toml"]));
    assert!(!are_kept_by(&["run", "experiment.toml", "--games", "30"]));
    sandbox.lab(&["run", "experiment.toml", "--games", "40", "--shard", "1/1", "--out", "all", "--no-charts"]).exits(0);
    assert!(!are_kept_by(&["merge", "all"]));
    assert!(are_kept_by(&["merge", "all"]));
}

#[cfg(unix)]
#[test]
fn a_retry_keeps_edited_notes_and_removes_what_it_makes_untrue() {
    let sandbox = Sandbox::new();
    let script = format!("test -e .mended && exec \"{}\" bot --policy greedy", crate::support::LAB);
    let bot = format!("[[policy]]\nname = 'bot'\nkind = 'external'\ncommand = ['sh', '-c', '{script}']");
    sandbox.write("x.toml", ["games = 3", CORNER, RANDOM_AND_FIXED, &bot].join("\n"));
    let retry = || sandbox.lab(&["run", "x.toml", "--out", "run", "--no-charts", "--retry-failed"]);
    retry().exits(3);
    let edited = edit(&sandbox, "run/failures/bot.corner.game-1.txt");
    retry().exits(3);
    assert!(sandbox.read("run/failures/bot.corner.game-1.new.txt").contains("outcome: crashed"));

    sandbox.lab(&["compare", "run", "--by", "finish"]).exits(0);
    sandbox.write(".mended", "");
    retry().exits(0);
    assert_eq!(contents(&sandbox, "run/failures"), [("bot.corner.game-1.txt".to_owned(), edited.into_bytes())].into());
    assert!(!sandbox.path("run/by-finish").exists());
}

#[test]
fn a_replay_replaces_only_a_replay() {
    let sandbox = reported();
    let replay =
        |file| sandbox.lab(&["replay", "run", "--suite", "corner", "--policy", "fixed", "--worst", "--html", file]);
    for file in ["run/games.csv", "experiment.toml", "run/report.html"] {
        let before = sandbox.read(file);
        replay(file).exits(2).says("give `--html` another name");
        assert!(sandbox.read(file) == before);
    }
    sandbox.write("game.html", "");
    replay("game.html").exits(0);
    replay("game.html").exits(0);
    let page = sandbox.read("game.html");
    for edited in [page.replace("<body>", "<body>My words"), page + "My words"] {
        sandbox.write("game.html", &edited);
        replay("game.html").exits(2).says("give `--html` another name");
        assert!(sandbox.read("game.html") == edited);
    }
}

#[test]
fn a_check_keeps_another_table_of_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("out/screw/checks.csv", "mine");
    let printed = sandbox.lab(&["check", "screw", "--out", "out", "--format", "csv"]).exits(0).says("checks.new.csv");
    assert_eq!(sandbox.read("out/screw/checks.csv"), "mine");
    assert_eq!(sandbox.read("out/screw/checks.new.csv"), printed.stdout);
}

#[test]
fn the_chart_of_one_board_outlasts_that_of_the_next() {
    let sandbox = Sandbox::new();
    for board in ["a.maze", "b.maze", "b.maze"] {
        sandbox.write(board, "3 ... .#. ... 1 1 3 3");
        sandbox.lab(&["solve", board, "--distribution", "--max-queries", "5", "--out", "out"]).exits(0);
    }
    assert_eq!((sandbox.rows("out/index.csv").len(), contents(&sandbox, "out").len()), (4, 5));
}

#[test]
fn a_stored_record_is_read_and_reaches_no_other_folder() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 5", CORNER, RANDOM_AND_FIXED]);
    // The record lists these three files as empty, and ends in a torn line.
    let record = fs::read_to_string(crate::support::in_checkout("tests/fixtures/outputs-format-1.jsonl")).unwrap();
    sandbox.write("run/.lab-report.jsonl", &record);
    let files = ["run/report.html", "run/overall.csv", "outside.csv"];
    files.iter().for_each(|file| sandbox.write(file, ""));
    run(&sandbox, &["--no-charts"]);
    assert_eq!(files.map(|file| sandbox.path(file).exists()), [false, false, true]);
    sandbox.write("run/.lab-report.jsonl", record.replace("\"format\":1", "\"format\":2"));
    sandbox.lab(&["report", "run"]).exits(2).says("newer release");
}
