//! Depth-limited search of the real game: coin, toss, die and roll in every query.

use crate::base::streams::mix;
use crate::maze::{Action, Cell, Direction, Effect, Maze};
use crate::policy::advisor::Change;
use crate::policy::{Opinion, Outcomes};

/// Guesses the queries still needed where the search stops.
pub(super) trait Leaf {
    /// Is called before a search starts from this position.
    fn prepare(&mut self, maze: &Maze, change: Change);

    /// The value of the position that `effect` leads to, which is not won.
    fn value_after(&mut self, maze: &Maze, credit: f32, effect: Effect) -> f32;

    /// Gives the worth of the blocks that the effect gains, which is added to the `credit` of every position below it.
    /// Credits are multiples of 1/16, so they add up exactly in any order, as the transposition table needs.
    fn credit(&self, _effect: Effect) -> f32 {
        0.0
    }

    /// Gives what a search of `depth` queries would find, if this leaf has a faster way to find it.
    fn shortcut(&self, _maze: &Maze, _credit: f32, _depth: u8) -> Option<Outcomes> {
        None
    }
}

#[derive(Clone, Copy, Default)]
struct Transposition {
    key: u64,
    value: f32,
}

/// The search, with a transposition table. Most lines transpose: edits commute, and many throws change nothing.
#[derive(Clone)]
pub(super) struct Search {
    depth: u8,
    table: Vec<Transposition>,
    /// The number of searches so far. It is part of every key, so that no search meets the entries of an earlier one.
    searches: u64,
}

/// Zobrist keys: one for each cell as the piece's, and one as a block's.
static KEYS: [[u64; 2]; 4096] = {
    let mut keys = [[0; 2]; 4096];
    let mut index = 0;
    while index < 2 * keys.len() {
        keys[index / 2][index % 2] = mix(mix(index as u64 + 1));
        index += 1;
    }
    keys
};

#[inline(always)]
fn keys(cell: Cell) -> [u64; 2] {
    KEYS[(cell.row() << 6 | cell.column()) % KEYS.len()]
}

impl Search {
    pub fn new(depth: u8) -> Self {
        let entries = 1 << (4 + 3 * u32::from(depth)).min(20);
        Self { depth, table: vec![Transposition::default(); entries], searches: 0 }
    }

    pub fn outcomes(&mut self, maze: &Maze, leaf: &mut impl Leaf) -> Outcomes {
        if let Some(outcomes) = leaf.shortcut(maze, 0.0, self.depth) {
            return outcomes;
        }
        self.searches += 1;
        self.expand(&mut maze.clone(), leaf, mix(self.searches), 0.0, self.depth)
    }

