//! The mean of a suite against its boards, solved one by one.

use super::*;
use crate::base::control::Control;
use crate::maze::{Boards, Ends};

#[test]
fn the_mean_over_scattered_layouts_is_that_of_every_board_in_turn() {
    let ends = |start, finish| Ends { start, finish };
    let edge = Some(Cell::new(3, 2));
    let corner = Some(Cell::new(1, 3));
    for (play, size, density, ends) in [
        (Play::Optimal, 3, 0.2, ends(None, None)),
        (Play::Random, 3, 0.7, ends(edge, None)),
        (Play::Optimal, 3, 1.0, ends(None, edge)),
        (Play::Optimal, 3, 0.0, ends(None, None)),
        (Play::Optimal, 3, 0.5, ends(edge, edge)),
        (Play::Optimal, 4, 0.3, ends(corner, edge)),
    ] {
        let solvable = ExactPolicy::Tabled(play);
        let boards = Boards::Scatter { size, density, ends };
        let fast = solvable.mean_over(&boards, Control::unwatched(2)).unwrap();
        let plain = solvable.board_by_board(&boards, Control::unwatched(2)).unwrap();
        // The two may read mirror images of a board, whose entries differ within the bounds.
        assert!(fast.lower <= plain.value && plain.value <= fast.upper, "{boards:?}: {fast:?}, {plain:?}");
        assert!(fast.upper - fast.lower < 1e-6 && (fast.value - plain.value).abs() < 1e-7, "{fast:?}, {plain:?}");
    }
}

#[test]
fn fixed_play_has_an_infinite_mean_as_soon_as_one_board_has() {
    let fixed = ExactPolicy::Fixed(Coin::Move, Die::Eight);
    let ends = Ends { start: Some(Cell::new(1, 1)), finish: Some(Cell::new(5, 5)) };
    let [empty, scattered] = [0.0, 1e-300]
        .map(|density| fixed.mean_over(&Boards::Scatter { size: 5, density, ends }, Control::unwatched(2)));
    // From each corner but the finish, one face in eight leads to it.
    assert!((empty.unwrap().value - 8.0).abs() < 1e-6);
    assert_eq!(scattered.unwrap(), Bounds::exactly(f64::INFINITY));
}
