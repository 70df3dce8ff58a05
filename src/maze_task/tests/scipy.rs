//! Agreement with scipy and statsmodels. tests/origins/scipy_values.py wrote the expected values.

use serde::Deserialize;

use super::games::{by_formula, judge, sides, tally_of};
use crate::base::outcome::Outcome;
use crate::maze::Played;
use crate::maze_task::{Design, Quantile, Tally};
use crate::stats::{Comparison, Estimate, Summary, holm};

#[derive(Deserialize)]
struct Values {
    critical: Vec<[f64; 3]>,
    two_tails: Vec<[f64; 3]>,
    holm: [Vec<f64>; 2],
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    games: u64,
    #[serde(flatten)]
    design: Design,
    confidence: f64,
    lose_every: Option<u64>,
    policies: [Figures; 2],
    difference: Mean,
    p_value: f64,
    ratio: [f64; 3],
    record: [u64; 3],
    welch: Option<[f64; 3]>,
}

#[derive(Deserialize)]
struct Figures {
    mean: Mean,
    adjusted: Mean,
    sd: f64,
    mean_won: f64,
    skewness: f64,
    quantiles: [Option<u64>; 5],
}

#[derive(Deserialize)]
struct Mean {
    value: f64,
    se: f64,
    low: f64,
    high: f64,
}

fn values() -> Values {
    serde_json::from_str(include_str!("../../../tests/fixtures/scipy_values.json")).unwrap()
}

#[track_caller]
fn assert_close<const N: usize>(found: [f64; N], expected: [f64; N], what: &str) {
    let close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= 1e-7 * expected.abs());
    assert!(close, "{what}: found {found:?}, expected {expected:?}");
}

impl Case {
    fn play(&self, game: u64) -> [Played; 2] {
        let [ours, theirs] = [0, 1].map(|policy| by_formula(self.design, game, policy));
        let lost = self.lose_every.is_some_and(|every| game.is_multiple_of(every));
        [if lost { Played { outcome: Outcome::Capped, ..ours } } else { ours }, theirs]
    }

    fn tally(&self) -> Tally {
        tally_of(self.design, self.games, |game| self.play(game))
    }

    #[track_caller]
    fn check_mean(&self, found: Estimate, expected: &Mean) {
        let interval = found.interval(self.confidence).unwrap();
        let found = [found.value, found.se().unwrap(), interval.low, interval.high];
        assert_close(found, [expected.value, expected.se, expected.low, expected.high], &self.name);
    }

    fn check_summaries(&self, tally: &Tally) {
        for (slot, expected) in self.policies.iter().enumerate() {
            let summary = Summary::of(sides(tally)[slot], Default::default());
            self.check_mean(summary.mean, &expected.mean);
            self.check_mean(summary.adjusted.unwrap(), &expected.adjusted);
            assert_close(
                [summary.sd, summary.mean_won].map(Option::unwrap),
                [expected.sd, expected.mean_won],
                &self.name,
            );
            assert!((summary.mean.skewness_of_units() - expected.skewness).abs() < 1e-7, "{}", self.name);
            assert_eq!(
                summary.quantiles.map(|queries| queries.map(|queries| queries as u64)),
                expected.quantiles,
                "{}",
                self.name
            );
        }
    }

    fn check_comparisons(&self, tally: &Tally) {
        let paired = judge(tally);
        self.check_mean(paired.plain.difference.estimate, &self.difference);
        assert_close([paired.plain.p_value.unwrap()], [self.p_value], &self.name);
        let (ratio, record) = (paired.plain.ratio.unwrap(), paired.record.unwrap());
        let interval = ratio.interval(self.confidence).unwrap();
        assert_close([ratio.value, interval.low, interval.high], self.ratio, &self.name);
        assert_eq!([record.fewer, record.tied, record.more], self.record, "{}", self.name);
        if let Some(welch) = self.welch {
            let [ours, theirs] = sides(tally);
            let unpaired = Comparison::unpaired("suite", ours, theirs);
            let interval = unpaired.plain.difference.interval(self.confidence).unwrap();
            assert_close([interval.low, interval.high, unpaired.plain.p_value.unwrap()], welch, &self.name);
        }
    }
}

