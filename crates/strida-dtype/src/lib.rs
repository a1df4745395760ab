//! Data types as run-time values.
//!
//! A [`DType`] describes one array element. It belongs to a [`Class`], which is what dispatch
//! looks at, and carries the parameters (unit, length, fields, byte order) that dispatch ignores.
//!
//! - A Rust type becomes a dtype by implementing [`Element`].
//! - A family of dtypes with parameters implements [`Descriptor`].
//! - Names, promotions and casting rules go into the [`Registry`].
//!
//! The built-in dtypes use these same traits and calls: [numbers](numeric_dtypes), [`bf16`],
//! [`LongDouble`],
//! [strings](DType::unicode), [dates](time), [raw bytes](DType::void) and [records](RecordBuilder).
//!
//! ```
//! use strida_dtype::{Casting, DType, can_cast, promote_types};
//!
//! let small: DType = ">i2".parse()?;
//! let common = promote_types(&small, &DType::of::<f32>())?;
//! assert_eq!(common.to_string(), "float32");
//! assert!(can_cast(&small, &common, Casting::Safe));
//! # Ok::<(), strida_dtype::Error>(())
//! ```

#![no_std]

#[macro_use]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod builtin;
mod casting;
mod class;
mod descriptor;
mod dtype;
mod element;
mod error;
mod field;
mod item;
mod kind;
mod limits;
mod number;
mod positions;
mod promotion;
mod registry;
mod scalar;
mod spelling;
mod storage;
pub mod text;
pub mod time;

pub use half::{bf16, f16};
pub use num_complex::Complex;

#[doc(hidden)]
pub use builtin::{Extended, Soft, struct_dtype, struct_field};
pub use builtin::{
    LongDouble, RecordBuilder, bf16_from_f64, c64, c128, f16_from_f64, long_double_dtypes,
    numeric_dtypes,
};
pub use casting::{
    CastKey, Casting, can_cast, cast_safety, check_cast, find_cast_chain, find_cast_rule,
};
pub use class::Class;
pub use descriptor::Descriptor;
pub use dtype::DType;
pub use element::{Element, assign_element, read_element};
pub use error::{Error, ErrorKind, Result};
pub use field::Field;
pub use item::{Item, ItemMut};
pub use kind::{ByteOrder, Kind};
pub use limits::{FloatInfo, IntInfo, finfo, iinfo};
pub use number::Number;
pub use promotion::{common_class, promote_types, promote_unequal, result_type};
#[doc(hidden)]
pub use registry::advance_epoch;
pub use registry::{Registry, epoch, registry};
pub use scalar::Scalar;
pub use storage::{Storage, StorageOf};
#[doc(hidden)]
pub use strida_platform::Lazy as LazyStructDType;
