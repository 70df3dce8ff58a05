//! The search's folder: stopping, going on, and what is refused.

use super::*;
use crate::support::{copy_folder, in_checkout};

#[test]
fn threads_change_no_byte_and_a_larger_budget_keeps_every_generation() {
    let (sandbox, experiment) = (Sandbox::new(), format!("{SMALL}{GREEDY}edit = {{ from = 0.1, to = 0.9 }}"));
    tune(&sandbox, &experiment, "one", "3000", &["--threads", "1"]).exits(0);
    tune(&sandbox, &experiment, "five", "3000", &["--threads", "5"]).exits(0);
    let before = files(&sandbox, "one");
    assert_eq!(before, files(&sandbox, "five"));
    tune(&sandbox, &experiment, "one", "3000", &[]).exits(0).says("Nothing to search");
    assert_eq!(before, files(&sandbox, "one"));

    tune(&sandbox, &experiment, "one", "5000", &[]).exits(0).says("and kept");
    let after = files(&sandbox, "one");
    assert!(after[1].starts_with(&before[1]) && after[1].len() > before[1].len());
    let seed = |best: &str| best.lines().find(|line| line.starts_with("seed")).unwrap().to_owned();
    assert_ne!(seed(&before[2]), seed(&after[2]));
}

#[cfg(unix)]
#[test]
fn a_search_that_is_interrupted_or_killed_ends_as_if_it_had_not_been() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::process::Stdio;

    let (sandbox, experiment) = (Sandbox::new(), format!("{SMALL}{GREEDY}"));
    tune(&sandbox, &experiment, "whole", "60000", &["--threads", "1"]).exits(0);
    let stored =
        || std::fs::read_to_string(sandbox.path("cut/tuning.json")).map_or(0, |it| it.matches("\"cap\"").count());
    for signal in [Signal::KILL, Signal::INT] {
        // With so large a budget, the search cannot end before the signal.
        let mut command = sandbox.command(&["tune", "x.toml", "--out", "cut", "--games", "1e9", "--threads", "1"]);
        let (before, mut child) = (stored(), command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        while stored() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), (signal == Signal::INT).then_some(130));
    }
    tune(&sandbox, &experiment, "cut", "60000", &[]).exits(0).says("kept");
    // A budget shapes only its last generation, and a quick machine may have got past that.
    let [whole, cut] = ["whole", "cut"].map(|folder| sandbox.rows(&format!("{folder}/history.csv")));
    let shared = whole.iter().take_while(|row| row["generation"] != whole.last().unwrap()["generation"]).count();
    assert!(shared > 300 && whole[..shared] == cut[..shared]);
}

#[test]
fn a_folder_of_anything_else_is_refused_and_left_alone() {
    let (sandbox, experiment) = (Sandbox::new(), format!("{SMALL}{GREEDY}"));
    sandbox.write("mine/best.toml", "precious");
    tune(&sandbox, &experiment, "mine", "200", &[]).exits(2).says("it holds best.toml");
    sandbox.write("mine/tuning.json", "precious");
    tune(&sandbox, &experiment, "mine", "200", &[]).exits(2).says("is damaged");
    assert_eq!(std::fs::read_dir(sandbox.path("mine")).unwrap().count(), 2);
    assert_eq!([sandbox.read("mine/best.toml"), sandbox.read("mine/tuning.json")], ["precious"; 2]);

    tune(&sandbox, &experiment, "out", "200", &[]).exits(0);
    let before = files(&sandbox, "out");
    for (changed, words) in [
        (experiment.replace("to = 1,", "to = 0.95,"), "the range of `explore` has changed"),
        (format!("{experiment}edit = 0.3"), "`edit`"),
        (format!("{experiment}[[suite]]\nname = 'medium'"), "a suite has been added"),
        (format!("seed = 4\n{experiment}"), "`seed`"),
    ] {
        tune(&sandbox, &changed, "out", "400", &[]).exits(2).says(words).says("another `--out`");
    }
    sandbox.lab(&["run", "out/best.toml", "--out", "out"]).exits(2).says("holds a search");
    assert_eq!(before, files(&sandbox, "out"));
    tune(&sandbox, &experiment.replace("300", "40"), "out", "200", &[]).exits(0).prints("40 games");
}

#[test]
fn a_search_with_until_on_given_boards_goes_on_whichever_release_began_it() {
    let sandbox = Sandbox::new();
    copy_folder(&in_checkout("tests/fixtures/tuning-until"), &sandbox.path(""));
    let experiment = sandbox.read("x.toml");
    tune(&sandbox, &experiment, "new", "200", &[]).exits(0);
    for out in ["stored", "new"] {
        tune(&sandbox, &experiment, out, "400", &[]).exits(0).says("and kept 192");
        tune(&sandbox, &experiment, out, "400", &[]).exits(0).says("Nothing to search");
    }
}

#[test]
fn a_stored_search_of_either_format_goes_on_and_a_newer_one_is_refused() {
    let sandbox = Sandbox::new();
    let fixture =
        |name: &str| std::fs::read_to_string(in_checkout("tests/fixtures/tuning-format-1").join(name)).unwrap();
    sandbox.write("out/tuning.json", fixture("tuning.json"));
    tune(&sandbox, &fixture("x.toml"), "out", "400", &[]).exits(0).says("and kept 238");
    std::fs::copy(in_checkout("tests/fixtures/tuning-format-2/tuning.json"), sandbox.path("out/tuning.json")).unwrap();
    tune(&sandbox, &fixture("x.toml"), "out", "400", &[]).exits(0).says("and kept 238");
    std::fs::copy(in_checkout("tests/fixtures/first-revision/tuning.json"), sandbox.path("out/tuning.json")).unwrap();
    tune(&sandbox, &fixture("x.toml"), "out", "400", &[]).exits(2).says("another `--out`");
    sandbox.write("out/tuning.json", fixture("tuning.json").replace("\"format\":1", "\"format\":3"));
    tune(&sandbox, &fixture("x.toml"), "out", "400", &[]).exits(2).says("newer release");
}
