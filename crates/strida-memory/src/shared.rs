//! Operands that share the ownership of their memory.
//!
//! Most shared arrays are never cloned, and for a small one an `Arc` would double the allocations.
//! So the buffer stays inside its first owner until the first clone, which moves it to an `Arc`.
//! Threads that clone at the same time each prepare one, and a compare-and-swap picks the winner.

use alloc::sync::Arc;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::sync::atomic::{AtomicPtr, Ordering};

use strida_dtype::Result;

use crate::buffer::Buffer;
use crate::header::{Flags, Header, check_distinct};
use crate::operand::deref_to_operand;
use crate::{Operand, OperandView, OperandViewMut, OwnedOperand, Transform};

/// An operand whose clones and views keep the same memory alive.
///
/// It is written only through [`get_mut`](Self::get_mut), while it is the only owner.
///
/// ```
/// use strida_layout::Order;
/// use strida_memory::{OwnedOperand, SharedOperand, Transform};
///
/// let owned = OwnedOperand::from_vec(vec![1, 2, 3, 4_i32], &[2, 2], Order::C)?;
/// let matrix = SharedOperand::from(owned);
/// let mut row = matrix.transform(&Transform::IndexAxis(0, 1))?;
/// assert!(row.get_mut().is_none());
/// drop(matrix);
/// row.get_mut().unwrap().as_slice_mut::<i32>()?.reverse();
/// assert_eq!(row.as_slice::<i32>()?, [4, 3]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub struct SharedOperand {
    header: Header,
    buffer: SharedBuffer,
}

deref_to_operand!(SharedOperand);

impl SharedOperand {
    /// Another view of the same memory. If its elements may overlap, it is read-only for good.
    #[inline]
    pub fn transform(&self, transform: &Transform<'_>) -> Result<Self> {
        let mut view = self.clone();
        view.transform_in_place(transform).map(|()| view)
    }

    /// As [`transform`](Self::transform), in place. On an error the operand stays as it was.
    #[inline(always)]
    pub fn transform_in_place(&mut self, transform: &Transform<'_>) -> Result<()> {
        transform.apply_in_place(&mut self.header)
    }

    /// `view` without its lifetime, as one more owner of this operand's memory. It is read-only.
    ///
    /// # Safety
    /// The elements of `view` lie in the memory that this operand keeps alive.
    #[inline(always)]
    pub unsafe fn with_view(&self, view: OperandView<'_>) -> Self {
        Self { header: view.header, buffer: SharedBuffer::from_arc(self.buffer.share()) }
    }

    /// A view for writing, whoever else owns the memory. If the elements may overlap each other, it
    /// is read-only.
    ///
    /// # Safety
    /// As for a writeable [`OperandViewMut::from_raw_parts`].
    #[inline(always)]
    pub unsafe fn view_mut_unchecked(&self) -> OperandViewMut<'_> {
        let header = &self.header;
        let distinct = header.flags.has(Flags::MUTABLE)
            || check_distinct(&header.layout, &header.dtype).is_ok();
        let mut view = header.clone();
        view.set_access(if distinct { Flags::READ_WRITE } else { 0 });
        OperandViewMut::new(view)
    }

    #[inline(never)]
    fn replace_with(&mut self, source: &Self) {
        *self = source.clone();
    }

    /// The number of operands that own the memory, this one included.
    #[inline]
    pub fn ref_count(&self) -> usize {
        self.buffer.arc().map_or(1, |arc| Arc::strong_count(&arc))
    }

    /// The operand for writing, if it is writeable and the only owner of its memory.
    pub fn get_mut(&mut self) -> Option<&mut Operand> {
        let is_unique = self.buffer.arc().is_none_or(|mut arc| Arc::get_mut(&mut arc).is_some());
        (is_unique && self.flags().writeable()).then(|| Operand::new_mut(&mut self.header))
    }

    /// The owned operand, without a copy, if this is the only owner. Otherwise it gives itself back.
    #[allow(clippy::result_large_err)]
    pub fn try_unwrap(self) -> Result<OwnedOperand, Self> {
        let Self { header, buffer } = self;
        match buffer.try_unwrap() {
            Ok(buffer) => Ok(OwnedOperand { header, buffer }),
            Err(buffer) => Err(Self { header, buffer }),
        }
    }
}

