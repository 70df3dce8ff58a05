//! The picture of a map: what its colours, numbers and marks stand for.

use super::{FirstChoice, Habit, Mean, ValueMap};
use crate::base::text::{counted, grouped};
use crate::maze::{Cell, Coin, Die};
use crate::report::chart::{Chart, HeatMap, Mark, Plot, Symbol, Tile};
use crate::report::words::{figure, percent, signed};

/// The cells of a larger board have no room for a number.
const LARGEST_NUMBERED: usize = 10;

impl ValueMap {
    pub fn chart(&self) -> Chart {
        let exact = self.exact_values();
        let radius = if exact.is_some() { 0 } else { self.pooling_radius() };
        let mut sentences = vec![if exact.is_some() { "Exact values.".to_owned() } else { self.precision(radius) }];
        sentences.extend(self.cautions());
        let values = exact.unwrap_or_else(|| self.pooled_means(radius));
        let tiles = Vec::from_iter(self.maze.board().cells().map(|cell| self.tile(cell, &values)));

        let policy = &self.policies[0].name;
        let board = &self.board;
        let (title, label) = if let Some(rival) = self.policies.get(1) {
            sentences.push(format!("Marks show the first choice of {policy}, where the two differ."));
            (
                format!("{policy} against {} on {board}", rival.name),
                format!("Queries of {policy} less those of {}", rival.name),
            )
        } else {
            sentences.push("Marks show the first choice.".to_owned());
            (format!("{policy} on {board}"), "Expected queries from the cell".to_owned())
        };
        let legend = self.legend(&tiles);
        let map = HeatMap { size: self.maze.size(), tiles, label, is_signed: self.policies.len() > 1, legend };
        Chart { title, subtitle: sentences.join(" "), plot: Plot::HeatMap(map) }
    }

    /// What is drawn for each start, if the solver knows it all and it is finite.
    fn exact_values(&self) -> Option<Vec<f64>> {
        let at = |start: usize| {
            let rival = self.policies.get(1).map_or(Some(0.0), |rival| rival.cells[start].exact);
            Some(self.policies[0].cells[start].exact? - rival?).filter(|value| value.is_finite())
        };
        (0..self.starts.len()).map(at).collect()
    }

    fn mean(&self, start: usize) -> Mean {
        self.differences.get(start).copied().unwrap_or(self.policies[0].cells[start].mean)
    }

    /// How far around a cell its colour reaches. The means of few games are so noisy that they would hide the trend.
    fn pooling_radius(&self) -> usize {
        match self.games {
            _ if self.maze.size() <= LARGEST_NUMBERED => 0,
            ..50 => 2,
            50..200 => 1,
            _ => 0,
        }
    }

    fn pooled_means(&self, radius: usize) -> Vec<f64> {
        let around = |&centre: &Cell| {
            let near = (0..self.starts.len()).filter(|&start| self.starts[start].distance(centre) <= radius);
            near.clone().map(|start| self.mean(start).value).sum::<f64>() / near.count() as f64
        };
        self.starts.iter().map(around).collect()
    }

    /// Says how many games stand behind a colour, and how sure a cell's own mean is.
    fn precision(&self, radius: usize) -> String {
        let games = counted(self.games, "game");
        if radius > 0 {
            return format!(
                "{games} from each cell; a colour is the mean of the {0} × {0} cells around.",
                2 * radius + 1
            );
        }
        let intervals = (0..self.starts.len()).filter_map(|start| self.mean(start).interval);
        let mut reaches = Vec::from_iter(intervals.map(|interval| (interval.high - interval.low) / 2.0));
        reaches.sort_by(f64::total_cmp);
        match reaches.get(reaches.len() / 2) {
            Some(&reach) => {
                let reach = figure(reach, usize::from(reach < 10.0));
                format!("Means of {games} a cell, with {} intervals of about ±\u{a0}{reach}.", percent(self.confidence))
            }
            None => format!("Means of {games} a cell."),
        }
    }

    fn tile(&self, cell: Cell, values: &[f64]) -> Tile {
        let Some(start) = self.start_at(cell) else {
            return if cell == self.maze.finish() { Tile::Finish } else { Tile::Block };
        };
        let choice = self.policies[0].cells[start].first_choice;
        let is_shared = self.policies.get(1).is_some_and(|rival| rival.cells[start].first_choice == choice);
        let value = values[start];
        let text = if self.maze.size() <= LARGEST_NUMBERED { self.number(start, values) } else { String::new() };
        Tile::Shaded { value, text, mark: if is_shared { None } else { mark(choice) } }
    }

    fn number(&self, start: usize, values: &[f64]) -> String {
        let value = values[start];
        let has_room = |value: &f64| value.abs() < if self.maze.size() <= 7 { 100.0 } else { 10.0 };
        let decimals = usize::from(values.iter().all(has_room));
        let digits = if self.policies.len() > 1 { signed(value, decimals) } else { figure(value, decimals) };
        let has_unwon = self.policies.iter().any(|policy| policy.cells[start].unwon() > 0);
        if has_unwon { format!("{digits}*") } else { digits }
    }

    /// Lists only the rarer marks that the board has.
    fn legend(&self, tiles: &[Tile]) -> Vec<(Option<Tile>, String)> {
        let sample = |is_filled, symbols| Some(Tile::Sample(Mark { is_filled, symbols }));
        let marks = Vec::from_iter(tiles.iter().filter_map(Tile::mark));
        let mut legend = vec![(Some(Tile::Finish), "finish"), (Some(Tile::Block), "block")];
        if !marks.is_empty() {
            legend.extend([
                (sample(true, [Symbol::Diamond; 2]), "move with DICE1"),
                (sample(false, [Symbol::Diamond; 2]), "edit with DICE1"),
                (sample(true, [Symbol::Square; 2]), "move with DICE2"),
                (sample(false, [Symbol::Square; 2]), "edit with DICE2"),
            ]);
        }
        if marks.iter().any(|mark| mark.symbols[0] != mark.symbols[1]) {
            legend.push((None, "Of two marks, the left is for SLIDE or PLACE, and the right for RAM or REMOVE."));
        }
        if marks.iter().any(|mark| mark.symbols.contains(&Symbol::Disc)) {
            legend.push((None, "A mark is round where the die varies."));
        }
        if self.policies[0].cells.iter().any(|cell| cell.first_choice.coin == Habit::Varies) {
            legend.push((None, "There is no mark where the coin varies."));
        }
        let mut legend = Vec::from_iter(legend.into_iter().map(|(tile, words)| (tile, words.to_owned())));
        if self.maze.size() <= LARGEST_NUMBERED && !self.cautions().is_empty() {
            legend.push((None, format!("* Some games from here count as {}.", grouped(self.max_queries))));
        }
        legend
    }
}

fn mark(FirstChoice { coin, dice }: FirstChoice) -> Option<Mark> {
    let Habit::Usually(coin) = coin else { return None };
    let symbol = |die| match die {
        Habit::Usually(Die::Four) => Symbol::Diamond,
        Habit::Usually(Die::Eight) => Symbol::Square,
        Habit::Varies | Habit::Unseen => Symbol::Disc,
    };
    Some(Mark { is_filled: coin == Coin::Move, symbols: dice.map(symbol) })
}
