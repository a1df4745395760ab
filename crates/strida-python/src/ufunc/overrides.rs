//! Our `__array_ufunc__`, through which NumPy hands over its ufuncs and so its operators.
//!
//! A plain call on operands that override nothing is answered here. The rules for all others are in
//! `_protocols.py`.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString, PyTuple};
use smallvec::SmallVec;

use super::{PyUfunc, apply, apply_into, is_ordinary};
use crate::capi::fields::tuple_items;
use crate::capi::{Keywords, Member, Rest, members};
use crate::coerce::foreign;
use crate::error::Result;
use crate::glue::glue;
use crate::scalar::{self, remembered};

type Any<'py> = Bound<'py, PyAny>;

pub const OF_ARRAYS: &[Member] = members! {
    /// Runs a ufunc, ours or NumPy's of the same name, unless an operand overrides it.
    def "__array_ufunc__($self, ufunc, method, /, *inputs, **kwargs)" => of_array,
};

pub const OF_SCALARS: &[Member] = members! {
    /// The `__array_ufunc__` of numbers and times.
    def "_array_ufunc($self, ufunc, method, /, *inputs, **kwargs)" => of_scalar,
};

/// Our ufunc for NumPy's `ufunc`, if `method` calls it, for one result, on ordinary `inputs`.
fn plain_call<'py>(
    ufunc: &Any<'py>,
    method: &Any<'py>,
    inputs: &[&Any<'py>],
) -> Result<Option<Bound<'py, PyUfunc>>> {
    static TWINS: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let py = ufunc.py();
    let is_call = method.cast::<PyString>().is_ok_and(|name| name == "__call__");
    if !is_call || !inputs.iter().all(|input| is_ordinary(input)) {
        return Ok(None);
    }
    // The key is an address, since any object may be given. The value keeps that object alive.
    let twins = TWINS.get_or_init(py, || PyDict::new(py).unbind()).bind(py);
    let own = match twins.get_item(ufunc.as_ptr().addr())? {
        Some(pair) => pair.get_item(0)?,
        None => {
            let own = glue!(py, _protocols.own_ufunc)?.call1((ufunc,))?;
            if own.is_none() || own.is(ufunc) {
                return Ok(None);
            }
            twins.set_item(ufunc.as_ptr().addr(), (&own, ufunc))?;
            own
        }
    };
    let own = own.cast_into::<PyUfunc>()?;
    Ok(((own.get().nin(), own.get().nout()) == (inputs.len(), 1)).then_some(own))
}

fn of_array<'py>(
    array: &Any<'py>,
    ufunc: &Any<'py>,
    method: &Any<'py>,
    rest: Rest<'_, 'py>,
    Keywords(keywords): Keywords<'_, 'py>,
) -> Result<Any<'py>> {
    let (py, inputs) = (array.py(), rest.as_slice().iter().collect::<SmallVec<[_; 3]>>());
    if let Some(own) = plain_call(ufunc, method, &inputs)? {
        let Some(keywords) = keywords else { return apply(own.get().inner(), &inputs) };
        if let Some(outputs) = keywords.get_item(pyo3::intern!(py, "out"))?
            && let Ok([out]) = outputs.cast().map(tuple_items)
            && keywords.len() == 1
            && (out.is_exact_instance_of::<crate::ndarray::NdArray>() || foreign::is_array(out))
        {
            return apply_into(own.get().inner(), &inputs, out);
        }
    }
    in_python(glue!(py, _protocols.array_ufunc)?, [array, ufunc, method], rest, keywords)
}

fn of_scalar<'py>(
    scalar: &Any<'py>,
    ufunc: &Any<'py>,
    method: &Any<'py>,
    rest: Rest<'_, 'py>,
    Keywords(keywords): Keywords<'_, 'py>,
) -> Result<Any<'py>> {
    let (py, inputs) = (scalar.py(), rest.as_slice().iter().collect::<SmallVec<[_; 3]>>());
    if let (Some(own), None) = (plain_call(ufunc, method, &inputs)?, keywords) {
        if let [a] | [a, _] = inputs[..]
            && let Some(result) = remembered::apply(own.get().inner(), a, inputs[inputs.len() - 1])
        {
            return result;
        }
        // Next to an array of NumPy's, our scalar becomes NumPy's.
        if let [a, b] = inputs[..]
            && let Some(twin) = scalar::to_twin(scalar)?
        {
            match () {
                () if b.is(scalar) && foreign::is_array(a) => return Ok(ufunc.call1((a, twin))?),
                () if a.is(scalar) && foreign::is_array(b) => return Ok(ufunc.call1((twin, b))?),
                () => {}
            }
        }
    }
    in_python(glue!(py, _protocols.scalar_ufunc)?, [scalar, ufunc, method], rest, keywords)
}

fn in_python<'py>(
    rules: &Any<'py>,
    first: [&Any<'py>; 3],
    rest: Rest<'_, 'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Result<Any<'py>> {
    let args: Vec<_> = first.into_iter().chain(rest.as_slice()).collect();
    Ok(rules.call(PyTuple::new(rules.py(), args)?, keywords)?)
}
