//! The library's entry point.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;

use super::follower::follow;
use super::{
    BatchPolicy, Experiment, ExperimentBuilder, ExplainOptions, Explanation, MapOptions, PolicyKind, Replay,
    ReplayOptions, SeededPolicy, ValueMap,
};

use crate::base::control::{Control, default_threads};
use crate::base::error::Result;
use crate::base::fs;
use crate::base::text::{MEBIBYTE, Text};
use crate::cli;
use crate::inspect::explain::explain;
use crate::plan::{COMMAND, EXTERNAL};
use crate::policy::Registry;

/// The kinds of policy that experiments can name, and the `lab` command over them.
///
/// A kind that you [`register`](Self::register) works wherever a built-in one does: in experiments and
/// their sweeps, and in `list`, `replay` and `bot`. The [crate's page](crate) has a whole program.
pub struct Lab {
    pub(super) registry: Registry,
}

impl Lab {
    /// A lab with the built-in policies.
    pub fn new() -> Self {
        Self { registry: Registry::built_in() }
    }

    /// Adds a kind of policy.
    ///
    /// # Panics
    ///
    /// If the lab already has a kind of that name.
    #[must_use]
    pub fn register(mut self, kind: PolicyKind) -> Self {
        let kind = kind.into_kind();
        let is_taken = [EXTERNAL, COMMAND].iter().any(|own| kind.name.eq_ignore_ascii_case(own))
            || self.registry.find(&kind.name).is_ok();
        assert!(!is_taken, "there is already a policy kind `{}`; give yours another name", kind.name);
        self.registry.add(kind);
        self
    }

    /// Has a function play in every experiment that this lab reads, after the experiment's own policies.
    ///
    /// A `[[policy]]` table with its `name` and `kind = "function"` puts it elsewhere, or gives it `suites`.
    #[must_use]
    pub fn with_batch_policy(mut self, policy: BatchPolicy) -> Self {
        self.registry.add_function(policy.0);
        self
    }

    /// Has a function from a seed to a score play in every experiment that this lab reads, after its own commands.
    #[must_use]
    pub fn with_seeded_policy(mut self, policy: SeededPolicy) -> Self {
        self.registry.add_scorer(policy.0);
        self
    }

    /// Starts writing an experiment in code.
    pub fn experiment(&self) -> ExperimentBuilder {
        ExperimentBuilder::new(self.registry.clone())
    }

    /// Checks the text of an experiment file. Its paths start from the working directory.
    pub fn parse(&self, toml: &str) -> Result<Experiment> {
        Experiment::parse(&Text::decode("the experiment", toml.as_bytes())?, Path::new(""), self.registry.clone())
    }

    /// Reads and checks an experiment file. Its paths start from its own folder.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Experiment> {
        let path = path.as_ref();
        Experiment::parse(&Text::read(path, MEBIBYTE)?, path.parent().unwrap_or(Path::new("")), self.registry.clone())
    }

    /// Makes this process the `lab` command: it runs what the process's arguments name.
    ///
    /// This alone takes the process over. It handles Ctrl-C, SIGTERM and SIGHUP, and may exit on them. Before it starts
    /// a bot it raises the limits on the stack and on open files, and on Linux it adopts and ends the processes that bots
    /// leave behind.
    pub fn main(&self) -> ExitCode {
        // The shells of Windows leave `*` for the program to expand.
        cli::take_over(&self.registry, wild::args_os()).into()
    }

    /// Like [`main`](Self::main), in an interpreter that runs the executable `script` with these words after it.
    ///
    /// It returns the exit status. Commands that start the lab again, such as `submit`, start the script.
    pub fn main_of_script(&self, script: impl AsRef<Path>, words: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
        fs::LAUNCHER.get_or_init(|| script.as_ref().to_owned());
        cli::take_over(&self.registry, with_program_name(words))
    }

    /// Runs a command as if its words had been typed after `lab`, and returns its exit status.
    ///
    /// It prints as the command does, but leaves signals and child processes to your program.
    ///
    /// ```
    /// use std::process::ExitCode;
    ///
    /// assert_eq!(maze_lab::Lab::new().run(["list", "--format", "csv"]), ExitCode::SUCCESS);
    /// ```
    pub fn run(&self, words: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        cli::main_with(&self.registry, with_program_name(words)).into()
    }

    /// Judges the choices of a stored run's policy, and writes the files of `lab explain`. It prints nothing.
    ///
    /// `is_cancelled` is asked on this thread, every 20 ms.
    pub fn explain(
        &self,
        run: impl AsRef<Path>,
        policy: &str,
        options: ExplainOptions,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<Explanation> {
        let control = Control::unwatched(if options.threads == 0 { default_threads() } else { options.threads });
        let registry = self.registry.trusting(options.trust);
        let request = options.into_request(run.as_ref(), policy)?;
        control.cancelling_when(&is_cancelled, |control| explain(&request, &registry, control)).map(Explanation)
    }

    /// Plays one game of a stored run again, and gives its viewer. It prints nothing, and writes no file.
    ///
    /// `is_cancelled` is asked on this thread, every 20 ms.
    pub fn replay(
        &self,
        run: impl AsRef<Path>,
        policy: &str,
        options: ReplayOptions,
        is_cancelled: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<Replay> {
        let run = run.as_ref();
        let on_progress = move |_, _| if is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let (mut replay, warnings) =
            follow(default_threads(), &on_progress, |control| options.play(run, policy, &self.registry, control))?;
        replay.warnings = warnings;
        Ok(replay)
    }

    /// Plays a policy from every free cell of a board file, as `lab map` does. It prints nothing.
    ///
    /// The policy is a kind with its defaults, a [`BatchPolicy`], or one of `options.experiment`. `on_progress` works as
    /// in [`Experiment::on_progress`].
    ///
    /// ```no_run
    /// use std::ops::ControlFlow;
    ///
    /// let map = maze_lab::Lab::new().map("a.maze", "mdp", Default::default(), |_, _| ControlFlow::Continue(()))?;
    /// print!("{}", map.csv());
    /// # Ok::<(), maze_lab::Error>(())
    /// ```
    pub fn map(
        &self,
        board: impl AsRef<Path>,
        policy: &str,
        options: MapOptions,
        on_progress: impl Fn(u64, u64) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Result<ValueMap> {
        let board = board.as_ref();
        let threads = if options.threads == 0 { default_threads() } else { options.threads };
        let (found, warnings) =
            follow(threads, &on_progress, |control| options.play(board, policy, &self.registry, control))?;
        Ok(ValueMap { found, warnings })
    }
}

fn with_program_name(words: impl IntoIterator<Item = impl Into<OsString>>) -> impl Iterator<Item = OsString> {
    std::iter::once("lab".into()).chain(words.into_iter().map(Into::into))
}

impl Default for Lab {
    fn default() -> Self {
        Self::new()
    }
}
