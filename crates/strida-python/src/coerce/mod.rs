//! Arrays from any Python object.

mod discover;
pub mod foreign;
mod functions;
mod iterator;
mod numbers;

use pyo3::prelude::*;
use strida::{Arg, ArrayLike, ArrayRef, Casting, DType, Number, Order, Scalar};
use strida_dtype::Kind;
use strida_layout::MAX_DIMS;

pub use discover::complete_dtype;
pub use functions::register;

use crate::capi::{Exact, Get};
use crate::dtype::{is_char, same_metadata};
use crate::element::{number_of, pack};
use crate::error::{Result, raise};
use crate::gil::{attach, compute_sized};
use crate::glue::warn_if_discarding;
use crate::ndarray::NdArray;
use crate::scalar;

/// What `asanyarray(object)` gives.
#[inline]
pub fn any_array<'py>(object: &Bound<'py, PyAny>) -> Result<Bound<'py, NdArray>> {
    match object.cast::<NdArray>() {
        Ok(array) => Ok(array.clone()),
        Err(_) => Request::default().convert(object),
    }
}

/// What `asanyarray(object, dtype)` gives.
pub fn array_as<'py>(
    object: &Bound<'py, PyAny>,
    dtype: Option<&DType>,
) -> Result<Bound<'py, NdArray>> {
    Request { dtype, ..Request::default() }.convert(object)
}

/// An array, or a Python number that is still weak.
#[derive(Clone)]
pub enum Value<'py> {
    Array(Bound<'py, NdArray>),
    Number(Number),
}

impl<'py> Value<'py> {
    #[inline]
    pub fn new(object: &Bound<'py, PyAny>) -> Result<Self> {
        if let Some(array) = object.exact::<NdArray>() {
            return Ok(Self::Array(array.clone()));
        }
        number_of(object)
            .map_or_else(|| any_array(object).map(Self::Array), |n| Ok(Self::Number(n)))
    }

    /// The array, unless this is a number.
    #[inline]
    pub fn array(&self) -> Option<&ArrayRef> {
        match self {
            Self::Array(array) => Some(array.get().array()),
            Self::Number(_) => None,
        }
    }

    /// The value as the functions of `strida` take it.
    pub fn arg(&self) -> Result<Arg<'_>> {
        Ok(match self {
            Self::Array(array) => array.get().array().to_arg(),
            Self::Number(number) => number.to_arg(),
        }?)
    }
}

/// The options of `array()`. The default is what `asanyarray` does.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub dtype: Option<&'a DType>,
    /// Always, never, or with `None` only if it must be.
    pub copy: Option<bool>,
    pub order: Order,
    /// Whether a subclass stays one.
    pub subok: bool,
    /// Sequences nested deeper than this are elements.
    pub max_dims: usize,
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self { dtype: None, copy: None, order: Order::K, subok: true, max_dims: MAX_DIMS }
    }
}

