//! From an experiment with ranges to a folder with the tuned values and their verdict.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::credit::games_for_shares;
use super::progress::ProgressLine;
use super::{Credit, Reading, Search, State, Trial, Watch};
use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs::{self, draft_of, path_between};
use crate::base::text::{MEBIBYTE, Text, counted, grouped};
use crate::plan::Tunable;
use crate::run::Task;
use crate::run::folder::{FolderLock, LOCK, Manifest, TUNING, failures};
use crate::stats::Verdict;

/// Generations that are quicker than this are stored several at a time.
const SAVE_EVERY: Duration = Duration::from_millis(200);

pub(crate) struct Request {
    pub experiment: PathBuf,
    pub out: Option<PathBuf>,
    pub budget: u64,
    /// Says how the search stands, for the progress line.
    pub describe: fn(&Tunable, &Reading) -> String,
}

/// A search that has spent its budget, and its verdict. Its folder stays locked, for the report.
pub(crate) struct Tuned<T: Task> {
    pub state: State,
    /// Only one setting is left to try, so a larger budget would change nothing.
    pub is_settled: bool,
    pub trial: Trial<T>,
    pub credit: Credit,
    /// The experiment file of the trial.
    pub best: String,
    /// What was played and kept, in words.
    pub account: String,
    pub lock: FolderLock,
}

/// The games that `tune` would play.
pub(crate) struct Outline {
    pub folder: PathBuf,
    /// The games of the search that are stored, and the most that are left.
    pub stored: u64,
    pub left: u64,
    /// The games of the verdict on each suite, for both sides.
    pub verdict: Vec<u64>,
    /// The games that it takes to share out a gain.
    pub shares: u64,
}

pub(crate) fn tune<T: Task>(task: &T, tunable: &Tunable, request: &Request, control: Control) -> Result<Tuned<T>> {
    let folder = checked_folder::<T>(tunable, request)?;
    let farewell = "interrupted. To go on, give the same command again";
    let search = control.with_farewell(farewell, || control.in_pool(|| Search::prepare(task, tunable, control)))?;
    let (lock, mut state) = control.without_exit(|| open(&folder, &search, control))?;
    let before = state.spent();
    let ending = control.without_exit(|| {
        play_generations(&search, &mut state, &lock, request, control)?;
        judge(&search, &state, &lock, control)
    });
    let notes = folder.join(failures::FOLDER);
    if notes.exists() {
        control.warn(format!("some settings failed games, which counts against them; {} says why", notes.display()));
    }
    let (trial, credit) = ending.map_err(|error| match error.kind() {
        ErrorKind::Interrupted => error.followed_by(format!(
            ", with {} of the search stored. To go on, give the same command again",
            counted(state.spent(), "game")
        )),
        // A bot that finds one of its files changed gives the advice of `lab run`.
        _ => tunable.require_unchanged_files().err().unwrap_or(error),
    })?;

    let best = tunable.to_toml(&trial.plan, &state.tuned(), &path_between(&folder, &tunable.folder)?)?;
    let is_settled = search.is_settled(&state);
    let account = account(before, state.spent(), is_settled);
    Ok(Tuned { state, is_settled, trial, credit, best, account, lock })
}

/// Checks all that `tune` would before its first generation, and writes nothing.
pub(crate) fn outline<T: Task>(task: &T, tunable: &Tunable, request: &Request, control: Control) -> Result<Outline> {
    let folder = checked_folder::<T>(tunable, request)?;
    task.players(&tunable.plan, &tunable.plan.pairings())?;
    let search = Search::new(task, tunable);
    let path = folder.join(TUNING);
    let state = control.without_exit(|| search.go_on_from(read_state(&path, tunable)?, &path, control))?;
    let stored = state.spent();
    let left = if search.is_over(&state, request.budget) { 0 } else { request.budget - stored };
    let verdict = Vec::from_iter(tunable.held_out_suites().iter().map(|suite| 2 * suite.games));
    let shares = games_for_shares(tunable, stored + left, verdict.iter().sum());
    Ok(Outline { folder, stored, left, verdict, shares })
}

