//! An experiment on its way into a folder, and which of the stored games it may build on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::resume::{self, Donor, Donors, Origin, WorkPlan};
use super::{Inventory, Manifest, Rechecker, Ruling, Task, folder};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{is_same_place, shell_word};
use crate::base::text::quoted;
use crate::plan::{LuckMethod, Plan, PolicyId, PolicySpec};

/// How to treat the games that are stored already.
#[derive(Clone, Debug, Default)]
pub(crate) struct ResumeOptions {
    pub fresh: bool,
    pub retry_failed: bool,
    /// Another run to copy games from.
    pub reuse: Option<PathBuf>,
}

pub(crate) struct Destination<T: Task> {
    pub manifest: Manifest,
    pub folder: PathBuf,
    pub options: ResumeOptions,
    /// The run folder that the experiment was read from, if it was not read from a file.
    pub template: Option<PathBuf>,
    /// For a run of `--next`: the runs of other versions to copy games from, which may be none.
    pub versions: Option<Vec<Donor<T>>>,
    /// The caller has asked the rule for stored games about the folder's own.
    pub is_checked: bool,
    /// Whether bots play a few of their games again after the run, to show that they repeat them.
    pub checks_bots: bool,
}

impl<T: Task> Destination<T> {
    pub fn new(manifest: Manifest, folder: &Path) -> Self {
        Self {
            manifest,
            folder: folder.to_owned(),
            options: ResumeOptions::default(),
            template: None,
            versions: None,
            is_checked: false,
            checks_bots: true,
        }
    }

    /// The command that goes on with the run, and discards nothing.
    pub(super) fn resumption(&self) -> String {
        if self.versions.is_some() {
            return "give the same command again".to_owned();
        }
        let reuse =
            self.options.reuse.as_ref().map_or(String::new(), |other| format!(" --reuse {}", shell_word(other)));
        let retry = if self.options.retry_failed { " --retry-failed" } else { "" };
        format!("lab run {}{reuse}{retry}", shell_word(&self.folder))
    }

    /// Reads and verifies the stored games, and plans the work. It changes nothing, but policies play games again.
    pub fn plan_work(self, task: &T, control: Control) -> Result<WorkPlan<T>> {
        let Self { mut manifest, folder, options, template, versions, is_checked, .. } = self;
        folder::check_ours(&folder)?;
        let mut own = if options.fresh { Inventory::empty(&folder) } else { Inventory::of_destination(&folder)? };
        let chosen_luck = manifest.luck_method();
        if own.has_games() {
            manifest.keep_luck_method_of(&own.runs[0].manifest);
            // `decide` would refuse this too, but only after all the rows had been read.
            resume::refuse_changes(&manifest, &own.runs[0], true)?;
        }
        own.verify(control)?;
        let mut current = manifest.experiment.clone();
        if manifest.is_reopened {
            current.take_fingerprints();
        }
        let donors = match (versions, &options.reuse) {
            (Some(versions), _) => Donors::Versions(versions),
            (None, Some(other)) => {
                Donors::Reused(reuse(task, &current, other, &folder, control).map_err(|error| error.within("--reuse"))?)
            }
            (None, None) => Donors::None,
        };
        if !own.has_games()
            && let Donors::Reused(donors) = &donors
            && let Some(donor) = donors.iter().find(|donor| donor.offers_games_to(&current))
        {
            manifest.keep_luck_method_of(&donor.run.manifest);
        }
        let keeps_rougher_luck = chosen_luck == Some(LuckMethod::Reference) && manifest.luck_method() != chosen_luck;
        // A fresh start is also the way out of a damaged folder, so one that cannot be read has shown nothing.
        let left_behind = template.iter().chain(options.fresh.then_some(&folder));
        let mut seen = left_behind.filter_map(|folder| Inventory::<T>::read(folder).ok()).flat_map(|seen| seen.runs);
        let is_new_second_look = !own.has_games() && seen.any(|run| resume::repeats_a_look(&manifest, run));
        let needs_note = is_new_second_look && !manifest.experiment.is_sequential();
        manifest.experiment.is_second_look |= is_new_second_look;
        let mut work = resume::decide(manifest, own, donors, options.retry_failed)?;
        if needs_note {
            work.notes.push(
                "The same seed deals the earlier games again, so this is a second look at them, and the intervals \
                 and verdicts are sequential. Another seed makes a new start."
                    .to_owned(),
            );
        }
        if keeps_rougher_luck {
            work.notes.push(
                "Like the stored games, this run measures the luck of quick policies by their own values. A new run in \
                 another folder, without `--reuse`, takes longer and gives narrower intervals."
                    .to_owned(),
            );
        }
        if !is_checked {
            check_own_games(task, &mut work, &current, true, control)?;
            work.count_missing();
        }
        Ok(work)
    }
}

