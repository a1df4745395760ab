//! The formats of Python's `%` operator.

use std::fmt::Write;

use strida_dtype::text::{Decoded, FloatStyle, Trim, write_literal};
use strida_dtype::{FloatInfo, Item, Kind, Number, Result, ensure, err};

use super::decimals;

/// The greatest width or precision.
const MAX_FIELD: usize = 10_000;

/// One conversion, such as `%-8.3f`, and the text before it.
#[derive(Clone, Debug)]
pub(super) struct Conversion {
    pub(super) before: String,
    flags: String,
    width: usize,
    precision: Option<usize>,
    kind: char,
}

/// The conversions in `format`, and the text after the last.
pub(super) fn parse(format: &str) -> Result<(Vec<Conversion>, String)> {
    let (mut conversions, mut text, mut rest) = (Vec::new(), String::new(), format);
    while let Some((plain, after)) = rest.split_once('%') {
        text.push_str(plain);
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        let conversion = Conversion::take(&mut rest, std::mem::take(&mut text));
        conversions.push(conversion.ok_or_else(|| {
            err!(Value, "the format {format:?} is not understood; write one such as \"%.3f\", with numbers up to {MAX_FIELD}")
        })?);
    }
    Ok((conversions, text + rest))
}

fn take_any<'a>(text: &mut &'a str, of: &str) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|c| !of.contains(c)).unwrap_or(text.len()));
    taken
}

fn take_count(text: &mut &str) -> Option<usize> {
    format!("0{}", take_any(text, "0123456789")).parse().ok().filter(|&count| count <= MAX_FIELD)
}

impl Conversion {
    fn take(text: &mut &str, before: String) -> Option<Self> {
        let (flags, width) = (take_any(text, "-+ 0#").into(), take_count(text)?);
        let precision = if take_any(text, ".") == "." { Some(take_count(text)?) } else { None };
        take_any(text, "hlL");
        let kind = text.chars().next().filter(|&kind| "diuoxXeEfFgGsr".contains(kind))?;
        *text = &text[1..];
        Some(Self { before, flags, width, precision, kind })
    }

    pub(super) fn unpadded(&self) -> Self {
        Self { width: 0, ..self.clone() }
    }

    pub(super) fn apply(&self, item: Item<'_>) -> Result<String> {
        let mut text = String::new();
        match self.kind {
            // Python's `str` would put `b'` and `'` around it.
            's' if item.byte_string().is_some() => {
                text += &String::from_utf8_lossy(item.byte_string().unwrap_or_default())
            }
            's' => item.format(&mut text)?,
            'r' => write_literal(item, &mut text)?,
            _ => return self.number(item),
        }
        let kept = text.chars().take(self.precision.unwrap_or(usize::MAX));
        Ok(self.padded(String::from_iter(kept)))
    }

    fn number(&self, item: Item<'_>) -> Result<String> {
        let refused =
            || err!(DType, "the format %{} does not suit {}; use %s", self.kind, item.dtype());
        let number = item.to_number();
        let real = match number {
            Some(number) => number.to_f64().map(Real::Double),
            None if item.dtype().kind() == Kind::Float => {
                Decoded::parts(item).map(|[x, _]| Real::Long(x))
            }
            None => None,
        };
        let real = real.ok_or_else(refused)?;
        let x = real.near();
        let (negative, digits) = match (self.kind.to_ascii_lowercase(), number) {
            ('e' | 'f' | 'g', _) => (x.is_sign_negative() && !x.is_nan(), self.float(real)),
            (_, Some(Number::Int(n))) => (n < 0, self.integer(n.unsigned_abs())),
            // The number is only the nearest float, but the element's text has every digit.
            (kind, Some(Number::BigInt(_))) => {
                ensure!(
                    "diu".contains(kind),
                    Value,
                    "the format %{kind} cannot show {item}; use %d"
                );
                (x < 0.0, item.to_string().trim_start_matches('-').into())
            }
            _ => {
                ensure!(x.is_finite(), Value, "the format %{} cannot show {x}; use %g", self.kind);
                let whole = real.whole();
                (x < 0.0 && whole != "0", whole.parse().map_or(whole, |small| self.integer(small)))
            }
        };
        let text = self.signed(negative, digits);
        Ok(if self.kind.is_uppercase() { text.to_uppercase() } else { text })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.bytes().any(|own| char::from(own) == flag)
    }

