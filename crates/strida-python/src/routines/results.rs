//! What the caller of a routine gets: a scalar, an array of a subclass, or the output that it gave.
//!
//! The rules for subclasses are in `_dispatch.py`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use strida::Array;

use super::Any;
use super::parameter::{In, Out};
use crate::capi::{Exact, Get, IntoPython, Member, Rest, members};
use crate::coerce::Value;
use crate::error::Result;
use crate::glue::glue;
use crate::ndarray::NdArray;
use crate::scalar;

pub const FUNCTIONS: &[Member] = members! {
    /// `result` in the subclass of the model with the highest priority, if there is one.
    def "_same_class(result, *models)" =>
        |made: &Any<'py>, models: Rest<'_, 'py>| in_class(made.clone(), models.as_slice().iter()),
    /// What the caller gets for a new array: `out` filled with it, a scalar, or the array.
    def "_deliver(result, out=None, *models, casting='same_kind')" => deliver,
};

/// A result that becomes a scalar if it has no axes.
pub struct OrScalar(pub Array);

impl IntoPython for OrScalar {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        NdArray::or_scalar(py, self.0)
    }
}

fn is_subclass(model: &Any<'_>) -> bool {
    !model.is_exact_instance_of::<NdArray>() && model.is_instance_of::<NdArray>()
}

fn in_class<'a, 'py: 'a>(
    made: Any<'py>,
    models: impl Iterator<Item = &'a Any<'py>> + Clone,
) -> Result<Any<'py>> {
    if !models.clone().any(is_subclass) || !made.is_instance_of::<NdArray>() {
        return Ok(made);
    }
    let (py, models) = (made.py(), models.collect::<Vec<_>>());
    Ok(glue!(py, _dispatch.in_subclass)?.call1((made, PyTuple::new(py, models)?))?)
}

/// `made` in the class of the model with the highest priority, unless it is a scalar.
pub fn like<'py>(made: Any<'py>, models: &[&In<'py>]) -> Result<Any<'py>> {
    in_class(made, models.iter().map(|model| model.0.as_any()))
}

/// As [`like`], but an array of no subclass becomes a scalar if it has no axes.
pub fn like_or_scalar<'py>(made: Any<'py>, models: &[&In<'py>]) -> Result<Any<'py>> {
    like(made, models).and_then(or_scalar)
}

/// The output if one was given, and otherwise as [`like`].
pub fn out_or_like<'py>(
    made: Any<'py>,
    out: Option<Out<'py>>,
    model: &In<'py>,
) -> Result<Any<'py>> {
    out.map_or_else(|| like(made, &[model]), |out| Ok(out.given))
}

/// An argument that may be an array of a subclass.
pub trait Model<'py> {
    fn array(&self) -> Option<&Any<'py>>;
}

impl<'py> Model<'py> for In<'py> {
    fn array(&self) -> Option<&Any<'py>> {
        Some(&self.0)
    }
}

impl<'py> Model<'py> for Value<'py> {
    fn array(&self) -> Option<&Any<'py>> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }
}

/// As [`out_or_like`], but among equal priorities the first model wins, even a plain array.
pub fn out_or_like_first<'py>(
    made: Any<'py>,
    out: Option<Out<'py>>,
    models: &[impl Model<'py>],
) -> Result<Any<'py>> {
    let (py, arrays) = (made.py(), || models.iter().filter_map(Model::array));
    match out {
        Some(out) => Ok(out.given),
        None if !arrays().any(is_subclass) => Ok(made),
        None => Ok(glue!(py, _dispatch.first_class)?.call1((made, arrays().collect::<Vec<_>>()))?),
    }
}

fn or_scalar(made: Any<'_>) -> Result<Any<'_>> {
    match made.exact::<NdArray>().filter(|array| array.get().array().ndim() == 0) {
        Some(array) if array.get().array().dtype().has_parts() => Ok(array.get_item(())?),
        Some(array) => scalar::from_only_item(made.py(), array.get().array()),
        None => Ok(made),
    }
}

fn deliver<'py>(
    made: &Any<'py>,
    out: Option<&Any<'py>>,
    models: Rest<'_, 'py>,
    casting: &str,
) -> Result<Any<'py>> {
    match out {
        Some(out) => Ok(glue!(made.py(), _dispatch.filled)?.call1((out, made, casting))?),
        None => in_class(made.clone(), models.as_slice().iter()).and_then(or_scalar),
    }
}
