//! Student's t distribution, right at any number of degrees of freedom.

use std::cell::Cell;
use std::f64::consts::SQRT_2;

use statrs::function::{beta::beta_reg, erf::erfc};

/// Degrees of freedom at which t is the standard normal.
pub(super) const NORMAL: f64 = 1e15;
/// Beyond this, the incomplete beta function of statrs drifts.
const MANY_DEGREES: f64 = 1e4;

/// The chance that |T| exceeds |t|.
pub(super) fn two_tails(t: f64, degrees: f64) -> f64 {
    if degrees <= MANY_DEGREES {
        return beta_reg(degrees / 2.0, 0.5, degrees / (degrees + t * t));
    }
    // The normal, with the series correction of Hill (1970), Algorithm 395.
    let a = degrees - 0.5;
    let b = 48.0 * a * a;
    let y = a * (t * t / degrees).ln_1p();
    let series = (((-0.4 * y - 3.3) * y - 24.0) * y - 85.5) / (0.8 * y * y + 100.0 + b) + y + 3.0;
    erfc((series / b + 1.0) * y.sqrt() / SQRT_2)
}

/// The t that |T| exceeds with chance `alpha`. Inverting `two_tails` makes intervals and tests agree.
pub(super) fn critical(alpha: f64, degrees: f64) -> f64 {
    // The latest answer is cached, since thousands of rows of one table have the same arguments.
    thread_local!(static LATEST: Cell<[f64; 3]> = const { Cell::new([f64::NAN; 3]) });
    if LATEST.get()[..2] != [alpha, degrees] {
        LATEST.set([alpha, degrees, bisect(alpha, degrees)]);
    }
    LATEST.get()[2]
}

fn bisect(alpha: f64, degrees: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high < 1e100 && two_tails(high, degrees) > alpha {
        (low, high) = (high, 2.0 * high);
    }
    for _ in 0..52 {
        let middle = f64::midpoint(low, high);
        if two_tails(middle, degrees) > alpha { low = middle } else { high = middle }
    }
    high
}
