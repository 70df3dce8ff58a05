//! `lab train`, and weights files.

use std::fs;

use super::table;
use crate::support::{Sandbox, in_checkout, number};

fn experiment(weights: &str) -> String {
    format!("games = 300\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'learned'\nweights = '{weights}'\n")
}

/// How well longer training plays is tested on one network alone, in `src/policy/learned/mod.rs`.
#[test]
fn training_is_seeded_and_leaves_checkpoints_that_play() {
    let sandbox = Sandbox::new();
    let train = |out: &str, more: &[&str]| {
        sandbox.lab(&[&["train", "--moves", "4000", "--out", out], more].concat()).exits(0);
        fs::read(sandbox.path(&format!("{out}/trained.weights"))).unwrap()
    };
    let first = train("a", &["--threads", "1"]);
    assert!(first == train("b", &["--threads", "3"]));
    assert!(first != train("c", &["--seed", "2"]));
    assert_eq!(sandbox.rows("a/learning.csv").len(), 6);
    assert!(sandbox.read("a/charts/learning.svg").contains("Learning curve"));
    assert_eq!(table(&sandbox, &experiment("a/checkpoints/01.weights"), "summary.csv")[0]["won"], "300");
    sandbox.lab(&["train", "--out", "a"]).exits(2).says("a is not empty");
}

#[test]
fn training_goes_on_from_weights_of_format_1() {
    let sandbox = Sandbox::new();
    let weights = in_checkout("tests/fixtures/pruned.v1.weights");
    sandbox.lab(&["train", "--moves", "1", "--from", weights.to_str().unwrap(), "--out", "a"]).exits(0);
    let mean = number(&table(&sandbox, &experiment("a/trained.weights"), "summary.csv")[0], "mean");
    assert!(mean < 32.0, "{mean}");
}

#[test]
fn weights_of_each_format_play_and_damaged_ones_are_refused() {
    assert_play_unless_damaged("pruned.v1.weights");
    assert_play_unless_damaged("pruned.v2.weights");
}

fn assert_play_unless_damaged(fixture: &str) {
    let sandbox = Sandbox::new();
    let whole = fs::read(in_checkout("tests/fixtures").join(fixture)).unwrap();
    sandbox.write("mine.weights", &whole);
    assert_eq!(table(&sandbox, &experiment("mine.weights"), "summary.csv")[0]["won"], "300");

    let with_byte = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, complaint) in [
        (whole[..whole.len() / 2].to_vec(), "damaged or cut off"),
        (whole[..19].to_vec(), "damaged or cut off"),
        (with_byte(1000, !whole[1000]), "damaged or cut off"),
        (with_byte(17, 3), "format 3"),
        (b"games = 3".to_vec(), "not a weights file"),
    ] {
        sandbox.write("mine.weights", bytes);
        sandbox.lab(&["run", "it.toml", "--out", "other"]).exits(2).says("mine.weights").says(complaint);
    }
}
