//! The folder, the terminal or the session goes away under a run.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::Signal;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::bots::{WITH_BOT, write_bot};
use super::interrupts::{Running, stored};
use super::*;
use crate::support::LAB;

#[test]
fn a_run_whose_folder_is_removed_stops_and_leaves_the_next_one_there_alone() {
    for experiment in [EXPERIMENT.to_owned(), without_games(EXPERIMENT)] {
        let sandbox = Sandbox::new();
        sandbox.write("x.toml", experiment);
        let first = Running::start(&sandbox, &["--games", "1e11", "--threads", "1"]).until(|| stored(&sandbox, 0) > 0);
        first.send(Signal::STOP);
        while fs::remove_dir_all(sandbox.path("run")).is_err() {}
        let other = edited("seed = 7", "seed = 8");
        play(&sandbox, &other, "run", &[]).exits(0);
        first.send(Signal::CONT);
        let output = first.wait().exits(1).says("run was removed or moved during the run, and its games are gone");
        assert!(!output.stderr.contains("are safe"));
        play(&sandbox, &other, "run", &[]).exits(0).says("Nothing to play");
        assert_as_plain_run(&sandbox, "run", &other, &[]);
    }
}

#[test]
fn a_run_whose_rows_are_replaced_stops() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", EXPERIMENT);
    let running = Running::start(&sandbox, &["--games", "1e11", "--threads", "1"]).until(|| stored(&sandbox, 0) > 0);
    sandbox.write("other", "mine");
    fs::rename(sandbox.path("other"), sandbox.path("run/games.csv.part")).unwrap();
    running.wait().exits(1).says("games.csv.part was removed or replaced");
    assert_eq!(sandbox.read("run/games.csv.part"), "mine");
}

#[test]
fn a_hangup_is_an_interrupt_unless_it_is_ignored() {
    // If the tests run under `nohup`, the lab would inherit the ignored signal. It inherits no handler.
    signal_hook::flag::register(Signal::HUP.as_raw(), Arc::new(AtomicBool::new(false))).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", EXPERIMENT);
    let running = Running::start(&sandbox, &["--games", "1e11", "--threads", "1"]).until(|| stored(&sandbox, 0) > 0);
    running.signal(Signal::HUP).exits(130).prints("Partial");
    assert_eq!(sandbox.rows("run/summary.csv")[0]["partial"], "true");

    // As `nohup` starts it. The bot hangs up on the lab in every game.
    write_bot(&sandbox, "kill -HUP $PPID");
    sandbox.write("x.toml", WITH_BOT);
    let script = "trap '' HUP; exec \"$0\" run x.toml --out ignoring --no-charts";
    let output = Command::new("sh").args(["-c", script, LAB]).current_dir(sandbox.path("")).output().unwrap();
    super::interrupts::output_of(output).exits(0);
}

#[test]
fn a_warning_to_a_terminal_that_has_closed_does_not_end_the_run() {
    let sandbox = Sandbox::new();
    write_bot(
        &sandbox,
        "echo >> starts; until test -e closed; do sleep 0.01; done; test $(wc -l < starts) = 3 && exit 1",
    );
    sandbox.write("x.toml", WITH_BOT);
    let window = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&window).and_then(|()| unlockpt(&window)).unwrap();
    let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
    let terminal = rustix::fs::open(ptsname(&window, Vec::new()).unwrap(), flags, rustix::fs::Mode::empty()).unwrap();
    let mut command = sandbox.command(&["run", "x.toml", "--out", "run", "--no-charts", "--threads", "1"]);
    let running = Running::spawn(command.env("TERM", "xterm").stdout(Stdio::null()).stderr(terminal));
    let running = running.until(|| sandbox.path("starts").exists());
    drop(window);
    sandbox.write("closed", "");
    running.wait().exits(3);
    assert_eq!(manifest(&sandbox, "run")["complete"], true);
}
