//! Borrowed single elements of any dtype.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

use crate::{DType, Element, Number, Result, Scalar, assign_element, ensure, err, read_element};

/// One element, borrowed. It may be misaligned or byte-swapped; its methods see to that.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    ptr: *const u8,
    dtype: &'a DType,
}

impl<'a> Item<'a> {
    /// Borrows the element at `ptr`.
    ///
    /// # Safety
    /// `ptr` points to an initialised element of `dtype`, aligned if it owns resources, that
    /// nothing writes to while the item is in use.
    #[inline]
    pub unsafe fn from_raw(ptr: *const u8, dtype: &'a DType) -> Self {
        Self { ptr, dtype }
    }

    /// Sees `bytes` as one element of a plain `dtype`.
    pub fn from_bytes(bytes: &'a [u8], dtype: &'a DType) -> Result<Self> {
        check_bytes(bytes, dtype)?;
        Ok(Self { ptr: bytes.as_ptr(), dtype })
    }

    /// The address.
    #[inline]
    pub fn as_ptr(self) -> *const u8 {
        self.ptr
    }

    /// The dtype.
    #[inline]
    pub fn dtype(self) -> &'a DType {
        self.dtype
    }

    /// The value, if the dtype is stored as a `T` in either byte order, or
    /// [converts to](DType::converts_to) it.
    #[inline]
    pub fn get<T: Element>(self) -> Result<T> {
        if self.dtype.converts_to::<T>()
            && let Some(number) = self.to_number()
        {
            return T::from_number(number);
        }
        check_type::<T>(self.dtype)?;
        // SAFETY: the dtype is stored as `T`; a swapped one is `Pod`, so any bytes are a `T`.
        let mut value = unsafe { read_element::<T>(self.ptr) };
        if self.dtype.is_swapped() {
            // SAFETY: as above, `T` is `Pod`.
            unsafe { swap_units((&raw mut value).cast(), self.dtype) };
        }
        Ok(value)
    }

    /// The value where it lies, if the dtype is stored as a `T` that owns resources. Unlike
    /// [`get`](Self::get), it clones nothing.
    #[inline]
    pub fn get_ref<T: Element>(self) -> Option<&'a T> {
        let is_owned_t = const { !T::STORAGE.is_plain() }
            && !self.dtype.is_plain()
            && self.dtype.storage().is_type::<T>();
        // SAFETY: the element is a `T`. It owns resources, so it is aligned for that type.
        is_owned_t.then(|| unsafe { &*self.ptr.cast::<T>() })
    }

    /// Lends the value to `read`, cloning nothing that owns resources.
    #[inline]
    pub(crate) fn with<T: Element, R>(self, read: impl FnOnce(&T) -> R) -> Result<R> {
        match self.get_ref() {
            Some(value) => Ok(read(value)),
            None => Ok(read(&self.get()?)),
        }
    }

    /// The bytes as they are stored, unless the dtype owns resources.
    #[inline]
    pub fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: a plain element is `itemsize` initialised bytes.
        self.dtype
            .is_plain()
            .then(|| unsafe { core::slice::from_raw_parts(self.ptr, self.dtype.itemsize()) })
    }

    /// The field at `index` of a record, or the element at `index` of a sub-array, in C order.
    pub fn part(self, index: usize) -> Option<Item<'a>> {
        let (dtype, offset) = part_of(self.dtype, index)?;
        Some(Item { ptr: self.ptr.wrapping_add(offset), dtype })
    }

    /// The part that has `dtype` and starts `offset` bytes in, however deeply it is nested. It is
    /// an error unless the storage [allows that view](crate::Storage::can_view_as).
    pub fn part_at(self, dtype: &'a DType, offset: usize) -> Result<Item<'a>> {
        check_part(self.dtype, dtype, offset)?;
        Ok(Item { ptr: self.ptr.wrapping_add(offset), dtype })
    }

    /// The value as a plain number, if it is one.
    pub fn to_number(self) -> Option<Number> {
        self.dtype.behaviour().to_number(self)
    }

    /// Whether this is a missing value, such as NaN or NaT.
    pub fn is_missing(self) -> bool {
        self.dtype.behaviour().is_missing(self)
    }

    /// The order for sorting, against an element of the same dtype.
    pub fn compare(self, other: Item<'_>) -> Result<Ordering> {
        self.dtype.behaviour().compare(self, other)
    }

    /// Bytes that are [ordered as the elements are](crate::Descriptor::order_key), if the dtype has
    /// them and this is no missing value.
    #[inline]
    pub fn order_key(self) -> Option<&'a [u8]> {
        self.dtype.behaviour().order_key(self)
    }

    /// Appends the bytes that [stand for the element in a file](crate::Descriptor::encode), if it
    /// owns resources and has no parts.
    pub fn encode(self, out: &mut Vec<u8>) -> Result<()> {
        self.dtype.behaviour().encode(self, out)
    }

    /// Writes the element as text, and reports what `Display` cannot.
    pub fn format(self, out: &mut dyn fmt::Write) -> Result<()> {
        self.dtype.behaviour().format(self, out)
    }

    /// As [`format`](Self::format), with so many `decimals` if the dtype
    /// [can round](crate::Descriptor::format_rounded).
    pub fn format_rounded(self, decimals: usize, out: &mut dyn fmt::Write) -> Result<()> {
        self.dtype.behaviour().format_rounded(self, decimals, out)
    }

    /// A copy that owns its value.
    pub fn to_scalar(self) -> Result<Scalar> {
        let mut scalar = Scalar::zeroed(self.dtype.clone())?;
        scalar.as_item_mut().assign(self)?;
        Ok(scalar)
    }
}

