//! Outside bots in a run: their files, their failures, and playing none of their games twice.

use rustix::process::Signal;

use super::interrupts::{Running, checkpoint};
use super::*;
use crate::bots::SAMPLED;
use crate::support::LAB;

pub(super) const WITH_BOT: &str = "games = 12\nmax_queries = 40\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'\n\
                        [[policy]]\nname = 'my bot'\nkind = 'external'\ncommand = ['sh', 'bot.sh']\ntimeout = 100\n";

/// A bot that does `first`, and then plays as `random` does.
pub(super) fn write_bot(sandbox: &Sandbox, first: &str) {
    // The lab starts each bot once to see that it can, and tells it nothing.
    let script = format!("read size || exit\n{first}\n{{ echo $size; exec cat; }} | '{LAB}' bot --policy random\n");
    sandbox.write("bot.sh", script);
}

#[track_caller]
fn assert_played_as_random(sandbox: &Sandbox, run: &str) {
    assert_eq!(games_of(sandbox, run, "small", "my bot"), games_of(sandbox, run, "small", "random"));
}

#[test]
fn failed_games_exit_3_keep_their_stderr_and_are_retried_on_request() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "case $LAB_SEED in *[0-6]) test -e mended || { echo \"lost $LAB_SEED\" >&2; exit 1; } esac");
    let output = play(&sandbox, WITH_BOT, "run", &[]).exits(3);
    let mut failed = games_of(&sandbox, "run", "small", "my bot");
    failed.retain(|row| row["outcome"] == "crashed");
    assert!((6..12).contains(&failed.len()));
    output.says(&format!("bots failed {} of the 24 games", failed.len()));
    let kept: Vec<_> =
        std::fs::read_dir(sandbox.path("run/failures")).unwrap().map(|file| file.unwrap().path()).collect();
    let kept: Vec<String> = kept.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    assert_eq!(kept.len(), 5);
    for row in &failed[..5] {
        assert!(kept.iter().any(|text| text.contains(&format!("game: {}\n", row["game"])) && text.contains("\nlost ")));
    }

    sandbox.write("mended", "");
    play(&sandbox, WITH_BOT, "run", &[]).exits(3).says("Nothing to play");
    play(&sandbox, WITH_BOT, "run", &["--retry-failed"]).exits(0).says(&format!("Played {} games", failed.len()));
    assert_played_as_random(&sandbox, "run");
    assert!(!sandbox.path("run/failures").exists());
}

#[test]
fn an_interrupted_retry_says_so_and_keeps_the_notes_of_games_that_are_still_failed() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "test -e mended || exit 1; echo >> starts; test $(wc -l < starts) = 3 && exec sleep 100");
    play(&sandbox, WITH_BOT, "run", &[]).exits(3);
    sandbox.write("mended", "");
    let is_stuck = || sandbox.path("starts").exists() && sandbox.read("starts").lines().count() == 3;
    let retry = Running::start(&sandbox, &["--retry-failed", "--threads", "1"]).until(is_stuck);
    retry.signal(Signal::INT).exits(130).says("To go on: lab run run --retry-failed");
    assert_eq!(manifest(&sandbox, "run")["complete"], false);
    let notes = std::fs::read_dir(sandbox.path("run/failures")).unwrap().map(|file| file.unwrap().file_name());
    let mut games = Vec::from_iter(notes.map(|name| name.to_str().unwrap().split_once("game-").unwrap().1.to_owned()));
    games.sort();
    assert_eq!(games, ["2.txt", "3.txt", "4.txt"]);

    play(&sandbox, WITH_BOT, "run", &["--retry-failed"]).exits(0).says("Played 10 games");
    assert_played_as_random(&sandbox, "run");
    assert!(!sandbox.path("run/failures").exists());
}

#[test]
fn under_other_limits_a_bot_plays_all_its_games_again_whatever_their_outcome() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "echo >> starts");
    play(&sandbox, WITH_BOT, "old", &[]).exits(0);
    assert!(games_of(&sandbox, "old", "small", "my bot").iter().any(|row| row["outcome"] == "won"));
    for (from, to) in [("= 40", "= 39"), ("= 40", "= 41"), ("timeout = 100", "timeout = 101")] {
        sandbox.write("starts", "");
        play(&sandbox, &WITH_BOT.replace(from, to), "new", &["--reuse", "old", "--fresh"]).exits(0).says("and kept");
        assert_eq!(sandbox.read("starts").lines().count(), 12 + SAMPLED);
    }
}

#[test]
fn a_bot_that_cannot_start_costs_no_stored_game() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    play(&sandbox, &WITH_BOT.replace("'sh'", "'./absent'"), "run", &["--fresh"])
        .exits(2)
        .says("cannot start `./absent`");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &[]);
}

