//! The family of variable-width string dtypes.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use strida_array::dtype::text::quoted;
use strida_array::dtype::{Class, Descriptor, Item, ItemMut, Kind, Storage, ensure, err, registry};
use strida_array::{DType, Element, Error, Number, Result};

use crate::Utf8;
use crate::text::order_of;

/// How the missing values of a [`StringDType`] behave.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Missing {
    /// As NaN does: a string computed from one is missing, every test and comparison of one is
    /// false, and they sort last. Only a function that gives an integer fails.
    Nan,
    /// As Python's `None` does: they equal each other, and any other use of one is an error.
    Null,
    /// This string stands for a missing value. It computes like any other, and a cast turns it into
    /// the missing value of the target.
    Text(String),
}

/// NumPy's `StringDType`: UTF-8 of any length, with or without missing values.
///
/// ```
/// use strida::prelude::*;
/// use strida::strings::{self, Missing, StringDType};
///
/// let marked = StringDType::new().with_missing(Missing::Text("n/a".into()));
/// let answers = strings::array(["yes", "n/a"])?.astype(DType::from(marked))?;
/// let answers = answers.astype(DType::from(StringDType::new().with_missing(Missing::Nan)))?;
/// assert_eq!((&answers + "!").to_string(), "['yes!' nan]");
/// assert_eq!(strida::isnan(&answers)?, array![false, true]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StringDType {
    missing: Option<Missing>,
    /// The text of a missing value.
    label: String,
    sentinel: Option<Arc<dyn Any + Send + Sync>>,
    coerces: bool,
}

impl StringDType {
    pub(crate) const PLAIN: Self =
        Self { missing: None, label: String::new(), sentinel: None, coerces: true };

    /// The dtype with no missing values.
    pub fn new() -> Self {
        crate::install();
        Self::PLAIN
    }

    /// Gives the dtype missing values.
    #[must_use]
    pub fn with_missing(self, missing: Missing) -> Self {
        let label = match &missing {
            Missing::Nan => "nan",
            Missing::Null => "None",
            Missing::Text(text) => text,
        };
        Self { label: label.into(), missing: Some(missing), sentinel: None, ..self }
    }

    /// Attaches the object that stands for a missing value in another language, and the text to
    /// print for one. Dtypes are told apart by that text. A file keeps neither.
    #[must_use]
    pub fn with_sentinel(self, label: impl Into<String>, sentinel: impl Any + Send + Sync) -> Self {
        Self { label: label.into(), sentinel: Some(Arc::new(sentinel)), ..self }
    }

    /// Sets whether a bare value that is no string may be stored as its text, as it may by default.
    /// Casts are not affected.
    #[must_use]
    pub fn with_coerce(self, coerces: bool) -> Self {
        Self { coerces, ..self }
    }

    /// How missing values behave, if the dtype has them.
    pub fn missing(&self) -> Option<&Missing> {
        self.missing.as_ref()
    }

    /// What [`with_sentinel`](Self::with_sentinel) was given, if that is a `T`.
    pub fn sentinel<T: Any>(&self) -> Option<&T> {
        self.sentinel.as_ref()?.downcast_ref()
    }

    /// What was given to [`with_coerce`](Self::with_coerce).
    pub fn coerces(&self) -> bool {
        self.coerces
    }

    /// The string in `element`, unless it is missing or is the [text](Missing::Text) that stands for that.
    pub fn present<'a>(&self, element: &'a Utf8) -> Option<&'a str> {
        self.unless_marked(element.as_str())
    }

    /// The element that stands for a missing value, if there is one.
    pub fn missing_element(&self) -> Option<Utf8> {
        Some(match self.missing.as_ref()? {
            Missing::Text(text) => text.as_str().into(),
            _ => Utf8::MISSING,
        })
    }

    pub(crate) fn unless_marked<'a>(&self, text: Option<&'a str>) -> Option<&'a str> {
        text.filter(|text| !matches!(&self.missing, Some(Missing::Text(mark)) if mark == text))
    }

    /// The parameters of `dtype`, or the default ones if it is of another class.
    pub(crate) fn of(dtype: &DType) -> &Self {
        static PLAIN: StringDType = StringDType::PLAIN;
        dtype.descriptor().unwrap_or(&PLAIN)
    }

    pub(crate) fn class() -> Class {
        Class::of::<Self>()
    }

    pub(crate) fn label(&self) -> &str {
        if self.missing.is_some() { &self.label } else { "None" }
    }

    pub(crate) fn is_nan_like(&self) -> bool {
        self.missing == Some(Missing::Nan)
    }

    /// The order of two elements, in which a missing value is the greatest if it has a place.
    #[inline]
    pub(crate) fn order(texts: [Option<&str>; 2], dtypes: [&DType; 2]) -> Result<Ordering> {
        if let [Some(a), Some(b)] = texts {
            return Ok(order_of(a, b));
        }
        let has_place =
            |index: usize| texts[index].is_some() || Self::of(dtypes[index]).is_nan_like();
        ensure!(
            has_place(0) && has_place(1),
            Value,
            "Cannot compare null that is not a nan-like value"
        );
        Ok(texts[0].is_none().cmp(&texts[1].is_none()))
    }

    /// Reads what [`name`](Descriptor::name) writes.
    fn from_name(name: &str) -> Option<Self> {
        let mut options = name.strip_prefix("utf8[")?.strip_suffix(']')?.split(';');
        options.try_fold(Self::PLAIN, |own, option| match option {
            "strict" => Some(own.with_coerce(false)),
            "nan" => Some(own.with_missing(Missing::Nan)),
            "null" => Some(own.with_missing(Missing::Null)),
            _ => {
                let pairs = option.strip_prefix("text:")?.as_bytes().chunks(2);
                let bytes =
                    pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
                let text = String::from_utf8(bytes.collect::<Option<_>>()?).ok()?;
                Some(own.with_missing(Missing::Text(text)))
            }
        })
    }
}

