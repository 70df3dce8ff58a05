//! The maze's side of the lab's `Task`.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use super::panics::surviving_panics;
use super::rows::{self, RowWriter};
use super::{MazePlayers, Stages, Tally};
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::engine::Players;
use crate::maze::Played;
use crate::plan::{LuckMethod, Plan, PolicyId, SuiteId};
use crate::policy::external::StartUps;
use crate::policy::luck::LuckValues;
use crate::policy::{PolicyFactory, Registry};
use crate::run::{Fields, GameResult, RunView, Task};

/// A stored run of the maze.
pub(crate) type MazeRun = RunView<MazeTask>;

#[derive(Clone)]
pub(crate) struct MazeTask {
    registry: Registry,
    /// All its players share the tables that have been solved to measure luck.
    luck: LuckValues,
    /// It is set in a search, where a policy may also panic without ending the work.
    search: Option<Arc<StartUps>>,
}

impl MazeTask {
    pub fn new(registry: &Registry) -> Self {
        Self { registry: registry.clone(), luck: LuckValues::default(), search: None }
    }

    fn factory(&self, plan: &Plan, policy: PolicyId) -> Result<Arc<dyn PolicyFactory>> {
        let spec = &plan.policies[policy];
        spec.files().require_unchanged("since the run began").map_err(|error| spec.blame(error))?;
        let mut factory = spec.factory(&self.registry)?;
        if let Some(start_ups) = &self.search {
            factory = match spec.unchecked_program() {
                Some(bot) => Arc::new(bot.made_of(spec.files()).among(start_ups)),
                None => surviving_panics(&factory),
            };
        }
        Ok(if plan.luck { self.luck.measure(factory, plan.luck_method == LuckMethod::Own) } else { factory })
    }
}

impl Task for MazeTask {
    type Result = Played;
    type Tally = Stages;
    type Rows = RowWriter;

    const HEADER: &str = rows::HEADER;
    const IS_MAZE: bool = true;

    fn empty_tally(plan: &Plan, suite: SuiteId) -> Stages {
        Tally::of_suite(plan, suite).into()
    }

    fn row_format(plan: &Plan, suite: SuiteId, _: &[String]) -> RowWriter {
        RowWriter::new(plan, suite)
    }

    fn read_row(plan: &Plan, row: &Fields) -> std::result::Result<Played, String> {
        rows::read(plan, row)
    }

    fn players<'a>(
        &self,
        plan: &'a Plan,
        pairings: &[(SuiteId, PolicyId)],
    ) -> Result<Box<dyn Players<Result = Played> + 'a>> {
        let mut factories = HashMap::new();
        for &(suite, policy) in pairings {
            let factory = match factories.entry(policy) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(self.factory(plan, policy)?),
            };
            factory.admit(plan.suites[suite].boards()).map_err(|error| plan.blame(suite, policy, error))?;
        }
        Ok(Box::new(MazePlayers::new(plan, factories, pairings.to_vec())))
    }

    fn for_search(&self) -> Self {
        Self { search: Some(Arc::default()), ..self.clone() }
    }
}

impl GameResult for Played {
    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn score_or(&self, unwon_as: f64) -> f64 {
        if self.outcome == Outcome::Won { self.queries() as f64 } else { unwon_as }
    }

    fn steps(&self) -> u64 {
        self.queries()
    }

    fn luck(&self) -> f64 {
        self.luck.unwrap_or(0) as f64 / 1000.0
    }

    fn under_cap(self, cap: u64) -> Self {
        if self.queries() > cap { Self { outcome: Outcome::Capped, ..self } } else { self }
    }

    fn without_luck(self) -> Self {
        Self { luck: None, ..self }
    }
}
