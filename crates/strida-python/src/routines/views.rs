//! Routines that return views. Each has the class of its array.

use pyo3::prelude::*;
use pyo3::types::PyList;

use super::Any;
use super::parameter::Parameter;
use crate::capi::Get;
use crate::error::Result;
use crate::ndarray::NdArray;
use crate::{add_functions, args};

type Nd<'py> = Bound<'py, NdArray>;

fn read_only(view: Nd<'_>) -> Nd<'_> {
    view.get().forbid_writing();
    view
}

#[pyfunction]
fn moveaxis<'py>(a: &Nd<'py>, source: &Any<'_>, destination: &Any<'_>) -> Result<Nd<'py>> {
    let (source, destination) = (args::integers(source)?, args::integers(destination)?);
    NdArray::derive(a, |a| a.moveaxis(source, destination))
}

#[pyfunction]
fn expand_dims<'py>(a: &Nd<'py>, axes: &Any<'_>) -> Result<Nd<'py>> {
    let axes = args::integers(axes)?;
    NdArray::derive(a, |a| a.expand_dims(axes))
}

#[pyfunction]
fn flip<'py>(a: &Nd<'py>, axes: &Any<'_>) -> Result<Nd<'py>> {
    let axes = args::axes(Some(axes), false)?;
    NdArray::derive(a, |a| a.flip(axes))
}

#[pyfunction]
fn rot90<'py>(a: &Nd<'py>, k: isize, axes: (isize, isize)) -> Result<Nd<'py>> {
    NdArray::derive(a, |a| a.rot90(k, axes))
}

#[pyfunction]
fn diagonal<'py>(a: &Nd<'py>, offset: isize, axis1: isize, axis2: isize) -> Result<Nd<'py>> {
    NdArray::derive(a, |a| a.diagonal(offset, axis1, axis2)).map(read_only)
}

#[pyfunction]
fn broadcast_to<'py>(a: &Nd<'py>, shape: &Any<'_>, writeable: bool) -> Result<Nd<'py>> {
    let shape = args::integers(shape)?;
    let view = NdArray::derive(a, |a| a.broadcast_to(shape))?;
    Ok(if writeable { view } else { read_only(view) })
}

#[pyfunction]
fn sliding_window_view<'py>(a: &Nd<'py>, window: &Any<'_>, axes: &Any<'_>) -> Result<Nd<'py>> {
    let (window, axes) = (args::integers(window)?, args::axes(Some(axes), false)?);
    NdArray::derive(a, |a| a.sliding_window_view(window, axes))
}

#[pyfunction]
fn real_if_close<'py>(a: &Nd<'py>, tolerance: f64) -> Result<Nd<'py>> {
    NdArray::derive(a, |a| strida::real_if_close(a, tolerance))
}

#[pyfunction]
fn einsum_alone<'py>(a: &Nd<'py>, subscripts: &str) -> Result<Nd<'py>> {
    let array = a.get().array();
    let result = crate::gil::compute(a.py(), &[array], || array.einsum(subscripts))?;
    NdArray::derive(a, |_| Ok(result))
}

#[pyfunction]
fn split<'py>(a: &Nd<'py>, cuts: &Any<'py>, axis: isize, even: bool) -> Result<Any<'py>> {
    let sections: strida::Sections = match cuts.is_instance_of::<PyList>() {
        true => Vec::<isize>::take(cuts)?.into(),
        false => isize::take(cuts)?.into(),
    };
    let split = if even { strida::split } else { strida::array_split };
    let views = PyList::empty(a.py());
    for part in split(a.get().array(), sections, axis)? {
        views.append(NdArray::derive(a, |_| Ok(part))?)?;
    }
    Ok(views.into_any())
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, moveaxis, expand_dims, flip, rot90, diagonal);
    add_functions!(module, broadcast_to, sliding_window_view, split, real_if_close, einsum_alone);
    Ok(())
}
