//! Where a suite stops depends on its games alone.

use super::*;

const ALL: [&str; 5] = ["summary.csv", "distribution.csv", "comparisons.csv", "quantiles.csv", "games.csv"];

/// The second suite takes some thousands of games to decide.
fn experiment() -> String {
    format!(
        "seed = 3\nuntil = 'decided'\ngames = 1e5\n{SMALL}{TINY}repeats = 2\n\
         [[policy]]\nkind = 'greedy'\n[[policy]]\nname = 'near'\nkind = 'greedy'\nedit = 0.4\n"
    )
}

fn games(sandbox: &Sandbox, run: &str) -> Vec<f64> {
    sandbox.rows(&format!("{run}/comparisons.csv")).iter().map(|row| number(row, "games")).collect()
}

#[test]
fn it_stops_at_the_same_games_on_any_threads_with_any_limit_and_without_rows() {
    let sandbox = Sandbox::new();
    play(&sandbox, &experiment(), "run", &["--threads", "1"]).exits(0).prints("stopped early").prints("sequential");
    let rows = sandbox.rows("run/comparisons.csv");
    assert!(
        rows.iter()
            .all(|row| row["verdict"] != "undecided" && number(row, "games") < 1e5 && !row.contains_key("partial"))
    );
    let stored = games(&sandbox, "run").iter().sum::<f64>() as usize * 2;
    assert!(stored > 1000 && sandbox.read("run/games.csv").lines().count() == 1 + stored);

    let output = play(&sandbox, &experiment(), "threads", &["--threads", "7", "--games", "1e9"]).exits(0);
    assert!(output.stderr.replace(',', "").contains(&format!("Played {stored} games.")), "{}", output.stderr);
    play(&sandbox, &experiment(), "grown", &["--games", "62"]).exits(0).prints("--until decided --games");
    play(&sandbox, &experiment(), "grown", &[]).exits(0);
    play(&sandbox, &experiment(), "reused", &["--reuse", "run"]).exits(0).says("Nothing to play");
    play(&sandbox, &experiment(), "run", &["--games", "1e7"]).exits(0).says("Nothing to play");
    sandbox.lab(&["run", "run", "--games", "5", "--no-charts"]).exits(0).says("Nothing to play");
    ["threads", "grown", "reused"].into_iter().for_each(|other| assert_same(&sandbox, ["run", other], &ALL));
    assert_eq!(printed(&sandbox, &["compare", "run"]), rows);

    let tallies = format!("keep_games = false\n{}", experiment());
    [&["--games", "62"][..], &[]]
        .into_iter()
        .for_each(|flags| drop(play(&sandbox, &tallies, "tallies", flags).exits(0)));
    assert_same(&sandbox, ["run", "tallies"], &TABLES);
    let in_memory = maze_lab::Lab::new().parse(&experiment()).unwrap().play().unwrap();
    assert!(
        !in_memory.is_partial()
            && in_memory.comparisons().iter().map(|row| row.games as f64).eq(games(&sandbox, "run"))
    );
}

#[test]
fn its_intervals_are_wider_than_a_fixed_runs_and_are_charted() {
    let sandbox = Sandbox::new();
    play(&sandbox, &experiment(), "run", &[]).exits(0);
    let (count, fixed) = (games(&sandbox, "run")[0].to_string(), experiment().replace("until = 'decided'", ""));
    play(&sandbox, &fixed, "fixed", &["--games", &count]).exits(0);
    for (table, centre) in [("summary.csv", "mean"), ("comparisons.csv", "difference")] {
        let [ours, theirs] = ["run", "fixed"].map(|run| sandbox.rows(&format!("{run}/{table}")).remove(0));
        let reach = |row: &Row| number(row, "ci_high") - number(row, centre);
        assert!(ours[centre] == theirs[centre] && (1.5..2.0).contains(&(reach(&ours) / reach(&theirs))));
    }
    sandbox.lab(&["report", "run", "--chart-size", "400x300"]).exits(0);
    assert!(sandbox.read("run/charts/stopping-tiny.svg").contains("near"));
}

#[test]
fn no_stored_game_is_discarded_when_the_question_changes() {
    let (sandbox, fixed) = (Sandbox::new(), format!("games = 500\n{SMALL}{}", policies(&["random", "mdp"])));
    play(&sandbox, &fixed, "run", &[]).exits(0);
    play(&sandbox, &fixed, "run", &["--until", "decided", "--games", "1e6"]).exits(0).says("and kept 1,000");
    let stopped = games(&sandbox, "run")[0];
    assert!((500.0..=550.0).contains(&stopped));
    play(&sandbox, &fixed, "run", &["--until", "precise", "--margin", "0.1", "--games", "1e6"]).exits(0);
    for row in sandbox.rows("run/summary.csv") {
        assert!(number(&row, "games") > stopped && number(&row, "ci_high") <= 1.1 * number(&row, "mean"));
    }
}

