//! `external`: a program that speaks the contest protocol, in a process for each game or in a persistent one.

mod batch;
mod clock;
mod conversation;
mod link;
mod player;
#[cfg(any(test, not(unix)))]
mod portable;
#[cfg(any(test, fuzzing))]
pub(crate) mod recorded;
mod referee;
#[cfg(all(test, unix))]
mod tests;
#[cfg(unix)]
mod unix;
mod usage;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use batch::Reply;
pub(crate) use conversation::{Speaker, Tap};
use link::Link;
#[cfg(not(unix))]
use portable::{ThreadedLink as NativeLink, limits};
pub(crate) use referee::BotGame;
#[cfg(unix)]
use unix::{PolledLink as NativeLink, limits};

use super::{Limits, Player, PolicyFactory, Watcher};
use crate::base::error::{Error, Result};
use crate::base::hashed_files::HashedFiles;
use crate::base::text::quoted;
use crate::maze::{Boards, Deal};
use conversation::{Conversation, Form};
use player::BotPlayer;
use usage::Usage;

/// The contest's limit for one game, and the least that a persistent bot gets for its start-up.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(12);

/// The environment variable that holds the seed for a bot's own randomness.
pub(crate) const SEED_VARIABLE: &str = "LAB_SEED";

/// Lets the lab raise the limits that bots inherit, and end every child process that they leave behind. That takes a
/// process that is all the lab's, so only the command asks for it.
pub(crate) fn own_process() {
    #[cfg(unix)]
    unix::own_process();
}

/// How many of these threads may play, if each keeps that many bots running, before the machine fails their games.
pub(crate) fn most_threads(threads: usize, bots_each: usize) -> usize {
    // A clock that cannot see waits for a core would charge them to the bots.
    let cores = if Usage::is_known() { threads } else { std::thread::available_parallelism().map_or(1, usize::from) };
    limits::threads_that_fit(threads.min(cores), bots_each)
}

/// The file that a command's first word starts, from this folder.
pub(crate) fn find_program(program: &str, folder: &Path) -> Option<PathBuf> {
    let spellings = |file: PathBuf| [file.with_added_extension(std::env::consts::EXE_EXTENSION), file];
    if is_path(program) {
        return spellings(folder.join(program)).into_iter().find(|file| file.is_file());
    }
    let search = std::env::var_os("PATH")?;
    let files = std::env::split_paths(&search).flat_map(|place| spellings(folder.join(place).join(program)));
    files.into_iter().find(|file| is_executable(file))
}

fn is_executable(file: &Path) -> bool {
    cfg_select! {
        unix => { file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok() }
        _ => { file.is_file() && file.extension().is_some_and(|it| it.eq_ignore_ascii_case("exe")) }
    }
}

/// An outside program, and how to start it.
#[derive(Clone, Debug)]
pub(crate) struct Bot {
    command: Vec<String>,
    folder: PathBuf,
    /// Looked up once, so that the file that was hashed is the one that plays.
    program: Option<PathBuf>,
    is_persistent: bool,
    timeout: Duration,
    shows_stderr: bool,
    files: Arc<HashedFiles>,
    startable: Arc<OnceLock<Result<()>>>,
}

impl Bot {
    /// `command` runs in `folder` with no shell, and has `timeout` for each game.
    pub fn new(command: Vec<String>, folder: &Path, timeout: Duration) -> Self {
        let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_else(|_| folder.to_owned());
        let (program, files) = (command.first().and_then(|program| find_program(program, &folder)), Arc::default());
        let startable = Arc::default();
        Self { command, folder, program, is_persistent: false, timeout, shows_stderr: false, files, startable }
    }

    /// Makes it speak the persistent form of the protocol, or the contest's.
    pub fn persistent(self, is_persistent: bool) -> Self {
        Self { is_persistent, ..self }
    }

    /// Makes its players stop, in place of giving a result, once one of these files has changed.
    pub fn made_of(self, files: HashedFiles) -> Self {
        Self { files: Arc::new(files), ..self }
    }

    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Lets the program write to the lab's own stderr, instead of keeping the end of it.
    pub fn showing_stderr(self) -> Self {
        Self { shows_stderr: true, ..self }
    }

