//! A policy that is a function in a library user's program, and decides for many games in one call.

use std::collections::HashMap;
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
        Box::new(Lockstep {
            function: self.clone(),
            played_ahead: HashMap::new(),
            left_over: HashMap::new(),
            wait: Duration::ZERO,
        })
    }
}

/// Plays a batch of games side by side, a query at a time.
struct Lockstep {
    function: Function,
    /// The decisions of each game that `play` is about to be asked for, by its number.
    played_ahead: HashMap<u64, Vec<Decision>>,
    /// The games that `play_all` had finished when it failed, by their numbers.
    left_over: HashMap<u64, Played>,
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
        self.play_ahead(std::slice::from_ref(deal), limits)?;
        let decisions = self.played_ahead.remove(&deal.game).expect("the game has been played ahead");
        InProcess(Recorded { decisions, queries: 0 }).play(deal, limits, watcher)
    }

    fn play_all(&mut self, deals: &[Deal], limits: Limits, played: &mut Vec<Played>) -> Result<()> {
        if let [deal] = deals
            && let Some(result) = self.left_over.remove(&deal.game)
        {
            played.push(result);
            return Ok(());
        }
        let mut games = start_games(deals, limits);
        let ending = self.play_together(&mut games, limits, |_, _| {});
        let results = games.iter().map(|(game, _)| game.outcome().map(|outcome| game.end(outcome)));
        if ending.is_ok() {
            played.extend(results.flatten());
        } else {
            self.left_over =
                deals.iter().zip(results).filter_map(|(deal, result)| Some((deal.game, result?))).collect();
        }
        ending
    }

    fn play_ahead(&mut self, deals: &[Deal], limits: Limits) -> Result<()> {
        if let [deal] = deals
            && self.played_ahead.contains_key(&deal.game)
        {
            return Ok(());
        }
        let mut games = start_games(deals, limits);
        let mut decisions = vec![Vec::new(); deals.len()];
        let ending = self.play_together(&mut games, limits, |index, decision| decisions[index].push(decision));
        self.played_ahead.clear();
        for ((deal, (game, _)), decisions) in deals.iter().zip(games).zip(decisions) {
            if game.outcome().is_some() {
                self.played_ahead.insert(deal.game, decisions);
            }
        }
        ending
    }

    fn has_finished(&self, deal: &Deal) -> bool {
        self.left_over.contains_key(&deal.game) || self.played_ahead.contains_key(&deal.game)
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
