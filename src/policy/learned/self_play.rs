//! Training by self-play: TD(λ) from move to move, with the solved pattern MDP as the backup.
//!
//! A round lets every actor play a few moves with the network frozen, then fits the network to what they saw, in a
//! seeded order. So the result does not depend on the number of threads.

use rayon::prelude::*;

use super::bands::{Band, BoardKind, Scope};
use super::evaluator::{Batch, Evaluator};
use super::features::Features;
use super::fitting::{FloatNetwork, TrainingSample};
use super::lookahead::BlockWeighing;
use super::network::Network;
use super::tracker::{PricedPosition, default_refresh};
use super::weights::Weights;
use crate::base::streams::{Rng, Streams};
use crate::maze::{Coin, Die, Draw, Maze};
use crate::policy::Opinion;
use crate::policy::planning::CellPlan;

const ACTORS: usize = 128;
const MOVES_PER_TURN: usize = 16;
/// The moves, each a training sample, in one round.
pub(crate) const MOVES_PER_ROUND: u64 = (ACTORS * MOVES_PER_TURN) as u64;
/// A game that is going nowhere is dropped after this many moves.
const LONGEST_GAME: usize = 2000;
const TOLERANCE: f32 = 0.05;
const LAMBDA: f32 = 0.7;
/// The chance of a random query. Such queries also ensure that an actor leaves every cell in the end.
const EXPLORATION: f64 = 0.015;

/// What the actors share in one round.
struct Round<'a> {
    band: &'a Band,
    network: &'a Network,
    /// Careful play is that of `champion` at depth 1: it weighs the blocks for every exit, and again after every edit.
    is_careful: bool,
}

/// Plays one game after another, and gathers a training sample from each move.
struct Actor {
    board_kind: BoardKind,
    rng: Rng,
    maze: Maze,
    priced: PricedPosition,
    plan: CellPlan,
    /// Moves between fresh prices, drawn for each game so that the network learns to live with stale ones.
    refresh: usize,
    moves: usize,
    samples: Vec<TrainingSample>,
}

impl Actor {
    fn new(band: &Band, board_kind: BoardKind, mut rng: Rng) -> Self {
        let maze = band.board(board_kind, &mut rng);
        let priced = PricedPosition::new();
        let plan = CellPlan::default();
        Self { board_kind, rng, maze, priced, plan, refresh: 1, moves: 0, samples: Vec::new() }
    }

    fn take_turn(&mut self, round: &Round, batch: &mut Batch) {
        self.samples.clear();
        // What each move's plan took the next position to be worth, unless the game ended there.
        let mut expected = [None; MOVES_PER_TURN];
        for expected in &mut expected {
            let features = self.arrive(round);
            let value = self.plan(round, batch);
            let (revised, next) = self.make_move(round, batch);
            self.samples.push(TrainingSample { features, target: value + LAMBDA * revised });
            if self.maze.is_won() || self.moves >= LONGEST_GAME {
                self.maze = round.band.board(self.board_kind, &mut self.rng);
                self.moves = 0;
            } else {
                *expected = Some(next);
            }
        }
        // Only the errors of the plans are passed back to earlier moves. Neither the dice's luck nor exploring enters a
        // target.
        for turn in (0..MOVES_PER_TURN - 1).rev() {
            if let Some(expected) = expected[turn] {
                self.samples[turn].target += LAMBDA * (self.samples[turn + 1].target - expected);
            }
        }
    }

    /// Catches up with the game. Returns the position's features, under the prices by which it was evaluated as an exit.
    fn arrive(&mut self, round: &Round) -> Features {
        let priced = &mut self.priced;
        if self.moves == 0 {
            priced.begin(&self.maze);
            let is_fresh = round.is_careful && self.rng.below(2) == 0;
            let usual = if is_fresh { 1 } else { default_refresh(&self.maze) };
            self.refresh = 1 + self.rng.below(2 * usual - 1);
        } else {
            priced.position.follow(&self.maze);
        }
        let mut features = Features::BLANK;
        features.read(crate::base::vector::unit(), &priced.position, &priced.prices);
        if self.moves > 0 {
            priced.count_move(self.refresh);
        }
        features
    }

