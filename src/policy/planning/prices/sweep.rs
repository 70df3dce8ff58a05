//! One pass of Bellman-Ford over the rows. One half of each vector goes down the board while the other goes up.

use fearless_simd::prelude::*;
use fearless_simd::{i8x32, u8x16, u8x32};

use super::fees::FeeTable;
use super::layout::{Layout, MARGIN, Orientation, Rows, each_below};

/// The columns to the right that a step takes: straight on, and then the diagonals.
const SIDEWAYS: [isize; 3] = [0, -1, 1];

/// For some cells and one direction: the price of sliding into them, and that of pushing a block on from them.
#[derive(Clone, Copy)]
struct Onward<S: Simd> {
    slide: u8x32<S>,
    push: u8x32<S>,
}

/// What the moves of some cells in one direction meet.
#[derive(Clone, Copy)]
struct Moves<S: Simd> {
    /// Whether the next cell is solid, and the one after it.
    ahead: u8x32<S>,
    beyond: u8x32<S>,
    /// The prices onward from the next cell.
    onward: Onward<S>,
    by_ram: u8x32<S>,
}

impl<S: Simd, const BYTES: usize, const PARTS: usize> Layout<S, BYTES, PARTS> {
    /// Works out every cell's offers for its moves up and down, in the first `WAYS` of `SIDEWAYS`. Returns whether a
    /// price has changed.
    #[inline(always)]
    pub(super) fn sweep<const WAYS: usize>(&self, orientation: &mut Orientation, fee_table: FeeTable) -> bool {
        let Orientation { solids, offers, across, along, .. } = orientation;
        let never = u8x32::splat(self.simd, !0);
        let mut changed = u8x32::splat(self.simd, 0);
        let fees = [fee_table.straight, fee_table.diagonal, fee_table.diagonal];
        let closed = Onward { slide: never, push: never };
        let mut prices = [never; PARTS];
        let mut onward = [[closed; PARTS]; WAYS];
        for turn in 0..self.size {
            let (top, bottom) = (turn, self.size - 1 - turn);

            let prices_ahead = prices;
            let onward_ahead = onward;
            each_below::<PARTS>(
                #[inline(always)]
                |part| {
                    let mut offer = never;
                    let mut moves = [Moves { ahead: never, beyond: never, onward: closed, by_ram: never }; WAYS];
                    each_below::<WAYS>(
                        #[inline(always)]
                        |way| {
                            let right = SIDEWAYS[way];
                            let fees = fees[way];
                            let solid = |steps: usize| {
                                let part = (MARGIN + part).wrapping_add_signed(right * steps as isize);
                                u8x32::load_array(self.simd, solids[MARGIN + turn - steps][part])
                            };
                            let ahead = solid(1);
                            let beyond = solid(2);
                            let step = Self::beside(part, right, |part| prices_ahead[part]);
                            let slide = Self::beside(part, right, |part| onward_ahead[way][part].slide);
                            let push = Self::beside(part, right, |part| onward_ahead[way][part].push);
                            let ram_fee = if_solid(ahead, self.fee(fees.ram), self.fee(fees.place + fees.ram));
                            let by_ram = Self::add(push | beyond, ram_fee);
                            let by_slide = Self::add(slide, ahead & self.fee(fees.dig));
                            let by_building = Self::add(step, self.fee(fees.build));
                            offer = Self::min(offer, Self::min(Self::min(by_building, by_slide), by_ram));
                            moves[way] = Moves { ahead, beyond, onward: Onward { slide, push }, by_ram };
                        },
                    );
                    offer |= self.outside[part];
                    let opposite = swapped(u8x32::load_array(self.simd, offers[bottom][part]));
                    let others = Self::min(opposite, self.load(across, [top, bottom], part));
                    let price = Self::min(offer, others);
                    changed |= price ^ Self::min(u8x32::load_array(self.simd, offers[top][part]), others);
                    offers[top][part] = offer.to_array();
                    prices[part] = price;
                    each_below::<WAYS>(
                        #[inline(always)]
                        |way| {
                            let Moves { ahead, beyond, onward: next, by_ram } = moves[way];
                            let stop =
                                Self::add(price, if_solid(beyond, self.fee(fees[way].firm), self.fee(fees[way].loose)));
                            let slide = if_solid(ahead, Self::min(stop, by_ram), next.slide);
                            onward[way][part] = Onward { slide, push: if_solid(beyond, price, next.push) };
                        },
                    );
                },
            );
        }
        for turn in 0..self.size.div_ceil(2) {
            let (top, bottom) = (turn, self.size - 1 - turn);
            for part in 0..PARTS {
                let opposite = swapped(u8x32::load_array(self.simd, offers[bottom][part]));
                let least = Self::min(u8x32::load_array(self.simd, offers[top][part]), opposite);
                // Both halves come to a middle row at once, so neither has seen the other's new offer.
                if top == bottom {
                    let others = self.load(across, [top, bottom], part);
                    changed |= Self::min(least, others) ^ Self::min(self.load(along, [top, bottom], part), others);
                }
                let (upper, lower) = least.split();
                along[top][part] = upper.to_array();
                along[bottom][part] = lower.to_array();
            }
        }
        changed.simd_ne(0).any_true()
    }

    #[inline(always)]
    fn load(&self, rows: &Rows, [top, bottom]: [usize; 2], part: usize) -> u8x32<S> {
        u8x16::load_array(self.simd, rows[top][part]).combine(u8x16::load_array(self.simd, rows[bottom][part]))
    }
}

#[inline(always)]
fn swapped<S: Simd>(rows: u8x32<S>) -> u8x32<S> {
    let (low, high) = rows.split();
    high.combine(low)
}

/// Choosing by the sign of each byte takes one instruction.
#[inline(always)]
fn if_solid<S: Simd>(solid: u8x32<S>, then: u8x32<S>, otherwise: u8x32<S>) -> u8x32<S> {
    solid.bitcast::<i8x32<S>>().simd_lt(0).select(then, otherwise)
}
