//! The fitted numbers of `mdp`.

use crate::policy::constants::{Constant, Constants};
use crate::policy::planning::{FeeTable, Fees, HeuristicFit, Worths};

pub(super) const FIT: HeuristicFit = HeuristicFit {
    toll: 22.0,
    toll_per_open_cell: 0.04,
    toll_power: 1,
    fees: FeeTable {
        straight: Fees { firm: 10, loose: 22, ram: 17, dig: 8, place: 9, build: 42 },
        diagonal: Fees { firm: 19, loose: 29, ram: 42, dig: 21, place: 20, build: 46 },
    },
    worths: Worths {
        on_finish: -7.72,
        beside_finish: 8.61,
        two_from_finish: 7.73,
        per_stopper: 0.601,
        at_front: 10.9,
        per_cell_of_gap: 0.177,
        per_ring_behind: 0.411,
        scale_steep: 0.11,
        scale_base: 0.512,
        scale_shallow: 0.0587,
        scale_at_front: 1.57,
    },
};

/// A search needs numbers of its own. It compares the real cost of a move now with its fee later, so a fee that is too
/// low makes it put the move off for ever. And it sees for itself much of what the toll stands for.
pub(super) const DEEP_FIT: DeepFit = DeepFit {
    trust_in_search: 0.85,
    heuristic: HeuristicFit {
        toll_power: 3,
        fees: FeeTable {
            straight: Fees { firm: 10, loose: 28, ram: 18, dig: 16, place: 13, build: 60 },
            diagonal: Fees { firm: 20, loose: 37, ram: 37, dig: 29, place: 28, build: 64 },
        },
        worths: Worths {
            on_finish: -2.9,
            beside_finish: 10.1,
            two_from_finish: 9.0,
            per_stopper: 0.62,
            at_front: 10.8,
            per_ring_behind: 0.48,
            scale_steep: 0.097,
            ..FIT.worths
        },
        ..FIT
    },
};

#[derive(Clone, Copy)]
pub(super) struct DeepFit {
    pub trust_in_search: f32,
    pub heuristic: HeuristicFit,
}

impl Constants for DeepFit {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        let trust = ("trust".to_owned(), Constant::Real(&mut self.trust_in_search, [0.0, 1.0]));
        let fields = self.heuristic.fields().into_iter().chain([trust]);
        fields.map(|(name, constant)| (format!("deep_{name}"), constant)).collect()
    }
}
