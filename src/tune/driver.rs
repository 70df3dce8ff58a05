//! From an experiment with ranges to a folder with the tuned values and their verdict.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Search, State, Trial, Watch};
use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs::{self, draft_of, path_between};
use crate::base::outcome::Failure;
use crate::base::text::{MEBIBYTE, Text, counted, grouped};
use crate::plan::Tunable;
use crate::run::Task;
use crate::run::folder::{FolderLock, LOCK, Manifest, TUNING};

/// Generations that are quicker than this are stored several at a time.
const SAVE_EVERY: Duration = Duration::from_millis(200);

pub(crate) struct Request {
    pub experiment: PathBuf,
    pub out: Option<PathBuf>,

    pub budget: u64,

    /// Says how the search stands, for the progress line.
    pub describe: fn(&Tunable, &State) -> String,
}

/// A search that has spent its budget, and its verdict. Its folder stays locked, for the report.
pub(crate) struct Tuned<T: Task> {
    pub state: State,
    pub trial: Trial<T>,
    /// The experiment file of the trial.
    pub best: String,
    /// What was played and kept, in words.
    pub account: String,
    pub lock: FolderLock,
}

pub(crate) fn tune<T: Task>(task: &T, tunable: &Tunable, request: &Request, control: Control) -> Result<Tuned<T>> {
    let folder = request.out.clone().unwrap_or_else(|| default_folder(&request.experiment));
    let least = Search::<T>::least_budget(tunable);
    if request.budget < least {
        return Err(Error::input(format!(
            "the first generation alone takes {} games; write at least `--games {least}`, and better a hundred times that",
            grouped(least)
        )));
    }
    refuse_other_contents(&folder)?;
    let farewell = "interrupted. To go on, give the same command again";
    let search = control.with_farewell(farewell, || control.in_pool(|| Search::prepare(task, tunable, control)))?;
    let (lock, mut state) = control.without_exit(|| open(&folder, &search, control))?;
    let before = state.spent();
    let trial = control.without_exit(|| {
        play_generations(&search, &mut state, &lock, request, control)?;
        let games = tunable.plan.suites.iter().map(|suite| 2 * suite.games).sum();
        with_progress_bar(games, control, |watch| {
            watch.progress.set_label("tuned against start, on fresh seeds");
            search.trial(&state, watch)
        })
    });
    let trial = trial.map_err(|error| match error.kind() {
        ErrorKind::Interrupted => error.followed_by(format!(
            ", with {} of the search stored. To go on, give the same command again",
            counted(state.spent(), "game")
        )),
        _ => error,
    })?;

    let best = tunable.to_toml(&trial.plan, &state.tuned(), &path_between(&folder, &tunable.folder)?)?;
    let account = account(before, state.spent(), search.is_settled(&state));
    Ok(Tuned { state, trial, best, account, lock })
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
    let mut noted = Instant::now();
    let ending = with_progress_bar(request.budget.saturating_sub(state.spent()), control, |watch| {
        while let Some(generation) = search.next(state, request.budget, watch)? {
            state.generations.push(generation);
            let words = (request.describe)(search.tunable, state);
            // A log file gets no bar.
            if !watch.progress.is_visible() && noted.elapsed() > Duration::from_secs(10) {
                control.note(format!("After {}: {words}", counted(state.spent(), "game")));
                noted = Instant::now();
            }
            watch.progress.set_label(&words);
            if saved.elapsed() > SAVE_EVERY {
                state.write(lock.folder()?)?;
                saved = Instant::now();
            }
        }
        Ok(())
    });
    state.write(lock.folder()?).and(ending)
}

/// Runs `work` with a progress bar over `games`. Only the first failed game gives a warning, as a search expects some.
fn with_progress_bar<R>(games: u64, control: Control, work: impl FnOnce(Watch) -> R) -> R {
    let has_warned = Cell::new(false);
    let on_failure = |_, _, failure: &Failure| {
        if !has_warned.replace(true) {
            control.warn(format!("a setting failed a game, which counts against it: {}", failure.account()));
        }
        Ok(())
    };
    work(Watch { control, progress: &*control.progress(games, "games"), on_failure: &on_failure })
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
    let read = || {
        if path.exists() {
            State::parse(&Text::read(&path, 1024 * MEBIBYTE)?, search.tunable)
        } else {
            Ok(State::new(search.tunable))
        }
    };
    // Read once before locking, so that no lock file is left in another search's folder. Read again under the lock,
    // since another process may have added generations in between.
    read()?;
    let lock = FolderLock::take_checked(folder)?;
    if let Some(warning) = &lock.warning {
        control.warn(warning);
    }
    let state = search.go_on_from(read()?, &path, control)?;
    state.write(lock.folder()?)?;
    Ok((lock, state))
}

fn account(before: u64, spent: u64, is_settled: bool) -> String {
    let work = match (before, spent - before) {
        (0, played) => format!("Searched with {}", counted(played, "game")),
        (kept, 0) => format!("Nothing to search: kept {}", counted(kept, "game")),
        (kept, played) => format!("Searched with {} and kept {}", counted(played, "game"), grouped(kept)),
    };
    if is_settled { format!("{work}, which left only one setting worth trying") } else { work }
}
