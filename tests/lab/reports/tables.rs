use super::*;

/// Student's t for a 95 % interval from 200 games, by scipy.
const T_199: f64 = 1.9719565;

#[test]
fn the_tables_follow_from_the_games() {
    let sandbox = Sandbox::new();
    let output = play(&sandbox, "run", &["games = 200", CORNER, RANDOM_AND_FIXED]);
    let [mut random, fixed] = ["random", "fixed"].map(|policy| scores(&sandbox, "run", policy));

    let differences: Vec<f64> = fixed.iter().zip(&random).map(|(fixed, random)| fixed - random).collect();
    let ([difference, se], comparison) = (mean_and_se(&differences), &sandbox.rows("run/comparisons.csv")[0]);
    assert_figure(comparison, "difference", difference);
    assert_figure(comparison, "ci_high", difference + T_199 * se);
    assert_figure(comparison, "ratio", fixed.iter().sum::<f64>() / random.iter().sum::<f64>());
    assert_figure(comparison, "fewer", differences.iter().filter(|&&difference| difference < 0.0).count() as f64);
    assert_eq!(comparison["verdict"], "better");

    random.sort_by(f64::total_cmp);
    let ([mean, se], summary) = (mean_and_se(&random), &sandbox.rows("run/summary.csv")[0]);
    let figures = [("mean", mean), ("se", se), ("ci_low", mean - T_199 * se), ("size", 3.0), ("won", 200.0)];
    let quantiles = [("min", 0), ("median", 99), ("p90", 179), ("p99", 197), ("max", 199)];
    for (name, expected) in figures.into_iter().chain(quantiles.map(|(name, rank)| (name, random[rank]))) {
        assert_figure(summary, name, expected);
    }
    for row in sandbox.rows("run/distribution.csv").iter().filter(|row| row["policy"] == "random") {
        let queries = number(row, "queries");
        assert_figure(row, "games", random.iter().filter(|&&score| score == queries).count() as f64);
        assert_figure(row, "cdf", random.partition_point(|&score| score <= queries) as f64 / 200.0);
    }
    assert_figure(&sandbox.rows("run/timing.csv")[0], "queries", random.iter().sum());
    output.prints("1  fixed").prints("fixed is the best of 2").prints("Holm's correction over 1 comparison.");
}

#[test]
fn the_columns_are_those_promised() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 2", CORNER, RANDOM_AND_FIXED]);
    assert_eq!(
        TABLES.map(|table| sandbox.read(&format!("run/{table}")).lines().next().unwrap().to_owned()),
        [
            "suite,policy,kind,size,density,games,won,capped,failed,mean,sd,se,ci_low,ci_high,min,median,p90,p99,max,\
             mean_won,adjusted_mean,adjusted_se,variance_saved,param_coin,param_die",
            "suite,policy,queries,games,cdf",
            "suite,policy,baseline,games,difference,ci_low,ci_high,ratio,ratio_low,ratio_high,fewer,tied,more,\
             p_value,p_holm,verdict,reason,games_to_decide,paired,geometric_mean_ratio",
            "suite,policy,games,queries,seconds,slowest_seconds",
        ]
    );
    assert_eq!(column(&sandbox.rows("run/summary.csv"), "param_die"), ["", "DICE1"]);
}

#[test]
fn unwon_games_score_the_cap_and_leave_quantiles_empty() {
    let sandbox = Sandbox::new();
    let output = play(&sandbox, "run", &["games = 200\nmax_queries = 120", CENTRE, RANDOM_AND_FIXED]);
    let summary = sandbox.rows("run/summary.csv");
    assert!(!summary[0]["median"].is_empty() && summary[0]["p99"].is_empty() && summary[0]["max"].is_empty());
    assert_eq!(["mean", "capped", "min", "mean_won"].map(|name| &summary[1][name]), ["120", "200", "", ""]);
    assert_figure(sandbox.rows("run/distribution.csv").last().unwrap(), "cdf", number(&summary[0], "won") / 200.0);
    assert_eq!(column(&sandbox.rows("run/comparisons.csv"), "verdict"), ["undecided"]);
    output.prints("lower bound").prints("mean won").prints("unwon games could reverse that");
}

#[test]
fn one_game_has_no_interval_and_a_few_boards_have_one() {
    let sandbox = Sandbox::new();
    play(&sandbox, "one", &["games = 1", CORNER, RANDOM_AND_FIXED]).prints("one game has no interval");
    assert_eq!(["sd", "se", "ci_low"].map(|name| sandbox.rows("one/summary.csv")[0][name].clone()), [""; 3]);
    assert_eq!(column(&sandbox.rows("one/comparisons.csv"), "p_holm"), [""]);
    play(&sandbox, "boards", &["games = 500", CORNER, "repeats = 100", RANDOM_AND_FIXED]);
    assert!(!sandbox.rows("boards/summary.csv")[0]["ci_low"].is_empty());
    assert!(!play(&sandbox, "many", &["games = 2000", CORNER, RANDOM_AND_FIXED]).stderr.contains("warning"));
}

#[test]
fn the_adjusted_mean_is_that_of_score_plus_luck() {
    let sandbox = Sandbox::new();
    let output = play(&sandbox, "run", &["games = 200\nluck = true", CENTRE, "[[policy]]\nkind = 'random'"]);
    let games = sandbox.rows("run/games.csv");
    let adjusted: Vec<f64> = games.iter().map(|game| number(game, "score") + number(game, "luck")).collect();
    let ([mean, se], summary) = (mean_and_se(&adjusted), &sandbox.rows("run/summary.csv")[0]);
    assert_figure(summary, "adjusted_mean", mean);
    assert_figure(summary, "adjusted_se", se);
    assert_figure(summary, "variance_saved", 1.0 - (se / number(summary, "se")).powi(2));
    output.prints("luck-adjusted").prints("variance saved");
}

#[test]
fn a_suite_without_the_baseline_has_no_comparisons() {
    let sandbox = Sandbox::new();
    let policies = "[[policy]]\nkind = 'fixed'\nsuites = ['corner']\n[[policy]]\nkind = 'random'";
    play(&sandbox, "run", &["games = 50", CORNER, CENTRE, policies]);
    assert_eq!(column(&sandbox.rows("run/comparisons.csv"), "suite"), ["corner"]);
}

#[test]
fn whatever_shows_only_some_of_the_games_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", ["games = 5000", CORNER, RANDOM_AND_FIXED].join("\n"));
    sandbox.lab(&["run", "a.toml", "--out", "run", "--shard", "1/2", "--no-charts"]).exits(0).prints("Partial results");
    draw(&sandbox, "run", &[]);
    for table in TABLES {
        assert_eq!(sandbox.rows(&format!("run/{table}"))[0]["partial"], "true");
    }
    for file in ["run/report.html", "run/charts/means-corner.svg"] {
        assert!(sandbox.read(file).contains("Partial results"), "{file}");
    }
    sandbox.lab(&["compare", "run"]).exits(0).prints("Partial results");
}

#[test]
fn the_finding_names_each_suites_leader_where_they_differ() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 50\nmax_queries = 2000", CORNER, CENTRE, RANDOM_AND_FIXED])
        .prints("On corner, fixed is the best of 2")
        .prints("On centre, random is the best of 2")
        .prints("Over 2 suites, random is the best of 2");
}
