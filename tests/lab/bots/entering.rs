//! Outside programs in `lab run`, and the loop of editing, running and comparing.

use std::collections::BTreeSet;
use std::fs;

use super::{SAMPLED, external, games_of};
use crate::support::{LAB, Output, Sandbox};

const SUITE: &str = "[[suite]]\nname = 'open'\ngenerator = 'scatter'\nsize = 4\ndensity = 0.2\n";

fn run(sandbox: &Sandbox, out: &str, flags: &[&str]) -> Output {
    sandbox.lab(&[&["run", "lab/x.toml", "--out", out, "--no-charts"], flags].concat())
}

/// A bot in a folder of its own that notes each game's seed in `log`, and then plays as `lab bot` does.
fn write_bot(sandbox: &Sandbox, file: &str, log: &str, flags: &str) {
    let script = format!("read n; echo $LAB_SEED >> {log}; (echo $n; cat) | '{LAB}' bot {flags}\n");
    sandbox.write(&format!("lab/{file}"), script);
}

#[test]
fn params_fill_the_command_and_sweep() {
    let sandbox = Sandbox::new();
    let bot = external("bot", &[LAB, "bot", "--policy", "fixed", "--set", "die=DICE{die}"]);
    let twin = "[[policy]]\nkind = 'fixed'\ndie = ['DICE1', 'DICE2']\n";
    sandbox.write("lab/x.toml", format!("games = 6\nmax_queries = 50\n{SUITE}{twin}{bot}params = {{ die = [1, 2] }}"));
    run(&sandbox, "run", &[]).exits(0);
    let games = |policy: &str| games_of(&sandbox, "run", policy);
    assert_eq!(games("bot[die=1]"), games("fixed[die=DICE1]"));
    assert_eq!(games("bot[die=2]"), games("fixed[die=DICE2]"));
    assert_ne!(games("bot[die=1]"), games("bot[die=2]"));
}

#[test]
fn each_game_has_a_process_and_a_seed_of_its_own_in_the_experiments_folder() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "bot.sh", "seeds", "--policy random");
    sandbox.write("lab/x.toml", format!("games = 20\n{SUITE}{}", external("bot", &["sh", "bot.sh"])));
    run(&sandbox, "run", &["--threads", "3"]).exits(0);
    let seeds: Vec<u64> = sandbox.read("lab/seeds").lines().map(|seed| seed.parse().unwrap()).collect();
    assert_eq!((seeds.len(), BTreeSet::from_iter(&seeds).len()), (20 + SAMPLED, 20));
}

#[test]
fn reuse_plays_only_the_bot_that_changed() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "kept.sh", "kept.log", "--policy random");
    write_bot(&sandbox, "edited.sh", "edited.log", "--policy random");
    // With a version, the edit of the other bot beside it is nothing to it.
    let bots = external("kept", &["sh", "kept.sh"]) + "version = 1\n" + &external("edited", &["sh", "edited.sh"]);
    sandbox.write("lab/x.toml", format!("games = 5\nmax_queries = 500\n{SUITE}{bots}"));
    run(&sandbox, "first", &[]).exits(0);
    write_bot(&sandbox, "edited.sh", "edited.log", "--policy fixed");
    run(&sandbox, "second", &["--reuse", "first"]).exits(0).says("Played 5 games and kept 5");
    assert_eq!(sandbox.read("lab/kept.log").lines().count(), 5 + 2 * SAMPLED);
    assert_eq!(games_of(&sandbox, "second", "kept"), games_of(&sandbox, "first", "kept"));
    assert_ne!(games_of(&sandbox, "second", "edited"), games_of(&sandbox, "first", "edited"));
}

#[test]
fn a_file_that_changes_during_the_run_stops_it() {
    let sandbox = Sandbox::new();
    sandbox.write("lab/weights.txt", "1\n");
    write_bot(&sandbox, "bot.sh", "weights.txt", "--policy random");
    let bot = external("bot", &["sh", "bot.sh"]);
    sandbox.write("lab/x.toml", format!("games = 50\n{SUITE}{bot}files = ['weights.txt']"));
    let stopped = run(&sandbox, "run", &[]).says("weights.txt").says("changed");
    assert!([1, 2].contains(&stopped.status));
    assert!(sandbox.read("run/manifest.json").contains("\"complete\": false"));
}

