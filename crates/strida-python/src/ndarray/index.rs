//! `array[index]`, for reading and for assignment.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList, PySlice, PyString, PyTuple};
use smallvec::SmallVec;
use strida::raw::{Layout, Transform};
use strida::{ArrayRef, DType, Slice, View};
use strida_dtype::{Item, ItemMut, Kind};
use strida_index::{Entry, Path, Prepared, Selection};
use strida_layout::{MAX_DIMS, normalize_index};

use super::NdArray;
use crate::args::{Items, small_integer};
use crate::coerce::{any_array, array_as, value_for};
use crate::element::pack;
use crate::error::{Result, exception, raise};
use crate::gil::{compute_sized, elements_of};
use crate::glue::warn_if_discarding;

type Any<'py> = Bound<'py, PyAny>;

/// One entry of an index, holding its array if it has one.
pub enum Held<'py> {
    Basic(Entry<'static>),
    Array(Bound<'py, NdArray>),
}

impl<'py> Held<'py> {
    #[inline]
    pub fn new(object: &Any<'py>) -> Result<Self> {
        let py = object.py();
        Ok(Self::Basic(match object {
            _ if object.is_exact_instance_of::<PyInt>() => Entry::Integer(int_position(object)?),
            _ if object.is_exact_instance_of::<PySlice>() => Entry::Slice(slice(object)?),
            _ if object.is_none() => Entry::NewAxis,
            _ if object.is(py.Ellipsis()) => Entry::Ellipsis,
            _ if object.is_instance_of::<PyBool>() => Entry::Bool(object.is_truthy()?),
            _ => return Self::rare(object),
        }))
    }

    fn rare(object: &Any<'py>) -> Result<Self> {
        if let Ok(array) = object.cast::<NdArray>() {
            return Ok(Self::Array(array.clone()));
        }
        if let Some(position) = small_integer(object) {
            return Ok(Self::Basic(Entry::Integer(position)));
        }
        // SAFETY: the object is alive.
        let has_index = unsafe { ffi::PyIndex_Check(object.as_ptr()) } != 0;
        if has_index
            && !object.hasattr(pyo3::intern!(object.py(), "__len__"))?
            && let Ok(position) = position(object)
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

/// The value of an object that is exactly an `int`.
#[inline(always)]
fn int_position(int: &Any<'_>) -> Result<isize> {
    let mut overflow = 0;
    // SAFETY: the object is a live `int`, for which this cannot fail.
    let value = unsafe { ffi::PyLong_AsLongAndOverflow(int.as_ptr(), &mut overflow) };
    if overflow == 0 { Ok(value as isize) } else { position(int) }
}

fn position(object: &Any<'_>) -> Result<isize> {
    object.extract().map_err(|_: PyErr| {
        exception!(PyIndexError, "cannot fit 'int' into an index-sized integer")
    })
}

#[inline(always)]
pub(super) fn slice(object: &Any<'_>) -> Result<Slice> {
    bounds(object).map(|[start, stop, step]| Slice::new(Some(start), Some(stop), step))
}

#[inline(always)]
fn bounds(object: &Any<'_>) -> Result<[isize; 3]> {
    let (mut start, mut stop, mut step) = (0, 0, 0);
    // SAFETY: the caller checked that the object is a slice.
    if unsafe { ffi::PySlice_Unpack(object.as_ptr(), &mut start, &mut stop, &mut step) } < 0 {
        return Err(PyErr::fetch(object.py()).into());
    }
    Ok([start, stop, step])
}

/// What stands between the square brackets.
pub struct Index<'py>(SmallVec<[Held<'py>; 4]>);

impl<'py> Index<'py> {
    pub fn new(index: &Any<'py>) -> Result<Self> {
        let mut held = SmallVec::new();
        match index.cast::<PyTuple>() {
            Ok(tuple) if tuple.len() > 2 * MAX_DIMS => {
                raise!(PyIndexError, "too many indices for array")
            }
            Ok(tuple) => {
                for entry in tuple.iter_borrowed() {
                    held.push(Held::new(&entry)?);
                }
            }
            Err(_) => held.push(Held::new(index)?),
        }
        Ok(Self(held))
    }

    pub fn entries(&self) -> SmallVec<[Entry<'_>; 4]> {
        self.0.iter().map(Held::entry).collect()
    }

    /// Roughly how many elements the index moves, or 0 to keep the GIL.
    pub fn work(&self, array: &ArrayRef) -> usize {
        let arrays = self.0.iter().filter_map(|held| match held {
            Held::Array(index) => Some(index.get().array().size()),
            Held::Basic(_) => None,
        });
        arrays.max().filter(|_| array.dtype().is_plain()).unwrap_or(0)
    }
}

/// The view of the fields that `index` names, if it names any.
fn fields<'a>(array: &'a ArrayRef, index: &Any<'_>) -> Result<Option<View<'a>>> {
    let (dtype, whole) = (array.dtype(), array.view().into_operand());
    let view = if let Ok(name) = index.cast::<PyString>() {
        let name = name.to_str()?;
        let field =
            dtype.field(name).map_err(|_| exception!(PyValueError, "no field of name {name}"))?;
        whole.transform(&Transform::Part(field.dtype(), field.offset()))
    } else if index.is_instance_of::<PyList>()
        || index
            .cast::<NdArray>()
            .is_ok_and(|names| names.get().array().dtype().kind() == Kind::Unicode)
    {
        match index.try_iter()?.map(|name| name?.extract()).collect::<PyResult<Vec<String>>>() {
            Ok(names) if !names.is_empty() => {
                whole.transform(&Transform::Reinterpret(&dtype.select_fields(names)?))
            }
            _ => return Ok(None),
        }
    } else {
        return Ok(None);
    };
    Ok(Some(view?.into()))
}

/// The address of `array[index]`, for an array of one axis.
#[inline(always)]
fn address(array: &ArrayRef, index: isize) -> Result<*const u8> {
    let position = normalize_index(index, 0, array.shape()[0])?;
    Ok(array.as_ptr().wrapping_offset(position as isize * array.strides()[0]))
}

/// The bytes from the start of an axis to `index`, if that is in bounds.
#[inline(always)]
pub(super) fn offset_along(index: isize, len: usize, stride: isize) -> Option<isize> {
    let position = if index < 0 { index + len as isize } else { index };
    ((position as usize) < len).then(|| position * stride)
}

/// The address of the element that `index` names, if it is an integer in bounds for each axis.
#[inline(always)]
pub(super) fn element(array: &ArrayRef, index: &Any<'_>) -> Option<*const u8> {
    let (entries, mut offset) = (Items::of(index), 0);
    if entries.len() != array.ndim() {
        return None;
    }
    for (axis, (&len, &stride)) in array.shape().iter().zip(array.strides()).enumerate() {
        offset += offset_along(small_integer(&entries.get(axis))?, len, stride)?;
    }
    Some(array.as_ptr().wrapping_offset(offset))
}

/// The offset and layout of the part that `index` picks, if it is one slice.
#[inline(always)]
fn sliced(array: &ArrayRef, index: &Any<'_>) -> Result<Option<(isize, Layout)>> {
    Ok(match index.is_exact_instance_of::<PySlice>() && array.ndim() > 0 {
        true => Some(array.layout().slice_axis(0, slice(index)?)?),
        false => None,
    })
}

impl NdArray {
    /// `slf[index]`.
    #[inline(always)]
    pub(super) fn row<'py>(slf: &Bound<'py, Self>, index: isize) -> Result<Any<'py>> {
        let array = slf.get().array();
        if array.ndim() == 1 {
            // SAFETY: `address` checked the bounds.
            return Self::scalar_at(slf, unsafe {
                Item::from_raw(address(array, index)?, array.dtype())
            });
        }
        match Self::inner_block(slf, index) {
            Some(view) => view.map(Bound::into_any),
            None => Self::select_basic(slf, &[Entry::Integer(index)]),
        }
    }

    /// The Python form of what an index picked from `slf`.
    #[inline]
    pub(super) fn select<'py>(slf: &Bound<'py, Self>, picked: Selection<'_>) -> Result<Any<'py>> {
        Ok(match picked {
            Selection::Scalar(item) => return Self::scalar_at(slf, item),
            // SAFETY: the callers index `slf`.
            Selection::View(view) => unsafe { Self::view_of(slf, view.into()) }?,
            copy => Self::like(slf, copy.into_owned()?.into())?,
        }
        .into_any())
    }

    /// `slf[index]`, for a slice.
    #[inline(always)]
    pub(super) fn rows<'py>(slf: &Bound<'py, Self>, index: &Any<'py>) -> Result<Any<'py>> {
        let ([start, stop, step], array) = (bounds(index)?, slf.get().array());
        let len = array.shape().first().map_or(0, |&len| len as isize);
        let place = |bound: isize| if bound < 0 { (bound + len).max(0) } else { bound.min(len) };
        if step == 1
            && let Some(view) = array.operand().rows(place(start) as usize..place(stop) as usize)
        {
            // SAFETY: these are rows of `slf`.
            return Ok(unsafe { Self::view_of(slf, view.into()) }?.into_any());
        }
        match Self::window(slf, index) {
            Some(view) => view.map(Bound::into_any),
            None => {
                Self::select_basic(slf, &[Entry::Slice(Slice::new(Some(start), Some(stop), step))])
            }
        }
    }

    #[inline(never)]
    fn select_basic<'py>(slf: &Bound<'py, Self>, entries: &[Entry<'_>]) -> Result<Any<'py>> {
        Self::select(slf, strida_index::get(slf.get().array().operand(), entries)?)
    }

    /// `slf[index]`, for one array that has axes and so makes a copy.
    #[inline(always)]
    fn gather<'py>(slf: &Bound<'py, Self>, index: &ArrayRef) -> Result<Any<'py>> {
        let (py, array) = (slf.py(), slf.get().array());
        let work = if array.dtype().is_plain() { index.size() } else { 0 };
        let entries = [Entry::Array(index.operand())];
        Self::select(
            slf,
            compute_sized(py, work, || strida_index::get(array.operand(), &entries)?.into_owned())
                .map(Selection::Copy)?,
        )
    }

    #[inline(never)]
    fn get_rest<'py>(slf: &Bound<'py, Self>, index: &Any<'py>) -> Result<Any<'py>> {
        let array = slf.get().array();
        if array.dtype().fields().is_some()
            && let Some(view) = fields(array, index)?
        {
            return Ok(Self::derive(slf, |_| Ok(view))?.into_any());
        }
        if let Ok(index) = index.cast_exact::<Self>()
            && index.get().array().ndim() > 0
        {
            return Self::gather(slf, index.get().array());
        }
        let index = Index::new(index)?;
        let (entries, work) = (index.entries(), index.work(array));
        if index.0.iter().all(|held| matches!(held, Held::Basic(_))) {
            return Self::select_basic(slf, &entries);
        }
        // An integer that came as a 0-d array makes a copy where a plain one makes a view.
        let copy = compute_sized(slf.py(), work, || {
            match strida_index::get(array.operand(), &entries)? {
                Selection::Scalar(_) => Ok(None),
                picked => picked.into_owned().map(Some),
            }
        })?;
        match copy {
            Some(copy) => Self::select(slf, Selection::Copy(copy)),
            None => Self::select_basic(slf, &entries),
        }
    }
}

