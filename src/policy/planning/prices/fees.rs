//! What each kind of move is taken to cost.

use crate::policy::constants::{Constant, Constants};

/// The fees, in queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FeeTable {
    /// Along a row or a column.
    pub straight: Fees,
    pub diagonal: Fees,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fees {
    /// A slide that ends against the edge, or against a block that a ram cannot move.
    pub firm: u16,
    /// A slide that ends against a block that a ram would carry off.
    pub loose: u16,
    /// A ram that moves a block.
    pub ram: u16,
    /// Extra for first removing the adjacent block.
    pub dig: u16,
    /// Extra for first placing the block to be rammed.
    pub place: u16,
    /// A single step to a cell where nothing stops the piece yet.
    pub build: u16,
}

impl FeeTable {
    /// Every network is trained on the prices that these fees give.
    pub const STANDARD: Self = Self {
        straight: Fees { firm: 12, loose: 20, ram: 20, dig: 7, place: 7, build: 80 },
        diagonal: Fees { firm: 20, loose: 28, ram: 36, dig: 13, place: 7, build: 45 },
    };
}

impl Constants for FeeTable {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        /// Steps across the largest board then cost less than `NEVER`.
        const MOST: i64 = 500;
        let mut fields = Vec::new();
        for (way, fees) in [("straight", &mut self.straight), ("diagonal", &mut self.diagonal)] {
            let Fees { firm, loose, ram, dig, place, build } = fees;
            let moves = [("firm", firm, 1), ("loose", loose, 1), ("ram", ram, 1)];
            for (name, fee, least) in
                moves.into_iter().chain([("dig", dig, 0), ("place", place, 0), ("build", build, 1)])
            {
                fields.push((format!("{way}_{name}"), Constant::Whole(fee, [least, MOST])));
            }
        }
        fields
    }
}