/// Refuses a folder with games that a policy may not build on, and gives the manifest the fingerprints to store.
///
/// `current` is the work's plan with its fingerprints as they are now.
pub(super) fn check_own_games<T: Task>(
    task: &T,
    work: &mut WorkPlan<T>,
    current: &Plan,
    is_lab_run: bool,
    control: Control,
) -> Result<()> {
    // A folder that is opened without its experiment file asks nothing of a policy that has no game to play.
    let asked: BTreeSet<PolicyId> =
        if work.manifest.is_reopened { work.pending_policies() } else { current.policy_ids().collect() };
    for &policy in &asked {
        let spec = &mut work.manifest.experiment.policies[policy];
        *spec = PolicySpec {
            carries_state: spec.carries_state,
            is_erratic: spec.is_erratic,
            ..current.policies[policy].clone()
        };
    }
    // The folder's own run comes last, so that its fingerprints are the ones that stay.
    for source in work.sources.iter().rev().filter(|source| source.origin == Origin::Own && source.run.has_games()) {
        let rechecker = Rechecker::new(task, &source.run, control);
        let mut refusals = Vec::new();
        for &policy in &asked {
            let Some(stored) = source.policies[policy] else { continue };
            let spec = &current.policies[policy];
            let ruling = rechecker.ruling(spec, stored)?;
            if let Ruling::Refused { reason, .. } = &ruling {
                refusals.push(format!("policy {}: {reason}", quoted(&spec.name)));
            }
            ruling.pass_on(&source.run.plan().policies[stored], &mut work.manifest.experiment.policies[policy]);
        }
        if !refusals.is_empty() {
            return Err(resume::refusal(&work.folder, source.run.plan(), refusals, is_lab_run));
        }
    }
    Ok(())
}

/// The games of another folder that the policies may build on.
fn reuse<T: Task>(task: &T, plan: &Plan, other: &Path, own: &Path, control: Control) -> Result<Vec<Donor<T>>> {
    if is_same_place(other, own) {
        return Err(Error::input("it names the folder that is being written; add `--out NEW_FOLDER`"));
    }
    let mut inventory = Inventory::<T>::read(other)?;
    inventory.runs[0].require_rows()?;
    inventory.verify(control).map_err(|error| error.followed_by(", or leave out `--reuse`"))?;
    control.warn_briefly(&inventory.warnings);
    let mut notes = BTreeSet::new();
    let mut donors = Vec::from_iter(inventory.runs.into_iter().map(|run| Donor::matching(plan, run)));
    for donor in donors.iter_mut().filter(|donor| donor.run.plan().seed == plan.seed) {
        let run = donor.run.clone();
        let rechecker = Rechecker::new(task, &run, control);
        for (policy, spec) in plan.policy_ids().zip(&plan.policies) {
            let Some(stored) = donor.policies[policy] else { continue };
            if spec.bot.is_some() && donor.run.plan().max_queries != plan.max_queries {
                // Under another cap none of a bot's games is copied, so there is nothing to ask.
                continue;
            }
            let ruling = rechecker.ruling(spec, stored)?;
            if let Ruling::Refused { reason, .. } = &ruling {
                notes.insert(format!("policy {} plays all its games again: {reason}", quoted(&spec.name)));
            }
            donor.follow(policy, &ruling);
        }
    }
    control.warn_briefly(&Vec::from_iter(notes));
    Ok(donors)
}
