//! Changes of case. One letter may become several, as ß does, so a fixed-width result may be wider.

use strida_array::Result;

use crate::call::{Rewrite, rewrite, unary_functions};
use crate::scratch::Scratch;
use crate::text::Text;
use crate::unicode::{character, is_cased, to_titlecase};

static RECASE: Rewrite = rewrite!("change of case", AtLeastSame, recase);

const UPPER: i64 = 0;
const LOWER: i64 = 1;
const SWAPCASE: i64 = 2;
const CAPITALIZE: i64 = 3;
const TITLE: i64 = 4;

unary_functions! {
    /// Each string in capitals.
    upper, r#"["Straße"]"# => "['STRASSE']", |a| RECASE.run(&[&a, &UPPER]);
    /// Each string in small letters.
    lower, r#"["ΣΟΦΟΣ"]"# => "['σοφος']", |a| RECASE.run(&[&a, &LOWER]);
    /// Each string with capitals and small letters exchanged.
    swapcase, r#"["pH 7"]"# => "['Ph 7']", |a| RECASE.run(&[&a, &SWAPCASE]);
    /// Each string with a capital first, and small letters after it.
    capitalize, r#"["new YORK"]"# => "['New york']", |a| RECASE.run(&[&a, &CAPITALIZE]);
    /// Each string with a capital at the start of every word, and small letters elsewhere.
    title, r#"["new YORK"]"# => "['New York']", |a| RECASE.run(&[&a, &TITLE]);
}

fn recase<T: Text + ?Sized>(
    [text]: [&T; 1],
    [change]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    let (mut in_word, mut sigmas) = (false, None);
    for (index, code) in text.codes().enumerate() {
        let Some(c) = character::<T>(code) else {
            in_word = false;
            out.push_code(code);
            continue;
        };
        let small_sigma =
            (c == 'Σ').then(|| sigmas.get_or_insert_with(|| small_sigmas(text)).pop());
        let target = match change {
            SWAPCASE if c.is_uppercase() => Some(LOWER),
            SWAPCASE => c.is_lowercase().then_some(UPPER),
            CAPITALIZE if index > 0 => Some(LOWER),
            TITLE if in_word => Some(LOWER),
            _ => Some(change),
        };
        in_word = change == TITLE && is_cased(c);
        match (target, small_sigma.flatten()) {
            (None, _) => out.push_code(code),
            (Some(LOWER), _) if c.is_ascii() => out.push_code(c.to_ascii_lowercase().into()),
            _ if c.is_ascii() => out.push_code(c.to_ascii_uppercase().into()),
            (Some(LOWER), Some(sigma)) => out.push_code(sigma.into()),
            (Some(LOWER), None) => c.to_lowercase().for_each(|part| out.push_code(part.into())),
            (Some(UPPER), _) => c.to_uppercase().for_each(|part| out.push_code(part.into())),
            _ => to_titlecase(c, |part| out.push_code(part)),
        }
    }
    Ok(())
}

/// The small form of each Σ in `text`, from the last to the first. It depends on whether a word ends
/// there, which only `str::to_lowercase` has the tables for.
#[cold]
fn small_sigmas<T: Text + ?Sized>(text: &T) -> Vec<char> {
    let whole: String = text.codes().map(|code| char::from_u32(code).unwrap_or(' ')).collect();
    let (small, is_sigma) = (whole.to_lowercase(), |c: &char| matches!(c, 'Σ' | 'σ' | 'ς'));
    let pairs = whole.chars().rev().filter(is_sigma).zip(small.chars().rev().filter(is_sigma));
    pairs.filter(|&(own, _)| own == 'Σ').map(|(_, small)| small).collect()
}
