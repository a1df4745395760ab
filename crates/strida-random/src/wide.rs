//! Compiles a loop for the widest vectors that the processor has. Every version gives the same bits.

use multiversion::multiversion;
use multiversion::target::match_target;

/// Runs `work`, which must be inlined to gain, and tells it whether there are wide vectors.
#[multiversion(targets("x86_64+avx2+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn vectorized(work: impl FnOnce(bool)) {
    work(match_target! { "x86_64+avx2" => true, _ => false });
}
