//! Writing the data, with no more memory than a small buffer.

use std::io::Write;
use std::path::Path;

use strida_dtype::Result;
use strida_memory::Operand;

use super::NpyHeader;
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
    NpyHeader::of(array)?.write(&mut writer)?;
    write_data(&mut writer, array)?;
    Ok(writer.flush()?)
}

/// Writes the elements in the order that [`NpyHeader::of`] states.
pub(crate) fn write_data(writer: &mut dyn Write, array: &Operand) -> Result<()> {
    if array.flags().f_contiguous() {
        return Ok(writer.write_all(array.as_bytes()?)?);
    }
    write_in_c_order(writer, array)
}
