//! What the terminal and the page say of verdicts.

use super::*;

/// What the terminal prints, and the page.
fn said(sandbox: &Sandbox, experiment: &str, status: i32) -> [String; 2] {
    let output = play(sandbox, experiment, "run", &["--fresh"]).exits(status);
    sandbox.lab(&["report", "run", "--chart-size", "200x200"]).exits(0);
    [output.stdout + &output.stderr, sandbox.read("run/report.html")]
}

#[test]
fn an_open_mean_comes_with_the_share_won() {
    let sandbox = Sandbox::new();
    for order in [["mdp", "greedy"], ["greedy", "mdp"]] {
        for text in said(
            &sandbox,
            &format!("games = 300\nmax_queries = 100\n[[suite]]\nname = 'medium'\n{}", policies(&order)),
            0,
        ) {
            assert!(text.contains("the share won is decided"), "{text}");
            let won = sandbox
                .rows("run/summary.csv")
                .into_iter()
                .map(|row| format!("{} ({:.0}%)", row["policy"], number(&row, "won") / 3.0));
            assert!(
                won.into_iter().all(|share| text.contains(&share)) && !text.contains("not measurably better"),
                "{text}"
            );
        }
    }
}

#[test]
fn the_advice_on_capped_games_gives_a_verdict_without_playing_again() {
    let sandbox = Sandbox::new();
    let suites = format!("{SMALL}[[suite]]\nname = 'medium'\n");
    let experiment = format!("games = 300\nmax_queries = 100\n{suites}{}", policies(&["greedy", "mdp"]));
    let verdicts =
        || ["comparisons", "overall"].map(|table| sandbox.rows(&format!("run/{table}.csv"))[0]["verdict"].clone());
    play(&sandbox, &experiment, "run", &[]).exits(0).prints("set `cap_is_score = true`");
    assert_eq!(verdicts(), ["undecided"; 2]);
    let output = play(&sandbox, &format!("cap_is_score = true\n{experiment}"), "run", &[]).exits(0);
    assert!(!output.says("Nothing to play").stdout.contains("cap_is_score"));
    assert_eq!(verdicts(), ["better"; 2]);
    assert_eq!(printed(&sandbox, &["compare", "run"]), sandbox.rows("run/comparisons.csv"));
}

#[test]
fn near_policies_that_have_hardly_differed_get_a_reason_and_no_interval() {
    let sandbox = Sandbox::new();
    for text in said(&sandbox, &format!("games = 60\n{SMALL}[[policy]]\nkind = 'mdp'\ntoll = [22, 30]"), 0) {
        assert!(text.contains("of 60 games, and an interval needs 20"), "{text}");
    }
    let row = &sandbox.rows("run/comparisons.csv")[0];
    assert_eq!(["ci_low", "ratio_high", "p_value", "verdict"].map(|column| &row[column]), ["", "", "", "undecided"]);
}

#[test]
#[cfg(unix)]
fn a_bot_that_fails_every_game_is_said_to() {
    let (sandbox, bot) = (Sandbox::new(), "[[policy]]\nname = 'mine'\nkind = 'external'\ncommand = ['false']");
    let texts = said(&sandbox, &format!("games = 30\nmax_queries = 100\n{SMALL}{}{bot}", policies(&["greedy"])), 3);
    assert!(number(&sandbox.rows("run/summary.csv")[0], "capped") > 0.0);
    assert!(texts.iter().all(|text| text.contains("mine failed every game.")));
    sandbox.lab(&["compare", "run"]).exits(0).prints("mine failed every game.");
}

#[test]
fn a_sweep_gets_one_sentence_with_one_count_and_its_advice_works() {
    let tolls = Vec::from_iter(20..32);
    let (sandbox, experiment) = (
        Sandbox::new(),
        format!("games = 40\n{SMALL}[[suite]]\nname = 'sample'\n[[policy]]\nkind = 'mdp'\ntoll = {tolls:?}"),
    );
    for text in said(&sandbox, &experiment, 0) {
        assert_eq!(text.matches("Over 2 suites, ").count(), 1, "{text}");
        assert_eq!(text.matches("accepts any policy within 1% of the best").count(), 1, "{text}");
    }

    let pair = format!(
        "games = 30\n{SMALL}[[policy]]\nkind = 'greedy'\n[[policy]]\nkind = 'greedy'\nname = 'near'\nedit = 0.1"
    );
    let advice = play(&sandbox, &pair, "pair", &[]).exits(0).stdout;
    let flags = advice.split('`').find(|words| words.starts_with("--until")).unwrap();
    let output = play(&sandbox, &pair, "pair", &Vec::from_iter(flags.split(' '))).exits(0);
    assert_eq!(sandbox.rows("pair/comparisons.csv")[0]["sequential"], "true");
    assert!(!output.stderr.contains("second look"));
    play(&sandbox, &pair, "peeked", &[]).exits(0);
    let turned = sandbox.lab(&["compare", "peeked", "--baseline", "near", "--margin", "0.02"]).exits(0);
    turned.prints("With near as the experiment's `baseline`").prints("--margin 0.02`");
    play(&sandbox, &pair, "peeked", &["--games", "60"]).exits(0).says("second look").prints("sequential");
}

#[test]
fn digits_follow_the_width_of_the_interval() {
    let sandbox = Sandbox::new();
    play(&sandbox, &format!("games = 12000\n{SMALL}[[policy]]\nkind = 'mdp'\ntoll = [24, 25]"), "run", &[]).exits(0);
    let row = &sandbox.rows("run/comparisons.csv")[0];
    let [low, high] = ["ratio_low", "ratio_high"].map(|end| number(row, end));
    assert!((0.001..0.01).contains(&(high - low)));
    sandbox.lab(&["compare", "run"]).exits(0).prints(&format!("{low:.4} to {high:.4}"));
}

#[test]
fn suites_that_are_each_undecided_can_give_a_verdict_together() {
    let sandbox = Sandbox::new();
    let suites = "[[suite]]\nname = 'g'\ngenerator = 'scatter'\nsize = [5, 6, 7, 8]\ndensity = [0.15, 0.2, 0.25]\n";
    let experiment = format!(
        "games = 60\n{suites}[[policy]]\nkind = 'greedy'\nedit = 0.2\n[[policy]]\nkind = 'greedy'\nname = 'near'\nedit = 0.3"
    );
    let output = play(&sandbox, &experiment, "run", &[]).exits(0);
    let (rows, overall) = (sandbox.rows("run/comparisons.csv"), &sandbox.rows("run/overall.csv")[0]);
    assert!(
        rows.iter().all(|row| row["verdict"] == "undecided") && overall["verdict"] == "better",
        "{}",
        output.stdout
    );
    assert_near(number(overall, "ratio"), mean(rows.iter().map(|row| number(row, "ratio").ln())).exp());
    output.prints("Over 12 suites, near is the best of 2");
}

#[test]
fn the_starter_shows_the_keys_and_runs_without_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.lab(&["new", "first.toml"]).exits(0);
    assert!(["until =", "margin =", "within ="].iter().all(|key| sandbox.read("first.toml").contains(key)));
    let output = sandbox.lab(&["run", "first.toml", "--no-charts"]).exits(0);
    assert!(!output.stderr.contains("warning"), "{}", output.stderr);
}
