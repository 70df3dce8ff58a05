//! The bands of boards that `lab train` fits a network for, and the boards that each one trains on.

use crate::base::streams::Rng;
use crate::maze::{Boards, Cell, Ends, MAX_SIZE, MIN_SIZE, Maze};

/// Training never sees these sizes, nor densities from 0.3 to 0.36 and from 0.7 to 0.8, so they test how it carries over.
const HELD_OUT_SIZES: [usize; 2] = [12, 30];

/// The boards that a network serves, unless an earlier one does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scope {
    pub largest_size: usize,
    /// The greatest share of blocks at the start of a game, in percent of the cells.
    pub densest: usize,
}

/// A range of boards that share a network, and how that network is trained.
pub(crate) struct Band {
    pub(super) smallest_size: usize,
    pub(super) scope: Scope,
    /// Each actor plays only one of these kinds of board, so that long games do not crowd out short ones.
    pub(super) kinds: &'static [BoardKind],
    /// The band trains for this multiple of `--moves`.
    pub(super) share_of_moves: f64,
    /// The share of its training, at the end, in which every exit is weighed after every edit. That costs three times
    /// as much.
    pub(super) careful_share: f32,
    /// The weight decay of the dense layers. Where games are very long they otherwise keep growing, and play gets worse.
    pub(super) dense_decay: f32,
}

#[derive(Clone, Copy)]
pub(super) enum BoardKind {
    /// Scattered blocks, with a density between these two.
    Scatter(f64, f64),
    Corridors,
}

pub(crate) static BANDS: [Band; 7] = {
    use BoardKind::{Corridors, Scatter};
    const BARE: BoardKind = Scatter(0.0, 0.0);
    const SPARSE: BoardKind = Scatter(0.0, 0.12);
    const USUAL: BoardKind = Scatter(0.12, 0.3);
    const CROWDED: BoardKind = Scatter(0.36, 0.7);
    // A density above 1 fills the board, so half of these are full.
    const PACKED: BoardKind = Scatter(0.8, 1.2);
    const MIXED: &[BoardKind] = &[
        USUAL, USUAL, USUAL, USUAL, USUAL, USUAL, USUAL, USUAL, USUAL, BARE, SPARSE, SPARSE, CROWDED, CROWDED, PACKED,
        Corridors,
    ];
    const fn band([smallest_size, largest_size]: [usize; 2], densest: usize, kinds: &'static [BoardKind]) -> Band {
        Band {
            smallest_size,
            scope: Scope { largest_size, densest },
            kinds,
            share_of_moves: 1.0,
            careful_share: 0.2,
            dense_decay: 0.1,
        }
    }
    const MEDIUM: [usize; 2] = [6, 14];
    const LARGE: [usize; 2] = [15, MAX_SIZE];
    // On nearly bare and nearly full boards most queries are edits, which only careful play gets right.
    [
        band([MIN_SIZE, 5], 100, MIXED),
        Band {
            share_of_moves: 1.2,
            ..band(MEDIUM, 33, &[BARE, SPARSE, SPARSE, USUAL, USUAL, USUAL, USUAL, USUAL, USUAL, USUAL])
        },
        Band { share_of_moves: 0.35, ..band(MEDIUM, 100, &[USUAL, CROWDED, CROWDED, CROWDED, PACKED, Corridors]) },
        Band {
            share_of_moves: 0.1,
            careful_share: 1.0,
            dense_decay: 0.3,
            ..band(LARGE, 4, &[BARE, BARE, Scatter(0.0, 0.02), Scatter(0.01, 0.05)])
        },
        band(LARGE, 33, &[Scatter(0.035, 0.12), USUAL, USUAL, USUAL]),
        Band { share_of_moves: 0.65, ..band(LARGE, 75, &[CROWDED, CROWDED, Corridors]) },
        Band { share_of_moves: 0.18, careful_share: 0.8, ..band(LARGE, 100, &[PACKED]) },
    ]
};

impl Band {
    pub(super) fn board(&self, kind: BoardKind, rng: &mut Rng) -> Maze {
        let mut draw = || loop {
            let size = self.smallest_size + rng.below(self.scope.largest_size - self.smallest_size + 1);
            if !HELD_OUT_SIZES.contains(&size) {
                break size;
            }
        };
        let boards = match kind {
            BoardKind::Scatter(least, most) => {
                // Large boards and finishes far from every edge are the hard ones, so they come up more often.
                let size = draw().max(draw());
                let central = rng.below(4) == 0;
                let mut middling = || size.div_ceil(3) + rng.below(size / 3 + 1);
                let ends = Ends { start: None, finish: central.then(|| Cell::new(middling(), middling())) };
                Boards::Scatter { size, density: least + (most - least) * rng.fraction(), ends }
            }
            BoardKind::Corridors => Boards::Corridors { size: (draw() - 1) | 1, ends: Ends::default() },
        };
        boards.make(0, rng)
    }
}
