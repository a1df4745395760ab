//! Portable code, compiled for each instruction set.

/// Runs `work(state)`, compiled for the widest vectors that the processor has.
///
/// Only what is inlined into `work` gains, so mark it `#[inline(always)]`. If `state` is a reference,
/// the compiler knows that writes through pointers leave its target alone.
///
/// ```
/// let mut values = [1.0_f32; 100];
/// strida_kernel::vectorized(
///     &mut values,
///     #[inline(always)]
///     |values| values.iter_mut().for_each(|value| *value *= 3.0),
/// );
/// assert_eq!(values, [3.0; 100]);
/// ```
#[cfg_attr(
    feature = "std",
    multiversion::multiversion(targets(
        "x86_64+avx2+fma+avx512bw+avx512dq+avx512vl",
        "x86_64+avx2+fma"
    ))
)]
pub fn vectorized<S, R>(state: S, work: impl FnOnce(S) -> R) -> R {
    work(state)
}
