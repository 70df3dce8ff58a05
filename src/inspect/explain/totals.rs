//! Regret by situation, added up over games.

use crate::maze_task::Design;
use crate::policy::Account;
use crate::policy::situation::{Choice, Place, Situation};
use crate::report::explain::{Loss, Means};
use crate::stats::{Estimate, Group, Powers, Sums, Wide, enough_differ};

/// Regret is multiplied by this and summed as integers, so that variances lose nothing to cancellation.
const SCALE: f64 = (1u64 << 32) as f64;

/// One game's choices and their regret, by `Situation::index`.
pub(super) struct GameTotals([(u64, f64); Situation::COUNT]);

impl Default for GameTotals {
    fn default() -> Self {
        Self([(0, 0.0); Situation::COUNT])
    }
}

impl GameTotals {
    pub fn add(&mut self, situation: Situation, regret: f32) {
        let (decisions, total) = &mut self.0[situation.index()];
        *decisions += 1;
        *total += f64::from(regret);
    }
}

/// The totals of all games, which must be added in order.
pub(super) struct Totals {
    design: Design,
    expected: f64,
    luck: f64,
    all: Regret,
    /// By `Choice::index`, and by `Situation::index`.
    choices: Vec<Regret>,
    situations: Vec<Regret>,
}

impl Totals {
    pub fn new(design: Design) -> Self {
        let sums = Sums { count: 0, total: Wide::ZERO, squares: Wide::ZERO };
        let all = Regret { decisions: 0, games_with_regret: 0, sums, boards: Vec::new(), strata: Vec::new() };
        let choices = vec![all.clone(); Choice::COUNT];
        let situations = vec![all.clone(); Situation::COUNT];
        Self { design, expected: 0.0, luck: 0.0, all, choices, situations }
    }

    pub fn add(&mut self, game: u64, totals: &GameTotals, account: &Account) {
        self.expected += account.expected;
        self.luck += account.luck;
        let add = |regret: &mut Regret, situations: &mut dyn Iterator<Item = Situation>| {
            let mut decisions = 0;
            let mut total = 0;
            for (count, regret) in situations.map(|situation| totals.0[situation.index()]) {
                decisions += count;
                total += (regret * SCALE).round() as i128;
            }
            regret.add(self.design, game, decisions, total.into());
        };
        add(&mut self.all, &mut Situation::all());
        for (choice, regret) in Choice::all().zip(&mut self.choices) {
            add(regret, &mut Place::ALL.into_iter().map(|place| Situation::Mistake(choice, place)));
        }
        for (situation, regret) in Situation::all().zip(&mut self.situations) {
            add(regret, &mut std::iter::once(situation));
        }
    }

    pub fn means(&self) -> Means {
        let loss = |regret: &Regret| Loss {
            decisions: regret.decisions,
            regret: regret.mean(self.design),
            has_interval: enough_differ(regret.games_with_regret, regret.sums.count),
        };
        let games = self.all.sums.count as f64;
        Means {
            expected: self.expected / games,
            luck: self.luck / games,
            all: loss(&self.all),
            choices: self.choices.iter().map(loss).collect(),
            situations: self.situations.iter().map(loss).collect(),
        }
    }
}

/// The regret of some situations. Its independent unit is that of the suite's mean score.
#[derive(Clone)]
struct Regret {
    decisions: u64,
    games_with_regret: u64,
    sums: Sums,
    /// The totals of every given board. A generated board is here only until all its games are in.
    boards: Vec<Group>,
    /// The powers of the whole units, on each given board, or on all generated boards together.
    strata: Vec<Powers>,
}

impl Regret {
    fn add(&mut self, design: Design, game: u64, decisions: u64, regret: Wide) {
        self.decisions += decisions;
        self.games_with_regret += u64::from(regret != Wide::ZERO);
        self.sums.count += 1;
        self.sums.total += regret;
        let index = design.population.map_or(0, |boards| game / design.repeats % boards) as usize;
        if index == self.boards.len() {
            self.boards.push(Group { count: 0, total: Wide::ZERO });
        }
        if index == self.strata.len() {
            self.strata.push(Powers::default());
        }
        let board = &mut self.boards[index];
        *board = Group { count: board.count + 1, total: board.total + regret };
        if design.population.is_some() {
            self.sums.squares += regret * regret;
            self.strata[index].add(regret, 1);
        } else if board.count == design.repeats {
            self.sums.squares += board.total * board.total;
            self.strata[index].add(board.total, 1);
            self.boards.clear();
        }
    }

    fn mean(&self, design: Design) -> Estimate {
        let mean = match design.population {
            Some(_) => self.sums.stratified(&self.boards),
            None => self.sums.clustered(design.repeats, &self.boards),
        };
        mean.scaled(1.0 / SCALE).with_skewness_of_units(self.skewness())
    }

    /// Like the variance, it is taken within given boards only if each has had two games or more.
    fn skewness(&self) -> Option<f64> {
        if self.strata.iter().all(|stratum| stratum.count > 1) {
            return Powers::skewness(&self.strata);
        }
        let mut all = Powers::default();
        for stratum in &self.strata {
            all.merge(stratum);
        }
        Powers::skewness(&[all])
    }
}
