//! Sums of products.

use strida::{ArrayList, Casting, DType, Einsum, Optimize};

use super::parameter::{In, Ints, Out, Word, run};
use super::results::{OrScalar, like_or_scalar};
use super::{routines, with};

/// `sums` with the search of this name, or with `steps` to follow. A negative position becomes one
/// that is out of range.
fn ordered<'s, L: ArrayList>(
    sums: Einsum<'s, L>,
    search: Option<String>,
    limit: Option<isize>,
    steps: Option<Vec<&[isize]>>,
) -> Einsum<'s, L> {
    let positions = |step: &[isize]| step.iter().map(|&at| at as usize).collect();
    let optimize = match (steps, search.as_deref()) {
        (Some(steps), _) => Optimize::Path(steps.into_iter().map(positions).collect()),
        (_, Some("optimal")) => Optimize::Optimal,
        (_, Some(_)) => Optimize::Greedy,
        _ => Optimize::None,
    };
    with(sums.optimize(optimize), limit.map(|limit| limit.max(0) as usize), Einsum::memory_limit)
}

routines! {
    fn dot(a: In, b: In) { strida::dot(a, b) }
    /// The sum of products over the last axes.
    #[def = "inner(a, b, /)"]
    fn inner(a: In, b: In) { strida::inner(a, b) } => |made| like_or_scalar(made, &[&a, &b])
    /// The dot product of the flattened arrays, with the first conjugated.
    #[def = "vdot(a, b, /)"]
    fn vdot(a: In, b: In) { strida::vdot(a, b).map(OrScalar) }
    fn tensordot(a: In, b: In, a_axes: Ints, b_axes: Ints) {
        strida::tensordot_axes(a, b, a_axes, b_axes)
    }
    fn cross(a: In, b: In, a_axis: isize, b_axis: isize, axis: isize) {
        strida::cross_axes(a, b, [a_axis, b_axis, axis])
    }
    fn einsum(
        subscripts: String, operands: Vec<In>, dtype: Option<DType>, casting: Word<Casting>,
        search: Option<String>, limit: Option<isize>, steps: Option<Vec<Ints>>, out: Option<Out>
    ) {
        let sums = with(Einsum::new(&subscripts, operands).casting(casting), dtype, Einsum::dtype);
        run(ordered(sums, search, limit, steps), out.as_mut(), Einsum::run, Einsum::run_into)
    }
    fn einsum_path(
        subscripts: String, operands: Vec<In>, search: Option<String>, limit: Option<isize>,
        steps: Option<Vec<Ints>>
    ) {
        let path = ordered(Einsum::new(&subscripts, operands), search, limit, steps).path();
        path.map(|path| (path.steps().to_vec(), path.to_string()))
    }
    /// The Kronecker product: a block for each element of `a`, which is that element times `b`.
    #[def = "kron(a, b)"]
    fn kron(a: In, b: In) { strida::kron(a, b) } => |made| like_or_scalar(made, &[&a, &b])
}
