//! Decimal marks and marks between thousands.

use std::borrow::Cow;

use strida_dtype::{Result, ensure};

use super::row::Place;
use super::{Delimiter, LoadTxtOptions};

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+', '\u{2212}']).unwrap_or(text)
}

/// Whether `text` is a number if its one comma is a decimal mark.
pub(super) fn is_decimal_comma(text: &str) -> bool {
    unsigned(text).split_once(',').is_some_and(|(whole, fraction)| {
        let digits = fraction.split(['e', 'E']).next().unwrap_or_default();
        is_digits(whole) && is_digits(digits) && fraction.parse::<f64>().is_ok()
    })
}

/// Whether `text` is a number with `mark` between its thousands, and nowhere else.
pub(super) fn is_grouped(text: &str, mark: char, decimal: char) -> bool {
    let (whole, fraction) = unsigned(text).split_once(decimal).unwrap_or((unsigned(text), "0"));
    whole.split_once(mark).is_some_and(|(first, others)| {
        let leads = is_digits(first) && first.len() <= 3 && !first.starts_with('0');
        leads && is_digits(fraction) && others.split(mark).all(|g| g.len() == 3 && is_digits(g))
    })
}

/// What the numbers of a file say about its decimal mark.
///
/// A number such as `1,234` cannot wait for the rest of the file. But no mark is ever taken to be
/// between thousands unless an option says so: the comma is either a decimal mark or an error. So
/// the number is stored that way, and the first number with each mark is checked at the end.
pub(super) struct Evidence {
    /// The marks, if the options or an earlier number leave no doubt.
    settled: Option<Marks>,
    thousands: Option<char>,
    semicolons: bool,
    /// Whether a comma was seen that cannot be between thousands.
    comma: bool,
    /// The first number with a point and the first with a comma, while there was doubt.
    pub(super) unconfirmed: [Option<(Place, String)>; 2],
}

impl Evidence {
    pub(super) fn new(options: &LoadTxtOptions, delimiter: Delimiter) -> Self {
        let thousands = options.thousands;
        let implied = match thousands {
            Some('.') => Some(','),
            Some(',') => Some('.'),
            _ => options.strict.then_some('.'),
        };
        let settled = options.decimal.or(implied).map(|decimal| Marks {
            decimal,
            thousands,
            doubtful: false,
        });
        let semicolons = delimiter == ';'.into();
        Self { settled, thousands, semicolons, comma: false, unconfirmed: [None, None] }
    }

    /// The marks with which to store `number` for now.
    #[inline]
    pub(super) fn note(&mut self, number: &str, place: Place) -> Marks {
        self.settled.unwrap_or_else(|| self.weigh(number, place))
    }

    fn weigh(&mut self, number: &str, place: Place) -> Marks {
        let (has_comma, grouped_by_points) = (number.contains(','), is_grouped(number, '.', ','));
        let decimal = if has_comma { ',' } else { '.' };
        let marks = Marks { decimal, thousands: self.thousands, doubtful: false };
        if number.contains('.') && !grouped_by_points {
            // One point that cannot be between thousands outweighs any commas.
            return *self.settled.insert(Marks { decimal: '.', ..marks });
        }
        self.comma |= has_comma
            && (grouped_by_points || (is_decimal_comma(number) && !is_grouped(number, ',', '.')));
        if has_comma || grouped_by_points {
            self.unconfirmed[usize::from(has_comma)].get_or_insert_with(|| (place, number.into()));
        }
        marks
    }

    /// The marks, as far as the numbers so far tell.
    pub(super) fn marks(&self) -> Marks {
        let (decimal, thousands) = (if self.comma { ',' } else { '.' }, self.thousands);
        let doubtful = self.semicolons && !self.comma && thousands.is_none();
        self.settled.unwrap_or(Marks { decimal, thousands, doubtful })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Marks {
    decimal: char,
    thousands: Option<char>,
    /// Whether `1.234` could as well be over a thousand. Semicolons come with that convention.
    doubtful: bool,
}

impl Marks {
    /// Whether a number that is spelled as Rust spells it means the same here.
    pub(super) fn are_plain(self) -> bool {
        self.decimal == '.' && self.thousands.is_none() && !self.doubtful
    }

    /// `number` with a decimal point, plain digits and signs, and nothing between its thousands.
    pub(super) fn normalise(self, number: &str) -> Result<Cow<'_, str>> {
        ensure!(
            !self.doubtful || !is_grouped(number, '.', ','),
            Format,
            "in {number:?}, the point could be between thousands; set decimal('.') or thousands('.')"
        );
        let mut number = Cow::from(number);
        if !number.is_ascii() {
            number = number.chars().map(to_ascii).collect();
        }
        let thousands = self.thousands.map(|mark| if mark.is_whitespace() { ' ' } else { mark });
        if let Some(mark) = thousands.filter(|&mark| number.contains(mark)) {
            let grouped = is_grouped(&number, mark, self.decimal);
            ensure!(
                grouped,
                Format,
                "{number:?} does not have {mark:?} between groups of three digits"
            );
            number = number.replace(mark, "").into();
        }
        if self.decimal != '.' {
            ensure!(
                !number.contains('.'),
                Format,
                "{number:?} has a point, but the decimal mark is {:?}; if the point is between \
                 thousands, set thousands('.')",
                self.decimal
            );
            number = number.replace(self.decimal, ".").into();
        }
        Ok(number)
    }
}

/// The plain form of a minus sign, a no-break space or a full-width character.
fn to_ascii(c: char) -> char {
    match c {
        '\u{2212}' => '-',
        '\u{a0}' | '\u{202f}' => ' ',
        '！'..='～' => char::from((u32::from(c) - u32::from('！')) as u8 + b'!'),
        _ => c,
    }
}

/// The options under which `text` would be a number, if there are any.
pub(super) fn advice(text: &str) -> Option<String> {
    let text = text.replace(['\u{a0}', '\u{202f}'], " ");
    let decimal = is_decimal_comma(&text).then(|| "decimal(',')".to_owned());
    let grouped = [(',', '.'), ('.', ','), (' ', '.'), (' ', ','), ('\'', '.')]
        .into_iter()
        .find(|&(mark, decimal)| is_grouped(&text, mark, decimal))
        .map(|(mark, decimal)| match mark == ' ' && text.contains(decimal) {
            true => format!("thousands({mark:?}) and decimal({decimal:?})"),
            false => format!("thousands({mark:?})"),
        });
    let readings: Vec<_> = decimal.into_iter().chain(grouped).collect();
    (!readings.is_empty()).then(|| readings.join(" or "))
}
