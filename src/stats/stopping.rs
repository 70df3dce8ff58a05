//! `until`: when a suite has played enough.
//!
//! The rule looks at fixed game numbers, and sees only the tally of all the games before each. So where a suite stops
//! depends on its games alone: not on threads, interruptions, `games`, or the other suites' results.
//!
//! Playing until `best` has the same looks, but goes by the ranking over all suites.

use serde::{Deserialize, Serialize};

use super::{Comparison, Criteria, Entrant, Estimate, Interval, Margin, Meeting, Summary};
use crate::base::ids::PolicyId;
use crate::base::text::counted;

/// When a suite stops short of its `games`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Until {
    /// One policy is the best; beaten ones stop playing
    Best,
    /// Each comparison has a verdict
    Decided,
    /// Each mean is known to within the margin
    Precise,
}

impl Until {
    pub const ALL: [Self; 3] = [Self::Best, Self::Decided, Self::Precise];

    pub fn name(self) -> &'static str {
        ["best", "decided", "precise"][self as usize]
    }
}

/// The units at the first look.
const FIRST_LOOK: u64 = 50;
/// No suite stops on fewer independent units, or on fewer untied games.
pub(super) const FEWEST_UNITS: u64 = 30;
/// A look records no more intervals than a chart can show.
const MOST_RECORDED: usize = 12;

/// What the stopping rule saw at one look, which is one check of the games so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Look {
    pub games: u64,
    /// How many comparisons are not yet decided, or means not yet precise.
    pub open: usize,
    /// The interval of each policy's ratio to the baseline or, when playing until `precise`, of its mean.
    pub intervals: Vec<Seen>,
}

/// One policy's estimate at a look. It `is_open` if more games are needed for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub policy: String,
    pub value: f64,
    pub interval: Interval,
    pub is_open: bool,
}

impl Look {
    /// For the progress line: the widest interval that is still open. Intervals of ratios name their `baseline`.
    pub fn in_words(&self, baseline: Option<&str>) -> String {
        let width = |seen: &Seen| ((seen.interval.high - seen.interval.low) / seen.interval.high).abs();
        let widest = self.intervals.iter().max_by(|a, b| a.is_open.cmp(&b.is_open).then(width(a).total_cmp(&width(b))));
        let Some(Seen { policy, interval, .. }) = widest else {
            return counted(self.games, "game");
        };

        let over = baseline.map(|name| format!(" ÷ {name}")).unwrap_or_default();
        format!("{policy}{over} {}, {} open", interval.in_brief(), self.open)
    }
}

/// The games at each look, for units of `unit` games. Looks come only after whole `round`s, so some may coincide.
pub(crate) fn looks(unit: u64, round: u64) -> impl Iterator<Item = u64> {
    // Each look has a tenth more units than the last.
    let units = std::iter::successors(Some(FIRST_LOOK), |&units| Some(units.saturating_add(units.div_ceil(10))));
    units.map(move |units| units.saturating_mul(unit).div_ceil(round).saturating_mul(round))
}

/// Whether a figure's sign can be trusted at a look. A small sample of skewed scores tends to miss the long tail, which
/// biases its mean the other way. So only a figure that points that way has to wait for more units.
pub(super) fn has_enough_units(figure: Estimate) -> bool {
    let is_against_tail = figure.skewness() * figure.value < 0.0;
    figure.units >= if is_against_tail { units_wanted(figure) } else { FEWEST_UNITS }
}

/// The units from which a mean is near enough to normal for the confidence sequence, by Cochran's rule.
fn units_wanted(mean: Estimate) -> u64 {
    FEWEST_UNITS.max((25.0 * mean.skewness_of_units().powi(2)).ceil() as u64)
}

pub(crate) struct StoppingRule {
    until: Until,
    criteria: Criteria,
    /// The level of one comparison. Suites stop one by one, so Bonferroni's correction stands in for Holm's.
    alpha: f64,
}

impl StoppingRule {
    /// For an experiment that makes so many `comparisons` over all its suites.
    pub fn new(until: Until, criteria: Criteria, comparisons: usize) -> Self {
        Self { until, criteria, alpha: criteria.alpha() / comparisons.max(1) as f64 }
    }

    /// Applies the rule to the policies of a suite. It returns `None` if there is no comparison to decide.
    pub fn look(&self, entrants: &[Entrant], baseline: Option<usize>) -> Option<Look> {
        let baseline = match self.until {
            Until::Decided if entrants.len() > 1 => Some(baseline?),
            Until::Precise => None,
            Until::Decided | Until::Best => return None,
        };
        let confidence = self.criteria.confidence;
        // Carried state is found only after the games, and must not move the point at which they stop.
        let entrant = |slot: usize| Entrant { is_sequential: true, carries_state: false, ..entrants[slot] };
        let mut look = Look { games: entrants[0].games(), open: 0, intervals: Vec::new() };
        for slot in (0..entrants.len()).filter(|&slot| Some(slot) != baseline) {
            let (is_open, figure) = if let Some(baseline) = baseline {
                let row = Comparison::of("", &Meeting::of([entrant(slot), entrant(baseline)])?);
                let ratio = row.main().ratio.and_then(|ratio| Some((ratio.value, ratio.interval(confidence)?)));
                (!self.is_settled(&row), ratio)
            } else {
                let own = entrant(slot).own_games()?;
                let summary = Summary::of(entrant(slot).side(&own, 0), PolicyId::default());
                let mean = summary.main();
                (!self.is_precise(&summary), mean.interval(confidence).map(|interval| (mean.value, interval)))
            };
            look.open += usize::from(is_open);
            if let Some((value, interval)) = figure
                && look.intervals.len() < MOST_RECORDED
            {
                look.intervals.push(Seen { policy: entrants[slot].name.to_owned(), value, interval, is_open });
            }
        }
        Some(look)
    }

    /// Whether a comparison needs no more games: it has a verdict, or a clear lead that only unwon games keep from one.
    fn is_settled(&self, row: &Comparison) -> bool {
        let test = row.main();
        let untied = row.record.map_or(0, |record| record.untied());
        let skewed_like = if row.won.is_some() { row.plain.difference } else { test.difference }.estimate;
        let difference = Estimate { value: test.difference.value, ..skewed_like };
        let is_clear = test.p_value.is_some_and(|p| p < self.alpha) && test.difference.tested.variance > Some(0.0);
        test.is_equivalent(self.criteria.margin, self.alpha)
            || (is_clear && untied >= FEWEST_UNITS && has_enough_units(difference))
    }

    fn is_precise(&self, summary: &Summary) -> bool {
        let mean = summary.main();
        let Some(margin) = self.criteria.margin else { return false };
        let rare = if let Margin::Relative(share) = margin { share } else { 0.01 };
        // Scores that have never varied may hide a rare game. They count as constant only after enough units that a
        // game as rare as the margin, or as one in a hundred, would have come up.
        let has_varied =
            summary.mean.variance > Some(0.0) || mean.units as f64 * rare > -(1.0 - self.criteria.confidence).ln();
        let interval = mean.interval(self.criteria.confidence);
        let reach = interval.map(|interval| (interval.high - mean.value).max(mean.value - interval.low));
        has_varied
            && mean.units >= units_wanted(summary.mean)
            && reach.is_some_and(|reach| reach <= margin.at(mean.value))
    }
}
