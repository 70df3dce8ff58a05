//! The merge job: from shards to one run folder with its tables.

use std::path::{Path, PathBuf};

use super::pass::RunPass;
use super::run::{Published, announce, publish};
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::base::text::{counted, grouped};
use crate::policy::Registry;
use crate::progress;
use crate::resume::{self, Donors, Shards};
use crate::store::{FolderLock, Inventory, Manifest, SHARDS};

/// Each path is a shard, or a folder that holds shards. With `partial`, shards may be missing or unfinished.
pub(crate) fn merge(
    paths: &[PathBuf],
    out: &Path,
    partial: bool,
    charts: bool,
    registry: &Registry,
) -> Result<Published> {
    let folders = paths.iter().flat_map(|path| shard_folders(path));
    let shards = Shards::new(folders.map(|folder| Inventory::read(&folder)).collect::<Result<_>>()?)?;
    match shards.shortfall() {
        Some(shortfall) if partial => progress::warn(format!("the merge is partial: {shortfall}")),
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
    let mut work = resume::decide(
        shards.manifest.clone(),
        Inventory::of_destination(out)?,
        Donors::Merged(Box::new(shards)),
        false,
    )?;
    work.warnings.extend(lock.warning.clone());
    announce(&work);

    // Every game is read twice: to be verified, and to be copied.
    let bar = progress::bar(2 * work.merge.iter().flatten().map(|games| games.len()).sum::<u64>(), "games");
    let on_games = |games| {
        bar.inc(games);
        Ok(())
    };
    work.sources
        .iter_mut()
        .filter(|source| source.gives_games())
        .try_for_each(|source| source.run.verify(&on_games))?;
    let mut pass = RunPass { work, lock };
    let (run, conflicts) = pass.copy(&on_games)?;
    drop(bar);

    let out = out.display();
    if conflicts.kept > 0 {
        let kept = grouped(conflicts.kept);
        progress::note(format!(
            "{out} keeps its own result of {kept} of the games, which the shards played otherwise."
        ));
    }
    if conflicts.mended > 0 {
        let mended = counted(conflicts.mended, "failed game");
        progress::note(format!("The shards' results replace {mended} of {out}, as `--retry-failed` would."));
    }
    let findings = publish(&run, &pass.lock, charts, registry)?;
    progress::warn_briefly(&findings.warnings());
    progress::note(format!("Merged {} games. The results are in {out}", grouped(run.games_stored())));
    Ok(Published { run, findings })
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
