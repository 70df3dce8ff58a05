//! A replay as text: the board, a row for each query, and the board again.

use std::fmt::{self, Formatter};
use std::ops::Range;

use console::style;

use super::{Replay, Side, Step, counted, result};
use crate::maze::{Action, Cell, Coin, Die, Maze, Played, Query};
use crate::policy::Opinion;
use crate::table::{Field, Format, Table};
use crate::text::grouped;

/// How many queries are listed unless all are asked for.
const LISTED: usize = 100;
/// How many queries are listed before a disagreement.
const LEAD_IN: usize = 3;

const LEGEND: &str = "@ piece, * finish, # block, % block on the finish";

#[derive(Clone, Copy)]
pub(crate) struct Detail {
    pub every_query: bool,
    /// The board after each query, in place of the table.
    pub frames: bool,
}

pub(crate) struct Listing<'a>(pub &'a Replay, pub Detail);

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(replay, detail) = self;
        writeln!(f, "{}\n", style(format_args!("Replay of {}", replay.setting())).bold())?;
        writeln!(f, "{}({LEGEND})\n", Boards(&[("At the start", &replay.start)]))?;
        self.write_disagreement(f)?;
        let listed = self.listed();
        if !listed.is_empty() {
            if detail.frames { self.write_frames(f, listed.clone()) } else { self.write_table(f, listed.clone()) }?;
        }
        let longest = replay.sides.iter().map(|side| side.played.queries()).max().unwrap_or(0);
        if (listed.len() as u64) < longest {
            let [first, last, all] = [listed.start as u64 + 1, listed.end as u64, longest].map(grouped);
            writeln!(f, "These are queries {first} to {last} of {all}; --all lists every one.\n")?;
        }
        let titles: Vec<String> = replay.sides.iter().map(|side| format!("{} at the end", side.policy)).collect();
        let ends = titles.iter().zip(&replay.sides).map(|(title, side)| (title.as_str(), &side.recording.end));
        writeln!(f, "{}", Boards(&ends.collect::<Vec<_>>()))?;
        replay.sides.iter().try_for_each(|side| writeln!(f, "{}", summary(&side.policy, &side.played, &side.remarks)))
    }
}

/// A side's result, with a line under it for each remark.
pub(crate) fn summary(policy: &str, played: &Played, remarks: &[String]) -> String {
    remarks.iter().fold(format!("{policy}: {}", result(played)), |text, remark| text + "\n  " + remark)
}

impl Listing<'_> {
    fn listed(&self) -> Range<usize> {
        let Self(replay, detail) = self;
        let recorded = replay.sides.iter().map(|side| side.recording.steps.len()).max().unwrap_or(0);
        let first = replay.first_disagreement().map_or(0, |index| index.saturating_sub(LEAD_IN));
        if detail.every_query { 0..recorded } else { first..recorded.min(first + LISTED) }
    }

    fn write_disagreement(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let replay = self.0;
        let [one, other] = &replay.sides[..] else { return Ok(()) };
        let Some(index) = replay.first_disagreement() else {
            let shared = one.recording.steps.len().min(other.recording.steps.len());
            return match shared {
                0 => writeln!(f, "They have no query to compare.\n"),
                _ => writeln!(f, "They choose alike in the {} compared.\n", counted(shared as u64)),
            };
        };
        writeln!(f, "{}", style(format_args!("They first disagree in query {}", grouped(index as u64 + 1))).bold())?;
        for side in [one, other] {
            writeln!(f, "  {}: {}", side.policy, reasoning(side.recording.steps[index]))?;
        }
        writeln!(f)?;
        match index {
            0 => Ok(()),
            _ => writeln!(f, "{}", Boards(&[("Before that query", &Walk::to(replay, one, index).maze)])),
        }
    }

    fn walks(&self, first: usize) -> Vec<Walk<'_>> {
        self.0.sides.iter().map(|side| Walk::to(self.0, side, first)).collect()
    }

    fn write_table(&self, f: &mut Formatter<'_>, listed: Range<usize>) -> fmt::Result {
        let sides = &self.0.sides;
        let has_costs = sides.len() == 1 && sides[0].recording.has_opinions();
        let mut columns = vec!["query"];
        columns.extend(sides.iter().flat_map(|side| [side.policy.as_str(), "effect"]));
        if has_costs {
            columns.extend(Coin::ALL.map(Coin::name).into_iter().chain(Die::ALL.map(Die::name)));
        }
        let mut table = Table::new(columns);
        let mut walks = self.walks(listed.start);
        for index in listed {
            let mut row = vec![Field::Count(index as u64 + 1)];
            for walk in &mut walks {
                let next = walk.next();
                let step = next.as_ref().map(|(step, _)| *step);
                row.extend([step.map(|step| throws(step.query)).into(), next.map(|(_, effect)| effect).into()]);
                if has_costs {
                    let costs = step.and_then(|step| Some(costs(&step.opinion?, step.query.action)));
                    row.extend([0, 1, 2, 3].map(|i| costs.map_or(Field::Empty, |all| Field::Number(all[i].into(), 2))));
                }
            }
            table.push(row);
        }
        writeln!(f, "{}", table.render(Format::Table))?;
        if has_costs {
            writeln!(
                f,
                "The figures are the policy's own costs, and lower is better. A die's is for the face shown.\n"
            )?;
        }
        Ok(())
    }

    fn write_frames(&self, f: &mut Formatter<'_>, listed: Range<usize>) -> fmt::Result {
        let mut walks = self.walks(listed.start);
        for index in listed {
            writeln!(f, "{}", style(format_args!("Query {}", grouped(index as u64 + 1))).bold())?;
            for (walk, side) in walks.iter_mut().zip(&self.0.sides) {
                if let Some((step, effect)) = walk.next() {
                    writeln!(
                        f,
                        "  {}: {}; rolls {}; effect: {effect}",
                        side.policy,
                        reasoning(step),
                        step.query.direction
                    )?;
                }
            }
            let boards = self.0.sides.iter().zip(&walks).map(|(side, walk)| (side.policy.as_str(), &walk.maze));
            writeln!(f, "{}", Boards(&boards.collect::<Vec<_>>()))?;
        }
        Ok(())
    }
}

