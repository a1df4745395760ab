//! Tables of text, and numbers between separators.

use std::error::Error as _;
use std::fmt;
use std::io::BufReader;

use pyo3::exceptions::{PyException, PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use strida::io::{LoadTxtOptions, SaveTxtOptions};
use strida::{Array, ErrorKind};
use strida_dtype::ItemMut;
use strida_dtype::text::quoted;

use super::Nd;
use super::stream::{BUFFER, Peeking, PyFile};
use crate::capi::Get;
use crate::dtype::dtype_of;
use crate::element::pack;
use crate::error::{Error, Result, raise};
use crate::gil::{call_back, compute, compute_sized};
use crate::ndarray::NdArray;
use crate::routines::{Any, with};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    detect: bool,
    delimiter: Option<char>,
    comments: Option<Vec<String>>,
    quote: Option<char>,
    skip_rows: usize,
    skip_footer: Option<usize>,
    max_rows: Option<usize>,
    read_ahead: bool,
    columns: Option<Vec<isize>>,
    ndmin: usize,
    header: Option<bool>,
    decimal: Option<char>,
    thousands: Option<char>,
    fill: Option<String>,
    missing: Vec<String>,
    /// Each with its column, or None if it is for all of them.
    converters: Vec<(Option<isize>, Py<PyAny>)>,
}

impl From<Reading> for LoadTxtOptions {
    fn from(given: Reading) -> Self {
        let mut it = if given.detect { Self::new().ragged(true) } else { Self::numpy() };
        it = it.read_ahead(given.read_ahead);
        it = it.missing(given.missing).skip_rows(given.skip_rows).ndmin(given.ndmin);
        it = with(with(it, given.comments, Self::comments), given.quote, Self::quote);
        it = with(with(it, given.delimiter, Self::delimiter), given.skip_footer, Self::skip_footer);
        it = with(with(it, given.max_rows, Self::max_rows), given.columns, Self::columns);
        it = with(with(it, given.header, Self::header), given.fill, Self::fill);
        it = with(with(it, given.decimal, Self::decimal), given.thousands, Self::thousands);
        given.converters.into_iter().fold(it, |it, (column, function)| {
            let convert =
                move |_: usize, text: &str, out: ItemMut<'_>| convert(&function, text, out);
            match column {
                Some(column) => it.column_converter(column, convert),
                None => it.converter(convert),
            }
        })
    }
}

/// The exception of a converter, which becomes the cause of an error that names the cell.
#[derive(Debug)]
struct ConverterRaised(PyErr);

impl fmt::Display for ConverterRaised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the converter raised an exception")
    }
}

impl std::error::Error for ConverterRaised {}

fn convert(function: &Py<PyAny>, text: &str, out: ItemMut<'_>) -> strida::Result<bool> {
    let dtype = out.dtype();
    let raised = call_back(|py| {
        let value = function.bind(py).call1((text,)).map_err(Error::from);
        match value.and_then(|value| pack(&value, out)) {
            Err(error) if error.is::<PyException>(py) && !error.is::<PyMemoryError>(py) => {
                Ok(Some(ConverterRaised(error.into())))
            }
            other => other.map(|()| None),
        }
    })?;
    raised.map_or(Ok(true), |raised| {
        let message = format!("could not convert string {} to {dtype}", quoted(text));
        Err(strida::Error::new(ErrorKind::Value, message).with_source(raised))
    })
}

/// To NumPy, a number that does not fit is a bad value like any other.
fn deliver(py: Python<'_>, table: strida::Result<Array>) -> Result<Nd<'_>> {
    let table = table.map_err(|error| {
        let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
        let raised = causes.find_map(|cause| cause.downcast_ref::<ConverterRaised>());
        if raised.is_none() && error.kind() != ErrorKind::Overflow {
            return Error::from(error);
        }
        let exception = PyValueError::new_err(error.to_string());
        exception.set_cause(py, raised.map(|raised| raised.0.clone_ref(py)));
        exception.into()
    });
    NdArray::own(py, table?)
}

/// Reads a table from a binary file, of which any amount may be taken.
#[pyfunction]
pub fn read_txt<'py>(file: &Any<'py>, dtype: &Any<'py>, options: Reading) -> Result<Nd<'py>> {
    let (py, dtype) = (file.py(), dtype_of(dtype)?);
    let load = if dtype.is_plain() && options.converters.is_empty() { usize::MAX } else { 0 };
    let options = LoadTxtOptions::from(options).dtype(dtype);
    let file = BufReader::with_capacity(4 * BUFFER, PyFile::new(file));
    deliver(py, compute_sized(py, load, || Ok(strida::io::read_txt(file, &options)))?)
}

/// Reads a table from an iterator of lines. Those that are bytes are in `encoding`, or else UTF-8.
#[pyfunction]
pub fn read_lines<'py>(
    lines: &Any<'py>,
    dtype: &Any<'py>,
    options: Reading,
    encoding: Option<String>,
) -> Result<Nd<'py>> {
    let options = LoadTxtOptions::from(options).dtype(dtype_of(dtype)?);
    deliver(lines.py(), strida::io::read_lines(utf8_lines(lines, encoding)?, &options))
}

