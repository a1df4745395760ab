//! Rounding to decimal places.
//!
//! Floats are multiplied by a power of ten, rounded and divided again. That formula fails if the power
//! is not exact or the product has no fraction left, so a first pass checks for both. If either
//! applies, a fused expression computes in a wider dtype and keeps the large values as they are.
//! Beyond 22 places, a float is rounded by way of its decimal digits.

use strida_dtype::{Kind, Scalar, finfo};
use strida_iter::Job;
use strida_kernel::cache::NEAR;
#[allow(unused_imports)]
use strida_platform::float::*;
use strida_ufunc::{Action, ErrorState, reporting};

use crate::blocks::{check_target, store};
use crate::ufuncs::{DIVIDE, MULTIPLY, RINT};
use crate::{
    Array, ArrayLike, ArrayRef, AxisInt, Casting, DType, Element, Expr, Order, Result, Ufunc,
    asarray,
};

/// The most decimals whose power of ten is exact in float32, and in float64.
const EXACT_POWERS: [usize; 2] = [10, 22];

/// `x` rounded to `decimals` places, with ties to even. Negative places are left of the point.
/// [`Round`] can write into a given array.
///
/// As in NumPy, a float is scaled, rounded and scaled back, so one that is nearly a tie may count
/// as one. A float with no digits beyond those places stays as it is. The parts of a complex number
/// are rounded separately. Integers are rounded exactly, and wrap if the result does not fit.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::round([0.25, 1.375], 1)?.to_vec::<f64>()?, [0.2, 1.4]);
/// assert_eq!(strida::round([15, 25], -1)?.to_vec::<i32>()?, [20, 20]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn round(x: impl ArrayLike, decimals: impl AxisInt) -> Result<Array> {
    Round::new(&asarray(&x)?, decimals).run()
}

/// A [`round`] that can write into a given array.
///
/// ```
/// # use strida::{Round, prelude::*};
/// let mut cents = strida::zeros(2, "f4")?;
/// Round::new(&array![0.251, 1.499], 2).run_into(&mut cents)?;
/// assert_eq!(cents, array![0.25, 1.5]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is rounded until it is run"]
pub struct Round<'a> {
    x: &'a ArrayRef,
    decimals: isize,
}

impl<'a> Round<'a> {
    /// Starts to round `x` to `decimals` places.
    pub fn new(x: &'a ArrayRef, decimals: impl AxisInt) -> Self {
        Self { x, decimals: decimals.to_isize() }
    }

    /// Makes the rounded copy.
    pub fn run(self) -> Result<Array> {
        let Self { x, decimals } = self;
        match x.dtype().kind() {
            kind if kind.is_integer() && decimals >= 0 => x.copy_in(Order::K),
            kind if kind.is_integer() => {
                let mut result = Array::builder(x.shape()).dtype(x.dtype()).empty()?;
                self.integers_into(&mut result, false).map(|()| result)
            }
            _ if decimals == 0 => RINT.apply_unary(x),
            // Beyond the nearer caches, the fused expression is quicker than three passes.
            Kind::Float if x.nbytes() <= NEAR && self.scales_safely()? => {
                let mut result = self.scaling().apply_binary(x, self.scale())?;
                self.round_and_scale_back(&mut result).map(|()| result)
            }
            Kind::Float if is_binary_float(x) => self.floats(|rounded| rounded.eval()),
            Kind::Float if x.dtype().is_long_double() => self.long_doubles(),
            Kind::Complex => {
                let mut result = Array::builder_like(x).dtype(x.dtype().native()).empty()?;
                if !x.flags().c_contiguous() && result.flags().c_contiguous() {
                    // One copy is quicker than a strided pass over each part.
                    result.assign(x)?;
                    let real = result.real()?.dtype().clone();
                    let mut parts = result.view_as_mut(&real)?;
                    if (Round { x: &parts, ..self }).scales_safely()? {
                        self.scaling().update(&mut parts, self.scale())?;
                        return self.round_and_scale_back(&mut parts).map(|()| result);
                    }
                }
                self.parts_into(&mut result).map(|()| result)
            }
            _ => {
                let mut result = x.astype(x.dtype().native())?;
                self.scaling().update(&mut result, self.scale())?;
                self.round_and_scale_back(&mut result).map(|()| result)
            }
        }
    }

