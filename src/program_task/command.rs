//! One game of a command: filling in its placeholders, running it, and judging what it printed.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use regex_lite::Regex;
use tempfile::TempDir;

use super::Scored;
use super::output::{Scanner, parse_score};
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::hashed_files::HashedFiles;
use crate::base::outcome::{Failure, Outcome, last_lines};
use crate::plan::{BotSpec, PolicySpec, SUSPECT_SCORES, Scoring, Seeder, fill};
use crate::policy::{Registry, Value};
use crate::process::{self, Ending, Program, SEED_VARIABLE, Tail, describe_crash};

/// The statuses with which a shell says that it cannot start a program.
const NOT_STARTED: [i32; 2] = [126, 127];

/// A score, or else how the game failed, with words that follow "it".
pub(super) type Judgement = std::result::Result<f64, (Outcome, String)>;

pub(crate) struct Command {
    /// The policy as it plays, which may be from a version's copies of its files.
    spec: PolicySpec,
    pub(super) bot: BotSpec,
    /// The folder that the paths of input files start from.
    home: PathBuf,
    pub(super) pattern: Option<Regex>,
    scoring: Scoring,
    pub(super) files: HashedFiles,
    has_scratch: bool,
}

impl Command {
    /// `spec` has to be a command. It is refused if it may not be trusted, or its files have changed.
    pub fn new(spec: &PolicySpec, scoring: Scoring, registry: &Registry) -> Result<Self> {
        spec.require_trust(registry)?;
        let playable = spec.playable().into_owned();
        let bot = playable.bot.clone().expect("the policy is a command");
        Ok(Self {
            home: PathBuf::from(&spec.folder),
            pattern: bot.reading.as_ref().and_then(|reading| reading.pattern()),
            files: spec.files(),
            has_scratch: spec.uses("scratch"),
            spec: playable,
            bot,
            scoring,
        })
    }

    /// The same command, which may play even if its files have changed since the run.
    pub fn with_any_files(self) -> Self {
        Self { files: HashedFiles::default(), ..self }
    }

    /// Whether all its games pass their output through one file, so that two at once would mix up their scores.
    pub(super) fn shares_a_file(&self) -> bool {
        let is_of_one_game = |file: &String| ["{scratch", "{seed", "{game", "$"].iter().any(|part| file.contains(part));
        self.bot.shell_text().is_some_and(|text| !process::files_read_back(text).iter().all(is_of_one_game))
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.bot.timeout)
    }

    /// `of_game` gives the values of the placeholders that are no parameters.
    pub(super) fn program(&self, of_game: &dyn Fn(&str) -> Option<String>) -> Program {
        Program::new(words(&self.spec, of_game), Path::new(&self.spec.folder))
    }

    /// Plays a game in a process of its own. `show` is given its stdout and its stderr as they come.
    pub fn play(
        &self,
        seeder: &Seeder,
        game: u64,
        stop: &AtomicBool,
        show: &mut dyn FnMut(&[u8], &[u8]),
    ) -> Result<(Scored, Option<Failure>)> {
        let scratch = self.has_scratch.then(|| TempDir::with_prefix("lab-scratch-")).transpose();
        let scratch = scratch.map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
        let seed = seeder.seed(game);
        let program = self.program(&|name| match name {
            "input" => Some(self.home.join(seeder.input(game)?).to_string_lossy().into_owned()),
            "scratch" => Some(scratch.as_ref()?.path().to_string_lossy().into_owned()),
            _ => number(name, seeder, game),
        });
        let input = if self.bot.persistent { format!("{seed}\n") } else { String::new() };
        let mut stdout = Scanner::new(self.pattern.as_ref());
        let mut stderr = Scanner::new(self.pattern.as_ref());
        let mut tail = Tail::default();
        let start = Instant::now();
        let (ending, _) = process::run(&program, input.as_bytes(), seed, self.timeout(), stop, &mut |out, err| {
            stdout.take(out);
            stderr.take(err);
            tail.push(err);
            show(out, err);
            ControlFlow::Continue(())
        })?;
        let time = start.elapsed();
        // The result must not count if the program was being rebuilt while it played.
        self.files.require_unchanged("during the run")?;
        stdout.end_line();
        stderr.end_line();
        let tail = tail.into_bytes();
        let judgement = match ending {
            Ending::Exited(status) if status.success() => {
                self.judge(stdout.marked.as_deref().or(stderr.marked.as_deref()), &stdout)?
            }
            Ending::Exited(status) => self.crash(status, &tail)?,
            Ending::TimedOut(words) => {
                Err((Outcome::Timeout, format!("{words}; a new run with a higher `timeout` allows more")))
            }
            Ending::CutOff => unreachable!("all its output is taken"),
        };
        for (name, value) in stdout.data {
            stderr.set(name, value);
        }
        let (scored, failure) = conclude(game, judgement, time, tail);
        let failure = failure.map(|failure| Failure { scratch: scratch.map(Arc::new), ..failure });
        Ok((Scored { data: stderr.data, ..scored }, failure))
    }

    /// A mistyped command would fail every game, so that stops the run.
    pub(super) fn crash(&self, status: ExitStatus, stderr: &[u8]) -> Result<Judgement> {
        let is_shells =
            self.bot.shell_text().is_some() && status.code().is_some_and(|code| NOT_STARTED.contains(&code));
        let last_line = last_lines(stderr, 1);
        if is_shells && last_line.contains("sh: ") {
            return Err(Error::input(format!(
                "the shell cannot start the command; build or install the program, or correct its path{last_line}"
            )));
        }
        Ok(Err((Outcome::Crashed, describe_crash(status))))
    }

    /// Judges the score that was `marked` as one, or else the only line of `stdout`.
    pub(super) fn judge(&self, marked: Option<&str>, stdout: &Scanner) -> Result<Judgement> {
        let illegal = |words: String| Ok(Err((Outcome::Illegal, words)));
        let score = match (marked, stdout.lone_line()) {
            (Some(text), _) | (None, Some(text)) => parse_score(text),
            (None, None) if self.pattern.is_some() => Err("printed no line that `score` matches".to_owned()),
            (None, None) => {
                Err("printed no score; print a line `Score = X`, or one number and nothing more".to_owned())
            }
        };
        let score = match score {
            Ok(score) => score,
            Err(words) => return illegal(words),
        };
        match self.bot.reading.as_ref().and_then(|reading| reading.invalid.as_ref()) {
            Some(invalid) if invalid.contains(&score) => illegal(format!("scored {score}, which is listed as invalid")),
            None if marked.is_some() && self.pattern.is_none() && SUSPECT_SCORES.contains(&score) => {
                Err(Error::input(format!(
                    "it printed `Score = {score}`, which a contest's judge gives to a wrong answer, and here would be a good score. \
                 If it means a wrong answer, set `invalid = [0, -1]`, and if it is a real score, `invalid = []`. \
                 For `lab race`, those are `--invalid=0,-1` and `--invalid=none`"
                )))
            }
            _ => Ok(check(self.scoring, score)),
        }
    }
}

