//! The bench job: fixed, seeded workloads, each timed beside a baseline.

mod baseline;
mod pipes;

use std::path::Path;
use std::time::Instant;

use xxhash_rust::xxh3::Xxh3;

use super::pass::{ResumeOptions, RunPass};
use super::run::thread_pool;
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::base::streams::Rng;
use crate::base::table::{Field, Table};
use crate::base::text::{Text, quoted, suggest};
use crate::engine::Control;
use crate::exact::{self, Play};
use crate::maze::{Boards, Cell, Coin, Dealer, Die, Ends, Game};
use crate::plan::{Plan, SuiteId};
use crate::policy::Registry;
use crate::progress::{self, Verbosity};
use crate::signals;
use crate::store::{GAMES, Manifest};

pub(crate) struct Request {
    /// The workloads to run; none means all.
    pub names: Vec<String>,
    /// Multiplies the games of every workload.
    pub scale: f64,
    pub threads: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Baseline,
    /// Random queries, one game at a time, with no policy and no files.
    Engine,
    /// A run of the policy that the workload is named for, files included.
    Policy {
        max_queries: u64,
    },
    /// A run of games that end after one query.
    Writing,
    Solver,
    /// A run of `lab bot`: one long game, or many in one process.
    Pipes {
        is_persistent: bool,
    },
}

struct Workload {
    name: &'static str,
    task: Task,
    /// Of boards scattered at a density of 0.2.
    size: usize,
    /// About a second's worth on one thread.
    games: u64,
}

const WORKLOADS: [Workload; 23] = {
    const fn load(name: &'static str, task: Task, size: usize, games: u64) -> Workload {
        Workload { name, task, size, games }
    }
    const POLICY: Task = Task::Policy { max_queries: 1_000_000 };
    /// For a policy that would never win most games.
    const HOPELESS: Task = Task::Policy { max_queries: 1000 };
    [
        load("baseline", Task::Baseline, 5, 400_000),
        load("baseline", Task::Baseline, 40, 8000),
        load("engine", Task::Engine, 5, 400_000),
        load("engine", Task::Engine, 40, 8000),
        load("random", POLICY, 5, 800_000),
        load("random", POLICY, 40, 20_000),
        load("fixed", HOPELESS, 5, 100_000),
        load("fixed", HOPELESS, 40, 80_000),
        load("greedy", POLICY, 5, 100_000),
        load("greedy", POLICY, 40, 1500),
        load("expectimax", POLICY, 5, 40_000),
        load("expectimax", POLICY, 40, 500),
        load("mdp", POLICY, 5, 50_000),
        load("mdp", POLICY, 40, 500),
        load("learned", POLICY, 5, 25_000),
        load("learned", POLICY, 40, 1000),
        load("champion", POLICY, 5, 1500),
        load("champion", POLICY, 40, 60),
        load("optimal", POLICY, 4, 250_000),
        load("writing", Task::Writing, 5, 3_000_000),
        load("solver", Task::Solver, 4, 1),
        load("external", Task::Pipes { is_persistent: false }, 5, 20_000),
        load("persistent", Task::Pipes { is_persistent: true }, 5, 1000),
    ]
};

/// What one timed stretch did.
#[derive(Clone, Copy)]
struct Work {
    games: u64,
    queries: u64,
    seconds: f64,
    /// A hash of what was played or found.
    signature: Option<u64>,
}

/// A row for each workload.
pub(crate) fn bench(request: &Request, registry: &Registry) -> Result<Table> {
    let workloads = choose(&request.names)?;
    let bar = progress::bar(workloads.len() as u64, "workloads");
    let mut table = Table::new([
        "workload",
        "size",
        "games",
        "queries",
        "seconds",
        "games_per_second",
        "queries_per_second",
        "cost",
        "thread_gain",
        "signature",
    ]);
    for workload in workloads {
        bar.set_message(workload.name);
        // A solve would show a bar of its own.
        table.push(progress::with_verbosity(Verbosity::Quiet, || workload.measure(request, registry))?);
        bar.inc(1);
    }
    Ok(table)
}

