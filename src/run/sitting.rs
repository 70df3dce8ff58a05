//! One sitting: from a claimed folder to every missing game played, or to as many as there was time for.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::blocks::{Cutter, Gaps};
use super::failures::FailureLog;
use super::folder::EARLIER;
use super::ledger::Ledger;
use super::schedule::Scheduler;
use super::source::Source;
use super::{Agenda, Claim, Field, StoredRun};
use crate::error::{Error, ErrorKind, Result};
use crate::progress;

/// How long a run that has been stopped may go on copying the games that it had set aside.
const GRACE: Duration = Duration::from_millis(300);

pub(crate) struct Sitting {
    /// Its manifest says whether it is complete. The one on disk does not, until `StoredRun::finish`.
    pub run: StoredRun,
    pub games_played: u64,
}

/// Plays the agenda that the field was assembled for, which has begun. An interrupt is no error.
pub(crate) fn play(field: &Field, claim: &Claim, pool: &rayon::ThreadPool, stop: &AtomicBool) -> Result<Sitting> {
    let gaps = if field.agenda().retry_failed { Gaps::PlayAndRetry } else { Gaps::Play };
    sit(field, claim, pool, gaps, stop)
}

/// Of an agenda that has begun, stores the games that need no playing, up to each suite's first that does.
pub(crate) fn copy_games(agenda: &Agenda, claim: &Claim) -> Result<()> {
    sit(&Field::empty(agenda), claim, &thread_pool(1)?, Gaps::Leave, &AtomicBool::new(false)).map(drop)
}

fn sit(field: &Field, claim: &Claim, pool: &rayon::ThreadPool, gaps: Gaps, stop: &AtomicBool) -> Result<Sitting> {
    let (agenda, folder) = (field.agenda(), claim.folder.as_path());
    let (manifest, plan) = (&agenda.manifest, agenda.plan());
    let (checkpoint, mut sources) = agenda.starting_point(claim)?;
    let mut ledger = Ledger::open(folder, checkpoint, plan.keep_games)?;
    let mut failures = FailureLog::new(folder, plan);
    let bar = progress::bar(agenda.games_to_play(), "games");
    let mut go_through = |sources: &mut [Source], gaps: Gaps, should_stop: &dyn Fn() -> bool| {
        let cutter = Cutter::new(manifest, sources, gaps, &ledger);
        Scheduler { cutter, ledger: &mut ledger, failures: &mut failures, bar: &bar, should_stop }.run(field, pool)
    };

    let ending = go_through(&mut sources, gaps, &|| stop.load(Ordering::Relaxed));
    sources.retain(|source| source.run.folder.starts_with(folder.join(EARLIER)));
    let was_interrupted = ending.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted);
    if ending.is_err() && plan.keep_games && !sources.is_empty() {
        // So that later suites do not drop out of `games.csv`. What is not copied stays aside.
        let start = Instant::now();
        let _ = go_through(&mut sources, Gaps::Leave, &|| start.elapsed() > GRACE);
    }
    let closed = ledger.close();
    let checkpoint = if was_interrupted { closed? } else { ending.and(closed)? };

    sources.retain(|source| source.has_more_than(manifest, |suite| checkpoint.games(suite)));
    claim.tidy_earlier(&sources.iter().map(|source| source.run.folder.as_path()).collect::<Vec<&Path>>())?;
    if was_interrupted && !sources.is_empty() {
        let aside = folder.join(EARLIER);
        progress::note(format!(
            "Until the run goes on, some games are kept in {}, where `lab report` finds them.",
            aside.display()
        ));
    }
    let mut run = StoredRun::new(folder, manifest.clone(), checkpoint);
    run.manifest.complete = (0..plan.suites.len()).all(|suite| run.tally(suite).games() == manifest.games(suite));
    let run = run.with_games_set_aside(|_| true)?;
    Ok(Sitting { run, games_played: bar.position() })
}

pub(crate) fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::failed(format!("cannot start {threads} threads: {cause}; lower `--threads`")))
}

/// One for each core that the lab may use.
pub(crate) fn default_threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // Slurm does not always confine a job to the cores that it has granted.
    let granted = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok());
    granted.unwrap_or(cores).clamp(1, cores)
}
