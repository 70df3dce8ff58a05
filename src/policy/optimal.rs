//! `optimal`: perfect play from solved tables.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::advisor::ChangeDetector;
use super::{InProcess, Kind, Opinion, Player, Policy, PolicyFactory};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::streams::Rng;
use crate::exact::{self, Solutions};
use crate::maze::{Action, Boards, Coin, Die, Maze};

pub(super) fn kind() -> Kind {
    let about = "Plays perfectly, from solved tables; boards up to 5 × 5";
    Kind::new("optimal", 1, about, vec![], |_| Ok(Arc::new(SharedSolutions::default())))
}

/// The tables that all players share.
#[derive(Clone, Default)]
struct SharedSolutions(Arc<Mutex<Solutions>>);

impl SharedSolutions {
    fn lock(&self) -> MutexGuard<'_, Solutions> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_policy(&self) -> Optimal {
        Optimal {
            shared: self.clone(),
            solutions: Solutions::default(),
            changes: ChangeDetector::default(),
            opinion: Opinion::default(),
        }
    }
}

impl PolicyFactory for SharedSolutions {
    fn admit(&self, boards: &Boards) -> Result<()> {
        boards.sizes().into_iter().try_for_each(exact::admit)
    }

    fn prepare(&self, boards: &Boards, control: Control) -> Result<()> {
        self.lock().cover(boards, control)
    }

    fn is_slow_to_prepare(&self, boards: &Boards) -> bool {
        boards.sizes().iter().any(|&size| size > 4)
    }

    fn player(&self) -> Box<dyn Player> {
        Box::new(InProcess(self.new_policy()))
    }

    fn policy(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.new_policy()))
    }
}

struct Optimal {
    shared: SharedSolutions,
    /// A copy of the shared tables' index, so that games take no lock.
    solutions: Solutions,
    changes: ChangeDetector,
    opinion: Opinion,
}

impl Policy for Optimal {
    fn begin(&mut self, maze: &Maze) {
        self.changes = ChangeDetector::default();
        if self.solutions.get(maze).is_none() {
            self.solutions = self.shared.lock().clone();
        }
    }

    fn choose_coin(&mut self, maze: &Maze, _: &mut Rng) -> Coin {
        if self.changes.notice(maze).is_some() {
            let solved = self.solutions.get(maze).expect("boards are prepared before they are played");
            self.opinion = Opinion::of_outcomes(&solved.outcomes(maze));
        }
        self.opinion.best_coin()
    }

    fn choose_die(&mut self, _: &Maze, action: Action, _: &mut Rng) -> Die {
        self.opinion.best_die(action)
    }

    fn opinion(&self) -> Option<Opinion> {
        Some(self.opinion)
    }
}
