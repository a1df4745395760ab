//! Registers of real or complex numbers, under one set of names.

use faer::c64;
use pulp::Simd;

pub(crate) trait InLanes: Sized {
    type Lanes<S: Simd>: Copy;

    /// The whole registers at the start of `values`.
    fn lanes<S: Simd>(values: &[Self]) -> &[Self::Lanes<S>];
    fn lanes_mut<S: Simd>(values: &mut [Self]) -> &mut [Self::Lanes<S>];
    fn splat<S: Simd>(self, simd: S) -> Self::Lanes<S>;
    fn total<S: Simd>(simd: S, x: Self::Lanes<S>) -> Self;

    /// `a b + c`, or with `CONJUGATE`, `ā b + c`.
    fn mul_add<S: Simd, const CONJUGATE: bool>(simd: S, abc: [Self::Lanes<S>; 3])
    -> Self::Lanes<S>;
}

macro_rules! in_lanes {
    ($type:ty, $lanes:ident: $split:ident $split_mut:ident $splat:ident $sum:ident $plain:ident $conjugate:ident) => {
        impl InLanes for $type {
            type Lanes<S: Simd> = S::$lanes;

            #[inline(always)]
            fn lanes<S: Simd>(values: &[Self]) -> &[S::$lanes] {
                S::$split(values).0
            }

            #[inline(always)]
            fn lanes_mut<S: Simd>(values: &mut [Self]) -> &mut [S::$lanes] {
                S::$split_mut(values).0
            }

            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> S::$lanes {
                simd.$splat(self)
            }

            #[inline(always)]
            fn total<S: Simd>(simd: S, x: S::$lanes) -> Self {
                simd.$sum(x)
            }

            #[inline(always)]
            fn mul_add<S: Simd, const CONJUGATE: bool>(
                simd: S,
                [a, b, c]: [S::$lanes; 3],
            ) -> S::$lanes {
                if CONJUGATE { simd.$conjugate(a, b, c) } else { simd.$plain(a, b, c) }
            }
        }
    };
}

in_lanes!(f64, f64s: as_simd_f64s as_mut_simd_f64s splat_f64s reduce_sum_f64s mul_add_e_f64s mul_add_e_f64s);
in_lanes!(c64, c64s: as_simd_c64s as_mut_simd_c64s splat_c64s reduce_sum_c64s mul_add_e_c64s conj_mul_add_e_c64s);
