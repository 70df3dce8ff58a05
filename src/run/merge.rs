//! From shards to one run folder with its tables.

use std::path::{Path, PathBuf};

use super::driver::{GameCounts, publish};
use super::pass::Pass;
use super::resume::WorkPlan;
use super::{Finished, Publisher, Rechecker, Ruling, Task};
use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs;
use crate::base::fs::shell_word;
use crate::base::text::{counted, grouped, quoted};
use crate::run::folder::{FolderLock, Inventory, Manifest, SHARDS};
use crate::run::resume::{self, Donors, Shards};

/// Each path is a shard, or a folder that holds shards. With `partial`, shards may be missing or unfinished.
pub(crate) fn merge<T: Task, P: Publisher<T>>(
    task: &T,
    paths: &[PathBuf],
    out: &Path,
    partial: bool,
    publisher: &P,
    control: Control,
) -> Result<Finished<T, P::Report>> {
    let folders = paths.iter().flat_map(|path| shard_folders(path));
    let shards = Shards::new(folders.map(|folder| Inventory::<T>::read(&folder)).collect::<Result<_>>()?)?;
    match shards.shortfall() {
        Some(shortfall) if partial => control.warn(format!("the merge is partial: {shortfall}")),
        Some(shortfall) => {
            let length = shards.longest().map(|(shard, games)| format!(" and `--games {games}`, as shard {shard} was"));
            return Err(Error::input(format!(
                "{shortfall}; play them with `lab run --shard`{}, or add `--partial` to merge the games that are there",
                length.unwrap_or_default()
            )));
        }
        None => {}
    }
    let lock = FolderLock::take(out)?;
    let manifest = shards.manifest.clone();
    let mut work = resume::decide(manifest, Inventory::of_destination(out)?, Donors::Merged(Box::new(shards)), false)?;
    let progress = control.progress(work.merge.iter().flatten().map(|games| games.len()).sum(), "stored games");
    for source in work.sources.iter_mut().filter(|source| source.gives_games()) {
        source.run.verify(&*progress, control)?;
    }
    drop(progress);
    check_policies(task, &mut work, control)?;
    let before = GameCounts::before(&work);
    let (run, conflicts) = Pass::new(work, lock.clone(), control).copy()?;

    let out = out.display();
    if conflicts.kept > 0 {
        let kept = grouped(conflicts.kept);
        control.note(format!("{out} keeps its own result of {kept} of the games, which the shards played otherwise."));
    }
    if conflicts.mended > 0 {
        let mended = counted(conflicts.mended, "failed game");
        control.note(format!("The shards' results replace {mended} of {out}, as `--retry-failed` would."));
    }
    let report = publish(&run, before, &lock, publisher, control)?;
    control.note(format!("Merged {} games. The results are in {out}", grouped(run.games_stored())));
    Ok(Finished { run, report, notes: Vec::new() })
}

/// Refuses parts whose games are not all of one version of each policy.
///
/// Where their fingerprints differ, the policy as it is here must be allowed to build on the games of every part.
/// Where they agree, a merge needs no policy at hand, but one that is must not repeat one part and depart from another.
fn check_policies<T: Task>(task: &T, work: &mut WorkPlan<T>, control: Control) -> Result<()> {
    let mut current = work.plan().clone();
    current.take_fingerprints();
    let with_games = work.sources.iter().filter(|source| source.run.has_games());
    let sources = Vec::from_iter(with_games.map(|source| (source, Rechecker::new(task, &source.run, control))));
    for (policy, here) in current.policy_ids().zip(&current.policies) {
        let merged = &work.manifest.experiment.policies[policy];
        let parts = Vec::from_iter(
            sources.iter().filter_map(|(source, rechecker)| Some((&source.run, rechecker, source.policies[policy]?))),
        );
        let odd_one = parts.iter().find_map(|&(run, _, stored)| {
            Some((run, run.plan().policies[stored].differences(merged).into_iter().next()?))
        });
        if odd_one.is_none() && !here.differences(merged).is_empty() {
            continue;
        }
        let mut accepted = None;
        let mut refused = None;
        for &(run, rechecker, stored) in &parts {
            match rechecker.ruling(here, stored) {
                Ok(Ruling::Unchanged | Ruling::Erratic | Ruling::PlaysAlike) => accepted = Some(run),
                Ok(Ruling::Refused { reason, is_proven }) if is_proven || odd_one.is_some() => {
                    refused = refused.or(Some((run, reason)))
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                Err(error) if let Some((run, difference)) = &odd_one => {
                    refused = refused.or(Some((
                        run,
                        format!("{difference}, and it cannot play here to show that it is the same ({error})"),
                    )));
                }
                Ok(Ruling::Refused { .. }) | Err(_) => {}
            }
        }
        if let Some((run, reason)) = refused
            && (odd_one.is_some() || accepted.is_some())
        {
            let folder = shell_word(&run.folder);
            let remedy = match run.manifest.shard {
                Some(shard) => {
                    format!("play it again with `lab run EXPERIMENT --shard {shard} --out {folder} --fresh`")
                }
                None => "choose another `--out`".to_owned(),
            };
            return Err(Error::input(format!(
                "{folder} is foreign to the other parts, as it holds another version of policy {}: {reason}; {remedy}",
                quoted(&here.name)
            )));
        }
        if odd_one.is_some() {
            work.manifest.experiment.policies[policy] = here.clone();
        }
    }
    Ok(())
}

/// The shards in the folder or in its `SHARDS`, or else the folder itself.
fn shard_folders(path: &Path) -> Vec<PathBuf> {
    let runs_in = |folder: &Path| Vec::from_iter(fs::entries(folder).filter(|path| Manifest::is_in(path)));
    let mut found = runs_in(&path.join(SHARDS));
    if found.is_empty() && !Manifest::is_in(path) {
        found = runs_in(path);
    }
    found.sort();
    if found.is_empty() { vec![path.to_owned()] } else { found }
}
