//! Generalised ufuncs: signatures, users' loops, and matrix products against a naive model.

use proptest::prelude::{any, prop, prop_assert_eq, proptest};
use strida::prelude::*;
use strida::ufunc::{Action, CoreSignature, ErrorState, Loop, core_loop};
use strida::{ErrorKind, Result, Ufunc, c128};

use crate::layouts::*;

#[test]
fn signatures_are_parsed_or_refused() {
    let tidy = |text: &str| text.parse::<CoreSignature>().map(|signature| signature.to_string());
    assert_eq!(tidy(" ( n_1 ,3?) , () -> (03?),(n_1)").unwrap(), "(n_1,3?),()->(3?),(n_1)");
    let bad = "|(n)|(n)->|->()|(n),->()|(n)(m)->()|(n,)->()|(n m)->()|((n))->()|(n->()|(0)->()|(-1)->()|\
        (+1)->()|(1n)->()|(n??)->()|(?)->()|(n?),(n)->()|(n)->()->()|(é)->()|(99999999999999999999)->()";
    for text in bad.split('|') {
        assert_eq!(tidy(text).unwrap_err().kind(), ErrorKind::Value, "{text}");
    }
}

#[test]
fn a_closure_gets_broadcasting_casting_and_several_outputs() -> Result<()> {
    let dtypes = vec![DType::of::<f64>(); 4];
    let scale = Ufunc::generalized("scale", "(2),()->(2),(p)", &dtypes, |inputs, outputs| {
        assert_eq!((inputs[0].shape(), inputs[1].shape()), (&[2][..], &[][..]));
        outputs[0].assign(&inputs[0] * &inputs[1])?;
        outputs[1].set_at(0, inputs[1].item::<f64>()?)
    })?;
    let (points, factors) = (array![[1, 2], [3, 4]], array![[1_u8], [10]]);
    let mut second = strida::ones([2, 2, 2], ">f4")?;
    let first = scale.call((&points, &factors)).new_out().out(&mut second).run_all()?;
    assert_eq!(first[0].to_vec::<f64>()?, [1.0, 2.0, 3.0, 4.0, 10.0, 20.0, 30.0, 40.0]);
    assert_eq!(second.to_vec::<f32>()?, [1.0, 0.0, 1.0, 0.0, 10.0, 0.0, 10.0, 0.0]);

    let kind = |outcome: Result<Vec<Array>>| outcome.unwrap_err().kind();
    assert_eq!(kind(scale.call((&points, 1)).run_all()), ErrorKind::Value);
    assert_eq!(kind(scale.call(([1, 2, 3], 1)).run_all()), ErrorKind::Shape);
    assert_eq!(kind(scale.call((&points, 1)).mask(&array![true]).run_all()), ErrorKind::DType);
    Ok(())
}

#[test]
fn a_loop_serves_only_ufuncs_of_its_own_signature() -> Result<()> {
    let classes =
        [DType::of::<u8>().class(), DType::of::<f32>().class(), DType::of::<i8>().class()];
    let kernel = |signature: &str| core_loop(&signature.parse()?, &classes, |_, _| Ok(()));
    assert!(ADD.add_loop(kernel("(),()->()")?).is_err());
    assert!(VECDOT.add_loop(kernel("(n),(m)->()")?).is_err());
    assert!(VECDOT.add_loop(Loop::binary(|_: u8, _: f32| 0_i8)).is_err());
    assert!(kernel("(n)->()").is_err());
    let own = Ufunc::new(strida::ufunc::Spec::generalized("own", "(i),(i)->()".parse()?));
    own.add_loop(kernel("(n),(n)->()")?)?;
    assert_eq!(own.call(([1_u8], [1_f32])).run()?.item::<i8>()?, 0);
    Ok(())
}

/// A product of whole numbers, which every order of summation gets exactly.
fn naive(a: &[i32], b: &[i32], [count, n, k, m]: [usize; 4]) -> Vec<i32> {
    let sum = |index: &Vec<usize>| {
        let [stack, i, j] = index[..] else { unreachable!() };
        (0..k).map(|p| a[(stack * n + i) * k + p] * b[p * m + j]).sum()
    };
    indices(&[count, n, m]).iter().map(sum).collect()
}

fn lens() -> impl proptest::strategy::Strategy<Value = usize> {
    prop::sample::select(&[0, 1, 1, 1, 2, 3, 4, 5, 8, 9, 16, 17, 35][..])
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn products_match_the_model_in_any_layout(
        count in 1..3_usize, n in lens(), k in lens(), m in lens(), floats in any::<bool>(),
        layouts in prop::array::uniform3(arrangements()),
    ) {
        let (a, b) = (numbers(&[count, n, k], 1), numbers(&[k, m], 2));
        let arrange = |i: usize, shape: &[usize], values: &[i32]| match floats {
            true => layouts[i].arrange(shape, &values.iter().map(|&n| f64::from(n)).collect::<Vec<_>>()),
            false => layouts[i].arrange(shape, values),
        };
        let (left, right) = (arrange(0, &[count, n, k], &a), arrange(1, &[k, m], &b));
        let mut out = arrange(2, &[count, n, m], &vec![7; count * n * m]);
        MATMUL.call((left.view(), right.view())).out(&mut out.view_mut()).run()?;
        prop_assert_eq!(out.view().astype("i4")?.to_vec::<i32>()?, naive(&a, &b, [count, n, k, m]));
    }
}

