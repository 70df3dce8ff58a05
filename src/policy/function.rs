//! A policy that is a function in a library user's program, and decides for many games in one call.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{InProcess, Limits, Player, Policy, PolicyFactory, Watcher};
use crate::base::error::{Error, Result};
use crate::base::streams::Rng;
use crate::maze::{Action, Coin, Deal, Decision, Die, Game, Maze, Played};

/// Gives a decision for each maze, or breaks to interrupt the run.
pub(crate) type Decide = dyn Fn(&[&Maze], &mut [&mut Rng]) -> ControlFlow<(), Vec<Decision>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Function {
    pub name: String,
    /// The user's label for how the function plays. Without one, only playing its games again shows a change.
    pub version: Option<String>,
    pub batch_size: usize,
    /// A player holds the lock for a whole batch. If batches took turns query by query, all would finish late, and be
    /// stored late.
    decide: Arc<Mutex<Box<Decide>>>,
}

impl Function {
    pub fn new(name: &str, decide: Box<Decide>) -> Self {
        Self { name: name.to_owned(), version: None, batch_size: 1024, decide: Arc::new(Mutex::new(decide)) }
    }
}

impl PolicyFactory for Function {
    fn batch_size(&self) -> Option<usize> {
        Some(self.batch_size)
    }

    fn player(&self) -> Box<dyn Player> {
        Box::new(Lockstep { function: self.clone(), played_ahead: VecDeque::new(), wait: Duration::ZERO })
    }
}

/// Plays a batch of games side by side, a query at a time.
struct Lockstep {
    function: Function,
    /// The number and the decisions of each game that `play` is about to be asked for.
    played_ahead: VecDeque<(u64, Vec<Decision>)>,
    wait: Duration,
}

impl Lockstep {
    /// Plays the games to their ends. `record` gets every decision, with the index of its game.
    fn play_together(
        &mut self,
        games: &mut [(Game, Rng)],
        limits: Limits,
        mut record: impl FnMut(usize, Decision),
    ) -> Result<()> {
        let start = Instant::now();
        let decide = self.function.decide.lock().unwrap_or_else(PoisonError::into_inner);
        self.wait += start.elapsed();

        let mut unfinished =
            Vec::from_iter(games.iter_mut().enumerate().filter(|(_, (game, _))| game.outcome().is_none()));
        unfinished.sort_by_key(|(_, (game, _))| game.maze().size());
        let by_size = unfinished.chunk_by_mut(|(_, (a, _)), (_, (b, _))| a.maze().size() == b.maze().size());
        for batch in by_size.flat_map(|same_size| same_size.chunks_mut(self.function.batch_size)) {
            let mut batch = Vec::from_iter(batch.iter_mut().map(|(index, (game, rng))| (*index, game, rng)));
            while !batch.is_empty() {
                limits.check_stop()?;
                let (mazes, mut rngs): (Vec<&Maze>, Vec<&mut Rng>) =
                    batch.iter_mut().map(|(_, game, rng)| (game.maze(), &mut **rng)).unzip();
                let decisions = decide(&mazes, &mut rngs).continue_value().ok_or_else(Error::interrupted)?;
                if decisions.len() != batch.len() {
                    let given = decisions.len();
                    let asked = batch.len();
                    return Err(Error::failed(format!(
                        "it gave {given} decisions for {asked} games; give one for each"
                    )));
                }
                for ((index, game, _), decision) in batch.iter_mut().zip(decisions) {
                    let action = game.toss(decision.coin());
                    game.complete(game.roll(action, decision.die(action)));
                    record(*index, decision);
                }
                batch.retain(|(_, game, _)| game.outcome().is_none());
            }
        }
        Ok(())
    }
}

fn start_games(deals: &[Deal], limits: Limits) -> Vec<(Game, Rng)> {
    deals.iter().map(|deal| (Game::new(deal, limits.max_queries), Rng::from_seed(deal.policy_seed))).collect()
}

impl Player for Lockstep {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        if self.played_ahead.front().is_none_or(|(game, _)| *game != deal.game) {
            self.play_ahead(std::slice::from_ref(deal), limits)?;
        }
        let (_, decisions) = self.played_ahead.pop_front().expect("the game has been played ahead");
        InProcess(Recorded { decisions, queries: 0 }).play(deal, limits, watcher)
    }

    fn play_all(&mut self, deals: &[Deal], limits: Limits, played: &mut Vec<Played>) -> Result<()> {
        let mut games = start_games(deals, limits);
        let result = self.play_together(&mut games, limits, |_, _| {});
        played.extend(games.iter().map_while(|(game, _)| Some(game.end(game.outcome()?))));
        result
    }

    fn play_ahead(&mut self, deals: &[Deal], limits: Limits) -> Result<()> {
        let mut played_ahead = VecDeque::from_iter(deals.iter().map(|deal| (deal.game, Vec::new())));
        self.play_together(&mut start_games(deals, limits), limits, |index, decision| {
            played_ahead[index].1.push(decision)
        })?;
        self.played_ahead = played_ahead;
        Ok(())
    }

    fn take_wait(&mut self) -> Duration {
        std::mem::take(&mut self.wait)
    }
}

/// Repeats the recorded decisions of one game.
struct Recorded {
    decisions: Vec<Decision>,
    queries: usize,
}

impl Policy for Recorded {
    fn choose_coin(&mut self, _: &Maze, _: &mut Rng) -> Coin {
        self.decisions[self.queries].coin()
    }

    fn choose_die(&mut self, _: &Maze, action: Action, _: &mut Rng) -> Die {
        self.queries += 1;
        self.decisions[self.queries - 1].die(action)
    }
}
