//! What an array shows to the collector of reference cycles.

use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use strida::Array;
use strida_dtype::Item;

use super::{Memory, NdArray};
use crate::object::{self, Object};

/// Calls `each` with the address of every object in `item`.
fn objects_in<E>(
    item: Item<'_>,
    each: &mut impl FnMut(*mut Object) -> Result<(), E>,
) -> Result<(), E> {
    if item.dtype() == &object::dtype() {
        return each(item.as_ptr().cast_mut().cast());
    }
    let parts = (0..).map_while(|index| item.part(index));
    parts.filter(|part| !part.dtype().is_plain()).try_for_each(|part| objects_in(part, each))
}

impl NdArray {
    /// Calls `each` with the address of every object in the memory that this array owns.
    fn owned_objects<E>(
        &self,
        mut each: impl FnMut(*mut Object) -> Result<(), E>,
    ) -> Result<(), E> {
        let revisions = self.revisions.get().and_then(|revisions| revisions.try_lock().ok());
        let first = match self.first() {
            Memory::Held(array) if self.owns_data() => Some(array),
            _ => None,
        };
        // Only a contiguous array is sure to reach no element twice.
        let counts = |array: &&Array| {
            !array.dtype().is_plain()
                && (array.flags().c_contiguous() || array.flags().f_contiguous())
        };
        let all = first.into_iter().chain(revisions.iter().flat_map(|revisions| &revisions.stores));
        all.filter(counts)
            .flat_map(|array| array.items())
            .try_for_each(|item| objects_in(item, &mut each))
    }
}

#[pymethods]
impl NdArray {
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.base)?;
        // The engine may be moving objects. Showing fewer only puts off their collection.
        if crate::gil::is_computing() {
            return Ok(());
        }
        // SAFETY: an element is valid at all times, and this copy of it is never dropped.
        self.owned_objects(|at| visit.call(unsafe { Object::peek(at) }.as_ref()))
    }

    fn __clear__(&self) {
        // The objects are dropped afterwards, since their finalisers can run any code.
        let mut taken = Vec::new();
        let _ = self.owned_objects(|at| {
            // SAFETY: the element is valid, and nobody is using an array that is garbage.
            taken.try_reserve(1).map(|()| taken.push(unsafe { at.replace(Object::default()) }))
        });
    }
}
