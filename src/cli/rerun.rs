//! `lab replay` on a run of commands: one game again, with its output shown.

use std::io::{self, Write};
use std::path::Path;

use super::output::Status;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::inspect::slot_of;
use crate::plan::SuiteId;
use crate::policy::Registry;
use crate::program_task::{Command, ProgramTask, Scored, command_line};
use crate::run::{GameResult, RunView};

/// Without a `game`, it takes the one in which the policy is furthest behind the others.
pub(super) fn execute(
    folder: &Path,
    suite: &str,
    policy: &str,
    game: Option<u64>,
    registry: &Registry,
    control: Control,
) -> Result<Status> {
    let run = RunView::<ProgramTask>::open(folder, |spec| spec.answers_to(policy))?;
    let plan = run.plan();
    let suite: SuiteId = plan.find_suite(suite)?;
    let slot = slot_of(&run, suite, policy)?;
    let spec = &plan.policies[run.players(suite)[slot]];
    let rivals = Vec::from_iter((0..run.players(suite).len()).filter(|&other| other != slot.0));
    let worst = || {
        [&rivals[..], &[]].into_iter().find_map(|rivals| Some(run.tally(suite).losses(slot.0, rivals, 1).first()?.game))
    };
    let game = game
        .or_else(worst)
        .ok_or_else(|| Error::input("this folder holds no game of that policy yet; pick one with --game"))?;
    if game >= plan.suites[suite].games {
        let last = plan.suites[suite].games - 1;
        return Err(Error::input(format!(
            "the games of suite {} are numbered from 0 to {last}; pick one of those",
            quoted(&plan.suites[suite].name)
        )));
    }
    let seeder = plan.seeder(suite);
    let Some(line) = command_line(spec, &seeder, game) else {
        let seed = seeder.seed_in_words(game);
        return Err(spec.blame(Error::input(format!(
            "it is no command, so the lab cannot start it; call it yourself with the seed {seed}"
        ))));
    };
    let command = Command::new(spec, plan.program_scoring(), registry)?;
    if let Some(file) = spec.files().changed() {
        control.warn(format!("{} has changed since the run, so the game is shown as it now plays", file.display()));
    }
    control.note(format!("Game {game}: {}", line.replace(char::is_control, " ")));
    // A closed pipe only means that nobody reads on.
    let mut show = |out: &[u8], err: &[u8]| drop((io::stdout().write_all(out), io::stderr().write_all(err)));
    let (scored, failure) =
        control.without_exit(|| command.with_any_files().play(&seeder, game, control.stop, &mut show))?;
    let _ = io::stdout().flush();
    let stored = if run.has_rows() { run.find_game(suite, game)?.and_then(|row| row.of(slot).cloned()) } else { None };
    let in_words = |result: &Scored| {
        result.score.map_or(format!("ends as `{}`", result.outcome.name()), |score| format!("scores {score}"))
    };
    control.note(match stored {
        Some(stored) if stored.is_same_game(&scored) => format!("It {}, as in the run.", in_words(&scored)),
        Some(stored) => format!("It {}. In the run it {}.", in_words(&scored), in_words(&stored)),
        None => format!("It {}.", in_words(&scored)),
    });
    if let Some(failure) = &failure {
        control.warn(&failure.reason);
    }
    Ok(Status::of_replay(false, failure.is_some()))
}
