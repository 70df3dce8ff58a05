//! The files of a folder that its fingerprint leaves out. A command can run those as well as any other.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::SETTINGS;
use super::folder_files::{FolderFiles, is_lab_folder, name_within, toml_keys};
use crate::base::hashed_files::HashedFiles;

/// The extensions of what the lab writes into its own folders, none of which a program takes for code.
const RESULTS: [&str; 11] = ["csv", "part", "json", "jsonl", "lock", "html", "svg", "png", "pdf", "txt", "log"];

/// Whether each file that the folder has besides its `fingerprinted` ones is a result, an experiment, or a copy of
/// the file at the same place in one of the `originals`.
pub(super) fn are_harmless(folder: &Path, fingerprinted: &FolderFiles, originals: &[PathBuf]) -> bool {
    let is_harmless = |file: &Path| {
        let name = name_within(folder, file);
        let has_original = |hash: String| originals.iter().any(|own| HashedFiles::has_hash(&own.join(&name), &hash));
        fingerprinted.0.contains_key(&name)
            || is_result(folder, file)
            || is_only_an_experiment(file)
            || HashedFiles::hash(file).is_ok_and(has_original)
    };
    let mut walk = WalkBuilder::new(folder).standard_filters(false).follow_links(true).build();
    // What cannot be listed may hide anything.
    walk.all(|entry| entry.is_ok_and(|entry| entry.path().is_dir() || is_harmless(entry.path())))
}

fn is_result(folder: &Path, file: &Path) -> bool {
    file.extension().is_some_and(|extension| RESULTS.iter().any(|known| extension == *known))
        && file.ancestors().skip(1).take_while(|&above| above != folder).any(is_lab_folder)
}

/// A file such as `pyproject.toml` could have a suite added to it, and still steer the tool that reads it.
fn is_only_an_experiment(file: &Path) -> bool {
    let is_known = |key: &String| SETTINGS.contains(&key.as_str()) || key == "suite" || key == "policy";
    toml_keys(file).is_some_and(|keys| keys.contains_key("suite") && keys.keys().all(is_known))
}
