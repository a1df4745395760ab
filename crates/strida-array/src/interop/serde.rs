//! Arrays through serde.
//!
//! A binary format gets the bytes of a `.npy` file. One that people read gets the dtype, the shape
//! and the elements in C order: `{"dtype": "<f8", "shape": [2], "data": [1.5, "nan"]}`.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_bytes::ByteBuf;
use strida_dtype::{DType, FloatInfo, Item, ItemMut, Kind, ensure, err, finfo};
use strida_io::{dtype_from_text, dtype_to_text};
use strida_layout::{Shape, checked_size};

use crate::io::{read_npy, write_npy};
use crate::{
    Array, ArrayRef, CowArray, Element, Number, Result, Scalar, TypedArray, TypedRef, TypedView,
    TypedViewMut, View, ViewMut,
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Array")]
struct Readable<Data> {
    dtype: String,
    shape: Vec<usize>,
    data: Data,
}

/// One element.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an element must be a bool, a number, a string or a list")]
enum Value {
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    /// Serialised as an `f32`, which takes fewer digits than the same value as an `f64`.
    #[serde(skip_deserializing)]
    Single(f32),
    Text(String),
    /// The parts of a record or a sub-array, or else the bytes of an element that has no text.
    List(Vec<Value>),
}

impl Value {
    fn of(item: Item<'_>) -> Result<Self> {
        let dtype = item.dtype();
        if dtype.has_parts() {
            let parts = (0..).map_while(|at| item.part(at)).map(Self::of);
            return parts.collect::<Result<_>>().map(Self::List);
        }
        let builtin = !dtype.type_str().starts_with("|V");
        if !builtin || !dtype.kind().is_numeric() {
            return Self::text_or_bytes(item);
        }
        Ok(match item.to_number() {
            Some(Number::Bool(b)) => Self::Bool(b),
            Some(Number::Int(n)) => i64::try_from(n).map_or(Self::UInt(n as u64), Self::Int),
            Some(Number::Float(x)) if x.is_finite() && dtype.itemsize() < 8 => {
                Self::Single(x as f32)
            }
            Some(Number::Float(x)) if x.is_finite() => Self::Float(x),
            _ => Self::Text(item.to_string()),
        })
    }

    /// Text is used only if it reads back as the same bytes.
    fn text_or_bytes(item: Item<'_>) -> Result<Self> {
        let text = match item.byte_string() {
            Some(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            None => item.to_string(),
        };
        let (bytes, mut back) = (stored_bytes(item)?, Scalar::zeroed(item.dtype().clone())?);
        let faithful =
            back.as_item_mut().parse(&text).is_ok() && stored_bytes(back.as_item())? == bytes;
        Ok(match item.dtype().kind() {
            _ if faithful => Self::Text(text),
            Kind::Timedelta if item.get::<i64>().is_ok() => Self::Int(item.get()?),
            _ => Self::List(bytes.iter().map(|&byte| Self::Int(byte.into())).collect()),
        })
    }

    fn store(&self, mut out: ItemMut<'_>) -> Result<()> {
        let (dtype, kind) = (out.dtype(), out.dtype().kind());
        let counts = kind.is_integer() || kind.is_inexact() || kind == Kind::Timedelta;
        let fits = |text: &str| dtype.string_len().is_none_or(|room| text.chars().count() <= room);
        match *self {
            Self::Bool(b) if kind == Kind::Bool => out.set_number(b.into()),
            Self::Int(n) if counts => out.set_number(n.into()),
            Self::UInt(n) if counts => out.set_number(n.into()),
            Self::Float(x) if kind.is_inexact() && is_near_a_tie(x) && is_single(dtype) => {
                out.parse(&format!("{x:.14e}"))
            }
            Self::Float(x) if kind.is_inexact() => out.set_number(x.into()),
            Self::Text(ref text) if !matches!(kind, Kind::Bool | Kind::Void) && fits(text) => {
                out.parse(text)
            }
            Self::List(ref parts) if dtype.has_parts() => store_parts(parts, out),
            Self::List(ref bytes) => store_bytes(bytes, out),
            _ => Err(err!(Value, "the value does not fit {dtype}")),
        }
    }
}

/// The bytes of a plain element, or the encoding of another.
fn stored_bytes(item: Item<'_>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    item.bytes().map_or_else(|| item.encode(&mut bytes).map(|()| bytes), |own| Ok(own.to_vec()))
}

fn is_single(dtype: &DType) -> bool {
    finfo(dtype).is_ok_and(|format| format == FloatInfo::SINGLE)
}

/// Whether `x` lies about halfway between two float32s. Rounding `x` to float32 could then pick the
/// wrong one. The original decimal text decides, and printing `x` with 15 digits recovers it.
fn is_near_a_tie(x: f64) -> bool {
    (x * (1.0 - 1e-15)) as f32 != (x * (1.0 + 1e-15)) as f32
}

fn store_parts(parts: &[Value], mut out: ItemMut<'_>) -> Result<()> {
    let (dtype, count) = (out.dtype(), parts.len());
    let misfit = || err!(Value, "{dtype} does not have {count} parts");
    for (at, part) in parts.iter().enumerate() {
        part.store(out.part_mut(at).ok_or_else(misfit)?)?;
    }
    out.part_mut(count).map_or(Ok(()), |_| Err(misfit()))
}

fn store_bytes(values: &[Value], mut out: ItemMut<'_>) -> Result<()> {
    let byte = |value: &Value| if let Value::Int(n) = *value { u8::try_from(n).ok() } else { None };
    let bytes: Option<Vec<u8>> = values.iter().map(byte).collect();
    let bytes = bytes.ok_or_else(|| err!(Value, "a list for {} must be of bytes", out.dtype()))?;
    match out.dtype().is_plain() {
        true => out.assign(Item::from_bytes(&bytes, out.dtype())?),
        false => out.decode(&bytes),
    }
}

struct Elements<'a>(&'a ArrayRef);

impl Serialize for Elements<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.size()))?;
        for item in self.0.items() {
            list.serialize_element(&Value::of(item).map_err(ser::Error::custom)?)?;
        }
        list.end()
    }
}

