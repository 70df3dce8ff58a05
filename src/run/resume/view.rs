//! A run folder as its readers see it. In the middle of a rewrite, some suites have more games in a snapshot.

use std::path::Path;
use std::time::Duration;

use super::{FileRows, Rows};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::plan::diff::PlanMapping;
use crate::plan::{GameSet, Plan, PolicyId, PolicySpec, Slot, SuiteId};
use crate::run::folder::{GameRow, Inventory, Manifest};
use crate::run::{Tallying, Task};
use crate::stats::Scoresheet;

pub(crate) struct RunView<T: Task> {
    inventory: Inventory<T>,
    suites: Vec<SuiteView<T>>,
}

/// Where one suite is read from.
struct SuiteView<T: Task> {
    /// An index into the inventory's `runs`: 0 for the folder's own run, and more for a snapshot.
    run: usize,
    /// The suite's id in that run's plan.
    suite: SuiteId,
    /// The suite's policies that this run or snapshot holds, by their ids in the folder's current plan.
    players: Vec<PolicyId>,
    /// The slot of each of `players` in that run or snapshot.
    slots: Vec<Slot>,
    /// The tally of just those policies.
    tally: T::Tally,
}

impl<T: Task> RunView<T> {
    pub fn open(folder: &Path, needs: impl Fn(&PolicySpec) -> bool) -> Result<Self> {
        Inventory::read(folder).map(|inventory| Self::new(inventory, needs))
    }

    /// Reads each suite from the run or snapshot that has the most games of it. A snapshot lacks the policies that
    /// were added after it was taken, so it is skipped if the reader `needs` one of those.
    pub fn new(inventory: Inventory<T>, needs: impl Fn(&PolicySpec) -> bool) -> Self {
        let plan = inventory.runs[0].plan();
        let own = |suite: SuiteId| {
            let (slots, players) = plan.slots(suite).unzip();
            SuiteView { run: 0, suite, players, slots, tally: inventory.runs[0].tally(suite).clone() }
        };
        let mut suites: Vec<SuiteView<T>> = plan.suite_ids().map(own).collect();
        for (run, snapshot) in inventory.runs.iter().enumerate().skip(1) {
            let mapping = PlanMapping::between(plan, snapshot.plan());
            for (id, view) in plan.suite_ids().zip(&mut suites) {
                let Some((suite, slots)) = mapping.slots(plan, snapshot.plan(), id) else { continue };
                let held = plan.players(id).into_iter().zip(slots).filter_map(|(policy, slot)| Some((policy, slot?)));
                let (players, slots): (Vec<PolicyId>, Vec<Slot>) = held.unzip();
                if players.is_empty() || snapshot.tally(suite).games() <= view.tally.games() {
                    continue;
                }
                let tally = snapshot.tally(suite).select(&Vec::from_iter(slots.iter().map(|slot| slot.0)));
                let serves = |policy: PolicyId| {
                    let spec = &plan.policies[policy];
                    let slot = players.binary_search(&policy);
                    !needs(spec) || slot.is_ok_and(|slot| spec.name != plan.baseline || tally.has_pairs_with(slot))
                };
                if plan.players(id).into_iter().all(serves) {
                    *view = SuiteView { run, suite, players, slots, tally };
                }
            }
        }
        Self { inventory, suites }
    }

    pub fn inventory(&self) -> &Inventory<T> {
        &self.inventory
    }

    pub(super) fn into_inventory(self) -> Inventory<T> {
        self.inventory
    }

    pub fn folder(&self) -> &Path {
        &self.inventory.folder
    }

    pub fn manifest(&self) -> &Manifest {
        &self.inventory.runs[0].manifest
    }

    pub fn plan(&self) -> &Plan {
        &self.manifest().experiment
    }

    pub fn tally(&self, suite: SuiteId) -> &T::Tally {
        &self.suites[suite].tally
    }

    /// The policies of the suite's tally and rows, by slot.
    pub fn players(&self, suite: SuiteId) -> &[PolicyId] {
        &self.suites[suite].players
    }

    /// The suite's policies that are left out, because they were added later and have fewer games than the others.
    pub fn laggards(&self, suite: SuiteId) -> Vec<PolicyId> {
        let is_left_out = |policy: &PolicyId| self.players(suite).binary_search(policy).is_err();
        self.plan().players(suite).into_iter().filter(is_left_out).collect()
    }

    /// The number of stored games, in which each policy's game counts as one.
    pub fn games_stored(&self) -> u64 {
        let of_suite = |suite| (0..self.players(suite).len()).map(move |slot| self.tally(suite).games_of(slot));
        self.plan().suite_ids().flat_map(of_suite).sum()
    }

    pub fn failed_games(&self) -> u64 {
        let of_suite = |suite| (0..self.players(suite).len()).map(move |slot| self.tally(suite).failed(slot));
        self.plan().suite_ids().flat_map(of_suite).sum()
    }