#[test]
fn summaries_and_comparisons_agree_in_every_design() {
    for case in values().cases {
        let tally = case.tally();
        case.check_summaries(&tally);
        case.check_comparisons(&tally);
    }
}

#[test]
fn the_t_distribution_agrees_from_one_to_a_trillion_degrees() {
    let standard = |value: f64, degrees: f64| Estimate::symmetric(value, Some(1.0), degrees, 2);
    for [degrees, confidence, critical] in values().critical {
        assert_close(
            [standard(0.0, degrees).interval(confidence).unwrap().high],
            [critical],
            &format!("{degrees} degrees"),
        );
    }
    for [degrees, t, p] in values().two_tails {
        assert_close([standard(-t, degrees).p_value().unwrap()], [p], &format!("t = {t}, {degrees} degrees"));
    }
}

#[test]
fn holms_correction_agrees() {
    let [plain, expected] = values().holm;
    for (found, expected) in holm(&Vec::from_iter(plain.into_iter().map(Some))).into_iter().zip(expected) {
        assert_close([found.unwrap()], [expected], "Holm");
    }
}

/// The figures of tests/origins/verdict_values.py, for one of the cases.
#[derive(Deserialize)]
struct MoreFigures {
    name: String,
    adjusted: Mean,
    adjusted_p: f64,
    sequence: Option<[f64; 3]>,
    share: [f64; 3],
    share_difference: ShareDifference,
    quantiles: [QuantileFigures; 3],
    skewness: Option<f64>,
}

#[derive(Deserialize)]
struct ShareDifference {
    value: f64,
    p: f64,
}

#[derive(Deserialize)]
struct QuantileFigures {
    interval: Option<[Option<u64>; 2]>,
    tail_mean: f64,
}

#[test]
fn adjusted_differences_shares_quantiles_and_the_sequence_agree_in_every_design() {
    const BUDGET: u64 = 60;
    let all: Vec<MoreFigures> =
        serde_json::from_str(include_str!("../../../tests/fixtures/verdict_values.json")).unwrap();
    assert_eq!(all.len(), 13);
    for expected in all {
        let case = values().cases.into_iter().find(|case| case.name == expected.name).unwrap();
        let [mut tally, mut without_budget] =
            [&[BUDGET][..], &[]].map(|it| Tally::new(case.design, 2, None).with_budgets(it));
        for game in 0..case.games {
            let [ours, theirs] = case.play(game);
            let played = [Played { luck: ours.luck.map(|luck| luck / 2), ..ours }, theirs];
            [&mut tally, &mut without_budget].into_iter().for_each(|tally| tally.add(game, &played));
        }
        let name = &case.name;
        let adjusted = judge(&tally).adjusted.unwrap();
        case.check_mean(adjusted.difference.estimate, &expected.adjusted);
        assert_close([adjusted.p_value.unwrap()], [expected.adjusted_p], name);
        expected.skewness.inspect(|&it| assert_close([adjusted.difference.estimate.skewness_of_units()], [it], name));
        if let Some(sequence) = expected.sequence {
            let difference = judge(&tally).plain.difference.estimate.sequential(true);
            let interval = difference.interval(0.95).unwrap();
            assert_close([interval.low, interval.high, difference.p_value().unwrap()], sequence, name);
        }

        let row = super::games::within(&tally, BUDGET);
        let difference = row.test.unwrap().1.difference;
        assert_close(
            [difference.value, difference.p_value().unwrap()],
            [expected.share_difference.value, expected.share_difference.p],
            name,
        );
        let from_histogram = case.design.population.is_none().then(|| without_budget.share_within(0, BUDGET));
        for share in from_histogram.into_iter().chain([row.share]) {
            let interval = share.interval(case.confidence).unwrap();
            assert_close([share.mean.value, interval.low, interval.high], expected.share, name);
        }
        for (found, expected) in
            Quantile::all(sides(&without_budget)[0], case.confidence).iter().zip(expected.quantiles)
        {
            assert_close([found.tail_mean], [expected.tail_mean], name);
            assert!(expected.interval.is_none_or(|interval| interval == found.interval), "{name}: {found:?}");
        }
    }
}
