//! Joining tables on keys.
//!
//! The keys of both tables are sorted together, stably and with the left table first. So each run of
//! equal keys lists its left rows and then its right ones, and the join is their product. NaN and NaT
//! equal nothing, so each is a run of its own.

use std::str::FromStr;

use strida_array::{
    Array, ArrayLike, ArrayRef, DType, Error, Result, argsort, asarray, promote_types, s, take,
};
use strida_dtype::{ensure, err};
use strida_memory::try_vec;

use super::column::{Column, Heading, record_of};
use super::{Fill, fields_of, require_fields, strings};
use crate::join::total;
use crate::{check_same_values, concatenate};

/// Which rows a join keeps. It parses from NumPy's names: `inner`, `leftouter` and `outer`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JoinType {
    /// Those whose key is in both tables.
    #[default]
    Inner,
    /// All of the left table.
    LeftOuter,
    /// All of both tables.
    Outer,
}

impl FromStr for JoinType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "inner" => Ok(Self::Inner),
            "leftouter" => Ok(Self::LeftOuter),
            "outer" => Ok(Self::Outer),
            _ => Err(err!(Value, "a join is 'inner', 'leftouter' or 'outer', not '{name}'")),
        }
    }
}

/// A row for each pair of rows whose `keys` are equal, sorted by those keys. [`JoinBy`] has the
/// options.
///
/// The keys come first, in their common dtype, then the other fields of `left`, and then those of
/// `right`. Two fields of one name stand together, and their names end in `1` and `2`.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let may = rec::from_columns(["id", "mass"], ([2, 1], [20, 10]))?;
/// let june = rec::from_columns(["id", "mass"], ([2, 3], [22, 30]))?;
/// let both = rec::join_by(["id"], &may, &june)?;
/// assert_eq!(both.field("mass2")? - both.field("mass1")?, array![2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn join_by(
    keys: impl IntoIterator<Item = impl AsRef<str>>,
    left: &ArrayRef,
    right: &ArrayRef,
) -> Result<Array> {
    JoinBy::new(keys, left, right).run()
}

/// A [`join_by`] with options.
///
/// ```
/// # use strida::{prelude::*, rec::{self, Fill, JoinBy, JoinType}};
/// let may = rec::from_columns(["id", "mass"], ([2, 1], [20, 10]))?;
/// let june = rec::from_columns(["id", "mass"], ([2, 3], [22, 30]))?;
/// let join = JoinBy::new(["id"], &may, &june).suffixes("_may", "_june");
/// let all = join.join_type(JoinType::Outer).fill(Fill::value(0)).run()?;
/// assert_eq!(all.field("mass_june")?, array![0, 22, 30]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is joined until it is run"]
pub struct JoinBy<'a> {
    keys: Vec<String>,
    tables: [&'a ArrayRef; 2],
    join_type: JoinType,
    suffixes: [String; 2],
    fill: Fill,
}

impl<'a> JoinBy<'a> {
    /// Starts to join the flattened `left` and `right` on the fields named `keys`.
    pub fn new(
        keys: impl IntoIterator<Item = impl AsRef<str>>,
        left: &'a ArrayRef,
        right: &'a ArrayRef,
    ) -> Self {
        let (keys, suffixes) = (strings(keys), ["1", "2"].map(Into::into));
        Self {
            keys,
            tables: [left, right],
            join_type: JoinType::Inner,
            suffixes,
            fill: Fill::default(),
        }
    }

    /// Keeps rows that have no partner too. Their other fields need a [`fill`](Self::fill).
    pub fn join_type(self, join_type: JoinType) -> Self {
        Self { join_type, ..self }
    }

    /// Sets the endings for the names that both tables have.
    pub fn suffixes(self, left: impl Into<String>, right: impl Into<String>) -> Self {
        Self { suffixes: [left.into(), right.into()], ..self }
    }

