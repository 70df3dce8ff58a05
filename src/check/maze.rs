//! Simulated games against solved values and distributions.

use std::sync::Arc;

use super::distribution::{self, Fit};
use super::evidence::{Evidence, SEED};
use super::{Check, distance};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::exact::{Bounds, ExactPolicy, Play};
use crate::maze::{Board, Boards, Cell, Coin, Dealer, Die, Ends, Maze, Played};
use crate::maze_task::SinglePolicy;
use crate::policy::{PolicyFactory, Registry};
use crate::report::chart::{Axis, Chart, Figure, Ink, IntervalRow, Intervals, Plot, Scale};
use crate::stats::Estimate;

const SIZES: [usize; 2] = [3, 4];
const GAMES: u64 = 200_000;
/// A case that may never end plays this many times fewer games, because they run to the cap.
const GAMES_PER_ENDLESS_GAME: u64 = 2000;
/// So far beyond every finite mean here that a game which gets there stands for one that never ends.
const MAX_QUERIES: u64 = 100_000;
const SCATTERED_BOARDS: u64 = 400;
const DENSITY: f64 = 0.25;

/// A distribution is followed for this many times the largest mean, which leaves few games out.
const MEANS_FOLLOWED: f64 = 6.0;
const FEWEST_FOLLOWED: f64 = 100.0;

const SUBJECTS: [ExactPolicy; 4] = [
    ExactPolicy::Tabled(Play::Optimal),
    ExactPolicy::Tabled(Play::Random),
    ExactPolicy::Fixed(Coin::Move, Die::Four),
    ExactPolicy::Fixed(Coin::Move, Die::Eight),
];

type Solver = fn(ExactPolicy, &[Maze], Control) -> Result<Vec<Bounds>>;

/// A policy that can be solved, on boards of one size.
struct SolvablePolicy {
    subject: ExactPolicy,
    name: String,
    ink: Ink,
    size: usize,
    factory: Arc<dyn PolicyFactory>,
}

impl SolvablePolicy {
    fn new(registry: &Registry, subject: ExactPolicy, ink: Ink, size: usize) -> Result<Self> {
        let settings = match subject {
            ExactPolicy::Tabled(_) => Vec::new(),
            ExactPolicy::Fixed(_, die) => vec![format!("die={die}")],
        };
        let factory = registry.find(subject.name()).and_then(|kind| kind.build(&kind.settings(&settings)?))?;
        let policy = [&[subject.name().to_owned()], &settings[..]].concat().join(" ");
        Ok(Self { subject, name: format!("{policy}, {size} × {size}"), ink, size, factory })
    }

    /// The queries of each game, which are infinite for one that is not won.
    fn play(&self, mazes: &[Maze], count: u64, max_queries: u64, control: Control) -> Result<Vec<f64>> {
        let factory = Arc::clone(&self.factory);
        let boards = Boards::Given(mazes.into());
        let played = SinglePolicy { name: &self.name, factory, boards, seed: SEED, games: count, max_queries }
            .results(control)?;
        let queries = |game: Played| if game.outcome == Outcome::Won { game.queries() as f64 } else { f64::INFINITY };
        Ok(played.into_iter().map(queries).collect())
    }
}

/// Some boards whose exact values are all finite or all infinite, and the games played on them in turn.
struct Case {
    suite: String,
    mazes: Vec<Maze>,
    values: Vec<f64>,
    queries: Vec<f64>,
}

/// A case's mean queries, from the solver and from simulation.
struct Comparison {
    case: String,
    ink: Ink,
    exact: f64,
    simulated: f64,
    /// The mean of a game's queries minus the exact value of its board.
    error: Estimate,
}

impl Comparison {
    fn new(policy: &SolvablePolicy, case: &Case) -> Self {
        let games = case.queries.iter().zip(case.values.iter().cycle());
        Self {
            case: format!("{} {}", policy.name, case.suite),
            ink: policy.ink,
            exact: Estimate::mean_of(games.clone().map(|(_, &value)| value)).value,
            simulated: Estimate::mean_of(case.queries.iter().copied()).value,
            error: Estimate::mean_of(games.map(|(queries, value)| queries - value)),
        }
    }

    fn check(&self) -> Check {
        Check::near(self.case.clone(), ["solver", "simulation"], [self.exact, self.simulated], self.error)
    }
}

