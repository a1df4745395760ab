//! The one private owner of an operand's memory, whoever allocated it.

use alloc::boxed::Box;
use core::any::Any;

use strida_dtype::{DType, Result};

use crate::allocation::Allocation;

/// Keeps memory alive, and frees it and its elements when dropped.
#[derive(Debug)]
pub enum Buffer {
    /// Plain elements in our own memory.
    Own(Allocation),
    /// A `Vec`, elements that own resources, a mapping, or another library's memory.
    Boxed(Box<dyn Any + Send + Sync>),
}

impl Buffer {
    /// Room for `count` elements, and the address of the first.
    ///
    /// Elements that own resources get their default value. Records are zeroed, since loops leave
    /// their padding alone. Other elements are uninitialised unless `zeroed`.
    #[inline(always)]
    pub fn allocate(dtype: &DType, count: usize, zeroed: bool) -> Result<(Self, *mut u8)> {
        let zeroed = zeroed || dtype.has_parts();
        let allocation =
            Allocation::new(count.saturating_mul(dtype.itemsize()), dtype.alignment(), zeroed)?;
        let first = allocation.as_ptr();
        Ok((
            if dtype.is_plain() {
                Self::Own(allocation)
            } else {
                Self::Boxed(Resources::fill(allocation, dtype, count))
            },
            first,
        ))
    }
}

/// The first `count` elements of an allocation, which own resources.
struct Resources {
    allocation: Allocation,
    dtype: DType,
    count: usize,
}

impl Resources {
    #[cold]
    fn fill(allocation: Allocation, dtype: &DType, count: usize) -> Box<dyn Any + Send + Sync> {
        // The count grows with the elements, so that a panicking `default` drops just those made.
        let mut made = Self { allocation, dtype: dtype.clone(), count: 0 };
        // SAFETY: the allocation is aligned and has room for `count` elements.
        unsafe { dtype.storage().init_elements(made.allocation.as_ptr(), &mut made.count, count) };
        Box::new(made)
    }
}

impl Drop for Resources {
    fn drop(&mut self) {
        // SAFETY: these elements were initialised and have stayed valid (invariant 6).
        unsafe { self.dtype.storage().drop_elements(self.allocation.as_ptr(), self.count) }
    }
}
