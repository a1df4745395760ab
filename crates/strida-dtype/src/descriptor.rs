//! The trait behind every dtype.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use crate::{
    ByteOrder, DType, FloatInfo, IntInfo, Item, ItemMut, Kind, Number, Result, Storage, ensure, err,
};

/// A family of dtypes. The implementing type is the [`Class`](crate::Class), and each of its
/// values is one dtype: its fields are the parameters, such as a unit or a length.
///
/// It must also implement `PartialEq` and `Hash`. A type with no parameters is easier to write as
/// an [`Element`](crate::Element).
///
/// ```
/// use std::fmt;
/// use strida_dtype::{DType, Descriptor, Item, Result, Storage, StorageOf};
///
/// #[derive(Debug, PartialEq, Hash)]
/// struct Money(&'static str);
///
/// impl Descriptor for Money {
///     fn class_name() -> &'static str { "money" }
///     fn name(&self) -> String { format!("money[{}]", self.0) }
///     fn storage(&self) -> Storage { StorageOf::<i64>::plain().into() }
///     fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
///         Ok(write!(out, "{} {}", item.get::<i64>()?, self.0)?)
///     }
/// }
///
/// let (euro, yen) = (DType::new(Money("EUR")), DType::new(Money("JPY")));
/// assert_ne!(euro, yen);
/// assert_eq!(euro.class(), yen.class());
/// ```
pub trait Descriptor: Any + fmt::Debug + Send + Sync + Parameters {
    /// The name of the whole family.
    fn class_name() -> &'static str
    where
        Self: Sized;

    /// The kind of the whole family. A weak number of this kind or a lower one takes on the dtype.
    fn kind() -> Kind
    where
        Self: Sized,
    {
        Kind::Other
    }

    /// The family's only member, if it has no parameters.
    fn singleton() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// The member of this family that holds values of both `a` and `b`.
    ///
    /// Either may be of another class, if a registered promotion leads here. By default the two
    /// must be the same but for byte order.
    fn common(a: &DType, b: &DType) -> Result<DType>
    where
        Self: Sized,
    {
        ensure!(a.native() == b.native(), DType, "{a} and {b} have no common dtype");
        Ok(a.native())
    }

    /// The name of this dtype, such as `datetime64[s]`.
    fn name(&self) -> String;

    /// How an element sits in memory. It is asked once, when the [`DType`] is made.
    fn storage(&self) -> Storage;

    /// NumPy's type string without its byte-order mark, such as `M8[s]`, if NumPy has this dtype.
    fn type_code(&self) -> Option<String> {
        None
    }

    /// Writes the dtype as NumPy's `str` would, where that is not its name or type string.
    fn spelling(&self, _dtype: &DType) -> Option<String> {
        None
    }

    /// Writes an element as text.
    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()>;

    /// Writes an element with so many `decimals`, for `{:.3}` and a fixed precision. By default that
    /// is [`format`](Self::format).
    fn format_rounded(
        &self,
        item: Item<'_>,
        _decimals: usize,
        out: &mut dyn fmt::Write,
    ) -> Result<()> {
        self.format(item, out)
    }

    /// Reads an element from text.
    fn parse(&self, text: &str, _out: ItemMut<'_>) -> Result<()> {
        Err(err!(DType, "cannot read {text:?} as {}: that dtype has no text form", self.name()))
    }

    /// The number of characters that suffices for any element's text. A cast to a string of no
    /// stated length gives this length.
    fn text_width(&self) -> Option<usize> {
        None
    }

    /// The order for sorting. It must be total, with missing values last.
    fn compare(&self, _a: Item<'_>, _b: Item<'_>) -> Result<Ordering> {
        Err(err!(DType, "{} has no order", self.name()))
    }

    /// Bytes that are ordered as the elements are, if they are at hand: those of a string, say.
    /// Sorting, `unique` and `isin` are then several times as fast. A missing value has none.
    fn order_key<'a>(&self, _item: Item<'a>) -> Option<&'a [u8]> {
        None
    }

    /// Appends the bytes that stand for an element in a file. Only a dtype that owns resources is
    /// asked, and without this it cannot be saved. The bytes should mean the same on any machine.
    fn encode(&self, _item: Item<'_>, _out: &mut Vec<u8>) -> Result<()> {
        Err(no_encoding(&self.name()))
    }

    /// Stores the element that [`encode`](Self::encode) gave these bytes for. They come from a file,
    /// so they may be anything.
    fn decode(&self, _bytes: &[u8], _out: ItemMut<'_>) -> Result<()> {
        Err(no_encoding(&self.name()))
    }

    /// Whether an element is a missing value, such as NaN or NaT.
    fn is_missing(&self, _item: Item<'_>) -> bool {
        false
    }

    /// Whether a missing value acts as NaN does: it is the minimum and the maximum of anything that
    /// has one, and it is unequal to everything. If not, it is merely last in the order, and no
    /// comparison with it holds, as in NumPy's variable-width strings.
    fn missing_acts_as_nan(&self) -> bool {
        true
    }

    /// An element as a plain number, if it is one.
    fn to_number(&self, _item: Item<'_>) -> Option<Number> {
        None
    }

    /// Stores a plain number, and fails if it does not fit.
    fn set_number(&self, number: Number, _out: ItemMut<'_>) -> Result<()> {
        Err(err!(DType, "cannot store the number {number} as {}", self.name()))
    }

    /// The limits, if this is a real or complex float.
    fn float_info(&self) -> Option<FloatInfo> {
        None
    }

    /// The range, if this is an integer.
    fn int_info(&self) -> Option<IntInfo> {
        None
    }

    /// If this dtype leaves a parameter open (a string of no stated length), the dtype that a cast
    /// from `source` should give.
    fn complete_for(&self, _source: &DType) -> Option<DType> {
        None
    }

    /// As [`complete_for`](Self::complete_for), where it takes the values to tell: the dtype that
    /// `item` needs. A cast gives the [`common`](Self::common) dtype of all the answers.
    fn complete_for_value(&self, _item: Item<'_>) -> Option<Result<DType>> {
        None
    }

    /// For a dtype made of other dtypes, the same with `change` applied to each byte order.
    fn map_byte_order(&self, _change: &dyn Fn(ByteOrder) -> ByteOrder) -> Option<DType> {
        None
    }
}

pub(crate) fn no_encoding(name: &str) -> crate::Error {
    err!(
        Unsupported,
        "elements of {name} own resources and have no encoding, and files are never pickled; \
         cast to another dtype"
    )
}

/// Equality and hashing through `dyn Descriptor`. Every `PartialEq + Hash` type has it.
pub trait Parameters {
    fn same_as(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);
}

impl<T: Any + PartialEq + Hash> Parameters for T {
    fn same_as(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        self.hash(&mut state);
    }
}
