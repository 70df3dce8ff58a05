//! The run job: from an experiment to a run folder with its tables, with a person watching.

pub(crate) mod next;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::pass::{ResumeOptions, RunPass};
use super::shown_games;
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::text::{counted, grouped, quoted};
use crate::cancel;
use crate::engine::{Control, Event, PreparedPolicies};
use crate::plan::{Overrides, Plan, Shard};
use crate::policy::Registry;
use crate::progress;
use crate::report::{self, Findings, chart::Look};
use crate::resume::{Origin, RunView, WorkPlan};
use crate::signals;
use crate::store::{FolderLock, Inventory, Manifest, SHARDS};

/// A sweep may have thousands of bots that fail alike.
const BOTS_WARNED_OF: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// An experiment file, or a run folder.
    pub experiment: PathBuf,
    pub out: Option<PathBuf>,
    pub overrides: Overrides,
    pub shard: Option<Shard>,
    pub options: ResumeOptions,
    pub threads: usize,
    pub charts: bool,
    /// The folder holds versions, and the games go to the next.
    pub next: bool,
}

/// A run as the job left it: complete, or else interrupted.
pub(crate) struct Published {
    pub run: RunView,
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
        manifest.experiment = manifest.experiment.overridden(&self.overrides)?;
        if self.shard.or(manifest.shard).is_some() {
            refuse_until(&manifest)?;
        }
        if let Some(shard) = self.shard {
            if manifest.shard.is_none() {
                folder = folder.join(SHARDS).join(shard.folder_name());
            }
            manifest.shard = Some(shard);
        }
        let folder = self.out.clone().unwrap_or(folder);
        if !self.experiment.is_dir() && !self.options.fresh {
            crate::resume::match_other_parts(&mut manifest, &folder);
        }
        Ok((manifest, folder))
    }

    /// The command that goes on with a run, and discards nothing.
    fn resumption(&self, folder: &Path) -> String {
        if self.next {
            return "give the same command again".to_owned();
        }
        let reuse =
            self.options.reuse.as_ref().map_or(String::new(), |other| format!(" --reuse {}", shell_word(other)));
        let retry = if self.options.retry_failed { " --retry-failed" } else { "" };
        format!("lab run {}{reuse}{retry}", shell_word(folder))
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

pub(super) fn default_folder(experiment: &Path) -> PathBuf {
    let stem = experiment.file_stem().filter(|stem| !["-", ".", ".."].iter().any(|odd| stem == odd));
    Path::new("results").join(stem.unwrap_or("experiment".as_ref()))
}

/// Plays what is missing, and writes the tables.
pub(crate) fn run(request: &Request, registry: &Registry) -> Result<Published> {
    let (manifest, folder) = request.resolve(registry)?;
    play_into(request, manifest, folder, registry)
}

fn play_into(request: &Request, manifest: Manifest, folder: PathBuf, registry: &Registry) -> Result<Published> {
    let pool = thread_pool(request.threads)?;
    let (mut pass, policies) =
        RunPass::open(manifest, &folder, &request.options, registry, &verify, Control::unwatched(request.threads))?;
    let farewell = "interrupted before any game was played. To go on, give the same command again";
    signals::abandoning(farewell, || pool.install(|| policies.prepare(pass.work.plan())))?;

    announce(&pass.work);
    note_second_look(&pass.work);
    if request.options.fresh {
        report::remove(&folder)?;
    }
    let lock = pass.lock.clone();
    let with_advice = |error: Error| match lock.folder() {
        Ok(folder) => error
            .into_failure()
            .followed_by(format!("\nThe stored games are safe. To go on: {}", request.resumption(folder))),
        Err(gone) => gone,
    };
    let play_all = |stop: &AtomicBool| {
        let (run, played) = play(&mut pass, &policies, request)?;
        if request.charts && !signals::was_received() {
            shown_games::store_those_of_bots(&run, &lock, stop)?;
        }
        Ok((run, played))
    };
    let (run, played) = signals::deferred(play_all).map_err(with_advice)?;
    let findings = if signals::was_received() {
        // Charts take seconds, and whoever interrupts wants to stop now.
        pool.install(|| publish(&run, &lock, false, registry))
    } else {
        let farewell =
            format!("interrupted, with every game stored. To finish the report: lab run {}", shell_word(&folder));
        signals::abandoning(&farewell, || pool.install(|| publish(&run, &lock, request.charts, registry)))
    };
    let findings = findings.map_err(with_advice)?;
    progress::warn_briefly(&findings.warnings());
    if run.manifest().complete {
        progress::note(account(played, run.games_stored(), &folder));
    } else {
        let [stored, wanted] = [run.games_stored(), run.manifest().games_of_all_policies()].map(grouped);
        let command = request.resumption(&folder);
        progress::warn(format!("interrupted, with {stored} of {wanted} games in the tables. To go on: {command}"));
    }
    Ok(Published { run, findings })
}

/// Returns the run, and how many games were played just now.
fn play(pass: &mut RunPass, policies: &PreparedPolicies, request: &Request) -> Result<(RunView, u64)> {
    let (plan, bar) = (pass.work.plan().clone(), progress::bar(pass.work.games_to_play(), "games"));
    let (played, warned_of) = (Cell::new(0), RefCell::new(HashSet::new()));
    let notify = |event: Event| match event {
        Event::Played { suite, games } => {
            played.set(played.get() + games);
            if plan.question.until.is_none() || bar.message().is_empty() {
                bar.set_message(plan.suites[suite].name.clone());
            }
            bar.inc(games);
        }
        Event::Discarded { games } => played.set(played.get() - games),
        Event::Looked { suite, look } => {
            bar.set_message(format!("{}: {}", plan.suites[suite].name, report::look_in_words(look, &plan)));
            if look.open == 0 {
                let spared = (plan.suites[suite].games - look.games) * plan.players(suite).len() as u64;
                bar.set_length(bar.length().unwrap_or(0).saturating_sub(spared).max(bar.position()));
            }
        }
        Event::Failed { suite, policy, failure } => {
            if warned_of.borrow().len() < BOTS_WARNED_OF && warned_of.borrow_mut().insert(policy) {
                let [policy, suite] = [&plan.policies[policy].name, &plan.suites[suite].name].map(|name| quoted(name));
                progress::warn(format!(
                    "policy {policy} failed game {} of suite {suite}: {}",
                    failure.game,
                    failure.account()
                ));
            }
        }
    };
    let control = Control { threads: request.threads, is_cancelled: &signals::was_received, notify: &notify };
    let mut run = pass.play(policies, control)?;
    progress::warn_briefly(&pass.sample_bots(&mut run, request.next, control)?);
    if let Some(earlier) = run.inventory().runs.get(1).and_then(|snapshot| snapshot.folder.parent()) {
        let earlier = earlier.display();
        progress::note(format!(
            "Until the run goes on, some games are kept in {earlier}, where `lab report` finds them."
        ));
    }
    Ok((run, played.get()))
}

/// Holds the rows to the tallies, behind a progress bar.
pub(super) fn verify(inventory: &mut Inventory) -> Result<()> {
    let bar = progress::bar(inventory.games_in_rows(), "stored games");
    inventory.verify(&|games| {
        bar.inc(games);
        Ok(())
    })
}

/// Says so where more games are added to a run whose verdicts were there to be read.
fn note_second_look(work: &WorkPlan) {
    let Some(stored) = work.sources.first().filter(|own| own.origin == Origin::Own).map(|own| &own.run.manifest) else {
        return;
    };
    let is_raised =
        work.plan().suite_ids().any(|suite| (1..work.manifest.games(suite)).contains(&work.stored_games(suite)));
    if is_raised
        && stored.complete
        && stored.shard.is_none()
        && work.plan().comparisons() > 0
        && work.plan().question.until.is_none()
    {
        progress::note(
            "This is a second look at the stored games. Adding games because a verdict was missing gives more false \
             verdicts than the level says; `--until decided` allows for that.",
        );
    }
}

pub(super) fn announce(work: &WorkPlan) {
    progress::warn_briefly(&work.warnings);
    work.notes.iter().for_each(progress::note);
}

/// Writes the tables, and after them the manifest that vouches for them.
pub(crate) fn publish(run: &RunView, lock: &FolderLock, charts: bool, registry: &Registry) -> Result<Findings> {
    let findings = Findings::new(run.results());
    let games = charts.then(|| shown_games::record(&findings, Some(run), registry));
    findings.write(&|| lock.folder(), games.as_deref().map(|games| (Look::default(), games)))?;
    run.manifest().write(lock.folder()?).map(|()| findings)
}

/// For solving tables, drawing charts and training. The engine has threads of its own.
pub(crate) fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(cancel::inherited()).build();
    pool.map_err(|cause| Error::failed(format!("cannot start {threads} threads: {cause}; lower `--threads`")))
}

fn account(played: u64, stored: u64, folder: &Path) -> String {
    let work = match stored.saturating_sub(played) {
        0 => format!("Played {}", counted(played, "game")),
        _ if played == 0 => format!("Nothing to play: kept {}", counted(stored, "game")),
        kept => format!("Played {} and kept {}", counted(played, "game"), grouped(kept)),
    };
    format!("{work}. The results are in {}", folder.display())
}
