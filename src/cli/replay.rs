//! `lab replay`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ArgGroup;

use super::output::{Status, print};
use super::trust::Trust;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::seal::{is_sealed, seal_of};
use crate::base::text::quoted;
use crate::inspect::replay::{Request, StoredGame};
use crate::maze::protocol::JudgeLines;
use crate::maze::{Maze, Query};
use crate::policy::{Opinion, Reference, Registry, Watcher};
use crate::report::replay::{Detail, Listing, Page, Presenter, result, summary};
use crate::run::Manifest;

/// Play one game of a run again, and show what happened and why
///
/// A game of a command is run once more, with its output shown.
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("which").args(["game", "worst"]).required(true),
    group = ArgGroup::new("form").args(["html", "transcript", "board", "frames"]),
    after_help = "Examples:
  lab replay results/first --suite small --policy greedy --game 12
  lab replay results/first --suite small --policy greedy --worst --versus random --html game.html
  lab replay results/first --suite small --policy greedy --worst --board > hard.maze
  lab replay results/bots --suite small --policy mine --worst -- ./bot-debug"
)]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,

    /// The game's suite, if the run has several
    #[arg(long, value_name = "S")]
    suite: Option<String>,

    /// The policy that plays
    #[arg(long, value_name = "P")]
    policy: String,

    /// The game's number, from 0, as in games.csv
    #[arg(long, value_name = "K", value_parser = super::numbers::whole(0..=u64::MAX))]
    game: Option<u64>,

    /// Pick the policy's highest score or, with --versus, its largest loss
    #[arg(long)]
    worst: bool,

    /// Put a second policy beside it, of the run or built in, and find their first disagreement
    #[arg(long, value_name = "P2")]
    versus: Option<String>,

    /// Whose values give regret and luck [default: optimal up to 4 × 4, and on 5 × 5 if cached; else champion]
    #[arg(long, value_enum, ignore_case = true)]
    against: Option<Reference>,

    /// Write a self-contained viewer (`-` is stdout). It replaces no file but an unedited viewer
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Print the judge's stream
    #[arg(long)]
    transcript: bool,

    /// Print the board file, without playing
    #[arg(long, conflicts_with = "command")]
    board: bool,

    /// Draw the board after each query
    #[arg(long)]
    frames: bool,

    /// Show every query, however long the game
    #[arg(long)]
    all: bool,

    /// Wall seconds for an outside program [default: as in the run]
    #[arg(long, value_name = "SECONDS", value_parser = super::judge::seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    trust: Trust,

    /// A program to play in the policy's place, with the same board, dice and LAB_SEED, and its stderr shown
    #[arg(last = true)]
    command: Vec<String>,
}

pub(super) fn execute(args: Args, registry: &Registry, control: Control) -> Result<Status> {
    let registry = &args.trust.apply(registry);
    let plan = Manifest::read(&args.run)?.experiment;
    let suite = match (&args.suite, &plan.suites[..]) {
        (Some(name), _) => name.clone(),
        (None, [only]) => only.name.clone(),
        (None, all) => {
            return Err(Error::input(format!(
                "the run has several suites; name one with `--suite`, such as {}",
                quoted(&all[0].name)
            )));
        }
    };
    if !plan.is_maze() {
        let asks_of_maze =
            args.versus.is_some() || args.against.is_some() || args.html.is_some() || args.timeout.is_some();
        if asks_of_maze || args.transcript || args.board || args.frames || args.all || !args.command.is_empty() {
            return Err(Error::input(
                "those flags are only for the maze; a command's game takes `--suite`, `--policy`, and `--game` or `--worst`",
            ));
        }
        return super::rerun::execute(&args.run, &suite, &args.policy, args.game, registry, control);
    }
    let Args { policy, versus, game, command, timeout, .. } = args;
    let file = args.html.as_deref().filter(|&file| file != Path::new("-"));
    file.map_or(Ok(()), check_destination)?;
    let request = Request { suite: Some(suite), policy, versus, game, command, timeout };
    let mut game = StoredGame::find(&args.run, &request, registry, control)?;
    if args.board {
        print(game.start())?;
    } else if args.transcript {
        print_transcript(&mut game, control)?;
    } else {
        let (replay, values) = game.replay(args.against)?;
        let mut presenter: Box<dyn Presenter> = match args.html {
            Some(_) => Box::new(Page::new(replay.clone())),
            None => Box::new(Listing::new(replay.clone(), Detail { every_query: args.all, frames: args.frames })),
        };
        let mut output = Output::new(file)?;
        let sides = game
            .record(values, args.all, &mut |recordings| output.write(|out| presenter.write_queries(out, recordings)))?;
        output.write(|out| presenter.write_end(out, &sides))?;
        output.finish()?;
        if let Some(file) = file {
            for (name, side) in replay.policies.iter().zip(&sides) {
                print(summary(name, side, replay.reference))?;
            }
            control.note(format_args!("Wrote {}", file.display()));
        }
    }
    Ok(Status::of_replay(game.is_contradicted, game.has_command_failed))
}

