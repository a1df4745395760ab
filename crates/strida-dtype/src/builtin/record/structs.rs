//! Rust structs as records.

use alloc::vec::Vec;

use bytemuck::Pod;

use super::Record;
use super::builder::has_natural_layout;
use crate::{DType, Element, Field, RecordBuilder, Result, ensure};

/// Makes a `#[repr(C)]` struct that is [`Pod`](bytemuck::Pod) an [`Element`] with a record dtype.
///
/// List the fields; any that are left out count as padding. Offsets come from the compiler, and
/// each dtype from the field's type: an element, another record, or an array of those, which
/// becomes a sub-array. To see a field as another dtype of the same size, spell that after a colon.
///
/// ```
/// use strida_dtype::{DType, Scalar, record};
///
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Fix { at: i64, position: [f32; 2] }
/// # unsafe impl bytemuck::Zeroable for Fix {}
/// # unsafe impl bytemuck::Pod for Fix {}
/// record!(Fix { at: "M8[D]", position });
///
/// assert_eq!(DType::of::<Fix>().field("position")?.offset(), 8);
/// let fix = Scalar::new(Fix { at: 1, position: [0.5, 2.0] });
/// assert_eq!(fix.to_string(), "('1970-01-02', [0.5, 2.0])");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
///
/// # Panics
/// On first use of the dtype, if a spelled dtype is unknown or not of its field's size.
#[macro_export]
macro_rules! record {
    ($struct:ty { $($field:ident $(: $spelled:literal)?),+ $(,)? }) => {
        impl $crate::Element for $struct {
            const NAME: &'static str = ::core::stringify!($struct);
            const STORAGE: $crate::StorageOf<Self> = $crate::StorageOf::plain();
            const KIND: $crate::Kind = $crate::Kind::Void;

            fn format(&self, out: &mut dyn ::core::fmt::Write) -> ::core::fmt::Result {
                ::core::write!(out, "{}", $crate::Scalar::new(*self))
            }

            fn dtype() -> $crate::DType {
                static DTYPE: $crate::LazyStructDType<$crate::DType> = $crate::LazyStructDType::new(|| {
                    $crate::struct_dtype::<$struct>(::core::convert::From::from([$($crate::struct_field(
                        ::core::stringify!($field),
                        ::core::mem::offset_of!($struct, $field),
                        |whole: $struct| whole.$field,
                        &[$($spelled)?],
                    )),+]))
                });
                DTYPE.clone()
            }
        }
    };
}

/// A type that a field of a [`record!`] can have.
pub trait FieldType {
    /// The dtype of the innermost elements, after appending the lengths of any arrays to `shape`.
    fn base(shape: &mut Vec<usize>) -> DType;
}

impl<T: Element> FieldType for T {
    fn base(_: &mut Vec<usize>) -> DType {
        T::dtype()
    }
}

impl<T: FieldType, const N: usize> FieldType for [T; N] {
    fn base(shape: &mut Vec<usize>) -> DType {
        shape.push(N);
        T::base(shape)
    }
}

/// One field of a [`record!`]. The getter is there to name its type.
pub fn struct_field<S, F: FieldType>(
    name: &str,
    offset: usize,
    _getter: fn(S) -> F,
    spelled: &[&str],
) -> Result<Field> {
    let mut shape = Vec::new();
    let base = F::base(&mut shape);
    let dtype = spelled.first().map_or_else(|| base.with_shape(&shape), |text| text.parse())?;
    let (size, needed) = (size_of::<F>(), dtype.itemsize());
    ensure!(size == needed, DType, "field '{name}' has {size} bytes, but {dtype} takes {needed}");
    Ok(Field::new(name.trim_start_matches("r#"), dtype, offset))
}

/// The dtype of a [`record!`].
pub fn struct_dtype<S: Pod>(fields: Vec<Result<Field>>) -> DType {
    let build = || {
        let mut record = RecordBuilder::new().itemsize(size_of::<S>());
        for field in fields {
            let field = field?;
            record = record.field_at(field.name(), field.dtype().clone(), field.offset());
        }
        let untyped = record.build()?;
        let aligned = !has_natural_layout(&untyped, false) && has_natural_layout(&untyped, true);
        Ok(Record::dtype(untyped.storage().clone().held_as::<S>()?, aligned))
    };
    build().unwrap_or_else(|error: crate::Error| {
        panic!("{} is not a valid record: {error}", core::any::type_name::<S>())
    })
}
