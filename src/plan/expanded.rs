//! An experiment with its sweeps expanded and its defaults filled in. The manifest stores it whole.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::luck_method::LuckMethod;
use super::names::{self, Names};
use super::{
    MAX_GAMES, MAX_PAIRINGS, MAX_QUERIES, Material, PolicyId, PolicySpec, Question, Scoring, Seeder, Seeds, Slot,
    Suite, SuiteId,
};
use crate::base::error::{Error, Result};
use crate::base::text::{grouped, quoted, suggest};
use crate::maze::{Boards, Dealer};
use crate::policy::Registry;
use crate::stats::{Criteria, Entrant, Scoresheet};
use crate::stats::{Goal, Scale};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub seed: u64,
    pub max_queries: u64,
    /// The name of one of the policies.
    pub baseline: String,
    pub confidence: f64,
    pub luck: bool,
    /// It is chosen when the experiment is read. A manifest stores it beside the plan.
    #[serde(skip)]
    pub luck_method: LuckMethod,
    pub keep_games: bool,
    /// It is set if the policies are seeded programs, and not players of the maze.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<Scoring>,
    #[serde(flatten)]
    pub question: Question,
    /// The number of games was chosen after a look at the first ones, which only sequential statistics allow.
    #[serde(default, rename = "second_look", skip_serializing_if = "std::ops::Not::not")]
    pub is_second_look: bool,
    pub suites: Vec<Suite>,
    pub policies: Vec<PolicySpec>,
}

impl Plan {
    /// Refuses an experiment of seeded programs, for a job that needs boards.
    pub fn require_maze(&self) -> Result<()> {
        if self.is_maze() {
            return Ok(());
        }
        Err(Error::input("this is only for the maze, and the experiment is of seeded programs"))
    }

    /// Whether its scores were imported, so that no game can be played.
    pub fn is_imported(&self) -> bool {
        self.suites.iter().any(|suite| matches!(suite.seeds(), Some(Seeds::Imported(_))))
    }

    pub fn is_maze(&self) -> bool {
        self.scoring.is_none()
    }

    /// The scoring of a plan that is known to be of seeded programs.
    pub fn program_scoring(&self) -> Scoring {
        self.scoring.expect("the plan is not of the maze")
    }

    pub fn goal(&self) -> Goal {
        self.scoring.map_or(Goal::Min, |scoring| scoring.goal)
    }

    pub fn scale(&self) -> Scale {
        self.scoring.map_or(Scale::Linear, |scoring| scoring.scale)
    }

    /// These suites and policies with the default settings. The first policy is the baseline.
    pub fn new(suites: Vec<Suite>, policies: Vec<PolicySpec>) -> Self {
        Self {
            seed: 0,
            max_queries: 1_000_000,
            baseline: policies[0].name.clone(),
            confidence: 0.95,
            luck: false,
            luck_method: LuckMethod::default(),
            keep_games: true,
            scoring: None,
            question: Question::default(),
            is_second_look: false,
            suites,
            policies,
        }
    }

    /// One policy on one suite, for a caller that brings the policy's factory itself.
    pub fn single(policy: &str, boards: Boards, seed: u64, games: u64, max_queries: u64) -> Self {
        let suite = Suite::new("boards", Material::Boards(boards), games);
        let policy = PolicySpec { name: policy.to_owned(), ..PolicySpec::default() };
        Self { seed, max_queries, keep_games: false, ..Self::new(vec![suite], vec![policy]) }
    }

    pub fn suite_ids(&self) -> impl DoubleEndedIterator<Item = SuiteId> + Clone + use<> {
        (0..self.suites.len()).map(SuiteId)
    }

    pub fn policy_ids(&self) -> impl DoubleEndedIterator<Item = PolicyId> + Clone + use<> {
        (0..self.policies.len()).map(PolicyId)
    }

    pub fn dealer(&self, suite: SuiteId) -> Dealer {
        let suite = &self.suites[suite];
        Dealer::new(self.seed, suite.boards().clone(), suite.repeats)
    }

    /// The seeds and the inputs of a suite of seeded programs.
    pub fn seeder(&self, suite: SuiteId) -> Seeder {
        let suite = &self.suites[suite];
        Seeder::new(self.seed, suite.seeds().unwrap_or(&Seeds::Drawn), suite.repeats)
    }

    /// The policies that play a suite, by slot.
    pub fn players(&self, suite: SuiteId) -> Vec<PolicyId> {
        self.policy_ids().filter(|&policy| self.policies[policy].plays(&self.suites[suite])).collect()
    }

    /// The slot and the id of each policy that plays a suite.
    pub fn slots(&self, suite: SuiteId) -> impl Iterator<Item = (Slot, PolicyId)> + use<> {
        (0..).map(Slot).zip(self.players(suite))
    }

