//! Writing the data, with no more memory than a small buffer.

use std::io::Write;
use std::path::Path;

use strida_dtype::{Result, ensure};
use strida_memory::Operand;

use super::{NpyHeader, encoded};
use crate::path::replace_with;
use crate::raw::write_in_c_order;

/// Writes `array` to `path` in `.npy` format. No extension is added to the name.
///
/// It is written as an [`AtomicFile`](crate::AtomicFile): if this fails or the process is killed,
/// the old file is whole.
pub fn save(path: impl AsRef<Path>, array: &Operand) -> Result<()> {
    replace_with(path.as_ref(), |file| write_npy(file, array))
}

/// Writes `array` in `.npy` format, and flushes `writer`.
pub fn write_npy(mut writer: impl Write, array: &Operand) -> Result<()> {
    let header = NpyHeader::of(array)?;
    header.write(&mut writer)?;
    write_data(&mut writer, &header, array)?;
    Ok(writer.flush()?)
}

/// Writes the elements as their header, from [`NpyHeader::of`], states.
pub(crate) fn write_data(
    writer: &mut dyn Write,
    header: &NpyHeader,
    array: &Operand,
) -> Result<()> {
    if !array.dtype().is_plain() {
        let is_stable = encoded::write(writer, array)? == header.data_len();
        ensure!(is_stable, Value, "{} encoded the same elements in two ways", array.dtype());
        return Ok(());
    }
    if array.flags().f_contiguous() {
        return Ok(writer.write_all(array.as_bytes()?)?);
    }
    write_in_c_order(writer, array)
}
