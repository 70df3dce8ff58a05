//! What is kept of a generation's games.

use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::engine::{Batch, RowFormat, Sink};
use crate::maze::Played;
use crate::maze_task::Tally;
use crate::plan::SuiteId;

/// Of one suite, by setting. Games are added in order, so the sums are the same on any number of threads.
#[derive(Clone)]
pub(super) struct Sums {
    scores: Vec<f64>,
    /// With each earlier setting, and with itself.
    products: Vec<Vec<f64>>,
    pub unwon: Vec<u64>,
    won_queries: Vec<f64>,
}

impl Sums {
    pub fn new(count: usize) -> Self {
        let zeros = vec![0.0; count];
        Self { products: vec![zeros.clone(); count], unwon: vec![0; count], won_queries: zeros.clone(), scores: zeros }
    }

    /// With luck taken out, the mean of a few games can be below any score.
    pub fn mean(&self, setting: usize, games: u64) -> f64 {
        (self.scores[setting] / games as f64).max(0.5)
    }

    /// Half the variance of the difference between two settings in one game, relative to their means.
    pub fn variance(&self, settings: &[usize], games: u64) -> f64 {
        let count = games as f64;
        let covariance = |a: usize, b: usize| {
            let centred = self.products[a][b] - self.scores[a] * self.scores[b] / count;
            centred / (count - 1.0) / (self.mean(a, games) * self.mean(b, games))
        };
        let pairs = settings.iter().flat_map(|&a| settings.iter().filter(move |&&b| b < a).map(move |&b| (a, b)));
        let halves = Vec::from_iter(pairs.map(|(a, b)| (covariance(a, a) + covariance(b, b)) / 2.0 - covariance(a, b)));
        if halves.is_empty() { 1.0 } else { halves.iter().sum::<f64>() / halves.len() as f64 }
    }

    pub fn mean_of_wins(&self, settings: &[usize], games: u64) -> Option<f64> {
        let wins: u64 = settings.iter().map(|&setting| games - self.unwon[setting]).sum();
        (wins > 0).then(|| settings.iter().map(|&setting| self.won_queries[setting]).sum::<f64>() / wins as f64)
    }
}

/// The sink of one stretch of games.
pub(super) struct Scores<'a> {
    pub first: u64,
    /// The engine asks for a tally, but the sums are all that is kept.
    pub empty: Tally,
    pub unwon_as: u64,
    /// The setting in each slot, rising.
    pub alive: &'a [usize],
    pub sums: &'a mut [Sums],
}

/// Writes each result as two floats: its score with the luck taken out, and its queries if it was won.
struct ScoreRows {
    unwon_as: u64,
    players: usize,
}

type Row = [f64; 2];

impl RowFormat for ScoreRows {
    fn bytes_a_game(&self) -> usize {
        self.players * size_of::<Row>()
    }

    fn write(&self, _: u64, results: &[Played], out: &mut Vec<u8>) {
        for played in results {
            let score = played.score(self.unwon_as) as f64;
            let queries = if played.outcome == Outcome::Won { score } else { f64::NAN };
            let row: Row = [score + played.luck.unwrap_or(0) as f64 / 1000.0, queries];
            out.extend(bytemuck::bytes_of(&row));
        }
    }
}

impl Sink for Scores<'_> {
    fn tally(&self, _: SuiteId) -> &Tally {
        &self.empty
    }

    fn games(&self, _: SuiteId) -> u64 {
        self.first
    }

    fn row_format(&self, _: SuiteId) -> Option<Box<dyn RowFormat>> {
        Some(Box::new(ScoreRows { unwon_as: self.unwon_as, players: self.alive.len() }))
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        let (rows, sums) = (bytemuck::pod_collect_to_vec::<u8, Row>(&batch.rows), &mut self.sums[batch.suite]);
        for game in rows.chunks(self.alive.len()) {
            for (slot, (&setting, &[score, queries])) in self.alive.iter().zip(game).enumerate() {
                sums.scores[setting] += score;
                match queries.is_nan() {
                    true => sums.unwon[setting] += 1,
                    false => sums.won_queries[setting] += queries,
                }
                for (&other, [other_score, _]) in self.alive.iter().zip(&game[..=slot]) {
                    sums.products[setting][other] += score * other_score;
                }
            }
        }
        Ok(())
    }
}
