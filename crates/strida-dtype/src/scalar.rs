//! Single values that keep their dtype.

use alloc::alloc::{self as heap, Layout};
use core::fmt;
use core::ptr::NonNull;

use crate::{DType, Element, Item, ItemMut, Number, Result, err};

/// One value with its dtype, as NumPy's array scalars.
///
/// In arithmetic it is strong, like a 0-d array, whereas a bare Rust number is [weak](Number).
///
/// ```
/// use strida_dtype::{DType, Scalar};
///
/// let half = Scalar::new(0.5_f32);
/// assert_eq!(half.dtype(), &DType::of::<f32>());
/// assert_eq!(half.item::<f32>()?, 0.5);
/// assert!(Scalar::from_number(300, DType::of::<u8>()).is_err());
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub struct Scalar {
    dtype: DType,
    /// Set unless the element is plain and fits `inline`.
    heap: Option<NonNull<u8>>,
    inline: [u64; 2],
}

// SAFETY: a scalar owns its element, and `StorageOf` admits only `Send + Sync` types.
unsafe impl Send for Scalar {}
// SAFETY: as for `Send`.
unsafe impl Sync for Scalar {}

impl Scalar {
    /// Wraps a Rust value.
    ///
    /// # Panics
    /// If `T` overrides [`Element::dtype`] with a dtype that is not stored as a `T`.
    #[inline]
    pub fn new<T: Element>(value: T) -> Self {
        Self::with_dtype(value, T::dtype()).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Wraps a Rust value as an element of `dtype`, which must be stored as a `T`.
    #[inline]
    pub fn with_dtype<T: Element>(value: T, dtype: DType) -> Result<Self> {
        let mut scalar = Self::zeroed(dtype)?;
        scalar.as_item_mut().set(value)?;
        Ok(scalar)
    }

    /// The element of all zero bytes or, for a dtype that owns resources, the default one.
    #[inline]
    pub fn zeroed(dtype: DType) -> Result<Self> {
        let fits =
            dtype.itemsize() <= size_of::<[u64; 2]>() && dtype.alignment() <= align_of::<u64>();
        let heap = if fits && dtype.is_plain() { None } else { Some(Self::allocate(&dtype)?) };
        Ok(Self { dtype, heap, inline: [0; 2] })
    }

    fn allocate(dtype: &DType) -> Result<NonNull<u8>> {
        // SAFETY: `heap_layout` is never of size zero.
        let ptr = NonNull::new(unsafe { heap::alloc(heap_layout(dtype)) })
            .ok_or_else(|| err!(OutOfMemory, "cannot allocate one element of {dtype}"))?;
        let freeing = Freeing(ptr, dtype);
        // SAFETY: the allocation is aligned and has room for one element.
        unsafe { dtype.storage().init(ptr.as_ptr()) };
        core::mem::forget(freeing);
        Ok(ptr)
    }

    /// Converts a plain number, and fails if it does not fit.
    #[inline]
    pub fn from_number(number: impl Into<Number>, dtype: DType) -> Result<Self> {
        let mut scalar = Self::zeroed(dtype)?;
        scalar.as_item_mut().set_number(number.into())?;
        Ok(scalar)
    }

    /// Reads a value of `dtype` from text.
    pub fn parse(text: &str, dtype: DType) -> Result<Self> {
        let mut scalar = Self::zeroed(dtype)?;
        scalar.as_item_mut().parse(text)?;
        Ok(scalar)
    }

    /// The dtype.
    #[inline]
    pub fn dtype(&self) -> &DType {
        &self.dtype
    }

    /// The value, if the dtype is stored as a `T`.
    #[inline]
    pub fn item<T: Element>(&self) -> Result<T> {
        self.as_item().get()
    }

    /// The value as a plain number, if it is one.
    pub fn to_number(&self) -> Option<Number> {
        self.as_item().to_number()
    }

    /// Borrows the element, which is aligned.
    #[inline]
    pub fn as_item(&self) -> Item<'_> {
        let ptr = self.heap.map_or(self.inline.as_ptr().cast(), |heap| heap.as_ptr().cast_const());
        // SAFETY: `zeroed` initialised the element, and `self` is borrowed.
        unsafe { Item::from_raw(ptr, &self.dtype) }
    }

    /// Borrows the element for writing.
    #[inline]
    pub fn as_item_mut(&mut self) -> ItemMut<'_> {
        let ptr = self.heap.map_or(self.inline.as_mut_ptr().cast(), NonNull::as_ptr);
        // SAFETY: `zeroed` initialised the element, and `self` is borrowed mutably.
        unsafe { ItemMut::from_raw(ptr, &self.dtype) }
    }
}

fn heap_layout(dtype: &DType) -> Layout {
    Layout::from_size_align(dtype.itemsize().max(1), dtype.alignment())
        .expect("storage has a valid layout")
}

/// Frees the block of a scalar, even if making or dropping its element panics.
struct Freeing<'a>(NonNull<u8>, &'a DType);

impl Drop for Freeing<'_> {
    fn drop(&mut self) {
        // SAFETY: `allocate` made this block, with this layout.
        unsafe { heap::dealloc(self.0.as_ptr(), heap_layout(self.1)) };
    }
}

impl Drop for Scalar {
    #[inline]
    fn drop(&mut self) {
        if let Some(heap) = self.heap {
            let _freeing = Freeing(heap, &self.dtype);
            // SAFETY: `allocate` put one element there (invariant 6).
            unsafe { self.dtype.storage().drop_elements(heap.as_ptr(), 1) };
        }
    }
}

impl Clone for Scalar {
    fn clone(&self) -> Self {
        self.as_item().to_scalar().unwrap_or_else(|error| panic!("{error}"))
    }
}

/// Scalars are equal if they have the same dtype and sort as equal; a missing value equals
/// nothing. A plain dtype with no order compares by its bytes.
impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.as_item(), other.as_item());
        let same_bytes = |_| a.bytes().is_some() && a.bytes() == b.bytes();
        self.dtype == other.dtype
            && !a.is_missing()
            && a.compare(b).map_or_else(same_bytes, |o| o.is_eq())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_item(), f)
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_item(), f)
    }
}
