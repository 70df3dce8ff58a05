//! A replay as text: the board, a row for each query, and the board again.

use std::fmt::{self, Formatter};
use std::io::{self, Write};
use std::ops::Range;

use console::style;

use super::{Playthrough, Presenter, Recording, Replay, Step, counted, result, source};
use crate::base::table::{Field, Format};
use crate::base::table_stream::TableStream;
use crate::base::text::grouped;
use crate::maze::{Cell, Coin, Die, Maze, Query};
use crate::policy::{Costs, RandomPlay, Reference};
use crate::report::words::{figure, signed};

/// How many queries are listed unless all are asked for.
const LISTED: usize = 100;
/// How many queries are listed before a disagreement.
const LEAD_IN: usize = 3;

pub(in crate::report) const LEGEND: &str = "@ piece, * finish, # block, % block on the finish";

#[derive(Clone, Copy)]
pub(crate) struct Detail {
    pub every_query: bool,
    /// Whether to draw the board after each query, in place of the table.
    pub frames: bool,
}

/// Writes a replay as text.
pub(crate) struct Listing {
    replay: Replay,
    detail: Detail,
    /// The queries listed so far, from 0. There are none before the first recordings.
    listed: Option<Range<u64>>,
    /// In how many queries two policies have chosen alike. It is `None` for one policy, and once they disagree.
    alike: Option<u64>,
    shows_own_costs: bool,
}

impl Presenter for Listing {
    fn write_queries(&mut self, out: &mut dyn Write, recordings: &[Recording]) -> io::Result<()> {
        if self.listed.is_none() {
            writeln!(out, "{}\n", style(format_args!("Replay of {}", self.replay.setting())).bold())?;
            writeln!(out, "{}({LEGEND})\n", Boards(&[("At the start", &recordings[0].start)]))?;
        }
        let disagreement = self.alike.and_then(|_| Recording::first_disagreement(recordings));
        let lengths = || recordings.iter().map(|recording| recording.steps.len());
        let shortest = lengths().min().unwrap_or(0);
        let longest = lengths().max().unwrap_or(0);
        if let Some(index) = disagreement {
            self.alike = None;
            self.write_disagreement(out, recordings, index)?;
        } else if let Some(alike) = &mut self.alike {
            *alike += shortest as u64;
        }
        let first = disagreement.map_or(0, |index| index.saturating_sub(LEAD_IN));
        let steps = if self.detail.every_query { 0..longest } else { first..longest.min(first + LISTED) };
        let [from, to] = [steps.start, steps.end].map(|index| recordings[0].first + index as u64);
        self.listed.get_or_insert(from..to).end = to;
        if steps.is_empty() {
            Ok(())
        } else if self.detail.frames {
            self.write_frames(out, recordings, steps)
        } else {
            self.write_table(out, recordings, steps)
        }
    }

    fn write_end(&mut self, out: &mut dyn Write, sides: &[Playthrough]) -> io::Result<()> {
        let Replay { policies, reference, .. } = &self.replay;
        let listed = self.listed.clone().unwrap_or_default();
        if !listed.is_empty() {
            writeln!(out, "{}", self.key())?;
        }
        let longest = sides.iter().map(|side| side.played.queries()).max().unwrap_or(0);
        if listed.end - listed.start < longest {
            let [first, last, all] = [listed.start + 1, listed.end, longest].map(grouped);
            writeln!(out, "These are queries {first} to {last} of {all}; --all lists every one.\n")?;
        }
        match self.alike {
            Some(0) => writeln!(out, "They have no query to compare.\n")?,
            Some(alike) => writeln!(out, "They choose alike in the {} compared.\n", counted(alike))?,
            None => {}
        }
        let titles: Vec<String> = policies.iter().map(|policy| format!("{policy} at the end")).collect();
        let ends = titles.iter().zip(sides).map(|(title, side)| (title.as_str(), &side.end));
        writeln!(out, "{}", Boards(&ends.collect::<Vec<_>>()))?;
        for (policy, side) in policies.iter().zip(sides) {
            write!(out, "{}", summary(policy, side, *reference))?;
        }
        Ok(())
    }
}

