//! Arrays that lie in files.

use std::fs::File;
use std::path::Path;

pub use strida_io::MapMode;

use super::NpyHeader;
use crate::{Array, Result};

/// Maps the `.npy` file at `path`. Its pages are read when they are first touched.
///
/// ```
/// # use strida::io::{self, MapMode};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.npy");
/// strida::save(&path, [1, 2, 3])?;
/// // SAFETY: nothing else writes to this file.
/// assert_eq!(unsafe { io::map_npy(&path, MapMode::ReadOnly)? }, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// While the array lives, nothing else changes or shortens the file, be it another process or
/// another map; and if writes go to the file, no other map of it is read. [`save`](crate::save) is
/// harmless: the array keeps the old file or, if writes go to that, the save is refused.
pub unsafe fn map_npy(path: impl AsRef<Path>, mode: MapMode) -> Result<Array> {
    // SAFETY: the caller's promise.
    unsafe { strida_io::map_npy(path, mode) }.map(Array)
}

/// Maps data that starts `offset` bytes into a file of any format, and that `header` describes.
///
/// ```
/// # use strida::io::{self, MapMode, NpyHeader};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.bin");
/// std::fs::write(&path, b"HEAD\x01\x02\x03")?;
/// let header = NpyHeader::new(&[3], DType::of::<u8>(), Order::C)?;
/// // SAFETY: nothing else writes to this file.
/// assert_eq!(unsafe { io::map_raw(&path, 4, &header, MapMode::ReadOnly)? }, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`map_npy`].
pub unsafe fn map_raw(
    path: impl AsRef<Path>,
    offset: u64,
    header: &NpyHeader,
    mode: MapMode,
) -> Result<Array> {
    // SAFETY: the caller's promise.
    unsafe { strida_io::map_raw(path, offset, header, mode) }.map(Array)
}

/// As [`map_raw`], for a file that is open. The array outlives it.
///
/// ```
/// # use strida::io::{self, MapMode, NpyHeader};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.bin");
/// std::fs::write(&path, [1, 2, 3])?;
/// let file = std::fs::File::open(&path)?;
/// let header = NpyHeader::new(&[3], DType::of::<u8>(), Order::C)?;
/// // SAFETY: nothing else writes to this file.
/// assert_eq!(unsafe { io::map_file(&file, 0, &header, MapMode::ReadOnly)? }, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`map_npy`].
pub unsafe fn map_file(
    file: &File,
    offset: u64,
    header: &NpyHeader,
    mode: MapMode,
) -> Result<Array> {
    // SAFETY: the caller's promise.
    unsafe { strida_io::map_file(file, offset, header, mode) }.map(Array)
}

/// Makes a `.npy` file of zeros, replacing any that is at `path`, and maps it for writing.
///
/// If this process has the old file mapped for writing, it is cleared in place, so that the older
/// map still reaches it. To shorten such a file is an error.
///
/// ```
/// use strida::io::{NpyHeader, create_npy};
/// use strida::prelude::*;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("counts.npy");
/// let header = NpyHeader::new(&[2, 3], DType::of::<i32>(), Order::C)?;
/// // SAFETY: nothing else writes to this file.
/// let mut counts = unsafe { create_npy(&path, &header)? };
/// counts += 7;
/// assert_eq!(strida::load(&path)?.to_vec::<i32>()?, [7; 6]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`map_npy`], and no older writable map of the file is in use. The file is sparse, so the
/// disk must have room for what is written: the system ends a process that writes to a page which
/// it cannot store.
pub unsafe fn create_npy(path: impl AsRef<Path>, header: &NpyHeader) -> Result<Array> {
    // SAFETY: the caller's promise.
    unsafe { strida_io::create_npy(path, header) }.map(Array)
}

/// As [`create_npy`], for a file with no header: `offset` zero bytes, and then the data.
///
/// ```
/// # use strida::io::{self, NpyHeader};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.bin");
/// let header = NpyHeader::new(&[3], DType::of::<u8>(), Order::C)?;
/// // SAFETY: nothing else uses this file while the map lives.
/// unsafe { io::create_raw(&path, 2, &header)? }.assign(7)?;
/// assert_eq!(std::fs::read(&path)?, [0, 0, 7, 7, 7]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`create_npy`].
pub unsafe fn create_raw(path: impl AsRef<Path>, offset: u64, header: &NpyHeader) -> Result<Array> {
    // SAFETY: the caller's promise.
    unsafe { strida_io::create_raw(path, offset, header) }.map(Array)
}

/// Waits until what was written to a mapped array, or to a view of one, is on the disk. Other
/// readers of the file see changes without this; it guards against a loss of power.
///
/// ```
/// # use strida::io::{self, MapMode};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.npy");
/// strida::save(&path, [1, 2])?;
/// // SAFETY: nothing else writes to this file.
/// let mut counts = unsafe { io::map_npy(&path, MapMode::ReadWrite)? };
/// counts += 10;
/// io::flush(&counts)?;
/// assert_eq!(strida::load(&path)?, array![11, 12]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn flush(array: &crate::ArrayRef) -> Result<()> {
    strida_io::flush(array.operand())
}
