//! From the words of `lab run` to an experiment and the folder that it goes to.

use std::path::{Path, PathBuf};

use super::folder::SHARDS;
use super::{Destination, Manifest, ResumeOptions, Task};
use crate::base::error::{Error, Result};
use crate::plan::{Overrides, Plan, Shard};

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// An experiment file, or a run folder.
    pub experiment: PathBuf,
    pub out: Option<PathBuf>,
    pub overrides: Overrides,
    pub shard: Option<Shard>,
    pub options: ResumeOptions,
}

impl Request {
    /// `plan` is what the experiment file says. A run folder has its own.
    pub fn resolve<T: Task>(&self, plan: Plan) -> Result<Destination<T>> {
        let is_folder = self.experiment.is_dir();
        let mut manifest =
            if is_folder { Manifest::read(&self.experiment)?.reopened() } else { Manifest::starting(plan) };
        let mut folder = if is_folder { self.experiment.clone() } else { default_folder(&self.experiment) };
        manifest.experiment = manifest.experiment.overridden(&self.overrides)?;
        if let Some(shard) = self.shard {
            if manifest.shard.is_none() {
                folder = folder.join(SHARDS).join(shard.folder_name());
            }
            manifest.shard = Some(shard);
        }
        if manifest.shard.is_some() {
            refuse_until(&manifest)?;
        }
        Ok(Destination {
            options: self.options.clone(),
            template: is_folder.then(|| self.experiment.clone()),
            ..Destination::new(manifest, self.out.as_ref().unwrap_or(&folder))
        })
    }
}

/// For an experiment that is to be played in shards.
pub(super) fn refuse_until(manifest: &Manifest) -> Result<()> {
    match manifest.experiment.question.until {
        None => Ok(()),
        Some(_) => Err(Error::input(
            "`until` looks at all of a suite's first games, and no shard has those; \
             leave out `until` and set `games` above any that are stored, or play it with `lab run` on one machine",
        )),
    }
}

/// The run folder of an experiment file, unless `--out` names another.
pub(crate) fn default_folder(experiment: &Path) -> PathBuf {
    let stem = experiment.file_stem().filter(|stem| !["-", ".", ".."].iter().any(|odd| stem == odd));
    Path::new("results").join(stem.unwrap_or("experiment".as_ref()))
}
