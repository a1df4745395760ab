//! `reduce` and `accumulate` of an `ndarray` of numbers into a new one, which nobody can override.
//!
//! On a few elements, normalising the arguments for an override takes longer than the work. Any
//! other call, a faulty one too, is left to `methods.rs`.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString, PyTuple};
use strida::{ArrayRef, DType, Ufunc};
use strida_layout::{AxisSet, Dims};
use strida_ufunc::ReduceOptions;

use super::PyUfunc;
use super::call::failure;
use crate::args::{items_of, small_integer};
use crate::capi::{Exact, Get};
use crate::error::Result;
use crate::gil::compute_sized;
use crate::ndarray::NdArray;

type Any<'py> = Bound<'py, PyAny>;

struct Call<'a, 'py> {
    array: &'a Bound<'py, NdArray>,
    axes: AxisSet,
    dtype: Option<DType>,
    keepdims: bool,
}

/// The array, `axis`, `dtype`, `out` and `keepdims`, where they were given.
pub type Arguments<'a, 'py> = [Option<&'a Any<'py>>; 5];

/// Matches the arguments of a ufunc's method to the first `count` parameters of `reduce`.
pub fn bind<'py>(
    ufunc: &PyUfunc,
    count: usize,
    args: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Option<[Option<Any<'py>>; 5]> {
    let engine = ufunc.ufunc.engine();
    let binary = (engine.nin(), engine.nout()) == (2, 1) && engine.core_signature().is_none();
    if !binary || ufunc.is_of_python() || args.len() > count {
        return None;
    }
    let mut given = [const { None }; 5];
    given.iter_mut().zip(args).for_each(|(slot, value)| *slot = Some(value));
    for (key, value) in keywords.into_iter().flatten() {
        let name = key.cast::<PyString>().ok()?.to_str().ok()?;
        let place = super::methods::REDUCE[..count].iter().position(|&own| own == name)?;
        if given[place].replace(value).is_some() {
            return None;
        }
    }
    Some(given)
}

impl<'a, 'py> Call<'a, 'py> {
    #[inline(always)]
    fn new(given: Arguments<'a, 'py>) -> Option<Self> {
        let [array, axis, dtype, out, keepdims] = given;
        let array = array?.exact::<NdArray>()?;
        let (ndim, kind) = (array.get().array().ndim(), array.get().array().dtype().kind());
        if !kind.is_numeric() || ndim == 0 || out.is_some_and(|out| !out.is_none()) {
            return None;
        }
        let axes = match axis {
            Some(all) if all.is_none() => AxisSet::all(ndim),
            Some(given) => {
                let listed: Option<Dims<_>> = items_of(given).iter().map(small_integer).collect();
                AxisSet::from_axes(&listed?, ndim).ok()?
            }
            None => AxisSet::single(0),
        };
        let dtype = match dtype.filter(|dtype| !dtype.is_none()) {
            Some(dtype) if dtype.is(array.py().get_type::<PyBool>()) => Some(DType::of::<bool>()),
            Some(_) => return None,
            None => None,
        };
        let keepdims =
            keepdims.map_or(Some(false), |keep| Some(keep.cast::<PyBool>().ok()?.is_true()))?;
        Some(Self { array, axes, dtype, keepdims })
    }

    fn run(
        &self,
        work: impl FnOnce(&ArrayRef) -> strida::Result<strida::raw::OwnedOperand> + Send,
    ) -> Result<Any<'py>> {
        let (py, array) = (self.array.py(), self.array.get().array());
        let made = compute_sized(py, array.size(), || Ok(work(array)))?;
        NdArray::or_scalar(py, made.map_err(|error| failure(py, error))?.into())
    }
}

pub fn reduce<'py>(ufunc: &Ufunc, given: Arguments<'_, 'py>) -> Option<Result<Any<'py>>> {
    if let Some(result) = crate::deferred::reduce(ufunc, given) {
        return Some(result);
    }
    let (call, mut options) = (Call::new(given)?, ReduceOptions::default());
    (options.dtype, options.keepdims) = (call.dtype.clone(), call.keepdims);
    Some(call.run(|array| ufunc.engine().reduce(array.operand(), call.axes, &options)))
}

pub fn accumulate<'py>(ufunc: &Ufunc, given: Arguments<'_, 'py>) -> Option<Result<Any<'py>>> {
    let (call, engine) = (Call::new(given)?, ufunc.engine());
    let axis = given[1].map_or(Some(0), small_integer)?;
    let dtype = call.dtype.as_ref();
    Some(call.run(|array| engine.accumulate(array.operand(), axis, dtype)))
}
