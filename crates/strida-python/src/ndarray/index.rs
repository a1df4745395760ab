//! `array[index]`, for reading and for assignment.
//!
//! An index is converted in the cheapest form that can hold it:
//!
//! 1. an integer in bounds for each axis is the address of an [`element`];
//! 2. integers, slices, `None` and `...` are [basic items](basic_item), which the layout applies;
//! 3. anything else is an [`Index`], which `strida_index` classifies.

use std::ffi::c_int;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyEllipsis, PyInt, PyList, PySlice, PyString, PyTuple};
use smallvec::SmallVec;
use strida::raw::{self, Transform};
use strida::{ArrayRef, DType, Slice, View};
use strida_dtype::{Item, ItemMut, Kind};
use strida_index::{Entry, Path, Prepared, Selection};
use strida_layout::{MAX_DIMS, SliceItem};

use super::{NdArray, writeback};
use crate::args::{items_of, small_integer};
use crate::capi::fields::slice_parts;
use crate::capi::{Exact, Get, slot};
use crate::coerce::{any_array, array_as, foreign, value_for};
use crate::element::pack;
use crate::error::{Result, exception, raise};
use crate::gil::{attach, compute_sized, elements_of};
use crate::glue::warn_if_discarding;
use crate::scalar;

type Any<'py> = Bound<'py, PyAny>;
type Nd<'py> = Bound<'py, NdArray>;

pub fn slots() -> Vec<ffi::PyType_Slot> {
    /// # Safety
    /// `value` is a live object, or null for `del`.
    #[inline(always)]
    unsafe fn set_or_delete(
        array: &Nd<'_>,
        index: &Any<'_>,
        value: *mut ffi::PyObject,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        match unsafe { Borrowed::from_ptr_or_opt(array.py(), value) } {
            Some(value) => set_item(array, index, &value),
            None => raise!(PyValueError, "cannot delete array elements"),
        }
    }
    vec![
        slot!(Py_mp_subscript, |array: NdArray, index: PyAny| get_item(array, index)),
        slot!(Py_sq_item, |array: NdArray; position: isize| get_row(array, position)),
        slot!(Py_mp_ass_subscript -> c_int, |array: NdArray, index: PyAny; value: *mut ffi::PyObject| {
            // SAFETY: the interpreter passes such a value.
            unsafe { set_or_delete(array, index, value) }
        }),
        slot!(Py_sq_ass_item -> c_int, |array: NdArray; position: isize, value: *mut ffi::PyObject| {
            // SAFETY: the interpreter passes such a value.
            unsafe { set_or_delete(array, &PyInt::new(array.py(), position), value) }
        }),
    ]
}

/// The bytes from the start of an axis to `position`, if that is in bounds.
#[inline(always)]
fn offset_along(position: isize, len: usize, stride: isize) -> Option<isize> {
    let position = if position < 0 { position + len as isize } else { position };
    ((position as usize) < len).then(|| position * stride)
}

