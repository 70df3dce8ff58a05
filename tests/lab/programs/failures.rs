//! Wrong answers, crashes and hangs.

use super::*;
use crate::support::number;

#[test]
fn no_kind_of_failure_helps() {
    let sandbox = Sandbox::new();
    let failures = [
        ("crash", "echo 1; exit 1", "crashed"),
        ("silent", "true", "illegal"),
        ("wrong", "echo Score = 0", "illegal"),
        ("nan", "echo nan", "illegal"),
    ];
    let mut experiment =
        format!("goal = 'min'\ninvalid = [0]\ngames = 40\n{}", policy("sound", "echo $((10 + {game}))"));
    for (name, failure, _) in failures {
        experiment +=
            &policy(name, &format!("if [ {{game}} -lt 20 ]; then {failure}; else echo $((10 + {{game}})); fi"));
    }
    play(&sandbox, &experiment, "r", &[]).exits(3).prints("sound is the best of 5");
    let (rows, summaries) = (games(&sandbox, "r"), sandbox.rows("r/summary.csv"));
    for ((name, _, outcome), summary) in failures.iter().zip(&summaries[1..]) {
        assert_eq!(column(&rows, name, "outcome")[0], *outcome);
        // Twenty games count as the worst score, 49, and the others score 30 to 49.
        assert_eq!(number(summary, "mean"), (49.0 + 39.5) / 2.0);
    }
}

#[test]
fn a_score_of_zero_that_would_win_is_asked_about_and_the_advice_works() {
    let sandbox = Sandbox::new();
    let race = |flags: &[&str]| {
        sandbox.lab(&[&["race", "--min", "--games", "9", "--no-charts", "echo Score = {game}"], flags].concat())
    };
    race(&[]).exits(2).says("`--invalid=0,-1` and `--invalid=none`");
    race(&["--invalid=none"]).exits(0);
    race(&["--invalid=0,-1"]).exits(3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hang_is_a_timeout_that_leaves_no_process_behind() {
    let sandbox = Sandbox::new();
    let hang = "sleep 600 & echo $! > ../child; wait";
    sandbox.write("project/x.toml", format!("goal = 'max'\ngames = 1\n{}timeout = 0.5", policy("hang", hang)));
    sandbox.lab(&["run", "project/x.toml", "--out", "r", "--no-charts"]).exits(3);
    assert_eq!(games(&sandbox, "r")[0]["outcome"], "timeout");
    let state = std::fs::read_to_string(format!("/proc/{}/stat", sandbox.read("child").trim())).unwrap_or_default();
    assert!(state.is_empty() || state.contains(") Z "), "{state}");
}

#[test]
fn a_score_is_found_after_much_other_output() {
    let sandbox = Sandbox::new();
    let flood = "head -c 30000000 /dev/zero; echo; echo Score = 4";
    sandbox.lab(&["race", "--max", "--games", "1", "--out", "r", "--no-charts", flood]).exits(0);
    assert_eq!(games(&sandbox, "r")[0]["score"], "4");
}

#[test]
fn failed_games_are_played_again_on_request() {
    let sandbox = Sandbox::new();
    let flaky = policy("flaky", "[ {game} != 3 ] || [ -e ../mended ] && echo {game}");
    sandbox.write("project/x.toml", format!("goal = 'max'\ngames = 10\n{flaky}"));
    let run = |flags: &[&str]| sandbox.lab(&[&["run", "project/x.toml", "--out", "r", "--no-charts"], flags].concat());
    run(&[]).exits(3);
    sandbox.write("mended", "");
    run(&["--retry-failed"]).exits(0);
    assert_eq!(number(&sandbox.rows("r/summary.csv")[0], "mean"), 4.5);
}

#[test]
fn a_mistake_in_the_experiment_is_named() {
    let sandbox = Sandbox::new();
    let command = policy("a", "echo 1");
    for (experiment, message) in [
        (command.clone(), "`goal` is missing"),
        (format!("goal = 'max'\nluck = true\n{command}"), "only for the maze"),
        (format!("goal = 'max'\n{command}score = '('"), "no regular expression"),
        (format!("goal = 'max'\n{command}[[policy]]\nkind = 'greedy'"), "x.toml"),
        (format!("goal = 'max'\n{}", policy("a", "./missing")), "cannot start"),
    ] {
        play(&sandbox, &experiment, "r", &["--fresh"]).exits(2).says(message);
    }
}
