//! Distributions against games played out one state at a time.

use super::super::curve::Horizon;
use super::super::distribution::follow;
use super::super::lanes::Real;
use super::super::survival::{self, Chooser as Follower};
use super::super::walk::Walker;
use super::*;
use crate::base::control::Control;
use crate::maze::Boards;
use crate::policy::Registry;

const POLICIES: [ExactPolicy; 5] = [
    ExactPolicy::Tabled(Play::Optimal),
    ExactPolicy::Tabled(Play::Random),
    ExactPolicy::Fixed(Coin::Move, Die::Four),
    ExactPolicy::Fixed(Coin::Move, Die::Eight),
    ExactPolicy::Fixed(Coin::Edit, Die::Eight),
];

fn mazes() -> Vec<Maze> {
    let texts = ["3 ... ... ... 2 2 1 1", "3 .#. ... #.. 3 3 1 1", "3 ..# ... .#. 2 1 3 3", "3 #.. ... ... 3 2 3 2"];
    texts.map(|text| text.parse().unwrap()).into()
}

/// Carries the chance of each position forwards, with the choices that the policy of that name makes in a game.
fn plain_cdf(solvable: ExactPolicy, start: &Maze, max_queries: usize) -> Vec<f64> {
    let settings = match solvable {
        ExactPolicy::Tabled(_) => Vec::new(),
        ExactPolicy::Fixed(coin, die) => vec![format!("coin={coin}"), format!("die={die}")],
    };
    let registry = Registry::built_in();
    let factory = registry.find(solvable.name()).and_then(|kind| kind.build(&kind.settings(&settings)?)).unwrap();
    factory.prepare(&Boards::single(start.clone()), Control::unwatched(2)).unwrap();
    let mut policy = factory.policy().unwrap();
    let mut rng = Rng::from_seed(0);
    let mut throws = |maze: &Maze| -> Vec<(Action, Die, f64)> {
        if solvable == ExactPolicy::Tabled(Play::Random) {
            return Action::ALL.iter().flat_map(|&action| Die::ALL.map(|die| (action, die, 0.125))).collect();
        }
        policy.begin(maze);
        let faces = policy.choose_coin(maze, &mut rng).faces();
        faces.iter().map(|&action| (action, policy.choose_die(maze, action, &mut rng), 0.5)).collect()
    };
    let mut states = vec![start.clone()];
    let mut numbers = HashMap::from([(start.to_string(), 0)]);
    let mut moves: Vec<Vec<(usize, f64)>> = Vec::new();
    while let Some(maze) = states.get(moves.len()).cloned() {
        let mut outcomes = Vec::new();
        for (action, die, chance) in if maze.is_won() { Vec::new() } else { throws(&maze) } {
            for next in die.faces().iter().map(|&way| acted(&maze, action, way)) {
                let number = *numbers.entry(next.to_string()).or_insert(states.len());
                if number == states.len() {
                    states.push(next);
                }
                outcomes.push((number, chance / die.faces().len() as f64));
            }
        }
        moves.push(outcomes);
    }
    let mut chances = vec![0.0; states.len()];
    let mut won = 0.0;
    chances[0] = 1.0;
    let query = |_| {
        let now = std::mem::replace(&mut chances, vec![0.0; states.len()]);
        for (state, chance) in now.into_iter().enumerate() {
            won += if states[state].is_won() { chance } else { 0.0 };
            for &(next, share) in &moves[state] {
                chances[next] += chance * share;
            }
        }
        won
    };
    (0..=max_queries).map(query).collect()
}

fn widest_gap(one: &[f64], other: &[f64]) -> f64 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).max_by(f64::total_cmp).unwrap()
}

#[test]
fn every_distribution_is_that_of_the_policys_own_games() {
    for solvable in POLICIES {
        for (maze, cdf) in mazes().iter().zip(solvable.cdfs(&mazes(), 60, Control::unwatched(2)).unwrap()) {
            let gap = widest_gap(&cdf, &plain_cdf(solvable, maze, 60));
            assert!(gap < 1e-12, "{solvable:?}: {gap}\n{maze}");
        }
    }
}

#[test]
fn the_mean_of_each_distribution_is_the_solved_value() {
    let four = ["4 .... .... .... .... 4 4 1 1".parse().unwrap(), "4 .#.. .... ..#. #... 3 4 1 1".parse().unwrap()];
    let mut finite = 0;
    for solvable in POLICIES {
        let mazes = [&mazes()[..], if solvable == ExactPolicy::Tabled(Play::Random) { &[] } else { &four }].concat();
        for (bounds, cdf) in solvable
            .solve(&mazes, Control::unwatched(2))
            .unwrap()
            .into_iter()
            .zip(solvable.cdfs(&mazes, 5000, Control::unwatched(2)).unwrap())
        {
            let mean: f64 = cdf.iter().map(|won| 1.0 - won).sum();
            if bounds.value.is_finite() {
                assert!(bounds.lower - 1e-9 <= mean && mean <= bounds.upper + 1e-9, "{solvable:?}: {mean}, {bounds:?}");
                finite += 1;
            } else {
                assert!(cdf[5000] < 0.999, "{solvable:?}");
            }
        }
    }
    assert!(finite >= 15, "{finite}");
}

#[test]
fn a_curve_with_no_given_end_goes_on_until_next_to_no_wins_are_left() {
    for solvable in POLICIES {
        let in_the_end = solvable.cdfs(&mazes(), 5000, Control::unwatched(2)).unwrap();
        for (found, whole) in
            solvable.distributions(&mazes(), None, Control::unwatched(2)).unwrap().into_iter().zip(in_the_end)
        {
            let is_done = |count: usize| whole[5000] - found.cdf[count] < 1e-4 && found.best_cdf[count] > 0.9999;
            assert_eq!((0..found.cdf.len()).position(is_done), Some(found.cdf.len() - 1), "{solvable:?}");
            assert_eq!((&found.cdf[..], found.best_cdf.len()), (&whole[..found.cdf.len()], found.cdf.len()));
        }
    }
}

fn curves<R: Real>(path: CodePath, maze: &Maze) -> [Vec<f64>; 3] {
    let indexing = Indexing::new(centre());
    let walker = Walker::<R>::new(&indexing, path);
    let values = solve(centre(), CodePath::fastest());
    let values = Vec::from_iter(values.entries.as_slice::<f64>().iter().map(|&value| R::nearest(value)));
    let choices = survival::choices(&walker, &values);
    [Follower::Play(Play::Optimal), Follower::Play(Play::Random), Follower::Following(&choices)].map(|chooser| {
        let [mut one, mut other] = [0, 1].map(|_| vec![R::zeroed(); indexing.len()]);
        follow(&walker, chooser, [&mut one, &mut other], &[(maze, Horizon::Exactly(300))], Control::unwatched(2))
            .remove(0)
    })
}

#[test]
fn all_paths_give_the_same_curves_and_single_precision_keeps_six_decimals() {
    let maze = &mazes()[0];
    let [double, single] = [curves::<f64>, curves::<f32>].map(|curves| CodePath::all().map(|path| curves(path, maze)));
    assert!(double.iter().all(|curves| *curves == double[0]) && single.iter().all(|curves| *curves == single[0]));
    for (double, single) in double[0].iter().zip(&single[0]) {
        assert!((1e-10..5e-7).contains(&widest_gap(double, single)), "{}", widest_gap(double, single));
    }
}