pub(super) fn check(registry: &Registry, control: Control) -> Result<Evidence> {
    let mut evidence = Evidence::default();
    let mut comparisons = Vec::new();
    let mut distances = Vec::new();
    let mut distributions = Evidence::default();
    let bar = control.progress((SIZES.len() * (SUBJECTS.len() + registry.kinds().len())) as u64, "policies");
    for size in SIZES {
        for (index, subject) in SUBJECTS.into_iter().enumerate() {
            let policy = SolvablePolicy::new(registry, subject, Ink(index), size)?;
            let cases = simulate(&policy, GAMES, ExactPolicy::solve, control)?;
            comparisons.extend(cases.iter().map(|case| Comparison::new(&policy, case)));
            let fits = fit(&policy, &cases, GAMES, control)?;
            distributions.checks.extend(fits.iter().map(|fit| fit.check(&policy.name)));
            distributions.figures.extend(distribution::figures(&policy.name, &fits));
            bar.advance(1);
        }
        let boards = Boards::Given(scattered(size).into());
        let optimum = distance::Optimum::solve(Play::Optimal, size, control)?;
        for (index, kind) in registry.kinds().iter().enumerate() {
            distances.extend(distance::measure(kind, Ink(index), &boards, &optimum, control)?);
            bar.advance(1);
        }
    }
    evidence.checks.extend(comparisons.iter().map(Comparison::check));
    evidence.figures.push(figure(&comparisons));
    distance::report(&distances, &mut evidence);
    evidence.checks.extend(distributions.checks);
    evidence.figures.extend(distributions.figures);
    Ok(evidence)
}

fn scattered(size: usize) -> Vec<Maze> {
    let dealer = Dealer::new(SEED, Boards::Scatter { size, density: DENSITY, ends: Ends::default() }, 1);
    (0..SCATTERED_BOARDS).map(|board| dealer.deal(board).maze).collect()
}

fn simulate(policy: &SolvablePolicy, games: u64, solve: Solver, control: Control) -> Result<Vec<Case>> {
    let size = policy.size;
    let empty = |finish| vec![Maze::new(Board::from_fn(size, |_| false), Cell::new(1, 1), Cell::new(finish, finish))];
    let suites =
        [("empty, to (2, 2)", empty(2)), ("empty, to the far corner", empty(size)), ("scattered", scattered(size))];
    let mut cases = Vec::new();
    for (suite, mazes) in suites {
        let values = solve(policy.subject, &mazes, control)?.into_iter().map(|bounds| bounds.value);
        let (finite, infinite): (Vec<_>, Vec<_>) =
            mazes.into_iter().zip(values).partition(|(_, value)| value.is_finite());
        for (part, games, remark) in
            [(finite, games, ""), (infinite, games / GAMES_PER_ENDLESS_GAME, ", may never end")]
        {
            if !part.is_empty() {
                let (mazes, values): (Vec<Maze>, Vec<f64>) = part.into_iter().unzip();
                let queries = policy.play(&mazes, games, MAX_QUERIES, control)?;
                cases.push(Case { suite: format!("{suite}{remark}"), mazes, values, queries });
            }
        }
    }
    Ok(cases)
}

/// Compares the distribution of `games` simulated games with the exact one, for each case.
fn fit(policy: &SolvablePolicy, cases: &[Case], games: u64, control: Control) -> Result<Vec<Fit>> {
    let means = cases.iter().map(|case| Comparison::new(policy, case).exact).filter(|mean| mean.is_finite());
    let last = means.map(|mean| MEANS_FOLLOWED * mean).fold(FEWEST_FOLLOWED, f64::max) as usize;
    // All boards are solved in one call, since boards with the same finish share the work.
    let cdfs = policy.subject.cdfs(&Vec::from_iter(cases.iter().flat_map(|case| case.mazes.clone())), last, control)?;
    let mut unused = &cdfs[..];
    let fit = |case: &Case| {
        let suite = case.suite.clone();
        let cdfs = unused.split_off(..case.mazes.len()).expect("each maze has a curve");
        if case.queries.len() as u64 == games {
            return Ok(Fit::new(suite, cdfs, &case.queries));
        }
        // Only a few games were played of a case that may never end. Capped at `last`, all of them are affordable.
        Ok(Fit::new(suite, cdfs, &policy.play(&case.mazes, games, last as u64, control)?))
    };
    cases.iter().map(fit).collect()
}

fn figure(comparisons: &[Comparison]) -> Figure {
    let row = |comparison: &Comparison| {
        let error = comparison.error.scaled(1.0 / comparison.exact);
        let name = comparison.case.clone();
        let note = format!("{:.2}", comparison.exact);
        IntervalRow { name, ink: comparison.ink, value: Some(error.value), interval: error.interval(0.95), note }
    };
    let rows = comparisons.iter().filter(|comparison| comparison.error.value.is_finite()).map(row).collect();
    let axis = Axis { percent: true, ..Axis::new("Simulated mean above the exact value", Scale::Linear) };
    let chart = Chart {
        title: "Simulation against the solver".to_owned(),
        subtitle: "95% intervals, so about one in twenty should miss 0. Exact expected queries on the right."
            .to_owned(),
        plot: Plot::Intervals(Intervals { axis, reference: Some(0.0), rows }),
    };
    Figure::new("agreement", "", chart)
}

#[cfg(test)]
mod tests {
    use super::super::verdict::assert_caught;
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::Direction;

