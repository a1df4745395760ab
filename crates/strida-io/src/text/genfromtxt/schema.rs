//! Which columns are read, what they are called, and what is missing in each.

use strida_dtype::{DType, Field, Result, Scalar, ensure, err};
use strida_memory::try_collect;

use super::format::{ColumnKey, Converter, TableFormat};
use super::names::field_names;
use crate::text::columns::leaves;
use crate::text::row::Row;

pub(super) struct Schema<'a> {
    pub(super) format: &'a TableFormat<'a>,
    /// The number of cells in a row.
    pub(super) width: usize,
    pub(super) columns: Vec<Rules<'a>>,
    /// One for each field of the result, if that has names.
    pub(super) names: Option<Vec<String>>,
    /// The dtype as far as it is stated. It is a record if there are names.
    pub(super) dtype: Option<DType>,
}

/// How one column is read.
pub(super) struct Rules<'a> {
    pub(super) position: usize,
    /// The texts that stand for no value, each with the number that it is, if any.
    missing: Vec<(&'a str, Option<f64>)>,
    pub(super) fill: Option<&'a Scalar>,
    pub(super) converter: Option<&'a Converter<'a>>,
}

impl Rules<'_> {
    /// Whether `text`, which is trimmed, is empty or listed. `-999.0` is the listed `-999`.
    #[inline]
    pub(super) fn is_missing(&self, text: &str) -> bool {
        let is_same = |&(word, number): &(&str, Option<f64>)| {
            word == text
                || number.is_some_and(|number| text.parse() == Ok(number))
                    // Large integers may differ and still round to one float.
                    && !matches!((word.parse::<i128>(), text.parse()), (Ok(a), Ok(b)) if a != b)
        };
        text.is_empty() || self.missing.iter().any(is_same)
    }
}

impl<'a> Schema<'a> {
    /// `first` is the length of the first row of data, and `filled` the most cells that the first
    /// rows fill.
    pub(super) fn new(
        format: &'a TableFormat<'a>,
        header: Option<&Row>,
        first: Option<usize>,
        filled: usize,
    ) -> Result<Self> {
        let dtype = format.dtype.as_ref().map(|it| it.sub_array().map_or(it, |(base, _)| base));
        let fields = dtype.and_then(DType::fields);
        let named = |header: &Row| {
            if format.numpy { header.len() } else { header.filled().max(filled).min(header.len()) }
        };
        let width = header.map(named).or(first);
        let all_names = all_names(format, header, width.unwrap_or(0), fields)?;
        let positions = positions(format, width, &all_names, dtype)?;
        // Names that are as many as the chosen columns are theirs, unless they were looked up.
        let by_name = format.columns.iter().flatten().any(|key| matches!(key, ColumnKey::Name(_)));
        let is_headers = header.is_some() && format.names.is_none();
        let are_the_files = by_name || is_headers || all_names.len() > positions.len();
        let names = match format.columns.is_some() && width.is_some() && are_the_files {
            _ if all_names.is_empty() => None,
            true => Some(pick(&all_names, &positions, "names")?),
            false => Some(all_names.clone()),
        };
        let (width, has_rows) = (width.unwrap_or(0), width.is_some());
        let mut schema = Self { format, width, columns: Vec::new(), names, dtype: None };
        let by_field = by_name && header.is_none() && format.names.is_none();
        schema.dtype = dtype.map(|it| schema.stated(it, &positions, by_field)).transpose()?;
        let count = schema.count_columns(positions.len())?;
        let columns = positions[..count].iter().map(|&position| {
            Ok(Rules { position, missing: Vec::new(), fill: None, converter: None })
        });
        schema.columns = try_collect(columns)?;
        if has_rows {
            schema.assign_rules(&all_names)?;
        }
        Ok(schema)
    }

    /// Whether `row` has the cells that it should.
    pub(super) fn fits(&self, row: &Row) -> bool {
        match self.format.columns {
            Some(_) => self.columns.iter().all(|column| column.position < row.len()),
            None if row.len() == self.width => true,
            None => !self.format.numpy && (row.filled()..row.len()).contains(&self.width),
        }
    }

    /// `dtype` with the names and only the chosen fields. `by_field` says that their names chose them.
    fn stated(&mut self, dtype: &DType, positions: &[usize], by_field: bool) -> Result<DType> {
        let Some(names) = &mut self.names else { return Ok(dtype.clone()) };
        let Some(fields) = dtype.fields() else {
            return DType::record(names.iter().map(|name| (name, dtype.clone())));
        };
        if self.format.columns.is_some() && (by_field || fields.len() > positions.len()) {
            let chosen = pick(fields, positions, "fields")?;
            return DType::record(names.iter().zip(chosen.iter().map(|it| it.dtype().clone())));
        }
        if names.len() != fields.len() {
            names.resize(fields.len(), String::new());
            *names = field_names(names, self.format)?;
        }
        dtype.rename_fields(names.iter())
    }

