//! The methods that copy, convert, or see the same memory in another way.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use strida::raw::{Layout, Transform};
use strida::{ArrayRef, Casting, CowArray, DType, Order, View};
use strida_layout::{infer_shape, normalize_index};

use super::NdArray;
use super::attributes::transposed;
use crate::args::{self, Given};
use crate::capi::{Get, Member, Rest, members};
use crate::coerce::{Request, assign, to_scalar};
use crate::deferred::{self, Operation};
use crate::dtype::dtype_of;
use crate::element::{bytes_of, to_list, unpack};
use crate::error::{Result, raise};
use crate::gil::{compute, compute_sized, elements_of};

type Any<'py> = Bound<'py, PyAny>;
type Nd<'py> = Bound<'py, NdArray>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

pub const MEMBERS: &[Member] = members! {
    /// A copy, by default in C order.
    ///
    /// `order` is 'C' (by rows), 'F' (by columns), 'A' ('F' for a Fortran array) or
    /// 'K' (as in memory).
    def unattached "copy($self, order='C')" => copy,
    /// A copy with another dtype.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `copy`. `casting` is 'no', 'equiv', 'safe',
    /// 'same_kind', 'unsafe', or 'same_value' to refuse a cast that changes any element.
    def "astype($self, dtype, order='K', casting='unsafe', subok=True, copy=True)" => astype,
    /// The same memory as another dtype, or as another class.
    def "view($self, dtype=..., type=None)" => view,
    /// A view of the part of each element that has `dtype` and starts at `offset`.
    def "getfield($self, dtype, offset=0)" => getfield,
    /// Assigns to the part that `getfield` gives.
    def "setfield($self, val, /, dtype, offset=0)" => setfield,
    /// The same elements with another shape: a view if there can be one, and otherwise a copy.
    ///
    /// `order` is 'C' (by rows), 'F' (by columns) or 'A' ('F' for a Fortran array).
    def unattached "reshape($self, *shape, order='C', copy=None)" => reshape,
    /// The elements along one axis: a view if they are contiguous, and otherwise a copy.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `copy`.
    def unattached "ravel($self, order='C')" => ravel,
    /// A copy of the elements along one axis.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `copy`.
    def unattached "flatten($self, order='C')" => flatten,
    /// A view with the axes in the given order, by default reversed.
    def "transpose($self, *axes)" => transpose,
    /// A view with two axes exchanged.
    def "swapaxes($self, axis1, axis2, /)" => swapaxes,
    /// A view without the given axes of length 1, or without all such.
    def "squeeze($self, axis=None)" => squeeze,
    /// The array with the bytes of each element reversed.
    def "byteswap($self, inplace=False)" => byteswap,
    /// Sets every element to one value.
    def "fill($self, value, /)" => fill,
    /// The elements as nested lists of Python's own types.
    def unattached "tolist($self)" => tolist,
    /// The bytes of the elements.
    ///
    /// `order` is 'C', 'F', 'A' or 'K'.
    def "tobytes($self, order='C')" => tobytes,
    /// One element as a Python object: the only one, or that at a flat or a full index.
    def "item($self, *args)" => item,
};

/// The view whose C order is what `order` means for `array`.
fn in_order(array: &ArrayRef, order: Order) -> strida::Result<View<'_>> {
    let flags = array.flags();
    match order {
        Order::F => Ok(array.t()),
        Order::A | Order::K if flags.f_contiguous() && !flags.c_contiguous() => Ok(array.t()),
        Order::K if !flags.c_contiguous() => array.transpose(&array.layout().axes_by_stride()[..]),
        _ => Ok(array.view()),
    }
}

fn flattened<'a>(py: Python<'_>, view: &View<'a>, copy: bool) -> Result<CowArray<'a>> {
    if view.flags().c_contiguous() && !copy {
        return Ok(view.reshape(view.size())?);
    }
    compute(py, &[view], || view.copy()?.into_reshape(view.size())).map(CowArray::Owned)
}

fn copy<'py>(array: &Nd<'py>, order: Optional<'_, 'py>) -> Result<Nd<'py>> {
    let (source, order) = (array.get().array(), args::order(order, Order::C)?);
    NdArray::like(array, compute(array.py(), &[source], || source.copy_in(order))?)
}

