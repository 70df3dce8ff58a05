//! Picks vector or scalar code at run time.
//!
//! Kernels use only operations that round alike on every path (no fused multiply-add, no library
//! reductions of floats), so the vector and the scalar path give the same bytes.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

/// The vector instructions that kernels are compiled for on this platform.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub(crate) type Unit = fearless_simd::Avx2;
#[cfg(target_arch = "aarch64")]
pub(crate) type Unit = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) type Unit = fearless_simd::Fallback;

static DETECTED: LazyLock<Option<Unit>> =
    LazyLock::new(|| if is_asked_for("off") { None } else { detect(Level::new()) });

/// The processor's AVX-512 unit, unless it has none or `LAB_SIMD=avx2` turns it off.
#[cfg(target_arch = "x86_64")]
pub(crate) static AVX512: LazyLock<Option<fearless_simd::Avx512>> =
    LazyLock::new(|| if is_asked_for("avx2") { None } else { Level::new().as_avx512() });

fn is_asked_for(path: &str) -> bool {
    std::env::var("LAB_SIMD").is_ok_and(|value| value.eq_ignore_ascii_case(path))
}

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

/// The instructions that a kernel is compiled for: a vector unit, or the scalar fallback.
///
/// The fallback has a statement for every lane, so a kernel that unrolls or inlines much is slow to compile for it. A
/// kernel can branch on `IS_SCALAR` to avoid that, since the compiler drops the unused branch before it inlines.
pub(crate) trait Backend: Simd {
    const IS_SCALAR: bool;
}

impl Backend for fearless_simd::Fallback {
    const IS_SCALAR: bool = true;
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
impl Backend for Unit {
    const IS_SCALAR: bool = false;
}

/// Inlines `body` on the vector path, as kernels need. On the scalar path, all callers share one compiled copy.
#[inline(always)]
pub(crate) fn outlined_if_scalar<S: Backend, T>(body: impl FnOnce() -> T) -> T {
    fn call<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    if S::IS_SCALAR { call(body) } else { body() }
}

/// Compiles `simd => expression` twice, and runs the version that suits the processor.
///
/// Only code inlined into the expression is compiled for the vector unit, so kernels are `#[inline(always)]`.
/// Tests choose the path with `vectorised!(on unit, simd => expression)`.
macro_rules! vectorised {
    (on $unit:expr, $simd:pat => $body:expr) => {
        match $unit {
            Some::<$crate::base::vector::Unit>(unit) => {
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
        $crate::base::vector::vectorised!(on $crate::base::vector::unit(), $simd => $body)
    };
}
pub(crate) use vectorised;

/// Runs `simd => expression` on the vector `unit`, or with AVX-512 if the processor has it.
///
/// The expression is compiled once more for AVX-512, so use this only for kernels that run out of registers with AVX2.
macro_rules! on_widest {
    ($unit:expr, $simd:ident => $body:expr) => {
        'widest: {
            #[cfg(target_arch = "x86_64")]
            if let Some($simd) = *$crate::base::vector::AVX512 {
                break 'widest fearless_simd::Simd::vectorize(
                    $simd,
                    #[inline(always)]
                    || $body,
                );
            }
            let $simd = $unit;
            break 'widest fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            );
        }
    };
}
pub(crate) use on_widest;

/// Does what `vectorised!` does, but uses AVX-512 if the processor has it.
macro_rules! widely_vectorised {
    (on $unit:expr, $simd:ident => $body:expr) => {
        match $unit {
            Some::<$crate::base::vector::Unit>(unit) => $crate::base::vector::on_widest!(unit, $simd => $body),
            None => {
                let $simd = fearless_simd::Fallback::new();
                $body
            }
        }
    };
}
pub(crate) use widely_vectorised;
