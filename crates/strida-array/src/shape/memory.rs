//! Contiguity, bytes and shared memory.

use alloc::vec::Vec;

use strida_layout::overlaps;
use strida_memory::try_vec;

use crate::{Array, ArrayRef, CowArray, Order, Result};

/// The array in C order, with at least one axis. It is a view if it already lies so.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(strida::ascontiguousarray(&a.t())?.as_slice::<i32>()?, [1, 3, 2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ascontiguousarray(array: &ArrayRef) -> Result<CowArray<'_>> {
    contiguous(array, Order::C, array.flags().c_contiguous())
}

/// The array in Fortran order, with at least one axis. It is a view if it already lies so.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::asfortranarray(&array![[1_u8, 2, 3], [4, 5, 6]])?.strides(), [1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn asfortranarray(array: &ArrayRef) -> Result<CowArray<'_>> {
    contiguous(array, Order::F, array.flags().f_contiguous())
}

fn contiguous(array: &ArrayRef, order: Order, already: bool) -> Result<CowArray<'_>> {
    Ok(if already { array.atleast_nd(1)?.into() } else { array.copy_in(order)?.into() })
}

/// Whether the address ranges of the two intersect. This is quick, and `false` is certain.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![1, 2, 3];
/// assert!(strida::may_share_memory(&a, &a.slice(s![1..])?));
/// assert!(!strida::may_share_memory(&a, &a.clone()));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn may_share_memory(a: &ArrayRef, b: &ArrayRef) -> bool {
    a.operand().may_overlap(b.operand())
}

/// Whether some byte belongs to an element of each.
///
/// For contrived strides this takes exponential time; [`shares_memory_within`] sets a limit.
///
/// ```
/// # use strida::prelude::*;
/// let a = strida::arange(0, 6, 1)?;
/// let (even, odd) = (a.slice(s![..;2])?, a.slice(s![1..;2])?);
/// assert!(strida::may_share_memory(&even, &odd) && !strida::shares_memory(&even, &odd));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn shares_memory(a: &ArrayRef, b: &ArrayRef) -> bool {
    overlaps(a.operand().region(), b.operand().region(), None) != Some(false)
}

/// As [`shares_memory`], or `None` if `max_work` steps of search do not settle it.
///
/// ```
/// # use strida::prelude::*;
/// let a = strida::arange(0, 6, 1)?;
/// let (even, odd) = (a.slice(s![..;2])?, a.slice(s![1..;2])?);
/// assert_eq!(strida::shares_memory_within(&even, &odd, 1000), Some(false));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn shares_memory_within(a: &ArrayRef, b: &ArrayRef, max_work: usize) -> Option<bool> {
    overlaps(a.operand().region(), b.operand().region(), Some(max_work))
}

impl ArrayRef {
    /// The bytes of the elements, in C order. It is an error if the dtype owns resources.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_bytes_in(Order::C)
    }

    /// As [`to_bytes`](Self::to_bytes), in C, F or A order. As in NumPy, K means C here.
    pub fn to_bytes_in(&self, order: Order) -> Result<Vec<u8>> {
        let flat = self.ravel_in(if order == Order::K { Order::C } else { order })?;
        let mut bytes = try_vec(flat.nbytes())?;
        bytes.extend_from_slice(flat.operand().as_bytes()?);
        Ok(bytes)
    }

    /// A copy with the bytes of each number reversed. The dtype stays, so the values change.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// assert_eq!(array![1_u16, 256].byteswap()?.to_vec::<u16>()?, [256, 1]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn byteswap(&self) -> Result<Array> {
        let swapped = self.view_as(self.dtype().swapped())?;
        swapped.astype_with(self.dtype(), Order::A, crate::Casting::Unsafe)
    }

    /// As [`byteswap`](Self::byteswap), in place.
    pub fn byteswap_in_place(&mut self) -> Result<()> {
        self.operand().check_writeable()?;
        let swapped = self.byteswap()?;
        self.assign(swapped)
    }
}
