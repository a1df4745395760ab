//! Memory stays flat. This has a binary of its own, since it replaces the global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida::Result;
use strida::prelude::*;

/// The bytes that all threads hold.
static LIVE: AtomicUsize = AtomicUsize::new(0);

struct Tallying;

// SAFETY: every request goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Tallying {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(ptr, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Tallying = Tallying;

/// Ten or more operations, with shapes and dtypes that change from round to round.
fn round(number: usize) -> Result<()> {
    let dtype = ["f8", ">i2", "c8", "u1", "f2"][number % 5];
    let mut a = strida::ones([2 + number % 7, 3], dtype)?;
    let sums = strida::add(&a, a.slice(s![0])?)?.sum(0)?;
    a.set(s![[0, -1]], sums.astype(dtype)?)?;
    assert!(strida::add(&a, array![1, 2]).is_err() && a.get(s![[99]]).is_err());
    match number % 6 {
        0 => drop(a.astype(DType::unicode(1 + number)?.with_shape(&[0])?)?),
        1 => drop(strida::zeros(2, DType::record([(format!("f{number}"), a.dtype().clone())])?)?),
        2 => drop(strida::sort(&a, 0)?.to_string()),
        3 => drop((a.lazy() * &a + 1).eval()?),
        4 => drop(strida::add(strida::zeros(2, format!("m8[{number}s]").as_str())?, 1)?),
        _ => {
            let mut file = Vec::new();
            strida::io::write_npy(&mut file, &a)?;
            strida::io::read_npy(&file[..])?;
        }
    }
    Ok(())
}

/// A million operations in an optimised build, and twenty thousand otherwise.
#[test]
fn mixed_operations_leave_memory_flat() -> Result<()> {
    let rounds = if cfg!(debug_assertions) { 2000 } else { 100_000 };
    (0..210).try_for_each(round)?;
    let warm = LIVE.load(Relaxed);
    (210..210 + rounds).try_for_each(round)?;
    assert_eq!(LIVE.load(Relaxed), warm);
    Ok(())
}
