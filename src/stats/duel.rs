//! One policy against a rival, on one suite or over several: is it shown to be ahead, or at least not behind by the margin?

use super::margin::{exceeds_margin_boundary, unseen_variance};
use super::sequence::Sequence;
use super::stopping::{FEWEST_UNITS, has_enough_units};
use super::{Entrant, Estimate, Margin, Measure, Meeting, Ratio, Scale, Side, enough_differ};

/// How a lead is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// The difference of the means, averaged over the suites.
    Difference,
    /// The logarithm of the ratio of the means, averaged over the suites.
    LogRatio,
}

impl Unit {
    pub fn sign(self) -> char {
        if self == Self::LogRatio { '÷' } else { '−' }
    }
}

/// What the tests of all the duels of a ranking have in common.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// The chance of an error that each one-sided test is allowed.
    pub alpha: f64,
    pub unit: Unit,
    pub has_independent_suites: bool,
    /// The suites get their games in turns, so that they stop together.
    pub is_in_step: bool,
    /// A stopping rule is asking. It asks again and again, and so waits until the sample is near enough to normal.
    pub is_look: bool,
}

pub(super) struct Duel<'a> {
    /// On each suite, the rival and then the policy.
    meetings: Vec<Meeting<'a>>,
    terms: Terms,
}

impl<'a> Duel<'a> {
    pub fn new(policy: &[Entrant<'a>], rival: &[Entrant<'a>], terms: Terms) -> Option<Self> {
        let meetings = rival.iter().zip(policy).map(|(&rival, &policy)| Meeting::of([rival, policy]));
        Some(Self { meetings: meetings.collect::<Option<_>>()?, terms })
    }

    /// The games of the suite that has most.
    pub fn games(&self) -> u64 {
        self.meetings.iter().map(|meeting| meeting.sides()[0].tally.games()).max().unwrap_or(0)
    }

    /// The games in which the two scored differently. Unpaired games all count.
    pub fn untied(&self) -> u64 {
        let untied = |meeting: &Meeting| meeting.record.map_or(meeting.sides()[0].tally.games(), |it| it.untied());
        self.meetings.iter().map(untied).sum()
    }

    pub fn enough_differ(&self) -> bool {
        enough_differ(self.untied(), self.meetings.iter().map(|meeting| meeting.sides()[0].tally.games()).sum())
    }

    fn any_side(&self, side: usize, holds: impl Fn(Side) -> bool) -> bool {
        self.meetings.iter().any(|meeting| holds(meeting.sides()[side]))
    }

    /// Whether the policy is shown to be better than the rival.
    pub fn is_won(&self) -> bool {
        // On one suite, this is the test that gives the pair its verdict.
        let unit = if self.meetings.len() == 1 { Unit::Difference } else { self.terms.unit };
        let is_clear = |lead: Estimate| {
            lead.value > 0.0
                && lead.p_value().is_some_and(|p| p < 2.0 * self.terms.alpha)
                && (!self.terms.is_look || (self.untied() >= FEWEST_UNITS && has_enough_units(lead)))
        };
        self.enough_differ() && self.leads(unit).any(is_clear)
    }

    /// Whether the rival is shown not to be better than the policy by more than the margin.
    pub fn is_within(&self, margin: Margin) -> bool {
        self.room_within(margin).any(|(room, margin)| {
            let is_clear = if room.sequence.is_some() {
                exceeds_margin_boundary(room, margin, self.terms.alpha)
            } else {
                room.p_value().is_some_and(|p| p < 2.0 * self.terms.alpha)
            };
            room.value > 0.0 && is_clear && (!self.terms.is_look || has_enough_units(room))
        })
    }

