//! The length of each string, and tests of the characters in it.

use strida_array::Result;

use crate::call::{call, unary_functions};
use crate::text::Text;
use crate::unicode::{character, is_cased, is_titlecase};

/// The string functions that are ufuncs, for `out`, masks and the other options of a call.
///
/// ```
/// use strida::prelude::*;
/// use strida::strings::{self, ufuncs::STR_LEN};
///
/// let mut lengths = array![-1.0, -1.0];
/// STR_LEN.call(strings::array(["one", "three"])?).mask(&array![false, true]).out(&mut lengths).run()?;
/// assert_eq!(lengths, array![-1.0, 5.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub mod ufuncs {
    use std::sync::LazyLock;

    use strida_array::Ufunc;

    use super::{all_characters, is_blank, is_title, length, only_case};
    use crate::call::string_ufunc;
    use crate::unicode::{is_alpha, is_decimal, is_digit, is_numeric};

    /// The ufunc of [`str_len`](crate::str_len).
    pub static STR_LEN: LazyLock<Ufunc> = string_ufunc!("str_len", length);
    /// The ufunc of [`isalpha`](crate::isalpha).
    pub static ISALPHA: LazyLock<Ufunc> = string_ufunc!("isalpha", all_characters(is_alpha));
    /// The ufunc of [`isalnum`](crate::isalnum).
    pub static ISALNUM: LazyLock<Ufunc> =
        string_ufunc!("isalnum", all_characters(|c| is_alpha(c) || is_numeric(c)));
    /// The ufunc of [`isdigit`](crate::isdigit).
    pub static ISDIGIT: LazyLock<Ufunc> = string_ufunc!("isdigit", all_characters(is_digit));
    /// The ufunc of [`isdecimal`](crate::isdecimal).
    pub static ISDECIMAL: LazyLock<Ufunc> =
        string_ufunc!("isdecimal", all_characters(is_decimal), false, str, [u32]);
    /// The ufunc of [`isnumeric`](crate::isnumeric).
    pub static ISNUMERIC: LazyLock<Ufunc> =
        string_ufunc!("isnumeric", all_characters(is_numeric), false, str, [u32]);
    /// The ufunc of [`isspace`](crate::isspace).
    pub static ISSPACE: LazyLock<Ufunc> = string_ufunc!("isspace", is_blank);
    /// The ufunc of [`islower`](crate::islower).
    pub static ISLOWER: LazyLock<Ufunc> = string_ufunc!("islower", only_case(char::is_lowercase));
    /// The ufunc of [`isupper`](crate::isupper).
    pub static ISUPPER: LazyLock<Ufunc> = string_ufunc!("isupper", only_case(char::is_uppercase));
    /// The ufunc of [`istitle`](crate::istitle).
    pub static ISTITLE: LazyLock<Ufunc> = string_ufunc!("istitle", is_title);

    /// All of them.
    pub static ALL: &[&LazyLock<Ufunc>] = &[
        &STR_LEN, &ISALPHA, &ISALNUM, &ISDIGIT, &ISDECIMAL, &ISNUMERIC, &ISSPACE, &ISLOWER,
        &ISUPPER, &ISTITLE,
    ];
}

unary_functions! {
    /// The number of characters in each string, or of bytes in an `S`.
    str_len, r#"["naïve", ""]"# => "[5 0]", |a| call(&ufuncs::STR_LEN, &[&a]);
    /// Whether each string has only letters, and at least one.
    isalpha, r#"["naïve", "a1"]"# => "[ True False]", |a| call(&ufuncs::ISALPHA, &[&a]);
    /// Whether each string has only letters and numerals, and at least one.
    isalnum, r#"["a1", "a 1"]"# => "[ True False]", |a| call(&ufuncs::ISALNUM, &[&a]);
    /// Whether each string has only decimal digits of any script, and at least one. It takes no bytes.
    isdecimal, r#"["4٢", "4²"]"# => "[ True False]", |a| call(&ufuncs::ISDECIMAL, &[&a]);
    /// As [`isdecimal`], but digits may also be raised, circled or the like.
    isdigit, r#"["4²", "4½"]"# => "[ True False]", |a| call(&ufuncs::ISDIGIT, &[&a]);
    /// As [`isdigit`], for any character that has a numeric value. It takes no bytes.
    isnumeric, r#"["4½", "4.5"]"# => "[ True False]", |a| call(&ufuncs::ISNUMERIC, &[&a]);
    /// Whether each string has only white space, and is not empty.
    isspace, r#"[" \t", ""]"# => "[ True False]", |a| call(&ufuncs::ISSPACE, &[&a]);
    /// Whether each string has letters with case, and all of those are small.
    islower, r#"["no. 1", "1"]"# => "[ True False]", |a| call(&ufuncs::ISLOWER, &[&a]);
    /// Whether each string has letters with case, and all of those are capitals.
    isupper, r#"["NO. 1", "No"]"# => "[ True False]", |a| call(&ufuncs::ISUPPER, &[&a]);
    /// Whether each string has words, and just their first letters are capitals.
    istitle, r#"["New York", "New york"]"# => "[ True False]", |a| call(&ufuncs::ISTITLE, &[&a]);
}

fn length<T: Text + ?Sized>([text]: [&T; 1], []: [i64; 0], out: &mut i64) -> Result<()> {
    *out = text.count() as i64;
    Ok(())
}

fn all_characters<T: Text + ?Sized>(
    test: impl Fn(char) -> bool,
) -> impl Fn([&T; 1], [i64; 0], &mut bool) -> Result<()> {
    move |[text], [], out| {
        *out = text.size() > 0 && text.codes().all(|code| character::<T>(code).is_some_and(&test));
        Ok(())
    }
}

fn is_blank<T: Text + ?Sized>([text]: [&T; 1], []: [i64; 0], out: &mut bool) -> Result<()> {
    *out = text.size() > 0 && text.codes().all(crate::unicode::is_space::<T>);
    Ok(())
}

fn only_case<T: Text + ?Sized>(
    has_case: impl Fn(char) -> bool,
) -> impl Fn([&T; 1], [i64; 0], &mut bool) -> Result<()> {
    move |[text], [], out| {
        let mut cased = text.codes().filter_map(character::<T>).filter(|&c| is_cased(c)).peekable();
        *out = cased.peek().is_some() && cased.all(&has_case);
        Ok(())
    }
}

fn is_title<T: Text + ?Sized>([text]: [&T; 1], []: [i64; 0], out: &mut bool) -> Result<()> {
    let (mut in_word, mut has_word) = (false, false);
    let fits = text.codes().all(|code| {
        let letter = character::<T>(code).filter(|&c| is_cased(c));
        let fits = letter.is_none_or(|c| in_word != (c.is_uppercase() || is_titlecase(c)));
        in_word = letter.is_some();
        has_word |= in_word;
        fits
    });
    *out = fits && has_word;
    Ok(())
}
