//! `lab run`, `merge`, `submit`, `new` and `list`.

#[cfg(unix)]
mod bots;
mod damage;
mod experiments;
mod growing;
#[cfg(unix)]
mod interrupts;
mod knockouts;
mod refusals;
#[cfg(unix)]
mod released;
mod reproducibility;
mod revisions;
mod shards;
#[cfg(unix)]
mod submit;
#[cfg(target_os = "linux")]
mod surroundings;
#[cfg(unix)]
mod walk;

use crate::support::{Output, Row, Sandbox};

/// Two suites, one of them in clusters, and two policies, one of which is often capped.
const EXPERIMENT: &str = r#"seed = 7
games = 60
max_queries = 300

[[suite]]
name = "small"

[[suite]]
name = "tiny"
generator = "scatter"
size = 4
density = 0.3
repeats = 3

[[policy]]
kind = "random"

[[policy]]
kind = "fixed"
die = "DICE2"
"#;

/// Luck is slow to measure, so these games are few and short.
const WITH_LUCK: &str =
    "luck = true\ngames = 9\nmax_queries = 10\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'\n";
const ANOTHER_POLICY: &str = "[[policy]]\nname = \"straight\"\nkind = \"fixed\"\n";
const ANOTHER_SUITE: &str = "[[suite]]\nname = \"sample\"\n";
const TABLES: [&str; 3] = ["summary.csv", "distribution.csv", "comparisons.csv"];

/// `EXPERIMENT` with one piece of it replaced.
fn edited(from: &str, to: &str) -> String {
    assert!(EXPERIMENT.contains(from));
    EXPERIMENT.replacen(from, to, 1)
}

fn without_games(experiment: &str) -> String {
    format!("keep_games = false\n{experiment}")
}

/// Plays the experiment from `x.toml` into `out`.
fn play(sandbox: &Sandbox, experiment: &str, out: &str, flags: &[&str]) -> Output {
    sandbox.write("x.toml", experiment);
    sandbox.lab(&[&["run", "x.toml", "--no-charts", "--out", out], flags].concat())
}

#[track_caller]
fn assert_same_files(sandbox: &Sandbox, [one, other]: [&str; 2], names: &[&str]) {
    for name in names {
        let [ours, theirs] = [one, other].map(|run| sandbox.read(&format!("{run}/{name}")));
        let difference = ours.lines().zip(theirs.lines()).find(|(a, b)| a != b);
        assert!(ours == theirs, "{name} differs between {one} and {other}: {difference:?}");
    }
}

/// The run has the very bytes of the experiment played in one go.
#[track_caller]
fn assert_as_plain_run(sandbox: &Sandbox, run: &str, experiment: &str, flags: &[&str]) {
    let keeps_games = !experiment.contains("keep_games = false");
    play(sandbox, &experiment.replace("keep_games = false", ""), "plain", &[flags, &["--fresh"]].concat()).exits(0);
    if manifest(sandbox, run)["experiment"]["second_look"] == true {
        // The same games must give the same sequential figures.
        let mut marked = manifest(sandbox, "plain");
        marked["experiment"]["second_look"] = true.into();
        sandbox.write("plain/manifest.json", marked.to_string());
        sandbox.lab(&["run", "plain", "--no-charts"]).says("Nothing to play");
    }
    assert_same_files(sandbox, [run, "plain"], &TABLES);
    match keeps_games {
        true => assert_same_files(sandbox, [run, "plain"], &["games.csv"]),
        false => assert!(!sandbox.path(run).join("games.csv").exists()),
    }
    assert_eq!(manifest(sandbox, run)["complete"], true);
    assert!(!sandbox.path(run).join("earlier").exists());
}

fn manifest(sandbox: &Sandbox, run: &str) -> serde_json::Value {
    serde_json::from_str(&sandbox.read(&format!("{run}/manifest.json"))).unwrap()
}

/// One policy's rows on one suite, without those names.
fn games_of(sandbox: &Sandbox, run: &str, suite: &str, policy: &str) -> Vec<Row> {
    let mut rows = sandbox.rows(&format!("{run}/games.csv"));
    rows.retain_mut(|row| row.remove("suite").unwrap() == suite && row.remove("policy").unwrap() == policy);
    assert!(!rows.is_empty(), "{run} has no games of {policy} on {suite}");
    rows
}
