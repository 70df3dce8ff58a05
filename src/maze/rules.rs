//! What each action does.

use super::{Action, Board, Cell, Direction, MIN_SIZE};

/// All that a player sees: the blocks, the piece and the finish.
///
/// It parses from the text of a board file, and displays as one.
///
/// ```
/// use maze_lab::{Action, Cell, Direction, Maze};
///
/// let mut maze: Maze = "4
///     .#..
///     ....
///     ....
///     ....
///     4 4
///     1 1".parse()?;
/// maze.act(Action::Ram, Direction::East);
/// assert_eq!(maze.piece(), Cell::new(1, 3));
/// assert!(maze.is_block(Cell::new(1, 4)));
/// # Ok::<(), maze_lab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maze {
    board: Board,
    piece: Cell,
    finish: Cell,
}

/// What an action would change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effect {
    /// Where the piece ends.
    pub piece: Cell,
    /// The cell that loses its block.
    pub emptied: Option<Cell>,
    /// The cell that gets a block.
    pub filled: Option<Cell>,
}

impl Effect {
    /// A move that leaves the blocks alone.
    #[inline]
    pub const fn moving_to(piece: Cell) -> Self {
        Self { piece, emptied: None, filled: None }
    }

    #[inline]
    pub fn changes_blocks(&self) -> bool {
        self.emptied.is_some() || self.filled.is_some()
    }
}

impl Maze {
    pub(crate) fn new(board: Board, piece: Cell, finish: Cell) -> Self {
        assert!(board.is_empty(piece) && board.contains(finish));
        Self { board, piece, finish }
    }

    /// Makes a placeholder for `reset` to overwrite.
    pub(crate) fn blank() -> Self {
        Self::new(Board::from_fn(MIN_SIZE, |_| false), Cell::new(1, 1), Cell::new(1, 1))
    }

    /// Starts over in place: `lay_out` sets the blocks, and returns the piece's cell and the finish.
    #[inline]
    pub(crate) fn reset(&mut self, lay_out: impl FnOnce(&mut Board) -> [Cell; 2]) {
        [self.piece, self.finish] = lay_out(&mut self.board);
    }

    #[inline]
    pub(crate) fn board(&self) -> &Board {
        &self.board
    }

    /// The number of rows, and of columns.
    #[inline]
    pub fn size(&self) -> usize {
        self.board.size()
    }

    /// Where the piece is.
    #[inline]
    pub fn piece(&self) -> Cell {
        self.piece
    }

    /// Where the piece has to end an action.
    #[inline]
    pub fn finish(&self) -> Cell {
        self.finish
    }

    /// Whether the cell is on the board.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.board.contains(cell)
    }

    /// Whether the cell is on the board and holds a block.
    #[inline]
    pub fn is_block(&self, cell: Cell) -> bool {
        self.board.is_block(cell)
    }

    /// Whether the piece is on the finish.
    #[inline]
    pub fn is_won(&self) -> bool {
        self.piece == self.finish
    }

    /// Where the action would leave the piece.
    #[inline]
    pub fn destination(&self, action: Action, direction: Direction) -> Cell {
        self.effect(action, direction).piece
    }

    /// Carries the action out. To look ahead, do so on a clone.
    #[inline]
    pub fn act(&mut self, action: Action, direction: Direction) {
        self.apply(self.effect(action, direction));
    }

    /// Works out what an action would change, without changing it.
    #[inline(always)]
    pub(crate) fn effect(&self, action: Action, direction: Direction) -> Effect {
        let adjacent = self.piece.step(direction);
        let mut effect = Effect::moving_to(self.piece);
        match action {
            Action::Slide => effect.piece = self.board.slide(self.piece, direction),
            Action::Ram => {
                let [from, to] = self.rammed(direction);
                effect.piece = to.step(direction.opposite());
                if from != to {
                    effect.emptied = Some(from);
                    effect.filled = Some(to);
                }
            }
            Action::Place => effect.filled = self.board.is_empty(adjacent).then_some(adjacent),
            Action::Remove => effect.emptied = self.board.is_block(adjacent).then_some(adjacent),
        }
        effect
    }

    /// Returns the cell of the block that a ram meets, and the cell where that block would end. If the ram meets no
    /// block, both are the first cell outside the board.
    #[inline(always)]
    pub(crate) fn rammed(&self, direction: Direction) -> [Cell; 2] {
        let [slid, pushed] = self.board.free_runs(self.piece, direction);
        [self.piece.travel(direction, slid + 1), self.piece.travel(direction, slid + 1 + pushed)]
    }

    /// Puts a block on an empty cell, or takes one away, regardless of the rules. Planners use it to try out layouts.
    #[inline(always)]
    pub(crate) fn toggle(&mut self, cell: Cell) {
        self.board.toggle(cell);
    }

    /// Applies an effect, and returns the effect that undoes it.
    #[inline(always)]
    pub(crate) fn apply(&mut self, effect: Effect) -> Effect {
        if let Some(cell) = effect.emptied {
            self.board.toggle(cell);
        }
        if let Some(cell) = effect.filled {
            self.board.toggle(cell);
        }
        Effect {
            piece: std::mem::replace(&mut self.piece, effect.piece),
            emptied: effect.filled,
            filled: effect.emptied,
        }
    }
}
