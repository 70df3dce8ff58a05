//! The bitboard engine against the plain rules, and board files.

use maze_lab::{Action, Cell, Direction, Maze, Rng};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::plain::{Plain, STEPS, Spot};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn scattered(size: i32, density: f64, seed: u64) -> Plain {
    let mut rng = Rng::from_seed(seed);
    let [piece, finish] = [(); 2].map(|()| (1 + rng.below(size as usize) as i32, 1 + rng.below(size as usize) as i32));
    let spots = (1..=size).flat_map(|row| (1..=size).map(move |column| (row, column)));
    let blocks = spots.filter(|&spot| rng.fraction() < density && spot != piece && spot != finish).collect();
    Plain { size, blocks, piece, finish }
}

fn throws(count: usize) -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..4usize, 0..8usize), count)
}

/// One of the eight symmetries of a square about the origin.
fn turned(symmetry: usize, (row, column): Spot) -> Spot {
    let (row, column) = (if symmetry & 1 == 1 { -row } else { row }, if symmetry & 2 == 2 { -column } else { column });
    if symmetry & 4 == 4 { (column, row) } else { (row, column) }
}

fn turned_on_board(symmetry: usize, size: i32, (row, column): Spot) -> Spot {
    let (row, column) = turned(symmetry, (2 * row - size - 1, 2 * column - size - 1));
    ((row + size + 1) / 2, (column + size + 1) / 2)
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_engine_follows_the_plain_rules_at_every_size(density in 0.0..0.8, seed: u64, throws in throws(300)) {
        for size in 3..=40 {
            let mut plain = scattered(size, density, seed);
            let mut maze: Maze = plain.board_file().parse().unwrap();
            for &(action, way) in &throws {
                let foreseen = maze.destination(Action::ALL[action], Direction::ALL[way]);
                maze.act(Action::ALL[action], Direction::ALL[way]);
                plain.act(Action::ALL[action], STEPS[way]);
                prop_assert_eq!(maze.piece(), Cell::new(plain.piece.0 as usize, plain.piece.1 as usize));
                prop_assert_eq!(maze.piece(), foreseen);
                prop_assert_eq!(maze.is_won(), plain.piece == plain.finish);
            }
            prop_assert_eq!(maze.to_string(), plain.board_file());
        }
    }

    #[test]
    fn a_turned_board_plays_the_turned_game(density in 0.0..0.6, seed: u64, throws in throws(100)) {
        for size in 3..=40 {
            let start = scattered(size, density, seed);
            let mut end = start.clone();
            throws.iter().for_each(|&(action, way)| end.act(Action::ALL[action], STEPS[way]));
            for symmetry in 0..8 {
                let spot = |spot: Spot| turned_on_board(symmetry, size, spot);
                let file = |it: &Plain| {
                    let blocks = it.blocks.iter().copied().map(spot).collect();
                    Plain { size, blocks, piece: spot(it.piece), finish: spot(it.finish) }.board_file()
                };
                let mut maze: Maze = file(&start).parse().unwrap();
                for &(action, way) in &throws {
                    let way = STEPS.iter().position(|&step| step == turned(symmetry, STEPS[way])).unwrap();
                    maze.act(Action::ALL[action], Direction::ALL[way]);
                }
                prop_assert_eq!(maze.to_string(), file(&end));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(ProptestConfig::default().cases.max(3000)))]

    #[test]
    fn a_spoiled_board_file_is_read_or_refused_with_its_line(
        edits in prop::collection::vec((any::<Index>(), 0..4usize, "[ \r\n.#0-9+-]{0,4}|.{0,2}|[0-9]{25}"), 1..4),
    ) {
        let mut text: Vec<char> = "3\n#..\n...\n..#\n2 2\n1 2\n".chars().collect();
        for (at, cut, put) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..(at + cut).min(text.len()), put.chars());
        }
        let text = String::from_iter(text);
        match text.parse::<Maze>() {
            Ok(maze) => prop_assert_eq!(maze.to_string().parse::<Maze>().unwrap(), maze),
            Err(error) => prop_assert!(error.to_string().starts_with("board, line "), "{}", error),
        }
    }
}

#[test]
fn board_files_read_the_same_however_they_are_spaced() {
    let clean = "3\n#..\n...\n..#\n2 2\n1 2\n";
    for saved in ["3 #.. ... ..# 2 2 1 2", "\u{feff}3\r\n\r\n#..  \r\n\t...\r\n..#\r\n2  2\r\n1 2"] {
        assert_eq!(saved.parse::<Maze>().unwrap().to_string(), clean);
    }
}

#[test]
fn faults_in_a_board_file_name_the_line_and_the_remedy() {
    for (text, complaint) in [
        ("", "line 1: the file ends before the size"),
        ("41", "line 1: the size is `41`; write a whole number from 3 to 40"),
        ("3\n...\n....\n", "line 3: row 2 has length 4, but the size is 3"),
        ("3\n...\n.x.\n", "line 3: row 2 of 3 is `.x.`; write `.`"),
        ("3\n...\n.#.\n...\n2 2\n1 1", "line 5: the finish is on a block"),
        ("3\n...\n...\n...\n2 2\n0 1", "line 6: the row of the piece is `0`"),
        ("3\n...\n...\n...\n2 2\n1 1\nRAM", "line 7: `RAM` follows the piece"),
    ] {
        let message = text.parse::<Maze>().unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn cells_far_outside_are_no_blocks() {
    let maze: Maze = "3 ### #.# ##. 2 2 3 3".parse().unwrap();
    for cell in [Cell::new(0, 0), Cell::new(0, 0).step(Direction::NorthWest), Cell::new(257, 1), Cell::new(1, 65)] {
        assert!(!maze.contains(cell) && !maze.is_block(cell));
    }
}
