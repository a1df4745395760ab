//! The methods that are the `reduce` of a ufunc.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};
use strida::{Ufunc, ufuncs};

use crate::capi::{Keywords, Member, Rest, members};
use crate::error::Result;
use crate::ufunc::{PyUfunc, simple};

type Any<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

pub const MEMBERS: &[Member] = members! {
    /// sum($self, /, axis=None, dtype=None, out=None, keepdims=False, initial=..., where=True)
    /// --
    ///
    /// The sum along some axes, by default all.
    def "sum($self, axis=None, dtype=None, out=None, *args, **kwargs)" =>
        |a, axis, dtype, out, more, kwargs| reduce(&ufuncs::ADD, a, [axis, dtype, out], more, kwargs),
    /// prod($self, /, axis=None, dtype=None, out=None, keepdims=False, initial=..., where=True)
    /// --
    ///
    /// The product along some axes, by default all.
    def "prod($self, axis=None, dtype=None, out=None, *args, **kwargs)" =>
        |a, axis, dtype, out, more, kwargs| reduce(&ufuncs::MULTIPLY, a, [axis, dtype, out], more, kwargs),
    /// min($self, /, axis=None, out=None, keepdims=False, initial=..., where=True)
    /// --
    ///
    /// The smallest element along some axes, by default all.
    def "min($self, axis=None, out=None, *args, **kwargs)" =>
        |a, axis, out, more, kwargs| reduce(&ufuncs::MINIMUM, a, [axis, None, out], more, kwargs),
    /// max($self, /, axis=None, out=None, keepdims=False, initial=..., where=True)
    /// --
    ///
    /// The largest element along some axes, by default all.
    def "max($self, axis=None, out=None, *args, **kwargs)" =>
        |a, axis, out, more, kwargs| reduce(&ufuncs::MAXIMUM, a, [axis, None, out], more, kwargs),
    /// any($self, /, axis=None, out=None, keepdims=False, *, where=True)
    /// --
    ///
    /// Whether any element is true.
    def "any($self, axis=None, out=None, *args, **kwargs)" =>
        |a, axis, out, more, kwargs| reduce_truths(&ufuncs::LOGICAL_OR, a, [axis, out], more, kwargs),
    /// all($self, /, axis=None, out=None, keepdims=False, *, where=True)
    /// --
    ///
    /// Whether all elements are true.
    def "all($self, axis=None, out=None, *args, **kwargs)" =>
        |a, axis, out, more, kwargs| reduce_truths(&ufuncs::LOGICAL_AND, a, [axis, out], more, kwargs),
};

/// `ufunc.reduce(array, axis, dtype, out, *more, **keywords)`.
#[inline(never)]
fn reduce<'py>(
    ufunc: &Ufunc,
    array: &Any<'py>,
    [axis, dtype, out]: [Optional<'_, 'py>; 3],
    more: Rest<'_, 'py>,
    Keywords(keywords): Keywords<'_, 'py>,
) -> Result<Any<'py>> {
    let py = array.py();
    let all = py.None().into_bound(py);
    let keepdims =
        keywords.map(|given| given.get_item(intern!(py, "keepdims"))).transpose()?.flatten();
    let given = [Some(array), axis.or(Some(&all)), dtype, out, keepdims.as_ref()];
    if more.is_empty()
        && keywords.map_or(0, |given| given.len()) == usize::from(keepdims.is_some())
        && let Some(result) = simple::reduce(ufunc, given)
    {
        return result;
    }
    let args = (array, axis, dtype, out).into_pyobject(py)?.add(PyTuple::new(py, more.iter())?)?;
    let args = args.cast_into::<PyTuple>()?;
    Ok(PyUfunc::of(py, ufunc)?.call_method(intern!(py, "reduce"), args, keywords)?)
}

/// As [`reduce`], with `bool` as the dtype unless the keywords have one.
fn reduce_truths<'py>(
    ufunc: &Ufunc,
    array: &Any<'py>,
    [axis, out]: [Optional<'_, 'py>; 2],
    more: Rest<'_, 'py>,
    keywords: Keywords<'_, 'py>,
) -> Result<Any<'py>> {
    let py = array.py();
    let given = keywords.0.map(|all| all.call_method1("pop", ("dtype", py.None()))).transpose()?;
    let given = given.filter(|dtype| !dtype.is_none());
    let dtype = given.unwrap_or_else(|| py.get_type::<PyBool>().into_any());
    reduce(ufunc, array, [axis, Some(&dtype), out], more, keywords)
}
