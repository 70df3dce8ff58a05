//! Turns the network's values into choices: it prices the exits of the pattern MDP.

use super::evaluator::{Batch, Evaluator};
use crate::maze::set_bits;
use crate::policy::planning::{CellPlan, Exit, Exits, Position};

/// Which exits get their own estimate of what the blocks left behind are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockWeighing {
    /// Only the best exit in each of this many directions is weighed: the most promising direction, and then the best
    /// straight ones. The other exits in such a direction share its estimate, and the remaining directions get the mean
    /// of the estimates.
    Directions(usize),
    EveryExit,
}

impl Evaluator<'_> {
    /// Fills in the model's exits, exactly for the present pattern and linearly for the others.
    pub fn price_exits(self, plan: &mut CellPlan, batch: &mut Batch, position: &mut Position, weighing: BlockWeighing) {
        let maze = position.maze();
        let finish = maze.finish();
        let pattern = maze.board().blocks_around(maze.piece());
        let exits = plan.exits.find(maze);
        // Where the position after each exit is in the batch. A win needs none.
        let mut places = [None; Exits::MOST];
        batch.clear();
        for (index, exit) in exits.iter().enumerate().filter(|(_, exit)| exit.end != finish) {
            places[index] = if exit.repeats_slide() {
                places[index - 1]
            } else {
                Some(position.after_exit(exit, |position, _| batch.add(self, position)))
            };
        }
        batch.evaluate(self);
        for (value, place) in plan.values.iter_mut().zip(&places[..exits.len()]) {
            *value = place.map_or(0.0, |place| batch.value(place));
        }

        let priced = &mut plan.model.exits;
        let values = &plan.values;
        let mut weigh = |index: usize| {
            places[index].map_or([0.0; 8], |place| weigh_blocks(self, batch, place, position, &exits[index]))
        };
        priced.clear();
        match weighing {
            BlockWeighing::EveryExit => {
                let mut left_behind = [0.0; 8];
                for (index, exit) in exits.iter().enumerate() {
                    if !exit.repeats_slide() {
                        left_behind = weigh(index);
                    }
                    priced.push(exit.priced(values[index], left_behind));
                }
            }
            BlockWeighing::Directions(count) => {
                let by_direction = weigh_directions(exits, |index| places[index].map(|_| values[index]), count, weigh);
                for (index, exit) in exits.iter().enumerate() {
                    let left_behind =
                        if places[index].is_some() { by_direction[exit.direction as usize] } else { [0.0; 8] };
                    priced.push(exit.priced(values[index], left_behind));
                }
            }
        }
        let blocks: [f32; 8] = std::array::from_fn(|way| f32::from(pattern >> way & 1));
        for exit in priced {
            exit.price -= exit.left_by(&blocks);
        }
    }
}

/// Gives the worths of the blocks left behind in each direction, with at most `count` calls of `weigh`. Both closures
/// take the index of an exit, and `value` gives `None` for an exit that wins.
#[inline(always)]
fn weigh_directions(
    exits: &[Exit],
    value: impl Fn(usize) -> Option<f32>,
    count: usize,
    mut weigh: impl FnMut(usize) -> [f32; 8],
) -> [[f32; 8]; 8] {
    let mut best = [(f32::INFINITY, 0); 8];
    for (index, exit) in exits.iter().enumerate() {
        let offer = (value(index).unwrap_or(f32::INFINITY), index);
        let best = &mut best[exit.direction as usize];
        *best = std::hint::select_unpredictable(offer.0 < best.0, offer, *best);
    }
    let mut worths = [[0.0; 8]; 8];
    let mut unweighed = u8::MAX;
    let mut sums = [0.0; 8];
    let mut counts = [0.0f32; 8];
    for rank in 0..count {
        // The four straight directions are on both dice, so their exits are taken most.
        let candidates = if rank == 0 { 8 } else { 4 };
        let way = (1..candidates).fold(0, |least, way| if best[way].0 < best[least].0 { way } else { least });
        if std::mem::replace(&mut best[way].0, f32::INFINITY) == f32::INFINITY {
            break;
        }
        worths[way] = weigh(best[way].1);
        unweighed &= !(1 << way);
        for block in 0..8 {
            sums[block] += worths[way][block];
            counts[block] += f32::from(block != way);
        }
    }
    let means = std::array::from_fn(|block| sums[block] / counts[block].max(1.0));
    for way in set_bits(unweighed.into()) {
        worths[way] = means;
        worths[way][way] = 0.0;
    }
    worths
}

/// What a block on each neighbour of the piece adds to the value after an exit, but for the one that the exit leads over.
/// The position after the exit is at `place` in the batch.
fn weigh_blocks(
    evaluator: Evaluator,
    batch: &mut Batch,
    place: usize,
    position: &mut Position,
    exit: &Exit,
) -> [f32; 8] {
    position.after_exit(exit, |position, from| {
        let board = position.maze().board();
        let weighed = board.inside_around(from) & !(1 << exit.direction as u8);
        let blocks = board.blocks_around(from);
        let toggled = batch.values_with_toggles(evaluator, place, position, from, weighed);
        let value = batch.value(place);
        let mut worths = [0.0; 8];
        for way in set_bits(weighed.into()) {
            let change = toggled[way] - value;
            worths[way] = std::hint::select_unpredictable(blocks >> way & 1 == 1, -change, change);
        }
        worths
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Board, Cell, Maze};

    #[test]
    fn the_best_direction_is_weighed_and_then_straight_ones_and_the_others_get_the_mean() {
        let maze = Maze::new(Board::from_fn(7, |_| false), Cell::new(4, 4), Cell::new(1, 2));
        let exits = Exits::default().find(&maze).to_vec();
        let way = |index: usize| exits[index].direction as usize;
        // The last diagonal is best, and the last straight direction the best of its kind.
        let value = |index| Some(-(way(index) as f32));
        let weigh = |index| std::array::from_fn(|block| if block == way(index) { 0.0 } else { way(index) as f32 });
        let worths = weigh_directions(&exits, value, 2, weigh);
        assert_eq!(worths[7], [7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 0.0]);
        assert_eq!(worths[3], [3.0, 3.0, 3.0, 0.0, 3.0, 3.0, 3.0, 3.0]);
        assert_eq!(worths[6], [5.0, 5.0, 5.0, 7.0, 5.0, 5.0, 0.0, 3.0]);
    }
}
