//! Dtypes to and from a header's `descr`.
//!
//! A dtype that NumPy lacks is stored as a record of one field of raw bytes, whose name holds the
//! dtype's: `[('strida:<bfloat16', '|V2')]`. Any reader of the format opens that, it can sit inside
//! another record, and the name survives being loaded and saved by a program that does not know it.

use strida_dtype::{ByteOrder, DType, Kind, RecordBuilder, Result, ensure, err};

use super::literal::{Literal, malformed};

const TAG: &str = "strida:";

/// A plain dtype as text that [`dtype_from_text`] reads back, for storing in a file format.
///
/// It is the `descr` of a `.npy` header, without quotes if that is a type string. Unlike the
/// dtype's `Display`, it states every byte order, so it means the same on any machine.
///
/// ```
/// use strida_io::{dtype_from_text, dtype_to_text};
///
/// let record = ">i2,u1".parse()?;
/// let text = dtype_to_text(&record)?;
/// assert_eq!(text, "[('f0', '>i2'), ('f1', '|u1')]");
/// assert_eq!(dtype_from_text(&text)?, record);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn dtype_to_text(dtype: &DType) -> Result<String> {
    Ok(write(dtype)?.trim_matches('\'').into())
}

/// Reads what [`dtype_to_text`] writes: a `descr` list or tuple, or a type string. The name of a
/// plain dtype works too.
pub fn dtype_from_text(text: &str) -> Result<DType> {
    // A type string may start with a shape, but only a literal goes on with a quote or a list.
    let is_literal = text.trim_start_matches('(').starts_with(['[', '\'']);
    if is_literal { read(&Literal::parse(text)?) } else { read_type_string(text) }
}

/// The `descr` of `dtype`, as a Python literal.
pub(super) fn write(dtype: &DType) -> Result<String> {
    ensure!(
        dtype.is_plain(),
        Unsupported,
        "elements of {dtype} own resources, and files are never pickled; cast to a plain dtype"
    );
    disguise(dtype)?.descr()
}

/// `dtype`, with each part that NumPy lacks replaced by tagged raw bytes.
fn disguise(dtype: &DType) -> Result<DType> {
    if let Some((base, shape)) = dtype.sub_array() {
        return disguise(base)?.with_shape(shape);
    }
    if let Some(fields) = dtype.fields() {
        let mut record = RecordBuilder::new().itemsize(dtype.itemsize());
        for field in fields {
            record = record.field_at(field.name(), disguise(field.dtype())?, field.offset());
            record = field.title().into_iter().fold(record, RecordBuilder::title);
        }
        return record.build();
    }
    if dtype.is_raw() || !dtype.type_str().starts_with("|V") {
        return Ok(dtype.clone());
    }
    let name = dtype.name();
    ensure!(
        DType::parse_numpy(&name).map_or(true, |named| named == dtype.native()),
        DType,
        "the name '{name}' is registered for another dtype, so this one would not load as itself"
    );
    let mark = match dtype.byte_order() {
        Some(ByteOrder::Little) => '<',
        Some(ByteOrder::Big) => '>',
        None => '|',
    };
    DType::record([(format!("{TAG}{mark}{name}"), DType::void(dtype.itemsize())?)])
}

/// The registered dtype that `record` stands for, or else `record` itself.
fn reveal(record: DType) -> Result<DType> {
    let Some([field]) = record.fields() else { return Ok(record) };
    let tagged = field.name().strip_prefix(TAG).filter(|_| field.dtype().is_raw());
    let Some((mark @ ("<" | ">" | "|"), name)) = tagged.and_then(|tag| tag.split_at_checked(1))
    else {
        return Ok(record);
    };
    let Ok(dtype) = DType::parse_numpy(name) else { return Ok(record) };
    ensure!(
        dtype.is_plain() && dtype.itemsize() == record.itemsize(),
        DType,
        "the file holds '{name}' as {} plain bytes, which the dtype registered by that name is not",
        record.itemsize()
    );
    Ok(dtype.with_byte_order(if mark == ">" { ByteOrder::Big } else { ByteOrder::Little }))
}

/// The plain dtype that `descr` describes.
pub(super) fn read(descr: &Literal) -> Result<DType> {
    match descr {
        Literal::Text(text) => read_type_string(text),
        Literal::List(entries) => reveal(read_record(entries)?),
        Literal::Tuple(parts) if parts.len() == 2 => {
            read(&parts[0])?.with_shape(&parts[1].to_shape()?)
        }
        _ => Err(malformed("a 'descr' must be a type string or a list of fields")),
    }
}

fn read_type_string(text: &str) -> Result<DType> {
    let pickled = || {
        err!(
            Unsupported,
            "the array holds pickled Python objects, and files are never unpickled; \
             cast it to numbers or strings before saving it"
        )
    };
    if matches!(text.trim_start_matches(['|', '<', '>', '=']), "O" | "O4" | "O8" | "object") {
        return Err(pickled());
    }
    Some(DType::parse_numpy(text)?).filter(DType::is_plain).ok_or_else(pickled)
}

fn read_record(entries: &[Literal]) -> Result<DType> {
    let (mut record, mut end) = (RecordBuilder::new(), 0_usize);
    for entry in entries {
        let (name, title, dtype) = read_field(entry)?;
        let (offset, size) = (end, dtype.itemsize());
        let padding = name.is_empty() && dtype.kind() == Kind::Void && dtype.fields().is_none();
        if !padding {
            record =
                title.into_iter().fold(record.field_at(name, dtype, offset), RecordBuilder::title);
        }
        end = end.saturating_add(size);
    }
    record.itemsize(end).build()
}

/// The name, the title and the dtype.
fn read_field(entry: &Literal) -> Result<(&str, Option<&str>, DType)> {
    let misshapen = || malformed("a field must be (name, type) or (name, type, shape)");
    let (Literal::Tuple(parts) | Literal::List(parts)) = entry else { return Err(misshapen()) };
    let (name, dtype) = match &parts[..] {
        [name, descr] => (name, read(descr)?),
        [name, descr, shape] => (name, read(descr)?.with_shape(&shape.to_shape()?)?),
        _ => return Err(misshapen()),
    };
    // A field with a title is named `(title, name)`. One that is not text is dropped.
    match name {
        Literal::Text(name) => Ok((name, None, dtype)),
        Literal::Tuple(titled) => match &titled[..] {
            [Literal::Text(title), Literal::Text(name)] => Ok((name, Some(title), dtype)),
            [_, Literal::Text(name)] => Ok((name, None, dtype)),
            _ => Err(misshapen()),
        },
        _ => Err(misshapen()),
    }
}
