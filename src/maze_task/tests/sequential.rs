//! Stopping early gives no more false verdicts than its level says, where repeating the fixed test gives far more.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::pool::{NEAR_TOLLS, Pool, TWINS, plan};
use crate::maze::Played;
use crate::maze_task::{Quantile, Stages, Tally};
use crate::plan::{Plan, SuiteId};
use crate::report::{Findings, Results};
use crate::stats::{Comparison, Interval, Margin, Side, Verdict};

const SEEDS: u64 = 1000;
/// A hundred times the first look.
const MOST_UNITS: u64 = 5000;

static TOLLS: LazyLock<Pool> = LazyLock::new(|| Pool::play(NEAR_TOLLS, 20_000, 1));
static RANDOM: LazyLock<Pool> = LazyLock::new(|| Pool::play(TWINS, 20_000, 1));

fn without_luck(mut pool: Pool) -> Pool {
    pool.0.iter_mut().flatten().flatten().for_each(|played| played.luck = None);
    pool
}

/// Plays every suite of the plan from the pool until the rule stops it. Also returns whether the fixed test, made at
/// each look, `is_fooled` at any.
fn play(plan: &Plan, pool: &Pool, seed: u64, is_fooled: impl Fn(&Comparison) -> bool) -> (Findings, bool) {
    let mut was_fooled = false;
    let mut play_suite = |suite: SuiteId| {
        let (mut tally, most) = (Tally::of_suite(plan, suite), plan.suites[suite].games);
        let mut games = pool.sample(seed << 8 | suite.0 as u64);
        while tally.games() < most && plan.look(suite, &Stages::from(tally.clone())).is_none_or(|look| look.open > 0) {
            let look = plan.next_look(suite, tally.games()).min(most);
            (tally.games()..look).zip(&mut games).for_each(|(game, played)| tally.add(game, &played));
            was_fooled = was_fooled || is_fooled(&fixed_comparison(&tally));
        }
        Stages::from(tally)
    };
    let tallies = plan.suite_ids().map(&mut play_suite).collect();
    (Findings::new(Results::of_tallies(plan.clone(), tallies)), was_fooled)
}

fn fixed_comparison(tally: &Tally) -> Comparison {
    let side = |slot| Side { name: "", tally, slot, is_sequential: false, cap_is_score: false, carries_state: false };
    Comparison::paired("", side(0), side(1)).unwrap()
}

/// The second policy is the baseline, and each suite has a size of its own, so that they count as independent.
fn experiment(settings: &str, suites: usize, repeats: u64) -> Plan {
    let (games, sizes) = (MOST_UNITS * repeats, Vec::from_iter(3..3 + suites));
    plan(&format!(
        "{settings}\ngames = {games}\nbaseline = 'b'\n[[suite]]\nname = 's'\ngenerator = 'scatter'\nsize = {sizes:?}\n\
         density = 0.2\nrepeats = {repeats}\n[[policy]]\nkind = 'random'\n[[policy]]\nkind = 'random'\nname = 'b'"
    ))
}

fn share(holds: impl ExactSizeIterator<Item = bool>) -> f64 {
    let trials = holds.len() as f64;
    holds.filter(|&it| it).count() as f64 / trials
}

/// For two policies of exactly the same mean.
#[track_caller]
fn assert_few_false_verdicts(name: &str, pool: Pool, suites: usize) {
    let (pool, repeats) = (pool.clone().with_ratio(100), pool.0[0].len() as u64);
    let plan = experiment("until = 'decided'", suites, repeats);
    let truth = pool.mean(|game| game[1].queries() as f64);
    let trial = |seed: u64| {
        let (findings, is_naive_wrong) =
            play(&plan, &pool, seed, |row| row.main().p_value.is_some_and(|p| p < 0.05 / suites as f64));
        let is_wrong = findings.comparisons.rows.iter().any(|row| row.main().verdict != Verdict::Undecided);
        let is_overall_wrong = findings.comparisons.overall(Comparison::main)[0].verdict != Verdict::Undecided;
        let mean = findings.standings().next().unwrap().by_slot[1].main().interval(0.95).unwrap();
        [is_wrong, is_overall_wrong, !(mean.low..=mean.high).contains(&truth), is_naive_wrong]
    };
    let trials: Vec<[bool; 4]> = (0..SEEDS).into_par_iter().map(trial).collect();
    let [wrong, overall, missed, naive] = [0, 1, 2, 3].map(|event| share(trials.iter().map(|it| it[event])));
    println!(
        "{name}: false verdicts {wrong}, over all suites {overall}, means missed {missed}; repeated fixed test {naive}"
    );
    assert!(wrong <= 0.05 && overall <= 0.05 && missed <= 0.05 && naive > 0.15);
}

