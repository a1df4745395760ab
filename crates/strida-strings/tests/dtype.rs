//! The variable-width dtype in the engine: order, missing values, threads and files.

use std::collections::BTreeMap;
use std::io::Cursor;

use proptest::prelude::*;
use strida::io::{NpyHeader, NpzReader, NpzWriter, read_npy, write_npy};
use strida::prelude::*;
use strida::strings::{self, Missing, StringDType, Utf8};
use strida::{ErrorKind, Result, SortOptions, UniqueOptions};

fn with_missing(missing: Missing) -> DType {
    StringDType::new().with_missing(missing).into()
}

fn saved(a: &ArrayRef) -> Vec<u8> {
    let mut file = Vec::new();
    write_npy(&mut file, a).unwrap();
    file
}

/// Strings that share long starts, and differ in zeros and at the ends of the sort's digits.
fn close_texts(most: usize) -> impl Strategy<Value = Vec<Option<String>>> {
    prop::collection::vec(prop::option::weighted(0.9, "(aaaaaaa){0,4}[\\x00aÿ]{0,2}"), 0..most)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn sorting_is_stable_with_missing_values_last(texts in close_texts(60), descending: bool) {
        let mut expected: Vec<i64> = (0..texts.len() as i64).collect();
        expected.sort_by(|&a, &b| match (&texts[a as usize], &texts[b as usize]) {
            (Some(a), Some(b)) => if descending { b.cmp(a) } else { a.cmp(b) },
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
        let options = SortOptions::new().stable(true).descending(descending);
        let order = strida::argsort_with(strings::nullable(texts.iter().map(Option::as_ref))?, 0, &options)?;
        prop_assert_eq!(order.to_vec::<i64>()?, expected);
    }

    #[test]
    fn unique_and_isin_agree_with_a_map(texts in prop::collection::vec("(long enough to allocate!)?[ab]{0,2}", 0..300)) {
        let mut groups = BTreeMap::new();
        for (position, text) in (0_i64..).zip(&texts) {
            groups.entry(text.clone()).or_insert((position, 0_i64)).1 += 1;
        }
        for a in [strings::array(&texts)?, Array::from_strs(&texts, texts.len())?] {
            let found = strida::unique_with(&a, &UniqueOptions::new().index(true).inverse(true).counts(true))?;
            prop_assert!(found.values.to_strings()?.iter().eq(groups.keys()));
            let (index, counts) = (found.index.unwrap().to_vec::<i64>()?, found.counts.unwrap().to_vec::<i64>()?);
            prop_assert!(index.into_iter().zip(counts).eq(groups.values().copied()));
            prop_assert_eq!(&strida::take(&found.values, found.inverse.unwrap(), 0)?.to_strings()?, &texts);
            let candidates = ["a", "ab", "c", "d", "long enough to allocate!b"];
            let expected: Vec<bool> = texts.iter().map(|text| candidates.contains(&&**text)).collect();
            prop_assert_eq!(strida::isin(&a, strings::array(candidates)?)?.to_vec::<bool>()?, expected);
        }
    }

    #[test]
    fn a_damaged_file_is_an_error_or_an_array(place in 0..200_usize, byte: u8) {
        let mut file = saved(&strings::nullable([Some("é".repeat(70)), None, Some(String::new())])?);
        file[place] = byte;
        if let Ok(a) = read_npy(&file[..]) {
            prop_assert!(a.to_strings().is_ok());
        }
    }
}

#[test]
fn long_arrays_of_fixed_width_strings_sort_as_str_does() -> Result<()> {
    for letters in ["ab", "aé\u{1}", "a愀😊"] {
        let letters: Vec<char> = letters.chars().collect();
        let letter = |n: usize, at: usize| letters[((n * 7919 % 1009) >> (at % 9)) % letters.len()];
        let mut texts: Vec<String> =
            (0..600).map(|n| (0..n % 23).map(|at| letter(n / 2, at)).collect()).collect();
        let a = Array::from_strs(&texts, -1)?;
        texts.sort();
        assert_eq!(strida::sort(&a, 0)?.to_strings()?, texts);
        let descending = strida::sort_with(&a, 0, &SortOptions::new().descending(true))?;
        assert_eq!(descending.flip(0)?.to_strings()?, texts);
        texts.dedup();
        assert_eq!(strida::unique(&a)?.to_strings()?, texts);
    }
    Ok(())
}

#[test]
fn an_element_is_two_words_and_its_copies_share_a_long_string() -> Result<()> {
    let a = strings::array(["a string that does not fit into its element"])?;
    assert_eq!(a.itemsize(), 2 * size_of::<usize>());
    let copies = strida::repeat(&a, 2, 0)?;
    let start = |element: &Utf8| element.as_str().map(str::as_ptr);
    assert_eq!(start(&a.as_slice::<Utf8>()?[0]), start(&copies.as_slice::<Utf8>()?[1]));
    Ok(())
}

#[test]
fn the_dtype_conforms() -> Result<()> {
    let sample = strings::array(["pear", "", "a string that is not inline", "pear", "é"])?;
    strida::check_dtype(&sample)?;
    strida::check_dtype(&sample.astype(with_missing(Missing::Text("é".into())))?)?;
    strida::check_dtype(&strings::nullable([Some("b"), None, Some(""), Some("b")])?)?;
    Ok(())
}

#[test]
fn nan_like_values_propagate_and_null_ones_are_refused() -> Result<()> {
    let nan = strings::nullable([Some("b"), None])?;
    assert_eq!(strings::to_options(&(&nan * 2 + "!"))?, [Some("bb!"), None]);
    assert_eq!(nan.greater("a")?, array![true, false]);
    assert_eq!(strings::isalpha(&nan)?, array![true, false]);
    assert_eq!((nan.min(0)?.to_string(), nan.argmin(0)?.item::<i64>()?), ("b".into(), 0));
    assert_eq!(strings::str_len(&nan).unwrap_err().kind(), ErrorKind::Value);

    let null = nan.astype(with_missing(Missing::Null))?;
    assert_eq!(null.equal(&null)?, array![true, true]);
    assert_eq!(null.equal("")?, array![false, false]);
    for refused in [strings::upper(&null), null.less("a"), strida::sort(&null, 0)] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::Value);
    }
    assert_eq!(strida::add(&nan, &null).unwrap_err().kind(), ErrorKind::DType);
    Ok(())
}

