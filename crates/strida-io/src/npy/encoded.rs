//! The data of an array whose elements own resources, as their dtype encodes them.
//!
//! An element with parts is those parts in turn. A plain part is its bytes. Any other is the length
//! of its encoding, seven bits to a byte from the lowest on with the top bit set in all but the last,
//! and then the encoding.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use strida_dtype::{DType, Item, ItemMut, Result, ensure, err};
use strida_iter::Items;
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand, Transform};

use super::NpyHeader;

/// Counts the bytes that pass through it.
struct Counting<W>(W, usize);

impl<W: Write> Write for Counting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|count| self.1 += count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes the elements in C order, and gives the number of bytes.
pub(super) fn write(writer: &mut dyn Write, array: &Operand) -> Result<usize> {
    let (mut writer, mut scratch) = (BufWriter::new(Counting(writer, 0)), Vec::new());
    Items::new(array).try_for_each(|item| write_item(item, &mut scratch, &mut writer))?;
    Ok(writer.into_inner().map_err(io::IntoInnerError::into_error)?.1)
}

fn write_item(item: Item<'_>, scratch: &mut Vec<u8>, writer: &mut impl Write) -> Result<()> {
    if let Some(bytes) = item.bytes() {
        return Ok(writer.write_all(bytes)?);
    }
    if item.dtype().has_parts() {
        let mut parts = (0..).map_while(|index| item.part(index));
        return parts.try_for_each(|part| write_item(part, scratch, writer));
    }
    scratch.clear();
    item.encode(scratch)?;
    let mut len = scratch.len();
    while len >= 0x80 {
        writer.write_all(&[len as u8 | 0x80])?;
        len >>= 7;
    }
    writer.write_all(&[len as u8])?;
    Ok(writer.write_all(scratch)?)
}

/// The fewest bytes that an element of `dtype` takes.
pub(super) fn least_len(dtype: &DType) -> usize {
    match (dtype.fields(), dtype.sub_array()) {
        _ if dtype.is_plain() => dtype.itemsize(),
        (Some(fields), _) => fields.iter().map(|field| least_len(field.dtype())).sum(),
        (_, Some((base, shape))) => least_len(base) * shape.iter().product::<usize>(),
        _ => 1,
    }
}

/// Reads the data, and not a byte more. That much is known to be there.
pub(super) fn read(header: &NpyHeader, reader: &mut dyn Read) -> Result<OwnedOperand> {
    let mut reader = BufReader::new(reader.take(header.data_len() as u64));
    let mut array =
        OwnedOperand::zeroed(&[header.layout().size()], header.dtype().clone(), Order::C)?;
    let mut scratch = Vec::new();
    for index in 0..array.size() {
        read_item(array.item_mut(&[index])?, &mut scratch, &mut reader)
            .map_err(|error| error.context(format_args!("element {index}")))?;
    }
    let is_over = reader.fill_buf()?.is_empty();
    header.check_available(header.data_len() as u64 - reader.get_ref().limit())?;
    ensure!(is_over, Format, "the data goes on after the last element");
    array.transform(&Transform::Reshape(header.shape(), Order::C))
}

fn read_item(
    mut item: ItemMut<'_>,
    scratch: &mut Vec<u8>,
    reader: &mut impl BufRead,
) -> Result<()> {
    if let Some(bytes) = item.bytes_mut() {
        read_bytes(bytes.len() as u64, scratch, reader)?;
        bytes.copy_from_slice(scratch);
        return Ok(());
    }
    if item.dtype().has_parts() {
        let part = |index| item.part_mut(index).map(|part| read_item(part, scratch, reader));
        return (0..).map_while(part).collect();
    }
    let mut len = 0;
    for shift in (0..u64::BITS).step_by(7) {
        read_bytes(1, scratch, reader)?;
        len |= u64::from(scratch[0] & 0x7f) << shift;
        if scratch[0] < 0x80 {
            read_bytes(len, scratch, reader)?;
            return item.decode(scratch);
        }
    }
    Err(err!(Format, "its length is damaged"))
}

/// Replaces `bytes` with the next `len`. Memory is taken only as they arrive.
fn read_bytes(len: u64, bytes: &mut Vec<u8>, reader: &mut impl BufRead) -> Result<()> {
    bytes.clear();
    while (bytes.len() as u64) < len {
        let ready = reader.fill_buf()?;
        ensure!(!ready.is_empty(), Format, "the file is cut short or damaged");
        let count = (len - bytes.len() as u64).min(ready.len() as u64) as usize;
        bytes.try_reserve(count).map_err(|_| err!(OutOfMemory, "cannot allocate {len} bytes"))?;
        bytes.extend_from_slice(&ready[..count]);
        reader.consume(count);
    }
    Ok(())
}
