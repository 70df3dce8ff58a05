//! The folders of `lab run --next`: `v1`, `v2` and so on, each a run folder with a little more in it.

use std::path::{Path, PathBuf};

use super::files::{LOCK, MANIFEST};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::{self, file_word};
use crate::base::outputs::{Outputs, Subject, marked};

/// The folder of the runs in which an edited policy plays against its previous version, one run for each policy.
const HEAD_TO_HEADS: &str = "versus";
/// The verdicts of those runs, with the columns of `comparisons.csv`.
const VERDICTS: &str = "versus.csv";

pub(crate) fn name(number: u64) -> String {
    format!("v{number}")
}

/// Each version's number and folder, oldest first.
pub(crate) fn list(root: &Path) -> Vec<(u64, PathBuf)> {
    let numbered = |folder: PathBuf| {
        let number = u64::from(folder.file_name()?.to_str()?.strip_prefix('v')?.parse::<u32>().ok()?);
        let is_run = [LOCK, MANIFEST].iter().any(|name| folder.join(name).is_file());
        (number > 0 && folder.ends_with(name(number)) && is_run).then_some((number, folder))
    };
    let mut versions = Vec::from_iter(fs::entries(root).filter_map(numbered));
    versions.sort();
    versions
}

/// A run that was played there without `--next` counts as version 0.
fn plain_run(root: &Path) -> Option<(u64, PathBuf)> {
    root.join(MANIFEST).is_file().then(|| (0, root.to_owned()))
}

/// The number and the folder of each version, oldest first, with any plain run before them.
pub(crate) fn all(root: &Path) -> Vec<(u64, PathBuf)> {
    plain_run(root).into_iter().chain(list(root)).collect()
}

pub(crate) fn head_to_head(version: &Path, policy: &str) -> PathBuf {
    version.join(HEAD_TO_HEADS).join(file_word(policy))
}

pub(crate) fn head_to_heads(version: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::entries(&version.join(HEAD_TO_HEADS))
}

/// The file is for users. The lab never reads it, and works every verdict out afresh from the games.
pub(crate) fn write_verdicts(version: &Path, table: &str, control: Control) -> Result<()> {
    let outputs = Outputs::open(version, "verdicts", || marked(version, &[(VERDICTS, "suite,policy,baseline,")]))?;
    outputs.write(VERDICTS, Subject::of(&[table]), table, control).map(drop)
}
