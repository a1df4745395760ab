//! A loop that no ufunc would ever run is refused.

use strida_dtype::{Class, ErrorKind};
use strida_kernel::{Backend, Loop, Op, find_all, register_loop};

const MINE: Backend = Backend::new("mine", 200);

fn refusal(op: Op, kernel: Loop) -> String {
    let before = find_all::<Loop>(op).len();
    let error = register_loop(MINE, op, kernel).unwrap_err();
    assert_eq!((error.kind(), find_all::<Loop>(op).len()), (ErrorKind::Value, before));
    error.to_string()
}

#[test]
fn the_wrong_number_of_operands_is_refused() {
    let (unary, binary) = (|| Loop::unary(f64::sqrt), || Loop::binary(f64::max));
    assert!(refusal(Op::ADD, unary()).starts_with("add has 2 inputs and 1 outputs"));
    assert!(refusal(Op::DIVMOD, binary()).starts_with("divmod has 2 inputs and 2 outputs"));
    assert!(refusal(Op::new("matmul"), binary()).contains("core signatures"));
    let weak = unary().for_classes(&[Class::WEAK_FLOAT; 2]).unwrap();
    assert!(refusal(Op::SQRT, weak).contains("bare number"));

    let own = Op::new("smooth");
    register_loop(MINE, own, unary()).unwrap();
    assert!(refusal(own, binary()).starts_with("smooth has 1 inputs"));
}

#[test]
fn a_misspelt_name_is_refused_with_the_right_one() {
    let slips = [
        ("hypto", "HYPOT"),
        ("ad", "ADD"),
        ("Add", "ADD"),
        ("substract", "SUBTRACT"),
        ("multipli", "MULTIPLY"),
        ("true_divide", "DIVIDE"),
    ];
    for (name, meant) in slips {
        let message = refusal(Op::new(name), Loop::binary(f64::max));
        assert!(message.contains(&format!("write Op::{meant},")), "{message}");
    }
}

#[test]
fn new_names_are_free() {
    let names = ["cot", "sinc", "erf", "logit", "lower"].map(Op::new);
    for op in names.into_iter().chain([Op::custom("arccot")]) {
        register_loop(MINE, op, Loop::unary(f64::sqrt)).unwrap();
    }
    assert_eq!(find_all::<Loop>(Op::new("arccot")).len(), 1);
}
