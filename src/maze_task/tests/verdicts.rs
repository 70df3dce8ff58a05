//! The rules of a verdict, at their edges.

use super::games::{FIXED, by_formula, judge, sides, tally_of, unwon, won};
use crate::base::outcome::Outcome;
use crate::base::streams::mix;
use crate::maze::Played;
use crate::maze_task::Design;
use crate::run::Tallying;
use crate::stats::{Comparison, Comparisons, Summary, Verdict};

const PLAIN: Design = Design { repeats: 1, population: None, max_queries: 1_000_000 };

fn verdict_on(games: u64, play: impl Fn(u64) -> [Played; 2]) -> Comparison {
    judge(&tally_of(PLAIN, games, play))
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
    let interval = comparison.plain.ratio.unwrap().interval(0.95).unwrap();
    assert_eq!((comparison.plain.p_value, interval.low, interval.high), (Some(1.0), 1.0, 1.0));
}

#[test]
fn one_unit_has_no_interval() {
    let game = verdict_on(1, |_| [won(1), won(900)]);
    assert_undecided(&game, "one game has no interval");
    assert_eq!((game.plain.difference.interval(0.95), game.plain.p_value), (None, None));
    let board = tally_of(Design { repeats: 500, ..PLAIN }, 500, |game| [won(game % 7), won(900)]);
    assert_undecided(&judge(&board), "one board has no interval");
}

#[test]
fn a_constant_difference_needs_as_many_games_as_the_sign_test() {
    let five = verdict_on(5, |_| [won(3), won(4)]);
    assert_eq!(
        (five.plain.verdict, five.plain.p_value, games_to_decide(&five)),
        (Verdict::Undecided, Some(1.0 / 16.0), Some(6))
    );
    assert_eq!(verdict_on(6, |_| [won(3), won(4)]).plain.verdict, Verdict::Better);
}

#[test]
fn one_unwon_game_of_the_leader_bars_a_verdict_either_way_round() {
    for outcome in [Outcome::Capped, Outcome::Crashed] {
        let leader = |game: u64| if game == 0 { unwon(outcome) } else { won(5) };
        let tally = tally_of(PLAIN, 1000, |game| [leader(game), won(500_000 + game)]);
        assert_undecided(&judge(&tally), "ours leads, but its 1 unwon game could reverse that");
        assert_undecided(&judge(&tally.select(&[1, 0])), "theirs leads, but its 1 unwon game could reverse that");
    }
}

#[test]
fn one_huge_score_of_the_loser_does_not_drown_a_clear_result() {
    let loser = |game: u64| if game == 0 { unwon(Outcome::Capped) } else { won(20 + game % 9) };
    let tally = tally_of(PLAIN, 100, |game| [won(10 + game % 5), loser(game)]);
    assert!(judge(&tally).plain.difference.interval(0.95).unwrap().high > 0.0);
    assert_eq!(
        [judge(&tally).plain.verdict, judge(&tally.select(&[1, 0])).plain.verdict],
        [Verdict::Better, Verdict::Worse]
    );
}

#[test]
fn a_lead_that_the_recount_reverses_is_no_verdict() {
    let quick = |game: u64| if game == 0 { unwon(Outcome::Capped) } else { won(5) };
    let comparison = verdict_on(1000, |game| [won(50 + game % 9), quick(game)]);
    assert_undecided(&comparison, "theirs trails only by the score of its 1 unwon game");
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
fn skewed_scores_need_more_than_thirty_units() {
    // One game in 50 is long: the skewness is 0.96 / sqrt(0.02 × 0.98), and 25 times its square 1175.5.
    let tally = tally_of(PLAIN, 1000, |game| [won(if game % 50 == 0 { 900 } else { 5 }), won(game % 2)]);
    assert_eq!([0, 1].map(|slot| Summary::of(sides(&tally)[slot], Default::default()).units_wanted), [1176, 30]);
    assert_eq!(sides(&tally).map(|side| crate::report::sample_warnings(&[(side, 0)], true).len()), [1, 0]);
}

#[test]
fn the_geometric_mean_weighs_suites_equally() {
    let tallies = [[2, 1], [100, 800]].map(|queries| tally_of(PLAIN, 40, |_| queries.map(won)));
    let rows = tallies.iter().map(sides).map(|[ours, theirs]| Comparison::paired("suite", ours, theirs).unwrap());
    let comparisons = Comparisons::decide(rows.collect(), FIXED, true);
    assert!((comparisons.overall(Comparison::main)[0].ratio.unwrap() - 0.5).abs() < 1e-12);
    assert_eq!(comparisons.overall(Comparison::main)[0].verdicts, [1, 1, 0, 0]);
}