#[test]
fn plain_verdicts_hold() {
    assert_few_false_verdicts("plain", without_luck(RANDOM.clone()), 1);
}

#[test]
fn adjusted_verdicts_hold() {
    assert_few_false_verdicts("adjusted", RANDOM.clone(), 1);
}

#[test]
fn verdicts_hold_with_repeats() {
    assert_few_false_verdicts("repeats", Pool::play(TWINS, 4000, 2), 1);
}

#[test]
fn verdicts_hold_over_several_rows() {
    assert_few_false_verdicts("three rows", TOLLS.clone(), 3);
}

#[test]
fn verdicts_hold_for_a_pair_that_mostly_ties() {
    assert!(TOLLS.mean(|[a, b]| f64::from(a.queries() == b.queries())) > 0.7);
    assert_few_false_verdicts("near tolls", TOLLS.clone(), 1);
}

#[test]
fn a_ratio_just_outside_the_margin_is_rarely_called_equivalent() {
    for (name, pool, percent) in [("near tolls", &TOLLS, 102), ("near tolls", &TOLLS, 98), ("adjusted", &RANDOM, 110)] {
        let (pool, margin) = (Pool::clone(pool).with_ratio(percent), (percent - 100).abs() as f64 / 100.0 - 1e-4);
        let plan = experiment(&format!("until = 'decided'\nmargin = {margin}"), 1, 1);
        let is_inside = |row: &Comparison| {
            let interval = row.main().ratio.and_then(|ratio| ratio.interval(0.95));
            interval.is_some_and(|it| 1.0 - margin < it.low && it.high < 1.0 + margin)
        };
        // Every look is made, so that a verdict of `worse` cannot end the run first.
        let trial = |seed: u64| {
            let (mut tally, mut games, mut called) =
                (Tally::of_suite(&plan, SuiteId(0)), pool.sample(seed), [false; 2]);
            while tally.games() < MOST_UNITS {
                let look = plan.next_look(SuiteId(0), tally.games());
                (tally.games()..look).zip(&mut games).for_each(|(game, played)| tally.add(game, &played));
                let side = |slot| Side {
                    name: "",
                    tally: &tally,
                    slot,
                    is_sequential: true,
                    cap_is_score: false,
                    carries_state: false,
                };
                called[0] |= Comparison::paired("", side(0), side(1))
                    .unwrap()
                    .main()
                    .is_equivalent(Some(Margin::Relative(margin)), 0.05);
                called[1] = called[1] || is_inside(&fixed_comparison(&tally));
            }
            called
        };
        let trials: Vec<[bool; 2]> = (0..SEEDS).into_par_iter().map(trial).collect();
        let [wrong, naive] = [0, 1].map(|event| share(trials.iter().map(|it| it[event])));
        println!("{name} at {percent} %: called equivalent at any look {wrong}; repeated fixed test {naive}");
        assert!(wrong <= 0.05 && naive > 0.05);
    }
}

#[test]
fn true_differences_and_true_ties_are_found() {
    for (settings, percent, verdict) in [("", 105, Verdict::Worse), ("margin = 0.05", 100, Verdict::Equivalent)] {
        let (plan, pool) =
            (experiment(&format!("until = 'decided'\n{settings}"), 1, 1), TOLLS.clone().with_ratio(percent));
        let found = |seed: &u64| {
            let row = &play(&plan, &pool, *seed, |_| true).0.comparisons.rows[0];
            row.main().verdict == verdict && row.games < MOST_UNITS
        };
        assert!((0..100).filter(found).count() >= 90, "{verdict}");
    }
}