#[test]
fn matrices_times_vectors_of_every_depth_match_the_model() -> Result<()> {
    for (depth, dtype) in (1..80).zip(["f8", "f4", "int64", "c16", "i2"].repeat(16)) {
        let (xs, ys) = (numbers(&[35, depth], 1), numbers(&[depth], 2));
        let a = View::from_slice(&xs, [35, depth])?.astype(dtype)?;
        let b = View::from_slice(&ys, depth)?.astype(dtype)?;
        let wanted = Array::from_vec(naive(&xs, &ys, [1, 35, depth, 1]), 35)?.astype(dtype)?;
        assert_eq!(a.matmul(&b)?, wanted, "{depth} of {dtype}");
        assert_eq!(b.matmul(a.t())?, wanted);
        assert_eq!(b.matmul(a.slice(s![3])?)?, wanted.get(s![3])?);
    }
    Ok(())
}

#[test]
fn long_sides_are_cut_into_panels_for_threads_without_gaps() -> Result<()> {
    for [n, k, m] in [[1100, 128, 4], [3, 170, 1100], [1, 300, 1900]] {
        let (a, b) = (numbers(&[n, k], 3), numbers(&[k, m], 4));
        let expected = naive(&a, &b, [1, n, k, m]);
        let [a, b] = [Array::from_vec(a, [n, k])?, Array::from_vec(b, [k, m])?]
            .map(|x| x.astype("f8").unwrap());
        assert_eq!(strida::matmul(&a, &b)?.astype("i4")?.to_vec::<i32>()?, expected);
    }
    Ok(())
}

#[test]
fn a_matrix_times_its_transpose_is_mirrored_from_half() -> Result<()> {
    for (side, dtype) in [(65, "f4"), (150, "f8"), (70, "i4")] {
        let a = Array::from_vec(numbers(&[2, side, 32], 5), [2, side, 32])?.astype(dtype)?;
        let turned = a.swapaxes(1, 2)?;
        assert_eq!(a.matmul(&turned)?, a.matmul(turned.copy_in(Order::C)?)?);
        // These start at one address, but the result is not square.
        let fewer = turned.slice_axis(2, ..side - 1)?;
        assert_eq!(a.matmul(&fewer)?, a.matmul(&turned)?.slice_axis(2, ..side - 1)?);
    }
    Ok(())
}

#[test]
fn strided_vectors_and_shared_factors_are_rearranged() -> Result<()> {
    let part = |seed| Array::from_vec(numbers(&[70, 70], seed), [70, 70]);
    let (a, b) = (part(1)? + part(2)? * c128::i(), part(3)? * c128::i());
    let (column, columns) = (b.slice(s![.., 3])?, b.slice(s![.., ..5])?.t());
    assert_eq!(a.matmul(&column)?, (&a * &column).sum(1)?);
    assert_eq!(strida::vecmat(&column, a.t())?, (&a * column.conjugate()?).sum(1)?);
    let terms = |vectors: &ArrayRef| (vectors.expand_dims(1)? * &a).sum(2);
    assert_eq!(strida::matvec(&a, &columns)?, terms(&columns)?);
    assert_eq!(strida::vecmat(&columns, a.t())?, terms(&columns.conjugate()?)?);
    assert_eq!(strida::vecdot(a.conjugate()?, &column)?, (&a * &column).sum(1)?);
    assert_eq!(strida::vecdot(column.conjugate()?, &a)?, (&a * &column).sum(1)?);
    Ok(())
}

#[test]
fn complex_products_conjugate_only_vectors_on_the_left() -> Result<()> {
    let part = |seed| Array::from_vec(numbers(&[18, 18], seed), [18, 18]);
    let (a, b) = (part(1)? + part(2)? * c128::i(), part(3)? + part(4)? * c128::i());
    let terms = |a: &ArrayRef| (a.expand_dims(-1)? * &b).sum(1)?.to_vec::<c128>();
    assert_eq!(strida::matmul(&a, &b)?.to_vec::<c128>()?, terms(&a)?);
    for b in [b.copy_in(Order::C)?, b.copy_in(Order::F)?] {
        assert_eq!(strida::vecmat(&a, &b)?.to_vec::<c128>()?, terms(&strida::conjugate(&a)?)?);
    }
    Ok(())
}

#[test]
fn half_floats_are_summed_in_single_precision() -> Result<()> {
    for dtype in ["float16", "bfloat16"] {
        let ones = strida::ones(4096, dtype)?;
        let sum = strida::vecdot(&ones, &ones)?;
        assert_eq!(
            (sum.dtype().to_string(), sum.astype("f8")?.item::<f64>()?),
            (dtype.into(), 4096.0)
        );
    }
    Ok(())
}

#[test]
fn padding_raises_no_floating_point_error() -> Result<()> {
    let product = |a: f64, b: f64| {
        let (a, b) = (strida::full([9, 9], a)?, strida::full([9, 9], b)?);
        ErrorState::all(Action::Error).scope(|| strida::matmul(a, b))
    };
    product(f64::INFINITY, 2.0).and(product(2.0, f64::INFINITY))?;
    assert!(product(f64::INFINITY, 0.0).unwrap_err().to_string().contains("invalid"));
    assert!(product(1e200, 1e200).unwrap_err().to_string().contains("overflow"));
    Ok(())
}
