//! Cuts lines into rows of cells.
//!
//! Quoting is that of RFC 4180. CSV parsers lack the rest: runs of whitespace as a delimiter,
//! comments at the end of a line, spaces before a quote, and an error for a quote left open.
//!
//! | | By default | Strict, as in NumPy |
//! |---|---|---|
//! | Whitespace | Spaces and tabs; a no-break space may be between thousands | All of Unicode's |
//! | Spaces between a delimiter and a quote | Dropped | The quote is plain text |
//! | Text after a closing quote | An error | Part of the cell |
//! | A quote left open | An error | Ends with the text |
//! | A line that is no row | Spaces, a Markdown fence, or empty cells that have no meaning | An empty one |

use strida_dtype::{Result, ensure};

use super::columns::{leaves, takes_words};
use super::lines::{Lines, append};
use super::row::{Row, push};
use super::{Delimiter, LoadTxtOptions};

/// Python's `str.isspace`.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// One way to cut lines into rows.
pub(super) struct Dialect<'a> {
    pub(super) delimiter: Delimiter,
    options: &'a LoadTxtOptions,
    /// Whether a row of empty cells is data. To a spreadsheet it is a blank line.
    keeps_empty_rows: bool,
    /// NumPy removes several or long comment marks first, so they win over a delimiter within them.
    strips_comments: bool,
    /// The bytes at which a cell may end.
    stops: [bool; 256],
    /// The bytes with which a cell may start and end if it needs no trimming or unquoting.
    plain_edges: [bool; 256],
    /// The delimiter, if it is a tab or an ASCII mark, and no quote can be taken for the end of a cell.
    /// For whitespace it is a space.
    plain_delimiter: Option<u8>,
}

impl<'a> Dialect<'a> {
    pub(super) fn new(options: &'a LoadTxtOptions, delimiter: Delimiter) -> Self {
        let mut stops = [false; 256];
        let mut add = |mark: char| {
            stops[usize::from(mark.encode_utf8(&mut [0; 4]).as_bytes()[0])] = true;
        };
        "\n\r#".chars().for_each(&mut add);
        options.comments.iter().flatten().filter_map(|mark| mark.chars().next()).for_each(&mut add);
        match delimiter {
            // Each of the other spaces starts with the same byte as one of the last four.
            Delimiter::Whitespace => {
                " \t\x0b\x0c\x1c\x1d\x1e\x1f\u{a0}\u{1680}\u{2000}\u{3000}".chars().for_each(add)
            }
            Delimiter::Char(mark) => add(mark),
        }
        let all_words =
            leaves(&options.dtype).is_ok_and(|all| all.iter().all(|it| takes_words(&it.dtype)));
        let keeps_empty_rows = options.fill.is_some() || options.has_converter() || all_words;
        let marks = options.comments.iter().flatten().flat_map(|mark| mark.chars());
        let strips_comments = options.strict
            && (marks.count() > 1 || options.trims_lines)
            && options.quote.is_none()
            && options.missing.is_empty();
        let is_plain = |mark: char| {
            options
                .quote
                .is_none_or(|quote| quote != mark && quote.is_ascii() && !stops[quote as usize])
        };
        let plain_delimiter = match delimiter {
            Delimiter::Char(mark)
                if (mark.is_ascii_punctuation() || mark == '\t') && is_plain(mark) =>
            {
                Some(mark as u8)
            }
            Delimiter::Whitespace if is_plain(' ') => Some(b' '),
            _ => None,
        };
        let keeps_spaces = options.strict && options.keep_spaces;
        let plain_edges = std::array::from_fn(|byte| {
            let mark = char::from(byte as u8);
            Some(mark) != options.quote && (mark.is_ascii_graphic() || keeps_spaces && mark == ' ')
        });
        Self {
            delimiter,
            options,
            keeps_empty_rows,
            strips_comments,
            stops,
            plain_edges,
            plain_delimiter,
        }
    }

    /// Reads the next row into `row`, and tells whether there was one.
    pub(super) fn next(&self, lines: &mut Lines<'_>, row: &mut Row) -> Result<bool> {
        self.next_or_skip(lines, row, |_| Ok(()))
    }

