//! What the calling code does with a result. `_sites.py` finds that out, once for each code object.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::ptr::null_mut;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyString};
use pyo3::{ffi, intern};
use rustc_hash::FxHasher;

use super::record::fewest;
use super::{Any, Guarded, scope};
use crate::args::small_integer;
use crate::error::{Result, raise};
use crate::glue::glue;

/// Code is read once its operations have had this many elements for each of its bytes, since reading
/// takes about as long as computing those does.
const ELEMENTS_PER_BYTE: usize = 64;
/// The most code objects that are remembered.
const MOST_CODES: usize = 2048;

/// The place in the user's code that is running, and its hints, whose bits are those of `_sites.py`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Site {
    pub frame: usize,
    offset: isize,
    hints: u8,
}

impl Site {
    const QUIET_UNTIL_RETURN: u8 = 4;

    /// Whether the same statement consumes the result.
    pub fn is_consumed(&self) -> bool {
        self.hints & 1 != 0
    }

    /// Whether this lies between such a result and its consumer.
    pub fn is_inside(&self) -> bool {
        self.hints & 2 != 0
    }

    /// The number of results that are deferred with this one, up to 15. One that is reduced does not count.
    pub fn passes_saved(&self) -> usize {
        (self.hints >> 4).into()
    }

    pub fn is_call(&self) -> bool {
        self.hints & 8 != 0
    }

    /// Whether this is in a fused function, and nothing from here to its end can write an array.
    pub fn is_quiet_until_return(&self) -> bool {
        self.hints & Self::QUIET_UNTIL_RETURN != 0
    }
}

enum Known {
    /// The code is this package's or NumPy's own, and works for its caller.
    Ours,
    /// The elements that are still to come before the code is read.
    Unread(usize),
    Hints(Box<[u8]>),
}

/// By the address of the code, which each entry keeps alive.
type Codes = HashMap<usize, (Py<PyAny>, Known), BuildHasherDefault<FxHasher>>;

static CODES: Guarded<Codes> = Guarded::new(HashMap::with_hasher(BuildHasherDefault::new()));

/// The site of an operation on this many elements.
#[inline(always)]
pub fn current(py: Python<'_>, elements: usize) -> Result<Site> {
    find(py, if fewest() == 0 { usize::MAX } else { elements })
}

/// The site that is running, with no hints if its code has not been read.
pub fn known(py: Python<'_>) -> Result<Site> {
    find(py, 0)
}

pub fn running_frame(py: Python<'_>) -> Option<Any<'_>> {
    // SAFETY: the frame is borrowed from the running thread, or is null.
    unsafe { Bound::from_borrowed_ptr_or_opt(py, ffi::PyEval_GetFrame().cast()) }
}

/// `frame.f_lasti`. Looking the attribute up would take longer than all the rest of finding a site.
fn offset_of(frame: &Any<'_>) -> Result<isize> {
    static ATTRIBUTE: PyOnceLock<(Py<PyAny>, ffi::descrgetfunc)> = PyOnceLock::new();
    let py = frame.py();
    let (descriptor, get) = ATTRIBUTE.get_or_try_init(py, || {
        let descriptor = frame.get_type().getattr("f_lasti")?;
        // SAFETY: the class is alive, and that slot is null or such a function.
        let get: Option<ffi::descrgetfunc> = unsafe {
            std::mem::transmute(ffi::PyType_GetSlot(
                descriptor.get_type_ptr(),
                ffi::Py_tp_descr_get,
            ))
        };
        let Some(get) = get else { raise!(PyTypeError, "frames have no attribute f_lasti") };
        Ok((descriptor.unbind(), get))
    })?;
    // SAFETY: the descriptor checks its object, and gives a new reference or an error.
    let offset = unsafe {
        Bound::from_owned_ptr_or_err(py, get(descriptor.as_ptr(), frame.as_ptr(), null_mut()))?
    };
    Ok(small_integer(&offset).unwrap_or(-1))
}

#[inline(always)]
fn find(py: Python<'_>, elements: usize) -> Result<Site> {
    let mut next = running_frame(py);
    while let Some(frame) = next {
        // SAFETY: this is a frame, and the call gives a new reference to its code.
        let code = unsafe {
            Bound::from_owned_ptr(py, ffi::PyFrame_GetCode(frame.as_ptr().cast()).cast())
        };
        let offset = offset_of(&frame)?;
        // The inner option is empty for our own code.
        let look_up = || match CODES.get(py).get(&code.as_ptr().addr())? {
            (_, Known::Ours) => Some(None),
            (_, Known::Hints(all)) => {
                Some(Some(all.get(offset as usize / 2).copied().unwrap_or(0)))
            }
            (_, Known::Unread(_)) => None,
        };
        let hints = match look_up() {
            Some(hints) => hints,
            None => learn(&frame, &code, elements).map(|()| look_up().unwrap_or(Some(0)))?,
        };
        let Some(hints) = hints else {
            next = Some(frame.getattr(intern!(py, "f_back"))?).filter(|back| !back.is_none());
            continue;
        };
        let is_fused = hints & Site::QUIET_UNTIL_RETURN != 0 && scope::is_of(&code);
        let hints = if is_fused { hints } else { hints & !Site::QUIET_UNTIL_RETURN };
        return Ok(Site { frame: frame.as_ptr().addr(), offset, hints });
    }
    Ok(Site::default())
}

/// Counts an operation of code that is new or unread, and reads the code once that pays.
#[inline(never)]
fn learn(frame: &Any<'_>, code: &Any<'_>, elements: usize) -> Result<()> {
    let (py, key) = (code.py(), code.as_ptr().addr());
    let left = match CODES.get(py).get(&key) {
        Some((_, Known::Unread(left))) => Some(*left),
        _ => None,
    };
    let known = match left {
        Some(left) => Known::Unread(left),
        None if is_ours(frame)? => Known::Ours,
        None => Known::Unread(ELEMENTS_PER_BYTE * code.getattr(intern!(py, "co_code"))?.len()?),
    };
    let known = match known {
        Known::Unread(left) if left > elements => Known::Unread(left - elements),
        Known::Unread(_) => {
            let hints = glue!(py, _sites.hints)?.call1((code,))?;
            Known::Hints(hints.cast::<PyBytes>()?.as_bytes().into())
        }
        known => known,
    };
    // Dropping code can run Python code, so it is done once the map is no longer borrowed.
    let dropped = {
        let mut codes = CODES.get_mut(py);
        let all = (codes.len() == MOST_CODES).then(|| std::mem::take(&mut *codes));
        (all, codes.insert(key, (code.clone().unbind(), known)))
    };
    drop(dropped);
    Ok(())
}

fn is_ours(frame: &Any<'_>) -> Result<bool> {
    let py = frame.py();
    let name = frame.getattr(intern!(py, "f_globals"))?.get_item(intern!(py, "__name__")).ok();
    let name = name.and_then(|name| name.cast_into::<PyString>().ok());
    let is_library = |name: &str| name.starts_with("strida.") || name.starts_with("numpy._core.");
    Ok(name.is_some_and(|name| name.to_str().is_ok_and(is_library)))
}