/// How many lines are read between two looks for Ctrl-C.
const LINES_PER_CHECK: usize = 256;

/// A line in UTF-8, in the memory of its Python object: `bytes`, or a `str` that has been encoded.
pub struct Line<'py>(Any<'py>);

impl AsRef<[u8]> for Line<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        match self.0.cast::<PyString>() {
            Ok(text) => text.to_str().unwrap_or_default().as_bytes(),
            Err(_) => self.0.cast::<PyBytes>().map_or(&[], |bytes| bytes.as_bytes()),
        }
    }
}

/// The items of an iterator of lines. Those that are bytes are in `encoding`, or else UTF-8.
pub fn utf8_lines<'py>(
    lines: &Any<'py>,
    encoding: Option<String>,
) -> Result<impl Iterator<Item = Result<Line<'py>>> + use<'py>> {
    let py = lines.py();
    Ok(lines.try_iter()?.enumerate().map(move |(number, line)| {
        if number % LINES_PER_CHECK == 0 {
            py.check_signals()?;
        }
        utf8(line?, encoding.as_deref(), number == 0)
    }))
}

#[inline]
fn utf8<'py>(line: Any<'py>, encoding: Option<&str>, is_first: bool) -> Result<Line<'py>> {
    let text = match line.cast_into::<PyString>() {
        Ok(text) => text,
        Err(other) => {
            let Ok(bytes) = other.into_inner().cast_into::<PyBytes>() else {
                raise!(PyTypeError, "non-string returned while reading data");
            };
            let Some(encoding) =
                encoding.filter(|&it| it != "latin1" || !bytes.as_bytes().is_ascii())
            else {
                return Ok(Line(bytes.into_any()));
            };
            let mark: &[u8] = if is_first { "\u{feff}".as_bytes() } else { b"" };
            let unmarked = bytes.call_method1("removeprefix", (mark,))?;
            unmarked.call_method1("decode", (encoding,))?.cast_into()?
        }
    };
    // A lone surrogate is an error only in a cell that is read.
    match text.to_str().is_ok() {
        true => Ok(Line(text.into_any())),
        false => {
            let bytes = text.call_method1("encode", ("utf-8", "surrogatepass"))?;
            Ok(Line(bytes.cast_into::<PyBytes>()?.into_any()))
        }
    }
}

/// As [`read_separated`], from text in memory.
#[pyfunction]
pub fn parse_separated<'py>(
    text: &Any<'py>,
    dtype: &Any<'py>,
    separator: &str,
    count: Option<usize>,
) -> Result<Nd<'py>> {
    let text = match text.cast::<PyString>() {
        Ok(text) => text.to_str()?.as_bytes(),
        Err(_) => text.extract().map_err(PyErr::from)?,
    };
    NdArray::own(dtype.py(), strida::io::read_separated(text, dtype_of(dtype)?, separator, count)?)
}

/// Reads numbers between separators from a binary file, and leaves it after the last.
#[pyfunction]
pub fn read_separated<'py>(
    file: &Any<'py>,
    dtype: &Any<'py>,
    separator: &str,
    count: Option<usize>,
) -> Result<Nd<'py>> {
    let mut reader = Peeking::new(file)?;
    let values = strida::io::read_separated(&mut reader, dtype_of(dtype)?, separator, count)?;
    reader.settle().map_err(strida::Error::from)?;
    NdArray::own(file.py(), values)
}

/// Writes a table as UTF-8. `parts` are the delimiter, newline, header, footer and comment mark.
#[pyfunction]
pub fn write_txt(
    file: &Any<'_>,
    a: &Bound<'_, NdArray>,
    formats: Vec<String>,
    parts: [String; 5],
) -> Result<()> {
    let [delimiter, newline, header, footer, comments] = parts;
    let options = SaveTxtOptions::new().delimiter(delimiter).newline(newline).quote(None);
    let options = options.header(header).footer(footer).comments(comments).formats(formats);
    // Going through Python for each piece lets Ctrl-C stop a long write.
    let (target, array) = (PyFile::new(file), a.get().array());
    compute(file.py(), &[array], || strida::io::write_txt(target, array, &options))
}
