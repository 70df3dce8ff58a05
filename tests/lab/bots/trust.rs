//! A run folder is data: its commands start only for the user who made it, or with `--trust`.

use std::fs;

use super::external;
use crate::support::{LAB, Sandbox, copy_folder};

const REPLAY: [&str; 8] = ["replay", "project/run", "--suite", "small", "--policy", "bot", "--game", "0"];

/// A project with a finished run. Its bot leaves a hidden file whenever it starts.
fn with_project() -> Sandbox {
    let sandbox = Sandbox::new();
    let bot = external("bot", &["sh", "bot.sh"]);
    sandbox.write("project/bot.sh", format!("touch .started; . ./module.sh; exec '{LAB}' bot --policy greedy"));
    sandbox.write("project/module.sh", "");
    sandbox.write("project/x.toml", format!("games = 4\n[[suite]]\nname = 'small'\n{bot}timeout = 600"));
    sandbox.lab(&["run", "project/x.toml", "--out", "project/run", "--no-charts"]).exits(0);
    fs::remove_file(sandbox.path("project/.started")).unwrap();
    sandbox
}

#[test]
fn the_folder_of_another_user_starts_nothing_without_the_flag() {
    let sender = with_project();
    let receiver = Sandbox::new();
    copy_folder(&sender.path("project"), &receiver.path("project"));
    let commands: [&[&str]; 6] = [
        &REPLAY,
        &["explain", "project/run", "--policy", "bot", "--games", "1"],
        &["export", "project/run", "--suite", "small", "--queries", "--policy", "bot"],
        &["submit", "project/run", "--shards", "2", "--games", "6", "--dry-run"],
        &["run", "project/run", "--games", "5", "--dry-run"],
        &["run", "project/run", "--games", "5", "--no-charts"],
    ];
    for command in commands {
        receiver.lab(command).exits(2).says("`sh bot.sh`").says("--trust");
    }
    receiver.lab(&["run", "project/run"]).exits(0).says("Nothing to play");
    receiver.lab(&["report", "project/run"]).exits(0);
    assert!(!receiver.path("project/.started").exists());

    for command in commands {
        receiver.lab(&[command, &["--trust"]].concat()).exits(0);
    }
    assert!(receiver.path("project/.started").exists());
    receiver.lab(&REPLAY).exits(2).says("--trust");
}

#[test]
fn a_known_command_with_other_files_is_not_trusted() {
    for file in ["bot.sh", "module.sh"] {
        let sandbox = with_project();
        copy_folder(&sandbox.path("project"), &sandbox.path("sent"));
        sandbox.write(&format!("sent/{file}"), "touch .started");
        sandbox.lab(&REPLAY.map(|word| if word == "project/run" { "sent/run" } else { word })).exits(2).says("--trust");
        assert!(!sandbox.path("sent/.started").exists());
    }
}

#[test]
fn a_users_own_run_needs_no_flag_after_an_edit_or_a_move() {
    let sandbox = with_project();
    let home = sandbox.path("").canonicalize().unwrap();
    assert!(!sandbox.read("project/run/manifest.json").contains(home.file_name().unwrap().to_str().unwrap()));

    fs::rename(sandbox.path("project"), sandbox.path("moved")).unwrap();
    sandbox.lab(&["run", "moved/run", "--games", "5", "--no-charts"]).exits(0).says("Played 1 game and kept 4");

    fs::create_dir(sandbox.path("project")).unwrap();
    fs::rename(sandbox.path("moved/run"), sandbox.path("project/run")).unwrap();
    sandbox.write("moved/bot.sh", sandbox.read("moved/bot.sh") + " # An edit.");
    sandbox.lab(&REPLAY).exits(0);
}
