//! Picks the instructions that the solver runs on. Its groups are as wide as an AVX-512 vector, so it has an AVX-512
//! path besides the usual vector and scalar paths.

use crate::base::vector::{self, Unit};

#[derive(Clone, Copy, Debug)]
pub(super) enum CodePath {
    Usual(Option<Unit>),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

#[cfg(target_arch = "x86_64")]
impl vector::Backend for fearless_simd::Avx512 {
    const IS_SCALAR: bool = false;
}

impl CodePath {
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(unit) = vector::unit().and(*vector::AVX512) {
            return Self::Avx512(unit);
        }
        Self::Usual(vector::unit())
    }

    /// Lists the paths that this processor can run. A path may be listed twice.
    #[cfg(test)]
    pub fn all() -> [Self; 3] {
        [Self::fastest(), Self::Usual(vector::unit()), Self::Usual(None)]
    }
}

/// Does what `vectorised!` does, on the given `CodePath`.
macro_rules! dispatch {
    ($path:expr, $simd:pat => $body:expr) => {
        match $path {
            $crate::exact::dispatch::CodePath::Usual(unit) => $crate::base::vector::vectorised!(on unit, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::exact::dispatch::CodePath::Avx512(unit) => {
                let $simd = unit;
                fearless_simd::Simd::vectorize(
                    unit,
                    #[inline(always)]
                    || $body,
                )
            }
        }
    };
}
pub(super) use dispatch;
