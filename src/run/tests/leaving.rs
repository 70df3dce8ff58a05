//! Policies that leave a run before the others.

use std::path::Path;
use std::sync::Arc;

use super::darts::{Darts, Throw, plan, score};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::engine::{Batch, Digester, Engine, Sink, Stretch};
use crate::plan::{Shard, Slot, SuiteId};
use crate::run::Task;

const ROUND: u64 = 100;

/// After every round, the policy with the lowest total leaves, until one is left.
struct Knockout {
    scores: Vec<Vec<f64>>,
    playing: Vec<Slot>,
}

impl Sink<Throw> for Knockout {
    /// The results that the batch had when it was digested.
    type Digest = usize;

    fn digester(&self, _: SuiteId) -> Digester<Throw, usize> {
        Arc::new(|batch| batch.results.len())
    }

    fn commit(&mut self, batch: Batch<Throw>, digest: usize) -> Result<()> {
        assert_eq!((&batch.slots, digest), (&self.playing, batch.results.len()));
        for (_, throws) in batch.iter() {
            for (&slot, throw) in batch.slots.iter().zip(throws) {
                self.scores[slot].push(throw.0);
            }
        }
        Ok(())
    }

    fn most_games(&self, _: SuiteId, first: u64) -> u64 {
        ROUND - first % ROUND
    }

    fn leavers(&mut self, _: SuiteId) -> Vec<Slot> {
        let games = self.scores[self.playing[0]].len() as u64;
        if games == 0 || !games.is_multiple_of(ROUND) || self.playing.len() == 1 {
            return Vec::new();
        }
        let total = |slot: &Slot| self.scores[*slot].iter().sum::<f64>();
        let last = *self.playing.iter().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
        self.playing.retain(|&slot| slot != last);
        vec![last]
    }
}

#[test]
fn a_policy_that_leaves_has_exactly_its_first_games_on_any_threads() {
    let plan = plan(Path::new(""), "games = 20_000", "[1, 7, 3, 0]");
    for threads in [1, 4] {
        let darts = Darts::default();
        let players = darts.players(&plan, &plan.pairings()).unwrap();
        let mut sink = Knockout { scores: vec![Vec::new(); 4], playing: (0..4).map(Slot).collect() };
        let stretch = Stretch::of_suite(&plan, Shard::WHOLE, SuiteId(0), 0);
        Engine::new(&plan, &*players, Control::unwatched(threads))
            .play(&[stretch], &mut |_, _, _| Ok(()), &mut sink)
            .unwrap();
        for (scores, (aim, games)) in sink.scores.iter().zip([(1.0, 300), (7.0, 100), (3.0, 20_000), (0.0, 200)]) {
            assert!(*scores == Vec::from_iter((0..games).map(|game| score(0, aim, game))), "aim {aim}");
        }
    }
}
