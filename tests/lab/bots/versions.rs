//! `lab run --next`.

use super::{external, games_of};
use crate::support::{LAB, Output, Row, Sandbox, number};

const TOP: &str = "[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'\n";

/// The bot lies outside the experiment's folder, and plays as the kind that `kind.txt` names.
fn with_bot(settings: &str, keys: &str) -> Sandbox {
    let (sandbox, bot) = (Sandbox::new(), external("mine", &["sh", "../bot.sh"]));
    sandbox.write("bot.sh", format!("read kind < kind.txt || exit 1\nexec '{LAB}' bot --persistent --policy $kind"));
    sandbox.write("lab/x.toml", format!("{settings}\n{TOP}{bot}persistent = true\ntimeout = 600\n{keys}"));
    sandbox
}

const NAMED: &str = "files = ['kind.txt']";

fn next(sandbox: &Sandbox, kind: &str, flags: &[&str]) -> Output {
    sandbox.write("lab/kind.txt", format!("{kind}\n"));
    sandbox.lab(&[&["run", "lab/x.toml", "--out", "r", "--next", "--no-charts"], flags].concat())
}

fn verdict(sandbox: &Sandbox, version: &str) -> Row {
    let [row] = &sandbox.rows(&format!("r/{version}/versus.csv"))[..] else { panic!("there is not one verdict") };
    row.clone()
}

#[test]
fn each_edit_is_a_version_with_a_verdict_against_the_last_and_old_ones_still_replay() {
    let sandbox = with_bot("games = 40", NAMED);
    next(&sandbox, "random", &[]).exits(0).says("This is v1");
    next(&sandbox, "mdp", &[]).exits(0).says("Played 40 games and kept 40").prints("40 games against v1");
    let last = next(&sandbox, "random", &[]).exits(0).stdout;
    assert!(last.rsplit_once("Versions").unwrap().1.contains("worse"), "{last}");

    let compare =
        ["compare", "r/v2", "--baseline-run", "r/v1", "--baseline", "mine", "--policy", "mine", "--format", "csv"];
    let (ours, by_hand) = (verdict(&sandbox, "v2"), &crate::support::rows(&sandbox.lab(&compare).exits(0).stdout)[0]);
    for column in ["games", "difference", "ci_low", "p_holm", "verdict"] {
        assert_eq!(ours[column], by_hand[column]);
    }
    let history = sandbox.rows("r/versions.csv");
    let told = Vec::from_iter(history.iter().map(|row| format!("{} {}", row["version"], row["verdict"])));
    assert_eq!(told, ["v1 ", "v2 better", "v3 worse"]);
    assert_eq!(history[1]["mean"], sandbox.rows("r/v2/summary.csv")[1]["mean"]);

    std::fs::remove_file(sandbox.path("bot.sh")).unwrap();
    std::fs::rename(sandbox.path("r"), sandbox.path("moved")).unwrap();
    for version in ["moved/v1", "moved/v2"] {
        let replay = sandbox.lab(&["replay", version, "--suite", "small", "--policy", "mine", "--game", "5"]);
        assert!(!replay.exits(0).prints("Matches its row").stderr.contains("changed"));
    }
    sandbox.lab(&["run", "moved/v1", "--games", "42", "--no-charts"]).exits(0);
    assert_eq!(games_of(&sandbox, "moved/v1", "mine"), games_of(&sandbox, "moved/v1", "random"));
}

#[test]
fn without_an_edit_the_last_version_goes_on_and_the_one_before_keeps_up() {
    for keep_games in [true, false] {
        let sandbox = with_bot(&format!("games = 5\nkeep_games = {keep_games}"), NAMED);
        next(&sandbox, "random", &[]).exits(0);
        next(&sandbox, "greedy", &[]).exits(0);
        next(&sandbox, "greedy", &["--games", "12"]).exits(0).says("Nothing has changed since v2");
        assert!(!sandbox.path("r/v3").exists());
        // The first version plays as the baseline does.
        let (ours, baseline) = (verdict(&sandbox, "v2"), &sandbox.rows("r/v2/comparisons.csv")[0]);
        assert_eq!([&ours["games"], &ours["difference"], &ours["paired"]], ["12", &baseline["difference"], "true"]);
    }
}

