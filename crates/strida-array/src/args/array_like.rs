//! The types that functions accept as arrays.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;

use strida_layout::{Layout, Order};
use strida_memory::{OperandView, try_vec};
use strida_ufunc::Input;

use crate::{
    Array, ArrayRef, CowArray, DType, Element, Number, Result, Scalar, TypedArray, TypedRef,
    TypedView, TypedViewMut, View, ViewMut, c64, c128, f16,
};

/// An argument with its type erased: an array or a bare number.
///
/// A function that takes `impl ArrayLike` calls [`asarray`](crate::asarray) if a number is just a
/// 0-d array to it, and [`to_arg`](ArrayLike::to_arg) if a number must stay [weak](Number).
///
/// ```
/// use strida::{Arg, prelude::*};
///
/// fn offset(x: impl ArrayLike, by: impl ArrayLike) -> strida::Result<Array> {
///     let (x, by) = (x.to_arg()?, by.to_arg()?);
///     let dtype = Arg::common_dtype([&x, &by])?;
///     strida::add(x.to_array_for(&dtype)?, by.to_array_for(&dtype)?)
/// }
///
/// assert_eq!(offset(array![1_u8, 2], 10)?.to_vec::<u8>()?, [11, 12]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Arg<'a>(Source<'a>);

#[derive(Clone, Debug)]
enum Source<'a> {
    Array(&'a ArrayRef),
    Number(Number, Option<OwnDType>),
    // Boxed, so that the common cases stay small enough to pass in registers.
    View(Box<View<'a>>),
    Owned(Arc<Array>),
}

/// Gives the dtype of a number's Rust type.
type OwnDType = fn() -> DType;

/// The dtype that a number of type `T` has when no array decides it.
///
/// `i32` and `f64` have none, since they are what bare literals become. Nor have `usize`, `isize`
/// and the integers of 128 bits, which have no dtypes of their own.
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

impl Arg<'static> {
    /// A copy of `value` that borrows nothing, for a builder to keep. A bare number stays one.
    pub fn owned(value: &dyn ArrayLike) -> Result<Self> {
        let value = value.to_arg()?;
        match value.detached_number() {
            Some(number) => Ok(number),
            None => Ok(Self::from_cow(value.to_array()?.into_owned()?.into())),
        }
    }
}

impl<'a> Arg<'a> {
    #[inline]
    pub(crate) fn from_number<T: Into<Number> + 'static>(number: T) -> Self {
        Self(Source::Number(number.into(), own_dtype::<T>()))
    }

    /// Whether this is a number whose Rust type says what dtype it has when no array decides.
    #[inline]
    pub fn is_typed_number(&self) -> bool {
        matches!(self.0, Source::Number(_, Some(_)))
    }

    /// Turns a typed number into a 0-d array, for a call that has no array to take a dtype from.
    pub(crate) fn typed(&self) -> Result<Self> {
        if self.is_typed_number() { self.to_array().map(Self::from_cow) } else { Ok(self.clone()) }
    }

    /// The argument as the ufuncs of `strida-ufunc` take it.
    #[inline(always)]
    pub fn input(&self) -> Input<'_> {
        match &self.0 {
            Source::Array(array) => Input::Operand(array.operand()),
            Source::Number(number, _) => Input::Number(*number),
            Source::View(view) => Input::Operand(view.operand()),
            Source::Owned(array) => Input::Operand(array.operand()),
        }
    }

    pub(crate) fn from_cow(array: CowArray<'a>) -> Self {
        Self(match array {
            CowArray::View(view) => Source::View(Box::new(view)),
            CowArray::Owned(array) => Source::Owned(Arc::new(array)),
        })
    }

    /// The bare number, if that is what this is.
    #[inline]
    pub fn number(&self) -> Option<Number> {
        match self.0 {
            Source::Number(number, _) => Some(number),
            _ => None,
        }
    }

    /// This argument with no lifetime, if it is a number.
    pub(crate) fn detached_number(&self) -> Option<Arg<'static>> {
        match self.0 {
            Source::Number(number, own) => Some(Arg(Source::Number(number, own))),
            _ => None,
        }
    }

    /// The array that this only borrows, or else the argument back.
    #[inline(always)]
    pub(crate) fn into_borrowed(self) -> Result<&'a ArrayRef, Self> {
        let Source::Array(array) = self.0 else { return Err(self) };
        // There is nothing to drop, and a call to do so would keep the argument in memory.
        core::mem::forget(self);
        Ok(array)
    }

    /// The array, if this is not a bare number.
    #[inline]
    pub fn array(&self) -> Option<&ArrayRef> {
        match &self.0 {
            Source::Array(array) => Some(array),
            Source::Number(..) => None,
            Source::View(view) => Some(view),
            Source::Owned(array) => Some(array),
        }
    }

    /// The dtype of an array. A bare number has none.
    pub fn dtype(&self) -> Option<&DType> {
        self.array().map(ArrayRef::dtype)
    }

    /// The argument as an array. A number becomes a 0-d array of the dtype of its Rust type, but
    /// `i32` and `f64`, the types of bare literals, give int64 and float64.
    pub fn to_array(&self) -> Result<CowArray<'a>> {
        match &self.0 {
            Source::Array(array) => Ok(array.view().into()),
            Source::Number(number, own) => {
                self.to_array_for(&own.map_or_else(|| number.default_dtype(), |own| own()))
            }
            Source::View(view) => Ok((**view).clone().into()),
            Source::Owned(array) => array.copy().map(CowArray::Owned),
        }
    }

    /// As [`to_array`](Self::to_array), for storing as `dtype`: a bare number is converted to that,
    /// and must fit. An array keeps its own dtype.
    pub fn to_array_for(&self, dtype: &DType) -> Result<CowArray<'a>> {
        let Some(number) = self.number() else {
            return self.to_array();
        };
        let stores_numbers =
            || dtype.kind().is_numeric() && Scalar::from_number(0, dtype.clone()).is_ok();
        let scalar = match Scalar::from_number(number, dtype.clone()) {
            // A dtype that takes no bare numbers may still have a cast from the default one.
            Err(error) if error.kind() == crate::ErrorKind::DType && !stores_numbers() => {
                Scalar::from_number(number, number.default_dtype())
            }
            converted => converted,
        };
        Array::from_scalar(&scalar?).map(CowArray::Owned)
    }

    /// The dtype that `args` promote to, in which numbers are weak beside an array.
    pub fn common_dtype<'r>(args: impl IntoIterator<Item = &'r Self> + Clone) -> Result<DType>
    where
        'a: 'r,
    {
        if are_typed_numbers(args.clone()) {
            let mut typed = try_vec(args.clone().into_iter().count())?;
            for arg in args {
                typed.push(arg.typed()?);
            }
            return promoted(typed.iter());
        }
        promoted(args)
    }
}

