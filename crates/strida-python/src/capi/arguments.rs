//! Matching the arguments of a call to a [`Signature`], and converting them for a Rust function.

use std::ptr::null_mut;

use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use smallvec::SmallVec;

use super::signature::Kind;
use super::{IntoPython, Signature, enter};
use crate::args::Given;
use crate::error::{Error, Result, exception, raise};

type Any<'py> = Bound<'py, PyAny>;

/// The arguments for `*args`, borrowed from the caller.
#[derive(Clone, Copy)]
pub struct Rest<'a, 'py> {
    pub py: Python<'py>,
    objects: &'a [*mut PyObject],
}

impl<'a, 'py> Rest<'a, 'py> {
    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Borrowed<'a, 'py, PyAny>> {
        // SAFETY: the promise of `Call::bind`.
        self.objects.iter().map(move |&object| unsafe { Borrowed::from_ptr(self.py, object) })
    }

    #[inline(always)]
    pub fn as_slice(self) -> &'a [Any<'py>] {
        // SAFETY: the promise of `Call::bind`, and a `Bound` is a pointer.
        unsafe { std::slice::from_raw_parts(self.objects.as_ptr().cast(), self.objects.len()) }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.objects.is_empty()
    }

    /// The argument, if there is exactly one.
    #[inline(always)]
    pub fn only(self) -> Option<Borrowed<'a, 'py, PyAny>> {
        self.iter().next().filter(|_| self.objects.len() == 1)
    }
}

/// The arguments for `**kwargs`, if there are any, in a dict that is the call's own.
pub struct Keywords<'a, 'py>(pub Option<&'a Bound<'py, PyDict>>);

/// The arguments of one call, matched to `N` parameters.
pub struct Call<'a, 'py, const N: usize> {
    signature: &'static Signature,
    values: [Option<Borrowed<'a, 'py, PyAny>>; N],
    rest: Rest<'a, 'py>,
    keywords: Option<Bound<'py, PyDict>>,
}

impl<'a, 'py, const N: usize> Call<'a, 'py, N> {
    /// # Safety
    /// The pointers are those of a vectorcall, and stay valid for `'a`.
    #[inline(always)]
    pub unsafe fn bind(
        py: Python<'py>,
        signature: &'static Signature,
        (receiver, args, count, names): (*mut PyObject, *const *mut PyObject, isize, *mut PyObject),
    ) -> Result<Self> {
        let (count, first) = (count as usize, usize::from(signature.has_receiver));
        let room = signature.positional - first;
        if count > room && !signature.has_rest {
            return Err(too_many(signature, room, count));
        }
        // SAFETY: the caller's promise. There are `count` arguments, and then one for each name.
        unsafe {
            let values = std::array::from_fn(|place| match place.checked_sub(first) {
                None => Some(Borrowed::from_ptr(py, receiver)),
                Some(at) if at < room && at < count => Some(Borrowed::from_ptr(py, *args.add(at))),
                Some(_) => None,
            });
            let objects = match count > room {
                true => std::slice::from_raw_parts(args.add(room), count - room),
                false => &[],
            };
            let mut call = Self { signature, values, rest: Rest { py, objects }, keywords: None };
            if let Some(names) = Borrowed::from_ptr_or_opt(py, names) {
                let names = names.cast_unchecked::<PyTuple>();
                let objects = std::slice::from_raw_parts(args.add(count), names.len());
                let given = Rest { py, objects };
                call.keywords = bind_keywords(signature, &mut call.values, &names, given)?;
            }
            Ok(call)
        }
    }

    #[inline(always)]
    fn argument<'b, T: FromArgument<'b, 'py>>(&'b self, place: usize) -> Result<T> {
        T::from_argument(match (&self.values[place], self.signature.kinds[place]) {
            (_, Kind::Rest) => Argument::Rest(self.rest),
            (_, Kind::Keywords) => Argument::Keywords(self.keywords.as_ref()),
            (Some(value), _) => Argument::Given(value),
            (None, Kind::Optional(text)) => Argument::Default(Literal { py: self.rest.py, text }),
            (None, Kind::Required) => return Err(missing(self.signature, place)),
        })
    }
}

