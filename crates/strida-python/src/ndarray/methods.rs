//! The methods that copy, convert, or see the same memory in another way.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple, PyType};
use strida::raw::Transform;
use strida::{ArrayRef, Casting, CowArray, Order, View};
use strida_layout::normalize_index;

use super::NdArray;
use crate::args::{self, Flag, Given};
use crate::coerce::{Request, assign, to_scalar};
use crate::dtype::dtype_of;
use crate::element::{to_list, unpack};
use crate::error::{Result, raise};
use crate::gil::{compute, compute_sized, elements_of};

type Any<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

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

#[pymethods]
impl NdArray {
    /// A copy, by default in C order.
    #[pyo3(signature = (order = None))]
    fn copy<'py>(slf: &Bound<'py, Self>, order: Optional<'_, 'py>) -> Result<Bound<'py, Self>> {
        let (array, order) = (slf.get().array(), args::order(order, Order::C)?);
        Self::like(slf, compute(slf.py(), &[array], || array.copy_in(order))?)
    }

    /// A copy with another dtype.
    #[pyo3(signature = (dtype, order = None, casting = None, subok = Flag(true), copy = Flag(true)))]
    fn astype<'py>(
        slf: &Bound<'py, Self>,
        dtype: &Any<'py>,
        order: Optional<'_, 'py>,
        casting: Optional<'_, 'py>,
        subok: Flag,
        copy: Flag,
    ) -> Result<Bound<'py, Self>> {
        let (dtype, order) = (dtype_of(dtype)?, args::order(order, Order::K)?);
        let flags = slf.get().array().flags();
        let must_copy = copy.0
            || (!subok.0 && !slf.is_exact_instance_of::<Self>())
            || (order == Order::A && !flags.c_contiguous() && !flags.f_contiguous());
        let (dtype, copy) = (Some(&dtype), must_copy.then_some(true));
        let request = Request { dtype, order, subok: subok.0, copy, ..Request::default() };
        if casting.is_some_and(|casting| casting.eq("same_value").unwrap_or(false)) {
            let cast = request.cast(slf, Casting::Unsafe);
            let check = crate::glue::glue!(slf.py(), _ndarray.check_same_value)?;
            return Ok(check.call1((slf, cast?))?.cast_into()?);
        }
        request.cast(slf, args::casting(casting, Casting::Unsafe)?)
    }

    /// The same memory as another dtype, or as another class.
    #[pyo3(signature = (dtype = Given(None), r#type = None))]
    fn view<'py>(
        slf: &Bound<'py, Self>,
        dtype: Given<'py>,
        r#type: Option<Any<'py>>,
    ) -> Result<Bound<'py, Self>> {
        let is_class = |given: &Any<'_>| {
            given
                .cast::<PyType>()
                .is_ok_and(|class| class.is_subclass_of::<Self>().unwrap_or(false))
        };
        let (dtype, class) = match (dtype.0, r#type) {
            (Some(class), Some(_)) if is_class(&class) => {
                raise!(PyValueError, "Cannot specify output type twice.")
            }
            (Some(class), None) if is_class(&class) => (None, Some(class)),
            (_, Some(class)) if !is_class(&class) => {
                raise!(PyValueError, "Type must be a sub-type of ndarray type")
            }
            given => given,
        };
        let array = slf.get().array();
        let view = match dtype.as_ref().map(dtype_of).transpose()? {
            Some(open) if open.is_raw() => array.view_as(open.complete_for(array.dtype()))?,
            Some(dtype) => array.view_as(dtype)?,
            None => array.view(),
        };
        let class = class.map_or_else(|| Ok(slf.get_type()), Bound::cast_into)?;
        Self::view_as_class(slf, view, &class)
    }

    /// A view of the part of each element that has `dtype` and starts at `offset`.
    #[pyo3(signature = (dtype, offset = 0))]
    fn getfield<'py>(
        slf: &Bound<'py, Self>,
        dtype: &Any<'py>,
        offset: isize,
    ) -> Result<Bound<'py, Self>> {
        let (dtype, Ok(offset)) = (dtype_of(dtype)?, usize::try_from(offset)) else {
            raise!(PyValueError, "offset is negative");
        };
        Self::derive(slf, |array| {
            array.view().into_operand().transform(&Transform::Part(&dtype, offset)).map(View::from)
        })
    }

    /// Assigns to the part that `getfield` gives.
    #[pyo3(signature = (val, /, dtype, offset = 0))]
    fn setfield<'py>(
        slf: &Bound<'py, Self>,
        val: &Any<'py>,
        dtype: &Any<'py>,
        offset: isize,
    ) -> Result<()> {
        assign(&mut Self::getfield(slf, dtype, offset)?.get().array_mut()?, val)
    }

    /// The same elements with another shape: a view if there can be one, and otherwise a copy.
    #[pyo3(signature = (*shape, order = None, copy = Given(None)))]
    fn reshape<'py>(
        slf: &Bound<'py, Self>,
        shape: &Bound<'py, PyTuple>,
        order: Optional<'_, 'py>,
        copy: Given<'py>,
    ) -> Result<Bound<'py, Self>> {
        if shape.is_empty() {
            raise!(PyTypeError, "reshape() takes exactly 1 argument (0 given)");
        }
        let lens = if shape.len() == 1 {
            shape.get_borrowed_item(0)?
        } else {
            shape.as_any().as_borrowed()
        };
        if order.is_none()
            && copy.0.is_none()
            && let Some(view) = Self::repacked(slf, Some(&lens))
        {
            return view;
        }
        if lens.is_none() {
            return Self::derive(slf, |array| Ok(array.view()));
        }
        // Any negative length is the unknown one.
        let mut lens = args::spread_integers(shape)?;
        lens.iter_mut().for_each(|len| *len = (*len).max(-1));
        let (order, copy) = (args::order(order, Order::C)?, args::copy_mode(&copy, None)?);
        let array = slf.get().array();
        let shape = strida_layout::infer_shape(&lens, array.size())?;
        match (array.layout().reshape(&shape, array.itemsize(), order)?, copy) {
            (None, Some(false)) => {
                raise!(PyValueError, "Unable to avoid creating a copy while reshaping.")
            }
            (Some(_), None | Some(false)) => Self::derive(slf, |a| a.reshape_in(&*shape, order)),
            _ => Self::like(
                slf,
                compute(slf.py(), &[array], || {
                    array
                        .copy_in(order)?
                        .into_operand()
                        .transform(&Transform::Reshape(&shape, order))
                })?
                .into(),
            ),
        }
    }

    /// The elements along one axis: a view if they are contiguous, and otherwise a copy.
    #[pyo3(signature = (order = None))]
    fn ravel<'py>(slf: &Bound<'py, Self>, order: Optional<'_, 'py>) -> Result<Bound<'py, Self>> {
        if order.is_none()
            && let Some(view) = Self::repacked(slf, None)
        {
            return view;
        }
        let view = in_order(slf.get().array(), args::order(order, Order::C)?)?;
        let flat = flattened(slf.py(), &view, false)?;
        Self::derive(slf, |_| Ok(flat))
    }

    /// A copy of the elements along one axis.
    #[pyo3(signature = (order = None))]
    fn flatten<'py>(slf: &Bound<'py, Self>, order: Optional<'_, 'py>) -> Result<Bound<'py, Self>> {
        let view = in_order(slf.get().array(), args::order(order, Order::C)?)?;
        Self::like(slf, flattened(slf.py(), &view, true)?.into_owned()?)
    }

    /// A view with the axes in the given order, by default reversed.
    #[pyo3(signature = (*axes))]
    fn transpose<'py>(
        slf: &Bound<'py, Self>,
        axes: &Bound<'py, PyTuple>,
    ) -> Result<Bound<'py, Self>> {
        if axes.is_empty() || (axes.len() == 1 && axes.get_item(0)?.is_none()) {
            return Self::derive(slf, |array| Ok(array.t()));
        }
        let axes = args::spread_integers(axes)?;
        Self::derive(slf, |array| array.transpose(axes))
    }

    /// A view with two axes exchanged.
    #[pyo3(signature = (axis1, axis2, /))]
    fn swapaxes<'py>(
        slf: &Bound<'py, Self>,
        axis1: isize,
        axis2: isize,
    ) -> Result<Bound<'py, Self>> {
        Self::derive(slf, |array| array.swapaxes(axis1, axis2))
    }

    /// A view without the given axes of length 1, or without all such.
    #[pyo3(signature = (axis = None))]
    fn squeeze<'py>(slf: &Bound<'py, Self>, axis: Optional<'_, 'py>) -> Result<Bound<'py, Self>> {
        let (axes, array) = (args::axes(axis, false)?, slf.get().array());
        if array.ndim() == 0 && axes.resolve_reduced(0).is_ok() {
            return Ok(slf.clone());
        }
        match array.squeeze(axes)? {
            view if view.ndim() == array.ndim() => Ok(slf.clone()),
            view => Self::derive(slf, |_| Ok(view)),
        }
    }

    /// Sets every element to one value.
    #[pyo3(signature = (value, /))]
    fn fill(&self, value: &Any<'_>) -> Result<()> {
        let mut target = self.array_mut()?;
        let one = to_scalar(value, target.dtype())?;
        compute_sized(value.py(), elements_of([&*target].into_iter()), || target.assign(&one))
    }

    /// The elements as nested lists of Python's own types.
    fn tolist<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        to_list(py, self.array())
    }

    /// The bytes of the elements.
    #[pyo3(signature = (order = None))]
    fn tobytes<'py>(
        &self,
        py: Python<'py>,
        order: Optional<'_, 'py>,
    ) -> Result<Bound<'py, PyBytes>> {
        let order = Some(args::order(order, Order::C)?).filter(|&order| order != Order::K);
        let view = in_order(self.array(), order.unwrap_or(Order::C))?;
        if view.dtype().has_parts() && !view.dtype().is_plain() {
            raise!(PyTypeError, "records that hold objects have no bytes; take their fields");
        }
        if !view.dtype().is_plain() {
            let addresses = view.items().map(|item| crate::object::Object::read(py, item));
            let addresses = addresses.map(|object| Ok(object?.as_ptr().addr().to_ne_bytes()));
            return Ok(PyBytes::new(py, addresses.collect::<Result<Vec<_>>>()?.as_flattened()));
        }
        // As raw bytes, so that a record's padding comes along.
        let flat = flattened(py, &view.view_as(strida::DType::void(view.itemsize())?)?, false)?;
        let bytes = flat.operand().as_bytes()?;
        Ok(PyBytes::new_with(py, bytes.len(), |room| {
            room.copy_from_slice(bytes);
            Ok(())
        })?)
    }

    /// One element as a Python object: the only one, or that at a flat or a full index.
    #[pyo3(signature = (*args))]
    fn item<'py>(&self, args: &Bound<'py, PyTuple>) -> Result<Any<'py>> {
        let array = self.array();
        let mut index = args::spread_integers(args)?;
        match index[..] {
            [] if array.size() == 1 => index.resize(array.ndim(), 0),
            [] => raise!(PyValueError, "can only convert an array of size 1 to a Python scalar"),
            [flat] if array.ndim() != 1 => {
                let position = normalize_index(flat, 0, array.size())?;
                return unpack(args.py(), super::flat::item_at(array, position)?);
            }
            _ if index.len() != array.ndim() => {
                raise!(PyValueError, "incorrect number of indices for array")
            }
            _ => {}
        }
        unpack(args.py(), array.item_at(index)?)
    }
}
