//! Intervals and verdicts hold as often as they claim, on real games whose exact means are known.

use rayon::prelude::*;

use super::games::{judge, tally_of};
use crate::base::control::Control;
use crate::base::streams::mix;
use crate::exact::{Play, Solved};
use crate::maze::{Board, Boards, Cell, Deal, Dealer, Ends, Maze};
use crate::maze_task::{Design, Tally};
use crate::policy::{Limits, Registry};
use crate::stats::{Scores, Verdict};

const SEEDS: u64 = 2000;
const UNITS: u64 = 1000;
/// For `random` on the empty 3 × 3 board from (1, 1) to (3, 3), by Storm: see tests/fixtures/exact.csv.
const CORNER_TO_CORNER: f64 = 40.72438959;

/// Two `random` policies, each with coin flips of its own: equally good, but they play differently.
fn play(seed: u64, boards: &Boards, repeats: u64, games: u64) -> Tally {
    let registry = Registry::built_in();
    let kind = registry.find("random").unwrap();
    let mut player = kind.build(&kind.defaults()).unwrap().player();
    let (dealer, max_queries) = (Dealer::new(seed, boards.clone(), repeats), 1_000_000);
    let mut deals: Vec<Deal> = (0..games).map(|game| dealer.deal(game)).collect();
    let played = [(); 2].map(|()| {
        let mut played = Vec::new();
        player.play_all(&deals, Limits::capped_at(max_queries), &mut played).unwrap();
        deals.iter_mut().for_each(|deal| deal.policy_seed = mix(deal.policy_seed));
        played
    });
    let design = Design { repeats, population: boards.population(), max_queries };
    tally_of(design, games, |game| [played[0][game as usize], played[1][game as usize]])
}

/// Checks how often the intervals of the mean and the ratio hold the truth, and how often there is a verdict.
#[track_caller]
fn assert_covers(boards: Boards, repeats: u64, truth: f64) {
    let games = if boards.population().is_some() { UNITS } else { UNITS * repeats };
    let trial = |seed: u64| {
        let tally = play(seed, &boards, repeats, games);
        let (mean, comparison) = (tally.mean_score(0).interval(0.95).unwrap(), judge(&tally));
        let ratio = comparison.plain.ratio.unwrap().interval(0.95).unwrap();
        let holds = [(mean.low..=mean.high).contains(&truth), (ratio.low..=ratio.high).contains(&1.0)];
        [holds[0], holds[1], comparison.plain.verdict != Verdict::Undecided]
    };
    let trials: Vec<[bool; 3]> = (0..SEEDS).into_par_iter().map(trial).collect();
    let [mean, ratio, verdicts] =
        [0, 1, 2].map(|event| trials.iter().filter(|it| it[event]).count() as f64 / SEEDS as f64);
    println!("the mean is covered {mean}, the ratio {ratio}; verdicts {verdicts}");
    assert!((0.93..=0.97).contains(&mean) && (0.93..=0.97).contains(&ratio) && (0.03..=0.07).contains(&verdicts));
}

/// Empty boards with the finish in a corner, and the exact value of `random` from each start.
fn every_start() -> (Vec<Maze>, f64) {
    let (board, finish) = (Board::from_fn(3, |_| false), Cell::new(3, 3));
    let mazes: Vec<Maze> =
        board.cells().filter(|&start| start != finish).map(|start| Maze::new(board.clone(), start, finish)).collect();
    let solved = Solved::new(Play::Random, 3, finish, Control::unwatched(2)).unwrap();
    assert!((solved.value(&mazes[0]) - CORNER_TO_CORNER).abs() < 1e-3);
    let mean = mazes.iter().map(|maze| solved.value(maze)).sum::<f64>() / mazes.len() as f64;
    (mazes, mean)
}

/// Scattered boards with the finish in a corner, and `random`'s exact mean over all layouts and starts.
fn scattered() -> (Boards, f64) {
    let (finish, density) = (Cell::new(3, 3), 0.5);
    let solved = Solved::new(Play::Random, 3, finish, Control::unwatched(2)).unwrap();
    let mut values = Vec::new();
    for layout in 0..1u32 << 8 {
        let board = Board::from_fn(3, |cell| layout >> (3 * cell.row() + cell.column() - 4) & 1 == 1);
        let starts = board.cells().filter(|&start| start != finish && board.is_empty(start));
        values.extend(starts.map(|start| solved.value(&Maze::new(board.clone(), start, finish))));
    }
    let boards = Boards::Scatter { size: 3, density, ends: Ends { start: None, finish: Some(finish) } };
    (boards, values.iter().sum::<f64>() / values.len() as f64)
}

#[test]
fn intervals_cover_on_given_boards() {
    let (mazes, truth) = every_start();
    assert_covers(Boards::Given(mazes.into()), 5, truth);
}

#[test]
fn intervals_cover_on_generated_boards() {
    let (boards, truth) = scattered();
    assert_covers(boards, 1, truth);
}

#[test]
fn intervals_cover_with_repeats() {
    let (boards, truth) = scattered();
    assert_covers(boards, 2, truth);
}

#[test]
fn five_boards_played_ten_thousand_times_give_the_interval_of_five_boards() {
    let (boards, _) = scattered();
    let solved = Solved::new(Play::Random, 3, Cell::new(3, 3), Control::unwatched(2)).unwrap();
    let dealer = Dealer::new(0, boards.clone(), 10_000);
    let values = [0, 1, 2, 3, 4].map(|board| solved.value(&dealer.deal(board * 10_000).maze));
    let centre = values.iter().sum::<f64>() / 5.0;
    let se = (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / 4.0 / 5.0).sqrt();

    let tally = play(0, &boards, 10_000, 50_000);
    let mean = tally.mean_score(0);
    // Only the end in the long tail reaches further than Student's.
    let interval = mean.interval(0.95).unwrap();
    let reach = (interval.high - mean.value).min(mean.value - interval.low);
    // 2.776 is Student's t for four degrees of freedom.
    assert!((reach / (2.776 * se) - 1.0).abs() < 0.2, "{reach} against exact values {values:?}");
    assert_eq!(mean.units, 5);
}