    pub(super) fn next_owned(&self, lines: &mut Lines<'_>) -> Result<Option<Row>> {
        let mut row = Row::default();
        Ok(self.next(lines, &mut row)?.then_some(row))
    }

    /// The row that `text` would be if it were line `number`.
    pub(super) fn row_of(&self, text: &str, number: usize) -> Result<Option<Row>> {
        let mut unread = Some(text);
        let mut source = |line: &mut Vec<u8>| match unread.take() {
            Some(text) => append(line, text.as_bytes()).map(|()| true),
            None => Ok(false),
        };
        let row = self.next_owned(&mut Lines::new(&mut source, 0)?)?;
        Ok(row.map(|row| Row { line: number, ..row }))
    }

    /// As [`next`](Self::next), and shows `skipped` each line that is no row.
    pub(super) fn next_or_skip(
        &self,
        lines: &mut Lines<'_>,
        row: &mut Row,
        skipped: impl Fn(&Row) -> Result<()>,
    ) -> Result<bool> {
        while self.cut(lines, row)? {
            if self.is_data(row) {
                return Ok(true);
            }
            skipped(row)?;
        }
        Ok(false)
    }

    fn is_data(&self, row: &Row) -> bool {
        match &row.cells[..] {
            [only] if only.quoted => true,
            [only] if self.options.strict => !only.range.is_empty(),
            [_] => {
                let language = row.cell(0).strip_prefix("```");
                let is_fence = language.is_some_and(|it| it.chars().all(char::is_alphabetic));
                !is_fence && row.filled() > 0
            }
            _ => self.options.strict || self.keeps_empty_rows || row.filled() > 0,
        }
    }

    fn cut(&self, lines: &mut Lines<'_>, row: &mut Row) -> Result<bool> {
        row.text.clear();
        row.unquoted.clear();
        row.cells.clear();
        (row.line, row.lossy) = (lines.position + 1, false);
        if !row.append_line(lines)? {
            return Ok(false);
        }
        self.prepare(row)?;
        if let Some(split) = &self.options.split {
            return split.cut(row, self.options).map(|()| true);
        }
        let mut start = 0;
        loop {
            if self.take_plain_cells(row, &mut start)? {
                return Ok(true);
            }
            let end = self.take_cell(lines, row, start)?;
            let rest = match self.delimiter {
                Delimiter::Char(mark) if row.text[end..].starts_with(mark) => {
                    start = end + mark.len_utf8();
                    continue;
                }
                Delimiter::Char(_) => end,
                Delimiter::Whitespace => self.after_blanks(&row.text, end),
            };
            if self.ends_row("", &row.text[rest..]) {
                return self.finish(row, rest).map(|()| true);
            }
            start = rest;
        }
    }

    /// Adds the cells from `start` on that the delimiter or the line's end closes and that need no other
    /// rule, and tells whether they end the row.
    #[inline]
    fn take_plain_cells(&self, row: &mut Row, start: &mut usize) -> Result<bool> {
        let Some(mark) = self.plain_delimiter else { return Ok(false) };
        let spaced = mark == b' ';
        loop {
            let rest = &row.text.as_bytes()[*start..];
            let len =
                rest.iter().position(|&byte| self.stops[usize::from(byte)]).unwrap_or(rest.len());
            let is_plain =
                |byte: Option<&u8>| byte.is_none_or(|&byte| self.plain_edges[usize::from(byte)]);
            let (cell, after) = rest.split_at(len);
            let is_last = matches!(after, [] | [b'\n'] | [b'\r', b'\n']);
            if !(is_plain(cell.first()) && is_plain(cell.last()) && (is_last || after[0] == mark)) {
                return Ok(false);
            }
            // Between spaces, a cell is never empty, and the next must not be a comment.
            let gap =
                if spaced { after.iter().take_while(|&&byte| byte == b' ').count() } else { 1 };
            let is_word = |byte: &u8| byte.is_ascii_graphic() && !self.stops[usize::from(*byte)];
            if spaced && (cell.is_empty() || !(is_last || after.get(gap).is_some_and(is_word))) {
                return Ok(false);
            }
            row.push_cell(*start..*start + len, false)?;
            if is_last {
                row.commented = false;
                return Ok(true);
            }
            *start += len + gap;
        }
    }

