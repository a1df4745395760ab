//! `usize` and `isize` as elements. They have no dtypes of their own.

use core::any::TypeId;
use core::cmp::Ordering;
use core::fmt;

use crate::{DType, Element, IntInfo, Kind, Number, Result, StorageOf};

#[cfg(target_pointer_width = "32")]
pub(crate) use core::primitive::{i32 as Signed, u32 as Unsigned};
#[cfg(target_pointer_width = "64")]
pub(crate) use core::primitive::{i64 as Signed, u64 as Unsigned};

macro_rules! positions {
    ($($ty:ty as $stored:ty),+) => {$(
        /// It has the dtype of the integer of its width, and any integer that fits can be
        /// [read as one](DType::converts_to).
        impl Element for $ty {
            const NAME: &'static str = <$stored>::NAME;
            const STORAGE: StorageOf<Self> = StorageOf::numbers::<Self>();
            const KIND: Kind = <$stored>::KIND;
            const TYPE_CODE: Option<&'static str> = <$stored>::TYPE_CODE;
            const INT_INFO: Option<IntInfo> = <$stored>::INT_INFO;
            const TEXT_WIDTH: Option<usize> = <$stored>::TEXT_WIDTH;

            fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
                write!(out, "{self}")
            }

            fn parse(text: &str) -> Result<Self> {
                <$stored>::parse(text).map(|value| value as Self)
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }

            fn to_number(&self) -> Option<Number> {
                Some((*self).into())
            }

            fn from_number(number: Number) -> Result<Self> {
                <$stored>::from_number(number).map(|value| value as Self)
            }

            #[inline]
            fn dtype() -> DType {
                <$stored>::dtype()
            }
        }
    )+};
}

positions!(usize as Unsigned, isize as Signed);

impl DType {
    /// Whether an element is converted when it is read as a `T`. Only `usize` and `isize` are, from
    /// any other integer, since positions and counts come in many dtypes.
    ///
    /// ```
    /// use strida_dtype::{DType, Scalar};
    ///
    /// assert!(DType::of::<i16>().converts_to::<usize>());
    /// assert_eq!(Scalar::new(7_i16).as_item().get::<usize>()?, 7);
    /// assert!(Scalar::new(-1_i16).as_item().get::<usize>().is_err());
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    #[inline]
    pub fn converts_to<T: Element>(&self) -> bool {
        [TypeId::of::<usize>(), TypeId::of::<isize>()].contains(&TypeId::of::<T>())
            && self.kind().is_integer()
            && !self.is_stored_as::<T>()
    }
}
