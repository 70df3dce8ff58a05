//! The test of one policy's mean against another's, plain or with the luck taken out.

use super::margin::unseen_variance;
use super::{
    Contrast, Estimate, FEWEST_UNTIED, Goal, Margin, Measure, Ratio, Record, Scale, Side, Verdict, enough_differ,
};
use crate::base::text::{counted, grouped};

pub(super) const CARRIES_STATE: &str = "a bot carries state from one game to the next";

/// The chance of a verdict that the advice on more games aims for.
pub(super) const POWER: f64 = 0.8;

pub(super) const TOO_FEW_DIFFER: &str = "too few games differ for an interval";
pub(super) const COULD_REVERSE: &str = "the leader's unwon games could reverse its lead";
pub(super) const CAPPED_COULD_REVERSE: &str =
    "the leader's unwon games could reverse its lead; set `cap_is_score = true` to judge by the capped scores";

/// More games than these by this factor, rounded up to two significant digits.
pub(super) fn grown(games: u64, factor: f64) -> u64 {
    let games = (factor * games as f64).max(games as f64 + 1.0);
    let two_digits = 10f64.powf((games.log10().floor() - 1.0).max(0.0));
    ((games / two_digits).ceil() * two_digits) as u64
}

#[derive(Clone, Debug)]
pub(crate) struct MeanTest {
    pub goal: Goal,
    scale: Scale,
    /// The policy's mean less the baseline's.
    pub difference: Contrast,
    pub ratio: Option<Ratio>,
    pub p_value: Option<f64>,
    pub obstacle: Option<Obstacle>,
    /// The corrected p-value and the verdict are set once all the rows of the table are known.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// The policy's mean, the baseline's and their difference, on the scale of the scores. Only policies that have a known
    /// score in every game, and have failed none, can be equivalent and have these.
    whole_means: Option<[Estimate; 3]>,
    /// The allowance for games that have not differed yet, as a variance of that difference.
    unseen_variance: f64,
    games: u64,
    /// The games that differ. Unpaired games all count.
    untied: u64,
}

/// What rules out `better` and `worse`, whatever the p-value.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// The reason without names, so that it can stand for several policies.
    pub in_general: &'static str,
    pub in_detail: String,
}

impl Obstacle {
    fn plainly(words: &'static str) -> Self {
        Self { in_general: words, in_detail: words.to_owned() }
    }

    /// What unwon games put in the way of a verdict for the side that leads, if anything.
    fn of_unwon_games(winner: Side, loser: Side, lead_holds: bool) -> Option<Self> {
        let unwon = |side: Side| counted(side.unscored(), "unwon game");
        let has_one_cap = winner.tally.unwon_score() == loser.tally.unwon_score();
        let is_only_capped = |side: Side| has_one_cap && side.tally.failed(side.slot) == 0;
        let way_on = |side: Side| {
            if is_only_capped(side) { "; set `cap_is_score = true` to judge by the capped scores" } else { "" }
        };
        if winner.unscored() > 0 {
            Some(Self {
                in_general: if is_only_capped(winner) { CAPPED_COULD_REVERSE } else { COULD_REVERSE },
                in_detail: format!(
                    "{} leads, but its {} could reverse that{}",
                    winner.name,
                    unwon(winner),
                    way_on(winner)
                ),
            })
        } else if !lead_holds {
            Some(Self {
                in_general: if is_only_capped(loser) {
                    "the lead is only the score of unwon games; set `cap_is_score = true` to judge by the capped scores"
                } else {
                    "the lead is only the score of unwon games"
                },
                in_detail: format!("{} trails only by the score of its {}{}", loser.name, unwon(loser), way_on(loser)),
            })
        } else {
            None
        }
    }
}

impl MeanTest {
    /// Tests the first side against the second. Paired games have a `record`.
    pub(super) fn new(sides: [Side; 2], record: Option<Record>, is_adjusted: bool) -> Self {
        let [policy, baseline] = sides;
        let goal = policy.tally.goal();
        let subtract = |is_adjusted: bool, unwon_as: [f64; 2]| {
            policy.minus(baseline, unwon_as.map(|score| Measure::score(is_adjusted, score)), record.is_some())
        };
        let means =
            |is_adjusted: bool| sides.map(|side| side.mean(Measure::score(is_adjusted, side.tally.unwon_score())));
        let mut unwon_as = sides.map(|side| side.tally.unwon_score());
        let shown = subtract(is_adjusted, unwon_as);
        let [over, under] = means(is_adjusted);

        let (winner, loser) = if goal.loss(shown.value) < 0.0 { (0, 1) } else { (1, 0) };
        if shown.value != 0.0 {
            unwon_as[loser] = sides[loser].mildest_unwon_score(sides[winner]);
        }
        // A capped game is so long that its luck would outweigh all the rest, so then the plain scores are tested.
        let all_won = sides.iter().all(|side| side.unwon() == 0);
        let recounted = subtract(is_adjusted && all_won, unwon_as);
        let games = policy.tally.games().min(baseline.tally.games());
        let untied = record.map_or(games, |record| record.untied());
        let mut difference = Contrast::new(shown, recounted, enough_differ(untied, games));
        // Where the cap is a score, the difference shown can be tested as it is. A lead that is clear even after the
        // recount keeps that test, so that one huge score of the loser does not drown it.
        let all_scored = sides.iter().all(|side| side.unscored() == 0);
        if all_scored && (!difference.lead_holds() || shown.p_value() < recounted.p_value()) {
            difference.tested = shown;
        }

        let obstacle = if let Some(carrier) = sides.iter().find(|side| side.carries_state) {
            let in_detail = format!("{} carries state from one game to the next", carrier.name);
            Some(Obstacle { in_general: CARRIES_STATE, in_detail })
        } else if !all_scored && sides.iter().all(|side| side.unwon() == side.tally.games()) {
            Some(Obstacle::plainly("neither won a game"))
        } else if shown.variance.is_none() {
            Some(Obstacle::plainly(if games == 1 {
                "one game has no interval"
            } else {
                "repeats of one game have no interval"
            }))
        } else if untied == 0 {
            Some(Obstacle::plainly("every game was tied"))
        } else if !difference.enough_differ {
            let in_detail = format!(
                "they differ in only {untied} of {} games, and an interval needs {FEWEST_UNTIED}",
                grouped(games)
            );
            Some(Obstacle { in_general: TOO_FEW_DIFFER, in_detail })
        } else if shown.value == 0.0 {
            Some(Obstacle::plainly("the means are equal"))
        } else {
            Obstacle::of_unwon_games(sides[winner], sides[loser], difference.lead_holds())
        };
        let scale = policy.tally.scale();
        let (difference, ratio) = match scale {
            Scale::Linear => (difference, Ratio::of_means([over, under], difference, record.is_some())),
            Scale::Log => {
                // This factor turns the difference of the logarithms into that of the geometric means.
                let growth = if shown.value == 0.0 { 1.0 } else { shown.value.exp_m1() / shown.value };
                (difference.scaled(under.value.exp() * growth), Some(Ratio::of_logarithms(difference)))
            }
        };
        let has_failed = sides.iter().any(|side| side.tally.failed(side.slot) > 0);
        Self {
            goal,
            scale,
            difference,
            ratio,
            p_value: difference.p_value(),
            obstacle,
            p_holm: None,
            verdict: Verdict::Undecided,
            whole_means: (all_scored && !has_failed).then_some([over, under, shown]),
            unseen_variance: unseen_variance(means(false), scale, record),
            games,
            untied,
        }
    }

