//! A policy in this process that panics at some settings.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::{Failure, Outcome};
use crate::maze::{Boards, Deal, Played};
use crate::policy::{Limits, Player, PolicyFactory, Watcher};

/// Makes a panic of the policy count as a crashed game. A search needs this, since there a panic may only mean that
/// the parameters are bad.
pub(super) fn surviving_panics(factory: &Arc<dyn PolicyFactory>) -> Arc<dyn PolicyFactory> {
    Arc::new(Guarded(Arc::clone(factory)))
}

struct Guarded(Arc<dyn PolicyFactory>);

struct GuardedPlayer {
    factory: Arc<dyn PolicyFactory>,
    /// Made for the first game, and again after a panic.
    player: Option<Box<dyn Player>>,
    failures: Vec<Failure>,
}

impl PolicyFactory for Guarded {
    fn admit(&self, boards: &Boards) -> Result<()> {
        self.0.admit(boards)
    }

    fn prepare(&self, boards: &Boards, control: Control) -> Result<()> {
        self.0.prepare(boards, control)
    }

    fn player(&self) -> Box<dyn Player> {
        Box::new(GuardedPlayer { factory: Arc::clone(&self.0), player: None, failures: Vec::new() })
    }
}

impl Player for GuardedPlayer {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        let play = || self.player.get_or_insert_with(|| self.factory.player()).play(deal, limits, watcher);
        panic::catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|_| {
            let outcome = Outcome::Crashed;
            let reason = "it panicked".to_owned();
            self.player = None;
            self.failures.push(Failure { game: deal.game, outcome, reason, stderr: Vec::new(), scratch: None });
            Ok(Played { outcome, actions: [0; 4], luck: None })
        })
    }

    fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.failures)
    }
}
