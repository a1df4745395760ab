//! Decimal marks and marks between thousands.

use std::borrow::Cow;

use strida_dtype::{Result, ensure};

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
#[derive(Default)]
pub(super) struct Evidence {
    /// Whether a point was seen that cannot be between thousands.
    point: bool,
    /// Likewise for a comma.
    comma: bool,
}

impl Evidence {
    pub(super) fn note(&mut self, number: &str) {
        if self.point {
            return;
        }
        let grouped_by_points = is_grouped(number, '.', ',');
        self.point = number.contains('.') && !grouped_by_points;
        if !self.comma && number.contains(',') {
            self.comma =
                grouped_by_points || (is_decimal_comma(number) && !is_grouped(number, ',', '.'));
        }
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
    pub(super) fn new(options: &LoadTxtOptions, evidence: &Evidence, delimiter: Delimiter) -> Self {
        let comma = match options.thousands {
            Some(mark @ ('.' | ',')) => mark == '.',
            _ => evidence.comma && !evidence.point,
        };
        let decimal = options.decimal.unwrap_or(if comma { ',' } else { '.' });
        let open = options.decimal.or(options.thousands).is_none() && !comma && !evidence.point;
        Self { decimal, thousands: options.thousands, doubtful: open && delimiter == ';'.into() }
    }

    /// Whether a number that is spelled as Rust spells it means the same here.
    pub(super) fn are_plain(self) -> bool {
        self.decimal == '.' && self.thousands.is_none() && !self.doubtful
    }

    /// `number` with a decimal point, a plain minus, and nothing between its thousands.
    pub(super) fn normalise(self, number: &str) -> Result<Cow<'_, str>> {
        ensure!(
            !self.doubtful || !is_grouped(number, '.', ','),
            Format,
            "in {number:?}, the point could be between thousands; set decimal('.') or thousands('.')"
        );
        let mut number = Cow::from(number);
        if !number.is_ascii() {
            number = number.replace('\u{2212}', "-").replace(['\u{a0}', '\u{202f}'], " ").into();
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