    pub fn baseline_in(&self, suite: SuiteId) -> Option<Slot> {
        self.slots(suite).find(|&(_, policy)| self.policies[policy].name == self.baseline).map(|(slot, _)| slot)
    }

    /// How many rows `comparisons.csv` has once every suite has games.
    pub fn comparisons(&self) -> usize {
        self.suite_ids()
            .filter(|&suite| self.baseline_in(suite).is_some())
            .map(|suite| self.players(suite).len() - 1)
            .sum()
    }

    /// Forgets what belongs to stored games, and not to the experiment. It comes back with any games that are kept.
    pub fn forget_history(&mut self) {
        self.is_second_look = false;
        for policy in &mut self.policies {
            policy.carries_state = false;
            policy.is_erratic = false;
        }
    }

    /// A policy's games, which are in this `slot` of the sheet.
    pub fn entrant<'a>(&'a self, policy: PolicyId, sheet: &'a dyn Scoresheet, slot: usize) -> Entrant<'a> {
        let PolicySpec { name, carries_state, .. } = &self.policies[policy];
        Entrant {
            name,
            sheet,
            slot,
            is_sequential: self.is_sequential(),
            cap_is_score: self.question.cap_is_score,
            carries_state: *carries_state,
        }
    }

    pub fn criteria(&self) -> Criteria {
        let is_sequential = self.is_sequential();
        Criteria {
            confidence: self.confidence,
            margin: self.question.margin(),
            is_sequential,
            cap_is_score: self.question.cap_is_score,
            has_luck: self.luck,
        }
    }

    /// Whether no two suites have the same random draws.
    pub fn has_independent_suites(&self) -> bool {
        HashSet::<String>::from_iter(self.suites.iter().map(Suite::draws)).len() == self.suites.len()
    }

    /// The default cap where an agent plays. Most deterministic agents loop in some games, and a call for each of a
    /// million queries takes too long. `random` needs more than this in under one game of 1,000 on the standard suites.
    pub fn cap_for_agents(&self) -> u64 {
        let largest = self.suites.iter().flat_map(|suite| suite.boards().sizes()).max().unwrap_or(1);
        self.question.within.iter().copied().fold(2000 * largest as u64, u64::max)
    }

    pub fn has_bot(&self) -> bool {
        self.policies.iter().any(|policy| policy.bot.is_some())
    }

    /// The revision of the method that measures its luck.
    pub fn luck_revision(&self) -> Option<u32> {
        self.luck.then_some(self.luck_method.revision())
    }

    /// Gives a stored plan the parameters that built-in kinds have gained since. Their defaults play the same games.
    pub fn add_new_parameters(&mut self) {
        let registry = Registry::built_in();
        for policy in self.policies.iter_mut().filter(|policy| !policy.is_function) {
            let kind = registry.find(&policy.kind).ok().filter(|kind| kind.revision == policy.revision);
            for parameter in kind.into_iter().flat_map(|kind| &kind.parameters) {
                if !policy.parameters.contains_key(&parameter.key) {
                    policy.parameters.insert(parameter.key.clone(), parameter.default.clone());
                    policy.defaulted.insert(parameter.key.clone());
                }
            }
        }
    }

    /// The same suites and settings with one policy, which plays them all.
    pub fn with_only(&self, policy: &PolicySpec) -> Self {
        Self {
            baseline: policy.name.clone(),
            question: Question::default(),
            suites: self.suites.clone(),
            policies: vec![PolicySpec { suites: None, ..policy.clone() }],
            ..*self
        }
    }

    /// One of its suites with these policies, for the sake of an empty tally. They may be of several plans, and so are
    /// named by their slots.
    pub fn with_suite_and_policies(&self, suite: SuiteId, policies: Vec<&PolicySpec>, baseline: Option<Slot>) -> Self {
        let named = |(slot, &policy): (usize, &&PolicySpec)| PolicySpec {
            name: slot.to_string(),
            suites: None,
            ..policy.clone()
        };
        Self {
            baseline: baseline.map(|slot| slot.0.to_string()).unwrap_or_default(),
            question: self.question.clone(),
            suites: vec![self.suites[suite].clone()],
            policies: policies.iter().enumerate().map(named).collect(),
            ..*self
        }
    }

    /// Each suite with each policy that plays it.
    pub fn pairings(&self) -> Vec<(SuiteId, PolicyId)> {
        self.suite_ids().flat_map(|suite| self.players(suite).into_iter().map(move |policy| (suite, policy))).collect()
    }

    /// Whether a suite here and a suite of another plan have the same boards and dice, game for game.
    pub fn same_games(&self, suite: SuiteId, other: &Self, other_suite: SuiteId) -> bool {
        self.seed == other.seed && self.suites[suite].deals_like(&other.suites[other_suite])
    }

    pub fn find_suite(&self, name: &str) -> Result<SuiteId> {
        find("suite", name, self.suites.iter().map(|suite| suite.name.as_str()).collect()).map(SuiteId)
    }