fn choose(names: &[String]) -> Result<Vec<&'static Workload>> {
    let mut known = WORKLOADS.map(|workload| workload.name).to_vec();
    known.dedup();
    if let Some(odd) = names.iter().find(|name| !known.iter().any(|it| it.eq_ignore_ascii_case(name))) {
        return Err(Error::input(format!("there is no workload {}; {}", quoted(odd), suggest(odd, &known))));
    }
    let wanted = |it: &&Workload| names.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(it.name));
    Ok(WORKLOADS.iter().filter(wanted).collect())
}

impl Workload {
    fn measure(&self, request: &Request, registry: &Registry) -> Result<Vec<Field>> {
        let games = ((self.games as f64 * request.scale) as u64).max(1);
        let (work, unit) = match self.task {
            Task::Pipes { is_persistent } => run_bot(games, is_persistent, registry)?,
            _ => {
                // The baseline runs just before and just after, so that a machine's changing pace cancels out.
                let step = || baseline::run(self.size.max(5), (8e6 * request.scale.min(1.0)) as u64 + 1);
                let (before, work, after) = (step(), self.run(games, 1, registry)?, step());
                (work, (before.seconds + after.seconds) / (before.queries + after.queries) as f64)
            }
        };
        let threaded = request.threads > 1 && matches!(self.task, Task::Policy { .. } | Task::Writing | Task::Solver);
        let spread = threaded.then(|| self.run(games, request.threads, registry)).transpose()?;
        if spread.is_some_and(|spread| spread.signature != work.signature) {
            return Err(Error::failed(format!(
                "{} gave other results on {} threads than on one",
                self.name, request.threads
            )));
        }
        let rate = |count: u64| (count > 0).then(|| (count as f64 / work.seconds).round() as u64);
        Ok(vec![
            self.name.into(),
            (self.size as u64).into(),
            (work.games > 0).then_some(work.games).into(),
            (work.queries > 0).then_some(work.queries).into(),
            Field::Number(work.seconds, 2),
            rate(work.games).into(),
            rate(work.queries).into(),
            (work.queries > 0).then(|| Field::Number(work.seconds / work.queries as f64 / unit, 2)).into(),
            spread.map(|spread| Field::Number(work.seconds / spread.seconds, 2)).into(),
            work.signature.map(|signature| format!("{signature:016x}")).into(),
        ])
    }

    fn run(&self, games: u64, threads: usize, registry: &Registry) -> Result<Work> {
        let experiment = |kind: &str, max_queries: u64| {
            format!(
                "seed = 1\ngames = {games}\nmax_queries = {max_queries}\n\
                 [[suite]]\nname = 'bench'\ngenerator = 'scatter'\nsize = {}\ndensity = 0.2\n[[policy]]\nkind = '{kind}'",
                self.size
            )
        };
        match self.task {
            Task::Baseline => Ok(baseline::run(self.size, games * if self.size == 5 { 171 } else { 8309 })),
            Task::Engine => Ok(run_engine(self.size, games)),
            Task::Policy { max_queries } => run_experiment(experiment(self.name, max_queries), threads, registry),
            Task::Writing => run_experiment(experiment("fixed", 1), threads, registry),
            Task::Solver => run_solver(self.size, threads),
            Task::Pipes { .. } => unreachable!("pipes have their own baseline"),
        }
    }
}

fn run_engine(size: usize, games: u64) -> Work {
    let dealer = Dealer::new(1, Boards::Scatter { size, density: 0.2, ends: Ends::default() }, 1);
    let (start, mut queries, mut choices) = (Instant::now(), 0, Rng::from_seed(1));
    for number in 0..games {
        let mut game = Game::new(&dealer.deal(number), u64::MAX);
        while game.outcome().is_none() {
            let flips = choices.bits() as usize;
            let action = game.toss(Coin::ALL[flips & 1]);
            game.complete(game.roll(action, Die::ALL[flips >> 1 & 1]));
        }
        queries += game.queries();
    }
    Work { games, queries, seconds: start.elapsed().as_secs_f64(), signature: Some(choices.bits()) }
}

