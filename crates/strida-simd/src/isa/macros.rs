//! Shorthands for the instruction-set layers, whose impls are mostly one expression each.

/// Implements binary operators on a vector or mask from one expression each. The right operand is
/// the same type, or the constant type named after `with`. See the [example](crate::backend).
#[macro_export]
macro_rules! binary_operators {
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
        $crate::binary_operators!($type, |$a, $b| { $($trait::$method => $body),* });
        $(impl ::core::ops::$trait<$constant> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, constant: $constant) -> Self {
                ::core::ops::$trait::$method(self, $crate::Operand::broadcast(constant, self))
            }
        })*
    };
}

/// Implements one operator that has no vector on its right: `-`, `!` or a shift. See the
/// [example](crate::backend).
#[macro_export]
macro_rules! unary_operator {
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
///
/// ```
/// # trait Lanes { fn any(self) -> bool; fn all(self) -> bool; }
/// impl Lanes for u8 {
///     strida_simd::unary_methods!(|bits| -> bool { any => bits != 0, all => bits == 0xff });
/// }
/// assert!(1.any() && !1.all());
/// ```
#[macro_export]
macro_rules! unary_methods {
    (|$a:ident| -> $output:ty { $($method:ident => $body:expr),* $(,)? }) => {$(
        #[inline(always)]
        fn $method(self) -> $output {
            let $a = self;
            $body
        }
    )*};
}

/// Writes the comparisons of a [`Vector`](crate::Vector) impl, from one expression each, as in
/// `|a, b| { eq => .., lt => .. }`. A constant on the right has been broadcast to `b`.
#[macro_export]
macro_rules! comparison_methods {
    (|$a:ident, $b:ident| { $($method:ident => $body:expr),* $(,)? }) => {$(
        #[inline(always)]
        fn $method(self, other: impl $crate::Operand<Self>) -> Self::Mask {
            let ($a, $b) = (self, other.broadcast(self));
            $body
        }
    )*};
}

/// Declares a type that holds one register and the token that proves that it may be used.
///
/// It has the fields `isa` and `raw`, and `new(isa, raw)`, all private to the calling crate. See
/// the [example](crate::backend).
#[macro_export]
macro_rules! register_type {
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

/// Writes the part of a [`Vector`](crate::Vector) impl that only moves lanes in and out of a
/// [`register_type!`], as in `[f32; 4] on Neon, M32`, where the last type is the mask.
///
/// The calling crate needs `bytemuck` with its `must_cast` feature.
#[macro_export]
macro_rules! lane_access_methods {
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

/// Writes the methods of a [`Packed`](crate::backend::Packed) impl that take two registers and
/// depend on the lane type, as in
/// `call, |a, b| -> Self; add { (1, _) => add_bytes, (_, true) => { .. }, }`.
///
/// Each pattern matches the lane's `(size, signed)`. It leads to a block, or to the name of an
/// intrinsic, which becomes `call!(intrinsic(a, b))` with the caller's own macro.
#[macro_export]
macro_rules! methods_by_lane_type {
    ($call:ident, |$a:ident, $b:ident| -> $output:ty; $($method:ident { $($lane:pat => $how:tt,)+ })+) => {$(
        #[inline(always)]
        fn $method<T: $crate::backend::Integer>(self, $b: Self) -> $output {
            let $a = self;
            $(if const { matches!((T::SIZE, T::SIGNED), $lane) } {
                $crate::methods_by_lane_type!(@ $call $a $b $how)
            } else)+ {
                unreachable!("no such lane")
            }
        }
    )+};
    (@ $call:ident $a:ident $b:ident $intrinsic:ident) => { $call!($intrinsic($a, $b)) };
    (@ $call:ident $a:ident $b:ident $block:block) => { $block };
}
