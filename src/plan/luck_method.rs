//! The ways to measure luck, and which one an experiment gets.

use super::PolicySpec;
use crate::policy::Registry;

/// Whose values judge the throws. A run stores its method as a revision number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LuckMethod {
    /// The best values that cost no more than `champion`. They take out the most variance.
    #[default]
    Reference,
    /// A quick policy's own values, which take out less, but are free. Other policies, and boards that have exact
    /// values, still get the reference.
    Own,
}

impl LuckMethod {
    /// One slow policy takes most of a run's time, and its comparisons gain most if both sides have the best values.
    pub(super) fn for_policies(policies: &[PolicySpec], registry: &Registry) -> Self {
        if policies.iter().all(|policy| policy.judges_own_throws(registry)) { Self::Own } else { Self::Reference }
    }

    /// A method gets a new number whenever the same game would be given a different luck.
    pub const fn revision(self) -> u32 {
        match self {
            Self::Reference => 2,
            Self::Own => 3,
        }
    }

    pub fn of_revision(revision: u32) -> Option<Self> {
        [Self::Reference, Self::Own].into_iter().find(|method| method.revision() == revision)
    }
}