#[test]
fn an_edited_bot_is_refused_and_plays_alone_with_reuse() {
    let (sandbox, experiment) = (Sandbox::new(), format!("{WITH_BOT}files = ['book.txt']"));
    write_bot(&sandbox, "test $(cat book.txt) = 2 || export LAB_SEED=1");
    sandbox.write("book.txt", "1");
    play(&sandbox, &experiment, "v1", &[]).exits(0);
    sandbox.write("book.txt", "2");
    play(&sandbox, &experiment, "v1", &[]).exits(2).says("the file `book.txt` has changed");
    sandbox.lab(&["run", "v1", "--games", "20"]).exits(2).says("`book.txt` has changed");
    play(&sandbox, &experiment, "v2", &["--reuse", "v1"]).exits(0).says("Played 12 games and kept 12");
    assert_played_as_random(&sandbox, "v2");
}

#[test]
fn a_bot_that_changes_during_the_run_stops_it_and_that_game_is_not_stored() {
    let (sandbox, experiment) = (Sandbox::new(), format!("{WITH_BOT}files = ['book.txt']"));
    write_bot(&sandbox, "echo >> starts; if [ $(wc -l < starts) = 4 ]; then echo edited > book.txt; exit 1; fi");
    sandbox.write("book.txt", "1");
    play(&sandbox, &experiment, "run", &["--threads", "1"])
        .exits(1)
        .says("book.txt has changed or gone during the run");
    assert_eq!(games_of(&sandbox, "run", "small", "my bot").len(), 3);
    sandbox.write("book.txt", "1");
    play(&sandbox, &experiment, "run", &[]).exits(0);
    assert_played_as_random(&sandbox, "run");
}

#[test]
fn games_finished_behind_a_very_long_one_survive_a_kill() {
    for signal in [Signal::KILL, Signal::INT] {
        let sandbox = Sandbox::new();
        write_bot(&sandbox, "mkdir stuck 2> /dev/null && exec sleep 100\necho $LAB_SEED >> .seeds");
        sandbox.write("x.toml", WITH_BOT);
        let stored_bot_games = || {
            let suite = &checkpoint(&sandbox)["suites"][0];
            let ahead = suite["ahead"].as_array().into_iter().flatten().filter(|result| result["column"] == 1);
            suite["tally"]["games"].as_u64().unwrap_or(0) + ahead.count() as u64
        };
        Running::start(&sandbox, &["--threads", "2"]).until(|| stored_bot_games() == 11).signal(signal);
        play(&sandbox, WITH_BOT, "run", &[]).exits(0);
        let seeds = sandbox.read(".seeds");
        assert!(seeds.lines().count() <= 12 + 2 * SAMPLED);
        assert_played_as_random(&sandbox, "run");
    }
}

/// Plays both halves of the experiment into `shards`, and merges them into `run`.
fn play_halves(sandbox: &Sandbox, experiment: &str, flags: &[&str]) -> Output {
    for half in [1, 2] {
        let output =
            play(sandbox, experiment, &format!("shards/{half}"), &[flags, &["--shard", &format!("{half}/2")]].concat());
        assert!([0, 3].contains(&output.status), "{}", output.stderr);
    }
    sandbox.lab(&["merge", "shards", "--out", "run", "--no-charts"])
}

#[test]
fn merging_again_keeps_the_games_that_were_retried_on_either_side() {
    for retried in [&["run"][..], &["shards/1", "shards/2"]] {
        let sandbox = Sandbox::new();
        write_bot(&sandbox, "case $LAB_SEED in *[0-4]) test -e mended || exit 1; esac");
        play_halves(&sandbox, WITH_BOT, &[]).exits(3);
        sandbox.write("mended", "");
        for folder in retried {
            sandbox.lab(&["run", folder, "--retry-failed", "--no-charts"]).exits(0);
        }
        play_halves(&sandbox, WITH_BOT, &["--games", "16"]).exits(0);
        assert_as_plain_run(&sandbox, "run", WITH_BOT, &["--games", "16"]);
        assert!(!sandbox.path("run/failures").exists());
    }
}

#[test]
fn merging_again_restores_rows_that_were_deleted() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "");
    play_halves(&sandbox, WITH_BOT, &[]).exits(0);
    std::fs::remove_file(sandbox.path("run/games.csv")).unwrap();
    play_halves(&sandbox, WITH_BOT, &[]).exits(0);
    assert_as_plain_run(&sandbox, "run", WITH_BOT, &[]);
}

