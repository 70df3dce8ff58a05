//! The fast solver against the rules, played out one state at a time.

mod distributions;
mod suites;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::chain::solve_fixed;
use super::dispatch::{CodePath, dispatch};
use super::indexing::{CORNERS, Indexing};
use super::iterate::ValueIteration;
use super::mirrors::Mirrors;
use super::prefetch::Prefetches;
use super::problem::Problem;
use super::proof::{Descents, Proof};
use super::rays::CellRays;
use super::row::{TileRow, Tiles};
use super::table::{ReadError, ValueTable};
use super::*;
use crate::base::control::Control;
use crate::base::streams::Rng;
use crate::maze::{Action, Board, Cell, Coin, Die, Direction, Maze};

const FIXTURE: &[u8] = include_bytes!("../../../tests/fixtures/optimal-3x3-finish-2-2.v1.table");
/// What the plain solver's own rounding may amount to.
const PLAIN_ERROR: f64 = 1e-10;

#[derive(Clone, Copy, Debug)]
enum Chooser {
    ValueTable(Play),
    Fixed(Coin, Die),
}

fn mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    numbers.sum::<f64>() / count
}

/// The expected value after one query, straight from the game's definition.
fn look_ahead(chooser: Chooser, after: impl Fn(Action, Direction) -> f64) -> f64 {
    let roll = |action, die: Die| mean(die.faces().iter().map(|&way| after(action, way)));
    let toss =
        |coin: Coin, of_action: &dyn Fn(Action) -> f64| mean(coin.faces().iter().map(|&action| of_action(action)));
    let pick = match chooser {
        Chooser::Fixed(coin, die) => return toss(coin, &|action| roll(action, die)),
        Chooser::ValueTable(Play::Optimal) => f64::min,
        Chooser::ValueTable(Play::Random) => f64::midpoint,
    };
    let of_action = |action| pick(roll(action, Die::Four), roll(action, Die::Eight));
    pick(toss(Coin::Move, &of_action), toss(Coin::Edit, &of_action))
}

fn acted(maze: &Maze, action: Action, direction: Direction) -> Maze {
    let mut next = maze.clone();
    next.act(action, direction);
    next
}

fn maze_of(size: usize, blocks: usize, piece: Cell, finish: Cell) -> Maze {
    let is_block = |cell: Cell| cell != piece && blocks >> ((cell.row() - 1) * size + cell.column() - 1) & 1 == 1;
    Maze::new(Board::from_fn(size, is_block), piece, finish)
}

/// Runs at most `sweeps` sweeps of plain value iteration from 0. Returns every 3 × 3 state with its value, and with how
/// much that rose in the last sweep.
fn plain_values(chooser: Chooser, finish: Cell, sweeps: usize) -> Vec<(Maze, f64, f64)> {
    let states = Board::full(3).cells().flat_map(|piece| (0..512).map(move |blocks| maze_of(3, blocks, piece, finish)));
    let mazes: Vec<Maze> =
        states.map(|maze| (maze.to_string(), maze)).collect::<BTreeMap<_, _>>().into_values().collect();
    let numbers: HashMap<String, usize> = mazes.iter().map(Maze::to_string).zip(0..).collect();
    let outcomes =
        |maze| Action::ALL.map(|action| Direction::ALL.map(|way| numbers[&acted(maze, action, way).to_string()]));
    let outcomes: Vec<_> = mazes.iter().map(outcomes).collect();
    let mut values = vec![0.0; mazes.len()];
    let mut before = Vec::new();
    for _ in 0..sweeps {
        before.clone_from(&values);
        for state in (0..mazes.len()).filter(|&state| !mazes[state].is_won()) {
            values[state] =
                1.0 + look_ahead(chooser, |action, way| values[outcomes[state][action as usize][way as usize]]);
        }
        if before.iter().zip(&values).all(|(old, new)| new - old < 1e-13) {
            break;
        }
    }
    mazes.into_iter().enumerate().map(|(state, maze)| (maze, values[state], values[state] - before[state])).collect()
}

