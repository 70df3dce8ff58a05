//! Sixteen numbers that are worked on together.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x16, f64x8};

use crate::base::vector::{Backend, outlined_if_scalar};

/// Wraps one operation so that the scalar path calls a shared copy of it. A kernel has hundreds of operations, and
/// inlining their scalar forms is very slow to compile.
macro_rules! operation {
    ($body:expr) => {
        outlined_if_scalar::<S, _>(
            #[inline(always)]
            || $body,
        )
    };
}

/// Builds a `Lanes` or a `LaneMask` by evaluating an expression for each part. If the first part holds all lanes, the
/// second is a copy of it.
macro_rules! by_part {
    ($built:ident, $part:ident => $body:expr) => {
        operation!({
            let $part = 0;
            let first = $body;
            let $part = 1;
            $built([first, if R::PART == LANES { first } else { $body }])
        })
    };
}

pub(super) const LANES: usize = 16;

/// `f32` or `f64`.
pub(super) trait Real: SimdFloatElement + bytemuck::Pod + Send + Sync + Into<f64> {
    /// A 512-bit vector of this type. It holds all sixteen lanes of `f32`, or half of the lanes of `f64`.
    type Part<S: Simd>: SimdFloat<S, Element = Self>;
    const PART: usize = 64 / size_of::<Self>();
    const PRECISION: f64;

    fn nearest(number: f64) -> Self;

    fn widen<S: Simd>(simd: S, parts: [Self::Part<S>; 2]) -> [f64x8<S>; 2];
}

impl Real for f32 {
    type Part<S: Simd> = f32x16<S>;
    const PRECISION: f64 = f32::EPSILON as f64;

    #[inline(always)]
    fn nearest(number: f64) -> Self {
        number as f32
    }

    #[inline(always)]
    fn widen<S: Simd>(simd: S, [all, _]: [f32x16<S>; 2]) -> [f64x8<S>; 2] {
        let (low, high) = simd.widen_f32x16(all);
        [low, high]
    }
}

impl Real for f64 {
    type Part<S: Simd> = f64x8<S>;
    const PRECISION: f64 = f64::EPSILON;

    #[inline(always)]
    fn nearest(number: f64) -> Self {
        number
    }

    #[inline(always)]
    fn widen<S: Simd>(_: S, parts: [f64x8<S>; 2]) -> [f64x8<S>; 2] {
        parts
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd, R: Real>([R::Part<S>; 2]);

/// A set of lanes.
#[derive(Clone, Copy)]
pub(super) struct LaneMask<S: Simd, R: Real>([Mask<S, R>; 2]);

type Mask<S, R> = <<R as Real>::Part<S> as SimdBase<S>>::Mask;

impl<S: Backend, R: Real> Lanes<S, R> {
    #[inline(always)]
    pub fn splat(simd: S, number: R) -> Self {
        let part = operation!(R::Part::splat(simd, number));
        Self([part, part])
    }

    /// Rounds a number to `R`, and puts it in every lane.
    #[inline(always)]
    pub fn of(simd: S, number: f64) -> Self {
        Self::splat(simd, R::nearest(number))
    }

    #[inline(always)]
    pub fn load(simd: S, entries: &[R; LANES]) -> Self {
        by_part!(Self, part => R::Part::from_slice(simd, &entries[part * R::PART..][..R::PART]))
    }

    #[inline(always)]
    pub fn store(self, entries: &mut [R; LANES]) {
        self.0[0].store_slice(&mut entries[..R::PART]);
        if R::PART < LANES {
            self.0[1].store_slice(&mut entries[R::PART..]);
        }
    }

    #[inline(always)]
    pub fn widen(self, simd: S) -> Lanes<S, f64> {
        operation!(Lanes(R::widen(simd, self.0)))
    }

    #[inline(always)]
    pub fn below(self, other: Self) -> LaneMask<S, R> {
        by_part!(LaneMask, part => self.0[part].simd_lt(other.0[part]))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        by_part!(Self, part => self.0[part].min(other.0[part]))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        by_part!(Self, part => self.0[part].max(other.0[part]))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        by_part!(Self, part => self.0[part].abs())
    }

    #[inline(always)]
    pub fn numbers(self) -> impl Iterator<Item = f64> {
        let mut numbers = [R::zeroed(); LANES];
        self.store(&mut numbers);
        numbers.into_iter().map(Into::into)
    }
}

impl<S: Backend, R: Real> LaneMask<S, R> {
    /// Bit i stands for lane i.
    #[inline(always)]
    pub fn from_bits(simd: S, bits: u16) -> Self {
        by_part!(Self, part => Mask::<S, R>::from_bitmask(simd, u64::from(bits) >> (part * R::PART)))
    }

    #[inline(always)]
    pub fn to_bits(self) -> u16 {
        let second = if R::PART == LANES { 0 } else { self.0[1].to_bitmask() << R::PART };
        (self.0[0].to_bitmask() | second) as u16
    }

    /// Selects the lanes whose index has `bit` set, where `bit` is 1, 2, 4 or 8.
    #[inline(always)]
    pub fn with_bit(simd: S, bit: usize) -> Self {
        Self::from_bits(simd, [0xaaaa, 0xcccc, 0xf0f0, 0xff00][bit.ilog2() as usize])
    }

    /// Takes the chosen lanes from `then`, and the rest from `otherwise`.
    #[inline(always)]
    pub fn select(self, then: Lanes<S, R>, otherwise: Lanes<S, R>) -> Lanes<S, R> {
        by_part!(Lanes, part => self.0[part].select(then.0[part], otherwise.0[part]))
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Backend, R: Real> $operator for Lanes<S, R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                by_part!(Self, part => self.0[part].$method(other.0[part]))
            }
        }
    )*};
}
lane_by_lane!(Add add, Sub sub, Mul mul, Div div);
