//! What the ufuncs do to one register.
//!
//! An operation is a type named after its ufunc, in the module of its kind of dtype. It gives the
//! bits of the scalar backend's function of that name. A test gives a mask.

pub(crate) mod complex;
mod extreme;
pub(crate) mod integer;
pub mod power;
pub(crate) mod real;
mod remainder;

use core::ops::Range;

use strida_kernel::FpFlags;

use crate::packed::Packed;

/// An operation on the corresponding lanes of one to three registers.
pub(crate) trait Lanewise {
    const INPUTS: usize;

    /// The registers past the inputs are ignored.
    fn apply<B: Packed>(inputs: [B; 3], flags: &mut FpFlags) -> B;
}

/// A test of the corresponding lanes of one or two registers.
pub(crate) trait Predicate {
    const INPUTS: usize;

    /// The register past the inputs is ignored.
    fn test<B: Packed>(inputs: [B; 2]) -> B::Mask;
}

/// An operation of two inputs that reductions may use.
pub(crate) trait Neutral: Lanewise {
    /// The right operand that leaves the left one as it is, and raises no error.
    fn neutral<B: Packed>(isa: B::Isa) -> B;

    /// Whether no further elements can change what these lanes fold to. It is only worth asking if
    /// that is common.
    #[inline(always)]
    fn is_decided<B: Packed>(_lanes: B) -> bool {
        false
    }

    /// Lanes that fold to the same result as `count >= 4` registers and `last` do in any order, if
    /// there is a quicker way to them than the operation itself. Elements may then count twice.
    /// `fold` may put the result of a register's lanes into each of them, which speeds up long rows.
    #[inline(always)]
    fn shortcut<B: Packed>(
        _register: impl Fn(usize) -> B,
        (_count, _last): (usize, B),
        _fold: impl Fn(B) -> B,
    ) -> Option<B> {
        None
    }
}

/// Whether the masks of a range, of lanes of `T`'s size, are set throughout. Its length is a multiple
/// of four, and not zero.
#[inline(always)]
pub(crate) fn all_set<T, B: Packed>(range: Range<usize>, mask: impl Fn(usize) -> B::Mask) -> bool {
    let (mut all, mut at) = (mask(range.start), range.start);
    while at < range.end {
        all = all & ((mask(at) & mask(at + 1)) & (mask(at + 2) & mask(at + 3)));
        at += 4;
    }
    B::all::<T>(all)
}

/// An operation of two inputs that raises nothing in software.
#[inline(always)]
pub(crate) fn combine<Op: Lanewise, B: Packed>(a: B, b: B) -> B {
    Op::apply([a, b, b], &mut { FpFlags::NONE })
}

/// Declares operations from one expression each. The inputs pass through the function after `from`,
/// and the result through the one after `to`.
macro_rules! lanewise {
    (<$type:ident: $bound:path, $packed:ident> $flags:ident, from $from:expr, to $to:expr;
     $($name:ident($($input:ident),+) = $body:expr;)+) => {$(
        pub(crate) struct $name<$type>(core::marker::PhantomData<$type>);

        impl<$type: $bound> $crate::ops::Lanewise for $name<$type> {
            const INPUTS: usize = [$(stringify!($input)),+].len();

            #[inline(always)]
            fn apply<$packed: Packed>([$($input,)+ ..]: [$packed; 3], $flags: &mut strida_kernel::FpFlags) -> $packed {
                $(let $input = $from($input);)+
                $to($body)
            }
        }
    )+};
}
use lanewise;

/// Declares tests, as [`lanewise!`] does operations.
macro_rules! predicates {
    (<$type:ident: $bound:path, $packed:ident> from $from:expr, to $to:expr;
     $($name:ident($($input:ident),+) = $body:expr;)+) => {$(
        pub(crate) struct $name<$type>(core::marker::PhantomData<$type>);

        impl<$type: $bound> $crate::ops::Predicate for $name<$type> {
            const INPUTS: usize = [$(stringify!($input)),+].len();

            #[inline(always)]
            fn test<$packed: Packed>([$($input,)+ ..]: [$packed; 2]) -> $packed::Mask {
                $(let $input = $from($input);)+
                $to($body)
            }
        }
    )+};
}
use predicates;

/// Gives operations on floats their [`Neutral`] element, and any shortcut to an extreme.
macro_rules! neutrals {
    ($($name:ident = $value:expr $(, $shortcut:ident $greatest:literal)?;)+) => {$(
        impl<T: Real> $crate::ops::Neutral for $name<T> {
            #[inline(always)]
            fn neutral<B: Packed>(isa: B::Isa) -> B {
                B::of(T::Vector::<B::Isa>::splat(isa, T::from_f64($value)))
            }

            $(#[inline(always)]
            fn shortcut<B: Packed>(register: impl Fn(usize) -> B, row: (usize, B), fold: impl Fn(B) -> B) -> Option<B> {
                $shortcut::<T, B, $greatest>(register, row, fold)
            })?
        }
    )+};
}
use neutrals;

#[inline(always)]
fn same<B>(register: B) -> B {
    register
}
