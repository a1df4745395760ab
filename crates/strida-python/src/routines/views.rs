//! Routines that return views. Each has the class of its array.

use pyo3::prelude::*;
use pyo3::types::PyList;
use smallvec::SmallVec;
use strida::raw::Transform;
use strida::{ArrayRef, Meshgrid, Slice, Statistic};
use strida_layout::{AxisSet, SliceItem};

use super::parameter::Parameter;
use super::{Any, when};
use crate::capi::{Get, IntoPython, Member, Rest, members};
use crate::coerce::any_array;
use crate::error::{Result, try_collect};
use crate::glue::glue;
use crate::ndarray::NdArray;
use crate::ufunc::is_ordinary;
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

pub const PUBLIC: &[Member] = members! {
    /// A view with some axes reversed, by default all.
    def "flip(m, axis=None)" => flip,
    /// Each argument as an array with at least one axis.
    def "atleast_1d(*arys)" => at_least::<1>,
    /// Each argument as an array with at least two axes. A vector becomes a row.
    def "atleast_2d(*arys)" => at_least::<2>,
    /// Each argument as an array with at least three axes.
    def "atleast_3d(*arys)" => at_least::<3>,
};

fn flip<'py>(m: &Any<'py>, axis: Option<&Any<'py>>) -> Result<Any<'py>> {
    let array = any_array(m)?;
    let ndim = array.get().array().ndim();
    let chosen = match axis {
        Some(axis) if is_ordinary(axis) => AxisSet::from_axes(&args::dims(axis)?, ndim)?,
        Some(axes) => {
            let axes = glue!(m.py(), _axes.several)?.call1((axes,))?;
            AxisSet::from_axes(&args::dims(&axes)?, ndim)?
        }
        None => AxisSet::all(ndim),
    };
    let step = |axis| Slice::FULL.step_by(if chosen.contains(axis) { -1 } else { 1 }).into();
    let items: SmallVec<[SliceItem; 2]> = (0..ndim).map(step).collect();
    let view = NdArray::transformed(&array, &Transform::Slice(&items))?.into_any();
    Ok(if ndim == 0 { view.get_item(())? } else { view })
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
fn flipud<'py>(a: &Nd<'py>) -> Result<Nd<'py>> {
    NdArray::derive(a, ArrayRef::flipud)
}

#[pyfunction]
fn fliplr<'py>(a: &Nd<'py>) -> Result<Nd<'py>> {
    NdArray::derive(a, ArrayRef::fliplr)
}

fn at_least<'py, const NDIM: usize>(arrays: Rest<'_, 'py>) -> Result<Any<'py>> {
    let one = |given: &Any<'py>| match any_array(given)? {
        a if a.get().array().ndim() >= NDIM => Ok(a),
        a => NdArray::derive(&a, |a| if NDIM == 3 { a.atleast_3d() } else { a.atleast_nd(NDIM) }),
    };
    match arrays.as_slice() {
        [only] => one(only).map(Bound::into_any),
        all => try_collect(all.iter().map(one))?.into_python(arrays.py),
    }
}

#[pyfunction]
fn fill_nan<'py>(a: &Nd<'py>, value: i32) -> Result<Nd<'py>> {
    let array = a.get().array();
    let fill = || Statistic::new(array, ..).skip_nan().filled(value);
    let filled = crate::gil::compute(a.py(), &[array], fill)?;
    NdArray::derive(a, |_| Ok(filled))
}

#[pyfunction]
fn meshgrid<'py>(vectors: Vec<Nd<'py>>, ij: bool, sparse: bool) -> Result<Vec<Nd<'py>>> {
    let grid = Meshgrid::new(vectors.iter().map(|x| x.get().array()).collect::<Vec<_>>());
    let grid = when(when(grid, ij, Meshgrid::ij), sparse, Meshgrid::sparse);
    vectors.iter().zip(grid.views()?).map(|(x, view)| NdArray::derive(x, |_| Ok(view))).collect()
}

#[pyfunction]
fn split<'py>(a: &Nd<'py>, how: &str, cuts: &Any<'py>, axis: isize) -> Result<Any<'py>> {
    let sections: strida::Sections = match cuts.is_instance_of::<PyList>() {
        true => Vec::<isize>::take(cuts)?.into(),
        false => isize::take(cuts)?.into(),
    };
    let array = a.get().array();
    let parts = match how {
        "hsplit" => strida::hsplit(array, sections),
        "vsplit" => strida::vsplit(array, sections),
        "dsplit" => strida::dsplit(array, sections),
        "split" => strida::split(array, sections, axis),
        _ => strida::array_split(array, sections, axis),
    };
    let views = PyList::empty(a.py());
    for part in parts? {
        views.append(NdArray::derive(a, |_| Ok(part))?)?;
    }
    Ok(views.into_any())
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, moveaxis, expand_dims, flipud, fliplr, rot90, diagonal);
    add_functions!(module, broadcast_to, sliding_window_view, split, real_if_close, einsum_alone);
    add_functions!(module, fill_nan, meshgrid);
    Ok(())
}
