//! The constructor, attributes and methods of `dtype`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};
use strida::raw::Transform;
use strida_dtype::{ByteOrder, Kind};

use super::{PyDType, fields, has_objects, has_part, notes, read_only, spelling};
use crate::args::Given;
use crate::capi::{Get, Member, members};
use crate::error::{Result, raise};
use crate::gil::attach;
use crate::ndarray::NdArray;
use crate::scalar;

type Any<'py> = Bound<'py, PyAny>;
type Own<'py> = Bound<'py, PyDType>;

pub const MEMBERS: &[Member] = members! {
    /// The type of an array's elements.
    new "dtype($cls, dtype, align=False, copy=False, metadata=...)" => new,
    /// The size of one element in bytes.
    get "itemsize" => |own: &Own| Result::Ok(own.get().original.itemsize()),
    /// The alignment that a C compiler would give an element.
    get "alignment" => |own: &Own| Result::Ok(own.get().original.alignment()),
    /// The letter of the broad family: one of `biufcmMOSTUV`.
    get "kind" => |own: &Own| Result::Ok(own.get().original.kind().code()),
    /// The name, which does not show the byte order.
    get "name" => name,
    /// The type string, such as `<f8`.
    get "str" => type_str,
    /// The scalar type.
    get "type" => scalar_type,
    /// `=` for this machine's byte order, `<` or `>` for the other, and `|` where there is none.
    get "byteorder" => byte_order,
    /// Whether this dtype and all its fields are in this machine's byte order.
    get "isnative" => |own: &Own| Result::Ok(own.get().original.is_native()),
    /// Whether this is a record that is laid out as a C compiler would.
    get "isalignedstruct" => |own: &Own| Result::Ok(own.get().dtype().is_aligned_record()),
    /// Whether the elements are or hold Python objects.
    get "_has_objects" => |own: &Own| Result::Ok(has_objects(&own.get().original)),
    /// Whether the elements are or hold variable-width strings.
    get "_has_strings" => |own: &Own| Result::Ok(has_part(&own.get().original, Kind::String)),
    /// Whether the elements are or hold references: to Python objects, or to the text of strings.
    get "hasobject" => |own: &Own| Result::Ok(!own.get().original.is_plain()),
    /// The names of the fields, or `None` if this is not a record.
    get "names" => names,
    set "names" => set_names,
    /// The dtype, offset and any title of each field, by name and by title; `None` if this is not
    /// a record.
    get "fields" => field_mapping,
    /// The element dtype and the shape, or `None` if this is not a sub-array.
    get "subdtype" => subdtype,
    /// What was given as `metadata`.
    get "metadata" => metadata,
    /// Whether this is the dtype `c`.
    get "_is_char" => |own: &Own| Result::Ok(notes::is_char(&own.get().original)),
    /// The same dtype in another byte order: `S` to swap, `<`, `>`, `=`, or `|` to keep it.
    def "newbyteorder($self, new_order='S', /)" => with_byte_order,
    /// The dtype of the field that has this name or title.
    def "_field($self, name)" => field,
};

fn new<'py>(
    class: &Bound<'py, PyType>,
    dtype: &Any<'py>,
    align: bool,
    copy: bool,
    metadata: Given<'py>,
) -> Result<Own<'py>> {
    let (py, parsed) = (class.py(), spelling::parse(dtype, align)?);
    match (metadata.0, dtype.cast::<PyDType>().ok()) {
        (Some(more), _) => {
            let all = more.cast::<PyDict>()?.copy()?;
            if let Some(old) = notes::metadata(&parsed) {
                all.update(old.bind(py).as_mapping())?;
            }
            PyDType::make(
                py,
                notes::annotate(py, parsed, |notes| notes.metadata = Some(all.unbind())),
            )
        }
        (None, _) if copy => PyDType::make(py, parsed),
        (None, Some(given)) => Ok(given.clone()),
        (None, None) => PyDType::wrap(py, &parsed),
    }
}

fn name(own: &Own<'_>) -> Result<String> {
    let dtype = own.get().dtype();
    Ok(match notes::void_subclass(&dtype) {
        Some(class) => dtype.name().replacen("void", &class.bind(own.py()).name()?.to_cow()?, 1),
        None => dtype.name(),
    })
}

fn type_str(own: &Own<'_>) -> Result<String> {
    let dtype = own.get().dtype();
    Ok(if dtype.kind() == Kind::String { dtype.to_string() } else { dtype.type_str() })
}

fn scalar_type<'py>(own: &Own<'py>) -> Result<Any<'py>> {
    scalar::type_for(own.py(), &own.get().original)
}

fn byte_order(own: &Own<'_>) -> Result<char> {
    Ok(match own.get().dtype().byte_order() {
        None => '|',
        Some(order) if order == ByteOrder::NATIVE => '=',
        Some(ByteOrder::Little) => '<',
        Some(ByteOrder::Big) => '>',
    })
}

fn names<'py>(own: &Own<'py>) -> Result<Option<Bound<'py, PyTuple>>> {
    Ok(fields::names(own.py(), &own.get().dtype())?)
}

fn set_names(own: &Own<'_>, names: &Any<'_>) -> Result<()> {
    let (py, old) = (names.py(), own.get().dtype());
    let Ok(names) = names.extract::<Vec<String>>() else {
        raise!(PyValueError, "the names must be a sequence of strings, one for each field");
    };
    let new = old.rename_fields(names)?;
    fields::forget_all();
    let array = own.get().renamable().and_then(|mut record| {
        record.latest = new.clone();
        record.array.as_ref().map(|array| array.bind(py).clone())
    });
    let array = array.and_then(|array| array.upgrade()?.cast_into::<NdArray>().ok());
    match array.filter(|array| *array.get().array().dtype() == old) {
        Some(array) => array.get().transform_in_place(&Transform::Reinterpret(&new)),
        None => Ok(()),
    }
}

fn field_mapping<'py>(own: &Own<'py>) -> Result<Option<Any<'py>>> {
    attach(|_| fields::mapping(own.py(), &own.get().dtype()))
}

fn field<'py>(own: &Own<'py>, name: &str) -> Result<Own<'py>> {
    PyDType::wrap(own.py(), own.get().dtype().field(name)?.dtype())
}

fn subdtype<'py>(own: &Own<'py>) -> Result<Option<(Own<'py>, Bound<'py, PyTuple>)>> {
    let Some((base, shape)) = own.get().original.sub_array() else { return Ok(None) };
    Ok(Some((PyDType::wrap(own.py(), base)?, PyTuple::new(own.py(), shape)?)))
}

fn metadata<'py>(own: &Own<'py>) -> Result<Option<Any<'py>>> {
    notes::metadata(&own.get().original).map(|all| read_only(all.bind(own.py()))).transpose()
}

fn with_byte_order<'py>(own: &Own<'py>, order: &str) -> Result<Own<'py>> {
    let old = own.get().dtype();
    let new = match order.chars().next().map(|first| first.to_ascii_lowercase()) {
        Some('s') => old.swapped(),
        Some('<' | 'l') => old.with_byte_order(ByteOrder::Little),
        Some('>' | 'b') => old.with_byte_order(ByteOrder::Big),
        Some('=' | 'n') => old.native(),
        Some('|' | 'i') => old,
        _ => raise!(PyValueError, "byteorder not recognized (got '{order}')"),
    };
    PyDType::wrap(own.py(), &new)
}
