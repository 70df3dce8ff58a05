//! The test of one policy's mean against another's, plain or with the luck taken out.

use super::{Estimate, Goal, Measure, Ratio, Record, Scores, Side, Verdict};
use crate::base::text::counted;

/// The chance of a verdict that the advice on more games aims for.
const POWER: f64 = 0.8;
/// Similar policies play most games alike and a few very differently, and a sample may hold none of those few. So the
/// test of equivalence adds the variance of this many imagined units in which the two policies' scores are unrelated.
const UNSEEN_UNITS: f64 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct MeanTest {
    pub(super) goal: Goal,
    /// The policy's mean less the baseline's.
    pub difference: Estimate,
    pub ratio: Option<Ratio>,
    pub p_value: Option<f64>,
    pub obstacle: Option<Obstacle>,
    /// The corrected p-value and the verdict are set once all the rows of the table are known.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// The difference that is tested, in which the apparent loser's unwon games count as the worst won one.
    /// If any game is unwon, it is a difference of plain scores, even in the adjusted test.
    pub(super) tested: Estimate,
    /// The policy's and the baseline's mean, where every game was won.
    whole_means: Option<[Estimate; 2]>,
    /// The variance that `UNSEEN_UNITS` would add to the difference.
    unseen_variance: f64,
    games: u64,
}

/// What rules out `better` and `worse`, whatever the p-value.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// The reason without names, so that it can stand for several policies.
    pub in_general: &'static str,
    pub in_detail: String,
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
        let difference = subtract(is_adjusted, unwon_as);
        let [over, under] = means(is_adjusted);

        // A lead must not rest on the score given to unwon games, so the loser's count as the worst won game.
        let (winner, loser) = if goal.loss(difference.value) < 0.0 { (0, 1) } else { (1, 0) };
        let worst_wins = sides.iter().filter_map(|side| side.tally.spread(side.slot).worst_won);
        let worst_win = worst_wins.reduce(|a, b| goal.worse_of(a, b));
        if let Some(worst) = worst_win
            && difference.value != 0.0
            && goal.loss(worst) < goal.loss(unwon_as[loser])
        {
            unwon_as[loser] = worst;
        }
        // A capped game is so long that its luck would outweigh all the rest, so then the plain scores are tested.
        let all_won = sides.iter().all(|side| side.unwon() == 0);
        let tested = subtract(is_adjusted && all_won, unwon_as);
        // If rescoring the unwon games reverses the lead, a small p-value is no evidence for that lead.
        let lead_holds = tested.value * difference.value > 0.0;
        let games = policy.tally.games().min(baseline.tally.games());

        let unwon = |side: usize| counted(sides[side].unwon(), "unwon game");
        let plainly = |words: &'static str| Some(Obstacle { in_general: words, in_detail: words.to_owned() });
        let obstacle = if worst_win.is_none() {
            plainly("neither won a game")
        } else if tested.variance.is_none() {
            plainly(if games == 1 { "one game has no interval" } else { "one board has no interval" })
        } else if record.is_some_and(|record| record.tied == games) {
            plainly("every game was tied")
        } else if difference.value == 0.0 {
            plainly("the means are equal")
        } else if sides[winner].unwon() > 0 {
            let in_detail = format!("{} leads, but its {} could reverse that", sides[winner].name, unwon(winner));
            Some(Obstacle { in_general: "the leader's unwon games could reverse its lead", in_detail })
        } else if !lead_holds {
            let in_detail = format!("{} trails only by the score of its {}", sides[loser].name, unwon(loser));
            Some(Obstacle { in_general: "the lead is only the score of unwon games", in_detail })
        } else {
            None
        };
        // Scores that have hardly varied yet are taken to spread at least half as widely as their mean.
        let spread = |mean: &Estimate| mean.variance.unwrap_or(0.0).max(mean.value.powi(2) / mean.units as f64 / 4.0);
        let unrelated: f64 = means(false).iter().map(spread).sum();
        Self {
            goal,
            difference,
            ratio: if record.is_some() { Ratio::paired(over, under, difference) } else { Ratio::unpaired(over, under) },
            p_value: tested.p_value().map(|p| if lead_holds { p } else { 1.0 }),
            obstacle,
            p_holm: None,
            verdict: Verdict::Undecided,
            tested,
            whole_means: all_won.then_some([over, under]),
            unseen_variance: UNSEEN_UNITS * unrelated / difference.units as f64,
            games,
        }
    }

    /// The means of (1 − margin) × baseline − policy and of policy − (1 + margin) × baseline, if both are below 0.
    fn gaps_to_margin(&self, margin: f64) -> Option<[Estimate; 2]> {
        let [a, b] = self.whole_means?;
        let [va, vb, vd] = [a.variance?, b.variance?, self.difference.variance?];
        let gap = |sign: f64| {
            let factor = 1.0 + sign * margin;
            let variance = (factor * vd + (1.0 - factor) * (va - factor * vb)).max(0.0) + self.unseen_variance;
            Estimate { value: sign * (a.value - factor * b.value), variance: Some(variance), ..self.difference }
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
        let to_differ = if self.obstacle.is_none() { growth(self.tested) } else { None };
        let gaps = margin.and_then(|margin| self.gaps_to_margin(margin));
        let to_be_equivalent = gaps.and_then(|[below, above]| Some(growth(below)?.max(growth(above)?)));
        let least_growth = to_differ.into_iter().chain(to_be_equivalent).reduce(f64::min)?;
        let games = (least_growth * self.games as f64).max(self.games as f64 + 1.0);
        // The count is rounded up to two significant digits.
        let two_digits = 10f64.powf((games.log10().floor() - 1.0).max(0.0));
        Some(((games / two_digits).ceil() * two_digits) as u64)
    }

    /// Why the verdict is `undecided`, if it is.
    pub fn reason(&self) -> Option<&str> {
        let obstacle = self.obstacle.as_ref().map(|obstacle| obstacle.in_detail.as_str());
        (self.verdict == Verdict::Undecided).then(|| obstacle.unwrap_or("the difference could be chance"))
    }

    /// Whether the p-value is of another difference than the one shown, because unwon games were rescored for the test.
    pub fn was_recounted(&self) -> bool {
        self.tested.value != self.difference.value
    }
}
