//! The shape and dtype of nested sequences, and the array that they make.
//!
//! A first walk finds the shape and the dtype. It keeps each sequence as a tuple, so that the second
//! walk, which stores the elements, sees the same objects whatever Python code runs in between.

use pyo3::exceptions::{PyKeyError, PyMemoryError, PyRecursionError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBytes, PyComplex, PyFloat, PyInt, PyList, PyMemoryView, PyRange, PyString, PyTuple,
};
use strida::raw::{Layout, OwnedOperand, Transform};
use strida::{Array, ArrayRef, DType, Order, c128, promote_types};
use strida_dtype::Kind;
use strida_layout::{Dims, Shape, checked_size};

use super::{Request, assign_array, foreign};
use crate::capi::Get;
use crate::dtype::{PyDType, is_char};
use crate::element::{is_exact_text, number_of, own_dtype, pack, pack_any, text_len, time_dtype};
use crate::error::{Result, raise};
use crate::glue::glue;
use crate::ndarray::{NdArray, buffer};
use crate::object::{self, Object};
use crate::scalar;

/// No machine has the memory for more elements, and walking them would never end.
const MAX_ELEMENTS: usize = 1 << 40;

/// How many objects are walked between two looks for Ctrl-C.
const BETWEEN_SIGNALS: usize = 1024;

/// An object that turned out to be more than one element, unless it is an array of ours.
struct Node<'py> {
    /// Its place in the sequence that holds it.
    position: usize,
    /// The number of nodes inside it, which follow it in the list of all.
    inside: usize,
    /// The tuple of its items, or the array that it offers.
    contents: Bound<'py, PyAny>,
}

/// Counts the objects of a walk, and lets signals interrupt it.
#[derive(Default)]
struct Progress(usize);

impl Progress {
    #[inline]
    fn step(&mut self, py: Python<'_>) -> Result<()> {
        self.0 += 1;
        if self.0.is_multiple_of(BETWEEN_SIGNALS) {
            py.check_signals()?;
        }
        Ok(())
    }
}

fn push<'py>(
    nodes: &mut Vec<Node<'py>>,
    position: usize,
    contents: &Bound<'py, PyAny>,
) -> Result<()> {
    if nodes.try_reserve(1).is_err() {
        raise!(PyMemoryError, "cannot keep track of {} sequences and arrays", nodes.len() + 1);
    }
    nodes.push(Node { position, inside: 0, contents: contents.clone() });
    Ok(())
}

struct Discovery<'a> {
    /// The dtype that was asked for, which may leave its length or unit open.
    wanted: Option<&'a DType>,
    /// Whether that is the dtype `c`.
    splits_text: bool,
    found: Option<DType>,
    shape: Dims<usize>,
    /// The depth from which sequences are elements.
    limit: usize,
    /// Whether anything but sequences and arrays was met.
    has_elements: bool,
    progress: Progress,
}

fn is_open(dtype: &DType) -> bool {
    (dtype.itemsize() == 0 && !dtype.has_parts())
        || dtype.time_unit().is_some_and(|unit| unit.is_generic())
}

fn is_builtin_scalar(object: &Bound<'_, PyAny>) -> bool {
    object.is_instance_of::<PyInt>()
        || object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyBytes>()
        || object.is_none()
        || object.is_instance_of::<PyFloat>()
        || object.is_instance_of::<PyComplex>()
}

