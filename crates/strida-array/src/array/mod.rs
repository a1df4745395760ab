//! The array types.

mod access;
mod array_ref;
mod cow;
mod info;
mod methods;
mod owned;
mod reshape;
mod shared;
mod transforms;
mod view;

pub use array_ref::ArrayRef;
pub use cow::CowArray;
pub use info::Info;
pub use owned::Array;
pub use shared::ArcArray;
pub(crate) use transforms::view_methods;
pub use view::{View, ViewMut};

/// Implements `Display`, `Debug`, `PartialEq` and `AsRef` by forwarding to [`ArrayRef`].
macro_rules! like_array_ref {
    ($($ty:ty),+) => {$(
        impl core::fmt::Display for $ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(&**self, f)
            }
        }

        impl core::fmt::Debug for $ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&**self, f)
            }
        }

        /// As for [`ArrayRef`].
        impl<R: AsRef<ArrayRef> + ?Sized> PartialEq<R> for $ty {
            #[track_caller]
            fn eq(&self, other: &R) -> bool {
                **self == *other
            }
        }

        impl AsRef<ArrayRef> for $ty {
            fn as_ref(&self) -> &ArrayRef {
                self
            }
        }
    )+};
}

like_array_ref!(Array, ArcArray, View<'_>, ViewMut<'_>, CowArray<'_>);
