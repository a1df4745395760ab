//! Rust's operators on typed arrays, and the matrix product.

use core::ops;

use super::kernels::{self, Operator, Side, Value, combine, update, wrapping};
use super::rank::{BroadcastWith, ProductWith, Rank};
use crate::operators::{unwrap, with_binary_operators};
use crate::{
    ArcArray, Array, ArrayRef, Complex, CowArray, Element, TypedArray, TypedRef, TypedView,
    TypedViewMut, Ufunc, View, ViewMut, bf16, c64, c128, f16, ufuncs,
};

/// The element types that `/` takes on typed arrays. As in NumPy, integers give `f64`.
///
/// ```
/// # use strida::prelude::*;
/// let halves: TypedArray<f64, 1> = TypedArray::from([1, 2]) / 2;
/// assert_eq!(halves[0], 0.5);
/// ```
#[diagnostic::on_unimplemented(
    message = "typed arrays of `{Self}` cannot be divided",
    note = "implement `strida::TrueDivide` for it or, in generic code, add the bound `strida::Real`"
)]
pub trait TrueDivide: Element {
    /// The type of a quotient.
    type Quotient: Element;

    /// The quotient of two elements.
    fn true_divide(self, divisor: Self) -> Self::Quotient;
}

macro_rules! true_divide {
    ($($ty:ty),+ => $quotient:ty, |$value:ident| $convert:expr) => {$(
        impl TrueDivide for $ty {
            type Quotient = $quotient;

            #[inline(always)]
            fn true_divide(self, divisor: Self) -> $quotient {
                let convert = |$value: Self| $convert;
                convert(self) / convert(divisor)
            }
        }
    )+};
}

true_divide!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => f64, |value| value as f64);
true_divide!(f16, bf16, f32, f64, Complex<f32>, Complex<f64> => Self, |value| value);

/// The real floats. Their typed arrays have arithmetic, and typed forms of `sqrt`, `exp` and the like.
///
/// ```
/// use strida::{Real, prelude::*};
///
/// fn decay<T: Real>(times: &TypedRef<T, 1>, rate: T) -> TypedArray<T, 1> {
///     (times * -rate).exp()
/// }
///
/// assert_eq!(decay(&TypedArray::from([0.0_f32]), 2.0)[0], 1.0);
/// ```
pub trait Real:
    Copy
    + PartialOrd
    + ops::Add<Output = Self>
    + ops::Sub<Output = Self>
    + ops::Mul<Output = Self>
    + ops::Div<Output = Self>
    + ops::Rem<Output = Self>
    + ops::Neg<Output = Self>
    + TrueDivide<Quotient = Self>
{
}

impl Real for f16 {}
impl Real for f32 {}
impl Real for f64 {}

/// The right operand of an operator on a typed array of `T` with `N` axes.
///
/// | Operand | Result |
/// |---|---|
/// | A `T` | Typed |
/// | A typed array of `T` | Typed, with the larger rank |
/// | An untyped array | Untyped, with the promoted dtype |
///
/// For built-in elements, operators mean what they do on untyped arrays: integers wrap, `%` has the sign
/// of the divisor, and `/` is [`TrueDivide`]. Other elements use their own Rust operators.
#[diagnostic::on_unimplemented(
    message = "a typed array of `{T}` cannot be combined with `{Self}`",
    label = "not a `{T}`, a typed array of `{T}`, or an untyped array",
    note = "typed operators promote nothing: convert one side with `map`, or call `untyped()` on it; a `Result` needs a `?`"
)]
pub trait TypedOperand<T: Element, const N: usize>: sealed::Operand<T, N> {}

mod sealed {
    use super::{Element, Operator, Side, TypedRef};

    pub trait Operand<T: Element, const N: usize> {
        type Output<U: Element>;

        fn combine<Op: Operator<T>>(self, left: impl Side<T>) -> Self::Output<Op::Output>;

        fn update<Op: Operator<T, Output = T>>(self, target: &mut TypedRef<T, N>);
    }
}

