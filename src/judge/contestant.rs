//! A policy of this process in the player's seat, before somebody else's judge.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{Read, Write};

use super::Listener;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::streams::Rng;
use crate::maze::protocol::{JudgeReader, SEED, parse_seed};
use crate::maze::{Boards, Maze, Words};
use crate::policy::{Policy, PolicyFactory};

/// Plays one game, with the choices that the policy makes in a run where its seed is `seed`.
pub(crate) fn contend(
    factory: &dyn PolicyFactory,
    seed: u64,
    judge: impl Words,
    answers: impl Write,
    control: Control,
) -> Result<()> {
    let mut judge = JudgeReader::start(judge)?;
    prepare(factory, judge.maze(), control)?;
    play(&mut *policy_of(factory), seed, &mut judge, answers, control)
}

/// Plays games until the input ends, each after a line with its seed.
pub(crate) fn contend_persistently(
    factory: &dyn PolicyFactory,
    mut words: Listener<impl Read>,
    mut answers: impl Write,
    control: Control,
) -> Result<()> {
    let (mut policy, mut prepared) = (policy_of(factory), HashSet::new());
    while let Some(word) = words.next_word(SEED)? {
        let (seed, mut judge) = (parse_seed(&word, &words)?, JudgeReader::start(words)?);
        // Preparing loads a solved table, which serves every board of its size and finish.
        if prepared.insert((judge.maze().size(), judge.maze().finish())) {
            prepare(factory, judge.maze(), control)?;
        }
        play(&mut *policy, seed, &mut judge, &mut answers, control)?;
        words = judge.into_words();
    }
    Ok(())
}

fn prepare(factory: &dyn PolicyFactory, maze: &Maze, control: Control) -> Result<()> {
    let boards = Boards::single(maze.clone());
    factory.admit(&boards).and_then(|()| factory.prepare(&boards, control))
}

fn policy_of(factory: &dyn PolicyFactory) -> Box<dyn Policy> {
    factory.policy().expect("every kind in the registry plays in this process")
}

fn play(
    policy: &mut dyn Policy,
    seed: u64,
    judge: &mut JudgeReader<impl Words>,
    mut answers: impl Write,
    control: Control,
) -> Result<()> {
    let mut rng = Rng::from_seed(seed);
    let mut has_warned = false;
    policy.begin(judge.maze());
    while !judge.maze().is_won() {
        let coin = policy.choose_coin(judge.maze(), &mut rng);
        answer(&mut answers, coin)?;
        let action = judge.face()?;
        let mut misfit = (action.coin() != coin).then(|| judge.error(format!("{coin} cannot show {action}")));
        warn_once(&mut has_warned, misfit, control);

        let die = policy.choose_die(judge.maze(), action, &mut rng);
        answer(&mut answers, die)?;
        let direction = judge.direction()?;
        misfit = (!die.faces().contains(&direction)).then(|| judge.error(format!("{die} cannot show {direction}")));
        warn_once(&mut has_warned, misfit, control);
        judge.outcome(action, direction)?;
    }
    Ok(())
}

fn answer(answers: &mut impl Write, word: impl Display) -> Result<()> {
    writeln!(answers, "{word}").and_then(|()| answers.flush()).map_err(Error::output)
}

/// A throw that does not fit the choice is what anybody gets who pastes the sample, so the game goes on.
fn warn_once(has_warned: &mut bool, misfit: Option<Error>, control: Control) {
    if let Some(misfit) = misfit
        && !std::mem::replace(has_warned, true)
    {
        control.warn(format_args!(
            "{misfit}, so this is impossible from a live judge; following it as a recording of another player's game"
        ));
    }
}
