//! The keywords of ufunc calls and methods.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use smallvec::{SmallVec, smallvec};
use strida::{Casting, DType, Order, Ufunc};
use strida_ufunc::{CallOptions, CoreOptions};

use super::PyUfunc;
use super::protocols::Normalised;
use crate::args;
use crate::capi::Get;
use crate::coerce::{Request, any_array};
use crate::dtype::optional_dtype;
use crate::error::{Result, exception, raise};
use crate::glue::glue;
use crate::ndarray::NdArray;

type Any<'py> = Bound<'py, PyAny>;

/// Where `keyword` is among the `names` that `function` takes.
pub fn place_of(keyword: &Any<'_>, names: &[&str], function: &str) -> Result<usize> {
    let name = keyword.cast::<PyString>()?.to_str()?;
    let unknown =
        || exception!(PyTypeError, "{function}() got an unexpected keyword argument '{name}'");
    names.iter().position(|&own| own == name).ok_or_else(unknown)
}

impl<'py> Normalised<'py> {
    /// Checks the names of `keywords`, and takes `out` from among them.
    pub fn new(
        ufunc: &Bound<'py, PyUfunc>,
        method: &'static str,
        inputs: impl IntoIterator<Item = Any<'py>>,
        keywords: Option<&Bound<'py, PyDict>>,
        allowed: &[&'static str],
    ) -> Result<Self> {
        let engine = &ufunc.get().ufunc;
        let mut call = Self {
            ufunc: ufunc.clone(),
            method,
            inputs: inputs.into_iter().collect(),
            outputs: smallvec![None; engine.nout()],
            keeps_arrays: false,
            has_out_keyword: false,
            keywords: SmallVec::new(),
        };
        for (key, value) in keywords.into_iter().flatten() {
            let called = if method == "__call__" { engine.name() } else { method };
            call.set(allowed[place_of(&key, allowed, called)?], value)?;
        }
        Ok(call)
    }

    /// Adds a keyword that the call does not have yet.
    pub fn set(&mut self, name: &'static str, value: Any<'py>) -> Result<()> {
        match name {
            "out" => self.set_outputs(value)?,
            "sig" | "signature" if self.keyword("signature").is_some() => {
                raise!(PyTypeError, "cannot specify both 'sig' and 'signature'")
            }
            _ => self.keywords.push((if name == "sig" { "signature" } else { name }, value)),
        }
        Ok(())
    }

    fn set_outputs(&mut self, out: Any<'py>) -> Result<()> {
        let py = out.py();
        self.has_out_keyword = true;
        let given = |out: Any<'py>| Some(out).filter(|out| !out.is_none());
        match out.cast::<PyTuple>() {
            _ if out.is(py.Ellipsis()) => self.keeps_arrays = true,
            Ok(all) if all.len() != self.outputs.len() => {
                raise!(PyValueError, "The 'out' tuple must have exactly one entry per ufunc output")
            }
            Ok(all) if all.iter().any(|out| out.is(py.Ellipsis())) => {
                raise!(PyTypeError, "must use `...` as `out=...` and not per-operand/in a tuple")
            }
            Ok(all) => self.outputs = all.iter().map(given).collect(),
            Err(_) if self.outputs.len() == 1 => self.outputs[0] = given(out),
            Err(_) => raise!(PyTypeError, "'out' must be a tuple of arrays"),
        }
        Ok(())
    }

    pub fn engine(&self) -> &Ufunc {
        &self.ufunc.get().ufunc
    }

    /// The given outputs as our arrays. NumPy's are seen in place.
    pub fn output_arrays(&self) -> Result<SmallVec<[Option<Bound<'py, NdArray>>; 2]>> {
        let array = |out: &Any<'py>| match out.is_instance_of::<NdArray>() {
            true => NdArray::writeback_target(output_array(out)?),
            false => output_array(out),
        };
        self.outputs.iter().map(|out| out.as_ref().map(array).transpose()).collect()
    }