#[test]
fn no_variance_yet_is_no_reason_to_stop() {
    let games = |queries: [u64; 2]| Pool(vec![vec![queries.map(super::games::won)]]);
    let stop =
        |settings: &str, pool: Pool| play(&experiment(settings, 1, 1), &pool, 0, |_| true).0.comparisons.rows[0].games;
    assert_eq!(stop("until = 'decided'", games([7, 7])), MOST_UNITS);
    assert_eq!(stop("until = 'decided'", games([6, 7])), MOST_UNITS);
    // Games that are 1 % of all would have come up by 300, but for a chance of 5 %.
    assert!((300..=330).contains(&stop("until = 'precise'\nmargin = 0.01", games([7, 7]))));
    assert!(stop("until = 'decided'\nmargin = 0.01", games([7, 7])) >= 300);
}

#[test]
fn precise_means_are_within_the_margin() {
    let (plan, truth) = (
        experiment("until = 'precise'\nmargin = 0.1", 1, 1),
        TOLLS.mean(|game: &[Played; 2]| game[0].queries() as f64),
    );
    let is_near = |seed: &u64| {
        let findings = play(&plan, &TOLLS, *seed, |_| true).0;
        let mean = findings.standings().next().unwrap().by_slot[0].mean;
        mean.units < MOST_UNITS && (mean.value - truth).abs() <= 0.1 * truth
    };
    assert!((0..200).filter(is_near).count() >= 190);
}

#[test]
fn fixed_intervals_of_adjusted_differences_shares_and_quantiles_cover() {
    for pool in [RANDOM.clone(), Pool::play(TWINS, 3000, 4)] {
        let repeats = pool.0[0].len() as u64;
        let plan = experiment("within = 30", 1, repeats);
        let adjusted = |played: &Played| played.queries() as f64 + played.luck.unwrap() as f64 / 1000.0;
        let difference = pool.mean(|[a, b]| adjusted(a) - adjusted(b));
        let shares = [0, 1].map(|slot| pool.mean(|game| f64::from(game[slot].queries() <= 30)));
        let mut queries = Vec::from_iter(pool.games().map(|game| game[0].queries()));
        queries.sort_unstable();
        let quantiles = [50, 90, 99].map(|percent| queries[(queries.len() * percent).div_ceil(100) - 1]);
        let trial = |seed: u64| {
            let mut tally = Tally::of_suite(&plan, SuiteId(0));
            (0..1000).zip(pool.sample(seed)).for_each(|(game, played)| tally.add(game, &played));
            let side = |slot| Side {
                name: "",
                tally: &tally,
                slot,
                is_sequential: false,
                cap_is_score: false,
                carries_state: false,
            };
            let row = super::games::within(&tally, 30);
            let holds =
                |interval: Option<Interval>, truth: f64| interval.is_some_and(|it| (it.low..=it.high).contains(&truth));
            let found = Quantile::all(side(0), 0.95);
            let has = |at: usize| {
                found[at].interval[0].unwrap_or(0) <= quantiles[at]
                    && quantiles[at] <= found[at].interval[1].unwrap_or(u64::MAX)
            };
            [
                holds(fixed_comparison(&tally).adjusted.unwrap().difference.interval(0.95), difference),
                holds(row.share.interval(0.95), shares[0]),
                holds(row.test.unwrap().1.difference.interval(0.95), shares[0] - shares[1]),
                has(0),
                has(1),
                has(2),
            ]
        };
        let trials: Vec<[bool; 6]> = (0..3 * SEEDS).into_par_iter().map(trial).collect();
        let covered = [0, 1, 2, 3, 4, 5].map(|event| share(trials.iter().map(|it| it[event])));
        println!(
            "repeats = {repeats}: adjusted difference, share, difference of shares, median, p90, p99 covered {covered:?}"
        );
        // Whole counts of queries make a quantile's interval cover more than it says.
        assert!(
            covered[..3].iter().all(|it| (0.93..=0.97).contains(it))
                && covered[3..].iter().all(|it| (0.93..=0.995).contains(it))
        );
    }
}
