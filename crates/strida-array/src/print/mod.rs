//! Arrays as text, as NumPy prints them.
//!
//! Printing takes two passes over the elements that are shown. The first fits a `Style` to them, so
//! that they all get the same notation and width. The second lays them out in brackets and lines.

mod brackets;
mod dates;
mod float;
mod options;
mod style;
mod text;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::text::quoted;
use strida_dtype::{DType, Item, Kind, Result, c128};
use strida_layout::Shape;
use strida_memory::Operand;

pub use dates::DateFormat;
pub use options::{FloatMode, PrintOptions, Sign};

use self::text::{append, written};
use crate::ArrayRef;

impl PrintOptions {
    /// The elements in nested brackets, as NumPy's `array2string`.
    pub fn array2string(&self, array: &ArrayRef) -> Result<String> {
        brackets::print(array.operand(), self, "")
    }

    /// As NumPy's `array_str`, which is what `Display` gives. A 0-d array prints as a scalar does.
    pub fn array_str(&self, array: &ArrayRef) -> Result<String> {
        let array = array.operand();
        if array.ndim() > 0 {
            return brackets::print(array, &self.framed(" ", "", ""), "");
        }
        if array.dtype().fields().is_none() {
            return plain_text(array.item(&[])?);
        }
        let own = self.formatter.clone();
        let floats_in_full =
            move |item: Item<'_>| match own.as_ref().map_or(Ok(None), |f| f(item))? {
                None if item.dtype().kind() == Kind::Float => plain_text(item).map(Some),
                text => Ok(text),
            };
        brackets::print(array, &self.clone().formatter(floats_in_full), "")
    }

    /// As NumPy's `array_repr`, which is what `Debug` gives with the `name` "array".
    pub fn array_repr(&self, array: &ArrayRef, name: &str) -> Result<String> {
        let (array, opening) = (array.operand(), format!("{name}("));
        let mut text = brackets::print(array, &self.framed(", ", &opening, ")"), &opening)?;
        let notes = self.what_elements_do_not_show(array).join(", ");
        if notes.is_empty() {
            return append(&mut text, &[")"]).map(|()| text);
        }
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        let fits = width(last_line) + width(&notes) + ", )".len() <= self.linewidth;
        let gap = if fits { " ".into() } else { format!("\n{}", " ".repeat(width(&opening))) };
        append(&mut text, &[",", &gap, &notes, ")"]).map(|()| text)
    }

    fn framed(&self, separator: &str, prefix: &str, suffix: &str) -> Self {
        self.clone().separator(separator).prefix(prefix).suffix(suffix)
    }

    fn what_elements_do_not_show(&self, array: &Operand) -> Vec<String> {
        let (dtype, empty) = (array.dtype(), array.size() == 0);
        let defaults =
            [DType::of::<bool>(), DType::of::<i64>(), DType::of::<f64>(), DType::of::<c128>()];
        let mut notes = Vec::new();
        if (empty && array.ndim() > 1) || (array.size() > self.threshold && !self.legacy) {
            notes.push(format!("shape={}", Shape::from(array.shape())));
        }
        if empty || !defaults.contains(dtype) {
            let name = dtype.to_string();
            let is_unquoted = dtype.fields().is_some()
                || dtype.kind() == strida_dtype::Kind::String
                || name.chars().all(char::is_alphanumeric);
            notes.push(format!("dtype={}", if is_unquoted { name } else { quoted(&name) }));
        }
        notes
    }

    /// This thread's options, with the precision and sign of a format string such as `{:+.3}`.
    fn asked_by(f: &fmt::Formatter<'_>) -> Self {
        let options = Self::current();
        let options = if f.sign_plus() { options.sign(Sign::Plus) } else { options };
        match f.precision() {
            Some(digits) => options.precision(digits).floatmode(FloatMode::Fixed),
            None => options,
        }
    }
}

/// As NumPy's `str`, under [`PrintOptions::current`]. `{:.3}` gives exactly three decimals.
impl fmt::Display for ArrayRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = PrintOptions::asked_by(f);
        let styled = f.precision().is_some() || f.sign_plus();
        let kind = self.dtype().kind();
        if styled && self.ndim() == 0 && (kind.is_numeric() || kind == Kind::Other) {
            return show(options.array2string(self), f);
        }
        show(options.array_str(self), f)
    }
}

/// As NumPy's `repr`, under [`PrintOptions::current`].
impl fmt::Debug for ArrayRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(PrintOptions::asked_by(f).array_repr(self, "array"), f)
    }
}

/// A failure is shown in place of the text, since `to_string` would panic on it.
fn show(text: Result<String>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str(&text.unwrap_or_else(|error| format!("<{error}>")))
}

fn plain_text(item: Item<'_>) -> Result<String> {
    written(|text| item.format(text))
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn right_aligned(text: String, columns: usize) -> String {
    match columns.saturating_sub(width(&text)) {
        0 => text,
        missing => " ".repeat(missing) + &text,
    }
}
