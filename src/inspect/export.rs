//! `lab export`: a suite's boards, or a policy's queries, written as they are made.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use super::choosing::{first_games, slot_of, values_for};
use super::replayer::{Replayed, Replayer};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::table::{Field, Format};
use crate::base::table_stream::TableStream;
use crate::base::text::{counted, grouped};
use crate::maze::{Deal, Maze, Query};
use crate::maze_task::MazeRun;
use crate::plan::Slot;
use crate::policy::{Assessment, Limits, Meter, Opinion, Player, RandomPlay, Reference, Registry, Watcher};

const BOARD: [&str; 12] = [
    "suite",
    "board",
    "game",
    "size",
    "cells",
    "start_row",
    "start_column",
    "finish_row",
    "finish_column",
    "finish",
    "blocks",
    "distance",
];
const QUERY: [&str; 18] = [
    "suite",
    "policy",
    "game",
    "query",
    "cells",
    "row",
    "column",
    "finish_row",
    "finish_column",
    "coin",
    "action",
    "die",
    "direction",
    "coin1_cost",
    "coin2_cost",
    "dice1_cost",
    "dice2_cost",
    "at_random",
];
const ASSESSMENT: [&str; 4] = ["against", "reference", "regret", "luck"];

pub(crate) struct Export {
    pub run: PathBuf,
    pub suite: String,
    pub games: Option<u64>,
    pub format: Format,
}

impl Export {
    /// Each board once, with the first game that is played on it.
    pub fn boards(&self, out: impl Write, control: Control) -> Result<()> {
        let run = MazeRun::open(&self.run, |_| false)?;
        let id = run.plan().find_suite(&self.suite)?;
        let suite = &run.plan().suites[id];
        let dealer = run.plan().dealer(id);
        let slots = (0..run.players(id).len()).map(Slot);
        let longest = slots.max_by_key(|&slot| run.games_of(id, slot).len()).unwrap_or_default();
        let boards = first_games(&run, id, longest, self.games, control).div_ceil(suite.repeats);
        let mut table = TableStream::new(out, self.format, BOARD);
        for board in 0..boards.min(suite.boards().population().unwrap_or(u64::MAX)) {
            let Deal { game, maze, .. } = dealer.deal(board * suite.repeats);
            let mut row = vec![suite.name.as_str().into(), board.into(), game.into(), count(maze.size())];
            row.extend(position(&maze));
            row.extend([maze.finish_kind().into(), count(maze.blocks()), count(maze.distance())]);
            table.push(row).map_err(Error::output)?;
        }
        table.finish().map_err(Error::output)
    }

    pub fn queries(
        &self,
        policy: &str,
        against: Option<Reference>,
        registry: &Registry,
        out: impl Write + Send,
        control: Control,
    ) -> Result<Replayed> {
        let run = MazeRun::open(&self.run, |spec| spec.answers_to(policy))?;
        let suite = run.plan().find_suite(&self.suite)?;
        let slot = slot_of(&run, suite, policy)?;
        let replayer = Replayer::new(run.plan(), suite, &run.plan().policies[run.players(suite)[slot]], registry)?;
        replayer.warn_if_changed(control);
        let games = first_games(&run, suite, slot, self.games, control);
        replayer.admit()?;
        let values = against.map(|_| values_for(run.plan().suites[suite].boards(), against, control)).transpose()?;

        let mut columns = QUERY.to_vec();
        if against.is_some() {
            columns.extend(ASSESSMENT);
        }
        let table = Mutex::new(TableStream::new(out, self.format, columns));
        let names = [&run.plan().suites[suite].name, &replayer.policy().name];
        let play = |player: &mut dyn Player, deal: &Deal, limits: Limits| {
            let mut table = table.lock().map_err(|_| Error::interrupted())?;
            let mut number = 0;
            let mut written = Ok(());
            let mut write = |maze: &Maze, query: Query, opinion: Option<Opinion>, assessment: Option<Assessment>| {
                number += 1;
                let mut row = vec![names[0].as_str().into(), names[1].as_str().into(), deal.game.into(), count(number)];
                row.extend(position(maze).into_iter().chain(choices(query, opinion)));
                if let Some((reference, assessment)) = against.zip(assessment) {
                    row.push(reference.name().into());
                    let figures = [assessment.expected(), assessment.regret(), assessment.luck];
                    row.extend(figures.map(|queries| Field::single(queries as f32)));
                }
                if written.is_ok() {
                    written = table.push(row).inspect_err(|_| limits.stop.store(true, Ordering::Relaxed));
                }
            };
            let played = match &values {
                Some((_, values)) => {
                    let write = |maze: &Maze, query, opinion, assessment| write(maze, query, opinion, Some(assessment));
                    player.play(deal, limits, Some(&mut Meter::new(values.for_one_thread(), &deal.maze, write)))
                }
                None => player.play(deal, limits, Some(&mut Unassessed(write))),
            };
            written.map_err(Error::output).and(played).map(|played| (played, ()))
        };
        // One thread plays the games in order, so no row has to wait in memory for its turn.
        let replayed = replayer.watch((&run, slot), games, play, &mut |_, ()| {}, control.with_threads(1))?;
        table.lock().expect("no game has panicked").finish().map_err(Error::output)?;
        if let failed @ 1.. = replayed.tally.policy(0).failed() {
            let games = counted(replayed.tally.games(), "game");
            control.warn(format_args!("the policy failed {} of {games}, whose rows end early", grouped(failed)));
        }
        Ok(replayed)
    }
}

/// A watcher that passes each query on without an assessment.
struct Unassessed<F>(F);

impl<F: FnMut(&Maze, Query, Option<Opinion>, Option<Assessment>)> Watcher for Unassessed<F> {
    fn see(&mut self, maze: &Maze, query: Query, opinion: Option<Opinion>) {
        self.0(maze, query, opinion, None);
    }
}

fn count(number: usize) -> Field {
    Field::Count(number as u64)
}

/// The cells, and the row and column of the piece and of the finish.
fn position(maze: &Maze) -> [Field; 5] {
    let (piece, finish) = (maze.piece(), maze.finish());
    let cells = maze.board().rows().join("/").into();
    [cells, count(piece.row()), count(piece.column()), count(finish.row()), count(finish.column())]
}

/// The choices and the throws, and what the policy thought of them.
fn choices(Query { action, die, direction }: Query, opinion: Option<Opinion>) -> impl Iterator<Item = Field> {
    let words = [action.coin().name(), action.name(), die.name(), direction.name()].map(Field::from);
    let costs = opinion.map(|opinion| opinion.costs_after(action).all());
    let costs = (0..4).map(move |option| costs.map_or(Field::Empty, |costs| Field::single(costs[option])));
    let at_random = opinion.and_then(|opinion| opinion.random_play()).map(RandomPlay::name);
    words.into_iter().chain(costs).chain([at_random.into()])
}
