//! `lab bench`: fixed, seeded workloads, each timed beside a baseline.

mod baseline;
mod pipes;
mod work;

use std::path::Path;
use std::time::Instant;

use xxhash_rust::xxh3::Xxh3;

use crate::base::control::{Control, Nobody};
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::base::streams::Rng;
use crate::base::table::{Field, Table};
use crate::base::text::{Text, quoted, suggest};
use crate::exact::{self, Play};
use crate::maze::{Boards, Cell, Coin, Dealer, Die, Ends, Game};
use crate::maze_task::{MazeRun, MazeTask};
use crate::plan::{Plan, SuiteId};
use crate::policy::Registry;
use crate::run;
use crate::run::folder::{GAMES, Manifest};
use crate::run::{Destination, Finished, FolderLock, Publisher, Task as _};
use work::Work;

pub(crate) struct Request {
    /// The workloads to run; none means all.
    pub names: Vec<String>,
    /// Multiplies the games of every workload.
    pub scale: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Load {
    Baseline,
    /// Random queries, one game at a time, with no policy and no files.
    Engine,
    /// A run of the policy that the workload is named for, files included.
    Policy {
        max_queries: u64,
    },
    /// A run of `mdp` at depth 2.
    DeepMdp,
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
    load: Load,
    /// The size of the boards, which are scattered at a density of 0.2.
    size: usize,
    /// About a second's worth on one thread.
    games: u64,
}

const WORKLOADS: [Workload; 25] = {
    const fn workload(name: &'static str, load: Load, size: usize, games: u64) -> Workload {
        Workload { name, load, size, games }
    }
    const POLICY: Load = Load::Policy { max_queries: 1_000_000 };
    /// For a policy that would never win most games.
    const HOPELESS: Load = Load::Policy { max_queries: 1000 };
    [
        workload("baseline", Load::Baseline, 5, 400_000),
        workload("baseline", Load::Baseline, 40, 8000),
        workload("engine", Load::Engine, 5, 400_000),
        workload("engine", Load::Engine, 40, 8000),
        workload("random", POLICY, 5, 800_000),
        workload("random", POLICY, 40, 20_000),
        workload("fixed", HOPELESS, 5, 100_000),
        workload("fixed", HOPELESS, 40, 80_000),
        workload("greedy", POLICY, 5, 100_000),
        workload("greedy", POLICY, 40, 1500),
        workload("expectimax", POLICY, 5, 40_000),
        workload("expectimax", POLICY, 40, 500),
        workload("mdp", POLICY, 5, 50_000),
        workload("mdp", POLICY, 40, 500),
        workload("deep-mdp", Load::DeepMdp, 5, 4000),
        workload("deep-mdp", Load::DeepMdp, 40, 30),
        workload("learned", POLICY, 5, 25_000),
        workload("learned", POLICY, 40, 1000),
        workload("champion", POLICY, 5, 1500),
        workload("champion", POLICY, 40, 60),
        workload("optimal", POLICY, 4, 250_000),
        workload("writing", Load::Writing, 5, 3_000_000),
        workload("solver", Load::Solver, 4, 1),
        workload("external", Load::Pipes { is_persistent: false }, 5, 20_000),
        workload("persistent", Load::Pipes { is_persistent: true }, 5, 1000),
    ]
};

/// A row for each workload.
pub(crate) fn bench(request: &Request, registry: &Registry, control: Control) -> Result<Table> {
    let workloads = choose(&request.names)?;
    let bar = control.progress(workloads.len() as u64, "workloads");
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
        bar.set_label(workload.name);

        table.push(workload.measure(request, registry, control)?);
        bar.advance(1);
    }
    Ok(table)
}

fn choose(names: &[String]) -> Result<Vec<&'static Workload>> {
    let mut known = WORKLOADS.map(|workload| workload.name).to_vec();
    known.dedup();
    if let Some(unknown) = names.iter().find(|name| !known.iter().any(|workload| workload.eq_ignore_ascii_case(name))) {
        return Err(Error::input(format!("there is no workload {}; {}", quoted(unknown), suggest(unknown, &known))));
    }
    let wanted =
        |workload: &&Workload| names.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(workload.name));
    Ok(WORKLOADS.iter().filter(wanted).collect())
}

