//! The reduction of a complex matrix to Hessenberg form, `A = Q H Qᴴ`.

use faer::dyn_stack::MemStack;
use faer::linalg::evd::hessenberg::{hessenberg_in_place, hessenberg_in_place_scratch};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{MatMut, Par, c64};

use crate::matrix::scratch;
use crate::reflectors::{Form, reflect};
use crate::{Matrix, Result, Threads};

pub(crate) struct Hessenberg {
    /// `H`, with the reflectors of `Q` below its subdiagonal.
    packed: Matrix<c64>,
    factors: Matrix<c64>,
}

impl Hessenberg {
    /// Reduces a matrix that is not empty.
    pub(crate) fn new(mut packed: Matrix<c64>) -> Result<Self> {
        let n = packed.shape().0;
        let block = recommended_block_size::<c64>(n - 1, n - 1);
        let mut factors = Matrix::zeros(block, n - 1)?;
        let needed = hessenberg_in_place_scratch::<c64>(n, block, Par::Seq, Default::default());
        let mut buffer = scratch(needed, (n, n))?;
        let (h, stack) = (packed.view_mut(), MemStack::new(&mut buffer));
        hessenberg_in_place(h, factors.view_mut(), Par::Seq, stack, Default::default());
        Ok(Self { packed, factors })
    }

    pub(crate) fn into_h(self) -> Matrix<c64> {
        let mut h = self.packed;
        (2..h.shape().0).for_each(|i| h.column_mut(i - 2)[i..].fill(c64::ZERO));
        h
    }

    /// An element of `H`.
    pub(crate) fn at(&self, row: usize, column: usize) -> c64 {
        if row <= column + 1 { self.packed[(row, column)] } else { c64::ZERO }
    }

    /// Multiplies `target` by `Q` from the left.
    pub(crate) fn apply_q(&self, target: MatMut<'_, c64>) -> Result<()> {
        let reflectors = (self.packed.view().get(1.., ..), &self.factors);
        reflect(reflectors, Form::Plain, target.get_mut(1.., ..), Threads::SERIAL)
    }
}
