//! What any program on this board needs: a heap, and a way to end.

use core::alloc::{GlobalAlloc, Layout};
use core::mem::MaybeUninit;
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cortex_m_rt::{ExceptionFrame, STACK_PAINT_VALUE, exception};
use cortex_m_semihosting::{debug, hprintln};
use embedded_alloc::LlffHeap;

const HEAP_BYTES: usize = 184 << 10;

/// A heap that remembers the most that was in use.
struct Heap {
    inner: LlffHeap,
    peak: AtomicUsize,
}

#[global_allocator]
static HEAP: Heap = Heap { inner: LlffHeap::empty(), peak: AtomicUsize::new(0) };

// SAFETY: every call goes to the inner heap unchanged.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        let block = unsafe { self.inner.alloc(layout) };
        self.peak.fetch_max(self.inner.used(), Relaxed);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.inner.dealloc(block, layout) }
    }
}

/// Gives the heap its memory.
///
/// # Safety
/// It is called once, before anything is allocated.
pub unsafe fn start_heap() {
    static mut MEMORY: [MaybeUninit<u8>; HEAP_BYTES] = [MaybeUninit::uninit(); HEAP_BYTES];
    // SAFETY: by the caller's promise, nothing else has this memory.
    unsafe { HEAP.inner.init(&raw mut MEMORY as usize, HEAP_BYTES) }
}

/// The bytes of the heap that are in use.
pub fn heap_used() -> usize {
    HEAP.inner.used()
}

/// Prints the size of the program, and the most memory that it has used.
pub fn report() {
    unsafe extern "C" {
        static _stack_end: u32;
        static _stack_start: u32;
        static __veneer_limit: u32;
    }
    let (bottom, top) = (&raw const _stack_end, &raw const _stack_start);
    let words = (top.addr() - bottom.addr()) / 4;
    // SAFETY: these words are the stack's, which was painted at reset.
    let is_unused =
        |&at: &usize| unsafe { bottom.wrapping_add(at).read_volatile() } == STACK_PAINT_VALUE;
    let unused = (0..words).take_while(is_unused).count();
    assert!(unused > 0, "the stack has overflowed");
    hprintln!("flash: {} bytes", (&raw const __veneer_limit).addr());
    hprintln!("stack: {} bytes at most", (words - unused) * 4);
    hprintln!("heap:  {} bytes at most, {} kept", HEAP.peak.load(Relaxed), heap_used());
}

/// Ends the emulator.
pub fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    hprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#x}", frame.pc())
}