/// A policy's result, and under it the equation of its regret and luck, its turning points and its remarks.
pub(crate) fn summary(policy: &str, side: &Playthrough, reference: Reference) -> String {
    let mut lines = vec![format!("{policy}: {}", result(&side.played))];
    if side.account.queries > 0 {
        let (total, terms) = side.equation(reference);
        let terms: String = terms.iter().map(|(sign, amount, name)| format!(" {sign} {amount} {name}")).collect();
        lines.push(format!("{total}{terms}, by {}", source(reference)));
    }
    let points = side.turning_points.in_order();
    let points = Vec::from_iter(points.iter().map(|point| format!("{} ({})", point.place(), point.words())));
    if !points.is_empty() {
        lines.push(format!("Turning points: {}", points.join(", ")));
    }
    [lines, side.remarks.clone()].concat().join("\n  ") + "\n"
}

impl Listing {
    pub fn new(replay: Replay, detail: Detail) -> Self {
        let alike = (replay.policies.len() > 1).then_some(0);
        Self { replay, detail, listed: None, alike, shows_own_costs: false }
    }

    /// The sentences that say what the listed figures mean.
    fn key(&self) -> String {
        let source = source(self.replay.reference);
        let mut key = format!(
            "Regret is the queries that a query's choices lost, and luck those that its throws saved,\nby {source}."
        );
        if self.detail.frames || self.replay.policies.len() > 1 {
            key += " A cost is the queries still to come after a choice.\n";
        } else {
            key += " Starred are the queries still to come after each coin, and each die for the face shown.\n";
        }
        if self.shows_own_costs {
            key += "The policy's own costs are in a unit of its own, and lower is better.\n";
        }
        key
    }

    fn write_disagreement(&mut self, out: &mut dyn Write, recordings: &[Recording], index: usize) -> io::Result<()> {
        let query = recordings[0].first + index as u64 + 1;
        writeln!(out, "{}", style(format_args!("They first disagree in query {}", grouped(query))).bold())?;
        for (policy, recording) in self.replay.policies.iter().zip(recordings) {
            let step = recording.steps[index];
            writeln!(out, "  {policy}: {}", reasoning(step))?;
            if let Some(own) = step.own {
                self.shows_own_costs = true;
                writeln!(out, "    its own costs: {}", choices(step.query, own))?;
            }
        }
        writeln!(out, "  The costs beside the names are by {}.\n", source(self.replay.reference))?;
        match query {
            1 => Ok(()),
            _ => writeln!(out, "{}", Boards(&[("Before that query", &recordings[0].maze_after(index))])),
        }
    }