/// Goes through one side's queries, and gives each with its effect in words.
struct Walk<'a> {
    maze: Maze,
    steps: std::slice::Iter<'a, Step>,
}

impl<'a> Walk<'a> {
    /// Stands before the query with that index.
    fn to(replay: &Replay, side: &'a Side, index: usize) -> Self {
        let mut walk = Self { maze: replay.start.clone(), steps: side.recording.steps.iter() };
        walk.steps.by_ref().take(index).for_each(|step| walk.maze.act(step.query.action, step.query.direction));
        walk
    }
}

impl Iterator for Walk<'_> {
    type Item = (Step, String);

    fn next(&mut self) -> Option<Self::Item> {
        let step = *self.steps.next()?;
        let effect = self.maze.effect(step.query.action, step.query.direction);
        let mut words = match (effect.emptied, effect.filled) {
            (Some(from), Some(to)) => format!("to {}, block {from} to {to}", effect.piece),
            (Some(cell), None) => format!("block off {cell}"),
            (None, Some(cell)) => format!("block on {cell}"),
            (None, None) if effect.piece == self.maze.piece() => "none".to_owned(),
            (None, None) => format!("to {}", effect.piece),
        };
        self.maze.apply(effect);
        if self.maze.is_won() {
            words += ", won";
        }
        Some((step, words))
    }
}

fn throws(Query { action, die, direction }: Query) -> String {
    format!("{} {action:6} {die} {direction}", action.coin())
}

/// Of both coins, then of both dice for the face that came up.
fn costs(opinion: &Opinion, action: Action) -> [f32; 4] {
    let [coin1, coin2] = Coin::ALL.map(|coin| opinion.coin_cost(coin));
    let [dice1, dice2] = Die::ALL.map(|die| opinion.die_cost(action, die));
    [coin1, coin2, dice1, dice2]
}

/// Both choices, each with its cost beside that of the other option.
fn reasoning(Step { query, opinion }: Step) -> String {
    let against = |chosen: usize| {
        let costs = opinion.map(|opinion| costs(&opinion, query.action));
        costs.map(|costs| format!(" (cost {:.2} against {:.2})", costs[chosen], costs[chosen ^ 1])).unwrap_or_default()
    };
    let Query { action, die, .. } = query;
    let coin = action.coin();
    format!("{coin}{} shows {action}, then {die}{}", against(coin as usize), against(2 + die as usize))
}

/// Boards of one size side by side, each under its title.
struct Boards<'a>(&'a [(&'a str, &'a Maze)]);

