//! The basic paths leave the heap alone.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use strida_dtype::DType;
use strida_index::{Entry, Selection};
use strida_layout::Order;
use strida_memory::OwnedOperand;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

struct Tally;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Tally {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static TALLY: Tally = Tally;

#[test]
fn scalars_and_views_allocate_nothing() {
    let zeros = |shape| OwnedOperand::zeroed(shape, DType::of::<f64>(), Order::C).unwrap();
    let (mut array, value) = (zeros(&[3, 4]), zeros(&[]));
    let element = [Entry::Integer(1), Entry::Integer(-1)];
    let rows = [Entry::Slice((1..).into()), Entry::NewAxis, Entry::Ellipsis];
    let before = CALLS.get();
    assert!(matches!(strida_index::get(&array, &element), Ok(Selection::Scalar(_))));
    assert!(matches!(strida_index::get(&array, &rows), Ok(Selection::View(_))));
    strida_index::set(&mut array, &element, &value).unwrap();
    assert_eq!(CALLS.get(), before);
    strida_index::get(&array, &[Entry::Bool(true)]).unwrap();
    assert!(CALLS.get() > before, "a copy is counted");
}
