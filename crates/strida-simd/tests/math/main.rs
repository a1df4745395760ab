//! The elementary functions, on the portable instruction set. The backends' tests include
//! `agreement.rs`, which shows that theirs give the same bits.

mod double_double;
mod flags;
mod functions;
mod oracle;
#[path = "generated/reference.rs"]
mod reference;
mod sample;
mod ulp;

use strida_kernel::FpFlags;
use strida_simd::math;
use strida_simd::portable::One;
use strida_simd::{Portable, Real};

use double_double::Wide;
use functions::functions;

#[test]
fn the_oracle_agrees_with_mpmath() {
    for &(name, [x, y], expected) in reference::VALUES {
        let (value, k) = oracle::precise(name, x, y);
        let error = (value.scale(k) / Wide::from(expected) - 1.0).0.abs();
        assert!(error < 1e-24, "{name}({x:e}, {y:e}) is off by {error:e}");
    }
}

fn assert_within_bounds<T: Real>(arguments: impl Fn(&str) -> (Vec<T>, Vec<T>)) {
    for (name, function) in functions::<Portable, T>() {
        let (x, y) = arguments(name);
        let worst = ulp::worst(name, function, &x, &y);
        assert!(worst.ulp < ulp::bound(name), "{name}: {} ULP at {:?}", worst.ulp, worst.at);
    }
}

#[test]
fn a_float32_sample_is_within_the_bounds() {
    assert_within_bounds::<f32>(|name| sample::sample(name, 0, 4000));
}

#[test]
fn a_float64_sample_is_within_the_bounds() {
    assert_within_bounds::<f64>(|name| sample::sample(name, 0, 1000));
}

#[test]
fn special_values_follow_c99() {
    assert_within_bounds::<f32>(sample::edges);
    assert_within_bounds::<f64>(sample::edges);
}

#[test]
fn the_measure_sees_a_wrong_last_bit() {
    let low = |_, x: &[f64], _: &[f64], results: &mut [f64]| {
        results[0] = x[0].exp2().next_down();
        FpFlags::NONE
    };
    assert_eq!(ulp::worst("exp2", low, &[3.0], &[1.0]).ulp, 0.5);
    assert_eq!(ulp::worst("exp2", low, &[0.0], &[1.0]).ulp, f64::INFINITY);
}

#[test]
fn results_that_can_be_exact_are() {
    let flags = &mut { FpFlags::NONE };
    for k in -1074..1024 {
        let power = libm::scalbn(1.0, k);
        assert_eq!(math::exp2(One(f64::from(k)), flags).0, power);
        assert_eq!(math::log2(One(power), flags).0, f64::from(k));
    }
    for k in 0..=22 {
        assert_eq!(math::log10(One(10_u128.pow(k) as f64), flags).0, f64::from(k));
        assert_eq!(math::log10(One(10_u128.pow(k) as f32), flags).0, k as f32);
    }
    for n in -200_i64..=200 {
        assert_eq!(math::cbrt(One(n.pow(3) as f64), flags).0, n as f64);
        assert_eq!(math::cbrt(One(n.pow(3) as f32), flags).0, n as f32);
        assert_eq!(math::power(One(n as f32), One(3.0), flags).0, n.pow(3) as f32);
        assert_eq!(math::power(One((n * n) as f64), One(0.5), flags).0, n.abs() as f64);
        for k in 0..7 {
            assert_eq!(math::power(One(n as f64), One(k.into()), flags).0, n.pow(k) as f64);
        }
    }
    assert_eq!(*flags, FpFlags::NONE);
}
