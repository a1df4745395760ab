//! Vectors whose allocation may fail without aborting the process.

use alloc::vec::Vec;

use strida_dtype::{Result, err};

/// An empty `Vec` with room for `len` elements, or an error where `Vec` would abort.
///
/// Use it wherever the input decides the length.
///
/// ```
/// assert!(strida_memory::try_vec::<u64>(3)?.capacity() >= 3);
/// assert!(strida_memory::try_vec::<u64>(usize::MAX).is_err());
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn try_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut data = Vec::new();
    let retry = |data: &mut Vec<T>| {
        crate::pool::clear();
        data.try_reserve_exact(len)
    };
    match data.try_reserve_exact(len).or_else(|_| retry(&mut data)) {
        Ok(()) => Ok(data),
        Err(_) => {
            Err(err!(OutOfMemory, "cannot allocate {len} elements of {} bytes", size_of::<T>()))
        }
    }
}

/// Collects `items`, with an error where `collect` would abort.
///
/// Making an item may need small allocations that abort on failure, so a long list fails early,
/// while some memory is still free.
pub fn try_collect<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut all = try_vec(items.len())?;
    for item in items {
        if all.len() % 1024 == 1023 {
            core::hint::black_box(try_vec::<u8>(1 << 20)?);
        }
        all.push(item?);
    }
    Ok(all)
}