    /// How far the policy's mean is beyond the lower end of the margin, and beyond the upper, if both are below 0.
    fn gaps_to_margin(&self, margin: Margin) -> Option<[Estimate; 2]> {
        let [a, b, difference] = self.whole_means?;
        let [va, vb, vd] = [a.variance?, b.variance?, difference.variance?];
        let gap = |sign: f64| {
            let (value, variance) = match (margin, self.scale) {
                (Margin::Absolute(amount), _) => (sign * difference.value - amount, vd),
                (Margin::Relative(share), Scale::Log) => (sign * (difference.value - (sign * share).ln_1p()), vd),
                (Margin::Relative(share), Scale::Linear) => {
                    let factor = 1.0 + sign * share;
                    let variance = factor * vd + (1.0 - factor) * (va - factor * vb);
                    (sign * (a.value - factor * b.value), variance.max(0.0))
                }
            };
            Estimate { value, variance: Some(variance + self.unseen_variance), ..difference.scaled(sign) }
        };
        Some([-1.0, 1.0].map(gap)).filter(|gaps| gaps.iter().all(|gap| gap.value < 0.0))
    }

    /// Whether the interval at level `alpha` lies within the margin. That of a ratio of means is by Fieller's method.
    pub fn is_equivalent(&self, margin: Option<Margin>, alpha: f64) -> bool {
        let gaps = margin.and_then(|margin| self.gaps_to_margin(margin));
        gaps.is_some_and(|gaps| gaps.iter().all(|gap| gap.p_value().is_some_and(|p| p < alpha)))
    }

    /// The allowance for units not yet seen, as a variance of the ratio's logarithm.
    pub(super) fn unseen_relative_variance(&self) -> f64 {
        match (self.whole_means, self.scale) {
            (None, _) => f64::INFINITY,
            (Some(_), Scale::Log) => self.unseen_variance,
            (Some([_, baseline, _]), Scale::Linear) => self.unseen_variance / baseline.value.powi(2),
        }
    }

    /// About how many games in all would give a verdict at level `alpha`, if the difference seen is the true one.
    pub(super) fn games_to_decide(&self, margin: Option<Margin>, alpha: f64, is_sequential: bool) -> Option<u64> {
        let growth = |estimate: Estimate| estimate.sequential(is_sequential).growth_to_decide(alpha, POWER);
        let to_differ = match &self.obstacle {
            None => growth(self.difference.tested),
            // Twice the fewest untied games leaves room for chance, and for the stopping rule, which waits for more.
            Some(obstacle) if obstacle.in_general == TOO_FEW_DIFFER => {
                let to_untie = 2.0 * FEWEST_UNTIED as f64 / self.untied as f64;
                growth(self.difference.tested).map(|growth| growth.max(to_untie))
            }
            Some(_) => None,
        };
        let gaps = margin.and_then(|margin| self.gaps_to_margin(margin));
        let to_be_equivalent = gaps.and_then(|[below, above]| Some(growth(below)?.max(growth(above)?)));
        let least_growth = to_differ.into_iter().chain(to_be_equivalent).reduce(f64::min)?;
        Some(grown(self.games, least_growth))
    }

    pub(super) fn has_carried_state(&self) -> bool {
        self.obstacle.as_ref().is_some_and(|obstacle| obstacle.in_general == CARRIES_STATE)
    }

    /// Why the verdict is `undecided`, or why an `equivalent` pair has no interval.
    pub fn reason(&self) -> Option<&str> {
        let obstacle = self.obstacle.as_ref().map(|obstacle| obstacle.in_detail.as_str());
        let needs_reason = self.verdict == Verdict::Undecided || !self.difference.enough_differ;
        needs_reason.then(|| obstacle.unwrap_or("the difference could be chance"))
    }

    /// Whether the p-value is of another difference than the one shown, because unwon games were rescored for the test.
    pub fn was_recounted(&self) -> bool {
        self.difference.tested.value != self.difference.value
    }
}
