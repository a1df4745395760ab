//! Linear systems, inverses and determinants, by elimination with partial pivoting.

use strida_array::dtype::ensure;
use strida_array::raw::normalize_axis;
use strida_array::{Array, ArrayLike, ArrayRef, AxisInt, Integers, Result, Shape, asarray};

use crate::arguments::square_order;
use crate::error::wrong_shape;
use crate::gufunc::{DET, Gufunc, INV, SLOGDET, SOLVE, SOLVE_VECTOR};

/// The `x` for which `a @ x` is `b`. If `b` has one axis it is a vector, and otherwise a stack of
/// matrices whose columns are right-hand sides.
///
/// It fails if elimination meets a pivot of exactly zero, which rounding can prevent.
pub fn solve(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    solve_arrays(&asarray(&a)?, &asarray(&b)?)
}

fn solve_arrays(a: &ArrayRef, b: &ArrayRef) -> Result<Array> {
    square_order(a)?;
    if b.ndim() == 1 { &SOLVE_VECTOR } else { &SOLVE }.single(&[a, b])
}

/// The outputs of `gufunc` for `a`, which must be square.
pub(crate) fn of_square<const N: usize>(gufunc: &Gufunc, a: &dyn ArrayLike) -> Result<[Array; N]> {
    let a = asarray(a)?;
    square_order(&a)?;
    gufunc.call(&[&a])
}

/// The inverse. It fails as [`solve`] does.
pub fn inv(a: impl ArrayLike) -> Result<Array> {
    of_square(&INV, &a).map(|[inverse]| inverse)
}

/// The determinant.
pub fn det(a: impl ArrayLike) -> Result<Array> {
    of_square(&DET, &a).map(|[determinant]| determinant)
}

/// A determinant as `sign * exp(logabsdet)`, from [`slogdet`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SlogdetResult {
    /// A number of modulus 1, or 0 for a singular matrix.
    pub sign: Array,
    /// The natural logarithm of the modulus.
    pub logabsdet: Array,
}

/// The sign and the logarithm of the determinant, which are in range even where that is not.
pub fn slogdet(a: impl ArrayLike) -> Result<SlogdetResult> {
    of_square(&SLOGDET, &a).map(|[sign, logabsdet]| SlogdetResult { sign, logabsdet })
}

/// The `x` for which `tensordot(a, x, x.ndim())` is `b`. [`Tensorsolve`] has the option.
pub fn tensorsolve(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    Tensorsolve::new(&asarray(&a)?, &asarray(&b)?).run()
}

/// A [`tensorsolve`] with options.
#[derive(Clone, Debug)]
#[must_use = "nothing is solved until it is run"]
pub struct Tensorsolve<'a> {
    a: &'a ArrayRef,
    b: &'a ArrayRef,
    axes: Result<Vec<isize>>,
}

impl<'a> Tensorsolve<'a> {
    /// Starts with the coefficients, whose shape is that of `b` followed by that of the solution.
    pub fn new(a: &'a ArrayRef, b: &'a ArrayRef) -> Self {
        Self { a, b, axes: Ok(Vec::new()) }
    }

    /// First moves these axes of `a` to the end.
    pub fn axes(self, axes: impl Integers) -> Self {
        Self { axes: axes.to_isizes(), ..self }
    }

    /// The solution.
    pub fn run(self) -> Result<Array> {
        let Self { a, b, axes } = self;
        let mut order: Vec<usize> = (0..a.ndim()).collect();
        for axis in axes? {
            let axis = normalize_axis(axis, a.ndim())?;
            order.retain(|&other| other != axis);
            order.push(axis);
        }
        let a = a.transpose(order)?;
        let shape = &a.shape()[b.ndim().min(a.ndim())..];
        let count: usize = shape.iter().product();
        if count.checked_mul(count) != Some(a.size()) {
            let (a, b) = (Shape::from(a.shape()), Shape::from(b.shape()));
            return Err(wrong_shape(format!(
                "for `b` of shape {b}, `a` of shape {a} does not have as many equations as unknowns"
            )));
        }
        solve_arrays(&a.reshape([count, count])?, &b.ravel()?)?.into_reshape(shape)
    }
}

/// The inverse of `a` under `tensordot(inverse, a, ind)`. Its shape is that of `a` with the first
/// `ind` axes moved to the end.
pub fn tensorinv(a: impl ArrayLike, ind: impl AxisInt) -> Result<Array> {
    invert_tensor(&asarray(&a)?, ind.to_isize())
}

fn invert_tensor(a: &ArrayRef, ind: isize) -> Result<Array> {
    ensure!(ind > 0, Value, "ind must be a positive number of axes, not {ind}");
    let (first, last) = a.shape().split_at(a.ndim().min(ind as usize));
    let matrix = a.reshape([last.iter().product(), first.iter().product::<usize>()])?;
    inv(matrix)?.into_reshape([last, first].concat())
}
