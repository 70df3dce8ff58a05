//! The one rule for who won: which policies are beaten, which may be the best, and which is.
//!
//! Among k policies, each one-sided test between two is made at the level α/k. The true best has k − 1 rivals, so the
//! chance that any of them is shown to beat it is below α. With two policies this is the two-sided test of their verdict.

use std::cmp::Reverse;
use std::fmt;

use super::duel::{Duel, Terms};
use super::mean_test::{POWER, grown};
use super::{Criteria, Entrant, Estimate, FEWEST_UNTIED, Goal, Interval, Margin, Scale, Unit};

/// Each policy is tested against this many of the leading ones. One further down would hardly beat what they cannot.
const MOST_CHALLENGERS: usize = 16;

/// What the games show of a policy's chance to be the best. It displays as the word in `ranking.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Every other policy is beaten, or is shown not to be better by more than the experiment's margin.
    Best,
    /// It may be the best.
    Possible,
    /// It is shown not to be the best.
    Beaten,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        ["best", "possible", "beaten"][self as usize]
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Some policies that have all played the same suites.
pub(crate) struct Contest<'a> {
    /// Each policy on each of the suites.
    pub policies: Vec<Vec<Entrant<'a>>>,
    pub criteria: Criteria,
    pub has_independent_suites: bool,
    /// The suites get their games in turns, and a policy stops playing them once it is beaten.
    pub is_knockout: bool,
    /// It is the very contest that made policies leave, so each that has left is beaten.
    pub has_knocked_out: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    /// The leader comes first.
    pub places: Vec<Place>,
    pub unit: Unit,
    /// The leader against its closest rival.
    pub lead: Option<Lead>,
    /// Why there is no winner, if there is none.
    pub hindrance: Option<Hindrance>,
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// Its position among the contest's policies.
    pub policy: usize,
    pub name: String,
    /// From 1. Policies with equal means share a rank.
    pub rank: usize,
    /// Its games on all the suites.
    pub games: u64,
    /// The mean of its means on the suites, which is geometric if the ranking's unit is the ratio.
    pub mean: f64,
    pub status: Status,
}

#[derive(Clone, Debug)]
pub(crate) struct Lead {
    pub rival: String,
    /// The leader's mean over the rival's, or less it, as the ranking's unit has it.
    pub value: f64,
    pub interval: Option<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hindrance {
    /// A policy carries state from one game to the next.
    CarriedState,
    /// The leader has games that were capped, and none that it failed.
    CappedGames,
    FailedGames,
    /// The leader and a rival have tied in every game.
    SameGames,
    /// The differences could be chance. If those seen are real, about so many games of a suite would decide.
    Chance {
        games: Option<u64>,
    },
}

impl Ranking {
    pub fn leader(&self) -> &Place {
        &self.places[0]
    }

    pub fn has_winner(&self) -> bool {
        self.leader().status == Status::Best
    }

    /// The policies that are not beaten, the leader first.
    pub fn unbeaten(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| place.status != Status::Beaten)
    }
}

