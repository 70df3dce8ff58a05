//! Earlier revisions of the planning policies. The expected games are those of release 0.1.0, by
//! `tests/origins/first_revision.sh`.

use super::*;
use crate::support::{copy_folder, in_checkout, rows};

const POLICIES: [&str; 5] = ["learned", "champion", "mdp", "expectimax[leaf=prices]", "expectimax[leaf=learned]"];

/// With the released run, and its experiment.
fn released() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/first-revision"), &sandbox.path(""));
    let experiment = sandbox.read("planners.toml");
    (sandbox, experiment)
}

/// Of the policies, and last of the luck values.
fn revisions(sandbox: &Sandbox, run: &str) -> Vec<u64> {
    let manifest = manifest(sandbox, run);
    let all = manifest["experiment"]["policies"].as_array().unwrap().iter().chain([&manifest["luck"]]);
    all.filter_map(|it| it["revision"].as_u64()).collect()
}

fn without_luck(mut rows: Vec<Row>) -> Vec<Row> {
    rows.iter_mut().for_each(|row| drop(row.remove("luck")));
    rows
}

#[test]
fn a_released_run_replays_and_grows_as_its_release_would() {
    let (sandbox, experiment) = released();
    for policy in POLICIES {
        let replay = ["replay", "run", "--suite", "scattered[size=10]", "--policy", policy, "--game", "1"];
        sandbox.lab(&replay).exits(0).prints("Matches its row");
    }
    play(&sandbox, &experiment, "run", &["--games", "3"]).exits(0).says("keeps the earlier revision").says("kept 40");
    assert_eq!(sandbox.read("run/games.csv"), sandbox.read("grown.csv"));
}

#[test]
fn a_shard_that_begins_beside_released_ones_plays_as_they_did() {
    let (sandbox, experiment) = released();
    play(&sandbox, &experiment, "sharded/shards/1-of-2", &["--shard", "1/2"]).exits(0);
    sandbox.lab(&["merge", "sharded", "--out", "sharded", "--no-charts"]).exits(0);
    assert_same_files(&sandbox, ["sharded", "run"], &["games.csv"]);
}

#[test]
fn shards_of_two_revisions_are_refused_with_a_remedy_that_works() {
    let (sandbox, experiment) = released();
    play(&sandbox, &experiment, "elsewhere/1", &["--shard", "1/2"]).exits(0);
    let merge = ["merge", "elsewhere/1", "sharded/shards/2-of-2", "--out", "merged", "--no-charts"];
    let refusal = sandbox.lab(&merge).exits(2).says("other revisions").stderr;
    let remedy = shlex::split(refusal.split('`').nth(1).unwrap()).unwrap();
    sandbox.lab(&Vec::from_iter(remedy[1..].iter().map(String::as_str).chain(["--no-charts"]))).exits(0);
    sandbox.lab(&merge).exits(0);
}

#[test]
fn reuse_and_next_go_on_with_the_released_revisions() {
    let (sandbox, experiment) = released();
    play(&sandbox, &experiment, "reused", &["--reuse", "run", "--games", "3"]).exits(0).says("kept 40");
    assert_eq!(sandbox.read("reused/games.csv"), sandbox.read("grown.csv"));
    play(&sandbox, &experiment, "reseeded", &["--reuse", "run", "--seed", "1", "--games", "1"]).exits(0);
    assert_eq!(revisions(&sandbox, "reseeded"), [2; 6]);
    let edited = experiment.replace("\"mdp\"", "\"mdp\"\ntoll = 25");
    play(&sandbox, &edited, "run", &["--next"]).exits(0).says("an edit of `mdp` since");
    assert_eq!(revisions(&sandbox, "run/v1"), [1; 6]);
}

#[test]
fn a_new_run_gets_the_latest_revision_unless_it_names_one() {
    let (sandbox, experiment) = released();
    let old = without_luck(sandbox.rows("run/games.csv"));
    play(&sandbox, &experiment, "new", &[]).exits(0);
    assert_eq!(revisions(&sandbox, "new"), [2; 6]);
    let new = without_luck(sandbox.rows("new/games.csv"));
    for policy in POLICIES {
        assert!(old.iter().zip(&new).any(|(old, new)| old["policy"] == policy && old != new), "{policy}");
    }

    let pinned = experiment.replace("[[policy]]", "[[policy]]\nrevision = 1");
    play(&sandbox, &pinned, "pinned", &[]).exits(0);
    assert_eq!(without_luck(sandbox.rows("pinned/games.csv")), old);
    play(&sandbox, &pinned, "run", &[]).exits(0).says("Nothing to play");
    sandbox.lab(&["compare", "new", "run"]).exits(0).says("measures luck by revision 2").says("of revision 1 in");
    play(&sandbox, &pinned, "new", &[]).exits(2).says("`revision` was 2 and is now 1");
    play(&sandbox, &experiment, "pinned", &[]).exits(2).says("`revision` was 1 and is now 2");
}

#[test]
fn a_policy_that_joins_a_released_run_has_its_revision_unless_it_names_one() {
    let (sandbox, experiment) = released();
    let more = "[[policy]]\nkind = 'mdp'\nkeep = [2]\n[[policy]]\nkind = 'mdp'\nrevision = [2]\n";
    for account in ["Played 16 games", "Nothing to play"] {
        play(&sandbox, &format!("{experiment}{more}"), "run", &[]).exits(0).says(account);
    }
    assert_eq!(revisions(&sandbox, "run"), [1, 1, 1, 1, 1, 1, 2, 1]);
    let policies = &manifest(&sandbox, "run")["experiment"]["policies"];
    assert_eq!(policies[5]["parameters"]["toll"], 24.0);
    assert_eq!(policies[6]["name"], "mdp[revision=2]");
}

#[test]
fn released_weights_play_the_same_games_in_a_new_run() {
    let (sandbox, _) = released();
    std::fs::copy(in_checkout("tests/fixtures/pruned.v1.weights"), sandbox.path("pruned.v1.weights")).unwrap();
    play(&sandbox, &sandbox.read("weights.toml"), "mine", &[]).exits(0);
    assert_eq!(sandbox.rows("mine/games.csv"), sandbox.rows("weights.csv"));
}

#[test]
fn revisions_are_listed_and_others_are_refused() {
    let sandbox = Sandbox::new();
    let listed = rows(&sandbox.lab(&["list", "--format", "csv"]).exits(0).stdout);
    let revised = listed.iter().filter(|row| row["parameter"] == "revision" && row["default"] == "2");
    assert_eq!(Vec::from_iter(revised.map(|row| &row["name"])), ["expectimax", "mdp", "learned", "champion"]);

    let policy = |keys: &str| format!("games = 2\n[[suite]]\nname = 'small'\n[[policy]]\n{keys}\n");
    play(&sandbox, &policy("kind = 'mdp'\nrevision = 3"), "run", &[]).exits(2).says("from 1 to 2");
    play(&sandbox, &policy("kind = 'greedy'\nrevision = 2"), "run", &[]).exits(2).says("write 1");
    sandbox.lab(&["bot", "--set", "revision=0"]).exits(2).says("from 1 to 2");
    std::fs::copy(in_checkout("tests/fixtures/pruned.v2.weights"), sandbox.path("new.weights")).unwrap();
    let new_weights = policy("kind = 'learned'\nweights = 'new.weights'\nrevision = 1");
    play(&sandbox, &new_weights, "run", &[]).exits(2).says("new.weights").says("write `revision = 2`");
}