#[test]
fn until_and_luck_apply_to_the_verdict_against_the_last_version() {
    let sandbox = with_bot("games = 5000\nluck = true\nuntil = 'decided'", NAMED);
    sandbox.write(
        "lab/x.toml",
        sandbox
            .read("lab/x.toml")
            .replace("name = 'small'", "name = 'a'\ngenerator = 'scatter'\nsize = 3\ndensity = 0.2"),
    );
    next(&sandbox, "greedy", &[]).exits(0);
    next(&sandbox, "optimal", &[]).exits(0).prints("luck-adjusted").prints("sequential");
    let ours = verdict(&sandbox, "v2");
    assert!(ours["adjusted_verdict"] == "better" && number(&ours, "games") < 5000.0, "{ours:?}");

    let text = sandbox.read("lab/x.toml");
    sandbox.write(
        "both.toml",
        text.split_once("[[policy]]").unwrap().0.to_owned() + "[[policy]]\nkind = ['greedy', 'optimal']",
    );
    sandbox.lab(&["run", "both.toml", "--out", "both", "--no-charts"]).exits(0);
    for column in ["games", "adjusted_difference", "adjusted_ci_high", "adjusted_p_holm"] {
        assert_eq!(ours[column], sandbox.rows("both/comparisons.csv")[0][column]);
    }
}

#[test]
fn an_edit_of_an_unnamed_file_is_a_version_too_but_the_old_one_plays_no_more() {
    let sandbox = with_bot("games = 6", "");
    next(&sandbox, "random", &[]).exits(0);
    next(&sandbox, "mdp", &["--games", "9"]).exits(0).says("This is v2").says("can play no more games");
    let ours = verdict(&sandbox, "v2");
    assert!(ours["games"] == "6" && number(&ours, "difference") < 0.0, "{ours:?}");
    next(&sandbox, "mdp", &["--games", "9"]).exits(0).says("Nothing has changed since v2");
}

#[test]
fn a_plain_run_is_version_0_and_a_bot_that_cannot_start_takes_no_number() {
    let sandbox = with_bot("games = 4", NAMED);
    sandbox.write("lab/kind.txt", "random\n");
    sandbox.lab(&["run", "lab/x.toml", "--out", "r", "--no-charts"]).exits(0);
    let experiment = sandbox.read("lab/x.toml");
    sandbox.write("lab/x.toml", experiment.replace("\"sh\"", "\"./absent\""));
    next(&sandbox, "mdp", &[]).exits(2).says("cannot start");
    sandbox.write("lab/x.toml", experiment);
    next(&sandbox, "mdp", &["--dry-run"]).exits(0).prints("4 games to play into r/v1");
    next(&sandbox, "mdp", &[]).exits(0).prints("against v0");
    assert_eq!(verdict(&sandbox, "v1")["games"], "4");
}

#[test]
fn built_in_policies_have_versions_and_a_chart_and_the_folder_takes_nothing_else() {
    let sandbox = Sandbox::new();
    for die in ["DICE1", "DICE2"] {
        sandbox.write(
            "x.toml",
            format!("games = 3\nmax_queries = 9\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'fixed'\ndie = '{die}'"),
        );
        sandbox
            .lab(&[&["run", "x.toml", "--next"][..], if die == "DICE1" { &["--no-charts"] } else { &[] }].concat())
            .exits(0);
    }
    let chart =
        sandbox.read(&format!("results/x/versions/{}", sandbox.rows("results/x/versions/index.csv")[0]["file"]));
    assert!(["Versions of fixed on small", "v1", "v2"].iter().all(|words| chart.contains(words)));
    sandbox.lab(&["run", "x.toml"]).exits(2).says("add `--next`");
    sandbox.lab(&["report", "results/x"]).exits(2).says("results/x/v2");
    sandbox.lab(&["run", "results/x/v2", "--next"]).exits(2).says("name its file");
    sandbox.lab(&["run", "x.toml", "--next", "--out", "."]).exits(2).says("is not a run folder");
    sandbox.lab(&["run", "x.toml", "--next", "--fresh"]).exits(2);
}

#[test]
fn an_edit_of_an_unnamed_file_is_seen_under_another_cap_or_seed() {
    for settings in ["max_queries = 900", "seed = 77"] {
        let sandbox = with_bot("games = 4", "");
        next(&sandbox, "random", &[]).exits(0);
        sandbox.write("lab/x.toml", format!("{settings}\n{}", sandbox.read("lab/x.toml")));
        next(&sandbox, "greedy", &[]).exits(0).says("This is v2, with an edit of `mine`");
        next(&sandbox, "greedy", &[]).exits(0).says("Nothing has changed since v2");
    }
}