impl Contest<'_> {
    /// It is `None` unless there are two policies or more, each with a game on every suite.
    pub fn ranking(&self) -> Option<Ranking> {
        self.rank(false)
    }

    /// The ranking that a stopping rule acts on. It waits for more games than `ranking` before it calls anything shown.
    pub fn look(&self) -> Option<Ranking> {
        self.rank(true)
    }

    fn rank(&self, is_look: bool) -> Option<Ranking> {
        let first = self.policies.get(1)?.first()?.own_games()?.scores;
        let goal = first.goal();
        let means: Vec<Vec<f64>> = self.policies.iter().map(|suites| means_of(suites)).collect::<Option<_>>()?;
        let has_ratios = means.iter().flatten().all(|&mean| mean > 0.0)
            && (first.scale() == Scale::Log || !matches!(self.criteria.margin, Some(Margin::Absolute(_))));
        let unit = if has_ratios { Unit::LogRatio } else { Unit::Difference };
        let terms = Terms {
            alpha: self.criteria.alpha() / self.policies.len() as f64,
            unit,
            has_independent_suites: self.has_independent_suites,
            is_in_step: self.is_knockout,
            is_look,
        };
        let mut places = self.places_by_mean(&means, unit, goal);
        self.mark_beaten(&mut places, terms);
        number(&mut places);

        let (leader, others) = places.split_first_mut()?;
        let duel = |rival: &Place| self.duel(leader, rival, terms);
        let is_within_margin = |duel: &Duel| self.criteria.margin.is_some_and(|margin| duel.is_within(margin));
        let rivals = others.iter().filter(|rival| rival.status != Status::Beaten);
        let open = Vec::from_iter(
            rivals.filter_map(|rival| Some((rival, duel(rival)?))).filter(|(_, duel)| !is_within_margin(duel)),
        );
        let hindrance = (!open.is_empty()).then(|| self.hindrance(leader, &open, terms));
        // A rival that left early ranks low, and may still be the nearest.
        let gap = |rival: &Place| {
            duel(rival).and_then(|duel| duel.lead(unit, false)).map_or(f64::INFINITY, |lead| lead.value)
        };
        let nearest = || others.iter().map(|rival| (rival, gap(rival))).min_by(|a, b| a.1.total_cmp(&b.1));
        let closest = open.first().map(|(rival, _)| *rival).or_else(|| Some(nearest()?.0))?;
        let lead = duel(closest).and_then(|duel| self.lead(&duel, closest, goal, unit));
        if open.is_empty() {
            leader.status = Status::Best;
        }
        Some(Ranking { places, unit, lead, hindrance })
    }

    fn duel(&self, policy: &Place, rival: &Place, terms: Terms) -> Option<Duel<'_>> {
        Duel::new(&self.policies[policy.policy], &self.policies[rival.policy], terms)
    }

    /// A policy that left a knockout has a mean of fewer games, so it ranks after those that stayed longer.
    fn places_by_mean(&self, means: &[Vec<f64>], unit: Unit, goal: Goal) -> Vec<Place> {
        let place = |(policy, (suites, means)): (usize, (&Vec<Entrant>, &Vec<f64>))| Place {
            policy,
            name: suites[0].name.to_owned(),
            rank: 0,
            games: suites.iter().map(|entrant| entrant.games()).sum(),
            mean: average(means, unit),
            status: Status::Possible,
        };
        let mut places = Vec::from_iter(self.policies.iter().zip(means).enumerate().map(place));
        places.sort_by(|a, b| goal.loss(a.mean).total_cmp(&goal.loss(b.mean)));
        if self.is_knockout {
            places.sort_by_key(|place| Reverse(place.games));
        }
        places
    }

    /// Marks the policies that are beaten, and puts one that is not in front.
    fn mark_beaten(&self, places: &mut [Place], terms: Terms) {
        let has_left = |place: &Place| self.has_knocked_out && place.games < places[0].games;
        let challengers = Vec::from_iter(places.iter().filter(|place| !has_left(place)).take(MOST_CHALLENGERS));
        let is_beaten = |place: &Place| {
            let mut others = challengers.iter().filter(|other| other.policy != place.policy);
            has_left(place) || others.any(|other| self.duel(other, place, terms).is_some_and(|duel| duel.is_won()))
        };
        let beaten = Vec::from_iter(places.iter().map(is_beaten));
        // Pairs that are compared on different games can beat each other in a circle, and that shows nothing.
        let Some(leader) = beaten.iter().position(|is_beaten| !is_beaten) else { return };
        for (place, _) in places.iter_mut().zip(beaten).filter(|&(_, is_beaten)| is_beaten) {
            place.status = Status::Beaten;
        }
        places[..=leader].rotate_right(1);
    }

    fn lead(&self, duel: &Duel, rival: &Place, goal: Goal, unit: Unit) -> Option<Lead> {
        let excess = duel.lead(unit, false)?.scaled(-goal.loss(1.0));
        let shown = if unit == Unit::LogRatio { excess.exp() } else { excess };
        let has_interval = duel.enough_differ() && excess.variance > Some(0.0) && !self.contradicts_margin(duel, unit);
        let interval = shown.interval(self.criteria.confidence).filter(|_| has_interval);
        Some(Lead { rival: rival.name.clone(), value: shown.value, interval })
    }

    /// The test of the margin is sharper than an interval, which may still reach past a margin that has been shown.
    fn contradicts_margin(&self, duel: &Duel, unit: Unit) -> bool {
        let Some(margin) = self.criteria.margin.filter(|&margin| duel.is_within(margin)) else { return false };
        let reach = match (margin, unit) {
            (Margin::Relative(share), Unit::LogRatio) => share.ln_1p(),
            (Margin::Absolute(amount), Unit::Difference) => amount,
            _ => return false,
        };
        let interval = duel.lead(unit, false).and_then(|lead| lead.interval(self.criteria.confidence));
        interval.is_some_and(|interval| interval.low < -reach)
    }

    /// What keeps the leader from being the best, given the rivals that are still `open`.
    fn hindrance(&self, leader: &Place, open: &[(&Place, Duel)], terms: Terms) -> Hindrance {
        let entrants = &self.policies[leader.policy];
        let carries_state = |place: &Place| self.policies[place.policy][0].carries_state;
        let is_unscored =
            |entrant: &Entrant| entrant.own_games().is_some_and(|own| entrant.side(&own, 0).unscored() > 0);
        if carries_state(leader) || open.iter().any(|(rival, _)| carries_state(rival)) {
            Hindrance::CarriedState
        } else if entrants.iter().any(is_unscored) {
            let has_failed = entrants.iter().any(|entrant| entrant.sheet.failed(entrant.slot) > 0);
            if has_failed { Hindrance::FailedGames } else { Hindrance::CappedGames }
        } else if self.criteria.margin.is_none() && open.iter().any(|(_, duel)| duel.untied() == 0) {
            Hindrance::SameGames
        } else {
            let games: Option<Vec<u64>> = open.iter().map(|(_, duel)| self.games_to_decide(duel, terms)).collect();
            Hindrance::Chance { games: games.and_then(|games| games.into_iter().max()) }
        }
    }

    /// About how many games of a suite would beat the rival or put it within the margin, if the lead seen is the true one.
    fn games_to_decide(&self, duel: &Duel, terms: Terms) -> Option<u64> {
        let growth = |estimate: Estimate| estimate.sequential(true).growth_to_decide(2.0 * terms.alpha, POWER);
        let to_untie = 2.0 * FEWEST_UNTIED as f64 / duel.untied() as f64;
        let leads = duel.leads(terms.unit).filter(|lead| lead.value > 0.0);
        let to_beat = leads.filter_map(growth).map(|growth| growth.max(to_untie));
        let rooms = self.criteria.margin.into_iter().flat_map(|margin| duel.room_within(margin));
        let to_be_within = rooms.filter(|(room, _)| room.value > 0.0).filter_map(|(room, _)| growth(room));
        to_beat.chain(to_be_within).reduce(f64::min).map(|growth| grown(duel.games(), growth.max(1.5)))
    }
}

/// A policy's mean on each suite, with the luck taken out where it was measured.
fn means_of(suites: &[Entrant]) -> Option<Vec<f64>> {
    let mean = |entrant: &Entrant| {
        let own = entrant.own_games()?;
        let side = entrant.side(&own, 0);
        Some(side.adjusted_mean().unwrap_or_else(|| side.plain_mean()).value)
    };
    suites.iter().map(mean).collect()
}

fn average(means: &[f64], unit: Unit) -> f64 {
    let count = means.len() as f64;
    match (means, unit) {
        ([only], _) => *only,
        (_, Unit::Difference) => means.iter().sum::<f64>() / count,
        (_, Unit::LogRatio) => (means.iter().map(|mean| mean.ln()).sum::<f64>() / count).exp(),
    }
}

fn number(places: &mut [Place]) {
    let mut rank = 1;
    for equals in places.chunk_by_mut(|a, b| (a.mean, a.games) == (b.mean, b.games)) {
        for place in &mut *equals {
            place.rank = rank;
        }
        rank += equals.len();
    }
}
