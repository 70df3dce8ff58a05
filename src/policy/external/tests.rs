//! Small shell scripts play the bots, through the polled link and through the plain one.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::bot::BotPlayer;
use super::{Bot, RefereedGame};
use crate::base::error::{ErrorKind, Result};
use crate::base::outcome::{Failure, Outcome};
use crate::maze::{Boards, Deal, Dealer, Maze, Query};
use crate::policy::{Limits, Opinion, Player, PolicyFactory, Registry, Watcher};
use crate::process::{KEPT_STDERR, Link, NativeLink, ThreadedLink, most_threads};

/// Sliding and ramming along straight lines wins on the first board, and never on the second.
const EASY: &str = "3 ... ... ... 3 3 1 1";
const UNWINNABLE: &str = "3 ... ... ... 2 2 1 1";

/// Never reached by a bot that behaves, however busy the machine.
const AMPLE: Duration = Duration::from_secs(60);
const SHORT: Duration = Duration::from_secs(2);

/// Plays as `fixed` does, with `say` for its answers.
const FIXED: &str = r#"
    read n; for i in $(seq $n) finish; do read line; done
    while read position && [ "$position" != "-1 -1" ]; do
        say COIN1; read face; say DICE1; read direction
        if [ "$face" = RAM ]; then read from; read to; fi
    done"#;

fn deal(board: &str) -> Deal {
    Dealer::new(3, Boards::single(board.parse().unwrap()), 1).deal(0)
}

fn shell(script: &str, timeout: Duration) -> Bot {
    Bot::new(["sh", "-c", script].map(str::to_owned).into(), Path::new("."), timeout)
}

fn games(bot: &Bot, board: &str, max_queries: u64) -> [RefereedGame; 2] {
    let limits = Limits::capped_at(max_queries);
    std::thread::scope(|scope| {
        let plain = scope.spawn(|| bot.play_through::<ThreadedLink>(&deal(board), limits, None, None));
        [bot.play_through::<NativeLink>(&deal(board), limits, None, None), plain.join().unwrap()].map(Result::unwrap)
    })
}

#[track_caller]
fn assert_fails(script: &str, outcome: Outcome, reason: &str) -> [Failure; 2] {
    let timeout = if outcome == Outcome::Timeout { SHORT } else { AMPLE };
    games(&shell(script, timeout), UNWINNABLE, u64::MAX).map(|game| {
        let failure = game.failure.unwrap();
        assert!(game.played.outcome == outcome && failure.reason.contains(reason), "{}", failure.reason);
        failure
    })
}

#[test]
fn a_bot_plays_the_game_of_its_twin_in_this_process_however_it_ends_its_lines() {
    let kind = Registry::built_in().find("fixed").unwrap().clone();
    let mut twin = kind.build(&kind.defaults()).unwrap().player();
    for (board, outcome) in [(EASY, Outcome::Won), (UNWINNABLE, Outcome::Capped)] {
        let expected = twin.play(&deal(board), Limits::capped_at(100), None).unwrap();
        assert_eq!(expected.outcome, outcome);
        for format in [r"%s\n", r"%s  \r\n", r"\n \t%s\n\r\n", r"\357\273\277%s\n"] {
            let bot = shell(&format!("say() {{ printf '{format}' $1; }}; {FIXED}"), AMPLE);
            assert_eq!(games(&bot, board, 100).map(|game| game.played), [expected; 2], "{format}");
        }
    }
}

#[test]
fn a_bot_that_leaves_has_crashed() {
    let failures =
        assert_fails("echo oh no >&2; exit 7", Outcome::Crashed, "in query 1, the bot ended (exit status: 7)");
    assert!(failures.iter().all(|failure| failure.stderr == b"oh no\n"));
    assert_fails("kill -s KILL $$", Outcome::Crashed, "signal: 9");
    assert_fails(
        "printf 'COIN1\\nDICE1\\nCOIN1'",
        Outcome::Crashed,
        "in query 2, the bot ended (exit status: 0) before it said DICE1",
    );
    assert_fails("exec sleep 100 >&-", Outcome::Crashed, "closed its stdout");
}

#[test]
fn a_child_that_holds_the_pipes_does_not_hide_the_crash() {
    assert_fails("exec 3<&0; cat <&3 4>&1 >/dev/null & exit 1", Outcome::Crashed, "exit status: 1");
}

#[test]
fn a_bot_that_stalls_times_out() {
    assert_fails("exec sleep 100", Outcome::Timeout, "flush stdout");
    assert_fails("while echo; do sleep 0.01; done", Outcome::Timeout, "before it said COIN1 or COIN2");
}

#[test]
fn a_bot_that_never_reads_times_out() {
    assert_fails("exec yes 'COIN1\nDICE1'", Outcome::Timeout, "stdin full");
}

#[test]
fn a_bot_that_never_ends_its_line_is_told_so() {
    assert_fails("printf COIN1; exec sleep 100", Outcome::Timeout, "after it wrote `COIN1`; end each answer");
}

#[test]
fn a_bot_that_plays_until_its_time_is_up_is_not_told_to_flush() {
    assert_fails(&format!("say() {{ sleep 0.01; echo $1; }}; {FIXED}"), Outcome::Timeout, "while still playing");
}