/// The address of the element that `index` names, if it is an integer in bounds for each axis.
#[inline(always)]
fn element(array: &ArrayRef, index: &[Any<'_>]) -> Option<*const u8> {
    let along = |item, len, stride| offset_along(small_integer(item)?, len, stride);
    let offset = match (index, array.shape(), array.strides()) {
        ([item], &[len], &[stride]) => along(item, len, stride)?,
        ([row, column], &[rows, columns], &[down, across]) => {
            (!is_slice(row) && !is_slice(column)).then_some(())?;
            along(row, rows, down)? + along(column, columns, across)?
        }
        (_, shape, strides) if shape.len() == index.len() => offset_of(index, shape, strides)?,
        _ => return None,
    };
    Some(array.as_ptr().wrapping_offset(offset))
}

#[inline(never)]
fn offset_of(index: &[Any<'_>], shape: &[usize], strides: &[isize]) -> Option<isize> {
    let axes = index.iter().zip(shape).zip(strides);
    axes.map(|((item, &len), &stride)| offset_along(small_integer(item)?, len, stride)).sum()
}

#[inline(always)]
fn is_slice(object: &Any<'_>) -> bool {
    object.is_exact_instance_of::<PySlice>()
}

/// The value of a `slice` whose parts are `None` or [small integers](small_integer).
#[inline(always)]
fn plain_slice(slice: &Bound<'_, PySlice>) -> Option<Slice> {
    let [start, stop, step] = slice_parts(slice);
    let (start, stop) = (
        if start.is_none() { None } else { Some(small_integer(start)?) },
        if stop.is_none() { None } else { Some(small_integer(stop)?) },
    );
    let step = if step.is_none() { 1 } else { small_integer(step)? };
    (step != 0 && step != isize::MIN).then(|| Slice::new(start, stop, step))
}

/// The value of an object that is a `slice`.
fn slice_of(object: &Any<'_>) -> Result<Slice> {
    let (mut start, mut stop, mut step) = (0, 0, 0);
    // SAFETY: the callers checked that the object is a slice.
    if unsafe { ffi::PySlice_Unpack(object.as_ptr(), &mut start, &mut stop, &mut step) } < 0 {
        return Err(crate::error::fetch(object.py()));
    }
    Ok(Slice::new(Some(start), Some(stop), step))
}

/// An item of an index that gives a view, if reading it runs no Python code.
#[inline(always)]
fn basic_item(object: &Any<'_>) -> Option<SliceItem> {
    if let Some(slice) = object.exact::<PySlice>() {
        return plain_slice(slice).map(SliceItem::Slice);
    }
    match small_integer(object) {
        Some(position) => Some(SliceItem::Index(position)),
        None if object.is_none() => Some(SliceItem::NewAxis),
        None => object.is_exact_instance_of::<PyEllipsis>().then_some(SliceItem::Ellipsis),
    }
}

/// What `then` gives for the items of `index`, if they are all [basic](basic_item). It is compiled
/// for one item, for two, and for any number.
macro_rules! with_basic_index {
    ($index:expr, |$items:ident| $then:expr) => {
        match $index {
            [a] => match basic_item(a) {
                Some(a) => Some({
                    let $items = &[a];
                    $then
                }),
                None => None,
            },
            [a, b] => match (basic_item(a), basic_item(b)) {
                (Some(a), Some(b)) => Some({
                    let $items = &[a, b];
                    $then
                }),
                _ => None,
            },
            many => match basic_items(many) {
                Some(all) => Some({
                    let $items = &all[..];
                    $then
                }),
                None => None,
            },
        }
    };
}

#[inline(never)]
fn basic_items(index: &[Any<'_>]) -> Option<SmallVec<[SliceItem; 4]>> {
    let mut items = SmallVec::new();
    for item in Some(index).filter(|index| index.len() <= MAX_DIMS)? {
        items.push(basic_item(item)?);
    }
    Some(items)
}

/// One entry of an index, with a reference to its array if it has one.
pub enum IndexEntry<'py> {
    Basic(Entry<'static>),
    Array(Nd<'py>),
}

impl<'py> IndexEntry<'py> {
    #[inline]
    pub fn new(object: &Any<'py>) -> Result<Self> {
        Ok(Self::Basic(match object {
            _ if object.is_exact_instance_of::<PyInt>() => Entry::Integer(position_of(object)?),
            _ if object.is_exact_instance_of::<PySlice>() => Entry::Slice(slice_of(object)?),
            _ if object.is_none() => Entry::NewAxis,
            _ if object.is_exact_instance_of::<PyEllipsis>() => Entry::Ellipsis,
            _ if object.is_instance_of::<PyBool>() => Entry::Bool(object.is_truthy()?),
            _ => return Self::array_or_integer(object),
        }))
    }

    fn array_or_integer(object: &Any<'py>) -> Result<Self> {
        if let Ok(array) = object.cast::<NdArray>() {
            return Ok(Self::Array(array.clone()));
        }
        if let Some(position) = foreign::is_plain(object).then(|| small_integer(object)).flatten() {
            return Ok(Self::Basic(Entry::Integer(position)));
        }
        // SAFETY: the object is alive.
        let has_index = unsafe { ffi::PyIndex_Check(object.as_ptr()) } != 0;
        if has_index
            && !object.hasattr(pyo3::intern!(object.py(), "__len__"))?
            && let Ok(position) = position_of(object)
        {
            return Ok(Self::Basic(Entry::Integer(position)));
        }
        let array = any_array(object)?;
        let (kind, empty) = (array.get().array().dtype().kind(), array.get().array().is_empty());
        if empty && !object.hasattr("dtype")? {
            return array_as(&array, Some(&DType::of::<i64>())).map(Self::Array);
        }
        if !kind.is_integer() && kind != Kind::Bool {
            raise!(
                PyIndexError,
                "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and \
                 integer or boolean arrays are valid indices"
            );
        }
        Ok(Self::Array(array))
    }

    #[inline]
    pub fn entry(&self) -> Entry<'_> {
        match self {
            Self::Basic(entry) => *entry,
            Self::Array(array) => Entry::Array(array.get().array().operand()),
        }
    }
}

fn position_of(object: &Any<'_>) -> Result<isize> {
    object.extract().map_err(|_: PyErr| {
        exception!(PyIndexError, "cannot fit 'int' into an index-sized integer")
    })
}

/// Anything that can stand between the square brackets.
pub struct Index<'py>(SmallVec<[IndexEntry<'py>; 4]>);

impl<'py> Index<'py> {
    pub fn new(index: &Any<'py>) -> Result<Self> {
        let mut entries = SmallVec::new();
        match index.cast::<PyTuple>() {
            Ok(tuple) if tuple.len() > 2 * MAX_DIMS => {
                raise!(PyIndexError, "too many indices for array")
            }
            Ok(tuple) => {
                for entry in tuple.iter_borrowed() {
                    entries.push(IndexEntry::new(&entry)?);
                }
            }
            Err(_) => entries.push(IndexEntry::new(index)?),
        }
        Ok(Self(entries))
    }

    pub fn entries(&self) -> SmallVec<[Entry<'_>; 4]> {
        self.0.iter().map(IndexEntry::entry).collect()
    }

    /// The size of the largest index array, if there is one.
    fn largest_array(&self) -> Option<usize> {
        let sizes = self.0.iter().filter_map(|entry| match entry {
            IndexEntry::Array(index) => Some(index.get().array().size()),
            IndexEntry::Basic(_) => None,
        });
        sizes.max()
    }

    /// Roughly how many elements the index moves, or 0 to keep the GIL.
    pub fn work(&self, array: &ArrayRef) -> usize {
        self.largest_array().filter(|_| array.dtype().is_plain()).unwrap_or(0)
    }
}

/// The step from `array` to the field that `index` names, if it has fields and that is a string.
fn field<'a>(array: &'a ArrayRef, index: &Any<'_>) -> Result<Option<Transform<'a>>> {
    let (Some(_), Ok(name)) = (array.dtype().fields(), index.cast::<PyString>()) else {
        return Ok(None);
    };
    let name = name.to_str()?;
    let Ok(field) = array.dtype().field(name) else {
        raise!(PyValueError, "no field of name {name}")
    };
    Ok(Some(Transform::Part(field.dtype(), field.offset())))
}

/// The view of the fields that `index` lists, if `array` has fields and it names any.
fn fields<'a>(array: &'a ArrayRef, index: &Any<'_>) -> Result<Option<View<'a>>> {
    if array.dtype().fields().is_none() {
        return Ok(None);
    }
    let has_names = |names: &Nd<'_>| names.get().array().dtype().kind() == Kind::Unicode;
    if !index.is_instance_of::<PyList>() && !index.cast().is_ok_and(has_names) {
        return Ok(None);
    }
    match index.try_iter()?.map(|name| name?.extract()).collect::<PyResult<Vec<String>>>() {
        Ok(names) if !names.is_empty() => Ok(Some(array.fields(&names)?)),
        _ => Ok(None),
    }
}

#[inline(always)]
fn get_item<'py>(array: &Nd<'py>, index: &Any<'py>) -> Result<Any<'py>> {
    if is_slice(index) {
        return get_part(array, index);
    }
    let source = array.get().array();
    match element(source, items_of(index)) {
        // SAFETY: `element` checked the bounds.
        Some(at) => NdArray::scalar_at(array, unsafe { Item::from_raw(at, source.dtype()) }),
        None => get_part(array, index),
    }
}

/// `array[position]`.
#[inline(always)]
pub fn get_row<'py>(array: &Nd<'py>, position: isize) -> Result<Any<'py>> {
    let source = array.get().array();
    if let (&[len], &[stride]) = (source.shape(), source.strides())
        && let Some(offset) = offset_along(position, len, stride)
    {
        // SAFETY: the position is in bounds.
        let item =
            unsafe { Item::from_raw(source.as_ptr().wrapping_offset(offset), source.dtype()) };
        return NdArray::scalar_at(array, item);
    }
    get_subarray(array, position)
}

