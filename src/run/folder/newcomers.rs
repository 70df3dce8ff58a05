//! Which policies each version of `--next` brought.

use std::path::{Path, PathBuf};

use super::files::CHECKPOINT;
use super::{Manifest, versions};
use crate::base::error::Result;
use crate::plan::PolicySpec;

/// The policies that one version added or edited.
pub(crate) struct Newcomers {
    pub number: u64,
    pub folder: PathBuf,
    pub policies: Vec<String>,
}

/// Each version that added or edited a policy, oldest first.
pub(crate) fn newcomers(root: &Path) -> Result<Vec<Newcomers>> {
    let mut found = Vec::new();
    let mut before: Option<Manifest> = None;
    for (number, folder) in versions::all(root).into_iter().filter(|(_, folder)| folder.join(CHECKPOINT).exists()) {
        let manifest = Manifest::read(&folder)?;
        let is_new = |policy: &&PolicySpec| {
            let mut older = before.iter().flat_map(|before| &before.experiment.policies);
            older.find(|older| older.name == policy.name).is_none_or(|older| manifest.has_edited(policy, older))
        };
        let policies =
            Vec::from_iter(manifest.experiment.policies.iter().filter(is_new).map(|policy| policy.name.clone()));
        if !policies.is_empty() {
            found.push(Newcomers { number, folder, policies });
        }
        before = Some(manifest);
    }
    Ok(found)
}
