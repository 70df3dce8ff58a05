//! The run job: from an experiment to a run folder with its tables.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use crate::error::{Error, Result};
use crate::experiment::{Overrides, Plan};
use crate::policy::Registry;
use crate::progress;
use crate::report::{self, Findings};
use crate::run::{
    self, Agenda, Claim, Estimate, Field, Manifest, SHARDS, Shard, StoredRun, Wishes, interrupts, shell_word,
};
use crate::text::grouped;

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// An experiment file, or a run folder.
    pub experiment: PathBuf,
    pub out: Option<PathBuf>,
    pub overrides: Overrides,
    pub shard: Option<Shard>,
    pub wishes: Wishes,
    pub threads: usize,
    pub charts: bool,
}

/// A run as the job left it: complete, or else interrupted.
pub(crate) struct Published {
    pub run: StoredRun,
    pub findings: Findings,
}

impl Request {
    /// The experiment that is asked for, and the folder that it goes to.
    pub fn resolve(&self, registry: &Registry) -> Result<(Manifest, PathBuf)> {
        let (mut manifest, mut folder) = if self.experiment.is_dir() {
            (Manifest::read(&self.experiment)?.reopened(), self.experiment.clone())
        } else {
            (Manifest::new(Plan::read(&self.experiment, registry)?, None), default_folder(&self.experiment))
        };
        manifest.experiment = manifest.experiment.overridden(self.overrides)?;
        if let Some(shard) = self.shard {
            if manifest.shard.is_none() {
                folder = folder.join(SHARDS).join(shard.folder_name());
            }
            manifest.shard = Some(shard);
        }
        Ok((manifest, self.out.clone().unwrap_or(folder)))
    }

    /// The command that goes on with a run, and discards nothing.
    fn resumption(&self, folder: &Path) -> String {
        let reuse = self.wishes.reuse.as_ref().map_or(String::new(), |other| format!(" --reuse {}", shell_word(other)));
        let retry = if self.wishes.retry_failed { " --retry-failed" } else { "" };
        format!("lab run {}{reuse}{retry}", shell_word(folder))
    }
}

fn default_folder(experiment: &Path) -> PathBuf {
    let stem = experiment.file_stem().filter(|stem| !["-", ".", ".."].iter().any(|odd| stem == odd));
    Path::new("results").join(stem.unwrap_or("experiment".as_ref()))
}

/// Plays what is missing, and writes the tables.
pub(crate) fn run(request: &Request, registry: &Registry) -> Result<Published> {
    interrupts::exit_at_once();
    let (manifest, folder) = request.resolve(registry)?;
    // A new folder is made only once every policy is known to be able to play.
    let early_claim = folder.exists().then(|| Claim::take(&folder)).transpose()?;
    let agenda = Agenda::draw_up(&folder, manifest, &request.wishes)?;
    let mut field = Field::assemble(&agenda, registry)?;
    let pool = run::thread_pool(request.threads)?;
    let claim = early_claim.map_or_else(|| Claim::take_new(&folder), Ok)?;
    let farewell = "interrupted before any game was played. To go on, give the same command again";
    interrupts::abandoning(farewell, || pool.install(|| field.prepare_all()))?;

    agenda.announce();
    if request.wishes.fresh {
        report::remove(&folder)?;
    }
    agenda.begin(&claim)?;
    let stop = interrupts::catch();
    let go_on = |error: Error| {
        Error::failed(format!("{error}\nThe stored games are safe. To go on: {}", request.resumption(&folder)))
    };
    let sitting = run::play(&field, &claim, &pool, stop).map_err(go_on)?;
    interrupts::exit_at_once();

    let run = sitting.run;
    let findings = if stop.load(Ordering::Relaxed) {
        // Charts take seconds, and whoever interrupts wants to stop now.
        pool.install(|| publish(&run, false))
    } else {
        let farewell =
            format!("interrupted, with every game stored. To finish the report: lab run {}", shell_word(&folder));
        interrupts::abandoning(&farewell, || pool.install(|| publish(&run, request.charts)))
    };
    let findings = findings.map_err(go_on)?;
    let (stored, wanted) = run.games_stored_and_wanted();
    if run.manifest.complete {
        progress::note(account(sitting.games_played, stored, &folder));
    } else {
        let (stored, wanted, command) = (grouped(stored), grouped(wanted), request.resumption(&folder));
        progress::warn(format!("interrupted, with {stored} of {wanted} games in the tables. To go on: {command}"));
    }
    Ok(Published { run, findings })
}

/// Writes the tables, and after them the manifest that vouches for them.
pub(super) fn publish(run: &StoredRun, charts: bool) -> Result<Findings> {
    let findings = super::report::publish(run, charts)?;
    run.finish()?;
    Ok(findings)
}

fn account(played: u64, stored: u64, folder: &Path) -> String {
    let games = |count: u64| format!("{} game{}", grouped(count), if count == 1 { "" } else { "s" });
    let work = match stored.saturating_sub(played) {
        0 => format!("Played {}", games(played)),
        _ if played == 0 => format!("Nothing to play: kept {}", games(stored)),
        kept => format!("Played {} and kept {}", games(played), grouped(kept)),
    };
    format!("{work}. The results are in {}", folder.display())
}

/// What `run` would do.
pub(crate) struct Forecast {
    pub plan: Plan,
    pub folder: PathBuf,
    pub estimates: Vec<Estimate>,
}

/// Checks all that `run` would and tries each policy briefly, but writes nothing to the folder.
pub(crate) fn forecast(request: &Request, registry: &Registry) -> Result<Forecast> {
    let (manifest, folder) = request.resolve(registry)?;
    let agenda = Agenda::draw_up(&folder, manifest, &request.wishes)?;
    agenda.announce();
    let estimates = run::estimate(&mut Field::assemble(&agenda, registry)?)?;
    Ok(Forecast { plan: agenda.manifest.experiment, folder, estimates })
}
