//! Telling the user of failed games while others are still being played.

use std::cell::RefCell;
use std::collections::HashSet;

use crate::base::control::Control;
use crate::base::outcome::Failure;
use crate::base::text::quoted;
use crate::plan::{Plan, PolicyId, SuiteId};

/// A sweep may have thousands of bots that fail alike.
const MOST_POLICIES: usize = 8;

/// Warns of the first failed game of each of the first few policies that fail.
pub(crate) struct FailureWarnings<'a> {
    plan: &'a Plan,
    control: Control<'a>,
    warned_of: RefCell<HashSet<PolicyId>>,
}

impl<'a> FailureWarnings<'a> {
    pub fn new(plan: &'a Plan, control: Control<'a>) -> Self {
        Self { plan, control, warned_of: RefCell::default() }
    }

    pub fn warn(&self, suite: SuiteId, policy: PolicyId, failure: &Failure) {
        let mut warned_of = self.warned_of.borrow_mut();
        if warned_of.len() < MOST_POLICIES && warned_of.insert(policy) {
            let policy = quoted(&self.plan.policies[policy].name);
            let suite = quoted(&self.plan.suites[suite].name);
            self.control.warn(format!(
                "policy {policy} failed game {} of suite {suite}: {}",
                failure.game,
                failure.account()
            ));
        }
    }
}
