//! One stored version, and which of its policies were edited.

use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::maze_task::MazeTask;
use crate::plan::diff::changed_conditions;
use crate::plan::{Difference, Plan, PolicyId, PolicySpec};
use crate::run::folder::versions;
use crate::run::{Inventory, Manifest, Rechecker, Ruling, StoredRun};

#[derive(Clone)]
pub(super) struct Version {
    pub number: u64,
    pub stored: Inventory<MazeTask>,
}

impl Version {
    /// The number and the folder of each version, oldest first.
    pub fn list(root: &Path) -> Vec<(u64, PathBuf)> {
        versions::plain_run(root).into_iter().chain(versions::list(root)).collect()
    }

    /// A version without a game, such as one whose bot could not start, is `None` and gives up its number.
    pub fn read(number: u64, folder: &Path) -> Result<Option<Self>> {
        let stored = Inventory::of_destination(folder)?;
        Ok(stored.has_games().then_some(Self { number, stored }))
    }

    pub fn name(&self) -> String {
        versions::name(self.number)
    }

    pub fn folder(&self) -> &Path {
        &self.stored.folder
    }

    pub fn run(&self) -> &StoredRun<MazeTask> {
        &self.stored.runs[0]
    }

    pub fn plan(&self) -> &Plan {
        self.run().plan()
    }

    pub fn policy_named(&self, name: &str) -> Option<PolicyId> {
        self.plan().policy_ids().find(|&policy| self.plan().policies[policy].name == name)
    }

    /// The stored match in which a policy of this version meets its version before.
    pub fn match_of(&self, policy: PolicyId) -> Option<Inventory<MazeTask>> {
        Inventory::read(&self.folder_of_match(policy)).ok()
    }

    pub fn folder_of_match(&self, policy: PolicyId) -> PathBuf {
        versions::head_to_head(self.folder(), &self.plan().policies[policy].name)
    }

    /// Asks the rule for stored games whether a policy, as it is `now`, may build on every game of the policy `stored`.
    /// Some of those may be only in the version's snapshots, or in its match.
    pub fn ruling(&self, task: &MazeTask, now: &PolicySpec, stored: PolicyId, control: Control) -> Result<Ruling> {
        let name = &self.plan().policies[stored].name;
        let in_match = self.match_of(stored).map_or(Vec::new(), |stored| stored.runs);
        let mut overall = Ruling::Unchanged;
        for run in self.stored.runs.iter().chain(&in_match) {
            let Some(stored) = run.plan().policy_ids().find(|&id| run.plan().policies[id].name == *name) else {
                continue;
            };
            match Rechecker::new(task, run, control).ruling(now, stored)? {
                Ruling::Unchanged => {}
                Ruling::PlaysAlike => overall = Ruling::PlaysAlike,
                refused => return Ok(refused),
            }
        }
        Ok(overall)
    }

    /// Each policy of the manifest that differs from its namesake in this version: its place there, and here.
    pub fn edited_in(&self, manifest: &Manifest) -> Vec<[PolicyId; 2]> {
        let plan = &manifest.experiment;
        let edit = |new: PolicyId| {
            let spec = &plan.policies[new];
            let old = self.policy_named(&spec.name)?;
            let older = &self.plan().policies[old];
            let is_edited = match &manifest.edited {
                Some(names) => names.contains(&spec.name),
                // Lab 0.2.0 kept no list, but raised the revision of a bot whose games had changed.
                None => is_edited(spec, older) || spec.revision != older.revision,
            };
            is_edited.then_some([new, old])
        };
        plan.policy_ids().filter_map(edit).collect()
    }
}

/// Whether the experiment itself shows an edit, without any game being played.
pub(super) fn is_edited(now: &PolicySpec, was: &PolicySpec) -> bool {
    !changed_conditions(now, was).is_empty() || now.differences(was).iter().any(Difference::is_edit)
}
