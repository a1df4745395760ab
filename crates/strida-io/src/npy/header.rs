//! What comes before the data.

use std::io::{Read, Write};

use strida_dtype::{DType, Error, Result, ensure, err};
use strida_layout::{Layout, Order, Shape};
use strida_memory::Operand;

use super::literal::{Literal, malformed};
use super::{descr, encoded};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// The data starts at a multiple of this.
const ALIGN: usize = 64;
/// NumPy leaves room for this many digits in the length of the outermost axis, so that a file can
/// be appended to in place.
const GROWTH_DIGITS: usize = 21;

/// The header of a `.npy` file: the dtype, shape and order of the data that follows.
///
/// ```
/// use strida_dtype::DType;
/// use strida_io::NpyHeader;
/// use strida_layout::Order;
///
/// let mut file = Vec::new();
/// NpyHeader::new(&[1000, 3], DType::of::<f32>(), Order::C)?.write(&mut file)?;
///
/// let header = NpyHeader::read(&file[..])?;
/// assert_eq!((header.shape(), header.data_len()), (&[1000, 3][..], 12_000));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NpyHeader {
    dtype: DType,
    layout: Layout,
    fortran: bool,
    version: Option<u8>,
    /// The length of the data, if the elements own resources and so are encoded.
    encoded_len: Option<usize>,
}

impl NpyHeader {
    /// The greatest length of a header's text, in bytes.
    pub const MAX_LEN: usize = 1 << 20;

    /// The header of an array in Fortran order if `order` is [`Order::F`], and else in C order.
    ///
    /// A sub-array dtype adds its axes to the shape.
    pub fn new(shape: &[usize], dtype: DType, order: Order) -> Result<Self> {
        let fortran = order == Order::F;
        if let Some((base, inner)) = dtype.sub_array() {
            ensure!(!fortran, Unsupported, "an array of {dtype} cannot be stored in Fortran order");
            return Self::new(&[shape, inner].concat(), base.clone(), order);
        }
        let order = if fortran { Order::F } else { Order::C };
        let layout = Layout::contiguous(shape, dtype.itemsize(), order)?;
        Ok(Self { layout, dtype, fortran, version: None, encoded_len: None })
    }

    /// Has the header written in version 1, 2 or 3 of the format, and not in the oldest that fits.
    #[must_use]
    pub fn version(self, version: u8) -> Self {
        Self { version: Some(version), ..self }
    }

    /// The header that `array` is saved with. It fails if the dtype cannot be saved.
    pub fn of(array: &Operand) -> Result<Self> {
        if !array.dtype().is_plain() {
            descr::to_text(array.dtype())?;
            let encoded_len = Some(encoded::write(&mut std::io::sink(), array)?);
            let header = Self::new(array.shape(), array.dtype().clone(), Order::C)?;
            return Ok(Self { encoded_len, ..header });
        }
        let fortran = array.flags().f_contiguous() && !array.flags().c_contiguous();
        Self::new(array.shape(), array.dtype().clone(), if fortran { Order::F } else { Order::C })
    }