impl Clone for SharedOperand {
    #[inline(always)]
    fn clone(&self) -> Self {
        let arc = self.buffer.share();
        Self { header: self.header.clone(), buffer: SharedBuffer::from_arc(arc) }
    }

    /// If the two already share their memory, this leaves its count alone.
    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        let ours = *self.buffer.shared.get_mut();
        if ours.is_null() || ours != source.buffer.shared.load(Ordering::Acquire) {
            return self.replace_with(source);
        }
        self.header = source.header.clone();
    }
}

/// It neither copies nor allocates.
impl From<OwnedOperand> for SharedOperand {
    #[inline(always)]
    fn from(OwnedOperand { header, buffer }: OwnedOperand) -> Self {
        let (inline, shared) = (MaybeUninit::new(buffer), AtomicPtr::default());
        Self { header, buffer: SharedBuffer { inline, shared } }
    }
}

/// An `Arc<Buffer>` that is allocated by the first clone.
struct SharedBuffer {
    /// The buffer, as long as `shared` is null.
    inline: MaybeUninit<Buffer>,
    /// Null, or one count of an `Arc`. Once set, it never changes.
    shared: AtomicPtr<Buffer>,
}

impl SharedBuffer {
    /// The `Arc` whose count this holds, if there is one yet.
    #[inline(always)]
    fn arc(&self) -> Option<ManuallyDrop<Arc<Buffer>>> {
        let shared = self.shared.load(Ordering::Acquire);
        // SAFETY: the pointer came from `Arc::into_raw`, and `ManuallyDrop` leaves its count alone.
        (!shared.is_null()).then(|| ManuallyDrop::new(unsafe { Arc::from_raw(shared) }))
    }

    #[inline(always)]
    fn from_arc(arc: Arc<Buffer>) -> Self {
        Self { inline: MaybeUninit::uninit(), shared: Arc::into_raw(arc).cast_mut().into() }
    }

    /// One more count of the buffer.
    #[inline(always)]
    fn share(&self) -> Arc<Buffer> {
        Arc::clone(&self.arc().unwrap_or_else(|| self.move_to_arc()))
    }

    #[cold]
    fn move_to_arc(&self) -> ManuallyDrop<Arc<Buffer>> {
        // SAFETY: nobody writes `inline`. The copy is `MaybeUninit`, so it owns nothing by itself.
        let copy = Arc::into_raw(Arc::new(unsafe { core::ptr::read(&self.inline) }));
        let (null, ours) = (core::ptr::null_mut(), copy.cast_mut().cast());
        if self.shared.compare_exchange(null, ours, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread won, so nobody else has seen this `Arc`.
            drop(unsafe { Arc::from_raw(copy) });
        }
        self.arc().expect("one of the threads has set the pointer")
    }

    fn try_unwrap(self) -> Result<Buffer, Self> {
        let this = ManuallyDrop::new(self);
        match this.arc() {
            Some(arc) => Arc::try_unwrap(ManuallyDrop::into_inner(arc)).map_err(Self::from_arc),
            // SAFETY: `inline` holds the buffer, and `this` is not dropped.
            None => Ok(unsafe { this.inline.assume_init_read() }),
        }
    }
}

impl Drop for SharedBuffer {
    #[inline]
    fn drop(&mut self) {
        match self.arc() {
            Some(arc) => drop(ManuallyDrop::into_inner(arc)),
            // SAFETY: `inline` holds the buffer, which is not used again.
            None => unsafe { self.inline.assume_init_drop() },
        }
    }
}
