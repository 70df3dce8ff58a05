//! `files/`: a version's copy of the files that each of its policies plays from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::fs::{self, file_word};
use crate::base::hashed_files::HashedFiles;
use crate::plan::{FolderFiles, Plan, PolicySpec};

const FOLDER: &str = "files";

fn folder_of(run: &Path, policy: &PolicySpec) -> PathBuf {
    let folder = run.join(FOLDER).join(file_word(&policy.name));
    std::path::absolute(&folder).unwrap_or(folder)
}

/// Tells each policy where the run has its copies, if it has any.
pub(crate) fn locate(plan: &mut Plan, run: &Path) {
    for policy in plan.policies.iter_mut().filter(|policy| !policy.folder.is_empty()) {
        policy.kept = Some(folder_of(run, policy)).filter(|folder| folder.is_dir());
    }
}

/// Copies the policies' files into the run, unless they are there already.
/// A large file that one of the `earlier` runs has too is hard-linked to that copy, to save space.
pub(crate) fn keep(plan: &Plan, run: &Path, earlier: &[&Plan]) -> Result<()> {
    let mut copies: HashMap<&str, PathBuf> = HashMap::new();
    for policy in earlier.iter().flat_map(|plan| &plan.policies) {
        copies.extend(policy.kept.iter().flat_map(|kept| policy.copies(kept)).map(|file| (file.hash, file.copy)));
    }
    for policy in plan.policies.iter().filter(|policy| !policy.folder.is_empty()) {
        let kept = folder_of(run, policy);
        fs::create_folder(&policy.folder_within(&kept))?;
        for file in policy.copies(&kept).into_iter().filter(|file| !HashedFiles::has_hash(&file.copy, file.hash)) {
            file.copy.parent().map_or(Ok(()), fs::create_folder)?;
            fs::remove_file(&file.copy)?;
            let twin = copies.get(file.hash).filter(|twin| HashedFiles::has_hash(twin, file.hash));
            let large = twin.filter(|twin| twin.metadata().is_ok_and(|twin| twin.len() > 1 << 20));
            if large.is_none_or(|twin| std::fs::hard_link(twin, &file.copy).is_err()) {
                // The original is preferred while it is unchanged, so that the copy gets its permissions.
                let source = match twin {
                    Some(twin) if !HashedFiles::has_hash(&file.original, file.hash) => twin,
                    _ => &file.original,
                };
                std::fs::copy(source, &file.copy).map_err(|cause| Error::io("copy", source, cause))?;
            }
            if !HashedFiles::has_hash(&file.copy, file.hash) {
                let original = file.original.display();
                return Err(Error::input(format!(
                    "{original} changed while it was being copied; run the command again"
                )));
            }
            copies.insert(file.hash, file.copy);
        }
        let folder = policy.folder_within(&kept);
        policy.record_as_own(&folder, FolderFiles::of(&folder).as_ref());
    }
    Ok(())
}
