//! One game against a bot, from the opening lines to the result.

use std::process::ExitStatus;
use std::time::Duration;

use super::conversation::{Breakdown, Conversation, LONGEST_LINE};
use crate::base::error::Result;
use crate::base::outcome::{Failure, Outcome};
use crate::base::text::{grouped, quoted};
use crate::maze::protocol::JudgeLines;
use crate::maze::{Coin, Deal, Die, Game, Played};
use crate::policy::Watcher;
use crate::process::{Link, limits};

/// How a bot's game went.
#[derive(Debug)]
pub(crate) struct RefereedGame {
    pub played: Played,
    pub time: Duration,
    pub failure: Option<Failure>,
    /// What the bot did wrong after it had won. That costs nothing here, but may in a contest.
    pub warning: Option<String>,
    pub(super) has_answered: bool,
    /// The bot's exit status, if it exited by itself.
    pub(super) status: Option<ExitStatus>,
}

/// A breakdown, and the two answers that were due.
type Foul = (Breakdown, [&'static str; 2]);
type Ending = std::result::Result<Outcome, Foul>;

/// Plays a game, and ends the process.
pub(super) fn play<L: Link>(
    mut bot: Conversation<L>,
    deal: &Deal,
    max_queries: u64,
    mut watcher: Option<&mut dyn Watcher>,
) -> Result<RefereedGame> {
    let mut game = Game::new(deal, max_queries);
    let ending = play_queries(&mut bot, deal, &mut game, &mut watcher);
    conclude(bot, deal, game, ending)
}

/// Plays a game of a persistent bot, and gives the process back if it is fit for another.
pub(super) fn play_and_keep<L: Link>(
    mut bot: Conversation<L>,
    deal: &Deal,
    max_queries: u64,
    watcher: &mut Option<&mut dyn Watcher>,
) -> Result<(RefereedGame, Option<L>)> {
    let mut game = Game::new(deal, max_queries);
    let ending = play_queries(&mut bot, deal, &mut game, watcher);
    if !matches!(ending, Ok(Outcome::Won)) || bot.extra_output().is_some() {
        return conclude(bot, deal, game, ending).map(|game| (game, None));
    }
    let played = game.end(Outcome::Won);
    let time = bot.wall_time();
    let has_answered = bot.has_answered();
    Ok((RefereedGame { played, time, failure: None, warning: None, has_answered, status: None }, Some(bot.into_link())))
}

/// Ends the process, and works out the result of the game.
fn conclude<L: Link>(mut bot: Conversation<L>, deal: &Deal, game: Game, ending: Ending) -> Result<RefereedGame> {
    let time = bot.wall_time();
    let allowed = time_allowed(&bot);
    let has_exited = matches!(ending, Ok(Outcome::Won) | Err((Breakdown::Gone, _))) && bot.let_exit();
    if ending.is_err() {
        // A scheduler such as Slurm signals the bots along with the lab. That is not a failure of the bot.
        bot.check_stop()?;
    }
    let cpu = if ending.is_err() { bot.cpu_time_of_process() } else { None };
    let is_persistent = bot.is_persistent();
    let has_answered = bot.has_answered();
    let extra_output = bot.extra_output();
    let may_not_read_seeds = bot.is_first_of_many() && !has_answered;
    let ended = bot.end();
    let status = if has_exited { ended.status } else { None };
    let (outcome, failure, warning) = match ending {
        Ok(Outcome::Won) => (Outcome::Won, None, warning_after_win(status, is_persistent, extra_output)),
        Ok(outcome) => (outcome, None, None),
        Err(foul) => {
            if let Some(status) = status {
                limits::check_not_exceeded(status, cpu)?;
            }
            let (outcome, what_it_did) = describe_foul(foul, status, &allowed)?;
            let mut reason = format!("in query {}, the bot {what_it_did}", grouped(game.queries() + 1));
            if may_not_read_seeds {
                reason += ". A persistent bot reads each game's seed before the size";
            }
            let stderr = ended.stderr.into_bytes();
            (outcome, Some(Failure { game: deal.game, outcome, reason, stderr, scratch: None }), None)
        }
    };
    Ok(RefereedGame { played: game.end(outcome), time, failure, warning, has_answered, status })
}

fn play_queries<L: Link>(
    bot: &mut Conversation<L>,
    deal: &Deal,
    game: &mut Game,
    watcher: &mut Option<&mut dyn Watcher>,
) -> Ending {
    let mut lines = JudgeLines::opening(game.maze());
    if bot.is_persistent() {
        lines.put_seed_first(deal.policy_seed);
    }
    loop {
        if let Some(outcome) = game.outcome() {
            // The result stands, whether or not the bot still listens.
            let _ = bot.say(lines.as_str());
            return Ok(outcome);
        }
        let action = game.toss(Coin::ALL[ask(bot, &mut lines, Coin::ALL.map(Coin::name))?]);
        lines.face(action);
        let query = game.roll(action, Die::ALL[ask(bot, &mut lines, Die::ALL.map(Die::name))?]);
        lines.roll(game.maze(), query);
        if let Some(watcher) = watcher {
            // Measuring luck can take far longer than the bot does.
            bot.off_the_clock(|| watcher.see(game.maze(), query, None));
        }
        game.complete(query);
        lines.position(game.maze());
    }
}

/// Sends the lines gathered so far, and returns which answer the bot gives.
fn ask<L: Link>(
    bot: &mut Conversation<L>,
    lines: &mut JudgeLines,
    answers: [&'static str; 2],
) -> std::result::Result<usize, Foul> {
    let choice = bot.say(lines.as_str()).and_then(|()| bot.hear_one_of(answers));
    lines.clear();
    choice.map_err(|breakdown| (breakdown, answers))
}

/// Describes the bot's timeout and its CPU time, as in "12 s (it used 0.01 s of CPU)".
fn time_allowed<L: Link>(bot: &Conversation<L>) -> String {
    let cpu = bot.cpu_time().map(|cpu| format!(" (it used {:.2} s of CPU)", cpu.as_secs_f64()));
    format!("{} s{}", bot.timeout().as_secs_f64(), cpu.unwrap_or_default())
}

/// Gives the outcome of a foul, and words that follow "the bot". There is a `status` if the bot exited by itself.
fn describe_foul((breakdown, answers): Foul, status: Option<ExitStatus>, time: &str) -> Result<(Outcome, String)> {
    let due = answers.join(" or ");
    let late = format!("ran out of the game's {time}");
    Ok(match breakdown {
        Breakdown::Lab(error) => return Err(error),
        Breakdown::NotStarted => {
            (Outcome::Timeout, format!("was still starting up after {time}; a longer timeout allows it as long"))
        }
        Breakdown::NotReading => (Outcome::Timeout, format!("{late} with its stdin full; read the judge's lines")),
        Breakdown::Silent(begun) if begun.is_empty() => (
            Outcome::Timeout,
            format!("{late} before it said {due}; flush stdout after each line, or raise the timeout"),
        ),
        Breakdown::Silent(begun) => {
            (Outcome::Timeout, format!("{late} after it wrote {}; end each answer with a newline", quoted(&begun)))
        }
        Breakdown::Slow => {
            (Outcome::Timeout, format!("{late} while still playing; it is too slow, or goes in circles"))
        }
        Breakdown::Gone => {
            let left = status.map_or("closed its stdout".to_owned(), |status| format!("ended ({status})"));
            let hint = status.and_then(limits::hint).map(|hint| format!("; {hint}"));
            (Outcome::Crashed, format!("{left} before it said {due}{}", hint.unwrap_or_default()))
        }
        Breakdown::EndlessLine => {
            (Outcome::Illegal, format!("wrote a line of over {} KiB in place of {due}", LONGEST_LINE >> 10))
        }
        Breakdown::WrongAnswer(line) => {
            (Outcome::Illegal, format!("said {line} in place of {due}; anything but the answers goes to stderr"))
        }
    })
}

fn warning_after_win(status: Option<ExitStatus>, is_persistent: bool, extra_output: Option<String>) -> Option<String> {
    match (status, extra_output) {
        (_, Some(line)) if is_persistent => {
            Some(format!("the bot wrote {line} after its win, so its process cannot play another game"))
        }
        (Some(status), _) if status.success() => None,
        (Some(status), _) => Some(format!("the bot ended badly ({status}) after its win")),
        (None, _) if is_persistent => Some("the bot did not exit at the end of its input, so it was ended".to_owned()),
        (None, _) => Some("the bot did not exit after `-1 -1`, so it was ended".to_owned()),
    }
}