    /// The dtype.
    pub fn dtype(&self) -> &DType {
        &self.dtype
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The order of the elements: [`Order::C`] or [`Order::F`].
    pub fn order(&self) -> Order {
        if self.fortran { Order::F } else { Order::C }
    }

    /// The number of bytes of data.
    pub fn data_len(&self) -> usize {
        self.encoded_len.unwrap_or(self.layout.size() * self.dtype.itemsize())
    }

    /// The layout of the data, which is dense.
    pub(crate) fn layout(&self) -> Layout {
        self.layout.clone()
    }

    /// Fails unless the data fits in the `available` bytes.
    pub(crate) fn check_available(&self, available: u64) -> Result<()> {
        ensure!(
            self.data_len() as u64 <= available,
            Format,
            "the file is cut short: shape {} of {} takes {} bytes, but only {available} are there",
            Shape::from(self.shape()),
            self.dtype,
            self.data_len()
        );
        Ok(())
    }

    /// Reads a header of version 1, 2 or 3, and leaves `reader` at the first byte of data.
    pub fn read(mut reader: impl Read) -> Result<Self> {
        Self::parse(&read_text(&mut reader)?)
    }

    /// Writes the header, by default in the oldest version that can hold it.
    pub fn write(&self, mut writer: impl Write) -> Result<()> {
        Ok(writer.write_all(&self.to_bytes()?)?)
    }

    fn parse(text: &str) -> Result<Self> {
        let Literal::Dict(entries) = Literal::parse(text)? else {
            return Err(malformed("it is not a dictionary"));
        };
        let get = |name: &str| {
            let named =
                entries.iter().find(|(key, _)| matches!(key, Literal::Text(t) if t == name));
            named.map(|(_, value)| value).ok_or_else(|| malformed(format!("it has no '{name}'")))
        };
        let (descr, fortran, shape) = (get("descr")?, get("fortran_order")?, get("shape")?);
        if entries.len() > 3 {
            return Err(malformed("it must have 'descr', 'fortran_order' and 'shape' alone, once"));
        }
        let order = match fortran {
            Literal::Bool(true) | Literal::Int(1) => Order::F,
            Literal::Bool(false) | Literal::Int(0) => Order::C,
            _ => return Err(malformed("'fortran_order' must be True or False")),
        };
        if let Literal::Int(len) = shape {
            return Err(malformed(format!("the shape must be a tuple, such as ({len},)")));
        }
        Self::new(&shape.to_shape()?, descr::read(descr)?, order)?.unwrapped()
    }

    /// The header of the encoded array whose bytes this one describes, or else this one.
    fn unwrapped(self) -> Result<Self> {
        let Some((dtype, shape)) = descr::unwrap(&self.dtype)? else { return Ok(self) };
        let (inner, len) = (Self::new(&shape, dtype, Order::C)?, self.data_len());
        let least = inner.layout.size().saturating_mul(encoded::least_len(&inner.dtype));
        if inner.dtype.is_plain() || least > len {
            return Err(malformed(format!("its {len} bytes cannot be the array that it names")));
        }
        Ok(Self { encoded_len: Some(len), ..inner })
    }

    fn text(&self) -> Result<String> {
        if let Some(len) = self.encoded_len {
            return Self::new(&[len], descr::wrap(&self.dtype, self.shape())?, Order::C)?.text();
        }
        let (descr, shape) = (descr::write(&self.dtype)?, self.shape());
        let (fortran, outermost) =
            if self.fortran { ("True", shape.last()) } else { ("False", shape.first()) };
        let room = outermost.map_or(0, |len| GROWTH_DIGITS - len.to_string().len());
        let (shape, room) = (Shape::from(shape), " ".repeat(room));
        Ok(format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}{room}"))
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let text = self.text()?;
        let latin1: Option<Vec<u8>> = text.chars().map(|c| c.try_into().ok()).collect();
        let oldest = match &latin1 {
            Some(text) if padded_len(1, text.len()) <= u16::MAX.into() => 1,
            Some(_) => 2,
            None => 3,
        };
        let version = self.version.unwrap_or(oldest);
        ensure!(
            (oldest..=3).contains(&version),
            Value,
            "this header needs a version from {oldest}.0 to 3.0, not {version}.0"
        );
        let text = latin1.filter(|_| version < 3).unwrap_or_else(|| text.into_bytes());
        let len = padded_len(version, text.len());
        check_len(len)?;
        let (count, padding) = (len.to_le_bytes(), vec![b' '; len - text.len() - 1]);
        Ok([MAGIC, &[version, 0], &count[..count_size(version)], &text, &padding, b"\n"].concat())
    }
}

/// The size of the number that gives the length of the text.
fn count_size(version: u8) -> usize {
    if version == 1 { 2 } else { 4 }
}

/// The length of the text with its padding, which is at least one space, and its newline.
fn padded_len(version: u8, len: usize) -> usize {
    let prefix = MAGIC.len() + 2 + count_size(version);
    (prefix + len + 2).next_multiple_of(ALIGN) - prefix
}

fn check_len(len: usize) -> Result<()> {
    let limit = NpyHeader::MAX_LEN;
    ensure!(len <= limit, TooLarge, "the .npy header has {len} bytes; the limit is {limit}");
    Ok(())
}

fn read_text(reader: &mut dyn Read) -> Result<String> {
    let start = read_up_to(reader, MAGIC.len() + 2)?;
    let version = match start.strip_prefix(MAGIC) {
        Some(&[version @ 1..=3, 0]) => version,
        Some([major, minor]) => {
            return Err(err!(Unsupported, ".npy version {major}.{minor} is not 1.0, 2.0 or 3.0"));
        }
        _ => return Err(not_npy(&start)),
    };
    let count = read_all_of(reader, count_size(version))?;
    let len = count.iter().rfold(0, |len, &byte| len << 8 | usize::from(byte));
    check_len(len)?;
    let text = read_all_of(reader, len)?;
    match version {
        3 => String::from_utf8(text).map_err(|_| malformed("it is not UTF-8")),
        _ => Ok(text.into_iter().map(char::from).collect()),
    }
}

fn not_npy(start: &[u8]) -> Error {
    match start {
        [] => err!(Format, "there is no data: the file is empty or has been read to its end"),
        _ if MAGIC.starts_with(start) || start.starts_with(MAGIC) => cut_short(),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            err!(Format, "this is a zip archive, not a .npy file; open a .npz with NpzReader")
        }
        [0x80, 2..=5, ..] => err!(Unsupported, "this is a pickle, and files are never unpickled"),
        [0x1f, 0x8b, ..] => err!(Format, "this is a gzip file, not a .npy file; unpack it first"),
        _ => err!(
            Format,
            "this is not a .npy file: it starts with \"{}\", not \"\\x93NUMPY\"",
            start.escape_ascii()
        ),
    }
}

fn cut_short() -> Error {
    err!(Format, "the file is cut short: it ends within the .npy header")
}

fn read_up_to(reader: &mut dyn Read, len: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len.min(4096));
    reader.take(len as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_all_of(reader: &mut dyn Read, len: usize) -> Result<Vec<u8>> {
    Some(read_up_to(reader, len)?).filter(|bytes| bytes.len() == len).ok_or_else(cut_short)
}