/// The array that `object` is or offers, through the buffer protocol or an array attribute,
/// and whether that is a copy which `object` made on request.
pub fn as_array<'py>(
    object: &Bound<'py, PyAny>,
    dtype: Option<&DType>,
    copy: Option<bool>,
) -> Result<Option<(Bound<'py, NdArray>, bool)>> {
    if let Ok(array) = object.cast::<NdArray>() {
        return Ok(Some((array.clone(), false)));
    }
    let py = object.py();
    let cannot = object.is_exact_instance_of::<PyList>()
        || object.is_exact_instance_of::<PyTuple>()
        || object.is_exact_instance_of::<PyRange>()
        || is_builtin_scalar(object)
        || scalar::is_exact(object)
        || scalar::is_scalar(object);
    if cannot {
        return Ok(None);
    }
    if object.is_exact_instance_of::<PyMemoryView>()
        && let Ok(format) = object.getattr(intern!(py, "format"))
    {
        let dtype = glue!(py, _formats.dtype_of)?.call1((format,))?;
        return Ok(Some((buffer::_from_buffer(object, &dtype)?, false)));
    }
    // Only the full conversion keeps a dtype's metadata.
    if foreign::is_array(object)
        && object.getattr(intern!(py, "dtype"))?.getattr(intern!(py, "metadata"))?.is_none()
        && let Some(view) = foreign::own_array(object)?
    {
        return Ok(Some((view, false)));
    }
    let dtype = dtype.filter(|dtype| !is_open(dtype)).map(|dtype| PyDType::wrap(py, dtype));
    let offered = glue!(py, _exchange.offered_array)?.call1((object, dtype.transpose()?, copy))?;
    let (array, is_copy): (Bound<'py, PyAny>, bool) = offered.extract()?;
    Ok(array.cast_into().ok().map(|array| (array, is_copy)))
}

/// The dtype that a cast of `source` to `wanted` gives.
pub fn complete_dtype(py: Python<'_>, wanted: &DType, source: &ArrayRef) -> Result<DType> {
    if !is_open(wanted) || source.dtype() == wanted {
        return Ok(wanted.clone());
    }
    if source.dtype().kind() != Kind::Object {
        return Ok(wanted.complete_for_values(source.dtype(), source.items())?);
    }
    let mut discovery = Discovery::new(Some(wanted), 0);
    for item in source.items() {
        discovery.element(&Object::read(py, item)?)?;
    }
    discovery.dtype()
}

/// A new array from a scalar or from nested sequences.
pub fn build(
    object: &Bound<'_, PyAny>,
    wanted: Option<&DType>,
    request: &Request<'_>,
) -> Result<Array> {
    let mut discovery = Discovery::new(wanted, request.max_dims);
    let mut nodes = Vec::new();
    discovery.visit(object, 0, 0, &mut nodes)?;
    let order = if request.order == Order::F { Order::F } else { Order::C };
    let dtype = discovery.dtype()?;
    let layout = Layout::contiguous(&discovery.shape, dtype.itemsize(), order)?;
    let is_assigned = dtype.kind().is_numeric() && !discovery.has_elements;
    let mut array = Array::from(if is_assigned || dtype.sub_array().is_some() {
        // SAFETY: the layout is dense, and elements with parts start initialised. Otherwise `fill` only
        // assigns arrays, which reads nothing, and writes every element or fails.
        unsafe { OwnedOperand::uninit(layout, dtype.clone()) }?
    } else {
        OwnedOperand::zeroed_with(layout, dtype.clone())?
    });
    fill(&mut array, &mut Dims::new(), object, &nodes, &mut discovery.progress)?;
    // Each sub-array is one element while it is filled, and only then becomes axes.
    Ok(match dtype.sub_array() {
        Some(_) => array.into_operand().transform(&Transform::Part(&dtype, 0))?.into(),
        None => array,
    })
}

impl<'a> Discovery<'a> {
    fn new(wanted: Option<&'a DType>, limit: usize) -> Self {
        let (splits_text, progress) = (wanted.is_some_and(is_char), Progress::default());
        let shape = Dims::new();
        Self { wanted, splits_text, found: None, shape, limit, has_elements: false, progress }
    }

    fn dtype(&self) -> Result<DType> {
        let dtype = self.found.as_ref().or(self.wanted).cloned().unwrap_or_else(DType::of::<f64>);
        Ok(match dtype.kind() {
            Kind::Bytes if dtype.itemsize() == 0 => DType::bytes(1)?,
            Kind::Unicode if dtype.itemsize() == 0 => DType::unicode(1)?,
            _ => dtype,
        })
    }

    /// Takes in the object at `position` of a sequence. At depth 0 it is known to offer no array.
    fn visit<'py>(
        &mut self,
        object: &Bound<'py, PyAny>,
        depth: usize,
        position: usize,
        nodes: &mut Vec<Node<'py>>,
    ) -> Result<()> {
        if self.splits_text
            && let Some(items) = characters(object)?
        {
            push(nodes, position, &items)?;
            return self.sequence(&items, depth, nodes);
        }
        let is_record =
            || object.is_instance_of::<PyTuple>() && self.wanted.is_some_and(DType::has_parts);
        let single = object.is_exact_instance_of::<PyFloat>()
            || is_builtin_scalar(object)
            || is_record()
            || scalar::is_scalar(object);
        if !single {
            if let Ok(array) = object.cast::<NdArray>() {
                return self.array(object.py(), array.get().array(), depth);
            }
            if let Some(own) = foreign::own_scalar(object)? {
                self.meet(depth, &[], true)?;
                return self.element(&own);
            }
            let offered = match foreign::own_array(object)? {
                None if depth > 0 => as_array(object, self.wanted, None)?.map(|(array, _)| array),
                found => found,
            };
            if let Some(array) = offered {
                self.array(object.py(), array.get().array(), depth)?;
                return push(nodes, position, &array);
            }
            if is_sequence(object)? {
                if depth >= self.limit {
                    return self.cut(self.limit);
                }
                if let Some(items) = items_of(object)? {
                    push(nodes, position, &items)?;
                    return self.sequence(&items, depth, nodes);
                }
            }
        }
        self.meet(depth, &[], true)?;
        self.element(object)
    }

    /// Takes in the items of the last node.
    fn sequence<'py>(
        &mut self,
        items: &Bound<'py, PyTuple>,
        depth: usize,
        nodes: &mut Vec<Node<'py>>,
    ) -> Result<()> {
        self.meet(depth, &[items.len()], items.is_empty())?;
        let (before, mut has_met_text) = (nodes.len(), false);
        for (position, item) in items.iter_borrowed().enumerate() {
            if depth >= self.limit {
                break;
            }
            self.progress.step(items.py())?;
            // The first string has settled the shape for the others.
            let is_text = is_exact_text(&item) && !self.splits_text;
            match is_text && has_met_text {
                true if self.wanted.is_some_and(|it| !is_open(it)) => {}
                true => self.element(&item)?,
                false => self.visit(&item, depth + 1, position, nodes)?,
            }
            has_met_text |= is_text;
        }
        nodes[before - 1].inside = nodes.len() - before;
        Ok(())
    }

    fn array(&mut self, py: Python<'_>, array: &ArrayRef, depth: usize) -> Result<()> {
        self.meet(depth, array.shape(), true)?;
        match self.wanted {
            None => self.include(array.dtype()),
            Some(wanted) if is_open(wanted) => self.include(&complete_dtype(py, wanted, array)?),
            Some(_) => Ok(()),
        }
    }

    /// Takes in axes of lengths `lens` from `depth` on, below which there is nothing if `last`.
    #[inline]
    fn meet(&mut self, depth: usize, lens: &[usize], last: bool) -> Result<()> {
        for (axis, &len) in (depth..).zip(lens) {
            match self.shape.get(axis) {
                Some(&known) if known == len => {}
                None if axis < self.limit => self.grow(len)?,
                _ => return self.cut(axis.min(self.limit)),
            }
        }
        let end = depth + lens.len();
        if last && end < self.shape.len() {
            return self.cut(end);
        }
        if last {
            self.limit = self.limit.min(end);
        }
        Ok(())
    }

    fn grow(&mut self, len: usize) -> Result<()> {
        self.shape.push(len);
        if checked_size(&self.shape)? > MAX_ELEMENTS {
            raise!(PyMemoryError, "the sequences nest to a shape too large for memory");
        }
        Ok(())
    }

    /// Makes `ndim` the number of axes, which only an array of objects can take.
    fn cut(&mut self, ndim: usize) -> Result<()> {
        self.limit = ndim;
        self.shape.truncate(ndim);
        if self.wanted.is_some_and(|wanted| wanted.kind() == Kind::Object) {
            return Ok(());
        }
        if ndim == strida_layout::MAX_DIMS {
            raise!(
                PyValueError,
                "setting an array element with a sequence. The requested array would exceed the \
                 maximum number of dimension of {ndim}."
            );
        }
        raise!(
            PyValueError,
            "setting an array element with a sequence. The requested array has an inhomogeneous \
             shape after {ndim} dimensions. The detected shape was {} + inhomogeneous part.",
            Shape::from(&self.shape[..])
        )
    }

    #[inline]
    fn element(&mut self, object: &Bound<'_, PyAny>) -> Result<()> {
        self.has_elements = true;
        let dtype = match self.wanted {
            Some(wanted) if !is_open(wanted) => return Ok(()),
            _ if self.has_room_for(object) => return Ok(()),
            Some(wanted) => completed_for(wanted, object)?,
            None => natural_dtype(object)?,
        };
        self.include(&dtype)
    }

    /// Whether `object` is a string that the dtype so far holds, so that it needs none of its own.
    #[inline]
    fn has_room_for(&self, object: &Bound<'_, PyAny>) -> bool {
        let room = match &self.found {
            Some(found) if !is_exact_text(object) || found.is_swapped() => return false,
            Some(found) if found.kind() == Kind::Unicode => found.itemsize() / 4,
            Some(found) if found.kind() == Kind::Bytes && object.is_instance_of::<PyBytes>() => {
                found.itemsize()
            }
            _ => return false,
        };
        object.len().is_ok_and(|len| len <= room)
    }

    #[inline]
    fn include(&mut self, dtype: &DType) -> Result<()> {
        self.found = Some(match &self.found {
            None => dtype.clone(),
            Some(found) if found == dtype && !(dtype.is_swapped() && self.wanted.is_none()) => {
                return Ok(());
            }
            Some(found) => match promote_types(found, dtype) {
                Err(_) if self.wanted.is_none() => object::dtype(),
                common => common?,
            },
        });
        Ok(())
    }
}

