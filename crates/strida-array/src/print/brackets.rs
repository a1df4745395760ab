//! Lays out elements in nested brackets, and wraps the lines.

use alloc::string::String;
use alloc::vec::Vec;

use strida_dtype::{Item, Result, ensure};
use strida_layout::Shape;
use strida_memory::Operand;

use super::style::Style;
use super::text::{append, try_collect};
use super::{PrintOptions, width};

/// The most elements that are printed. A broadcast array can have more than fit in memory as text.
const MAX_SHOWN: usize = 1 << 26;

/// The elements of `array` in nested brackets, after `opening`.
pub(super) fn print(array: &Operand, options: &PrintOptions, opening: &str) -> Result<String> {
    if array.size() == 0 {
        return Ok(format!("{opening}[]"));
    }
    let style = Style::fit(array.dtype(), &sample(array, options)?, array.ndim() == 0, options)?;
    let mut printer = Printer { array, options, style, index: Vec::new(), text: opening.into() };
    printer.block()?;
    Ok(printer.text)
}

/// The elements that will be shown.
fn sample<'a>(array: &'a Operand, options: &PrintOptions) -> Result<Vec<Item<'a>>> {
    let positions = |&len: &usize| options.shown(len, array.size()).flatten();
    let counts = array.shape().iter().map(|len| positions(len).take(MAX_SHOWN + 1).count());
    let count = counts.product();
    ensure!(
        count <= MAX_SHOWN,
        TooLarge,
        "cannot print over {MAX_SHOWN} elements of shape {}; lower threshold or edgeitems",
        Shape::from(array.shape())
    );
    let axes = try_collect(array.shape().iter().map(|len| try_collect(positions(len).map(Ok))))?;
    let mut index = vec![0; axes.len()];
    let item = |mut rest: usize| {
        for (position, axis) in index.iter_mut().zip(&axes).rev() {
            (*position, rest) = (axis[rest % axis.len()], rest / axis.len());
        }
        array.item(&index)
    };
    try_collect((0..count).map(item))
}

struct Printer<'a> {
    array: &'a Operand,
    options: &'a PrintOptions,
    style: Style,
    /// The position along each axis whose bracket is open.
    index: Vec<usize>,
    text: String,
}

impl Printer<'_> {
    /// Writes the part of the array that `index` selects.
    fn block(&mut self) -> Result<()> {
        let Some((&len, inner)) = self.array.shape()[self.index.len()..].split_first() else {
            return self.push(&self.element()?);
        };
        let shown = self.options.shown(len, self.array.size());
        let indent = self.options.prefix_width + self.index.len() + 1;
        self.push("[")?;
        match inner.len() {
            0 => self.row(shown, indent)?,
            depth => self.stack(shown, indent, depth)?,
        }
        self.push("]")
    }

    fn push(&mut self, part: &str) -> Result<()> {
        append(&mut self.text, &[part])
    }

    fn element(&self) -> Result<String> {
        self.style.text(self.array.item(&self.index)?, self.options)
    }

    fn at<T>(&mut self, position: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.index.push(position);
        let result = work(self);
        self.index.pop();
        result
    }

    /// Writes blocks below one another, with one more blank line between them for each axis.
    fn stack(
        &mut self,
        shown: impl Iterator<Item = Option<usize>>,
        indent: usize,
        depth: usize,
    ) -> Result<()> {
        let gap =
            [self.options.separator.trim_end(), &"\n".repeat(depth), &" ".repeat(indent)].concat();
        for (count, position) in shown.enumerate() {
            self.push(if count == 0 { "" } else { &gap })?;
            match position {
                Some(position) => self.at(position, Self::block)?,
                None => self.push("...")?,
            }
        }
        Ok(())
    }

    /// Writes elements side by side, and wraps. The lines of a multi-line element stay aligned.
    fn row(&mut self, shown: impl Iterator<Item = Option<usize>>, indent: usize) -> Result<()> {
        let PrintOptions { separator, linewidth, suffix_width, .. } = self.options;
        let closing = self.index.len() + width(separator.trim_end()).max(1) + suffix_width;
        let mut column = indent;
        for (count, position) in shown.enumerate() {
            if count > 0 {
                self.push(separator)?;
                column += width(separator);
            }
            let word =
                position.map_or(Ok("...".into()), |at| self.at(at, |printer| printer.element()))?;
            let columns = word.lines().map(width).max().unwrap_or(0);
            if column > indent && column + columns + closing > *linewidth {
                self.new_line(indent)?;
                column = indent;
            }
            self.word(&word, column, columns)?;
            column += columns;
        }
        Ok(())
    }

    fn word(&mut self, word: &str, column: usize, columns: usize) -> Result<()> {
        let mut lines = word.lines();
        let mut last = lines.next().unwrap_or_default();
        self.push(last)?;
        for line in lines {
            self.new_line(column)?;
            self.push(line)?;
            last = line;
        }
        self.push(&" ".repeat(columns - width(last)))
    }

    fn new_line(&mut self, indent: usize) -> Result<()> {
        self.text.truncate(self.text.trim_end_matches([' ', '\t']).len());
        append(&mut self.text, &["\n", &" ".repeat(indent)])
    }
}
