//! What can be said about a text file.

use std::fmt;
use std::sync::Arc;

use strida_dtype::{DType, ItemMut, Result, ensure};

use super::Split;

pub(super) type Converter = Arc<dyn Fn(usize, &str, ItemMut<'_>) -> Result<bool> + Send + Sync>;

/// What separates the cells of a row. A `char` converts to this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delimiter {
    /// Any run of spaces and tabs. Such a file has no empty cells.
    Whitespace,
    /// One character.
    Char(char),
}

impl From<char> for Delimiter {
    fn from(delimiter: char) -> Self {
        Self::Char(delimiter)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Selection {
    All,
    Positions(Vec<isize>),
    Names(Vec<String>),
}

/// How to read a table. What is not set is taken from the file, or is an error if that is ambiguous.
///
/// ```
/// use strida_io::{LoadTxtOptions, read_txt};
///
/// let file = "Tide gauge\r\nday;low;high\r\n1;0,25;4,5\r\n2;;4,75\r\n";
/// let error = read_txt(file.as_bytes(), &LoadTxtOptions::new()).unwrap_err();
/// assert!(error.to_string().starts_with("line 4, column 2: the cell is empty"));
///
/// let options = LoadTxtOptions::new().columns_named(["low", "high"]).fill("0");
/// assert_eq!(read_txt(file.as_bytes(), &options)?.as_slice::<f64>()?, [0.25, 4.5, 0.0, 4.75]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct LoadTxtOptions {
    pub(super) dtype: DType,
    pub(super) delimiter: Option<Delimiter>,
    /// Cuts lines in place of the delimiter and the quote.
    pub(super) split: Option<Split>,
    /// Whether spaces at the ends of a line are dropped before it is cut.
    pub(super) trims_lines: bool,
    pub(super) comments: Option<Vec<String>>,
    pub(super) quote: Option<char>,
    pub(super) skip_rows: usize,
    pub(super) skip_footer: Option<usize>,
    pub(super) max_rows: usize,
    pub(super) read_ahead: bool,
    pub(super) header: Option<bool>,
    pub(super) columns: Selection,
    pub(super) ragged: bool,
    pub(super) decimal: Option<char>,
    pub(super) thousands: Option<char>,
    pub(super) fill: Option<String>,
    pub(super) missing: Vec<String>,
    pub(super) latin1: bool,
    pub(super) keep_spaces: bool,
    pub(super) ndmin: usize,
    pub(super) converter: Option<Converter>,
    pub(super) column_converters: Vec<(isize, Converter)>,
    pub(super) strict: bool,
}

impl Default for LoadTxtOptions {
    fn default() -> Self {
        Self {
            dtype: DType::of::<f64>(),
            delimiter: None,
            split: None,
            trims_lines: false,
            comments: None,
            quote: Some('"'),
            skip_rows: 0,
            skip_footer: None,
            max_rows: usize::MAX,
            read_ahead: false,
            header: None,
            columns: Selection::All,
            ragged: false,
            decimal: None,
            thousands: None,
            fill: None,
            missing: Vec::new(),
            latin1: false,
            keep_spaces: false,
            ndmin: 0,
            converter: None,
            column_converters: Vec::new(),
            strict: false,
        }
    }
}

fn strings(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    texts.into_iter().map(Into::into).collect()
}

impl LoadTxtOptions {
    /// Reads every column as float64.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads exactly as `numpy.loadtxt` does, and takes nothing from the file.
    ///
    /// Cells are between whitespace, `#` always starts a comment, and there are no quotes and no
    /// header, unless other options say so. Every line that is not empty is a row, and rows may
    /// differ in length if [columns](Self::columns) are chosen. A string that is too long is cut, a
    /// float that is too large is infinite, and a bool is an integer.
    ///
    /// ```
    /// use strida_io::{LoadTxtOptions, read_txt};
    ///
    /// let options = LoadTxtOptions::numpy().delimiter(',').columns([1]);
    /// let table = read_txt("north,4,note\nTotal,1e999".as_bytes(), &options)?;
    /// assert_eq!(table.as_slice::<f64>()?, [4.0, f64::INFINITY]);
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn numpy() -> Self {
        Self { strict: true, ..Self::new() }
            .comments(["#"])
            .quote(None)
            .keep_spaces(true)
            .ragged(true)
    }

    /// The dtype of every cell or, if it is a record, of every row. A string of no stated length
    /// gets that of the longest cell, and a date with no unit the finest that any cell has.
    ///
    /// If the header has all the names of a record's fields, they are matched by name.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    /// What separates cells. By default it is `;`, a tab, `,` or `|` if most lines have one, and
    /// otherwise whitespace.
    pub fn delimiter(self, delimiter: impl Into<Delimiter>) -> Self {
        Self { delimiter: Some(delimiter.into()), ..self }
    }

    /// The marks that start a comment anywhere outside quotes; `[""]` for none.
    ///
    /// By default `#` does, unless it is inside a word. A cell that is [missing](Self::missing), or
    /// a spreadsheet's error code such as `#N/A`, is never a comment.
    pub fn comments(self, marks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { comments: Some(strings(marks)), ..self }
    }

    /// The character that quotes a cell, and stands for itself there when doubled. The default is `"`.
    pub fn quote(self, quote: impl Into<Option<char>>) -> Self {
        Self { quote: quote.into(), ..self }
    }

    /// Ignores this many lines at the top, blank lines and comments included.
    pub fn skip_rows(self, lines: usize) -> Self {
        Self { skip_rows: lines, ..self }
    }

