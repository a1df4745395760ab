//! Arrays filled with one value.

use strida_dtype::Kind;
use strida_layout::Layout;
use strida_memory::OwnedOperand;

use crate::{
    Arg, Array, ArrayLike, ArrayRef, CowArray, DType, Integers, IntoDType, Order, Result, Scalar,
};

/// The options for a new array. Start with [`Array::builder`] or [`Array::builder_like`].
///
/// ```
/// use strida::prelude::*;
///
/// let a = Array::builder([2, 3]).dtype("int16").order(Order::F).full(7)?;
/// assert_eq!(a.strides(), [2, 4]);
/// assert_eq!(Array::builder_like(&a).dtype("f8").zeros()?.strides(), [8, 16]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    /// The layout to follow, and the item size that its strides are for.
    model: Result<(Layout, usize)>,
    dtype: Option<Result<DType>>,
    order: Order,
}

impl Array {
    /// Options for a new array of `shape`, by default in C order.
    pub fn builder(shape: impl Integers) -> Builder {
        let model =
            shape.to_shape().and_then(|shape| Ok((Layout::contiguous(&shape, 1, Order::C)?, 1)));
        Builder { model, dtype: None, order: Order::C }
    }

    /// Options for a new array, by default with the shape, dtype and memory order of `model`.
    pub fn builder_like(model: &ArrayRef) -> Builder {
        let dtype = Some(Ok(model.dtype().clone()));
        Builder { model: Ok((model.layout().clone(), model.itemsize())), dtype, order: Order::K }
    }
}

impl Builder {
    /// Sets the dtype. The default is float64, or for [`full`](Self::full) that of the value.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.dtype = Some(dtype.into_dtype());
        self
    }

    /// Sets the shape. With as many axes as the model has, their order in memory is still kept.
    pub fn shape(mut self, shape: impl Integers) -> Self {
        self.model = self.model.and_then(|(model, _)| {
            let shape = shape.to_shape()?;
            let layout = match model.ndim() == shape.len() {
                true => Layout::permuted(&shape, 1, &model.axes_by_stride()),
                false => Layout::contiguous(&shape, 1, Order::C),
            };
            Ok((layout?, 1))
        });
        self
    }

    /// Sets the memory order.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// An array of all zero bytes or, for a dtype that owns resources, of its default value. This
    /// is the cheapest array to make: large ones get their pages from the system as they are used.
    pub fn empty(self) -> Result<Array> {
        let dtype = element_type(self.dtype, DType::of::<f64>());
        let ((model, itemsize), dtype) = (self.model.as_ref().map_err(Clone::clone)?, dtype?);
        match self.order != Order::F && model.is_c_contiguous(*itemsize) {
            true => OwnedOperand::zeroed(model.shape(), dtype, Order::C),
            false => OwnedOperand::zeroed_with(
                model.like(*itemsize, dtype.itemsize(), self.order)?,
                dtype,
            ),
        }
        .map(Array)
    }

    /// An array of zeros.
    pub fn zeros(self) -> Result<Array> {
        let mut array = self.empty()?;
        // Zero bytes may not be the zero of a user's number type, and an object's default value is
        // not 0.
        let kind = array.dtype().kind();
        let is_number = kind.is_numeric() || kind == Kind::Other || !array.dtype().is_plain();
        if is_number {
            let mut zero = Scalar::zeroed(array.dtype().clone())?;
            let is_set = set_zero(zero.as_item_mut());
            if is_set && zero.as_item().bytes().is_none_or(|bytes| bytes.iter().any(|&b| b != 0)) {
                array.assign(zero)?;
            }
        }
        Ok(array)
    }

    /// An array of ones.
    pub fn ones(self) -> Result<Array> {
        self.filled(DType::of::<f64>(), &1.to_arg()?)
    }

    /// An array filled with `value`, which is broadcast to it.
    pub fn full(self, value: impl ArrayLike) -> Result<Array> {
        self.fill(&value.to_arg()?)
    }

    fn fill(self, value: &Arg<'_>) -> Result<Array> {
        let own = match value.number().filter(|_| !value.is_typed_number()) {
            Some(number) => number.default_dtype(),
            None => value.to_array()?.dtype().clone(),
        };
        self.filled(own, value)
    }

    fn filled(self, default: DType, value: &Arg<'_>) -> Result<Array> {
        let ((model, itemsize), dtype) = (self.model?, element_type(self.dtype, default)?);
        let layout = model.like(itemsize, dtype.itemsize(), self.order)?;
        // SAFETY: the layout is dense. An assignment reads nothing of its target, and writes every
        // element or fails, and then the array is dropped unread (invariant 2).
        let mut array = Array(unsafe {
            match dtype.sub_array() {
                None => OwnedOperand::uninit(layout, dtype)?,
                Some(_) => OwnedOperand::zeroed_with(layout, dtype)?,
            }
        });
        array.assign(value)?;
        Ok(array)
    }
}

