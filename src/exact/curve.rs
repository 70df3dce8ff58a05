//! The chance of having won, for each number of queries from 0 up.

/// A curve with no given end goes on until a later win is less likely than this.
const LEFT_OPEN: f64 = 1e-4;

/// The number of queries at which a curve ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Horizon {
    Exactly(usize),
    /// The curve goes at least this far, and on until a later win is less likely than `LEFT_OPEN`.
    AtLeast(usize),
}

impl Horizon {
    pub fn new(max_queries: Option<usize>) -> Self {
        max_queries.map_or(Self::AtLeast(0), Self::Exactly)
    }
}

/// A curve that is being computed, one query at a time.
pub(super) struct Curve {
    pub chances: Vec<f64>,
    horizon: Horizon,
    /// Wins that are less likely than this are lost in rounding, so no sweeps are spent on them.
    negligible: f64,
    pub is_complete: bool,
}

impl Curve {
    /// Starts a curve whose chances are computed in a float type with this `epsilon`.
    pub fn new(horizon: Horizon, epsilon: f64) -> Self {
        Self { chances: Vec::new(), horizon, negligible: epsilon / 16.0, is_complete: false }
    }

    /// Adds the next point. `won` is the chance of having won by now, and `open` is the chance that the game goes on
    /// and can still be won.
    pub fn push(&mut self, won: f64, open: f64) {
        if self.is_complete {
            return;
        }
        self.chances.push(won);
        let (Horizon::Exactly(last) | Horizon::AtLeast(last)) = self.horizon;
        if open < self.negligible && self.chances.len() <= last {
            self.chances.resize(last + 1, won);
        }
        self.is_complete = self.chances.len() > last && (self.horizon == Horizon::Exactly(last) || open < LEFT_OPEN);
    }

    /// Estimates where the curve will end, for the progress bar. It assumes that the chance of not having won keeps
    /// falling at its latest rate.
    pub fn likely_end(&self) -> usize {
        match (self.horizon, &self.chances[..]) {
            (Horizon::AtLeast(last), &[.., before, won]) if !self.is_complete && before < won => {
                let more = (LEFT_OPEN / (1.0 - won)).log((1.0 - won) / (1.0 - before)).min(9999.0);
                last.max(self.chances.len() + more as usize)
            }
            (Horizon::Exactly(last) | Horizon::AtLeast(last), _) => last.max(self.chances.len()),
        }
    }
}