    fn integer(&self, n: u128) -> String {
        let least = self.precision.unwrap_or(0);
        match self.kind {
            'o' => format!("{n:0least$o}"),
            'x' | 'X' => format!("{n:0least$x}"),
            _ => format!("{n:0least$}"),
        }
    }

    fn float(&self, x: Real) -> String {
        let (kind, precision) = (self.kind.to_ascii_lowercase(), self.precision.unwrap_or(6));
        if !x.near().is_finite() {
            return if x.near().is_nan() { "nan" } else { "inf" }.into();
        }
        let (mut mantissa, exponent) = match kind {
            'f' => (x.positional(precision), None),
            'e' => scientific(x, precision),
            _ => general(x, precision.max(1)),
        };
        match (self.has('#'), mantissa.contains('.')) {
            (true, false) => mantissa.push('.'),
            (false, true) if kind == 'g' => {
                mantissa.truncate(mantissa.trim_end_matches('0').trim_end_matches('.').len());
            }
            _ => {}
        }
        if let Some(exponent) = exponent {
            write!(mantissa, "e{exponent:+03}").expect("a string takes any text");
        }
        mantissa
    }

    fn signed(&self, negative: bool, mut text: String) -> String {
        let digits = text.len();
        if self.has('#') && "oxX".contains(self.kind) {
            text.insert_str(0, &format!("0{}", self.kind));
        }
        if let Some(sign) =
            if negative { Some('-') } else { "+ ".chars().find(|&flag| self.has(flag)) }
        {
            text.insert(0, sign);
        }
        if self.has('0') && !self.has('-') {
            text.insert_str(
                text.len() - digits,
                &"0".repeat(self.width.saturating_sub(text.len())),
            );
        }
        self.padded(text)
    }

    fn padded(&self, text: String) -> String {
        match self.width {
            0 => text,
            width if self.has('-') => format!("{text:<width$}"),
            width => format!("{text:>width$}"),
        }
    }
}

/// A real number, whose size is written with its exact digits.
#[derive(Clone, Copy)]
enum Real {
    Double(f64),
    Long(Decoded),
}

impl Real {
    fn near(self) -> f64 {
        match self {
            Self::Double(x) => x,
            Self::Long(x) => x.near(),
        }
    }

    fn style(decimals: usize) -> FloatStyle {
        let mut style = FloatStyle::default();
        (style.precision, style.unique) = (Some(decimals), false);
        style.trim = if decimals == 0 { Trim::Point } else { Trim::Keep };
        style
    }

    fn positional(self, decimals: usize) -> String {
        match self {
            Self::Double(x) => decimals::positional(x, decimals)
                .unwrap_or_else(|| format!("{:.decimals$}", x.abs())),
            Self::Long(x) => Self::style(decimals).positional(x.abs(), FloatInfo::LONG_DOUBLE),
        }
    }

    /// The digits before the point.
    fn whole(self) -> String {
        match self {
            Self::Double(x) => format!("{:.0}", x.abs().trunc()),
            // So many decimals that rounding the last never carries past the point.
            Self::Long(_) => self.positional(40).split('.').take(1).collect(),
        }
    }
}

fn scientific(x: Real, decimals: usize) -> (String, Option<i32>) {
    let mut text = match x {
        Real::Double(x) => match decimals::scientific(x, decimals) {
            Some((mantissa, exponent)) => return (mantissa, Some(exponent)),
            None => format!("{:.decimals$e}", x.abs()),
        },
        Real::Long(x) => Real::style(decimals).scientific(x.abs(), FloatInfo::LONG_DOUBLE),
    };
    let exponent = text.split_off(text.find('e').unwrap_or(text.len()));
    (text, exponent.trim_start_matches('e').parse().ok())
}

/// `digits` significant digits, with an exponent only if the number is very small or large.
fn general(x: Real, digits: usize) -> (String, Option<i32>) {
    match scientific(x, digits - 1) {
        (_, Some(exponent)) if (-4..digits as i32).contains(&exponent) => {
            (x.positional((digits as i32 - 1 - exponent) as usize), None)
        }
        other => other,
    }
}
