//! What calls allocate. This has a binary of its own, since it replaces the global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use strida::prelude::*;

thread_local! {
    static REQUESTS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: every request goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (count, bytes) = REQUESTS.get();
        REQUESTS.set((count + 1, bytes.saturating_add(layout.size())));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(ptr, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The number of allocations and their bytes, on the second run of `work`.
fn when_warm<T>(mut work: impl FnMut() -> T) -> (usize, usize) {
    work();
    REQUESTS.set((0, 0));
    work();
    REQUESTS.get()
}

// One test, since the pool and the dispatch epoch are shared by the whole process.
#[test]
fn calls_allocate_little_beyond_their_results() -> strida::Result<()> {
    let (a, mut b) = (strida::ones([2, 4], "f8")?, strida::ones([2, 4], "f8")?);
    assert_eq!(when_warm(|| strida::add(&a, &b)), (1, 64));
    // No allocation is smaller than its alignment.
    assert_eq!(when_warm(|| strida::less(&a, 2)), (1, 16));
    assert_eq!(when_warm(|| strida::sqrt(&a * 2.0 + &b)), (1, 64));
    let swapped = strida::ones([2, 4], ">f8")?;
    assert_eq!(when_warm(|| strida::add(&a, &swapped)), (1, 64));
    assert_eq!(when_warm(|| b += &a), (0, 0));
    assert_eq!(when_warm(|| a.slice(s![1, ..;2]).map(drop)), (0, 0));

    strida::set_num_threads(1)?;
    let (small, mut wide) = (strida::ones([300, 1000], ">i2")?, strida::ones([300, 1000], "f8")?);
    assert!(when_warm(|| wide += &small).1 < 16_000);
    assert!(when_warm(|| small.sum(..)).1 < 32_000);

    assert!(when_warm(|| &wide + 1).1 < 1000);
    assert!(strida::pool::held() >= wide.nbytes());
    strida::pool::set_limit(0);
    assert!(when_warm(|| &wide + 1).1 >= wide.nbytes());
    assert_eq!(strida::pool::held(), 0);

    let bytes = strida::arange(0, 100_000, 1)?.astype("u1")?;
    assert!(when_warm(|| strida::setdiff1d(&bytes, &bytes)).1 < 10_000);

    // With the pool off, a temporary of a fused expression would show.
    let fused = |len: usize| -> strida::Result<usize> {
        let (x, mut out) = (strida::ones(len, "i4")?, strida::ones(len, "f8")?);
        let expression = (x.lazy() * 2.5 + &x) * &x;
        let (_, bytes) = when_warm(|| expression.eval_into(&mut out).unwrap());
        assert_eq!(out.at::<f64>(len - 1)?, 3.5);
        Ok(bytes)
    };
    assert_eq!(fused(100_000)?, fused(1_000_000)?);
    Ok(())
}
