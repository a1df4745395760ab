//! Tables with missing values.

use std::cell::OnceCell;
use std::io::BufReader;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use strida::io::{ColumnKey, GenFromTxt, Split, TextSource};
use strida_dtype::{DType, Scalar};

use super::Nd;
use super::stream::{BUFFER, PyFile};
use super::text::utf8_lines;
use crate::capi::Get;
use crate::coerce::{any_array, to_scalar};
use crate::dtype::dtype_of;
use crate::element::number_of;
use crate::error::{Error, Result};
use crate::gil::call_back;
use crate::ndarray::NdArray;
use crate::object::Object;
use crate::routines::{Any, with};

#[derive(FromPyObject)]
enum Key {
    Name(String),
    Position(isize),
}

impl From<Key> for ColumnKey {
    fn from(key: Key) -> Self {
        match key {
            Key::Name(name) => name.into(),
            Key::Position(position) => position.into(),
        }
    }
}

#[derive(FromPyObject)]
enum Separator {
    Char(char),
    Text(String),
    Width(usize),
    Widths(Vec<usize>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Format<'py> {
    detect: bool,
    dtype: Option<Any<'py>>,
    byte_strings: bool,
    delimiter: Option<Separator>,
    comments: Option<Vec<String>>,
    quote: Option<char>,
    decimal: Option<char>,
    thousands: Option<char>,
    keep_spaces: bool,
    skip_rows: usize,
    skip_footer: Option<usize>,
    max_rows: Option<usize>,
    header: bool,
    names: Option<Vec<String>>,
    rename: Any<'py>,
    default_name: Any<'py>,
    columns: Option<Vec<Key>>,
    /// In these two, each entry has its column, or None if it is for all of them.
    missing: Vec<(Option<Key>, Vec<String>)>,
    fills: Vec<(Option<Key>, Any<'py>)>,
    converters: Vec<(Key, Any<'py>)>,
    loose: bool,
    skip_invalid: bool,
    mask: bool,
    ndmin: usize,
}

impl<'py> Format<'py> {
    fn builder(self, source: TextSource<'py>) -> Result<GenFromTxt<'py>> {
        let mut it = GenFromTxt::new(source);
        it = if self.detect { it } else { it.numpy() };
        let dtype = self.dtype.as_ref().map(dtype_of).transpose()?;
        let keeps_none = dtype.as_ref().is_some_and(|dtype| !dtype.is_plain());
        it = match dtype {
            Some(dtype) => it.dtype(dtype),
            None => it.infer_dtype().byte_strings(self.byte_strings),
        };
        it = with(it, self.delimiter, |it, separator| match separator {
            Separator::Char(mark) => it.delimiter(mark),
            Separator::Text(text) => it.split(Split::Text(text)),
            Separator::Width(width) => it.split(Split::Width(width)),
            Separator::Widths(widths) => it.split(Split::Widths(widths)),
        });
        it = with(with(it, self.comments, GenFromTxt::comments), self.quote, GenFromTxt::quote);
        it = with(
            with(it, self.decimal, GenFromTxt::decimal),
            self.thousands,
            GenFromTxt::thousands,
        );
        it = with(with(it, self.names, GenFromTxt::names), self.columns, GenFromTxt::columns);
        it = with(it, self.skip_footer, GenFromTxt::skip_footer);
        it = with(it, self.max_rows, GenFromTxt::max_rows).skip_rows(self.skip_rows);
        it = it.keep_spaces(self.keep_spaces).header(self.header).ndmin(self.ndmin);
        it = it.loose(self.loose).skip_invalid(self.skip_invalid).mask(self.mask);
        it = it.rename(move |name| call_back(|_| Ok(self.rename.call1((name,))?.extract()?)));
        it = it
            .default_name(move |n| call_back(|_| Ok(self.default_name.call1((n,))?.extract()?)));
        for (column, texts) in self.missing {
            it = match column {
                Some(column) => it.column_missing(column, texts),
                None => it.missing(texts),
            };
        }
        for (column, value) in self.fills {
            let value = element(&value)?;
            it = match column {
                Some(column) => it.column_fill(column, value),
                None => it.fill(value),
            };
        }
        Ok(self.converters.into_iter().fold(it, |it, (column, function)| {
            let converter = Converter { function, keeps_none, first: OnceCell::new() };
            it.try_converter(column, move |cell| call_back(|_| converter.convert(cell)))
        }))
    }
}

/// `value` with the dtype that an array would give it. A sequence is one object.
fn element(value: &Any<'_>) -> Result<Scalar> {
    if let Some(number) = number_of(value)
        && let Ok(scalar) = Scalar::from_number(number, number.default_dtype())
    {
        return Ok(scalar);
    }
    match any_array(value) {
        Ok(array) if array.get().array().ndim() == 0 => Ok(array.get().array().to_scalar()?),
        _ => to_scalar(value, &DType::of::<Object>()),
    }
}

struct Converter<'py> {
    function: Any<'py>,
    keeps_none: bool,
    /// The dtype of the first value. If that has a NaN or a NaT, a later `None` stands for it.
    first: OnceCell<DType>,
}

impl Converter<'_> {
    /// To NumPy, a converter that raises a `ValueError` cannot read the cell.
    fn convert(&self, cell: &str) -> Result<Option<Scalar>> {
        let value = match self.function.call1((cell,)).map_err(Error::from) {
            Err(error) if error.is::<PyValueError>(self.function.py()) => return Ok(None),
            other => other?,
        };
        let own = element(&value)?;
        let first = self.first.get_or_init(|| own.dtype().clone());
        let has_nan = first.kind().is_inexact() || first.time_unit().is_some();
        Ok(Some(if value.is_none() && has_nan && !self.keeps_none {
            to_scalar(&value, first)?
        } else {
            own
        }))
    }
}

fn stream<'py>(file: &Any<'py>) -> TextSource<'py> {
    TextSource::stream(BufReader::with_capacity(4 * BUFFER, PyFile::new(file)))
}

/// The table, its mask, the lines that were left out, and a warning.
type Table<'py> = (Nd<'py>, Option<Nd<'py>>, Vec<usize>, Option<String>);

/// Reads a table from a binary file, of which any amount may be taken, or from an iterator of lines.
/// Lines that are bytes are in `encoding`, or else UTF-8.
#[pyfunction]
pub fn genfromtxt<'py>(
    source: &Any<'py>,
    is_file: bool,
    encoding: Option<String>,
    format: Format<'py>,
) -> Result<Table<'py>> {
    let py = source.py();
    let source =
        if is_file { stream(source) } else { TextSource::lines(utf8_lines(source, encoding)?) };
    let table = format.builder(source)?.run()?;
    let mask = table.mask.map(|mask| NdArray::own(py, mask)).transpose()?;
    Ok((NdArray::own(py, table.data)?, mask, table.skipped_lines, table.warning))
}

/// The text of a binary file.
#[pyfunction]
pub fn read_text(file: &Any<'_>) -> Result<String> {
    Ok(stream(file).into_string()?)
}