    fn write_table(&mut self, out: &mut dyn Write, recordings: &[Recording], steps: Range<usize>) -> io::Result<()> {
        // With two policies, the table has no room for costs.
        let is_alone = recordings.len() == 1;
        let has_own_costs = is_alone && recordings[0].has_own_costs();
        self.shows_own_costs |= has_own_costs;
        let options = || Coin::ALL.map(Coin::name).into_iter().chain(Die::ALL.map(Die::name));
        let plays_randomly = |recording: &Recording| recording.steps.iter().any(|step| step.random_play.is_some());
        let has_random_play = Vec::from_iter(recordings.iter().map(plays_randomly));

        let mut columns = vec!["query".to_owned()];
        for (policy, &has_random_play) in self.replay.policies.iter().zip(&has_random_play) {
            columns.extend([policy.clone(), "effect".to_owned()]);
            if has_own_costs {
                columns.extend(options().map(str::to_owned));
            }
            columns.extend(["regret", "luck"].map(str::to_owned));
            if is_alone {
                columns.extend(options().map(|option| format!("{option}*")));
            }
            if has_random_play {
                columns.push("at random".to_owned());
            }
        }
        let mut table = TableStream::new(&mut *out, Format::Table, columns);
        let mut walks = Vec::from_iter(recordings.iter().map(|recording| Walk::to(recording, steps.start)));
        for index in steps {
            let mut row = vec![Field::Count(recordings[0].first + index as u64 + 1)];
            for (walk, &has_random_play) in walks.iter_mut().zip(&has_random_play) {
                let (step, effect) = walk.next().unzip();
                let assessment = step.map(|step| step.assessment);
                row.extend([step.map(|step| throws(step.query)).into(), effect.into()]);
                if has_own_costs {
                    row.extend(cost_fields(step.and_then(|step| step.own)));
                }
                row.push(number(assessment.map(|assessment| assessment.regret())));
                row.push(number(assessment.map(|assessment| assessment.luck)));
                if is_alone {
                    row.extend(cost_fields(assessment.map(|assessment| assessment.costs)));
                }
                if has_random_play {
                    row.push(step.and_then(|step| step.random_play).map(RandomPlay::name).into());
                }
            }
            table.push(row)?;
        }
        table.finish()?;
        writeln!(out)
    }

    fn write_frames(&mut self, out: &mut dyn Write, recordings: &[Recording], steps: Range<usize>) -> io::Result<()> {
        let policies = &self.replay.policies;
        let mut walks = Vec::from_iter(recordings.iter().map(|recording| Walk::to(recording, steps.start)));
        for query in steps.map(|index| recordings[0].first + index as u64 + 1) {
            writeln!(out, "{}", style(format_args!("Query {}", grouped(query))).bold())?;
            for (walk, policy) in walks.iter_mut().zip(policies) {
                let Some((step, effect)) = walk.next() else { continue };
                writeln!(out, "  {policy}: {}; rolls {}; effect: {effect}", reasoning(step), step.query.direction)?;
                let regret = figure(step.assessment.regret(), 2);
                let luck = signed(step.assessment.luck, 2);
                let own = step.own.map(|own| format!("; its own costs: {}", choices(step.query, own)));
                self.shows_own_costs |= own.is_some();
                writeln!(out, "    regret {regret}, luck {luck}{}", own.unwrap_or_default())?;
            }
            let boards = policies.iter().zip(&walks).map(|(policy, walk)| (policy.as_str(), &walk.maze));
            writeln!(out, "{}", Boards(&boards.collect::<Vec<_>>()))?;
        }
        Ok(())
    }
}

/// Goes through one policy's queries, and gives each with its effect in words.
struct Walk<'a> {
    maze: Maze,
    steps: std::slice::Iter<'a, Step>,
}

