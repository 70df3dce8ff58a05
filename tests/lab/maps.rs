//! `lab map`.

use crate::support::{Output, Row, Sandbox, number, rows};

const COLUMNS: &str = "row,column,mean,ci_low,ci_high,exact,coin,die_if_first_face,die_if_second_face";
/// The finish is in the centre, and the piece in the far corner, where a map does not look for it.
const EMPTY: &str = "3 ... ... ... 2 2 3 3";

fn with_board(board: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.maze", board);
    sandbox
}

fn map(sandbox: &Sandbox, policy: &str, flags: &[&str]) -> Output {
    sandbox.lab(&[&["map", "a.maze", "--policy", policy, "--format", "csv"], flags].concat())
}

fn choice(row: &Row) -> [&str; 3] {
    ["coin", "die_if_first_face", "die_if_second_face"].map(|column| row[column].as_str())
}

/// An interval is about four standard errors wide.
fn agrees(row: &Row, [mean, low, high]: [&str; 3], exact: f64) -> bool {
    (number(row, mean) - exact).abs() <= number(row, high) - number(row, low)
}

#[test]
fn means_and_differences_agree_with_the_exact_values() {
    let sandbox = with_board(EMPTY);
    let output = map(&sandbox, "optimal", &["--versus", "random", "--games", "400"]).exits(0);
    let cells = rows(&output.stdout);
    assert!(output.stdout.starts_with(COLUMNS) && cells.len() == 9);
    // These are the values of a corner by the Storm model checker.
    assert!((number(&cells[0], "exact") - 26.639_200_97).abs() < 1e-6);
    assert!((number(&cells[0], "versus_exact") - 90.818_006_31).abs() < 1e-6);
    for cell in &cells {
        let difference = number(cell, "exact") - number(cell, "versus_exact");
        assert!(agrees(cell, ["mean", "ci_low", "ci_high"], number(cell, "exact")), "{cell:?}");
        assert!(agrees(cell, ["difference", "difference_low", "difference_high"], difference), "{cell:?}");
    }
    assert_eq!((cells[4]["mean"].as_str(), choice(&cells[4])), ("0", [""; 3]));
    assert_eq!([&cells[0]["coin"], &cells[0]["versus_coin"]], ["COIN2", "varies"]);
    assert!(sandbox.read("results/map/a_optimal_versus_random.svg").contains("Exact values."));
}

#[test]
fn the_files_are_the_same_on_any_threads_and_spare_other_files() {
    let sandbox = with_board("6 ...... .#.... ...... ....#. ...... ...... 1 3 6 6");
    let [one, three] = ["1", "3"].map(|threads| {
        let stdout = map(&sandbox, "greedy", &["--games", "4", "--threads", threads, "--out", threads]).exits(0).stdout;
        let files = ["csv", "svg", "png"].map(|end| std::fs::read(sandbox.path(&format!("{threads}/a_greedy.{end}"))));
        (stdout, files.map(Result::unwrap))
    });
    assert!(one == three && one.0.as_bytes() == one.1[0]);
    assert!(
        one.0.starts_with(&format!("{COLUMNS}\n")) && rows(&one.0).len() == 34 && rows(&one.0)[0]["exact"].is_empty()
    );

    sandbox.write("1/a_greedy.svg", "my edit");
    map(&sandbox, "greedy", &["--games", "4", "--seed", "1", "--out", "1"]).exits(0).says("a_greedy.new.svg");
    assert!(sandbox.read("1/a_greedy.svg") == "my edit" && sandbox.read("1/a_greedy.csv") != one.0);
}

#[test]
fn an_experiment_gives_the_policy_and_the_cap_and_one_game_shows_both_dice() {
    let sandbox = with_board(EMPTY);
    let policy = "{ name = '<b>', kind = 'fixed', coin = 'COIN2', die = 'DICE2' }";
    sandbox.write("x.toml", format!("max_queries = 7\nsuite = [{{ name = 'small' }}]\npolicy = [{policy}]"));
    let output = map(&sandbox, "<b>", &["--experiment", "x.toml", "--games", "1"]).exits(0);
    for cell in rows(&output.says("did not win 8 of 8 games").stdout).iter().filter(|cell| cell["mean"] != "0") {
        assert_eq!(["mean", "ci_low", "exact", "unwon"].map(|column| cell[column].as_str()), ["7", "", "inf", "1"]);
        assert_eq!(choice(cell), ["COIN2", "DICE2", "DICE2"]);
    }
}

#[test]
fn wrong_input_gets_a_remedy() {
    let sandbox = with_board(EMPTY);
    map(&sandbox, "mine", &[]).exits(2).says("`--experiment`");
    map(&sandbox, "random", &["--games", "0"]).exits(2).says("from 1");
    map(&sandbox, "random", &["--games", "2", "--out", "a.maze"]).exits(1).prints(COLUMNS).says("another folder");
    map(&with_board("3 ### #.# ### 2 2 2 2"), "random", &[]).exits(2).says("only free cell");
    let large = with_board("6 ...... ...... ...... ...... ...... ...... 1 3 6 6");
    map(&large, "optimal", &[]).exits(2).says("too large to solve");
}

#[cfg(unix)]
#[test]
fn a_bot_has_the_map_of_the_policy_that_it_plays_and_its_failures_are_told() {
    use crate::bots::external;
    use crate::support::LAB;

    let sandbox = with_board("3 .#. ... ... 1 1 3 3");
    let bots = [
        external("bot", &[LAB, "bot", "--persistent", "--policy", "optimal"]) + "persistent = true\ntimeout = 600\n",
        external("crasher", &["sh", "-c", "exit 1"]),
        external("sleeper", &["sleep", "60"]) + "timeout = 0.01\n",
    ];
    sandbox.write("x.toml", format!("suite = [{{ name = 'small' }}]\n{}", bots.concat()));
    let flags = ["--experiment", "x.toml", "--games", "3"];
    for cell in rows(&map(&sandbox, "bot", &[&flags[..], &["--versus", "optimal"]].concat()).exits(0).stdout) {
        let rivals =
            ["coin", "die_if_first_face", "die_if_second_face"].map(|it| cell[&format!("versus_{it}")].as_str());
        assert_eq!((cell["difference"].as_str(), choice(&cell)), ("0", rivals));
    }
    map(&sandbox, "crasher", &flags).exits(3).says("failed a game from (").says("did not win 21 of 21 games");
    map(&sandbox, "sleeper", &flags).exits(1).says("given up");
}

#[test]
fn the_library_maps_a_function() {
    use std::ops::ControlFlow::Continue;

    use maze_lab::{BatchPolicy, Decision, Lab, MapOptions};

    let dicey =
        BatchPolicy::new("dicey", |_, rngs| Continue(rngs.iter_mut().map(|rng| Decision::ALL[rng.below(8)]).collect()));
    let mut options = MapOptions::default();
    options.games = Some(100);
    let lab = Lab::new().with_batch_policy(dicey.version("2"));
    let found = lab.map(with_board(EMPTY).path("a.maze"), "dicey", options, |_, _| Continue(())).unwrap();
    assert!(agrees(&rows(&found.csv())[0], ["mean", "ci_low", "ci_high"], 90.818_006_31));
}
