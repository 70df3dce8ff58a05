//! Plans kept for the cells that the piece has been on. While no block changes, it often comes back to one.

use crate::maze::Cell;

const MOST_PLANS: usize = 16;

/// A plan for each of a few cells. The owner must `clear` it when anything that the plans depend on changes, other than
/// the piece's cell.
#[derive(Clone)]
pub(crate) struct PlanCache<T> {
    /// The cell of each plan that still holds. The plans after those are spare.
    cells: Vec<Cell>,
    plans: Vec<T>,
    current: usize,
}

impl<T: Clone> PlanCache<T> {
    pub fn new(blank: T) -> Self {
        Self { cells: Vec::new(), plans: vec![blank], current: 0 }
    }

    /// Forgets every cell. The current plan can still be read.
    pub fn clear(&mut self) {
        self.cells.clear();
    }

    /// Makes a cell's plan the current one. Returns it if it is still to be worked out.
    pub fn visit(&mut self, cell: Cell) -> Option<&mut T> {
        if let Some(known) = self.cells.iter().position(|&known| known == cell) {
            self.current = known;
            return None;
        }
        if self.cells.len() == MOST_PLANS {
            self.clear();
        }
        self.current = self.cells.len();
        self.cells.push(cell);
        if self.current == self.plans.len() {
            self.plans.push(self.plans[0].clone());
        }
        Some(self.current())
    }

    pub fn current(&mut self) -> &mut T {
        &mut self.plans[self.current]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Boards, Dealer, Ends, Maze, Query};
    use crate::policy::learned::Weights;
    use crate::policy::{Limits, Opinion, PolicyFactory, Registry, Watcher};

    /// Asks a new policy about every position that the piece arrives in.
    struct FreshPolicyCheck<'a> {
        factory: &'a dyn PolicyFactory,
        weights: Option<&'a Weights>,
        arrivals: Vec<Maze>,
    }

    impl Watcher for FreshPolicyCheck<'_> {
        fn see(&mut self, maze: &Maze, _: Query, opinion: Option<Opinion>) {
            if self.arrivals.last().is_none_or(|last| last.piece() != maze.piece()) {
                self.arrivals.push(maze.clone());
                // The board at the start chooses the network, so a new policy may get another here.
                let network = |maze| self.weights.map(|weights| weights.index_for_game(maze));
                if network(maze) != network(&self.arrivals[0]) {
                    return;
                }
                let mut fresh = self.factory.policy().unwrap();
                fresh.begin(maze);
                fresh.choose_coin(maze, &mut Rng::from_seed(0));
                assert_eq!(opinion.map(|opinion| opinion.with_random_play(None)), fresh.opinion(), "{maze}");
            }
        }
    }

    #[test]
    fn a_player_that_remembers_thinks_what_a_new_one_does() {
        let registry = Registry::built_in();
        let dealer = Dealer::new(3, Boards::Scatter { size: 6, density: 0.2, ends: Ends::default() }, 3);
        let built_in = Weights::built_in();
        let policies = [
            ("mdp", &[][..], None),
            ("mdp", &["depth=2"], None),
            ("learned", &[], Some(&*built_in)),
            ("champion", &[], Some(&*built_in)),
        ];
        for (name, settings, weights) in policies {
            let factory = registry.find(name).unwrap().build_with(settings).unwrap();
            let mut player = factory.player();
            let mut returns = 0;
            for game in 0..30 {
                let mut watcher = FreshPolicyCheck { factory: &*factory, weights, arrivals: Vec::new() };
                player.play(&dealer.deal(game), Limits::capped_at(100), Some(&mut watcher)).unwrap();
                returns += watcher.arrivals.array_windows().filter(|[before, _, now]| before == now).count();
            }
            assert!(returns > 0, "{name} never came back to a position");
        }
    }

    #[test]
    fn a_plan_is_worked_out_once_until_the_cache_is_cleared() {
        let mut cache = PlanCache::new(0);
        let visit = |cache: &mut PlanCache<usize>, column: usize| {
            let is_new = cache.visit(Cell::new(1, column)).map(|plan| *plan = column).is_some();
            assert_eq!(*cache.current(), column);
            is_new
        };
        assert_eq!([1, 2, 1, 3, 2].map(|column| visit(&mut cache, column)), [true, true, false, true, false]);
        cache.clear();
        assert_eq!(*cache.current(), 2);
        assert!((1..=40).all(|column| visit(&mut cache, column)));
        assert_eq!(cache.plans.len(), MOST_PLANS);
    }
}
