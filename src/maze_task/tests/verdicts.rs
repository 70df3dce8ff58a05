//! The rules of a verdict, at their edges.

use super::games::{FIXED, by_formula, judge, sides, tally_of, unwon, won};
use crate::base::outcome::Outcome;
use crate::base::streams::mix;
use crate::maze::Played;
use crate::maze_task::{Design, Tally};
use crate::stats::{Comparison, Comparisons, Side, Verdict};

const WAY_ON: &str = "; set `cap_is_score = true` to judge by the capped scores";
const PLAIN: Design = Design { repeats: 1, population: None, max_queries: 1_000_000 };

fn verdict_on(games: u64, play: impl Fn(u64) -> [Played; 2]) -> Comparison {
    judge(&tally_of(PLAIN, games, play))
}

fn with_cap_as_score(tally: &Tally) -> Verdict {
    let [ours, theirs] = sides(tally).map(|side| Side { cap_is_score: true, ..side });
    Comparisons::decide(vec![Comparison::paired("suite", ours, theirs).unwrap()], FIXED, true).rows[0].plain.verdict
}

fn games_to_decide(row: &Comparison) -> Option<u64> {
    Comparisons::decide(vec![row.clone()], FIXED, true).games_to_decide(Comparison::main, false)[0]
}

#[track_caller]
fn assert_undecided(comparison: &Comparison, reason: &str) {
    assert_eq!((comparison.plain.verdict, comparison.plain.reason()), (Verdict::Undecided, Some(reason)));
}

#[test]
fn a_policy_does_not_beat_itself() {
    let comparison = verdict_on(500, |game| [by_formula(PLAIN, game, 0); 2]);
    assert_undecided(&comparison, "every game was tied");
    assert_eq!((comparison.plain.p_value, comparison.plain.ratio.unwrap().interval(0.95)), (Some(1.0), None));
}

#[test]
fn a_pair_that_mostly_ties_has_an_interval_from_twenty_untied_games() {
    let differing_in = |untied: u64| verdict_on(500, |game| [won(if game < untied { 5 + game } else { 40 }), won(40)]);
    let few = differing_in(19);
    assert_undecided(&few, "they differ in only 19 of 500 games, and an interval needs 20");
    assert_eq!((few.plain.difference.interval(0.95), few.plain.p_value), (None, None));
    assert_eq!((few.plain.ratio.unwrap().interval(0.95), games_to_decide(&few)), (None, Some(1100)));
    assert_eq!(differing_in(20).plain.verdict, Verdict::Better);

    // Over several suites, their untied games count together.
    for (untied, has_interval) in [(9, false), (10, true)] {
        let comparisons = Comparisons::decide(vec![differing_in(untied); 2], FIXED, true);
        let overall = &comparisons.overall(Comparison::main)[0];
        assert_eq!((overall.interval.is_some(), overall.reason.is_none()), (has_interval, has_interval));
    }
}

#[test]
fn five_near_normal_scores_have_an_interval_even_with_a_tie() {
    let five = verdict_on(5, |game| [won(100 + game), won(100)]);
    // For 0 to 4, scipy.stats.ttest_1samp gives 0.0367568 to 3.9632432.
    let interval = five.plain.difference.interval(0.95).unwrap();
    assert!((interval.low - 0.0367568).abs() < 1e-6 && (interval.high - 3.9632432).abs() < 1e-6);
}

#[test]
fn one_unit_has_no_interval() {
    let game = verdict_on(1, |_| [won(1), won(900)]);
    assert_undecided(&game, "one game has no interval");
    assert_eq!((game.plain.difference.interval(0.95), game.plain.p_value), (None, None));
    let board = tally_of(Design { repeats: 500, ..PLAIN }, 500, |game| [won(game % 7), won(900)]);
    assert_undecided(&judge(&board), "repeats of one game have no interval");
}

#[test]
fn a_constant_difference_needs_as_many_games_as_the_sign_test() {
    let five = verdict_on(5, |_| [won(3), won(4)]);
    assert_eq!(
        (five.plain.verdict, five.plain.p_value, games_to_decide(&five)),
        (Verdict::Undecided, Some(1.0 / 16.0), Some(6))
    );
    assert_eq!(five.plain.difference.interval(0.95), None);
    assert_eq!(verdict_on(6, |_| [won(3), won(4)]).plain.verdict, Verdict::Better);
}

#[test]
fn one_unwon_game_of_the_leader_bars_a_verdict_either_way_round() {
    for (outcome, way_on, verdict) in
        [(Outcome::Capped, WAY_ON, Verdict::Better), (Outcome::Crashed, "", Verdict::Undecided)]
    {
        let leader = |game: u64| if game == 0 { unwon(outcome) } else { won(5) };
        let tally = tally_of(PLAIN, 1000, |game| [leader(game), won(500_000 + game)]);
        assert_undecided(&judge(&tally), &format!("ours leads, but its 1 unwon game could reverse that{way_on}"));
        assert_undecided(
            &judge(&tally.select(&[1, 0])),
            &format!("theirs leads, but its 1 unwon game could reverse that{way_on}"),
        );
        assert_eq!(with_cap_as_score(&tally), verdict);
    }
}

