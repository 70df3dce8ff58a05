//! A stored run, seen from the experiment that takes its games.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::base::outcome::Outcome;
use crate::engine::Timed;
use crate::plan::diff::{self, PlanMapping};
use crate::plan::{GameSet, Plan, PolicyId, Slot, SuiteId};
use crate::run::folder::{Manifest, StoredRun};
use crate::run::{GameResult, Ruling, Tallying, Task, UNKNOWN_TIME};
use crate::stats::Scoresheet;

/// Where a source of games comes from. An earlier variant takes precedence over a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The folder's run, or one of its snapshots.
    Own,
    Reused,
    /// The shard with this number.
    Shard(u64),
}

/// A stored run that offers its games to an experiment.
pub(crate) struct Donor<T: Task> {
    pub run: StoredRun<T>,
    /// For each policy of the experiment, the stored policy whose games it may take.
    pub policies: Vec<Option<PolicyId>>,
    /// The run's policies whose failed games are not taken, since the edit that followed may have mended them.
    without_failures: BTreeSet<PolicyId>,
}

impl<T: Task> Donor<T> {
    pub fn new(run: StoredRun<T>, policies: Vec<Option<PolicyId>>) -> Self {
        Self { run, policies, without_failures: BTreeSet::new() }
    }

    /// Offers each policy the games of its counterpart.
    pub fn matching(plan: &Plan, run: StoredRun<T>) -> Self {
        let policies = PlanMapping::between(plan, run.plan()).policies;
        Self::new(run, policies)
    }

    /// Whether it has the plan's seed, and games that some policy may take.
    pub fn offers_games_to(&self, plan: &Plan) -> bool {
        self.run.plan().seed == plan.seed && self.policies.iter().any(Option::is_some)
    }

    /// Offers a policy only what the rule for stored games allows it.
    pub fn follow(&mut self, policy: PolicyId, ruling: &Ruling) {
        match ruling {
            Ruling::Unchanged => {}
            Ruling::Erratic => {
                if let Some(stored) = self.policies[policy] {
                    self.run.manifest.experiment.policies[stored].is_erratic = true;
                }
            }
            Ruling::PlaysAlike => self.without_failures.extend(self.policies[policy]),
            Ruling::Refused { .. } => self.policies[policy] = None,
        }
    }
}

/// A donor whose suites and slots have been matched with those of the experiment.
pub(crate) struct Source<T: Task> {
    pub origin: Origin,
    pub run: StoredRun<T>,
    /// For each policy of the experiment, the stored policy whose games it may take.
    pub policies: Vec<Option<PolicyId>>,
    /// For each suite of the experiment, where the run has games for it, if it has any.
    pub(super) suites: Vec<Option<SuiteLink>>,
    /// The experiment's `max_queries`, if the run was played with a different one.
    new_cap: Option<u64>,
    wants_luck: bool,
}

/// Where the stored run has a suite's games.
pub(super) struct SuiteLink {
    pub suite: SuiteId,
    pub games: GameSet,
    /// By stored slot, how many games the policy has fewer, as it left early.
    pub skipped: Vec<u64>,
    /// For each slot of the experiment, the stored one.
    pub slots: Vec<Option<Slot>>,
    /// By stored slot. Only the total time is stored, so a game's time is estimated as this times (its steps + 1).
    seconds_a_step: Vec<Option<f64>>,
    /// By stored slot, whether failed games are taken.
    gives_failures: Vec<bool>,
}

impl<T: Task> Source<T> {
    pub(super) fn new(origin: Origin, donor: Donor<T>, manifest: &Manifest) -> Self {
        let Donor { run, policies, without_failures } = donor;
        let plan = &manifest.experiment;
        let old = run.plan();
        let mapping = PlanMapping { policies, ..PlanMapping::between(plan, old) };
        let fits = incompatibility(&run, manifest).is_none();
        let new_cap = (plan.max_queries != old.max_queries).then_some(plan.max_queries);
        // Under another cap only the wins that fit can be copied. That is harmless for a policy that repeats itself.
        // A bot may not, and would get a second try at just its bad games.
        let may_copy = |policy: PolicyId| new_cap.is_none() || plan.policies[policy].bot.is_none();
        let link = |new_suite: SuiteId| {
            let (suite, slots) = if fits { mapping.slots(plan, old, new_suite)? } else { return None };
            let slots = Vec::from_iter(
                plan.players(new_suite)
                    .into_iter()
                    .zip(slots)
                    .map(|(policy, slot)| if may_copy(policy) { slot } else { None }),
            );
            slots.iter().any(Option::is_some).then(|| SuiteLink {
                suite,
                games: run.games(suite),
                skipped: old
                    .slots(suite)
                    .map(|(slot, _)| run.tally(suite).games() - run.tally(suite).games_of(slot.0))
                    .collect(),
                slots,
                seconds_a_step: old.slots(suite).map(|(slot, _)| run.tally(suite).seconds_a_step(slot.0)).collect(),
                gives_failures: old.slots(suite).map(|(_, policy)| !without_failures.contains(&policy)).collect(),
            })
        };
        let suites = plan.suite_ids().map(link).collect();
        Self { origin, run, policies: mapping.policies, suites, new_cap, wants_luck: plan.luck }
    }

