//! One notation for a set of floats, with their points lined up.

use alloc::string::String;

use strida_dtype::FloatInfo;
use strida_dtype::text::{Decoded, FloatStyle, Trim};

use super::{FloatMode, PrintOptions, Sign, right_aligned, width};

pub(super) struct FloatColumn {
    format: FloatInfo,
    digits: FloatStyle,
    scientific: bool,
    /// The width of every entry.
    columns: usize,
}

/// The longest of each part of some numbers' texts. The exponent is counted with its sign.
#[derive(Default)]
struct Widths {
    whole: usize,
    fraction: usize,
    exponent: usize,
}

impl Widths {
    fn including(self, number: String) -> Self {
        let (mantissa, exponent) = number.split_once('e').unwrap_or((&number, ""));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        Self {
            whole: self.whole.max(whole.len()),
            fraction: self.fraction.max(fraction.len()),
            exponent: self.exponent.max(exponent.len()),
        }
    }
}

impl FloatColumn {
    pub(super) fn fit(
        values: impl Iterator<Item = Decoded> + Clone,
        format: FloatInfo,
        sign: Sign,
        options: &PrintOptions,
    ) -> Self {
        let near = || values.clone().map(Decoded::near);
        let finite = || near().filter(|x| x.is_finite());
        let mut column =
            Self::unaligned(needs_exponent(finite(), format, options), format, sign, options);
        let texts = values.clone().filter(|x| x.near().is_finite()).map(|x| column.finite(x));
        let widths = texts.fold(Widths::default(), Widths::including);

        let room_for_sign = sign == Sign::Space && !finite().any(f64::is_sign_negative);
        let from_point = 1 + widths.fraction + widths.exponent + usize::from(column.scientific);
        column.columns = widths.whole + usize::from(room_for_sign) + from_point;
        if !near().all(f64::is_finite) {
            let signed = sign != Sign::Minus || near().any(|x| x == f64::NEG_INFINITY);
            let infinity = width(&options.infstr) + usize::from(signed);
            column.columns = column.columns.max(width(&options.nanstr)).max(infinity);
        }

        let digits = &mut column.digits;
        digits.pad_left = column.columns - from_point;
        digits.pad_right = Some(widths.fraction);
        digits.exp_digits = widths.exponent.saturating_sub(1);
        if column.scientific || options.floatmode == FloatMode::MaxPrecEqual {
            digits.trim = Trim::Keep;
            (digits.precision, digits.min_digits) = (Some(widths.fraction), Some(widths.fraction));
        }
        column
    }

    fn unaligned(scientific: bool, format: FloatInfo, sign: Sign, options: &PrintOptions) -> Self {
        let fixed = options.floatmode == FloatMode::Fixed;
        let mut digits = FloatStyle::default();
        digits.precision = (options.floatmode != FloatMode::Unique).then_some(options.precision);
        digits.unique = !fixed;
        // Every digit before the point is shown, even where fewer would identify the value.
        digits.min_digits = (!scientific && !fixed).then_some(0);
        digits.trim = if fixed { Trim::Keep } else { Trim::Zeros };
        digits.sign = sign == Sign::Plus;
        Self { format, digits, scientific, columns: 0 }
    }

    pub(super) fn text(&self, value: Decoded, options: &PrintOptions) -> String {
        let x = value.near();
        if x.is_finite() {
            return self.finite(value);
        }
        let plus = if self.digits.sign { "+" } else { "" };
        let sign = if x < 0.0 { "-" } else { plus };
        let name = if x.is_nan() { &options.nanstr } else { &options.infstr };
        right_aligned(format!("{sign}{name}"), self.columns)
    }

    fn finite(&self, x: Decoded) -> String {
        let write = if self.scientific { FloatStyle::scientific } else { FloatStyle::positional };
        write(&self.digits, x, self.format)
    }
}

/// Whether the values are too large, too small or too far apart for positional notation.
fn needs_exponent(
    finite: impl Iterator<Item = f64>,
    format: FloatInfo,
    options: &PrintOptions,
) -> bool {
    let sizes = finite.map(f64::abs).filter(|&size| size != 0.0);
    let (least, most) = sizes.fold((f64::INFINITY, 0.0), |(a, b), x| (x.min(a), x.max(b)));
    let digits = if options.legacy { 8 } else { format.precision().clamp(3, 8) };
    let too_large = most >= f64::from(10_u32.pow(digits));
    let too_small = least < rounded(1e-4, format) || rounded(most / least, format) > 1000.0;
    too_large || (too_small && !options.suppress)
}

/// `x` with the mantissa of `format`, in which NumPy makes these comparisons.
fn rounded(x: f64, format: FloatInfo) -> f64 {
    let step = 1_u64 << (f64::MANTISSA_DIGITS - 1).saturating_sub(format.nmant());
    f64::from_bits((x.to_bits() + step / 2) & !(step - 1))
}
