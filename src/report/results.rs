//! What a report is made from: a run's plan and tallies.

use crate::experiment::{Plan, Suite};
use crate::maze::Boards;
use crate::run::{Shard, StoredRun};
use crate::tally::Tally;
use crate::text::grouped;

pub(crate) struct Results {
    /// The whole plan, whatever is shown of it: a policy's place there decides its colour.
    pub plan: Plan,
    pub suites: Vec<SuiteResults>,
    /// A place among the plan's policies.
    pub baseline: usize,
    /// The run folder, as the user named it.
    pub folder: String,
    pub lab_version: String,
    pub shard: Option<Shard>,
}

pub(crate) struct SuiteResults {
    pub suite: Suite,
    /// For each seat of the tally, its place among the plan's policies.
    pub policies: Vec<usize>,
    pub tally: Tally,
    /// Policies that are left out, as they were added later and have yet to catch up.
    pub laggards: Vec<usize>,
}

impl Results {
    pub fn of(run: &StoredRun) -> Self {
        let plan = run.plan();
        let suite = |index: usize| SuiteResults {
            suite: plan.suites[index].clone(),
            policies: run.players(index),
            laggards: run.laggards(index),
            tally: run.tally(index).clone(),
        };
        Self {
            plan: plan.clone(),
            suites: (0..plan.suites.len()).map(suite).collect(),
            baseline: plan.find_policy(&plan.baseline).expect("a stored plan has been checked"),
            folder: run.folder.display().to_string(),
            lab_version: run.manifest.lab_version.clone(),
            shard: run.manifest.shard,
        }
    }

    /// Whether games of the experiment are missing.
    pub fn is_partial(&self) -> bool {
        self.suites.iter().any(|suite| suite.is_partial() || !suite.laggards.is_empty())
    }

    pub fn name_of(&self, policy: usize) -> &str {
        &self.plan.policies[policy].name
    }
}

impl SuiteResults {
    pub fn is_partial(&self) -> bool {
        self.tally.games() < self.suite.games
    }

    /// Where a policy of the run stands in the tally, if it plays here.
    pub fn seat(&self, policy: usize) -> Option<usize> {
        self.policies.iter().position(|&playing| playing == policy)
    }

    /// The size that all the boards have.
    pub fn size(&self) -> Option<usize> {
        match self.suite.boards.sizes()[..] {
            [size] => Some(size),
            _ => None,
        }
    }

    pub fn density(&self) -> Option<f64> {
        match self.suite.boards {
            Boards::Scatter { density, .. } => Some(density),
            _ => None,
        }
    }

    /// The games and boards in words.
    pub fn describe(&self) -> String {
        let played = self.tally.games();
        let games = match self.is_partial() {
            true => format!("{} of {} games", grouped(played), grouped(self.suite.games)),
            false => super::words::counted(played, "game"),
        };
        let size = self.size().map_or(String::new(), |size| format!("{size} × {size} "));
        let boards = match (&self.suite.boards, self.suite.boards.population()) {
            (Boards::Scatter { density, .. }, Some(_)) => format!("one {size}board of density {density}"),
            (_, Some(1)) => format!("one given {size}board"),
            (_, Some(count)) => format!("{} given {size}boards", grouped(count)),
            (Boards::Scatter { density, .. }, None) => format!("{size}scatter boards of density {density}"),
            (_, None) => format!("{size}corridor boards"),
        };
        match self.tally.design() {
            design if design.is_clustered() => format!("{games} on {boards}, {} a board", grouped(design.repeats)),
            _ => format!("{games} on {boards}"),
        }
    }
}
