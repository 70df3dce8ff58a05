//! Turns the network's values into choices: it prices the exits of the pattern MDP.

use fearless_simd::Simd;

use super::doubt::Doubt;
use super::features::{self, Features};
use super::network::Network;
use super::position::Position;
use crate::maze::{Cell, Direction};
use crate::policy::planning::{Exit, Exits, PatternMdp, Prices};
use crate::vector::vectorised;

/// How many of the exits get their own estimate of what the blocks left behind are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Care {
    /// The most promising one, whose estimate serves for all.
    BestExit,
    EveryExit,
}

/// The network with the prices that it reads.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub network: &'a Network,
    pub prices: &'a Prices,
    pub doubt: &'a Doubt,
}

impl Judge<'_> {
    pub(super) fn features(self, position: &Position) -> Features {
        let mut features = Features::BLANK;
        vectorised!(_ => features::read(position, self.prices, &mut features));
        features
    }

    /// The expected queries from a position that is not won.
    #[inline(never)]
    pub fn value(self, position: &Position) -> f32 {
        vectorised!(simd => self.value_on(simd, position))
    }

    #[inline(always)]
    fn value_on<S: Simd>(self, simd: S, position: &Position) -> f32 {
        let mut features = Features::BLANK;
        features::read(position, self.prices, &mut features);
        self.doubt.temper(self.network.value(simd, &features), self.prices, position)
    }
}

/// The pattern MDP of one cell.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    exits: Exits,
    pub model: PatternMdp,
}

impl Plan {
    pub fn solve(&mut self, judge: Judge, position: &mut Position, care: Care, tolerance: f32) {
        self.price_exits(judge, position, care);
        self.model.solve(position.maze().board().inside_around(position.maze().piece()), tolerance);
    }

    /// The value of a position on the cell that was solved for.
    pub fn value(&self, position: &Position) -> f32 {
        self.model.value(position.maze().board().blocks_around(position.maze().piece()))
    }

    pub fn exits(&self) -> &[Exit] {
        self.exits.found()
    }

    /// Fills in the model's exits, exactly for the present pattern and linearly for the others.
    pub fn price_exits(&mut self, judge: Judge, position: &mut Position, care: Care) {
        let maze = position.maze();
        let (finish, pattern) = (maze.finish(), maze.board().blocks_around(maze.piece()));
        let exits = vectorised!(_ => self.exits.find(&mut maze.clone()));
        let priced = &mut self.model.exits;
        priced.clear();
        let mut best = None;
        for (index, exit) in exits.iter().enumerate() {
            let wins = exit.effect.piece == finish;
            let (price, left_behind) = match priced.last() {
                _ if wins => (0.0, [0.0; 8]),
                Some(slide) if exit.repeats_slide() => (slide.price, slide.left_behind),
                _ => after(position, exit, |position, from| {
                    let price = judge.value(position);
                    let weighed = care == Care::EveryExit;
                    (price, if weighed { weigh_blocks(judge, position, from, exit.direction, price) } else { [0.0; 8] })
                }),
            };
            if !wins && best.is_none_or(|(least, _)| price < least) {
                best = Some((price, index));
            }
            priced.push(exit.priced(price, left_behind));
        }
        if let (Care::BestExit, Some((price, index))) = (care, best) {
            let best = &exits[index];
            let shared =
                after(position, best, |position, from| weigh_blocks(judge, position, from, best.direction, price));
            for (priced, _) in priced.iter_mut().zip(exits).filter(|(_, exit)| exit.effect.piece != finish) {
                priced.left_behind = shared;
                priced.left_behind[priced.direction as usize] = 0.0;
            }
        }
        let blocks: [f32; 8] = std::array::from_fn(|way| f32::from(pattern >> way & 1));
        for exit in priced {
            exit.price -= exit.left_by(&blocks);
        }
    }
}

/// Looks at the position after an exit, which `look` gets with the cell that the piece has left.
#[inline(always)]
pub(crate) fn after<T>(position: &mut Position, exit: &Exit, look: impl FnOnce(&mut Position, Cell) -> T) -> T {
    let from = position.maze().piece();
    let adjacent = from.step(exit.direction);
    let needs_edit = position.maze().is_block(adjacent) != exit.through_block;
    if needs_edit {
        position.toggle(adjacent);
    }
    let undo = position.apply(exit.effect);
    let seen = look(position, from);
    position.apply(undo);
    if needs_edit {
        position.toggle(adjacent);
    }
    seen
}

/// What a block on each neighbour of `from` adds to the value of a position, but for the one that the piece left by.
fn weigh_blocks(judge: Judge, position: &mut Position, from: Cell, left_by: Direction, value: f32) -> [f32; 8] {
    Direction::ALL.map(|direction| {
        let cell = from.step(direction);
        if direction == left_by || !position.maze().contains(cell) {
            return 0.0;
        }
        position.toggle(cell);
        let change = judge.value(position) - value;
        position.toggle(cell);
        if position.maze().is_block(cell) { -change } else { change }
    })
}