/// Implements [`TypedOperand`], for `$this` on the right of `$left` or of `$target`.
macro_rules! operand {
    (
        [$($generics:tt)*] $ty:ty [$($bounds:tt)*] => $output:ty,
        |$this:ident, $left:ident| $combine:expr, |$target:ident| $update:expr
    ) => {
        impl<T: Element, const N: usize, $($generics)*> TypedOperand<T, N> for $ty where $($bounds)* {}

        impl<T: Element, const N: usize, $($generics)*> sealed::Operand<T, N> for $ty where $($bounds)* {
            type Output<U: Element> = $output;

            #[inline(always)]
            #[track_caller]
            fn combine<Op: Operator<T>>(self, $left: impl Side<T>) -> Self::Output<Op::Output> {
                let $this = self;
                $combine
            }

            #[inline(always)]
            #[track_caller]
            fn update<Op: Operator<T, Output = T>>(self, $target: &mut TypedRef<T, N>) {
                let $this = self;
                $update
            }
        }
    };
}

operand!(
    [] T [] => TypedArray<U, N>,
    |value, left| combine::<T, Op, _>(left, Value(value)),
    |target| update::<T, Op, N>(target, Value(value))
);

macro_rules! untyped_operands {
    ($($ty:ty),+) => {$(operand!(
        [] $ty [] => Array,
        |right, left| unwrap(Op::ufunc().apply_binary(left, right)),
        |target| unwrap(Op::ufunc().update(&mut target.1, right))
    );)+};
}

untyped_operands!(
    Array,
    &Array,
    &ArrayRef,
    View<'_>,
    &View<'_>,
    ViewMut<'_>,
    &ViewMut<'_>,
    CowArray<'_>,
    &CowArray<'_>,
    &ArcArray
);

