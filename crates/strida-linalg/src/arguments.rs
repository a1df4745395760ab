//! The checks and conversions of arguments that the functions share.

use strida_array::dtype::{FloatInfo, Kind, ensure};
use strida_array::{Array, ArrayRef, DType, Result, Shape};

use crate::error::wrong_shape;

/// Which of the four dtypes of linear algebra a call has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Precision {
    pub(crate) is_single: bool,
    pub(crate) is_complex: bool,
}

impl Precision {
    /// The precision of the results for these arguments.
    pub(crate) fn of(arguments: &[&ArrayRef]) -> Result<Self> {
        let mut precision = Self { is_single: true, is_complex: false };
        for dtype in arguments.iter().map(|argument| argument.dtype()) {
            let (kind, size) = (dtype.kind(), dtype.itemsize());
            let is_single = matches!((kind, size), (Kind::Float, 4) | (Kind::Complex, 8));
            let is_double = matches!((kind, size), (Kind::Float, 8) | (Kind::Complex, 16));
            ensure!(
                is_single || is_double || !kind.is_inexact(),
                DType,
                "array type {} is unsupported in linalg; cast it to float32 or float64",
                dtype.name()
            );
            precision.is_single &= is_single;
            precision.is_complex |= kind == Kind::Complex;
        }
        Ok(precision)
    }

    pub(crate) fn dtype(self) -> DType {
        match (self.is_single, self.is_complex) {
            (true, false) => DType::of::<f32>(),
            (false, false) => DType::of::<f64>(),
            (true, true) => DType::of::<strida_array::c64>(),
            (false, true) => DType::of::<strida_array::c128>(),
        }
    }

    pub(crate) fn eps(self) -> f64 {
        if self.is_single { FloatInfo::SINGLE.eps() } else { FloatInfo::DOUBLE.eps() }
    }
}

/// The numbers of rows and columns of the matrices in `a`.
pub(crate) fn matrix_shape(a: &ArrayRef) -> Result<(usize, usize)> {
    match *a.shape() {
        [.., rows, columns] => Ok((rows, columns)),
        _ => Err(wrong_shape(format!(
            "an array of shape {} is not a matrix: it must be at least two-dimensional",
            Shape::from(a.shape())
        ))),
    }
}

/// The order of the square matrices in `a`.
pub(crate) fn square_order(a: &ArrayRef) -> Result<usize> {
    match matrix_shape(a)? {
        (rows, columns) if rows == columns => Ok(rows),
        _ => Err(wrong_shape(format!(
            "the last 2 dimensions of the array must be square, unlike those of shape {}",
            Shape::from(a.shape())
        ))),
    }
}

/// The complex conjugate, which is `a` itself if that is real.
pub(crate) fn conjugated(a: Array) -> Result<Array> {
    if a.dtype().kind() == Kind::Complex { strida_array::conjugate(a) } else { Ok(a) }
}