impl fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        let written = match f.precision() {
            Some(decimals) => self.format_rounded(decimals, &mut text),
            None => self.format(&mut text),
        };
        match written {
            Ok(()) => f.pad_integral(true, "", &text),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({self})", self.dtype)
    }
}

/// One element, borrowed for writing.
pub struct ItemMut<'a> {
    ptr: *mut u8,
    dtype: &'a DType,
}

impl<'a> ItemMut<'a> {
    /// Borrows the element at `ptr`.
    ///
    /// # Safety
    /// As for [`Item::from_raw`]; also, nothing else reads the element while the item is in use.
    #[inline]
    pub unsafe fn from_raw(ptr: *mut u8, dtype: &'a DType) -> Self {
        Self { ptr, dtype }
    }

    /// Sees `bytes` as one element of a plain `dtype`.
    pub fn from_bytes(bytes: &'a mut [u8], dtype: &'a DType) -> Result<Self> {
        check_bytes(bytes, dtype)?;
        Ok(Self { ptr: bytes.as_mut_ptr(), dtype })
    }

    /// The dtype.
    #[inline]
    pub fn dtype(&self) -> &'a DType {
        self.dtype
    }

    /// The element, for reading.
    pub fn as_item(&self) -> Item<'_> {
        Item { ptr: self.ptr, dtype: self.dtype }
    }

    /// The address.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.ptr
    }

    /// A shorter borrow of the same element.
    pub fn reborrow(&mut self) -> ItemMut<'_> {
        ItemMut { ptr: self.ptr, dtype: self.dtype }
    }

    /// Stores `value`, if the dtype is stored as a `T` in either byte order.
    #[inline]
    pub fn set<T: Element>(&mut self, value: T) -> Result<()> {
        check_type::<T>(self.dtype)?;
        // SAFETY: the dtype is stored as `T`, and only plain dtypes are swapped.
        unsafe {
            assign_element(self.ptr, value);
            if self.dtype.is_swapped() {
                swap_units(self.ptr, self.dtype);
            }
        }
        Ok(())
    }

    /// Stores a copy of an element of the same dtype.
    #[inline]
    pub fn assign(&mut self, item: Item<'_>) -> Result<()> {
        ensure!(
            self.dtype == item.dtype,
            DType,
            "cannot store {} as {} without a cast",
            item.dtype,
            self.dtype
        );
        // SAFETY: equal dtypes have interchangeable storage, and both elements are initialised.
        unsafe {
            match self.dtype.storage() {
                // In a view of some fields, the padding holds the others.
                storage if storage.has_parts() && self.dtype.has_padding() => {
                    storage.assign_parts(item.ptr, self.ptr)
                }
                storage => storage.assign(item.ptr, self.ptr),
            }
        }
        Ok(())
    }

    /// The bytes as they are stored, unless the dtype owns resources.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        let len = self.dtype.itemsize();
        // SAFETY: a plain element is `len` initialised bytes, any values of which are valid.
        self.dtype.is_plain().then(|| unsafe { core::slice::from_raw_parts_mut(self.ptr, len) })
    }

    /// The field at `index` of a record, or the element at `index` of a sub-array, in C order.
    pub fn part_mut(&mut self, index: usize) -> Option<ItemMut<'_>> {
        let (dtype, offset) = part_of(self.dtype, index)?;
        Some(ItemMut { ptr: self.ptr.wrapping_add(offset), dtype })
    }

    /// The part that has `dtype` and starts `offset` bytes in, however deeply it is nested. It is
    /// an error unless the storage [allows that view](crate::Storage::can_view_as).
    pub fn into_part_at(self, dtype: &'a DType, offset: usize) -> Result<ItemMut<'a>> {
        check_part(self.dtype, dtype, offset)?;
        Ok(ItemMut { ptr: self.ptr.wrapping_add(offset), dtype })
    }

    /// Stores a plain number, and fails if it does not fit.
    pub fn set_number(&mut self, number: Number) -> Result<()> {
        self.dtype.behaviour().set_number(number, self.reborrow())
    }

    /// Stores the value that [`Item::encode`] gave `bytes` for.
    pub fn decode(&mut self, bytes: &[u8]) -> Result<()> {
        self.dtype.behaviour().decode(bytes, self.reborrow())
    }

    /// Stores the value that `text` spells.
    pub fn parse(&mut self, text: &str) -> Result<()> {
        self.dtype.behaviour().parse(text, self.reborrow())
    }
}