#[inline(never)]
fn get_subarray<'py>(array: &Nd<'py>, position: isize) -> Result<Any<'py>> {
    NdArray::transformed(array, &Transform::Slice(&[SliceItem::Index(position)]))
        .map(Bound::into_any)
}

/// `array[index]`, for an index that is not that of one element.
#[inline(never)]
fn get_part<'py>(array: &Nd<'py>, index: &Any<'py>) -> Result<Any<'py>> {
    let view = with_basic_index!(items_of(index), |items| {
        NdArray::transformed(array, &Transform::Slice(items))
    });
    if let Some(view) = view {
        return view.map(Bound::into_any);
    }
    if let Some(index) = index.exact::<NdArray>()
        && index.get().array().ndim() > 0
        && !array.get().array().dtype().has_parts()
        && array.get().array().dtype().is_plain()
    {
        return gather(array, index.get().array());
    }
    attach(|_| get_any(array, index))
}

/// `array[index]`, for plain elements and one index array that has axes, and so makes a copy.
#[inline(never)]
fn gather<'py>(array: &Nd<'py>, index: &ArrayRef) -> Result<Any<'py>> {
    let (source, entries) = (array.get().array().operand(), [Entry::Array(index.operand())]);
    let gather = || strida_index::get(source, &entries)?.into_owned();
    Ok(NdArray::like(array, compute_sized(array.py(), index.size(), gather)?.into())?.into_any())
}