fn solve(problem: Problem, path: CodePath) -> ValueTable {
    let mut table = ValueTable::blank(problem).unwrap();
    table.solve(path, Control::unwatched(1)).unwrap();
    table
}

/// Solves a small board as 5 × 5 is solved.
fn solve_with_mirrors(problem: Problem, indexing: &Indexing, path: CodePath) -> (Proof, Vec<f32>) {
    let mirrors = Mirrors::of(indexing);
    let mut entries = vec![0f32; indexing.len()];
    let mut memory = vec![0; mirrors.swept_entries()];
    let solver = ValueIteration::new(problem, indexing, mirrors, path);
    (solver.solve(&mut entries, &mut memory, Control::unwatched(1)).unwrap(), entries)
}

fn bytes(table: &ValueTable) -> Vec<u8> {
    let mut bytes = Vec::new();
    table.write(&mut bytes).unwrap();
    bytes
}

fn centre() -> Problem {
    Problem::new(Play::Optimal, 3, Cell::new(2, 2))
}

fn layout_of(indexing: &Indexing, maze: &Maze) -> usize {
    indexing.cells.iter().enumerate().map(|(bit, &cell)| usize::from(maze.is_block(cell)) << bit).sum()
}

#[track_caller]
fn assert_holds(bounds: Bounds, value: f64, maze: &Maze) {
    assert!(bounds.lower - PLAIN_ERROR <= value && value <= bounds.upper + PLAIN_ERROR, "{bounds:?}, {value}\n{maze}");
}

#[test]
fn the_bounds_of_every_small_state_hold_the_plain_solvers_value() {
    let finishes = [Cell::new(2, 3), Cell::new(2, 2), Cell::new(3, 1)];
    for (play, finishes) in [(Play::Optimal, &finishes[..]), (Play::Random, &finishes[..1])] {
        for &finish in finishes {
            let solved = Solved::seen_from(finish, Arc::new(solve(Problem::new(play, 3, finish), CodePath::fastest())));
            for (maze, value, _) in plain_values(Chooser::ValueTable(play), finish, usize::MAX) {
                let bounds = solved.bounds(&maze);
                assert_holds(bounds, value, &maze);
                assert!(bounds.upper - bounds.lower <= 1e-6);
            }
        }
    }
}

#[test]
fn single_precision_bounds_hold_with_mirrors_and_are_the_same_on_all_paths() {
    // Four edge cells have 16 layouts, of which 6, 12 and 10 differ by more than a symmetry that keeps the finish.
    for (finish, swept_tiles) in [(Cell::new(2, 2), 6), (Cell::new(1, 2), 12), (Cell::new(1, 1), 10)] {
        let problem = Problem::new(Play::Optimal, 3, finish);
        let indexing = Indexing::with_inner_bits(problem, CORNERS + 1);
        assert_eq!(Mirrors::of(&indexing).swept_tiles().count(), swept_tiles);
        let [(proof, entries), others @ ..] = CodePath::all().map(|path| solve_with_mirrors(problem, &indexing, path));
        assert!(others.iter().all(|other| proof == other.0 && entries == other.1));
        for (maze, value, _) in plain_values(Chooser::ValueTable(Play::Optimal), finish, usize::MAX) {
            if !maze.is_won() {
                let position = indexing.position(layout_of(&indexing, &maze), indexing.bit_of(maze.piece()));
                let bounds = proof.bounds(entries[position].into());
                assert_holds(bounds, value, &maze);
                assert!(bounds.upper - bounds.lower < 0.001);
            }
        }
    }
}

