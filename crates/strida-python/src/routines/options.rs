//! The parameters that are options of NumPy's, with its spellings and its errors.

use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString};
use strida::{Axes, IntoAxes, Mode, Number, Side};
use strida_dtype::{Item, Kind};

use super::Any;
use super::parameter::{Load, Parameter};
use crate::args;
use crate::capi::{Get, Literal};
use crate::coerce::any_array;
use crate::error::{Result, raise, try_collect};

/// Defines a parameter that is lent as a clone of the value which a function takes from the object.
/// `default` spares making the object for a default that is a string.
macro_rules! options {
    ($($(#[$doc:meta])+ $name:ident($lent:ty) = $take:expr $(, default $default:expr)?;)+) => {$(
        $(#[$doc])+
        pub struct $name($lent);

        impl<'py> Parameter<'py> for $name {
            type Lent<'a> = $lent;

            fn take(object: &Any<'py>) -> Result<Self> {
                $take(object).map(Self)
            }

            $(fn by_default(_: Literal<'py>) -> Result<Self> {
                Ok(Self($default))
            })?

            fn lend(&self, _: &mut Load) -> Result<$lent> {
                Ok(Clone::clone(&self.0))
            }
        }
    )+};
}

options! {
    /// One integer, or `None` for the flattened array.
    OneAxis(Axes) = one_axis;
    /// What to do with an index that is out of bounds.
    IndexMode(Mode) = index_mode, default Mode::Raise;
    /// The `side` of a search.
    SearchSide(Side) = search_side, default Side::Left;
    /// The `kind` of a sort, as whether it is stable.
    SortKind(bool) = is_stable;
    /// The `kind` of a partition, of which there is one.
    PartitionKind(()) = partition_kind, default ();
    /// The places to partition at.
    Kth(Vec<isize>) = kth;
    /// The name of a field, or several.
    FieldNames(Vec<String>) = field_names;
}

fn one_axis(axis: &Any<'_>) -> Result<Axes> {
    Ok(if axis.is_none() { (..).into_axes() } else { args::integer(axis)?.into_axes() })
}

fn index_mode(mode: &Any<'_>) -> Result<Mode> {
    if mode.is_none() {
        return Ok(Mode::Raise);
    }
    if !mode.is_instance_of::<PyInt>() {
        return Ok(args::word(mode, "the mode")?.parse()?);
    }
    match mode.extract::<u8>() {
        Ok(number @ 0..3) => Ok([Mode::Clip, Mode::Wrap, Mode::Raise][usize::from(number)]),
        _ => raise!(PyValueError, "there is no clip mode {mode}"),
    }
}

fn search_side(side: &Any<'_>) -> Result<Side> {
    match &*args::word(side, "search side")? {
        "left" => Ok(Side::Left),
        "right" => Ok(Side::Right),
        _ => raise!(PyValueError, "search side must be 'left' or 'right' (got {side:?})"),
    }
}

fn is_stable(kind: &Any<'_>) -> Result<bool> {
    match args::word(kind, "sort kind")?.bytes().next().map(|first| first.to_ascii_lowercase()) {
        Some(b'q' | b'h') => Ok(false),
        Some(b'm' | b's') => Ok(true),
        _ => raise!(
            PyValueError,
            "sort kind must be one of 'quick', 'heap', or 'stable' (got {kind:?})"
        ),
    }
}

fn partition_kind(kind: &Any<'_>) -> Result<()> {
    if args::word(kind, "select kind")? != "introselect" {
        raise!(PyValueError, "select kind must be 'introselect' (got {kind:?})");
    }
    Ok(())
}

fn kth(kth: &Any<'_>) -> Result<Vec<isize>> {
    if let Some(only) = args::small_integer(kth) {
        return Ok(vec![only]);
    }
    let places = any_array(kth)?;
    let places = places.get().array();
    match places.dtype().kind() {
        Kind::Bool => raise!(PyValueError, "Booleans unacceptable as partition index"),
        kind if !kind.is_integer() => raise!(PyTypeError, "Partition index must be integer"),
        _ if places.ndim() > 1 => raise!(PyValueError, "kth array must have dimension <= 1"),
        _ => {
            let place = |item: Item<'_>| match item.to_number() {
                Some(Number::Int(place)) => place.try_into().unwrap_or(isize::MAX),
                _ => isize::MAX,
            };
            try_collect(places.items().map(place).map(Ok))
        }
    }
}

fn field_names(order: &Any<'_>) -> Result<Vec<String>> {
    match order.is_instance_of::<PyString>() {
        true => Ok(vec![order.extract()?]),
        false => Vec::take(order),
    }
}