/// The dtype of a new array. As in NumPy, a string of no stated length holds one character.
#[inline]
fn element_type(given: Option<Result<DType>>, default: DType) -> Result<DType> {
    match given.unwrap_or(Ok(default))? {
        dtype if dtype.itemsize() == 0 && matches!(dtype.kind(), Kind::Bytes | Kind::Unicode) => {
            format!("{}1", dtype.kind().code()).parse()
        }
        dtype => Ok(dtype),
    }
}

/// Anything array-like as an array, with no copy. A bare number becomes a 0-d array.
///
/// ```
/// assert_eq!(strida::asarray(&[1, 2, 3])?.shape(), [3]);
/// assert_eq!(strida::asarray(&2.5)?.ndim(), 0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn asarray(value: &(impl ArrayLike + ?Sized)) -> Result<CowArray<'_>> {
    value.to_arg()?.to_array()
}

/// An array of zeros, in C order.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::zeros([2, 3], "float32")?.strides(), [12, 4]);
/// assert_eq!(strida::zeros(2, DType::of::<u8>())?, array![0, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn zeros(shape: impl Integers, dtype: impl IntoDType) -> Result<Array> {
    Array::builder(shape).dtype(dtype).zeros()
}

/// An array of ones, in C order.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::ones([2, 3], "int8")?, array![[1, 1, 1], [1, 1, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ones(shape: impl Integers, dtype: impl IntoDType) -> Result<Array> {
    Array::builder(shape).dtype(dtype).ones()
}

/// An array filled with `value`, and of its dtype. `i32` and `f64`, the types of bare literals,
/// give int64 and float64.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::full([2, 2], [1, 2])?, array![[1, 2], [1, 2]]);
/// assert_eq!(strida::full(3, 0.5_f32)?.dtype().to_string(), "float32");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn full(shape: impl Integers, value: impl ArrayLike) -> Result<Array> {
    Array::builder(shape).full(value)
}

/// Zeros with the shape, dtype and memory order of `model`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::zeros_like(&array![4_u8, 5])?.to_vec::<u8>()?, [0, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn zeros_like(model: &ArrayRef) -> Result<Array> {
    Array::builder_like(model).zeros()
}

/// Ones with the shape, dtype and memory order of `model`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::ones_like(&array![4_u8, 5])?.to_vec::<u8>()?, [1, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ones_like(model: &ArrayRef) -> Result<Array> {
    Array::builder_like(model).ones()
}

/// Copies of `value` with the shape, dtype and memory order of `model`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::full_like(&array![1_u8, 2], 7)?.to_vec::<u8>()?, [7, 7]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn full_like(model: &ArrayRef, value: impl ArrayLike) -> Result<Array> {
    Array::builder_like(model).full(value)
}

/// Stores 0 in `item` or in the parts of it that own resources, and says whether any took it.
fn set_zero(mut item: strida_dtype::ItemMut<'_>) -> bool {
    if !item.dtype().has_parts() {
        return !item.dtype().kind().is_text() && item.set_number(0.into()).is_ok();
    }
    let set = |part: strida_dtype::ItemMut<'_>| !part.dtype().is_plain() && set_zero(part);
    (0..).map_while(|index| item.part_mut(index).map(set)).fold(false, |any, set| any | set)
}
