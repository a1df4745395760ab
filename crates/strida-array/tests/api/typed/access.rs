use strida::prelude::*;
use strida::raw::Layout;
use strida::{ErrorKind, Result, c64};

use super::{Word, layouts, panic_of, words};

#[test]
fn an_index_finds_the_element_in_any_layout() -> Result<()> {
    for mut array in layouts([2, 3, 4], 0) {
        let mut typed = array.typed_mut::<i32, 3>()?;
        for at in 0..24 {
            let index = [at / 12, at / 4 % 3, at % 4];
            assert_eq!(typed[index], at as i32);
            typed[index] *= -1;
        }
        assert_eq!([[2, 0, 0], [0, 3, 0], [0, 0, 4]].map(|index| typed.get(index)), [None; 3]);
        assert!(array.iter::<i32>()?.eq((0..24).map(|n| -n)));
    }
    Ok(())
}

#[test]
fn any_rank_can_be_typed() -> Result<()> {
    assert_eq!(strida::full((), 2.5)?.typed::<f64, 0>()?[[]], 2.5);
    let six = TypedArray::from_fn([2, 1, 3, 1, 2, 2], |index| index.iter().sum::<usize>());
    assert_eq!(
        (six[[1, 0, 2, 0, 1, 1]], six.t()[[1, 0, 0, 2, 0, 0]], six.iter().len()),
        (5, 3, 24)
    );
    Ok(())
}

#[test]
fn a_stride_need_not_be_whole_elements() -> Result<()> {
    let parts = [1.0_f32, 2.0, 0.0, 3.0, 4.0];
    let view =
        View::from_bytes_with(bytemuck::cast_slice(&parts), "c8", Layout::new(&[2], &[12])?, 0)?;
    let typed = view.typed::<c64, 1>()?;
    assert_eq!(
        (typed[1], typed.iter().next_back()),
        (c64::new(3.0, 4.0), Some(&c64::new(3.0, 4.0)))
    );
    Ok(())
}

#[test]
fn the_dtype_and_the_rank_are_checked() -> Result<()> {
    let a = array![[1_i64, 2]];
    assert_eq!(
        a.typed::<f64, 2>().unwrap_err().to_string(),
        "the dtype is int64, not float64; cast with astype first"
    );
    assert_eq!(
        a.typed::<i64, 1>().unwrap_err().to_string(),
        "an array of shape (1, 2) has 2 axes, not 1"
    );
    // Operators on the integers that hold dates would lose their unit.
    assert_eq!(a.astype("M8[s]")?.typed::<i64, 2>().unwrap_err().kind(), ErrorKind::DType);
    Ok(())
}

#[test]
fn memory_that_cannot_be_lent_is_refused_or_copied() -> Result<()> {
    let misaligned = strida::zeros([1, 3], "u4")?
        .into_view_as("u1")?
        .into_slice(s![0, 1..9])?
        .into_view_as("u4")?;
    let mut read_only = array![0_u32, 0];
    read_only.set_writeable(false)?;
    assert!(read_only.typed::<u32, 1>().is_ok());
    for mut array in [misaligned, strida::zeros(2, ">u4")?, read_only] {
        assert!(array.typed_mut::<u32, 1>().is_err());
        let mut typed = array.into_typed::<u32, 1>()?;
        typed[1] += 7;
        assert_eq!(typed, array![0, 7]);
    }
    Ok(())
}

#[test]
fn conversions_keep_the_memory() -> Result<()> {
    let data = vec![1.0, 2.0, 3.0, 4.0];
    let first = data.as_ptr();
    let typed = Array::from_vec(data, [2, 2])?.into_typed::<f64, 2>()?;
    let back = Array::from(typed.into_t().into_t()).into_typed::<f64, 2>()?.into_vec();
    assert_eq!(back.as_ptr(), first);
    Ok(())
}

#[test]
fn a_bool_of_any_byte_is_lent_as_a_valid_one() -> Result<()> {
    let mut flags = array![0_u8, 2, 255].into_view_as("?")?.into_typed::<bool, 1>()?;
    assert_eq!(flags.iter().map(|&flag| u8::from(flag)).collect::<Vec<_>>(), [0, 1, 1]);
    assert_eq!((u8::from(flags[1]), flags.as_slice()), (1, None));
    flags[1] ^= true;
    flags.iter_mut().for_each(|flag| *flag ^= true);
    assert_eq!(flags.as_slice(), Some(&[true, true, false][..]));
    Ok(())
}

#[test]
fn elements_that_own_memory_are_lent_in_place() {
    let mut all = words(["a", "b", "c"]);
    all[0].0.push('!');
    all.section_mut(s![1..]).fill(Word("z".into()));
    assert_eq!(all.clone().map(|word| word.0.len()), array![2, 1, 1]);
    assert_eq!(all.to_string(), "[a! z z]");
}

#[test]
fn a_position_out_of_bounds_panics_and_is_named() {
    let a = TypedArray::<u8, 2>::zeros([2, 3]);
    assert_eq!(panic_of(|| a[[1, 3]]), "index 3 is out of bounds for axis 1 with size 3");
    assert!(panic_of(|| a.row(2)).contains("index 2 is out of bounds"));
    assert!(panic_of(|| a.lanes(2)).contains("axis 2 is out of bounds"));
    assert_eq!(panic_of(|| a.split_at(1, 4)), "cannot split at 4: axis 1 has length 3");
    assert!(panic_of(|| a.section(s![0, ..])).contains("a range for each axis"));
    assert!(panic_of(|| a.section(s![0, NewAxis])).contains("a range for each axis"));
    assert!(panic_of(|| a.windows([0, 1])).contains("is empty"));
}

#[test]
fn views_outlive_the_views_that_they_came_from() -> Result<()> {
    let a = array![[1, 2, 3], [4, 5, 6]];
    let (row, element, rows, slice) = {
        let typed = a.typed::<i32, 2>()?;
        (typed.t().row(-1), typed.get([1, 1]), typed.rows(), typed.row(0).as_slice())
    };
    assert_eq!(
        (row.to_vec(), element, rows.len(), slice),
        (vec![3, 6], Some(&5), 2, Some(&[1, 2, 3][..]))
    );
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_typed_field_checks_what_it_reads() {
    let text = serde_json::to_string(&TypedArray::from([[1.5_f32, 2.0]])).unwrap();
    assert_eq!(serde_json::from_str::<Array>(&text).unwrap(), array![[1.5, 2.0]]);
    assert_eq!(serde_json::from_str::<TypedArray<f32, 2>>(&text).unwrap()[[0, 1]], 2.0);
    let wrong_dtype = serde_json::from_str::<TypedArray<f64, 2>>(&text).unwrap_err();
    let wrong_rank = serde_json::from_str::<TypedArray<f32, 1>>(&text).unwrap_err();
    assert!(wrong_dtype.to_string().contains("float32, not float64"));
    assert!(wrong_rank.to_string().contains("2 axes, not 1"));
}