impl fmt::Display for Boards<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = vec![String::new(); self.0[0].1.size() + 2];
        for (title, maze) in self.0 {
            let indent = lines.iter().map(|line| console::measure_text_width(line)).max().unwrap_or(0);
            let indent = if indent == 0 { 0 } else { indent + 6 };
            let drawn = std::iter::once((*title).to_owned()).chain(draw(maze));
            for (line, part) in lines.iter_mut().zip(drawn) {
                *line = console::pad_str(line, indent, console::Alignment::Left, None).into_owned() + &part;
            }
        }
        lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// The last digit of each column's number, then the numbered rows.
fn draw(maze: &Maze) -> impl Iterator<Item = String> {
    let numbers = 1..=maze.size();
    let digits: String = numbers.clone().map(|column| format!(" {}", column % 10)).collect();
    let rows = numbers.clone().map(move |row| {
        let cells: String =
            numbers.clone().map(|column| format!(" {}", symbol(maze, Cell::new(row, column)))).collect();
        format!("{}{cells}", style(format_args!("{row:3}")).dim())
    });
    std::iter::once(format!("   {}", style(digits).dim())).chain(rows)
}

fn symbol(maze: &Maze, cell: Cell) -> console::StyledObject<char> {
    match (cell == maze.finish(), maze.is_block(cell)) {
        _ if cell == maze.piece() => style('@').cyan().bold(),
        (true, true) => style('%').green().bold(),
        (true, false) => style('*').green().bold(),
        (false, true) => style('#'),
        (false, false) => style('.').dim(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Direction, Outcome};
    use crate::policy::Watcher;
    use crate::report::replay::Recording;

    /// A side that prices each option by its place in the protocol's order: 10, 11, 20, 21 and so on.
    fn side(policy: &str, start: &Maze, queries: &[(Action, Die, Direction)]) -> Side {
        let opinion = Opinion::new(|action, die| (10 * (action as u8 + 1) + die as u8).into());
        let mut recording = Recording::new(start, usize::MAX);
        let mut played = Played { outcome: Outcome::Capped, actions: [0; 4], luck: None };
        for &(action, die, direction) in queries {
            recording.see(start, Query { action, die, direction }, Some(opinion));
            played.actions[action as usize] += 1;
        }
        Side { policy: policy.to_owned(), played, recording, remarks: Vec::new() }
    }

    fn listing(games: &[&[(Action, Die, Direction)]]) -> String {
        let start: Maze = "4 .#.. .... .... .... 4 4 1 1".parse().unwrap();
        let sides = games.iter().zip(["one", "other"]).map(|(game, name)| side(name, &start, game)).collect();
        let replay = Replay { suite: "s".to_owned(), game: 0, start, sides };
        console::strip_ansi_codes(&Listing(&replay, Detail { every_query: false, frames: false }).to_string()).into()
    }

    const RAM: (Action, Die, Direction) = (Action::Ram, Die::Four, Direction::East);

    #[test]
    fn a_row_has_the_throws_the_effect_and_the_costs() {
        let text = listing(&[&[RAM, (Action::Remove, Die::Eight, Direction::East)]]);
        let rows = "query  one                   effect                    COIN1  COIN2  DICE1  DICE2
    1  COIN1 RAM    DICE1 E  to 1 3, block 1 2 to 1 4  15.00  35.00  20.00  21.00
    2  COIN2 REMOVE DICE2 E  block off 1 4             15.00  35.00  40.00  41.00";
        assert!(text.contains(rows) && text.contains("  1 . . @ .\n"), "{text}");
    }

    #[test]
    fn a_side_that_made_no_query_does_not_agree_with_the_other() {
        assert!(listing(&[&[], &[RAM]]).contains("They have no query to compare."));
        assert!(listing(&[&[RAM], &[RAM]]).contains("They choose alike in the 1 query compared."));
    }

    #[test]
    fn a_disagreement_over_the_die_alone_is_found_and_shown_on_its_board() {
        let slide = |die| (Action::Slide, die, Direction::South);
        let text = listing(&[&[RAM, slide(Die::Four)], &[RAM, slide(Die::Eight)]]);
        let expected = "They first disagree in query 2
  one: COIN1 (cost 15.00 against 35.00) shows SLIDE, then DICE1 (cost 10.00 against 11.00)
  other: COIN1 (cost 15.00 against 35.00) shows SLIDE, then DICE2 (cost 11.00 against 10.00)

Before that query
    1 2 3 4
  1 . . @ #";
        assert!(text.contains(expected), "{text}");
    }
}
