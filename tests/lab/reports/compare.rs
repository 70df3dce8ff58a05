use super::*;
use crate::support::rows;

fn compare(sandbox: &Sandbox, args: &[&str]) -> (Vec<Row>, Output) {
    let output = sandbox.lab(&[&["compare", "--format", "csv"], args].concat()).exits(0);
    (rows(&output.stdout), output)
}

/// Runs `old` and `new`, in which `mine` is `random` and then `fixed`.
fn two_versions(old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    play(&sandbox, "old", &[old, CORNER, "[[policy]]\nname = 'mine'\nkind = 'random'"]);
    play(&sandbox, "new", &[new, CORNER, "[[policy]]\nname = 'mine'\nkind = 'fixed'"]);
    sandbox
}

#[test]
fn one_run_gives_its_own_comparisons_against_any_baseline() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 100\nmax_queries = 2000\nkeep_games = false", CORNER, CENTRE, RANDOM_AND_FIXED]);
    let (both, output) = compare(&sandbox, &["run"]);
    assert_eq!(output.stdout, sandbox.read("run/comparisons.csv"));
    assert_figure(&both[0], "geometric_mean_ratio", (number(&both[0], "ratio") * number(&both[1], "ratio")).sqrt());
    let (turned, _) = compare(&sandbox, &["run", "--baseline", "fixed", "--suite", "centre"]);
    assert_eq!([column(&turned, "policy"), column(&turned, "verdict")], [["random"], ["better"]]);
    assert_eq!(compare(&sandbox, &["run", "--baseline", "FIXED", "--suite", "Centre", "--policy", "Random"]).0, turned);
    sandbox.lab(&["compare", "run"]).exits(0).prints("geometric mean ratio").prints("over 2 comparisons");

    let json = sandbox.lab(&["compare", "run", "--format", "json"]).exits(0).stdout;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json[0]["difference"], number(&both[0], "difference"));
}

#[test]
fn two_runs_of_the_same_games_compare_as_one_run_would() {
    let sandbox = two_versions("games = 150", "games = 100");
    play(&sandbox, "both", &["games = 100", CORNER, RANDOM_AND_FIXED]);
    let (mut across, output) = compare(&sandbox, &["old", "new"]);
    output.says("the 100 games that both runs have");
    let mut within = sandbox.rows("both/comparisons.csv");
    for (name, expected) in [("policy", "mine (new)"), ("baseline", "mine (old)")] {
        assert_eq!(across[0].remove(name).unwrap(), expected);
        within[0].remove(name);
    }
    assert_eq!(across, within);
    let (turned, _) = compare(&sandbox, &["old", "--baseline", "mine", "--baseline-run", "new"]);
    assert_eq!([column(&turned, "policy"), column(&turned, "verdict")], [["mine (old)"], ["worse"]]);
}

#[test]
fn suites_are_matched_by_their_games_whatever_their_names_and_order() {
    let sandbox = Sandbox::new();
    let random = "[[policy]]\nkind = 'random'";
    play(&sandbox, "a", &["games = 50", CORNER, CENTRE, random]);
    play(
        &sandbox,
        "b",
        &["games = 50", &CENTRE.replace("centre", "corner"), &CORNER.replace("corner", "other"), random],
    );
    let (rows, _) = compare(&sandbox, &["a", "b"]);
    assert_eq!([column(&rows, "suite"), column(&rows, "tied")], [["corner", "centre"], ["50", "50"]]);
}

#[test]
fn other_games_are_compared_unpaired_and_it_says_why() {
    for (settings, why) in [("seed = 1", "the seeds differ"), ("keep_games = false", "pairing needs single games")] {
        let sandbox = two_versions("games = 100", &format!("games = 300\n{settings}"));
        let (rows, output) = compare(&sandbox, &["old", "new"]);
        output.says("unpaired").says(why);
        assert_eq!(["paired", "fewer", "verdict"].map(|name| &rows[0][name]), ["false", "", "better"]);
        let [old, new] = ["old", "new"].map(|run| number(&sandbox.rows(&format!("{run}/summary.csv"))[0], "mean"));
        assert_figure(&rows[0], "difference", new - old);
        sandbox.lab(&["compare", "old", "new"]).exits(0).prints("unpaired");
    }
    let sandbox = Sandbox::new();
    play(&sandbox, "a", &["games = 50", CORNER, RANDOM_AND_FIXED]);
    play(&sandbox, "b", &["games = 50", &CORNER.replace("[3, 3]", "[1, 1]"), RANDOM_AND_FIXED]);
    let (rows, output) = compare(&sandbox, &["a", "b"]);
    output.says("its board settings are not the baseline's");
    assert_eq!(column(&rows, "paired"), ["true", "false", "false"]);
}