    /// What somebody would type into a shell to start it as a game does.
    pub fn command_line(&self, seed: u64) -> String {
        let words = self.words();
        match self.is_persistent {
            true => format!("{words}, with the seed {seed} as its first line"),
            false => format!("{SEED_VARIABLE}={seed} {words}"),
        }
    }

    /// The command alone, as it is typed into a shell.
    pub fn words(&self) -> String {
        let words = shlex::try_join(self.command.iter().map(String::as_str)).unwrap_or_else(|_| self.command.join(" "));
        words.replace(char::is_control, " ")
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Starts the program once and ends it. Nothing less finds a missing interpreter or a foreign binary.
    pub fn check(&self) -> Result<()> {
        self.startable.get_or_init(|| self.start::<NativeLink>(0).map(drop)).clone()
    }

    /// Plays one game in a process of its own. `tap` hears both sides as they speak.
    pub fn play(
        &self,
        deal: &Deal,
        limits: Limits,
        watcher: Option<&mut dyn Watcher>,
        tap: Option<&mut dyn Tap>,
    ) -> Result<BotGame> {
        let link: NativeLink = self.start(deal.policy_seed)?;
        let conversation = Conversation::new(link, self.first_form(), self.timeout, limits, tap);
        referee::play(conversation, deal, limits.max_queries, watcher)
    }

    fn first_form(&self) -> Form {
        if self.is_persistent { Form::FirstOfMany } else { Form::Contest }
    }

    fn start<L: Link>(&self, seed: u64) -> Result<L> {
        let Some((program, arguments)) = self.command.split_first() else {
            return Err(Error::input("the command is empty; name a program, as in [\"python3\", \"bot.py\"]"));
        };
        // Systems differ on whether a relative path starts from the parent's folder or the child's.
        let unfound = || if is_path(program) { self.folder.join(program) } else { program.into() };
        let mut command = Command::new(self.program.clone().unwrap_or_else(unfound));
        command.args(arguments).current_dir(&self.folder);
        match self.is_persistent {
            true => command.env_remove(SEED_VARIABLE),
            false => command.env(SEED_VARIABLE, seed.to_string()),
        };
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(if self.shows_stderr { Stdio::inherit() } else { Stdio::piped() });
        L::start(command).map_err(|cause| {
            let remedy = self.remedy(program, &cause);
            Error::input(format!("cannot start {}: {cause}; {remedy}", quoted(program))).caused_by(cause)
        })
    }

    fn remedy(&self, program: &str, cause: &io::Error) -> String {
        let folder = self.folder.display();
        let has_space_only_in_folder = program
            .rsplit_once(std::path::is_separator)
            .is_some_and(|(place, name)| !name.contains(' ') && self.folder.join(place).is_dir());
        let is_there = self.folder.join(program).is_file();
        if let Some(remedy) = limits::remedy(cause) {
            return remedy.to_owned();
        }
        match cause.kind() {
            io::ErrorKind::ExecutableFileBusy => "it is being written, so wait for its build to end".to_owned(),
            _ if !self.folder.is_dir() => format!("it runs in {folder}, which is not a folder"),
            io::ErrorKind::NotFound if self.program.is_some() => {
                "the file is there, so check the interpreter in its `#!` line, and that the line does not end in CRLF"
                    .to_owned()
            }
            io::ErrorKind::NotFound if is_there => format!("write `./{program}` for the file in {folder}"),
            io::ErrorKind::NotFound if program.contains(' ') && !has_space_only_in_folder => {
                "no shell splits the command, so give the program and each argument as a word of its own".to_owned()
            }
            io::ErrorKind::NotFound if is_path(program) => format!("build it, or correct its path from {folder}"),
            io::ErrorKind::NotFound => "install it, or give its path".to_owned(),
            io::ErrorKind::PermissionDenied if is_there => {
                "make it executable with `chmod +x`, or put its interpreter first".to_owned()
            }
            _ => "check that it is a program for this machine, or a script with a `#!` line".to_owned(),
        }
    }
}

/// Whether the word leads to a file, as against a name to look up in `PATH`.
fn is_path(program: &str) -> bool {
    program.contains(std::path::is_separator)
}

impl PolicyFactory for Bot {
    fn admit(&self, _: &Boards) -> Result<()> {
        self.check()
    }

    fn is_external(&self) -> bool {
        true
    }

    fn player(&self) -> Box<dyn Player> {
        Box::new(BotPlayer::<NativeLink>::new(self.clone()))
    }
}
