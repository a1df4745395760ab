//! Tables with missing values, and with columns of several dtypes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use strida_dtype::{DType, Element, Scalar};
use strida_io::{ColumnKey, Delimiter, Split, TableFormat, TextSource};

use crate::{Array, ArrayLike, Error, IntoDType, Result, asarray};

/// Reads a table of float64 from a path or another [`TextSource`], with NaN for its empty cells.
/// [`GenFromTxt`] has the options.
///
/// ```
/// use strida::io::{TextSource, genfromtxt};
///
/// let table = genfromtxt(TextSource::stream("1.5,,3\n4,5,\n".as_bytes()))?;
/// assert_eq!(table.to_string(), "[[1.5 nan 3. ]\n [4.  5.  nan]]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn genfromtxt<'a>(source: impl Into<TextSource<'a>>) -> Result<Array> {
    Ok(GenFromTxt::new(source).run()?.data)
}

/// The options of [`genfromtxt`].
///
/// The delimiter and the decimal mark are taken from the file, as by [`loadtxt`](super::loadtxt).
/// The result has a row of cells for each row of the file, or a record if the columns have names or
/// differ in dtype.
///
/// ```
/// use strida::io::{GenFromTxt, TextSource};
///
/// let file = "site,count,depth\nNorth,12,3.5\nSouth,n/a,-999\n";
/// let table = GenFromTxt::new(TextSource::stream(file.as_bytes()))
///     .header(true)
///     .infer_dtype()
///     .missing(["n/a"])
///     .column_missing("depth", ["-999"])
///     .column_fill("count", 0)
///     .run()?;
/// assert_eq!(table.data.to_string(), "[('North', 12, 3.5) ('South',  0, nan)]");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct GenFromTxt<'a> {
    source: TextSource<'a>,
    format: TableFormat<'a>,
    /// The first fault in an argument, which `run` reports.
    error: Option<Error>,
}

/// What [`GenFromTxt::run`] read.
#[derive(Debug)]
#[non_exhaustive]
pub struct GenFromTxtResult {
    /// The table, with fills for missing cells.
    pub data: Array,
    /// With [`mask`](GenFromTxt::mask): the table's shape and fields, and `true` for each missing cell.
    pub mask: Option<Array>,
    /// With [`skip_invalid`](GenFromTxt::skip_invalid): the lines that were left out, counted from 1.
    pub skipped_lines: Vec<usize>,
    /// With [`loose`](GenFromTxt::loose): names the first cell that was filled although it seems to
    /// hold a number, as `"1.5"` and `1,5` do, and the option that would read it.
    pub warning: Option<String>,
}

impl<'a> GenFromTxt<'a> {
    /// Reads from a path, or from another [`TextSource`].
    pub fn new(source: impl Into<TextSource<'a>>) -> Self {
        let mut format = TableFormat::default();
        format.dtype = Some(DType::of::<f64>());
        Self { source: source.into(), format, error: None }
    }