    /// Ignores this many rows at the bottom.
    pub fn skip_footer(self, rows: usize) -> Self {
        Self { skip_footer: Some(rows), ..self }
    }

    /// Stops reading after this many rows of data.
    pub fn max_rows(self, max_rows: usize) -> Self {
        Self { max_rows, ..self }
    }

    /// Lets more of a stream be taken than [`max_rows`](Self::max_rows) needs, as is done at a path.
    /// That is faster, and the delimiter is then judged on more rows than are read.
    pub fn read_ahead(self, read_ahead: bool) -> Self {
        Self { read_ahead, ..self }
    }

    /// Whether the first row names the columns. By default it does if it has words wherever
    /// numbers or dates belong, and titles above it are skipped.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Reads only these columns, counted from 0, or from the end if negative.
    pub fn columns(self, positions: impl IntoIterator<Item = isize>) -> Self {
        Self { columns: Selection::Positions(positions.into_iter().collect()), ..self }
    }

    /// Reads only the columns that have these names in the header, in either letter case.
    pub fn columns_named(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: Selection::Names(strings(names)), ..self }
    }

    /// Lets rows differ in length, so long as each has the [columns](Self::columns) asked for.
    pub fn ragged(self, ragged: bool) -> Self {
        Self { ragged, ..self }
    }

    /// The decimal mark. By default it is a point, or a comma in a file whose numbers have no
    /// points, and commas that cannot be between thousands.
    pub fn decimal(self, mark: char) -> Self {
        Self { decimal: Some(mark), ..self }
    }

    /// The mark between thousands. A space stands for no-break spaces too.
    pub fn thousands(self, mark: char) -> Self {
        Self { thousands: Some(mark), ..self }
    }

    /// The text to read in place of an empty or [missing](Self::missing) cell, such as `"nan"`.
    /// Without it, such a cell is an error, except among strings.
    pub fn fill(self, text: impl Into<String>) -> Self {
        Self { fill: Some(text.into()), ..self }
    }

    /// Texts, such as `"n/a"`, that count as empty cells, except among strings.
    pub fn missing(self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { missing: strings(texts), ..self }
    }

    /// Keeps the spaces between a delimiter and a string that is not quoted, as NumPy does.
    pub fn keep_spaces(self, keep_spaces: bool) -> Self {
        Self { keep_spaces, ..self }
    }

    /// Reads a file with no byte-order mark as Windows-1252, which is Latin-1 with `€` and a few
    /// more letters. By default it is UTF-8.
    pub fn latin1(self, latin1: bool) -> Self {
        Self { latin1, ..self }
    }

    /// The fewest axes of the result: 0, 1 or 2. As in NumPy, axes of length 1 are dropped down to
    /// that number, which is 0 by default.
    pub fn ndmin(self, ndmin: usize) -> Self {
        Self { ndmin, ..self }
    }

    /// Is offered each cell first, with its column in the file, counted from 0. It stores the value
    /// and returns `true`, or returns `false` to have the cell read as usual.
    ///
    /// Since words may then be data, a header is not looked for unless one is asked for.
    pub fn converter(
        self,
        convert: impl Fn(usize, &str, ItemMut<'_>) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        Self { converter: Some(Arc::new(convert)), ..self }
    }

    /// A [converter](Self::converter) for one column, in place of the one for all.
    ///
    /// If [columns](Self::columns) are chosen by position, this is one of those as it was written
    /// there. Otherwise it counts from 0, or from the end if negative.
    pub fn column_converter(
        mut self,
        position: isize,
        convert: impl Fn(usize, &str, ItemMut<'_>) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        self.column_converters.push((position, Arc::new(convert)));
        self
    }

    /// The most rows of data that may be taken from the source.
    pub(super) fn rows_to_take(&self) -> usize {
        if self.read_ahead { usize::MAX } else { self.max_rows }
    }

    pub(super) fn has_converter(&self) -> bool {
        self.converter.is_some() || !self.column_converters.is_empty()
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.ndmin <= 2, Value, "ndmin must be 0, 1 or 2, not {}", self.ndmin);
        let delimiter = self.delimiter.and_then(|delimiter| match delimiter {
            Delimiter::Char(mark) => Some(mark),
            Delimiter::Whitespace => None,
        });
        for mark in [delimiter, self.quote, self.decimal, self.thousands].into_iter().flatten() {
            let free = (self.strict || !mark.is_ascii_digit()) && !matches!(mark, '\n' | '\r');
            ensure!(free, Value, "{mark:?} cannot be a delimiter, a quote or a mark in numbers");
        }
        if let (Selection::Positions(chosen), true) = (&self.columns, self.dtype.has_parts()) {
            let (dtype, wanted) = (&self.dtype, super::columns::leaves(&self.dtype)?.len());
            let given = chosen.len();
            ensure!(
                given == wanted,
                DType,
                "{dtype} takes {wanted} columns, but {given} are chosen"
            );
        }
        let distinct = |a: Option<char>, b| a.is_none() || a != b;
        ensure!(distinct(delimiter, self.quote), Value, "the delimiter and the quote must differ");
        ensure!(
            distinct(self.decimal, self.thousands),
            Value,
            "the decimal mark and the mark between thousands must differ"
        );
        Ok(())
    }
}

impl fmt::Debug for LoadTxtOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadTxtOptions")
            .field("dtype", &self.dtype)
            .field("delimiter", &self.delimiter)
            .field("columns", &self.columns)
            .finish_non_exhaustive()
    }
}
