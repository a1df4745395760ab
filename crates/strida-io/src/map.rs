//! Arrays that lie in files.

use std::fs::{File, OpenOptions};
use std::io::Seek;
use std::path::Path;

use memmap2::{MmapOptions, MmapRaw};
use strida_dtype::{Result, ensure};
use strida_memory::OwnedOperand;

use crate::NpyHeader;
use crate::path::replace_with;

/// What may be done with a mapped array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapMode {
    /// It cannot be written (NumPy's `'r'`).
    ReadOnly,
    /// Writes go to the file (`'r+'`).
    ReadWrite,
    /// Writes stay in memory (`'c'`).
    CopyOnWrite,
}

/// Maps the `.npy` file at `path`. Its pages are read when they are first touched.
///
/// # Safety
/// While the array lives, nothing else changes or shortens the file, be it another process or
/// another map; and with [`MapMode::ReadWrite`], no other map of it is read. Replacing the file
/// with [`save`](crate::save) is harmless: the array keeps the old one.
pub unsafe fn map_npy(path: impl AsRef<Path>, mode: MapMode) -> Result<OwnedOperand> {
    open_with(path.as_ref(), mode, |mut file| {
        let header = NpyHeader::read(file)?;
        // SAFETY: the caller's promise.
        unsafe { map(file, file.stream_position()?, &header, mode) }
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
    open_with(path.as_ref(), mode, |file| unsafe { map(file, offset, header, mode) })
}

/// Makes a `.npy` file of zeros, replacing any that is at `path`, and maps it for writing.
///
/// # Safety
/// As for [`map_npy`]. The file is sparse, so the disk must have room for what is written: the
/// system ends a process that writes to a page which it cannot store.
pub unsafe fn create_npy(path: impl AsRef<Path>, header: &NpyHeader) -> Result<OwnedOperand> {
    replace_with(path.as_ref(), |file| {
        check_regular(file)?;
        header.write(&*file)?;
        let offset = file.stream_position()?;
        file.set_len(offset + header.data_len() as u64)?;
        // SAFETY: the caller's promise.
        unsafe { map(file, offset, header, MapMode::ReadWrite) }
    })
}

/// Waits until what was written to a mapped array, or to a view of one, is on the disk.
///
/// Other readers of the file see changes without this; it guards against a loss of power. It does
/// nothing for an array in ordinary memory.
#[cfg(unix)]
pub fn flush(array: &strida_memory::Operand) -> Result<()> {
    let extent = array.layout().extent(array.itemsize());
    if extent.is_empty() {
        return Ok(());
    }
    let first = array.as_ptr().wrapping_offset(extent.start).cast_mut();
    // SAFETY: these pages hold the array, so they are mapped (invariant 1); neither call changes them.
    let status = unsafe {
        let skip = first.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::msync(first.wrapping_sub(skip).cast(), extent.len() + skip, libc::MS_SYNC)
    };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error().into()) }
}

fn open_with(
    path: &Path,
    mode: MapMode,
    map: impl FnOnce(&File) -> Result<OwnedOperand>,
) -> Result<OwnedOperand> {
    let open = || {
        let file = OpenOptions::new().read(true).write(mode == MapMode::ReadWrite).open(path)?;
        check_regular(&file)?;
        map(&file)
    };
    open().map_err(|error| error.context(format_args!("cannot map {}", path.display())))
}

fn check_regular(file: &File) -> Result<()> {
    ensure!(file.metadata()?.is_file(), Unsupported, "only a regular file can be mapped");
    Ok(())
}

/// # Safety
/// As for [`map_npy`].
unsafe fn map(file: &File, offset: u64, header: &NpyHeader, mode: MapMode) -> Result<OwnedOperand> {
    let dtype = header.dtype().clone();
    ensure!(dtype.is_plain(), DType, "{dtype} owns resources, so it cannot lie in a file");
    header.check_available(file.metadata()?.len().saturating_sub(offset))?;
    let mut options = MmapOptions::new();
    options.offset(offset).len(header.data_len());
    let pages: MmapRaw = match mode {
        MapMode::ReadOnly => options.map_raw_read_only(file)?,
        MapMode::ReadWrite => options.map_raw(file)?,
        // SAFETY: the caller promises that the file does not change.
        MapMode::CopyOnWrite => unsafe { options.map_copy(file)? }.into(),
    };
    let (first, writeable) = (pages.as_mut_ptr(), mode != MapMode::ReadOnly);
    // SAFETY: the layout is dense, the dtype is plain, and the file was seen to hold all the data
    // (invariants 1, 2 and 5). The caller promises the rest (3 and 4).
    Ok(unsafe { OwnedOperand::from_foreign(pages, first, header.layout(), dtype, writeable) })
}