    /// How many of `chosen` columns are read. NumPy leaves out those that no field is left for.
    fn count_columns(&mut self, chosen: usize) -> Result<usize> {
        let (wanted, is_allowed) = match (&self.dtype, &mut self.names) {
            (Some(record), _) if record.has_parts() => {
                let wanted = leaves(record)?.len();
                (wanted, self.format.numpy && wanted < chosen)
            }
            (None, Some(names)) if self.format.numpy => {
                names.truncate(chosen);
                (names.len(), false)
            }
            (None, Some(names)) => (names.len(), false),
            _ => (chosen, false),
        };
        ensure!(
            wanted == chosen || is_allowed,
            Value,
            "the names and the dtype stand for {wanted} columns, but there are {chosen}; check the \
             delimiter, or choose the columns"
        );
        Ok(wanted)
    }

    fn assign_rules(&mut self, all_names: &[String]) -> Result<()> {
        let format = self.format;
        for (key, word) in &format.missing {
            let word = (word.trim(), word.trim().parse().ok());
            self.each(key.as_ref(), all_names, |column| column.missing.push(word))?;
        }
        // A fill for one column wins over a fill for all.
        let (general, own): (Vec<_>, Vec<_>) = format.fills.iter().partition(|it| it.0.is_none());
        for (key, fill) in general.into_iter().chain(own) {
            self.each(key.as_ref(), all_names, |column| column.fill = Some(fill))?;
        }
        format.converters.iter().try_for_each(|(key, converter)| {
            self.each(Some(key), all_names, |column| column.converter = Some(converter))
        })
    }

    /// Changes the column of `key` if it is read, or all columns for no key.
    fn each(
        &mut self,
        key: Option<&ColumnKey>,
        all_names: &[String],
        change: impl FnMut(&mut Rules<'a>),
    ) -> Result<()> {
        let own = |name| self.names.iter().flatten().position(|it| it == name);
        let wanted = match key {
            None => None,
            Some(key) => {
                let read = match key {
                    ColumnKey::Name(name) => {
                        own(name).and_then(|at| self.columns.get(self.first_column_of(at)))
                    }
                    ColumnKey::Position(_) => None,
                };
                let found =
                    read.map_or_else(|| position(key, all_names, self.width), |it| Ok(it.position));
                match found {
                    Ok(at)
                        if at < self.width || read.is_some() || self.format.columns.is_some() =>
                    {
                        Some(at)
                    }
                    _ if self.format.numpy => return Ok(()),
                    Ok(at) => return Err(no_such_column(at as isize, self.width)),
                    Err(error) => return Err(error),
                }
            }
        };
        self.columns
            .iter_mut()
            .filter(|it| wanted.is_none_or(|at| it.position == at))
            .for_each(change);
        Ok(())
    }

    /// The index of the first column that a field takes. A field with parts takes several.
    pub(super) fn first_column_of(&self, field: usize) -> usize {
        let Some(fields) = self.dtype.as_ref().and_then(DType::fields) else { return field };
        let count = |it: &Field| {
            if it.dtype().has_parts() { leaves(it.dtype()).map_or(0, |all| all.len()) } else { 1 }
        };
        fields.iter().take(field).map(count).sum()
    }
}

/// The names of the file's columns or of the chosen ones: those given, the header's or the dtype's.
fn all_names(
    format: &TableFormat<'_>,
    header: Option<&Row>,
    width: usize,
    fields: Option<&[Field]>,
) -> Result<Vec<String>> {
    let names: Vec<&str> = match (&format.names, header, fields) {
        (Some(names), ..) => names.iter().map(String::as_str).collect(),
        (None, Some(header), _) => {
            (0..width).map(|at| header.decoded_cell(at)).collect::<Result<_>>()?
        }
        (None, None, Some(fields)) => {
            let is_unnamed = fields.iter().zip(0..).all(|(it, n)| it.name() == format!("f{n}"));
            fields.iter().map(|field| if is_unnamed { "" } else { field.name() }).collect()
        }
        (None, None, None) => Vec::new(),
    };
    field_names(&names, format)
}

/// Where the columns that are read are in a row of `width` cells. With no row, only the dtype or the
/// names tell what the columns are.
fn positions(
    format: &TableFormat<'_>,
    width: Option<usize>,
    names: &[String],
    dtype: Option<&DType>,
) -> Result<Vec<usize>> {
    let count = match (&format.columns, width, dtype.filter(|it| it.has_parts())) {
        (Some(keys), Some(width), _) => {
            return keys.iter().map(|key| position(key, names, width)).collect();
        }
        (None, Some(width), _) => width,
        (_, None, Some(record)) => leaves(record)?.len(),
        (_, None, None) => names.len(),
    };
    try_collect((0..count).map(Ok))
}

fn position(key: &ColumnKey, names: &[String], width: usize) -> Result<usize> {
    match *key {
        ColumnKey::Name(ref name) => {
            let found = names.iter().position(|it| it == name);
            found.ok_or_else(|| err!(Value, "there is no column '{name}' among {names:?}"))
        }
        ColumnKey::Position(at) => {
            let from = if at < 0 { width } else { 0 };
            from.checked_add_signed(at).ok_or_else(|| no_such_column(at, width))
        }
    }
}

fn no_such_column(position: isize, width: usize) -> strida_dtype::Error {
    err!(Value, "there is no column {position}, since a row has {width} cells")
}

fn pick<T: Clone>(all: &[T], positions: &[usize], what: &str) -> Result<Vec<T>> {
    let absent = |at| err!(Value, "column {at} is chosen, but there are only {} {what}", all.len());
    positions.iter().map(|&at| all.get(at).cloned().ok_or_else(|| absent(at))).collect()
}
