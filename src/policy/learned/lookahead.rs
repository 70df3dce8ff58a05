//! Turns the network's values into choices: it prices the exits of the pattern MDP.

use super::evaluator::{Batch, Evaluator};
use super::position::Position;
use crate::maze::{Cell, set_bits};
use crate::policy::planning::{Exit, Exits, PatternMdp};

/// Which exits get their own estimate of what the blocks left behind are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockWeighing {
    /// The best exit in each of this many directions: the most promising one, and then the best straight ones. The other
    /// exits in its direction share its estimate, and the directions that are left get the mean of the estimates.
    Directions(usize),
    EveryExit,
}

/// The pattern MDP of one cell.
#[derive(Clone, Default)]
pub(crate) struct CellPlan {
    exits: Exits,
    /// The network's value of the position after each exit.
    values: [f32; Exits::MOST],
    pub model: PatternMdp,
}

impl CellPlan {
    pub fn solve(
        &mut self,
        evaluator: Evaluator,
        batch: &mut Batch,
        position: &mut Position,
        weighing: BlockWeighing,
        tolerance: f32,
    ) {
        self.price_exits(evaluator, batch, position, weighing);
        self.model.solve(position.maze().board().inside_around(position.maze().piece()), tolerance);
    }

    /// The value of a position on the cell that was solved for.
    pub fn value(&self, position: &Position) -> f32 {
        self.model.value(position.maze().board().blocks_around(position.maze().piece()))
    }

    pub fn exits(&self) -> &[Exit] {
        self.exits.found()
    }

    /// Of the exit at that index.
    pub fn value_after(&self, exit: usize) -> f32 {
        self.values[exit]
    }

    /// Fills in the model's exits, exactly for the present pattern and linearly for the others.
    pub fn price_exits(
        &mut self,
        evaluator: Evaluator,
        batch: &mut Batch,
        position: &mut Position,
        weighing: BlockWeighing,
    ) {
        let maze = position.maze();
        let (finish, pattern) = (maze.finish(), maze.board().blocks_around(maze.piece()));
        let exits = self.exits.find(maze);
        // Where the position after each exit is in the batch. A win needs none.
        let mut places = [None; Exits::MOST];
        batch.clear();
        for (index, exit) in exits.iter().enumerate().filter(|(_, exit)| exit.effect.piece != finish) {
            places[index] = match exit.repeats_slide() {
                true => places[index - 1],
                false => Some(after_exit(position, exit, |position, _| batch.add(evaluator, position))),
            };
        }
        batch.evaluate(evaluator);
        for (value, place) in self.values.iter_mut().zip(&places[..exits.len()]) {
            *value = place.map_or(0.0, |place| batch.value(place));
        }

        let (priced, values) = (&mut self.model.exits, &self.values);
        let mut weigh = |index: usize| {
            places[index].map_or([0.0; 8], |place| weigh_blocks(evaluator, batch, place, position, &exits[index]))
        };
        priced.clear();
        match weighing {
            BlockWeighing::EveryExit => {
                let mut left_behind = [0.0; 8];
                for (index, exit) in exits.iter().enumerate() {
                    left_behind = if exit.repeats_slide() { left_behind } else { weigh(index) };
                    priced.push(exit.priced(values[index], left_behind));
                }
            }
            BlockWeighing::Directions(count) => {
                let by_direction = weigh_directions(exits, |index| places[index].map(|_| values[index]), count, weigh);
                priced.extend(exits.iter().enumerate().map(|(index, exit)| {
                    exit.priced(
                        values[index],
                        places[index].map_or([0.0; 8], |_| by_direction[exit.direction as usize]),
                    )
                }));
            }
        }
        let blocks: [f32; 8] = std::array::from_fn(|way| f32::from(pattern >> way & 1));
        for exit in priced {
            exit.price -= exit.left_by(&blocks);
        }
    }
}

/// The worths of the blocks left behind in each direction, with `count` calls of `weigh` at most.
/// That and `value` take the index of an exit, and a win has no value.
#[inline(always)]
fn weigh_directions(
    exits: &[Exit],
    value: impl Fn(usize) -> Option<f32>,
    count: usize,
    mut weigh: impl FnMut(usize) -> [f32; 8],
) -> [[f32; 8]; 8] {
    let mut best = [(f32::INFINITY, 0); 8];
    for (index, exit) in exits.iter().enumerate() {
        let (offer, best) = ((value(index).unwrap_or(f32::INFINITY), index), &mut best[exit.direction as usize]);
        *best = std::hint::select_unpredictable(offer.0 < best.0, offer, *best);
    }
    let (mut worths, mut unweighed) = ([[0.0; 8]; 8], u8::MAX);
    let (mut sums, mut counts) = ([0.0; 8], [0.0f32; 8]);
    for rank in 0..count {
        // The four straight directions are on both dice, so their exits are taken most.
        let candidates = if rank == 0 { 8 } else { 4 };
        let way = (1..candidates).fold(0, |least, way| if best[way].0 < best[least].0 { way } else { least });
        if std::mem::replace(&mut best[way].0, f32::INFINITY) == f32::INFINITY {
            break;
        }
        (worths[way], unweighed) = (weigh(best[way].1), unweighed & !(1 << way));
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

/// Looks at the position after an exit, which `look` gets with the cell that the piece has left.
#[inline(always)]
pub(crate) fn after_exit<T>(position: &mut Position, exit: &Exit, look: impl FnOnce(&mut Position, Cell) -> T) -> T {
    let from = position.maze().piece();
    let adjacent = from.step(exit.direction);
    // Every exit leaves the adjacent cell empty, whether by an edit beforehand or by a ram.
    let (mut toggled, mut count) = ([adjacent; 3], usize::from(!position.maze().board().is_empty(adjacent)));
    toggled[count] = exit.effect.filled.unwrap_or(adjacent);
    count += usize::from(exit.effect.filled.is_some());
    toggled[count] = exit.effect.emptied.unwrap_or(adjacent);
    count += usize::from(exit.effect.emptied.is_some() & !exit.through_block);
    position.with_changes(
        &toggled[..count],
        exit.effect.piece,
        #[inline(always)]
        |position| look(position, from),
    )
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
    after_exit(position, exit, |position, from| {
        let board = position.maze().board();
        let (weighed, blocks) = (board.inside_around(from) & !(1 << exit.direction as u8), board.blocks_around(from));
        let toggled = batch.values_with_toggles(evaluator, (place, position), (from, weighed));
        let (value, mut worths) = (batch.value(place), [0.0; 8]);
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
    use crate::maze::{Board, Maze, samples};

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

    #[test]
    fn after_an_exit_is_the_edit_that_opens_it_and_then_its_move() {
        for maze in samples::positions(4) {
            let mut position = Position::new(&maze);
            for exit in Exits::default().find(&maze) {
                let (mut plain, adjacent) = (maze.clone(), maze.piece().step(exit.direction));
                if plain.is_block(adjacent) != exit.through_block {
                    plain.toggle(adjacent);
                }
                plain.act(exit.action, exit.direction);
                assert_eq!(after_exit(&mut position, exit, |position, _| position.maze().clone()), plain);
                assert_eq!(position.maze(), &maze);
            }
        }
    }
}
