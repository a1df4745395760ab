//! What goes where a row has no value.

use std::fmt;

use strida_array::{Arg, ArrayLike, ArrayRef, Error, ErrorKind, Result, full};
use strida_dtype::Kind;
use strida_dtype::time::NAT;

/// The values for the gaps of a table: the fields that a row did not have, and the ends of short
/// columns. By default there are none, so a gap is an error.
///
/// ```
/// # use strida::prelude::*;
/// use strida::rec::{self, Fill, StackArrays};
///
/// let early = rec::from_columns(["day"], ([1],))?;
/// let late = rec::from_columns(["day", "rain", "visits"], ([2], [0.5], [40]))?;
/// assert!(rec::stack_arrays([&early, &late]).is_err());
///
/// let fill = Fill::value(0).field("rain", f64::NAN);
/// let all = StackArrays::new([&early, &late]).fill(fill).run()?;
/// assert_eq!(all.to_string(), "[(1, nan,  0) (2, 0.5, 40)]");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Fill {
    fields: Vec<(String, Result<Arg<'static>>)>,
    others: Others,
}

#[derive(Clone, Debug, Default)]
enum Others {
    #[default]
    Refused,
    Sentinels,
    Value(Result<Arg<'static>>),
}

impl Fill {
    /// Fills every field with `value`, cast as an assignment would cast it.
    pub fn value(value: impl ArrayLike) -> Self {
        Self { fields: Vec::new(), others: Others::Value(Arg::owned(&value)) }
    }

    /// Fills as NumPy's masked arrays do: with 999999, 1e20, true, NaT or `N/A`, cast to the field.
    /// A dtype of another kind gets its default value.
    pub fn sentinels() -> Self {
        Self { fields: Vec::new(), others: Others::Sentinels }
    }

    /// Fills the field that has this name in the result with a value of its own.
    pub fn field(mut self, name: impl Into<String>, value: impl ArrayLike) -> Self {
        self.fields.push((name.into(), Arg::owned(&value)));
        self
    }

    /// Fills all of `gap`, which is a new part of the field `name`.
    pub(super) fn write(&self, name: &str, gap: &mut ArrayRef) -> Result<()> {
        let own = self.fields.iter().rev().find(|(field, _)| field == name);
        match (own, &self.others) {
            _ if gap.is_empty() => Ok(()),
            (Some((_, value)), _) | (None, Others::Value(value)) => value
                .clone()
                .and_then(|value| gap.assign(value))
                .map_err(|error| error.context(format_args!("the fill of the field '{name}'"))),
            (None, Others::Sentinels) => write_sentinels(gap),
            (None, Others::Refused) => {
                let gap = Gap { field: name.into() };
                Err(Error::new(ErrorKind::Value, gap.to_string()).with_source(gap))
            }
        }
    }
}

fn write_sentinels(gap: &mut ArrayRef) -> Result<()> {
    let dtype = gap.dtype().clone();
    if let Some(fields) = dtype.fields() {
        return fields
            .iter()
            .try_for_each(|field| write_sentinels(&mut gap.field_mut(field.name())?));
    }
    match dtype.kind() {
        Kind::Bool => gap.assign(true),
        // As an array the number wraps to fit, as NumPy's does.
        Kind::Int | Kind::UInt => gap.assign(full((), 999_999)?),
        Kind::Float | Kind::Complex => gap.assign(1e20),
        Kind::Datetime | Kind::Timedelta => gap.assign(full((), NAT)?),
        Kind::Bytes | Kind::Unicode | Kind::String => gap.assign("N/A"),
        Kind::Object => gap.assign("?"),
        _ => Ok(()),
    }
}

/// The source of the error for a gap that the [`Fill`] has no value for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The name of the field in the result.
    pub field: String,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "some rows have no value for the field '{}', and it has no fill", self.field)
    }
}

impl std::error::Error for Gap {}
