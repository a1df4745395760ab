//! Rust types as dtypes.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use crate::descriptor::no_encoding;
use crate::{
    DType, Descriptor, FloatInfo, IntInfo, Item, ItemMut, Kind, Number, Result, Storage, StorageOf,
    err,
};

/// A Rust type that arrays can hold. Implementing this makes a new dtype.
///
/// ```
/// use std::fmt;
/// use strida_dtype::{DType, Element, Scalar, StorageOf};
///
/// #[derive(Clone, Default)]
/// struct Label(String);
///
/// impl Element for Label {
///     const NAME: &'static str = "label";
///     const STORAGE: StorageOf<Self> = StorageOf::owning();
///     fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result { write!(out, "<{}>", self.0) }
/// }
///
/// assert_eq!(DType::of::<Label>().to_string(), "label");
/// assert_eq!(Scalar::new(Label("a".into())).to_string(), "<a>");
/// ```
#[diagnostic::on_unimplemented(
    message = "arrays cannot hold `{Self}`",
    label = "not an element type",
    note = "elements are bools, integers of up to 64 bits, floats, complex numbers, and types that implement `Element`",
    note = "for strings, use `Array::from_strs` and `to_strings`"
)]
pub trait Element: Clone + Send + Sync + 'static {
    /// The name of the dtype.
    const NAME: &'static str;

    /// Whether values are [plain bytes](StorageOf::plain) or [own resources](StorageOf::owning).
    const STORAGE: StorageOf<Self>;

    /// The kind. A weak number of this kind or a lower one takes on this dtype, through
    /// [`from_number`](Self::from_number).
    const KIND: Kind = Kind::Other;

    /// NumPy's type string without its byte-order mark, if NumPy has this very type.
    const TYPE_CODE: Option<&'static str> = None;

    /// What [`finfo`](crate::finfo) gives, if this is a real or complex float.
    const FLOAT_INFO: Option<FloatInfo> = None;

    /// What [`iinfo`](crate::iinfo) gives, if this is an integer.
    const INT_INFO: Option<IntInfo> = None;

    /// The number of characters that suffices for any value's text. A cast to a string of no
    /// stated length gives this length.
    const TEXT_WIDTH: Option<usize> = None;

    /// Writes the value as text.
    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result;

    /// Writes the value with so many `decimals`, for `{:.3}` and a fixed precision. By default that is
    /// [`format`](Self::format).
    fn format_rounded(&self, _decimals: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        self.format(out)
    }

    /// Reads a value from text.
    fn parse(text: &str) -> Result<Self> {
        Err(err!(DType, "cannot read {text:?} as {}: that dtype has no text form", Self::NAME))
    }

    /// The order for sorting, or `None` if the type has none. It must be total, with missing
    /// values last.
    fn compare(&self, _other: &Self) -> Option<Ordering> {
        None
    }

    /// Bytes that are ordered as the values are. See [`Descriptor::order_key`]. Only a type that
    /// owns resources is asked.
    fn order_key(&self) -> Option<&[u8]> {
        None
    }

    /// Appends the bytes that stand for the value in a file. See [`Descriptor::encode`].
    fn encode(&self, _out: &mut Vec<u8>) -> Result<()> {
        Err(no_encoding(Self::NAME))
    }

    /// The value that [`encode`](Self::encode) gave these bytes for.
    fn decode(_bytes: &[u8]) -> Result<Self> {
        Err(no_encoding(Self::NAME))
    }

    /// Whether this is a missing value, such as NaN.
    fn is_missing(&self) -> bool {
        false
    }

    /// The value as a plain number, if it is one.
    fn to_number(&self) -> Option<Number> {
        None
    }

    /// Converts a plain number, and fails if it does not fit.
    fn from_number(number: Number) -> Result<Self> {
        Err(err!(DType, "cannot store the number {number} as {}", Self::NAME))
    }

    /// The dtype. Override this to map the type to a member of a [`Descriptor`] family, whose
    /// storage must then be that of this type.
    fn dtype() -> DType {
        dtype_of::<Self>()
    }
}

/// The dtype that [`Element::dtype`] gives by default.
pub(crate) fn dtype_of<T: Element>() -> DType {
    DType::new(Described::<T>(PhantomData))
}