fn astype<'py>(
    array: &Nd<'py>,
    dtype: &Any<'py>,
    order: Optional<'_, 'py>,
    casting: Optional<'_, 'py>,
    subok: bool,
    copy: bool,
) -> Result<Nd<'py>> {
    let (dtype, order) = (dtype_of(dtype)?, args::order(order, Order::K)?);
    if order == Order::K
        && casting.is_none()
        && copy
        && deferred::is_cast_worth_it(array, &dtype)
        && let Some(cast) = deferred::apply(Operation::Cast(&dtype), &[array])
    {
        return Ok(cast?.cast_into()?);
    }
    let flags = array.get().array().flags();
    let must_copy = copy
        || (!subok && !array.is_exact_instance_of::<NdArray>())
        || (order == Order::A && !flags.c_contiguous() && !flags.f_contiguous());
    let (dtype, copy) = (Some(&dtype), must_copy.then_some(true));
    let request = Request { dtype, order, subok, copy, ..Request::default() };
    if casting.is_some_and(|casting| casting.eq("same_value").unwrap_or(false)) {
        let cast = request.cast(array, Casting::Unsafe);
        let check = crate::glue::glue!(array.py(), _ndarray.check_same_value)?;
        return Ok(check.call1((array, cast?))?.cast_into()?);
    }
    request.cast(array, args::casting(casting, Casting::Unsafe)?)
}

fn view<'py>(array: &Nd<'py>, dtype: Given<'py>, class: Optional<'_, 'py>) -> Result<Nd<'py>> {
    let is_class = |given: &Any<'_>| {
        given.cast::<PyType>().is_ok_and(|class| class.is_subclass_of::<NdArray>().unwrap_or(false))
    };
    let (dtype, class) = match (dtype.0.as_ref(), class) {
        (Some(class), Some(_)) if is_class(class) => {
            raise!(PyValueError, "Cannot specify output type twice.")
        }
        (Some(class), None) if is_class(class) => (None, Some(class)),
        (_, Some(class)) if !is_class(class) => {
            raise!(PyValueError, "Type must be a sub-type of ndarray type")
        }
        given => given,
    };
    let (dtype, source) = (dtype.map(dtype_of).transpose()?, array.get().shared());
    let view = match dtype {
        Some(open) if open.is_raw() => {
            source.clone().into_view_as(open.complete_for(source.dtype()))?
        }
        Some(dtype) => array.get().transform(&Transform::Reinterpret(&dtype))?,
        None => source.clone(),
    };
    let class = class.map_or_else(|| Ok(array.get_type()), |class| class.clone().cast_into())?;
    NdArray::view_with_class(array, view, &class, array)
}

fn getfield<'py>(array: &Nd<'py>, dtype: &Any<'py>, offset: isize) -> Result<Nd<'py>> {
    let (dtype, Ok(offset)) = (dtype_of(dtype)?, usize::try_from(offset)) else {
        raise!(PyValueError, "offset is negative");
    };
    NdArray::transformed(array, &Transform::Part(&dtype, offset))
}

fn setfield<'py>(array: &Nd<'py>, value: &Any<'py>, dtype: &Any<'py>, offset: isize) -> Result<()> {
    assign(&mut getfield(array, dtype, offset)?.get().array_mut()?, value)
}

fn reshape<'py>(
    array: &Nd<'py>,
    shape: Rest<'_, 'py>,
    order: Optional<'_, 'py>,
    copy: Given<'py>,
) -> Result<Nd<'py>> {
    if shape.is_empty() {
        raise!(PyTypeError, "reshape() takes exactly 1 argument (0 given)");
    }
    if shape.only().is_some_and(|shape| shape.is_none()) {
        return NdArray::view_of(array, array.get().shared().clone());
    }
    // Any negative length is the unknown one.
    let mut lens = args::spread_integers(shape)?;
    lens.iter_mut().for_each(|len| *len = (*len).max(-1));
    let (order, copy) = (args::order(order, Order::C)?, args::copy_mode(&copy, None)?);
    let source = array.get().array();
    let shape = infer_shape(&lens, source.size())?;
    let can_view = (order == Order::C && source.flags().c_contiguous())
        || source.layout().reshape(&shape, source.itemsize(), order)?.is_some();
    match (can_view, copy) {
        (true, None | Some(false)) => {
            NdArray::transformed(array, &Transform::Reshape(&shape, order))
        }
        (false, Some(false)) => {
            raise!(PyValueError, "Unable to avoid creating a copy while reshaping.")
        }
        _ => {
            let reshape = Transform::Reshape(&shape, order);
            let copy = || source.copy_in(order)?.into_operand().transform(&reshape);
            NdArray::like(array, compute(array.py(), &[source], copy)?.into())
        }
    }
}

fn ravel<'py>(array: &Nd<'py>, order: Optional<'_, 'py>) -> Result<Nd<'py>> {
    let (source, order) = (array.get().array(), args::order(order, Order::C)?);
    if order == Order::C && source.flags().c_contiguous() {
        if source.shape() == [1] {
            // The result has the stride of a new array, which a reshape to the same shape lacks.
            let element = array.get().transform(&Transform::Reshape(&[], Order::C))?;
            return NdArray::view_of(array, element.into_reshape(1)?);
        }
        return NdArray::transformed(array, &Transform::Reshape(&[source.size()], Order::C));
    }
    let flat = flattened(array.py(), &in_order(source, order)?, false)?;
    NdArray::derive(array, |_| Ok(flat))
}

