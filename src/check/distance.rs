//! How far each policy is from perfect play.
//!
//! The solved table prices every choice against the best one. A policy's *regret*, the sum of those prices over a
//! game, has as its mean the queries that it takes beyond the optimum, and next to none of the dice's noise.

use std::collections::BTreeMap;

use super::Check;
use super::evidence::{Evidence, SEED};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::table::{Field, Table};
use crate::exact::{Play, Solved};
use crate::maze::{Board, Boards, Cell, Maze};
use crate::maze_task::SinglePolicy;
use crate::policy::{Account, Kind, Meter};
use crate::report::chart::{Axis, Chart, Figure, Ink, IntervalRow, Intervals, Plot, Scale};
use crate::stats::Estimate;

const GAMES: u64 = 2000;
const MAX_QUERIES: u64 = 3000;
/// The allowance for rounding, since prices are `f32`. It matters when a policy circles among states of equal value,
/// because the games then have no other noise.
const ROUNDING_PER_QUERY: f64 = 1e-5;
const CONFIDENCE: f64 = 0.95;

/// The tables of one size, by finish.
pub(super) struct Optimum(BTreeMap<Cell, Solved>);

impl Optimum {
    pub fn solve(play: Play, size: usize, control: Control) -> Result<Self> {
        let tables = Board::full(size).cells().map(|finish| Ok((finish, Solved::new(play, size, finish, control)?)));
        tables.collect::<Result<_>>().map(Self)
    }
}

pub(super) struct Distance {
    policy: String,
    ink: Ink,
    size: usize,
    capped: u64,
    optimum: f64,
    regret: Estimate,
    /// The mean queries. A capped game adds the queries that perfect play would still need.
    simulated: f64,
    /// The mean of a game's queries minus its optimum and its regret.
    error: Estimate,
}

/// Plays a kind with its defaults, unless it refuses the boards.
pub(super) fn measure(
    kind: &Kind,
    ink: Ink,
    boards: &Boards,
    optimum: &Optimum,
    control: Control,
) -> Result<Option<Distance>> {
    let factory = kind.build(&kind.defaults())?;
    if factory.admit(boards).is_err() {
        return Ok(None);
    }
    let policy = SinglePolicy {
        name: &kind.name,
        factory,
        boards: boards.clone(),
        seed: SEED,
        games: GAMES,
        max_queries: MAX_QUERIES,
    };
    let accounts = policy.watch(control, |player, deal, limits| {
        let solved = &optimum.0[&deal.maze.finish()];
        let mut meter = Meter::new(|maze: &Maze, _| solved.outcomes(maze), &deal.maze, |_, _, _, _| {});
        let played = player.play(deal, limits, Some(&mut meter))?;
        // The table's own value has more digits than the costs.
        Ok((Account { expected: solved.value(&deal.maze), ..meter.account }, played.outcome))
    })?;
    let mean = |figure: fn(&Account) -> f64| Estimate::mean_of(accounts.iter().map(|game| figure(&game.0)));
    Ok(Some(Distance {
        policy: kind.name.clone(),
        ink,
        size: boards.sizes()[0],
        capped: accounts.iter().filter(|game| game.1 != Outcome::Won).count() as u64,
        optimum: mean(|game| game.expected).value,
        regret: mean(|game| game.regret),
        simulated: mean(|game| game.queries as f64 + game.left).value,
        error: mean(|game| game.queries as f64 + game.left - game.expected - game.regret),
    }))
}

impl Distance {
    fn check(&self) -> Check {
        let Self { policy, size, .. } = self;
        let remark = if self.capped > 0 { format!(" for {MAX_QUERIES} queries, then optimal") } else { String::new() };
        let case = format!("{policy}{remark}, {size} × {size} scattered");
        let expected = self.optimum + self.regret.value;
        let rounding = (ROUNDING_PER_QUERY * self.simulated).powi(2);
        let noise = Estimate { variance: self.error.variance.map(|chance| chance + rounding), ..self.error };
        Check::near(case, ["optimum plus regret", "simulation"], [expected, self.simulated], noise)
    }

