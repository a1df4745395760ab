//! What every operand consists of, with its flags worked out once.

use core::fmt;

use strida_dtype::{DType, Element, Result, ensure};
use strida_layout::{Dims, Layout, Order};

/// Facts about an operand's memory, as NumPy's `flags`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    const C: u8 = 1;
    const F: u8 = 2;
    const ALIGNED: u8 = 4;
    pub(crate) const WRITEABLE: u8 = 8;
    pub(crate) const OWNS_DATA: u8 = 16;
    /// The memory may be written, so the writeable flag may be set again after it was cleared.
    pub(crate) const MUTABLE: u8 = 32;
    /// The access of an operand that may be written.
    pub(crate) const READ_WRITE: u8 = Self::WRITEABLE | Self::MUTABLE;
    const ACCESS: u8 = Self::READ_WRITE | Self::OWNS_DATA;

    #[inline(always)]
    pub(crate) fn new(c_contiguous: bool, f_contiguous: bool, aligned: bool, access: u8) -> Self {
        let order = (u8::from(c_contiguous) * Self::C) | (u8::from(f_contiguous) * Self::F);
        Self(order | (u8::from(aligned) * Self::ALIGNED) | access)
    }

    #[inline]
    pub(crate) fn has(self, bits: u8) -> bool {
        self.0 & bits == bits
    }

    /// Whether the elements lie in row-major order with no gaps.
    #[inline]
    pub fn c_contiguous(self) -> bool {
        self.has(Self::C)
    }

    /// Whether the elements lie in column-major order with no gaps.
    #[inline]
    pub fn f_contiguous(self) -> bool {
        self.has(Self::F)
    }

    /// Whether every element has its dtype's alignment.
    #[inline]
    pub fn aligned(self) -> bool {
        self.has(Self::ALIGNED)
    }

    /// Whether the elements may be written through this operand.
    #[inline]
    pub fn writeable(self) -> bool {
        self.has(Self::WRITEABLE)
    }

    /// Whether this operand frees the memory, as opposed to borrowing or mapping it.
    #[inline]
    pub fn owns_data(self) -> bool {
        self.has(Self::OWNS_DATA)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flags")
            .field("c_contiguous", &self.c_contiguous())
            .field("f_contiguous", &self.f_contiguous())
            .field("aligned", &self.aligned())
            .field("writeable", &self.writeable())
            .field("owns_data", &self.owns_data())
            .finish()
    }
}

/// The address of the first element, and how to find and read the others.
pub(crate) struct Header {
    pub(crate) ptr: *mut u8,
    pub(crate) layout: Layout,
    pub(crate) dtype: DType,
    pub(crate) size: usize,
    pub(crate) flags: Flags,
}

impl Clone for Header {
    #[inline(always)]
    fn clone(&self) -> Self {
        let dtype = self.dtype.clone();
        Self { layout: self.layout.clone(), dtype, ..*self }
    }
}

// SAFETY: elements are `Send + Sync`, and the types around a header enforce invariants 3 and 4.
unsafe impl Send for Header {}
// SAFETY: as for `Send`.
unsafe impl Sync for Header {}

impl Header {
    #[inline]
    pub(crate) fn new(ptr: *mut u8, layout: Layout, dtype: DType, access: u8) -> Self {
        let (size, itemsize) = (layout.size(), dtype.itemsize());
        let c = layout.is_c_contiguous(itemsize);
        let f = if layout.ndim() <= 1 { c } else { layout.is_f_contiguous(itemsize) };
        let aligned = layout.is_aligned(ptr.addr(), dtype.alignment());
        Self { ptr, layout, dtype, size, flags: Flags::new(c, f, aligned, access) }
    }

    /// A header for aligned memory at `ptr` that is laid out just as `self` is.
    #[inline(always)]
    pub(crate) fn relocated(&self, ptr: *mut u8, dtype: DType, access: u8) -> Self {
        let flags = Flags(self.flags.0 & !Flags::ACCESS | Flags::ALIGNED | access);
        Self { ptr, layout: self.layout.clone(), dtype, size: self.size, flags }
    }

    /// A header for `layout` inside `len` bytes at `start`, with its first element at `offset`.
    pub(crate) fn within(
        (start, len): (*mut u8, usize),
        offset: usize,
        layout: Layout,
        dtype: DType,
        access: u8,
    ) -> Result<Self> {
        layout.check_bounds(dtype.itemsize(), offset, len)?;
        if !dtype.is_plain() {
            let size = dtype.itemsize();
            let whole = |bytes: usize| bytes.is_multiple_of(size);
            ensure!(
                whole(offset) && layout.strides().iter().all(|stride| whole(stride.unsigned_abs())),
                Value,
                "{dtype} owns resources, so offsets and strides must be multiples of its {size} bytes"
            );
        }
        if access & Flags::MUTABLE != 0 {
            check_distinct(&layout, &dtype)?;
        }
        let (layout, dtype) = expand_sub_array(layout, &dtype)?;
        Ok(Self::new(start.wrapping_add(offset), layout, dtype, access))
    }

    #[inline]
    pub(crate) fn access(&self) -> u8 {
        self.flags.0 & Flags::ACCESS
    }

    #[inline]
    pub(crate) fn with_access(mut self, access: u8) -> Self {
        self.set_access(access);
        self
    }

    #[inline]
    pub(crate) fn set_access(&mut self, access: u8) {
        self.flags.0 = self.flags.0 & !Flags::ACCESS | access;
    }
}

/// Turns the axes of a sub-array dtype into axes of the layout, as NumPy does.
pub(crate) fn expand_sub_array(layout: Layout, dtype: &DType) -> Result<(Layout, DType)> {
    let Some((base, block)) = dtype.sub_array() else {
        return Ok((layout, dtype.clone()));
    };
    let inner = Layout::contiguous(block, base.itemsize(), Order::C)?;
    if layout.ndim() == 0 {
        return expand_sub_array(inner, base);
    }
    let (mut shape, mut strides) =
        (Dims::from_slice(layout.shape()), Dims::from_slice(layout.strides()));
    shape.extend_from_slice(block);
    strides.extend_from_slice(inner.strides());
    expand_sub_array(Layout::new(&shape, &strides)?, base)
}

/// Fails if writing one element could change another (invariant 4).
pub(crate) fn check_distinct(layout: &Layout, dtype: &DType) -> Result<()> {
    let overlaps = layout.may_self_overlap(dtype.itemsize().max(usize::from(!dtype.is_plain())));
    ensure!(
        !overlaps,
        ReadOnly,
        "elements may overlap in {layout}, so such a view cannot be writeable"
    );
    Ok(())
}

/// The dtype of `T`, checked to be stored as a `T` (invariant 7).
///
/// ```
/// assert_eq!(strida_memory::dtype_of::<u16>()?.itemsize(), 2);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[inline]
pub fn dtype_of<T: Element>() -> Result<DType> {
    let dtype = T::dtype();
    ensure!(
        dtype.is_native() && dtype.storage().is_type::<T>() && dtype.sub_array().is_none(),
        DType,
        "{} names the dtype {dtype}, which is not stored as that type",
        core::any::type_name::<T>()
    );
    Ok(dtype)
}
