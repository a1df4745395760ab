//! The functions, in all three forms of string, against Rust's own methods on `str`.

use proptest::prelude::*;
use strida::prelude::*;
use strida::strings::{self, Justify, Replace, Search, Strip, Substring};
use strida::{ErrorKind, Result};

/// `texts` as variable-width strings, as `U`, as byte-swapped `U`, and if they are ASCII as `S`.
fn forms(texts: &[String]) -> Vec<Array> {
    let fixed = Array::from_strs(texts, -1).unwrap();
    let swapped = fixed.astype(fixed.dtype().swapped()).unwrap();
    let bytes = fixed.astype("S").ok();
    [strings::array(texts).unwrap(), fixed, swapped].into_iter().chain(bytes).collect()
}

fn texts_of(a: Result<Array>) -> Vec<String> {
    strings::install();
    a.unwrap().astype("utf8").unwrap().to_strings().unwrap()
}

fn each<T>(texts: &[String], f: impl Fn(&str) -> T) -> Vec<T> {
    texts.iter().map(|text| f(text)).collect()
}

fn position(text: &str, byte: Option<usize>) -> i64 {
    byte.map_or(-1, |at| text[..at].chars().count() as i64)
}

/// Few letters, so that needles occur. `Ā` and `愀` have bytes that match across the units of a `U`.
fn some_texts() -> impl Strategy<Value = Vec<String>> {
    prop_oneof![
        prop::collection::vec("[ab ]{0,70}", 1..5),
        prop::collection::vec("[ab Ā愀😊]{0,70}", 1..5),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn searches_agree_with_str(texts in some_texts(), sub in "[ab]{0,3}") {
        for a in forms(&texts) {
            let found = |result: Result<Array>| result.unwrap().to_vec::<i64>().unwrap();
            let holds = |result: Result<Array>| result.unwrap().to_vec::<bool>().unwrap();
            prop_assert_eq!(found(strings::find(&a, &sub)), each(&texts, |t| position(t, t.find(&sub))));
            prop_assert_eq!(found(strings::rfind(&a, &sub)), each(&texts, |t| position(t, t.rfind(&sub))));
            prop_assert_eq!(found(strings::count(&a, &sub)), each(&texts, |t| t.matches(&sub).count() as i64));
            prop_assert_eq!(found(strings::str_len(&a)), each(&texts, |t| t.chars().count() as i64));
            prop_assert_eq!(holds(strings::startswith(&a, &sub)), each(&texts, |t| t.starts_with(&sub)));
            prop_assert_eq!(holds(strings::endswith(&a, &sub)), each(&texts, |t| t.ends_with(&sub)));
        }
    }

    #[test]
    fn edits_agree_with_str(texts in some_texts(), old in "[ab]{0,2}", new in "[xy]{0,3}", n in 0..4_usize) {
        for a in forms(&texts) {
            prop_assert_eq!(texts_of(strings::replace(&a, &old, &new)), each(&texts, |t| t.replace(&old, &new)));
            prop_assert_eq!(texts_of(Replace::new(&a, &old, &new).count(n).run()), each(&texts, |t| t.replacen(&old, &new, n)));
            prop_assert_eq!(texts_of(strings::multiply(&a, n)), each(&texts, |t| t.repeat(n)));
            prop_assert_eq!(texts_of(strings::upper(&a)), each(&texts, str::to_uppercase));
            prop_assert_eq!(texts_of(strings::strip(&a)), each(&texts, |t| t.trim().to_owned()));
            let stripped = each(&texts, |t| t.trim_end_matches(|c| old.contains(c)).to_owned());
            prop_assert_eq!(texts_of(Strip::right(&a).chars(&old).run()), stripped);
            prop_assert_eq!(texts_of(Justify::center(&a, 40).fillchar("*").run()), each(&texts, |t| format!("{t:*^40}")));
            prop_assert_eq!(texts_of(Justify::right(&a, 40).fillchar("*").run()), each(&texts, |t| format!("{t:*>40}")));
        }
    }

    #[test]
    fn a_slice_takes_the_characters_that_it_would_of_an_array(
        texts in some_texts(), start in -80..80_isize, stop in -80..80_isize, step in -3..4_isize,
    ) {
        prop_assume!(step != 0);
        let expected = each(&texts, |text| {
            let characters: Vec<char> = text.chars().collect();
            let range = strida::Slice::new(Some(start), Some(stop), step);
            let (first, count, step) = range.resolve(characters.len()).unwrap();
            (0..count as isize).map(|at| characters[(first as isize + at * step) as usize]).collect::<String>()
        });
        for a in forms(&texts) {
            prop_assert_eq!(&texts_of(Substring::new(&a).start(start).stop(stop).step(step).run()), &expected);
        }
    }

    #[test]
    fn the_parts_of_a_partition_join_up_again(texts in some_texts(), separator in "[ab]{1,2}") {
        for a in forms(&texts) {
            let (first, last) = (strings::partition(&a, &separator)?, strings::rpartition(&a, &separator)?);
            let before = each(&texts, |t| t.split_once(&separator).map_or(t, |parts| parts.0).to_owned());
            prop_assert_eq!(texts_of(Ok(first.before.clone())), before);
            for parts in [first, last] {
                prop_assert_eq!(&texts_of(Ok(parts.before + parts.separator + parts.after)), &texts);
            }
        }
    }
}

#[test]
fn one_letter_is_found_at_each_pair_of_places() -> Result<()> {
    let pairs =
        |len| (0..len).flat_map(move |last| (0..=last).map(move |first| [len, first, last]));
    let cases: Vec<[i64; 3]> = (1..19).flat_map(pairs).collect();
    let text = |&[len, first, last]: &[i64; 3]| {
        (0..len).map(|at| if at == first || at == last { 'x' } else { 'y' }).collect()
    };
    for a in forms(&cases.iter().map(text).collect::<Vec<String>>()) {
        for (found, column) in [(strings::find(&a, "x")?, 1), (strings::rfind(&a, "x")?, 2)] {
            assert!(found.to_vec::<i64>()?.into_iter().eq(cases.iter().map(|case| case[column])));
        }
        assert_eq!(strings::rfind(&a, "z")?.max(0)?.item::<i64>()?, -1);
    }
    Ok(())
}

#[test]
fn a_search_is_limited_to_its_range_of_characters() -> Result<()> {
    let a = strings::array(["é-é-é"])?;
    assert_eq!(Search::find(&a, "é").start([1, -1, 5, 6]).run()?, array![2, 4, -1, -1]);
    assert_eq!(Search::count(&a, "").start([0, 5, 6]).run()?, array![6, 1, 0]);
    assert_eq!(Search::rfind(&a, "é").end([4, -4, 0]).run()?, array![2, 0, -1]);
    assert_eq!(Search::find(&a, "é").start([u64::MAX]).run()?, array![-1]);
    Ok(())
}

#[test]
fn a_fixed_width_result_is_never_cut_short() -> Result<()> {
    let words = Array::from_strs(&["aß", "b"], -1)?;
    assert_eq!(strings::upper(&words)?.to_strings()?, ["ASS", "B"]);
    assert_eq!(strings::lower(&words)?.dtype(), words.dtype());
    assert_eq!(strings::center(words.slice(s![..0])?, 5)?.shape(), [0]);
    Ok(())
}

#[test]
fn bad_arguments_are_errors() -> Result<()> {
    for a in forms(&["ab".into()]) {
        let kind = |result: Result<Array>| result.unwrap_err().kind();
        assert_eq!(kind(strings::multiply(&a, i64::MAX)), ErrorKind::Overflow);
        assert_eq!(kind(strings::center(&a, 2.5)), ErrorKind::DType);
        assert_eq!(kind(Justify::left(&a, 5).fillchar("**").run()), ErrorKind::DType);
        assert_eq!(kind(strings::index(&a, "c")), ErrorKind::Value);
        assert_eq!(kind(Substring::new(&a).step(0).run()), ErrorKind::Value);
        assert_eq!(kind(strings::find(&a, 1)), ErrorKind::NoLoop);
        assert_eq!(strings::partition(&a, "").unwrap_err().kind(), ErrorKind::Value);
    }
    assert!(strings::upper(array![1, 2]).is_err());
    assert!(strings::decode(Array::from_byte_strings(&[b"\xff"], -1)?).is_err());
    Ok(())
}
