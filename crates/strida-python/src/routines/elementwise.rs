//! The elementwise functions that are not ufuncs, and comparisons of whole arrays.

use strida::{NanToNum, Round, Tolerance};

use super::parameter::{In, Out, run};
use super::{routines, with};
use crate::coerce::Value;

routines! {
    fn round(a: In, decimals: isize, out: Option<Out>) {
        run(Round::new(a, decimals), out.as_mut(), Round::run, Round::run_into)
    }
    /// The smallest dtype of its kind whose range holds a scalar. An array keeps its dtype.
    #[def = "min_scalar_type(a, /)"]
    fn min_scalar_type(a: In) { strida::min_scalar_type(a) }
    fn check_same_values(source: In, cast: In) { strida::check_same_values(source, cast) }
    fn angle(z: In) { strida::angle(z) }
    fn iscomplex(z: In) { strida::iscomplex(z) }
    fn isposinf(x: In) { strida::isposinf(x) }
    fn isneginf(x: In) { strida::isneginf(x) }
    fn sinc(x: In) { strida::sinc(x) }
    fn i0(x: In) { strida::i0(x) }
    fn array_equiv(a: In, b: In) { strida::array_equiv(a, b) }
    fn isclose(a: Value, b: Value, rtol: Value, atol: Value, equal_nan: bool) {
        Tolerance::new().rtol(rtol).atol(atol).equal_nan(equal_nan).isclose(a, b)
    }
    fn array_equal(a: In, b: In, equal_nan: bool) {
        if equal_nan { strida::array_equal_nan(a, b) } else { strida::array_equal(a, b) }
    }
    fn nan_to_num(a: Out, nan: Value, posinf: Option<Value>, neginf: Option<Value>) {
        let numbers = with(NanToNum::new().nan(nan), posinf, NanToNum::posinf);
        with(numbers, neginf, NanToNum::neginf).apply_in_place(&mut a)
    }
}