/// Puts each keyword argument in its place, and returns those that are for `**kwargs`.
fn bind_keywords<'a, 'py>(
    signature: &Signature,
    values: &mut [Option<Borrowed<'a, 'py, PyAny>>],
    names: &Bound<'py, PyTuple>,
    given: Rest<'a, 'py>,
) -> Result<Option<Bound<'py, PyDict>>> {
    let (function, mut others) = (signature.name, None);
    for (name, value) in names.iter_borrowed().zip(given.iter()) {
        let name = name.cast::<PyString>()?;
        let text = name.to_str().ok();
        match text.and_then(|text| signature.place_of(text)) {
            Some(place) if values[place].is_none() => values[place] = Some(value),
            Some(_) => {
                raise!(PyTypeError, "{function}() got multiple values for argument '{}'", *name)
            }
            None if signature.has_keywords => {
                others.get_or_insert_with(|| PyDict::new(given.py)).set_item(name, value)?;
            }
            None => {
                raise!(PyTypeError, "{function}() got an unexpected keyword argument '{}'", *name)
            }
        }
    }
    Ok(others)
}

#[cold]
fn too_many(signature: &Signature, most: usize, given: usize) -> Error {
    let name = signature.name;
    exception!(PyTypeError, "{name}() takes at most {most} positional arguments ({given} given)")
}

#[cold]
fn missing(signature: &Signature, place: usize) -> Error {
    let (function, name) = (signature.name, signature.names[place]);
    exception!(PyTypeError, "{function}() missing required argument '{name}'")
}

/// Makes a vectorcall of `function` from the tuple and the dict that a `tp_new` gets.
///
/// # Safety
/// The thread holds the GIL, and the pointers are those of a call of `tp_new`.
pub unsafe fn call_with_dict(
    function: ffi::PyCFunctionFastWithKeywords,
    class: *mut PyObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the caller's promise. `all` and `names` keep the arguments alive during the call.
    unsafe {
        enter(|py| {
            let args = Borrowed::from_ptr(py, args).cast_unchecked::<PyTuple>();
            let (mut all, mut names) = (args.iter().collect::<SmallVec<[_; 6]>>(), None);
            if let Some(keywords) = Borrowed::from_ptr_or_opt(py, keywords) {
                let (keys, values): (Vec<_>, Vec<_>) =
                    keywords.cast_unchecked::<PyDict>().iter().unzip();
                all.extend(values);
                names = Some(PyTuple::new(py, keys)?);
            }
            let pointers: SmallVec<[_; 6]> = all.iter().map(Bound::as_ptr).collect();
            let names = names.as_ref().map_or(null_mut(), Bound::as_ptr);
            let made = function(class, pointers.as_ptr(), args.len() as isize, names);
            Ok(Bound::from_owned_ptr_or_err(py, made)?)
        })
    }
}

/// What a call has for one parameter.
#[derive(Clone, Copy)]
pub enum Argument<'a, 'py> {
    Given(&'a Any<'py>),
    /// Nothing was given, and the signature has this default.
    Default(Literal<'py>),
    Rest(Rest<'a, 'py>),
    Keywords(Option<&'a Bound<'py, PyDict>>),
}

/// The default of a parameter: `None`, a bool, an integer or a string in single quotes.
#[derive(Clone, Copy)]
pub struct Literal<'py> {
    pub py: Python<'py>,
    pub text: &'static str,
}

impl<'py> Literal<'py> {
    #[inline(always)]
    pub fn unquoted(self) -> &'static str {
        self.text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(self.text)
    }

    #[inline(always)]
    pub fn evaluate(self) -> Result<Any<'py>> {
        match (self.text, self.text.parse::<isize>()) {
            ("None", _) => ().into_python(self.py),
            ("True" | "False", _) => (self.text == "True").into_python(self.py),
            (_, Ok(integer)) => Ok(integer.into_pyobject(self.py)?.into_any()),
            _ => Ok(PyString::new(self.py, self.unquoted()).into_any()),
        }
    }
}

