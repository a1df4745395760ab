//! How the arguments of a routine come from Python.

use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::PyList;
use strida::{Arg, Array, ArrayRef, Axes, Blocks, DType, Number, ViewMut};
use strida_layout::{Dims, MAX_DIMS};

use super::Any;
use crate::args;
use crate::capi::Get;
use crate::coerce::{Value, any_array};
use crate::dtype::dtype_of;
use crate::element::number_of;
use crate::error::{Result, exception, try_collect};
use crate::glue::type_name;
use crate::ndarray::NdArray;

/// Runs a builder into `out` if that was given, and otherwise gives its new array.
pub fn run<B>(
    builder: B,
    out: Option<&mut ViewMut<'_>>,
    run: fn(B) -> strida::Result<Array>,
    run_into: fn(B, &mut ArrayRef) -> strida::Result<()>,
) -> strida::Result<Option<Array>> {
    match out {
        Some(out) => run_into(builder, out).map(|()| None),
        None => run(builder).map(Some),
    }
}

/// How much a call has to do, which decides whether it releases the GIL.
#[derive(Default)]
pub struct Load {
    elements: usize,
    objects: bool,
}

impl Load {
    pub fn add(&mut self, array: &ArrayRef) {
        self.elements = self.elements.saturating_add(array.size());
        self.objects |= !array.dtype().is_plain();
    }

    pub fn elements(&self) -> usize {
        self.with(0)
    }

    /// As [`elements`](Self::elements), for a call that makes so many `more`.
    pub fn with(&self, more: usize) -> usize {
        if self.objects { 0 } else { self.elements.saturating_add(more) }
    }
}

/// An argument that is held under the GIL, and lent in a form that does not need it.
pub trait Parameter<'py>: Sized {
    type Lent<'a>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self>;

    fn lend(&self, load: &mut Load) -> Result<Self::Lent<'_>>;
}

/// Anything that converts to an array, to be read.
pub struct In<'py>(Bound<'py, NdArray>);

impl<'py> Parameter<'py> for In<'py> {
    type Lent<'a>
        = &'a ArrayRef
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        any_array(object).map(Self)
    }

    fn lend(&self, load: &mut Load) -> Result<&ArrayRef> {
        load.add(self.0.get().array());
        Ok(self.0.get().array())
    }
}

/// An `ndarray` to be written.
pub struct Out<'py>(Bound<'py, NdArray>);

impl<'py> Parameter<'py> for Out<'py> {
    type Lent<'a>
        = ViewMut<'a>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        let not_one = |_| exception!(PyTypeError, "expected an ndarray, not {}", type_name(object));
        Ok(Self(object.cast().map_err(not_one)?.clone()))
    }

    fn lend(&self, load: &mut Load) -> Result<ViewMut<'_>> {
        load.add(self.0.get().array());
        self.0.get().array_mut()
    }
}

impl<'py> Parameter<'py> for Value<'py> {
    type Lent<'a>
        = Arg<'a>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        Self::new(object)
    }

    fn lend(&self, load: &mut Load) -> Result<Arg<'_>> {
        self.array().into_iter().for_each(|array| load.add(array));
        self.arg()
    }
}

impl<'py, T: Parameter<'py>> Parameter<'py> for Option<T> {
    type Lent<'a>
        = Option<T::Lent<'a>>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        (!object.is_none()).then(|| T::take(object)).transpose()
    }

    fn lend(&self, load: &mut Load) -> Result<Self::Lent<'_>> {
        self.as_ref().map(|value| value.lend(load)).transpose()
    }
}

impl<'py, T: Parameter<'py>> Parameter<'py> for Vec<T> {
    type Lent<'a>
        = Vec<T::Lent<'a>>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        try_collect(object.try_iter()?.map(|item| T::take(&item?)))
    }

    fn lend(&self, load: &mut Load) -> Result<Self::Lent<'_>> {
        try_collect(self.iter().map(|value| value.lend(load)))
    }
}

/// An array, or a list of such arguments.
pub enum NestedList<'py> {
    Array(In<'py>),
    List(Vec<Self>),
}

impl<'py> NestedList<'py> {
    fn take_at(object: &Any<'py>, depth: usize) -> Result<Self> {
        if !object.is_instance_of::<PyList>() {
            return In::take(object).map(Self::Array);
        }
        if depth == MAX_DIMS {
            return Err(exception!(PyValueError, "lists can be nested at most {MAX_DIMS} deep"));
        }
        try_collect(object.try_iter()?.map(|item| Self::take_at(&item?, depth + 1))).map(Self::List)
    }
}

impl<'py> Parameter<'py> for NestedList<'py> {
    type Lent<'a>
        = Blocks<'a>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        Self::take_at(object, 0)
    }

    fn lend(&self, load: &mut Load) -> Result<Blocks<'_>> {
        match self {
            Self::Array(array) => array.lend(load).map(Blocks::from),
            Self::List(items) => items.lend(load).map(Blocks::from),
        }
    }
}

impl<'py> Parameter<'py> for DType {
    type Lent<'a> = Self;

    fn take(object: &Any<'py>) -> Result<Self> {
        dtype_of(object)
    }

    fn lend(&self, load: &mut Load) -> Result<Self> {
        load.objects |= !self.is_plain();
        Ok(self.clone())
    }
}

/// An option that is spelled as text.
pub struct Word<T>(T);

impl<'py, T: FromStr<Err: Into<crate::error::Error>> + Clone + 'static> Parameter<'py> for Word<T> {
    type Lent<'a> = T;

    fn take(object: &Any<'py>) -> Result<Self> {
        args::word(object, "the option")?.parse().map(Self).map_err(Into::into)
    }

    fn lend(&self, _: &mut Load) -> Result<T> {
        Ok(self.0.clone())
    }
}

/// One integer or a sequence of them.
pub struct Ints(Dims<isize>);

impl<'py> Parameter<'py> for Ints {
    type Lent<'a> = &'a [isize];

    fn take(object: &Any<'py>) -> Result<Self> {
        args::dims(object).map(Self)
    }

    fn lend(&self, _: &mut Load) -> Result<&[isize]> {
        Ok(&self.0)
    }
}

macro_rules! plain_parameters {
    ($($ty:ty => |$object:ident| $take:expr;)+) => {$(
        impl<'py> Parameter<'py> for $ty {
            type Lent<'a> = Self;

            fn take($object: &Any<'py>) -> Result<Self> {
                $take
            }

            fn lend(&self, _: &mut Load) -> Result<Self> {
                Ok(Clone::clone(self))
            }
        }
    )+};
}

plain_parameters! {
    bool => |object| Ok(object.is_truthy()?);
    isize => |object| Ok(object.extract()?);
    f64 => |object| Ok(object.extract()?);
    String => |object| args::word(object, "the option");
    Axes => |object| args::axes(Some(object), false);
    Number => |object| number_of(object)
        .ok_or_else(|| exception!(PyTypeError, "expected a number, not {}", type_name(object)));
}
