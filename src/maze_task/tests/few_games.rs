//! Intervals hold their level from 30 real games up, agree with their tests, and cost little width at 1,000 games.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::games::{FIXED, sides, tally_of};
use super::pool::Pool;
use crate::maze::Played;
use crate::maze_task::{Design, Tally};
use crate::stats::{Comparison, Comparisons, Interval, MeanTest, Side, Summary};

const SAMPLES: u64 = 6000;
const DESIGN: Design = Design { repeats: 1, population: None, max_queries: 1_000_000 };

static FAR: LazyLock<Pool> = LazyLock::new(|| on_small("kind = 'greedy'\n[[policy]]\nkind = 'mdp'"));
static NEAR: LazyLock<Pool> = LazyLock::new(|| on_small("kind = 'mdp'\ntoll = [22, 30]"));
/// Luck is quick to measure on 3 × 3 boards.
static FAR_WITH_LUCK: LazyLock<Pool> = LazyLock::new(|| with_luck("kind = 'greedy'\n[[policy]]\nkind = 'mdp'"));
static NEAR_WITH_LUCK: LazyLock<Pool> = LazyLock::new(|| with_luck("kind = 'mdp'\ntoll = [22, 30]"));

fn on_small(policies: &str) -> Pool {
    Pool::play(&format!("[[suite]]\nname = 'small'\n[[policy]]\n{policies}"), 30_000, 1)
}

fn with_luck(policies: &str) -> Pool {
    let suite = "[[suite]]\nname = 'tiny'\ngenerator = 'scatter'\nsize = 3\ndensity = 0.3";
    Pool::play(&format!("luck = true\n{suite}\n[[policy]]\n{policies}"), 30_000, 1)
}

fn sample(pool: &Pool, games: u64, seed: u64) -> Tally {
    let mut drawn = pool.sample(seed);
    tally_of(DESIGN, games, |_| drawn.next().unwrap())
}

/// The tally as a release without third moments stored it.
fn without_cubes(tally: &Tally) -> Tally {
    serde_json::from_str(&serde_json::to_string(tally).unwrap().replace("detailed_games", "unknown")).unwrap()
}

/// Checks that both intervals of a test leave out "no difference" exactly if its p-value is small.
fn assert_agrees(test: &MeanTest) {
    let is_significant = test.p_value.is_some_and(|p| p < 0.05);
    let intervals = [(test.difference.interval(0.95), 0.0), (test.ratio.unwrap().interval(0.95), 1.0)];
    for (interval, equal) in intervals {
        assert_eq!(interval.is_some_and(|it| it.low > equal || it.high < equal), is_significant, "{test:?}");
    }
}

/// Each kind of interval of one sample, with its name and its true value. `means` are the pool's.
fn intervals(
    pool: &Pool,
    means: [f64; 2],
    games: u64,
    seed: u64,
    is_sequential: bool,
) -> Vec<(&'static str, Option<Interval>, f64)> {
    let tallies = [2 * seed, 2 * seed + 1].map(|seed| sample(pool, games, seed));
    let [[ours, theirs], [ours_again, theirs_again]] =
        tallies.each_ref().map(|tally| sides(tally).map(|side| Side { is_sequential, ..side }));
    let paired = Comparison::paired("one", ours, theirs).unwrap();
    let unpaired = Comparison::unpaired("one", ours, theirs_again);
    let other_suite = Comparison::paired("other", ours_again, theirs_again).unwrap();
    let both = Comparisons::decide(vec![paired.clone(), other_suite], FIXED, true);
    assert_agrees(paired.main());
    assert_agrees(unpaired.main());

    let mean = |side| Summary::of(side, Default::default()).main().interval(0.95);
    let difference = means[0] - means[1];
    let ratio = means[0] / means[1];
    vec![
        ("first mean", mean(ours), means[0]),
        ("second mean", mean(theirs), means[1]),
        ("difference", paired.main().difference.interval(0.95), difference),
        ("ratio", paired.main().ratio.unwrap().interval(0.95), ratio),
        ("unpaired difference", unpaired.main().difference.interval(0.95), difference),
        ("unpaired ratio", unpaired.main().ratio.unwrap().interval(0.95), ratio),
        ("ratio over two suites", both.overall(Comparison::main)[0].interval, ratio),
    ]
}

fn true_means(pool: &Pool) -> [f64; 2] {
    let adjusted = |played: Played| played.queries() as f64 + played.luck.unwrap_or(0) as f64 / 1000.0;
    [0, 1].map(|slot| pool.mean(|game| adjusted(game[slot])))
}