/// Reads a copy of the element at `from`, for loops over raw memory that have checked the dtype.
///
/// Unlike a read of the pointer, it turns any non-zero byte into a valid `bool`, clones an element
/// that owns resources, and takes a plain one from any address.
///
/// ```
/// # use strida_dtype::read_element;
/// let byte = 7_u8;
/// // SAFETY: any byte is an element of the dtype bool.
/// assert!(unsafe { read_element::<bool>(&byte) });
/// ```
///
/// # Safety
/// `from` points to an element of a dtype that [holds](DType::holds) `T`, which is aligned if it
/// owns resources.
#[inline(always)]
pub unsafe fn read_element<T: Element>(from: *const u8) -> T {
    // SAFETY: the caller's promise. A bool is stored as any byte, so it is normalised first; other
    // plain types are `Pod`, and only a plain element can be misaligned.
    unsafe {
        if TypeId::of::<T>() == TypeId::of::<bool>() {
            core::mem::transmute_copy(&(from.read() != 0))
        } else if const { T::STORAGE.is_plain() } || !from.cast::<T>().is_aligned() {
            from.cast::<T>().read_unaligned()
        } else {
            (*from.cast::<T>()).clone()
        }
    }
}

/// Stores `value` at `to`, and drops the element that was there. A plain element may be
/// uninitialised or misaligned.
///
/// ```
/// # use strida_dtype::assign_element;
/// let mut bytes = [0_u8; 3];
/// // SAFETY: the last two bytes have room for a `u16`, which is plain.
/// unsafe { assign_element(bytes.as_mut_ptr().add(1), u16::MAX) };
/// assert_eq!(bytes, [0, 255, 255]);
/// ```
///
/// # Safety
/// As for [`read_element`], and `to` is writable.
#[inline(always)]
pub unsafe fn assign_element<T: Element>(to: *mut u8, value: T) {
    // SAFETY: the caller's promise. A type with a destructor is never plain, so it is initialised.
    unsafe {
        if core::mem::needs_drop::<T>() {
            drop(to.cast::<T>().replace(value));
        } else {
            to.cast::<T>().write_unaligned(value);
        }
    }
}

/// The descriptor of an [`Element`].
struct Described<T>(PhantomData<fn() -> T>);

impl<T: Element> Descriptor for Described<T> {
    fn class_name() -> &'static str {
        T::NAME
    }

    fn kind() -> Kind {
        T::KIND
    }

    fn singleton() -> Option<Self> {
        Some(Self(PhantomData))
    }

    fn name(&self) -> String {
        T::NAME.to_owned()
    }

    fn storage(&self) -> Storage {
        T::STORAGE.into()
    }

    fn type_code(&self) -> Option<String> {
        T::TYPE_CODE.map(str::to_owned)
    }

    fn text_width(&self) -> Option<usize> {
        T::TEXT_WIDTH
    }

    fn float_info(&self) -> Option<FloatInfo> {
        T::FLOAT_INFO
    }

    fn int_info(&self) -> Option<IntInfo> {
        T::INT_INFO
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(item.with(|value: &T| value.format(out))??)
    }

    fn format_rounded(
        &self,
        item: Item<'_>,
        decimals: usize,
        out: &mut dyn fmt::Write,
    ) -> Result<()> {
        Ok(item.get::<T>()?.format_rounded(decimals, out)?)
    }

    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        out.set(T::parse(text)?)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        let order = a.with(|a: &T| b.with(|b| a.compare(b)))??;
        order.ok_or_else(|| err!(DType, "{} has no order", T::NAME))
    }

    fn order_key<'a>(&self, item: Item<'a>) -> Option<&'a [u8]> {
        item.get_ref::<T>()?.order_key()
    }

    fn encode(&self, item: Item<'_>, out: &mut Vec<u8>) -> Result<()> {
        item.with(|value: &T| value.encode(out))?
    }

    fn decode(&self, bytes: &[u8], mut out: ItemMut<'_>) -> Result<()> {
        out.set(T::decode(bytes)?)
    }

    fn is_missing(&self, item: Item<'_>) -> bool {
        item.with(T::is_missing).unwrap_or(false)
    }

    fn to_number(&self, item: Item<'_>) -> Option<Number> {
        item.with(T::to_number).ok()?
    }

    fn set_number(&self, number: Number, mut out: ItemMut<'_>) -> Result<()> {
        out.set(T::from_number(number)?)
    }
}

impl<T: Element> fmt::Debug for Described<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::NAME)
    }
}

impl<T> PartialEq for Described<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Hash for Described<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
