//! `lab train`, and weights files.

use std::fs;

use super::table;
use crate::support::{Sandbox, in_checkout, number};

fn experiment(weights: &str) -> String {
    format!("games = 300\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'learned'\nweights = '{weights}'\n")
}

#[test]
fn training_is_seeded_and_leaves_weights_that_play_well() {
    let sandbox = Sandbox::new();
    let train = |out: &str, moves: &str, more: &[&str]| {
        sandbox.lab(&[&["train", "--moves", moves, "--out", out], more].concat()).exits(0);
        fs::read(sandbox.path(&format!("{out}/trained.weights"))).unwrap()
    };
    let first = train("a", "4000", &["--threads", "1"]);
    assert!(first == train("b", "4000", &["--threads", "3"]));
    assert!(first != train("c", "4000", &["--seed", "2"]));
    assert_eq!(sandbox.rows("a/learning.csv").len(), 6);
    assert!(sandbox.read("a/charts/learning.svg").contains("Learning curve"));

    train("longer", "30000", &["--from", "a/checkpoints/01.weights"]);
    let mean = |weights: &str| number(&table(&sandbox, &experiment(weights), "summary.csv")[0], "mean");
    let (before, after) = (mean("a/checkpoints/01.weights"), mean("longer/trained.weights"));
    assert!(after < before && after < 45.0, "from {before} to {after}");
    sandbox.lab(&["train", "--out", "a"]).exits(2).says("a is not empty");
}

#[test]
fn weights_of_format_1_play_and_damaged_ones_are_refused() {
    let sandbox = Sandbox::new();
    let whole = fs::read(in_checkout("tests/fixtures/pruned.v1.weights")).unwrap();
    sandbox.write("mine.weights", &whole);
    assert_eq!(table(&sandbox, &experiment("mine.weights"), "summary.csv")[0]["won"], "300");

    let with_byte = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, complaint) in [
        (whole[..whole.len() / 2].to_vec(), "damaged or cut off"),
        (whole[..19].to_vec(), "damaged or cut off"),
        (with_byte(1000, !whole[1000]), "damaged or cut off"),
        (with_byte(17, 2), "format 2"),
        (b"games = 3".to_vec(), "not a weights file"),
    ] {
        sandbox.write("mine.weights", bytes);
        sandbox.lab(&["run", "it.toml", "--out", "other"]).exits(2).says("mine.weights").says(complaint);
    }
}
