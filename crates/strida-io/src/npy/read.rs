//! Reading the data, with no more memory than the source can fill.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use strida_dtype::{Result, err};
use strida_memory::OwnedOperand;

use super::{NpyHeader, encoded};
use crate::path::read_with;
use crate::raw::{PIECE, fill_slice};

/// What a stream of unknown length is trusted with before it has delivered anything.
const FIRST_STEP: usize = 1 << 20;
const WORD: usize = size_of::<u128>();

/// Reads the `.npy` file at `path`. The array has the file's dtype, byte order and memory order.
pub fn load(path: impl AsRef<Path>) -> Result<OwnedOperand> {
    read_with(path.as_ref(), read_file)
}

/// Reads one array in `.npy` format, and not a byte more, so that another may follow it.
///
/// Memory is taken as the data arrives: never more than the array needs, nor than 1 MiB or twice
/// what has been read. Elements that own resources are decoded once all their bytes have arrived.
pub fn read_npy(mut reader: impl Read) -> Result<OwnedOperand> {
    read_unmeasured(&NpyHeader::read(&mut reader)?, &mut reader)
}

fn read_file(mut file: File) -> Result<OwnedOperand> {
    let header = NpyHeader::read(&file)?;
    let about = file.metadata()?;
    if !about.is_file() {
        return read_unmeasured(&header, &mut file);
    }
    header.check_available(about.len().saturating_sub(file.stream_position()?))?;
    match header.dtype().is_plain() {
        true => read_measured_file(&header, file),
        false => read_measured(&header, &mut file),
    }
}

/// Has the system fill fresh memory. `Read` would need it cleared first, which is another pass.
#[cfg(unix)]
fn read_measured_file(header: &NpyHeader, file: File) -> Result<OwnedOperand> {
    use std::os::fd::AsRawFd;
    // SAFETY: a header's layout is dense and its dtype plain. The array is returned only once
    // every byte of it is written (invariants 2 and 5).
    let mut array = unsafe { OwnedOperand::uninit(header.layout(), header.dtype().clone())? };
    let (first, len) = (array.as_mut_ptr()?, header.data_len());
    let filled = crate::raw::fill(len, |done| {
        // Some systems refuse to read 2 GiB at once.
        let wanted = (len - done).min(1 << 30);
        // SAFETY: the array has `len` bytes from `first` on, and `done + wanted <= len`.
        let count = unsafe { libc::read(file.as_raw_fd(), first.add(done).cast(), wanted) };
        usize::try_from(count).map_err(|_| std::io::Error::last_os_error())
    })?;
    header.check_available(filled as u64)?;
    Ok(array)
}

#[cfg(not(unix))]
fn read_measured_file(header: &NpyHeader, mut file: File) -> Result<OwnedOperand> {
    read_measured(header, &mut file)
}

/// Reads data that is small, or known to be there.
pub(crate) fn read_measured(header: &NpyHeader, reader: &mut dyn Read) -> Result<OwnedOperand> {
    if !header.dtype().is_plain() {
        return encoded::read(header, reader);
    }
    let mut array = OwnedOperand::zeroed_with(header.layout(), header.dtype().clone())?;
    header.check_available(fill_slice(array.as_bytes_mut()?, reader)? as u64)?;
    Ok(array)
}

/// Reads into a buffer that grows with the data, which allocators do for large blocks by moving
/// pages, not bytes.
pub(crate) fn read_unmeasured(header: &NpyHeader, reader: &mut dyn Read) -> Result<OwnedOperand> {
    let len = header.data_len();
    if len <= FIRST_STEP {
        return read_measured(header, reader);
    }
    let mut words = Vec::<u128>::new();
    for done in (0..len).step_by(PIECE) {
        let end = len.min(done + PIECE);
        if words.capacity() * WORD < end {
            let more = done.max(FIRST_STEP).min(len - done).div_ceil(WORD);
            let refused = |_| err!(OutOfMemory, "cannot allocate {len} bytes");
            words.try_reserve_exact(more).map_err(refused)?;
        }
        words.resize(end.div_ceil(WORD), 0);
        let filled =
            done + fill_slice(&mut bytemuck::cast_slice_mut(&mut words)[done..end], reader)?;
        if filled < end {
            header.check_available(filled as u64)?;
        }
    }
    if !header.dtype().is_plain() {
        return encoded::read(header, &mut bytemuck::cast_slice::<_, u8>(&words));
    }
    OwnedOperand::from_words(words, header.layout(), header.dtype().clone())
}
