//! Environments as bytes, which hold their boards too, and so need no file to go on.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::Environments;
use crate::base::error::{Error, Result};
use crate::base::streams::Rng;
use crate::maze::{Deal, EpisodeStatus, Maze, PLANES};
use crate::plan::Suite;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u64,
    suite: Suite,
    seed: u64,
    max_queries: u64,
    experiment_games: bool,
    games: Vec<SavedGame>,
}

/// One environment's game under way, and its queue.
#[derive(Serialize, Deserialize)]
struct SavedGame {
    /// In Base64.
    observation: String,
    dice: [u64; 4],
    queries_left: u64,
    status: EpisodeStatus,
    seed: u64,
    next: u64,
    stride: u64,
}

impl Environments {
    /// Saves the games under way and those to come, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let length = PLANES * self.size * self.size;
        let mut observations = vec![0; self.queues.len() * length];
        self.observe(&mut observations);
        let save = |(index, observation): (usize, &[u8])| {
            let (dice, queries_left) = self.episodes.remainder(index);
            let queue = &self.queues[index];
            SavedGame {
                observation: BASE64_STANDARD.encode(observation),
                dice: dice.state(),
                queries_left,
                status: self.statuses[index],
                seed: queue.seed,
                next: queue.next,
                stride: queue.stride,
            }
        };
        let saved = Saved {
            format: FORMAT,
            suite: self.suite.clone(),
            seed: self.last_seeded.0,
            max_queries: self.max_queries,
            experiment_games: self.experiment_games,
            games: observations.chunks(length).enumerate().map(save).collect(),
        };
        serde_json::to_vec(&saved).expect("the games are plain data")
    }

    /// Makes environments that go on exactly as those that were saved would have.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let saved: Saved = serde_json::from_slice(bytes).map_err(|_| unreadable())?;
        if saved.format != FORMAT || saved.max_queries == 0 || saved.suite.repeats == 0 {
            return Err(unreadable());
        }
        let mut environments = Self::new(&saved.suite, saved.seed, saved.max_queries, saved.games.len())?;
        if saved.experiment_games {
            environments = environments.experiment_games();
        }
        for (index, game) in saved.games.into_iter().enumerate() {
            let observation = BASE64_STANDARD.decode(game.observation).map_err(|_| unreadable())?;
            let maze = Maze::from_observation(&observation).map_err(|_| unreadable())?;
            if maze.size() != environments.size || (game.queries_left == 0 && !game.status.is_over()) {
                return Err(unreadable());
            }
            let deal = Deal { game: 0, maze, dice: Rng::from_state(game.dice), policy_seed: 0 };
            environments.episodes.start(index, &deal, game.queries_left);
            environments.statuses[index] = game.status;
            environments.queues[index] = environments.queue(game.seed, game.next, game.stride);
        }
        Ok(environments)
    }
}

fn unreadable() -> Error {
    Error::input("the saved environments are damaged, or from a newer release; make them anew")
}
