//! The seeded programs' side of the lab's `Task`.

use super::players::ProgramPlayers;
use super::rows::{self, RowWriter};
use super::{Scored, Sheet};
use crate::base::error::Result;
use crate::engine::Players;
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::Registry;
use crate::run::{Fields, Task};

#[derive(Clone)]
pub(crate) struct ProgramTask {
    registry: Registry,
}

impl ProgramTask {
    pub fn new(registry: &Registry) -> Self {
        Self { registry: registry.clone() }
    }
}

impl Task for ProgramTask {
    type Result = Scored;
    type Tally = Sheet;
    type Rows = RowWriter;

    const HEADER: &str = rows::HEADER;
    const IS_MAZE: bool = false;

    fn empty_tally(plan: &Plan, suite: SuiteId) -> Sheet {
        Sheet::new(plan.program_scoring(), plan.suites[suite].repeats, plan.players(suite).len())
    }

    fn row_format(plan: &Plan, suite: SuiteId, columns: &[String]) -> RowWriter {
        RowWriter::new(plan, suite, columns)
    }

    fn read_row(plan: &Plan, row: &Fields) -> std::result::Result<Scored, String> {
        rows::read(plan.program_scoring(), row)
    }

    fn players<'a>(
        &self,
        plan: &'a Plan,
        pairings: &[(SuiteId, PolicyId)],
    ) -> Result<Box<dyn Players<Result = Scored> + 'a>> {
        Ok(Box::new(ProgramPlayers::new(plan, pairings, &self.registry)?))
    }
}
