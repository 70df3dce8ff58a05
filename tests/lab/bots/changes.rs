//! No result mixes two programs.

use std::os::unix::fs::PermissionsExt;

use super::{external, games_of};
use crate::support::{LAB, Output, Sandbox, in_checkout};

const TOP: &str = "games = 6\nmax_queries = 60\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'\n";

fn run(sandbox: &Sandbox, out: &str, flags: &[&str]) -> Output {
    sandbox.lab(&[&["run", "x.toml", "--out", out, "--no-charts"], flags].concat())
}

fn write_program(sandbox: &Sandbox, file: &str, first: &str) {
    sandbox.write(file, format!("#!/bin/sh\n{first}\nexec '{LAB}' bot --policy random\n"));
    std::fs::set_permissions(sandbox.path(file), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// A bot that does what `module.sh` says, which the experiment does not name, and then plays as `random` does.
fn with_module(settings: &str, module: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    write_program(&sandbox, "bot", ". ./module.sh");
    sandbox.write("module.sh", module);
    sandbox.write("x.toml", format!("{settings}\n{TOP}{}", external("bot", &["./bot"])));
    sandbox
}

const ERRATIC: &str = "export LAB_SEED=$$";
/// It changes the one game whose seed takes the place of `SEED`.
const RARELY_OTHER: &str = "if [ \"$LAB_SEED\" = SEED ]; then export LAB_SEED=1; fi";
const EDITED_MEANWHILE: &str = "echo >> .starts; if [ $(wc -l < .starts) -gt 4 ]; then export LAB_SEED=1; fi";

#[test]
fn the_failures_of_a_bot_that_has_been_mended_are_not_reused() {
    let sandbox = with_module("", "exit 1");
    run(&sandbox, "old", &[]).exits(3);
    run(&sandbox, "same", &["--reuse", "old"]).exits(3).says("Nothing to play");
    sandbox.write("module.sh", "");
    run(&sandbox, "new", &["--reuse", "old"]).exits(0);
    assert_eq!(games_of(&sandbox, "new", "bot"), games_of(&sandbox, "new", "random"));
}

#[test]
fn an_edit_of_an_unnamed_file_during_the_run_is_reported_and_the_run_cannot_grow() {
    let sandbox = with_module("", EDITED_MEANWHILE);
    run(&sandbox, "run", &["--threads", "1"]).exits(0).says("may mix two versions");
    run(&sandbox, "run", &["--games", "9"]).exits(2);
}

/// Release 0.1.0 wrote the first of these, with no hash of `sh`, and 0.2.0 the second.
#[test]
fn stored_runs_with_a_bot_grow_and_are_reused_unless_it_has_changed() {
    for fixture in ["run-bot-unsampled", "run-bot-sampled", "run-format-4"] {
        let sandbox = Sandbox::new();
        for name in ["bot.sh", "x.toml"] {
            sandbox.write(name, std::fs::read(in_checkout("tests/fixtures/bot").join(name)).unwrap());
        }
        for name in ["manifest.json", "tallies.json", "games.csv"] {
            let content = std::fs::read_to_string(in_checkout("tests/fixtures/bot").join(fixture).join(name)).unwrap();
            sandbox.write(&format!("old/{name}"), content.replace("FOLDER", sandbox.path("").to_str().unwrap()));
        }
        sandbox.write("module.sh", "die=DICE2");
        run(&sandbox, "old", &["--games", "5"]).exits(2).says("no longer plays");
        sandbox.write("module.sh", "die=DICE1");
        run(&sandbox, "new", &["--reuse", "old"]).exits(0).says("Nothing to play");
        sandbox.lab(&["run", "old", "--games", "4", "--no-charts"]).exits(0).says("Played 2 games and kept 6");
        run(&sandbox, "old", &["--games", "5"]).exits(0).says("Played 2 games and kept 8");
        assert_eq!(games_of(&sandbox, "old", "bot"), games_of(&sandbox, "old", "fixed"));
    }
}

#[test]
fn a_file_that_the_bot_writes_gets_a_remedy_that_works() {
    let (sandbox, experiment) = (Sandbox::new(), format!("{TOP}{}", external("bot", &["./bot", "bot.log"])));
    write_program(&sandbox, "bot", "echo >> $1");
    sandbox.write("x.toml", &experiment);
    run(&sandbox, "run", &[]).exits(0);
    let remedy = "outputs = [\"bot.log\"]";
    run(&sandbox, "run", &["--games", "8"]).exits(2).says(remedy);
    run(&sandbox, "other", &[]).exits(1).says(remedy);
    sandbox.write("x.toml", format!("{experiment}{remedy}"));
    run(&sandbox, "run", &["--games", "8"]).exits(0).says("Played 4 games and kept 12");
    run(&sandbox, "other", &[]).exits(0);
}

#[test]
fn paths_with_backslashes_run_and_are_hashed() {
    let sandbox = Sandbox::new();
    write_program(&sandbox, "내 봇/bot", "test $# = 0 || test \"$1\" = 'a\\b' || exit 1");
    let bots = external("program", &[r".\내 봇\bot"]) + &external("argument", &["sh", r"내 봇\bot", r"a\b"]);
    sandbox.write("x.toml", format!("{TOP}{bots}"));
    run(&sandbox, "run", &[]).exits(0);
    write_program(&sandbox, "내 봇/bot", "export LAB_SEED=1");
    run(&sandbox, "run", &[]).exits(2).says("`./내 봇/bot` has changed").says("`내 봇/bot` has changed");
}

/// The module of a bot that plays game 2 otherwise. Of six games, the few that a quick check plays are 0, 1, 3 and 5.
fn changing_one_game() -> String {
    let sandbox = with_module("", "echo $LAB_SEED >> seeds");
    run(&sandbox, "run", &["--threads", "1"]).exits(0);
    let seeds = sandbox.read("seeds");
    RARELY_OTHER.replace("SEED ]", &format!("{} ]", seeds.lines().filter(|&seed| seed != "0").nth(2).unwrap()))
}

#[test]
fn an_edit_of_an_unnamed_file_that_changes_one_game_is_seen_on_every_path() {
    let edit = changing_one_game();
    let sandbox = with_module("", "");
    run(&sandbox, "old", &[]).exits(0);
    run(&sandbox, "versions", &["--next"]).exits(0);
    run(&sandbox, "shards/1", &["--shard", "1/2"]).exits(0);
    let games = sandbox.read("old/games.csv");

    sandbox.write("module.sh", &edit);
    let refusal = "the file `module.sh` has changed, and it no longer plays game 2 of suite `small`";
    run(&sandbox, "old", &[]).exits(2).says(refusal);
    run(&sandbox, "old", &["--games", "9"]).exits(2).says(refusal);
    sandbox.lab(&["run", "old", "--games", "9"]).exits(2).says(refusal).says("--out NEW_FOLDER --reuse old");
    sandbox.lab(&["run", "old", "--no-charts"]).exits(0).says("Nothing to play");
    assert_eq!(sandbox.read("old/games.csv"), games);

    run(&sandbox, "fresh", &[]).exits(0);
    run(&sandbox, "new", &["--reuse", "old"]).exits(0).says(refusal).says("Played 6 games and kept 6");
    run(&sandbox, "versions", &["--next"]).exits(0).says("This is v2, with an edit of `bot`");
    for run in ["new", "versions/v2"] {
        assert_eq!(games_of(&sandbox, run, "bot"), games_of(&sandbox, "fresh", "bot"));
    }

    run(&sandbox, "shards/2", &["--shard", "2/2"]).exits(0);
    let merge = ["merge", "shards", "--out", "merged", "--no-charts"];
    sandbox.lab(&merge).exits(2).says(refusal).says("--shard 1/2 --out shards/1 --fresh");
    run(&sandbox, "shards/1", &["--shard", "1/2", "--fresh"]).exits(0);
    sandbox.lab(&merge).exits(0);
    assert_eq!(sandbox.read("merged/games.csv"), sandbox.read("fresh/games.csv"));
}

#[test]
fn an_unrelated_edit_costs_a_repeatable_bot_no_game_on_any_path() {
    let sandbox = with_module("", "");
    sandbox.write("notes.txt", "");
    run(&sandbox, "old", &[]).exits(0);
    run(&sandbox, "versions", &["--next"]).exits(0);
    run(&sandbox, "shards/1", &["--shard", "1/2"]).exits(0);

    sandbox.write("notes.txt", "An idea.");
    run(&sandbox, "new", &["--reuse", "old"]).exits(0).says("Nothing to play");
    sandbox.lab(&["run", "old", "--games", "7", "--no-charts"]).exits(0).says("Played 2 games and kept 12");
    run(&sandbox, "versions", &["--next"]).exits(0).says("Nothing has changed since v1");
    run(&sandbox, "shards/2", &["--shard", "2/2"]).exits(0);
    sandbox.lab(&["merge", "shards", "--out", "merged", "--no-charts"]).exits(0);

    // Nor does an edit of its own file that changes no game.
    write_program(&sandbox, "bot", "# A comment.");
    run(&sandbox, "old", &["--games", "8"]).exits(0).says("Played 2 games and kept 14");
}

#[test]
fn a_bot_that_does_not_repeat_itself_grows_until_a_file_of_its_folder_changes() {
    for module in [ERRATIC, "export LAB_SEED=$(date +%s)"] {
        let sandbox = with_module("", module);
        assert!(!run(&sandbox, "old", &[]).exits(0).stderr.contains("carries state"));
        // A file that appears later, and an edit of the experiment, are no part of its fingerprint.
        sandbox.write("bot.log", "");
        run(&sandbox, "old", &["--games", "7"]).exits(0).says("Played 2 games");
        sandbox.write("bot.log", "More.");
        sandbox.write("x.toml", sandbox.read("x.toml") + "# A comment.");
        run(&sandbox, "old", &["--games", "8"]).exits(0).says("Played 2 games");
        run(&sandbox, "new", &["--reuse", "old"]).exits(0).says("Nothing to play");

        sandbox.write("module.sh", format!("{ERRATIC}; true"));
        run(&sandbox, "old", &["--games", "9"]).exits(2).says("`module.sh` has changed").says("does not repeat");
        sandbox.write("x.toml", sandbox.read("x.toml") + "\noutputs = ['module.sh']");
        run(&sandbox, "old", &["--games", "9"]).exits(0).says("Played 2 games");
    }
}

#[test]
fn hidden_and_ignored_files_and_the_labs_own_output_are_no_part_of_a_fingerprint() {
    let sandbox = with_module("", ERRATIC);
    let others = [".hidden", "ignored/file", "__pycache__/bot.pyc", "other.toml", "lab.log"];
    sandbox.write(".git/HEAD", "");
    sandbox.write(".gitignore", "ignored/");
    for games in ["6", "7"] {
        others.iter().for_each(|name| sandbox.write(name, format!("games = {games}\n[[suite]]\n")));
        let log = std::fs::File::options().append(true).open(sandbox.path("lab.log")).unwrap();
        let mut lab = sandbox.command(&["run", "x.toml", "--games", games, "--no-charts"]);
        assert!(lab.stderr(log).output().unwrap().status.success(), "{}", sandbox.read("lab.log"));
    }
}

#[test]
fn without_rows_an_edit_of_any_file_is_refused() {
    let sandbox = with_module("keep_games = false", "");
    run(&sandbox, "run", &[]).exits(0);
    run(&sandbox, "run", &["--games", "7"]).exits(0);
    sandbox.write("module.sh", changing_one_game());
    run(&sandbox, "run", &["--games", "9"]).exits(2).says("`module.sh` has changed, and there are no rows");
    sandbox.write("module.sh", "");
    run(&sandbox, "run", &["--games", "9"]).exits(0).says("Played 4 games");
}

#[test]
fn a_change_outside_the_fingerprint_shows_in_a_few_games() {
    for settings in ["", "keep_games = false"] {
        let sandbox = with_module(settings, ". ./.outside");
        sandbox.write(".outside", "");
        run(&sandbox, "run", &[]).exits(0);
        run(&sandbox, "shards/1", &["--shard", "1/2"]).exits(0);
        for edit in ["exit 1", "export LAB_SEED=1"] {
            sandbox.write(".outside", edit);
            run(&sandbox, "run", &["--games", "9"]).exits(2).says("outside its fingerprint");
        }
        run(&sandbox, "shards/2", &["--shard", "2/2"]).exits(0);
        sandbox.lab(&["merge", "shards", "--out", "merged", "--no-charts"]).exits(2).says("another version");
    }
}

#[test]
fn a_version_is_the_users_promise() {
    let sandbox = with_module("", ERRATIC);
    let experiment = sandbox.read("x.toml");
    let promise = |version: &str| sandbox.write("x.toml", format!("{experiment}version = {version}"));
    promise("'3'");
    run(&sandbox, "run", &[]).exits(0);
    write_program(&sandbox, "bot", ERRATIC);
    sandbox.write("module.sh", "");
    promise("3");
    run(&sandbox, "run", &["--games", "7"]).exits(0).says("Played 2 games");
    promise("'4'");
    run(&sandbox, "run", &["--games", "8"]).exits(2).says("`version` was 3 and is now 4");
    promise("[4, 5]");
    run(&sandbox, "run", &[]).exits(2).says("cannot be swept");
}

#[test]
fn a_folder_too_large_to_hash_has_no_fingerprint_until_a_version_gives_one() {
    for (module, status) in [("", 0), (ERRATIC, 2)] {
        let sandbox = with_module("", module);
        std::fs::File::create(sandbox.path("large.bin")).unwrap().set_len(300_000_000).unwrap();
        run(&sandbox, "run", &[]).exits(0);
        run(&sandbox, "run", &["--games", "7"]).exits(status);
        sandbox.write("x.toml", sandbox.read("x.toml") + "version = '1'");
        run(&sandbox, "run", &["--games", "8"]).exits(0).says("and kept");
    }
}

#[test]
fn a_program_that_is_found_on_the_path_is_part_of_the_fingerprint() {
    let sandbox = Sandbox::new();
    sandbox.write("lab/x.toml", format!("{TOP}{}", external("bot", &["mybot"])));
    let lab = |build: &str, args: &[&str]| {
        write_program(&sandbox, "bin/mybot", build);
        let output = sandbox.command(args).arg("--no-charts").env("PATH", sandbox.path("bin")).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let edit = changing_one_game();
    assert_eq!(lab("", &["run", "lab/x.toml", "--out", "run"]).0, 0);
    for source in ["lab/x.toml", "run"] {
        let (status, message) = lab(&edit, &["run", source, "--out", "run", "--games", "9"]);
        assert!(status == 2 && message.contains("`mybot` has changed"), "{message}");
    }
    // Two machines seldom have the same build of an interpreter.
    let merge = ["merge", "results/x", "--out", "merged"];
    assert_eq!(lab("# One build.", &["run", "lab/x.toml", "--shard", "1/2"]).0, 0);
    assert_eq!(lab("# Another build.", &["run", "lab/x.toml", "--shard", "2/2"]).0, 0);
    assert_eq!(lab(&edit, &merge).0, 2);
    assert_eq!(lab("# A third build.", &merge).0, 0);
    assert_eq!(games_of(&sandbox, "merged", "bot"), games_of(&sandbox, "merged", "random"));
}

#[test]
fn an_edit_during_a_run_does_not_stop_it_and_gets_a_warning() {
    let edit = changing_one_game();
    let sandbox = with_module("", "if [ $LAB_SEED != 0 ]; then cp .edit .new; mv .new module.sh; fi");
    sandbox.write(".edit", edit);
    run(&sandbox, "run", &["--threads", "1"]).exits(0).says("during the run, the file `module.sh` has changed");
}

#[test]
fn an_edit_during_a_version_gets_a_remedy_that_works() {
    let sandbox = with_module("", EDITED_MEANWHILE);
    let flags = ["--next", "--threads", "1"];
    run(&sandbox, "r", &flags).exits(0).says("into a new version with `--next`");
    let again = run(&sandbox, "r", &flags).exits(0).says("This is v2").says("Played 6 games and kept 6");
    assert!(!again.stderr.contains("may mix"));
}
