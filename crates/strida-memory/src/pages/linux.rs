//! Pages, as Linux manages them.

use core::ptr::{NonNull, null_mut};

/// Asks for huge pages in a block of at least one. The advice may be refused.
pub(crate) fn advise_huge(start: NonNull<u8>, size: usize) {
    // A multiple of every page size in use.
    const PAGE: usize = 64 << 10;
    let skip = start.addr().get().wrapping_neg() % PAGE;
    let (first, len) = (start.as_ptr().wrapping_add(skip), (size - skip) / PAGE * PAGE);
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(first.cast(), len, libc::MADV_HUGEPAGE) };
}

/// Maps `size` bytes of zeros.
pub(crate) fn map(size: usize) -> Option<NonNull<u8>> {
    let (access, kind) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the system chooses an unused range.
    let start = mapped(unsafe { libc::mmap(null_mut(), size, access, kind, -1, 0) })?;
    // SAFETY: the advice changes no contents. Given for only a part, it would split the mapping.
    unsafe { libc::madvise(start.as_ptr().cast(), size, libc::MADV_HUGEPAGE) };
    Some(start)
}

/// Gives a mapping another size, and perhaps another place. If that fails, it stays as it was.
///
/// # Safety
/// `start` and `size` are the bounds of a mapping, which are not used again if this succeeds.
pub(crate) unsafe fn remap(start: NonNull<u8>, size: usize, wanted: usize) -> Option<NonNull<u8>> {
    // SAFETY: the caller's promise, and the system chooses an unused range.
    mapped(unsafe { libc::mremap(start.as_ptr().cast(), size, wanted, libc::MREMAP_MAYMOVE) })
}

/// # Safety
/// `start` and `size` are the bounds of a mapping, which is not used again.
pub(crate) unsafe fn unmap(start: NonNull<u8>, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(start.as_ptr().cast(), size) };
}

fn mapped(result: *mut libc::c_void) -> Option<NonNull<u8>> {
    NonNull::new(result.cast()).filter(|_| result != libc::MAP_FAILED)
}
