//! Tests of graphs over operands, against plain Rust arithmetic.

use strida_dtype::{Casting, DType, Element, ErrorKind, Result};
use strida_expr::{Graph, Value};
use strida_layout::{AxisSet, Order};
use strida_memory::OwnedOperand;
use strida_ufunc::builtin::{ADD, DIVIDE, LESS, MULTIPLY, SQRT};
use strida_ufunc::{ReduceOptions, Ufunc};

fn operand<T: Element>(items: impl IntoIterator<Item = T>, shape: &[usize]) -> OwnedOperand {
    strida_backend_scalar::install();
    OwnedOperand::from_vec(items.into_iter().collect(), shape, Order::C).unwrap()
}

fn apply<'a>(graph: &mut Graph<'a>, ufunc: &'a Ufunc, inputs: &[Value]) -> Value {
    graph.apply(ufunc, inputs).unwrap()[0]
}

#[test]
fn every_length_has_the_bits_of_the_formula() -> Result<()> {
    for len in [0, 1, 63, 256, 257, 5000] {
        let x = operand((0..len).map(|i| i as i16), &[len]);
        let mut graph = Graph::new();
        let (x, third) = (graph.operand(&x), graph.number(3.0.into()));
        let scaled = apply(&mut graph, &DIVIDE, &[x, third]);
        let root = apply(&mut graph, &SQRT, &[scaled]);
        let sum = apply(&mut graph, &ADD, &[root, scaled]);
        let expected: Vec<_> = (0..len).map(|i| i as f64 / 3.0).map(|s| s.sqrt() + s).collect();
        assert_eq!(graph.eval(&[sum])?[0].as_slice::<f64>()?, expected);
    }
    Ok(())
}

#[test]
fn a_repeated_operation_is_one_step() -> Result<()> {
    let x = operand([1.0, 2.0], &[2]);
    let mut graph = Graph::new();
    let x = graph.operand(&x);
    let [a, b] = [(); 2].map(|()| apply(&mut graph, &MULTIPLY, &[x, x]));
    let sum = apply(&mut graph, &ADD, &[a, b]);
    let steps = &graph.explain(&[sum])?.passes[0].steps;
    assert_eq!(steps.iter().map(|step| &step.operation).collect::<Vec<_>>(), ["multiply", "add"]);
    Ok(())
}

#[test]
fn a_broadcast_value_is_computed_in_a_pass_of_its_own() -> Result<()> {
    let (matrix, row) = (operand([1.0; 6], &[2, 3]), operand([1.0, 4.0, 9.0], &[3]));
    let mut graph = Graph::new();
    let (matrix, row) = (graph.operand(&matrix), graph.operand(&row));
    let root = apply(&mut graph, &SQRT, &[row]);
    let sum = apply(&mut graph, &ADD, &[matrix, root]);
    let passes = graph.explain(&[sum])?.passes;
    assert_eq!(passes.iter().map(|pass| &pass.shape[..]).collect::<Vec<_>>(), [&[3][..], &[2, 3]]);
    assert_eq!(graph.eval(&[sum])?[0].as_slice::<f64>()?, [2.0, 3.0, 4.0, 2.0, 3.0, 4.0]);
    Ok(())
}

#[test]
fn a_selection_is_cast_into_a_target() -> Result<()> {
    let (x, mut target) = (operand([-2_i32, 5, -1], &[3]), operand([9.0_f32; 6], &[2, 3]));
    let mut graph = Graph::new();
    let (x, zero) = (graph.operand(&x), graph.number(0.into()));
    let negative = apply(&mut graph, &LESS, &[x, zero]);
    let clipped = graph.select(negative, zero, x)?;

    let refused = graph.eval_into(clipped, &mut target, Casting::Safe).unwrap_err();
    assert_eq!((refused.kind(), target.as_slice::<f32>()?), (ErrorKind::Cast, &[9.0; 6][..]));
    graph.eval_into(clipped, &mut target, Casting::SameKind)?;
    assert_eq!(target.as_slice::<f32>()?, [0.0, 5.0, 0.0, 0.0, 5.0, 0.0]);
    Ok(())
}

#[test]
fn a_fused_sum_has_the_bits_of_the_stored_one() -> Result<()> {
    let x = operand((0..3000).map(|i| 0.1 * i as f32), &[3, 1000]);
    let mut graph = Graph::new();
    let x = graph.operand(&x);
    let square = apply(&mut graph, &MULTIPLY, &[x, x]);
    let (stored, options) = (graph.eval(&[square])?, ReduceOptions::default());
    for axes in [AxisSet::single(0), AxisSet::single(1), AxisSet::all(2)] {
        let fused = graph.reduce(&ADD, square, axes, &options)?;
        let eager = ADD.reduce(&stored[0], axes, &options)?;
        assert_eq!(fused.as_slice::<f32>()?, eager.as_slice::<f32>()?);
    }
    Ok(())
}

#[test]
fn bad_operations_fail_when_they_are_recorded() {
    let (two, three) = (operand([1.0; 2], &[2]), operand([1.0; 3], &[3]));
    let mut graph = Graph::new();
    let (two, three) = (graph.operand(&two), graph.operand(&three));
    assert_eq!(graph.apply(&ADD, &[two, three]).unwrap_err().kind(), ErrorKind::Broadcast);
    let narrowed = graph.cast(two, &DType::of::<i8>(), Casting::Safe);
    assert_eq!(narrowed.unwrap_err().kind(), ErrorKind::Cast);
    assert_eq!(Graph::new().eval(&[three]).unwrap_err().kind(), ErrorKind::Value);
}
