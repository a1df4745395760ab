//! Pages, on systems where they are left to the global allocator. No mapping is ever made.

use core::ptr::NonNull;

pub(crate) fn advise_huge(_: NonNull<u8>, _: usize) {}

pub(crate) fn map(_: usize) -> Option<NonNull<u8>> {
    None
}

pub(crate) unsafe fn remap(_: NonNull<u8>, _: usize, _: usize) -> Option<NonNull<u8>> {
    None
}

pub(crate) unsafe fn unmap(_: NonNull<u8>, _: usize) {}