/// The share that holds the truth, of the intervals that are given. Under a fifth of the samples are too few to judge.
fn coverage(intervals: impl Iterator<Item = (Option<Interval>, f64)>) -> Option<f64> {
    let holds = Vec::from_iter(intervals.filter_map(|(it, truth)| it.map(|it| it.low <= truth && truth <= it.high)));
    (holds.len() as u64 >= SAMPLES / 5).then(|| holds.iter().filter(|&&it| it).count() as f64 / holds.len() as f64)
}

#[track_caller]
fn assert_all_cover(name: &str, pool: &Pool, sizes: [u64; 2]) {
    let means = true_means(pool);
    let mut too_low = Vec::new();
    for (games, is_sequential) in [(sizes[0], false), (sizes[0], true), (sizes[1], false)] {
        let trial = |seed: u64| intervals(pool, means, games, seed, is_sequential);
        let trials: Vec<_> = (0..SAMPLES).into_par_iter().map(trial).collect();
        for (place, (kind, ..)) in trials[0].iter().enumerate() {
            let covered = coverage(trials.iter().map(|trial| (trial[place].1, trial[place].2)));
            let words = format!("{name}, {games} games, sequential {is_sequential}, {kind}: {covered:.3?}");
            println!("{words}");
            if covered.map_or(games == sizes[1], |share| share < 0.93) {
                too_low.push(words);
            }
        }
    }
    assert!(too_low.is_empty(), "{too_low:#?}");
}

#[test]
fn intervals_of_greedy_and_mdp_cover() {
    assert_all_cover("greedy and mdp", &FAR, [30, 150]);
}

#[test]
fn intervals_of_near_policies_cover_where_they_are_given() {
    assert_all_cover("near tolls", &NEAR, [30, 250]);
}

#[test]
fn adjusted_intervals_of_greedy_and_mdp_cover() {
    assert_all_cover("adjusted greedy and mdp", &FAR_WITH_LUCK, [30, 150]);
}

/// On these boards the plain scores of `greedy` are far more skewed than on `small`.
#[test]
fn plain_intervals_of_greedy_and_mdp_cover_on_tiny_boards() {
    let mut pool = FAR_WITH_LUCK.clone();
    pool.0.iter_mut().flatten().flatten().for_each(|played| played.luck = None);
    assert_all_cover("greedy and mdp on 3 x 3", &pool, [30, 60]);
}

#[test]
fn adjusted_intervals_of_near_policies_cover_where_they_are_given() {
    assert_all_cover("adjusted near tolls", &NEAR_WITH_LUCK, [30, 400]);
}

#[test]
fn differences_cover_where_a_tally_lacks_their_cubes() {
    let [ours, theirs] = true_means(&FAR);
    let trial = |seed: u64| {
        let tally = without_cubes(&sample(&FAR, 30, seed));
        let [policy, baseline] = sides(&tally);
        (Comparison::paired("", policy, baseline).unwrap().plain.difference.interval(0.95), ours - theirs)
    };
    let covered = coverage((0..SAMPLES).map(trial));
    println!("without cubes: {covered:.3?}");
    assert!(covered >= Some(0.93));
}

#[test]
fn at_a_thousand_games_intervals_are_at_most_a_tenth_wider_than_students() {
    // This is scipy.stats.t.isf(0.025, 999).
    const STUDENT: f64 = 1.962341;
    for pool in [&FAR, &NEAR, &FAR_WITH_LUCK, &NEAR_WITH_LUCK] {
        let trial = |seed: u64| {
            let tally = sample(pool, 1000, seed);
            let [ours, theirs] = sides(&tally);
            let difference = Comparison::paired("", ours, theirs).unwrap().main().difference.estimate;
            [Summary::of(ours, Default::default()).main(), difference].map(|estimate| {
                let interval = estimate.interval(0.95).unwrap();
                (interval.high - interval.low) / (2.0 * STUDENT * estimate.se().unwrap())
            })
        };
        let trials = Vec::from_iter((0..300).map(trial));
        let widths = [0, 1].map(|kind| trials.iter().map(|trial| trial[kind]).sum::<f64>() / trials.len() as f64);
        println!("widths of a mean and a difference, over Student's: {widths:.3?}");
        assert!(widths.iter().all(|&width| width <= 1.1));
    }
}

#[test]
fn the_interval_of_a_mean_stops_at_no_queries() {
    let lows = (0..100).flat_map(|seed| {
        let summary = Summary::of(sides(&sample(&FAR_WITH_LUCK, 3, seed))[0], Default::default());
        [summary.mean, summary.adjusted.unwrap()].map(|mean| mean.interval(0.95).unwrap().low)
    });
    assert_eq!(lows.reduce(f64::min), Some(0.0));
}
