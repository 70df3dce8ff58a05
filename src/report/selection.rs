//! The suites and policies that a user has chosen by name.

use crate::plan::{Plan, PolicySpec, find_name};

/// The part of a run that the user wants to see. An empty list means all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Selection {
    pub baseline: Option<String>,
    pub suites: Vec<String>,
    pub policies: Vec<String>,
}

impl Selection {
    /// Whether the user has asked for this policy by name.
    pub fn names(&self, policy: &PolicySpec) -> bool {
        self.policies
            .iter()
            .chain(&self.baseline)
            .any(|name| find_name(name, &[&policy.name, &policy.family]).is_some())
    }

    /// The same selection, with every name spelled as the plans spell it.
    pub fn spelled_as_in(&self, plans: &[&Plan]) -> Self {
        let suites = plans.iter().flat_map(|plan| &plan.suites);
        let suites = Vec::from_iter(suites.flat_map(|suite| [suite.name.as_str(), &suite.family]));
        let policies = plans.iter().flat_map(|plan| &plan.policies);
        let policies = Vec::from_iter(policies.flat_map(|policy| [policy.name.as_str(), &policy.family]));
        let respell = |name: &str, known: &[&str]| find_name(name, known).map_or(name, |place| known[place]).to_owned();
        Self {
            baseline: self.baseline.as_ref().map(|name| respell(name, &policies)),
            suites: self.suites.iter().map(|name| respell(name, &suites)).collect(),
            policies: self.policies.iter().map(|name| respell(name, &policies)).collect(),
        }
    }
}
