//! Fixed-width strings: bytes (`S`) and Unicode (`U`). Both are padded with zeros.

use alloc::string::{String, ToString};
use core::cmp::Ordering;
use core::fmt;

use crate::text::{padded_order, unpadded, write_bytes_literal};
use crate::{
    CastKey, Casting, Class, DType, Descriptor, Item, ItemMut, Kind, Number, Registry, Result,
    Storage, ensure, err,
};

/// The width given to a dtype that does not state how long its text can be.
const DEFAULT_WIDTH: usize = 64;

/// A string of this many characters of `UNIT` bytes each.
#[derive(Debug, PartialEq, Hash)]
struct Text<const UNIT: usize>(usize);

type Bytes = Text<1>;
type Unicode = Text<4>;

impl DType {
    /// NumPy's `S`: up to `len` bytes. With 0, a cast to it works the length out.
    pub fn bytes(len: usize) -> Result<Self> {
        Bytes::dtype(len)
    }

    /// NumPy's `U`: up to `len` code points of four bytes each. With 0, a cast to it works the
    /// length out.
    ///
    /// ```
    /// use strida_dtype::{DType, Scalar};
    ///
    /// assert_eq!(Scalar::parse("naïve", DType::unicode(3)?)?.to_string(), "naï");
    /// assert_eq!(DType::unicode(0)?.complete_for(&DType::of::<i16>()), DType::unicode(6)?);
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn unicode(len: usize) -> Result<Self> {
        Unicode::dtype(len)
    }

    /// The number of characters that fit, if this is an `S` or a `U`.
    pub fn string_len(&self) -> Option<usize> {
        let bytes = self.descriptor::<Bytes>().map(|bytes| bytes.0);
        bytes.or_else(|| Some(self.descriptor::<Unicode>()?.0))
    }
}

impl<'a> Item<'a> {
    /// The bytes without their padding, if this is an `S`.
    #[inline]
    pub fn byte_string(self) -> Option<&'a [u8]> {
        self.dtype().descriptor::<Bytes>().map(|_| Bytes::unpadded(self))
    }

    /// The code points without their padding, if this is a `U`. They may be lone surrogates.
    #[inline]
    pub fn code_points(self) -> Option<impl ExactSizeIterator<Item = u32> + Clone + use<'a>> {
        self.dtype().descriptor::<Unicode>().map(|_| Unicode::codes(self))
    }
}

impl ItemMut<'_> {
    /// Stores as many of `codes` as fit, if this is a `U`; or an `S`, if they are ASCII.
    pub fn set_code_points(&mut self, codes: impl IntoIterator<Item = u32>) -> Result<()> {
        let dtype = self.dtype();
        ensure!(dtype.string_len().is_some(), DType, "{dtype} is not a string dtype");
        let bytes = self.bytes_mut().unwrap_or_default();
        if dtype.kind() == Kind::Unicode {
            let is_swapped = dtype.is_swapped();
            bytes.fill(0);
            for (unit, code) in bytes.as_chunks_mut().0.iter_mut().zip(codes) {
                *unit = if is_swapped { code.swap_bytes() } else { code }.to_ne_bytes();
            }
            return Ok(());
        }
        for (byte, code) in bytes.iter_mut().zip(codes.into_iter().chain(core::iter::repeat(0))) {
            if code >= 128 {
                let cause = crate::text::NotAscii::Code(code);
                let error =
                    err!(Value, "{cause}, so {dtype} cannot hold it; encode the text first");
                return Err(error.with_source(cause));
            }
            *byte = code as u8;
        }
        Ok(())
    }

    /// Stores as many of `bytes` as fit, and zeros after them, if this is an `S` or a `V`.
    pub fn set_byte_string(&mut self, bytes: &[u8]) -> Result<()> {
        let dtype = self.dtype();
        let raw = dtype.descriptor::<Bytes>().is_some() || dtype.is_raw();
        ensure!(raw, DType, "{dtype} is neither a byte string nor raw bytes");
        let room = self.bytes_mut().unwrap_or_default();
        let (used, padding) = room.split_at_mut(bytes.len().min(room.len()));
        used.copy_from_slice(&bytes[..used.len()]);
        padding.fill(0);
        Ok(())
    }
}

impl<const UNIT: usize> Text<UNIT> {
    const LETTER: char = if UNIT == 1 { 'S' } else { 'U' };

    fn dtype(len: usize) -> Result<DType> {
        Storage::units(len, UNIT).map(|_| DType::new(Self(len)))
    }

