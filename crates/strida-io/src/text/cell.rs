//! One cell to one element.

use std::borrow::Cow;

use strida_dtype::{DType, Error, ErrorKind, ItemMut, Kind, Result, Scalar, c128, ensure, err};

use super::columns::{Column, takes_words};
use super::dialect::is_space;
use super::direct::Direct;
use super::number::{Evidence, Marks, advice};
use super::row::Place;
use super::{Delimiter, LoadTxtOptions};

/// The most characters of a cell that an error quotes.
pub(super) const QUOTED: usize = 60;

/// A float64 holds every integer up to this.
pub(super) const EXACT_BELOW: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Converts the cells of one table.
pub(super) struct Cells<'a> {
    options: &'a LoadTxtOptions,
    evidence: Evidence,
}

impl<'a> Cells<'a> {
    pub(super) fn new(options: &'a LoadTxtOptions, delimiter: Delimiter) -> Self {
        Self { options, evidence: Evidence::new(options, delimiter) }
    }

    pub(super) fn store(
        &mut self,
        column: &Column,
        place: Place,
        cell: &str,
        mut out: ItemMut<'_>,
    ) -> Result<()> {
        if let Some(convert) = &column.converter
            && convert(place.column, cell, out.reborrow())?
        {
            return Ok(());
        }
        let (dtype, options) = (out.dtype(), self.options);
        if takes_words(dtype) {
            return if options.strict { store_cut(cell, out) } else { store_words(cell, out) };
        }
        let (kind, text) = (dtype.kind(), cell.trim_matches(is_space));
        if text.is_empty() || options.missing.iter().any(|word| word == text) {
            return self.store_absent(text, out);
        }
        if !kind.is_numeric() {
            let stored = match options.strict {
                true => out.parse(cell),
                false => store_plainly(text, out.reborrow()),
            };
            return stored.map_err(|error| explain(error, cell, dtype));
        }
        if kind.is_inexact() {
            let marks = self.evidence.note(text, place);
            if self.store_number(text, marks, out.reborrow()).is_ok() {
                return Ok(());
            }
        }
        self.store_number(text, self.evidence.marks(), out)
    }

    /// Stores a cell that needs no rule of the options in the bytes of its element, and tells whether
    /// it did. Any other is left to [`store`](Self::store).
    #[inline]
    pub(super) fn store_directly(
        &mut self,
        direct: Direct,
        place: Place,
        cell: &str,
        out: &mut [u8],
    ) -> bool {
        if let Some(unit) = direct.bytes_per_character() {
            return (self.options.strict || cell.len() * unit <= out.len())
                && direct.store(cell, out);
        }
        let text = cell.trim_ascii();
        direct.store(text, out)
            && match direct.is_inexact() {
                true => self.evidence.note(text, place).are_plain(),
                false => self.evidence.marks().are_plain(),
            }
    }

    /// Stores a number or a time with the grammar of NumPy's `genfromtxt`, which is Python's. The
    /// error is cheap, since it is often ignored; [`explain`] completes it.
    pub(super) fn store_as_python(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        let (dtype, marks) = (out.dtype(), self.evidence.marks());
        let is_plain = marks.are_plain() && text.is_ascii() || !dtype.kind().is_numeric();
        let text = if is_plain { text.into() } else { marks.normalise(text)? };
        if dtype.kind() == Kind::Bool {
            return out.set_number(truth(&text)?.into());
        }
        out.parse(&text).or_else(|error| {
            // NumPy drops the fraction on the way to the narrower integers.
            let fits =
                |x: &f64| x.abs() < EXACT_BELOW && (x.fract() == 0.0 || dtype.itemsize() < 8);
            match text.parse::<f64>().ok().filter(|x| dtype.kind().is_integer() && fits(x)) {
                Some(x) => out.set_number((x as i64).into()),
                None => Err(error),
            }
        })
    }

    /// The marks in numbers, as far as the options and the cells so far tell.
    pub(super) fn marks(&self) -> Marks {
        self.evidence.marks()
    }

    /// Fails if a number was stored with a decimal mark that turned out not to be the file's.
    pub(super) fn confirm(&self) -> Result<()> {
        self.evidence.unconfirmed.iter().flatten().try_for_each(|(place, text)| {
            let dtype =
                if text.contains(['j', 'J']) { DType::of::<c128>() } else { DType::of::<f64>() };
            let mut scratch = Scalar::zeroed(dtype)?;
            self.store_number(text, self.evidence.marks(), scratch.as_item_mut())
                .map_err(|error| error.context(place))
        })
    }

    fn store_absent(&self, text: &str, mut out: ItemMut<'_>) -> Result<()> {
        match &self.options.fill {
            Some(fill) => {
                store_plainly(fill, out).map_err(|error| error.context("the text of fill"))
            }
            // To NumPy an empty time is NaT.
            None if self.options.strict && text.is_empty() && out.dtype().time_unit().is_some() => {
                out.parse(text)
            }
            None => Err(err!(
                Format,
                "the cell is empty or missing; give it a value with fill, such as fill(\"nan\")"
            )),
        }
    }

