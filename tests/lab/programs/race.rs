//! `lab race`, and how commands get their games and give their scores.

use std::collections::BTreeSet;

use super::*;
use crate::support::{number, rows};

#[test]
fn a_race_names_the_better_command_for_either_goal_and_the_same_race_resumes() {
    let sandbox = Sandbox::new();
    let (low, high) = (noisy("-40"), noisy("10"));
    let race =
        |goal: &str| sandbox.lab(&["race", goal, "--no-charts", "-n", "low", "-n", "high", &low, &high]).exits(0);
    race("--max").prints("high is the best of 2, with 95% confidence.").says("race-1");
    assert!(games(&sandbox, "results/race-1").len() < 200);
    race("--max").says("Nothing to play");
    race("--min").prints("low is the best of 2").says("race-2");
    sandbox.lab(&["race", &low, &high]).exits(2).says("--max");
}

#[test]
fn one_command_gets_its_mean_and_students_interval() {
    let sandbox = Sandbox::new();
    sandbox.lab(&["race", "--max", "--games", "5", "--out", "r", "--no-charts", "echo {game}"]).exits(0);
    let summary = &sandbox.rows("r/summary.csv")[0];
    assert_eq!(number(summary, "mean"), 2.0);
    // The scores 0 to 4 have a standard error of √0.5, and Student's t on 4 degrees of freedom is 2.776.
    assert!((number(summary, "se") - 0.5_f64.sqrt()).abs() < 1e-6);
    assert!(number(summary, "ci_high") >= 2.0 + 2.776 * 0.5_f64.sqrt());
}

#[test]
fn no_table_chart_or_page_of_a_race_speaks_of_the_maze() {
    let sandbox = Sandbox::new();
    let printed =
        sandbox.lab(&["race", "--max", "--out", "r", &noisy("1"), &noisy("30"), &noisy("35")]).exits(0).stdout;
    let page = sandbox.read("r/report.html");
    let page = &page[page.find("<body").unwrap()..];
    for text in [&printed, page] {
        let words = BTreeSet::from_iter(text.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase));
        for word in ["query", "queries", "board", "boards", "dice"] {
            assert!(!words.contains(word), "it says {word}");
        }
    }
    assert!(page.contains("lab replay"));
    for job in [&["explain", "r", "--policy", "x"][..], &["export", "r", "--suite", "seeds", "--boards"]] {
        sandbox.lab(job).exits(2).says("only for the maze");
    }
}

#[test]
fn every_form_of_command_gets_the_same_distinct_seeds() {
    let sandbox = Sandbox::new();
    let experiment = [
        "goal = 'max'\ngames = 40\n",
        &policy("placeholder", "echo {seed}"),
        &policy("variable", "echo noise; echo Score = 1 >&2; echo \"Score = $LAB_SEED, RunTime = 3 ms\" >&2"),
        &policy("pattern", "echo 'cost: {seed} units'"),
        "score = 'cost: (\\S+)'\n",
        &policy("persistent", "while read seed; do echo $seed; done"),
        "persistent = true\n",
        "[[policy]]\nname = 'list'\nkind = 'command'\ncommand = ['echo', '{seed}']\n",
    ];
    play(&sandbox, &experiment.concat(), "r", &[]).exits(0);
    let rows = games(&sandbox, "r");
    let seeds = column(&rows, "placeholder", "seed");
    assert_eq!(BTreeSet::from_iter(&seeds).len(), 40);
    assert!(seeds.iter().all(|seed| seed.parse::<i32>().is_ok()));
    for name in ["placeholder", "variable", "pattern", "persistent", "list"] {
        assert_eq!(column(&rows, name, "score"), seeds, "{name}");
    }
}

#[test]
fn an_input_files_name_stays_one_word_and_data_lines_become_columns() {
    let sandbox = Sandbox::new();
    for (name, score) in [("a b", 3), ("$(touch hacked)", 5), ("it's", 8), ("-n", 13)] {
        sandbox.write(&format!("in/{name}"), format!("[DATA] parity = {}\nScore = {score}\n", score % 2));
    }
    let commands = ["cat {input}", "cp {input} {scratch}/x && cat < {scratch}/x"];
    sandbox.lab(&[&["race", "--max", "--inputs", "in", "--out", "r", "--no-charts"][..], &commands].concat()).exits(0);
    assert!(!sandbox.path("hacked").exists());
    assert_eq!(Vec::from_iter(sandbox.rows("r/summary.csv").iter().map(|row| number(row, "mean"))), [7.25, 7.25]);
    let grouped = sandbox.lab(&["compare", "r", "--by", "parity", "--format", "csv"]).exits(0).stdout;
    assert_eq!(Vec::from_iter(rows(&grouped).iter().map(|row| number(row, "games"))), [1.0, 3.0]);
}

