//! The whole distribution of simulated queries against the exact one.

use super::Check;
use crate::base::text::grouped;
use crate::report::chart::{Axis, Chart, Figure, Ink, Lines, Plot, Point, Scale, Series, Trace};
use crate::stats::Band;

/// The confidence of each case's band. It is about as strict as four standard errors are for a mean.
const CONFIDENCE: f64 = 0.9999;
const DOTS: usize = 16;

/// The exact and the simulated distribution of one policy's queries on some boards.
pub(super) struct Fit {
    /// What tells it from the other cases of its policy and size.
    suite: String,
    games: usize,
    /// By the number of queries, from 0.
    counts: Vec<Count>,
}

/// The share of games won within some number of queries.
#[derive(Clone, Copy)]
struct Count {
    exact: f64,
    simulated: f64,
    /// From `exact` to the edge of the band, on the side of `simulated`.
    tolerance: f64,
}

impl Count {
    /// The simulated share minus the exact one, scaled so that the band runs from −1 to 1.
    fn deviation(self) -> f64 {
        if self.simulated == self.exact { 0.0 } else { (self.simulated - self.exact) / self.tolerance }
    }
}

impl Fit {
    /// The games take the boards in turn, whose `cdfs` have one length. A game that was not won has infinite queries.
    pub fn new(suite: String, cdfs: &[Vec<f64>], queries: &[f64]) -> Self {
        let games = queries.len();
        let mut wins = vec![0; cdfs[0].len()];
        for &queries in queries {
            if let Some(wins) = wins.get_mut(queries as usize) {
                *wins += 1;
            }
        }
        let band = Band::new(games, wins.len(), CONFIDENCE);
        let mut won = 0;
        let count = |(queries, wins): (usize, usize)| {
            won += wins;
            let of_board = |(board, cdf): (usize, &Vec<f64>)| {
                games.saturating_sub(board).div_ceil(cdfs.len()) as f64 * cdf[queries]
            };
            let exact = (cdfs.iter().enumerate().map(of_board).sum::<f64>() / games as f64).clamp(0.0, 1.0);
            let simulated = won as f64 / games as f64;
            let band = band.around(exact);
            let (below, above) = (exact - band.low, band.high - exact);
            // No share can leave the band where that reaches 0 or 1, so being there is no near miss.
            let tolerance = if simulated < exact && band.low > 0.0 {
                below
            } else if simulated >= exact && band.high < 1.0 {
                above
            } else {
                below.max(above)
            };
            Count { exact, simulated, tolerance }
        };
        Self { suite, games, counts: wins.into_iter().enumerate().map(count).collect() }
    }

    /// Shows the count that comes nearest to leaving the band, or leaves it furthest.
    pub fn check(&self, policy: &str) -> Check {
        let deviation = |(_, count): &(usize, &Count)| count.deviation().abs();
        let worst = self.counts.iter().enumerate().max_by(|a, b| deviation(a).total_cmp(&deviation(b)));
        let (queries, count) = worst.expect("the counts start at 0");
        let case = format!("{policy} {}: all counts, worst at {queries}", self.suite);
        Check::shares(case, ["distribution", "simulation"], [count.exact, count.simulated], count.tolerance)
    }

    fn points(&self, y: impl Fn(Count) -> f64) -> Vec<Point> {
        self.counts.iter().zip(0..).skip(1).map(|(&count, queries)| Point::new(f64::from(queries), y(count))).collect()
    }
}

/// For the cases of one policy and size: both distributions, and their difference within the band.
pub(super) fn figures(policy: &str, fits: &[Fit]) -> [Figure; 2] {
    let last = (fits[0].counts.len() - 1) as f64;
    let games = grouped(fits[0].games as u64);
    let series = |name: &str, ink, trace, points| Series { name: name.to_owned(), ink: Ink(ink), trace, points };
    // Evenly spread on the log axis.
    let dotted = Vec::from_iter((0..=DOTS).map(|dot| last.powf(dot as f64 / DOTS as f64).round()));
    let (mut both, mut deviations) = (Vec::new(), Vec::new());
    for (ink, fit) in fits.iter().enumerate() {
        let dots = fit.points(|count| count.simulated).into_iter().filter(|point| dotted.contains(&point.x)).collect();
        both.push(series("", ink, Trace::Guide, fit.points(|count| count.exact)));
        both.push(series(&fit.suite, ink, Trace::Dots, dots));
        deviations.push(series(&fit.suite, ink, Trace::Joined, fit.points(|count| count.deviation().clamp(-3.0, 3.0))));
    }
    deviations.extend([-1.0, 1.0].map(|y| series("", 0, Trace::Guide, vec![Point::new(1.0, y), Point::new(last, y)])));
    let figure = |kind, title: &str, subtitle: String, y: Axis, series| {
        let x = Axis { whole: true, ..Axis::new("Queries", Scale::Log) };
        let y = Axis { percent: true, ..y };
        let chart =
            Chart { title: format!("{title}: {policy}"), subtitle, plot: Plot::Lines(Lines::new(x, y, series)) };
        Figure { variant: policy.to_owned(), ..Figure::new(kind, "", chart) }
    };
    [
        figure(
            "distribution",
            "Exact and simulated distributions",
            format!("Lines are exact. Markers are of {games} games each."),
            Axis::new("Share of games won by then", Scale::Linear).including(&[0.0, 1.0]),
            both,
        ),
        figure(
            "band",
            "Simulation within the band",
            format!("Fair games keep a whole line between −100% and 100%, with {}% confidence.", CONFIDENCE * 100.0),
            Axis::new("Simulated less exact, over the band's reach", Scale::Linear).including(&[-1.2, 1.2]),
            deviations,
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn winning_every_game_is_no_near_miss_where_that_is_likely_and_a_miss_where_it_is_not() {
        let deviation = |chance: f64| Fit::new(String::new(), &[vec![0.0, chance]], &[1.0; 1000]).counts[1].deviation();
        assert!(deviation(0.9999) < 0.1 && deviation(0.9) > 1.0);
    }
}
