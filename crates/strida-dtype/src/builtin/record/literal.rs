//! Dtypes as the Python literals that NumPy prints and stores.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::builder::has_natural_layout;
use crate::text::quoted;
use crate::{DType, Field, Kind, Result, ensure};

impl DType {
    /// NumPy's `repr`, such as `dtype('>i4')`.
    pub fn repr(&self) -> String {
        if self.kind() == Kind::String {
            return self.to_string();
        }
        let named = self.kind().is_numeric() && !self.is_swapped();
        let inner = if named { quoted(&self.name()) } else { literal(self) };
        format!("dtype({inner}{})", if self.is_aligned_record() { ", align=True" } else { "" })
    }

    /// The Python literal that describes this dtype in a `.npy` header: a quoted type string or,
    /// for a record, NumPy's `descr` list, in which padding appears as unnamed raw bytes.
    ///
    /// Such a list cannot describe fields that overlap or are out of order.
    ///
    /// ```
    /// use strida_dtype::DType;
    ///
    /// let padded = DType::parse_aligned("u1, <i2")?;
    /// assert_eq!(padded.descr()?, "[('f0', '|u1'), ('', '|V1'), ('f1', '<i2')]");
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn descr(&self) -> Result<String> {
        if let Some((base, shape)) = self.sub_array() {
            return Ok(format!("({}, {})", base.descr()?, tuple(shape)));
        }
        let Some(fields) = self.fields() else {
            return Ok(quoted(&self.type_str()));
        };
        let padding = |size: usize| (size > 0).then(|| format!("('', '|V{size}')"));
        let (mut entries, mut end) = (Vec::new(), 0);
        for field in fields {
            ensure!(
                field.offset() >= end,
                Value,
                "{self} has no descr, since field '{}' overlaps or precedes an earlier one",
                field.name()
            );
            entries.extend(padding(field.offset() - end));
            entries.push(entry(field, base_of(field).descr()?));
            end = field.offset() + field.dtype().itemsize();
        }
        entries.extend(padding(self.itemsize() - end));
        Ok(list(entries))
    }
}

/// NumPy's `str` of a record or a sub-array.
pub(super) fn spelling(dtype: &DType) -> String {
    match dtype.fields() {
        Some(fields) if dtype.is_aligned_record() => dictionary(dtype, fields, ", 'aligned': True"),
        _ => literal(dtype),
    }
}

fn literal(dtype: &DType) -> String {
    if let Some((base, shape)) = dtype.sub_array() {
        return format!("({}, {})", literal(base), tuple(shape));
    }
    match dtype.fields() {
        Some(fields) if has_natural_layout(dtype, dtype.is_aligned_record()) => {
            list(fields.iter().map(|field| entry(field, literal(base_of(field)))))
        }
        Some(fields) => dictionary(dtype, fields, ""),
        None if dtype.kind() == Kind::String => dtype.to_string(),
        None => quoted(&short_name(dtype)),
    }
}

fn short_name(dtype: &DType) -> String {
    let type_str = dtype.type_str();
    let marked = type_str.trim_start_matches('|');
    match dtype.kind() {
        _ if dtype.behaviour().type_code().is_none() => dtype.to_string(),
        Kind::Bool => "?".into(),
        _ if dtype.itemsize() == 0 => marked.trim_end_matches('0').into(),
        _ => marked.into(),
    }
}

fn dictionary(record: &DType, fields: &[Field], more: &str) -> String {
    let names = list(fields.iter().map(|field| quoted(field.name())));
    let formats = list(fields.iter().map(|field| literal(field.dtype())));
    let offsets = list(fields.iter().map(|field| field.offset().to_string()));
    let titles = list(fields.iter().map(|field| field.title().map_or("None".into(), quoted)));
    let titled = fields.iter().any(|field| field.title().is_some());
    let titles = if titled { format!(", 'titles': {titles}") } else { String::new() };
    let size = record.itemsize();
    format!(
        "{{'names': {names}, 'formats': {formats}, 'offsets': {offsets}{titles}, 'itemsize': {size}{more}}}"
    )
}

fn base_of(field: &Field) -> &DType {
    field.dtype().sub_array().map_or(field.dtype(), |(base, _)| base)
}

fn entry(field: &Field, base: String) -> String {
    let shape = field.dtype().sub_array().map(|(_, shape)| format!(", {}", tuple(shape)));
    let name = quoted(field.name());
    let titled = field.title().map(|title| format!("({}, {name})", quoted(title)));
    format!("({}, {base}{})", titled.unwrap_or(name), shape.unwrap_or_default())
}

fn list(entries: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", entries.into_iter().collect::<Vec<_>>().join(", "))
}

fn tuple(shape: &[usize]) -> String {
    let lens: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lens.join(", "), if shape.len() == 1 { "," } else { "" })
}
