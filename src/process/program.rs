//! A command to run: how its program is found and started, and what to tell the user if it does not start.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::limits;
use super::link::Link;
use super::usage::Usage;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;

/// The environment variable that holds the seed for a program's own randomness.
pub(crate) const SEED_VARIABLE: &str = "LAB_SEED";

/// A program with its arguments, and the folder that it runs in. No shell is involved.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    command: Vec<String>,
    folder: PathBuf,
    /// The executable is looked up only once, so that the file that was hashed is the one that runs.
    executable: Option<PathBuf>,
    shows_stderr: bool,
}

impl Program {
    pub fn new(command: Vec<String>, folder: &Path) -> Self {
        let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_else(|_| folder.to_owned());
        let executable = command.first().and_then(|program| find_program(program, &folder));
        Self { command, folder, executable, shows_stderr: false }
    }

    /// Lets the program write to the lab's own stderr. Otherwise the end of its stderr is kept.
    pub fn showing_stderr(self) -> Self {
        Self { shows_stderr: true, ..self }
    }

    /// Gives the command as somebody would type it into a shell.
    pub fn words(&self) -> String {
        let words = shlex::try_join(self.command.iter().map(String::as_str)).unwrap_or_else(|_| self.command.join(" "));
        words.replace(char::is_control, " ")
    }

    /// Starts a process with the `seed` in `SEED_VARIABLE`. Without a seed, that variable is unset.
    pub fn start<L: Link>(&self, seed: Option<u64>) -> Result<L> {
        let Some((program, arguments)) = self.command.split_first() else {
            return Err(Error::input("the command is empty; name a program, as in [\"python3\", \"bot.py\"]"));
        };
        // Systems differ on whether a relative path starts from the parent's folder or the child's.
        let as_written = || if is_path(program) { self.folder.join(program) } else { program.into() };
        let mut command = Command::new(self.executable.clone().unwrap_or_else(as_written));
        command.args(arguments).current_dir(&self.folder);
        match seed {
            Some(seed) => command.env(SEED_VARIABLE, seed.to_string()),
            None => command.env_remove(SEED_VARIABLE),
        };
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(if self.shows_stderr { Stdio::inherit() } else { Stdio::piped() });
        L::start(command).map_err(|cause| {
            let remedy = self.remedy(program, &cause);
            Error::input(format!("cannot start {}: {cause}; {remedy}", quoted(program))).caused_by(cause)
        })
    }

    /// Says what the user can do about a failure to start.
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
            io::ErrorKind::NotFound if self.executable.is_some() => {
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

/// Tells a path from a bare name, which is looked up in `PATH`.
fn is_path(program: &str) -> bool {
    program.contains(std::path::is_separator)
}

/// Finds the file that a command's first word starts, when the command runs in this folder.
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
        _ => { file.is_file() && file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe")) }
    }
}

/// Gives how many of these threads the machine can serve, if each thread keeps `processes_each` processes running.
pub(crate) fn most_threads(threads: usize, processes_each: usize) -> usize {
    // A clock that cannot see waits for a core would charge them to the programs. Each thread then needs its own core.
    let cores = if Usage::is_known() { threads } else { std::thread::available_parallelism().map_or(1, usize::from) };
    limits::threads_that_fit(threads.min(cores), processes_each)
}
