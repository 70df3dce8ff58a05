//! Changes that a stored run takes in, playing only what is missing.

use super::*;

/// Plays `EXPERIMENT`, then `next` into the same folder.
#[track_caller]
fn assert_grows(first: &str, next: &str, account: &str) {
    let sandbox = Sandbox::new();
    play(&sandbox, first, "run", &[]).exits(0);
    play(&sandbox, next, "run", &[]).exits(0).says(account);
    assert_as_plain_run(&sandbox, "run", next, &[]);
}

fn renamed_and_reordered() -> String {
    "seed = 7\ngames = 60\nmax_queries = 300\nconfidence = 0.9\n\
     [[suite]]\nname = 'small'\ngenerator = 'scatter'\nsize = 4\ndensity = 0.3\nrepeats = 3\n\
     [[suite]]\nname = 'tiny'\ngenerator = 'scatter'\nsize = 5\ndensity = 0.2\n\
     [[policy]]\nname = 'random'\nkind = 'fixed'\ncoin = 'COIN1'\ndie = 'DICE2'\n\
     [[policy]]\nname = 'fixed'\nkind = 'random'"
        .to_owned()
}

#[test]
fn a_run_extended_from_1000_to_2000_games_is_a_plain_run_of_2000() {
    let [first, next] = ["1000", "2000"].map(|games| edited("60", games));
    assert_grows(&first, &next, "Played 3,998 games and kept 4,004");
    assert_grows(&without_games(&first), &without_games(&next), "Played 3,998 games and kept 4,004");
}

#[test]
fn an_added_policy_plays_alone() {
    assert_grows(
        EXPERIMENT,
        &edited("[[policy]]", &format!("{ANOTHER_POLICY}[[policy]]")),
        "Played 120 games and kept 240",
    );
    assert_grows(&format!("{EXPERIMENT}suites = ['tiny']"), EXPERIMENT, "Played 60 games and kept 180");
}

#[test]
fn without_single_games_an_added_policy_is_paired_by_playing_its_suites_again() {
    let added = without_games(&format!("{EXPERIMENT}{ANOTHER_POLICY}suites = ['tiny']"));
    assert_grows(&without_games(EXPERIMENT), &added, "Played 180 games and kept 120");
}

#[test]
fn an_added_suite_is_played_alone_wherever_it_stands() {
    for next in [format!("{EXPERIMENT}{ANOTHER_SUITE}"), edited("[[suite]]", &format!("{ANOTHER_SUITE}[[suite]]"))] {
        assert_grows(EXPERIMENT, &next, "Played 120 games and kept 240");
        assert_grows(&without_games(EXPERIMENT), &without_games(&next), "Played 120 games and kept 240");
    }
}

#[test]
fn new_names_order_baseline_and_confidence_only_rebuild_the_tables() {
    for next in [renamed_and_reordered(), format!("baseline = 'fixed'\n{EXPERIMENT}")] {
        assert_grows(EXPERIMENT, &next, "Nothing to play");
        assert_grows(&without_games(EXPERIMENT), &without_games(&next), "Nothing to play");
    }
}

#[test]
fn a_new_baseline_among_very_many_policies_is_paired_from_the_stored_games() {
    let policies: String = (0..66).map(|number| format!("[[policy]]\nkind = 'random'\nname = 'p{number}'\n")).collect();
    let many = edited("60", "3") + &policies;
    assert_grows(&many, &format!("baseline = 'fixed'\n{many}"), "Nothing to play");
    let many = without_games(&many);
    assert_grows(&many, &format!("baseline = 'fixed'\n{many}"), "play their games again");
}

#[test]
fn fewer_games_play_nothing_and_discard_nothing() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    play(&sandbox, EXPERIMENT, "run", &["--games", "9"]).exits(0).says("60 games already").says("Nothing to play");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &[]);
}

#[test]
fn fewer_games_after_an_interrupt_still_make_whole_rounds() {
    let sandbox = Sandbox::new();
    let plan_for = |games: u64| {
        let mut stored = manifest(&sandbox, "run");
        (stored["complete"], stored["experiment"]["suites"][1]["games"]) = (false.into(), games.into());
        sandbox.write("run/manifest.json", stored.to_string());
    };
    // A run of 90 games that was stopped after 61, in the middle of a board's three.
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    plan_for(61);
    sandbox.lab(&["run", "run", "--no-charts"]).exits(0);
    plan_for(90);
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0).says("has 61 games already").says("plays on to 63");
    assert_as_plain_run(&sandbox, "run", &edited("repeats = 3", "repeats = 3\ngames = 63"), &[]);
}

#[test]
fn luck_survives_being_copied() {
    assert_grows(WITH_LUCK, &format!("{WITH_LUCK}{ANOTHER_POLICY}"), "Played 9 games and kept 9");
}

#[test]
fn reuse_copies_the_games_of_unchanged_policies() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "old", &[]).exits(0);
    let changed = edited("DICE2", "DICE1");
    play(&sandbox, &changed, "new", &["--reuse", "old"]).exits(0).says("Played 120 games and kept 120");
    assert_as_plain_run(&sandbox, "new", &changed, &[]);
    play(&sandbox, EXPERIMENT, "seeded", &["--reuse", "old", "--seed", "8"]).exits(0).says("its seed is different");
    assert_as_plain_run(&sandbox, "seeded", EXPERIMENT, &["--seed", "8"]);
    play(&sandbox, &changed, "old", &["--reuse", "old", "--fresh"]).exits(2).says("--out");
    assert_as_plain_run(&sandbox, "old", EXPERIMENT, &[]);
}

#[test]
fn reuse_under_another_cap_copies_the_wins_that_fit() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "old", &[]).exits(0);
    for cap in ["50", "900"] {
        play(&sandbox, &edited("300", cap), cap, &["--reuse", "old"]).exits(0).says("and kept");
        assert_as_plain_run(&sandbox, cap, &edited("300", cap), &[]);
    }
}

#[test]
fn rows_saved_again_by_a_spreadsheet_still_count() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    sandbox.write("run/games.csv", format!("\u{feff}{},,,\r\n", sandbox.read("run/games.csv").replace('\n', "\r\n")));
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0).says("Nothing to play");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &[]);
}

#[test]
fn a_run_of_format_1_opens_and_goes_on() {
    let (sandbox, fixture) = (Sandbox::new(), crate::support::in_checkout("tests/fixtures/run-format-1"));
    for name in ["manifest.json", "tallies.json", "games.csv"] {
        sandbox.write(&format!("run/{name}"), std::fs::read(fixture.join(name)).unwrap());
    }
    sandbox.lab(&["run", "run", "--games", "60", "--no-charts"]).exits(0).says("Played 216 games and kept 24");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &[]);
}
