//! What this instruction set does in software, against exact arithmetic and the `half` crate.

use half::f16;
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Double, Single};
use strida_backend_wasm::Simd128;
use strida_simd::{Float, Isa, Portable, Real, Vector};

use crate::suite::Random;

/// `mul_add` on `isa`, with `case` in lane `at` and ones in the others.
fn fused<I: Isa, T: Real>(isa: I, case: [T; 3], at: usize) -> f64 {
    let at = at % T::Vector::<I>::LANES;
    let [a, b, c] = case.map(|value| {
        let mut lanes = T::Vector::<I>::splat(isa, T::from_f64(1.0)).to_array();
        lanes.as_mut()[at] = value;
        T::Vector::<I>::from_array(isa, lanes)
    });
    a.mul_add(b, c).to_array().as_ref()[at].into()
}

/// Every triple of edge values, and sums that are near a tie or cancel, across the range of a format
/// with so many `digits` and such a `largest` exponent.
fn hard_cases(digits: i32, largest: i32) -> Vec<[f64; 3]> {
    let power = |exponent| libm::scalbn(1.0, exponent);
    let (least, epsilon) = (2 - largest - digits, power(1 - digits));
    let edges = [0.0, power(least), 0.3, 3.0, (2.0 - epsilon) * power(largest), f64::INFINITY];
    let edges = [&edges[..], &edges.map(|x| -x), &[f64::NAN]].concat();
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let mut cases: Vec<_> =
        pairs.flat_map(|(a, b)| edges.iter().map(move |&c| [a, b, c])).collect();
    let mut random = Random(3);
    for exponent in (least - 3..largest + 2).flat_map(|exponent| [exponent; 4]) {
        let mut fraction = || 1.0 + (random.bits() >> (65 - digits)) as f64 * epsilon;
        let (x, y) = (fraction(), fraction());
        let sign = [1.0, -1.0][random.below(2)];
        let share = exponent / 2 + random.below(largest as usize / 2) as i32;
        let (a, b) = (power(share), sign * power(exponent - share));
        // The product is a hair below half of the addend's last place, be that subnormal or not.
        let spread = (1 + random.below(3)) as f64 * epsilon;
        let odd = (random.bits() >> (64 - digits + random.below(8) as i32) | 1) as f64;
        cases.push([a * (1.0 + spread), b * (1.0 - spread), odd * power(exponent + 1)]);
        cases.push([a * x, b * y, -(a * x) * (b * y)]);
        cases.push([
            a * x,
            b * y,
            odd * power(exponent - random.below(2 * digits as usize) as i32),
        ]);
    }
    cases
}

fn assert_rounds_once<T: Real>(cases: Vec<[f64; 3]>, exact: impl Fn([T; 3]) -> f64) {
    for (at, case) in cases.into_iter().map(|case| case.map(T::from_f64)).enumerate() {
        let wanted = exact(case);
        for (name, got) in
            [("wasm", fused(Simd128, case, at)), ("portable", fused(Portable, case, at))]
        {
            let same = got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan();
            assert!(same, "{name}: {case:?} gave {got:e}, not {wanted:e}");
        }
    }
}

#[test]
fn a_multiply_add_of_float64_rounds_once() {
    assert_rounds_once::<f64>(hard_cases(53, 1023), |case| {
        let [a, b, c] = case.map(|x| Double::from_bits(x.to_bits().into()));
        f64::from_bits(a.mul_add(b, c).value.to_bits() as u64)
    });
}

#[test]
fn a_multiply_add_of_float32_rounds_once() {
    assert_rounds_once::<f32>(hard_cases(24, 127), |case| {
        let [a, b, c] = case.map(|x| Single::from_bits(x.to_bits().into()));
        f32::from_bits(a.mul_add(b, c).value.to_bits() as u32).into()
    });
}

#[test]
fn every_float16_widens_exactly_and_its_neighbourhood_rounds_to_nearest() {
    for bits in 0..=u16::MAX {
        let mut halves = [f16::from_bits(bits); 4];
        let exact = halves[0].to_f32();
        // SAFETY: the array has four elements.
        let wide = unsafe { Simd128.load_f16(halves.as_ptr()) }.to_array()[usize::from(bits % 4)];
        assert!(wide.to_bits() == exact.to_bits() || wide.is_nan() && exact.is_nan(), "{bits:#x}");

        // The value itself, the tie above it, and the float32 on either side of that.
        let next = f16::from_bits(bits.wrapping_add(1)).to_f32().clamp(-65536.0, 65536.0);
        let tie = exact.midpoint(next);
        let singles = [exact, tie.next_down(), tie, tie.next_up()];
        // SAFETY: the array has four elements.
        unsafe { Simd128.store_f16(halves.as_mut_ptr(), Vector::from_array(Simd128, singles)) };
        assert_eq!(halves.map(f16::to_bits), singles.map(|x| f16::from_f32(x).to_bits()));
    }
}
