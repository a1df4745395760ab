//! Reads ahead at the top of a table, to find what the options leave open.
//!
//! The delimiter is judged on the titles, the header and the first rows of data, but only the
//! delimiter tells where the data starts. So the sample grows until it has as many lines of data as
//! it should. Unless the options allow it, that is no more than `max_rows`, so that no line is taken
//! which will not be read.

use strida_dtype::{ErrorKind, Result};

use super::dialect::Dialect;
use super::lines::{Beyond, Lines};
use super::row::Row;
use super::{Delimiter, LoadTxtOptions, delimiter, heading};

/// The most lines of data in the sample, and the size at which it stops growing.
pub(super) const SAMPLE_LINES: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;

pub(super) struct Head<'a> {
    pub(super) dialect: Dialect<'a>,
    pub(super) is_guessed: bool,
    pub(super) header: Option<Row>,
    /// The number of cells up to the last that any row of the sample fills.
    pub(super) filled: usize,
}

/// Leaves `lines` at the data.
pub(super) fn read<'a>(lines: &mut Lines<'_>, options: &'a LoadTxtOptions) -> Result<Head<'a>> {
    if options.strict {
        let dialect = Dialect::new(options, options.delimiter.unwrap_or(Delimiter::Whitespace));
        let header = heading::take(lines, &dialect, options)?;
        return Ok(Head { dialect, is_guessed: false, header, filled: 0 });
    }
    lines.beyond = Beyond::Keep;
    let stated = delimiter::stated(lines, options)?;
    let (top, wanted) = (lines.position, options.rows_to_take().min(SAMPLE_LINES));
    let mut sample_end = top + wanted;
    let (dialect, header, data) = loop {
        while lines.position < sample_end
            && (lines.position == top || lines.kept_bytes < SAMPLE_BYTES)
            && lines.next()?.is_some()
        {}
        lines.position = top;
        let delimiter = stated.unwrap_or_else(|| delimiter::guessed(lines, options));
        let dialect = Dialect::new(options, delimiter);
        // A row that is malformed with this delimiter may not be with the next.
        let header = unless_malformed(heading::take(lines, &dialect, options))?;
        let (data, mut row) = (lines.position, Row::default());
        if header.is_ok() && wanted > 0 {
            let _ = unless_malformed(dialect.next(lines, &mut row))?;
        }
        let needed = row.line.saturating_sub(1).max(data) + wanted;
        let needed = needed.max(lines.end_of_kept());
        if needed <= sample_end {
            break (dialect, header?, data);
        }
        (sample_end, lines.position) = (needed, top);
    };
    (lines.position, lines.beyond) = (data, Beyond::Stream);
    let mut filled = lines.look_ahead(|lines| {
        let rows = std::iter::from_fn(|| dialect.next_owned(lines).ok().flatten());
        Vec::from_iter(rows.map(|row| row.filled()))
    });
    filled.truncate(
        filled.len().saturating_sub(options.skip_footer.unwrap_or(0)).min(options.max_rows),
    );
    let filled = filled.into_iter().max().unwrap_or(0);
    Ok(Head { dialect, is_guessed: stated.is_none(), header, filled })
}

/// Fails at once if the stream did, and otherwise leaves the error to the caller.
fn unless_malformed<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error) if error.kind() != ErrorKind::Format => Err(error),
        result => Ok(result),
    }
}
