//! Vector code, picked at run time.
//!
//! Kernels use only operations that round alike on every path (no fused multiply-add, no library
//! reductions of floats), so the vector and the scalar path give the same bytes.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub(crate) type Unit = fearless_simd::Avx2;
#[cfg(target_arch = "aarch64")]
pub(crate) type Unit = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) type Unit = fearless_simd::Fallback;

static DETECTED: LazyLock<Option<Unit>> = LazyLock::new(|| {
    let switched_off = std::env::var("LAB_SIMD").is_ok_and(|value| value.eq_ignore_ascii_case("off"));
    if switched_off { None } else { detect(Level::new()) }
});

fn detect(level: Level) -> Option<Unit> {
    std::cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => { level.as_avx2() }
        target_arch = "aarch64" => { level.as_neon() }
        _ => { let _ = level; None }
    }
}

/// The processor's vector unit, unless it has none or `LAB_SIMD=off` asks for the scalar path.
#[inline]
pub(crate) fn unit() -> Option<Unit> {
    *DETECTED
}

/// Known at compile time. The scalar path has a statement for every lane, so it cannot afford to unroll much.
#[inline(always)]
pub(crate) fn is_scalar(simd: impl Simd) -> bool {
    simd.level().is_fallback()
}

/// Compiles `simd => expression` twice, and runs the version that suits the processor.
///
/// Only code inlined into the expression is compiled for the vector unit, so kernels are `#[inline(always)]`.
/// Tests choose the path with `vectorised!(on unit, simd => expression)`.
macro_rules! vectorised {
    (on $unit:expr, $simd:pat => $body:expr) => {
        match $unit {
            Some::<$crate::vector::Unit>(unit) => {
                let $simd = unit;
                fearless_simd::Simd::vectorize(
                    unit,
                    #[inline(always)]
                    || $body,
                )
            }
            None => {
                let $simd = fearless_simd::Fallback::new();
                $body
            }
        }
    };
    ($simd:pat => $body:expr) => {
        $crate::vector::vectorised!(on $crate::vector::unit(), $simd => $body)
    };
}
pub(crate) use vectorised;
