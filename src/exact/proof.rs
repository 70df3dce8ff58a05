//! Proven bounds from one table of approximate values, however it was found.
//!
//! Let M(V) be the expected value of V after one query, played as the policy plays (for optimal play, as suits V
//! best), with V = 0 once the game is won. Call V − M(V) the *descent* of a state. If every descent lies between
//! `least` > 0 and `most`, then no query lowers V by more than `most` on average, and the policy's queries lower
//! it by at least `least`. A game lowers it by V in all, so by optional stopping it takes between V / `most` and
//! V / `least` queries on average. This is the inductive check of optimistic value iteration (Hartmanns and
//! Kaminski, 2020), made on two multiples of one table.

/// An expected number of queries. The true figure lies from `lower` to `upper`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Bounds {
    pub const fn exactly(value: f64) -> Self {
        Self { value, lower: value, upper: value }
    }

    /// Widens the bounds so that they still hold when printed with this many decimals.
    pub fn rounded_outwards(self, decimals: usize) -> Self {
        if self.lower == self.upper {
            return self;
        }
        let scale = 10f64.powi(decimals as i32);
        let lower = (self.lower * scale).next_down().floor();
        let upper = (self.upper * scale).next_up().ceil();
        Self { value: self.value, lower: lower / scale, upper: upper / scale }
    }
}

/// The range of some states' descents, as computed in `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Descents {
    pub least: f64,
    pub most: f64,
    /// The largest magnitude of a value.
    pub largest: f64,
}

impl Descents {
    pub const NONE: Self = Self { least: f64::INFINITY, most: f64::NEG_INFINITY, largest: 0.0 };
    /// Stands for a state whose value is NaN, which `min` and `max` would ignore.
    pub const UNBOUNDED: Self = Self { least: f64::NEG_INFINITY, most: f64::INFINITY, largest: f64::INFINITY };

    pub fn of_state(value: f64, descent: f64) -> Self {
        if descent.is_nan() { Self::UNBOUNDED } else { Self { least: descent, most: descent, largest: value.abs() } }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            largest: self.largest.max(other.largest),
        }
    }

    /// Turns the descents of all states into a proof, allowing for rounding. Returns `None` unless all are positive.
    ///
    /// A descent is a weighted mean of differences of two values, so of terms no larger than 2 × `largest`. No term
    /// is rounded more than 16 times on its way, each time by at most ε / 2 of it, and a minimum adds no error.
    /// That makes 16 ε × `largest` to first order; twice as much covers the higher orders and this widening itself.
    pub fn proof(self) -> Option<Proof> {
        let rounding = 32.0 * f64::EPSILON * self.largest;
        let least = self.least - rounding;
        let most = self.most + rounding;
        (least > 0.0 && most.is_finite()).then_some(Proof { least, most })
    }

    /// The widest gap between the bounds of any state.
    pub fn gap(self) -> f64 {
        self.proof().map(|proof| proof.bounds(self.largest)).map_or(f64::INFINITY, |bounds| bounds.upper - bounds.lower)
    }
}

/// A range that holds the exact descent of every state in a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Proof {
    pub least: f64,
    pub most: f64,
}

impl Proof {
    /// Whether the range is positive and finite, as that of every real proof is.
    pub fn is_possible(self) -> bool {
        0.0 < self.least && self.least <= self.most && self.most.is_finite()
    }

    /// Converts a table's entry into the best estimate of the expected queries.
    #[inline]
    pub fn queries(self, entry: f64) -> f64 {
        entry * (2.0 / (self.least + self.most))
    }

    pub fn bounds(self, entry: f64) -> Bounds {
        if entry == 0.0 {
            return Bounds::exactly(0.0);
        }
        Bounds {
            value: self.queries(entry),
            lower: (entry / self.most).next_down(),
            upper: (entry / self.least).next_up(),
        }
    }
}