    /// Fills the fields of a missing partner with these values.
    pub fn fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// Joins the tables.
    pub fn run(self) -> Result<Array> {
        let [left, right] = self.tables.map(|table| table.reshape(table.size()));
        let (left, right) = (left?, right?);
        let keys = self.all_keys([&left, &right])?;
        let [of_left, of_right, of_keys] =
            pair_rows(&Runs::of(&keys)?, left.size(), self.join_type)?;
        let mut sources = Vec::new();
        for field in fields_of(left.dtype())?.iter().filter(|field| self.is_key(field.name())) {
            let dtype = keys.dtype().field(field.name())?.dtype().clone();
            let heading = Heading { dtype, ..Heading::of(field) };
            sources.push((Column { heading, values: keys.field(field.name())? }, &of_keys));
        }
        let others = self.other_columns([&left, &right])?.into_iter();
        sources.extend(others.map(|(column, side)| (column, [&of_left, &of_right][side])));
        let dtype = record_of(sources.iter().map(|(column, _)| &column.heading), false)?;
        let mut result = Array::builder(of_keys.from.len()).dtype(&dtype).empty()?;
        for ((column, picks), field) in sources.iter().zip(fields_of(&dtype)?) {
            let (mut target, values) =
                (result.field_mut(field.name())?, take(&column.values, &picks.from, 0)?);
            if picks.to.len() == target.shape()[0] {
                target.assign(values)?;
            } else {
                self.fill.write(field.name(), &mut target)?;
                target.set(s![&asarray(&picks.to)?], values)?;
            }
        }
        Ok(result)
    }

    fn is_key(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key == name)
    }

    /// The keys of the left table and then those of the right, in their common dtype.
    fn all_keys(&self, tables: [&ArrayRef; 2]) -> Result<Array> {
        ensure!(!self.keys.is_empty(), Value, "a join needs at least one key");
        let common = |key: &String| {
            let [left, right] = tables.map(|table| key_dtype(table, key));
            Ok((key.clone(), promote_types(left?, right?)?))
        };
        let dtype = DType::record(self.keys.iter().map(common).collect::<Result<Vec<_>>>()?)?;
        let [left, right] = tables.map(|table| exact_keys(table, &dtype));
        concatenate([left?, right?], 0)
    }

    /// The columns that are not keys, in the order of the result, each with its table's position.
    fn other_columns<'t>(&self, tables: [&'t ArrayRef; 2]) -> Result<Vec<(Column<'t>, usize)>> {
        let [left, right] = tables.map(|table| Column::split(table.view()));
        let (mut left, mut right, mut columns) = (left?, right?, Vec::new());
        left.retain(|column| !self.is_key(&column.heading.name));
        right.retain(|column| !self.is_key(&column.heading.name));
        for column in left {
            let name = &column.heading.name;
            let Some(twin) = right.iter().position(|it| it.heading.name == *name) else {
                columns.push((column, 0));
                continue;
            };
            let differ = self.suffixes[0] != self.suffixes[1];
            ensure!(
                differ,
                Value,
                "both tables have a field '{name}', so the suffixes must differ"
            );
            for (side, Column { heading, values }) in
                [column, right.remove(twin)].into_iter().enumerate()
            {
                let heading = Heading::new(&(heading.name + &self.suffixes[side]), &heading.dtype);
                columns.push((Column { heading, values }, side));
            }
        }
        columns.extend(right.into_iter().map(|column| (column, 1)));
        Ok(columns)
    }
}

fn key_dtype<'a>(table: &'a ArrayRef, key: &str) -> Result<&'a DType> {
    let field = fields_of(table.dtype())?.iter().find(|field| field.name() == key);
    Ok(field
        .ok_or_else(|| err!(Value, "the key '{key}' is no field of {}", table.dtype()))?
        .dtype())
}

