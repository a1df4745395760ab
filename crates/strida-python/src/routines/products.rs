//! Sums of products.

use strida::{Casting, DType, Einsum};

use super::parameter::{In, Ints, Out, Word, run};
use super::{routines, with};

routines! {
    fn dot(a: In, b: In) { strida::dot(a, b) }
    fn inner(a: In, b: In) { strida::inner(a, b) }
    fn vdot(a: In, b: In) { strida::vdot(a, b) }
    fn tensordot(a: In, b: In, a_axes: Ints, b_axes: Ints) {
        strida::tensordot_axes(a, b, a_axes, b_axes)
    }
    fn cross(a: In, b: In, a_axis: isize, b_axis: isize, axis: isize) {
        strida::cross_axes(a, b, [a_axis, b_axis, axis])
    }
    fn einsum(
        subscripts: String, operands: Vec<In>, dtype: Option<DType>, casting: Word<Casting>,
        out: Option<Out>
    ) {
        let sums = with(Einsum::new(&subscripts, operands).casting(casting), dtype, Einsum::dtype);
        run(sums, out.as_mut(), Einsum::run, Einsum::run_into)
    }
    fn kron(a: In, b: In) { strida::kron(a, b) }
}