    pub fn gives_games(&self) -> bool {
        self.suites.iter().any(Option::is_some)
    }

    pub(super) fn why_no_games(&self, manifest: &Manifest) -> Option<&'static str> {
        (!self.gives_games()).then(|| {
            incompatibility(&self.run, manifest)
                .unwrap_or("it has none of these policies on the same suites and limits")
        })
    }

    /// The link to a suite and the stored slot, if it has games of the policy in this slot.
    pub(super) fn stored(&self, suite: SuiteId, slot: Slot) -> Option<(&SuiteLink, Slot)> {
        self.suites[suite].as_ref().and_then(|link| Some((link, link.slots[slot]?)))
    }

    /// Its tally in the experiment's slots, if it has every policy and pairs them with the baseline.
    pub(super) fn whole_tally(&self, manifest: &Manifest, suite: SuiteId) -> Option<T::Tally> {
        let link = self.suites[suite].as_ref()?;
        if !diff::knocks_out_alike(&manifest.experiment, self.run.plan()) && self.run.has_leavers() {
            return None;
        }
        let slots: Option<Vec<usize>> = link.slots.iter().map(|slot| Some(slot.as_ref()?.0)).collect();
        let tally = self.run.tally(link.suite).select(&slots?);
        manifest.experiment.baseline_in(suite).is_none_or(|baseline| tally.has_pairs_with(baseline.0)).then_some(tally)
    }

    /// Its early results, by index and the experiment's slot.
    pub(super) fn early(&self, suite: SuiteId) -> impl Iterator<Item = ((u64, Slot), Timed<T::Result>)> {
        self.suites[suite].iter().flat_map(|link| {
            self.run.checkpoint.suites[link.suite].early.iter().filter_map(|(&(index, stored), result)| {
                Some(((index, Slot(link.slots.iter().position(|&slot| slot == Some(stored))?)), result.clone()))
            })
        })
    }

    pub(super) fn slowest(&self, suite: SuiteId, slot: Slot) -> Option<Duration> {
        let (link, stored) = self.stored(suite, slot)?;
        self.run.checkpoint.suites[link.suite].slowest_of(stored)
    }

    /// How many of one slot's first games it is certain to give.
    pub(super) fn sure_games(&self, manifest: &Manifest, suite: SuiteId, slot: Slot, retry_failed: bool) -> u64 {
        if self.new_cap.is_some() {
            return 0;
        }
        let Some((link, stored)) = self.stored(suite, slot) else { return 0 };
        let failed =
            if retry_failed || !link.gives_failures[stored] { self.run.tally(link.suite).failed(stored.0) } else { 0 };
        link.games
            .prefix_of(manifest.share())
            .saturating_sub(link.skipped[stored])
            .min(manifest.games(suite))
            .saturating_sub(failed)
    }

    /// A stored result as the experiment takes it, unless its game would now end otherwise.
    pub(super) fn carry_over(&self, link: &SuiteLink, stored: Slot, result: &T::Result) -> Option<Timed<T::Result>> {
        let fits_cap = self.new_cap.is_none_or(|cap| result.outcome() == Outcome::Won && result.steps() <= cap);
        if !fits_cap || (result.outcome().is_failure() && !link.gives_failures[stored]) {
            return None;
        }
        let time = link.seconds_a_step[stored]
            .and_then(|each| Duration::try_from_secs_f64(each * (result.steps() + 1) as f64).ok());
        let result = if self.wants_luck { result.clone() } else { result.clone().without_luck() };
        Some((result, time.unwrap_or(UNKNOWN_TIME)))
    }
}

/// Why none of the run's games can be used, whatever its suites and policies are.
fn incompatibility<T: Task>(run: &StoredRun<T>, manifest: &Manifest) -> Option<&'static str> {
    if run.plan().seed != manifest.experiment.seed {
        Some("its seed is different")
    } else if run.plan().scale() != manifest.experiment.scale() {
        Some("its `scale` is different, and so are the scores that count as failures")
    } else if manifest.luck.is_some() && run.manifest.luck.is_none() {
        Some("it did not measure luck")
    } else if manifest.luck.is_some() && manifest.luck_revision() != run.manifest.luck_revision() {
        Some("it measured luck by another method")
    } else {
        None
    }
}
