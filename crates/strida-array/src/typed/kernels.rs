//! How the operators of typed arrays compute.
//!
//! Built-in elements go to the ufunc, so an operator means what it does on untyped arrays. On a few
//! elements the call would cost more than the arithmetic, so that is compiled into the caller where it
//! gives the same bits. Other elements use their own Rust operator, and need no registered loop.

use core::any::{Any, TypeId};

use strida_memory::OwnedOperand;
use strida_ufunc::ErrorState;

use super::rank::Outcome;
use crate::args::SealedArrayLike;
use crate::operators::unwrap;
use crate::{
    Arg, Array, ArrayLike, ArrayRef, Element, Result, Scalar, TypedArray, TypedRef, Ufunc, asarray,
    zip,
};

/// The most elements on which a loop without the backend's vectors beats a call of the ufunc.
const FEW: usize = 128;

/// A binary operator on elements of `T`.
pub trait Operator<T> {
    type Output: Element;

    /// Whether [`apply`](Self::apply) gives the ufunc's bits for Rust's own numbers.
    const INLINED: bool;

    fn ufunc() -> &'static Ufunc;

    fn apply(left: T, right: T) -> Self::Output;
}

/// A typed array, or one value.
pub trait Side<T>: ArrayLike {
    fn array(&self) -> Option<&ArrayRef>;

    /// The element at each position, in C order.
    ///
    /// # Safety
    /// An array is C-contiguous and has each position that is asked for, and `T` is no bool.
    unsafe fn elements(&self) -> impl Fn(usize) -> T;
}

/// One value as an operand.
pub(super) struct Value<T>(pub(super) T);

impl<T: Element> SealedArrayLike for Value<T> {}

impl<T: Element> ArrayLike for Value<T> {
    fn to_arg(&self) -> Result<Arg<'_>> {
        match self.0.to_number() {
            Some(number) if is_primitive::<T>() => Ok(Arg::from_number(number)),
            _ => Ok(Arg::from_cow(Array::from_scalar(&Scalar::new(self.0.clone()))?.into())),
        }
    }
}

impl<T: Element> Side<T> for Value<T> {
    #[inline(always)]
    fn array(&self) -> Option<&ArrayRef> {
        None
    }

    #[inline(always)]
    unsafe fn elements(&self) -> impl Fn(usize) -> T {
        let value = self.0.clone();
        move |_| value.clone()
    }
}

const fn is_built_in<T: Element>() -> bool {
    T::TYPE_CODE.is_some()
}

macro_rules! primitives {
    ($($integer:ty),+) => {
        #[inline(always)]
        fn is_primitive<T: 'static>() -> bool {
            [TypeId::of::<f32>(), TypeId::of::<f64>(), $(TypeId::of::<$integer>()),+].contains(&TypeId::of::<T>())
        }

        /// `op` on the values as `i64`s, cut to their own width, if they are integers.
        #[inline(always)]
        pub(super) fn wrapping<T: Element>(left: &T, right: &T, op: impl Fn(i64, i64) -> i64) -> Option<T> {
            let (left, right): (&dyn Any, &dyn Any) = (left, right);
            $(if let (Some(&left), Some(&right)) = (left.downcast_ref::<$integer>(), right.downcast_ref::<$integer>()) {
                let result: &dyn Any = &(op(left as i64, right as i64) as $integer);
                return result.downcast_ref().cloned();
            })+
            None
        }
    };
}

primitives!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// The array that gives the result its shape, if the work is compiled into the caller.
#[inline(always)]
fn inlined<'a, T: Element, Op: Operator<T>>(
    left: Option<&'a ArrayRef>,
    right: Option<&'a ArrayRef>,
) -> Option<&'a ArrayRef> {
    let model = left.or(right)?;
    let other = right.unwrap_or(model);
    let applies = Op::INLINED
        && is_primitive::<T>()
        && TypeId::of::<T>() == TypeId::of::<Op::Output>()
        && model.size() <= FEW
        && model.flags().c_contiguous()
        && other.flags().c_contiguous()
        && model.layout().has_shape_of(other.layout())
        && ErrorState::ignores_floats();
    applies.then_some(model)
}

/// `left op right`. The rank of `O` is the larger of theirs.
#[inline(always)]
#[track_caller]
pub(super) fn combine<T: Element, Op: Operator<T>, O: Outcome>(
    left: impl Side<T>,
    right: impl Side<T>,
) -> O {
    if let Some(model) = inlined::<T, Op>(left.array(), right.array()) {
        // SAFETY: both sides have the model's positions. The result has their dtype and rank.
        return unsafe {
            let (left, right) = (left.elements(), right.elements());
            let result =
                OwnedOperand::from_fn_like(model.operand(), |at| Op::apply(left(at), right(at)));
            O::from_checked(Array(unwrap(result)))
        };
    }
    general::<T, Op, O>(left, right)
}

#[inline(never)]
#[track_caller]
fn general<T: Element, Op: Operator<T>, O: Outcome>(
    left: impl ArrayLike,
    right: impl ArrayLike,
) -> O {
    let result = if const { is_built_in::<T>() } {
        Op::ufunc().apply_binary(left, right)
    } else {
        asarray(&left).and_then(|left| zip((left, asarray(&right)?)).map::<T, T, _>(Op::apply))
    };
    unwrap(result.and_then(O::from_array))
}

/// `target = target op right`.
#[inline]
#[track_caller]
pub(super) fn update<T: Element, Op: Operator<T, Output = T>, const N: usize>(
    target: &mut TypedRef<T, N>,
    right: impl Side<T>,
) {
    if inlined::<T, Op>(Some(target), right.array()).is_some() {
        let (first, len) = (target.as_ptr().cast_mut().cast::<T>(), target.size());
        // SAFETY: both sides have these positions, and the target is borrowed exclusively.
        return unsafe {
            let right = right.elements();
            (0..len).for_each(|at| *first.add(at) = Op::apply(first.add(at).read(), right(at)));
        };
    }
    unwrap(if const { is_built_in::<T>() } {
        Op::ufunc().update(&mut target.1, right)
    } else {
        asarray(&right).and_then(|right| {
            zip((target, right))
                .for_each::<T, T>(|left, right| *left = Op::apply(left.clone(), right))
        })
    });
}

/// A unary operator, which is `ufunc` for built-in elements and `own` for others.
#[inline]
#[track_caller]
pub(super) fn map<T: Element, const N: usize>(
    array: impl ArrayLike,
    ufunc: &Ufunc,
    own: impl Fn(T) -> T,
) -> TypedArray<T, N> {
    if const { is_built_in::<T>() } {
        apply_unary(ufunc, array)
    } else {
        unwrap(asarray(&array).and_then(|array| zip((array,)).map::<T, T>(own)?.into_typed()))
    }
}

/// A ufunc that keeps the dtype.
#[track_caller]
pub(crate) fn apply_unary<T: Element, const N: usize>(
    ufunc: &Ufunc,
    array: impl ArrayLike,
) -> TypedArray<T, N> {
    unwrap(ufunc.apply_unary(array).and_then(Array::into_typed))
}
