//! Padding to a width.

use std::fmt;

use strida_array::dtype::ensure;
use strida_array::{Array, ArrayLike, Result};

use crate::call::{Argument, Rewrite, integers, rewrite};
use crate::scratch::Scratch;
use crate::text::{Text, amount};

static LJUST: Rewrite = rewrite!("ljust", Longest, padded(|_, _| 0));
static RJUST: Rewrite = rewrite!("rjust", Longest, padded(|padding, _| padding));
// The odd character goes to the left if the width is odd, as in Python.
static CENTER: Rewrite =
    rewrite!("center", Longest, padded(|padding, width| padding / 2 + (padding & width & 1)));
static ZFILL: Rewrite = rewrite!("zfill", Longest, zero_filled);

/// Padding with another character than the space.
///
/// ```
/// use strida::strings::{self, Justify};
///
/// let entries = Justify::left(strings::array(["tea", "coffee"])?, 8).fillchar(".").run()?;
/// assert_eq!(entries.to_strings()?, ["tea.....", "coffee.."]);
/// # Ok::<(), strida::Error>(())
/// ```
#[must_use = "nothing is padded until this is run"]
pub struct Justify<'a> {
    rewrite: &'static Rewrite,
    a: Argument<'a>,
    width: Argument<'a>,
    fillchar: Argument<'a>,
}

impl<'a> Justify<'a> {
    fn new(rewrite: &'static Rewrite, a: Argument<'a>, width: Argument<'a>) -> Self {
        Self { rewrite, a, width, fillchar: Box::new(" ") }
    }

    /// The padding of [`ljust`].
    pub fn left(a: impl ArrayLike + 'a, width: impl ArrayLike + 'a) -> Self {
        Self::new(&LJUST, Box::new(a), Box::new(width))
    }

    /// The padding of [`rjust`].
    pub fn right(a: impl ArrayLike + 'a, width: impl ArrayLike + 'a) -> Self {
        Self::new(&RJUST, Box::new(a), Box::new(width))
    }

    /// The padding of [`center`].
    pub fn center(a: impl ArrayLike + 'a, width: impl ArrayLike + 'a) -> Self {
        Self::new(&CENTER, Box::new(a), Box::new(width))
    }

    /// Pads with this string, which must have one character.
    pub fn fillchar(self, fillchar: impl ArrayLike + 'a) -> Self {
        Self { fillchar: Box::new(fillchar), ..self }
    }

    /// Pads.
    pub fn run(self) -> Result<Array> {
        self.rewrite.run(&[&*self.a, &*self.fillchar, &integers("width", &*self.width)?])
    }
}

impl fmt::Debug for Justify<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Justify").finish_non_exhaustive()
    }
}

/// Each string with spaces after it, up to `width` characters.
///
/// ```
/// assert_eq!(strida::strings::ljust("ab", [1, 4])?.to_strings()?, ["ab", "ab  "]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ljust(a: impl ArrayLike, width: impl ArrayLike) -> Result<Array> {
    Justify::left(a, width).run()
}

/// Each string with spaces before it, up to `width` characters.
///
/// ```
/// assert_eq!(strida::strings::rjust("ab", [1, 4])?.to_strings()?, ["ab", "  ab"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rjust(a: impl ArrayLike, width: impl ArrayLike) -> Result<Array> {
    Justify::right(a, width).run()
}

/// Each string with spaces on both sides, up to `width` characters.
///
/// ```
/// assert_eq!(strida::strings::center("ab", [4, 5])?.to_strings()?, [" ab ", "  ab "]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn center(a: impl ArrayLike, width: impl ArrayLike) -> Result<Array> {
    Justify::center(a, width).run()
}

/// Each string with zeros before it but after any sign, up to `width` characters.
///
/// ```
/// # use strida::strings;
/// assert_eq!(strings::zfill(strings::array(["42", "-7"])?, 4)?.to_strings()?, ["0042", "-007"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn zfill(a: impl ArrayLike, width: impl ArrayLike) -> Result<Array> {
    ZFILL.run(&[&a, &integers("width", &width)?])
}

/// `on_left` is given the padding in all, and the width.
fn padded<T: Text + ?Sized>(
    on_left: impl Fn(usize, usize) -> usize,
) -> impl Fn([&T; 2], [i64; 1], &mut Scratch<T>) -> Result<()> {
    move |[text, fill], [width], out| {
        ensure!(fill.count() == 1, DType, "The fill character must be exactly one character long");
        let width = amount(width);
        let padding = width.saturating_sub(text.count());
        let left = on_left(padding, width);
        out.push_padded(text, fill, [left, padding - left]);
        Ok(())
    }
}

fn zero_filled<T: Text + ?Sized>(
    [text]: [&T; 1],
    [width]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    let sign = usize::from(
        text.codes().next().is_some_and(|code| [b'+', b'-'].map(u32::from).contains(&code)),
    );
    out.push(&text[..sign]);
    out.repeat_ascii(b'0', amount(width).saturating_sub(text.count()));
    out.push(&text[sign..]);
    Ok(())
}