#[pymethods]
impl NdArray {
    fn __getitem__<'py>(slf: &Bound<'py, Self>, index: &Any<'py>) -> Result<Any<'py>> {
        if index.is_exact_instance_of::<PyInt>() {
            return Self::row(slf, int_position(index)?);
        }
        if index.is_exact_instance_of::<PySlice>() {
            return Self::rows(slf, index);
        }
        let array = slf.get().array();
        if let Some(at) = element(array, index) {
            // SAFETY: `element` checked the bounds.
            return Self::scalar_at(slf, unsafe { Item::from_raw(at, array.dtype()) });
        }
        Self::window(slf, index)
            .map_or_else(|| Self::get_rest(slf, index), |view| view.map(Bound::into_any))
    }

    fn __setitem__(slf: &Bound<'_, Self>, index: &Any<'_>, value: &Any<'_>) -> Result<()> {
        let array = slf.get().array();
        slf.get().check_writeable()?;
        match element(array, index) {
            // SAFETY: `element` checked the bounds, and the array is writeable.
            Some(at) => pack(value, unsafe { ItemMut::from_raw(at.cast_mut(), array.dtype()) }),
            None => Self::set_rest(slf, index, value),
        }
    }

    fn __delitem__(&self, _index: &Any<'_>) -> Result<()> {
        raise!(PyValueError, "cannot delete array elements")
    }
}

