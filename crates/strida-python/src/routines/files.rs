//! `.npy`, `.npz` and text files, by path or through a Python file object.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use strida::Order;
use strida::io::{Delimiter, LoadTxtOptions, NpyHeader, SaveTxtOptions};

use super::{Any, with};
use crate::add_functions;
use crate::dtype::{PyDType, dtype_of};
use crate::element::pack;
use crate::error::Result;
use crate::gil::{call_back, compute, compute_sized};
use crate::ndarray::NdArray;

type Nd<'py> = Bound<'py, NdArray>;

/// The most bytes that pass through one Python `bytes` object.
const CHUNK: usize = 1 << 20;

/// A binary file object, and the exception that it raised.
struct Stream<'a, 'py> {
    file: &'a Any<'py>,
    raised: Option<PyErr>,
}

impl<'a, 'py> Stream<'a, 'py> {
    /// Runs `work` on `file`. An exception of the file's comes out as it is.
    fn run<T>(file: &'a Any<'py>, work: impl FnOnce(&mut Self) -> strida::Result<T>) -> Result<T> {
        let mut stream = Self { file, raised: None };
        let result = work(&mut stream);
        stream.raised.map_or_else(|| Ok(result?), |raised| Err(raised.into()))
    }

    fn keep<T>(&mut self, result: PyResult<T>) -> io::Result<T> {
        result.map_err(|raised| {
            self.raised = Some(raised);
            io::Error::other("the file object raised an exception")
        })
    }
}

impl Read for Stream<'_, '_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let read = self.file.call_method1("read", (room.len().min(CHUNK),));
        let bytes = self.keep(read.and_then(|read| Ok(read.cast_into::<PyBytes>()?)))?;
        bytes.as_bytes().read(room)
    }
}

impl Write for Stream<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        let count = self.keep(self.file.call_method1("write", (chunk,)))?;
        Ok(count.extract().unwrap_or(chunk.len()).min(chunk.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[pyfunction]
fn load(py: Python<'_>, path: PathBuf) -> Result<Nd<'_>> {
    NdArray::own(py, compute_sized(py, usize::MAX, || strida::load(path))?)
}

#[pyfunction]
fn save(py: Python<'_>, path: PathBuf, a: &NdArray) -> Result<()> {
    compute(py, &[a.array()], || strida::save(path, a.array()))
}

#[pyfunction]
fn savez(py: Python<'_>, path: PathBuf, named: Vec<(String, Nd<'_>)>, deflate: bool) -> Result<()> {
    let members: Vec<_> = named.iter().map(|(name, a)| (&**name, a.get().array())).collect();
    let arrays: Vec<_> = members.iter().map(|member| member.1).collect();
    compute(py, &arrays, || match deflate {
        true => strida::io::savez_compressed(path, &members),
        false => strida::io::savez(path, &members),
    })
}

#[pyfunction]
fn read_npy<'py>(file: &Any<'py>) -> Result<Nd<'py>> {
    NdArray::own(file.py(), Stream::run(file, |stream| strida::io::read_npy(stream))?)
}

#[pyfunction]
fn write_npy(file: &Any<'_>, a: &NdArray) -> Result<()> {
    Stream::run(file, |stream| strida::io::write_npy(stream, a.array()))
}

#[pyfunction]
fn read_header<'py>(file: &Any<'py>) -> Result<(Vec<usize>, bool, Bound<'py, PyDType>)> {
    let header = Stream::run(file, |stream| NpyHeader::read(stream))?;
    let dtype = PyDType::wrap(file.py(), header.dtype())?;
    Ok((header.shape().to_vec(), header.order() == Order::F, dtype))
}

#[pyfunction]
fn write_header(file: &Any<'_>, shape: Vec<usize>, fortran: bool, dtype: &Any<'_>) -> Result<()> {
    let order = if fortran { Order::F } else { Order::C };
    let header = NpyHeader::new(&shape, dtype_of(dtype)?, order)?;
    Stream::run(file, |stream| header.write(stream))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    detect: bool,
    delimiter: Option<char>,
    comments: Vec<String>,
    quote: Option<char>,
    skip_rows: usize,
    max_rows: Option<usize>,
    columns: Option<Vec<isize>>,
    ndmin: usize,
    header: Option<bool>,
    decimal: Option<char>,
    thousands: Option<char>,
    fill: Option<String>,
    missing: Vec<String>,
    /// Gives `(value,)` for a column and a cell's text, or `None`.
    converter: Option<Py<PyAny>>,
}

impl From<Reading> for LoadTxtOptions {
    fn from(given: Reading) -> Self {
        let whitespace = (!given.detect).then_some(Delimiter::Whitespace);
        let mut it = Self::new().comments(given.comments).quote(given.quote).missing(given.missing);
        it = it.keep_spaces(!given.detect);
        it = it.skip_rows(given.skip_rows).ndmin(given.ndmin).ragged(given.columns.is_some());
        it = with(it, given.delimiter.map(Delimiter::from).or(whitespace), Self::delimiter);
        it = with(with(it, given.max_rows, Self::max_rows), given.columns, Self::columns);
        it = with(with(it, given.header, Self::header), given.fill, Self::fill);
        it = with(with(it, given.decimal, Self::decimal), given.thousands, Self::thousands);
        with(it, given.converter, |it, converter| {
            it.converter(move |column, text, item| {
                call_back(|py| {
                    let value: Option<(Any<'_>,)> =
                        converter.bind(py).call1((column, text))?.extract()?;
                    value.map_or(Ok(false), |(value,)| pack(&value, item).map(|()| true))
                })
            })
        })
    }
}

#[pyfunction]
fn read_txt<'py>(text: &[u8], dtype: &Any<'py>, options: Reading) -> Result<Nd<'py>> {
    let (py, dtype) = (dtype.py(), dtype_of(dtype)?);
    let load = if dtype.is_plain() && options.converter.is_none() { text.len() } else { 0 };
    let options = LoadTxtOptions::from(options).dtype(dtype);
    NdArray::own(py, compute_sized(py, load, || strida::io::read_txt(text, &options))?)
}

/// The text of a table. `parts` are the delimiter, newline, header, footer and comment mark.
#[pyfunction]
fn write_txt(
    py: Python<'_>,
    a: &NdArray,
    formats: Vec<String>,
    parts: [String; 5],
) -> Result<Vec<u8>> {
    let [delimiter, newline, header, footer, comments] = parts;
    let options = SaveTxtOptions::new().delimiter(delimiter).newline(newline).quote(None);
    let options = options.header(header).footer(footer).comments(comments);
    let options = match &formats[..] {
        [one] => options.format(one),
        _ => options.formats(formats),
    };
    let mut text = Vec::new();
    compute(py, &[a.array()], || strida::io::write_txt(&mut text, a.array(), &options))?;
    Ok(text)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, load, save, savez, read_npy, write_npy, read_header, write_header);
    add_functions!(module, read_txt, write_txt);
    Ok(())
}
