//! Why one option of a choice is better than the other: all that each can lead to, and the outcome that matters most.
//!
//! `reason.js` does the same for the viewer, since a page has no room for the words of every query. Both count in whole
//! numbers, so that they agree to the letter.

use std::cmp::Reverse;

use super::spoken;
use crate::maze::{Action, Coin, Die, Direction, Effect, Maze};
use crate::policy::Outcomes;
use crate::policy::situation::Choice;
use crate::report::words::figure;

/// Every chance of a query is a whole number of sixteenths.
const CERTAIN: i64 = 16;

/// Both options of a choice, and what tells them apart.
pub(in crate::report) struct Reason {
    /// The worse option, and then the better one.
    pub(super) prospects: [Prospect; 2],
    /// The words of the outcome that adds most to the gap between them.
    pub(super) decisive: Option<String>,
    pub sentence: String,
}

/// All that one option can lead to.
pub(super) struct Prospect {
    pub option: Choice,
    /// Each action that can come of it, with the die that is rolled then. After a coin that is the better die.
    pub rolls: Vec<(Action, Die)>,
    /// The best comes first.
    pub outcomes: Vec<Outcome>,
}

/// The throws that have one and the same effect.
pub(super) struct Outcome {
    /// What happens, as in `places a block at (2, 3)`.
    pub words: String,
    pub effect: Effect,
    /// In sixteenths.
    pub chance: i64,
    /// The chance times the queries to come, in hundredths of a query.
    weight: i64,
}

/// The queries to come after each throw, in hundredths of a query.
pub(super) fn in_hundredths(outcomes: &Outcomes) -> [[i64; 8]; 4] {
    outcomes.map(|values| values.map(|queries| i64::from((f64::from(queries) * 100.0).round() as i32)))
}

impl Reason {
    /// Explains why the other option is better than this `worse` one.
    pub fn new(maze: &Maze, outcomes: &Outcomes, worse: Choice) -> Self {
        let values = in_hundredths(outcomes);
        let prospects = [worse, worse.other()].map(|option| Prospect::new(maze, &values, option));
        let [worse, better] = &prospects;
        // An outcome adds to the gap by how much likelier it is under one option, times how far it lies from the mean
        // of both options. Scaled by twice `CERTAIN`, that is a whole number.
        let part_of_gap = |outcome: &Outcome| {
            let [(chance, weight), (other_chance, other_weight)] = [worse, better].map(|it| it.find(&outcome.words));
            2 * CERTAIN * (weight - other_weight) - (chance - other_chance) * (worse.weight() + better.weight())
        };
        let differs = |outcome: &&Outcome| worse.find(&outcome.words).0 != better.find(&outcome.words).0;
        let candidates = better.outcomes.iter().chain(&worse.outcomes).filter(differs);
        let Some(decisive) = candidates.min_by_key(|outcome| Reverse(part_of_gap(outcome))) else {
            return Self { sentence: "Both lead to the same outcomes.".to_owned(), decisive: None, prospects };
        };
        let is_most_of_gap = part_of_gap(decisive) >= CERTAIN * (worse.weight() - better.weight());
        // In any direction, one of the two edits changes nothing.
        let idle =
            if maze.effect(Action::Place, Direction::North).changes_blocks() { Action::Remove } else { Action::Place };
        let now = values[idle as usize][Direction::North as usize];
        let sentence = sentence(maze, now, &prospects, decisive, is_most_of_gap);
        Self { sentence, decisive: Some(decisive.words.clone()), prospects }
    }
}

