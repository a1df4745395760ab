//! Layouts of up to four dimensions stay off the heap.

use std::alloc::{self, GlobalAlloc, System};
use std::cell::Cell;
use std::hint::black_box;

use strida_layout::{Layout, Order, Result, Slice, SliceItem, broadcast_shapes, infer_shape};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every request is passed unchanged to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: alloc::Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: alloc::Layout) {
        // SAFETY: `alloc` got `pointer` from the system allocator, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn small_layouts_do_not_allocate() -> Result<()> {
    let before = ALLOCATIONS.get();
    let dense = Layout::contiguous(&infer_shape(&[2, -1, 4, 5], 120)?, 8, Order::C)?;
    let (_, view) = dense.permute(&[1, 0, 2, 3])?.slice_axis(0, Slice::FULL.step_by(2))?;
    black_box(view.like(8, 4, Order::K)?);
    black_box(view.reshape(&[2, 2, 20], 8, Order::C)?);
    black_box(view.slice(&[SliceItem::NewAxis, SliceItem::Index(1)])?);
    black_box(view.flip(&[0, 2])?.1.diagonal(1, 2, 3)?.1.windows(&[2], &[0])?);
    black_box(view.move_axes(&[0], &[-1])?.may_self_overlap(8));
    black_box(view.broadcast_to(&broadcast_shapes([view.shape(); 7])?)?);
    assert_eq!(ALLOCATIONS.get(), before);

    black_box(view.insert_axes(&[0])?);
    assert!(ALLOCATIONS.get() > before, "the counter must see a fifth axis");
    Ok(())
}
