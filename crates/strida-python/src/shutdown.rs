//! Daemon threads that are inside this module when the interpreter exits.
//!
//! Python 3.11, 3.12 and early releases of 3.13 end such a thread with `pthread_exit` when it next
//! asks for the GIL, which can happen in any Python code that we call. glibc then unwinds the stack.
//! Our destructors would drop references without the GIL, and PyO3's `catch_unwind` would abort the
//! process. Later Pythons make the thread hang, and this does the same.
//!
//! Before Rust runs a frame's destructors, it asks the unwinder for that frame's table of them.
//! `build.rs` has the linker send that call here, so no call into Python needs a guard of its own.

use std::ffi::c_void;

unsafe extern "C" {
    fn __real__Unwind_GetLanguageSpecificData(context: *mut c_void) -> *mut c_void;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap__Unwind_GetLanguageSpecificData(context: *mut c_void) -> *mut c_void {
    // Only `pthread_exit` unwinds our frames without a panic.
    while !std::thread::panicking() {
        std::thread::sleep(std::time::Duration::MAX);
    }
    // SAFETY: the caller passes the unwinder's context.
    unsafe { __real__Unwind_GetLanguageSpecificData(context) }
}