/// Says which option has the decisive outcome more often, and what that outcome does to the queries to come, which are
/// `now` before it. If it makes up less than half of the gap, the outcomes of its kind are first named together.
fn sentence(
    maze: &Maze,
    now: i64,
    [worse, better]: &[Prospect; 2],
    decisive: &Outcome,
    is_most_of_gap: bool,
) -> String {
    let words = &decisive.words;
    let is_good = better.find(words).0 > worse.find(words).0;
    let (subject, other, verdict) = if is_good { (better, worse, "better") } else { (worse, better, "worse") };
    let compare = |deed: &str, [chance, other_chance]: [i64; 2]| match other_chance {
        0 => format!("{} it {deed}, and {} never does", how_often(chance), other.option.name()),
        _ => {
            format!("{} it {deed}, against {} for {}", how_often(chance), how_often(other_chance), other.option.name())
        }
    };
    let is_of_kind = |outcome: &&Outcome| if is_good { outcome.hundredths() < now } else { outcome.hundredths() > now };
    let of_kind = [subject, other].map(|it| it.outcomes.iter().filter(is_of_kind).map(|outcome| outcome.chance).sum());
    let chances = [subject, other].map(|prospect| prospect.find(words).0);
    let claim = if is_most_of_gap {
        format!(": {}", compare(words, chances))
    } else if is_of_kind(&decisive) && of_kind[0] > chances[0].max(of_kind[1]) {
        let together = compare(&format!("makes the position {verdict}"), of_kind);
        format!(": {together}. Above all, {} it {words}", how_often(chances[0]))
    } else {
        format!(" in several ways. Above all, {}", compare(words, chances))
    };
    format!("{} is {verdict}{claim}.{}", subject.option.name(), consequence(maze, now, decisive))
}

/// A sentence on what an outcome does to the prospects. A win, or no change, needs none.
fn consequence(maze: &Maze, now: i64, outcome: &Outcome) -> String {
    let mut after = maze.clone();
    after.apply(outcome.effect);
    if after.is_won() || outcome.hundredths() == now {
        return String::new();
    }
    let helps = outcome.hundredths() < now;
    let outlook = match (helps, can_win(maze), can_win(&after)) {
        (true, false, true) => ", and one move can then win",
        (false, true, false) => ", and no single move can then win",
        (true, ..) if after.distance() < maze.distance() => ", with the piece nearer to the finish",
        (false, ..) if after.distance() > maze.distance() => ", with the piece further from the finish",
        _ => "",
    };
    let [from, to] = [now, outcome.hundredths()].map(queries_in_words);
    format!(" That {} the queries to come from {from} to {to}{outlook}.", if helps { "lowers" } else { "raises" })
}

pub(super) fn queries_in_words(hundredths: i64) -> String {
    figure(hundredths as f64 / 100.0, 2)
}

impl Prospect {
    fn new(maze: &Maze, values: &[[i64; 8]; 4], option: Choice) -> Self {
        let best_die = |action: Action| {
            let (straight, diagonal) = values[action as usize].split_at(4);
            if straight.iter().sum::<i64>() < diagonal.iter().sum() { Die::Four } else { Die::Eight }
        };
        let rolls = match option {
            Choice::Coin(coin) => coin.faces().iter().map(|&action| (action, best_die(action))).collect(),
            Choice::Die(action, die) => vec![(action, die)],
        };
        let mut outcomes: Vec<Outcome> = Vec::new();
        for &(action, die) in &rolls {
            let chance = CERTAIN / (rolls.len() * die.faces().len()) as i64;
            for &direction in die.faces() {
                let effect = maze.effect(action, direction);
                let words = describe(maze, effect);
                let place = outcomes.iter().position(|known| known.words == words).unwrap_or(outcomes.len());
                if place == outcomes.len() {
                    outcomes.push(Outcome { words, effect, chance: 0, weight: 0 });
                }
                outcomes[place].chance += chance;
                outcomes[place].weight += chance * values[action as usize][direction as usize];
            }
        }
        outcomes.sort_by_key(Outcome::hundredths);
        Self { option, rolls, outcomes }
    }

    fn weight(&self) -> i64 {
        self.outcomes.iter().map(|outcome| outcome.weight).sum()
    }

    /// The chance and the weight of the outcome with these words. Both are 0 if it cannot happen.
    fn find(&self, words: &str) -> (i64, i64) {
        let found = self.outcomes.iter().find(|outcome| outcome.words == words);
        found.map_or((0, 0), |outcome| (outcome.chance, outcome.weight))
    }
}

