//! `lab judge`.

use super::{SAMPLE, games_of};
use crate::support::{LAB, Output, Sandbox, in_checkout};

const RANDOM: [&str; 4] = [LAB, "bot", "--policy", "random"];

fn with_board() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.maze", std::fs::read(in_checkout("seeds/boards/sample.maze")).unwrap());
    sandbox
}

fn judge(sandbox: &Sandbox, flags: &[&str], command: &[&str]) -> Output {
    sandbox.lab(&[&["judge", "a.maze"], flags, &["--"], command].concat())
}

#[test]
fn the_game_is_the_first_of_an_experiment_with_that_seed_and_board() {
    let sandbox = with_board();
    sandbox
        .write("x.toml", "seed = 9\ngames = 1\n[[suite]]\nname = 'a'\nboard = 'a.maze'\n[[policy]]\nkind = 'random'");
    sandbox.lab(&["run", "x.toml", "--out", "run", "--no-charts"]).exits(0);
    let queries = &games_of(&sandbox, "run", "random")[0]["queries"];
    let verdict = judge(&sandbox, &["--seed", "9"], &RANDOM).exits(0).stdout.replace(',', "");
    assert!(verdict.starts_with(&format!("won in {queries} queries")), "{verdict}");
}

#[test]
fn the_transcript_is_what_the_bot_read_and_it_verifies() {
    let sandbox = with_board();
    let listening = ["sh", "-c", "tee heard | \"$0\" bot --policy random", LAB];
    let output = judge(&sandbox, &["--transcript"], &listening).exits(0).says("won in");
    assert_eq!(output.stdout, sandbox.read("heard"));
    sandbox.lab_with_input(&["judge", "--verify", "-"], output.stdout).exits(0).prints("valid: won in");
}

#[test]
fn a_failure_shows_the_reason_the_last_lines_and_the_bots_stderr() {
    let script = "echo thinking >&2; echo COIN1; echo 'DICE 2'; cat";
    judge(&with_board(), &[], &["sh", "-c", script])
        .exits(3)
        .prints("illegal after 0 queries")
        .prints("in query 1, the bot said `DICE 2` in place of DICE1 or DICE2")
        .prints("  judge: 1 5\n    bot: COIN1\n  judge: ")
        .says("thinking");
}

#[test]
fn the_limits_can_be_set() {
    let sandbox = with_board();
    judge(&sandbox, &["--timeout", "0.1"], &["sleep", "100"]).exits(3).prints("ran out of the game's 0.1 s");
    let capped = judge(&sandbox, &["--max-queries", "1", "--dialogue"], &[LAB, "bot", "--policy", "fixed"]).exits(1);
    capped.prints("judge: 4 3\njudge: 1 5\n  bot: COIN1\n").prints("capped after 1 query");
    judge(&sandbox, &["--timeout", "nan"], &["true"]).exits(2).says("write a number of seconds");
}

#[test]
fn a_command_that_cannot_start_gets_the_remedy_that_fits() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = with_board();
    sandbox.write("plain.py", "print()");
    sandbox.write("windows.sh", "#!/bin/sh\r\n");
    std::fs::set_permissions(sandbox.path("windows.sh"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let remedies = [
        ("./absent", "build it"),
        ("./plain.py", "chmod +x"),
        ("plain.py", "write `./plain.py`"),
        ("python3 plain.py", "a word of its own"),
        ("./windows.sh", "CRLF"),
    ];
    for (program, remedy) in remedies {
        judge(&sandbox, &[], &[program]).exits(2).says("cannot start").says(remedy);
    }
}

#[test]
fn verify_names_the_first_line_that_breaks_the_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("good.txt", format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")));
    sandbox.lab(&["judge", "--verify", "good.txt"]).exits(0).prints("valid: won in 10 queries");
    sandbox.write("bad.txt", SAMPLE.replace("2 5\n", "3 4\n").replace("3 1\n", "3 2\n"));
    sandbox.lab(&["judge", "--verify", "bad.txt"]).exits(1).prints("invalid: bad.txt, line 28: in query 5");
    sandbox.lab(&["judge", "--verify", "absent.txt"]).exits(2).says("cannot read absent.txt");
}
