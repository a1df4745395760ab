//! What most programs need: `use strida::prelude::*`.
//!
//! Functions are left out, so that they read as in NumPy: `strida::sqrt(&a)`.

pub use crate::ufuncs::*;
pub use crate::{
    Array, ArrayLike, ArrayRef, Casting, CowArray, DType, Ellipsis, Expr, NewAxis, Order, Scalar,
    TypedArray, TypedRef, TypedView, TypedViewMut, View, ViewMut, array, keepdims, s,
};
