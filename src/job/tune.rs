//! The tuning job: from an experiment with ranges to a folder with the tuned values and their verdict.

use std::cell::Cell;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::run::thread_pool;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs::{self, draft_of};
use crate::base::text::{MEBIBYTE, Text, counted, grouped};
use crate::engine::{Control, Event};
use crate::plan::Tunable;
use crate::policy::Registry;
use crate::progress;
use crate::report::tune::{Tuning, progress_in_words};
use crate::signals;
use crate::store::{FolderLock, LOCK, Manifest, TUNING};
use crate::tune::{Search, State};

/// Generations that are quicker than this are stored several at a time.
const SAVE_EVERY: Duration = Duration::from_millis(200);

pub(crate) struct Request {
    pub experiment: PathBuf,
    pub out: Option<PathBuf>,
    pub policy: Option<String>,
    pub budget: u64,
    pub seed: Option<u64>,
    pub threads: usize,
    pub charts: bool,
}

pub(crate) fn tune(request: &Request, registry: &Registry) -> Result<Tuning> {
    let text = Text::read(&request.experiment, MEBIBYTE)?;
    let home = request.experiment.parent().unwrap_or(Path::new(""));
    let folder = request.out.clone().unwrap_or_else(|| default_folder(&request.experiment));
    let mut tunable = Tunable::parse(text, home, request.policy.as_deref(), registry)?;
    tunable.plan.seed = request.seed.unwrap_or(tunable.plan.seed);
    let least = Search::least_budget(&tunable);
    if request.budget < least {
        return Err(Error::input(format!(
            "the first generation alone takes {} games; write at least `--games {least}`, and better a hundred times that",
            grouped(least)
        )));
    }
    refuse_foreign(&folder)?;
    let pool = thread_pool(request.threads)?;
    let farewell = "interrupted. To go on, give the same command again";
    let search = signals::abandoning(farewell, || pool.install(|| Search::prepare(&tunable, registry)))?;
    let (lock, mut state) = open(&folder, &tunable)?;

    let before = state.spent();
    let trial = signals::deferred(|_| {
        search_on(&search, &mut state, &lock, request)?;
        let games = tunable.plan.suites.iter().map(|suite| 2 * suite.games).sum();
        let bar = progress::bar(games, "games").with_message("tuned against start, on fresh seeds");
        watched(&bar, request.threads, |control| search.trial(&state, control))
    });
    let trial = trial.map_err(|error| match error.kind() {
        ErrorKind::Interrupted => error.followed_by(format!(
            ", with {} of the search stored. To go on, give the same command again",
            counted(state.spent(), "game")
        )),
        _ => error,
    })?;

    let best = tunable.to_toml(trial.plan(), &state.tuned(), &path_between(&folder, &tunable.folder)?)?;
    let account = account(before, state.spent(), search.is_settled(&state));
    let tuning = Tuning::new(tunable, state, trial, best);
    signals::abandoning(farewell, || pool.install(|| tuning.write(lock.folder()?, request.charts)))?;
    progress::warn_briefly(&tuning.trial.findings.warnings());
    progress::note(format!("{account}. The results are in {}", folder.display()));
    Ok(tuning)
}

/// Plays generations until the budget is spent. However that ends, the finished ones are stored.
fn search_on(search: &Search, state: &mut State, lock: &FolderLock, request: &Request) -> Result<()> {
    let bar = progress::bar(request.budget.saturating_sub(state.spent()), "games");
    let (mut saved, mut noted) = (Instant::now(), Instant::now());
    let ending = watched(&bar, request.threads, |control| {
        while let Some(generation) = search.next(state, request.budget, control)? {
            state.generations.push(generation);
            let words = progress_in_words(search.tunable, state);
            // A log file gets no bar.
            if bar.is_hidden() && noted.elapsed() > Duration::from_secs(10) {
                progress::note(format!("After {}: {words}", counted(state.spent(), "game")));
                noted = Instant::now();
            }
            bar.set_message(words);
            if saved.elapsed() > SAVE_EVERY {
                state.write(lock.folder()?)?;
                saved = Instant::now();
            }
        }
        Ok(())
    });
    state.write(lock.folder()?).and(ending)
}

/// Does work behind a bar. Only its first failed game is told of, as a search expects some.
fn watched<T>(bar: &ProgressBar, threads: usize, work: impl FnOnce(Control) -> T) -> T {
    let has_warned = Cell::new(false);
    let notify = |event: Event| match event {
        Event::Played { games, .. } => bar.inc(games),
        Event::Failed { failure, .. } if !has_warned.replace(true) => {
            progress::warn(format!("a setting failed a game, which counts against it: {}", failure.account()));
        }
        _ => {}
    };
    let result = work(Control { threads, is_cancelled: &signals::was_received, notify: &notify });
    bar.finish_and_clear();
    result
}

fn default_folder(experiment: &Path) -> PathBuf {
    let mut name = super::run::default_folder(experiment).into_os_string();
    name.push("-tuning");
    name.into()
}

/// Refuses a folder that holds anything but a search.
fn refuse_foreign(folder: &Path) -> Result<()> {
    let ours = [folder.join(LOCK), draft_of(&folder.join(TUNING))];
    let problem = match fs::entries(folder).filter(|path| !ours.contains(path)).min() {
        _ if Manifest::is_in(folder) => "is a run folder".to_owned(),
        Some(path) if !folder.join(TUNING).is_file() => {
            format!("holds no search, and is not empty (it holds {})", path.file_name().unwrap_or_default().display())
        }
        _ => return Ok(()),
    };
    Err(Error::input(format!("{} {problem}; choose another `--out`", folder.display())))
}

fn open(folder: &Path, tunable: &Tunable) -> Result<(FolderLock, State)> {
    let path = folder.join(TUNING);
    let read = || match path.exists() {
        true => State::parse(&Text::read(&path, 1024 * MEBIBYTE)?, tunable),
        false => Ok(State::new(tunable)),
    };
    // Only a file that reads as this search's shows that the folder is ours. Until the lock it may still grow.
    read()?;
    let lock = FolderLock::take_checked(folder)?;
    lock.warning.iter().for_each(progress::warn);
    let state = read()?;
    state.write(lock.folder()?).map(|()| (lock, state))
}

/// A relative path where the two share more than the root, so that they can be moved together.
fn path_between(from: &Path, to: &Path) -> Result<PathBuf> {
    let find = |path: &Path| Path::new(".").join(path).canonicalize().map_err(|cause| Error::io("find", path, cause));
    let (from, to) = (find(from)?, find(to)?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if !to.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return Ok(to);
    }
    Ok(from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect())
}

fn account(before: u64, spent: u64, is_settled: bool) -> String {
    let work = match (before, spent - before) {
        (0, played) => format!("Searched with {}", counted(played, "game")),
        (kept, 0) => format!("Nothing to search: kept {}", counted(kept, "game")),
        (kept, played) => format!("Searched with {} and kept {}", counted(played, "game"), grouped(kept)),
    };
    if is_settled { format!("{work}, which left only one setting worth trying") } else { work }
}
