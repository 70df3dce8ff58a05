//! What a report is made from: a run's plan and tallies.

use std::sync::Arc;
use std::time::Duration;

use super::Terms;
use crate::base::text::{counted, grouped};
use crate::maze::Boards;

use crate::plan::{Material, Plan, PolicyId, RELEASE, Seeds, Shard, Slot, Suite, SuiteId};
use crate::run::{RunView, StoredRun, Tallying, Task};
use crate::stats::{Entrant, Look, Scoresheet};

pub(crate) struct Results {
    /// The whole plan, even if only a part is shown, since a policy's place in it decides its colour.
    pub plan: Plan,
    pub suites: Vec<SuiteResults>,
    pub baseline: PolicyId,
    /// The run folder, as the user named it.
    pub folder: String,
    pub lab_version: String,
    pub shard: Option<Shard>,
    /// Its games were played in several steps.
    pub has_grown: bool,
    /// The plan with the policies' stored names, if `--label` has renamed some in `plan`.
    pub unlabelled: Option<Plan>,
    /// The flags with which `lab report` makes this report again.
    pub report_flags: Vec<String>,
}

pub(crate) struct SuiteResults {
    pub suite: Suite,
    /// The policies in the order of the tally's slots.
    pub policies: Vec<PolicyId>,
    pub tally: Arc<dyn Scoresheet>,
    /// By slot, the time of the longest game of each policy that has a timeout.
    pub slowest: Vec<Option<Duration>>,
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
        Self {
            plan,
            suites,
            baseline,
            folder,
            lab_version,
            shard: None,
            has_grown: false,
            unlabelled: None,
            report_flags: Vec::new(),
        }
    }

    pub fn of_run<T: Task>(run: &RunView<T>) -> Self {
        let plan = run.plan();
        let of_suite = |suite: SuiteId| SuiteResults::of_run(run, suite, &Vec::from_iter(plan.policy_ids()));
        Self {
            folder: run.folder().display().to_string(),
            lab_version: run.manifest().lab_version.clone(),
            shard: run.manifest().shard,
            has_grown: run.manifest().has_grown,
            ..Self::new(plan.clone(), plan.suite_ids().map(of_suite).collect())
        }
    }

    /// The results of a run that was played in memory.
    pub fn of_memory<T: Task>(run: StoredRun<T>) -> Self {
        let slowest = |suite| {
            Vec::from_iter(run.plan().slots(suite).map(|(slot, _)| run.checkpoint.suites[suite].slowest_of(slot)))
        };
        let slowest = Vec::from_iter(run.plan().suite_ids().map(slowest));
        // The page shows the experiment, which has no reason to do without rows when it is played into a folder.
        let mut results = Self::of_tallies(Plan { keep_games: true, ..run.plan().clone() }, run.into_tallies());
        for (suite, slowest) in results.suites.iter_mut().zip(slowest) {
            suite.slowest = slowest;
        }
        results
    }

    /// Takes a tally for each suite. One with fewer games than planned is taken to have stopped early, by `until`.
    pub fn of_tallies<S: Scoresheet>(plan: Plan, tallies: Vec<S>) -> Self {
        let of_suite = |(suite, tally): (SuiteId, S)| SuiteResults {
            suite: Suite {
                stopped_at: Some(tally.games()).filter(|&games| games < plan.suites[suite].games),
                ..plan.suites[suite].clone()
            },
            looks: Vec::new(),
            policies: plan.players(suite),
            laggards: Vec::new(),
            slowest: vec![None; plan.players(suite).len()],
            tally: Arc::new(tally),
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

    pub fn entrant<'a>(&'a self, suite: &'a SuiteResults, slot: usize) -> Entrant<'a> {
        self.plan.entrant(suite.policies[slot], &*suite.tally, slot)
    }

    pub fn terms(&self) -> Terms {
        Terms::of(&self.plan)
    }

    /// The games of all suites, in which each policy's game counts as one.
    pub fn games(&self) -> u64 {
        self.suites.iter().flat_map(|suite| (0..suite.policies.len()).map(|slot| suite.tally.games_of(slot))).sum()
    }
}

impl SuiteResults {
    /// The games of those of the `chosen` policies, which are in rising order, that play the suite.
    pub fn of_run<T: Task>(run: &RunView<T>, suite: SuiteId, chosen: &[PolicyId]) -> Self {
        let is_chosen = |policy: &PolicyId| chosen.binary_search(policy).is_ok();
        let players = run.players(suite);
        let slots = Vec::from_iter((0..players.len()).filter(|&slot| is_chosen(&players[slot])));
        let whole = run.tally(suite);
        let is_whole = slots.len() == players.len() || slots.is_empty();
        let tally = if is_whole { whole.clone() } else { whole.select(&slots) };
        let mut spec = run.plan().suites[suite].clone();
        if tally.games() < whole.games() {
            // All the chosen policies have left, so they lack no game.
            spec.stopped_at = Some(tally.games());
        }
        Self {
            suite: spec,
            policies: slots.iter().map(|&slot| players[slot]).collect(),
            slowest: slots.iter().map(|&slot| run.slowest(suite, Slot(slot))).collect(),
            laggards: run.laggards(suite).into_iter().filter(is_chosen).collect(),
            tally: Arc::new(tally),
            looks: run.inventory().runs[0].checkpoint.suites[suite].looks.clone(),
        }
    }

    /// Whether its policies have unequal numbers of games.
    pub fn is_ragged(&self) -> bool {
        (0..self.policies.len()).any(|slot| self.tally.games_of(slot) < self.tally.games())
    }

    pub fn is_partial(&self) -> bool {
        self.tally.games() < self.suite.goal()
    }

    /// Where a policy of the run stands in the tally, if it plays here.
    pub fn slot(&self, policy: PolicyId) -> Option<usize> {
        self.policies.binary_search(&policy).ok()
    }

    /// The size that all the boards have.
    pub fn size(&self) -> Option<usize> {
        let Material::Boards(boards) = &self.suite.material else { return None };
        match boards.sizes()[..] {
            [size] => Some(size),
            _ => None,
        }
    }

    pub fn density(&self) -> Option<f64> {
        match self.suite.material {
            Material::Boards(Boards::Scatter { density, .. }) => Some(density),
            _ => None,
        }
    }

    /// The games and what they are made of, in words.
    pub fn describe(&self) -> String {
        let played = self.tally.games();
        let games = if self.is_partial() {
            format!("{} of {} games", grouped(played), grouped(self.suite.games))
        } else {
            counted(played, "game")
        };
        let games = if self.is_ragged() { format!("up to {games}") } else { games };
        let stopped = if self.suite.stopped_at.is_some() && !self.is_partial() { ", stopped early" } else { "" };
        let repeats = self.suite.repeats;
        match self.suite.seeds() {
            Some(Seeds::Drawn) => return format!("{games}{stopped}"),
            Some(Seeds::Imported(_)) => return format!("{games}, imported"),
            Some(Seeds::Inputs(inputs)) => {
                let each = if repeats > 1 { format!(", {} a file", grouped(repeats)) } else { String::new() };
                return format!("{games} on files of {}{each}{stopped}", inputs.path);
            }
            None => {}
        }
        let size = self.size().map_or(String::new(), |size| format!("{size} × {size} "));
        let boards = match (self.suite.boards(), self.suite.population()) {
            (Boards::Scatter { density, .. }, Some(_)) => format!("one {size}board of density {density}"),
            (_, Some(1)) => format!("one given {size}board"),
            (_, Some(count)) => format!("{} given {size}boards", grouped(count)),
            (Boards::Scatter { density, .. }, None) => format!("{size}scatter boards of density {density}"),
            (_, None) => format!("{size}corridor boards"),
        };

        if self.suite.population().is_none() && self.suite.repeats > 1 {
            return format!("{games} on {boards}, {} a board{stopped}", grouped(self.suite.repeats));
        }
        format!("{games} on {boards}{stopped}")
    }
}
