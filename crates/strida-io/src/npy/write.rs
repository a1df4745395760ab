//! Writing the data, with no more memory than a small buffer.

use std::io::Write;
use std::path::Path;

use strida_dtype::Result;
use strida_layout::{Order, Slice};
use strida_memory::{Operand, Transform};

use super::NpyHeader;
use crate::path::replace_with;

/// How much of an array that is not contiguous is gathered at a time.
const BUFFER: usize = 1 << 20;

/// Writes `array` to `path` in `.npy` format. No extension is added to the name.
///
/// The file is replaced atomically: if this fails or the process is killed, the old one is whole.
/// Its permissions are kept and symbolic links are followed. A pipe or a device is simply written.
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

fn write_in_c_order(writer: &mut dyn Write, array: &Operand) -> Result<()> {
    let len = array.size().saturating_mul(array.itemsize());
    if array.flags().c_contiguous() {
        return Ok(writer.write_all(array.as_bytes()?)?);
    }
    if len <= BUFFER {
        return Ok(writer.write_all(strida_iter::duplicate(array, Order::C)?.as_bytes()?)?);
    }
    let rows = array.shape()[0];
    let step = BUFFER / (len / rows);
    (0..rows as isize).step_by(step.max(1)).try_for_each(|start| {
        let part = match step as isize {
            0 => Transform::IndexAxis(0, start),
            step => Transform::SliceAxis(0, Slice::new(Some(start), Some(start + step), 1)),
        };
        write_in_c_order(writer, &array.view().transform(&part)?)
    })
}
