//! Data types: their properties, and the traits and registry for adding your own.

pub use strida_dtype::{
    ByteOrder, CastKey, Casting, Class, Complex, DType, Descriptor, Element, Error, ErrorKind,
    Field, FloatInfo, IntInfo, Item, ItemMut, Kind, LongDouble, Number, RecordBuilder, Registry,
    Result, Scalar, Storage, StorageOf, assign_element, bf16, bf16_from_f64, c64, c128, can_cast,
    cast_safety, check_cast, common_class, ensure, epoch, err, f16, f16_from_f64, find_cast_chain,
    find_cast_rule, finfo, iinfo, long_double_dtypes, numeric_dtypes, promote_types,
    promote_unequal, read_element, record, registry, result_type, text, time,
};

pub use crate::register::{Family, Registration};
