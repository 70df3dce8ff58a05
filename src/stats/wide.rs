//! A 256-bit integer: room for the cube of 10^12 games of 10^9 queries.

use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

/// The high and the low half, in two's complement. Arithmetic wraps, which no sum within the lab's limits does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wide(i128, u128);

impl Wide {
    pub const ZERO: Self = Self(0, 0);

    pub fn as_f64(self) -> f64 {
        let (sign, Self(high, low)) = if self.0 < 0 { (-1.0, Self::ZERO - self) } else { (1.0, self) };
        sign * (high as f64 * 2f64.powi(128) + low as f64)
    }

    /// The quotient, rounded towards zero, and the fraction that was dropped.
    pub fn divide(self, divisor: u64) -> (Self, f64) {
        if self.0 < 0 {
            let (quotient, fraction) = (Self::ZERO - self).divide_unsigned(divisor);
            return (Self::ZERO - quotient, -fraction);
        }
        self.divide_unsigned(divisor)
    }

    fn divide_unsigned(self, divisor: u64) -> (Self, f64) {
        let (high, divisor) = (self.0 as u128, u128::from(divisor));
        let (mut low, mut remainder) = (0, high % divisor);
        for digit in [self.1 >> 64, u128::from(self.1 as u64)] {
            let part = remainder << 64 | digit;
            (low, remainder) = (low << 64 | (part / divisor), part % divisor);
        }
        (Self((high / divisor) as i128, low), remainder as f64 / divisor as f64)
    }
}

impl From<i128> for Wide {
    #[inline]
    fn from(number: i128) -> Self {
        Self(number >> 127, number as u128)
    }
}

impl From<u64> for Wide {
    #[inline]
    fn from(number: u64) -> Self {
        Self(0, number.into())
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (low, carry) = self.1.overflowing_add(other.1);
        Self(self.0.wrapping_add(other.0).wrapping_add(carry.into()), low)
    }
}

impl AddAssign for Wide {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let (low, borrow) = self.1.overflowing_sub(other.1);
        Self(self.0.wrapping_sub(other.0).wrapping_sub(borrow.into()), low)
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let (low, carry) = self.1.carrying_mul(other.1, 0);
        let cross = self.0.wrapping_mul(other.1 as i128).wrapping_add(other.0.wrapping_mul(self.1 as i128));
        Self(cross.wrapping_add(carry as i128), low)
    }
}
