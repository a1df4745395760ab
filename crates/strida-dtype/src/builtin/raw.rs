//! Raw bytes, NumPy's `V`.

use alloc::string::String;
use core::cmp::Ordering;
use core::fmt;

use crate::{
    CastKey, Casting, Class, DType, Descriptor, Item, ItemMut, Kind, Registry, Result, Storage,
};

#[derive(Debug, PartialEq, Hash)]
struct Raw(usize);

impl DType {
    /// NumPy's `V`: `size` bytes with no meaning. With 0, a cast to it works the size out.
    pub fn void(size: usize) -> Result<Self> {
        Storage::units(size, 1).map(|_| Self::new(Raw(size)))
    }

    /// Whether this is a `V`, as opposed to a record or a sub-array, which are of the same kind.
    pub fn is_raw(&self) -> bool {
        self.descriptor::<Raw>().is_some()
    }
}

impl Descriptor for Raw {
    fn class_name() -> &'static str {
        "void"
    }

    fn kind() -> Kind {
        Kind::Void
    }

    fn name(&self) -> String {
        super::name_with_bits("void", self.0)
    }

    fn storage(&self) -> Storage {
        Storage::units(self.0, 1).expect("the constructor checked the size")
    }

    fn type_code(&self) -> Option<String> {
        Some(format!("V{}", self.0))
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        out.write_str("b'")?;
        item.bytes()
            .unwrap_or_default()
            .iter()
            .try_for_each(|byte| write!(out, "\\x{byte:02X}"))?;
        Ok(out.write_char('\'')?)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        Ok(a.bytes().cmp(&b.bytes()))
    }

    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        out.set_byte_string(text.as_bytes())
    }

    fn text_width(&self) -> Option<usize> {
        Some(self.0)
    }

    fn complete_for(&self, source: &DType) -> Option<DType> {
        match source.fields() {
            _ if self.0 != 0 => None,
            Some(_) => Some(source.clone()),
            None => DType::void(source.itemsize()).ok(),
        }
    }
}

fn to_raw(from: &DType, to: &DType) -> Option<Casting> {
    let safety = match from.itemsize() <= to.itemsize() {
        true => Casting::Safe,
        false if from.is_raw() => Casting::SameKind,
        false => Casting::Unsafe,
    };
    (from.is_plain() && !from.has_parts()).then_some(safety)
}

pub(super) fn register(registry: &Registry) -> Result<()> {
    ["V", "void"].iter().try_for_each(|name| registry.add_name(name, DType::new(Raw(0))))?;
    registry.add_parser(|text| Some(DType::void(super::size_after('V', text)?)));
    registry.add_cast_rule(CastKey::To(Class::of::<Raw>()), to_raw)?;
    registry.add_cast_rule(CastKey::From(Class::of::<Raw>()), |_, to| {
        (!matches!(to.kind(), Kind::Void | Kind::Object)).then_some(Casting::Unsafe)
    })
}