/// The folder of the search, unless it or the budget is refused.
fn checked_folder<T: Task>(tunable: &Tunable, request: &Request) -> Result<PathBuf> {
    let folder = request.out.clone().unwrap_or_else(|| default_folder(&request.experiment));
    let least = Search::<T>::least_budget(tunable);
    if request.budget < least {
        return Err(Error::input(format!(
            "the first generation alone takes {} games; write at least `--games {least}`, and better a hundred times that",
            grouped(least)
        )));
    }
    refuse_other_contents(&folder)?;
    Ok(folder)
}

/// Plays generations until the budget is spent. However that ends, the finished ones are stored.
fn play_generations<T: Task>(
    search: &Search<T>,
    state: &mut State,
    lock: &FolderLock,
    request: &Request,
    control: Control,
) -> Result<()> {
    let mut saved = Instant::now();
    let mut line = ProgressLine::new(search.tunable, request.budget, request.describe);
    let ending = Watch::over(request.budget.saturating_sub(state.spent()), lock, control, |watch| {
        while let Some(generation) = search.next(state, request.budget, watch)? {
            state.generations.push(generation);
            if saved.elapsed() > SAVE_EVERY {
                state.write(lock.folder()?)?;
                saved = Instant::now();
            }
            line.update(search, state, watch)?;
        }
        Ok(())
    });
    state.write(lock.folder()?).and(ending)
}

/// Plays the verdict and, if that shows a gain, the games that share it out.
fn judge<T: Task>(
    search: &Search<T>,
    state: &State,
    lock: &FolderLock,
    control: Control,
) -> Result<(Trial<T>, Credit)> {
    let games = search.tunable.held_out_suites().iter().map(|suite| 2 * suite.games).sum();
    let trial = Watch::over(games, lock, control, |watch| {
        watch.progress.set_label("tuned against start, on fresh seeds");
        search.trial(state, watch)
    })?;
    if trial.verdict().0 != Verdict::Better {
        return Ok((trial, Credit::NoGain));
    }
    let games = games_for_shares(search.tunable, state.spent(), trial.games());
    let credit = Watch::over(games, lock, control, |watch| {
        watch.progress.set_label("each parameter's share of the gain");
        search.credit(state, &trial, watch)
    })?;
    Ok((trial, credit))
}

fn default_folder(experiment: &Path) -> PathBuf {
    let mut name = crate::run::default_folder(experiment).into_os_string();
    name.push("-tuning");
    name.into()
}

/// Refuses a folder that holds anything but a search.
fn refuse_other_contents(folder: &Path) -> Result<()> {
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

/// Locks the folder, and gives the search that it holds or a new one.
fn open<T: Task>(folder: &Path, search: &Search<T>, control: Control) -> Result<(FolderLock, State)> {
    let path = folder.join(TUNING);
    // Read once before locking, so that no lock file is left in another search's folder. Read again under the lock,
    // since another process may have added generations in between.
    read_state(&path, search.tunable)?;
    let lock = FolderLock::take_checked(folder)?;
    if let Some(warning) = &lock.warning {
        control.warn(warning);
    }
    let state = search.go_on_from(read_state(&path, search.tunable)?, &path, control)?;
    if state.generations.is_empty() {
        failures::remove_all(lock.folder()?)?;
    }
    state.write(lock.folder()?)?;
    Ok((lock, state))
}

fn read_state(path: &Path, tunable: &Tunable) -> Result<State> {
    if path.exists() { State::parse(&Text::read(path, 1024 * MEBIBYTE)?, tunable) } else { Ok(State::new(tunable)) }
}

fn account(before: u64, spent: u64, is_settled: bool) -> String {
    let work = match (before, spent - before) {
        (0, played) => format!("Searched with {}", counted(played, "game")),
        (kept, 0) => format!("Nothing to search: kept {}", counted(kept, "game")),
        (kept, played) => format!("Searched with {} and kept {}", counted(played, "game"), grouped(kept)),
    };
    if is_settled { format!("{work}, which left only one setting worth trying") } else { work }
}
