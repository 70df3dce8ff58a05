//! The policies that have games to play, checked and made ready.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::luck::LuckValues;
use crate::policy::{PolicyFactory, Registry, external};

/// A player may own large tables, so a thread keeps no more than this many.
pub(super) const MOST_PLAYERS: usize = 64;

pub(crate) struct PreparedPolicies {
    /// By policy. One whose games are all stored is not needed, and may be of a revision that this release lacks.
    factories: Vec<Option<Arc<dyn PolicyFactory>>>,
    /// Who has been admitted to what.
    pairs: Vec<(SuiteId, PolicyId)>,
    luck: LuckValues,
}

impl PreparedPolicies {
    pub fn none(plan: &Plan, luck: LuckValues) -> Self {
        Self { factories: vec![None; plan.policies.len()], pairs: Vec::new(), luck }
    }

    /// Admits every policy to each of its suites.
    pub fn all(plan: &Plan, registry: &Registry) -> Result<Self> {
        let mut policies = Self::none(plan, LuckValues::default());
        for suite in plan.suite_ids() {
            plan.players(suite).into_iter().try_for_each(|policy| policies.admit(plan, suite, policy, registry))?;
        }
        Ok(policies)
    }

    /// Another plan's policies, from their factories. They share what has been solved to measure luck.
    pub fn others(&self, plan: &Plan, factories: impl Iterator<Item = Arc<dyn PolicyFactory>>) -> Self {
        let mut others = Self::none(plan, self.luck.clone());
        plan.policy_ids().zip(factories).for_each(|(policy, factory)| others.set(plan, policy, factory));
        others
    }

    /// Refuses, at once, a policy that could not play the suite.
    pub fn admit(&mut self, plan: &Plan, suite: SuiteId, policy: PolicyId, registry: &Registry) -> Result<()> {
        if self.factories[policy].is_none() {
            let spec = &plan.policies[policy];
            spec.files().require_unchanged("since the run began").map_err(|error| spec.blame(error))?;
            self.set(plan, policy, spec.factory(registry)?);
        }
        self.pairs.push((suite, policy));
        self.factory(policy)?.admit(&plan.suites[suite].boards).map_err(|error| plan.blame(suite, policy, error))
    }

    pub(super) fn set(&mut self, plan: &Plan, policy: PolicyId, factory: Arc<dyn PolicyFactory>) {
        self.factories[policy] = Some(if plan.luck { self.luck.measure(factory) } else { factory });
    }

    /// Does the slow set-up of every policy for the suites that it was admitted to.
    pub fn prepare(&self, plan: &Plan) -> Result<()> {
        self.pairs.iter().try_for_each(|&(suite, policy)| {
            self.factory(policy)?
                .prepare(&plan.suites[suite].boards, crate::progress::control())
                .map_err(|error| plan.blame(suite, policy, error))
        })
    }

    /// How many of these threads can play at once, without the machine's limits counting against a bot.
    pub(super) fn most_threads(&self, plan: &Plan, threads: usize) -> usize {
        if !self.factories.iter().flatten().any(|factory| factory.is_external()) {
            return threads;
        }
        let is_idle_between_games = |&id: &PolicyId| self.factories[id].is_some() && plan.policies[id].is_persistent();
        external::most_threads(threads, 1 + plan.policy_ids().filter(is_idle_between_games).count().min(MOST_PLAYERS))
    }

    pub(super) fn batch_size(&self, policy: PolicyId) -> Option<usize> {
        self.factories[policy].as_ref()?.batch_size()
    }

    pub fn factory(&self, policy: PolicyId) -> Result<&Arc<dyn PolicyFactory>> {
        let lost = || Error::failed("some of its stored games went missing during the run; run it again");
        self.factories[policy].as_ref().ok_or_else(lost)
    }
}