#[test]
fn a_text_that_stands_for_missing_values_is_cast_to_them_and_back() -> Result<()> {
    let marked = with_missing(Missing::Text("?".into()));
    let a = strings::array(["x", "?"])?.astype(&marked)?;
    assert_eq!((&a + "!").to_strings()?, ["x!", "?!"]);
    let nan = a.astype(with_missing(Missing::Nan))?;
    assert_eq!(strida::isnan(&nan)?, array![false, true]);
    assert_eq!(nan.astype(&marked)?.to_strings()?, ["x", "?"]);
    Ok(())
}

#[test]
fn new_arrays_and_sums_start_from_no_text() -> Result<()> {
    assert_eq!(strida::zeros(2, DType::of::<Utf8>())?.to_strings()?, ["", ""]);
    assert_eq!(strings::array(["a", "b", "c"])?.sum(0)?.to_strings()?, ["abc"]);
    Ok(())
}

#[test]
fn a_failed_cast_leaves_the_element_as_it_was() -> Result<()> {
    for text in [strings::array(["300"])?, Array::from_strs(&["300"], -1)?] {
        let mut target = array![5_i8];
        assert_eq!(target.assign(&text).unwrap_err().kind(), ErrorKind::Overflow);
        assert_eq!(target, array![5]);
    }
    Ok(())
}

#[test]
fn threads_give_the_same_strings_also_in_place() -> Result<()> {
    strida::set_num_threads(4)?;
    let texts: Vec<String> = (0..40_000).map(|n| n.to_string().repeat(n % 9)).collect();
    let mut a = strings::array(&texts)?;
    assert!(ADD.call((&a, "x")).explain()?.method.contains(" threads"));
    a += strings::array(texts.iter().rev())?;
    let joined = texts.iter().zip(texts.iter().rev()).map(|(a, b)| format!("{a}{b}"));
    assert!(a.to_strings()?.into_iter().eq(joined));
    Ok(())
}