    /// Where a policy stands among a suite's `players`, if it is one.
    pub fn slot(&self, suite: SuiteId, policy: PolicyId) -> Option<Slot> {
        self.players(suite).iter().position(|&player| player == policy).map(Slot)
    }

    pub fn inventory_mut(&mut self) -> &mut Inventory<T> {
        &mut self.inventory
    }

    /// Tallies anew each suite that lacks one of these `budgets`, the pairs of this `baseline`, or sums that the release
    /// which played it did not keep. A run without rows stays as it is.
    pub fn complete_tallies(&mut self, budgets: &[u64], baseline: Option<PolicyId>) -> Result<()> {
        if !self.has_rows() {
            return Ok(());
        }
        for suite in self.plan().suite_ids() {
            let plan = self.plan();
            let baseline = baseline.or_else(|| plan.find_policy(&plan.baseline).ok());
            let slot = baseline.and_then(|baseline| self.slot(suite, baseline));
            let policies = self.players(suite).iter().map(|&policy| &plan.policies[policy]).collect();
            let mut wanted = plan.with_suite_and_policies(suite, policies, slot);
            wanted.question.within = budgets.to_vec();
            let empty = T::empty_tally(&wanted, SuiteId(0));
            let stored = self.tally(suite);
            if stored.lacks_figures_of(&empty) || slot.is_some_and(|slot| !stored.has_pairs_with(slot.0)) {
                self.recount(suite, empty)?;
            }
        }
        Ok(())
    }

    /// Counts a suite's rows into an empty tally, which then takes the place of the stored one.
    fn recount(&mut self, suite: SuiteId, mut tally: T::Tally) -> Result<()> {
        let mut rows = self.rows()?;
        for game in self.games(suite).iter() {
            let row = rows.game(suite, game)?;
            tally.add(game, &row.slots, &row.played);
        }
        let changed = |_| Error::failed(format!("{} changed while it was read; try again", self.folder().display()));
        tally.confirm(self.tally(suite)).map_err(changed)?;
        self.suites[suite].tally = tally;
        Ok(())
    }

    /// The names of the data that its policies have printed.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        let checkpoint = &self.inventory.runs[0].checkpoint;
        checkpoint.columns.iter().chain(&checkpoint.new_columns)
    }

    pub fn has_rows(&self) -> bool {
        self.plan().keep_games && !self.has_lost_its_rows()
    }

    pub fn has_lost_its_rows(&self) -> bool {
        self.inventory.runs.iter().any(|run| run.has_lost_its_rows())
    }

    /// A reader of single games. It is fastest when they are asked for in order.
    pub fn rows(&self) -> Result<ViewRows<'_, T>> {
        self.inventory.runs[0].require_rows()?;
        Ok(ViewRows { view: self, files: FileRows::new(Control::unwatched(1)), row: GameRow::blank() })
    }

    /// The numbers of the suite's stored games. A shard or a partial merge skips some.
    pub fn games(&self, suite: SuiteId) -> GameSet {
        self.inventory.runs[self.suites[suite].run].games(self.suites[suite].suite)
    }

    /// The games that one policy has played.
    pub fn games_of(&self, suite: SuiteId, slot: Slot) -> GameSet {
        let view = &self.suites[suite];
        self.inventory.runs[view.run].games_of(view.suite, view.slots[slot])
    }

    /// The time of the longest game of a policy that has a timeout.
    pub fn slowest(&self, suite: SuiteId, slot: Slot) -> Option<Duration> {
        let view = &self.suites[suite];
        self.inventory.runs[view.run].checkpoint.suites[view.suite].slowest_of(view.slots[slot])
    }

    /// One game, if the run holds it, without reading those before it.
    pub fn find_game(&self, suite: SuiteId, game: u64) -> Result<Option<GameRow<T>>> {
        let view = &self.suites[suite];
        self.inventory.runs[0].require_rows()?;
        let row = self.inventory.runs[view.run].find_game(view.suite, game)?;
        Ok(row.map(|stored| {
            let mut row = GameRow::blank();
            row.select_from(&stored, suite, &view.slots);
            row
        }))
    }
}

pub(crate) struct ViewRows<'a, T: Task> {
    view: &'a RunView<T>,
    files: FileRows<'a, T>,
    row: GameRow<T>,
}

impl<T: Task> ViewRows<'_, T> {
    /// Reads a game, which must be one of `RunView::games`.
    pub fn game(&mut self, suite: SuiteId, game: u64) -> Result<&GameRow<T>> {
        let view = &self.view.suites[suite];
        let stored = self.files.game(view.run, &self.view.inventory.runs[view.run], view.suite, game)?;
        self.row.select_from(stored, suite, &view.slots);
        Ok(&self.row)
    }
}
