//! Floats as text.

use alloc::string::String;
use core::fmt::{self, Write};

use super::Decoded;
use super::digits::{Cutoff, Digits, digits};
use crate::FloatInfo;

/// What to do with trailing zeros and a trailing decimal point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trim {
    /// Keep both (NumPy's `'k'`).
    #[default]
    Keep,
    /// Drop the zeros and keep the point (`'.'`).
    Zeros,
    /// Drop the zeros but for one right after the point (`'0'`).
    LeaveOneZero,
    /// Drop both (`'-'`).
    Point,
}

/// The options of NumPy's `format_float_positional` and `format_float_scientific`.
///
/// Start from the default, and set fields. Values are passed with the [`FloatInfo`] of the dtype
/// that they came from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FloatStyle {
    /// The most digits to write.
    pub precision: Option<usize>,
    /// Stop as soon as the digits identify the value. Otherwise write `precision` digits.
    pub unique: bool,
    /// In positional form, count digits after the point rather than significant ones.
    pub fractional: bool,
    /// With `unique`, the fewest digits to write.
    pub min_digits: Option<usize>,
    /// What to do with trailing zeros.
    pub trim: Trim,
    /// Write `+` before a positive value.
    pub sign: bool,
    /// Pad with spaces to this many characters before the point.
    pub pad_left: usize,
    /// In positional form, pad with spaces to this many characters after the point.
    pub pad_right: Option<usize>,
    /// In scientific form, the fewest digits of the exponent.
    pub exp_digits: usize,
}

impl Default for FloatStyle {
    fn default() -> Self {
        Self {
            precision: None,
            unique: true,
            fractional: true,
            min_digits: None,
            trim: Trim::Keep,
            sign: false,
            pad_left: 0,
            pad_right: None,
            exp_digits: 2,
        }
    }
}

impl FloatStyle {
    /// `x` with no exponent, such as `123.45`.
    pub fn positional(&self, x: Decoded, format: FloatInfo) -> String {
        if !x.near().is_finite() {
            return self.non_finite(x);
        }
        let Digits { mut text, exponent } = self.digits(x, format, self.fractional, 0);
        if exponent < 0 {
            text.insert_str(0, &"0".repeat(exponent.unsigned_abs() as usize));
        }
        let whole = exponent.max(0) as usize + 1;
        pad(&mut text, '0', whole);
        let counted = if self.fractional { 0 } else { whole };
        let (mut text, fraction) = self.assemble(x, text.split_at(whole), counted);
        if let Some(missing) = self.pad_right.and_then(|width| width.checked_sub(fraction)) {
            let width = text.len() + missing + usize::from(!text.contains('.'));
            pad(&mut text, ' ', width);
        }
        text
    }

    /// `x` with one digit before the point and an exponent, such as `1.2345e+02`.
    pub fn scientific(&self, x: Decoded, format: FloatInfo) -> String {
        if !x.near().is_finite() {
            return self.non_finite(x);
        }
        let Digits { text, exponent } = self.digits(x, format, false, 1);
        // NumPy drops the point here only if there were no zeros to drop.
        let trim = if self.trim == Trim::Point && text.len() > 1 { Trim::Zeros } else { self.trim };
        let (mut text, _) = Self { trim, ..*self }.assemble(x, text.split_at(1), 0);
        let width = self.exp_digits.min(5) + 1;
        write!(text, "e{exponent:+0width$}").expect("a string takes any text");
        text
    }

    fn digits(&self, x: Decoded, format: FloatInfo, fractional: bool, extra: usize) -> Digits {
        let more = |count: Option<usize>| count.map(|count| count.saturating_add(extra));
        let (least, most) = (more(self.min_digits), more(self.precision));
        digits(x, format, Cutoff { unique: self.unique, fractional, least, most })
    }

    /// Joins the parts, and also returns the number of digits after the point.
    fn assemble(
        &self,
        x: Decoded,
        (whole, fraction): (&str, &str),
        counted: usize,
    ) -> (String, usize) {
        let sign = self.sign_of(x);
        let mut text = String::with_capacity(32);
        pad(&mut text, ' ', self.pad_left.saturating_sub(sign.len() + whole.len()));
        text.extend([sign, whole, "."]);
        let start = text.len();
        text.push_str(if self.trim == Trim::Keep {
            fraction
        } else {
            fraction.trim_end_matches('0')
        });
        let wanted = if self.unique { self.min_digits } else { self.precision };
        match self.trim {
            Trim::Keep => pad(&mut text, '0', start + wanted.unwrap_or(0).saturating_sub(counted)),
            Trim::LeaveOneZero => pad(&mut text, '0', start + 1),
            Trim::Point if text.len() == start => text.truncate(start - 1),
            Trim::Point | Trim::Zeros => {}
        }
        let fraction = text.len().saturating_sub(start);
        (text, fraction)
    }

    fn sign_of(&self, x: Decoded) -> &'static str {
        match (x.near().is_sign_negative(), self.sign) {
            (true, _) => "-",
            (false, true) => "+",
            (false, false) => "",
        }
    }

    fn non_finite(&self, x: Decoded) -> String {
        if x.near().is_nan() { "nan".into() } else { format!("{}inf", self.sign_of(x)) }
    }

    /// Positional while the dtype's precision covers every digit before the point.
    fn scalar(self, x: Decoded, format: FloatInfo) -> String {
        let places = if format.bits() >= 64 { 16 } else { format.precision().max(3) };
        if x.near() == 0.0 || (1e-4..10_u64.pow(places) as f64).contains(&x.near().abs()) {
            self.positional(x, format)
        } else {
            Self { trim: Trim::Point, ..self }.scientific(x, format)
        }
    }
}

fn pad(text: &mut String, fill: char, width: usize) {
    text.extend(core::iter::repeat_n(fill, width.saturating_sub(text.len())));
}

/// Writes a float as NumPy's `str` of a scalar does.
///
/// ```
/// # use strida_dtype::FloatInfo;
/// # use strida_dtype::text::write_float;
/// let mut text = String::new();
/// write_float(f64::from(0.1_f32).into(), FloatInfo::SINGLE, &mut text)?;
/// assert_eq!(text, "0.1");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn write_float(x: Decoded, format: FloatInfo, out: &mut dyn Write) -> fmt::Result {
    out.write_str(
        &FloatStyle { trim: Trim::LeaveOneZero, ..FloatStyle::default() }.scalar(x, format),
    )
}

/// Writes a complex number as NumPy's `str` of a scalar does.
///
/// ```
/// # use strida_dtype::FloatInfo;
/// # use strida_dtype::text::write_complex;
/// let mut text = String::new();
/// write_complex([1.0.into(), (-2.5).into()], FloatInfo::DOUBLE, &mut text)?;
/// assert_eq!(text, "(1-2.5j)");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn write_complex(
    [re, im]: [Decoded; 2],
    format: FloatInfo,
    out: &mut dyn Write,
) -> fmt::Result {
    let style = FloatStyle { trim: Trim::Point, ..FloatStyle::default() };
    if re.near().to_bits() == 0 {
        return write!(out, "{}j", style.scalar(im, format));
    }
    let plus = if im.near().is_nan() { "+" } else { "" };
    let imaginary = FloatStyle { sign: true, ..style }.scalar(im, format);
    write!(out, "({}{plus}{imaginary}j)", style.scalar(re, format))
}