    /// `where`, unless it is simply true.
    pub fn mask(&self) -> Result<Option<Bound<'py, NdArray>>> {
        let Some(mask) = self
            .keyword("where")
            .filter(|mask| !mask.is(true.into_pyobject(mask.py()).expect("a bool").as_any()))
        else {
            return Ok(None);
        };
        let boolean = DType::of::<bool>();
        let request = Request { dtype: Some(&boolean), ..Request::default() };
        match mask.cast::<NdArray>() {
            Ok(array) => request.cast(array, Casting::Safe),
            Err(_) => request.convert(mask),
        }
        .map(Some)
    }

    /// `dtype`, which picks a loop and so can say no more than its class.
    pub fn dtype(&self) -> Result<Option<DType>> {
        self.keyword("dtype").map_or(Ok(None), loop_dtype)
    }

    /// `axes`, `axis` and `keepdims` of a generalised ufunc.
    fn core_options(&self) -> Result<Option<Box<CoreOptions>>> {
        let (axes, axis) = (self.keyword("axes"), self.keyword("axis"));
        let keepdims = self.keyword("keepdims");
        if axes.is_none() && axis.is_none() && keepdims.is_none() {
            return Ok(None);
        }
        if axes.is_some() && axis.is_some() {
            raise!(PyTypeError, "cannot specify both 'axis' and 'axes'");
        }
        let each = |entry: Any<'py>| match entry.is_instance_of::<PyTuple>() {
            true => args::integers(&entry),
            false => Ok(vec![args::integer(&entry)?]),
        };
        let mut core = Box::<CoreOptions>::default();
        if let Some(axes) = axes {
            core.axes =
                Some(axes.cast::<pyo3::types::PyList>()?.iter().map(each).collect::<Result<_>>()?);
        }
        core.axis = axis.map(args::integer).transpose()?;
        if let Some(keepdims) = keepdims {
            core.keepdims = keepdims.cast::<pyo3::types::PyBool>()?.is_true();
        }
        Ok(Some(core))
    }

    /// The options of a call, but for its mask.
    pub fn call_options(&self) -> Result<CallOptions<'static>> {
        let mut options = CallOptions::default();
        if self.keywords.is_empty() {
            return Ok(options);
        }
        options.casting = args::casting(self.keyword("casting"), Casting::SameKind)?;
        options.order = args::order(self.keyword("order"), Order::K)?;
        options.dtype = self.dtype()?;
        options.core = self.core_options()?;
        if let Some(signature) = self.keyword("signature") {
            if self.keyword("dtype").is_some() {
                raise!(PyTypeError, "cannot specify both 'signature' and 'dtype'");
            }
            let entries = glue!(signature.py(), _ufunc.split_signature)?;
            let entries = entries.call1((&self.ufunc, signature))?;
            options.signature =
                entries.try_iter()?.map(|entry| loop_dtype(&entry?)).collect::<Result<_>>()?;
        }
        if self.keyword("subok").is_some_and(|subok| !subok.is_instance_of::<pyo3::types::PyBool>())
        {
            raise!(PyTypeError, "'subok' must be a boolean");
        }
        Ok(options)
    }
}

fn loop_dtype(object: &Any<'_>) -> Result<Option<DType>> {
    let dtype = optional_dtype(Some(object))?;
    let says_more = |dtype: &DType| {
        dtype.is_swapped()
            || dtype.time_unit().is_some_and(|unit| !unit.is_generic())
            || dtype.string_len().is_some_and(|len| len > 0)
    };
    if dtype.as_ref().is_some_and(says_more) {
        raise!(
            PyTypeError,
            "The `dtype` and `signature` arguments to ufuncs only select the general DType and \
             not details such as the byte order or time unit"
        );
    }
    Ok(dtype)
}

/// An array that a ufunc may write to.
pub fn output_array<'py>(out: &Any<'py>) -> Result<Bound<'py, NdArray>> {
    let is_array = out.is_instance_of::<NdArray>()
        || glue!(out.py(), _exchange.is_numpy_array)?.call1((out,))?.is_truthy()?;
    if !is_array {
        raise!(PyTypeError, "return arrays must be of ArrayType");
    }
    let array = any_array(out)?;
    if !array.get().is_writeable() {
        raise!(PyValueError, "output array is read-only");
    }
    Ok(array)
}