    fn unpadded(item: Item<'_>) -> &[u8] {
        let bytes = item.bytes().unwrap_or_default();
        &bytes[..unpadded(bytes).len().next_multiple_of(UNIT).min(bytes.len())]
    }

    fn codes(item: Item<'_>) -> impl ExactSizeIterator<Item = u32> + Clone {
        let swapped = item.dtype().is_swapped();
        Self::unpadded(item).chunks_exact(UNIT).map(move |unit| match unit.try_into() {
            Ok(wide) if swapped => u32::from_ne_bytes(wide).swap_bytes(),
            Ok(wide) => u32::from_ne_bytes(wide),
            Err(_) => unit[0].into(),
        })
    }

    fn register(registry: &Registry, names: &[&str]) -> Result<()> {
        let class = Class::of::<Self>();
        names.iter().try_for_each(|name| registry.add_name(name, DType::new(Self(0))))?;
        registry.add_parser(|text| Some(Self::dtype(super::size_after(Self::LETTER, text)?)));
        registry.add_cast_rule(CastKey::To(class), to_text)?;
        // Where the other side is made of parts or holds any value, its own rule applies.
        registry.add_cast_rule(CastKey::From(class), |_, to| {
            let own_rule = matches!(to.kind(), Kind::Void | Kind::Object);
            (!own_rule && to.string_len().is_none()).then_some(Casting::Unsafe)
        })?;
        super::rules::numbers()
            .iter()
            .try_for_each(|n| registry.add_promotion(n.class(), class, class))
    }
}

impl<const UNIT: usize> Descriptor for Text<UNIT> {
    fn class_name() -> &'static str {
        if UNIT == 1 { "bytes" } else { "str" }
    }

    fn kind() -> Kind {
        if UNIT == 1 { Kind::Bytes } else { Kind::Unicode }
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        Self::dtype(width(a).max(width(b)))
    }

    fn name(&self) -> String {
        super::name_with_bits(Self::class_name(), self.0 * UNIT)
    }

    fn storage(&self) -> Storage {
        Storage::units(self.0, UNIT).expect("the constructor checked the size")
    }

    fn type_code(&self) -> Option<String> {
        Some(format!("{}{}", Self::LETTER, self.0))
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        if UNIT == 1 {
            return Ok(write_bytes_literal(Self::unpadded(item), out)?);
        }
        let character = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        Ok(Self::codes(item).try_for_each(|code| out.write_char(character(code)))?)
    }

    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        out.set_code_points(text.chars().map(u32::from))
    }

    fn text_width(&self) -> Option<usize> {
        Some(self.0)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        if a.dtype().is_swapped() || b.dtype().is_swapped() {
            return Ok(Self::codes(a).cmp(Self::codes(b)));
        }
        Ok(padded_order::<UNIT>(a.bytes().unwrap_or_default(), b.bytes().unwrap_or_default()))
    }

    fn set_number(&self, number: Number, out: ItemMut<'_>) -> Result<()> {
        self.parse(&number.to_string(), out)
    }

    fn complete_for(&self, source: &DType) -> Option<DType> {
        (self.0 == 0).then(|| Self::dtype(width(source)).ok())?
    }

    fn complete_for_value(&self, item: Item<'_>) -> Option<Result<DType>> {
        (self.0 == 0 && item.dtype().behaviour().text_width().is_none()).then(|| {
            let mut text = String::new();
            item.format(&mut text)?;
            Self::dtype(text.chars().count().max(1))
        })
    }
}

fn width(dtype: &DType) -> usize {
    dtype.behaviour().text_width().unwrap_or(DEFAULT_WIDTH)
}

fn to_text(from: &DType, to: &DType) -> Option<Casting> {
    let keeps_meaning =
        from.kind().is_numeric() || from.kind() == Kind::Bytes || from.class() == to.class();
    match from.behaviour().text_width() {
        _ if from.has_parts() => None,
        Some(width) if keeps_meaning && width <= to.string_len()? => Some(Casting::Safe),
        Some(_) if keeps_meaning => Some(Casting::SameKind),
        _ => Some(Casting::Unsafe),
    }
}

pub(super) fn register(registry: &Registry) -> Result<()> {
    Bytes::register(registry, &["S", "bytes", "bytes_"])?;
    Unicode::register(registry, &["U", "str", "str_", "unicode"])?;
    registry.add_name("c", DType::bytes(1)?)?;
    registry.add_promotion(Class::of::<Bytes>(), Class::of::<Unicode>(), Class::of::<Unicode>())
}