    fn set(mut self, change: impl FnOnce(&mut TableFormat<'a>)) -> Self {
        change(&mut self.format);
        self
    }

    fn try_set<T>(self, value: Result<T>, change: impl FnOnce(&mut TableFormat<'a>, T)) -> Self {
        match value {
            Ok(value) => self.set(|it| change(it, value)),
            Err(error) => Self { error: self.error.or(Some(error)), ..self },
        }
    }

    /// Reads as `numpy.genfromtxt` does, and takes nothing from the file.
    ///
    /// Unless other options say so, cells are between whitespace, there are no quotes, strings keep
    /// their spaces, and reading is [`loose`](Self::loose). A missing integer is -1 and a missing
    /// bool false. A [`missing`](Self::missing) cell that can be read, such as `-999`, keeps its value.
    pub fn numpy(self) -> Self {
        self.set(|it| it.numpy = true)
    }

    /// The dtype of every cell or, if it is a record, of every row. The default is float64. A string
    /// of no stated length gets that of the longest cell, and a date with no unit the finest.
    pub fn dtype(self, dtype: impl IntoDType) -> Self {
        self.try_set(dtype.into_dtype(), |it, dtype| it.dtype = Some(dtype))
    }

    /// Gives each column the first of bool, int64, float64, complex128 and a string that holds all
    /// its cells. Integers with gaps are float64, unless there is a fill or a mask.
    pub fn infer_dtype(self) -> Self {
        self.set(|it| it.dtype = None)
    }

    /// Infers byte strings in place of Unicode ones, if the table is Latin-1.
    pub fn byte_strings(self, byte_strings: bool) -> Self {
        self.set(|it| it.byte_strings = byte_strings)
    }

    /// What separates cells.
    pub fn delimiter(self, delimiter: impl Into<Delimiter>) -> Self {
        self.set(|it| (it.delimiter, it.split) = (Some(delimiter.into()), None))
    }

    /// Cuts lines at fixed widths or at a longer text, in place of a delimiter.
    ///
    /// ```
    /// use strida::io::{GenFromTxt, Split, TextSource};
    ///
    /// let file = TextSource::stream("2024 1 7\n20251231\n".as_bytes());
    /// let dates = GenFromTxt::new(file).split(Split::Widths(vec![4, 2, 2])).dtype("int16").run()?;
    /// assert_eq!(dates.data, strida::array![[2024, 1, 7], [2025, 12, 31]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn split(self, split: Split) -> Self {
        self.set(|it| it.split = Some(split))
    }

    /// The marks that start a comment; `[""]` for none. By default `#` does.
    pub fn comments(self, marks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set(|it| it.comments = Some(strings(marks)))
    }

    /// The character that quotes a cell. The default is `"`.
    pub fn quote(self, quote: impl Into<Option<char>>) -> Self {
        self.set(|it| it.quote = Some(quote.into()))
    }

    /// The decimal mark.
    pub fn decimal(self, mark: char) -> Self {
        self.set(|it| it.decimal = Some(mark))
    }

    /// The mark between thousands.
    pub fn thousands(self, mark: char) -> Self {
        self.set(|it| it.thousands = Some(mark))
    }

    /// Keeps the spaces around strings, and around the cells that a converter gets.
    pub fn keep_spaces(self, keep_spaces: bool) -> Self {
        self.set(|it| it.keep_spaces = Some(keep_spaces))
    }

    /// Ignores this many lines at the top, blank lines and comments included.
    pub fn skip_rows(self, lines: usize) -> Self {
        self.set(|it| it.skip_rows = lines)
    }

    /// Ignores this many rows at the bottom, of any length.
    pub fn skip_footer(self, rows: usize) -> Self {
        self.set(|it| it.skip_footer = Some(rows))
    }

    /// Stops after this many rows of data, and leaves a stream or lines at the next.
    pub fn max_rows(self, rows: usize) -> Self {
        self.set(|it| it.max_rows = Some(rows))
    }

    /// Names the fields after the first row, or after a comment just above the data.
    pub fn header(self, header: bool) -> Self {
        self.set(|it| it.header = header)
    }

    /// The names of all the columns or of the chosen ones, in place of the header's or the dtype's.
    pub fn names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set(|it| it.names = Some(strings(names)))
    }

    /// Changes each name, before columns are looked up by it. Names that repeat are then numbered.
    pub fn rename(self, rename: impl Fn(&str) -> Result<String> + 'a) -> Self {
        self.set(|it| it.rename = Some(Box::new(rename)))
    }

    /// Names the nth column that has no name, in place of `f0`, `f1` and so on.
    pub fn default_name(self, name: impl Fn(usize) -> Result<String> + 'a) -> Self {
        self.set(|it| it.default_name = Some(Box::new(name)))
    }

    /// Reads only these columns, by position or by name. Rows may then differ in length.
    pub fn columns(self, columns: impl IntoIterator<Item = impl Into<ColumnKey>>) -> Self {
        self.set(|it| it.columns = Some(columns.into_iter().map(Into::into).collect()))
    }

    /// Texts, such as `"n/a"`, that stand for no value, as an empty cell does. A number matches in
    /// any spelling. A missing string is masked, but keeps its text.
    pub fn missing(self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.missing_in(None, strings(texts))
    }

    /// Further [`missing`](Self::missing) texts for one column.
    pub fn column_missing(
        self,
        column: impl Into<ColumnKey>,
        texts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.missing_in(Some(column.into()), strings(texts))
    }

    fn missing_in(self, column: Option<ColumnKey>, texts: Vec<String>) -> Self {
        self.set(|it| it.missing.extend(texts.into_iter().map(|text| (column.clone(), text))))
    }