/// The keys of `table` as `dtype`. Large integers that became equal floats would match each other.
fn exact_keys(table: &ArrayRef, dtype: &DType) -> Result<Array> {
    let keys = require_fields(table, dtype)?;
    for name in fields_of(dtype)?.iter().map(|field| field.name()) {
        let (own, cast) = (table.field(name)?, keys.field(name)?);
        if own.dtype().kind().is_integer() && cast.dtype().kind().is_inexact() {
            check_same_values(&own, &cast)
                .map_err(|it| it.context(format_args!("the key '{name}'")))?;
        }
    }
    Ok(keys)
}

/// The positions of keys in sorted order, in runs of equal keys.
struct Runs {
    order: Vec<usize>,
    /// Whether each sorted key equals the next.
    repeats: Vec<bool>,
}

impl Runs {
    fn of(keys: &ArrayRef) -> Result<Self> {
        let order = argsort(keys, 0)?;
        let sorted = take(keys, &order, 0)?;
        let repeats = sorted.slice_axis(0, ..-1)?.equal(sorted.slice_axis(0, 1..)?)?;
        Ok(Self {
            order: order.into_astype(DType::of::<usize>())?.into_vec()?,
            repeats: repeats.to_vec()?,
        })
    }

    fn iter(&self) -> impl Iterator<Item = &[usize]> + Clone {
        let mut start = 0;
        std::iter::from_fn(move || {
            let len = 1 + self.repeats.get(start..)?.iter().take_while(|&&same| same).count();
            start += len;
            self.order.get(start - len..start)
        })
    }
}

/// Rows of a source, and the rows of the result that they go to.
struct Picks {
    from: Vec<usize>,
    to: Vec<usize>,
}

/// The picks from the left table, from the right one, and from the keys of both.
fn pair_rows(runs: &Runs, left_rows: usize, join_type: JoinType) -> Result<[Picks; 3]> {
    let sides = runs.iter().map(|run| run.split_at(run.partition_point(|&row| row < left_rows)));
    let kept = sides.filter(|(left, right)| match join_type {
        JoinType::Inner => !left.is_empty() && !right.is_empty(),
        JoinType::LeftOuter => !left.is_empty(),
        JoinType::Outer => true,
    });
    let rows = total(kept.clone().map(|(a, b)| a.len().max(1).saturating_mul(b.len().max(1))))?;
    let room = || Ok::<_, Error>(Picks { from: try_vec(rows)?, to: try_vec(rows)? });
    let mut picks = [room()?, room()?, room()?];
    let pairs =
        kept.flat_map(|(a, b)| or_none(a).flat_map(move |a| or_none(b).map(move |b| (a, b))));
    for (row, (left, right)) in pairs.enumerate() {
        let sources = [left, right.map(|right| right - left_rows), left.or(right)];
        for (picks, source) in picks.iter_mut().zip(sources) {
            picks.from.extend(source);
            picks.to.extend(source.map(|_| row));
        }
    }
    Ok(picks)
}

/// Each row or, if there are none, one missing row.
fn or_none(rows: &[usize]) -> impl Iterator<Item = Option<usize>> {
    rows.iter().copied().map(Some).chain(rows.is_empty().then_some(None))
}

/// The positions of the flattened `keys` that equal another, in the order of their values.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let table = rec::from_columns(["id", "mass"], ([7, 3, 7, 5], [1, 2, 3, 4]))?;
/// let twice = table.take(rec::find_duplicates(table.field("id")?)?, 0)?;
/// assert_eq!(twice.to_string(), "[(7, 1) (7, 3)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn find_duplicates(keys: impl ArrayLike) -> Result<Array> {
    duplicates(&asarray(&keys)?.ravel()?)
}

fn duplicates(keys: &ArrayRef) -> Result<Array> {
    let (runs, mut found) = (Runs::of(keys)?, try_vec(keys.size())?);
    found.extend(runs.iter().filter(|run| run.len() > 1).flatten().map(|&row| row as i64));
    Ok(found.into())
}
