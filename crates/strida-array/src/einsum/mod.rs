//! Sums of products in Einstein's notation.
//!
//! `einsum` is a method of arrays, and `dot` runs large products through the same contraction, so both
//! are here and not among the routines.

mod contraction;
mod subscripts;
mod term;

use std::cmp::Reverse;

use contraction::Contraction;
pub(crate) use contraction::TEMPORARY_BYTES;
use strida_dtype::check_cast;
use strida_memory::try_collect;
use subscripts::{Label, Subscripts};

use crate::blocks::check_target;
use crate::{
    Arg, Array, ArrayList, ArrayRef, Casting, CowArray, DType, IntoDType, Result, View, result_type,
};

/// Multiplies the operands along the axes that have the same letter, and sums over the letters that
/// the output lacks.
///
/// Without `->`, the output has the letters that occur once, in alphabetical order. `...` stands
/// for axes that broadcast. The sums are taken in the operands' common dtype, even a small one.
/// [`Einsum`] has the options.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(strida::einsum("ij,jk", [&a, &a])?, a.matmul(&a)?);
/// assert_eq!(strida::einsum("...i,...i->...", [&a, &a])?, array![5, 25]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn einsum(subscripts: &str, operands: impl ArrayList) -> Result<Array> {
    Einsum::new(subscripts, operands).run()
}

impl ArrayRef {
    /// The [`einsum`] of this array alone. It is a view if nothing is summed.
    pub fn einsum(&self, subscripts: &str) -> Result<CowArray<'_>> {
        parsed(subscripts, vec![self.view()], result_type([self.dtype()], [])?)?.run()
    }
}

/// An [`einsum`] with options.
///
/// ```
/// # use strida::{Einsum, prelude::*};
/// let bytes = array![200_u8, 100];
/// assert_eq!(Einsum::new("i,i", [&bytes, &bytes]).dtype("i4").run()?.item::<i32>()?, 50_000);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is summed until it is run"]
pub struct Einsum<'s, L> {
    operands: L,
    options: Options<'s>,
}

#[derive(Clone, Debug)]
struct Options<'s> {
    subscripts: &'s str,
    dtype: Option<Result<DType>>,
    casting: Casting,
}

impl<'s, L: ArrayList> Einsum<'s, L> {
    /// Starts on the sums that `subscripts` describe.
    pub fn new(subscripts: &'s str, operands: L) -> Self {
        Self { operands, options: Options { subscripts, dtype: None, casting: Casting::Safe } }
    }

    /// Computes in `dtype`. The default is the common dtype of the operands, and of any target.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.options.dtype = Some(dtype.into_dtype());
        self
    }

    /// Sets which casts may be made. The default is [`Casting::Safe`].
    pub fn casting(mut self, casting: Casting) -> Self {
        self.options.casting = casting;
        self
    }

    /// Computes the sums.
    pub fn run(self) -> Result<Array> {
        self.options.run(&self.operands.to_list()?)
    }

    /// Computes the sums into `target`, which has the shape of the result: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        self.options.run_into(&self.operands.to_list()?, target)
    }
}

impl Options<'_> {
    fn run(&self, operands: &[Arg<'_>]) -> Result<Array> {
        let operands = try_collect(operands.iter().map(Arg::to_array))?;
        self.contraction(&operands, None)?.run_owned()
    }

    fn run_into(&self, operands: &[Arg<'_>], target: &mut ArrayRef) -> Result<()> {
        let operands = try_collect(operands.iter().map(Arg::to_array))?;
        let contraction = self.contraction(&operands, Some(target.dtype()))?;
        check_target(target, &contraction.shape(), contraction.dtype(), self.casting)?;
        if operands.iter().any(|operand| crate::may_share_memory(operand, target)) {
            return target.assign(contraction.run_owned()?);
        }
        contraction.run_into(target)
    }

    fn contraction<'a>(
        &self,
        operands: &'a [CowArray<'_>],
        target: Option<&DType>,
    ) -> Result<Contraction<'a>> {
        let mut own = operands.iter().map(|operand| operand.dtype());
        let dtype =
            self.dtype.clone().unwrap_or_else(|| result_type(own.clone().chain(target), []))?;
        own.try_for_each(|own| check_cast(own, &dtype, self.casting))?;
        parsed(self.subscripts, operands.iter().map(|operand| operand.view()).collect(), dtype)
    }
}

fn parsed<'a>(subscripts: &str, operands: Vec<View<'a>>, dtype: DType) -> Result<Contraction<'a>> {
    let ranks: Vec<_> = operands.iter().map(|operand| operand.ndim()).collect();
    Contraction::new(Subscripts::parse(subscripts, &ranks)?, operands, dtype)
}

/// The sum of products over the last `count` axes of `a` and the first `count` of `b`, which have
/// the same lengths. No temporary is larger than [`TEMPORARY_BYTES`].
pub(crate) fn tensordot_in_blocks(a: View<'_>, b: View<'_>, count: usize) -> Result<Array> {
    let (rows, all) = (a.ndim() - count, a.ndim() + b.ndim() - count);
    let labels: Vec<_> = (0..all).map(|axis| Label::Dotted(Reverse(axis))).collect();
    let subscripts = Subscripts {
        inputs: vec![labels[..a.ndim()].to_vec(), labels[rows..].to_vec()],
        output: [&labels[..rows], &labels[a.ndim()..]].concat(),
    };
    let dtype = result_type([a.dtype(), b.dtype()], [])?;
    Contraction::new(subscripts, vec![a.view(), b.view()], dtype)?.run_owned()
}