#[inline(never)]
fn get_any<'py>(array: &Nd<'py>, index: &Any<'py>) -> Result<Any<'py>> {
    if let Some(part) = field(array.get().array(), index)? {
        return NdArray::transformed(array, &part).map(Bound::into_any);
    }
    if let Some(view) = fields(array.get().array(), index)? {
        return Ok(NdArray::derive(array, |_| Ok(view))?.into_any());
    }
    let index = Index::new(index)?;
    // Reading the index may have resized the array.
    let (source, entries) = (array.get().array(), index.entries());
    let select = || strida_index::get(source.operand(), &entries);
    if index.largest_array().is_none() {
        return selected(array, select()?);
    }
    // An integer that came as a 0-d array makes a copy where a plain one makes a view.
    let copy = compute_sized(array.py(), index.work(source), || match select()? {
        Selection::Scalar(_) => Ok(None),
        many => many.into_owned().map(Some),
    })?;
    selected(array, copy.map_or_else(select, |copy| Ok(Selection::Copy(copy)))?)
}

/// The Python form of what an index selected from `array`.
pub fn selected<'py>(array: &Nd<'py>, selection: Selection<'_>) -> Result<Any<'py>> {
    Ok(match selection {
        Selection::Scalar(item) => return NdArray::scalar_at(array, item),
        Selection::View(view) => NdArray::derive(array, |_| Ok(View::from(view)))?,
        copy => NdArray::like(array, copy.into_owned()?.into())?,
    }
    .into_any())
}

#[inline(always)]
fn set_item(array: &Nd<'_>, index: &Any<'_>, value: &Any<'_>) -> Result<()> {
    if let Some(value) = value.exact::<NdArray>()
        && value.get().is_deferred()
        && set_deferred(array, index, value)?
    {
        return Ok(());
    }
    array.get().check_writeable()?;
    let target = array.get().array();
    let Some(at) = element(target, items_of(index)) else { return set_part(array, index, value) };
    // SAFETY: `element` checked the bounds, and the array is writeable.
    let mut item = unsafe { ItemMut::from_raw(at.cast_mut(), target.dtype()) };
    if scalar::store(value, &mut item) { Ok(()) } else { attach(|_| pack(value, item)) }
}

