//! The fitted numbers of `expectimax`.

use super::leaves::Impatience;
use crate::policy::planning::{FeeTable, Fees, HeuristicFit, Worths};

#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub heuristic: HeuristicFit,
    pub penalty: Impatience,
}

pub(super) const FIT: Fit = Fit {
    heuristic: HeuristicFit {
        toll: 160.0,
        toll_per_open_cell: 0.13,
        fees: FeeTable {
            straight: Fees { firm: 11, loose: 21, ram: 18, dig: 5, place: 7, build: 44 },
            diagonal: Fees { firm: 21, loose: 28, ram: 36, dig: 15, place: 9, build: 48 },
        },
        worths: Worths {
            on_finish: -3.0,
            beside_finish: 8.58,
            two_from_finish: 7.5,
            per_stopper: 0.64,
            at_front: 20.8,
            per_cell_of_gap: 0.19,
            per_ring_behind: 0.419,
            scale_steep: 0.12,
            scale_base: 0.709,
            scale_shallow: 0.0642,
            scale_at_front: 2.8,
        },
    },
    penalty: Impatience { head_start: 2.66, head_start_per_blocked_cell: 0.3, per_open_cell: 0.134 },
};
