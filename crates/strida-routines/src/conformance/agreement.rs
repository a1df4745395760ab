//! When two elements count as the same.

use strida_array::{Array, ArrayRef, Result, c128};
use strida_dtype::{Item, Kind, finfo};

/// The relative error that is allowed a dtype which does not state its precision.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Agreement {
    /// They have the same text, and the order does not tell them apart.
    Exact,
    /// The order does not tell them apart, so a routine may pick either.
    Tie,
    /// They differ by no more than the rounding of a few operations in another order.
    Rounded,
}

impl Agreement {
    /// Whether `found` agrees with `expected`. Rounding is relative to `scale`.
    pub(super) fn holds(self, found: Item<'_>, expected: &ArrayRef, scale: f64) -> Result<bool> {
        let same_dtype = found.dtype() == expected.dtype();
        let cast = if same_dtype { None } else { expected.astype(found.dtype()).ok() };
        // A cast could cut a text short, and so hide that the routine did.
        let cast = cast.filter(|_| found.dtype().string_len().is_none());
        let expected = cast.as_deref().unwrap_or(expected).item_at(())?;
        if found.is_missing() || expected.is_missing() {
            return Ok(found.is_missing() == expected.is_missing());
        }
        let order =
            (found.dtype() == expected.dtype()).then(|| found.compare(expected).ok()).flatten();
        let is_same =
            order.is_none_or(|order| order.is_eq()) && found.to_string() == expected.to_string();
        Ok(match self {
            Self::Exact => is_same,
            Self::Tie => is_same || order.is_some_and(|order| order.is_eq()),
            Self::Rounded => is_same || is_near(found, expected, scale),
        })
    }
}

/// The largest finite magnitude among the numbers in `elements`.
pub(super) fn scale_of(elements: &[Array]) -> f64 {
    let numbers =
        elements.iter().flat_map(|element| element.items()).flat_map(|item| numbers(item).0);
    numbers.map(f64::abs).filter(|size| size.is_finite()).fold(0.0, f64::max)
}

fn is_near(a: Item<'_>, b: Item<'_>, scale: f64) -> bool {
    let kind = a.dtype().kind();
    let error = finfo(a.dtype()).map_or(ROUNDING, |format| 8.0 * format.eps().max(f64::EPSILON));
    let ((xs, x_rest), (ys, y_rest)) = (numbers(a), numbers(b));
    (kind.is_inexact() || kind == Kind::Other)
        && (xs.len(), x_rest) == (ys.len(), y_rest)
        && xs.iter().zip(ys).all(|(&x, y)| x == y || (x - y).abs() <= error * scale)
}

/// The numbers in an element, and the rest of its text. Every dtype has a text, so this serves those
/// that are no plain number, such as `1.5+2ε`.
fn numbers(item: Item<'_>) -> (Vec<f64>, String) {
    if let Some(c128 { re, im }) =
        item.to_number().filter(|_| finfo(item.dtype()).is_ok()).map(|z| z.to_complex())
    {
        return (vec![re, im], String::new());
    }
    let (text, mut found, mut rest) = (item.to_string(), Vec::new(), String::new());
    let mut unread = &*text;
    while let Some(first) = unread.chars().next() {
        let run = unread.find(|c| !"0123456789+-.e".contains(c)).unwrap_or(unread.len());
        let number =
            (1..=run).rev().find_map(|len| Some((unread[..len].parse::<f64>().ok()?, len)));
        match number {
            Some((number, _)) => found.push(number),
            None => rest.push(first),
        }
        unread = &unread[number.map_or(first.len_utf8(), |(_, len)| len)..];
    }
    (found, rest)
}
