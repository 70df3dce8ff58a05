//! A policy against the baseline, and the table over whose rows verdicts are corrected.

use super::{Margin, MeanTest, Meeting, Record, ShareTest, Side, Verdict, holm};

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub suite: String,
    /// The part of the suite's games that the row is about, if not all.
    pub group: Option<String>,
    pub policy: String,
    pub baseline: String,
    /// The games of the side that has fewer.
    pub games: u64,
    /// How the policy fared game by game. Unpaired games have no record.
    pub record: Option<Record>,
    pub plain: MeanTest,
    /// The same test with the luck taken out, where both sides have it.
    pub adjusted: Option<MeanTest>,
    /// The test of the shares of games won, where either side left any unwon.
    pub won: Option<ShareTest>,
    /// Whether the policy, and the baseline, have games that the difference and the ratio count as the cap.
    has_unwon: [bool; 2],
    /// Whether each has games whose true score is not known.
    pub(super) has_unscored: [bool; 2],
    /// The games that each has failed.
    pub failed: [u64; 2],
    always_failed: [bool; 2],
}

impl Comparison {
    /// Compares the first of two policies with the second, as its baseline.
    pub fn of(suite: &str, meeting: &Meeting) -> Self {
        Self::new(suite, meeting.sides(), meeting.record)
    }

    /// Compares two slots of one tally game by game. It is `None` if the tally lacks that pair.
    #[cfg(test)]
    pub fn paired(suite: &str, policy: Side, baseline: Side) -> Option<Self> {
        let record = policy.tally.record([policy.slot, baseline.slot])?;
        Some(Self::new(suite, [policy, baseline], Some(record)))
    }

    /// Compares games that are not the same for both sides, by Welch's test.
    #[cfg(test)]
    pub fn unpaired(suite: &str, policy: Side, baseline: Side) -> Self {
        Self::new(suite, [policy, baseline], None)
    }

    fn new(suite: &str, sides: [Side; 2], record: Option<Record>) -> Self {
        // Scores under different caps answer different questions.
        let has_one_cap = sides[0].tally.unwon_score() == sides[1].tally.unwon_score();
        let sides = sides.map(|side| Side { cap_is_score: side.cap_is_score && has_one_cap, ..side });
        let has_unwon = sides.map(|side| side.unwon() > 0);
        let all_won = !has_unwon.contains(&true);
        let is_adjusted = sides.iter().all(|side| side.tally.can_adjust(side.slot));
        Self {
            suite: suite.to_owned(),
            group: None,
            policy: sides[0].name.to_owned(),
            baseline: sides[1].name.to_owned(),
            games: sides[0].tally.games().min(sides[1].tally.games()),
            record,
            plain: MeanTest::new(sides, record, false),
            adjusted: is_adjusted.then(|| MeanTest::new(sides, record, true)),
            won: (!all_won).then(|| ShareTest::of_wins(sides, record.is_some())),
            has_unwon,
            has_unscored: sides.map(|side| side.unscored() > 0),
            failed: sides.map(|side| side.tally.failed(side.slot)),
            always_failed: sides.map(|side| side.tally.failed(side.slot) == side.tally.games()),
        }
    }

    /// The test that people are shown: the adjusted one where luck was measured, whatever either test says.
    pub fn main(&self) -> &MeanTest {
        self.adjusted.as_ref().unwrap_or(&self.plain)
    }

    /// The names of the sides whose unwon games put the cap into the difference and the ratio.
    pub fn with_unwon_games(&self) -> impl Iterator<Item = &str> {
        self.names_where(self.has_unwon)
    }

    /// The names of the sides that failed every game.
    pub fn always_failing(&self) -> impl Iterator<Item = &str> {
        self.names_where(self.always_failed)
    }

    fn names_where(&self, holds: [bool; 2]) -> impl Iterator<Item = &str> {
        [&self.policy, &self.baseline].into_iter().zip(holds).filter(|(_, holds)| *holds).map(|(name, _)| name.as_str())
    }
}

/// The settings by which verdicts are decided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Criteria {
    pub confidence: f64,
    pub margin: Option<Margin>,
    pub is_sequential: bool,
    /// Capped games rule out no verdict.
    pub cap_is_score: bool,
    /// The tables have columns for adjusted tests.
    pub has_luck: bool,
}

impl Criteria {
    pub fn alpha(&self) -> f64 {
        1.0 - self.confidence
    }
}

/// The rows of one table, over which Holm's correction runs.
#[derive(Clone, Debug)]
pub(crate) struct Comparisons {
    pub rows: Vec<Comparison>,
    pub criteria: Criteria,
    /// The baseline is not the one that the run was played against.
    pub has_other_baseline: bool,
    /// No two suites have the same random draws. If two had, an interval over all suites would be too narrow.
    pub(super) independent_suites: bool,
}

impl Comparisons {
    pub fn decide(mut rows: Vec<Comparison>, criteria: Criteria, independent_suites: bool) -> Self {
        let alpha = criteria.alpha();
        let alpha_of_each = alpha / rows.len() as f64;
        let decide = |test: &mut MeanTest, p_holm: Option<f64>| {
            test.p_holm = p_holm;
            test.verdict = if test.is_equivalent(criteria.margin, alpha_of_each) {
                Verdict::Equivalent
            } else if test.obstacle.is_some() {
                Verdict::Undecided
            } else {
                Verdict::of(test.goal.loss(test.difference.value), p_holm, alpha)
            };
        };
        let corrected =
            |test: fn(&Comparison) -> &MeanTest| holm(&Vec::from_iter(rows.iter().map(|row| test(row).p_value)));
        let plain = corrected(|row| &row.plain);
        let main = corrected(Comparison::main);
        for ((row, plain), main) in rows.iter_mut().zip(plain).zip(main) {
            decide(&mut row.plain, plain);
            if let Some(adjusted) = &mut row.adjusted {
                decide(adjusted, main);
            }
        }
        ShareTest::decide(rows.iter_mut().filter_map(|row| row.won.as_mut()).collect(), alpha);
        Self { rows, criteria, has_other_baseline: false, independent_suites }
    }

    pub fn confidence(&self) -> f64 {
        self.criteria.confidence
    }

    /// Whether the main tests have the luck taken out.
    pub fn is_adjusted(&self) -> bool {
        self.rows.iter().any(|row| row.adjusted.is_some())
    }

    pub fn of_suite<'a>(&'a self, suite: &'a str) -> impl Iterator<Item = &'a Comparison> {
        self.rows.iter().filter(move |row| row.suite == suite)
    }

    /// For each row that more games could decide, about how many in all. `test` picks the plain or the main test.
    pub fn games_to_decide(&self, test: fn(&Comparison) -> &MeanTest, is_sequential: bool) -> Vec<Option<u64>> {
        let alpha = self.criteria.alpha();
        let tests = || self.rows.iter().map(test);
        // A stopping rule divides alpha among all rows (Bonferroni). Holm divides it among those not yet significant.
        let open = tests().filter(|test| is_sequential || test.p_holm.is_none_or(|p| p >= alpha)).count().max(1);
        let games = |test: &MeanTest| test.games_to_decide(self.criteria.margin, alpha / open as f64, is_sequential);
        tests().map(|test| if test.verdict == Verdict::Undecided { games(test) } else { None }).collect()
    }
}
