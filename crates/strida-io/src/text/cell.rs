//! One cell to one element.

use strida_dtype::{DType, Error, ErrorKind, ItemMut, Kind, Result, ensure, err};

use super::LoadTxtOptions;
use super::columns::takes_words;
use super::number::{Marks, advice};

/// The most characters of a cell that an error quotes.
const QUOTED: usize = 60;

pub(super) struct Converter<'a> {
    pub(super) options: &'a LoadTxtOptions,
    pub(super) marks: Marks,
    /// Whether the file has bytes that are not UTF-8.
    pub(super) lossy: bool,
}

impl Converter<'_> {
    pub(super) fn store(&self, column: usize, cell: &str, mut out: ItemMut<'_>) -> Result<()> {
        ensure!(
            !self.lossy || !cell.contains(char::REPLACEMENT_CHARACTER),
            Format,
            "{cell:?} is not UTF-8; save the file as that, or set latin1(true)"
        );
        if let Some(convert) = &self.options.converter
            && convert(column, cell, out.reborrow())?
        {
            return Ok(());
        }
        if let Some(x) = self.plain_float(cell, &out) {
            return out.set(x);
        }
        if takes_words(out.dtype()) {
            return store_words(cell, out);
        }
        let cell = cell.trim();
        if cell.is_empty() || self.options.missing.iter().any(|word| word == cell) {
            let fill = self.options.fill.as_deref().ok_or_else(|| {
                err!(
                    Format,
                    "the cell is empty or missing; give it a value with fill, such as fill(\"nan\")"
                )
            })?;
            return store_plainly(fill, out).map_err(|error| error.context("the text of fill"));
        }
        let numeric = out.dtype().kind().is_numeric();
        let mut text = if numeric { self.marks.normalise(cell)? } else { cell.into() };
        // Older versions of NumPy wrote a negative imaginary part with both signs.
        if out.dtype().kind() == Kind::Complex && text.contains("+-") {
            text = text.replace("+-", "-").into();
        }
        store_plainly(&text, out.reborrow()).map_err(|error| explain(error, cell, &out))
    }

    /// The usual case, which needs none of the other checks.
    fn plain_float(&self, cell: &str, out: &ItemMut<'_>) -> Option<f64> {
        let usual = self.marks.are_plain()
            && self.options.missing.is_empty()
            && *out.dtype() == DType::of::<f64>();
        usual.then(|| cell.parse().ok())?.filter(|x: &f64| x.is_finite())
    }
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
            let value = out.as_item().to_number().map(|number| number.to_complex());
            let overflows = value.is_some_and(|z| z.is_infinite()) && !text.contains(['i', 'I']);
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
fn explain(error: Error, cell: &str, out: &ItemMut<'_>) -> Error {
    let dtype = out.dtype();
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
