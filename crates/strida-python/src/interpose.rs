//! Putting a slot of our own in front of the one that PyO3 gave a class.
//!
//! PyO3's way into and out of a slot takes as long as all the rest of `a[i]`, and it lets no class
//! choose its own destructor. The stable ABI can read a slot but not set it, so this looks for the
//! place in the class that holds it. If it finds none, PyO3's slot stays, and only speed is lost.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;

/// The slot that was there before, which does whatever ours does not.
pub struct Behind<F>(OnceLock<F>);

impl<F: Copy> Behind<F> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline(always)]
    pub fn get(&self) -> F {
        *self.0.get().expect("a slot is in front only once the one behind is known")
    }

    /// Makes `front` the `slot` of `class`.
    ///
    /// # Safety
    /// `F` is the type of that slot, and `class` is a heap type that has it and no subclass yet.
    pub unsafe fn interpose(
        &self,
        class: &Bound<'_, PyType>,
        slot: c_int,
        front: F,
    ) -> PyResult<()> {
        let size: usize = class.get_type().getattr("__basicsize__")?.extract()?;
        // SAFETY: the class is an object of that size, whose slots are aligned words. No Python code
        // runs while a word that proves to be another is changed.
        unsafe {
            let current = || ffi::PyType_GetSlot(class.as_type_ptr(), slot);
            let (old, words) = (current(), class.as_ptr().cast::<*mut c_void>());
            self.0.get_or_init(|| std::mem::transmute_copy(&old));
            for word in (0..size / size_of::<usize>()).map(|index| words.add(index)) {
                if *word == old {
                    *word = std::mem::transmute_copy(&front);
                    if current() != old {
                        break;
                    }
                    *word = old;
                }
            }
        }
        Ok(())
    }
}