/// A page may replace an unedited replay, but no other file that has any content.
fn check_destination(file: &Path) -> Result<()> {
    let has_content = file.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    if has_content && !(Page::is_in(file) && is_sealed(file)) {
        return Err(Error::input(format!(
            "{} exists, and is not an unedited page of `lab replay`; give `--html` another name",
            file.display()
        )));
    }
    Ok(())
}

/// Stdout, or a file that is left alone until the whole of its new content is there.
enum Output<'a> {
    Stdout,
    File { path: &'a Path, draft: File },
}

impl<'a> Output<'a> {
    fn new(file: Option<&'a Path>) -> Result<Self> {
        let Some(path) = file else { return Ok(Self::Stdout) };
        let draft = tempfile::tempfile().map_err(|cause| Error::io("write", &std::env::temp_dir(), cause))?;
        Ok(Self::File { path, draft })
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            write(&mut out).and_then(|()| out.flush())
        };
        match self {
            Self::Stdout => buffered(&mut io::stdout()).map_err(Error::output),
            Self::File { draft, .. } => {
                buffered(draft).map_err(|cause| Error::io("write", &std::env::temp_dir(), cause))
            }
        }
    }

    /// Copies the draft and its seal to the file. A rename would replace a link or a device instead of writing to it.
    fn finish(self) -> Result<()> {
        let Self::File { path, mut draft } = self else { return Ok(()) };
        let mut copy = || {
            draft.rewind()?;
            let seal = seal_of(&mut draft)?;
            draft.rewind()?;
            io::copy(&mut (&mut draft).chain(seal.as_bytes()), &mut File::create(path)?)
        };
        copy().map(drop).map_err(|cause| Error::io("write", path, cause))
    }
}

fn print_transcript(game: &mut StoredGame, control: Control) -> Result<()> {
    let mut transcript = Transcript { lines: JudgeLines::opening(game.start()), printed: Ok(()) };
    if let Some(seed) = game.seed_line() {
        transcript.lines.put_seed_first(seed);
    }
    let (played, remarks) = game.play(&mut transcript)?;
    transcript.printed.and_then(|()| print(transcript.lines.as_str()))?;
    control.note([vec![format!("{}: {}", game.name(), result(&played))], remarks].concat().join("\n  "));
    Ok(())
}

/// Prints the judge's stream as the game goes on, since a long one would not fit in memory.
struct Transcript {
    lines: JudgeLines,
    printed: Result<()>,
}

impl Watcher for Transcript {
    fn see(&mut self, maze: &Maze, query: Query, _: Option<Opinion>) {
        self.lines.query(maze, query);
        if self.lines.as_str().len() >= 1 << 16 {
            self.printed = self.printed.clone().and_then(|()| print(self.lines.as_str()));
            self.lines.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_by_a_finished_page() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.html");
        std::fs::write(&path, "an earlier page").unwrap();
        let mut output = Output::new(Some(&path)).unwrap();
        output.write(|out| out.write_all(b"new")).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"an earlier page");
        output.finish().unwrap();
        assert!(std::fs::read(&path).unwrap().starts_with(b"new\n<!--") && is_sealed(&path));
    }
}
