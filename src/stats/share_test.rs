//! The test of one policy's share of won games against another's.

use super::{Estimate, Measure, Side, Verdict, holm};

#[derive(Clone, Debug)]
pub(crate) struct ShareTest {
    /// The policy's share and the baseline's.
    pub shares: [f64; 2],
    /// The first less the second, so above 0 is better.
    pub difference: Estimate,
    pub is_paired: bool,
    /// The corrected p-value and the verdict are set once all the rows of the table are known.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
}

impl ShareTest {
    pub fn new(shares: [f64; 2], difference: Estimate, is_paired: bool) -> Self {
        Self { shares, difference, is_paired, p_holm: None, verdict: Verdict::Undecided }
    }

    /// Tests the shares of their games that the two sides won.
    pub fn of_wins(sides: [Side; 2], is_paired: bool) -> Self {
        let difference = sides[1].minus(sides[0], [Measure::Unwon; 2], is_paired);
        let shares = sides.map(|side| (side.tally.games() - side.unwon()) as f64 / side.tally.games() as f64);
        Self::new(shares, difference, is_paired)
    }

    /// Gives the tests of one table their corrected p-values and verdicts.
    pub fn decide(tests: Vec<&mut Self>, alpha: f64) {
        let corrected = holm(&Vec::from_iter(tests.iter().map(|test| test.difference.p_value())));
        for (test, p_holm) in tests.into_iter().zip(corrected) {
            test.p_holm = p_holm;
            test.verdict = Verdict::of(-test.difference.value, p_holm, alpha);
        }
    }
}