/// Returns the seconds of one query's bare round trips too. The `count` is of games, or of the queries of one game.
fn run_bot(count: u64, is_persistent: bool, registry: &Registry) -> Result<(Work, f64)> {
    // Straight moves on an empty board never end in the middle, so that game goes on until its cap.
    let (name, suite, games, max_queries) = match is_persistent {
        true => ("greedy", "name = 'small'", count, 1_000_000),
        false => (
            "fixed",
            "name = 'bench'\ngenerator = 'scatter'\nsize = 5\ndensity = 0\nstart = [1, 1]\nfinish = [3, 3]",
            1,
            count,
        ),
    };
    let top = format!("seed = 1\ngames = {games}\nmax_queries = {max_queries}\n[[suite]]\n{suite}\n[[policy]]\n");
    let plan = Plan::parse(&Text::new("bench", format!("{top}kind = '{name}'")), Path::new(""), registry)?;
    let deals = Vec::from_iter((0..games).map(|game| plan.dealer(SuiteId(0)).deal(game)));
    let script = pipes::Script::new(name, &*plan.policies[0].factory(registry)?, &deals, max_queries, is_persistent)?;
    let command = toml::Value::from(script.command.clone());
    let experiment =
        format!("{top}kind = 'external'\ncommand = {command}\npersistent = {is_persistent}\ntimeout = 1e6");
    let queries = script.queries();
    let [seconds, bare] = script.time(|| match run_experiment(experiment.clone(), 1, registry)? {
        work if work.queries == queries => Ok(work.seconds),
        _ => Err(Error::failed(format!("`lab bot` did not play the games of `{name}`"))),
    })?;
    Ok((Work { games, queries, seconds, signature: None }, bare / queries as f64))
}

/// Plays into a temporary run folder. The signature is the hash of its `games.csv`.
fn run_experiment(experiment: String, threads: usize, registry: &Registry) -> Result<Work> {
    let scratch = tempfile::tempdir().map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
    let folder = scratch.path().join("run");
    let plan = Plan::parse(&Text::new("bench", experiment), scratch.path(), registry)?;
    let (manifest, options) = (Manifest::new(plan, None), ResumeOptions::default());
    let (mut pass, policies) =
        RunPass::open(manifest, &folder, &options, registry, &|_| Ok(()), Control::unwatched(threads))?;
    thread_pool(threads)?.install(|| policies.prepare(pass.work.plan()))?;

    let (start, control) =
        (Instant::now(), Control { is_cancelled: &signals::was_received, ..Control::unwatched(threads) });
    let run = signals::deferred(|_| pass.play(&policies, control))?;
    let seconds = start.elapsed().as_secs_f64();
    if signals::was_received() {
        return Err(Error::interrupted());
    }
    let (tally, games, mut hash) = (run.tally(SuiteId(0)), folder.join(GAMES), Xxh3::new());
    fs::read_chunks(&games, |chunk| hash.update(chunk)).map_err(|cause| Error::io("read", &games, cause))?;
    Ok(Work {
        games: tally.games(),
        queries: tally.policy(0).queries() as u64,
        seconds,
        signature: Some(hash.digest()),
    })
}

fn run_solver(size: usize, threads: usize) -> Result<Work> {
    let (pool, start) = (thread_pool(threads)?, Instant::now());
    let signature = pool.install(|| exact::solve_uncached(Play::Optimal, size, Cell::new(2, 2)))?;
    Ok(Work { games: 0, queries: 0, seconds: start.elapsed().as_secs_f64(), signature: Some(signature) })
}
