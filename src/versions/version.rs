//! One stored version, and which of its policies were edited.

use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::{ErrorKind, Result};

use crate::plan::{Plan, PolicyId, PolicySpec};
use crate::run::folder::versions;
use crate::run::{Inventory, Manifest, Rechecker, Ruling, StoredRun, Task};

#[derive(Clone)]
pub(super) struct Version<T: Task> {
    pub number: u64,
    pub stored: Inventory<T>,
}

impl<T: Task> Version<T> {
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

    pub fn run(&self) -> &StoredRun<T> {
        &self.stored.runs[0]
    }

    pub fn plan(&self) -> &Plan {
        self.run().plan()
    }

    pub fn policy_named(&self, name: &str) -> Option<PolicyId> {
        self.plan().policy_ids().find(|&policy| self.plan().policies[policy].name == name)
    }

    /// The stored match in which a policy of this version meets its version before.
    pub fn match_of(&self, policy: PolicyId) -> Option<Inventory<T>> {
        Inventory::read(&self.folder_of_match(policy)).ok()
    }

    pub fn folder_of_match(&self, policy: PolicyId) -> PathBuf {
        versions::head_to_head(self.folder(), &self.plan().policies[policy].name)
    }

    /// Asks the rule for stored games whether a policy, as it is `now`, may build on every game of the policy `stored`.
    /// Some of those may be only in the version's snapshots, or in its match.
    pub fn ruling(&self, task: &T, now: &PolicySpec, stored: PolicyId, control: Control) -> Result<Ruling> {
        let name = &self.plan().policies[stored].name;
        let in_match = self.match_of(stored).map_or(Vec::new(), |stored| stored.runs);
        let mut overall = Ruling::Unchanged;
        for run in self.stored.runs.iter().chain(&in_match) {
            let Some(stored) = run.plan().policy_ids().find(|&id| run.plan().policies[id].name == *name) else {
                continue;
            };
            match Rechecker::new(task, run, control).ruling(now, stored)? {
                Ruling::Unchanged => {}
                ruling @ (Ruling::PlaysAlike | Ruling::Erratic) => overall = ruling,
                refused => return Ok(refused),
            }
        }
        Ok(overall)
    }

    /// What keeps one of its policies from playing as it did, here and in the `stored_match`.
    pub fn obstacle(
        &self,
        task: &T,
        old: PolicyId,
        stored_match: Option<&Inventory<T>>,
        control: Control,
    ) -> Result<Option<String>> {
        let spec = &self.plan().policies[old];
        if let Some(file) = spec.files().changed() {
            return Ok(Some(format!("it has no copy of {} as that was", file.display())));
        }
        let mut now = self.plan().with_only(spec);
        now.take_fingerprints();
        let ask = || {
            task.players(&now, &now.pairings()[..1])?;
            match (self.ruling(task, &now.policies[0], old, control)?, stored_match) {
                (Ruling::Unchanged | Ruling::Erratic | Ruling::PlaysAlike, Some(stored)) => {
                    Rechecker::new(task, &stored.runs[0], control).ruling(&now.policies[0], PolicyId(0))
                }
                (ruling, _) => Ok(ruling),
            }
        };
        match ask() {
            Ok(Ruling::Refused { reason, .. }) => {
                Ok(Some(format!("{reason}; name in `files` whatever it reads, so that a version keeps a copy")))
            }
            Ok(_) => Ok(None),
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            Err(error) => Ok(Some(error.to_string())),
        }
    }

    /// Each policy of the manifest that differs from its namesake in this version: its place there, and here.
    pub fn edited_in(&self, manifest: &Manifest) -> Vec<[PolicyId; 2]> {
        let plan = &manifest.experiment;
        let edit = |new: PolicyId| {
            let spec = &plan.policies[new];
            let old = self.policy_named(&spec.name)?;
            let older = &self.plan().policies[old];
            manifest.has_edited(spec, older).then_some([new, old])
        };
        plan.policy_ids().filter_map(edit).collect()
    }
}