    fn solvable(subject: ExactPolicy) -> SolvablePolicy {
        SolvablePolicy::new(&Registry::built_in(), subject, Ink(0), 3).unwrap()
    }

    fn checks(subjects: &[ExactPolicy], solve: Solver) -> Vec<Check> {
        let of_subject = |&subject| {
            let solvable = solvable(subject);
            let cases = simulate(&solvable, 20_000, solve, Control::unwatched(2)).unwrap();
            Vec::from_iter(cases.iter().map(|case| Comparison::new(&solvable, case).check()))
        };
        subjects.iter().flat_map(of_subject).collect()
    }

    fn spoiled(subject: ExactPolicy, mazes: &[Maze], spoil: fn(f64) -> f64) -> Result<Vec<Bounds>> {
        Ok(subject
            .solve(mazes, Control::unwatched(2))?
            .into_iter()
            .map(|bounds| Bounds::exactly(spoil(bounds.value)))
            .collect())
    }

    #[test]
    fn the_real_solver_agrees_with_simulation() {
        assert_caught(&checks(&SUBJECTS, ExactPolicy::solve), &[]);
    }

    #[test]
    fn a_solver_that_is_out_by_ten_percent_fails_every_finite_case() {
        let checks = checks(&SUBJECTS, |subject, mazes, _| spoiled(subject, mazes, |value| value * 1.1));
        assert!(checks.len() >= 12 && checks.iter().all(|check| check.agrees == check.case.ends_with("may never end")));
    }

    #[test]
    fn a_solver_that_calls_a_finite_value_infinite_is_caught() {
        let checks = checks(&SUBJECTS[..3], |subject, mazes, _| spoiled(subject, mazes, |_| f64::INFINITY));
        assert_caught(&checks, &["optimal", "random", "fixed die=DICE1, 3 × 3 empty, to the far corner"]);
    }

    #[test]
    fn a_finite_value_for_games_that_never_end_is_caught() {
        let (solvable, mazes) = (solvable(SUBJECTS[2]), vec!["3 ... ... ... 2 2 1 1".parse().unwrap()]);
        let queries = solvable.play(&mazes, 10, MAX_QUERIES, Control::unwatched(2)).unwrap();
        let case = Case { suite: String::new(), mazes, values: vec![1e5], queries };
        assert!(!Comparison::new(&solvable, &case).check().agrees);
    }

    #[test]
    fn the_real_distributions_agree_with_simulation() {
        for solvable in SUBJECTS.map(solvable) {
            let fits = fit(
                &solvable,
                &simulate(&solvable, 10_000, ExactPolicy::solve, Control::unwatched(2)).unwrap(),
                10_000,
                Control::unwatched(2),
            )
            .unwrap();
            assert!(fits.len() >= 3);
            assert_caught(&Vec::from_iter(fits.iter().map(|fit| fit.check(&solvable.name))), &[]);
        }
    }

    /// Whether the mean agrees, and the distribution, when so many in 1,000 of the rolls of each face become another.
    fn verdicts_with(loads: &[(Direction, Direction, usize)]) -> [bool; 2] {
        let (solvable, start) = (solvable(SUBJECTS[0]), "3 ... ... ... 3 3 1 1".parse::<Maze>().unwrap());
        solvable.factory.prepare(&Boards::single(start.clone()), Control::unwatched(2)).unwrap();
        let (mut policy, mut rng) = (solvable.factory.policy().unwrap(), Rng::from_seed(1));
        let play = |_| {
            let (mut maze, mut queries) = (start.clone(), 0.0);
            policy.begin(&maze);
            while !maze.is_won() {
                let action = policy.choose_coin(&maze, &mut rng).faces()[rng.below(2)];
                let faces = policy.choose_die(&maze, action, &mut rng).faces();
                let (fair, luck) = (faces[rng.below(faces.len())], rng.below(1000));
                let load = loads.iter().find(|&&(from, to, share)| from == fair && faces.contains(&to) && luck < share);
                maze.act(action, load.map_or(fair, |load| load.1));
                queries += 1.0;
            }
            queries
        };
        let (queries, mazes) = ((0..GAMES).map(play).collect(), vec![start.clone()]);
        let values = vec![solvable.subject.solve(&mazes, Control::unwatched(2)).unwrap()[0].value];
        let cases = [Case { suite: String::new(), mazes, values, queries }];
        let checks = [
            Comparison::new(&solvable, &cases[0]).check(),
            fit(&solvable, &cases, GAMES, Control::unwatched(2)).unwrap()[0].check(""),
        ];
        checks.map(|check| check.agrees)
    }

    /// The way straight to the finish comes up more often, and the two ways round less.
    #[test]
    fn loaded_dice_that_keep_the_mean_leave_the_band() {
        use Direction::*;
        assert_eq!(verdicts_with(&[]), [true, true]);
        let loads = [(NorthWest, SouthEast, 50), (South, North, 40), (East, West, 40)];
        assert_eq!(verdicts_with(&loads), [true, false]);
    }
}
