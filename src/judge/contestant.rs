//! `lab bot`: one of the lab's policies plays against an outside judge.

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
    let mut policy = policy_of(factory);
    let mut prepared = HashSet::new();
    while let Some(word) = words.next_word(SEED)? {
        let seed = parse_seed(&word, &words)?;
        let mut judge = JudgeReader::start(words)?;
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
    // Anybody who pastes the contest's sample gets throws that do not fit the policy's choices, so the game goes on.
    let mut warn_once = |misfit: Error| {
        if !std::mem::replace(&mut has_warned, true) {
            control.warn(format_args!(
"{misfit}, so this is impossible from a live judge; following it as a recording of another player's game"
));
        }
    };
    policy.begin(judge.maze());
    while !judge.maze().is_won() {
        let coin = policy.choose_coin(judge.maze(), &mut rng);
        answer(&mut answers, coin)?;
        let action = judge.face()?;
        if action.coin() != coin {
            warn_once(judge.error(format!("{coin} cannot show {action}")));
        }

        let die = policy.choose_die(judge.maze(), action, &mut rng);
        answer(&mut answers, die)?;
        let direction = judge.direction()?;
        if !die.faces().contains(&direction) {
            warn_once(judge.error(format!("{die} cannot show {direction}")));
        }
        judge.outcome(action, direction)?;
    }
    Ok(())
}

fn answer(answers: &mut impl Write, word: impl Display) -> Result<()> {
    writeln!(answers, "{word}").and_then(|()| answers.flush()).map_err(Error::output)
}