    pub fn find_policy(&self, name: &str) -> Result<PolicyId> {
        find("policy", name, self.policies.iter().map(|policy| policy.name.as_str()).collect()).map(PolicyId)
    }

    /// Renames policies by labels of the form `OLD=NEW`. Naming a sweep renames all its policies.
    pub fn labelled(&self, labels: &[String]) -> Result<Self> {
        let known = Vec::from_iter(self.policies.iter().flat_map(|policy| [policy.name.as_str(), &policy.family]));
        let mut plan = self.clone();
        for label in labels {
            let refuse = |problem: String| Error::input(problem).within(format!("--label {}", quoted(label)));
            // Either side may have a `=` of its own.
            let mut splits = label.match_indices('=').map(|(at, _)| (label[..at].trim(), label[at + 1..].trim()));
            let Some((old, new)) = splits.find_map(|(old, new)| Some((known[names::find(old, &known)?], new))) else {
                let (old, _) = label.rsplit_once('=').ok_or_else(|| refuse("write OLD=NEW".to_owned()))?;
                return Err(refuse(self.find_policy(old).map_or_else(|error| error.to_string(), |_| String::new())));
            };
            Names::default().take(new).map_err(refuse)?;
            for (policy, stored) in plan.policies.iter_mut().zip(&self.policies) {
                if stored.name == old {
                    policy.name = new.to_owned();
                } else if stored.family == old && policy.name == stored.name {
                    policy.name = stored.name.replacen(old, new, 1);
                }
                if stored.family == old {
                    policy.family = new.to_owned();
                }
            }
        }
        let mut taken = HashSet::new();
        if let Some(twin) = plan.policies.iter().find(|policy| !taken.insert(&policy.name)) {
            return Err(Error::input(format!(
                "two policies would be called {}; label one otherwise",
                quoted(&twin.name)
            )));
        }
        plan.baseline = plan.policies[self.find_policy(&self.baseline)?].name.clone();
        Ok(plan)
    }

    /// Puts the names of a policy and a suite in front of an error.
    pub fn blame(&self, suite: SuiteId, policy: PolicyId, error: Error) -> Error {
        let [policy, suite] = [&self.policies[policy].name, &self.suites[suite].name].map(|name| quoted(name));
        error.within(format!("policy {policy} on suite {suite}"))
    }

    /// Checks the limits that the rest of the lab relies on. A plan from a manifest may be damaged and break them.
    pub fn check(&self) -> std::result::Result<(), String> {
        let require = |holds: bool, problem: &str| if holds { Ok(()) } else { Err(problem.to_owned()) };
        let count = |what: &str, count: u64, limit: u64| {
            if (1..=limit).contains(&count) {
                Ok(())
            } else {
                Err(format!("{what} is {count}, and must be from 1 to the limit of {}", grouped(limit)))
            }
        };
        count("suites × policies", self.suites.len() as u64 * self.policies.len() as u64, MAX_PAIRINGS as u64)?;
        count("`max_queries`", self.max_queries, MAX_QUERIES)?;
        require(self.confidence > 0.0 && self.confidence < 1.0, "`confidence` is out of range")?;
        let has_baseline = self.policies.iter().any(|policy| policy.name == self.baseline);
        require(has_baseline, "the baseline is none of the policies")?;
        let (mut suite_names, mut policy_names) = (Names::default(), Names::default());
        self.policies.iter().try_for_each(|policy| policy_names.take(&policy.name))?;
        for (index, suite) in self.suites.iter().enumerate() {
            suite_names.take(&suite.name)?;
            require(suite.seeds().is_none() == self.is_maze(), "a suite is of another task")?;
            count("a suite's `games`", suite.games, suite.limit().min(suite.most_games().unwrap_or(u64::MAX)))?;
            count("a suite's `repeats`", suite.repeats, MAX_GAMES)?;
            require(suite.goal() <= suite.games, "a suite stopped after its `games`")?;
            require(!self.players(SuiteId(index)).is_empty(), "a suite has no policy")?;
        }
        self.check_question(false).map_err(|(_, problem)| problem)?;
        let fits_task =
            |policy: &PolicySpec| policy.bot.as_ref().is_none_or(|bot| bot.reading.is_none() == self.is_maze());
        require(self.policies.iter().all(fits_task), "a policy is of another task")?;
        require(self.scoring.is_none_or(Scoring::is_sound), "`failure_score` is out of range")?;
        let mut bots = self.policies.iter().filter_map(|policy| policy.bot.as_ref());
        require(bots.all(super::BotSpec::is_sound), "a bot's `command` is empty, or its `timeout` out of range")
    }
}

fn find(what: &str, name: &str, known: Vec<&str>) -> Result<usize> {
    let unknown = || Error::input(format!("there is no {what} {}; {}", quoted(name), suggest(name, &known)));
    names::find(name, &known).ok_or_else(unknown)
}
