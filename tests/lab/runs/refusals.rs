//! Nothing but `--fresh` discards a game, and different experiments are never mixed.

use super::*;

fn played() -> Sandbox {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    sandbox
}

fn rewrite(sandbox: &Sandbox, name: &str, from: &str, to: &str) {
    let content = sandbox.read(name);
    assert!(content.contains(from));
    sandbox.write(name, content.replacen(from, to, 1));
}

#[test]
fn any_other_change_is_refused_by_name() {
    let sandbox = played();
    for (changed, words) in [
        (edited("seed = 7", "seed = 8"), "`seed` was 7 and is now 8"),
        (edited("300", "301"), "`max_queries` was 300 and is now 301"),
        (format!("luck = true\n{EXPERIMENT}"), "`luck` was false"),
        (without_games(EXPERIMENT), "`keep_games` was true"),
        (edited("0.3", "0.4"), "suite `tiny`: `density` was 0.3 and is now 0.4"),
        (edited("repeats = 3", ""), "`repeats` was 3 and is now 1"),
        (edited("die = \"DICE2\"", ""), "policy `fixed`: `die` was DICE2 and is now DICE1"),
        (edited("[[policy]]\nkind = \"random\"", ""), "policy `random`: it is left out"),
        (edited("[[suite]]\nname = \"small\"", ""), "suite `small`: it is left out"),
        (format!("{EXPERIMENT}suites = ['tiny']"), "no longer plays suite `small`"),
    ] {
        play(&sandbox, &changed, "run", &[]).exits(2).says(words).says("--out NEW_FOLDER --reuse run");
    }
    play(&sandbox, EXPERIMENT, "run", &["--shard", "1/2"]).exits(2).says("it holds all games, not shard 1/2");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &[]);
}

#[test]
fn a_changed_board_is_refused_but_a_moved_one_is_not() {
    let sandbox = Sandbox::new();
    let experiment = |path: &str| format!("{EXPERIMENT}[[suite]]\nname = 'mine'\nboard = '{path}'");
    sandbox.write("a.maze", "3 ... ... ... 3 3 1 1");
    play(&sandbox, &experiment("a.maze"), "run", &[]).exits(0);
    sandbox.write("b.maze", "3\n...\n...\n...\n3 3\n1 1\n");
    sandbox.write("a.maze", "3 ... .#. ... 3 3 1 1");
    play(&sandbox, &experiment("a.maze"), "run", &[]).exits(2).says("the boards in `a.maze` have changed");
    play(&sandbox, &experiment("b.maze"), "run", &[]).exits(0).says("Nothing to play");
}

#[test]
fn fresh_replaces_only_what_the_lab_wrote() {
    let sandbox = played();
    ["run/notes.txt", "run/failures/mine.txt"].into_iter().for_each(|name| sandbox.write(name, "mine"));
    sandbox.write("run/tallies.json", "torn");
    play(&sandbox, EXPERIMENT, "run", &[]).exits(2).says("tallies.json is damaged").says("--fresh");
    play(&sandbox, EXPERIMENT, "run", &["--fresh", "--seed", "8"]).exits(0).says("Played 240 games.");
    assert_eq!([sandbox.read("run/notes.txt"), sandbox.read("run/failures/mine.txt")], ["mine", "mine"]);
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &["--seed", "8"]);
}

#[test]
fn games_outlast_the_loss_of_their_manifest() {
    let sandbox = played();
    let rows = sandbox.read("run/games.csv");
    std::fs::remove_file(sandbox.path("run/manifest.json")).unwrap();
    play(&sandbox, EXPERIMENT, "run", &["--games", "3"]).exits(2).says("has lost its manifest.json");
    assert_eq!(sandbox.read("run/games.csv"), rows);
    play(&sandbox, EXPERIMENT, "run", &["--fresh"]).exits(0).says("Played 240 games.");

    let sandbox = played();
    std::fs::remove_file(sandbox.path("run/manifest.json")).unwrap();
    play(&sandbox, EXPERIMENT, "shard", &["--shard", "1/1"]).exits(0);
    sandbox.lab(&["merge", "shard", "--out", "run"]).exits(2).says("has lost its manifest.json");

    // All its games are in a snapshot.
    sandbox.write("growing/.lab.lock", "");
    play(&sandbox, EXPERIMENT, "growing/earlier/1", &[]).exits(0);
    play(&sandbox, EXPERIMENT, "growing", &[]).exits(2).says("has lost its manifest.json");
}

