//! Whatever can stand where an array is wanted.

use std::any::TypeId;
use std::sync::Arc;

use strida_layout::{Layout, Order};
use strida_memory::OperandView;
use strida_ufunc::Input;

use crate::array::try_vec;
use crate::{
    Array, ArrayRef, CowArray, DType, Element, Number, Result, Scalar, View, ViewMut, c64, c128,
    f16,
};

/// An argument with its type erased: an array or a bare number.
#[derive(Clone, Debug)]
pub struct Arg<'a>(Held<'a>);

#[derive(Clone, Debug)]
enum Held<'a> {
    Array(&'a ArrayRef),
    Number(Number, Option<OwnDType>),
    // Boxed, so that the common cases stay small enough to pass in registers.
    View(Box<View<'a>>),
    Made(Arc<Array>),
}

/// Gives the dtype of a number's Rust type.
type OwnDType = fn() -> DType;

/// The dtype that a number of type `T` has when no array decides it.
///
/// `i32` and `f64` have none, since they are what bare literals become. Nor have the types that are
/// not elements, such as `usize`.
#[inline]
fn own_dtype<T: 'static>() -> Option<OwnDType> {
    macro_rules! first_of {
        ($($ty:ty),+) => {
            match TypeId::of::<T>() {
                $(id if id == TypeId::of::<$ty>() => Some(DType::of::<$ty> as OwnDType),)+
                _ => None,
            }
        };
    }
    first_of!(i8, i16, i64, u8, u16, u32, u64, f16, f32, c64, c128)
}

impl<'a> Arg<'a> {
    #[inline]
    pub(crate) fn from_number<T: Into<Number> + 'static>(number: T) -> Self {
        Self(Held::Number(number.into(), own_dtype::<T>()))
    }

    /// Whether this is a number whose Rust type says what dtype it has when no array decides.
    #[inline]
    pub(crate) fn is_typed_number(&self) -> bool {
        matches!(self.0, Held::Number(_, Some(_)))
    }

    /// The argument for a call that has no array among its values: a typed number is then strong.
    pub(crate) fn typed(&self) -> Result<Self> {
        if self.is_typed_number() { self.to_array().map(Self::from_cow) } else { Ok(self.clone()) }
    }

    /// The argument as the engine takes it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn input(&self) -> Input<'_> {
        match &self.0 {
            Held::Array(array) => Input::Operand(array.operand()),
            Held::Number(number, _) => Input::Number(*number),
            Held::View(view) => Input::Operand(view.operand()),
            Held::Made(array) => Input::Operand(array.operand()),
        }
    }

    pub(crate) fn from_cow(array: CowArray<'a>) -> Self {
        Self(match array {
            CowArray::View(view) => Held::View(Box::new(view)),
            CowArray::Owned(array) => Held::Made(Arc::new(array)),
        })
    }

    /// The bare number, if that is what this is.
    #[inline]
    pub fn number(&self) -> Option<Number> {
        match self.0 {
            Held::Number(number, _) => Some(number),
            _ => None,
        }
    }

    /// This argument with no lifetime, if it is a number.
    pub(crate) fn detached_number(&self) -> Option<Arg<'static>> {
        match self.0 {
            Held::Number(number, own) => Some(Arg(Held::Number(number, own))),
            _ => None,
        }
    }

    /// The dtype of an array. A bare number has none.
    pub(crate) fn dtype(&self) -> Option<&DType> {
        match &self.0 {
            Held::Array(array) => Some(array.dtype()),
            Held::Number(..) => None,
            Held::View(view) => Some(view.dtype()),
            Held::Made(array) => Some(array.dtype()),
        }
    }

    /// The argument as an array. A number becomes a 0-d array of the dtype of its Rust type, but
    /// `i32` and `f64`, the types of bare literals, give int64 and float64.
    pub fn to_array(&self) -> Result<CowArray<'a>> {
        match &self.0 {
            Held::Array(array) => Ok(array.view().into()),
            Held::Number(number, own) => {
                self.to_array_for(&own.map_or_else(|| number.default_dtype(), |own| own()))
            }
            Held::View(view) => Ok((**view).clone().into()),
            Held::Made(array) => array.copy().map(CowArray::Owned),
        }
    }

    /// As [`to_array`](Self::to_array), for storing as `dtype`: a bare number is converted to that,
    /// and must fit. An array keeps its own dtype.
    pub fn to_array_for(&self, dtype: &DType) -> Result<CowArray<'a>> {
        let Some(number) = self.number() else {
            return self.to_array();
        };
        let scalar = match Scalar::from_number(number, dtype.clone()) {
            // A dtype that takes no bare numbers may still have a cast from the default one.
            Err(error) if error.kind() == crate::ErrorKind::DType && !dtype.kind().is_numeric() => {
                Scalar::from_number(number, number.default_dtype())
            }
            converted => converted,
        };
        Array::from_scalar(&scalar?).map(CowArray::Owned)
    }
}

