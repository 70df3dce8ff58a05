//! The new columns and files hold what the rows say, however the run was stored.

use super::*;

fn lucky() -> String {
    format!("luck = true\ngames = 120\nwithin = [30, 10]\n{TINY}repeats = 3\n{}", policies(&["optimal", "mdp"]))
}

#[test]
fn adjusted_differences_shares_and_tails_are_those_of_the_rows() {
    let sandbox = Sandbox::new();
    play(&sandbox, &lucky(), "run", &[]).exits(0).prints("luck-adjusted, paired by game");
    let header = sandbox.read("run/comparisons.csv");
    assert!(header.contains(
        "geometric_mean_ratio,adjusted_difference,adjusted_ci_low,adjusted_ci_high,adjusted_p_holm,adjusted_verdict\n"
    ));
    let (row, games) = (
        &sandbox.rows("run/comparisons.csv")[0],
        by_game(&sandbox, "run", 2, |it| number(it, "score") + number(it, "luck")),
    );
    assert_near(number(row, "adjusted_difference"), mean(games.iter().map(|game| game[1] - game[0])));
    assert!(row["adjusted_verdict"] == "worse" && number(row, "adjusted_p_holm") < number(row, "p_holm"));

    let (within, games) =
        (sandbox.rows("run/within.csv"), by_game(&sandbox, "run", 2, |it| f64::from(number(it, "score") <= 30.0)));
    let keys = Vec::from_iter(within.iter().map(|row| [&*row["policy"], &row["queries"], &row["baseline"]].join(" ")));
    assert_eq!(keys, ["optimal 10 ", "optimal 30 ", "mdp 10 optimal", "mdp 30 optimal"]);
    assert_near(number(&within[3], "share"), mean(games.iter().map(|game| game[1])));
    assert_near(number(&within[3], "difference"), mean(games.iter().map(|game| game[1] - game[0])));

    let mut scores = Vec::from_iter(by_game(&sandbox, "run", 2, |it| number(it, "score")).iter().map(|game| game[1]));
    scores.sort_by(f64::total_cmp);
    let p90 = &sandbox.rows("run/quantiles.csv")[4];
    assert_eq!((&*p90["level"], number(p90, "queries")), ("0.9", scores[107]));
    assert_near(number(p90, "tail_mean"), mean(scores[108..].iter().copied()));
}

#[test]
fn shards_tallies_alone_and_a_comparison_across_runs_give_the_same_figures() {
    let sandbox = Sandbox::new();
    play(&sandbox, &lucky(), "run", &[]).exits(0);
    for (name, experiment) in [("rows", lucky()), ("tallies", format!("keep_games = false\n{}", lucky()))] {
        for half in ["1/2", "2/2"] {
            play(&sandbox, &experiment, &format!("{name}/shards/{}", &half[..1]), &["--shard", half]).exits(0);
        }
        sandbox.lab(&["merge", name, "--out", name, "--no-charts"]).exits(0);
        assert_same(&sandbox, ["run", name], &[&TABLES[..], &["within.csv"]].concat());
        assert_eq!(printed(&sandbox, &["compare", name, "--within", "10,30"]), sandbox.rows("run/within.csv"));
    }
    let across = &printed(&sandbox, &["compare", "rows", "--baseline-run", "run", "--policy", "mdp"])[0];
    for column in ["adjusted_difference", "adjusted_ci_high", "adjusted_verdict"] {
        assert_eq!(across[column], sandbox.rows("run/comparisons.csv")[0][column]);
    }
    sandbox.lab(&["compare", "tallies", "--within", "20"]).exits(0).says("compared unpaired").prints("unpaired");
}

/// Takes out of a run's tallies the sums that the first release did not keep.
fn make_old(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Object(fields) => {
            let is_new = |key: &str, value: &serde_json::Value| {
                ["detailed_games", "budgets", "squared_wins", "adjusted_cubes"].contains(&key)
                    || (key == "luck" && value.is_object())
            };
            let is_pair = fields.contains_key("members");
            fields.retain(|key, value| !(is_new(key, value) || (is_pair && key == "cubes")));
            fields.values_mut().for_each(make_old);
        }
        serde_json::Value::Array(items) => items.iter_mut().for_each(make_old),
        _ => {}
    }
}

#[test]
fn an_older_run_gets_the_new_figures_from_its_rows_or_says_that_it_cannot() {
    let (sandbox, old) = (Sandbox::new(), lucky().replace("within = [30, 10]", ""));
    play(&sandbox, &lucky(), "new", &[]).exits(0);
    for (name, experiment) in [("rows", old.clone()), ("tallies", format!("keep_games = false\n{old}"))] {
        play(&sandbox, &experiment, name, &[]).exits(0);
        let mut tallies = serde_json::from_str(&sandbox.read(&format!("{name}/tallies.json"))).unwrap();
        make_old(&mut tallies);
        sandbox.write(&format!("{name}/tallies.json"), tallies.to_string());
    }
    assert_eq!(printed(&sandbox, &["compare", "rows"]), sandbox.rows("new/comparisons.csv"));
    sandbox
        .lab(&["report", "rows", "--out", "report", "--within", "10", "--within", "30", "--chart-size", "200x200"])
        .exits(0);
    play(&sandbox, &lucky(), "rows", &[]).exits(0).says("Nothing to play");
    ["report", "rows"]
        .into_iter()
        .for_each(|run| assert_same(&sandbox, ["new", run], &[&TABLES[..], &["within.csv"]].concat()));

    sandbox.lab(&["run", "tallies", "--games", "150", "--no-charts"]).exits(0).says("not luck-adjusted");
    assert_eq!(sandbox.rows("tallies/comparisons.csv")[0]["adjusted_difference"], "");
}

