//! Dtypes to and from a header's `descr`.
//!
//! A dtype that NumPy lacks is stored as a record of one field of raw bytes, whose name holds the
//! dtype's: `[('strida:<bfloat16', '|V2')]`. Any reader of the format opens that, it can sit inside
//! another record, and the name survives being loaded and saved by a program that does not know it.
//!
//! An array whose elements own resources is [encoded](super::encoded), and stored as a vector of
//! single bytes. Their field's name holds the true dtype and shape: `strida:('utf8', (2, 3))`.

use strida_dtype::text::quoted;
use strida_dtype::{ByteOrder, DType, Kind, RecordBuilder, Result, Scalar, ensure, err};
use strida_layout::Shape;

use super::literal::{Literal, malformed};

const TAG: &str = "strida:";

/// A dtype that can be saved, as text that [`dtype_from_text`] reads back, for storing in a file format.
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
    Ok(to_text(dtype)?.trim_matches('\'').into())
}

/// Reads what [`dtype_to_text`] writes: a `descr` list or tuple, or a type string. The name of a
/// dtype works too.
pub fn dtype_from_text(text: &str) -> Result<DType> {
    // A type string may start with a shape, but only a literal goes on with a quote or a list.
    let is_literal = text.trim_start_matches('(').starts_with(['[', '\'']);
    let descr = if is_literal { Literal::parse(text)? } else { Literal::Text(text.into()) };
    read_any(&descr, read_name)
}

/// The dtype of the bytes of an encoded array of `dtype` and `shape`.
pub(super) fn wrap(dtype: &DType, shape: &[usize]) -> Result<DType> {
    let name = format!("{TAG}({}, {})", to_text(dtype)?, Shape::from(shape));
    DType::record([(name, DType::void(1)?)])
}

/// The dtype and the shape that were given to [`wrap`], if `bytes` came from there.
pub(super) fn unwrap(bytes: &DType) -> Result<Option<(DType, Vec<usize>)>> {
    let Some([field]) = bytes.fields().filter(|_| bytes.itemsize() == 1) else { return Ok(None) };
    let tag = field.name().strip_prefix(TAG).and_then(|tag| Literal::parse(tag).ok());
    let Some(Literal::Tuple(parts)) = tag else { return Ok(None) };
    let [descr, shape] = &parts[..] else { return Ok(None) };
    let dtype = read_any(descr, |name| {
        let hint = "the file's dtype must be installed first, as by `strida::strings::install()`";
        read_name(name).map_err(|error| error.context(hint))
    })?;
    Ok(Some((dtype, shape.to_shape()?)))
}

/// As [`write`], but a part that owns resources appears by its name. Its size depends on the machine,
/// so the record around it has no padding.
pub(super) fn to_text(dtype: &DType) -> Result<String> {
    if dtype.is_plain() {
        return write(dtype);
    }
    if let Some((base, shape)) = dtype.sub_array() {
        return Ok(format!("({}, {})", to_text(base)?, Shape::from(shape)));
    }
    if let Some(fields) = dtype.fields() {
        let entries = fields.iter().map(|field| {
            let name = quoted(field.name());
            let titled = field.title().map(|title| format!("({}, {name})", quoted(title)));
            Ok(format!("({}, {})", titled.unwrap_or(name), to_text(field.dtype())?))
        });
        return Ok(format!("[{}]", entries.collect::<Result<Vec<_>>>()?.join(", ")));
    }
    Scalar::zeroed(dtype.clone())?.as_item().encode(&mut Vec::new())?;
    let name = dtype.name();
    check_name(&name, |named| named.class() == dtype.class())?;
    Ok(quoted(&name))
}

fn check_name(name: &str, is_own: impl Fn(DType) -> bool) -> Result<()> {
    ensure!(
        DType::parse_numpy(name).map_or(true, is_own),
        DType,
        "the name '{name}' is registered for another dtype, so this one would not load as itself"
    );
    Ok(())
}

/// The `descr` of `dtype`, as a Python literal.
pub(super) fn write(dtype: &DType) -> Result<String> {
    ensure!(
        dtype.is_plain(),
        Unsupported,
        "elements of {dtype} own resources, so they cannot lie in a file as they are"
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
    check_name(&name, |named| named == dtype.native())?;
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
    read_any(descr, |text| Some(read_name(text)?).filter(DType::is_plain).ok_or_else(pickled))
}

/// Reads a dtype that has no parts.
type ReadLeaf = fn(&str) -> Result<DType>;

fn read_any(descr: &Literal, leaf: ReadLeaf) -> Result<DType> {
    match descr {
        Literal::Text(text) => leaf(text),
        Literal::List(entries) => reveal(read_record(entries, leaf)?),
        Literal::Tuple(parts) if parts.len() == 2 => {
            read_any(&parts[0], leaf)?.with_shape(&parts[1].to_shape()?)
        }
        _ => Err(malformed("a 'descr' must be a type string or a list of fields")),
    }
}

fn pickled() -> strida_dtype::Error {
    err!(
        Unsupported,
        "the array holds pickled Python objects, and files are never unpickled; \
         cast it to numbers or strings before saving it"
    )
}

fn read_name(text: &str) -> Result<DType> {
    if matches!(text.trim_start_matches(['|', '<', '>', '=']), "O" | "O4" | "O8" | "object") {
        return Err(pickled());
    }
    DType::parse_numpy(text)
}

fn read_record(entries: &[Literal], leaf: ReadLeaf) -> Result<DType> {
    let fields = entries.iter().map(|entry| read_field(entry, leaf)).collect::<Result<Vec<_>>>()?;
    let is_plain = fields.iter().all(|(.., dtype)| dtype.is_plain());
    let (mut record, mut end) = (RecordBuilder::new(), 0_usize);
    for (name, title, dtype) in fields {
        let (offset, size) = (end, dtype.itemsize());
        end = end.saturating_add(size);
        record = match is_plain {
            _ if name.is_empty() && dtype.kind() == Kind::Void && dtype.fields().is_none() => {
                continue;
            }
            true => record.field_at(name, dtype, offset),
            false => record.field(name, dtype),
        };
        record = title.into_iter().fold(record, RecordBuilder::title);
    }
    if is_plain { record.itemsize(end) } else { record }.build()
}

/// The name, the title and the dtype.
fn read_field(entry: &Literal, leaf: ReadLeaf) -> Result<(&str, Option<&str>, DType)> {
    let misshapen = || malformed("a field must be (name, type) or (name, type, shape)");
    let (Literal::Tuple(parts) | Literal::List(parts)) = entry else { return Err(misshapen()) };
    let (name, dtype) = match &parts[..] {
        [name, descr] => (name, read_any(descr, leaf)?),
        [name, descr, shape] => (name, read_any(descr, leaf)?.with_shape(&shape.to_shape()?)?),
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
