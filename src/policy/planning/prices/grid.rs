//! The table that holds a price for each cell.

use crate::maze::MAX_SIZE;

/// The price of a cell from which no way to the finish is known yet.
pub(super) const NEVER: u16 = u16::MAX;
pub(super) const SIDE: usize = MAX_SIZE.next_multiple_of(16);
pub(super) const INDICES: usize = (MAX_SIZE * SIDE).next_power_of_two();

/// A number for each cell, from row and column 0.
pub(super) type Grid = [[u16; SIDE]; INDICES.div_ceil(SIDE)];