#[test]
fn the_time_that_a_watcher_takes_is_not_the_bots() {
    const PAUSE: Duration = Duration::from_millis(50);
    struct Dawdler;
    impl Watcher for Dawdler {
        fn see(&mut self, _: &Maze, _: Query, _: Option<Opinion>) {
            std::thread::sleep(PAUSE);
        }
    }
    let bot = shell(&format!("say() {{ echo $1; }}; {FIXED}"), AMPLE);
    let start = Instant::now();
    let game = bot.play(&deal(UNWINNABLE), Limits::capped_at(10), Some(&mut Dawdler), None).unwrap();
    assert_eq!(game.played.queries(), 10);
    assert!(game.time + 10 * PAUSE <= start.elapsed(), "the bot was charged {:?}", game.time);
}

#[test]
fn nonsense_is_illegal() {
    assert_fails("echo DICE1", Outcome::Illegal, "said `DICE1` in place of COIN1 or COIN2");
    assert_fails("echo COIN1; echo dice1", Outcome::Illegal, "said `dice1` in place of DICE1 or DICE2");
    assert_fails(r"printf '\033[2J\377\n'", Outcome::Illegal, "said `\\u{1b}[2J\u{fffd}`");
    assert_fails("exec cat /dev/zero", Outcome::Illegal, "a line of over 4 KiB");
}

#[test]
fn a_line_may_have_4_kib_and_no_more() {
    assert_fails(r"printf '%-4096s\n' COIN1", Outcome::Crashed, "before it said DICE1");
    assert_fails(r"printf '%-4097s\n' COIN1", Outcome::Illegal, "over 4 KiB");
}

#[test]
fn a_flood_on_stderr_blocks_nobody_and_its_end_is_kept() {
    for failure in assert_fails("seq 100000 3>&1 >&2", Outcome::Crashed, "exit status: 0") {
        assert_eq!(failure.stderr.len(), KEPT_STDERR);
        assert!(failure.stderr.ends_with(b"\n99999\n100000\n"));
    }
    assert_fails("exec yes 3>&1 >&2", Outcome::Timeout, "ran out of the game's 2 s");
}

#[test]
fn a_win_stands_whatever_the_bot_does_next() {
    for (afterwards, warning) in [("exit 1", "ended badly"), ("exec sleep 100", "did not exit")] {
        for game in games(&shell(&format!("say() {{ echo $1; }}; {FIXED}; {afterwards}"), AMPLE), EASY, 100) {
            assert_eq!(game.played.outcome, Outcome::Won);
            assert!(game.warning.unwrap().contains(warning));
        }
    }
}

#[test]
fn a_stop_abandons_the_game_without_a_score() {
    let stop = AtomicBool::new(false);
    let played = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(SHORT / 10);
            stop.store(true, Ordering::Relaxed);
        });
        shell("sleep 100", AMPLE).play(&deal(EASY), Limits { max_queries: 100, stop: &stop }, None, None)
    });
    assert_eq!(played.unwrap_err().kind(), ErrorKind::Interrupted);
}

#[test]
fn a_persistent_bot_plays_many_games_in_one_process_through_either_link() {
    fn process_of_each_game<L: Link + Send>() -> Vec<u8> {
        let script =
            format!("say() {{ echo $1; }}; while read seed; do echo $$ >&2; [ $seed = 3 ] && exit 1; {FIXED}; done");
        let mut player = BotPlayer::<L>::new(shell(&script, AMPLE).persistent(true));
        let deals = [1, 2, 3].map(|policy_seed| Deal { policy_seed, ..deal(EASY) });
        player.play_all(&deals, Limits::capped_at(1000), &mut Vec::new()).unwrap();
        player.take_failures().remove(0).stderr
    }
    for log in [process_of_each_game::<NativeLink>(), process_of_each_game::<ThreadedLink>()] {
        let log = String::from_utf8(log).unwrap();
        assert_eq!(Vec::from_iter(log.lines()), [log.lines().next().unwrap(); 3]);
    }
}

#[test]
fn the_library_leaves_the_limits_of_its_process_alone() {
    use rustix::process::{Resource, getrlimit};
    let limits = || [Resource::Stack, Resource::Nofile].map(getrlimit);
    let before = limits();
    most_threads(1024, 64);
    let ulimit = std::process::Command::new("sh").args(["-c", "ulimit -s"]).output().unwrap().stdout;
    assert_eq!(assert_fails("ulimit -s >&2", Outcome::Crashed, "")[0].stderr, ulimit);
    assert_eq!(limits(), before);
}

#[test]
fn failures_come_back_in_the_order_of_play_with_each_games_seed() {
    let mut player = shell("echo $LAB_SEED >&2", AMPLE).player();
    let deals = [5, u64::MAX].map(|policy_seed| Deal { policy_seed, ..deal(EASY) });
    player.play_all(&deals, Limits::capped_at(100), &mut Vec::new()).unwrap();
    let stderr: Vec<_> = player.take_failures().into_iter().map(|failure| failure.stderr).collect();
    assert_eq!(stderr, [&b"5\n"[..], b"18446744073709551615\n"]);
    assert!(player.take_failures().is_empty());
}