/// Calls `$each!` with every form of a typed array of `$t` with `$n` axes that an operator takes.
macro_rules! for_each_form {
    ($each:ident! $args:tt $t:ty, $n:ident) => {
        $each!($args TypedArray<$t, $n>);
        $each!($args &TypedArray<$t, $n>);
        $each!($args &TypedRef<$t, $n>);
        $each!($args TypedView<'_, $t, $n>);
        $each!($args &TypedView<'_, $t, $n>);
        $each!($args TypedViewMut<'_, $t, $n>);
        $each!($args &TypedViewMut<'_, $t, $n>);
    };
}

macro_rules! typed_operand {
    (() $ty:ty) => {
        operand!(
            [const M: usize] $ty [Rank<N>: BroadcastWith<M>] => <Rank<N> as BroadcastWith<M>>::Array<U>,
            |right, left| combine::<T, Op, _>(left, right),
            |target| update::<T, Op, N>(target, right)
        );

        impl<T: Element, const M: usize> Side<T> for $ty {
            #[inline(always)]
            fn array(&self) -> Option<&ArrayRef> {
                Some(self.untyped())
            }

            #[inline(always)]
            unsafe fn elements(&self) -> impl Fn(usize) -> T {
                let first = self.as_ptr().cast::<T>();
                // SAFETY: the caller's promise, and the typed array's.
                move |position| unsafe { (*first.add(position)).clone() }
            }
        }
    };
}

for_each_form!(typed_operand! () T, M);

/// One type for each operator.
mod names {
    macro_rules! names {
        ($($trait:ident $method:ident, $assign:ident $assign_method:ident => $ufunc:ident;)+) => {$(
            #[derive(Debug)]
            pub enum $trait {}
        )+};
    }

    super::with_binary_operators!(names);
}

macro_rules! operator {
    (Div $method:ident $ufunc:ident) => {
        impl<T: TrueDivide> Operator<T> for names::Div {
            type Output = T::Quotient;
            operator!(@items DIVIDE, true, |left, right| left.true_divide(right));
        }
    };
    ($trait:ident add $ufunc:ident) => { operator!(@wrapping $trait add $ufunc wrapping_add); };
    ($trait:ident sub $ufunc:ident) => { operator!(@wrapping $trait sub $ufunc wrapping_sub); };
    ($trait:ident mul $ufunc:ident) => { operator!(@wrapping $trait mul $ufunc wrapping_mul); };
    ($trait:ident $method:ident $ufunc:ident) => {
        impl<T: Element + ops::$trait<Output = T>> Operator<T> for names::$trait {
            type Output = T;
            operator!(@items $ufunc, false, |left, right| left.$method(right));
        }
    };
    (@wrapping $trait:ident $method:ident $ufunc:ident $wrapping:ident) => {
        impl<T: Element + ops::$trait<Output = T>> Operator<T> for names::$trait {
            type Output = T;
            operator!(@items $ufunc, true, |left, right| {
                wrapping(&left, &right, i64::$wrapping).unwrap_or_else(|| left.$method(right))
            });
        }
    };
    (@items $ufunc:ident, $inlined:expr, |$left:ident, $right:ident| $apply:expr) => {
        const INLINED: bool = $inlined;

        fn ufunc() -> &'static Ufunc {
            &ufuncs::$ufunc
        }

        #[inline(always)]
        fn apply($left: T, $right: T) -> Self::Output {
            $apply
        }
    };
}

macro_rules! binary {
    (($trait:ident $method:ident) $ty:ty) => {
        impl<T: Element, const N: usize, R: TypedOperand<T, N>> ops::$trait<R> for $ty
        where
            names::$trait: Operator<T>,
        {
            type Output = R::Output<<names::$trait as Operator<T>>::Output>;

            #[inline]
            #[track_caller]
            fn $method(self, right: R) -> Self::Output {
                right.combine::<names::$trait>(self)
            }
        }
    };
}

macro_rules! operators {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident => $ufunc:ident;)+) => {$(
        operator!($trait $method $ufunc);
        for_each_form!(binary! ($trait $method) T, N);
        operators!(@in_place $trait $assign $assign_method TypedRef<T, N>, TypedArray<T, N>, TypedViewMut<'_, T, N>);
    )+};
    (@in_place $trait:ident $assign:ident $method:ident $($ty:ty),+) => {$(
        impl<T: Element, const N: usize, R: TypedOperand<T, N>> ops::$assign<R> for $ty
        where
            names::$trait: Operator<T, Output = T>,
        {
            #[inline]
            #[track_caller]
            fn $method(&mut self, right: R) {
                right.update::<names::$trait>(self);
            }
        }
    )+};
}

with_binary_operators!(operators);

macro_rules! number_on_the_left {
    (($number:ty) $ty:ty) => {
        number_on_the_left!($number, $ty: Add add, Sub sub, Mul mul, Div div);
    };
    ($number:ty, $ty:ty: $($trait:ident $method:ident),+) => {$(
        impl<const N: usize> ops::$trait<$ty> for $number {
            type Output = TypedArray<<names::$trait as Operator<$number>>::Output, N>;

            #[inline]
            #[track_caller]
            fn $method(self, right: $ty) -> Self::Output {
                combine::<$number, names::$trait, _>(Value(self), right)
            }
        }
    )+};
    ($($number:ty),+) => {$(for_each_form!(number_on_the_left! ($number) $number, N);)+};
}

number_on_the_left!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, c64, c128);

macro_rules! unary {
    (($trait:ident $method:ident $ufunc:ident) $ty:ty) => {
        impl<T: Element + ops::$trait<Output = T>, const N: usize> ops::$trait for $ty {
            type Output = TypedArray<T, N>;

            #[inline]
            #[track_caller]
            fn $method(self) -> TypedArray<T, N> {
                kernels::map(self, &ufuncs::$ufunc, T::$method)
            }
        }
    };
}

for_each_form!(unary! (Neg neg NEGATIVE) T, N);
for_each_form!(unary! (Not not INVERT) T, N);

impl<T: Element, const N: usize> TypedRef<T, N> {
    /// The product of matrices and vectors, NumPy's `a @ b`. That of two vectors is a `T`.
    ///
    /// Like the operators, it panics if the lengths differ, and [`matmul`](ArrayRef::matmul) does not. An
    /// element type of your own needs [registered](crate::register) loops for `add` and `multiply`.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let (turn, v) = (TypedArray::from([[0, -1], [1, 0]]), TypedArray::from([3, 4]));
    /// assert_eq!(turn.dot(&v), array![-4, 3]);
    /// assert_eq!(v.dot(&turn.t()).dot(&v), 0);
    /// ```
    #[track_caller]
    pub fn dot<const M: usize>(
        &self,
        other: &TypedRef<T, M>,
    ) -> <Rank<N> as ProductWith<M>>::Product<T>
    where
        Rank<N>: ProductWith<M>,
    {
        unwrap(self.matmul(other).and_then(<Rank<N>>::product))
    }
}