#[test]
fn merging_again_never_replaces_the_games_that_a_bot_played_in_the_folder() {
    for keeps_games in [true, false] {
        let (sandbox, experiment) = (Sandbox::new(), format!("keep_games = {keeps_games}\n{WITH_BOT}"));
        // After its first games it has randomness of its own.
        write_bot(
            &sandbox,
            "echo $LAB_SEED >> .seeds; test -e .fickle && ! grep -q $LAB_SEED .fickle && export LAB_SEED=$$",
        );
        play_halves(&sandbox, &experiment, &["--games", "2"]).exits(0);
        play_halves(&sandbox, &experiment, &["--games", "4"]).exits(0);
        let first_seeds = sandbox.read(".seeds");
        play(&sandbox, &experiment, "run", &[]).exits(0);
        let summary = sandbox.read("run/summary.csv");
        sandbox.write(".fickle", first_seeds);
        match keeps_games {
            true => play_halves(&sandbox, &experiment, &[]).exits(0).says("keeps its own result of"),
            false => play_halves(&sandbox, &experiment, &[]).exits(2).says("needs single games"),
        };
        sandbox.lab(&["run", "run", "--no-charts"]).exits(0).says("Nothing to play");
        assert_eq!(sandbox.read("run/summary.csv"), summary);
    }
}

#[test]
fn without_single_games_a_bot_can_be_added_but_is_never_played_again() {
    let (sandbox, experiment) = (Sandbox::new(), without_games(WITH_BOT));
    write_bot(&sandbox, "");
    play(&sandbox, &experiment[..experiment.rfind("[[policy]]").unwrap()], "run", &[]).exits(0);
    play(&sandbox, &experiment, "run", &[]).exits(0);
    play(&sandbox, &format!("{experiment}{ANOTHER_POLICY}"), "run", &[])
        .exits(2)
        .says("`my bot`")
        .says("needs single games");
    play(&sandbox, WITH_BOT, "other", &[]).exits(0);
    play(&sandbox, &format!("{experiment}{ANOTHER_POLICY}"), "run", &["--reuse", "other"]).exits(2).says("`my bot`");
    assert_as_plain_run(&sandbox, "run", &experiment, &[]);
}

/// Plays `experiment` into `run`. Then adds the bot before the other policies, and kills the lab in its fourth game.
fn kill_while_adding_the_bot(sandbox: &Sandbox, experiment: &str) -> String {
    play(sandbox, experiment, "run", &[]).exits(0);
    sandbox.write("before.csv", sandbox.read("run/summary.csv"));
    sandbox.write(".hold", "");
    write_bot(sandbox, "echo >> starts; test -e .hold && [ $(wc -l < starts) -gt 3 ] && { cat > /dev/null; exit; }");
    let bot = &WITH_BOT[WITH_BOT.rfind("[[policy]]").unwrap()..];
    let grown = experiment.replacen("[[policy]]", &format!("{bot}[[policy]]"), 1);
    sandbox.write("x.toml", &grown);
    let has_three = || checkpoint(sandbox)["suites"][0]["tally"]["games"] == 3;
    Running::start(sandbox, &["--threads", "1"]).until(has_three).signal(Signal::KILL);
    std::fs::remove_file(sandbox.path(".hold")).unwrap();
    grown
}

#[test]
fn every_stored_game_is_seen_after_a_kill_while_a_policy_is_added() {
    for keeps_games in [true, false] {
        let (sandbox, settings) =
            (Sandbox::new(), format!("keep_games = {keeps_games}\nbaseline = 'random'\ngames = 6"));
        let grown = kill_while_adding_the_bot(&sandbox, &edited("games = 60", &settings));
        let games = |args: &[&str]| -> Vec<String> {
            let table = sandbox.lab(&[args, &["--format", "csv"]].concat()).exits(0).stdout;
            let rows = crate::support::rows(&table).into_iter().filter(|row| row["partial"] == "true");
            rows.map(|row| format!("{} {} {}", row["suite"], row["policy"], row["games"])).collect()
        };
        assert_eq!(games(&["compare", "run"]), ["small fixed 6", "tiny fixed 6"]);
        assert_eq!(games(&["compare", "run", "--policy", "my bot"]), ["small my bot 3"]);
        sandbox.lab(&["report", "run", "--chart-size", "200x200"]).exits(0).prints("my bot is left out");
        let mut summary = sandbox.rows("run/summary.csv");
        summary.retain_mut(|row| row.remove("partial").is_some());
        assert_eq!(summary, sandbox.rows("before.csv"));
        for (suite, policy, game) in
            [("tiny", "fixed", "5"), ("small", "my bot", "2")].into_iter().filter(|_| keeps_games)
        {
            let replay = ["replay", "run", "--suite", suite, "--policy", policy, "--game", game];
            sandbox.lab(&replay).exits(0).prints("Matches its row");
        }
        play(&sandbox, &grown, "run", &[]).exits(0);
        assert_as_plain_run(&sandbox, "run", &grown, &[]);
    }
}