/// As on 5 × 5, the mirror here takes a bit from within a tile to the tile's number.
#[test]
fn tiles_that_mirror_parts_of_two_others_are_copied_right() {
    let problem = Problem::new(Play::Optimal, 4, Cell::new(2, 2));
    let indexing = Indexing::with_inner_bits(problem, CORNERS + 2);
    assert!(Mirrors::of(&indexing).swept_tiles().count() < indexing.tiles() * 6 / 10);
    let (proof, entries) = solve_with_mirrors(problem, &indexing, CodePath::fastest());
    let unmirrored = Solved::new(Play::Optimal, 4, problem.finish, Control::unwatched(2)).unwrap();
    let mut rng = Rng::from_seed(3);
    let mazes = (0..3000).map(|_| maze_of(4, rng.bits() as usize, indexing.cells[rng.below(16)], problem.finish));
    for maze in mazes.filter(|maze| !maze.is_won()) {
        let position = indexing.position(layout_of(&indexing, &maze), indexing.bit_of(maze.piece()));
        let bounds = proof.bounds(entries[position].into());
        assert_holds(bounds, unmirrored.value(&maze), &maze);
        assert!(bounds.upper - bounds.lower < 0.01);
    }
}

#[test]
fn one_spoiled_entry_widens_the_bounds_or_voids_them() {
    let indexing = Indexing::new(centre());
    let mut table = solve(centre(), CodePath::fastest());
    let solver =
        ValueIteration::new(centre(), &indexing, Mirrors::for_problem(centre(), &indexing), CodePath::fastest());
    let entries = table.entries.as_mut_slice::<f64>();
    let position = indexing.position(0b1_0010_0100, 0);
    let sound = entries[position];
    for spoiled in [sound + 0.001, sound - 0.001] {
        entries[position] = spoiled;
        assert!(solver.descents(entries, |_| true).gap() > 0.001);
    }
    for spoiled in [0.0, -sound, f64::NAN, f64::INFINITY] {
        entries[position] = spoiled;
        assert_eq!(solver.descents(entries, |_| true).proof(), None, "{spoiled}");
    }
}

#[test]
fn four_by_four_values_meet_the_bellman_equation_for_every_finish() {
    let mut rng = Rng::from_seed(1);
    let cells: Vec<Cell> = Board::full(4).cells().collect();
    let tables: Vec<Solved> =
        cells.iter().map(|&finish| Solved::new(Play::Optimal, 4, finish, Control::unwatched(2)).unwrap()).collect();
    for (&finish, solved) in cells.iter().zip(&tables) {
        let mazes = (0..300).map(|_| maze_of(4, rng.bits() as usize, cells[rng.below(16)], finish));
        for maze in mazes.filter(|maze| !maze.is_won()) {
            let after = |action, way| solved.value(&acted(&maze, action, way));
            let expected = 1.0 + look_ahead(Chooser::ValueTable(Play::Optimal), after);
            assert!((solved.value(&maze) - expected).abs() < 1e-7, "{maze}");
            let outcomes = Action::ALL.map(|action| Direction::ALL.map(|way| after(action, way) as f32));
            assert_eq!(solved.outcomes(&maze), outcomes);
        }
    }
}

/// No table is solved: the tiles are overlapping stretches of random numbers.
#[test]
fn five_by_five_backups_follow_the_rules() {
    let problem = Problem::new(Play::Optimal, 5, Cell::new(1, 2));
    let indexing = Indexing::new(problem);
    let mut rng = Rng::from_seed(2);
    let noise: Vec<f32> = (0..indexing.tile(0).len() + indexing.tiles()).map(|_| rng.below(1000) as f32).collect();
    let others: Vec<&[f32]> = (0..indexing.tiles()).map(|tile| &noise[tile..][..indexing.tile(tile).len()]).collect();
    let entry = |layout: usize, piece: usize| {
        let tile = indexing.split(layout).0;
        if piece == indexing.finish {
            0.0
        } else {
            others[tile][indexing.position(layout, piece) - indexing.tile(tile).start]
        }
    };
    for (piece, play) in
        (0..25).filter(|&piece| piece != indexing.finish).zip([Play::Optimal, Play::Random].iter().cycle())
    {
        let number = indexing.split((rng.below(indexing.tiles()) << indexing.inner_bits) & !(1 << piece)).0;
        let layouts = (0..1 << indexing.inner_bits).map(|inner| number << indexing.inner_bits | inner);
        let plain = layouts.filter(|layout| piece < CORNERS || layout >> piece & 1 == 0).map(|layout| {
            let board = Board::from_fn(5, |cell| (layout & !(1 << piece)) >> indexing.bit_of(cell) & 1 == 1);
            let maze = Maze::new(board, indexing.cells[piece], problem.finish);
            let after = |action, way| {
                let next = acted(&maze, action, way);
                f64::from(entry(layout_of(&indexing, &next) | layout & 1 << piece, indexing.bit_of(next.piece())))
            };
            let here = f64::from(entry(layout, piece));
            Descents::of_state(here, here - look_ahead(Chooser::ValueTable(*play), after))
        });
        let tiles = Tiles { indexing: &indexing, others: &others, number, own: others[number], zeros: &[0.0; 1 << 13] };
        let cell_rays = CellRays::new(&indexing, piece);
        let row = TileRow::new(&tiles, &cell_rays);
        let fast = CodePath::all()
            .map(|path| dispatch!(path, simd => backup::descents(simd, &row, &Prefetches::default(), *play)));
        assert_eq!(fast, [plain.fold(Descents::NONE, Descents::join); 3], "piece {piece}");
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| bytes(&solve(Problem::new(Play::Optimal, 4, Cell::new(2, 2)), CodePath::fastest())))
    });
    assert!(one == three);
}

