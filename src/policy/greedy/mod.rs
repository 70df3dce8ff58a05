//! `greedy`: follows the shortest chain of slides on the board as it stands, and edits when there is none.

mod chances;
mod flood;
mod words;

use std::sync::Arc;

use fearless_simd::Simd;

use super::advisor::ChangeDetector;
use super::lanes::{FEWEST_GAMES, WordMaze};
use super::{InProcess, Kind, Limits, Opinion, Parameter, Player, Policy, PolicyFactory, RandomPlay, Watcher};
use crate::base::error::Result;
use crate::base::streams::Rng;
use crate::base::vector::vectorised;
use crate::maze::{Action, Cell, Coin, Deal, Die, Direction, Maze, Played};
use chances::Chances;
use flood::Flood;

pub(super) fn kind() -> Kind {
    let about = "Breadth-first search over slides; picks the die most likely to shorten the way";
    let parameters = vec![
        Parameter::number("edit", 0.5, [0.01, 0.99], "The chance of the edit coin when no slides lead to the finish"),
        Parameter::number("explore", 0.05, [0.001, 1.0], "The chance of a random query, which breaks loops"),
    ];
    Kind::new("greedy", 1, about, parameters, |settings| {
        Ok(Arc::new(Chances { edit: settings.number("edit"), explore: settings.number("explore") }))
    })
}

impl PolicyFactory for Chances {
    fn player(&self) -> Box<dyn Player> {
        Box::new(GreedyPlayer(InProcess(Greedy::new(*self))))
    }

    fn policy(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(Greedy::new(*self)))
    }
}

/// Plays small boards side by side, and others one by one.
struct GreedyPlayer(InProcess<Greedy>);

impl Player for GreedyPlayer {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        self.0.play(deal, limits, watcher)
    }

    fn play_all(&mut self, deals: &[Deal], limits: Limits, played: &mut Vec<Played>) -> Result<()> {
        let fit_lanes = deals.len() >= FEWEST_GAMES && deals.iter().all(|deal| deal.maze.size() <= WordMaze::MAX_SIZE);
        if fit_lanes && let Some(unit) = crate::base::vector::unit() {
            played.extend(unit.vectorize(
                #[inline(always)]
                || words::play_all(unit, self.0.0.chances, deals, limits),
            )?);
            return Ok(());
        }
        self.0.play_all(deals, limits, played)
    }
}

struct Greedy {
    chances: Chances,
    changes: ChangeDetector,
    flood: Flood,
    /// Whether slides alone lead to the finish.
    has_way: bool,
    exploring: bool,
    /// For each action, a bit for each direction in which it gets closer.
    closer: [u8; 4],
}

impl Greedy {
    fn new(chances: Chances) -> Self {
        let changes = ChangeDetector::default();
        Self { chances, changes, flood: Flood::new(), has_way: false, exploring: false, closer: [0; 4] }
    }

    #[inline(always)]
    fn find_closer_moves(&mut self, maze: &Maze) {
        let (piece, finish) = (maze.piece(), maze.finish());
        let cross = maze.board().cross(piece);
        let mut ends = [[piece; 8]; 2];
        Direction::each(
            #[inline(always)]
            |way| {
                let [slid, pushed] = cross.free_runs(way);
                [ends[0][way as usize], ends[1][way as usize]] =
                    [slid, slid + pushed].map(|steps| piece.travel(way, steps));
            },
        );
        let closer = self.flood.closer(maze, &ends[0]);
        self.has_way = closer.is_some();
        let bits = match closer {
            Some(closer) => bits_where(&ends, |end| closer.contains(end)),
            // With no way to follow, edits do most good near the finish.
            None => bits_where(&ends, |end| end.distance(finish) < piece.distance(finish)),
        };
        self.closer = u32::from(bits).to_le_bytes();
    }

    /// The die that is likelier to get closer. A tie goes to the one with more faces.
    #[inline]
    fn best_die(&self, action: Action) -> Die {
        let closer = self.closer[action as usize];
        Die::ALL[usize::from((closer & 15).count_ones() <= (closer >> 4).count_ones())]
    }
}

#[inline(always)]
fn bits_where(ends: &[[Cell; 8]; 2], holds: impl Fn(Cell) -> bool) -> u16 {
    let mut bits = 0;
    for (index, &end) in ends.as_flattened().iter().enumerate() {
        bits |= u16::from(holds(end)) << index;
    }
    bits
}

impl Policy for Greedy {
    fn begin(&mut self, _: &Maze) {
        self.changes = ChangeDetector::default();
    }

    #[inline]
    fn choose_coin(&mut self, maze: &Maze, rng: &mut Rng) -> Coin {
        if self.changes.notice(maze).is_some() {
            vectorised!(_ => self.find_closer_moves(maze));
        }
        self.exploring = rng.fraction() < self.chances.explore;
        let edit = match (self.exploring, self.has_way) {
            (true, _) => 0.5,
            (false, true) => 0.0,
            (false, false) => self.chances.edit,
        };
        Coin::ALL[usize::from(rng.fraction() < edit)]
    }

    #[inline]
    fn choose_die(&mut self, _: &Maze, action: Action, rng: &mut Rng) -> Die {
        if self.exploring { Die::ALL[rng.below(2)] } else { self.best_die(action) }
    }

    fn opinion(&self) -> Option<Opinion> {
        let random_play = if self.exploring {
            Some(RandomPlay::Exploring)
        } else if self.has_way {
            None
        } else {
            Some(RandomPlay::NoWay)
        };
        // The cost is the chance of getting no closer.
        let misses = self.closer.map(|closer| std::array::from_fn(|way| f32::from(!closer >> way & 1)));
        Some(Opinion::of_outcomes(&misses).with_random_play(random_play))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Boards, Dealer, samples};

    #[test]
    fn games_played_side_by_side_are_those_played_one_by_one() {
        let won: Maze = "3 ... ... ... 2 2 2 2".parse().unwrap();
        let mazes = samples::positions(40).take_while(|maze| maze.size() <= WordMaze::MAX_SIZE);
        let dealer = Dealer::new(5, Boards::Given(mazes.chain([won]).collect()), 1);
        let deals: Vec<Deal> = (0..250).map(|game| dealer.deal(game)).collect();
        for (count, cap, edit, explore) in
            [(5, 500, 0.5, 0.05), (250, 1, 0.5, 1.0), (250, 40, 0.1, 0.3), (250, 5000, 0.9, 0.001)]
        {
            let deals = &deals[..count];
            let limits = Limits::capped_at(cap);
            let mut player = Chances { edit, explore }.player();
            let mut together = Vec::new();
            player.play_all(deals, limits, &mut together).unwrap();
            let alone = Vec::from_iter(deals.iter().map(|deal| player.play(deal, limits, None).unwrap()));
            assert_eq!(together, alone, "cap {cap}");
        }
    }
}