    fn store_number(&self, cell: &str, marks: Marks, out: ItemMut<'_>) -> Result<()> {
        let (dtype, strict) = (out.dtype(), self.options.strict);
        let mut text =
            if strict && marks.are_plain() { cell.into() } else { marks.normalise(cell)? };
        // Older versions of NumPy wrote an imaginary part with two signs.
        if dtype.kind() == Kind::Complex && (text.contains("+-") || text.contains("++")) {
            text = Cow::Owned(text.replace("+-", "-").replace("++", "+"));
        }
        let stored = if strict { store_as_numpy(&text, out) } else { store_plainly(&text, out) };
        stored.map_err(|error| explain(error, cell, dtype))
    }
}

/// Stores as much of a string as fits. Bytes are Latin-1.
pub(super) fn store_cut(cell: &str, mut out: ItemMut<'_>) -> Result<()> {
    let dtype = out.dtype();
    ensure!(!dtype.is_raw(), Value, "text cannot be read as {dtype}; set a string dtype");
    if dtype.kind() != Kind::Bytes || cell.is_ascii() {
        return out.parse(cell);
    }
    let bytes: Result<Vec<u8>, _> = cell.chars().take(dtype.itemsize()).map(u8::try_from).collect();
    let refused =
        |_| err!(Value, "{cell:?} is not Latin-1, so {dtype} cannot hold it; set a U dtype");
    out.set_byte_string(&bytes.map_err(refused)?)
}

/// Stores a number with the grammar of NumPy's files, which is narrower than Python's.
pub(super) fn store_as_numpy(text: &str, mut out: ItemMut<'_>) -> Result<()> {
    check_no_underscore(text)?;
    let refused = || err!(Value, "{text:?} is not a number of that kind");
    match out.dtype().kind() {
        Kind::Bool => out.set_number((text.parse::<i64>().map_err(|_| refused())? != 0).into()),
        Kind::UInt if text.starts_with('-') => Err(refused()),
        // A coefficient must stand before the `j`.
        Kind::Complex if text.contains('J') || text.starts_with('j') => Err(refused()),
        Kind::Complex if ["+j", "-j", "(j"].iter().any(|unit| text.contains(unit)) => {
            Err(refused())
        }
        _ => out.parse(text),
    }
}

/// Python reads `2021_07` as 202107, but in a file it is a name.
fn check_no_underscore(number: &str) -> Result<()> {
    ensure!(!number.contains('_'), Value, "{number:?} has an underscore, so it is no number");
    Ok(())
}

fn store_words(cell: &str, mut out: ItemMut<'_>) -> Result<()> {
    let dtype = out.dtype();
    let (len, room) = match dtype.string_len() {
        Some(room) => (cell.chars().count(), room),
        None if dtype.is_raw() => (cell.len(), dtype.itemsize()),
        None => (0, 0),
    };
    ensure!(
        len <= room,
        Value,
        "{cell:?} has {len} characters, too many for {dtype}; set a longer dtype"
    );
    out.parse(cell)
}

/// As a cast from a string, without the readings that would be a surprise in a table.
pub(super) fn store_plainly(text: &str, mut out: ItemMut<'_>) -> Result<()> {
    let dtype = out.dtype();
    if dtype.kind().is_numeric() || dtype.kind() == Kind::Timedelta {
        check_no_underscore(text)?;
    }
    match dtype.kind() {
        Kind::Bool => out.set_number(truth(text)?.into()),
        Kind::Datetime if text.len() > 4 && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(err!(Value, "{text:?} would be a year; write a date as 2020-01-31"))
        }
        Kind::Datetime if ["now", "today"].iter().any(|word| text.eq_ignore_ascii_case(word)) => {
            Err(err!(Value, "{text:?} is not a date; write one as 2020-01-31"))
        }
        Kind::Float | Kind::Complex => {
            out.parse(text)?;
            let mut parts = strida_dtype::text::Decoded::parts(out.as_item()).into_iter().flatten();
            let overflows =
                parts.any(|part| part.near().is_infinite()) && !text.contains(['i', 'I']);
            ensure!(!overflows, Overflow, "the number {text} is out of bounds for {dtype}");
            Ok(())
        }
        _ => out.parse(text),
    }
}

fn truth(text: &str) -> Result<bool> {
    match text.parse::<i64>() {
        Ok(number) => Ok(number != 0),
        Err(_) => {
            text.to_ascii_lowercase().parse().map_err(|_| err!(Value, "{text:?} is not a bool"))
        }
    }
}

/// Says which option would make `cell` readable.
#[cold]
pub(super) fn explain(error: Error, cell: &str, dtype: &DType) -> Error {
    let remedy = match (error.kind(), advice(cell)) {
        (ErrorKind::Overflow, _) => return err!(Overflow, "{error}; set a wider dtype"),
        (ErrorKind::DType, _) => return error,
        _ if dtype.kind().is_integer() && cell.parse::<f64>().is_ok() => {
            "for numbers that are not written as integers, set a float dtype".into()
        }
        (_, Some(options)) if dtype.kind().is_numeric() => format!("set {options}"),
        _ if !dtype.kind().is_numeric() => {
            return err!(Format, "{error}; for another form, set a converter");
        }
        _ if cell.contains([' ', '\t', ',', ';', '|'])
            && cell.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            "if it is several cells, set delimiter; otherwise set a converter".into()
        }
        _ => "if it means no value, set missing and fill; otherwise leave its column out with \
              columns, or set a converter"
            .into(),
    };
    let cell: String = cell.chars().take(QUOTED).collect();
    err!(Format, "cannot read {cell:?} as {dtype}: {remedy}").with_source(error)
}