#[test]
fn a_different_cap_alone_makes_no_difference() {
    let sandbox = Sandbox::new();
    play(&sandbox, "long", &["games = 100", CORNER, RANDOM_AND_FIXED]);
    play(&sandbox, "short", &["games = 100\nmax_queries = 20", CORNER, RANDOM_AND_FIXED]);
    let (rows, output) = compare(&sandbox, &["long", "short", "--policy", "random"]);
    output.says("both are scored at the lower");
    assert_eq!([column(&rows, "tied"), column(&rows, "verdict")], [["100"], ["undecided"]]);
}

#[test]
fn a_ratio_that_rests_on_the_cap_says_so() {
    let sandbox = Sandbox::new();
    let settings = "games = 50\nmax_queries = 5000\nbaseline = 'fixed'";
    let twin = CENTRE.replace("centre", "twin");
    play(&sandbox, "run", &[settings, CENTRE, &twin, RANDOM_AND_FIXED])
        .prints("), counting unwon games as the cap.")
        .prints("count the unwon games of fixed as the cap.");
    sandbox.lab(&["compare", "run"]).exits(0).prints("count the unwon games of fixed as the cap");
    assert!(!play(&sandbox, "won", &[settings, CORNER, RANDOM_AND_FIXED]).stdout.contains("as the cap"));
}

#[test]
fn suites_that_share_their_dice_have_no_joint_interval() {
    let sandbox = Sandbox::new();
    let twin = CORNER.replace("corner", "twin");
    for (run, second, has_interval) in [("twins", twin.as_str(), false), ("apart", CENTRE, true)] {
        play(&sandbox, run, &["games = 10\nmax_queries = 500", CORNER, second, RANDOM_AND_FIXED]);
        draw(&sandbox, run, &[]);
        assert_eq!(sandbox.read(&format!("{run}/charts/overview.svg")).contains("intervals"), has_interval);
    }
}

#[test]
fn an_undecided_pair_is_told_how_many_games_it_needs() {
    let sandbox = two_versions("games = 2", "games = 2");
    sandbox.lab(&["compare", "old", "new"]).exits(0).prints("--until decided --games");
}

#[test]
fn geometric_means_are_ranked_only_over_the_same_suites() {
    let sandbox = Sandbox::new();
    let suites = [CORNER, CENTRE, &CORNER.replace("corner", "edge").replace("[3, 3]", "[1, 2]")].concat();
    let picky = "[[policy]]\nname = 'picky'\nkind = 'fixed'\nsuites = ['corner', 'edge']";
    let local = "[[policy]]\nname = 'local'\nkind = 'fixed'\nsuites = ['corner']";
    let output = play(&sandbox, "run", &["games = 20\nmax_queries = 500", &suites, RANDOM_AND_FIXED, picky, local]);
    let ranked = |title: &str| -> Vec<&str> {
        let block = output.stdout.split("\n\n").find(|block| block.starts_with(title)).unwrap();
        let name = |word: &&str| word.parse::<u32>().is_err();
        block.lines().skip(2).filter_map(|line| line.split_whitespace().find(name)).collect()
    };
    assert_eq!(ranked("All suites"), ["random", "fixed"]);
    assert_eq!(ranked("Suites corner and edge"), ["picky"]);
    draw(&sandbox, "run", &[]);
    assert!(!sandbox.read("run/charts/overview.svg").contains("picky"));
    assert!(sandbox.read("run/report.html").contains("Suites corner and edge"));
}

#[test]
fn a_crowd_of_policies_is_paired_with_any_baseline_from_its_games() {
    let sandbox = Sandbox::new();
    let crowd: String = (0..70).map(|number| format!("[[policy]]\nname = 'p{number}'\nkind = 'fixed'\n")).collect();
    play(&sandbox, "run", &["games = 10", CORNER, &crowd]);
    assert_eq!(column(&compare(&sandbox, &["run", "--baseline", "p33"]).0, "tied"), ["10"; 69]);
    draw(&sandbox, "run", &["--baseline", "p33", "--out", "turned"]);
    assert_eq!(column(&sandbox.rows("turned/comparisons.csv"), "tied"), ["10"; 69]);
}

#[test]
fn what_cannot_be_compared_is_refused_with_a_remedy() {
    let sandbox = two_versions("games = 2", "games = 2");
    sandbox.lab(&["compare", "old"]).exits(2).says("nothing to compare");
    sandbox.lab(&["compare", "old", "new", "--baseline", "mien"]).exits(2).says("did you mean `mine`?");
    sandbox.lab(&["compare", "old", "new", "--suite", "corners"]).exits(2).says("did you mean `corner`?");
    sandbox.lab(&["compare", "old", "nowhere"]).exits(2).says("nowhere is not a folder");
}
