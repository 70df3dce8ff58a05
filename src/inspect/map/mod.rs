//! `lab map`: plays a policy from every free cell of one board.

mod first_queries;

use std::cell::Cell;
use std::path::PathBuf;

use super::Replayer;
use super::choosing::policy_or_kind;
use crate::base::control::{Control, Nobody, Progress};
use crate::base::error::{Error, Result};
use crate::base::outcome::{Failure, Outcome};
use crate::base::text::{MEBIBYTE, Text, quoted};
use crate::engine::Games;
use crate::exact::{ExactPolicy, Play};
use crate::maze::{Boards, Coin, Deal, Die, Maze, Played};
use crate::maze_task::MazeTask;
use crate::plan::{Plan, PolicyId, PolicySpec, SuiteId, function_spec};
use crate::policy::{Limits, Player, Registry};
use crate::report::map::{CellValue, Mean, PolicyValues, ValueMap};
use crate::run::carries_state;
use crate::stats::{Estimate, enough_differ};
use first_queries::{FirstQueries, FirstQuery};

/// The most games from one cell. Every score is held in memory, to be paired with the rival's.
pub(crate) const MOST_GAMES: u64 = 1_000_000;
/// The default is the first of these whose games, times the board's size, fit the budget. Games grow longer with the size.
const ROUND_NUMBERS: [u64; 7] = [1000, 500, 200, 100, 50, 20, 10];
const BUDGET: u64 = 600_000;
/// A bot's queries go through pipes, so its default is this many times smaller.
const SLOWNESS_OF_BOTS: u64 = 10;
/// The most games of one query that are played from a cell whose first choice is still unclear.
const MOST_PROBES: u64 = 40;
/// A bot that runs out of time in so many games, and finishes none, would take hours to fail all the others.
const MOST_TIMEOUTS: u64 = 8;

pub(crate) struct Request {
    pub board: PathBuf,
    pub policy: String,
    pub versus: Option<String>,
    /// The file that has the policies. It also gives the seed, the cap and the confidence.
    pub experiment: Option<PathBuf>,
    /// The games from each cell.
    pub games: Option<u64>,
    pub seed: Option<u64>,
}

pub(crate) fn map(request: &Request, registry: &Registry, control: Control) -> Result<ValueMap> {
    let text = Text::read(&request.board, MEBIBYTE)?;
    let maze = Maze::parse(&text)?;
    let board = request.board.file_stem().filter(|&stem| stem != "-").map_or("board".into(), |it| it.to_string_lossy());
    let cells = Vec::from_iter(maze.board().cells().filter(|&cell| !maze.is_block(cell) && cell != maze.finish()));
    if cells.is_empty() {
        return Err(Error::input("the finish is the only free cell, so there is no game to play").within(&text.name));
    }
    let starts = Vec::from_iter(cells.iter().map(|&cell| Maze::new(maze.board().clone(), cell, maze.finish())));

    let experiment = request.experiment.as_ref().map(|file| Plan::read_for_versions(file, registry)).transpose()?;
    let names = std::iter::once(&request.policy).chain(&request.versus);
    let policies = names.map(|name| find_policy(experiment.as_ref(), name, registry)).collect::<Result<Vec<_>>>()?;
    let games = request.games.unwrap_or_else(|| default_games(&starts, &policies));
    let plan = plan(request, &board, &starts, games, experiment.as_ref());
    let surveys = policies.iter().map(|policy| Survey::new(&plan, &starts, policy, registry, control));
    let mut surveys = surveys.collect::<Result<Vec<_>>>()?;

    let progress = control.progress(plan.suites[0].games * surveys.len() as u64, "games");
    for survey in &mut surveys {
        survey.play(&*progress)?;
    }
    drop(progress);
    let differences = match &surveys[..] {
        [ours, theirs] => (0..starts.len()).map(|start| ours.difference(theirs, start)).collect(),
        _ => Vec::new(),
    };
    Ok(ValueMap {
        board: board.into_owned(),
        maze,
        starts: cells,
        games,
        max_queries: plan.max_queries,
        confidence: plan.confidence,
        policies: surveys.iter().map(Survey::values).collect::<Result<_>>()?,
        differences,
    })
}

