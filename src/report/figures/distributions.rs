//! Charts of how the queries of won games are spread. Shares are of all games, so unwon ones show as what is missing.

use crate::base::text::counted;
use crate::report::Standings;
use crate::report::chart::{
    Axis, Bin, Figure, HistogramRow, Histograms, Ink, Lines, Plot, Point, Scale, Series, Trace,
};
use crate::stats::{Histogram, Summary};

const NO_WINS: &str = "No game was won";

impl Standings<'_> {
    fn wins(&self, summary: &Summary) -> &Histogram {
        self.maze_tally(summary).wins()
    }

    /// The queries of the shortest and the longest win of the charted policies.
    fn shortest_and_longest(&self) -> Option<[u64; 2]> {
        let shortest = self.charted().filter_map(|summary| self.wins(summary).min()).min()?;
        Some([shortest, self.charted().filter_map(|summary| self.wins(summary).max()).max()?])
    }

    fn queries_axis(&self, label: &str) -> Axis {
        let axis = match self.shortest_and_longest() {
            Some([shortest, longest]) if longest > 40.max(8 * shortest) => Axis::new(label, Scale::Log),
            Some([_, longest]) => Axis::new(label, Scale::Linear).including(&[0.0, longest as f64 + 1.0]),
            None => Axis::new(label, Scale::Linear).including(&[0.0, self.run.plan.max_queries as f64]),
        };
        Axis { whole: true, ..axis }
    }

    /// A stepped line for each policy. `level` gives its height from the number of games won so far, and of all its games.
    fn steps(&self, y: Axis, level: impl Fn(u64, u64) -> f64) -> Plot {
        let series = |summary: &Summary| {
            let level = |won: u64| level(won, summary.games);
            let mut points: Vec<Point> = Vec::new();
            for (queries, won) in self.wins(summary).cumulative() {
                // Steps too close to tell apart become one, so that a long tail takes little memory.
                match points.last_mut() {
                    Some(last) if (queries as f64) < 1.001 * last.x => last.y = level(won),
                    _ => points.push(Point::new(queries as f64, level(won))),
                }
            }
            let name = self.name_of(summary).to_owned();
            Series { name, ink: Ink(summary.policy.0), trace: Trace::Steps { before: level(0) }, points }
        };
        let notice = if self.shortest_and_longest().is_some() { "" } else { NO_WINS }.to_owned();
        let series = self.charted().map(series).collect();
        Plot::Lines(Lines { x: self.queries_axis("Queries"), y, series, notice })
    }
}

pub(super) fn cdf(suite: &Standings) -> Figure {
    let y = Axis { percent: true, ..Axis::new("Share of games won by then", Scale::Linear).including(&[0.0, 1.0]) };
    suite.figure("cdf", "Cumulative distribution", &[], suite.steps(y, |won, games| won as f64 / games as f64))
}

pub(super) fn tail(suite: &Standings) -> Figure {
    let y = Axis::new("Share of games not yet won", Scale::Log).including(&[0.1, 1.0]);
    let y = Axis { percent: true, ..y };
    suite.figure("tail", "Tail of long games", &[], suite.steps(y, |won, games| (games - won) as f64 / games as f64))
}

pub(super) fn histogram(suite: &Standings) -> Figure {
    let games = suite.results.tally.games();
    let mut x = suite.queries_axis("Queries to win");
    let extremes = suite.shortest_and_longest().unwrap_or_default();
    if extremes[0] == 0 {
        x.scale = Scale::Linear;
    }
    // The number of bins follows Rice's rule.
    let bins = (2.0 * (games as f64).cbrt()).clamp(12.0, 48.0);
    let binning = if x.scale == Scale::Log { Binning::log(extremes, bins) } else { Binning::linear(extremes, bins) };
    let row = |summary: &Summary| HistogramRow {
        name: suite.name_of(summary).to_owned(),
        ink: Ink(summary.policy.0),
        bins: binning.fill(suite.wins(summary), summary.games),
        note: match summary.capped + summary.failed {
            0 => String::new(),
            unwon if unwon == summary.games => NO_WINS.to_lowercase(),
            unwon => format!("{} not won", counted(unwon, "game")),
        },
    };
    let y_label = match binning.width {
        None => "Share of games per doubling".to_owned(),
        Some(1) => "Share of games".to_owned(),
        Some(width) => format!("Share of games per {} queries", crate::base::text::grouped(width)),
    };
    let plot = Plot::Histograms(Histograms { x, y_label, rows: suite.charted().map(row).collect() });
    suite.figure("histogram", "Histogram of queries", &[], plot)
}

/// Bins that each hold whole counts, so that none is taller merely for catching one count more.
struct Binning {
    /// The first count of each bin, and the count after the last.
    edges: Vec<u64>,
    /// The width of every bin. There is none on a log scale, where the bins widen.
    width: Option<u64>,
}

impl Binning {
    fn linear([shortest, longest]: [u64; 2], bins: f64) -> Self {
        let width = ((longest + 1) as f64 / bins.max(41.0)).ceil() as u64;
        Self { edges: (shortest / width..=longest / width + 1).map(|bin| bin * width).collect(), width: Some(width) }
    }

    fn log([shortest, longest]: [u64; 2], bins: f64) -> Self {
        let growth = (longest as f64 / shortest as f64).powf(1.0 / bins);
        let next = |&edge: &u64| (edge <= longest).then(|| ((edge as f64 * growth).round() as u64).max(edge + 1));
        Self { edges: std::iter::successors(Some(shortest), next).collect(), width: None }
    }

    fn fill(&self, wins: &Histogram, games: u64) -> Vec<Bin> {
        let mut wins = wins.iter().peekable();
        let mut bin = |edges: &[u64]| {
            let held: u64 =
                std::iter::from_fn(|| wins.next_if(|&(queries, _)| queries < edges[1])).map(|(_, won)| won).sum();
            let (from, to) = (edges[0] as f64 - 0.5, edges[1] as f64 - 0.5);
            let doublings = if self.width.is_some() { 1.0 } else { (to / from).log2() };
            Bin { from, to, share: held as f64 / games as f64 / doublings }
        };
        self.edges.windows(2).map(&mut bin).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_of_a_histogram_is_the_share_of_games_won() {
        let mut wins = Histogram::default();
        for (queries, games) in [(1, 5), (2, 10), (77, 20), (5000, 5)] {
            wins.add(queries, games);
        }
        let linear: f64 = Binning::linear([1, 5000], 20.0).fill(&wins, 50).iter().map(|bin| bin.share).sum();
        let bins = Binning::log([1, 5000], 20.0).fill(&wins, 50);
        let log: f64 = bins.iter().map(|bin| bin.share * (bin.to / bin.from).log2()).sum();
        assert!((linear - 0.8).abs() < 1e-12 && (log - 0.8).abs() < 1e-12, "{linear} {log}");
    }
}
