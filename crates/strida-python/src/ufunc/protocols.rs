//! Where other classes get a say in a ufunc. Their rules are in `_protocols.py`.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyComplex, PyFloat, PyInt, PyList, PyString, PyTuple};
use smallvec::SmallVec;

use super::PyUfunc;
use crate::capi::Get;
use crate::coerce::foreign;
use crate::error::Result;
use crate::glue::glue;
use crate::ndarray::NdArray;
use crate::scalar;

type Any<'py> = Bound<'py, PyAny>;

/// Whether `object` is of a class that is known to override nothing.
#[inline(always)]
pub fn is_ordinary(object: &Any<'_>) -> bool {
    #[inline(never)]
    fn is_other_ordinary(object: &Any<'_>) -> bool {
        object.is_exact_instance_of::<PyBool>()
            || object.is_exact_instance_of::<PyComplex>()
            || object.is_exact_instance_of::<PyList>()
            || object.is_exact_instance_of::<PyTuple>()
            || object.is_exact_instance_of::<PyString>()
            || object.is_none()
            || foreign::is_plain(object)
    }
    object.is_exact_instance_of::<NdArray>()
        || object.is_exact_instance_of::<PyFloat>()
        || object.is_exact_instance_of::<PyInt>()
        || scalar::is_exact(object)
        || is_other_ordinary(object)
}

/// A call of a ufunc's method in the form that `__array_ufunc__` gets: inputs by position, the rest
/// by name, and `out` as a tuple.
pub struct Normalised<'py> {
    pub ufunc: Bound<'py, PyUfunc>,
    pub method: &'static str,
    pub inputs: SmallVec<[Any<'py>; 3]>,
    /// One for each output of the ufunc.
    pub outputs: SmallVec<[Option<Any<'py>>; 2]>,
    /// `out=...` was given: 0-d results stay arrays.
    pub keeps_arrays: bool,
    /// `out` was given, if only as `None`.
    pub has_out_keyword: bool,
    /// All but `out`.
    pub keywords: SmallVec<[(&'static str, Any<'py>); 4]>,
}

impl<'py> Normalised<'py> {
    #[inline]
    pub fn keyword(&self, name: &str) -> Option<&Any<'py>> {
        self.keywords.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    fn output_tuple(&self) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let any = self.outputs.iter().any(Option::is_some);
        any.then(|| PyTuple::new(self.ufunc.py(), &self.outputs)).transpose()
    }

    /// The result of an `__array_ufunc__`, if an operand has one of its own.
    pub fn overridden(&self) -> Result<Option<Any<'py>>> {
        let (py, mask) = (self.ufunc.py(), self.keyword("where"));
        if self.inputs.iter().chain(self.outputs.iter().flatten()).chain(mask).all(is_ordinary) {
            return Ok(None);
        }
        let keywords = self.keywords.iter().map(|(name, value)| (name, value)).into_py_dict(py)?;
        self.output_tuple()?.map(|outputs| keywords.set_item("out", outputs)).transpose()?;
        let args = (&self.ufunc, self.method, PyTuple::new(py, &self.inputs)?, keywords);
        let result = glue!(py, _protocols.override_ufunc)?.call1(args)?;
        Ok(Some(result).filter(|result| !result.is(py.NotImplemented())))
    }

    /// What the caller gets for output `index`, through any `__array_wrap__`.
    pub fn finish(&self, index: usize, mut array: Bound<'py, NdArray>) -> Result<Any<'py>> {
        let (py, given) = (array.py(), self.outputs[index].as_ref());
        let is_call = matches!(self.method, "__call__" | "outer");
        if let Some(own) = given.and_then(|given| given.cast::<NdArray>().ok())
            && !own.is(&array)
        {
            let mask = if is_call { self.mask()? } else { None };
            own.get().resolve_writeback(array.get(), mask.as_ref().map(Get::get))?;
            array = own.clone();
        }
        let scalar = array.get().array().ndim() == 0 && !self.keeps_arrays && given.is_none();
        let subok = self.keyword("subok").map_or(Ok(true), |subok| subok.is_truthy())?;
        let inputs = if self.method == "reduceat" { &self.inputs[..1] } else { &self.inputs };
        let as_it_is = match given {
            Some(given) => given.is_exact_instance_of::<NdArray>(),
            None => !subok || inputs.iter().all(is_ordinary),
        };
        if as_it_is && scalar {
            return scalar::from_item(py, array.get().array().item_at(())?);
        }
        if as_it_is {
            return Ok(array.into_any());
        }
        let inputs = PyTuple::new(py, inputs)?;
        let operands =
            self.output_tuple()?.map_or(Ok(inputs.clone().into_any()), |o| inputs.add(o))?;
        let context = is_call.then_some((&self.ufunc, operands, index));
        Ok(glue!(py, _protocols.wrap_result)?.call1((array, given, inputs, context, scalar))?)
    }
}
