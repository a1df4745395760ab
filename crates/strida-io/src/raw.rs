//! The bytes of elements, with no header: NumPy's `tofile` and `fromfile`.

use std::io::{self, Read, Write};

use strida_dtype::{DType, Result, ensure};
use strida_layout::{Order, Slice};
use strida_memory::{Operand, OwnedOperand, Transform};

use crate::NpyHeader;
use crate::growing::Growing;

/// How much of an array that is not contiguous is gathered at a time.
const BUFFER: usize = 1 << 20;
/// Memory is cleared and filled in pieces that stay in the cache between the two.
pub(crate) const PIECE: usize = 256 << 10;

/// Writes the bytes of the elements in C order, and flushes `writer`.
///
/// ```
/// use strida_io::{read_raw, write_raw};
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let matrix = OwnedOperand::from_vec(vec![1, 3, 2, 4_u8], &[2, 2], Order::F)?;
/// let mut file = Vec::new();
/// write_raw(&mut file, &matrix)?;
/// assert_eq!(read_raw(&file[..], matrix.dtype(), 3)?.as_slice::<u8>()?, [1, 2, 3]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn write_raw(mut writer: impl Write, array: &Operand) -> Result<()> {
    check_plain(array.dtype())?;
    write_in_c_order(&mut writer, array)?;
    Ok(writer.flush()?)
}

/// Reads elements up to the end of the stream, or at most `count` of them and not a byte more.
///
/// Memory for `count` elements is taken at once. As in NumPy, bytes at the end that make no whole
/// element are left out. [`write_raw`] has an example.
pub fn read_raw(
    mut reader: impl Read,
    dtype: &DType,
    count: impl Into<Option<usize>>,
) -> Result<OwnedOperand> {
    check_plain(dtype)?;
    ensure!(dtype.itemsize() > 0, Value, "elements of {dtype} have no size, so none can be read");
    match count.into() {
        Some(count) => read_at_most(&mut reader, dtype, count),
        None => read_to_end(&mut reader, dtype),
    }
}

fn read_at_most(reader: &mut dyn Read, dtype: &DType, count: usize) -> Result<OwnedOperand> {
    let mut array = OwnedOperand::zeroed(&[count], dtype.clone(), Order::C)?;
    let found = fill_slice(array.as_bytes_mut()?, reader)? / dtype.itemsize();
    if found == count {
        return Ok(array);
    }
    let start = Transform::SliceAxis(0, Slice::new(None, Some(found as isize), 1));
    strida_iter::duplicate(&array.view().transform(&start)?, Order::C)
}

fn read_to_end(reader: &mut dyn Read, dtype: &DType) -> Result<OwnedOperand> {
    let one = NpyHeader::new(&[1], dtype.clone(), Order::C)?;
    let (mut array, mut filled) = (Growing::new(one.dtype().clone())?, 0);
    while filled == array.len() * one.dtype().itemsize() {
        array.extend(PIECE.div_ceil(one.dtype().itemsize()))?;
        filled += fill_slice(&mut array.bytes_mut()[filled..], reader)?;
    }
    array.finish(NpyHeader::new(&[filled / dtype.itemsize()], dtype.clone(), Order::C)?.shape())
}

pub(crate) fn check_plain(dtype: &DType) -> Result<()> {
    ensure!(dtype.is_plain(), DType, "{dtype} owns resources, so it cannot lie in a file");
    Ok(())
}

pub(crate) fn write_in_c_order(writer: &mut dyn Write, array: &Operand) -> Result<()> {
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

pub(crate) fn fill_slice(bytes: &mut [u8], reader: &mut dyn Read) -> io::Result<usize> {
    fill(bytes.len(), |done| reader.read(&mut bytes[done..]))
}

/// Calls `read` with the count so far until there are `len` bytes or no more, and gives the count.
pub(crate) fn fill(
    len: usize,
    mut read: impl FnMut(usize) -> io::Result<usize>,
) -> io::Result<usize> {
    let mut done = 0;
    while done < len {
        match read(done) {
            Ok(0) => break,
            Ok(count) => done += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(done)
}
