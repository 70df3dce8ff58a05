//! The test of one policy's mean against another's, plain or with the luck taken out.

use super::{Contrast, Estimate, FEWEST_UNTIED, Goal, Measure, Ratio, Record, Scores, Side, Verdict, enough_differ};
use crate::base::text::{counted, grouped};

pub(super) const CARRIES_STATE: &str = "a bot carries state from one game to the next";

/// The chance of a verdict that the advice on more games aims for.
const POWER: f64 = 0.8;
/// Similar policies play most games alike and a few very differently, and a sample may hold none of those few. So the
/// test of equivalence adds the variance of this many imagined units in which the two policies' scores are unrelated.
const UNSEEN_UNITS: f64 = 3.0;

pub(super) const TOO_FEW_DIFFER: &str = "too few games differ for an interval";
pub(super) const COULD_REVERSE: &str = "the leader's unwon games could reverse its lead";
pub(super) const CAPPED_COULD_REVERSE: &str =
    "the leader's unwon games could reverse its lead; set `cap_is_score = true` to judge by the capped scores";

#[derive(Clone, Debug)]
pub(crate) struct MeanTest {
    pub(super) goal: Goal,
    /// The policy's mean less the baseline's.
    pub difference: Contrast,
    pub ratio: Option<Ratio>,
    pub p_value: Option<f64>,
    pub obstacle: Option<Obstacle>,
    /// The corrected p-value and the verdict are set once all the rows of the table are known.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// The policy's and the baseline's mean, where every game has a known score.
    whole_means: Option<[Estimate; 2]>,
    /// The variance that `UNSEEN_UNITS` would add to the difference.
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
    fn of_unwon_games<S: Scores>(winner: Side<S>, loser: Side<S>, lead_holds: bool) -> Option<Self> {
        let unwon = |side: Side<S>| counted(side.unscored(), "unwon game");
        let has_one_cap = winner.tally.unwon_score() == loser.tally.unwon_score();
        let is_only_capped = |side: Side<S>| has_one_cap && side.tally.failed(side.slot) == 0;
        let way_on = |side: Side<S>| {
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
    pub(super) fn new<S: Scores>(sides: [Side<S>; 2], record: Option<Record>, is_adjusted: bool) -> Self {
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

        // A lead must not rest on the score given to unwon games, so the loser's count as the worst won game.
        let (winner, loser) = if goal.loss(shown.value) < 0.0 { (0, 1) } else { (1, 0) };
        let worst_wins = sides.iter().filter_map(|side| side.tally.spread(side.slot).worst_won);
        let worst_win = worst_wins.reduce(|a, b| goal.worse_of(a, b));
        if let Some(worst) = worst_win
            && shown.value != 0.0
            && goal.loss(worst) < goal.loss(unwon_as[loser])
        {
            unwon_as[loser] = worst;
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
        } else if worst_win.is_none() && !all_scored {
            Some(Obstacle::plainly("neither won a game"))
        } else if shown.variance.is_none() {
            Some(Obstacle::plainly(if games == 1 { "one game has no interval" } else { "one board has no interval" }))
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
        // Scores that have hardly varied yet are taken to spread at least half as widely as their mean.
        let spread = |mean: &Estimate| mean.variance.unwrap_or(0.0).max(mean.value.powi(2) / mean.units as f64 / 4.0);
        let unrelated: f64 = means(false).iter().map(spread).sum();
        Self {
            goal,
            difference,
            ratio: if record.is_some() {
                Ratio::paired(over, under, difference)
            } else {
                Ratio::unpaired(over, under, difference)
            },
            p_value: difference.p_value(),
            obstacle,
            p_holm: None,
            verdict: Verdict::Undecided,
            whole_means: all_scored.then_some([over, under]),
            unseen_variance: UNSEEN_UNITS * unrelated / shown.units as f64,
            games,
            untied,
        }
    }

    /// The means of (1 − margin) × baseline − policy and of policy − (1 + margin) × baseline, if both are below 0.
    fn gaps_to_margin(&self, margin: f64) -> Option<[Estimate; 2]> {
        let [a, b] = self.whole_means?;
        let difference = self.difference.estimate;
        let [va, vb, vd] = [a.variance?, b.variance?, difference.variance?];
        let gap = |sign: f64| {
            let factor = 1.0 + sign * margin;
            let variance = (factor * vd + (1.0 - factor) * (va - factor * vb)).max(0.0) + self.unseen_variance;
            Estimate { value: sign * (a.value - factor * b.value), variance: Some(variance), ..difference.scaled(sign) }
        };
        Some([-1.0, 1.0].map(gap)).filter(|gaps| gaps.iter().all(|gap| gap.value < 0.0))
    }

    /// Whether the ratio's interval at level `alpha`, by Fieller's method, lies within 1 ± margin.
    pub fn is_equivalent(&self, margin: Option<f64>, alpha: f64) -> bool {
        let gaps = margin.and_then(|margin| self.gaps_to_margin(margin));
        gaps.is_some_and(|gaps| gaps.iter().all(|gap| gap.p_value().is_some_and(|p| p < alpha)))
    }

    /// The allowance for units not yet seen, as a variance of the ratio's logarithm.
    pub(super) fn unseen_relative_variance(&self) -> f64 {
        self.whole_means.map_or(f64::INFINITY, |[_, baseline]| self.unseen_variance / baseline.value.powi(2))
    }

    /// About how many games in all would give a verdict at level `alpha`, if the difference seen is the true one.
    pub(super) fn games_to_decide(&self, margin: Option<f64>, alpha: f64, is_sequential: bool) -> Option<u64> {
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
        let games = (least_growth * self.games as f64).max(self.games as f64 + 1.0);
        // The count is rounded up to two significant digits.
        let two_digits = 10f64.powf((games.log10().floor() - 1.0).max(0.0));
        Some(((games / two_digits).ceil() * two_digits) as u64)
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
