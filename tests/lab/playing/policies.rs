//! The policies that look at the board: they win, they beat the simpler ones, and they play the same wherever they run.

use super::{sections, table};
use crate::support::{Sandbox, in_checkout, number};

const THINKERS: [&str; 5] = ["greedy", "expectimax", "mdp", "learned", "champion"];

#[test]
fn every_policy_wins_on_bare_walled_in_and_winding_boards() {
    let experiment = "games = 2\n[[suite]]\nname = 'scatter'\ngenerator = 'scatter'\nsize = [3, 4, 8, 9, 17]\n\
        density = [0, 0.1, 0.6, 1]\n[[suite]]\nname = 'winding'\ngenerator = 'corridors'\nsize = [3, 11]\n";
    let deep = "[[policy]]\nname = 'deep'\nkind = 'mdp'\ndepth = 2\n";
    let summary =
        table(&Sandbox::new(), &format!("{experiment}{}{deep}", sections("policy", &THINKERS)), "summary.csv");
    assert_eq!(summary.len(), 22 * (THINKERS.len() + 1));
    assert!(summary.iter().all(|row| row["won"] == "2"), "{summary:?}");
}

#[test]
fn stalls_are_broken_even_under_absurd_parameters() {
    let experiment = "games = 40\n[[suite]]\nname = 'sample'\n[[policy]]\nkind = 'mdp'\ndepth = [1, 2]\ntoll = 0\nkeep = [0, 100]\n\
        [[policy]]\nkind = 'expectimax'\ndepth = 1\nimpatience = 0\nkeep = [0, 100]\n";
    assert!(table(&Sandbox::new(), experiment, "summary.csv").iter().all(|row| row["won"] == "40"));
}

#[test]
fn planners_beat_greedy_and_greedy_beats_random() {
    let kinds = ["greedy", "random", "expectimax", "mdp", "learned"];
    let experiment = format!("games = 400\n{}{}", sections("suite", &["small", "medium"]), sections("policy", &kinds));
    let comparisons = table(&Sandbox::new(), &experiment, "comparisons.csv");
    assert_eq!(comparisons.len(), 8);
    for row in comparisons {
        assert_eq!(row["verdict"], if row["policy"] == "random" { "worse" } else { "better" }, "{row:?}");
    }
}

#[test]
fn a_deeper_search_plays_better() {
    let experiment = "games = 1500\n[[suite]]\nname = 'medium'\n[[policy]]\nkind = 'expectimax'\ndepth = [1, 2]\n";
    assert_eq!(table(&Sandbox::new(), experiment, "comparisons.csv")[0]["verdict"], "better");
}

#[test]
fn mdp_plays_better_with_a_second_move() {
    let experiment = "games = 500\nluck = true\n[[suite]]\nname = 'it'\ngenerator = 'scatter'\nsize = [4, 8]\ndensity = 0.2\nfinish = [2, 2]\n\
        [[policy]]\nkind = 'mdp'\ndepth = [1, 2]\n";
    let comparisons = table(&Sandbox::new(), experiment, "comparisons.csv");
    assert_eq!(Vec::from_iter(comparisons.iter().map(|row| &row["adjusted_verdict"])), ["better"; 2]);
}

#[test]
fn games_do_not_depend_on_threads_or_on_vector_code() {
    let sandbox = Sandbox::new();
    let suite = "luck = true\ngames = 3\nmax_queries = 60\n[[suite]]\nname = 'it'\ngenerator = 'scatter'\nsize = [5, 12, 33]\ndensity = 0.3\n";
    let extras = "[[policy]]\nkind = 'random'\n[[policy]]\nname = 'net'\nkind = 'expectimax'\nleaf = 'learned'\n\
        [[policy]]\nname = 'deep'\nkind = 'mdp'\ndepth = 2\n";
    sandbox.write("it.toml", format!("{suite}{}{extras}", sections("policy", &THINKERS)));
    let games = |out: &str, threads: &str, simd: &str| {
        let mut run = sandbox.command(&["run", "it.toml", "--no-charts", "--out", out, "--threads", threads]);
        assert!(run.env("LAB_SIMD", simd).output().unwrap().status.success());
        sandbox.read(&format!("{out}/games.csv"))
    };
    let plain = games("plain", "1", "off");
    assert_eq!(plain, games("vector", "1", "on"));
    assert_eq!(plain, games("threads", "7", "on"));
}

#[test]
fn luck_by_exact_values_leaves_perfect_play_no_variance_and_random_play_its_mean() {
    let sandbox = Sandbox::new();
    sandbox.write("it.maze", "3 ... ... ... 2 2 1 1");
    let experiment = "luck = true\ngames = 5000\n[[suite]]\nname = 'it'\nboard = 'it.maze'\n".to_owned();
    let summary = table(&sandbox, &(experiment + &sections("policy", &["optimal", "random"])), "summary.csv");
    // Both exact values are the Storm model checker's.
    assert!((number(&summary[0], "adjusted_mean") - 26.6392).abs() < 0.001, "{summary:?}");
    assert!(number(&summary[0], "adjusted_se") < 0.001 && number(&summary[0], "se") > 0.1);
    assert!((number(&summary[1], "adjusted_mean") - 90.818).abs() < 4.0 * number(&summary[1], "adjusted_se"));
}

#[test]
fn every_shipped_experiment_plays() {
    let sandbox = Sandbox::new();
    let mut paths: Vec<_> = ["experiments", "experiments/tuning"]
        .iter()
        .flat_map(|folder| std::fs::read_dir(in_checkout(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    // The bot's experiment needs Python, and has a test of its own.
    paths.retain(|path| {
        path.extension().is_some_and(|extension| extension == "toml") && !path.ends_with("python-bot.toml")
    });
    assert!(paths.len() >= 6);
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        sandbox.write("it.toml", format!("max_queries = 2\n{text}"));
        if path.ends_with("constants.toml") {
            sandbox.lab(&["tune", "it.toml", "--policy", "mdp", "--games", "960", "--no-charts"]).exits(0);
        } else {
            sandbox.lab(&["run", "it.toml", "--games", "1", "--no-charts", "--fresh"]).exits(0);
        }
    }
}