#[test]
fn a_log_scale_ranks_by_the_geometric_mean() {
    let sandbox = Sandbox::new();
    let spiky = policy("spiky", "echo $((1 + {game} % 2 * 99))");
    let experiment = format!("goal = 'max'\nscale = 'log'\ngames = 400\n{spiky}{}", policy("steady", "echo 20"));
    play(&sandbox, &experiment, "r", &[]).exits(0);
    assert!((number(&sandbox.rows("r/summary.csv")[0], "mean") - 10.0).abs() < 1e-6);
    assert_eq!(ranking(&sandbox, "r"), ["steady best", "spiky beaten"]);
}

#[test]
fn policies_take_turns_on_each_seed_in_rotating_order() {
    let sandbox = Sandbox::new();
    let [a, b] = ["a", "b"].map(|name| policy(name, &format!("echo {{game}}{name} >> ../turns; echo {{seed}}")));
    sandbox.write("project/x.toml", format!("goal = 'max'\ngames = 40\n{a}{b}"));
    sandbox.lab(&["run", "project/x.toml", "--out", "r", "--no-charts", "--threads", "1"]).exits(0);
    let turns = sandbox.read("turns");
    let turns = Vec::from_iter(turns.lines().take(80).map(|turn| turn.split_at(turn.len() - 1)));
    assert!(turns.chunks(2).all(|pair| pair[0].0 == pair[1].0), "{turns:?}");
    assert_eq!(turns.chunks(2).filter(|pair| pair[0].1 == "a").count(), 20);
}

#[test]
fn a_program_does_not_beat_itself_on_a_load_that_comes_and_goes() {
    let sandbox = Sandbox::new();
    // The score drifts with the number of games that have been played, as it would with the machine's load.
    let drifting = "echo >> ../clock; tick=$(wc -l < ../clock); echo $((tick % 150 + tick * tick % 7))";
    sandbox.write("project/x.toml", format!("goal = 'max'\ngames = 100\n{}", policy("old", drifting)));
    let run = || sandbox.lab(&["run", "project/x.toml", "--out", "r", "--no-charts", "--threads", "1"]).exits(0);
    run();
    sandbox.write("project/x.toml", sandbox.read("project/x.toml") + &policy("new", drifting));
    run().says("Played 200 games");
    assert_eq!(sandbox.rows("r/comparisons.csv")[0]["verdict"], "undecided");
}

#[test]
fn games_that_share_a_file_do_not_mix_up_their_scores() {
    let sandbox = Sandbox::new();
    sandbox.write("out.txt", "left over");
    sandbox
        .lab(&["race", "--max", "--games", "200", "--out", "r", "--no-charts", "echo {seed} > out.txt && cat out.txt"])
        .exits(0);
    assert!(games(&sandbox, "r").iter().all(|row| row["score"] == row["seed"]));
}

#[test]
fn a_replay_shows_the_output_of_one_game() {
    let sandbox = Sandbox::new();
    play(&sandbox, &format!("goal = 'max'\ngames = 9\n{}", policy("a", "echo hello; echo Score = {game}")), "r", &[])
        .exits(0);
    let replay = sandbox.lab(&["replay", "r", "--suite", "seeds", "--policy", "a", "--game", "7"]).exits(0);
    replay.prints("hello\nScore = 7").says("It scores 7, as in the run.");
}

#[test]
fn the_tuner_climbs_from_a_negative_score_and_judges_on_files_that_it_never_saw() {
    let sandbox = Sandbox::new();
    for file in 0..120 {
        sandbox.write(&format!("project/in/{file}"), format!("{}\n", file % 11));
    }
    let hill = "echo {input} >> ../seen; read noise < {input}; echo $((noise - 50 - ({x} - 30) * ({x} - 30) + {seed} / ({x} + 1) % 9))";
    let range = "params = { x = { from = 0, to = 100, whole = true, start = 80 } }\n";
    sandbox.write("project/x.toml", format!("goal = 'max'\n[[suite]]\ninputs = 'in'\n{}{range}", policy("hill", hill)));
    let tuned = sandbox.lab(&["tune", "project/x.toml", "--games", "600", "--out", "t", "--no-charts"]).exits(0);
    tuned.prints("better than the start");
    let best: toml::Table = sandbox.read("t/best.toml").parse().unwrap();
    let x = best["policy"].as_array().unwrap().last().unwrap()["params"]["x"].as_integer().unwrap();
    assert!((20..=40).contains(&x), "{x}");

    let searched = BTreeSet::from_iter(sandbox.read("seen").lines().take(500).map(str::to_owned));
    sandbox.lab(&["run", "t/best.toml", "--out", "verdict", "--no-charts"]).exits(0);
    let judged = BTreeSet::from_iter(column(&games(&sandbox, "verdict"), "tuned", "input"));
    assert_eq!(judged.len(), 60);
    assert!(!searched.iter().any(|path| judged.iter().any(|input| path.ends_with(input.as_str()))));
}
