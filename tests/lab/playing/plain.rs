//! The rules, a cell at a time: what the bitboard engine is held to.

use std::collections::BTreeSet;

use maze_lab::Action;

pub type Spot = (i32, i32);

/// In the order of `Direction::ALL`.
pub const STEPS: [Spot; 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)];

#[derive(Clone, Debug)]
pub struct Plain {
    pub size: i32,
    pub blocks: BTreeSet<Spot>,
    pub piece: Spot,
    pub finish: Spot,
}

impl Plain {
    fn is_empty(&self, (row, column): Spot) -> bool {
        (1..=self.size).contains(&row) && (1..=self.size).contains(&column) && !self.blocks.contains(&(row, column))
    }

    pub fn act(&mut self, action: Action, (down, right): Spot) {
        let next = |(row, column): Spot| (row + down, column + right);
        match action {
            Action::Place if self.is_empty(next(self.piece)) => drop(self.blocks.insert(next(self.piece))),
            Action::Place => {}
            Action::Remove => drop(self.blocks.remove(&next(self.piece))),
            Action::Slide | Action::Ram => {
                while self.is_empty(next(self.piece)) {
                    self.piece = next(self.piece);
                }
                while action == Action::Ram
                    && self.blocks.contains(&next(self.piece))
                    && self.is_empty(next(next(self.piece)))
                {
                    self.piece = next(self.piece);
                    self.blocks.remove(&self.piece);
                    self.blocks.insert(next(self.piece));
                }
            }
        }
    }

    pub fn board_file(&self) -> String {
        let symbol = |spot: Spot| if self.blocks.contains(&spot) { '#' } else { '.' };
        let row = |row| (1..=self.size).map(|column| symbol((row, column))).chain(['\n']).collect::<String>();
        let rows: String = (1..=self.size).map(row).collect();
        format!("{}\n{rows}{} {}\n{} {}\n", self.size, self.finish.0, self.finish.1, self.piece.0, self.piece.1)
    }
}
