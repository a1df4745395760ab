//! The floating-point errors that the functions report.

use strida_kernel::FpFlags;
use strida_simd::{Portable, Real};

use crate::functions::functions;
use crate::sample::{edges, format, sample};

/// The result and the flags of one call.
fn call<T: Real>(name: &str, x: f64, y: f64) -> (f64, FpFlags) {
    let (_, function) = functions::<Portable, T>().into_iter().find(|f| f.0 == name).unwrap();
    let mut result = [T::from_f64(0.0)];
    let flags = function(Portable, &[T::from_f64(x)], &[T::from_f64(y)], &mut result);
    (result[0].into(), flags)
}

#[test]
fn errors_are_those_that_numpy_reports() {
    const INF: f64 = f64::INFINITY;
    let cases = [
        ("exp expm1 exp2 sinh cosh", 2000.0, 0.0, FpFlags::OVERFLOW),
        ("exp exp2", -2000.0, 0.0, FpFlags::UNDERFLOW),
        ("expm1 tanh arctan", -2000.0, 0.0, FpFlags::NONE),
        ("log log2 log10", 0.0, 0.0, FpFlags::DIVIDE),
        ("log1p arctanh", -1.0, 0.0, FpFlags::DIVIDE),
        ("log log2 log10 log1p arcsin arccos arccosh arctanh", -2.0, 0.0, FpFlags::INVALID),
        ("sin cos tan arcsin arctanh", INF, 0.0, FpFlags::INVALID),
        ("exp expm1 log log1p sinh cosh tanh arccosh cbrt hypot", INF, 0.0, FpFlags::NONE),
        ("exp exp2 power", -INF, 0.5, FpFlags::NONE),
        ("power", 0.0, -1.0, FpFlags::DIVIDE),
        ("power", -1.0, 0.5, FpFlags::INVALID),
        ("power", -10.0, 401.0, FpFlags::OVERFLOW),
        ("power", 10.0, -400.0, FpFlags::UNDERFLOW),
        ("arctan2 hypot power", 0.0, 0.0, FpFlags::NONE),
    ];
    for (names, x, y, expected) in cases {
        for name in names.split(' ') {
            assert_eq!(call::<f32>(name, x, y).1, expected, "float32 {name}({x}, {y})");
            assert_eq!(call::<f64>(name, x, y).1, expected, "float64 {name}({x}, {y})");
        }
    }
}

/// IEEE 754's rules, applied to a result.
fn deserved<T>(name: &str, x: f64, y: f64, result: f64) -> FpFlags {
    let finite = x.is_finite() && y.is_finite();
    let inexact = match name {
        "exp" => true,
        "exp2" => result == 0.0 || x.fract() != 0.0,
        "power" | "arctan2" => x != 0.0,
        "hypot" => x != 0.0 && y != 0.0,
        _ => false,
    };
    if result.is_nan() && !x.is_nan() && !y.is_nan() {
        FpFlags::INVALID
    } else if result.is_infinite() && finite {
        let pole = name.starts_with("log") || name == "arctanh" || x == 0.0;
        if pole { FpFlags::DIVIDE } else { FpFlags::OVERFLOW }
    } else if result.abs() < (2.0 - format::<T>().1).exp2() && finite && inexact {
        FpFlags::UNDERFLOW
    } else {
        FpFlags::NONE
    }
}

fn assert_deserved<T: Real>() {
    for (name, function) in functions::<Portable, T>() {
        for (xs, ys) in [edges::<T>(name), sample(name, 2, 1000)] {
            for (x, y) in xs.into_iter().zip(ys) {
                let mut result = [x];
                let flags = function(Portable, &[x], &[y], &mut result);
                let expected = deserved::<T>(name, x.into(), y.into(), result[0].into());
                assert_eq!(flags, expected, "{name}({x:?}, {y:?}) = {result:?}");
            }
        }
    }
}

#[test]
fn every_flag_is_deserved_and_none_is_missing() {
    assert_deserved::<f32>();
    assert_deserved::<f64>();
}
