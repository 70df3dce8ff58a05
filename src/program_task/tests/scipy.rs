//! Agreement with scipy. tests/origins/score_values.py wrote the expected values.

use serde::Deserialize;

use super::{add, empty_sheet};
use crate::stats::{Goal, Measure, Scoresheet};

#[derive(Deserialize)]
struct Case {
    name: String,
    scores: [Vec<f64>; 2],
    mean: f64,
    se: f64,
    difference: f64,
    difference_se: f64,
    interval: [f64; 2],
}

#[test]
fn means_and_differences_agree_with_scipy_on_scores_of_any_size() {
    for line in include_str!("../../../tests/fixtures/score_values.json").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let mut sheet = empty_sheet(Goal::Max, 2);
        for (game, (&ours, &theirs)) in (0..).zip(case.scores[0].iter().zip(&case.scores[1])) {
            add(&mut sheet, game, &[0, 1], &[ours, theirs]);
        }
        let scores = sheet.shared(&[0, 1]).unwrap().scores;
        let measure = Measure::score(false, scores.unwon_score());
        let mean = scores.mean(0, measure);
        let difference = scores.difference([0, 1], [measure; 2]).unwrap();
        let assert_near = |ours: f64, theirs: f64, size: f64| {
            assert!((ours - theirs).abs() <= 1e-9 * size.abs(), "{}: {ours} is not {theirs}", case.name);
        };
        assert_near(mean.value, case.mean, case.mean);
        assert_near(mean.se().unwrap(), case.se, case.se);
        assert_near(difference.value, case.difference, case.difference_se);
        assert_near(difference.se().unwrap(), case.difference_se, case.difference_se);

        // The lab's interval allows for a tail that the games have missed, so it holds Student's and a little more.
        let interval = difference.interval(0.95).unwrap();
        let [low, high] = case.interval;
        for excess in [low - interval.low, interval.high - high] {
            assert!(
                (-1e-9..0.05).contains(&(excess / (high - low))),
                "{}: {interval:?} for {low} to {high}",
                case.name
            );
        }
    }
}