    /// Values the outcomes of a position with `depth` queries left to search, at least one.
    fn expand(&mut self, maze: &mut Maze, leaf: &mut impl Leaf, key: u64, credit: f32, depth: u8) -> Outcomes {
        crate::base::vector::vectorised!(_ => match depth {
            1 => outcomes(maze, #[inline(always)] |maze, effect| leaf.value_after(maze, credit, effect)),
            _ => outcomes(maze, #[inline(always)] |maze, effect| self.value_after(maze, leaf, key, credit, effect, depth - 1)),
        })
    }

    fn value_after(
        &mut self,
        maze: &mut Maze,
        leaf: &mut impl Leaf,
        key: u64,
        credit: f32,
        effect: Effect,
        depth: u8,
    ) -> f32 {
        let block = |cell: Option<Cell>| cell.map_or(0, |cell| keys(cell)[1]);
        let key = key ^ keys(maze.piece())[0] ^ keys(effect.piece)[0] ^ block(effect.emptied) ^ block(effect.filled);
        let entry_key = key.wrapping_add(u64::from(depth));
        let slot = entry_key as usize & (self.table.len() - 1);
        if self.table[slot].key != entry_key {
            let undo = maze.apply(effect);
            let credit = credit + leaf.credit(effect);
            let outcomes =
                leaf.shortcut(maze, credit, depth).unwrap_or_else(|| self.expand(maze, leaf, key, credit, depth));
            let value = 1.0 + Opinion::of_outcomes(&outcomes).cost();
            maze.apply(undo);
            self.table[slot] = Transposition { key: entry_key, value };
        }
        self.table[slot].value
    }
}

/// Asks `value_after` about each distinct result of a query that does not win.
#[inline(always)]
fn outcomes(maze: &mut Maze, mut value_after: impl FnMut(&mut Maze, Effect) -> f32) -> Outcomes {
    let piece = maze.piece();
    let mut values = [[value_after(maze, Effect::moving_to(piece)); 8]; 4];
    Direction::each(
        #[inline(always)]
        |direction| {
            let adjacent = piece.step(direction);
            let way = direction as usize;
            if !maze.contains(adjacent) {
                return;
            }
            let blocked = maze.is_block(adjacent);
            let edit = if blocked { Action::Remove } else { Action::Place };
            values[edit as usize][way] = value_after(maze, maze.effect(edit, direction));
            if !blocked {
                let slide = maze.effect(Action::Slide, direction);
                values[Action::Slide as usize][way] =
                    if slide.piece == maze.finish() { 0.0 } else { value_after(maze, slide) };
            }
            let ram = maze.effect(Action::Ram, direction);
            values[Action::Ram as usize][way] = if !ram.changes_blocks() {
                values[Action::Slide as usize][way]
            } else if ram.piece == maze.finish() {
                0.0
            } else {
                value_after(maze, ram)
            };
        },
    );
    values
}

#[cfg(test)]
mod tests {
    use super::super::heuristic_leaf::HeuristicLeaf;
    use super::*;
    use crate::maze::{Coin, Die, samples};

    /// An arbitrary value, so that no two positions tie and every block matters.
    struct Scrambled;

    fn scrambled(maze: &Maze) -> f32 {
        (maze.to_string().bytes().fold(0, |hash, byte| mix(hash + u64::from(byte)) >> 1) % 64) as f32
    }

    impl Leaf for Scrambled {
        fn prepare(&mut self, _: &Maze, _: Change) {}

        fn value_after(&mut self, maze: &Maze, credit: f32, effect: Effect) -> f32 {
            let mut next = maze.clone();
            next.apply(effect);
            scrambled(&next) + credit + self.credit(effect)
        }

        fn credit(&self, effect: Effect) -> f32 {
            effect.filled.map_or(0.0, |cell| cell.row() as f32) - effect.emptied.map_or(0.0, |cell| cell.row() as f32)
        }
    }

    fn rows_of_blocks(maze: &Maze) -> f64 {
        maze.board().cells().filter(|&cell| maze.is_block(cell)).map(|cell| cell.row() as f64).sum()
    }

    /// The definition of the game's value, with no table and no short cuts.
    fn plain_value(maze: &Maze, root: &Maze, depth: u8) -> f64 {
        if maze.is_won() {
            return 0.0;
        } else if depth == 0 {
            return f64::from(scrambled(maze)) + rows_of_blocks(maze) - rows_of_blocks(root);
        }
        let action_value = |&action: &Action| {
            let values = Direction::ALL.map(|direction| {
                let mut next = maze.clone();
                next.act(action, direction);
                plain_value(&next, root, depth - 1)
            });
            let [four, eight] = Die::ALL.map(|die| die.faces().iter().map(|&way| values[way as usize]).sum::<f64>());
            (four / 4.0).min(eight / 8.0)
        };
        let [moving, editing] = Coin::ALL.map(|coin| coin.faces().iter().map(action_value).sum::<f64>() / 2.0);
        1.0 + moving.min(editing)
    }

    /// Hides a leaf's shortcut.
    struct Plain(HeuristicLeaf);

    impl Leaf for Plain {
        fn prepare(&mut self, _: &Maze, _: Change) {}

        fn value_after(&mut self, maze: &Maze, credit: f32, effect: Effect) -> f32 {
            self.0.value_after(maze, credit, effect)
        }

        fn credit(&self, effect: Effect) -> f32 {
            self.0.credit(effect)
        }
    }

    #[test]
    fn the_heuristic_shortcut_finds_what_the_search_does() {
        let mut leaf = HeuristicLeaf::new(&super::super::kind().defaults());
        for (maze, depth) in samples::positions(24).zip([1, 2, 2, 2, 2, 2, 3].into_iter().cycle()) {
            leaf.prepare(&maze, Change::NewGame);
            let plain = Search::new(depth).outcomes(&maze, &mut Plain(leaf.clone()));
            assert_eq!(Search::new(depth).outcomes(&maze, &mut leaf), plain, "depth {depth} on {maze}");
        }
    }

    #[test]
    fn the_search_gives_the_value_of_the_whole_tree() {
        for depth in 1..=3 {
            let mut search = Search::new(depth);
            for maze in samples::positions(3).take(if depth < 3 { 24 } else { 9 }) {
                let found = 1.0 + Opinion::of_outcomes(&search.outcomes(&maze, &mut Scrambled)).cost();
                let expected = plain_value(&maze, &maze, depth);
                assert!((f64::from(found) - expected).abs() < 1e-4, "depth {depth}: {found} for {expected} on {maze}");
            }
        }
    }
}
