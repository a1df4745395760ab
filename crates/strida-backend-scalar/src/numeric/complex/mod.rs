//! Functions of complex numbers. They are ordered by their real parts, and then by the imaginary.

mod exponential;
mod power;
mod trig;

use core::hint::black_box;

use strida_dtype::{Complex, c128};
use strida_kernel::FpFlags;
use strida_simd::portable::One;
use strida_simd::{Float, math};

use super::each::{Bool, Flagged, flag_if, functions};
use super::elementary;
use super::real::Ieee;

pub(crate) use power::{power, power as float_power};

/// `a * b + c`, rounded once. For `inf * 0 + NaN`, the x86-64 instruction raises nothing and its
/// emulation on older processors raises "invalid", so that case is not computed.
#[inline(always)]
fn fused<T: Ieee>(a: T, b: T, c: T) -> T {
    // A branch keeps the tests out of the chain of a running product.
    let has_infinity = a.is_infinite() | b.is_infinite();
    let has_nan = a.is_nan() | b.is_nan();
    let avoided = cfg!(target_arch = "x86_64") & c.is_nan() & has_infinity & !has_nan;
    if avoided { black_box(c) } else { a.fma(b, c) }
}

functions! {
    <T: Ieee> on Complex<T>;
    add(a, b) -> Complex<T> = a + b;
    subtract(a, b) -> Complex<T> = a - b;
    // Fused, as NumPy's is on processors that can.
    multiply(a, b) -> Complex<T> =
        apart(fused(a.re, b.re, -(a.im * b.im)), fused(a.re, b.im, a.im * b.re));
    square(a) -> Complex<T> = multiply(a, a);
    negative(a) -> Complex<T> = -a;
    positive(a) -> Complex<T> = a;
    conjugate(a) -> Complex<T> = a.conj();
    rint(a) -> Complex<T> = Complex::new(a.re.rint(), a.im.rint());

    maximum(a, b) -> Complex<T> = if has_nan(a) || greater_equal(a, b).get() { a } else { b };
    minimum(a, b) -> Complex<T> = if has_nan(a) || less_equal(a, b).get() { a } else { b };
    fmax(a, b) -> Complex<T> = if has_nan(b) || greater_equal(a, b).get() { a } else { b };
    fmin(a, b) -> Complex<T> = if has_nan(b) || less_equal(a, b).get() { a } else { b };

    equal(a, b) -> Bool = Bool::new(a == b);
    not_equal(a, b) -> Bool = Bool::new(a != b);
    less(a, b) -> Bool = Bool::new(real_part_is_less(a, b) | (a.re == b.re) & (a.im < b.im));
    less_equal(a, b) -> Bool = Bool::new(real_part_is_less(a, b) | (a.re == b.re) & (a.im <= b.im));
    greater(a, b) -> Bool = less(b, a);
    greater_equal(a, b) -> Bool = less_equal(b, a);
    logical_and(a, b) -> Bool = Bool::new(!is_zero(a) & !is_zero(b));
    logical_or(a, b) -> Bool = Bool::new(!is_zero(a) | !is_zero(b));
    logical_xor(a, b) -> Bool = Bool::new(is_zero(a) != is_zero(b));
    logical_not(a) -> Bool = Bool::new(is_zero(a));
    isnan(a) -> Bool = Bool::new(has_nan(a));
    isinf(a) -> Bool = Bool::new(a.re.is_infinite() | a.im.is_infinite());
    isfinite(a) -> Bool = Bool::new(a.re.is_finite() & a.im.is_finite());

    is_zero(a) -> bool = a.re.is_zero() & a.im.is_zero();
    has_nan(a) -> bool = a.re.is_nan() | a.im.is_nan();
    real_part_is_less(a, b) -> bool = (a.re < b.re) & !a.im.is_nan() & !b.im.is_nan();
    widen(a) -> c128 = Complex::new(a.re.into(), a.im.into());

    sqrt(a) -> Flagged<Complex<T>> = in_double(a, exponential::sqrt, FpFlags::OVERFLOW);
    expm1(a) -> Flagged<Complex<T>> = in_double(a, exponential::expm1, FpFlags::OVERFLOW);
    log(a) -> Flagged<Complex<T>> = in_double(a, exponential::log, FpFlags::DIVIDE);
    log2(a) -> Flagged<Complex<T>> = in_double(a, exponential::log2, FpFlags::DIVIDE);
    log10(a) -> Flagged<Complex<T>> = in_double(a, exponential::log10, FpFlags::DIVIDE);
    log1p(a) -> Flagged<Complex<T>> = in_double(a, exponential::log1p, FpFlags::DIVIDE);
    tan(a) -> Flagged<Complex<T>> = in_double(a, trig::tan, FpFlags::OVERFLOW);
    tanh(a) -> Flagged<Complex<T>> = in_double(a, trig::tanh, FpFlags::OVERFLOW);
    arcsin(a) -> Flagged<Complex<T>> = in_double(a, trig::arcsin, FpFlags::OVERFLOW);
    arccos(a) -> Flagged<Complex<T>> = in_double(a, trig::arccos, FpFlags::OVERFLOW);
    arctan(a) -> Flagged<Complex<T>> = in_double(a, trig::arctan, FpFlags::DIVIDE);
    arcsinh(a) -> Flagged<Complex<T>> = in_double(a, trig::arcsinh, FpFlags::OVERFLOW);
    arccosh(a) -> Flagged<Complex<T>> = in_double(a, trig::arccosh, FpFlags::OVERFLOW);
    arctanh(a) -> Flagged<Complex<T>> = in_double(a, trig::arctanh, FpFlags::DIVIDE);
    sign(a) -> Flagged<Complex<T>> = Flagged(narrow(direction(widen(a))), FpFlags::NONE);
}

