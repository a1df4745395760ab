//! How the arguments of a routine come from Python.

use std::str::FromStr;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use strida::{Arg, Array, ArrayRef, Axes, Blocks, Casting, DType, Number, ViewMut};
use strida_layout::{Dims, MAX_DIMS};

use super::Any;
use crate::args;
use crate::capi::fields::tuple_items;
use crate::capi::{Argument, Exact, Get, Literal, mismatch};
use crate::coerce::{Request, Value, any_array};
use crate::dtype::dtype_of;
use crate::element::number_of;
use crate::error::{Result, exception, raise, try_collect};
use crate::glue::{glue, type_name};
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

    #[inline(always)]
    fn by_default(default: Literal<'py>) -> Result<Self> {
        Self::take(&default.evaluate()?)
    }

    #[inline(always)]
    fn of(argument: Argument<'_, 'py>) -> Result<Self> {
        match argument {
            Argument::Given(object) => Self::take(object),
            Argument::Default(default) => Self::by_default(default),
            _ => Err(mismatch()),
        }
    }

    fn lend(&self, load: &mut Load) -> Result<Self::Lent<'_>>;
}

/// Anything that converts to an array, to be read.
pub struct In<'py>(pub Bound<'py, NdArray>);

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

/// Indices. Python's values are converted to integers, and an array must cast to them.
pub struct Positions<'py>(In<'py>);

impl<'py> Parameter<'py> for Positions<'py> {
    type Lent<'a>
        = &'a ArrayRef
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        let int64 = DType::of::<i64>();
        let request = Request { dtype: Some(&int64), ..Request::default() };
        if !object.is_instance_of::<NdArray>()
            && !object.hasattr(intern!(object.py(), "__array__"))?
        {
            return Ok(Self(In(request.convert(object)?)));
        }
        let array = any_array(object)?;
        Ok(Self(In(match array.get().array().dtype().kind().is_integer() {
            true => array,
            false => request.cast(&array, Casting::SameKind)?,
        })))
    }

    fn lend(&self, load: &mut Load) -> Result<&ArrayRef> {
        self.0.lend(load)
    }
}

/// The items of a sequence, which a mere iterable is not.
pub struct Listed<T>(pub Vec<T>);

impl<'py, T: Parameter<'py>> Parameter<'py> for Listed<T> {
    type Lent<'a>
        = Vec<T::Lent<'a>>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        let is_sequence = object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyTuple>()
            || !object.is_instance_of::<PyDict>() && object.hasattr("__getitem__")?;
        if !is_sequence {
            raise!(
                PyTypeError,
                "arrays to stack must be passed as a \"sequence\" type such as list or tuple."
            );
        }
        Vec::take(object).map(Self)
    }

    fn lend(&self, load: &mut Load) -> Result<Self::Lent<'_>> {
        self.0.lend(load)
    }
}

/// An array to be written, ours or NumPy's.
pub struct Out<'py> {
    pub given: Any<'py>,
    pub array: Bound<'py, NdArray>,
}

impl<'py> Parameter<'py> for Out<'py> {
    type Lent<'a>
        = ViewMut<'a>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        let array = match object.cast() {
            Ok(own) => own.clone(),
            Err(_) => glue!(object.py(), _dispatch.writable)?.call1((object,))?.cast_into()?,
        };
        Ok(Self { given: object.clone(), array })
    }

    fn lend(&self, load: &mut Load) -> Result<ViewMut<'_>> {
        load.add(self.array.get().array());
        self.array.get().array_mut()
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

    #[inline(always)]
    fn by_default(default: Literal<'py>) -> Result<Self> {
        (default.text != "None").then(|| T::by_default(default)).transpose()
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
        match (object.exact::<PyList>(), object.exact::<PyTuple>()) {
            (Some(list), _) => try_collect(list.iter().map(|item| T::take(&item))),
            (_, Some(tuple)) => try_collect(tuple_items(tuple).iter().map(T::take)),
            _ => try_collect(object.try_iter()?.map(|item| T::take(&item?))),
        }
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

    fn by_default(default: Literal<'py>) -> Result<Self> {
        default.unquoted().parse().map(Self).map_err(Into::into)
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
    String => |object| Ok(args::word(object, "the option")?.into_owned());
    Axes => |object| args::axes(Some(object), false);
    Number => |object| number_of(object)
        .ok_or_else(|| exception!(PyTypeError, "expected a number, not {}", type_name(object)));
}