fn find_policy(experiment: Option<&Plan>, name: &str, registry: &Registry) -> Result<PolicySpec> {
    if let Some(experiment) = experiment {
        experiment.require_maze()?;
        let is_named = experiment.policies.iter().any(|policy| policy.answers_to(name));
        if let Some(member) = experiment.policies.iter().find(|policy| policy.family == name && !is_named) {
            let [name, member] = [name, &member.name].map(quoted);
            return Err(Error::input(format!("{name} is a sweep; name one of its policies, such as {member}")));
        }
        return policy_or_kind(&experiment.policies, name, registry);
    }
    let functions = Vec::from_iter(registry.labels().map(function_spec));
    let remedy = "\nFor a bot, or a policy with parameters, name its experiment file with `--experiment`";
    policy_or_kind(&functions, name, registry).map_err(|error| error.followed_by(remedy))
}

fn default_games(starts: &[Maze], policies: &[PolicySpec]) -> u64 {
    let affordable = (BUDGET / (starts.len() * starts[0].size()) as u64).min(ROUND_NUMBERS[0]);
    let has_bot = policies.iter().any(|policy| policy.bot.is_some());
    let affordable = if has_bot { affordable / SLOWNESS_OF_BOTS } else { affordable };
    let [.., fewest] = ROUND_NUMBERS;
    ROUND_NUMBERS.into_iter().find(|&games| games <= affordable).unwrap_or(fewest)
}

/// One suite that deals the starts in turn, `games` times over.
fn plan(request: &Request, board: &str, starts: &[Maze], games: u64, experiment: Option<&Plan>) -> Plan {
    let seed = request.seed.or(experiment.map(|experiment| experiment.seed)).unwrap_or(0);
    let mut plan = Plan::single("", Boards::Given(starts.into()), seed, games * starts.len() as u64, 1);
    plan.suites[0].name = board.to_owned();
    plan.max_queries = experiment.map_or(plan.cap_for_agents(), |experiment| experiment.max_queries);
    plan.confidence = experiment.map_or(plan.confidence, |experiment| experiment.confidence);
    plan
}

/// One policy's games from every start.
struct Survey<'a> {
    plan: &'a Plan,
    starts: &'a [Maze],
    control: Control<'a>,
    replayer: Replayer,
    /// The same policy with a cap of one query, which is all that it takes to see a first choice.
    prober: Replayer,
    carries_state: bool,
    /// By start.
    results: Vec<Results>,
}

/// The games from one start.
#[derive(Clone, Default)]
struct Results {
    scores: Vec<u32>,
    capped: u64,
    failed: u64,
    first_queries: FirstQueries,
}

impl<'a> Survey<'a> {
    fn new(
        plan: &'a Plan,
        starts: &'a [Maze],
        policy: &PolicySpec,
        registry: &Registry,
        control: Control<'a>,
    ) -> Result<Self> {
        let replayer = Replayer::new(plan, SuiteId(0), policy, registry)?;
        replayer.admit()?;
        replayer.prepare(control)?;
        let alone = plan.with_only(policy);
        let carries_state =
            control.without_exit(|| carries_state(&MazeTask::new(registry), &alone, PolicyId(0), control))?;
        if carries_state {
            control.warn(format_args!(
                "policy {} carries state from one game to the next, so its means have no intervals. Start each game \
                 afresh, and take all randomness from its seed",
                quoted(&policy.name)
            ));
        }
        let prober = replayer.capped_at(1);
        let results = vec![Results::default(); starts.len()];
        Ok(Self { plan, starts, control, replayer, prober, carries_state, results })
    }

