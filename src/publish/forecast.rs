//! `--dry-run`: a brief trial of each suite and policy, to say roughly what a run would cost.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::control::Control;
use crate::base::error::{ErrorKind, Result};
use crate::base::text::Text;
use crate::engine::{Engine, Games, Stretch};
use crate::maze_task::MazeTask;
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::Registry;
use crate::report::{Findings, Results};
use crate::run::{Destination, RowFormat, Task, play_in_memory};

/// For each round of trials, the time limit of the whole round and that of one trial.
/// The second round repeats only the trials in which no game ended.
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
    /// The time on one thread. It is `None` if there was no trial, or no game ended within it.
    pub seconds: Option<f64>,
    /// The bytes that its rows add to `games.csv`.
    pub bytes: f64,
}

/// Checks all that `lab run` would and tries each policy briefly, but writes nothing to the folder.
pub(crate) fn forecast<T: Task>(
    task: &T,
    destination: Destination<T>,
    charts: bool,
    control: Control,
) -> Result<Forecast> {
    let work = destination.plan_work(task, control)?;
    work.announce(control);
    let plan = work.plan();
    work.players(task, plan)?;
    let mut costs = Vec::new();
    for suite in plan.suite_ids() {
        let rows = plan.keep_games.then(|| T::row_format(plan, suite, &[]));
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
            cost.seconds = seconds_a_game(task, plan, cost, patience, control)?.map(|each| each * cost.games as f64);
        }
    }
    let charts = if charts { cost_of_charts(plan)? } else { [0.0; 2] };
    Ok(Forecast { plan: plan.clone(), folder: work.folder.clone(), costs, charts })
}

/// Draws the charts of one small suite in memory, and takes every suite's to be alike.
fn cost_of_charts(plan: &Plan) -> Result<[f64; 2]> {
    let registry = &Registry::built_in();
    let trial = "games = 300\nmax_queries = 1000\n[[suite]]\nname = 'small'\n[[policy]]\nkind = ['random', 'greedy']";
    let trial = Plan::parse(&Text::new("the trial of charts", trial), Path::new(""), registry)?;
    let players = MazeTask::new(registry).players(&trial, &trial.pairings())?;
    let tallies = play_in_memory::<MazeTask>(&Engine::new(&trial, &*players, Control::unwatched(1)))?.into_tallies();
    let figures = Findings::new(Results::of_tallies(trial.clone(), tallies)).figures();
    let start = Instant::now();
    let bytes: usize = figures.iter().map(|figure| figure.chart.size_of_files()).sum();
    Ok([start.elapsed().as_secs_f64(), bytes as f64].map(|each| each * plan.suites.len() as f64))
}

/// Plays one suite and policy for as long as `patience`, and returns the mean time of the games that ended.
pub(crate) fn seconds_a_game<T: Task>(
    task: &T,
    plan: &Plan,
    cost: &Cost,
    patience: Duration,
    control: Control,
) -> Result<Option<f64>> {
    let players = task.players(plan, &[(cost.suite, cost.policy)])?;
    if players.is_slow_to_prepare() {
        return Ok(None);
    }
    players.prepare(control)?;
    let stretch = Stretch { suite: cost.suite, policies: vec![cost.policy], games: Games::numbered(0..cost.games) };
    let mut games = 0;
    let mut time = Duration::ZERO;
    let start = Instant::now();
    let ending = control.with_threads(1).cancelling_when(&|| start.elapsed() > patience, |control| {
        Engine::new(plan, &*players, control).for_each_batch(&[stretch], &mut |batch| {
            games += batch.games.len();
            time += batch.times[0];
            Ok(())
        })
    });
    match ending {
        Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
        _ => Ok((games > 0).then(|| time.as_secs_f64() / games as f64)),
    }
}
