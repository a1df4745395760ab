//! An `ndarray` whose elements are [deferred](crate::deferred). Until then it holds one byte.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;
use strida::raw::OwnedOperand;
use strida::{ArcArray, Array, ArrayRef, DType, Order};

use super::allocate::Uninit;
use super::{NdArray, State};
use crate::error::Result;

/// Stands in the place of the latest revision, which is never at this address.
const DEFERRED: *mut ArcArray = std::ptr::dangling_mut();

impl NdArray {
    /// An array that can be deferred.
    #[inline]
    pub fn placeholder(py: Python<'_>) -> Result<Bound<'_, Self>> {
        #[cold]
        fn fresh(py: Python<'_>) -> Result<Bound<'_, NdArray>> {
            NdArray::own(py, OwnedOperand::zeroed(&[1], DType::of::<u8>(), Order::C)?.into())
        }
        let Some(dead) = Uninit::with_placeholder(py) else { return fresh(py) };
        Ok(dead.finish(State::new(None, false, false, true)))
    }

    #[inline(always)]
    pub fn is_deferred(&self) -> bool {
        self.state.latest.load(Relaxed) == DEFERRED
    }

    /// The array, unless it is deferred.
    #[inline(always)]
    pub fn ready(&self) -> Option<&ArrayRef> {
        (!self.is_deferred()).then(|| self.array())
    }

    /// Marks a [placeholder](Self::placeholder) that nobody has looked at.
    pub fn defer(&self) {
        self.state.latest.store(DEFERRED, Relaxed);
    }

    /// Ends the deferral, with these elements or, if it is about to die, with none.
    pub fn resolve(&self, elements: Option<Array>) {
        assert!(self.is_deferred(), "only a deferred array gets its elements late");
        if let Some(elements) = elements {
            // SAFETY: a look at a deferred array borrows nothing before this, and the GIL is held.
            unsafe { *self.original.get() = elements.into_shared() };
        }
        self.state.latest.store(std::ptr::null_mut(), Relaxed);
    }
}
