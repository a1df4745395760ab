//! Memory maps.
//!
//! As in NumPy, it is the program's business that no other process shortens a mapped file. The
//! arrays of Python may overlap and change at any time, so another map of the file does no harm.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use pyo3::prelude::*;
use strida::io::MapMode;

use super::Nd;
use super::binary::Header;
use crate::capi::Get;
use crate::error::Result;
use crate::gil::compute_sized;
use crate::ndarray::NdArray;
use crate::routines::Any;

/// Maps the data at `offset` in an open file. `extends` lets a writable one grow to hold it.
#[pyfunction]
pub fn map_file<'py>(
    file: &Any<'py>,
    offset: u64,
    header: &Header,
    mode: &str,
    extends: bool,
) -> Result<Nd<'py>> {
    let mode = match mode.parse()? {
        MapMode::ReadWrite if extends => MapMode::Extend,
        mode => mode,
    };
    let own = duplicate(&file.call_method0("fileno")?)?.map_err(strida::Error::from)?;
    // SAFETY: see the head of this file.
    NdArray::own(file.py(), unsafe { strida::io::map_file(&own, offset, &header.0, mode) }?)
}

/// Makes a file of zeros and maps it: a raw one with the data at `offset`, or else a `.npy` file.
#[pyfunction]
pub fn create_map<'py>(
    py: Python<'py>,
    path: PathBuf,
    offset: Option<u64>,
    header: &Header,
) -> Result<Nd<'py>> {
    // SAFETY: see the head of this file.
    let create = || unsafe {
        match offset {
            Some(offset) => strida::io::create_raw(path, offset, &header.0),
            None => strida::io::create_npy(path, &header.0),
        }
    };
    NdArray::own(py, compute_sized(py, usize::MAX, create)?)
}

#[pyfunction]
pub fn flush(py: Python<'_>, a: &Bound<'_, NdArray>) -> Result<()> {
    let array = a.get().array();
    compute_sized(py, usize::MAX, || strida::io::flush(array))
}

#[cfg(unix)]
fn duplicate(descriptor: &Any<'_>) -> Result<io::Result<File>> {
    let number = i32::try_from(descriptor.extract::<u32>()?).unwrap_or(i32::MAX);
    // SAFETY: the file object holds its descriptor open, and the GIL is held.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
    Ok(borrowed.try_clone_to_owned().map(File::from))
}

#[cfg(windows)]
fn duplicate(descriptor: &Any<'_>) -> Result<io::Result<File>> {
    let handle = descriptor.py().import("msvcrt")?.call_method1("get_osfhandle", (descriptor,))?;
    let handle = std::ptr::with_exposed_provenance_mut(handle.extract()?);
    // SAFETY: the file object holds its handle open, and the GIL is held.
    let borrowed = unsafe { std::os::windows::io::BorrowedHandle::borrow_raw(handle) };
    Ok(borrowed.try_clone_to_owned().map(File::from))
}