    fn prepare(&self, row: &mut Row) -> Result<()> {
        let options = self.options;
        ensure!(
            options.strict || row.line > 1 || !row.text.contains('\0'),
            Format,
            "this is not text, or it is UTF-16 with no byte-order mark; save it as CSV in UTF-8"
        );
        if self.strips_comments {
            for mark in options.comments.iter().flatten().filter(|mark| !mark.is_empty()) {
                let mut starts = row.text.match_indices(mark).map(|(at, _)| at);
                let start = starts.find(|&at| !self.starts_with_absent_value(&row.text[at..]));
                let start = start.unwrap_or(row.text.len());
                if !row.text[..start].contains(['\n', '\r']) {
                    row.text.truncate(start);
                }
            }
        }
        if options.trims_lines {
            // A quote may go on in the next line, and then the line end belongs to the cell.
            if options.quote.is_none_or(|quote| !row.text.contains(quote)) {
                row.text.truncate(row.text.trim_end_matches([' ', '\r', '\n']).len());
            }
            let indent = row.text.len() - row.text.trim_start_matches([' ', '\r', '\n']).len();
            row.text.drain(..indent);
        }
        Ok(())
    }

    /// Looks at what follows the last cell, from `end` on.
    fn finish(&self, row: &mut Row, end: usize) -> Result<()> {
        let rest = &row.text[end..];
        let is_line_end = matches!(rest, "" | "\n" | "\r" | "\r\n");
        if !is_line_end && rest.starts_with(['\n', '\r']) {
            let what = "a newline that is not quoted lies within one line; open the file as text";
            return Err(row.fault(row.len() - 1, what));
        }
        row.commented = !is_line_end && row.cells.last().is_some_and(|cell| !cell.quoted);
        Ok(())
    }

    /// Adds the cell that starts at `start` to the row, and tells where it ends.
    fn take_cell(&self, lines: &mut Lines<'_>, row: &mut Row, start: usize) -> Result<usize> {
        let (options, spaced) = (self.options, self.delimiter == Delimiter::Whitespace);
        let first =
            if spaced || !options.strict { self.after_blanks(&row.text, start) } else { start };
        if let Some(quote) = options.quote.filter(|&quote| row.text[first..].starts_with(quote)) {
            return self.take_quoted(lines, row, first + quote.len_utf8(), quote);
        }
        let start = if options.keep_spaces && !spaced { start } else { first };
        let end = start + self.bare_len(&row.text[start..]);
        let mut range = start..end;
        if !options.strict && (spaced || !options.keep_spaces) {
            range.start = end - row.text[range.clone()].trim_start().len();
            range.end = range.start + row.text[range.clone()].trim_end().len();
        }
        row.push_cell(range, false).map(|()| end)
    }

    fn take_quoted(
        &self,
        lines: &mut Lines<'_>,
        row: &mut Row,
        mut at: usize,
        quote: char,
    ) -> Result<usize> {
        let fault = |row: &Row, what| {
            row.fault(row.len(), format!("{what}; if {quote} is plain text, set quote(None)"))
        };
        let start = row.unquoted.len();
        loop {
            let Some(len) = row.text[at..].find(quote) else {
                push(&mut row.unquoted, &row.text[at..])?;
                at = row.text.len();
                match row.append_line(lines)? {
                    true => continue,
                    false if self.options.strict => break,
                    false => return Err(fault(row, "the quote is never closed")),
                }
            };
            let after = at + len + quote.len_utf8();
            let is_doubled = row.text[after..].starts_with(quote);
            push(&mut row.unquoted, &row.text[at..if is_doubled { after } else { at + len }])?;
            at = after + if is_doubled { quote.len_utf8() } else { 0 };
            if !is_doubled {
                break;
            }
        }
        if !self.options.strict && self.delimiter != Delimiter::Whitespace {
            at = self.after_blanks(&row.text, at);
        }
        let end = at + self.bare_len(&row.text[at..]);
        if end > at && !self.options.strict {
            return Err(fault(row, "text follows the closing quote"));
        }
        push(&mut row.unquoted, &row.text[at..end])?;
        row.push_cell(start..row.unquoted.len(), true).map(|()| end)
    }

