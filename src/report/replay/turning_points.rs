//! The few queries that did most to make a game as long as it was.

use crate::base::text::grouped;
use crate::policy::Assessment;
use crate::report::words::figure;

const MOST_REGRETS: usize = 3;
const LEAST_REGRET: f64 = 0.1;
/// A throw that changes nothing loses 1 query, so a turning point needs well more luck than that.
const LEAST_LUCK: f64 = 2.0;

/// A game's costliest choices, its luckiest and its unluckiest throw, and the run of throws that made its luck.
#[derive(Clone, Default)]
pub(crate) struct TurningPoints {
    /// The largest comes first.
    regrets: Vec<TurningPoint>,
    good: Luck,
    bad: Luck,
    total_luck: f64,
}

#[derive(Clone, Copy)]
pub(super) struct TurningPoint {
    pub stretch: Stretch,
    /// `regret`, `good luck` or `bad luck`.
    pub kind: &'static str,
    /// For a regret, `coin` or `die`.
    choice: Option<&'static str>,
}

/// Some queries in a row, counted from 1, and the queries that they lost or saved.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    pub first: u64,
    pub last: u64,
    amount: f64,
}

/// The most luck of one sign in a single throw, and in a run of throws. Bad luck mostly comes a query at a time, so
/// single throws alone would make an unlucky game look lucky.
#[derive(Clone, Copy, Default)]
struct Luck {
    throw: Stretch,
    run: Stretch,
    /// The best run that ends in the latest query, as in Kadane's algorithm.
    latest: Stretch,
}

impl Luck {
    fn consider(&mut self, query: u64, amount: f64) {
        let throw = Stretch { first: query, last: query, amount };
        let longer = Stretch { last: query, amount: self.latest.amount + amount, ..self.latest };
        self.latest = if self.latest.amount > 0.0 { longer } else { throw };
        for (kept, new) in [(&mut self.throw, throw), (&mut self.run, self.latest)] {
            if new.amount > kept.amount {
                *kept = new;
            }
        }
    }
}

impl TurningPoints {
    pub fn consider(&mut self, query: u64, assessment: &Assessment) {
        for (regret, choice) in assessment.regrets.into_iter().zip(["coin", "die"]) {
            let amount = f64::from(regret);
            let kept = &mut self.regrets;
            // A query that changes nothing is often followed by the very same one.
            if amount >= LEAST_REGRET && kept.iter().all(|point| point.stretch.amount != amount) {
                let stretch = Stretch { first: query, last: query, amount };
                let place = kept.partition_point(|point| point.stretch.amount >= amount);
                kept.insert(place, TurningPoint { stretch, kind: "regret", choice: Some(choice) });
                kept.truncate(MOST_REGRETS);
            }
        }
        self.good.consider(query, assessment.luck);
        self.bad.consider(query, -assessment.luck);
        self.total_luck += assessment.luck;
    }

    pub(super) fn in_order(&self) -> Vec<TurningPoint> {
        let mut points = self.regrets.clone();
        let signs = [(self.good, "good luck", self.total_luck > 0.0), (self.bad, "bad luck", self.total_luck < 0.0)];
        for (Luck { throw, run, .. }, kind, prevails) in signs {
            if prevails && run.amount >= throw.amount + LEAST_LUCK {
                points.push(TurningPoint { stretch: run, kind, choice: None });
            }
            if throw.amount >= LEAST_LUCK {
                points.push(TurningPoint { stretch: throw, kind, choice: None });
            }
        }
        points.sort_by_key(|point| point.stretch.first);
        points
    }
}

impl TurningPoint {
    /// As in `query 7`, or `queries 7 to 40`.
    pub fn place(&self) -> String {
        let Stretch { first, last, .. } = self.stretch;
        if first == last {
            format!("query {}", grouped(first))
        } else {
            format!("queries {} to {}", grouped(first), grouped(last))
        }
    }

    /// As in `3.10 regret of the die`, or `4.25 bad luck`.
    pub fn words(&self) -> String {
        let choice = self.choice.map(|choice| format!(" of the {choice}")).unwrap_or_default();
        format!("{} {}{choice}", figure(self.stretch.amount, 2), self.kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Costs;

    #[test]
    fn a_game_of_many_small_misfortunes_is_marked_as_unlucky() {
        let mut points = TurningPoints::default();
        let throws = [&[4.0][..], &[-1.0; 30], &[3.0], &[-1.0; 30], &[8.0]].concat();
        for (query, luck) in (1..).zip(throws) {
            let regrets = if query == 5 { [1.5, 6.5] } else { [0.0; 2] };
            let costs = Costs { coins: [0.0; 2], dice: [0.0; 2] };
            points.consider(query, &Assessment { costs, regrets, luck, outcomes: Default::default() });
        }
        assert_eq!(
            Vec::from_iter(points.in_order().iter().map(|point| format!("{}: {}", point.place(), point.words()))),
            [
                "queries 2 to 62: 57.00 bad luck",
                "query 5: 6.50 regret of the die",
                "query 5: 1.50 regret of the coin",
                "query 63: 8.00 good luck"
            ]
        );
    }
}
