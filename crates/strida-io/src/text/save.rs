//! An array to text.

use std::io::{BufWriter, Write};
use std::path::Path;

use strida_dtype::{Item, Kind, Result, ensure};
use strida_layout::Shape;
use strida_memory::Operand;

use super::columns::{Leaf, leaves};
use super::printf::{self, Conversion};
use crate::path::replace_with;

/// How to write a table.
///
/// ```
/// use strida_io::{SaveTxtOptions, write_txt};
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let table = OwnedOperand::from_vec(vec![1.0, 0.25, 2.0, 4.5], &[2, 2], Order::C)?;
/// let options = SaveTxtOptions::new().formats(["%d", "%.2f"]).delimiter(",").header("day,low");
/// let mut text = Vec::new();
/// write_txt(&mut text, &table, &options)?;
/// assert_eq!(text, b"# day,low\n1,0.25\n2,4.50\n");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SaveTxtOptions {
    formats: Vec<String>,
    delimiter: String,
    newline: String,
    header: String,
    footer: String,
    comments: String,
    quote: Option<char>,
}

impl Default for SaveTxtOptions {
    fn default() -> Self {
        Self {
            formats: Vec::new(),
            delimiter: " ".into(),
            newline: "\n".into(),
            header: String::new(),
            footer: String::new(),
            comments: "# ".into(),
            quote: Some('"'),
        }
    }
}

impl SaveTxtOptions {
    /// Cells between spaces that read back exactly: floats as `%.18e`, and the rest as `%s`.
    pub fn new() -> Self {
        Self::default()
    }

    /// A format of Python's `%` operator for every cell, such as `"%.3f"`; or one for a whole row,
    /// with a conversion for each column and two for a complex one.
    pub fn format(self, format: impl Into<String>) -> Self {
        self.formats([format])
    }

    /// A [format](Self::format) for each column.
    pub fn formats(self, formats: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { formats: formats.into_iter().map(Into::into).collect(), ..self }
    }

    /// What goes between cells.
    pub fn delimiter(self, delimiter: impl Into<String>) -> Self {
        Self { delimiter: delimiter.into(), ..self }
    }

    /// What ends a line.
    pub fn newline(self, newline: impl Into<String>) -> Self {
        Self { newline: newline.into(), ..self }
    }

    /// Lines to write above the table.
    pub fn header(self, header: impl Into<String>) -> Self {
        Self { header: header.into(), ..self }
    }

    /// Lines to write below the table.
    pub fn footer(self, footer: impl Into<String>) -> Self {
        Self { footer: footer.into(), ..self }
    }

    /// What starts each line of the header and the footer. The default is `"# "`.
    pub fn comments(self, comments: impl Into<String>) -> Self {
        Self { comments: comments.into(), ..self }
    }

    /// What goes around a string that would not read back otherwise. The default is `"`; NumPy has none.
    pub fn quote(self, quote: impl Into<Option<char>>) -> Self {
        Self { quote: quote.into(), ..self }
    }

    fn write_remark(&self, text: &str, out: &mut dyn Write) -> Result<()> {
        let Self { comments, newline, .. } = self;
        if !text.is_empty() {
            write!(out, "{comments}{}{newline}", text.replace('\n', &format!("\n{comments}")))?;
        }
        Ok(())
    }

    /// The text of `item`, in quotes if it needs them.
    fn protected(&self, item: Item<'_>, conversion: &Conversion) -> Result<String> {
        let text = conversion.apply(item)?;
        let Some(quote) = self.quote.filter(|_| !item.dtype().kind().is_numeric()) else {
            return Ok(text);
        };
        let (own, delimiter) = (conversion.unpadded().apply(item)?, self.delimiter.trim());
        let splits = match delimiter {
            "" => own.contains(char::is_whitespace),
            mark => own.contains(mark),
        };
        let marked = own.contains([quote, '#', ',', ';', '|', '\t', '\n', '\r']);
        if splits || marked || own.is_empty() || own.trim() != own {
            return Ok(format!("{quote}{}{quote}", own.replace(quote, &format!("{quote}{quote}"))));
        }
        Ok(text)
    }
}

/// Writes a 1-D or 2-D array, or a 1-D array of records, to `path` as NumPy's `savetxt` does. The
/// file is replaced atomically, as by [`save`](crate::save).
pub fn savetxt(path: impl AsRef<Path>, array: &Operand, options: &SaveTxtOptions) -> Result<()> {
    replace_with(path.as_ref(), |file| write_txt(file, array, options))
}

