//! Kernels that multiply matrices.

use crate::{KernelKind, Strided};

/// Computes a [`Product`] on the calling thread. It is keyed on one plain class, under
/// [`Op::ONLY`](crate::Op::ONLY), and serves `matmul`, `vecdot`, `matvec` and `vecmat`.
///
/// Elements are aligned and in native order. The result overlaps neither factor, and may be
/// uninitialised. The order of the sums is the kernel's choice.
#[derive(Clone, Copy, Debug)]
pub struct MatMul(pub unsafe fn(&Product));

impl KernelKind for MatMul {
    const NAME: &'static str = "matmul";
}

/// A stack of matrix products: `result = left × right`. No length is zero.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Product {
    /// The first left factor, right factor and result.
    pub matrices: [Strided; 3],
    /// The byte step from each of those to the next in the stack.
    pub steps: [isize; 3],
    /// The number of products.
    pub count: usize,
    /// The rows of the left factor and of the result.
    pub rows: usize,
    /// The columns of the left factor, and the rows of the right one.
    pub depth: usize,
    /// The columns of the right factor and of the result.
    pub columns: usize,
    /// Whether the left factor is to be conjugated.
    pub conjugate: bool,
}

impl Product {
    /// One product of `[rows, depth, columns]`, with no conjugation.
    pub const fn new(matrices: [Strided; 3], [rows, depth, columns]: [usize; 3]) -> Self {
        Self { matrices, steps: [0; 3], count: 1, rows, depth, columns, conjugate: false }
    }

    /// The product of the transposes, in the other order, into the transposed result. It has the
    /// same elements, unless a factor is conjugated.
    #[inline]
    #[must_use]
    pub fn transposed(&self) -> Self {
        let ([left, right, result], [first, second, third]) = (self.matrices, self.steps);
        Self {
            matrices: [right.transposed(), left.transposed(), result.transposed()],
            steps: [second, first, third],
            rows: self.columns,
            columns: self.rows,
            ..*self
        }
    }

    /// The factors and the result at one place in the stack.
    #[inline(always)]
    pub fn at(&self, index: usize) -> [Strided; 3] {
        core::array::from_fn(|i| Strided {
            ptr: self.matrices[i].ptr.wrapping_offset(self.steps[i].wrapping_mul(index as isize)),
            ..self.matrices[i]
        })
    }
}

// SAFETY: a product only holds addresses; whoever reads or writes them answers for that.
unsafe impl Sync for Product {}