    fn play(&mut self, progress: &dyn Progress) -> Result<()> {
        let Self { plan, starts, control, replayer, prober, results, .. } = self;
        let count = starts.len() as u64;
        let has_warned = Cell::new(false);
        let policy = replayer.policy();
        let on_failure = |failure: &Failure| {
            if !has_warned.replace(true) {
                let start = starts[(failure.game % count) as usize].piece();
                let (name, row, column) = (quoted(&policy.name), start.row(), start.column());
                control.warn(format!("policy {name} failed a game from ({row}, {column}): {}", failure.account()));
            }
        };
        let games = plan.suites[0].games;
        let mut timeouts = 0;
        let mut take = |game: u64, (played, first): (Played, FirstQuery)| {
            results[(game % count) as usize].add(&played, plan.max_queries, first);
            timeouts += u64::from(played.outcome == Outcome::Timeout);
            if timeouts == MOST_TIMEOUTS && timeouts == game + 1 {
                let problem =
                    format!("it ran out of time in each of its first {timeouts} games, so the map was given up");
                return Err(policy.blame(Error::failed(problem)));
            }
            Ok(())
        };
        replayer.play_each(Games::numbered(0..games), watch_first, progress, &on_failure, &mut take, *control)?;

        for first_game in (0..MOST_PROBES).map(|round| games + round * count) {
            let unclear = (0..count).filter(|&start| results[start as usize].first_queries.is_unclear());
            let probes = Vec::from_iter(unclear.map(|start| first_game + start));
            if probes.is_empty() {
                break;
            }
            let mut take = |game: u64, (_, first)| {
                results[(game % count) as usize].first_queries.add(first);
                Ok(())
            };
            prober.play_each(Games::Listed(probes), watch_first, &Nobody, &|_| {}, &mut take, *control)?;
        }
        Ok(())
    }

    fn values(&self) -> Result<PolicyValues> {
        let policy = self.replayer.policy();
        let solvable = exact_policy(policy).filter(|exact| exact.is_quick_to_solve(&self.starts[0]));
        let exact = solvable.map(|exact| exact.solve(self.starts, self.control)).transpose()?;
        let value = |(start, results): (usize, &Results)| {
            let mut mean = self.mean(results.scores.iter().map(|&score| f64::from(score)), !self.carries_state);
            if let Some(interval) = &mut mean.interval {
                // No game is won without a query.
                interval.low = interval.low.max(1.0);
            }
            CellValue {
                mean,
                exact: exact.as_ref().map(|bounds| bounds[start].value),
                capped: results.capped,
                failed: results.failed,
                first_choice: results.first_queries.usual_choice(),
            }
        };
        Ok(PolicyValues { name: policy.name.clone(), cells: self.results.iter().enumerate().map(value).collect() })
    }

    /// This policy's mean less the rival's, paired by game.
    fn difference(&self, rival: &Self, start: usize) -> Mean {
        let pairs = self.results[start].scores.iter().zip(&rival.results[start].scores);
        let untied = pairs.clone().filter(|(ours, theirs)| ours != theirs).count();
        let has_interval =
            enough_differ(untied as u64, pairs.len() as u64) && !self.carries_state && !rival.carries_state;
        self.mean(pairs.map(|(&ours, &theirs)| f64::from(ours) - f64::from(theirs)), has_interval)
    }

    /// Games that all scored the same say nothing of the spread, so they get no interval.
    fn mean(&self, scores: impl Iterator<Item = f64> + Clone, has_interval: bool) -> Mean {
        let estimate = Estimate::mean_of(scores);
        let has_interval = has_interval && estimate.se() > Some(0.0);
        let interval = if has_interval { estimate.interval(self.plan.confidence) } else { None };
        Mean { value: estimate.value, interval, estimate: has_interval.then_some(estimate) }
    }
}

impl Results {
    fn add(&mut self, played: &Played, max_queries: u64, first: FirstQuery) {
        self.scores.push(played.score(max_queries) as u32);
        self.capped += u64::from(played.outcome == Outcome::Capped);
        self.failed += u64::from(played.outcome.is_failure());
        self.first_queries.add(first);
    }
}

fn watch_first(player: &mut dyn Player, deal: &Deal, limits: Limits) -> Result<(Played, FirstQuery)> {
    let mut first = FirstQuery::default();
    Ok((player.play(deal, limits, Some(&mut first))?, first))
}

/// The solver's name for a policy, if it has one.
fn exact_policy(policy: &PolicySpec) -> Option<ExactPolicy> {
    let word = |key: &str| policy.parameters.get(key).map(ToString::to_string).unwrap_or_default();
    match policy.kind.as_str() {
        "optimal" => Some(ExactPolicy::Tabled(Play::Optimal)),
        "random" => Some(ExactPolicy::Tabled(Play::Random)),
        "fixed" => Some(ExactPolicy::Fixed(Coin::from_name(&word("coin"))?, Die::from_name(&word("die"))?)),
        _ => None,
    }
}