/// As [`savetxt`], to a stream.
pub fn write_txt(mut writer: impl Write, array: &Operand, options: &SaveTxtOptions) -> Result<()> {
    write_table(
        &mut BufWriter::with_capacity(64 << 10, &mut writer as &mut dyn Write),
        array,
        options,
    )
}

fn write_table(out: &mut dyn Write, array: &Operand, options: &SaveTxtOptions) -> Result<()> {
    let (columns, repeats) = columns_of(array, options)?;
    let (conversions, end) = printf::parse(&row_format(&columns, options)?)?;
    let cells: Vec<_> = columns
        .iter()
        .enumerate()
        .flat_map(|(at, leaf)| halves(leaf).map(move |half| (at, half)))
        .collect();
    ensure!(
        conversions.len() == cells.len(),
        Value,
        "a row takes {} conversions, but the format has {}",
        cells.len() * repeats,
        conversions.len() * repeats
    );
    options.write_remark(&options.header, out)?;
    for row in 0..array.shape()[0] {
        for repeat in 0..repeats {
            if repeat > 0 {
                out.write_all(options.delimiter.as_bytes())?;
            }
            for ((at, leaf), conversion) in cells.iter().zip(&conversions) {
                let item = array.item(&[row, repeat + at][..array.ndim()])?;
                let text =
                    options.protected(item.part_at(&leaf.dtype, leaf.offset)?, conversion)?;
                // The format of a complex number has a plus before the imaginary part.
                let signed = text.starts_with('-') && columns[*at].dtype.kind() == Kind::Complex;
                let before = conversion.before.strip_suffix('+').filter(|_| signed);
                out.write_all(before.unwrap_or(&conversion.before).as_bytes())?;
                out.write_all(text.as_bytes())?;
            }
            out.write_all(end.as_bytes())?;
        }
        out.write_all(options.newline.as_bytes())?;
    }
    options.write_remark(&options.footer, out)?;
    Ok(out.flush()?)
}

/// The columns that the formats describe, and how many times a row repeats them. One format for
/// every cell describes one column, so that a wide table takes no memory.
fn columns_of(array: &Operand, options: &SaveTxtOptions) -> Result<(Vec<Leaf>, usize)> {
    let (dtype, ndim) = (array.dtype(), array.ndim());
    ensure!(
        ndim == 1 || (ndim == 2 && !dtype.has_parts()),
        Shape,
        "a table must have 1 or 2 axes, or 1 of records, not shape {} of {dtype}",
        Shape::from(array.shape())
    );
    let width = array.shape().get(1).map_or(1, |&width| width);
    let given = match &options.formats[..] {
        [one] => printf::parse(one)?.0.len(),
        each => each.len(),
    };
    if given <= 1 {
        return Ok((leaves(dtype)?, width));
    }
    let noun = if options.formats.len() > 1 { "formats" } else { "conversions" };
    ensure!(width <= given, Value, "a row takes {width} or more, but there are {given} {noun}");
    Ok((std::iter::repeat_n(leaves(dtype)?, width).flatten().collect(), 1))
}

/// The real and imaginary parts of a complex column, or else the column itself.
fn halves(leaf: &Leaf) -> impl Iterator<Item = Leaf> {
    let (code, size) = (leaf.dtype.type_str(), leaf.dtype.itemsize() / 2);
    let real = code.split_once('c').and_then(|(order, _)| format!("{order}f{size}").parse().ok());
    let (dtype, count) = real.map_or((leaf.dtype.clone(), 1), |real| (real, 2));
    (0..count).map(move |half| Leaf::new(dtype.clone(), leaf.offset + half * size))
}

fn row_format(columns: &[Leaf], options: &SaveTxtOptions) -> Result<String> {
    let formats = &options.formats;
    if let [whole] = &formats[..]
        && printf::parse(whole)?.0.len() > 1
    {
        return Ok(whole.clone());
    }
    let (given, wanted) = (formats.len(), columns.len());
    ensure!(given <= 1 || given == wanted, Value, "there are {given} formats for {wanted} columns");
    let cells = columns.iter().enumerate().map(|(at, leaf)| {
        let is_numpys = !leaf.dtype.type_str().starts_with("|V");
        let fits_float64 = halves(leaf).all(|half| half.dtype.itemsize() <= size_of::<f64>());
        let exact = leaf.dtype.kind().is_inexact() && is_numpys && fits_float64;
        let default = if exact { "%.18e" } else { "%s" };
        let format = formats.get(at).or(formats.first()).map_or(default, String::as_str);
        let complex = halves(leaf).count() == 2 && format.matches('%').count() == 1;
        if complex { format!(" ({format}+{format}j)") } else { format.into() }
    });
    Ok(cells.collect::<Vec<_>>().join(&options.delimiter.replace('%', "%%")))
}
