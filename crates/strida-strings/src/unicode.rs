//! The properties of characters, as Python's `str` has them.
//!
//! Case comes from Rust's tables, and general categories from `unicode-properties`. Neither has the
//! numeric type or title case, so the few characters for which those differ are listed here.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::text::Text;

/// The letters that have a numeric value in Unicode 17, in order.
const NUMERALS: &[u32] = &[
    0x3405, 0x3483, 0x382A, 0x3B4D, 0x4E00, 0x4E03, 0x4E07, 0x4E09, 0x4E24, 0x4E5D, 0x4E8C, 0x4E94,
    0x4E96, 0x4EAC, 0x4EBF, 0x4EC0, 0x4EDF, 0x4EE8, 0x4F0D, 0x4F70, 0x4FE9, 0x5006, 0x5104, 0x5146,
    0x5169, 0x516B, 0x516D, 0x5341, 0x5343, 0x5344, 0x5345, 0x534C, 0x53C1, 0x53C2, 0x53C3, 0x53C4,
    0x56DB, 0x58F1, 0x58F9, 0x5E7A, 0x5EFE, 0x5EFF, 0x5F0C, 0x5F0D, 0x5F0E, 0x5F10, 0x62D0, 0x62FE,
    0x634C, 0x67D2, 0x6D1E, 0x6F06, 0x7396, 0x767E, 0x7695, 0x79ED, 0x8086, 0x842C, 0x8CAE, 0x8CB3,
    0x8D30, 0x920E, 0x94A9, 0x9621, 0x9646, 0x964C, 0x9678, 0x96F6, 0xF96B, 0xF973, 0xF978, 0xF9B2,
    0xF9D1, 0xF9D3, 0xF9FD, 0x12038, 0x12039, 0x12079, 0x12226, 0x1222B, 0x1230B, 0x1230D, 0x12399,
    0x20001, 0x20064, 0x200E2, 0x20121, 0x2092A, 0x20983, 0x2098C, 0x2099C, 0x20AEA, 0x20AFD,
    0x20B19, 0x22390, 0x22998, 0x23B1B, 0x2626D, 0x2F890,
];

/// `code` as a character that has properties: any in Unicode, or one of ASCII among bytes.
#[inline]
pub(crate) fn character<T: Text + ?Sized>(code: u32) -> Option<char> {
    char::from_u32(code).filter(|c| T::IS_UNICODE || c.is_ascii())
}

#[inline]
pub(crate) fn is_space<T: Text + ?Sized>(code: u32) -> bool {
    match code {
        0x21..0x7f => false,
        0x1c..=0x1f => T::IS_UNICODE,
        _ => character::<T>(code).is_some_and(char::is_whitespace),
    }
}

#[inline]
pub(crate) fn is_alpha(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphabetic()
    } else {
        c.general_category_group() == GeneralCategoryGroup::Letter
    }
}

#[inline]
pub(crate) fn is_decimal(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_digit()
    } else {
        c.general_category() == GeneralCategory::DecimalNumber
    }
}

/// Decimal digits, and those that are raised, lowered, circled or the like.
#[inline]
pub(crate) fn is_digit(c: char) -> bool {
    is_decimal(c)
        || matches!(u32::from(c), 0xB2..=0xB3 | 0xB9 | 0x1369..=0x1371 | 0x19DA | 0x2070 | 0x2074..=0x2079 | 0x2080..=0x2089 | 0x2460..=0x2468 | 0x2474..=0x247C | 0x2488..=0x2490 | 0x24EA | 0x24F5..=0x24FD | 0x24FF | 0x2776..=0x277E | 0x2780..=0x2788 | 0x278A..=0x2792 | 0x10A40..=0x10A43 | 0x10E60..=0x10E68 | 0x11052..=0x1105A | 0x1F100..=0x1F10A)
}

#[inline]
pub(crate) fn is_numeric(c: char) -> bool {
    c.is_numeric() || (!c.is_ascii() && NUMERALS.binary_search(&c.into()).is_ok())
}

#[inline]
pub(crate) fn is_titlecase(c: char) -> bool {
    !c.is_ascii() && c.general_category() == GeneralCategory::TitlecaseLetter
}

#[inline]
pub(crate) fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || is_titlecase(c)
}

/// Gives `push` what `c` becomes at the start of a word.
pub(crate) fn to_titlecase(c: char, mut push: impl FnMut(u32)) {
    const IOTA_SUBSCRIPT: u32 = 0x345;
    match u32::from(c) {
        // The Latin digraphs come in threes: upper, title and lower case.
        code @ 0x1C4..=0x1CC => push(code - (code - 0x1C4) % 3 + 1),
        0x1F1..=0x1F3 => push(0x1F2),
        // Georgian has capitals, but does not start words with them.
        code @ 0x10D0..=0x10FF => push(code),
        // In Greek, an iota below a vowel stays there.
        code @ 0x1F80..=0x1FAF => push(code | 8),
        code @ (0x1FB3 | 0x1FBC | 0x1FC3 | 0x1FCC | 0x1FF3 | 0x1FFC) => push(code & !0xf | 0xc),
        0x1FB2 | 0x1FB4 | 0x1FB7 | 0x1FC2 | 0x1FC4 | 0x1FC7 | 0x1FF2 | 0x1FF4 | 0x1FF7 => {
            c.to_uppercase()
                .for_each(|part| push(if part == 'Ι' { IOTA_SUBSCRIPT } else { part.into() }));
        }
        // Of a ligature's letters, only the first is a capital.
        _ => {
            let mut has_capital = false;
            for part in c.to_uppercase() {
                match has_capital {
                    true => part.to_lowercase().for_each(|part| push(part.into())),
                    false => push(part.into()),
                }
                has_capital |= is_cased(part);
            }
        }
    }
}
