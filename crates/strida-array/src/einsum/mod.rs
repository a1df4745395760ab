//! Sums of products in Einstein's notation.
//!
//! `einsum` is a method of arrays, and `dot` runs large products through the same contraction, so both
//! are here and not among the routines.

mod contraction;
mod path;
mod search;
mod subscripts;
mod term;

use alloc::vec::Vec;

use contraction::Contraction;
pub(crate) use contraction::TEMPORARY_BYTES;
use path::Problem;
pub use path::{EinsumPath, Optimize};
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

/// A cheap order in which to contract the operands of an [`einsum`], found greedily.
/// [`Einsum::path`] has the options, and [`Einsum::optimize`] follows the result.
///
/// ```
/// # use strida::{Einsum, prelude::*};
/// let (matrix, vector) = (strida::ones([9, 9], "i4")?, strida::ones(9, "i4")?);
/// let operands = [&matrix, &matrix, &vector];
/// let path = strida::einsum_path("ij,jk,k", operands)?;
/// assert_eq!(path.steps(), [[1, 2], [0, 1]]);
/// assert_eq!(Einsum::new("ij,jk,k", operands).optimize(path).run()?, vector * 81);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn einsum_path(subscripts: &str, operands: impl ArrayList) -> Result<EinsumPath> {
    Einsum::new(subscripts, operands).optimize(Optimize::Greedy).path()
}

impl ArrayRef {
    /// The [`einsum`] of this array alone. It is a view if nothing is summed.
    pub fn einsum(&self, subscripts: &str) -> Result<CowArray<'_>> {
        self.view().einsum(subscripts)
    }
}

impl<'a> crate::View<'a> {
    /// As [`ArrayRef::einsum`], borrowing the memory and not this view.
    pub fn einsum(&self, subscripts: &str) -> Result<CowArray<'a>> {
        let (views, dtype) = (vec![self.view()], result_type([self.dtype()], [])?);
        Contraction::new(parse(subscripts, &views, false)?, views, dtype)?.run()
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
    optimize: Optimize,
    memory_limit: Option<usize>,
}

impl<'s, L: ArrayList> Einsum<'s, L> {
    /// Starts on the sums that `subscripts` describe.
    pub fn new(subscripts: &'s str, operands: L) -> Self {
        let (casting, optimize) = (Casting::Safe, Optimize::None);
        let options = Options { subscripts, dtype: None, casting, optimize, memory_limit: None };
        Self { operands, options }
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

    /// Sets how the order of the products is chosen, or gives an [`EinsumPath`] to follow. The
    /// operands of one step are multiplied two at a time, the pair with the smallest result first.
    pub fn optimize(mut self, optimize: impl Into<Optimize>) -> Self {
        self.options.optimize = optimize.into();
        self
    }

    /// Sets the most elements that the search allows an intermediate result. The default is the size
    /// of the largest operand, or of the result.
    pub fn memory_limit(mut self, elements: usize) -> Self {
        self.options.memory_limit = Some(elements);
        self
    }

    /// The order in which the operands would be contracted.
    pub fn path(self) -> Result<EinsumPath> {
        self.options.path(&self.operands.to_list()?)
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
    fn path(&self, operands: &[Arg<'_>]) -> Result<EinsumPath> {
        let operands = try_collect(operands.iter().map(Arg::to_array))?;
        let views: Vec<_> = operands.iter().map(|operand| operand.view()).collect();
        let subscripts = parse(self.subscripts, &views, true)?;
        let problem = Problem::new(&subscripts, &term::lengths(&views, &subscripts.inputs)?);
        Ok(problem.path(problem.steps(&self.optimize, self.memory_limit)?))
    }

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
        let views: Vec<_> = operands.iter().map(|operand| operand.view()).collect();
        let subscripts = parse(self.subscripts, &views, self.optimize != Optimize::None)?;
        if self.optimize == Optimize::None {
            return Contraction::new(subscripts, views, dtype);
        }
        let problem = Problem::new(&subscripts, &term::lengths(&views, &subscripts.inputs)?);
        let steps = problem.steps(&self.optimize, self.memory_limit)?;
        Ok(Contraction::new(subscripts, views, dtype)?.following(&steps))
    }
}

fn parse(subscripts: &str, operands: &[View<'_>], sums_dots: bool) -> Result<Subscripts> {
    Subscripts::parse(subscripts, operands.iter().map(|operand| operand.ndim()), sums_dots)
}

/// The sum of products over the last `count` axes of `a` and the first `count` of `b`, which have
/// the same lengths. No temporary is larger than [`TEMPORARY_BYTES`].
pub(crate) fn tensordot_in_blocks(a: View<'_>, b: View<'_>, count: usize) -> Result<Array> {
    let (rows, all) = (a.ndim() - count, a.ndim() + b.ndim() - count);
    let labels: Vec<_> = (0..all).map(Label::dotted).collect();
    let subscripts = Subscripts {
        inputs: vec![labels[..a.ndim()].into(), labels[rows..].into()],
        output: [&labels[..rows], &labels[a.ndim()..]].concat().into(),
    };
    let dtype = result_type([a.dtype(), b.dtype()], [])?;
    Contraction::new(subscripts, vec![a.view(), b.view()], dtype)?.run_owned()
}