#[test]
fn a_command_that_cannot_start_stops_the_run_before_any_game() {
    let sandbox = Sandbox::new();
    write_bot(&sandbox, "good.sh", "log", "--policy random");
    let bots = external("good", &["sh", "good.sh"]) + &external("bad", &["./absent"]);
    sandbox.write("lab/x.toml", format!("{SUITE}{bots}"));
    run(&sandbox, "run", &[]).exits(2).says("`bad`").says("cannot start `./absent`");
    assert!(!sandbox.path("lab/log").exists() && !sandbox.path("run/games.csv").exists());
}

#[test]
fn failed_games_are_scored_counted_and_explained() {
    let sandbox = Sandbox::new();
    let bots = [
        ("crashes", "kill -s KILL $$", "crashed"),
        ("leaves", "echo COIN1", "crashed"),
        ("stalls", "sleep 100", "timeout"),
        ("babbles", "echo hello", "illegal"),
        ("rambles", "cat /dev/zero", "illegal"),
    ];
    let mut experiment = format!("games = 2\nmax_queries = 9000\n{SUITE}[[policy]]\nkind = 'random'\n");
    for (name, script, outcome) in bots {
        experiment += &external(name, &["sh", "-c", &format!("echo last words of {name} >&2; {script}")]);
        experiment += if outcome == "timeout" { "timeout = 1\n" } else { "" };
    }
    sandbox.write("lab/x.toml", experiment);
    run(&sandbox, "run", &[]).exits(3).says("10 ");

    let files = fs::read_dir(sandbox.path("run/failures")).unwrap();
    let accounts: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    for (name, _, outcome) in bots {
        let games = games_of(&sandbox, "run", name);
        assert!(games.iter().all(|game| game["outcome"] == outcome && game["score"] == "9000"), "{games:?}");
        assert_eq!(accounts.lines().filter(|line| *line == format!("last words of {name}")).count(), 2, "{accounts}");
    }
    assert!(games_of(&sandbox, "run", "random").iter().all(|game| game["outcome"] == "won"));
}

#[test]
fn a_parameter_may_share_its_name_with_a_key_of_the_table() {
    let sandbox = Sandbox::new();
    let bot = external("bot", &[LAB, "bot", "--policy", "fixed", "--seed", "{timeout}"]) + "timeout = [100, 200]";
    let names = |params: &str| -> Vec<String> {
        sandbox.write(
            "lab/x.toml",
            format!("games = 1\nmax_queries = 5\n{SUITE}{bot}\nparams = {{ timeout = {params} }}"),
        );
        run(&sandbox, "run", &["--fresh"]).exits(0);
        sandbox.rows("run/games.csv").into_iter().map(|row| row["policy"].clone()).collect()
    };
    assert_eq!(names("3"), ["bot[timeout=100]", "bot[timeout=200]"]);
    assert_eq!(names("[3]"), ["bot[params.timeout=3,timeout=100]", "bot[params.timeout=3,timeout=200]"]);
}

#[test]
fn no_note_on_a_failure_has_the_name_of_a_windows_device() {
    let sandbox = Sandbox::new();
    let bots = ["aux", "com1", "common"].map(|name| external(name, &["sh", "-c", "exit 1"])).concat();
    sandbox.write("lab/x.toml", format!("games = 1\n{SUITE}{bots}"));
    run(&sandbox, "run", &[]).exits(3);
    let files = fs::read_dir(sandbox.path("run/failures")).unwrap().map(|file| file.unwrap().file_name());
    let stems = BTreeSet::from_iter(files.map(|name| name.to_str().unwrap().split('.').next().unwrap().to_owned()));
    assert_eq!((stems.len(), ["aux", "com1", "common"].map(|stem| stems.contains(stem))), (3, [false, false, true]));
}