impl Workload {
    fn measure(&self, request: &Request, registry: &Registry, control: Control) -> Result<Vec<Field>> {
        let games = ((self.games as f64 * request.scale) as u64).max(1);
        let (work, unit) = match self.load {
            Load::Pipes { is_persistent } => run_bot(games, is_persistent, registry, control)?,
            _ => {
                // The baseline runs just before and just after, so that a machine's changing pace cancels out.
                let step = || baseline::run(self.size.max(5), (8e6 * request.scale.min(1.0)) as u64 + 1);
                let before = step();
                let work = self.run(games, control.with_threads(1), registry)?;
                let after = step();
                (work, (before.seconds + after.seconds) / (before.queries + after.queries) as f64)
            }
        };
        let threaded = control.threads > 1
            && matches!(self.load, Load::Policy { .. } | Load::DeepMdp | Load::Writing | Load::Solver);
        let parallel = threaded.then(|| self.run(games, control, registry)).transpose()?;
        if parallel.is_some_and(|parallel| parallel.signature != work.signature) {
            return Err(Error::failed(format!(
                "{} gave other results on {} threads than on one",
                self.name, control.threads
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
            parallel.map(|parallel| Field::Number(work.seconds / parallel.seconds, 2)).into(),
            work.signature.map(|signature| format!("{signature:016x}")).into(),
        ])
    }

    fn run(&self, games: u64, control: Control, registry: &Registry) -> Result<Work> {
        let experiment = |kind: &str, max_queries: u64| {
            format!(
                "seed = 1\ngames = {games}\nmax_queries = {max_queries}\n\
                 [[suite]]\nname = 'bench'\ngenerator = 'scatter'\nsize = {}\ndensity = 0.2\n[[policy]]\nkind = '{kind}'",
                self.size
            )
        };
        match self.load {
            Load::Baseline => Ok(baseline::run(self.size, games * if self.size == 5 { 171 } else { 8309 })),
            Load::Engine => Ok(run_engine(self.size, games)),
            Load::Policy { max_queries } => run_experiment(experiment(self.name, max_queries), control, registry),
            Load::DeepMdp => run_experiment(experiment("mdp", 1_000_000) + "\ndepth = 2", control, registry),
            Load::Writing => run_experiment(experiment("fixed", 1), control, registry),
            Load::Solver => run_solver(self.size, control),
            Load::Pipes { .. } => unreachable!("pipes have their own baseline"),
        }
    }
}

fn run_engine(size: usize, games: u64) -> Work {
    let dealer = Dealer::new(1, Boards::Scatter { size, density: 0.2, ends: Ends::default() }, 1);
    let start = Instant::now();
    let mut queries = 0;
    let mut choices = Rng::from_seed(1);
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

/// Times `lab bot`, and also returns the seconds of one query's bare round trips. `count` is the number of games for a
/// persistent bot, and otherwise the queries of a single game.
fn run_bot(count: u64, is_persistent: bool, registry: &Registry, control: Control) -> Result<(Work, f64)> {
    // Straight moves on an empty board never end in the middle, so that game goes on until its cap.
    let (name, suite, games, max_queries) = if is_persistent {
        ("greedy", "name = 'small'", count, 1_000_000)
    } else {
        (
            "fixed",
            "name = 'bench'\ngenerator = 'scatter'\nsize = 5\ndensity = 0\nstart = [1, 1]\nfinish = [3, 3]",
            1,
            count,
        )
    };
    let top = format!("seed = 1\ngames = {games}\nmax_queries = {max_queries}\n[[suite]]\n{suite}\n[[policy]]\n");
    let plan = Plan::parse(&Text::new("bench", format!("{top}kind = '{name}'")), Path::new(""), registry)?;
    let deals = Vec::from_iter((0..games).map(|game| plan.dealer(SuiteId(0)).deal(game)));
    let script = pipes::Script::new(name, &*plan.policies[0].factory(registry)?, &deals, max_queries, is_persistent)?;
    let command = toml::Value::from(script.command.clone());
    let experiment =
        format!("{top}kind = 'external'\ncommand = {command}\npersistent = {is_persistent}\ntimeout = 1e6");
    let queries = script.queries();
    let [seconds, bare] =
        script.time(|| match run_experiment(experiment.clone(), control.with_threads(1), registry)? {
            work if work.queries == queries => Ok(work.seconds),
            _ => Err(Error::failed(format!("`lab bot` did not play the games of `{name}`"))),
        })?;
    Ok((Work { games, queries, seconds, signature: None }, bare / queries as f64))
}

/// Plays into a temporary run folder. The signature is the hash of its `games.csv`.
fn run_experiment(experiment: String, control: Control, registry: &Registry) -> Result<Work> {
    let scratch = tempfile::tempdir().map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
    let folder = scratch.path().join("run");
    let plan = Plan::parse(&Text::new("bench", experiment), scratch.path(), registry)?;
    let task = MazeTask::new(registry);
    let silent = Control { observer: &Nobody, ..control };
    // These players keep any solved table in memory, so that solving it is not timed.
    let prepared = task.players(&plan, &plan.pairings())?;
    prepared.prepare(silent)?;
    let mut destination = Destination::new(Manifest::new(plan.clone(), None), &folder);
    destination.checks_bots = false;
    let start = Instant::now();
    let Finished { run, report: end, .. } = control.without_exit(|| run::play(&task, destination, &EndTime, silent))?;
    let seconds = (end - start).as_secs_f64();
    control.check()?;
    let tally = run.tally(SuiteId(0)).latest();
    let games = folder.join(GAMES);
    let mut hash = Xxh3::new();
    fs::read_chunks(&games, |chunk| hash.update(chunk)).map_err(|cause| Error::io("read", &games, cause))?;
    Ok(Work {
        games: tally.games(),
        queries: tally.policy(0).queries() as u64,
        seconds,
        signature: Some(hash.digest()),
    })
}

/// Writes no report, and notes when the games ended.
struct EndTime;

impl Publisher<MazeTask> for EndTime {
    type Report = Instant;

    fn remove(&self, _: &Path) -> Result<()> {
        Ok(())
    }

    fn publish(&self, _: &MazeRun, _: &FolderLock, _: Control) -> Result<Instant> {
        Ok(Instant::now())
    }
}

fn run_solver(size: usize, control: Control) -> Result<Work> {
    let start = Instant::now();
    let signature = control.in_pool(|| exact::solve_uncached(Play::Optimal, size, Cell::new(2, 2)))?;
    Ok(Work { games: 0, queries: 0, seconds: start.elapsed().as_secs_f64(), signature: Some(signature) })
}
