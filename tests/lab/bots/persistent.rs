//! One process for many games.

use std::collections::BTreeSet;

use super::{external, games_of};
use crate::support::{LAB, Output, Row, Sandbox, rows};

/// Plays as `fixed` does, which always wins on this board. Tests replace its functions.
const BOT: &str = r#"
    begin() { :; }; query() { :; }; won() { :; }
    . ./deeds.sh
    echo $$ >> pids
    while read seed; do
        echo $$ $seed >> log; begin
        read size; read row; read row; read row; read finish
        while read position && [ "$position" != "-1 -1" ]; do
            echo ${coin:-COIN1}; read face; query; echo ${die:-DICE1}; read direction
            if [ "$face" = RAM ]; then read from; read to; fi
        done
        won
    done
    echo $$ >> exits"#;

fn with_bot(deeds: &str, settings: &str, timeout: u32) -> Sandbox {
    let (sandbox, bot) = (Sandbox::new(), external("bot", &["sh", "bot.sh"]));
    sandbox.write("a.maze", "3 ... ... ... 3 3 1 1");
    sandbox.write("bot.sh", BOT);
    sandbox.write("deeds.sh", deeds);
    let rest = "max_queries = 200\n[[suite]]\nname = 'a'\nboard = 'a.maze'\n[[policy]]\nkind = 'fixed'";
    sandbox.write("x.toml", format!("{settings}\n{rest}\n{bot}persistent = true\ntimeout = {timeout}"));
    sandbox
}

fn run(sandbox: &Sandbox, threads: &str) -> Output {
    sandbox.lab(&["run", "x.toml", "--out", "run", "--no-charts", "--threads", threads])
}

/// Each game in which the bot is not its twin, with its outcome.
fn departures(sandbox: &Sandbox) -> Vec<String> {
    let both = games_of(sandbox, "run", "bot").into_iter().zip(games_of(sandbox, "run", "fixed"));
    both.filter(|(bot, twin)| bot != twin).map(|(bot, _)| format!("{} {}", bot["game"], bot["outcome"])).collect()
}

/// The process and the seed of each game that was begun.
fn log(sandbox: &Sandbox) -> Vec<(String, String)> {
    sandbox.read("log").lines().map(|line| line.split_once(' ').unwrap()).map(|(a, b)| (a.into(), b.into())).collect()
}

#[track_caller]
fn assert_no_survivor(sandbox: &Sandbox) {
    for pid in sandbox.read("pids").lines() {
        let pid = rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap();
        assert!(rustix::process::test_kill_process(pid).is_err(), "{pid:?} lives");
    }
}

#[test]
fn a_thread_has_one_process_which_exits_at_the_end_of_its_input() {
    let sandbox = with_bot("test -z \"$LAB_SEED\" || exit", "games = 40", 60);
    assert!(!run(&sandbox, "1").exits(0).stderr.contains("policy `bot`"));
    assert_eq!(departures(&sandbox), [""; 0]);
    let (processes, seeds): (BTreeSet<_>, BTreeSet<_>) = log(&sandbox).into_iter().take(40).unzip();
    assert_eq!((processes.len(), seeds.len()), (1, 40));
    assert_eq!(sandbox.read("exits").lines().next(), processes.first().map(String::as_str));
    assert_no_survivor(&sandbox);
}

#[test]
fn a_bad_game_is_the_only_one_lost_and_the_next_gets_a_clean_process() {
    let deeds = [
        ("query", "exit 1", "crashed"),
        ("begin", "exit 1", "crashed"),
        ("query", "sleep 100", "timeout"),
        ("begin", "sleep 100", "timeout"),
        ("query", "yes", "illegal"),
        ("begin", "cat /dev/zero", "illegal"),
        ("begin", "coin=COIN2", "capped"),
    ];
    for (when, deed, outcome) in deeds {
        let deeds = format!("{when}() {{ if [ $(wc -l < log) = 3 ]; then {deed}; fi; }}");
        let sandbox = with_bot(&deeds, "games = 6", if outcome == "timeout" { 2 } else { 60 });
        run(&sandbox, "1").exits(if outcome == "capped" { 0 } else { 3 });
        assert_eq!(departures(&sandbox), [format!("2 {outcome}")], "{deeds}");
        assert_no_survivor(&sandbox);
    }
}

#[test]
fn what_a_bot_does_after_a_win_costs_it_no_game() {
    let deeds =
        [("exit 0", ""), ("exit 1", "ended badly"), ("echo hooray", "wrote `hooray`"), ("sleep 100", "did not exit")];
    for (deed, warning) in deeds {
        let sandbox = with_bot(&format!("won() {{ {deed}; }}"), "games = 2", 2);
        run(&sandbox, "1").exits(0).says(warning);
        assert_eq!(departures(&sandbox), [""; 0], "{deed}");
    }
}

#[test]
fn start_up_is_not_on_the_games_clock() {
    let sandbox = with_bot("sleep 1.5", "games = 2", 1);
    run(&sandbox, "2").exits(0);
    assert_eq!(departures(&sandbox), [""; 0]);
}

#[test]
fn a_bot_that_carries_state_between_games_is_noticed() {
    for settings in ["games = 12", "games = 12\nkeep_games = false"] {
        let sandbox = with_bot("won() { die=DICE2; }", settings, 60);
        run(&sandbox, "1").exits(0).says("policy `bot` carries state from one game to the next");
        run(&sandbox, "1").exits(0).says("Nothing to play").says("carries state from one game to the next");
    }
}