    /// Rounds into `target`, which has the same shape, and may be `x` itself: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        let (Self { x, decimals }, kind) = (self, self.x.dtype().kind());
        if !kind.is_integer() && !kind.is_inexact() {
            return store(target, &self.run()?, Casting::SameKind);
        }
        check_target(target, x.shape(), x.dtype(), Casting::SameKind)?;
        // Writing the real parts must not overwrite imaginary parts that are still to be read.
        let is_same = (x.as_ptr(), x.strides(), x.dtype())
            == (target.as_ptr(), target.strides(), target.dtype());
        let is_safe = is_same || !crate::may_share_memory(x, target);
        let has_parts = target.dtype().kind() == Kind::Complex && is_safe;
        match kind {
            _ if kind.is_integer() && decimals >= 0 => target.assign(x),
            _ if kind.is_integer() => self.integers_into(target, is_same),
            _ if decimals == 0 => RINT.call(x).out(target).run(),
            Kind::Float
                if x.nbytes() <= NEAR && target.dtype() == x.dtype() && self.scales_safely()? =>
            {
                self.scaling().call((x, self.scale())).out(target).run()?;
                self.round_and_scale_back(target)
            }
            Kind::Float if is_binary_float(x) => self.floats(|rounded| rounded.eval_into(target)),
            Kind::Complex if has_parts => self.parts_into(target),
            _ => target.assign(self.run()?),
        }
    }

    fn parts_into(self, target: &mut ArrayRef) -> Result<()> {
        let is_dense = |array: &ArrayRef| array.ndim() > 0 && array.flags().c_contiguous();
        if is_dense(self.x) && is_dense(target) && self.x.dtype() == target.dtype() {
            let real = self.x.real()?.dtype().clone();
            let x = &self.x.view_as(&real)?;
            return Round { x, ..self }.run_into(&mut target.view_as_mut(&real)?);
        }
        Round { x: &self.x.real()?, ..self }.run_into(&mut target.real_mut()?)?;
        Round { x: &self.x.imag()?, ..self }.run_into(&mut target.imag_mut()?)
    }

    /// Rounds integers a batch at a time. If `in_place`, `target` is `x` itself.
    fn integers_into(self, target: &mut ArrayRef, in_place: bool) -> Result<()> {
        let job = match in_place {
            true => Job::new().update(target.operand_mut()),
            false => Job::new().read(self.x.operand()).write(target.operand_mut()),
        };
        // The batches use the engine's casts, which report nothing, so an overflow is reported once.
        reporting("cast", || {
            job.cost(5.0).elements(|batch| {
                let x = if in_place { batch.output(0) } else { batch.input(0) };
                let rounded = Round { x: ArrayRef::from_operand(x), ..self }.integers()?;
                strida_iter::copy(batch.output(0), rounded.operand(), Casting::Unsafe)
            })
        })
    }

    /// The nearest multiples of a power of ten.
    fn integers(self) -> Result<Array> {
        let places = u32::try_from(self.decimals.unsigned_abs()).ok();
        let unit = places.and_then(|places| 10_u64.checked_pow(places));
        let nearest = move |n: u64| {
            let Some(unit) = unit else { return 0 };
            let (units, rest) = (n / unit, n % unit);
            (units + u64::from(rest + units % 2 > unit / 2)).wrapping_mul(unit)
        };
        let signed = move |n: i64| (nearest(n.unsigned_abs()) as i64).wrapping_mul(n.signum());
        let cast = |x: &ArrayRef, dtype: &DType| {
            strida_iter::cast(x.operand(), dtype, Order::C, Casting::Unsafe).map(Array::from)
        };
        let rounded = match self.x.dtype().kind() {
            Kind::UInt => cast(self.x, &DType::of::<u64>())?.map(nearest),
            _ => cast(self.x, &DType::of::<i64>())?.map(signed),
        }?;
        cast(&rounded, self.x.dtype())
    }

    /// Calls `evaluate` on the rounded floats.
    fn floats<R>(self, evaluate: impl FnOnce(Expr<'_>) -> Result<R>) -> Result<R> {
        let (Self { x, decimals }, places) = (self, self.decimals.unsigned_abs());
        let is_single = x.itemsize() == size_of::<f32>() && places <= EXACT_POWERS[0];
        let work = if is_single { DType::of::<f32>() } else { DType::of::<f64>() };
        let wide = if x.dtype().is(&work) { x.lazy() } else { x.lazy().astype(&work) };
        let rounded = if places > EXACT_POWERS[1] {
            Expr::apply(&Ufunc::unary("round", move |x| round_far(x, decimals)), wide)
        } else {
            let scale = self.scale();
            let scaled = if decimals < 0 { &wide / scale } else { &wide * scale };
            let back = if decimals < 0 { scaled.rint() * scale } else { scaled.rint() / scale };
            // A scaled value of this size has no fraction, so there is nothing to round.
            let limit = 2.0 / finfo(&work)?.eps();
            scaled.abs().less(limit).r#where(back, wide)
        };
        // With positive decimals, only the scaling can overflow, and those elements are taken from
        // `x` instead.
        let state = ErrorState::current();
        let state = if decimals > 0 { state.overflow(Action::Ignore) } else { state };
        state.scope(|| evaluate(rounded.astype(x.dtype().native())))
    }

    /// The plain formula, with a power of ten that has the precision and range of a longdouble.
    fn long_doubles(self) -> Result<Array> {
        const MOST_PLACES: usize = 4932;
        let (x, places) = (self.x, self.decimals.unsigned_abs().min(MOST_PLACES));
        let scale = Scalar::parse(&format!("1e{places}"), x.dtype().native())?;
        let scaled = Expr::apply(self.scaling(), (x, &scale));
        let back = if self.decimals < 0 { scaled.rint() * &scale } else { scaled.rint() / &scale };
        let rounded = scaled.abs().less(2.0 / finfo(x.dtype())?.eps()).r#where(back, x);
        let state = ErrorState::current();
        let state = if self.decimals > 0 { state.overflow(Action::Ignore) } else { state };
        state.scope(|| rounded.eval())
    }

    /// Whether the plain formula is right for all the elements: the power of ten is exact, and each
    /// has digits beyond the last decimal. That is the usual case, and needs no fused expression.
    fn scales_safely(self) -> Result<bool> {
        // A mask as wide as a float32 lets the compiler keep it in the lanes of that.
        fn all_below<T: Element + num_traits::float::FloatCore>(
            x: &ArrayRef,
            bound: T,
        ) -> Result<bool> {
            let reaches = |any: i32, value: T| any | -i32::from(value.abs() >= bound);
            Ok(0 == match x.flags().c_contiguous().then(|| x.as_slice::<T>()) {
                Some(Ok(dense)) => dense.iter().copied().fold(0, reaches),
                _ => x.iter::<T>()?.fold(0, reaches),
            })
        }
        let (dtype, places) = (self.x.dtype().native(), self.decimals.unsigned_abs());
        let unit = if self.decimals < 0 { self.scale() } else { self.scale().recip() };
        if dtype.holds::<f32>() && places <= EXACT_POWERS[0] {
            return all_below(self.x, ((unit * 2.0) as f32 / f32::EPSILON).next_down());
        }
        Ok(dtype.holds::<f64>()
            && places <= EXACT_POWERS[1]
            && all_below::<f64>(self.x, unit * 2.0 / f64::EPSILON)?)
    }

    /// Ten to the power of the number of places, whichever side of the point they are on.
    fn scale(self) -> f64 {
        // The power is infinite from 10^309 on, so further steps change nothing.
        (0..self.decimals.unsigned_abs().min(309)).fold(1.0, |power, _| power * 10.0)
    }

    /// The ufunc that applies the scale, so that the last decimal becomes the units digit.
    fn scaling(self) -> &'static Ufunc {
        if self.decimals < 0 { &DIVIDE } else { &MULTIPLY }
    }

    fn round_and_scale_back(self, scaled: &mut ArrayRef) -> Result<()> {
        RINT.update_unary(scaled)?;
        if self.decimals < 0 { &MULTIPLY } else { &DIVIDE }.update(scaled, self.scale())
    }
}

