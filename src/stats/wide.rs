//! A 256-bit integer: room for the cube of 10^12 games of 10^9 queries.

use std::ops::{Add, AddAssign, Mul, Sub};

use ethnum::I256;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Arithmetic wraps, so that a damaged file cannot cause a panic. No sum within the lab's limits overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wide(I256);

impl Wide {
    pub const ZERO: Self = Self(I256::ZERO);

    pub fn as_f64(self) -> f64 {
        self.0.as_f64()
    }

    /// The quotient, rounded towards zero, and the fraction that was dropped.
    pub fn divide(self, divisor: u64) -> (Self, f64) {
        let (quotient, remainder) = self.0.div_rem(divisor.into());
        (Self(quotient), remainder.as_f64() / divisor as f64)
    }
}

impl<T: Into<i128>> From<T> for Wide {
    #[inline]
    fn from(number: T) -> Self {
        Self(I256::new(number.into()))
    }
}

macro_rules! wrapping {
    ($($operator:ident $method:ident $wrapping:ident),*) => {$(
        impl $operator for Wide {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$wrapping(other.0))
            }
        }
    )*};
}
wrapping!(Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul);

impl AddAssign for Wide {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stored as its signed high half and its unsigned low half.
impl Serialize for Wide {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (*self.0.high(), *self.0.low() as u128).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Wide {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (high, low) = <(i128, u128)>::deserialize(deserializer)?;
        Ok(Self(I256::from_words(high, low as i128)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_is_two_halves_in_twos_complement() {
        let two_to_the_128 = Wide::from(1i128 << 64) * Wide::from(1i128 << 64);
        let cases = [
            (Wide::from(-1), "[-1,340282366920938463463374607431768211455]"),
            (two_to_the_128 + Wide::from(7), "[1,7]"),
        ];
        for (number, stored) in cases {
            assert_eq!(serde_json::to_string(&number).unwrap(), stored);
            assert_eq!(serde_json::from_str::<Wide>(stored).unwrap(), number);
        }
    }
}