#[test]
fn all_paths_write_the_stored_fixture_and_it_reads_back() {
    for path in CodePath::all() {
        assert!(
            bytes(&solve(centre(), path)) == FIXTURE,
            "other entries need a new FORMAT, and a new revision of `optimal`"
        );
    }
    let mut table = ValueTable::blank(centre()).unwrap();
    table.read(&mut &FIXTURE[..]).unwrap();
    // From the Storm model checker.
    assert!((table.proof.queries(table.entry(0, 0)) - 26.639_200_97).abs() < 1e-6);
}

#[test]
fn no_damaged_file_reads_as_a_table() {
    let mut table = ValueTable::blank(centre()).unwrap();
    let mut rng = Rng::from_seed(3);
    for at in (0..80).chain((0..200).map(|_| rng.below(FIXTURE.len()))).chain([FIXTURE.len() - 1]) {
        let mut flipped = FIXTURE.to_vec();
        flipped[at] ^= 1 << (at % 8);
        assert!(table.read(&mut &flipped[..]).is_err() && table.read(&mut &FIXTURE[..at]).is_err(), "byte {at}");
    }
    assert_eq!(table.read(&mut &[FIXTURE, &[0]].concat()[..]), Err(ReadError::Damaged));
    assert_eq!(table.read(&mut &[&FIXTURE[..8], &[9], &FIXTURE[9..]].concat()[..]), Err(ReadError::Format(9)));
    let mut other = ValueTable::blank(Problem { play: Play::Random, ..centre() }).unwrap();
    assert_eq!(other.read(&mut &FIXTURE[..]), Err(ReadError::Damaged));
}

#[test]
fn fixed_play_is_infinite_just_where_plain_iteration_keeps_rising() {
    let mut seen = [0, 0];
    for (coin, die) in [(Coin::Move, Die::Four), (Coin::Move, Die::Eight), (Coin::Edit, Die::Four)] {
        for (maze, value, last_rise) in plain_values(Chooser::Fixed(coin, die), Cell::new(1, 2), 2000) {
            let bounds = solve_fixed(&maze, coin, die, Control::unwatched(2)).unwrap();
            let rises = last_rise > 1e-4;
            assert_eq!(bounds.lower.is_infinite(), rises, "{maze}");
            if !rises {
                // The plain values are still creeping up from below, by about 1% less in each sweep.
                assert_holds(Bounds { lower: bounds.lower - 1000.0 * last_rise, ..bounds }, value, &maze);
                assert!(bounds.upper - bounds.lower <= 1e-6);
            }
            seen[usize::from(rises)] += 1;
        }
    }
    assert!(seen[0] > 1000 && seen[1] > 1000, "{seen:?}");
}

#[test]
fn printed_bounds_are_rounded_outwards() {
    let rounded = Bounds { value: 1.25, lower: 1.249, upper: 1.251 }.rounded_outwards(1);
    assert_eq!((rounded.lower, rounded.upper), (1.2, 1.3));
}
