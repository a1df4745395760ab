//! Casts to and from variable-width strings.

use lean_string::{LeanString, ToLeanString};
use strida_array::backend::{Backend, register_cast, register_open_cast};
use strida_array::dtype::text::{NotAscii, unpadded};
use strida_array::dtype::{CastKey, Item, ItemMut, Kind, ensure, err};
use strida_array::ufunc::Loop;
use strida_array::{Casting, DType, Result};

use crate::dtype::text_of;
use crate::kernel::{Output, Variant, kernel, nullable_kernel};
use crate::scratch::Scratch;
use crate::{Missing, StringDType, Utf8};

pub(crate) fn register() -> Result<()> {
    let same_kind = |cast| register_cast(Backend::USER, cast, |_, _| Some(Casting::SameKind));
    same_kind(kernel(Variant::default(), from_unicode))?;
    same_kind(kernel(Variant::default(), from_bytes))?;
    same_kind(from_own(to_unicode))?;
    same_kind(from_own(to_ascii))?;
    same_kind(from_own(to_bool))?;
    register_cast(Backend::USER, from_own(to_own), |from, to| {
        let loses =
            StringDType::of(from).missing().is_some() && StringDType::of(to).missing().is_none();
        Some(if loses { Casting::Unsafe } else { Casting::Safe })
    })?;

    let (own, raw) = (StringDType::class(), DType::void(0)?.class());
    let open = |key,
                convert: fn(Item<'_>, ItemMut<'_>) -> Result<()>,
                safety: fn(&DType, &DType) -> Option<Casting>| {
        register_open_cast(Backend::USER, key, convert, safety)
    };
    open(CastKey::Between(raw, own), from_raw, |_, _| Some(Casting::SameKind))?;
    open(CastKey::Between(own, raw), to_raw, |_, to| {
        (to.itemsize() > 0).then_some(Casting::SameKind)
    })?;
    // Objects and records have rules of their own.
    open(CastKey::To(own), format, |from, _| (!from.has_parts()).then_some(Casting::Safe))?;
    open(CastKey::From(own), parse, |_, to| {
        (!to.has_parts() && to.kind() != Kind::Object).then_some(Casting::Unsafe)
    })
}

/// A cast from this dtype. `convert` gets the string unless it is missing, and both dtypes.
fn from_own<O: Output>(
    convert: impl Fn(Option<&str>, &[DType], &mut O) -> Result<()> + Send + Sync + 'static,
) -> Loop {
    nullable_kernel(
        Variant::default(),
        move |[text]: [Option<&str>; 1], [], dtypes, out: &mut O| convert(text, dtypes, out),
    )
}

fn or_label<'a>(text: Option<&'a str>, dtype: &'a DType) -> &'a str {
    text.unwrap_or_else(|| StringDType::of(dtype).label())
}

fn as_utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes)
        .map_err(|error| err!(DType, "Invalid UTF-8 in b'{}': {error}", bytes.escape_ascii()))
}

fn from_unicode([codes]: [&[u32]; 1], []: [i64; 0], out: &mut Scratch<str>) -> Result<()> {
    for &code in codes {
        ensure!(
            char::from_u32(code).is_some(),
            DType,
            "U+{code:04X} is no character, so UTF-8 cannot hold it"
        );
        out.push_code(code);
    }
    Ok(())
}

fn from_bytes([bytes]: [&[u8]; 1], []: [i64; 0], out: &mut Scratch<str>) -> Result<()> {
    as_utf8(bytes).map(|text| out.push(text))
}

fn from_raw(from: Item<'_>, mut to: ItemMut<'_>) -> Result<()> {
    to.parse(as_utf8(unpadded(from.bytes().unwrap_or_default()))?)
}

fn to_unicode(text: Option<&str>, dtypes: &[DType], out: &mut Scratch<[u32]>) -> Result<()> {
    or_label(text, &dtypes[0]).chars().for_each(|c| out.push_code(c.into()));
    Ok(())
}

fn to_ascii(text: Option<&str>, dtypes: &[DType], out: &mut Scratch<[u8]>) -> Result<()> {
    let text = or_label(text, &dtypes[0]);
    if let Some(cause) = text.chars().find(|c| !c.is_ascii()).map(|c| NotAscii::Code(c.into())) {
        let error = err!(Value, "{cause}, so {} cannot hold it; encode the text first", dtypes[1]);
        return Err(error.with_source(cause));
    }
    out.push(text.as_bytes());
    Ok(())
}

fn to_raw(from: Item<'_>, mut to: ItemMut<'_>) -> Result<()> {
    to.set_byte_string(or_label(text_of(from), from.dtype()).as_bytes())
}

fn to_bool(text: Option<&str>, dtypes: &[DType], out: &mut bool) -> Result<()> {
    let own = StringDType::of(&dtypes[0]);
    *out = own.unless_marked(text).map_or_else(|| own.is_nan_like(), |text| !text.is_empty());
    Ok(())
}

fn to_own(text: Option<&str>, dtypes: &[DType], out: &mut Scratch<str>) -> Result<()> {
    let (from, to) = (StringDType::of(&dtypes[0]), StringDType::of(&dtypes[1]));
    match (from.unless_marked(text), to.missing()) {
        (Some(text), _) => out.push(text),
        (None, Some(Missing::Text(mark))) => out.push(mark),
        (None, Some(_)) => out.set_missing(),
        (None, None) => out.push(from.label()),
    }
    Ok(())
}

/// Any element as its text. NaT becomes any missing value, and NaN one that behaves as NaN.
fn format(from: Item<'_>, mut to: ItemMut<'_>) -> Result<()> {
    let (own, dtype) = (StringDType::of(to.dtype()), from.dtype());
    let is_kept = dtype.time_unit().is_some() || (dtype.kind() == Kind::Float && own.is_nan_like());
    if let Some(missing) = own.missing_element().filter(|_| is_kept && from.is_missing()) {
        return to.set(missing);
    }
    let mut text = LeanString::new();
    match dtype.kind() {
        // A bare count reads back, unlike one with its unit.
        Kind::Timedelta if !from.is_missing() => text = from.get::<i64>()?.to_lean_string(),
        _ => from.format(&mut text)?,
    }
    to.set(Utf8::new(&text)?)
}

fn parse(from: Item<'_>, mut to: ItemMut<'_>) -> Result<()> {
    match StringDType::of(from.dtype()).unless_marked(text_of(from)) {
        Some(text) => to.parse(text),
        None if to.dtype().time_unit().is_some() => to.parse("NaT"),
        None => Err(err!(
            Value,
            "{} has no place for a missing string; fill or drop it first",
            to.dtype()
        )),
    }
}
