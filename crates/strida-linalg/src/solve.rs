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
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::solve(array![[3, 1], [1, 2]], [9, 8])?, [2, 3])?);
/// # Ok::<(), strida::Error>(())
/// ```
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
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::inv(array![[2, 1], [1, 1]])?, array![[1, -1], [-1, 2]])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn inv(a: impl ArrayLike) -> Result<Array> {
    of_square(&INV, &a).map(|[inverse]| inverse)
}

/// The determinant.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::det(array![[1, 2], [3, 4]])?, -2)?);
/// # Ok::<(), strida::Error>(())
/// ```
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
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let found = linalg::slogdet(array![[1e200, 0.0], [0.0, -1e200]])?;
/// assert_eq!(found.sign.item::<f64>()?, -1.0);
/// assert!(strida::allclose(found.logabsdet, 400.0 * 10_f64.ln())?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn slogdet(a: impl ArrayLike) -> Result<SlogdetResult> {
    of_square(&SLOGDET, &a).map(|[sign, logabsdet]| SlogdetResult { sign, logabsdet })
}

/// The `x` for which `tensordot(a, x, x.ndim())` is `b`. [`Tensorsolve`] has the option.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[[2, 0]], [[0, 4]]];
/// assert_eq!(linalg::tensorsolve(&a, [6, 4])?, array![[3, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tensorsolve(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    Tensorsolve::new(&asarray(&a)?, &asarray(&b)?).run()
}

/// A [`tensorsolve`] with options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let (a, b) = (array![[1, 2], [0, 1]], array![1, 5]);
/// assert!(strida::allclose(linalg::Tensorsolve::new(&a, &b).axes([0]).run()?, [1, 3])?);
/// # Ok::<(), strida::Error>(())
/// ```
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
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[[2, 0]], [[0, 4]]];
/// assert_eq!(linalg::tensorinv(&a, 1)?, array![[[0.5, 0.0], [0.0, 0.25]]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tensorinv(a: impl ArrayLike, ind: impl AxisInt) -> Result<Array> {
    invert_tensor(&asarray(&a)?, ind.to_isize())
}

fn invert_tensor(a: &ArrayRef, ind: isize) -> Result<Array> {
    ensure!(ind > 0, Value, "ind must be a positive number of axes, not {ind}");
    let (first, last) = a.shape().split_at(a.ndim().min(ind as usize));
    let matrix = a.reshape([last.iter().product(), first.iter().product::<usize>()])?;
    inv(matrix)?.into_reshape([last, first].concat())
}