macro_rules! on_one_lane {
    ($($name:ident)+) => {$(
        #[inline]
        pub(crate) fn $name<T: Ieee>(z: Complex<T>) -> Flagged<Complex<T>>
        where
            One<T>: Float,
        {
            let mut flags = FpFlags::NONE;
            let [One(re), One(im)] = math::complex::$name([One(z.re), One(z.im)], &mut flags);
            Flagged(Complex::new(re, im), flags)
        }
    )+};
}

on_one_lane!(exp exp2 sin cos sinh cosh);

#[inline]
fn narrow<T: Ieee>(z: c128) -> Complex<T> {
    Complex::new(T::from_f64(z.re), T::from_f64(z.im))
}

#[inline]
fn magnitude(z: c128) -> f64 {
    libm::hypot(z.re, z.im)
}

/// NumPy reports no overflow here.
#[inline]
pub(crate) fn absolute<T>(z: Complex<T>) -> T
where
    One<T>: Float,
{
    elementary::hypot(z.re, z.im).0
}

/// NumPy's `clip` does not look for NaN in the bounds' imaginary parts, as its `maximum` does.
#[inline]
pub(crate) fn clip<T: Ieee>(x: Complex<T>, low: Complex<T>, high: Complex<T>) -> Complex<T> {
    let above = |a: Complex<T>, b: Complex<T>| if a.re == b.re { a.im > b.im } else { a.re > b.re };
    let raised = if has_nan(x) || above(x, low) { x } else { low };
    if has_nan(raised) || above(high, raised) { raised } else { high }
}

/// Smith's algorithm, which divides through by the larger part of `b` and so squares nothing.
#[inline]
pub(crate) fn divide<T: Ieee>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    if is_zero(b) {
        return apart(a.re / b.re.abs(), a.im / b.re.abs());
    }
    let wide = is_wide(b);
    let ((large, small), (first, second)) =
        (in_order(wide, b.re, b.im), in_order(wide, a.re, a.im));
    let ratio = small / large;
    let scale = T::one() / (large + small * ratio);
    let (plus, minus) = in_order(wide, second, first * ratio);
    apart((first + second * ratio) * scale, (plus - minus) * scale)
}

#[inline]
pub(crate) fn reciprocal<T: Ieee>(z: Complex<T>) -> Complex<T> {
    let wide = is_wide(z);
    let (large, small) = in_order(wide, z.re, z.im);
    let ratio = small / large;
    let (re, im) = in_order(wide, T::one(), ratio);
    let divisor = large + small * ratio;
    apart(re / divisor, -im / divisor)
}

/// Keeps the compiler from computing two float32 parts in a vector of four, whose spare lanes
/// would raise errors of their own.
#[inline]
fn apart<T>(re: T, im: T) -> Complex<T> {
    if size_of::<T>() == 4 {
        Complex::new(black_box(re), black_box(im))
    } else {
        Complex::new(re, im)
    }
}

/// `(a, b)` if `keep` is set, and otherwise `(b, a)`. The choice is hidden from the compiler, which
/// might else divide both ways, and raise the errors of the one that it drops.
#[inline]
fn in_order<T>(keep: bool, a: T, b: T) -> (T, T) {
    let (first, second) = if keep { (a, b) } else { (b, a) };
    (black_box(first), black_box(second))
}

/// Whether the real part is at least as large as the imaginary. It compares bits, since comparing
/// floats would raise a false "invalid" for NaN.
#[inline]
fn is_wide<T: Ieee>(z: Complex<T>) -> bool {
    let z = widen(z);
    z.re.abs().to_bits() >= z.im.abs().to_bits()
}

fn direction(z: c128) -> c128 {
    match (z.re.is_infinite(), z.im.is_infinite()) {
        (true, true) => Complex::new(f64::NAN, f64::NAN),
        (true, false) => Complex::new(z.re.signum(), 0.0),
        (false, true) => Complex::new(0.0, z.im.signum()),
        _ if is_zero(z) => Complex::new(0.0, 0.0),
        _ if magnitude(z).is_infinite() => direction(z * 0.5),
        _ => z.unscale(magnitude(z)),
    }
}

/// Computes an elementary function in double precision. `infinite` is what a new infinity means.
#[cfg_attr(feature = "std", inline(always))]
#[cfg_attr(not(feature = "std"), inline(never))]
fn in_double<T: Ieee>(
    z: Complex<T>,
    function: fn(c128) -> c128,
    infinite: FpFlags,
) -> Flagged<Complex<T>> {
    let result = narrow::<T>(function(widen(z)));
    Flagged(result, errors(result, has_nan(z), isfinite(z).get(), infinite))
}

/// The errors that `result` shows, given whether the arguments had a NaN or were all finite.
#[inline]
fn errors<T: Ieee>(result: Complex<T>, nan: bool, finite: bool, infinite: FpFlags) -> FpFlags {
    flag_if(has_nan(result) && !nan, FpFlags::INVALID)
        | flag_if(isinf(result).get() && finite, infinite)
}
