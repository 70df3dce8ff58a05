//! Properties that tell easy boards from hard ones.

use super::Maze;

impl Maze {
    /// Names what can stop the piece on the finish: `corner`, `edge`, `beside a block` or `open`.
    ///
    /// A block counts on any of the eight neighbours, since a diagonal slide stops against it too.
    pub(crate) fn finish_kind(&self) -> &'static str {
        match self.board().inside_around(self.finish()).count_ones() {
            3 => "corner",
            5 => "edge",
            _ if self.board().blocks_around(self.finish()) != 0 => "beside a block",
            _ => "open",
        }
    }

    pub(crate) fn blocks(&self) -> usize {
        self.board().blocks()
    }

    /// Counts the king's moves from the piece to the finish.
    pub(crate) fn distance(&self) -> usize {
        self.piece().distance(self.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_has_the_properties_that_its_drawing_shows() {
        for (finish, kind, distance) in [
            ("1 5", "corner", 4),
            ("1 2", "edge", 4),
            ("3 5", "edge", 4),
            ("2 2", "beside a block", 3),
            ("4 4", "beside a block", 3),
            ("3 2", "open", 2),
        ] {
            let maze: Maze = format!("5 #.... ..... ..... ..... ...## {finish} 5 1").parse().unwrap();
            assert_eq!((maze.finish_kind(), maze.blocks(), maze.distance()), (kind, 3, distance), "{finish}");
        }
    }
}