#[test]
fn files_keep_the_strings_the_shape_and_the_missing_values() -> Result<()> {
    let texts = [Some("é\0".repeat(100)), None, Some(String::new()), Some("it's, [x]".into())];
    let nan = strings::nullable(texts)?.into_reshape([2, 2])?;
    let strict =
        StringDType::new().with_coerce(false).with_missing(Missing::Text("a, 'b']".into()));
    let large = strings::array((0..200_000).map(|n| format!("number {n}")))?;
    for a in [
        nan.t().copy()?,
        nan.astype(with_missing(Missing::Null))?,
        nan.astype(DType::from(strict))?,
        large,
    ] {
        let mut archive = NpzWriter::new(Cursor::new(Vec::new())).compressed(a.size() < 10);
        archive.add("a", &a)?;
        let from_archive = NpzReader::new(archive.finish()?)?.read("a")?;
        let from_json: Array = serde_json::from_str(&serde_json::to_string(&a).unwrap()).unwrap();
        for back in [read_npy(&saved(&a)[..])?, from_archive, from_json] {
            assert_eq!((back.dtype(), back.shape()), (a.dtype(), a.shape()));
            assert_eq!(strings::to_options(&back)?, strings::to_options(&a)?);
        }
    }
    Ok(())
}

#[test]
fn a_table_with_a_column_of_strings_is_saved_whole() -> Result<()> {
    let tags = DType::of::<Utf8>().with_shape(&[2])?;
    let mut table = strida::zeros(2, DType::record([("id", ">i2".parse()?), ("tags", tags)])?)?;
    table.field_mut("id")?.assign([7, 300])?;
    table.field_mut("tags")?.assign(strings::array(["a", "bc", "", "d"])?.into_reshape([2, 2])?)?;
    let back = read_npy(&saved(&table)[..])?;
    assert_eq!(back.dtype(), table.dtype());
    assert_eq!(back.to_string(), "[(  7, ['a', 'bc']) (300, ['', 'd'])]");
    Ok(())
}

#[test]
fn the_format_is_a_vector_of_bytes_whose_name_has_the_dtype_and_shape() -> Result<()> {
    let file = saved(&strings::nullable([Some("é"), None, Some("")])?);
    let (header, data) = file.split_at(file.len() - 6);
    let expected = r#"{'descr': [("strida:('utf8[nan]', (3,))", '|V1')], 'fortran_order': False, 'shape': (6,), }"#;
    assert_eq!(String::from_utf8_lossy(&header[10..]).trim_end(), expected);
    assert_eq!(data, b"\x02\xc3\xa9\x01\xff\x00");
    assert_eq!(NpyHeader::read(header)?.shape(), [3]);
    for len in header.len()..file.len() {
        assert_eq!(read_npy(&file[..len]).unwrap_err().kind(), ErrorKind::Format);
    }
    // A small file cannot ask for a huge array.
    let text = String::from_utf8_lossy(&header[10..]).replace("(3,))", "(999999999,))").replacen(
        "        \n",
        "\n",
        1,
    );
    let greedy = [&header[..10], text.as_bytes(), data].concat();
    assert!(read_npy(&greedy[..]).unwrap_err().to_string().contains("cannot be the array"));
    Ok(())
}

#[cfg(feature = "arrow")]
#[test]
fn all_of_arrows_strings_convert() -> Result<()> {
    use arrow_array::{Int8Array, LargeStringArray, StringArray, StringViewArray};
    let texts = vec![Some("skipped"), Some("a string too long for a view"), None, Some("é")];
    let short = StringArray::from(texts.clone());
    let all: [&dyn arrow_array::Array; 3] =
        [&short, &LargeStringArray::from(texts.clone()), &StringViewArray::from(texts.clone())];
    for column in all {
        let a = strida_strings::from_arrow(&column.slice(1, 3))?;
        assert_eq!(strings::to_options(&a)?, texts[1..]);
        assert_eq!(*strida_strings::to_arrow(&a)?, short.slice(1, 3));
    }
    assert!(strida_strings::from_arrow(&Int8Array::from(vec![1])).is_err());
    Ok(())
}
