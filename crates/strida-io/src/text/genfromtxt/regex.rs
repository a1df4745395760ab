//! Records from the matches of a pattern: NumPy's `fromregex`.

use regex::Regex;
use strida_dtype::{DType, Result, ensure, err};
use strida_memory::OwnedOperand;

use super::TableFormat;
use super::fill::Filler;
use super::schema::Schema;
use crate::text::columns::leaves;
use crate::text::{Delimiter, TextSource};

/// Reads a record of `dtype` from each match of `pattern`, which has the syntax of the `regex` crate.
///
/// The groups fill the fields by name if they have all the names, and otherwise in order. A pattern
/// with no group is one itself. A group that is empty is a missing cell of
/// [`genfromtxt`](super::genfromtxt). An error gives the line on which the match starts, and the
/// number of the field as its column.
///
/// ```
/// use strida_io::{TextSource, fromregex};
///
/// let log = TextSource::stream("ok in 12 ms\nfailed\nok in 7 ms\n".as_bytes());
/// let times = fromregex(log, r"(\w+) in (\d+)", &"U2,int32".parse()?)?;
/// assert_eq!(times.item(&[1])?.to_string(), "('ok', 7)");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn fromregex(source: TextSource<'_>, pattern: &str, dtype: &DType) -> Result<OwnedOperand> {
    let regex = Regex::new(pattern).map_err(|error| err!(Value, "{error}"))?;
    let groups = groups_for(dtype, &regex)?;
    let format = TableFormat { dtype: Some(dtype.clone()), ndmin: 1, ..TableFormat::default() };
    let (options, text) = (format.options()?, source.into_string()?);
    let schema = Schema::new(&format, None, Some(groups.len()), 0)?;
    let mut table = Filler::new(&schema, &options, Delimiter::Whitespace);
    let (mut line, mut counted) = (1, 0);
    for found in regex.captures_iter(&text) {
        let start = found.get_match().start();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
        counted = start;
        for &group in &groups {
            table.push_cell(found.get(group).map_or("", |cell| cell.as_str()))?;
        }
        table.end_row(line)?;
    }
    Ok(table.finish()?.data)
}

/// The number of the group that fills each leaf of `dtype`.
fn groups_for(dtype: &DType, regex: &Regex) -> Result<Vec<usize>> {
    let fields =
        dtype.fields().ok_or_else(|| err!(DType, "the dtype must be a record, not {dtype}"))?;
    let named = |name| regex.capture_names().position(|group| group == Some(name));
    let by_name: Option<Vec<_>> = fields.iter().map(|field| named(field.name())).collect();
    let count = regex.captures_len() - 1;
    let groups = by_name.unwrap_or_else(|| Vec::from_iter(count.min(1)..=count));
    let wanted = leaves(dtype)?.len();
    ensure!(
        groups.len() == wanted,
        Value,
        "{dtype} takes {wanted} groups, but the pattern has {count}"
    );
    Ok(groups)
}
