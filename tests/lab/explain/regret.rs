//! The figures, against solved values and against each other.

use maze_lab::{Action, Coin, Die, Lab, Maze, Policy, PolicyKind, Rng};

use super::{CENTRE, OPTIMUM, RANDOM, TINY, explain, export, played, summary};
use crate::bots::games_of;
use crate::support::{Row, Sandbox, number, rows};

fn total(rows: &[Row], column: &str) -> f64 {
    rows.iter().map(|row| number(row, column)).sum()
}

/// Each game's queries, with their exact regret and luck.
fn assessed_games(sandbox: &Sandbox, suite: &str, policy: &str) -> Vec<Vec<Row>> {
    let queries =
        rows(&export(sandbox, suite, &["--queries", "--policy", policy, "--against", "optimal"]).exits(0).stdout);
    queries.chunk_by(|a, b| a["game"] == b["game"]).map(<[Row]>::to_vec).collect()
}

#[test]
fn each_won_game_is_the_optimum_plus_its_regret_less_its_luck() {
    let sandbox = played("games = 25\nluck = true", &[CENTRE], &["random", "greedy", "mdp"]);
    for policy in ["random", "greedy", "mdp"] {
        let (games, stored) = (assessed_games(&sandbox, "centre", policy), games_of(&sandbox, "run", policy));
        assert_eq!(games.len(), 25);
        for (queries, row) in games.iter().zip(&stored) {
            let (regret, luck) = (total(queries, "regret"), total(queries, "luck"));
            assert!((number(row, "queries") - (OPTIMUM + regret - luck)).abs() < 1e-3, "{row:?}");
            assert!((number(row, "luck") - luck).abs() < 1e-3, "{row:?}");
        }
        let found = summary(&sandbox, policy, &[]);
        let [mean, reference, regret, luck] = ["mean", "reference", "regret", "luck"].map(|it| number(&found, it));
        assert_eq!((&found["against"][..], mean), ("optimal", total(&stored, "queries") / 25.0));
        assert!((reference - OPTIMUM).abs() < 1e-5 && (mean - (reference + regret - luck)).abs() < 1e-3, "{found:?}");

        let situations = sandbox.rows("out/situations.csv");
        assert_eq!(total(&situations, "decisions"), 2.0 * total(&stored, "queries"));
        assert!(
            (total(&situations, "regret") - regret).abs() < 1e-9 && (total(&situations, "share") - 1.0).abs() < 1e-9
        );
        assert!(situations.is_sorted_by(|a, b| number(a, "regret") >= number(b, "regret")));
    }
}

#[test]
fn optimal_has_no_regret_and_that_of_random_is_the_gap_between_the_solved_values() {
    let sandbox = played("games = 4000", &[CENTRE], &["optimal", "random"]);
    let optimal = summary(&sandbox, "optimal", &[]);
    assert_eq!([&optimal["games"], &optimal["regret"]], ["1000", "0"]);
    assert!(sandbox.rows("out/mistakes.csv").is_empty());
    explain(&sandbox, "optimal", &["--games", "5"]).exits(0).prints("optimal makes no mistake in 5 games.");
    let random = summary(&sandbox, "random", &["--games", "4000"]);
    let error = number(&random, "regret_se");
    assert!((number(&random, "regret") - (RANDOM - OPTIMUM)).abs() < 4.0 * error && error < 1.5, "{random:?}");
}

#[test]
fn with_repeats_the_board_is_the_unit_of_the_standard_error() {
    let sandbox = played("games = 60", &[TINY], &["greedy"]);
    let games = assessed_games(&sandbox, "tiny", "greedy");
    let boards = Vec::from_iter(games.chunks(3).map(|board| total(&board.concat(), "regret") / 3.0));
    let mean = boards.iter().sum::<f64>() / 20.0;
    let error = (boards.iter().map(|board| (board - mean).powi(2)).sum::<f64>() / 19.0 / 20.0).sqrt();
    let found = summary(&sandbox, "greedy", &[]);
    assert!((number(&found, "regret") - mean).abs() < 1e-4 && (number(&found, "regret_se") - error).abs() < 1e-4);
}