/// Whether the elements are floats that float64 holds exactly.
fn is_binary_float(x: &ArrayRef) -> bool {
    let dtype = x.dtype();
    x.itemsize() <= size_of::<f64>()
        && finfo(dtype).is_ok()
        && crate::can_cast(dtype, &DType::of::<f64>(), Casting::Safe)
}

/// Rounds to places whose power of ten no float holds, by way of the decimal digits.
fn round_far(x: f64, decimals: isize) -> f64 {
    if !x.is_finite() || x == 0.0 {
        return x;
    }
    // The logarithm may be one too high or too low, which these bounds allow for.
    let kept = (x.abs().log10().floor() as isize).saturating_add(decimals);
    let digits = match kept {
        ..-2 => return 0.0_f64.copysign(x),
        19.. => return x,
        _ if decimals > 0 => format!("{x:.*}", decimals as usize),
        _ => {
            // A float of this size is an integer. Its digits are split at the place to round to.
            let (whole, places) = (format!("{:01$.0}", x.abs(), 400), decimals.unsigned_abs());
            let (units, rest) = whole.split_at(whole.len() - places);
            let units: u128 = units.parse().expect("there are at most 21 digits");
            let is_tie = rest.trim_end_matches('0') == "5";
            let up = if is_tie { units % 2 == 1 } else { rest >= "5" };
            format!("{}e{places}", units + u128::from(up))
        }
    };
    digits.parse::<f64>().expect("the digits are a number").copysign(x)
}
