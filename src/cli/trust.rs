//! The `--trust` flag.

use crate::policy::Registry;

#[derive(clap::Args)]
pub(super) struct Trust {
    /// Start the commands that are stored in a run folder, even if you have never started them yourself
    #[arg(long)]
    trust: bool,
}

impl Trust {
    pub fn apply(&self, registry: &Registry) -> Registry {
        registry.trusting(self.trust)
    }
}
