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
fn a_file_that_the_fingerprint_leaves_out_spoils_the_trust_in_a_copy() {
    let sandbox = with_project();
    sandbox.write("project/.settings", "mine");
    let is_trusted = |copy: &str, files: &[(&str, &str)]| {
        copy_folder(&sandbox.path("project"), &sandbox.path(copy));
        files.iter().for_each(|(file, content)| sandbox.write(&format!("{copy}/{file}"), content));
        sandbox.lab(&["run", &format!("{copy}/run"), "--games", "5", "--no-charts"]).status == 0
    };
    assert!(is_trusted("plain", &[("run/summary.csv", "other results"), ("y.toml", "[[suite]]")]));
    let additions: [&[(&str, &str)]; 6] = [
        &[(".settings", "theirs")],
        &[(".hidden/module.sh", "")],
        &[(".git/HEAD", ""), (".gitignore", "random.py"), ("random.py", "")],
        &[("__pycache__/module.pyc", "")],
        &[("random/report.html", ""), ("random/__init__.py", "")],
        &[("pyproject.toml", "suite = 1\n[project]")],
    ];
    for (number, files) in additions.into_iter().enumerate() {
        assert!(!is_trusted(&format!("sent-{number}"), files), "{files:?}");
        assert!(!sandbox.path(&format!("sent-{number}/.started")).exists());
    }
}

#[test]
fn a_users_own_run_needs_no_flag_after_an_edit_or_a_move() {
    let sandbox = with_project();
    let home = sandbox.path("").canonicalize().unwrap();
    assert!(!sandbox.read("project/run/manifest.json").contains(home.file_name().unwrap().to_str().unwrap()));

    // Without the time of its birth a moved folder counts as a copy, and a hidden file has no original to match.
    if home.metadata().unwrap().created().is_ok() {
        sandbox.write("project/.settings", "mine");
    }
    fs::rename(sandbox.path("project"), sandbox.path("moved")).unwrap();
    sandbox.lab(&["run", "moved/run", "--games", "5", "--no-charts"]).exits(0).says("Played 1 game and kept 4");

    fs::create_dir(sandbox.path("project")).unwrap();
    fs::rename(sandbox.path("moved/run"), sandbox.path("project/run")).unwrap();
    sandbox.write("moved/bot.sh", sandbox.read("moved/bot.sh") + " # An edit.");
    sandbox.lab(&REPLAY).exits(0);
}
