//! Arrow's primitive arrays, both ways.

use alloc::sync::Arc;
use core::panic::AssertUnwindSafe;
use core::ptr::NonNull;

use arrow_array::cast::AsArray;
use arrow_array::{BooleanArray, make_array};
use arrow_buffer::{Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, TimeUnit};
use strida_dtype::time::NAT;
use strida_dtype::{ensure, err};
use strida_layout::{Layout, Shape};

use crate::{Array, Casting, DType, Error, Order, Result, raw};

/// The types whose elements have the same bytes on both sides. If several match a dtype, the first
/// is used.
static TYPES: [(DataType, &str); 20] = [
    (DataType::Int8, "i1"),
    (DataType::Int16, "i2"),
    (DataType::Int32, "i4"),
    (DataType::Int64, "int64"),
    (DataType::UInt8, "u1"),
    (DataType::UInt16, "u2"),
    (DataType::UInt32, "u4"),
    (DataType::UInt64, "uint64"),
    (DataType::Float16, "f2"),
    (DataType::Float32, "f4"),
    (DataType::Float64, "f8"),
    (DataType::Timestamp(TimeUnit::Second, None), "M8[s]"),
    (DataType::Timestamp(TimeUnit::Millisecond, None), "M8[ms]"),
    (DataType::Timestamp(TimeUnit::Microsecond, None), "M8[us]"),
    (DataType::Timestamp(TimeUnit::Nanosecond, None), "M8[ns]"),
    (DataType::Date64, "M8[ms]"),
    (DataType::Duration(TimeUnit::Second), "m8[s]"),
    (DataType::Duration(TimeUnit::Millisecond), "m8[ms]"),
    (DataType::Duration(TimeUnit::Microsecond), "m8[us]"),
    (DataType::Duration(TimeUnit::Nanosecond), "m8[ns]"),
];

fn dtype_for(theirs: &DataType) -> Result<DType> {
    let plain = match theirs {
        DataType::Timestamp(unit, _) => &DataType::Timestamp(*unit, None),
        other => other,
    };
    let found = TYPES.iter().find(|(known, _)| known == plain);
    found
        .ok_or_else(|| {
            err!(DType, "Arrow's {theirs} has no dtype; cast it to a number or a timestamp")
        })?
        .1
        .parse()
}

fn data_type_for(ours: &DType) -> Result<DataType> {
    let found =
        TYPES.iter().find(|(_, name)| name.parse().is_ok_and(|known: DType| known == *ours));
    found.map(|(theirs, _)| theirs.clone()).ok_or_else(|| {
        err!(
            DType,
            "{ours} has no Arrow type; cast it to a real number, or a time in s, ms, us or ns"
        )
    })
}

impl Array {
    /// A read-only 1-D array that shares the memory of an Arrow array of numbers, timestamps (as
    /// UTC) or durations. Booleans, which Arrow packs into bits, are copied.
    ///
    /// Nulls among times become NaT, in a copy. Other nulls are an error.
    ///
    /// ```
    /// use arrow_array::Float64Array;
    /// use strida::Array;
    ///
    /// let column = Float64Array::from(vec![1.0, 4.0, 9.0]);
    /// let roots = strida::sqrt(Array::from_arrow(&column)?)?.into_arrow()?;
    /// assert_eq!(*roots, Float64Array::from(vec![1.0, 2.0, 3.0]));
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn from_arrow(array: &dyn arrow_array::Array) -> Result<Self> {
        let data = array.to_data();
        let nulls = data.nulls().filter(|nulls| nulls.null_count() > 0);
        ensure!(
            nulls.is_none() || data.data_type().is_temporal(),
            Value,
            "the Arrow array has {} nulls, which only times can show; fill or drop them first",
            data.null_count()
        );
        if let Some(bools) = array.as_boolean_opt() {
            return Ok(bools.values().iter().collect());
        }
        let shared = share(&data)?;
        let Some(nulls) = nulls else { return Ok(shared) };
        let mut times = shared.copy()?;
        let ticks = times.as_slice_mut::<i64>()?.iter_mut().zip(nulls);
        ticks.filter(|(_, valid)| !valid).for_each(|(tick, _)| *tick = NAT);
        Ok(times)
    }

    /// Hands a 1-D array of real numbers, or of times in `s`, `ms`, `us` or `ns`, over to Arrow.
    /// NaT becomes null.
    ///
    /// There is no copy if it is contiguous, aligned and in native byte order. Booleans are copied.
    pub fn into_arrow(self) -> Result<arrow_array::ArrayRef> {
        ensure!(
            self.ndim() == 1,
            Shape,
            "an Arrow array has one axis, not shape {}; reshape it first",
            Shape::from(self.shape())
        );
        if self.dtype().holds::<bool>() {
            return Ok(Arc::new(BooleanArray::from(self.to_vec::<bool>()?)));
        }
        let (dtype, flags) = (self.dtype().native(), self.flags());
        let builder = ArrayData::builder(data_type_for(&dtype)?).len(self.size());
        let fit = flags.c_contiguous() && flags.aligned() && self.dtype().is_native();
        let dense = if fit { self } else { self.astype_with(&dtype, Order::C, Casting::Equiv)? };
        let nulls = match dtype.time_unit() {
            Some(_) => {
                Some(NullBuffer::from_iter(dense.as_slice::<i64>()?.iter().map(|&t| t != NAT)))
            }
            None => None,
        };
        let data = builder.nulls(nulls).add_buffer(into_buffer(dense)?).align_buffers(true).build();
        data.map(make_array).map_err(Error::other)
    }
}

fn share(data: &ArrayData) -> Result<Array> {
    let dtype = dtype_for(data.data_type())?;
    let buffer = data.buffers()[0].clone();
    let layout = Layout::contiguous(&[data.len()], dtype.itemsize(), Order::C)?;
    let bytes = &buffer[data.offset() * dtype.itemsize()..][..data.len() * dtype.itemsize()];
    let first = bytes.as_ptr().cast_mut();
    // SAFETY: slicing checked that the elements lie in the buffer, whose bytes neither move nor
    // change while it is shared (invariants 1 to 3).
    Ok(unsafe { raw::adopt(buffer, first, layout, dtype, false) })
}

fn into_buffer(dense: Array) -> Result<Buffer> {
    let bytes = NonNull::from(dense.operand().as_bytes()?);
    // SAFETY: the array keeps these bytes in place, and nothing can reach it to write to them
    // (invariants 1 to 3).
    Ok(unsafe {
        Buffer::from_custom_allocation(bytes.cast(), bytes.len(), Arc::new(AssertUnwindSafe(dense)))
    })
}