#[test]
fn a_mistake_that_is_made_again_and_again_is_listed_once() {
    // `fixed` always moves with DICE1, and so meets only the four corners, which are mirror images of each other.
    let sandbox = played("games = 4\nmax_queries = 2500", &[CENTRE], &["fixed"]);
    explain(&sandbox, "fixed", &[]).exits(0).prints("loses at least").says("(4 capped of 4)");
    // Such a move leaves the value as it was, so it loses the one query that it takes.
    let mistakes = sandbox.rows("out/mistakes.csv");
    let shown = ["game", "query", "chosen", "best", "situation"].map(|column| &mistakes[0][column]);
    let situation = "moving when it should edit, near a finish with nothing to stop against";
    assert_eq!((mistakes.len(), shown.map(String::as_str)), (1, ["0", "1", "COIN1", "COIN2", situation]));
    assert!((number(&mistakes[0], "cost") - 1.0).abs() < 1e-4);
    assert!((number(&sandbox.rows("out/situations.csv")[0], "regret") - 2500.0).abs() < 0.1);
}

#[test]
fn listed_mistakes_are_those_that_replays_show() {
    let sandbox = played("games = 60", &[TINY], &["random"]);
    explain(&sandbox, "random", &[]).exits(0).prints("Chosen: ").prints("Better: ").prints(" time in ");
    let mistakes = sandbox.rows("out/mistakes.csv");
    assert!(mistakes.len() == 100 && mistakes.is_sorted_by(|a, b| number(a, "cost") >= number(b, "cost")));
    let largest =
        assessed_games(&sandbox, "tiny", "random").concat().iter().map(|it| number(it, "regret")).fold(0.0, f64::max);
    assert!((largest / 2.0..=largest + 1e-4).contains(&number(&mistakes[0], "cost")));
    for mistake in mistakes.iter().step_by(20) {
        let replay = ["replay", "run", "--suite", "tiny", "--policy", "random", "--all", "--game", &mistake["game"]];
        let listing = sandbox.lab(&replay).exits(0).stdout;
        let mut lines = listing.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        let row = lines.find(|row| row.len() > 10 && row[0] == mistake["query"]).unwrap();
        let cost = |column: &str| {
            let option = ["COIN1", "COIN2", "DICE1", "DICE2"].iter().position(|it| *it == mistake[column]).unwrap();
            row[row.len() - 4 + option].parse::<f64>().unwrap()
        };
        assert!(row.contains(&mistake["chosen"].as_str()), "{row:?}");
        assert!((cost("chosen") - cost("best") - number(mistake, "cost")).abs() < 0.011, "{row:?} {mistake:?}");
    }
}

#[test]
fn champions_estimate_is_called_one_and_comes_near_the_exact_regret() {
    let sandbox = played("games = 150", &[TINY], &["greedy"]);
    let exact = number(&summary(&sandbox, "greedy", &[]), "regret");
    // The manual has it up to a third too high.
    let estimate = summary(&sandbox, "greedy", &["--against", "champion"]);
    assert!((number(&estimate, "regret") / exact - 1.0).abs() < 0.4 && estimate["against"] == "champion");
    explain(&sandbox, "greedy", &["--against", "champion", "--games", "9"]).prints("by champion's estimate;");
    for file in ["out/explain.html", "out/charts/regret-tiny.svg", "out/charts/places-tiny.svg"] {
        assert!(sandbox.read(file).contains("Estimated regret"), "{file}");
    }
}

#[test]
fn the_estimate_ranks_policies_as_their_means_do() {
    let sandbox = played("games = 12\nmax_queries = 400", &["{ name = 'medium' }"], &["champion", "mdp", "greedy"]);
    let found = ["champion", "mdp", "greedy"].map(|policy| summary(&sandbox, policy, &[]));
    assert!(found.iter().all(|row| row["against"] == "champion"));
    assert!(found.is_sorted_by(|a, b| number(a, "regret") + 1.0 < number(b, "regret")), "{found:?}");
}

#[test]
fn a_rust_policy_is_explained_by_the_program_that_has_it() {
    struct Builder;

    impl Policy for Builder {
        fn choose_coin(&mut self, _: &Maze, _: &mut Rng) -> Coin {
            Coin::Edit
        }

        fn choose_die(&mut self, _: &Maze, _: Action, _: &mut Rng) -> Die {
            Die::Eight
        }
    }

    let (sandbox, lab) = (Sandbox::new(), Lab::new().register(PolicyKind::new("builder", 1, |_| Builder)));
    let experiment = lab.experiment().set("games", 5).set("max_queries", 50).suite("medium").policy("builder");
    experiment.build().unwrap().play_into(sandbox.path("run")).unwrap();
    let run = sandbox.path("run").display().to_string();
    let status = lab.run(["explain", &run, "--policy", "builder", "--format", "csv", "--quiet"]);
    assert_eq!(status, std::process::ExitCode::SUCCESS);
    let situations = sandbox.rows("run/explain-builder/situations.csv");
    assert!(situations[0]["situation"].starts_with("editing when it should move"), "{situations:?}");
    explain(&sandbox, "builder", &[]).exits(2).says("use the one that made the run");
}