impl Outcome {
    pub fn hundredths(&self) -> i64 {
        self.weight.div_euclid(self.chance)
    }
}

fn describe(maze: &Maze, Effect { piece, emptied, filled }: Effect) -> String {
    match (emptied, filled) {
        _ if piece == maze.finish() => "wins".to_owned(),
        (Some(_), Some(_)) => format!("rams its way to {}", spoken(piece)),
        (Some(cell), None) => format!("removes the block at {}", spoken(cell)),
        (None, Some(cell)) => format!("places a block at {}", spoken(cell)),
        (None, None) if piece == maze.piece() => "changes nothing".to_owned(),
        (None, None) => format!("moves to {}", spoken(piece)),
    }
}

fn can_win(maze: &Maze) -> bool {
    let wins =
        |action| Direction::ALL.into_iter().any(|direction| maze.destination(action, direction) == maze.finish());
    Coin::Move.faces().iter().copied().any(wins)
}

/// A chance in sixteenths, as a fraction in its lowest terms.
pub(super) fn fraction(chance: i64) -> (i64, i64) {
    let halvings = chance.trailing_zeros();
    (chance >> halvings, CERTAIN >> halvings)
}

fn how_often(chance: i64) -> String {
    match fraction(chance) {
        (_, 1) => "every time".to_owned(),
        (1, whole) => format!("1 time in {whole}"),
        (part, whole) => format!("{part} times in {whole}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The piece is in the top left corner of an empty board. A win leaves 0 queries, and any other throw `value`.
    fn reason(finish: &str, worse: Choice, value: impl Fn(Action, Direction) -> f32) -> Reason {
        let maze: Maze = format!("3 ... ... ... {finish} 1 1").parse().unwrap();
        let wins = |action, direction| maze.destination(action, direction) == maze.finish();
        let value = |action, direction| if wins(action, direction) { 0.0 } else { value(action, direction) };
        Reason::new(&maze, &Action::ALL.map(|action| Direction::ALL.map(|way| value(action, way))), worse)
    }

    #[test]
    fn a_likelier_win_is_the_reason() {
        let die = reason("1 3", Choice::Die(Action::Slide, Die::Eight), |_, _| 8.0);
        assert_eq!(die.sentence, "DICE1 is better: 1 time in 4 it wins, against 1 time in 8 for DICE2.");
        let rows = die.prospects[0].outcomes.iter().map(|it| (it.words.replace('\u{a0}', " "), it.chance));
        let expected = [("wins", 2), ("changes nothing", 10), ("moves to (3, 1)", 2), ("moves to (3, 3)", 2)];
        assert_eq!(Vec::from_iter(rows), expected.map(|(words, chance)| (words.to_owned(), chance)));

        let coin = reason("1 3", Choice::Coin(Coin::Edit), |_, _| 8.0);
        assert_eq!(coin.sentence, "COIN1 is better: 1 time in 4 it wins, and COIN2 never does.");
    }

    #[test]
    fn a_risk_is_the_reason_where_the_worse_option_runs_it() {
        let value = |_, direction| if direction == Direction::SouthEast { 30.0 } else { 20.0 };
        assert_eq!(
            reason("2 2", Choice::Die(Action::Place, Die::Eight), value).sentence,
            "DICE2 is worse: 1 time in 8 it places a block at (2,\u{a0}2), and DICE1 never does. That raises the \
             queries to come from 20.00 to 30.00."
        );
    }

    #[test]
    fn outcomes_that_each_matter_little_are_named_together() {
        let value = |action: Action, direction| match (action.coin(), direction) {
            (Coin::Edit, Direction::East | Direction::South | Direction::SouthEast) if action == Action::Place => 17.0,
            _ => 20.0,
        };
        let sentence = reason("2 3", Choice::Coin(Coin::Move), value).sentence;
        let expected =
            "COIN2 is better: 1 time in 4 it makes the position better, and COIN1 never does. Above all, 1 time";
        assert!(sentence.starts_with(expected), "{sentence}");
    }
}
