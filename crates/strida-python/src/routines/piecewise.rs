//! `piecewise`, whose pieces are arrays or Python functions.

use pyo3::prelude::*;
use strida::{Array, Order, Piece};

use super::Any;
use crate::add_functions;
use crate::capi::Get;
use crate::error::Result;
use crate::gil::attach;
use crate::ndarray::NdArray;

type Nd<'py> = Bound<'py, NdArray>;

/// What a Python `function` gives for `part`. It must return an `ndarray`.
fn call(function: &Py<PyAny>, part: Array) -> Result<Array> {
    attach(|py| {
        let values = function.bind(py).call1((NdArray::own(py, part)?,))?;
        Ok(values.cast::<NdArray>()?.get().array().copy_in(Order::K)?)
    })
}

#[pyfunction]
fn piecewise<'py>(x: &Nd<'py>, conditions: Vec<Nd<'py>>, pieces: Vec<Any<'py>>) -> Result<Nd<'py>> {
    let (py, x) = (x.py(), x.get().array());
    let conditions: Vec<_> = conditions.iter().map(|mask| mask.get().array()).collect();
    let constant = |piece| Bound::cast::<NdArray>(piece).ok().map(|array| array.get().array());
    let pieces: Vec<_> = pieces.iter().map(|piece| (constant(piece), piece.as_unbound())).collect();
    let result = crate::gil::compute_sized(py, 0, || {
        let pieces = pieces.into_iter().map(|(constant, function)| match constant {
            Some(values) => Piece::constant(values),
            None => Piece::function(move |part| Ok(call(function, part)?)),
        });
        strida::piecewise(x, conditions, pieces)
    })?;
    NdArray::own(py, result)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, piecewise);
    Ok(())
}