#[test]
fn a_bot_that_carries_state_gets_no_verdict_wherever_its_games_go() {
    let sandbox = with_bot("won() { die=DICE2; }", "games = 60\nwithin = [20]\nmargin = 0.9", 60);
    let has_none = |row: &Row| {
        assert_eq!([&row["verdict"], &row["ci_low"], &row["p_value"]], ["undecided", "", ""]);
        assert!(row["reason"].contains("bot carries state"), "{row:?}");
    };
    run(&sandbox, "1").exits(0).prints("carries state");
    has_none(&sandbox.rows("run/comparisons.csv")[0]);
    assert!(sandbox.rows("run/within.csv").iter().all(|row| !["better", "worse"].contains(&row["verdict"].as_str())));
    has_none(&rows(&sandbox.lab(&["compare", "run", "--baseline", "bot", "--format", "csv"]).exits(0).stdout)[0]);
    sandbox.lab(&["report", "run"]).exits(0);
    assert!(sandbox.read("run/report.html").contains("carries state"));

    sandbox.lab(&["run", "x.toml", "--out", "copy", "--reuse", "run", "--no-charts"]).exits(0);
    has_none(&sandbox.rows("copy/comparisons.csv")[0]);
    sandbox.lab(&["run", "x.toml", "--out", "shard", "--shard", "1/1", "--no-charts"]).exits(0);
    sandbox.lab(&["merge", "shard", "--out", "merged", "--no-charts"]).exits(0);
    has_none(&sandbox.rows("merged/comparisons.csv")[0]);

    sandbox.write("deeds.sh", "");
    sandbox.lab(&["run", "run", "--fresh", "--no-charts"]).exits(0);
    assert!(!sandbox.read("run/comparisons.csv").contains("carries state"));
}

#[test]
fn a_bot_that_carries_state_gets_no_verdict_from_a_search() {
    let sandbox = with_bot("won() { die=DICE2; }", "games = 8", 60);
    let experiment = sandbox.read("x.toml").replace(r#""bot.sh""#, r#""bot.sh", "{mode}""#);
    sandbox.write("x.toml", experiment + "\nparams = { mode = { choices = ['a', 'b'] } }");
    let search = sandbox.lab(&["tune", "x.toml", "--out", "out", "--games", "96", "--no-charts"]);
    search.exits(0).prints("The bot carries state").prints("No gain");
    assert!(sandbox.read("out/tuning.json").contains(r#""folder":"..""#));
}

#[test]
fn a_failure_that_comes_of_earlier_games_is_noticed() {
    for (deed, settings, timeout) in [("exit 1", "", 60), ("exit 1", "keep_games = false", 60), ("sleep 100", "", 2)] {
        let deeds = format!("begin() {{ count=$((count + 1)); if [ $count = 6 ]; then {deed}; fi; }}");
        let sandbox = with_bot(&deeds, &format!("games = 8\n{settings}"), timeout);
        let output = run(&sandbox, "1").exits(3).says("failed game 5 of suite `a`, but a fresh process does not");
        assert!(!output.stderr.contains("seed before the size"), "{}", output.stderr);
        run(&sandbox, "1").exits(3).says("Nothing to play").says("but a fresh process does not");
    }
}

#[test]
fn it_plays_in_shards_and_replays() {
    let sandbox = with_bot("", "games = 9", 60);
    for shard in ["1/2", "2/2"] {
        sandbox.lab(&["run", "x.toml", "--shard", shard, "--no-charts"]).exits(0);
    }
    sandbox.lab(&["merge", "results/x", "--out", "run", "--no-charts"]).exits(0);
    assert_eq!(departures(&sandbox), [""; 0]);
    let replay = ["replay", "run", "--suite", "a", "--policy", "bot", "--game", "7"];
    sandbox.lab(&replay).exits(0).prints("Matches its row");
    let transcript = sandbox.lab(&[&replay[..], &["--transcript"]].concat()).exits(0).stdout;
    assert_eq!(transcript.lines().next().unwrap(), log(&sandbox).last().unwrap().1);
    sandbox.lab_with_input(&["judge", "--verify", "-", "--persistent"], transcript).exits(0);
    sandbox
        .lab(&[&replay[..], &["--", LAB, "bot", "--policy", "fixed", "--persistent"]].concat())
        .exits(0)
        .prints("Matches");
}

#[test]
fn the_judge_speaks_it_and_its_transcript_feeds_a_bot() {
    let sandbox = with_bot("", "", 60);
    let judge = ["judge", "a.maze", "--transcript", "--seed", "4"];
    let bot = ["--", LAB, "bot", "--policy", "random"];
    let plain = sandbox.lab(&[&judge[..], &bot].concat()).exits(0).stdout;
    let game = sandbox.lab(&[&judge[..], &["--persistent"], &bot, &["--persistent"]].concat()).exits(0).stdout;
    assert_eq!(game.split_once('\n').unwrap().1, plain);
    sandbox.lab_with_input(&["judge", "--verify", "-", "--persistent"], &*game).exits(0);

    let answers = |input: String| sandbox.lab_with_input(&["bot", "--policy", "random", "--persistent"], input);
    assert_eq!(answers(game.repeat(2)).exits(0).stdout, answers(game.clone()).exits(0).stdout.repeat(2));
    answers(String::new()).exits(0);
    answers(format!("{game}seven")).exits(2).says("the game's seed is `seven`");
    sandbox
        .lab(&[&judge[..], &["--persistent"], &bot].concat())
        .exits(3)
        .says("reads each game's seed before the size");
}

#[test]
fn the_bench_compares_both_forms_with_their_round_trips() {
    let bench =
        Sandbox::new().lab(&["bench", "external", "persistent", "--scale", "0.003", "--format", "csv"]).exits(0);
    let rows = crate::support::rows(&bench.stdout);
    assert_eq!([&rows[0]["queries"], &rows[1]["games"]], ["60", "3"]);
}
