//! `lab tune`, its ranges, and the constants that it can fit.

#[cfg(unix)]
mod bots;
mod constants;
mod folder;
mod ranges;

use crate::support::{Output, Sandbox, number, rows};

const SMALL: &str = "games = 300\n[[suite]]\nname = 'small'\n";
/// `explore = 0.9` is nearly random play.
const GREEDY: &str = "[[policy]]\nkind = 'greedy'\nexplore = { from = 0.1, to = 1, start = 0.9 }\n";

fn tune(sandbox: &Sandbox, experiment: &str, out: &str, games: &str, flags: &[&str]) -> Output {
    sandbox.write("x.toml", experiment);
    sandbox.lab(&[&["tune", "x.toml", "--out", out, "--games", games, "--no-charts"], flags].concat())
}

fn files(sandbox: &Sandbox, folder: &str) -> [String; 4] {
    ["tuning.json", "history.csv", "best.toml", "comparisons.csv"].map(|name| sandbox.read(&format!("{folder}/{name}")))
}

#[test]
fn a_search_ends_with_a_verdict_that_best_toml_plays_again() {
    let sandbox = Sandbox::new();
    sandbox.write("in/boards/a.maze", "3 ... .#. ... 1 1 3 3");
    sandbox.write("in/x.toml", format!("{SMALL}[[suite]]\nboard = 'boards'\n[[policy]]\nkind = 'random'\n{GREEDY}"));
    let output = sandbox.lab(&["tune", "in/x.toml", "--games", "4000", "--format", "csv"]).exits(0);
    let output = output.says("tuned values are better").says("widening: `explore` (`from`)");
    let row = &rows(&output.stdout)[0];
    assert!(
        output.stdout.starts_with("parameter,start,tuned,gain_share,gain_share_se\nexplore,0.9,")
            && number(row, "tuned") < 0.2,
        "{row:?}"
    );

    assert_eq!(number(row, "gain_share"), 1.0);

    let history = sandbox.rows("results/x-tuning/history.csv");
    let games: f64 = history.iter().filter(|row| row["role"] != "centre").map(|row| number(row, "games")).sum();
    let last = history.last().unwrap();
    assert!(games <= 4000.0 && games == number(last, "spent") && last["param_explore"] == row["tuned"]);
    let page = sandbox.read("results/x-tuning/tuning.html");
    let headline = page.split("h1>").nth(1).unwrap();
    assert!(headline.contains("% fewer queries (95% interval "), "{headline}");
    assert!(page.contains("Next step. </strong>Use the tuned values") && page.contains("ended at the edge"));
    assert_eq!(sandbox.rows("results/x-tuning/charts/index.csv").len(), 6);

    sandbox.lab(&["run", "results/x-tuning/best.toml", "--no-charts"]).exits(0);
    assert_eq!(sandbox.read("results/best/comparisons.csv"), sandbox.read("results/x-tuning/comparisons.csv"));
}

#[test]
fn a_parameter_that_changes_no_game_stays_where_it_was() {
    let policy = "[[policy]]\nkind = 'expectimax'\ndepth = 1\nleaf = 'learned'\ntoll = { from = 0, to = 100 }";
    let output = tune(&Sandbox::new(), &(SMALL.replace("300", "20") + policy), "out", "300", &[]).exits(0);
    output.prints("No gain: the search found nothing better").prints("Keep the starting values");
}

#[test]
fn a_short_search_meets_boards_from_all_over_a_sorted_folder() {
    let sandbox = Sandbox::new();
    let walled = format!(".{} {} {}.", "#".repeat(29), vec!["#".repeat(30); 28].join(" "), "#".repeat(29));
    for number in 0..50 {
        sandbox.write(&format!("boards/a{number}.maze"), "3 ... ... ... 1 1 1 2");
        sandbox.write(&format!("boards/b{number}.maze"), format!("30 {walled} 1 1 30 30"));
    }
    let experiment = "games = 100\n[[suite]]\nboard = 'boards'\n[[policy]]\nkind = 'greedy'\nedit = { from = 0.4, to = 0.6 }\n\
                      explore = 0.001";
    tune(&sandbox, experiment, "out", "200", &[]).exits(0);
    // The far finish lies behind 57 walls. With a fair share of those boards, a mean is at least half that.
    let history = sandbox.rows("out/history.csv");
    let means = Vec::from_iter(history.iter().filter(|row| row["role"] == "tried").map(|row| number(row, "mean")));
    assert!(means.iter().sum::<f64>() / means.len() as f64 > 29.0, "{means:?}");
}

