//! Exact distributions, as a table and as charts.

use super::chart::{Axis, Chart, Figure, Ink, Lines, Plot, Point, Scale, Series, Trace};
use crate::base::table::{Field, Table};
use crate::exact::Distribution;

/// Makes a table with a row for each named board and number of queries. A row gives the policy's chance of having won
/// by then, and the best chance that any policy has.
pub(crate) fn table(boards: &[(String, Distribution)]) -> Table {
    let mut table = Table::new(["board", "queries", "cdf", "best_cdf"]);
    for (name, Distribution { cdf, best_cdf, decimals }) in boards {
        for ((&chance, &best), queries) in cdf.iter().zip(best_cdf).zip(0u64..) {
            let [chance, best] = [chance, best].map(|chance| Field::Number(chance, *decimals));
            table.push(vec![name.as_str().into(), queries.into(), chance, best]);
        }
    }
    table
}

pub(crate) fn figure(board: &str, policy: &str, distribution: &Distribution) -> Figure {
    let series = |name: &str, ink, chances: &[f64]| Series {
        name: name.to_owned(),
        ink: Ink(ink),
        trace: Trace::Steps { before: chances[0] },
        points: chances.iter().zip(0..).map(|(&chance, queries)| Point::new(f64::from(queries), chance)).collect(),
    };
    let series = vec![
        series(policy, 0, &distribution.cdf),
        series("the most that any policy can get for that count", 1, &distribution.best_cdf),
    ];
    let x = Axis { whole: true, ..Axis::new("Queries", Scale::Linear).including(&[0.0, 1.0]) };
    let y = Axis { percent: true, ..Axis::new("Chance of having won by then", Scale::Linear).including(&[0.0]) };
    let title = "Exact distribution of queries".to_owned();
    let plot = Plot::Lines(Lines::new(x, y, series));
    Figure::new("exact", board, Chart { title, subtitle: board.to_owned(), plot })
}