fn promoted<'r, 'a: 'r>(args: impl IntoIterator<Item = &'r Arg<'a>> + Clone) -> Result<DType> {
    let given = || args.clone().into_iter().filter_map(Arg::number);
    let mut numbers = try_vec(given().count())?;
    numbers.extend(given());
    crate::result_type(distinct(args.into_iter().filter_map(Arg::dtype)), numbers)
}

/// The distinct dtypes. A linear search suffices, since even a long list of arrays has few.
fn distinct<D: PartialEq>(dtypes: impl Iterator<Item = D>) -> Vec<D> {
    dtypes.fold(Vec::new(), |mut seen, dtype| {
        if !seen.contains(&dtype) {
            seen.push(dtype);
        }
        seen
    })
}

/// Whether `args` are all numbers, and the Rust type of one decides the result's dtype.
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
/// - [`Array`], [`View`], [`ViewMut`], [`CowArray`] and [`ArrayRef`], their typed forms, or references
///   to them. An owned array may have its buffer reused for the result.
/// - A bare Rust number. It is [weak](Number): it takes on the dtype of the arrays beside it.
///   With none beside it, it has that of its Rust type; `i32` and `f64` have int64 and float64.
/// - A [`Scalar`], which keeps its dtype, like a 0-d array.
/// - A string, as a 0-d Unicode array.
/// - A slice, `Vec` or Rust array of [`Element`]s, as a 1-D array.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for an array",
    label = "not an array, a number, a string, or a list of elements",
    note = "a `Result` needs a `?`, and an `Expr` needs `eval()?`",
    note = "write nested lists with `array![[..], [..]]`, and an element of another or a generic type as `Scalar::new(value)`"
)]
pub trait ArrayLike: Sealed {
    /// The argument with its type erased.
    fn to_arg(&self) -> Result<Arg<'_>>;

    /// The argument itself if it is an owned [`Array`], whose buffer a function may then reuse.
    /// Anything else comes back as the `Err`.
    #[inline]
    fn try_into_array(self) -> Result<Array, Self>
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

array_like!([] ArrayRef, [] crate::ArcArray, [] View<'_>, [] ViewMut<'_>, [] CowArray<'_> => |array| Ok(Arg(Source::Array(array))));
array_like!(
    [T, const N: usize] TypedRef<T, N>, [T, const N: usize] TypedView<'_, T, N>, [T, const N: usize] TypedViewMut<'_, T, N>
    => |array| Ok(Arg(Source::Array(array)))
);
array_like!([T: ArrayLike + ?Sized] &T, [T: ArrayLike + ?Sized] &mut T => |inner| (**inner).to_arg());
array_like!([T: Element] [T], [T: Element] Vec<T>, [T: Element, const N: usize] [T; N] => |data| from_slice(data));
array_like!([] Scalar => |scalar| Ok(from_view(OperandView::from_item(scalar.as_item()))));
array_like!([] str, [] String => |text| Ok(Arg(Source::Owned(Array::from_strs(&[text], ())?.into()))));
array_like!([] Arg<'_> => |arg| Ok(match &arg.0 {
    Source::Owned(array) => Arg(Source::Array(array)),
    _ => arg.clone(),
}));
array_like!(
    [] bool, [] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [] f16, [] f32, [] f64, [] c64, [] c128, [] Number
    => |number| Ok(Arg::from_number(*number))
);

impl Sealed for Array {}

impl ArrayLike for Array {
    #[inline]
    fn to_arg(&self) -> Result<Arg<'_>> {
        Ok(Arg(Source::Array(self)))
    }

    #[inline]
    fn try_into_array(self) -> Result<Array, Self> {
        Ok(self)
    }
}

impl<T, const N: usize> Sealed for TypedArray<T, N> {}

impl<T, const N: usize> ArrayLike for TypedArray<T, N> {
    #[inline]
    fn to_arg(&self) -> Result<Arg<'_>> {
        Ok(Arg(Source::Array(self)))
    }

    #[inline]
    fn try_into_array(self) -> Result<Array, Self> {
        Ok(self.into_untyped())
    }
}

fn from_slice<T: Element>(data: &[T]) -> Result<Arg<'_>> {
    OperandView::from_slice(data, Layout::contiguous(&[data.len()], size_of::<T>(), Order::C)?, 0)
        .map(from_view)
}

fn from_view(view: OperandView<'_>) -> Arg<'_> {
    Arg(Source::View(Box::new(view.into())))
}