    /// The policy's lead plus the margin, each with that margin in the lead's unit.
    pub fn room_within(&self, margin: Margin) -> impl Iterator<Item = (Estimate, f64)> {
        let (unit, margin) = match margin {
            Margin::Relative(share) => (Unit::LogRatio, share.ln_1p()),
            Margin::Absolute(amount) => (Unit::Difference, amount),
        };
        let unseen = |meeting: &Meeting| {
            let sides = meeting.sides();
            let means = sides.map(|side| side.mean(Measure::score(false, side.mildest_unwon_score(sides[1]))));
            let scale = sides[0].tally.scale();
            let size = if (unit, scale) == (Unit::LogRatio, Scale::Linear) { means[1].value } else { 1.0 };
            unseen_variance(means, scale, meeting.record) / size.powi(2)
        };
        let unseen = self.meetings.iter().map(unseen).sum::<f64>() / (self.meetings.len() as f64).powi(2);
        let has_failed = self.any_side(1, |side| side.tally.failed(side.slot) > 0);
        let rooms = self.leads(unit).map(move |lead| (lead.shifted(margin).widened(unseen), margin));
        rooms.filter(move |(room, _)| !has_failed && room.variance > Some(0.0))
    }

    /// Each way to measure the policy's lead that unwon games cannot have helped. There is none if the policy itself
    /// has games of unknown score.
    pub fn leads(&self, unit: Unit) -> impl Iterator<Item = Estimate> {
        let may_lead = !self.any_side(1, |side| side.unscored() > 0);
        let has_unwon = (0..2).any(|side| self.any_side(side, |side| side.unwon() > 0));
        let all_scored = may_lead && !self.any_side(0, |side| side.unscored() > 0);
        let recounted = may_lead.then(|| self.lead(unit, true));
        // Over several suites, this is the test that gives the pair its verdict. The rival's mean is at least as shown.
        let as_shown =
            (has_unwon && (all_scored || may_lead && self.meetings.len() > 1)).then(|| self.lead(unit, false));
        recounted.into_iter().chain(as_shown).flatten()
    }

    /// How far the policy is ahead. If `recounts`, the rival's unwon games count as mildly as they may.
    pub fn lead(&self, unit: Unit, recounts: bool) -> Option<Estimate> {
        let share = 1.0 / self.meetings.len() as f64;
        let part = |meeting: &Meeting| Some(lead_on_suite(meeting, unit, recounts)?.scaled(share));
        let parts: Vec<Estimate> = self.meetings.iter().map(part).collect::<Option<_>>()?;
        if let [only] = parts[..] {
            return Some(only);
        }
        let mut lead = Estimate::sum(&parts);
        if !self.terms.has_independent_suites {
            // However the suites are correlated, the standard error of their sum is at most the sum of theirs.
            let most: f64 = parts.iter().filter_map(Estimate::se).sum();
            lead = lead.widened(most.powi(2) - lead.variance?);
        }
        if self.terms.is_in_step && parts.iter().all(|part| part.units == lead.units) {
            lead.sequence = lead.sequence.map(|_| Sequence::at(lead.units as f64));
        }
        Some(lead)
    }
}

fn lead_on_suite(meeting: &Meeting, unit: Unit, recounts: bool) -> Option<Estimate> {
    let sides @ [rival, policy] = meeting.sides();
    let rivals_unwon_score = if recounts { rival.mildest_unwon_score(policy) } else { rival.tally.unwon_score() };
    // A capped game is so long that its luck would outweigh all the rest.
    let is_adjusted = sides.iter().all(|side| side.tally.can_adjust(side.slot) && (!recounts || side.unwon() == 0));
    let measures = [rivals_unwon_score, policy.tally.unwon_score()].map(|score| Measure::score(is_adjusted, score));
    let mut excess = rival.minus(policy, measures, meeting.is_paired());
    if (unit, rival.tally.scale()) == (Unit::LogRatio, Scale::Linear) {
        excess = Ratio::logarithm([rival.mean(measures[0]), policy.mean(measures[1])], excess, meeting.is_paired())?;
    }
    Some(excess.scaled(rival.tally.goal().loss(1.0)))
}