/// The characters of a string, unless it is just one.
fn characters<'py>(object: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, PyTuple>>> {
    let is_text = object.is_instance_of::<PyString>() || object.is_instance_of::<PyBytes>();
    if !is_text || object.len()? == 1 {
        return Ok(None);
    }
    Ok(Some(glue!(object.py(), _dtype.characters)?.call1((object,))?.cast_into()?))
}

fn is_sequence(object: &Bound<'_, PyAny>) -> Result<bool> {
    let py = object.py();
    // SAFETY: the object is alive.
    if unsafe { pyo3::ffi::PySequence_Check(object.as_ptr()) } == 0 {
        return Ok(false);
    }
    match object.len() {
        Err(error)
            if error.is_instance_of::<PyMemoryError>(py)
                || error.is_instance_of::<PyRecursionError>(py) =>
        {
            Err(error.into())
        }
        len => Ok(len.is_ok()),
    }
}

/// The items of a sequence, or `None` for a mapping that only looks like one.
fn items_of<'py>(object: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, PyTuple>>> {
    // SAFETY: the object is alive, and the result is a new reference or null.
    match unsafe {
        Bound::from_owned_ptr_or_err(object.py(), pyo3::ffi::PySequence_Tuple(object.as_ptr()))
    } {
        Err(error) if error.is_instance_of::<PyKeyError>(object.py()) => Ok(None),
        items => Ok(Some(items?.cast_into()?)),
    }
}