impl Request<'_> {
    pub fn convert<'py>(&self, object: &Bound<'py, PyAny>) -> Result<Bound<'py, NdArray>> {
        if let Ok(array) = object.cast::<NdArray>() {
            return self.adapt(array);
        }
        // Up to one axis, the two orders are the same.
        let most_dims = if self.order == Order::F { self.max_dims.min(1) } else { self.max_dims };
        if self.copy != Some(false)
            && let Some(array) = numbers::build(object, self.dtype, most_dims)?
        {
            return NdArray::own(object.py(), array);
        }
        if let Some((array, is_copy)) = discover::as_array(object, self.dtype, self.copy)? {
            return Self { copy: self.copy.filter(|_| !is_copy), ..*self }.adapt(&array);
        }
        if let Some(record) = scalar::void_array(object)? {
            return self.adapt(&NdArray::derive(&record, |record| Ok(record.view()))?);
        }
        self.check_may_copy()?;
        // Alone, a scalar is cast as its array would be. In a sequence it must fit.
        if self.dtype.is_some_and(|dtype| dtype.kind() == Kind::Int)
            && scalar::item_of(object).is_some()
        {
            return self.adapt(&any_array(object)?);
        }
        NdArray::own(object.py(), discover::build(object, self.dtype, self)?)
    }

    fn check_may_copy(&self) -> Result<()> {
        if self.copy == Some(false) {
            raise!(
                PyValueError,
                "Unable to avoid copy while creating an array as requested; use copy=None to \
                 copy only when it is needed"
            );
        }
        Ok(())
    }

    fn adapt<'py>(&self, array: &Bound<'py, NdArray>) -> Result<Bound<'py, NdArray>> {
        self.cast(array, Casting::Unsafe)
    }

    /// `array` with the dtype and order that were asked for.
    pub fn cast<'py>(
        &self,
        array: &Bound<'py, NdArray>,
        casting: Casting,
    ) -> Result<Bound<'py, NdArray>> {
        let (py, source) = (array.py(), array.get().array());
        let other = self.dtype.filter(|dtype| !dtype.is(source.dtype()));
        let dtype = other.map(|dtype| complete_dtype(py, dtype, source)).transpose()?;
        let dtype = dtype.as_ref().unwrap_or(source.dtype());
        let in_order = match self.order {
            Order::C => source.flags().c_contiguous(),
            Order::F => source.flags().f_contiguous(),
            _ => true,
        };
        if self.copy != Some(true) && in_order && dtype == source.dtype() {
            let noted = (other.is_some() && !same_metadata(dtype, source.dtype()))
                .then(|| NdArray::derive(array, |source| source.view_as(dtype)))
                .transpose()?;
            let array = noted.as_ref().unwrap_or(array);
            return if self.subok { Ok(array.clone()) } else { NdArray::without_subclass(array) };
        }
        self.check_may_copy()?;
        if casting != Casting::Unsafe {
            strida_dtype::check_cast(source.dtype(), dtype, casting)?;
        }
        warn_if_discarding(py, source.dtype(), dtype)?;
        let elements =
            if source.dtype().is_plain() && dtype.is_plain() { source.size() } else { 0 };
        let order = self.order;
        let copy =
            compute_sized(py, elements, || source.astype_with(dtype, order, Casting::Unsafe))?;
        if self.subok { NdArray::like(array, copy) } else { NdArray::own(py, copy) }
    }
}

/// Does `target[...] = value`.
pub fn assign(target: &mut ArrayRef, value: &Bound<'_, PyAny>) -> Result<()> {
    let py = value.py();
    if let Some(source) = value.exact::<NdArray>() {
        return assign_array(py, target, source.get().array());
    }
    let is_scalar = || scalar::is_exact(value) || scalar::item_of(value).is_some();
    if number_of(value).is_some() || (is_scalar() && !is_char(target.dtype())) {
        let one = to_scalar(value, target.dtype())?;
        let one = strida::raw::OperandView::from_item(one.as_item());
        return assign_array(py, target, ArrayRef::from_operand(&one));
    }
    attach(|_| {
        let source = value_for(value, target.dtype(), target.ndim())?;
        assign_array(py, target, source.get().array())
    })
}

/// One element of `dtype`.
pub fn to_scalar(value: &Bound<'_, PyAny>, dtype: &DType) -> Result<Scalar> {
    let mut one = Scalar::zeroed(dtype.clone())?;
    pack(value, one.as_item_mut())?;
    Ok(one)
}

/// The array that stands for `value` on the right of an assignment to `ndim` axes of `dtype`. An
/// array keeps its own dtype.
pub fn value_for<'py>(
    value: &Bound<'py, PyAny>,
    dtype: &DType,
    ndim: usize,
) -> Result<Bound<'py, NdArray>> {
    if let Some((array, _)) = discover::as_array(value, Some(dtype), None)? {
        return Ok(array);
    }
    let max_dims = if dtype.kind() == Kind::Object { ndim } else { MAX_DIMS };
    Request { dtype: Some(dtype), max_dims, ..Request::default() }.convert(value)
}

/// Copies and casts `source` into `target`, with NumPy's warnings.
pub fn assign_array(py: Python<'_>, target: &mut ArrayRef, source: &ArrayRef) -> Result<()> {
    warn_if_discarding(py, source.dtype(), target.dtype())?;
    if !target.dtype().is_plain() || !source.dtype().is_plain() {
        return attach(|_| compute_sized(py, 0, || target.assign(source)));
    }
    compute_sized(py, target.size(), || match source.dtype().is(target.dtype()) {
        // Only a cast has anything to report.
        true => strida_iter::copy(target.operand_mut(), source.operand(), Casting::No),
        false => target.assign(source),
    })
}
