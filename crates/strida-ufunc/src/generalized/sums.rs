//! Matrix products from elementwise loops alone.

use alloc::vec::Vec;

use strida_dtype::{DType, Result, ensure};
use strida_iter::raw::{Copier, Scratch, block_len};
use strida_kernel::{Block, Context, Loop, Product, Strided};

use crate::ufunc::KernelRef;

/// The loops of one class.
pub(super) struct Arithmetic {
    pub(super) multiply: KernelRef<Loop>,
    pub(super) add: KernelRef<Loop>,
    /// Set if the left factor is to be conjugated, and the class can be.
    pub(super) conjugate: Option<KernelRef<Loop>>,
}

impl Arithmetic {
    /// Sums each element's terms from the left, starting with the first.
    ///
    /// # Safety
    /// `dtypes` are ones that `multiply` resolves, and the product keeps the contract of
    /// [`MatMul`](strida_kernel::MatMul) for them. Results that own resources are valid.
    pub(super) unsafe fn multiply_matrices(
        &self,
        product: &Product,
        dtypes: &[DType],
    ) -> Result<()> {
        let (sums, lefts) = (
            staying(&self.add, &dtypes[2])?,
            self.conjugate.as_ref().map(|own| staying(own, &dtypes[0])).transpose()?,
        );
        let multiply = Context::new(&self.multiply, dtypes, &[])?;
        let add = Context::new(&self.add, &sums, &[])?;
        let conjugate = self.conjugate.as_ref().zip(lefts.as_ref());
        let conjugate =
            conjugate.map(|(own, dtypes)| Context::new(own, dtypes, &[])).transpose()?;
        let capacity = block_len(dtypes[0].itemsize().max(dtypes[2].itemsize()));
        let width = product.columns.min(capacity);
        let height = (capacity / width).min(product.depth);
        let (terms, conjugates) =
            (Scratch::new(&dtypes[2], width * height)?, Scratch::new(&dtypes[0], height)?);
        let copier = Copier::of(&dtypes[2]);

        // Adds up `columns` elements of one row of a result.
        let sum_row = |left: Strided, right: Strided, total: Strided, columns: usize| {
            (0..product.depth).step_by(height).try_for_each(|first| {
                let (rows, terms) = (height.min(product.depth - first), terms.rows(columns));
                let mut factors = left.offset(0, first);
                // SAFETY: the caller's promise, and the block fits the buffers (invariants 1 and
                // 8). The totals are written from the first terms before they are read.
                unsafe {
                    if let Some(conjugate) = &conjugate {
                        conjugate.run(&Block::new(&[factors, conjugates.rows(rows)], rows, 1))?;
                        factors = conjugates.rows(rows);
                    }
                    let down = Strided::new(factors.ptr, 0, factors.inner);
                    multiply.run(&Block::new(
                        &[down, right.offset(first, 0), terms],
                        columns,
                        rows,
                    ))?;
                    let skip = usize::from(first == 0);
                    copier.run(terms, total, columns, skip);
                    add.run(&Block::new(
                        &[total, terms.offset(skip, 0), total],
                        columns,
                        rows - skip,
                    ))
                }
            })
        };
        for [left, right, result] in (0..product.count).map(|index| product.at(index)) {
            for row in 0..product.rows {
                for column in (0..product.columns).step_by(width) {
                    let total = Strided { outer: 0, ..result.offset(row, column) };
                    let columns = width.min(product.columns - column);
                    sum_row(left.offset(row, 0), right.offset(0, column), total, columns)?;
                }
            }
        }
        Ok(())
    }
}

/// The dtypes of `kernel` for inputs of `dtype`, which must all be that one.
fn staying(kernel: &Loop, dtype: &DType) -> Result<Vec<DType>> {
    let dtypes = kernel.resolve(&vec![dtype.clone(); kernel.inputs().len()], &[None])?;
    ensure!(
        dtypes.iter().all(|own| own == dtype),
        DType,
        "the loop {kernel} does not keep to {dtype}"
    );
    Ok(dtypes)
}
