//! Seeded positions for tests.

use super::{Action, Boards, Direction, Ends, MAX_SIZE, MIN_SIZE, Maze};
use crate::base::streams::Rng;

/// Makes `each` unfinished positions of every size, from empty to crowded, each after a few random queries.
pub(crate) fn positions(each: usize) -> impl Iterator<Item = Maze> {
    let mut rng = Rng::from_seed(1);
    let sizes = (MIN_SIZE..=MAX_SIZE).flat_map(move |size| std::iter::repeat_n(size, each));
    sizes.map(move |size| {
        let density = rng.fraction() * rng.fraction();
        let mut maze = Boards::Scatter { size, density, ends: Ends::default() }.make(0, &mut rng);
        for _ in 0..rng.below(12) {
            let action = Action::ALL[rng.below(4)];
            let direction = Direction::ALL[rng.below(8)];
            if maze.destination(action, direction) != maze.finish() {
                maze.act(action, direction);
            }
        }
        maze
    })
}
