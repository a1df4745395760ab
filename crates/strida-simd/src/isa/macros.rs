//! Shorthands for the instruction-set layers, whose impls are mostly one expression each.

/// Implements binary operators on a vector or mask from one expression each. The right operand is
/// the same type, or the constant type named after `with`.
#[doc(hidden)]
#[macro_export]
macro_rules! operators {
    ($type:ty, |$a:ident, $b:ident| { $($trait:ident::$method:ident => $body:expr),* $(,)? }) => {$(
        impl ::core::ops::$trait for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    )*};
    ($type:ty, with $constant:ty, |$a:ident, $b:ident| {
        $($trait:ident::$method:ident => $body:expr),* $(,)?
    }) => {
        $crate::operators!($type, |$a, $b| { $($trait::$method => $body),* });
        $(impl ::core::ops::$trait<$constant> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, constant: $constant) -> Self {
                ::core::ops::$trait::$method(self, $crate::Operand::broadcast(constant, self))
            }
        })*
    };
}

/// Implements one operator that has no vector on its right: `-`, `!` or a shift.
#[doc(hidden)]
#[macro_export]
macro_rules! operator {
    ($type:ty, $trait:ident::$method:ident, |$a:ident $(, $b:ident: $right:ty)?| $body:expr) => {
        impl ::core::ops::$trait$(<$right>)? for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self $(, $b: $right)?) -> Self {
                let $a = self;
                $body
            }
        }
    };
}

/// Writes the methods of a trait impl that take only `self`, from one expression each.
#[doc(hidden)]
#[macro_export]
macro_rules! methods {
    (|$a:ident| -> $output:ty { $($method:ident => $body:expr),* $(,)? }) => {$(
        #[inline(always)]
        fn $method(self) -> $output {
            let $a = self;
            $body
        }
    )*};
}

/// Writes the comparisons of a `Vector` impl, from one expression each.
#[doc(hidden)]
#[macro_export]
macro_rules! comparisons {
    (|$a:ident, $b:ident| { $($method:ident => $body:expr),* $(,)? }) => {$(
        #[inline(always)]
        fn $method(self, other: impl $crate::Operand<Self>) -> Self::Mask {
            let ($a, $b) = (self, other.broadcast(self));
            $body
        }
    )*};
}

/// Declares a type that holds one register and the token that proves that it may be used.
#[doc(hidden)]
#[macro_export]
macro_rules! register {
    ($(#[$doc:meta])* $name:ident($raw:ty) on $isa:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            pub(crate) isa: $isa,
            pub(crate) raw: $raw,
        }

        impl $name {
            #[inline(always)]
            pub(crate) fn new(isa: $isa, raw: $raw) -> Self {
                Self { isa, raw }
            }
        }
    };
}

/// Writes the part of a `Vector` impl that only moves lanes in and out of a [`register!`].
#[doc(hidden)]
#[macro_export]
macro_rules! lanes {
    ([$lane:ty; $lanes:literal] on $isa:ty, $mask:ty) => {
        type Isa = $isa;
        type Lane = $lane;
        type Array = [$lane; $lanes];
        type Mask = $mask;

        #[inline(always)]
        fn isa(self) -> $isa {
            self.isa
        }

        #[inline(always)]
        fn splat(isa: $isa, lane: $lane) -> Self {
            Self::from_array(isa, [lane; $lanes])
        }

        #[inline(always)]
        fn from_array(isa: $isa, lanes: Self::Array) -> Self {
            Self::new(isa, ::bytemuck::must_cast(lanes))
        }

        #[inline(always)]
        fn to_array(self) -> Self::Array {
            ::bytemuck::must_cast(self.raw)
        }
    };
}

/// Writes the methods of a `Packed` impl that take two registers. Each `(size, signed)` has a block,
/// or an intrinsic for the macro `$call` to call.
#[doc(hidden)]
#[macro_export]
macro_rules! by_lane {
    ($call:ident, |$a:ident, $b:ident| $($method:ident { $($lane:pat => $how:tt,)+ })+) => {$(
        #[inline(always)]
        fn $method<T: $crate::packed::Integer>(self, $b: Self) -> Self {
            let $a = self;
            $(if const { matches!((T::SIZE, T::SIGNED), $lane) } {
                $crate::by_lane!(@ $call $a $b $how)
            } else)+ {
                unreachable!("no such lane")
            }
        }
    )+};
    (@ $call:ident $a:ident $b:ident $intrinsic:ident) => { $call!($intrinsic($a, $b)) };
    (@ $call:ident $a:ident $b:ident $block:block) => { $block };
}