    fn fields(&self) -> Vec<Field> {
        let regret = self.regret.value;
        let interval = self.regret.interval(CONFIDENCE);
        let [low, high] = interval.map_or([f64::NAN; 2], |interval| [interval.low, interval.high]);
        let counts = [self.size as u64, GAMES, self.capped].map(Field::Count);
        let figures =
            [self.optimum, regret, low, high, 1.0 + regret / self.optimum].map(|figure| Field::Number(figure, 3));
        [self.policy.as_str().into()].into_iter().chain(counts).chain(figures).collect()
    }

    fn row(&self) -> IntervalRow {
        let share = self.regret.scaled(1.0 / self.optimum);
        let name = self.policy.clone();
        let ink = self.ink;
        match self.capped {
            0 => {
                let note = format!("+{:.1}%", 100.0 * share.value);
                IntervalRow { name, ink, value: Some(share.value), interval: share.interval(CONFIDENCE), note }
            }
            _ => IntervalRow { name, ink, value: None, interval: None, note: format!("{} capped", self.capped) },
        }
    }
}

pub(super) fn report(distances: &[Distance], evidence: &mut Evidence) {
    let mut table =
        Table::new(["policy", "size", "games", "capped", "optimum", "regret", "ci_low", "ci_high", "ratio"]);
    for distance in distances {
        table.push(distance.fields());
    }
    evidence.tables.push(("distance.csv", table));
    evidence.checks.extend(distances.iter().map(Distance::check));
    evidence.figures.extend(distances.chunk_by(|a, b| a.size == b.size).map(figure));
}

fn figure(distances: &[Distance]) -> Figure {
    let Distance { size, optimum, .. } = distances[0];
    let mut ranked: Vec<&Distance> = distances.iter().collect();
    ranked.sort_by(|a, b| a.regret.value.total_cmp(&b.regret.value));
    // The best policies are hundreds of times nearer than the worst. Those at 0 have only their note.
    let axis = Axis { percent: true, ..Axis::new("Queries beyond the optimum", Scale::Log).including(&[0.1]) };
    let chart = Chart {
        title: format!("Distance from perfect play on {size} × {size}"),
        subtitle: format!("Scattered boards, where the optimum is {optimum:.2} queries. 95% intervals."),
        plot: Plot::Intervals(Intervals {
            axis,
            reference: None,
            rows: ranked.into_iter().map(Distance::row).collect(),
        }),
    };
    Figure::new("distance", format!("{size}x{size}"), chart)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Registry;

    fn distance(kind: &str, table: Play) -> Distance {
        let (registry, boards) = (Registry::built_in(), Boards::single("3 ... ... ... 2 2 1 1".parse().unwrap()));
        measure(
            registry.find(kind).unwrap(),
            Ink(0),
            &boards,
            &Optimum::solve(table, 3, Control::unwatched(2)).unwrap(),
            Control::unwatched(2),
        )
        .unwrap()
        .unwrap()
    }

    #[test]
    fn regret_is_the_gap_between_the_exact_values() {
        assert_eq!(distance("optimal", Play::Optimal).regret.value, 0.0);
        // Both values are from the Storm model checker.
        let (random, gap) = (distance("random", Play::Optimal), 90.818_006_31 - 26.639_200_97);
        assert!((random.regret.value - gap).abs() < 4.0 * random.regret.se().unwrap() && random.check().agrees);
    }

    #[test]
    fn capped_games_are_counted_and_still_add_up() {
        let fixed = distance("fixed", Play::Optimal);
        assert!(fixed.capped == GAMES && fixed.check().agrees && fixed.row().value.is_none());
    }

    #[test]
    fn a_table_that_is_not_the_optimum_is_caught() {
        assert!(!distance("optimal", Play::Random).check().agrees && !distance("random", Play::Random).check().agrees);
    }
}
