//! The picture of a map: what its colours, numbers and marks stand for.

use super::{FirstChoice, Habit, Mean, ValueMap};
use crate::base::text::{counted, grouped};
use crate::maze::{Cell, Coin, Die};
use crate::report::chart::{Chart, HeatMap, Mark, Plot, Symbol, Tile};
use crate::report::words::{figure, percent, signed};
use crate::stats::Estimate;

/// The cells of a larger board have no room for a number.
const LARGEST_NUMBERED: usize = 10;
/// The colours span at least this many times the reach of an interval, so that chance does not look like a pattern.
const NOISE_IN_A_RAMP: f64 = 6.0;

impl ValueMap {
    pub fn chart(&self) -> Chart {
        let (values, noise, source) = match self.exact_values() {
            Some(values) => (values, None, "Exact values.".to_owned()),
            None => {
                let (values, noise) = self.pooled_means();
                (values, noise, self.precision(noise))
            }
        };
        let mut sentences = [vec![source], self.cautions()].concat();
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
        let least_span = NOISE_IN_A_RAMP * noise.unwrap_or(0.0);
        let is_signed = self.policies.len() > 1;
        let map = HeatMap { size: self.maze.size(), tiles, label, is_signed, least_span, legend };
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

    /// The mean around each start, and how far the interval of a typical one reaches to either side.
    fn pooled_means(&self) -> (Vec<f64>, Option<f64>) {
        let mut values = Vec::new();
        let mut reaches = Vec::new();
        for centre in &self.starts {
            let is_near = |&start: &usize| self.starts[start].distance(*centre) <= self.pooling_radius();
            let means = Vec::from_iter((0..self.starts.len()).filter(is_near).map(|start| self.mean(start)));
            let weight = 1.0 / means.len() as f64;
            values.push(means.iter().map(|mean| mean.value * weight).sum());
            let estimates: Option<Vec<Estimate>> = means.iter().map(|mean| mean.estimate).collect();
            let interval = estimates.and_then(|terms| Estimate::sum(&terms).scaled(weight).interval(self.confidence));
            reaches.extend(interval.map(|interval| (interval.high - interval.low) / 2.0));
        }
        reaches.sort_by(f64::total_cmp);
        (values, reaches.get(reaches.len() / 2).copied())
    }

    /// Says which games stand behind a colour, and how sure it is.
    fn precision(&self, noise: Option<f64>) -> String {
        let pool = match 2 * self.pooling_radius() + 1 {
            1 => String::new(),
            side => format!(", pooled over {side}\u{a0}×\u{a0}{side} cells"),
        };
        let intervals = noise.map(|reach| {
            let reach = figure(reach, usize::from(reach < 10.0));
            format!(", with {} intervals of about ±\u{a0}{reach}", percent(self.confidence))
        });
        format!("Means of {} a cell{pool}{}.", counted(self.games, "game"), intervals.unwrap_or_default())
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
        let is_zero = value.abs() * 10f64.powi(decimals as i32) < 0.5;
        let digits =
            if self.policies.len() > 1 && !is_zero { signed(value, decimals) } else { figure(value, decimals) };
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
