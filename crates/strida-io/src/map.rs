//! Arrays that lie in files.

use std::fs::{File, OpenOptions};
use std::io::{Seek, Write};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};
use strida_dtype::{Error, Result, ensure, err};
use strida_memory::{Operand, OwnedOperand};

use crate::path::replace_with;
use crate::{NpyHeader, mappings};

/// What may be done with a mapped array. It parses from NumPy's names.
///
/// ```
/// use strida_io::MapMode;
///
/// assert_eq!("copyonwrite".parse::<MapMode>()?, MapMode::CopyOnWrite);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapMode {
    /// It cannot be written (NumPy's `'r'`).
    ReadOnly,
    /// Writes go to the file (`'r+'`).
    ReadWrite,
    /// Writes stay in memory (`'c'`).
    CopyOnWrite,
    /// As [`ReadWrite`](Self::ReadWrite), but a file that is too short is first extended with
    /// zeros, as `numpy.memmap` does.
    Extend,
}

impl MapMode {
    fn writes_to_file(self) -> bool {
        matches!(self, Self::ReadWrite | Self::Extend)
    }
}

impl FromStr for MapMode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "r" | "readonly" => Ok(Self::ReadOnly),
            "r+" | "readwrite" => Ok(Self::ReadWrite),
            "c" | "copyonwrite" => Ok(Self::CopyOnWrite),
            _ => Err(err!(Value, "the mode to map a file in is 'r', 'r+' or 'c', not '{name}'")),
        }
    }
}

/// Maps the `.npy` file at `path`. Its pages are read when they are first touched.
///
/// # Safety
/// While the array lives, nothing else changes or shortens the file, be it another process or
/// another map; and if writes go to the file, no other map of it is read. [`save`](crate::save) is
/// harmless: the array keeps the old file or, if writes go to that, the save is refused.
pub unsafe fn map_npy(path: impl AsRef<Path>, mode: MapMode) -> Result<OwnedOperand> {
    open_with(path.as_ref(), mode, |mut file| {
        let header = NpyHeader::read(file)?;
        // SAFETY: the caller's promise.
        unsafe { map_file(file, file.stream_position()?, &header, mode) }
    })
}

/// Maps data that starts `offset` bytes into a file of any format, and that `header` describes.
///
/// # Safety
/// As for [`map_npy`].
pub unsafe fn map_raw(
    path: impl AsRef<Path>,
    offset: u64,
    header: &NpyHeader,
    mode: MapMode,
) -> Result<OwnedOperand> {
    // SAFETY: the caller's promise.
    open_with(path.as_ref(), mode, |file| unsafe { map_file(file, offset, header, mode) })
}

/// As [`map_raw`], for a file that is open. The array outlives it.
///
/// # Safety
/// As for [`map_npy`].
pub unsafe fn map_file(
    file: &File,
    offset: u64,
    header: &NpyHeader,
    mode: MapMode,
) -> Result<OwnedOperand> {
    let (about, end) = (check_regular(file)?, end_of_data(offset, header)?);
    if mode == MapMode::Extend && about.len() < end {
        file.set_len(end)?;
    } else {
        header.check_available(about.len().saturating_sub(offset))?;
    }
    let mut options = MmapOptions::new();
    options.offset(offset).len(header.data_len());
    let pages: Arc<MmapRaw> = Arc::new(match mode {
        MapMode::ReadOnly => options.map_raw_read_only(file)?,
        MapMode::ReadWrite | MapMode::Extend => options.map_raw(file)?,
        // SAFETY: the caller promises that the file does not change.
        MapMode::CopyOnWrite => unsafe { options.map_copy(file)? }.into(),
    });
    if mode.writes_to_file() {
        mappings::own::insert(&about, &pages);
    }
    let (first, dtype, writeable) =
        (pages.as_mut_ptr(), header.dtype().clone(), mode != MapMode::ReadOnly);
    // SAFETY: the layout is dense, the dtype is plain, and the file was seen to hold all the data
    // (invariants 1, 2 and 5). The caller promises the rest (3 and 4).
    Ok(unsafe { OwnedOperand::from_foreign(pages, first, header.layout(), dtype, writeable) })
}

/// Makes a `.npy` file of zeros, replacing any that is at `path`, and maps it for writing.
///
/// If this process has the old file mapped for writing, it is cleared in place, so that the older
/// map still reaches it. To shorten such a file is an error.
///
/// # Safety
/// As for [`map_npy`], and no older writable map of the file is in use. The file is sparse, so the
/// disk must have room for what is written: the system ends a process that writes to a page which
/// it cannot store.
pub unsafe fn create_npy(path: impl AsRef<Path>, header: &NpyHeader) -> Result<OwnedOperand> {
    let start = header.to_bytes()?;
    // SAFETY: the caller's promise.
    unsafe { create(path.as_ref(), &start, start.len() as u64, header) }
}

/// As [`create_npy`], for a file with no header: `offset` zero bytes, and then the data.
///
/// # Safety
/// As for [`create_npy`].
pub unsafe fn create_raw(
    path: impl AsRef<Path>,
    offset: u64,
    header: &NpyHeader,
) -> Result<OwnedOperand> {
    // SAFETY: the caller's promise.
    unsafe { create(path.as_ref(), &[], offset, header) }
}

/// Waits until what was written to a mapped array, or to a view of one, is on the disk.
///
/// Other readers of the file see changes without this; it guards against a loss of power. It does
/// nothing for any other array.
pub fn flush(array: &Operand) -> Result<()> {
    let extent = array.layout().extent(array.itemsize());
    match mappings::own::find(array.as_ptr().addr().wrapping_add_signed(extent.start)) {
        Some((pages, offset)) if !extent.is_empty() => Ok(pages.flush_range(offset, extent.len())?),
        _ => Ok(()),
    }
}

/// Makes a file that begins with `start`, and maps the zeros at `offset`.
///
/// # Safety
/// As for [`create_npy`].
unsafe fn create(
    path: &Path,
    start: &[u8],
    offset: u64,
    header: &NpyHeader,
) -> Result<OwnedOperand> {
    let end = end_of_data(offset, header)?;
    let fill = |mut file: &File| {
        check_regular(file)?;
        file.write_all(start)?;
        // SAFETY: the caller's promise.
        unsafe { map_file(file, offset, header, MapMode::Extend) }
    };
    if !mappings::is_mapped_for_writing(path) {
        return replace_with(path, fill);
    }
    open_with(path, MapMode::ReadWrite, |file| {
        if file.metadata()?.len() > end {
            return Err(mappings::refusal().into());
        }
        // The file grows first, so that a length which the system refuses loses nothing.
        file.set_len(end)?;
        file.set_len(0)?;
        fill(file)
    })
}

fn open_with(
    path: &Path,
    mode: MapMode,
    map: impl FnOnce(&File) -> Result<OwnedOperand>,
) -> Result<OwnedOperand> {
    let open = || {
        let file = OpenOptions::new().read(true).write(mode.writes_to_file()).open(path)?;
        check_regular(&file)?;
        map(&file)
    };
    open().map_err(|error| error.context(format_args!("cannot map {}", path.display())))
}

fn check_regular(file: &File) -> Result<std::fs::Metadata> {
    let about = file.metadata()?;
    ensure!(about.is_file(), Unsupported, "only a regular file can be mapped");
    Ok(about)
}

/// Where the data ends, if a file can hold it.
fn end_of_data(offset: u64, header: &NpyHeader) -> Result<u64> {
    crate::raw::check_plain(header.dtype())?;
    Ok(offset.saturating_add(header.data_len() as u64))
}
