//! What can be zipped, and how its elements reach the closure.

use strida_iter::raw::Access;
use strida_memory::Operand;

use super::rows::Slot;
use crate::{
    ArcArray, Array, ArrayRef, CowArray, Element, Result, TypedArray, TypedRef, TypedView,
    TypedViewMut, View, ViewMut,
};

/// By value, or by mutable reference.
pub trait Lend {
    const ACCESS: Access;
    type Item<'a, T: 'a>;

    /// # Safety
    /// The slot is new, and its element is a `T` that may be used as [`ACCESS`](Self::ACCESS) says.
    unsafe fn lend<T: Element>(slot: &mut Slot<T>) -> Self::Item<'_, T>;

    /// # Safety
    /// The slot has been lent.
    unsafe fn put_back<T: Element>(slot: &Slot<T>);
}

#[derive(Debug)]
pub enum ByValue {}

#[derive(Debug)]
pub enum ByReference {}

impl Lend for ByValue {
    const ACCESS: Access = Access::Read;
    type Item<'a, T: 'a> = T;

    #[inline(always)]
    unsafe fn lend<T: Element>(slot: &mut Slot<T>) -> T {
        // SAFETY: the caller's promise.
        unsafe { slot.read() }
    }

    #[inline(always)]
    unsafe fn put_back<T: Element>(_: &Slot<T>) {}
}

impl Lend for ByReference {
    const ACCESS: Access = Access::Update;
    type Item<'a, T: 'a> = &'a mut T;

    #[inline(always)]
    unsafe fn lend<T: Element>(slot: &mut Slot<T>) -> &mut T {
        // SAFETY: the caller's promise.
        unsafe { slot.borrow() }
    }

    #[inline(always)]
    unsafe fn put_back<T: Element>(slot: &Slot<T>) {
        // SAFETY: the caller's promise.
        unsafe { slot.put_back() }
    }
}

pub trait Sealed {
    type Lend: Lend;

    fn array(&self) -> &ArrayRef;
}

pub trait SealedTuple {}

/// An array in a [`zip`](crate::zip), typed or not. A `&mut` and a mutable view are written, and all
/// others read.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be zipped",
    label = "not an array or a view",
    note = "a closure can capture a number; `View::from_slice` makes a view of a slice; a `Result` needs a `?`"
)]
pub trait ZipOperand: Sealed {}

/// A [`ZipOperand`] whose elements may be `T`s: a typed one of that type, or any other.
#[diagnostic::on_unimplemented(
    message = "the elements of `{Self}` are not `{T}`",
    note = "`zip` casts nothing: take the array's own type, and convert it in the closure"
)]
pub trait ZipElement<T>: ZipOperand {}

/// A tuple of one to six [`ZipOperand`]s.
#[diagnostic::on_unimplemented(
    message = "`zip` takes a tuple of one to six arrays, not `{Self}`",
    note = "write `zip((&a, &b))`, or `zip((&a,))` for one"
)]
pub trait ZipOperands: SealedTuple {}

/// What the closure of a [`zip`](crate::zip) gets from `A`: a `&mut T` if that is written, or else a `T`.
pub type ZipItem<'a, A, T> = <<A as Sealed>::Lend as Lend>::Item<'a, T>;

macro_rules! zip_operands {
    ($lend:ident, $generics:tt for $elements:tt: $($ty:ty),+) => {
        $(zip_operands!(@one $lend, $generics $elements $ty);)+
    };
    (@one $lend:ident, [$($generics:tt)*] [$($elements:tt)*] $ty:ty) => {
        impl<$($generics)*> Sealed for $ty {
            type Lend = $lend;

            #[inline]
            fn array(&self) -> &ArrayRef {
                self.as_ref()
            }
        }

        impl<$($generics)*> ZipOperand for $ty {}
        impl<$($elements)*> ZipElement<T> for $ty {}
    };
}

zip_operands!(
    ByValue, [] for [T]:
    &ArrayRef, Array, &Array, View<'_>, &View<'_>, &ViewMut<'_>, CowArray<'_>, &CowArray<'_>, &ArcArray
);
zip_operands!(ByReference, [] for [T]: &mut ArrayRef, &mut Array, ViewMut<'_>, &mut ViewMut<'_>);
zip_operands!(
    ByValue, [T, const N: usize] for [T, const N: usize]:
    &TypedRef<T, N>, TypedArray<T, N>, &TypedArray<T, N>, TypedView<'_, T, N>, &TypedView<'_, T, N>,
    &TypedViewMut<'_, T, N>
);
zip_operands!(
    ByReference, [T, const N: usize] for [T, const N: usize]:
    &mut TypedRef<T, N>, &mut TypedArray<T, N>, TypedViewMut<'_, T, N>, &mut TypedViewMut<'_, T, N>
);

/// The operand and its access, if it holds `T` in either byte order (invariant 7).
#[inline]
pub(super) fn checked<T: Element, A: Sealed>(array: &A) -> Result<(&Operand, Access)> {
    let operand = array.array().operand();
    if !operand.dtype().holds::<T>() {
        operand.dtype().native().check_holds::<T>()?;
    }
    Ok((operand, A::Lend::ACCESS))
}