/// The dtype that one element has of itself.
fn natural_dtype(object: &Bound<'_, PyAny>) -> Result<DType> {
    if let Some(number) = number_of(object) {
        return Ok(own_dtype(number));
    }
    if let Some(item) = scalar::item_of(object) {
        return Ok(item.dtype().clone());
    }
    Ok(match object {
        _ if object.is_instance_of::<PyString>() => DType::unicode(object.len()?)?,
        _ if object.is_instance_of::<PyBytes>() => DType::bytes(object.len()?)?,
        _ if object.is_instance_of::<PyFloat>() => DType::of::<f64>(),
        _ if object.is_instance_of::<PyComplex>() => DType::of::<c128>(),
        _ if object.is_instance_of::<PyInt>() => {
            object.extract::<i128>().map_or_else(|_| object::dtype(), |n| own_dtype(n.into()))
        }
        _ => match (scalar::void_array(object)?, scalar::from_foreign(object)?) {
            (Some(array), _) => array.get().array().dtype().clone(),
            (_, Some(own)) => natural_dtype(&own)?,
            _ => object::dtype(),
        },
    })
}

/// `wanted` with the length or unit that one element needs.
fn completed_for(wanted: &DType, object: &Bound<'_, PyAny>) -> Result<DType> {
    let own = scalar::from_foreign(object)?;
    let object = own.as_ref().unwrap_or(object);
    let dtype = match wanted.kind() {
        Kind::Bytes | Kind::Unicode if scalar::item_of(object).is_some() => {
            wanted.native().complete_for(&natural_dtype(object)?)
        }
        Kind::Bytes => DType::bytes(text_len(object)?)?,
        Kind::Unicode => DType::unicode(text_len(object)?)?,
        Kind::Void => wanted.complete_for(&natural_dtype(object)?),
        kind => time_dtype(object, kind)?,
    };
    Ok(if wanted.is_swapped() { dtype.swapped() } else { dtype })
}

/// Stores `object` in the part of `array` that `index` leads to. `nodes` has its own node, if it has
/// one, and then those inside it.
fn fill(
    array: &mut ArrayRef,
    index: &mut Dims<usize>,
    object: &Bound<'_, PyAny>,
    nodes: &[Node<'_>],
    progress: &mut Progress,
) -> Result<()> {
    let is_element = index.len() == array.ndim();
    let contents = nodes.first().map_or(object, |node| &node.contents);
    if !is_element && let Ok(items) = contents.cast::<PyTuple>() {
        let mut rest = nodes.get(1..).unwrap_or_default();
        for (position, item) in items.iter_borrowed().enumerate() {
            let own = rest.first().filter(|node| node.position == position);
            let nodes;
            (nodes, rest) = rest.split_at(own.map_or(0, |node| 1 + node.inside));
            progress.step(object.py())?;
            index.push(position);
            match index.len() == array.ndim() && is_exact_text(&item) {
                true => pack_any(&item, array.operand_mut().item_mut(index)?)?,
                false => fill(array, index, &item, nodes, progress)?,
            }
            index.pop();
        }
        return Ok(());
    }
    match contents.cast::<NdArray>() {
        Ok(source) if !is_element || array.dtype().kind() != Kind::Object => {
            let mut part = array.view_mut();
            for &position in &*index {
                part = part.into_index_axis(0, position)?;
            }
            assign_array(object.py(), &mut part, source.get().array())
        }
        _ => pack(object, array.operand_mut().item_mut(index)?),
    }
}
