//! `lab solve --distribution` and `lab solve --suite`.

use std::fs;

use super::{CENTRE, board_of, with_board};
use crate::support::{Sandbox, in_checkout, number, rows};

/// The fixture is from the Storm model checker 2.0. Its policy `best` is the most that any policy can get.
#[test]
fn the_model_checkers_chances_are_met() {
    let (sandbox, references) = (Sandbox::new(), fs::read_to_string(in_checkout("tests/fixtures/within.csv")).unwrap());
    let references = rows(&references);
    assert_eq!(references.len(), 18);
    for alike in references.chunk_by(|one, other| one["rows"] == other["rows"]) {
        let args =
            ["solve", "-", "--distribution", "--policy=random", "--max-queries=100", "--format=csv", "--no-charts"];
        let found = rows(&sandbox.lab_with_input(&args, board_of(&alike[0])).exits(0).stdout);
        assert_eq!(found.len(), 101);
        for reference in alike {
            let row = found.iter().find(|row| row["queries"] == reference["queries"]).unwrap();
            let chance = number(row, if reference["policy"] == "best" { "best_cdf" } else { "cdf" });
            assert!((chance - number(reference, "chance")).abs() < 1e-9, "{row:?} against {reference:?}");
        }
    }
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_distribution_states_its_cost_ends_past_four_nines_and_is_drawn() {
    let sandbox = with_board(CENTRE);
    sandbox.write("won.maze", "5 ..... ..... ..... ..... ..... 2 2 2 2");
    let output = sandbox.lab(&["solve", "won.maze", "a.maze", "--distribution", "--format", "csv"]).exits(0);
    assert!(output.stdout.starts_with("board,queries,cdf,best_cdf\nwon.maze,0,1,1\na.maze,0,0,0\n"));
    assert!(output.stderr.starts_with("Following 3 × 3") && output.stderr.contains("of memory"), "{}", output.stderr);
    let found = rows(&output.stdout);
    let [.., before, last] = &found[..] else { panic!() };
    assert!(number(before, "cdf") <= 0.9999 && number(last, "cdf") > 0.9999);
    // The best play for one count is not the play with the best mean.
    assert!(found.iter().any(|row| number(row, "best_cdf") > number(row, "cdf") + 0.001));
    let charts = sandbox.rows("results/solve/index.csv");
    assert!(charts.len() == 4 && charts.iter().all(|it| sandbox.path("results/solve").join(&it["file"]).is_file()));
}

#[test]
fn a_folder_that_cannot_take_the_charts_does_not_cost_the_table() {
    let sandbox = with_board(CENTRE);
    let args = ["solve", "a.maze", "--distribution", "--max-queries", "2", "--out", "a.maze"];
    sandbox.lab(&args).exits(1).prints("0.003906250").says("--no-charts");
}

#[test]
fn the_mean_of_a_suite_agrees_with_its_games() {
    let sandbox = with_board(CENTRE);
    let suites = "[[suite]]\nname = 'a'\ngenerator = 'scatter'\nsize = 3\ndensity = 0.3\n\
                  [[suite]]\nname = 'b'\ngenerator = 'corridors'\nsize = 3\n\
                  [[suite]]\nname = 'c'\nboard = 'a.maze'\n";
    sandbox.write("x.toml", format!("games = 30_000\n{suites}[[policy]]\nkind = 'optimal'"));
    let args = ["solve", "x.toml", "--suite", "a", "--suite", "B", "--suite", "c", "--format", "csv"];
    let solved = rows(&sandbox.lab(&args).exits(0).stdout);
    sandbox.lab(&["run", "x.toml", "--no-charts"]).exits(0);
    let played = sandbox.rows("results/x/summary.csv");
    assert_eq!([solved.len(), played.len()], [3, 3]);
    for (solved, played) in solved.iter().zip(played) {
        assert!(solved["suite"] == played["suite"] && number(solved, "upper") - number(solved, "lower") < 1e-6);
        assert!((number(solved, "value") - number(&played, "mean")).abs() < 4.0 * number(&played, "se"), "{solved:?}");
    }
}

#[test]
fn the_name_of_a_sweep_stands_for_its_suites() {
    let sandbox = Sandbox::new();
    let sweep = "[[suite]]\nname = 'tiny'\ngenerator = 'scatter'\nsize = 3\ndensity = [0.1, 0.3]";
    sandbox.write("x.toml", format!("{sweep}\n[[policy]]\nkind = 'optimal'"));
    let whole = sandbox.lab(&["solve", "x.toml", "--suite", "Tiny"]);
    let each = sandbox.lab(&["solve", "x.toml", "--suite", "tiny[density=0.1]", "--suite", "tiny[density=0.3]"]);
    assert_eq!(whole.exits(0).stdout, each.exits(0).stdout);
}

#[test]
fn suites_that_cannot_be_solved_are_refused_before_anything_is() {
    let sandbox = with_board(CENTRE);
    sandbox.lab(&["solve", "--suite", "small", "--suite", "medium"]).exits(2).says("suite `medium`: a 10 × 10 board");
    sandbox.lab(&["solve", "--suite", "smal"]).exits(2).says("did you mean `small`?");
    sandbox.lab(&["solve", "a.maze", "--suite", "small"]).exits(2).says("one experiment file or none");
    sandbox.lab(&["solve", "--suite", "small", "--distribution"]).exits(2);
    sandbox.lab(&["solve", "a.maze", "--max-queries", "5"]).exits(2).says("--distribution");
    sandbox
        .lab(&["solve", "--suite", "small", "--policy", "fixed", "--format", "csv"])
        .exits(0)
        .prints("small,inf,inf,inf");
    assert!(!sandbox.path("cache").exists());
}
