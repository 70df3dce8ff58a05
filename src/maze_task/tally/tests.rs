//! Tallies are the same however their games were split up. src/report/tests holds their figures to scipy's.

use super::*;
use crate::base::outcome::Outcome;
use crate::base::streams::Rng;
use crate::stats::MOST_PAIRED;
use crate::stats::{Measure, Scores, Wide};

const CAP: u64 = 3000;
const DESIGNS: [Design; 4] = [
    Design { repeats: 1, population: None, max_queries: CAP },
    Design { repeats: 7, population: None, max_queries: CAP },
    Design { repeats: 1, population: Some(1), max_queries: CAP },
    Design { repeats: 3, population: Some(5), max_queries: CAP },
];

fn played(game: u64, policy: usize) -> Played {
    let mut rng = Rng::from_seed(game * 1000 + policy as u64);
    let outcome = if rng.below(8) == 0 { Outcome::ALL[rng.below(5)] } else { Outcome::Won };
    let longest = [2, 40, 700][rng.below(3)];
    Played { outcome, actions: [(); 4].map(|()| rng.below(longest) as u32), luck: Some(rng.below(9000) as i64 - 4500) }
}

fn tally(design: Design, policies: &[usize], games: impl IntoIterator<Item = u64>) -> Tally {
    let mut tally = Tally::new(design, policies.len(), Some(1));
    for game in games {
        tally.add(game, &policies.iter().map(|&policy| played(game, policy)).collect::<Vec<_>>());
    }
    tally
}

#[test]
fn any_split_and_any_order_give_the_same_tally() {
    let mut rng = Rng::from_seed(1);
    for design in DESIGNS.repeat(10) {
        let mut parts = vec![Vec::new(); 1 + rng.below(6)];
        for game in 0..200 {
            let part = rng.below(parts.len());
            let place = rng.below(parts[part].len() + 1);
            parts[part].insert(place, game);
        }
        let mut merged = tally(design, &[0, 1, 2], []);
        parts.into_iter().for_each(|games| merged.merge(&tally(design, &[0, 1, 2], games)));
        assert_eq!(merged, tally(design, &[0, 1, 2], 0..200));
    }
}

#[test]
fn selecting_policies_equals_having_tallied_only_them() {
    for design in DESIGNS {
        assert_eq!(tally(design, &[0, 1, 2, 3], 0..200).select(&[3, 0, 2, 0]), tally(design, &[3, 0, 2, 0], 0..200));
    }
}

#[test]
fn a_crowd_of_policies_is_paired_with_the_baseline_alone() {
    let crowd = tally(DESIGNS[0], &Vec::from_iter(0..=MOST_PAIRED), 0..20);
    assert_eq!(crowd.pairs.len(), MOST_PAIRED);
    assert!(!crowd.has_pair(0, 2));
    assert_eq!(crowd.select(&[40, 1]), tally(DESIGNS[0], &[40, 1], 0..20));
}

#[test]
fn whole_boards_leave_nothing_behind() {
    assert!(tally(DESIGNS[1], &[0], 0..700).boards.is_empty());
}

#[test]
fn the_worst_games_are_those_that_sorting_finds() {
    let mut games: Vec<u64> = (0..300).collect();
    games.sort_by_key(|&game| std::cmp::Reverse(played(game, 0).score(CAP)));
    let kept = tally(DESIGNS[0], &[0], (0..300).rev());
    assert_eq!(Vec::from_iter(kept.policy(0).worst().iter().map(|worst| worst.game)), games[..5]);
}

#[test]
fn figures_stay_exact_at_the_limits() {
    // Two boards of 2^39 games each: on one every game takes 10^9 queries, on the other one query fewer.
    let design = Design { repeats: 1 << 39, population: None, max_queries: 1_000_000_000 };
    let mut all = Tally::new(design, 2, None);
    for (board, queries) in [(0, 1_000_000_000), (1, 999_999_999)] {
        let mut part = Tally::new(design, 2, None);
        let game =
            Played { outcome: Outcome::Won, actions: [queries, 0, 0, 0], luck: Some(-i64::from(queries) * 1000) };
        part.add(board << 39, &[game, Played { outcome: Outcome::Capped, ..game }]);
        (0..39).for_each(|_| part.merge(&part.clone()));
        all.merge(&part);
    }
    let (mean, difference) =
        (all.mean_score(0), all.difference([0, 1], [Measure::score(false, all.unwon_score()); 2]).unwrap());
    assert_eq!((mean.value, mean.se(), mean.skewness()), (999_999_999.5, Some(0.5), 0.0));
    assert_eq!((difference.value, difference.se()), (-0.5, Some(0.5)));
    assert_eq!(all.mean_score(1).se(), Some(0.0));
    assert_eq!(all.adjusted_mean(0).map(|adjusted| (adjusted.value, adjusted.se())), Some((0.0, Some(0.0))));
}

#[test]
fn wide_arithmetic_agrees_with_narrow_and_undoes_itself() {
    let mut rng = Rng::from_seed(2);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| i128::from(rng.bits() as i64));
        let [c, d] = [(); 2].map(|()| (rng.bits() >> 1).max(1));
        let [wide_a, wide_b] = [a, b].map(Wide::from);
        assert_eq!([wide_a + wide_b, wide_a - wide_b, wide_a * wide_b], [a + b, a - b, a * b].map(Wide::from));
        assert_eq!(wide_a.divide(c), (Wide::from(a / i128::from(c)), (a % i128::from(c)) as f64 / c as f64));
        let huge = wide_a * wide_b * Wide::from(c) * Wide::from(d);
        assert_eq!(huge.divide(c).0.divide(d), (Wide::from(a * b), 0.0));
        assert!((huge.as_f64() / (a as f64 * b as f64 * c as f64 * d as f64) - 1.0).abs() < 1e-14);
    }
}

#[test]
fn a_stored_tally_reads_back_and_a_damaged_one_never_panics() {
    let mut rng = Rng::from_seed(3);
    for design in DESIGNS {
        let original = tally(design, &[0, 1], 0..17);
        let json = serde_json::to_vec(&original).unwrap();
        assert_eq!(serde_json::from_slice::<Tally>(&json).unwrap(), original);
        let digits: Vec<usize> = (0..json.len()).filter(|&place| json[place].is_ascii_digit()).collect();
        let mut refused = 0;
        for _ in 0..500 {
            let mut damaged = json.clone();
            damaged[digits[rng.below(digits.len())]] = b'0' + rng.below(10) as u8;
            match serde_json::from_slice::<Tally>(&damaged) {
                Ok(tally) => {
                    _ = (tally.difference([0, 1], [Measure::score(false, tally.unwon_score()); 2]), tally.mean_score(0))
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 50, "{refused}");
    }
}