fn flatten<'py>(array: &Nd<'py>, order: Optional<'_, 'py>) -> Result<Nd<'py>> {
    let view = in_order(array.get().array(), args::order(order, Order::C)?)?;
    NdArray::like(array, flattened(array.py(), &view, true)?.into_owned()?)
}

fn transpose<'py>(array: &Nd<'py>, axes: Rest<'_, 'py>) -> Result<Nd<'py>> {
    if axes.is_empty() || axes.only().is_some_and(|axes| axes.is_none()) {
        return transposed(array);
    }
    NdArray::transformed(array, &Transform::Permute(&args::spread_integers(axes)?))
}

fn swapaxes<'py>(array: &Nd<'py>, axis1: isize, axis2: isize) -> Result<Nd<'py>> {
    NdArray::transformed(array, &Transform::SwapAxes(axis1, axis2))
}

fn squeeze<'py>(array: &Nd<'py>, axis: Optional<'_, 'py>) -> Result<Nd<'py>> {
    let (axes, source) = (args::axes(axis, false)?, array.get().array());
    if source.ndim() == 0 && axes.resolve_reduced(0).is_ok() {
        return Ok(array.clone());
    }
    match source.squeeze(axes)? {
        view if view.ndim() == source.ndim() => Ok(array.clone()),
        view => NdArray::derive(array, |_| Ok(view)),
    }
}

fn byteswap<'py>(array: &Nd<'py>, inplace: bool) -> Result<Nd<'py>> {
    let (py, source) = (array.py(), array.get().array());
    if !inplace {
        return NdArray::like(array, compute(py, &[source], || source.byteswap())?);
    }
    let mut target = array.get().array_mut()?;
    compute(py, &[source], || target.byteswap_in_place()).map(|()| array.clone())
}

fn fill(array: &Nd<'_>, value: &Any<'_>) -> Result<()> {
    let mut target = array.get().array_mut()?;
    let one = to_scalar(value, target.dtype())?;
    compute_sized(value.py(), elements_of([&*target].into_iter()), || target.assign(&one))
}

fn tolist<'py>(array: &Nd<'py>) -> Result<Any<'py>> {
    to_list(array.py(), array.get().array())
}

fn tobytes<'py>(array: &Nd<'py>, order: Optional<'_, 'py>) -> Result<Bound<'py, PyBytes>> {
    let order = Some(args::order(order, Order::C)?).filter(|&order| order != Order::K);
    let (py, source) = (array.py(), array.get().array());
    let turned = order
        .filter(|&order| order != Order::C)
        .map(|order| in_order(source, order))
        .transpose()?;
    let view = turned.as_deref().unwrap_or(source);
    if !view.dtype().is_plain() && *view.dtype() != crate::object::dtype() {
        raise!(PyTypeError, "{} holds references, so it has no bytes; cast it first", view.dtype());
    }
    if !view.dtype().is_plain() {
        let addresses = view.items().map(|item| crate::object::Object::read(py, item));
        let addresses = addresses.map(|object| Ok(object?.as_ptr().addr().to_ne_bytes()));
        return Ok(PyBytes::new(py, addresses.collect::<Result<Vec<_>>>()?.as_flattened()));
    }
    if view.flags().c_contiguous() && !view.dtype().has_parts() {
        return Ok(bytes_of(py, view.operand().as_bytes()?)?.cast_into()?);
    }
    // As raw bytes, so that a record's padding comes along.
    let raw = view.view_as(DType::void(view.itemsize())?)?;
    let layout = Layout::contiguous(raw.shape(), raw.itemsize(), Order::C)?;
    // SAFETY: the new object has room for the dense layout, and nobody else has seen it. The copy
    // writes all of it, or it is dropped unread.
    unsafe {
        let made = ffi::PyBytes_FromStringAndSize(std::ptr::null(), raw.nbytes() as isize);
        let made = Bound::from_owned_ptr_or_err(py, made)?;
        let first = ffi::PyBytes_AsString(made.as_ptr()).cast();
        let mut target = strida::raw::view_mut(first, layout, raw.dtype().clone(), true);
        compute(py, &[&raw], || {
            strida_iter::copy(target.operand_mut(), raw.operand(), Casting::No)
        })?;
        Ok(made.cast_into_unchecked())
    }
}

fn item<'py>(array: &Nd<'py>, index: Rest<'_, 'py>) -> Result<Any<'py>> {
    let (py, array) = (array.py(), array.get().array());
    let mut index = args::spread_integers(index)?;
    match index[..] {
        [] if array.size() == 1 => index.resize(array.ndim(), 0),
        [] => raise!(PyValueError, "can only convert an array of size 1 to a Python scalar"),
        [flat] if array.ndim() != 1 => {
            let position = normalize_index(flat, 0, array.size())?;
            return unpack(py, super::flat::item_at(array, position)?);
        }
        _ if index.len() != array.ndim() => {
            raise!(PyValueError, "incorrect number of indices for array")
        }
        _ => {}
    }
    unpack(py, array.item_at(&index[..])?)
}
