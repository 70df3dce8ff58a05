//! A stored run, seen from the experiment that takes its games.

use std::time::Duration;

use crate::base::outcome::Outcome;
use crate::engine::Timed;
use crate::maze::Played;
use crate::maze_task::{Tally, UNKNOWN_TIME};
use crate::plan::diff::PlanMapping;
use crate::plan::{GameSet, PolicyId, Slot, SuiteId};
use crate::store::{Manifest, StoredRun};

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The folder's run, or one of its snapshots.
    Own,
    Reused,
    /// By its number.
    Shard(u64),
}

pub(crate) struct Source {
    pub origin: Origin,
    pub run: StoredRun,
    /// For each suite of the experiment.
    pub(super) suites: Vec<Option<SuiteLink>>,
    /// The experiment's, where the run had another.
    new_cap: Option<u64>,
    wants_luck: bool,
}

/// Where the stored run has a suite's games.
pub(super) struct SuiteLink {
    pub suite: SuiteId,
    pub games: GameSet,
    /// For each slot of the experiment, the stored one.
    pub slots: Vec<Option<Slot>>,
    /// By stored slot. Time is stored for all games together, so each gets a share for each query and one for its start.
    seconds_a_step: Vec<Option<f64>>,
}

impl Source {
    pub(super) fn new(origin: Origin, run: StoredRun, manifest: &Manifest) -> Self {
        let (plan, old) = (&manifest.experiment, run.plan());
        let (mapping, fits) = (PlanMapping::between(plan, old), misfit(&run, manifest).is_none());
        let new_cap = (plan.max_queries != old.max_queries).then_some(plan.max_queries);
        // Under another cap only the wins that fit can be copied. That is harmless for a policy that repeats itself.
        // A bot may not, and would get a second try at just its bad games.
        let may_copy = |policy: PolicyId| new_cap.is_none() || plan.policies[policy].bot.is_none();
        let link = |new_suite: SuiteId| {
            let (suite, slots) = mapping.slots(plan, old, new_suite).filter(|_| fits)?;
            let slots = Vec::from_iter(
                plan.players(new_suite).into_iter().zip(slots).map(|(policy, slot)| slot.filter(|_| may_copy(policy))),
            );
            let tally = run.tally(suite);
            let seconds_a_step = Vec::from_iter(tally.policies().iter().map(|policy| {
                Some(policy.time()?.as_secs_f64() / (policy.queries() + u128::from(tally.games())).max(1) as f64)
            }));
            slots.iter().any(Option::is_some).then(|| SuiteLink {
                suite,
                games: run.games(suite),
                slots,
                seconds_a_step,
            })
        };
        let suites = plan.suite_ids().map(link).collect();
        Self { origin, run, suites, new_cap, wants_luck: plan.luck }
    }

    pub fn gives_games(&self) -> bool {
        self.suites.iter().any(Option::is_some)
    }

    pub(super) fn why_useless(&self, manifest: &Manifest) -> Option<&'static str> {
        (!self.gives_games()).then(|| {
            misfit(&self.run, manifest).unwrap_or("it has none of these policies on the same boards and limits")
        })
    }

    /// The link to a suite and the stored slot, if it has games of the policy in this slot.
    pub(super) fn stored(&self, suite: SuiteId, slot: Slot) -> Option<(&SuiteLink, Slot)> {
        self.suites[suite].as_ref().and_then(|link| Some((link, link.slots[slot]?)))
    }

    /// Its tally in the experiment's slots, if it has every policy and pairs them with the baseline.
    pub(super) fn whole_tally(&self, manifest: &Manifest, suite: SuiteId) -> Option<Tally> {
        let link = self.suites[suite].as_ref()?;
        let slots: Option<Vec<usize>> = link.slots.iter().map(|slot| Some(slot.as_ref()?.0)).collect();
        let tally = self.run.tally(link.suite).select(&slots?);
        manifest.experiment.baseline_in(suite).is_none_or(|baseline| tally.has_pairs_with(baseline.0)).then_some(tally)
    }

    /// Its early results, by index and the experiment's slot.
    pub(super) fn early(&self, suite: SuiteId) -> impl Iterator<Item = ((u64, Slot), Timed)> {
        self.suites[suite].iter().flat_map(|link| {
            self.run.checkpoint.suites[link.suite].early.iter().filter_map(|(&(index, stored), &result)| {
                Some(((index, Slot(link.slots.iter().position(|&slot| slot == Some(stored))?)), result))
            })
        })
    }

    /// How many of one slot's first games it is certain to give.
    pub(super) fn sure_games(&self, manifest: &Manifest, suite: SuiteId, slot: Slot, retry_failed: bool) -> u64 {
        let Some((link, stored)) = self.stored(suite, slot).filter(|_| self.new_cap.is_none()) else { return 0 };
        let failed = if retry_failed { self.run.tally(link.suite).policy(stored.0).failed() } else { 0 };
        link.games.prefix_of(manifest.share()).min(manifest.games(suite)).saturating_sub(failed)
    }

    /// A stored result as the experiment takes it, unless its game would now end otherwise.
    pub(super) fn carry_over(&self, link: &SuiteLink, stored: Slot, played: Played) -> Option<Timed> {
        let holds = self.new_cap.is_none_or(|cap| played.outcome == Outcome::Won && played.queries() <= cap);
        let time = link.seconds_a_step[stored]
            .and_then(|each| Duration::try_from_secs_f64(each * (played.queries() + 1) as f64).ok());
        holds
            .then(|| (Played { luck: played.luck.filter(|_| self.wants_luck), ..played }, time.unwrap_or(UNKNOWN_TIME)))
    }
}

fn misfit(run: &StoredRun, manifest: &Manifest) -> Option<&'static str> {
    if run.plan().seed != manifest.experiment.seed {
        Some("its seed is different")
    } else if manifest.luck.is_some() && manifest.luck_revision() != run.manifest.luck_revision() {
        Some("it did not measure luck, or not in this way")
    } else {
        None
    }
}
