//! `lab judge`.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::output::{Status, print};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::text::{MEBIBYTE, Text, quoted};
use crate::judge::judge;
use crate::maze::protocol;
use crate::plan;
use crate::policy::external::{Bot, DEFAULT_TIMEOUT, RefereedGame, Speaker, Tap};
use crate::report::replay::{counted, result};

/// Room for over ten million queries.
const LARGEST_RECORDING: u64 = 256 * MEBIBYTE;

/// Judge one game of an outside program, or check a recorded judge's stream
#[derive(clap::Args)]
#[command(
    override_usage = "lab judge [OPTIONS] <BOARD> -- <COMMAND>...\n       lab judge --verify <FILE>",
    after_help = "Examples:
  lab judge board.maze -- python3 bot.py           Play one game, with the bot's stderr shown
  lab judge board.maze --dialogue -- ./bot         Watch both sides speak
  lab judge board.maze --transcript -- ./bot > in  Record the judge's stream, for `./bot < in`
  lab judge --verify in                            Check a stream against the rules

Exit status: 0 won or valid; 1 capped or invalid; 3 the bot failed."
)]
pub(super) struct Args {
    /// A board file: the size, the rows, the finish and the piece
    #[arg(required_unless_present = "verify")]
    board: Option<PathBuf>,

    /// The program and its arguments
    #[arg(last = true, required_unless_present = "verify")]
    command: Vec<String>,

    /// Decides the dice and the bot's LAB_SEED
    #[arg(long, value_name = "S", default_value_t = 0, value_parser = super::numbers::seed)]
    seed: u64,

    /// Print the judge's stream, and the verdict on stderr
    #[arg(long)]
    transcript: bool,

    /// Print the lines of both sides as they are spoken
    #[arg(long, conflicts_with = "transcript")]
    dialogue: bool,

    /// Speak the persistent form: the game's seed comes first, as a line
    #[arg(long)]
    persistent: bool,

    /// Seconds for the game [default: 12]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Cap the game at this many queries
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = super::numbers::whole(1..=plan::MAX_QUERIES))]
    max_queries: u64,

    /// Check a recorded judge's stream against the rules (`-` is stdin)
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["board", "command", "seed", "transcript", "dialogue", "timeout", "max_queries"])]
    verify: Option<PathBuf>,
}

pub(super) fn seconds(typed: &str) -> std::result::Result<Duration, String> {
    let [least, most] = plan::BotSpec::TIMEOUTS;
    let seconds = typed.trim().parse().ok().filter(|seconds| (least..=most).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("write a number of seconds from {least} to {most}"))
}

pub(super) fn execute(args: Args, control: Control) -> Result<Status> {
    let Some(board) = &args.board else {
        return verify(&args.verify.expect("clap asks for a board or a recording"), args.persistent);
    };
    let bot = Bot::new(args.command, Path::new("."), args.timeout.unwrap_or(DEFAULT_TIMEOUT)).showing_stderr();
    let bot = bot.persistent(args.persistent);
    let mut record = Record { transcript: args.transcript, dialogue: args.dialogue, last: VecDeque::new() };
    let game = judge(&bot, board, args.seed, args.max_queries, &mut record, control)?;
    let account = record.account(&game);
    if args.transcript {
        control.note(account)
    } else {
        print(account + "\n")?
    }
    if let Some(warning) = &game.warning {
        control.warn(warning);
    }
    Ok(match game.played.outcome {
        Outcome::Won => Status::Done,
        Outcome::Capped => Status::CheckFailed,
        _ => Status::BotFailed,
    })
}

fn verify(file: &Path, is_persistent: bool) -> Result<Status> {
    let recording = Text::read(file, LARGEST_RECORDING)?;
    let verify = if is_persistent { protocol::verify_persistent } else { protocol::verify };
    match verify(&recording) {
        Ok(queries) => print(format_args!("valid: won in {}\n", counted(queries))).map(|()| Status::Done),
        Err(breach) => print(format_args!("invalid: {breach}\n")).map(|()| Status::CheckFailed),
    }
}

/// Prints the lines that were asked for, and keeps the last few to explain a failure.
struct Record {
    transcript: bool,
    dialogue: bool,
    last: VecDeque<(Speaker, String)>,
}

impl Tap for Record {
    fn hear(&mut self, speaker: Speaker, line: &str) -> Result<()> {
        const KEPT: usize = 8;
        if self.dialogue {
            return print(format_args!("{}\n", attributed(speaker, line)));
        }
        if self.last.len() == KEPT {
            self.last.pop_front();
        }
        self.last.push_back((speaker, line.to_owned()));
        if self.transcript && speaker == Speaker::Judge { print(format_args!("{line}\n")) } else { Ok(()) }
    }
}

impl Record {
    fn account(&self, game: &RefereedGame) -> String {
        let mut lines = vec![format!("{} ({:.3} s)", result(&game.played), game.time.as_secs_f64())];
        if let Some(failure) = &game.failure {
            lines[0] += &format!(": {}", failure.reason);
            if !self.last.is_empty() {
                lines.push("The last lines were:".to_owned());
            }
            lines.extend(self.last.iter().map(|(speaker, line)| format!("  {}", attributed(*speaker, line))));
        }
        lines.join("\n")
    }
}

fn attributed(speaker: Speaker, line: &str) -> String {
    match speaker {
        Speaker::Judge => format!("judge: {line}"),
        Speaker::Bot if line.chars().all(|c| c.is_ascii_alphanumeric()) => format!("  bot: {line}"),
        Speaker::Bot => format!("  bot: {}", quoted(line)),
    }
}