    /// Returns the position's backed-up value.
    fn plan(&mut self, round: &Round, batch: &mut Batch) -> f32 {
        let PricedPosition { position, prices, .. } = &mut self.priced;
        let weighing = if round.is_careful { BlockWeighing::EveryExit } else { BlockWeighing::Directions(2) };
        let evaluator = Evaluator { network: round.network, prices };
        evaluator.price_exits(&mut self.plan, batch, position, weighing);
        self.plan.solve(position.maze(), TOLERANCE)
    }

    /// Plays until the piece leaves its cell. Returns by how much new plans revised the value on the way, and the value
    /// that the last plan gave to where the piece went.
    fn make_move(&mut self, round: &Round, batch: &mut Batch) -> (f32, f32) {
        let from = self.maze.piece();
        let mut revised = 0.0;
        self.moves += 1;
        loop {
            let pattern = self.maze.board().blocks_around(from);
            let outcomes = self.plan.model.outcomes(pattern);
            let opinion = Opinion::of_outcomes(&outcomes);
            let exploring = self.rng.fraction() < EXPLORATION;
            let draw = Draw(self.rng.bits());
            let action = draw.toss(if exploring { Coin::ALL[self.rng.below(2)] } else { opinion.best_coin() });
            let direction = draw.roll(if exploring { Die::ALL[self.rng.below(2)] } else { opinion.best_die(action) });
            self.maze.act(action, direction);
            let expected = outcomes[action as usize][direction as usize];
            if self.maze.piece() != from {
                return (revised, expected);
            }
            if round.is_careful && self.maze.board().blocks_around(from) != pattern {
                self.priced.position.follow(&self.maze);
                revised += self.plan(round, batch) - expected;
            }
        }
    }
}

/// Trains the network of one band.
pub(crate) struct Trainer {
    band: &'static Band,
    float_network: FloatNetwork,
    /// The latest weights in fixed point, for the actors.
    network: Network,
    actors: Vec<Actor>,
    rng: Rng,
    rounds: u64,
    rounds_done: u64,
}

impl Trainer {
    /// Prepares to train for the band's share of `moves`, from the `start` weights if there are any.
    pub fn new(band: &'static Band, seed: u64, moves: u64, start: Option<&Weights>) -> Self {
        let Scope { largest_size, densest } = band.scope;
        let streams = Streams::new("train", seed, &format!("{largest_size} {densest}"));
        let actor =
            |index: usize| Actor::new(band, band.kinds[index % band.kinds.len()], streams.stream(1 + index as u64));
        let actors = (0..ACTORS).map(actor).collect();
        let mut rng = streams.stream(0);
        let float_network = match start {
            Some(weights) => FloatNetwork::resuming(weights.network(weights.index_for(band.scope)), &mut rng),
            None => FloatNetwork::untrained(&mut rng),
        };
        let rounds = ((moves as f64 * band.share_of_moves).ceil() as u64).div_ceil(MOVES_PER_ROUND);
        Self { band, network: float_network.exact(), float_network, actors, rng, rounds, rounds_done: 0 }
    }

    pub fn moves(&self) -> u64 {
        self.rounds * MOVES_PER_ROUND
    }

    /// The network as it is stored, with the boards that it serves.
    pub fn result(&self) -> (Scope, Network) {
        (self.band.scope, self.float_network.compact())
    }

    /// Trains until the fraction `part / whole` of the training is over, and calls `on_round` after each round.
    pub fn train_until(&mut self, part: u64, whole: u64, on_round: impl Fn()) {
        while self.rounds_done < (u128::from(self.rounds) * u128::from(part)).div_ceil(whole.into()) as u64 {
            self.round();
            on_round();
        }
    }

    /// Plays and fits one round. The steps get shorter towards the end.
    fn round(&mut self) {
        let left = 1.0 - self.rounds_done as f32 / self.rounds as f32;
        let round = Round { band: self.band, network: &self.network, is_careful: left <= self.band.careful_share };
        self.actors.par_iter_mut().for_each_init(Batch::default, |batch, actor| actor.take_turn(&round, batch));
        let mut samples: Vec<&TrainingSample> = self.actors.iter().flat_map(|actor| &actor.samples).collect();
        for last in (1..samples.len()).rev() {
            samples.swap(last, self.rng.below(last + 1));
        }
        self.float_network.fit(&samples, left + 0.002, self.band.dense_decay, &mut self.network);
        self.rounds_done += 1;
    }
}
