//! Python's binary files as Rust's streams, and Rust's `AtomicFile` as a Python file.

use std::ffi::c_int;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::ptr::from_ref;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3::{ffi, intern};
use strida::ArrayRef;

use crate::element::bytes_of;
use crate::error::{Result, exception, raise};
use crate::gil::{call_back, compute, compute_sized};
use crate::glue::glue;
use crate::routines::Any;

/// The most bytes that pass through one Python `bytes` object.
const CHUNK: usize = 1 << 20;
/// How much is read at a time where the reader cannot say what it needs.
pub const BUFFER: usize = 64 << 10;

/// A binary file object. It takes the GIL for each call, and its exceptions come out as they are.
pub struct PyFile(Py<PyAny>);

impl PyFile {
    pub fn new(file: &Any<'_>) -> Self {
        Self(file.clone().unbind())
    }

    fn with<T>(&self, work: impl FnOnce(&Any<'_>) -> Result<T>) -> io::Result<T> {
        call_back(|py| {
            py.check_signals()?;
            work(self.0.bind(py))
        })
        .map_err(io::Error::other)
    }
}

/// A `memoryview` of `bytes`.
///
/// # Safety
/// They allow that `access` for as long as the view lives.
unsafe fn lend(py: Python<'_>, bytes: *mut [u8], access: c_int) -> PyResult<Any<'_>> {
    // SAFETY: the caller's promise, and the call gives a new reference or null.
    unsafe {
        let view = ffi::PyMemoryView_FromMemory(bytes.cast(), bytes.len() as _, access);
        Bound::from_owned_ptr_or_err(py, view)
    }
}

impl Read for PyFile {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.with(|file| {
            let py = file.py();
            if !glue!(py, _streams.is_builtin)?.call1((file,))?.is_truthy()? {
                let read = file.call_method1(intern!(py, "read"), (room.len().min(CHUNK),))?;
                let Ok(bytes) = read.cast::<PyBytes>() else {
                    raise!(PyTypeError, "the file must be open in binary mode, and must block");
                };
                return Ok(bytes.as_bytes().read(room).map_err(PyErr::from)?);
            }
            // SAFETY: `room` outlives the view, which a built-in file fills and does not keep.
            let view = unsafe { lend(py, room, ffi::PyBUF_WRITE) }?;
            Ok(file.call_method1(intern!(py, "readinto"), (view,))?.extract()?)
        })
    }
}

impl Write for PyFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        self.with(|file| {
            let py = file.py();
            let count = if glue!(py, _streams.is_memory_file)?.call1((file,))?.is_truthy()? {
                // SAFETY: `chunk` outlives the view, which a `BytesIO` reads and does not keep.
                let view = unsafe { lend(py, from_ref(chunk).cast_mut(), ffi::PyBUF_READ) }?;
                file.call_method1(intern!(py, "write"), (view,))
            } else {
                glue!(py, _streams.write_some)?.call1((file, bytes_of(py, chunk)?))
            }?;
            Ok(count.extract::<usize>()?.min(chunk.len()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for PyFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (offset, whence): (i128, u8) = match to {
            SeekFrom::Start(offset) => (offset.into(), 0),
            SeekFrom::Current(offset) => (offset.into(), 1),
            SeekFrom::End(offset) => (offset.into(), 2),
        };
        self.with(|file| {
            file.call_method1("seek", (offset, whence))?;
            Ok(file.call_method0("tell")?.extract()?)
        })
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.with(|file| Ok(file.call_method0("tell")?.extract()?))
    }
}

/// A buffer over a file that the caller goes on reading. It peeks if the file can, and otherwise
/// reads ahead and seeks back.
pub struct Peeking {
    file: PyFile,
    peeks: bool,
    buffer: Vec<u8>,
    used: usize,
}

impl Peeking {
    pub fn new(file: &Any<'_>) -> Result<Self> {
        let peeks = file.hasattr("peek")?;
        Ok(Self { file: PyFile::new(file), peeks, buffer: Vec::new(), used: 0 })
    }

    /// Leaves the file at the first byte that was not consumed.
    pub fn settle(&mut self) -> io::Result<()> {
        if self.peeks {
            self.file.read_exact(&mut self.buffer[..self.used])?;
        } else if self.used < self.buffer.len() {
            self.file.seek_relative(self.used as i64 - self.buffer.len() as i64)?;
        }
        self.buffer.clear();
        self.used = 0;
        Ok(())
    }
}

impl BufRead for Peeking {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.buffer.len() {
            self.settle()?;
            let method = if self.peeks { "peek" } else { "read" };
            self.buffer = self.file.with(|file| {
                Ok(file.call_method1(method, (BUFFER,))?.cast::<PyBytes>()?.as_bytes().into())
            })?;
        }
        Ok(&self.buffer[self.used..])
    }

    fn consume(&mut self, count: usize) {
        self.used += count;
    }
}

impl Read for Peeking {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(room)?;
        self.consume(count);
        Ok(count)
    }
}

/// A binary file that replaces the one at its path only if its `with` block ends without an error.
#[pyclass(module = "strida")]
pub struct AtomicFile(Option<strida::io::AtomicFile>);

impl AtomicFile {
    /// Runs `work` on the file, and names the file in any error.
    fn write_with(
        &mut self,
        work: impl FnOnce(&mut dyn Sink) -> strida::Result<()>,
    ) -> strida::Result<()> {
        let file = self.0.as_mut().ok_or_else(|| exception!(PyValueError, "the file is closed"))?;
        work(file).map_err(|error| error.context(format!("cannot write {}", file.path().display())))
    }
}

#[pymethods]
impl AtomicFile {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> Result<Self> {
        // Opening a named pipe waits for its reader.
        compute_sized(py, usize::MAX, || strida::io::AtomicFile::create(path))
            .map(|it| Self(Some(it)))
    }

    fn write(&mut self, py: Python<'_>, data: &[u8]) -> Result<usize> {
        compute_sized(py, usize::MAX, || self.write_with(|file| Ok(file.write_all(data)?)))?;
        Ok(data.len())
    }

    fn flush(&self) {}

    fn seekable(&self) -> bool {
        self.0.as_ref().is_some_and(|file| file.as_file().metadata().is_ok_and(|it| it.is_file()))
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __exit__(&mut self, raised: &Any<'_>, _value: &Any<'_>, _traceback: &Any<'_>) -> Result<()> {
        match self.0.take().filter(|_| raised.is_none()) {
            Some(file) => compute_sized(raised.py(), usize::MAX, || file.commit()),
            None => Ok(()),
        }
    }
}

pub trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// Runs `work`, which writes `arrays` to a file object. An [`AtomicFile`] needs no Python for that.
pub fn write_to(
    file: &Any<'_>,
    arrays: &[&ArrayRef],
    work: impl FnOnce(&mut dyn Sink) -> strida::Result<()> + Send,
) -> Result<()> {
    let Ok(own) = file.cast::<AtomicFile>() else { return Ok(work(&mut PyFile::new(file))?) };
    let own = &mut *own.try_borrow_mut().map_err(PyErr::from)?;
    compute(file.py(), arrays, || own.write_with(work))
}

/// Writes all of `data`, even to a file that takes only a part at a time.
#[pyfunction]
pub fn write_all(file: &Any<'_>, data: &[u8]) -> Result<()> {
    write_to(file, &[], |file| Ok(file.write_all(data)?))
}
