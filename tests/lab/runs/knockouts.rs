//! Who won, and `until = "best"` on the maze.

use super::*;
use crate::support::{copy_folder, in_checkout, number, rows};

const KNOCKOUT: &str = "until = 'best'\ngames = 20_000\n[[suite]]\nname = 'small'\n[[suite]]\nname = 'sample'\n\
    [[policy]]\nkind = 'random'\n[[policy]]\nkind = 'greedy'\n[[policy]]\nname = 'rash'\nkind = 'greedy'\nexplore = 0.6\n";
const FILES: [&str; 4] = ["games.csv", "summary.csv", "comparisons.csv", "ranking.csv"];

/// The rows of `ranking.csv` over all suites.
fn overall(sandbox: &Sandbox, run: &str) -> Vec<Row> {
    sandbox.rows(&format!("{run}/ranking.csv")).into_iter().filter(|row| row["suite"].is_empty()).collect()
}

#[test]
fn a_beaten_policy_stops_playing_and_is_compared_on_the_games_that_both_played() {
    let sandbox = Sandbox::new();
    play(&sandbox, KNOCKOUT, "run", &[]).exits(0).prints("greedy is the best of 3, with 95% confidence.");
    let ranking = overall(&sandbox, "run");
    assert_eq!(Vec::from_iter(ranking.iter().map(|row| &row["status"])), ["best", "beaten", "beaten"]);
    assert!(number(&ranking[2], "games") < number(&ranking[0], "games"));

    let [random, greedy] = ["random", "greedy"].map(|policy| games_of(&sandbox, "run", "small", policy));
    let difference: f64 = greedy.iter().zip(&random).map(|(a, b)| number(a, "queries") - number(b, "queries")).sum();
    let comparison = &sandbox.rows("run/comparisons.csv")[0];
    assert_eq!(number(comparison, "games"), random.len() as f64);
    assert!((number(comparison, "difference") - difference / random.len() as f64).abs() < 1e-3);
}

#[test]
fn a_knockout_has_the_same_bytes_on_any_threads_and_takes_more_games_or_policies() {
    let sandbox = Sandbox::new();
    play(&sandbox, KNOCKOUT, "plain", &["--threads", "1"]).exits(0);
    play(&sandbox, KNOCKOUT, "run", &["--threads", "3", "--games", "30"]).exits(0).prints("no winner yet");
    play(&sandbox, KNOCKOUT, "run", &["--threads", "3"]).exits(0);
    assert_same_files(&sandbox, ["run", "plain"], &FILES);
    play(&sandbox, &format!("{KNOCKOUT}[[policy]]\nkind = 'mdp'"), "run", &[]).exits(0).prints("mdp is the best of 4");
}

#[cfg(unix)]
#[test]
fn a_knockout_that_is_killed_ends_with_the_same_bytes() {
    use rustix::process::Signal;

    use super::interrupts::Running;

    let sandbox = Sandbox::new();
    let close = format!("{KNOCKOUT}[[policy]]\nname = 'twin'\nkind = 'greedy'\nexplore = 0.051\n");
    play(&sandbox, &close, "plain", &[]).exits(0);
    for bytes in [2_000, 300_000, 1_500_000] {
        let has_rows = || {
            sandbox.path("run").read_dir().into_iter().flatten().flatten().any(|file| {
                file.file_name().to_string_lossy().contains("games")
                    && file.metadata().is_ok_and(|file| file.len() > bytes)
            })
        };
        Running::start(&sandbox, &[]).until(has_rows).signal(Signal::KILL);
    }
    play(&sandbox, &close, "run", &[]).exits(0);
    assert_same_files(&sandbox, ["run", "plain"], &FILES);
}

#[test]
fn the_winner_does_not_depend_on_the_baseline_and_every_pair_has_a_verdict() {
    let sandbox = Sandbox::new();
    let fixed = KNOCKOUT.replace("until = 'best'\ngames = 20_000", "games = 1500");
    let headlines = ["random", "rash"].map(|baseline| {
        let printed = play(&sandbox, &format!("baseline = '{baseline}'\n{fixed}"), baseline, &[]).exits(0).stdout;
        printed.lines().find(|line| line.contains("the best of 3")).unwrap().to_owned()
    });
    assert_eq!(headlines[0], headlines[1]);
    assert_same_files(&sandbox, ["random", "rash"], &["ranking.csv"]);
    let pairs = rows(&sandbox.lab(&["compare", "rash", "--all-pairs", "--format", "csv"]).exits(0).stdout);
    assert_eq!(pairs.len(), 6);
    assert!(pairs.iter().all(|pair| number(pair, "games") == 1500.0));
}

#[test]
fn capped_games_never_make_a_winner() {
    let sandbox = Sandbox::new();
    let capped = KNOCKOUT.replace("until = 'best'\ngames = 20_000", "games = 1000\nmax_queries = 20");
    play(&sandbox, &capped, "run", &[]).exits(0).prints("cap_is_score = true");
    assert!(overall(&sandbox, "run").iter().all(|row| row["status"] == "possible"));
    play(&sandbox, &format!("cap_is_score = true\n{capped}"), "run", &[]).exits(0).prints("greedy is the best of 3");
}

#[test]
fn a_stored_knockout_opens() {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/run-knockout"), &sandbox.path("run"));
    sandbox.lab(&["report", "run", "--out", "again"]).exits(0).prints("mdp is the best of 3");
    for summary in sandbox.rows("again/summary.csv") {
        let games = games_of(&sandbox, "run", "small", &summary["policy"]);
        let mean = games.iter().map(|game| number(game, "queries")).sum::<f64>() / games.len() as f64;
        assert!((number(&summary, "mean") - mean).abs() < 1e-3);
    }
}
