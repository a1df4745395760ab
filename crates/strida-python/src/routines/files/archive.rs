//! `.npz` archives.

use std::error::Error as _;
use std::io::{BufReader, BufWriter, Seek, Write};
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use strida::io::{NpyHeader, NpzReader, NpzWriter, stream_npz};
use strida::{ArrayRef, ErrorKind};

use super::Nd;
use super::stream::{BUFFER, PyFile, write_to};
use crate::capi::Get;
use crate::error::{Error, Result};
use crate::gil::{call_back, compute_sized};
use crate::ndarray::NdArray;
use crate::routines::Any;

type Reader = NpzReader<BufReader<PyFile>>;

/// An archive in an open file.
#[pyclass(frozen, module = "strida")]
pub struct Archive(Mutex<Reader>);

impl Archive {
    /// The lock is taken without the GIL, which its holder needs in order to read.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Reader) -> strida::Result<T> + Send,
    ) -> Result<T> {
        compute_sized(py, usize::MAX, || {
            work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)).map_err(as_bad_zip)
        })
    }
}

#[pymethods]
impl Archive {
    #[new]
    fn new(file: &Any<'_>) -> Result<Self> {
        let reader = NpzReader::new(BufReader::with_capacity(BUFFER, PyFile::new(file)));
        Ok(Self(Mutex::new(reader.map_err(as_bad_zip)?)))
    }

    fn names(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.with(py, |reader| Ok(reader.names().map(String::from).collect()))
    }

    /// The array, or None if the member is another kind of file.
    fn read<'py>(&self, py: Python<'py>, name: &str) -> Result<Option<Nd<'py>>> {
        let read =
            |reader: &mut Reader| reader.is_array(name)?.then(|| reader.read(name)).transpose();
        self.with(py, read)?.map(|array| NdArray::own(py, array)).transpose()
    }

    fn extract(&self, name: &str, file: &Any<'_>) -> Result<()> {
        let target = PyFile::new(file);
        self.with(file.py(), |reader| reader.extract(name, target))
    }
}

/// Programs catch a damaged archive as `zipfile.BadZipFile`. Only such faults of format have a cause.
fn as_bad_zip(error: strida::Error) -> strida::Error {
    if error.kind() != ErrorKind::Format || error.source().is_none() {
        return error;
    }
    let raised = call_back(|py| {
        let class = py.import("zipfile")?.getattr("BadZipFile");
        Ok(Error::of_class(class.as_ref().map_err(|it| it.clone_ref(py)), (error.to_string(),)))
    });
    raised.map_or_else(|failure| failure, Into::into)
}

#[pyfunction]
pub fn write_npz(
    file: &Any<'_>,
    named: Vec<(String, Nd<'_>)>,
    deflate: bool,
    can_seek: bool,
) -> Result<()> {
    let members: Vec<_> = named.iter().map(|(name, a)| (&**name, a.get().array())).collect();
    let arrays: Vec<_> = members.iter().map(|member| member.1).collect();
    // A stream cannot take back what it was given, so a dtype that will be refused is refused first.
    for array in &arrays {
        NpyHeader::of(array.operand())?.write(std::io::sink())?;
    }
    write_to(file, &arrays, |file| {
        let file = BufWriter::with_capacity(BUFFER, file);
        match can_seek {
            true => fill(NpzWriter::new(file).compressed(deflate), &members),
            false => fill(stream_npz(file).compressed(deflate), &members),
        }
    })
}

fn fill(
    mut writer: NpzWriter<impl Write + Seek>,
    members: &[(&str, &ArrayRef)],
) -> strida::Result<()> {
    members.iter().try_for_each(|&(name, array)| writer.add(name, array))?;
    writer.finish().map(drop)
}
