//! Runs that are stopped, killed, or out of disk.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use maze_lab::Rng;
use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::{LAB, number};

/// A `lab run` of `x.toml` into `run`, which ends with the test if not before.
pub(super) struct Running(Option<Child>);

impl Running {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::of(sandbox, &[&["run", "x.toml", "--out", "run", "--no-charts"], flags].concat())
    }

    pub fn of(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::spawn(sandbox.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    pub fn spawn(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    pub fn wait(self) -> Output {
        output_of(self.until(|| false).0.take().unwrap().wait_with_output().unwrap())
    }

    /// Waits for the condition, or for the run to end.
    pub fn until(mut self, is_time: impl Fn() -> bool) -> Self {
        let start = Instant::now();
        while !is_time() && self.0.as_mut().unwrap().try_wait().unwrap().is_none() {
            assert!(start.elapsed() < Duration::from_secs(120), "the run hangs");
            sleep(Duration::from_millis(2));
        }
        self
    }

    /// The status is -1 if the signal killed it.
    pub fn signal(mut self, signal: Signal) -> Output {
        if self.0.as_mut().unwrap().try_wait().unwrap().is_none() {
            self.send(signal);
        }
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.take().map(|mut child| child.kill().and_then(|()| child.wait()));
    }
}

pub(super) fn output_of(output: std::process::Output) -> Output {
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

pub(super) fn checkpoint(sandbox: &Sandbox) -> serde_json::Value {
    let json = std::fs::read(sandbox.path("run/tallies.json"));
    json.map_or(serde_json::Value::Null, |json| serde_json::from_slice(&json).expect("a checkpoint is never torn"))
}

pub(super) fn stored(sandbox: &Sandbox, suite: usize) -> u64 {
    checkpoint(sandbox)["suites"][suite]["tally"]["games"].as_u64().unwrap_or(0)
}

/// Kills a run at 50 seeded moments: within its first milliseconds, or just after it has stored more.
fn kill_fifty_times(sandbox: &Sandbox, games: impl Fn(u64) -> u64) {
    let (mut rng, mut hits) = (Rng::from_seed(8), 0);
    let all_stored = || stored(sandbox, 0) + stored(sandbox, 1);
    for round in 0..50 {
        let games = games(round).to_string();
        let before = all_stored();
        let waits = rng.below(2) == 0;
        let running =
            Running::start(sandbox, &["--games", &games, "--threads", "2"]).until(|| !waits || all_stored() > before);
        sleep(Duration::from_micros(rng.below(15_000) as u64));
        let output = running.signal(Signal::KILL);
        assert!([-1, 0].contains(&output.status), "{}", output.stderr);
        hits += u32::from(output.status == -1);
        if let Ok(rows) = std::fs::read_to_string(sandbox.path("run/games.csv")) {
            let last = rows.lines().last().unwrap();
            assert!(rows.ends_with('\n') && last.starts_with("tiny,fixed,"), "a torn games.csv ends with {last}");
        }
    }
    assert!(hits >= 10, "only {hits} kills came in time");
}

#[test]
fn a_run_killed_at_fifty_moments_ends_with_the_bytes_of_a_plain_run() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", EXPERIMENT);
    kill_fifty_times(&sandbox, |_| 45_000);
    play(&sandbox, EXPERIMENT, "run", &["--games", "45000"]).exits(0).says("kept");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &["--games", "45000"]);
}

#[test]
fn a_run_that_grows_at_each_of_fifty_kills_ends_with_the_bytes_of_a_plain_run() {
    for experiment in [EXPERIMENT.to_owned(), without_games(EXPERIMENT)] {
        let sandbox = Sandbox::new();
        sandbox.write("x.toml", &experiment);
        kill_fifty_times(&sandbox, |round| 120 * (round + 1));
        play(&sandbox, &experiment, "run", &["--games", "6000"]).exits(0).says("kept");
        assert_as_plain_run(&sandbox, "run", &experiment, &["--games", "6000"]);
    }
}

#[test]
fn an_interrupt_leaves_partial_tables_of_whole_games_and_says_how_to_go_on() {
    for signal in [Signal::INT, Signal::TERM] {
        let sandbox = Sandbox::new();
        sandbox.write("x.toml", edited("repeats = 3", ""));
        let running = Running::start(&sandbox, &["--games", "1e12", "--fresh"]).until(|| stored(&sandbox, 0) > 0);
        sandbox.lab(&["run", "x.toml", "--out", "run", "--fresh"]).exits(2).says("in use by another lab");
        running.signal(signal).exits(130).prints("Partial").says("To go on: lab run run\n");
        assert_eq!(manifest(&sandbox, "run")["complete"], false);

        let games = stored(&sandbox, 0);
        assert!(sandbox.rows("run/summary.csv")[..2].iter().all(|row| number(row, "games") == games as f64));
        assert_eq!(sandbox.read("run/games.csv").lines().count() as u64, 1 + 2 * games);
        let rest = edited("repeats = 3", "").replacen("\"small\"", &format!("\"small\"\ngames = {}", games + 50), 1);
        play(&sandbox, &rest, "run", &[]).exits(0).says("Played 220 games");
        assert_as_plain_run(&sandbox, "run", &rest, &[]);
    }
}

#[test]
fn an_extension_that_is_stopped_keeps_the_games_of_later_suites() {
    for signal in [Signal::INT, Signal::KILL] {
        let sandbox = Sandbox::new();
        play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
        Running::start(&sandbox, &["--games", "1e11"]).until(|| stored(&sandbox, 0) > 60).signal(signal);
        play(&sandbox, EXPERIMENT, "run", &[]).exits(0).says("Nothing to play");
        let grown = edited("\"small\"", &format!("\"small\"\ngames = {}", stored(&sandbox, 0)));
        assert_as_plain_run(&sandbox, "run", &grown, &[]);
    }
}

#[test]
fn later_suites_are_seen_after_a_kill_while_an_earlier_one_grows() {
    let sandbox = Sandbox::new();
    let shard = ["--shard", "1/1"];
    play(&sandbox, EXPERIMENT, "old", &shard).exits(0);
    play(&sandbox, EXPERIMENT, "run", &shard).exits(0);
    // The new suite stands between the old ones, which have changed places.
    let (small, endless) = ("[[suite]]\nname = \"small\"\n", format!("{ANOTHER_SUITE}games = 1e11\n"));
    sandbox.write("x.toml", edited(small, "").replacen("[[policy]]", &format!("{endless}{small}[[policy]]"), 1));
    Running::start(&sandbox, &shard).until(|| stored(&sandbox, 1) > 60).signal(Signal::KILL);

    sandbox.lab(&["merge", "run", "--partial", "--out", "merged", "--no-charts"]).exits(0);
    for suite in ["small", "tiny"] {
        assert_eq!(games_of(&sandbox, "merged", suite, "fixed"), games_of(&sandbox, "old", suite, "fixed"));
        let worst =
            |run| sandbox.lab(&["replay", run, "--suite", suite, "--policy", "random", "--worst"]).exits(0).stdout;
        assert_eq!(worst("run"), worst("old"));
    }
    let across = sandbox.lab(&["compare", "old", "run", "--policy", "random", "--format", "csv"]).exits(0).stdout;
    assert_eq!(Vec::from_iter(crate::support::rows(&across).iter().map(|row| number(row, "tied"))), [60.0; 2]);
}

#[test]
fn an_interrupt_while_charts_are_drawn_says_how_to_go_on() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", edited("size = 4", "size = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]"));
    let running = Running::of(&sandbox, &["run", "x.toml", "--out", "run"]);
    running.until(|| sandbox.path("run/charts").exists()).signal(Signal::INT).exits(130).says("report: lab run run\n");
    sandbox.lab(&["run", "run", "--no-charts"]).exits(0).says("Nothing to play");
}

#[test]
fn a_full_disk_stops_the_run_and_leaves_whole_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", EXPERIMENT);
    // A limit on the size of files makes writes fail halfway, as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 400; exec \"$0\" run x.toml --out run --games 9000";
    let output = Command::new("sh").args(["-c", script, LAB]).current_dir(sandbox.path("")).output().unwrap();
    output_of(output).exits(1).says("cannot write run/games.csv").says("To go on: lab run run");
    let rows = sandbox.read("run/games.csv");
    assert!(rows.ends_with('\n') && rows.lines().count() as u64 == 1 + 2 * stored(&sandbox, 0));
    play(&sandbox, EXPERIMENT, "run", &["--games", "9000"]).exits(0).says("and kept");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &["--games", "9000"]);
}