#[test]
fn the_luck_of_capped_games_does_not_drown_a_clear_result() {
    let (sandbox, suite) = (Sandbox::new(), format!("luck = true\ngames = 100\nmax_queries = 5000\n{TINY}"));
    play(&sandbox, &(suite + &policies(&["mdp", "fixed"])), "run", &[]).exits(0);
    let row = &sandbox.rows("run/comparisons.csv")[0];
    assert!(number(&sandbox.rows("run/summary.csv")[1], "capped") > 10.0);
    assert_eq!([&*row["adjusted_verdict"], &row["adjusted_p_holm"]], ["worse", &row["p_holm"]]);
}

#[test]
fn only_a_margin_brings_the_word_equivalent() {
    let (sandbox, experiment) =
        (Sandbox::new(), format!("games = 3000\n{SMALL}[[policy]]\nkind = 'mdp'\ntoll = [24, 25]"));
    let output = play(&sandbox, &experiment, "run", &[]).exits(0);
    sandbox.lab(&["report", "run", "--chart-size", "200x200"]).exits(0);
    assert!(![output.stdout, output.stderr, sandbox.read("run/report.html")].concat().contains("equivalent"));
    for (margin, verdict) in [("0.02", "equivalent"), ("0.0001", "undecided")] {
        assert_eq!(printed(&sandbox, &["compare", "run", "--margin", margin])[0]["verdict"], verdict);
    }
    play(&sandbox, &experiment, "run", &["--margin", "0.02"])
        .exits(0)
        .says("Nothing to play")
        .prints("is the best of 2, or within 2% of it");
    // Capped games could hide any difference.
    play(&sandbox, &format!("max_queries = 60\n{experiment}"), "capped", &["--margin", "0.02"]).exits(0);
    assert_eq!(sandbox.rows("capped/comparisons.csv")[0]["verdict"], "undecided");
}

#[test]
fn a_table_of_the_users_own_outlasts_a_report_that_has_none_of_that_name() {
    let sandbox = Sandbox::new();
    play(&sandbox, &lucky(), "run", &[]).exits(0);
    sandbox.write("run/overall.csv", "my,own\n");
    play(&sandbox, &lucky().replace("within = [30, 10]", ""), "run", &[]).exits(0);
    assert!(sandbox.read("run/overall.csv") == "my,own\n" && !sandbox.path("run/within.csv").exists());
}

#[test]
fn groups_of_boards_add_up_to_their_suite() {
    let sandbox = Sandbox::new();
    play(&sandbox, &format!("games = 400\n{SMALL}{}", policies(&["mdp", "greedy"])), "run", &[]).exits(0);
    let whole = number(&sandbox.rows("run/comparisons.csv")[0], "difference");
    for by in ["finish", "blocks", "distance"] {
        let rows = printed(&sandbox, &["compare", "run", "--by", by]);
        assert_eq!(rows.iter().map(|row| number(row, "games")).sum::<f64>(), 400.0);
        assert_near(rows.iter().map(|row| number(row, "games") * number(row, "difference") / 400.0).sum(), whole);
        assert!(rows.len() == 4 && sandbox.read(&format!("run/by-{by}/groups-small.svg")).contains(&rows[3]["group"]));
    }
    // With the finish in a corner, every game is in that group.
    play(&sandbox, &format!("games = 40\n{TINY}finish = [3, 3]\n{}", policies(&["mdp", "greedy"])), "corner", &[])
        .exits(0);
    let table = sandbox.lab(&["compare", "corner", "--by", "finish", "--format", "csv"]).exits(0).stdout;
    assert!(table.contains(",group\ntiny,greedy,mdp,40,") && table.ends_with(",corner\n"), "{table}");

    play(&sandbox, &format!("games = 300\n{SMALL}{}", policies(&["random"])), "fewer", &[]).exits(0);
    sandbox
        .lab(&["compare", "run", "fewer", "--by", "blocks"])
        .exits(0)
        .says("compared on the 300 games that both runs have");
    sandbox.write("mine/index.csv", "my,own\nnotes,here\n");
    sandbox.lab(&["compare", "run", "--by", "finish", "--out", "mine"]).exits(2).says("another folder");
    play(&sandbox, &format!("keep_games = false\n{SMALL}{}", policies(&["mdp", "greedy"])), "tallies", &[]).exits(0);
    sandbox.lab(&["compare", "tallies", "--by", "finish"]).exits(2).says("keep_games = true");
}

#[test]
fn bad_questions_are_refused_with_their_line_and_a_remedy() {
    let sandbox = Sandbox::new();
    for (setting, words) in [
        ("until = 'sure'", "write \"best\", \"decided\" or \"precise\""),
        ("until = 'precise'", "needs a `margin`"),
        ("cap_is_score = 'sure'", "true or false"),
        ("margin = 1", "such as 0.01"),
        ("margin = '1%'", "such as 0.01"),
        ("within = [10, -1]", "`within` cannot be"),
        ("within = 2e6", "write at most 1,000,000"),
        ("within = [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]", "limit of 16"),
    ] {
        let experiment = format!("games = 5\n{setting}\n{SMALL}{}", policies(&["random", "fixed"]));
        play(&sandbox, &experiment, "run", &[]).exits(2).says("line 2").says(words);
    }
    let alone = format!("{SMALL}{}", policies(&["random"]));
    play(&sandbox, &alone, "run", &["--until", "decided"]).exits(2).says("nothing to decide");
    play(&sandbox, &alone, "run", &["--margin", "5"]).exits(2).says("such as 0.01");
    play(&sandbox, &alone, "run", &["--within", "1,000"]).exits(2).says("such as 1000");
    assert!(!sandbox.path("run").exists());
}