impl<'py> Argument<'_, 'py> {
    #[inline(always)]
    pub fn py(self) -> Python<'py> {
        // SAFETY: an argument is that of a call, which holds the GIL for `'py`.
        unsafe { Python::assume_attached() }
    }
}

impl<'a, 'py> FromArgument<'a, 'py> for Argument<'a, 'py> {
    #[inline(always)]
    fn from_argument(argument: Self) -> Result<Self> {
        Ok(argument)
    }
}

/// A type that the Rust function in a row can take.
pub trait FromArgument<'a, 'py>: Sized {
    fn from_argument(argument: Argument<'a, 'py>) -> Result<Self>;
}

#[cold]
pub fn mismatch() -> Error {
    exception!(PySystemError, "a signature does not fit the parameters of its Rust function")
}

impl<'a, 'py, T: pyo3::PyTypeCheck> FromArgument<'a, 'py> for &'a Bound<'py, T> {
    #[inline(always)]
    fn from_argument(argument: Argument<'a, 'py>) -> Result<Self> {
        let Argument::Given(value) = argument else { return Err(mismatch()) };
        Ok(value.cast()?)
    }
}

/// Python's `None` is the same as leaving the argument out.
impl<'a, 'py, T: FromArgument<'a, 'py>> FromArgument<'a, 'py> for Option<T> {
    #[inline(always)]
    fn from_argument(argument: Argument<'a, 'py>) -> Result<Self> {
        match argument {
            Argument::Given(value) if value.is_none() => Ok(None),
            Argument::Default(_) => Ok(None),
            given => T::from_argument(given).map(Some),
        }
    }
}

/// Implements [`FromArgument`] with one arm for each kind of [`Argument`] that a type takes.
macro_rules! from_argument {
    ($($ty:ty { $($kind:ident($value:pat) => $result:expr),+ })+) => {$(
        impl<'a, 'py> FromArgument<'a, 'py> for $ty {
            #[inline(always)]
            fn from_argument(argument: Argument<'a, 'py>) -> Result<Self> {
                match argument {
                    $(Argument::$kind($value) => Ok($result),)+
                    _ => Err(mismatch()),
                }
            }
        }
    )+};
}

from_argument! {
    bool { Given(value) => value.is_truthy()?, Default(it) => it.text == "True" }
    isize { Given(value) => value.extract()?, Default(it) => it.text.parse().map_err(|_| mismatch())? }
    &'a str { Given(value) => value.cast::<PyString>()?.to_str()?, Default(it) => it.unquoted() }
    Given<'py> { Given(value) => Self(Some(value.clone())), Default(_) => Self(None) }
    Rest<'a, 'py> { Rest(rest) => rest }
    Keywords<'a, 'py> { Keywords(keywords) => Self(keywords) }
}

/// A Rust function of `N` parameters that can stand in a row. `Parameters` is the tuple of their
/// types.
pub trait Function<'a, 'py, Parameters, const N: usize> {
    fn invoke(self, call: &'a Call<'_, 'py, N>) -> Result<Any<'py>>;
}

/// Implements [`Function`] for each number of parameters.
macro_rules! functions {
    ([$($ty:ident $place:tt)*]) => {};
    ([$($ty:ident $place:tt)*] $next:ident $count:tt $($more:tt)*) => {
        impl<'a, 'py, F, R, $($ty),*> Function<'a, 'py, ($($ty,)*), $count> for F
        where
            F: FnOnce($($ty),*) -> Result<R>,
            R: IntoPython,
            $($ty: FromArgument<'a, 'py>),*
        {
            #[inline(always)]
            fn invoke(self, call: &'a Call<'_, 'py, $count>) -> Result<Any<'py>> {
                self($(call.argument::<$ty>($place)?),*)?.into_python(call.rest.py)
            }
        }
        functions!([$($ty $place)* $next $count] $($more)*);
    };
}

functions!([] A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6 A7 7 A8 8 A9 9 A10 10 A11 11 A12 12 A13 13 A14 14);
