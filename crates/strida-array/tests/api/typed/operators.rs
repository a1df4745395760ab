use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{Element, Result, c128, f16};

use super::{Word, panic_of, words};

#[track_caller]
fn assert_same<T: Element, const N: usize>(typed: TypedArray<T, N>, untyped: Array) {
    assert_eq!(
        (typed.dtype(), typed.to_bytes().unwrap()),
        (untyped.dtype(), untyped.to_bytes().unwrap())
    );
    assert_eq!(typed.untyped().shape(), untyped.shape());
}

/// Short operands are computed in the caller, and long and strided ones by the ufunc.
macro_rules! like_untyped {
    ($name:ident: $ty:ty, $($op:tt)+) => {
        #[test]
        fn $name() -> Result<()> {
            for len in [0, 1, 9, 128, 129] {
                let values = |scale| strida::arange(1, len + 1, 1)?.multiply(scale)?.bitwise_or(1)?.astype(<$ty>::dtype());
                let (x, y) = (values(0x9e37_79b9_7f4a_i64)?, values(-3)?);
                let (a, b) = (x.typed::<$ty, 1>()?, y.typed::<$ty, 1>()?);
                let k = array![7].item_as::<$ty>()?;
                $(
                    assert_same(&a $op &b, &x $op &y);
                    assert_same(a.to_owned() $op b.section(s![..;-1]), &x $op y.flip(0)?);
                    assert_same(&a $op k, &x $op 7);
                    assert_same(a.expand_dims(1) $op &b, x.expand_dims(1)? $op &y);
                )+
                let mut c = a.to_owned();
                c *= &b;
                c -= k;
                c += &y;
                assert_same(c, &x * &y - 7 + &y);
            }
            Ok(())
        }
    };
}

like_untyped!(int8_wraps_as_the_ufuncs_do: i8, + - * / % & | ^ << >>);
like_untyped!(uint64_wraps_as_the_ufuncs_do: u64, + - * / % & | ^ << >>);
like_untyped!(usize_is_computed_as_its_dtype: usize, + - * / %);
like_untyped!(float32_has_the_bits_of_the_ufuncs: f32, + - * / %);
like_untyped!(float64_has_the_bits_of_the_ufuncs: f64, + - * / %);
like_untyped!(complex_has_the_bits_of_the_ufuncs: c128, + - * /);

#[test]
fn numbers_stand_on_either_side_and_keep_the_type() {
    let a = TypedArray::from([1.0_f32, 4.0]);
    assert_same(2.0 / &a - 1.0, array![1.0_f32, -0.5]);
    assert_same(-(3 - TypedArray::from([1_i16, 5])), array![-2_i16, 2]);
    assert_same(!TypedArray::from([true, false]) | false, array![false, true]);
    assert_same(TypedArray::from([f16::ONE]) + f16::ONE, array![f16::from_f32(2.0)]);
    assert_same(a.sqrt().log2(), array![0.0_f32, 1.0]);
}

#[test]
fn generic_code_needs_only_the_bounds_of_its_operators() {
    fn axpy<T, const N: usize>(k: T, x: &TypedRef<T, N>, y: &TypedRef<T, N>) -> TypedArray<T, N>
    where
        T: Element + std::ops::Add<Output = T> + std::ops::Mul<Output = T>,
    {
        x * k + y
    }
    assert_same(
        axpy(2, &TypedArray::from([1_u8, 2]), &TypedArray::from([10, 20])),
        array![12_u8, 24],
    );
}

#[test]
fn an_untyped_operand_promotes() {
    let a = TypedArray::from([1_u8, 2]);
    assert_eq!((&a * array![0.5]).to_vec::<f64>().unwrap(), [0.5, 1.0]);
    assert_eq!((array![0.5] * &a).to_vec::<f64>().unwrap(), [0.5, 1.0]);
}

#[test]
fn other_elements_use_their_own_operators() {
    let mut all = words(["a", "b"]).expand_dims(1) + words(["x", "y"]);
    all += Word("!".into());
    assert_eq!(all.to_string(), "[[ax! ay!]\n [bx! by!]]");
}

#[test]
fn shapes_that_do_not_fit_panic_and_leave_the_target() {
    let (mut a, b) = (TypedArray::from([1.0, 2.0]), TypedArray::from([1.0, 2.0, 3.0]));
    assert!(panic_of(|| &a + &b).contains("cannot broadcast shapes (2,) and (3,)"));
    assert!(panic_of(|| a += &b).contains("(3,)"));
    assert!(panic_of(|| a.dot(&b)).contains("matmul"));
    assert_eq!(a, array![1, 2]);
}

#[test]
fn the_error_state_sees_short_and_long_operands() {
    for len in [2, 1000] {
        let a = TypedArray::full([len], f64::MAX);
        let message = panic_of(|| ErrorState::all(Action::Error).scope(|| &a * &a));
        assert!(message.contains("overflow encountered in multiply"), "{message}");
    }
}
