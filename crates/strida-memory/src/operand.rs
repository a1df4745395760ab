//! The borrowed form that every operand dereferences to.

use core::any::TypeId;
use core::fmt;

use strida_dtype::{DType, Element, Item, ItemMut, Result, ensure};
use strida_layout::{Layout, Region};

use crate::header::{Flags, Header};
use crate::{OperandView, OperandViewMut};

/// A strided array of some dtype, behind a reference.
///
/// It is unsized, like `str`: were it not, `mem::swap` could move a view into an owner.
///
/// ```compile_fail,E0277
/// # use strida_memory::Operand;
/// fn exchange(a: &mut Operand, b: &mut Operand) {
///     std::mem::swap(a, b);
/// }
/// ```
#[repr(C)]
pub struct Operand {
    header: Header,
    // With the header in the sized part, the compiler may move reads of it out of loops.
    _unsized: [()],
}

impl Operand {
    #[inline]
    pub(crate) fn new(header: &Header) -> &Self {
        let whole = core::ptr::slice_from_raw_parts(core::ptr::from_ref(header).cast::<()>(), 0);
        // SAFETY: an `Operand` is a header, and no bytes after it.
        unsafe { &*(whole as *const Self) }
    }

    #[inline]
    pub(crate) fn new_mut(header: &mut Header) -> &mut Self {
        let whole =
            core::ptr::slice_from_raw_parts_mut(core::ptr::from_mut(header).cast::<()>(), 0);
        // SAFETY: an `Operand` is a header, and no bytes after it.
        unsafe { &mut *(whole as *mut Self) }
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    /// The shape and strides.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.header().layout
    }