    /// The length of the cell that `text` starts with, in which a quote has no meaning.
    fn bare_len(&self, text: &str) -> usize {
        let mut from = 0;
        loop {
            let stop = text.as_bytes()[from..].iter().position(|&b| self.stops[usize::from(b)]);
            let (cell, rest) = text.split_at(stop.map_or(text.len(), |stop| from + stop));
            if self.starts_with_delimiter(rest) || self.ends_row(cell, rest) {
                return cell.len();
            }
            from = cell.len() + 1;
        }
    }

    fn is_blank(&self, c: char) -> bool {
        let blank = match c {
            ' ' | '\t' => true,
            '\n' | '\r' => false,
            _ => self.options.strict && is_space(c),
        };
        blank && self.delimiter != Delimiter::Char(c)
    }

    fn after_blanks(&self, text: &str, start: usize) -> usize {
        text.len() - text[start..].trim_start_matches(|c| self.is_blank(c)).len()
    }

    fn starts_with_delimiter(&self, text: &str) -> bool {
        match self.delimiter {
            Delimiter::Whitespace => text.starts_with(|c| self.is_blank(c)),
            Delimiter::Char(mark) => text.starts_with(mark),
        }
    }

    /// Whether the line ends or a comment starts between `cell` and `rest`.
    fn ends_row(&self, cell: &str, rest: &str) -> bool {
        let is_marked = match (rest.as_bytes().first(), &self.options.comments) {
            (None | Some(b'\n' | b'\r'), _) => return true,
            (_, Some(marks)) => marks.iter().any(|mark| match mark.as_bytes() {
                [] => false,
                [only] => rest.as_bytes()[0] == *only,
                _ => rest.starts_with(mark),
            }),
            // Not so in `C#`, or in the `1.#INF` that some C libraries print.
            (Some(b'#'), None) => {
                cell.chars().last().is_none_or(|c| c.is_whitespace() || c.is_ascii_digit())
            }
            _ => false,
        };
        is_marked && !self.starts_with_absent_value(rest)
    }

    /// Whether `text` starts with a cell such as `#N/A`, which looks like a comment but is none.
    fn starts_with_absent_value(&self, text: &str) -> bool {
        let is_whole_cell = |len: usize| {
            let rest = &text[len..];
            let later = &rest[self.after_blanks(rest, 0)..];
            self.starts_with_delimiter(rest)
                || later.is_empty()
                || later.starts_with(['\n', '\r', ',', ';', '|'])
                || self.starts_with_delimiter(later)
        };
        let is_listed = |word: &String| text.starts_with(word) && is_whole_cell(word.len());
        if self.options.missing.iter().any(|word| !word.is_empty() && is_listed(word)) {
            return true;
        }
        if self.options.strict && !self.options.trims_lines {
            return false;
        }
        let in_code = |c: char| c.is_uppercase() || c.is_ascii_digit() || "#/¡¿!?".contains(c);
        let code =
            &text[..text.chars().take(32).take_while(|&c| in_code(c)).map(char::len_utf8).sum()];
        // What a spreadsheet shows for a value that it does not have, or has no room for.
        let is_error =
            match code.strip_prefix('#').map(|name| name.chars().collect::<Vec<_>>()).as_deref() {
                Some(['N', 'V' | 'A']) => true,
                Some([a, '/', b]) => a.is_alphabetic() && b.is_alphabetic(),
                Some([_, _, .., '!' | '?']) => true,
                Some(['#', '#', ..]) => {
                    code.bytes().all(|byte| byte == b'#')
                        && self.delimiter != Delimiter::Whitespace
                        && self.starts_with_delimiter(&text[code.len()..])
                }
                _ => false,
            };
        // With a cell after it, NumPy's `genfromtxt` would lose the row.
        let precedes_cell = self.delimiter != Delimiter::Whitespace
            && self.starts_with_delimiter(&text[code.len()..]);
        is_error && if self.options.strict { precedes_cell } else { is_whole_cell(code.len()) }
    }
}
