//! `random`: a fair pick of coin and of die. Its play never changes between releases.

mod lanes;
mod lines;
mod throws;
mod words;

use std::sync::Arc;

use super::lanes::{FEWEST_GAMES, WordMaze};
use super::{InProcess, Kind, Limits, Player, Policy, PolicyFactory, Watcher};
use crate::base::error::Result;
use crate::base::streams::Rng;
use crate::base::vector::on_widest;
use crate::maze::{Action, Coin, Deal, Die, Maze, Played};

pub(super) fn kind() -> Kind {
    Kind::new("random", 1, "Picks each coin and each die with equal chance", vec![], |_| {
        Ok(Arc::new(Random::default()))
    })
}

/// Spends each draw of its stream bit by bit, lowest first: coin, die, coin, die.
#[derive(Default)]
struct Random {
    bits: u64,
    left: u32,
}

impl Random {
    #[inline]
    fn flip(&mut self, rng: &mut Rng) -> usize {
        if self.left == 0 {
            self.bits = rng.bits();
            self.left = u64::BITS;
        }
        let bit = self.bits & 1;
        self.bits >>= 1;
        self.left -= 1;
        bit as usize
    }
}

impl Policy for Random {
    fn begin(&mut self, _: &Maze) {
        *self = Self::default();
    }

    fn choose_coin(&mut self, _: &Maze, rng: &mut Rng) -> Coin {
        Coin::ALL[self.flip(rng)]
    }

    fn choose_die(&mut self, _: &Maze, _: Action, rng: &mut Rng) -> Die {
        Die::ALL[self.flip(rng)]
    }
}

impl PolicyFactory for Random {
    fn player(&self) -> Box<dyn Player> {
        Box::new(Self::default())
    }

    fn policy(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(Self::default()))
    }
}

impl Player for Random {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        InProcess(Self::default()).play(deal, limits, watcher)
    }

    fn play_all(&mut self, deals: &[Deal], limits: Limits, played: &mut Vec<Played>) -> Result<()> {
        if deals.len() >= FEWEST_GAMES
            && let Some(unit) = crate::base::vector::unit()
        {
            let results = if deals.iter().all(|deal| deal.maze.size() <= WordMaze::MAX_SIZE) {
                on_widest!(unit, simd => lanes::play_all::<_, words::Words<_>>(simd, deals, limits))
            } else {
                on_widest!(unit, simd => lanes::play_all::<_, lines::Lines<_>>(simd, deals, limits))
            };
            played.extend(results?);
            return Ok(());
        }
        InProcess(Self::default()).play_all(deals, limits, played)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Boards, Dealer, samples};

    #[test]
    fn games_played_side_by_side_are_those_played_one_by_one() {
        let won: Maze = "3 ... ... ... 2 2 2 2".parse().unwrap();
        // Boards of every size, and then only those that fit a word.
        for mazes in [samples::positions(3).take(usize::MAX), samples::positions(40).take(120)] {
            let dealer = Dealer::new(5, Boards::Given(mazes.chain([won.clone()]).collect()), 1);
            let deals: Vec<Deal> = (0..231).map(|game| dealer.deal(game)).collect();
            for (count, cap) in [(0, 9), (5, 500), (231, 1), (231, 32), (231, 33), (230, 5000)] {
                let deals = &deals[..count];
                let limits = Limits::capped_at(cap);
                let mut together = Vec::new();
                Random::default().play_all(deals, limits, &mut together).unwrap();
                let alone: Vec<Played> =
                    deals.iter().map(|deal| Random::default().play(deal, limits, None).unwrap()).collect();
                assert_eq!(together, alone, "cap {cap}");
            }
        }
    }
}