#[test]
fn one_huge_score_of_the_loser_does_not_drown_a_clear_result() {
    let loser = |game: u64| if game == 0 { unwon(Outcome::Capped) } else { won(20 + game % 9) };
    let tally = tally_of(PLAIN, 100, |game| [won(10 + game % 5), loser(game)]);
    let test = judge(&tally).plain;
    assert!(test.difference.estimate.interval(0.95).unwrap().high > 0.0);
    assert!(
        test.difference.interval(0.95).unwrap().high < 0.0 && test.ratio.unwrap().interval(0.95).unwrap().high < 1.0
    );
    assert_eq!(with_cap_as_score(&tally), Verdict::Better);
    assert_eq!(
        [judge(&tally).plain.verdict, judge(&tally.select(&[1, 0])).plain.verdict],
        [Verdict::Better, Verdict::Worse]
    );
}

#[test]
fn a_lead_that_the_recount_reverses_is_no_verdict() {
    let quick = |game: u64| if game == 0 { unwon(Outcome::Capped) } else { won(5) };
    let comparison = verdict_on(1000, |game| [won(50 + game % 9), quick(game)]);
    assert_undecided(&comparison, &format!("theirs trails only by the score of its 1 unwon game{WAY_ON}"));
    assert_eq!(comparison.plain.p_value, Some(1.0));
}

#[test]
fn a_policy_that_never_wins_loses_only_to_one_that_does() {
    assert_eq!(verdict_on(100, |game| [unwon(Outcome::Capped), won(game)]).plain.verdict, Verdict::Worse);
    assert_undecided(&verdict_on(100, |_| [unwon(Outcome::Capped), unwon(Outcome::Illegal)]), "neither won a game");
}

#[test]
fn games_of_no_queries_have_no_ratio() {
    assert!(verdict_on(10, |_| [won(0); 2]).plain.ratio.is_none());
}

#[test]
fn the_verdict_follows_the_corrected_p_value_over_every_row() {
    let tallies = [6, 1].map(|games| tally_of(PLAIN, games, |_| [won(3), won(4)]));
    let rows = tallies.iter().map(sides).map(|[ours, theirs]| Comparison::paired("suite", ours, theirs).unwrap());
    let row = &Comparisons::decide(rows.collect(), FIXED, true).rows[0];
    assert_eq!(
        (row.plain.p_value, row.plain.p_holm, row.plain.verdict),
        (Some(1.0 / 32.0), Some(1.0 / 16.0), Verdict::Undecided)
    );
}

#[test]
fn the_advised_games_give_a_verdict_four_times_in_five() {
    // Differences of +11 and -9: a mean of 1 and a standard deviation of 10.
    let pair = |up: bool| [won(if up { 31 } else { 11 }), won(20)];
    let advised = games_to_decide(&verdict_on(100, |game| pair(game % 2 == 0))).unwrap();
    let verdict =
        |trial: u64| verdict_on(advised, |game| pair(mix(trial << 32 | game).is_multiple_of(2))).plain.verdict;
    let decided = (0..500).filter(|&trial| verdict(trial) == Verdict::Worse).count();
    assert!((370..=435).contains(&decided), "{advised} games decided {decided} of 500");
}

#[test]
fn a_lead_that_is_only_the_cap_counts_where_the_cap_is_the_score() {
    let quick = |game: u64| if game.is_multiple_of(10) { unwon(Outcome::Capped) } else { won(5) };
    let tally = tally_of(PLAIN, 1000, |game| [won(50 + game % 9), quick(game)]);
    assert_eq!([judge(&tally).plain.verdict, with_cap_as_score(&tally)], [Verdict::Undecided, Verdict::Better]);
}

#[test]
fn the_geometric_mean_weighs_suites_equally() {
    let tallies = [[2, 1], [100, 800]].map(|queries| tally_of(PLAIN, 40, |_| queries.map(won)));
    let rows = tallies.iter().map(sides).map(|[ours, theirs]| Comparison::paired("suite", ours, theirs).unwrap());
    let comparisons = Comparisons::decide(rows.collect(), FIXED, true);
    assert!((comparisons.overall(Comparison::main)[0].ratio.unwrap() - 0.5).abs() < 1e-12);
    assert_eq!(Vec::from_iter(comparisons.rows.iter().map(|row| row.plain.verdict)), [Verdict::Worse, Verdict::Better]);
}
