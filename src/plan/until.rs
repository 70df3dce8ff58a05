//! What `until` means for a plan: when the stopping rule looks, and what it asks of the experiment.

use super::{Plan, Question, SuiteId};
use crate::base::text::quoted;
use crate::stats::{self, Contest, Look, MOST_PAIRED, MOST_RACED, Scale, Scoresheet, StoppingRule, Until};

impl Plan {
    /// Whether policies stop playing once they are beaten.
    pub fn is_knockout(&self) -> bool {
        self.question.until == Some(Until::Best)
    }

    /// Whether a policy may lack games of a suite that another has.
    pub fn may_skip_games(&self) -> bool {
        self.is_knockout() || self.is_imported()
    }

    /// Whether the number of games depends on their results. A knockout that ends before its first look cannot.
    pub fn is_sequential(&self) -> bool {
        let has_look = |suite: SuiteId| self.suites[suite].games >= self.next_look(suite, 0);
        let may_stop = if self.is_knockout() { self.suite_ids().any(has_look) } else { self.question.until.is_some() };
        may_stop || self.is_second_look
    }

    /// The most policies of a suite whose tally keeps every pair.
    pub fn most_paired(&self) -> usize {
        if self.is_knockout() { MOST_RACED } else { MOST_PAIRED }
    }

    /// A suite's number of games at each look of the stopping rule.
    pub fn looks(&self, suite: SuiteId) -> impl Iterator<Item = u64> + use<> {
        let suite = &self.suites[suite];
        let unit = if suite.population().is_none() { suite.repeats } else { 1 };
        stats::looks(unit, suite.round())
    }

    /// The number of games at which the stopping rule is next applied, once a suite has `games`. Without `until` it is
    /// `u64::MAX`.
    pub fn next_look(&self, suite: SuiteId, games: u64) -> u64 {
        let next = self.question.until.and_then(|_| self.looks(suite).find(|&look| look > games));
        next.unwrap_or(u64::MAX)
    }

    /// How many looks come before a game of a knockout, whose suites all play one round before any plays the next.
    /// Other experiments play suite by suite, in a single round.
    pub fn round_of(&self, suite: SuiteId, game: u64) -> usize {
        if self.is_knockout() { self.looks(suite).take_while(|&look| look <= game).count() } else { 0 }
    }

    /// Applies the rule of `decided` or `precise` to a suite's games, if it is due at their number.
    pub fn look(&self, suite: SuiteId, sheet: &dyn Scoresheet) -> Option<Look> {
        let until = self.question.until?;
        if self.next_look(suite, sheet.games().checked_sub(1)?) != sheet.games() {
            return None;
        }
        let entrants = Vec::from_iter(self.slots(suite).map(|(slot, policy)| self.entrant(policy, sheet, slot.0)));
        let rule = StoppingRule::new(until, self.criteria(), self.comparisons());
        rule.look(&entrants, self.baseline_in(suite).map(|slot| slot.0))
    }

    /// The contest over all suites, given the games of each, between the policies that play them all.
    pub fn contest<'a>(&'a self, sheets: &[&'a dyn Scoresheet]) -> Contest<'a> {
        let players = Vec::from_iter(self.suite_ids().map(|suite| self.players(suite)));
        let entrants = |policy| {
            let entrant = |(players, &sheet): (&Vec<_>, _)| {
                Some(self.entrant(policy, sheet, players.binary_search(&policy).ok()?))
            };
            players.iter().zip(sheets).map(entrant).collect()
        };
        Contest {
            policies: self.policy_ids().filter_map(entrants).collect(),
            criteria: self.criteria(),
            has_independent_suites: self.has_independent_suites(),
            is_knockout: self.is_knockout(),
            has_knocked_out: self.is_knockout(),
        }
    }

    /// Checks that a question can be asked of its games. It fails with the key at fault, and the problem with its remedy.
    pub fn admit(&self, question: &Question) -> Result<(), (&'static str, String)> {
        if !self.is_maze() && !question.within.is_empty() {
            return Err(("within", "`within` is only for the maze; leave it out".to_owned()));
        }
        if self.scale() == Scale::Log && question.absolute_margin.is_some() {
            return Err(("absolute_margin", "a log scale compares ratios; set a `margin` in its place".to_owned()));
        }
        question.check(self.max_queries)
    }

    /// Checks its own question as `admit` does, and that its policies can answer it. `brings_rival` says that the caller adds a policy
    /// to compare with, as tuning does.
    pub fn check_question(&self, brings_rival: bool) -> Result<(), (&'static str, String)> {
        self.admit(&self.question)?;
        let problem = match self.question.until {
            Some(_) if self.is_imported() => "imported scores have no games to play; leave `until` out".to_owned(),
            _ if brings_rival => return Ok(()),
            Some(Until::Decided) if self.comparisons() == 0 => {
                "no policy meets the baseline, so there is nothing to decide; add one, or play until `precise`"
                    .to_owned()
            }
            Some(Until::Best) if self.policies.len() < 2 => {
                "one policy alone has no rival to be better than; add one, or play until `precise`".to_owned()
            }
            Some(Until::Best) if self.policies.len() > MOST_RACED => format!(
                "at most {MOST_RACED} policies can play until `best`; sweep fewer values, or search them with `lab tune`"
            ),
            Some(Until::Best) => {
                let Some(partial) =
                    self.policies.iter().find(|policy| !self.suites.iter().all(|suite| policy.plays(suite)))
                else {
                    return Ok(());
                };
                format!(
                    "the best is found over all suites, and policy {} plays only some; \
                     leave out its `suites`, or play until `decided`",
                    quoted(&partial.name)
                )
            }
            _ => return Ok(()),
        };
        Err(("until", problem))
    }
}
