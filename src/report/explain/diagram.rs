//! A position drawn with all that one option can lead to.

use maud::{Markup, html};

use crate::maze::{Action, Cell, Direction, Effect, Maze};
use crate::policy::situation::Choice;

/// Of a larger board, only this many rows and columns around the piece are drawn, so that a phone can show them.
pub(super) const WIDEST: usize = 11;

/// Draws a position as SVG, with the units and the CSS classes of the viewer's board.
pub(super) fn diagram(maze: &Maze, option: Choice, label: &str) -> Markup {
    let side = maze.size().min(WIDEST);
    let piece = maze.piece();
    let finish = maze.finish();
    let first = |middle: usize| middle.saturating_sub(side / 2).clamp(1, maze.size() + 1 - side);
    let (top, left) = (first(piece.row()), first(piece.column()));
    let cells = || (top..top + side).flat_map(|row| (left..left + side).map(move |column| Cell::new(row, column)));
    let blocks = |cells: &mut dyn Iterator<Item = Cell>| -> String {
        cells.map(|cell| format!("M{}.58 {}.58h.84v.84h-.84z", cell.column() - 1, cell.row() - 1)).collect()
    };
    let effects = effects(maze, option);
    let lines: String = (1..side)
        .map(|line| format!("M{}.5 {}.5v{side}M{}.5 {}.5h{side}", left + line - 1, top - 1, left - 1, top + line - 1))
        .collect();
    let (x, y) = (left as f32 - 0.5, top as f32 - 0.5);
    let margin = side as f32 * 0.11;
    // Browsers misplace text whose font is a fraction of a unit, so it is set large and scaled down.
    let number = |number: usize, x: f32, y: f32| {
        html! {
            text transform=(format!("translate({x:.2} {y:.2}) scale({:.4})", margin / 16.5)) { (number) }
        }
    };
    let is_numbered = |number: &usize| side < 10 || number.is_multiple_of(2);
    html! {
        svg.board role="img" aria-label=(label) style=(format!("--line: {:.3}px", 0.045 + 0.005 * side as f32))
            viewBox=(format!("{:.2} {:.2} {2:.2} {2:.2}", x - margin, y - margin, side as f32 + 1.25 * margin)) {
            @for column in (left..left + side).filter(is_numbered) { (number(column, column as f32, y - margin / 2.0)) }
            @for row in (top..top + side).filter(is_numbered) { (number(row, x - margin / 2.0, row as f32)) }
            rect.floor x=(x) y=(y) width=(side) height=(side) {}
            // The inner picture cuts off what leaves the part that is drawn.
            svg x=(x) y=(y) width=(side) height=(side) viewBox=(format!("{x} {y} {side} {side}")) {
                path.grid d=(lines) {}
                rect.goal x=(finish.column() as f32 - 0.5) y=(finish.row() as f32 - 0.5) width="1" height="1" {}
                path.blocks d=(blocks(&mut cells().filter(|&cell| maze.is_block(cell)))) {}
                path.changed d=(blocks(&mut effects.iter().filter_map(|effect| effect.emptied))) {}
                path.ghost d=(blocks(&mut effects.iter().filter_map(|effect| effect.filled))) {}
                circle.finish cx=(finish.column()) cy=(finish.row()) r="0.3" {}
                circle.finish-dot cx=(finish.column()) cy=(finish.row()) r="0.11" {}
                @for effect in effects.iter().filter(|effect| effect.piece != piece) {
                    path.arrow d=(arrow(piece, effect.piece)) {}
                }
                circle.piece cx=(piece.column()) cy=(piece.row()) r="0.3" {}
            }
        }
    }
}

/// Every effect that an option can have. A coin can lead to either of its faces, in any direction.
fn effects(maze: &Maze, option: Choice) -> Vec<Effect> {
    let (actions, directions): (&[Action], &[Direction]) = match &option {
        Choice::Coin(coin) => (coin.faces(), &Direction::ALL),
        Choice::Die(action, die) => (std::slice::from_ref(action), die.faces()),
    };
    let mut effects =
        Vec::from_iter(directions.iter().flat_map(|&way| actions.iter().map(move |&action| maze.effect(action, way))));
    effects.dedup();
    effects
}

/// The SVG path of an arrow between two cells.
fn arrow(from: Cell, to: Cell) -> String {
    let towards = |from: usize, to: usize| f32::from(to.cmp(&from) as i8);
    let (right, down) = (towards(from.column(), to.column()), towards(from.row(), to.row()));
    let length = if right * down == 0.0 { 0.17 } else { 0.12 };
    let barb = |turn: f32| format!("{:.2} {:.2}", length * (turn * down - right), length * (-turn * right - down));
    let tip = format!("{} {}", to.column(), to.row());
    format!("M{} {}L{tip}l{}M{tip}l{}", from.column(), from.row(), barb(1.0), barb(-1.0))
}