impl Readable<Vec<Value>> {
    fn into_array(self) -> Result<Array> {
        let (size, given) = (checked_size(&self.shape)?, self.data.len());
        ensure!(
            size == given,
            Shape,
            "shape {} has {size} elements, but {given} were given",
            Shape::from(&self.shape[..])
        );
        let mut flat = crate::zeros(size, dtype_from_text(&self.dtype)?)?;
        for (at, value) in self.data.iter().enumerate() {
            value
                .store(flat.item_at_mut(at)?)
                .map_err(|error| error.context(format_args!("element {at}")))?;
        }
        flat.into_reshape(&self.shape[..])
    }
}

/// As the bytes of a `.npy` file or, in a format that people read, as `dtype`, `shape` and `data`.
/// A dtype that owns resources needs an encoding.
impl Serialize for ArrayRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            let dtype = dtype_to_text(self.dtype()).map_err(ser::Error::custom)?;
            return Readable { dtype, shape: self.shape().into(), data: Elements(self) }
                .serialize(serializer);
        }
        let mut file = Vec::new();
        write_npy(&mut file, self).map_err(ser::Error::custom)?;
        serializer.serialize_bytes(&file)
    }
}

impl<'de> Deserialize<'de> for Array {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return deserializer.deserialize_any(EitherForm);
        }
        de::Visitor::visit_bytes(EitherForm, &ByteBuf::deserialize(deserializer)?)
    }
}

/// Takes both forms. Inside `flatten` and tagged enums, serde reads a format into a buffer first,
/// and the buffer claims to be human-readable whatever the format was.
struct EitherForm;

impl EitherForm {
    fn readable<'de, D: Deserializer<'de>>(fields: D) -> Result<Array, D::Error> {
        Readable::deserialize(fields)?.into_array().map_err(de::Error::custom)
    }
}

impl<'de> de::Visitor<'de> for EitherForm {
    type Value = Array;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array: its dtype, shape and data, or the bytes of a .npy file")
    }

    fn visit_bytes<E: de::Error>(self, file: &[u8]) -> Result<Array, E> {
        read_npy(file).map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Array, A::Error> {
        Self::readable(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, fields: A) -> Result<Array, A::Error> {
        Self::readable(SeqAccessDeserializer::new(fields))
    }
}

macro_rules! serialize_as_array_ref {
    ($($ty:ty),+) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                (**self).serialize(serializer)
            }
        }
    )+};
}

serialize_as_array_ref!(Array, crate::ArcArray, View<'_>, ViewMut<'_>, CowArray<'_>);

macro_rules! serialize_typed {
    ($($ty:ty),+) => {$(
        impl<T, const N: usize> Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.untyped().serialize(serializer)
            }
        }
    )+};
}

serialize_typed!(TypedRef<T, N>, TypedArray<T, N>, TypedView<'_, T, N>, TypedViewMut<'_, T, N>);

/// It reads what any array wrote, and fails unless the dtype and the rank are these.
impl<'de, T: Element, const N: usize> Deserialize<'de> for TypedArray<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Array::deserialize(deserializer)?.into_typed().map_err(de::Error::custom)
    }
}