    /// The value of a missing cell. Without it that is NaN or NaT, and for other dtypes an error
    /// unless there is a [`mask`](Self::mask).
    pub fn fill(self, value: impl ArrayLike) -> Self {
        self.try_set(scalar(value), |it, value| it.fills.push((None, value)))
    }

    /// The [`fill`](Self::fill) of one column, in place of the one for all.
    pub fn column_fill(self, column: impl Into<ColumnKey>, value: impl ArrayLike) -> Self {
        self.try_set(scalar(value), |it, value| it.fills.push((Some(column.into()), value)))
    }

    /// Reads the cells of a column with a function, which gives `None` for one that it cannot read.
    /// The column has the dtype of `T`, unless it is a field whose dtype is stated.
    ///
    /// ```
    /// use strida::io::{GenFromTxt, TextSource};
    ///
    /// let file = TextSource::stream("1,50%\n2,12.5%\n".as_bytes());
    /// let share = |cell: &str| Some(cell.strip_suffix('%')?.parse::<f64>().ok()? / 100.0);
    /// let table = GenFromTxt::new(file).converter(1, share).run()?;
    /// assert_eq!(table.data, strida::array![[1.0, 0.5], [2.0, 0.125]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn converter<T: Element>(
        self,
        column: impl Into<ColumnKey>,
        convert: impl Fn(&str) -> Option<T> + 'a,
    ) -> Self {
        self.try_converter(column, move |cell| Ok(convert(cell).map(Scalar::new)))
    }

    /// A [`converter`](Self::converter) whose values may have any dtype, and whose error ends the
    /// reading. The column has the dtype that its values promote to.
    pub fn try_converter(
        self,
        column: impl Into<ColumnKey>,
        convert: impl Fn(&str) -> Result<Option<Scalar>> + 'a,
    ) -> Self {
        self.set(|it| it.converters.push((column.into(), Box::new(convert))))
    }

    /// Fills a number that cannot be read as if it were missing, in place of an error.
    pub fn loose(self, loose: bool) -> Self {
        self.set(|it| it.loose = Some(loose))
    }

    /// Leaves out a row of the wrong length, in place of an error. The result lists such lines.
    pub fn skip_invalid(self, skip_invalid: bool) -> Self {
        self.set(|it| it.skip_invalid = skip_invalid)
    }

    /// Also gives an array of bools that says which cells were missing.
    pub fn mask(self, mask: bool) -> Self {
        self.set(|it| it.mask = mask)
    }

    /// The fewest axes of the result: 0, 1 or 2. Axes of length 1 are dropped down to that number.
    pub fn ndmin(self, ndmin: usize) -> Self {
        self.set(|it| it.ndmin = ndmin)
    }

    /// Reads the table. An error names the line and the column, both counted from 1.
    pub fn run(self) -> Result<GenFromTxtResult> {
        self.error.map_or(Ok(()), Err)?;
        let table = strida_io::genfromtxt(self.source, &self.format)?;
        Ok(GenFromTxtResult {
            data: Array(table.data),
            mask: table.mask.map(Array),
            skipped_lines: table.skipped_lines,
            warning: table.warning,
        })
    }
}

fn strings(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    texts.into_iter().map(Into::into).collect()
}

fn scalar(value: impl ArrayLike) -> Result<Scalar> {
    asarray(&value)?.to_scalar()
}

/// Reads a record from each match of `pattern`, which has the syntax of the `regex` crate, in a file
/// or another [`TextSource`].
///
/// The groups fill the fields by name if they have all the names, and otherwise in order. They are
/// read as the cells of [`genfromtxt`] are. Every line ends in `\n`, however the file was saved.
///
/// ```
/// use strida::io::{TextSource, fromregex};
///
/// let log = TextSource::stream("load: 12 ms\nwarning\nsave: 7.5 ms\n".as_bytes());
/// let times = fromregex(log, r"(\w+): ([\d.]+) ms", "U,float64")?;
/// assert_eq!(times.to_string(), "[('load', 12. ) ('save',  7.5)]");
/// # Ok::<(), strida::Error>(())
/// ```
#[cfg(feature = "regex")]
pub fn fromregex<'a>(
    source: impl Into<TextSource<'a>>,
    pattern: &str,
    dtype: impl IntoDType,
) -> Result<Array> {
    strida_io::fromregex(source.into(), pattern, &dtype.into_dtype()?).map(Array)
}