/// Two versions of a bot that reads the `kind.txt` beside its script. `ROOT` stands for the sandbox.
fn edited_beside(folder: &str, command: &[&str], file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let script = format!("read kind < \"$(dirname \"$0\")/kind.txt\"\nexec '{LAB}' bot --policy $kind");
    sandbox.write(&format!("{folder}/bot.sh"), script);
    let text = format!("games = 4\nmax_queries = 60\n{TOP}{}files = ['{file}']", external("mine", command));
    sandbox.write("lab/x.toml", text.replace("ROOT", sandbox.path("").canonicalize().unwrap().to_str().unwrap()));
    for kind in ["random", "greedy"] {
        sandbox.write(&format!("{folder}/kind.txt"), format!("{kind}\n"));
        sandbox.lab(&["run", "lab/x.toml", "--out", "r", "--next", "--no-charts"]).exits(0);
    }
    sandbox
}

#[test]
fn full_paths_into_the_experiments_folder_lead_to_the_copies() {
    for file in ["kind.txt", "ROOT/lab/kind.txt"] {
        let sandbox = edited_beside("lab", &["sh", "ROOT/lab/bot.sh"], file);
        sandbox.lab(&["run", "r/v1", "--games", "8", "--no-charts"]).exits(0);
        assert_eq!(games_of(&sandbox, "r/v1", "mine"), games_of(&sandbox, "r/v1", "random"));
    }
}

#[test]
fn a_version_whose_command_leads_past_its_copies_plays_no_more_after_an_edit() {
    let outside = edited_beside("other", &["sh", "ROOT/other/bot.sh"], "../other/kind.txt");
    let within_a_word = edited_beside("lab", &["sh", "-c", "sh 'ROOT/lab/bot.sh'"], "kind.txt");
    for sandbox in [outside, within_a_word] {
        sandbox.lab(&["run", "r/v1", "--games", "8", "--no-charts"]).exits(2).says("kind.txt` has changed");
    }
}

#[test]
fn games_that_are_mended_reach_the_verdict_and_the_history() {
    for is_latest in [true, false] {
        let sandbox = with_bot("games = 8", NAMED);
        let script = sandbox.read("bot.sh").replace("exec", "[ -e .outage ] && exit 1\nexec");
        sandbox.write("bot.sh", script);
        next(&sandbox, "random", &[]).exits(0);
        sandbox.write("lab/.outage", "");
        // Only the edited bot plays, but more games make a match.
        next(&sandbox, "mdp", &[]).exits(3);
        std::fs::remove_file(sandbox.path("lab/.outage")).unwrap();
        next(&sandbox, "mdp", &["--games", "12"]).exits(3).says("lab run r/v2 --retry-failed");
        assert!(sandbox.path("r/v2/versus/mine").exists());

        sandbox.lab(&["run", "r/v2", "--retry-failed", "--no-charts"]).exits(0);
        next(&sandbox, if is_latest { "mdp" } else { "greedy" }, &[]).exits(0);
        let history = &sandbox.rows("r/versions.csv")[1];
        assert_eq!([&history["unwon"], &history["mean"]], ["0", &sandbox.rows("r/v2/summary.csv")[1]["mean"]]);
        assert_eq!(verdict(&sandbox, "v2")["difference"], sandbox.rows("r/v2/comparisons.csv")[0]["difference"]);
    }
}

#[test]
fn a_verdict_that_was_played_until_decided_stays() {
    let sandbox = with_bot("games = 10", NAMED);
    next(&sandbox, "greedy", &[]).exits(0);
    next(&sandbox, "random", &["--until", "decided", "--games", "300"]).exits(0);
    let decided = verdict(&sandbox, "v2");
    assert_eq!(decided["verdict"], "worse");
    next(&sandbox, "random", &[]).exits(0).says("Nothing has changed");
    assert_eq!(verdict(&sandbox, "v2"), decided);
    assert_eq!(sandbox.rows("r/versions.csv")[1]["verdict"], "worse");
}