    /// The dtype.
    #[inline]
    pub fn dtype(&self) -> &DType {
        &self.header().dtype
    }

    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.layout().shape()
    }

    /// The step along each axis, in bytes.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        self.layout().strides()
    }

    /// The number of axes.
    #[inline]
    pub fn ndim(&self) -> usize {
        self.layout().ndim()
    }

    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        self.header().size
    }

    /// The size of one element, in bytes.
    #[inline]
    pub fn itemsize(&self) -> usize {
        self.dtype().itemsize()
    }

    /// The flags.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.header().flags
    }

    /// The address of the first element.
    #[inline]
    pub fn as_ptr(&self) -> *const u8 {
        self.header().ptr
    }

    /// The address of the first element, if the operand is writeable.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> Result<*mut u8> {
        self.check_writeable()?;
        Ok(self.header().ptr)
    }

    /// Fails unless the operand is writeable.
    #[inline]
    pub fn check_writeable(&self) -> Result<()> {
        ensure!(
            self.flags().writeable(),
            ReadOnly,
            "the array is read-only; write to a copy of it"
        );
        Ok(())
    }

    /// Sets or clears the writeable flag. It cannot be set on memory that may not be written.
    pub fn set_writeable(&mut self, writeable: bool) -> Result<()> {
        let header = &mut self.header;
        ensure!(
            !writeable || header.flags.has(Flags::MUTABLE),
            ReadOnly,
            "this array's memory cannot be written"
        );
        header.set_access(
            header.access() & !Flags::WRITEABLE | if writeable { Flags::WRITEABLE } else { 0 },
        );
        Ok(())
    }

    /// The bytes that the elements occupy, for the overlap tests of `strida_layout`.
    #[inline]
    pub fn region(&self) -> Region<'_> {
        Region::new(self.as_ptr().addr(), self.layout(), self.itemsize())
    }

    /// Whether the address ranges of the two intersect.
    #[inline]
    pub fn may_overlap(&self, other: &Operand) -> bool {
        let (a, b) = (self.addresses(), other.addresses());
        a.start.max(b.start) < a.end.min(b.end)
    }

    /// The addresses from the lowest byte to the highest. They exist, so nothing overflows.
    #[inline(always)]
    fn addresses(&self) -> core::ops::Range<usize> {
        let (first, bytes) = (self.as_ptr().addr(), self.size().saturating_mul(self.itemsize()));
        if self.flags().c_contiguous() || bytes == 0 {
            return first..first + bytes;
        }
        let (mut start, mut end) = (first, first + self.itemsize());
        for (&len, &stride) in self.shape().iter().zip(self.strides()) {
            let reach = (len as isize - 1) * stride;
            (start, end) =
                (start.wrapping_add_signed(reach.min(0)), end.wrapping_add_signed(reach.max(0)));
        }
        start..end
    }

    /// A read-only view of the whole.
    #[inline]
    pub fn view(&self) -> OperandView<'_> {
        OperandView::new(self.header().clone().with_access(0))
    }

    /// A view of the whole that is writeable if this operand is.
    #[inline]
    pub fn view_mut(&mut self) -> OperandViewMut<'_> {
        let access = if self.flags().writeable() { Flags::READ_WRITE } else { 0 };
        OperandViewMut::new(self.header().clone().with_access(access))
    }

    /// The element at `index`.
    #[inline]
    pub fn item(&self, index: &[usize]) -> Result<Item<'_>> {
        let offset = self.layout().offset_of(index)?;
        // SAFETY: the index is in bounds (invariants 1 to 3).
        Ok(unsafe { Item::from_raw(self.as_ptr().offset(offset), self.dtype()) })
    }

    /// The element at `index`, for writing.
    #[inline]
    pub fn item_mut(&mut self, index: &[usize]) -> Result<ItemMut<'_>> {
        let (first, offset) = (self.as_mut_ptr()?, self.layout().offset_of(index)?);
        // SAFETY: the index is in bounds and the operand writeable (invariants 1, 2 and 4).
        Ok(unsafe { ItemMut::from_raw(first.offset(offset), self.dtype()) })
    }

    /// The elements in C order, if they are of type `T`, C-contiguous and aligned.
    #[inline]
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        let first = self.first_of_slice::<T>()?;
        // SAFETY: `first_of_slice` checked type, density, alignment and bools (invariants 1 to 3).
        Ok(unsafe { core::slice::from_raw_parts(first, self.size()) })
    }

    /// As [`as_slice`](Self::as_slice), for writing.
    #[inline]
    pub fn as_slice_mut<T: Element>(&mut self) -> Result<&mut [T]> {
        self.check_writeable()?;
        let first = self.first_of_slice::<T>()?;
        // SAFETY: as in `as_slice`, and the operand is writeable (invariant 4).
        Ok(unsafe { core::slice::from_raw_parts_mut(first, self.size()) })
    }

    /// The bytes of a plain operand that is contiguous in C or Fortran order.
    pub fn as_bytes(&self) -> Result<&[u8]> {
        let len = self.len_of_bytes()?;
        // SAFETY: `len_of_bytes` checked that these are exactly the elements (invariants 1 to 3).
        Ok(if len == 0 { &[] } else { unsafe { core::slice::from_raw_parts(self.as_ptr(), len) } })
    }

    /// As [`as_bytes`](Self::as_bytes), for writing.
    pub fn as_bytes_mut(&mut self) -> Result<&mut [u8]> {
        let (first, len) = (self.as_mut_ptr()?, self.len_of_bytes()?);
        // SAFETY: as in `as_bytes`; it is writeable, and any bytes are valid (invariants 4 and 5).
        Ok(if len == 0 { &mut [] } else { unsafe { core::slice::from_raw_parts_mut(first, len) } })
    }

    fn len_of_bytes(&self) -> Result<usize> {
        ensure!(
            self.dtype().is_plain(),
            DType,
            "{} owns resources, so it has no bytes to show",
            self.dtype()
        );
        let dense = self.flags().c_contiguous() || self.flags().f_contiguous();
        ensure!(dense, Value, "the array is not contiguous ({}); copy it first", self.layout());
        Ok(self.size() * self.itemsize())
    }

    #[inline]
    fn first_of_slice<T: Element>(&self) -> Result<*mut T> {
        self.dtype().check_holds::<T>()?;
        if self.size() == 0 {
            return Ok(core::ptr::dangling_mut());
        }
        let first = self.header().ptr.cast::<T>();
        let dense = self.flags().c_contiguous();
        ensure!(dense, Value, "the array is not C-contiguous ({}); copy it first", self.layout());
        ensure!(
            first.is_aligned(),
            Value,
            "the array is not aligned for {}; copy it first",
            self.dtype()
        );
        if TypeId::of::<T>() == TypeId::of::<bool>() {
            let clean = self.as_bytes()?.iter().fold(0, |bits, byte| bits | byte) <= 1;
            ensure!(
                clean,
                Value,
                "the array has bools stored as bytes other than 0 and 1; read it with to_vec"
            );
        }
        Ok(first)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operand({}, {})", self.dtype(), self.layout())
    }
}

/// Makes a type with a `header` field dereference to [`Operand`].
macro_rules! deref_to_operand {
    ($ty:ty $(, $mutable:ident)?) => {
        impl core::ops::Deref for $ty {
            type Target = $crate::Operand;

            #[inline]
            fn deref(&self) -> &$crate::Operand {
                $crate::Operand::new(&self.header)
            }
        }

        $(impl core::ops::$mutable for $ty {
            #[inline]
            fn deref_mut(&mut self) -> &mut $crate::Operand {
                $crate::Operand::new_mut(&mut self.header)
            }
        })?

        impl core::fmt::Debug for $ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}
pub(crate) use deref_to_operand;