impl fmt::Debug for ItemMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_item().fmt(f)
    }
}

#[inline]
fn check_type<T: Element>(dtype: &DType) -> Result<()> {
    if dtype.is_stored_as::<T>() { Ok(()) } else { Err(wrong_type(dtype, T::dtype)) }
}

#[cold]
fn wrong_type(dtype: &DType, wanted: fn() -> DType) -> crate::Error {
    err!(DType, "the dtype is {dtype}, not {}; cast with astype first", wanted())
}

fn check_bytes(bytes: &[u8], dtype: &DType) -> Result<()> {
    ensure!(dtype.is_plain(), DType, "{dtype} owns resources, so it cannot be made of bytes");
    let (len, size) = (bytes.len(), dtype.itemsize());
    ensure!(len == size, Value, "an element of {dtype} takes {size} bytes, not {len}");
    Ok(())
}

fn check_part(whole: &DType, part: &DType, offset: usize) -> Result<()> {
    ensure!(
        whole.storage().can_view_as(part, offset),
        DType,
        "{whole} has no {part} at offset {offset}"
    );
    Ok(())
}

/// The dtype and offset of a part. `Storage` has checked its place.
fn part_of(dtype: &DType, index: usize) -> Option<(&DType, usize)> {
    if let Some((base, shape)) = dtype.sub_array() {
        let count = shape.iter().fold(1, |count: usize, &len| count.saturating_mul(len));
        return (index < count).then(|| (base, index * base.itemsize()));
    }
    dtype.fields()?.get(index).map(|field| (field.dtype(), field.offset()))
}

/// # Safety
/// `ptr` points to a writable element of the plain `dtype`.
unsafe fn swap_units(ptr: *mut u8, dtype: &DType) {
    // SAFETY: the caller's promise.
    let bytes = unsafe { core::slice::from_raw_parts_mut(ptr, dtype.itemsize()) };
    bytes.chunks_exact_mut(dtype.storage().swap_unit()).for_each(<[u8]>::reverse);
}