#[test]
fn a_lone_policy_plays_until_decided_against_its_version_before() {
    let sandbox = with_bot("games = 10", NAMED);
    sandbox.write("lab/x.toml", sandbox.read("lab/x.toml").replace("[[policy]]\nkind = 'random'\n", ""));
    let flags = ["--until", "decided", "--games", "100000"];
    next(&sandbox, "random", &flags).exits(0).says("Played 10 games");
    next(&sandbox, "mdp", &flags).exits(0).prints("sequential");
    let ours = verdict(&sandbox, "v2");
    assert!(ours["verdict"] == "better" && (50.0..2000.0).contains(&number(&ours, "games")), "{ours:?}");
    next(&sandbox, "mdp", &[]).exits(0).says("Nothing has changed");
    assert_eq!(verdict(&sandbox, "v2"), ours);
}

#[test]
fn an_edit_that_fails_only_against_the_version_before_gives_status_3() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", format!("games = 2\n[[suite]]\nname = 'small'\n{}", external("mine", &["sh", "bot.sh"])));
    let next = |script: String, flags: &[&str]| {
        sandbox.write("bot.sh", script);
        sandbox.lab(&[&["run", "x.toml", "--out", "r", "--next", "--no-charts"], flags].concat())
    };
    next(format!("echo $LAB_SEED >> .seeds; exec '{LAB}' bot --policy random"), &[]).exits(0);
    let edit = format!("grep -qx $LAB_SEED .seeds || exit 1; exec '{LAB}' bot --policy mdp");
    next(edit, &["--until", "decided", "--games", "6"]).exits(3).says("bots failed 4 of the 12 games");
    assert_eq!(sandbox.rows("r/v2/summary.csv")[0]["failed"], "0");
}

#[test]
fn an_edit_that_only_mends_crashes_is_a_version_that_plays_those_games_again() {
    let sandbox = with_bot("games = 4", "");
    next(&sandbox, "nonsense", &[]).exits(3);
    next(&sandbox, "random", &[]).exits(0).says("This is v2").says("Played 4 games and kept 4");
}

#[test]
fn an_edit_that_shows_only_in_the_games_against_the_version_before_is_a_new_version() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", format!("games = 2\n[[suite]]\nname = 'small'\n{}", external("mine", &["sh", "bot.sh"])));
    let next =
        |flags: &[&str]| sandbox.lab(&[&["run", "x.toml", "--out", "r", "--next", "--no-charts"], flags].concat());
    sandbox.write("module.sh", "");
    sandbox.write("bot.sh", format!("echo $LAB_SEED >> .seeds; exec '{LAB}' bot --policy random"));
    next(&[]).exits(0);
    sandbox.write("bot.sh", format!("kind=mdp; . ./module.sh; exec '{LAB}' bot --policy $kind"));
    next(&["--until", "decided", "--games", "6"]).exits(0);
    sandbox.write("module.sh", "grep -qx $LAB_SEED .seeds || kind=random");
    next(&[]).exits(0).says("This is v3, with an edit of `mine`");
}

#[test]
fn a_failed_version_says_how_to_play_a_mended_bot() {
    let sandbox = Sandbox::new();
    sandbox.write("bot.sh", "exit 1");
    sandbox.write(
        "x.toml",
        format!("games = 2\n[[suite]]\nname = 'small'\n{}", super::external("bot", &["sh", "bot.sh"])),
    );
    let next = || sandbox.lab(&["run", "x.toml", "--next", "--no-charts"]);
    next().exits(3).says("play a mended one with `--next`");
    sandbox.write("bot.sh", format!("exec '{}' bot --policy greedy", crate::support::LAB));
    next().exits(0);
}

#[test]
fn the_advice_on_an_undecided_edit_works_as_it_is_printed() {
    let sandbox = Sandbox::new();
    let experiment =
        |edit: f64| format!("games = 60\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'greedy'\nedit = {edit}");
    let run = |flags: &[&str]| sandbox.lab(&[&["run", "x.toml", "--no-charts"], flags].concat()).exits(0).stdout;
    sandbox.write("x.toml", experiment(0.5));
    run(&["--next"]);
    sandbox.write("x.toml", experiment(0.2));
    let printed = run(&["--next"]);
    assert!(printed.contains("Undecided"), "{printed}");
    let advice = printed.split_once("`lab run").unwrap().1.split_once(" should decide").unwrap().0;
    let flags = Vec::from_iter(advice.split([' ', '`']).filter(|word| !["", "with"].contains(word)));
    assert!(flags.contains(&"--games"), "{advice}");
    run(&flags);
}