/// Computes `value` straight into `array[index]`, and says whether it could.
#[inline(never)]
fn set_deferred(array: &Nd<'_>, index: &Any<'_>, value: &Nd<'_>) -> Result<bool> {
    let view = |items: &[SliceItem]| {
        attach(|_| NdArray::transformed(array, &Transform::Slice(items)).ok())
    };
    // An index that is at fault fails again, after the warnings of the value.
    let part = match array.is_exact_instance_of::<NdArray>() {
        true => with_basic_index!(items_of(index), |items| view(items)).flatten(),
        false => None,
    };
    part.map_or(Ok(false), |part| crate::deferred::assign(&part, value))
}

/// `array[index] = value`, for an array that is writeable.
#[inline(never)]
fn set_part(array: &Nd<'_>, index: &Any<'_>, value: &Any<'_>) -> Result<()> {
    let mut part = array.get().array_mut()?.into_operand();
    let sliced = with_basic_index!(items_of(index), |items| {
        part.transform_in_place(&Transform::Slice(items))
    });
    let Some(sliced) = sliced else { return attach(|_| set_any(array, index, value)) };
    let part = sliced.map(|()| ArrayRef::from_operand_mut(&mut part))?;
    // An in-place operator on a part ends by assigning that part to itself.
    if let Some(source) = value.exact::<NdArray>().map(|source| source.get().array())
        && source.as_ptr() == part.as_ptr()
        && source.dtype().is(part.dtype())
        && source.layout().has_shape_of(part.layout())
        && source.strides().iter().eq(part.strides())
    {
        return Ok(());
    }
    // SAFETY: this is a part of the array, which is writeable.
    unsafe { writeback::assign_to(part, value) }
}

#[inline(never)]
fn set_any(array: &Nd<'_>, index: &Any<'_>, value: &Any<'_>) -> Result<()> {
    let (py, whole) = (array.py(), array.get().array());
    // SAFETY: the callers pass a part of the array, which is writeable.
    let assign_to = |part: &ArrayRef| unsafe {
        let (first, layout) = (part.as_ptr().cast_mut(), part.layout().clone());
        writeback::assign_to(&mut raw::view_mut(first, layout, part.dtype().clone(), true), value)
    };
    if let Some(part) = field(whole, index)? {
        let mut view = array.get().array_mut()?.into_operand();
        view.transform_in_place(&part)?;
        // SAFETY: this is a part of the array, which is writeable.
        return unsafe { writeback::assign_to(ArrayRef::from_operand_mut(&mut view), value) };
    }
    if let Some(view) = fields(whole, index)? {
        return assign_to(&view);
    }
    let index = Index::new(index)?;
    let prepared = Prepared::new(whole.layout(), &index.entries())?;
    if matches!(prepared.path(), Path::Scalar | Path::View) {
        return match prepared.get(whole.operand())? {
            Selection::Scalar(item) => {
                // SAFETY: this is an element of the array, which is writeable.
                pack(value, unsafe { ItemMut::from_raw(item.as_ptr().cast_mut(), whole.dtype()) })
            }
            Selection::View(view) => assign_to(ArrayRef::from_operand(&view)),
            _ => raise!(PyIndexError, "a basic index made a copy"),
        };
    }
    let ndim =
        if crate::dtype::has_objects(whole.dtype()) { prepared.shape()?.len() } else { MAX_DIMS };
    let source = value_for(value, whole.dtype(), ndim)?;
    let (source, mut target) = (source.get().array(), array.get().array_mut()?);
    if prepared.path() == Path::Mask && source.ndim() > 1 {
        raise!(
            PyTypeError,
            "NumPy boolean array indexing assignment requires a 0 or 1-dimensional input, input \
             has {} dimensions",
            source.ndim()
        );
    }
    warn_if_discarding(py, source.dtype(), whole.dtype())?;
    let work = if elements_of([source].into_iter()) == 0 { 0 } else { index.work(whole) };
    compute_sized(py, work, || {
        strida_ufunc::reporting("cast", || prepared.set(target.operand_mut(), source.operand()))
    })
}
