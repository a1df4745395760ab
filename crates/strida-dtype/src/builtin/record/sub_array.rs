//! A fixed-shape block as one element.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

use super::{compare_parts, fill_parts, literal, parts};
use crate::text::write_literal;
use crate::{
    ByteOrder, DType, Descriptor, Item, ItemMut, Kind, Number, Result, Storage, err, promote_types,
};

#[derive(Debug, PartialEq, Hash)]
pub(super) struct SubArray {
    base: DType,
    shape: Vec<usize>,
}

impl DType {
    /// A sub-array: a C-ordered block of this dtype, for use as a field. An empty shape gives the
    /// dtype itself.
    pub fn with_shape(&self, shape: &[usize]) -> Result<Self> {
        if shape.is_empty() {
            return Ok(self.clone());
        }
        Storage::sub_array(self.clone(), shape)?;
        Ok(Self::new(SubArray { base: self.clone(), shape: shape.to_vec() }))
    }
}

impl Descriptor for SubArray {
    fn class_name() -> &'static str {
        "sub-array"
    }

    fn kind() -> Kind {
        Kind::Void
    }

    fn common(a: &DType, b: &DType) -> Result<DType> {
        match (a.sub_array(), b.sub_array()) {
            (Some((x, shape)), Some((y, other))) if shape == other => {
                promote_types(x, y)?.with_shape(shape)
            }
            _ => Err(err!(DType, "{a} and {b} have no common dtype, since their shapes differ")),
        }
    }

    fn name(&self) -> String {
        crate::builtin::name_with_bits("void", self.storage().size())
    }

    fn storage(&self) -> Storage {
        Storage::sub_array(self.base.clone(), &self.shape).expect("the constructor checked it")
    }

    fn spelling(&self, dtype: &DType) -> Option<String> {
        Some(literal::spelling(dtype))
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> Result<()> {
        if item.dtype().has_too_many_empty_parts() {
            return Ok(out.write_str("[...]")?);
        }
        write_nested(&self.shape, &mut parts(item), out)
    }

    fn parse(&self, text: &str, out: ItemMut<'_>) -> Result<()> {
        fill_parts(out, &|mut part| part.parse(text))
    }

    fn text_width(&self) -> Option<usize> {
        self.base.behaviour().text_width()
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> Result<Ordering> {
        compare_parts(a, b)
    }

    fn set_number(&self, number: Number, out: ItemMut<'_>) -> Result<()> {
        fill_parts(out, &|mut part| part.set_number(number))
    }

    fn map_byte_order(&self, change: &dyn Fn(ByteOrder) -> ByteOrder) -> Option<DType> {
        self.base.map_byte_order(change).with_shape(&self.shape).ok()
    }
}

fn write_nested(
    shape: &[usize],
    items: &mut dyn Iterator<Item = Item<'_>>,
    out: &mut dyn fmt::Write,
) -> Result<()> {
    let Some((&len, inner)) = shape.split_first() else {
        return items.next().map_or(Ok(()), |item| write_literal(item, out));
    };
    out.write_char('[')?;
    for index in 0..if inner.contains(&0) { 0 } else { len } {
        out.write_str(if index == 0 { "" } else { ", " })?;
        write_nested(inner, items, out)?;
    }
    Ok(out.write_char(']')?)
}