/// The dtype that `args` promote to, in which numbers are weak beside an array.
pub(crate) fn common_dtype<'r, 'a: 'r>(
    args: impl IntoIterator<Item = &'r Arg<'a>> + Clone,
) -> Result<DType> {
    if are_typed_numbers(args.clone()) {
        let mut typed = try_vec(args.clone().into_iter().count())?;
        for arg in args {
            typed.push(arg.typed()?);
        }
        return promoted(typed.iter());
    }
    promoted(args)
}

fn promoted<'r, 'a: 'r>(args: impl IntoIterator<Item = &'r Arg<'a>> + Clone) -> Result<DType> {
    let bare = || args.clone().into_iter().filter_map(Arg::number);
    let mut numbers = try_vec(bare().count())?;
    numbers.extend(bare());
    crate::result_type(distinct(args.into_iter().filter_map(Arg::dtype)), numbers)
}

/// Each of the dtypes once. A long list of arrays has few.
pub(crate) fn distinct<D: PartialEq>(dtypes: impl Iterator<Item = D>) -> Vec<D> {
    dtypes.fold(Vec::new(), |mut seen, dtype| {
        if !seen.contains(&dtype) {
            seen.push(dtype);
        }
        seen
    })
}

/// Whether `args` are all numbers, and the Rust type of one has a say in the result's dtype.
#[inline]
pub(crate) fn are_typed_numbers<'r, 'a: 'r>(
    args: impl IntoIterator<Item = &'r Arg<'a>> + Clone,
) -> bool {
    args.clone().into_iter().all(|arg| arg.number().is_some())
        && args.into_iter().any(Arg::is_typed_number)
}

pub trait Sealed: Send + Sync {}

/// An array, or something that stands for one.
///
/// - [`Array`], [`View`], [`ViewMut`], [`CowArray`] and [`ArrayRef`], or references to them.
///   An owned array may have its buffer reused for the result.
/// - A bare Rust number. It is [weak](Number): it takes on the dtype of the arrays beside it.
///   With none beside it, it has that of its Rust type; `i32` and `f64` have int64 and float64.
/// - A [`Scalar`], which keeps its dtype, like a 0-d array.
/// - A string, as a 0-d Unicode array.
/// - A slice, `Vec` or Rust array of [`Element`]s, as a 1-D array.
pub trait ArrayLike: Sealed {
    /// The argument with its type erased.
    fn to_arg(&self) -> Result<Arg<'_>>;

    /// Gives up an array whose buffer may be reused.
    #[doc(hidden)]
    #[inline]
    fn donate(self) -> Result<Array, Self>
    where
        Self: Sized,
    {
        Err(self)
    }
}

macro_rules! array_like {
    ($([$($generics:tt)*] $ty:ty),+ => |$this:ident| $arg:expr) => {$(
        impl<$($generics)*> Sealed for $ty {}

        impl<$($generics)*> ArrayLike for $ty {
            #[inline]
            fn to_arg(&self) -> Result<Arg<'_>> {
                let $this = self;
                $arg
            }
        }
    )+};
}

array_like!([] ArrayRef, [] View<'_>, [] ViewMut<'_>, [] CowArray<'_> => |array| Ok(Arg(Held::Array(array))));
array_like!([T: ArrayLike + ?Sized] &T, [T: ArrayLike + ?Sized] &mut T => |inner| (**inner).to_arg());
array_like!([T: Element] [T], [T: Element] Vec<T>, [T: Element, const N: usize] [T; N] => |data| from_slice(data));
array_like!([] Scalar => |scalar| Ok(from_view(OperandView::from_item(scalar.as_item()))));
array_like!([] str, [] String => |text| Ok(Arg(Held::Made(Array::from_strs(&[text], ())?.into()))));
array_like!([] Arg<'_> => |arg| Ok(arg.clone()));
array_like!(
    [] bool, [] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [] f16, [] f32, [] f64, [] c64, [] c128, [] Number
    => |number| Ok(Arg::from_number(*number))
);

impl Sealed for Array {}

impl ArrayLike for Array {
    #[inline]
    fn to_arg(&self) -> Result<Arg<'_>> {
        Ok(Arg(Held::Array(self)))
    }

    #[inline]
    fn donate(self) -> Result<Array, Self> {
        Ok(self)
    }
}

fn from_slice<T: Element>(data: &[T]) -> Result<Arg<'_>> {
    OperandView::from_slice(data, Layout::contiguous(&[data.len()], size_of::<T>(), Order::C)?, 0)
        .map(from_view)
}

fn from_view(view: OperandView<'_>) -> Arg<'_> {
    Arg(Held::View(Box::new(view.into())))
}