#[test]
fn a_dry_run_counts_the_games_that_are_left_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let experiment = format!("{SMALL}{GREEDY}edit = {{ from = 0.1, to = 0.9 }}");
    let games_left = |budget: &str| {
        let output = tune(&sandbox, &experiment, "out", budget, &["--dry-run", "--format", "csv"]).exits(0);
        Vec::from_iter(rows(&output.stdout).iter().map(|row| number(row, "games_left")))
    };
    assert_eq!(games_left("960"), [960.0, 600.0, 600.0]);
    tune(&sandbox, &experiment, "out", "50", &["--dry-run"]).exits(2).says("--games 96");
    assert!(!sandbox.path("out").exists());

    tune(&sandbox, &experiment, "out", "96", &[]).exits(0);
    let before = files(&sandbox, "out");
    assert_eq!([games_left("100")[0], games_left("960")[0]], [0.0, 864.0]);
    tune(&sandbox, &experiment, "out", "960", &["--dry-run"]).exits(0).prints("About 2,064 games to play into out");
    tune(&sandbox, &experiment, "out", "960", &["--dry-run", "--seed", "4"]).exits(2).says("another search");
    assert_eq!(before, files(&sandbox, "out"));
}

#[test]
fn the_advice_is_one_that_can_work() {
    let sandbox = Sandbox::new();
    // Less exploring is better, but there is none below 0.001.
    let policy = "[[policy]]\nkind = 'greedy'\nexplore = { from = 0.001, to = 1, start = 0.9 }";
    sandbox.write("x.toml", format!("max_queries = 40\n{SMALL}{policy}"));
    let output = sandbox.lab(&["tune", "x.toml", "--out", "out", "--games", "6000"]).exits(0);
    let output = output.prints("undecided").prints("Raise `max_queries`");
    assert!(!output.stdout.contains("widening") && !output.stderr.contains("only one setting"));
    assert!(sandbox.read("out/tuning.html").contains("ended at the edge"));
    assert!(sandbox.rows("out/history.csv").iter().all(|row| row["mean"].len() < 10));

    // Here the budget is too small for a second generation.
    let output = tune(&sandbox, &format!("{SMALL}{GREEDY}"), "short", "110", &[]).exits(0);
    assert!(!output.stderr.contains("only one setting"));
    let policy = "[[policy]]\nkind = 'greedy'\nexplore = { choices = [1, 0.05] }";
    tune(&sandbox, &format!("{SMALL}{policy}"), "settled", "1e6", &[]).exits(0).says("only one setting");
}

#[test]
fn luck_is_taken_out_of_the_search_and_the_verdict() {
    let sandbox = Sandbox::new();
    let plain = "games = 50\n[[suite]]\ngenerator = 'scatter'\nsize = 3\ndensity = 0.2\n\
                 [[policy]]\nkind = 'mdp'\ntoll = { from = 0, to = 100 }";
    tune(&sandbox, plain, "plain", "96", &[]).exits(0);
    tune(&sandbox, &format!("luck = true\n{plain}"), "luck", "96", &[]).exits(0);
    let column = |folder: &str, name: &str| {
        let history = sandbox.rows(&format!("{folder}/history.csv"));
        Vec::from_iter(history.iter().filter(|row| row["role"] == "tried").map(|row| number(row, name)))
    };
    assert_eq!(column("plain", "param_toll"), column("luck", "param_toll"));
    assert_ne!(column("plain", "mean"), column("luck", "mean"));
    assert!(sandbox.rows("luck/comparisons.csv")[0].contains_key("adjusted_verdict"));
}