impl NdArray {
    /// `slf[index] = value`, for an array that is writeable.
    #[inline(never)]
    fn set_rest(slf: &Bound<'_, Self>, index: &Any<'_>, value: &Any<'_>) -> Result<()> {
        let (py, array) = (slf.py(), slf.get().array());
        let store = |at: *const u8| {
            // SAFETY: the callers pass an element of this array, which is writeable.
            pack(value, unsafe { ItemMut::from_raw(at.cast_mut(), array.dtype()) })
        };
        let assign_at = |first: *const u8, layout: Layout, dtype: &DType| {
            // SAFETY: the callers pass a part of this array, which is writeable.
            unsafe {
                let mut part = strida::raw::view_mut(first.cast_mut(), layout, dtype.clone(), true);
                super::overlapping::assign_to(&mut part, value)
            }
        };
        let assign_to =
            |view: &ArrayRef| assign_at(view.as_ptr(), view.layout().clone(), view.dtype());
        if let Some((offset, layout)) = sliced(array, index)? {
            return assign_at(array.as_ptr().wrapping_offset(offset), layout, array.dtype());
        }
        if array.dtype().fields().is_some()
            && let Some(view) = fields(array, index)?
        {
            return assign_to(&view);
        }
        let index = Index::new(index)?;
        let prepared = Prepared::new(array.layout(), &index.entries())?;
        if matches!(prepared.path(), Path::Scalar | Path::View) {
            return match prepared.get(array.operand())? {
                Selection::Scalar(item) => store(item.as_ptr()),
                Selection::View(view) => assign_to(ArrayRef::from_operand(&view)),
                _ => raise!(PyIndexError, "a basic index made a copy"),
            };
        }
        let ndim = if array.dtype().is_plain() { MAX_DIMS } else { prepared.shape()?.len() };
        let source = value_for(value, array.dtype(), ndim)?;
        let (source, mut target) = (source.get().array(), slf.get().array_mut()?);
        if prepared.path() == Path::Mask && source.ndim() > 1 {
            raise!(
                PyTypeError,
                "NumPy boolean array indexing assignment requires a 0 or 1-dimensional input, \
                 input has {} dimensions",
                source.ndim()
            );
        }
        warn_if_discarding(py, source.dtype(), array.dtype())?;
        let work = if elements_of([source].into_iter()) == 0 { 0 } else { index.work(array) };
        compute_sized(py, work, || {
            strida_ufunc::reporting("cast", || prepared.set(target.operand_mut(), source.operand()))
        })
    }
}