#[test]
fn a_count_that_the_rule_chose_never_gets_fixed_intervals() {
    let (sandbox, fixed) = (Sandbox::new(), format!("games = 20\n{SMALL}{}", policies(&["greedy", "mdp"])));
    play(&sandbox, &fixed, "run", &["--until", "decided", "--games", "5000"]).exits(0).prints("stopped early");
    let (table, count) = (sandbox.read("run/comparisons.csv"), games(&sandbox, "run")[0]);
    play(&sandbox, &fixed, "run", &[]).exits(0).says("played until `decided`, and that still holds");
    assert_eq!(sandbox.read("run/comparisons.csv"), table);
    play(&sandbox, &fixed, "copy", &["--reuse", "run", "--games", &count.to_string()]).exits(0).prints("sequential");
    assert!(!play(&sandbox, &fixed, "run", &["--games", "900"]).exits(0).stdout.contains("sequential"));
    assert_eq!(games(&sandbox, "run"), [900.0]);
}

#[test]
fn shards_are_refused() {
    let sandbox = Sandbox::new();
    play(&sandbox, &experiment(), "run", &["--shard", "1/2"]).exits(2).says("no shard has those");
    sandbox.lab(&["submit", "x.toml", "--shards", "2", "--dry-run"]).exits(2).says("no shard has those");
}

#[test]
fn a_stored_run_of_format_2_opens_and_stays_stopped() {
    let (sandbox, fixture) = (Sandbox::new(), crate::support::in_checkout("tests/fixtures/run-format-2"));
    for name in ["manifest.json", "tallies.json", "games.csv"] {
        sandbox.write(&format!("run/{name}"), std::fs::read(fixture.join(name)).unwrap());
    }
    assert!(sandbox.read("run/manifest.json").contains("\"format\": 2"));
    sandbox
        .lab(&["run", "run", "--games", "1e6", "--no-charts"])
        .exits(0)
        .says("Nothing to play")
        .prints("stopped early");
    assert_eq!(sandbox.read("run/games.csv").as_bytes(), std::fs::read(fixture.join("games.csv")).unwrap());
}

#[test]
#[cfg(unix)]
fn kills_and_interrupts_do_not_move_the_stop() {
    use rustix::process::{Pid, Signal, kill_process};

    for experiment in [experiment(), format!("keep_games = false\n{}", experiment())] {
        let sandbox = Sandbox::new();
        play(&sandbox, &experiment, "plain", &[]).exits(0);
        let (mut rng, mut hits) = (maze_lab::Rng::from_seed(1), 0);
        for round in 0..20 {
            let stored = || std::fs::read(sandbox.path("run/tallies.json")).ok();
            let (before, mut command) =
                (stored(), sandbox.command(&["run", "x.toml", "--out", "run", "--no-charts", "-q"]));
            let mut lab =
                command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
            while stored() == before && lab.try_wait().unwrap().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            std::thread::sleep(std::time::Duration::from_micros(rng.below(30_000) as u64));
            if lab.try_wait().unwrap().is_none() {
                kill_process(Pid::from_child(&lab), [Signal::KILL, Signal::INT][round % 2]).unwrap();
            }
            hits += u32::from(!lab.wait().unwrap().success());
        }
        assert!(hits > 0);
        play(&sandbox, &experiment, "run", &[]).exits(0);
        assert_same(&sandbox, ["plain", "run"], if experiment.starts_with("keep") { &TABLES } else { &ALL });
    }
}

#[test]
#[cfg(unix)]
fn a_slow_game_that_arrives_late_changes_nothing() {
    let sandbox = Sandbox::new();
    // The first game to start waits until games well past the stop have been played.
    let bot = format!(
        "read size || exit\necho >> starts\n\
         if mkdir slow 2> /dev/null; then until test $(wc -l < starts) -gt 90; do sleep 0.05; done; fi\n\
         {{ echo $size; exec cat; }} | '{}' bot --policy greedy",
        crate::support::LAB
    );
    sandbox.write("bot.sh", bot);
    let experiment = |kind: &str| {
        format!("until = 'decided'\n{TINY}finish = [3, 3]\n[[policy]]\nkind = 'random'\n[[policy]]\nname = 'b'\n{kind}")
    };
    play(&sandbox, &experiment("kind = 'greedy'"), "built-in", &[]).exits(0);
    assert!(games(&sandbox, "built-in")[0] < 80.0);
    play(
        &sandbox,
        &experiment("kind = 'external'\ncommand = ['sh', 'bot.sh']\ntimeout = 100"),
        "bot",
        &["--threads", "2"],
    )
    .exits(0);
    assert_same(&sandbox, ["built-in", "bot"], &["games.csv", "comparisons.csv"]);
}