#[test]
fn somebody_elses_folder_is_refused_even_with_fresh() {
    let sandbox = Sandbox::new();
    for (folder, file) in [("data", "games.csv"), ("site", "manifest.json")] {
        sandbox.write(&format!("{folder}/{file}"), "{}");
        play(&sandbox, EXPERIMENT, folder, &["--fresh"]).exits(2).says("is not a run folder").says(file);
        assert_eq!(std::fs::read_dir(sandbox.path(folder)).unwrap().count(), 1);
    }
    play(&sandbox, EXPERIMENT, "data/games.csv", &[]).exits(2).says("is not a folder");
    play(&sandbox, EXPERIMENT, "data/games.csv/run", &["--games", "1e11"]).exits(1).says("cannot create");
}

#[test]
fn formats_from_the_future_get_a_clear_message() {
    let sandbox = played();
    rewrite(&sandbox, "run/tallies.json", "\"format\":2", "\"format\":3");
    play(&sandbox, EXPERIMENT, "run", &[]).exits(2).says("tallies.json has format 3, from a newer release");
    sandbox.write("run/manifest.json", "{\"format\": 7}");
    play(&sandbox, EXPERIMENT, "run", &["--fresh"]).exits(2).says("manifest.json has format 7, from a newer release");
}

#[test]
fn only_more_games_of_an_outdated_revision_are_refused() {
    let sandbox = played();
    let mut stored = manifest(&sandbox, "run");
    stored["experiment"]["policies"][1]["revision"] = 0.into();
    stored["experiment"]["policies"][1]["release"] = "0.0.7".into();
    sandbox.write("run/manifest.json", stored.to_string());
    sandbox.lab(&["run", "run", "--no-charts"]).exits(0).says("Nothing to play");
    sandbox.lab(&["run", "run", "--games", "90"]).exits(2).says("revision 0 of `fixed`").says("lab 0.0.7");
    // Today's revision plays these very games, so the experiment file may take them over.
    play(&sandbox, EXPERIMENT, "run", &["--games", "90"]).exits(0).says("Played 120 games and kept 240");
    assert_eq!(manifest(&sandbox, "run")["experiment"]["policies"][1]["revision"], 1);
}

#[test]
fn spoiled_rows_are_reported_with_their_line() {
    let sandbox = played();
    let rows = sandbox.read("run/games.csv");
    for (spoiled, words) in [
        (
            rows.replacen("small,fixed,1,1,5,", "small,fixed,1,1,5,x", 1).replace('\n', "\r\n"),
            "line 5: `outcome` cannot be",
        ),
        (rows.replacen("small,random,2,", "small,random,0,", 1) + "\n", "line 6: game 0 is out of order"),
        (rows.lines().take(9).collect::<Vec<_>>().join("\n"), "ends before the 60 games of suite `small`"),
        (rows.clone() + "tiny,random,60\n", "line 242: this row comes after the last game"),
    ] {
        sandbox.write("run/games.csv", &spoiled);
        play(&sandbox, EXPERIMENT, "run", &[]).exits(2).says(words);
        assert_eq!(sandbox.read("run/games.csv"), spoiled);
    }
}

#[test]
fn a_result_stored_ahead_of_its_turn_is_held_to_the_cap() {
    let sandbox = played();
    let mut tallies: serde_json::Value = serde_json::from_str(&sandbox.read("run/tallies.json")).unwrap();
    for (slides, status, words) in [(301, 2, "tallies.json is damaged"), (300, 0, "Nothing to play")] {
        let played = serde_json::json!({"outcome": "won", "actions": [slides, 0, 0, 0], "luck": null});
        tallies["suites"][0]["ahead"] =
            serde_json::json!([{"game": 61, "column": 0, "played": played, "nanoseconds": 1}]);
        sandbox.write("run/tallies.json", tallies.to_string());
        play(&sandbox, EXPERIMENT, "run", &[]).exits(status).says(words);
    }
}

#[test]
fn whatever_needs_single_games_says_so() {
    let sandbox = Sandbox::new();
    play(&sandbox, &without_games(EXPERIMENT), "run", &[]).exits(0);
    rewrite(&sandbox, "run/manifest.json", "\"revision\": 1", "\"revision\": 0");
    play(&sandbox, &without_games(&format!("{EXPERIMENT}{ANOTHER_POLICY}")), "run", &[])
        .exits(2)
        .says("revision 0")
        .says("there are no rows");
    play(&sandbox, EXPERIMENT, "new", &["--reuse", "run"]).exits(2).says("needs single games");
}
