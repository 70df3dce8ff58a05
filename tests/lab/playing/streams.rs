//! Boards, dice, `random` and `fixed`: they never change, and they give the right means.

use maze_lab::Rng;

use super::{sections, table};
use crate::support::{Row, Sandbox, number, rows};

#[test]
fn games_are_those_of_an_independent_reading_of_the_docs() {
    let experiment = format!(
        "seed = 2026\ngames = 6\nmax_queries = 5000\n{}\
         [[suite]]\nname = 'repeated'\ngenerator = 'corridors'\nsize = 9\nrepeats = 2\n{}die = 'DICE2'\n",
        sections("suite", &["sample", "small", "dense"]),
        sections("policy", &["random", "fixed"]),
    );
    let pinned = rows(include_str!("../../fixtures/pinned-games.csv"));
    let mut played = table(&Sandbox::new(), &experiment, "games.csv");
    played.iter_mut().for_each(|row| row.retain(|column, _| pinned[0].contains_key(column)));
    assert_eq!(played, pinned);
}

#[test]
fn a_seed_grows_into_the_stream_that_the_xoshiro_crate_makes_of_it() {
    use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
    for seed in [0, 1, u64::MAX] {
        let (mut ours, mut theirs) = (Rng::from_seed(seed), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed));
        assert!((0..100).all(|_| ours.bits() == theirs.next_u64()));
    }
}

#[track_caller]
fn assert_agrees(summary: &Row, expected: f64, its_error: f64) {
    let error = number(summary, "se").hypot(its_error);
    assert!((number(summary, "mean") - expected).abs() < 4.0 * error, "{expected} against {summary:?}");
}

#[test]
fn random_and_fixed_agree_with_their_exact_values() {
    let (sandbox, mut exact) = (Sandbox::new(), rows(include_str!("../../fixtures/exact.csv")));
    exact.retain(|row| row["policy"] != "optimal");
    assert_eq!(exact.len(), 5);
    for row in exact {
        let ends = ["finish_row", "finish_column", "start_row", "start_column"].map(|column| &*row[column]).join(" ");
        sandbox
            .write("it.maze", format!("{} {} {ends}", row["rows"].split('/').count(), row["rows"].replace('/', " ")));
        let (kind, expected) = (row["policy"].split(' ').next().unwrap(), number(&row, "expected_queries"));
        let games = if expected.is_finite() { 50_000 } else { 20 };
        let experiment = format!("games = {games}\nmax_queries = 20000\n[[suite]]\nname = 'it'\nboard = 'it.maze'\n");
        let summary = &table(&sandbox, &(experiment + &sections("policy", &[kind])), "summary.csv")[0];
        match expected.is_finite() {
            true => assert_agrees(summary, expected, 0.0),
            false => assert_eq!(summary["won"], "0"),
        }
    }
}

#[test]
fn random_agrees_with_a_separate_simulation_of_the_standard_suites() {
    // From a byte-grid program with another generator; each has a standard error under 0.5 %.
    let known = [
        ("small", 50_000, 170.9),
        ("medium", 10_000, 644.0),
        ("large", 1000, 8309.0),
        ("dense", 1000, 8824.0),
        ("open", 150, 50_270.0),
        ("buried", 300, 21_880.0),
    ];
    let suites: String =
        known.iter().map(|(name, games, _)| format!("[[suite]]\nname = '{name}'\ngames = {games}\n")).collect();
    let summary = table(&Sandbox::new(), &(suites + &sections("policy", &["random"])), "summary.csv");
    assert_eq!(summary.len(), known.len());
    for (row, (_, _, mean)) in summary.iter().zip(known) {
        assert_agrees(row, mean, 0.005 * mean);
    }
}
