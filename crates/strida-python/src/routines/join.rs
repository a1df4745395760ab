//! Joining, repeating, padding and making arrays.

use strida::{Axes, Casting, DType, Join, Order, Pad, PadMode, Spaced};

use super::parameter::{In, Ints, NestedList, Out, Word, run};
use super::{routines, when, with};
use crate::coerce::Value;

fn pairs(flat: &[isize]) -> Vec<(isize, isize)> {
    flat.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

routines! {
    fn join(
        arrays: Vec<Value>, how: String, axis: Option<isize>, out: Option<Out>,
        dtype: Option<DType>, casting: Word<Casting>
    ) {
        let join = match (how.as_str(), axis) {
            ("dstack", _) => return strida::dstack(arrays).map(Some),
            ("column_stack", _) => return strida::column_stack(arrays).map(Some),
            ("vstack", _) => Join::vstack(arrays),
            ("hstack", _) => Join::hstack(arrays),
            ("stack", Some(axis)) => Join::stack(arrays, axis),
            (_, Some(axis)) => Join::along(arrays, axis),
            (_, None) => Join::along(arrays, ..),
        };
        let join = with(join, dtype, Join::dtype).casting(casting);
        run(join, out.as_mut(), Join::run, Join::run_into)
    }
    fn block(blocks: NestedList) { strida::block(blocks) }
    fn delete(a: In, positions: In, axis: Axes) { strida::delete(a, positions, axis) }
    fn insert(a: In, positions: In, values: In, axis: Axes) {
        strida::insert(a, positions, values, axis)
    }
    fn tile(a: In, reps: Ints) { strida::tile(a, reps) }
    fn repeat(a: In, counts: In, axis: Axes) { strida::repeat(a, counts, axis) }
    fn resize(a: In, shape: Ints) { strida::resize(a, shape) }
    fn roll(a: In, shift: Ints, axis: Axes) { strida::roll(a, shift, axis) }
    fn pad(
        a: In, widths: Vec<isize>, mode: Word<PadMode>, values: Option<In>,
        lengths: Option<Vec<isize>>, odd: bool
    ) {
        let pad = with(Pad::new(a, pairs(&widths)).mode(mode), values, Pad::values);
        when(with(pad, lengths.as_deref().map(pairs), Pad::stat_length), odd, Pad::odd).run()
    }
    fn indices(shape: Ints, dtype: DType, sparse: bool) {
        match sparse {
            true => strida::indices_sparse(shape, dtype),
            false => strida::indices(shape, dtype).map(|grid| vec![grid]),
        }
    }
    fn diag(a: In, k: isize) { strida::diag(a, k)?.into_owned() }
    fn tri(rows: isize, columns: isize, k: isize, dtype: DType) {
        strida::tri((rows, columns), k, dtype)
    }
    fn tril(a: In, k: isize) { strida::tril(a, k) }
    fn triu(a: In, k: isize) { strida::triu(a, k) }
    fn eye(rows: isize, columns: isize, k: isize, dtype: DType, order: Word<Order>) {
        let eye = strida::eye_offset((rows, columns), k, dtype)?;
        if order == Order::F { eye.copy_in(order) } else { Ok(eye) }
    }
    fn tril_indices(rows: isize, columns: isize, k: isize) { strida::tril_indices((rows, columns), k) }
    fn triu_indices(rows: isize, columns: isize, k: isize) { strida::triu_indices((rows, columns), k) }
    fn fill_diagonal(a: Out, values: In) { strida::fill_diagonal(&mut a, values) }
    fn vander(x: In, columns: isize) { strida::vander(x, columns) }
    fn nonzero_bounds(a: In) {
        Ok(strida::nonzero_bounds(a)?.into_iter().map(|used| (used.start, used.end)).collect::<Vec<_>>())
    }
    fn spaced(
        start: Value, stop: Value, num: isize, endpoint: bool, dtype: Option<DType>, axis: isize,
        spacing: String, base: Value
    ) {
        let spaced = with(Spaced::new(start, stop, num).axis(axis), dtype, Spaced::dtype);
        let spaced = when(spaced, !endpoint, Spaced::open);
        match spacing.as_str() {
            "linear" => spaced.linear(),
            "step" => spaced.step(),
            "powers" => spaced.powers_of(base),
            _ => spaced.geometric(),
        }
    }
}
