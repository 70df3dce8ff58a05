//! Quantiles with their intervals, and the mean of the games beyond each.

use crate::stats::Side;

const PERCENTS: [u64; 3] = [50, 90, 99];

/// A row of `quantiles.csv`. A count that falls among unwon games is unknown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quantile {
    pub level: f64,
    pub queries: Option<u64>,
    /// An end is also unknown where the sample is too small to bound the quantile.
    pub interval: [Option<u64>; 2],
    /// The mean score of the worst 1 − `level` of the games.
    pub tail_mean: f64,
}

impl Quantile {
    pub fn all(side: Side, confidence: f64) -> [Self; PERCENTS.len()] {
        let wins = side.maze_tally().policy(side.slot).wins();
        let games = side.tally.games();
        PERCENTS.map(|percent| {
            let level = percent as f64 / 100.0;
            let queries = wins.quantile(percent, games);
            let ranks = side
                .share_within(queries.unwrap_or(side.maze_tally().design().max_queries))
                .ranks_around_quantile(level, confidence);
            let at_rank = |rank: u64| wins.cumulative().find(|&(_, so_far)| so_far >= rank).map(|(queries, _)| queries);
            Self { level, queries, interval: ranks.map(|rank| at_rank(rank?)), tail_mean: tail_mean(side, percent) }
        })
    }
}

/// The mean score of the games beyond a percentile. Games are counted in hundredths, since the tail may hold only a
/// part of the game at its edge.
fn tail_mean(side: Side, percent: u64) -> f64 {
    let tail = u128::from(side.tally.games()) * u128::from(100 - percent);
    let unwon = (side.maze_tally().design().max_queries, side.unwon());
    let mut left = tail;
    let mut total = 0;
    for (score, games) in [unwon].into_iter().chain(side.maze_tally().policy(side.slot).wins().iter().rev()) {
        let taken = left.min(100 * u128::from(games));
        left -= taken;
        total += taken * u128::from(score);
    }
    total as f64 / tail as f64
}
