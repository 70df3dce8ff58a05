//! `--dry-run`: a brief trial of each suite and policy, to say roughly what a run would cost.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::pass::{admit_policies, plan_work};
use super::run::next::Next;
use super::run::{Request, announce, verify};
use crate::base::error::Result;
use crate::base::text::Text;
use crate::engine::{Control, Engine, Games, PreparedPolicies, Tallies};
use crate::plan::{Plan, PolicyId, Shard, SuiteId};
use crate::policy::Registry;
use crate::report::{Findings, Results};
use crate::store::RowWriter;

/// The time for a round of trials, and the most for each. The second round is for those in which no game ended.
const ROUNDS: [[Duration; 2]; 2] =
    [[Duration::from_secs(3), Duration::from_millis(200)], [Duration::from_secs(8), Duration::from_secs(3)]];

/// What `lab run` would do.
pub(crate) struct Forecast {
    pub plan: Plan,
    pub folder: PathBuf,
    /// For each suite and each of its players.
    pub costs: Vec<Cost>,
    /// The seconds on one thread, and the bytes, of the charts.
    pub charts: [f64; 2],
}

/// What is left to play of one suite and policy.
pub(crate) struct Cost {
    pub suite: SuiteId,
    pub policy: PolicyId,
    pub games: u64,
    /// On one thread. `None` if there was no trial, or no game ended within it.
    pub seconds: Option<f64>,
    /// Of `games.csv`.
    pub bytes: f64,
}

/// Checks all that `lab run` would and tries each policy briefly, but writes nothing to the folder.
pub(crate) fn forecast(request: &Request, registry: &Registry) -> Result<Forecast> {
    let (manifest, folder, options) = match request.next {
        true => Next::find(request, registry).map(|next| (next.manifest, next.folder, next.options))?,
        false => request.resolve(registry).map(|(manifest, folder)| (manifest, folder, request.options.clone()))?,
    };
    let work = plan_work(manifest, &folder, &options, &verify, Control::unwatched(request.threads))?;
    announce(&work);
    let (plan, policies, mut costs) = (work.plan(), admit_policies(&work, registry)?, Vec::new());
    for suite in plan.suite_ids() {
        let rows = plan.keep_games.then(|| RowWriter::new(plan, suite));
        for (slot, policy) in plan.slots(suite) {
            let row = rows.as_ref().map_or(0, |rows| rows.typical_row(slot, plan.suites[suite].games, plan.luck));
            let games = work.missing[suite][slot];
            costs.push(Cost {
                suite,
                policy,
                games,
                seconds: (games == 0).then_some(0.0),
                bytes: row as f64 * games as f64,
            });
        }
    }
    for [all, longest] in ROUNDS {
        let due: Vec<&mut Cost> = costs.iter_mut().filter(|cost| cost.seconds.is_none()).collect();
        let patience = longest.min(all / due.len().max(1) as u32);
        for cost in due {
            cost.seconds = seconds_a_game(plan, &policies, cost, patience)?.map(|each| each * cost.games as f64);
        }
    }
    let charts = if request.charts { cost_of_charts(plan, registry)? } else { [0.0; 2] };
    Ok(Forecast { plan: work.manifest.experiment, folder, costs, charts })
}

/// Draws the charts of one small suite in memory, and takes every suite's to be alike.
fn cost_of_charts(plan: &Plan, registry: &Registry) -> Result<[f64; 2]> {
    let trial = "games = 300\nmax_queries = 1000\n[[suite]]\nname = 'small'\n[[policy]]\nkind = ['random', 'greedy']";
    let trial = Plan::parse(&Text::new("the trial of charts", trial), Path::new(""), registry)?;
    let (policies, mut tallies) = (PreparedPolicies::all(&trial, registry)?, Tallies::new(&trial));
    Engine { plan: &trial, shard: Shard::WHOLE, policies: &policies, control: Control::unwatched(1) }
        .play(&mut tallies)?;
    let (figures, start) = (Findings::new(Results::of_tallies(trial.clone(), tallies.0)).figures(), Instant::now());
    let bytes: usize = figures.iter().map(|figure| figure.chart.size_of_files()).sum();
    Ok([start.elapsed().as_secs_f64(), bytes as f64].map(|each| each * plan.suites.len() as f64))
}

fn seconds_a_game(plan: &Plan, policies: &PreparedPolicies, cost: &Cost, patience: Duration) -> Result<Option<f64>> {
    let (factory, boards) = (policies.factory(cost.policy)?, plan.suites[cost.suite].boards.clone());
    if factory.is_slow_to_prepare(&boards) {
        return Ok(None);
    }
    factory.prepare(&boards, crate::progress::control()).map_err(|error| plan.blame(cost.suite, cost.policy, error))?;
    let games = Games { boards, seed: plan.seed, count: cost.games, max_queries: plan.max_queries };
    let start = Instant::now();
    let control = Control { is_cancelled: &|| start.elapsed() > patience, ..Control::unwatched(1) };
    let tally = games.tally_until_cancelled(&plan.policies[cost.policy].name, factory.clone(), control)?;
    Ok(tally.policy(0).time().filter(|_| tally.games() > 0).map(|time| time.as_secs_f64() / tally.games() as f64))
}