impl<'a> Walk<'a> {
    /// Starts just before the step with that index.
    fn to(recording: &'a Recording, index: usize) -> Self {
        Self { maze: recording.maze_after(index), steps: recording.steps.get(index..).unwrap_or_default().iter() }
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

/// A number with two decimals. One that rounds to 0 gets no minus sign.
fn number(amount: Option<f64>) -> Field {
    amount.map_or(Field::Empty, |amount| Field::Number(if amount.abs() < 0.005 { 0.0 } else { amount }, 2))
}

fn cost_fields(costs: Option<Costs>) -> impl Iterator<Item = Field> {
    (0..4).map(move |option| number(costs.map(|costs| costs.all()[option].into())))
}

/// Both choices, each with its cost beside that of the other option.
fn choices(Query { action, die, .. }: Query, costs: Costs) -> String {
    let against =
        |costs: [f32; 2], chosen: usize| format!("(cost {:.2} against {:.2})", costs[chosen], costs[1 - chosen]);
    let coin = action.coin();
    format!(
        "{coin} {} shows {action}, then {die} {}",
        against(costs.coins, coin as usize),
        against(costs.dice, die as usize)
    )
}

/// Describes a step's choices with the reference's costs, and says if the policy made them at random.
fn reasoning(step: Step) -> String {
    let chance = step.random_play.map(|play| format!("; {}, it picked {} at random", play.name(), play.extent()));
    choices(step.query, step.assessment.costs) + &chance.unwrap_or_default()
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

/// The lines of a drawn board: the last digit of each column's number, and then the numbered rows.
pub(in crate::report) fn draw(maze: &Maze) -> impl Iterator<Item = String> {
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
    use crate::base::outcome::Outcome;
    use crate::maze::{Action, Direction, Played};
    use crate::policy::{Account, Assessment, Opinion};

    type Game<'a> = &'a [(Action, Die, Direction)];

    /// The policy prices each option by its place in the protocol's order: 10, 11, 20, 21 and so on.
    fn step(&(action, die, direction): &(Action, Die, Direction)) -> Step {
        let opinion = Opinion::new(|action, die| (10 * (action as u8 + 1) + die as u8).into());
        let costs = Costs { coins: [5.0, 6.0], dice: [7.0, 8.0] };
        let assessment = Assessment { costs, regrets: [0.5, 0.25], luck: -2.0, outcomes: Default::default() };
        Step::new(Query { action, die, direction }, Some(opinion), assessment)
    }

    fn listing(games: &[Game]) -> String {
        let start: Maze = "4 .#.. .... .... .... 4 4 1 1".parse().unwrap();
        let record = |game: &Game| Recording { first: 0, start: start.clone(), steps: game.iter().map(step).collect() };
        let side = |recording: &Recording| Playthrough {
            played: Played { outcome: Outcome::Capped, actions: [recording.end() as u32, 0, 0, 0], luck: None },
            end: recording.maze_after(usize::MAX),
            account: Account::default(),
            turning_points: Default::default(),
            remarks: Vec::new(),
        };
        let policies = ["one", "other"][..games.len()].iter().map(|&name| name.to_owned()).collect();
        let replay = Replay { suite: "s".to_owned(), game: 0, size: 4, policies, reference: Reference::Optimal };
        let mut listing = Listing::new(replay, Detail { every_query: false, frames: false });
        let recordings = Vec::from_iter(games.iter().map(record));
        let mut text = Vec::new();
        listing.write_queries(&mut text, &recordings).unwrap();
        listing.write_end(&mut text, &Vec::from_iter(recordings.iter().map(side))).unwrap();
        console::strip_ansi_codes(&String::from_utf8(text).unwrap()).into()
    }

    const RAM: (Action, Die, Direction) = (Action::Ram, Die::Four, Direction::East);

    #[test]
    fn a_row_has_the_throws_the_effect_and_the_costs() {
        let text = listing(&[&[RAM, (Action::Remove, Die::Eight, Direction::East)]]);
        let rows = "\
query  one                   effect                    COIN1  COIN2  DICE1  DICE2  regret   luck  COIN1*  COIN2*  DICE1*  DICE2*
    1  COIN1 RAM    DICE1 E  to 1 3, block 1 2 to 1 4  15.00  35.00  20.00  21.00    0.75  -2.00    5.00    6.00    7.00    8.00
    2  COIN2 REMOVE DICE2 E  block off 1 4             15.00  35.00  40.00  41.00    0.75  -2.00    5.00    6.00    7.00    8.00";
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
  one: COIN1 (cost 5.00 against 6.00) shows SLIDE, then DICE1 (cost 7.00 against 8.00)
    its own costs: COIN1 (cost 15.00 against 35.00) shows SLIDE, then DICE1 (cost 10.00 against 11.00)
  other: COIN1 (cost 5.00 against 6.00) shows SLIDE, then DICE2 (cost 8.00 against 7.00)
    its own costs: COIN1 (cost 15.00 against 35.00) shows SLIDE, then DICE2 (cost 11.00 against 10.00)
  The costs beside the names are by the exact values.

Before that query
    1 2 3 4
  1 . . @ #";
        assert!(text.contains(expected), "{text}");
    }
}
