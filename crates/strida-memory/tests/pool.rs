//! Buffers that are larger than the pool. This has a binary of its own, since the pool is shared.
#![cfg(target_os = "linux")]

use strida_dtype::{DType, Result};
use strida_layout::{Layout, Order};
use strida_memory::{OwnedOperand, pool};

const MIB: usize = 1 << 20;

/// Bytes with the first and the last set, and whether they were recycled. No other page is touched.
fn marked(size: usize) -> Result<(OwnedOperand, bool)> {
    let layout = Layout::contiguous(&[size], 1, Order::C)?;
    // SAFETY: both places are inside the operand, which is dropped unread.
    unsafe {
        let mut bytes = OwnedOperand::uninit(layout, DType::of::<u8>())?;
        for at in [0, size - 1] {
            bytes.as_mut_ptr()?.add(at).write_volatile(1);
        }
        let recycled = bytes.is_recycled();
        Ok((bytes, recycled))
    }
}

#[test]
fn the_start_of_an_oversized_buffer_is_kept_within_the_limit() -> Result<()> {
    let recycled = |size| marked(size).map(|(_, recycled)| recycled);
    assert!(!recycled(300 * MIB)?);
    assert_eq!(pool::held(), 256 * MIB);
    let (grown, was_kept) = marked(701 * MIB + 5)?;
    assert!(was_kept && pool::held() == 0);
    drop(grown);

    // What is kept is not zero, so it must not show in zeros.
    let layout = Layout::contiguous(&[300 * MIB], 1, Order::C)?;
    let zeros = OwnedOperand::zeroed_with(layout, DType::of::<u8>())?;
    assert_eq!((zeros.as_bytes()?[0], pool::held()), (0, 256 * MIB));

    pool::set_limit(101 * MIB);
    drop(zeros);
    assert_eq!(pool::held(), 100 * MIB);
    assert!(!recycled(500 * MIB)?, "so small a part is not worth growing");
    assert!(recycled(90 * MIB)?);

    // With its padding, this block of the allocator's has a size that a mapping could have.
    pool::set_limit(0);
    assert!(!recycled(4 * MIB - 64)? && !recycled(300 * MIB)?);
    assert_eq!(pool::held(), 0);
    Ok(())
}
