//! What a report is made from: a run's plan and tallies.

use crate::base::text::{counted, grouped};
use crate::maze::Boards;
use crate::maze_task::MazeRun;
use crate::maze_task::Tally;
use crate::plan::{Plan, PolicyId, RELEASE, Shard, Suite, SuiteId};
use crate::stats::{Look, Side};

pub(crate) struct Results {
    /// The whole plan, even if only a part is shown, since a policy's place in it decides its colour.
    pub plan: Plan,
    pub suites: Vec<SuiteResults>,
    pub baseline: PolicyId,
    /// The run folder, as the user named it.
    pub folder: String,
    pub lab_version: String,
    pub shard: Option<Shard>,
    /// The plan with the policies' stored names, if `--label` has renamed some in `plan`.
    pub unlabelled: Option<Plan>,
    /// The flags with which `lab report` makes this report again.
    pub report_flags: Vec<String>,
}

pub(crate) struct SuiteResults {
    pub suite: Suite,
    /// The policies in the order of the tally's slots.
    pub policies: Vec<PolicyId>,
    pub tally: Tally,
    /// Policies that are left out, as they were added later and have yet to catch up.
    pub laggards: Vec<PolicyId>,
    /// The intervals at each point where the stopping rule was checked.
    pub looks: Vec<Look>,
}

impl Results {
    /// The results of games that are in no run folder.
    pub fn new(plan: Plan, suites: Vec<SuiteResults>) -> Self {
        let baseline = plan.find_policy(&plan.baseline).expect("a plan has been checked");
        let folder = String::new();
        let lab_version = RELEASE.to_owned();
        Self { plan, suites, baseline, folder, lab_version, shard: None, unlabelled: None, report_flags: Vec::new() }
    }

    pub fn of_run(run: &MazeRun) -> Self {
        let plan = run.plan();
        let of_suite = |suite: SuiteId| SuiteResults {
            suite: plan.suites[suite].clone(),
            policies: run.players(suite).to_vec(),
            laggards: run.laggards(suite),
            tally: run.tally(suite).clone(),
            looks: run.inventory().runs[0].checkpoint.suites[suite].looks.clone(),
        };
        Self {
            folder: run.folder().display().to_string(),
            lab_version: run.manifest().lab_version.clone(),
            shard: run.manifest().shard,
            ..Self::new(plan.clone(), plan.suite_ids().map(of_suite).collect())
        }
    }

    /// Takes a tally for each suite. One with fewer games than planned is taken to have stopped early, by `until`.
    pub fn of_tallies(plan: Plan, tallies: Vec<Tally>) -> Self {
        let of_suite = |(suite, tally): (SuiteId, Tally)| SuiteResults {
            suite: Suite {
                stopped_at: Some(tally.games()).filter(|&games| games < plan.suites[suite].games),
                ..plan.suites[suite].clone()
            },
            looks: Vec::new(),
            policies: plan.players(suite),
            laggards: Vec::new(),
            tally,
        };
        let suites = plan.suite_ids().zip(tallies).map(of_suite).collect();
        Self::new(plan, suites)
    }

    /// Whether games of the experiment are missing.
    pub fn is_partial(&self) -> bool {
        self.suites.iter().any(|suite| suite.is_partial() || !suite.laggards.is_empty())
    }

    pub fn stored_plan(&self) -> &Plan {
        self.unlabelled.as_ref().unwrap_or(&self.plan)
    }

    pub fn name_of(&self, policy: PolicyId) -> &str {
        &self.plan.policies[policy].name
    }

    pub fn side<'a>(&'a self, suite: &'a SuiteResults, slot: usize) -> Side<'a, Tally> {
        let is_sequential = self.plan.question.until.is_some();
        Side {
            name: self.name_of(suite.policies[slot]),
            tally: &suite.tally,
            slot,
            is_sequential,
            cap_is_score: self.plan.question.cap_is_score,
        }
    }
}

impl SuiteResults {
    pub fn is_partial(&self) -> bool {
        self.tally.games() < self.suite.goal()
    }

    /// Where a policy of the run stands in the tally, if it plays here.
    pub fn slot(&self, policy: PolicyId) -> Option<usize> {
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
        let games = if self.is_partial() {
            format!("{} of {} games", grouped(played), grouped(self.suite.games))
        } else {
            counted(played, "game")
        };
        let size = self.size().map_or(String::new(), |size| format!("{size} × {size} "));
        let boards = match (&self.suite.boards, self.suite.boards.population()) {
            (Boards::Scatter { density, .. }, Some(_)) => format!("one {size}board of density {density}"),
            (_, Some(1)) => format!("one given {size}board"),
            (_, Some(count)) => format!("{} given {size}boards", grouped(count)),
            (Boards::Scatter { density, .. }, None) => format!("{size}scatter boards of density {density}"),
            (_, None) => format!("{size}corridor boards"),
        };
        let stopped = if self.suite.stopped_at.is_some() && !self.is_partial() { ", stopped early" } else { "" };
        match self.tally.design() {
            design if design.is_clustered() => {
                format!("{games} on {boards}, {} a board{stopped}", grouped(design.repeats))
            }
            _ => format!("{games} on {boards}{stopped}"),
        }
    }
}
