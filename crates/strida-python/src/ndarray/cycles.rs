//! What an array shows to the collector of reference cycles.

use std::ffi::{c_int, c_void};

use pyo3::ffi;
use pyo3::prelude::*;
use strida::ArcArray;
use strida_dtype::Item;

use super::NdArray;
use crate::capi::{Get, Instance, raw_slot, slot};
use crate::dtype::has_objects;
use crate::gil::{attach, is_computing};
use crate::object::{self, Object};

pub fn slots() -> Vec<ffi::PyType_Slot> {
    vec![
        raw_slot!(Py_tp_traverse, traverse),
        slot!(Py_tp_clear -> c_int, |array: NdArray| {
            attach(|_| clear(array.get()));
            Ok(())
        }),
    ]
}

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
        let revisions = self.state.revisions.get().and_then(|revisions| revisions.try_lock().ok());
        let original = self.owns_data().then(|| self.original());
        // Only a contiguous array is sure to reach no element twice.
        let counts = |array: &&ArcArray| {
            has_objects(array.dtype())
                && (array.flags().c_contiguous() || array.flags().f_contiguous())
        };
        let all =
            original.into_iter().chain(revisions.iter().flat_map(|revisions| &revisions.buffers));
        all.filter(counts)
            .flat_map(|array| array.items())
            .try_for_each(|item| objects_in(item, &mut each))
    }
}

unsafe extern "C" fn traverse(
    object: *mut ffi::PyObject,
    visit: ffi::visitproc,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: the collector holds the GIL, and passes an `ndarray` and a visitor of live objects. An
    // element is valid at all times, and the copy that `peek` makes of it is never dropped.
    unsafe {
        let visit = |object: *mut ffi::PyObject| match visit(object, argument) {
            0 => Ok(()),
            stop => Err(stop),
        };
        let visit_any =
            |object: &Option<Py<PyAny>>| object.iter().map(Py::as_ptr).try_for_each(visit);
        let array = &(*object.cast::<Instance<NdArray>>()).value;
        let visit_all = || {
            visit(ffi::Py_TYPE(object).cast())?;
            visit_any(&array.state.base)?;
            // The engine may be moving objects. Showing fewer only puts off their collection.
            if is_computing() {
                return Ok(());
            }
            array.owned_objects(|at| visit_any(&Object::peek(at)))
        };
        visit_all().err().unwrap_or(0)
    }
}

fn clear(array: &NdArray) {
    // The objects are dropped afterwards, since their finalisers can run any code.
    let mut taken = Vec::new();
    let _ = array.owned_objects(|at| {
        // SAFETY: the element is valid, and nobody is using an array that is garbage.
        taken.try_reserve(1).map(|()| taken.push(unsafe { at.replace(Object::default()) }))
    });
}