impl Default for StringDType {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for StringDType {
    fn eq(&self, other: &Self) -> bool {
        (&self.missing, &self.label, self.coerces) == (&other.missing, &other.label, other.coerces)
    }
}

impl Hash for StringDType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.missing, &self.label, self.coerces).hash(state);
    }
}

impl From<StringDType> for DType {
    fn from(parameters: StringDType) -> Self {
        Self::new(parameters)
    }
}

/// The string in an element of this family, unless it is missing.
#[inline]
pub(crate) fn text_of(item: Item<'_>) -> Option<&str> {
    item.get_ref::<Utf8>()?.as_str()
}

/// The encoding of a missing value, which is not UTF-8.
const ENCODED_MISSING: &[u8] = &[0xff];

impl Descriptor for StringDType {
    fn class_name() -> &'static str {
        Utf8::NAME
    }

    fn kind() -> Kind {
        Kind::String
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        let (first, second) = (Self::of(a), Self::of(b));
        let agree = first.missing.is_none()
            || second.missing.is_none()
            || (&first.missing, &first.label) == (&second.missing, &second.label);
        ensure!(
            agree,
            DType,
            "{a} and {b} have no common dtype, since their missing values differ"
        );
        let leader = if first.missing.is_some() { first } else { second };
        Ok(leader.clone().with_coerce(first.coerces && second.coerces).into())
    }

    /// Files keep this name. A text is in hexadecimal there, so that nothing in it needs an escape.
    fn name(&self) -> String {
        let missing = self.missing.as_ref().map(|missing| match missing {
            Missing::Nan => "nan".into(),
            Missing::Null => "null".into(),
            Missing::Text(text) => {
                text.bytes().fold("text:".into(), |all: String, byte| all + &format!("{byte:02x}"))
            }
        });
        let options: Vec<_> =
            missing.into_iter().chain((!self.coerces).then(|| "strict".into())).collect();
        if options.is_empty() { Utf8::NAME.into() } else { format!("utf8[{}]", options.join(";")) }
    }

    fn spelling(&self, _: &DType) -> Option<String> {
        let missing = self.missing.as_ref().map(|missing| match missing {
            Missing::Text(text) => format!("na_object={}", quoted(text)),
            _ => format!("na_object={}", self.label),
        });
        let options: Vec<_> =
            missing.into_iter().chain((!self.coerces).then(|| "coerce=False".into())).collect();
        Some(format!("StringDType({})", options.join(", ")))
    }

    fn storage(&self) -> Storage {
        Utf8::STORAGE.into()
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        Ok(out.write_str(text_of(item).unwrap_or(self.label()))?)
    }

    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        out.set(Utf8::new(text)?)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        Self::order([text_of(a), text_of(b)], [a.dtype(), b.dtype()])
    }

    fn order_key<'a>(&self, item: Item<'a>) -> Option<&'a [u8]> {
        text_of(item).map(str::as_bytes)
    }

    fn is_missing(&self, item: Item<'_>) -> bool {
        text_of(item).is_none()
    }

    fn missing_acts_as_nan(&self) -> bool {
        false
    }

    fn set_number(&self, number: Number, mut out: ItemMut<'_>) -> Result<()> {
        if self.is_nan_like() && matches!(number, Number::Float(x) if x.is_nan()) {
            return out.set(Utf8::MISSING);
        }
        ensure!(self.coerces, Value, "{number} is no string, and string coercion is disabled");
        out.set(Utf8::from(number.to_string()))
    }

    fn encode(&self, item: Item<'_>, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(text_of(item).map_or(ENCODED_MISSING, str::as_bytes));
        Ok(())
    }

    fn decode(&self, bytes: &[u8], mut out: ItemMut<'_>) -> Result<()> {
        let damaged = |error| err!(Format, "the string is damaged: {error}");
        out.set(match bytes {
            ENCODED_MISSING => Utf8::MISSING,
            _ => Utf8::new(str::from_utf8(bytes).map_err(damaged)?)?,
        })
    }
}

/// The error for a missing value where only a string will do.
#[cold]
pub(crate) fn unsupported_missing() -> Error {
    err!(Value, "missing values are not supported here; fill or drop them first")
}

pub(crate) fn register() -> Result<()> {
    for name in [Utf8::NAME, "T"] {
        registry().add_name(name, StringDType::PLAIN.into())?;
    }
    registry().add_parser(|name| StringDType::from_name(name).map(|own| Ok(own.into())));
    let class = StringDType::class();
    registry().add_promotion(class, DType::unicode(0)?.class(), class)
}