/// Fails a game whose score the experiment cannot use.
pub(super) fn check(scoring: Scoring, score: f64) -> Judgement {
    scoring
        .fault_of(score)
        .map_or(Ok(score), |fault| Err((Outcome::Illegal, format!("scored {score}, which is {fault}"))))
}

/// The result of a game, and its account if it failed.
pub(super) fn conclude(game: u64, judgement: Judgement, time: Duration, stderr: Vec<u8>) -> (Scored, Option<Failure>) {
    let score = judgement.as_ref().copied().map_err(|(outcome, _)| *outcome);
    let failure = judgement.err().map(|(outcome, words)| Failure {
        game,
        outcome,
        reason: format!("it {words}"),
        stderr,
        scratch: None,
    });
    (Scored { microseconds: Some(time.as_micros() as u64), ..Scored::new(score) }, failure)
}

fn number(name: &str, seeder: &Seeder, game: u64) -> Option<String> {
    match name {
        "seed" => Some(seeder.seed(game).to_string()),
        "game" => Some(game.to_string()),
        _ => None,
    }
}

fn words(spec: &PolicySpec, of_game: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let value_of = |name: &str| spec.parameters.get(name).map(Value::to_string).or_else(|| of_game(name));
    let fill_all =
        |bot: &BotSpec| bot.command.iter().map(|word| fill(word, bot.shell_text().is_some(), &value_of)).collect();
    spec.bot.as_ref().map(fill_all).unwrap_or_default()
}

/// What to type in the experiment's folder to play a game by hand. It is `None` if the policy is no command.
pub(crate) fn command_line(spec: &PolicySpec, seeder: &Seeder, game: u64) -> Option<String> {
    let bot = spec.bot.as_ref()?;
    let mut words = words(spec, &|name| match name {
        "input" => seeder.input(game).map(str::to_owned),
        "scratch" => Some("/tmp".to_owned()),
        _ => number(name, seeder, game),
    });
    let text =
        if bot.shell_text().is_some() { words.pop()? } else { Vec::from_iter(words.iter().map(shell_word)).join(" ") };
    let seed = seeder.seed(game);
    Some(if bot.persistent {
        format!("echo {seed} | ({text})")
    } else if spec.uses("seed") && !text.contains(SEED_VARIABLE) {
        text
    } else {
        format!("(export {SEED_VARIABLE}={seed}; {text})")
    })
}
