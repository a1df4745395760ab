//! Joining, repeating, padding and making arrays.

use strida::{Array, ArrayList, Axes, Casting, DType, Join, Order, Pad, PadMode, Spaced, ViewMut};

use super::options::OneAxis;
use super::parameter::{In, Ints, Listed, NestedList, Out, Positions, Word, run};
use super::results::{like, out_or_like_first};
use super::{routines, when, with};
use crate::coerce::Value;

fn pairs(flat: &[isize]) -> Vec<(isize, isize)> {
    flat.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

fn joined<L: ArrayList>(
    join: Join<L>,
    out: Option<&mut ViewMut<'_>>,
    dtype: Option<DType>,
    casting: Casting,
) -> strida::Result<Option<Array>> {
    let rule = "concatenate() only takes `out` or `dtype` as an argument, not both.";
    strida_dtype::ensure!(out.is_none() || dtype.is_none(), DType, "{rule}");
    run(with(join, dtype, Join::dtype).casting(casting), out, Join::run, Join::run_into)
}

routines! {
    /// Joins arrays along an axis that they have, or flattened if `axis` is None.
    ///
    /// `casting` is 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'.
    #[def = "concatenate(arrays, /, axis=0, out=None, *, dtype=None, casting='same_kind')"]
    fn concatenate(
        arrays: Listed<Value>, axis: OneAxis, out: Option<Out>, dtype: Option<DType>,
        casting: Word<Casting>
    ) { joined(Join::along(arrays, axis), out.as_mut(), dtype, casting) }
        => |made| out_or_like_first(made, out, &arrays.0)
    /// Joins arrays of one shape along a new axis.
    ///
    /// `casting` is 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'.
    #[def = "stack(arrays, axis=0, out=None, *, dtype=None, casting='same_kind')"]
    fn stack(
        arrays: Listed<In>, axis: isize, out: Option<Out>, dtype: Option<DType>,
        casting: Word<Casting>
    ) { joined(Join::stack(arrays, axis), out.as_mut(), dtype, casting) }
        => |made| out_or_like_first(made, out, &arrays.0)
    /// Joins arrays as rows.
    ///
    /// `casting` is 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'.
    #[def = "vstack(tup, *, dtype=None, casting='same_kind')"]
    fn vstack(arrays: Listed<In>, dtype: Option<DType>, casting: Word<Casting>) {
        joined(Join::vstack(arrays), None, dtype, casting)
    } => |made| out_or_like_first(made, None, &arrays.0)
    /// Joins arrays side by side, and vectors end to end.
    ///
    /// `casting` is 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'.
    #[def = "hstack(tup, *, dtype=None, casting='same_kind')"]
    fn hstack(arrays: Listed<In>, dtype: Option<DType>, casting: Word<Casting>) {
        joined(Join::hstack(arrays), None, dtype, casting)
    } => |made| out_or_like_first(made, None, &arrays.0)
    /// Joins arrays along their third axis.
    #[def = "dstack(tup)"]
    fn dstack(arrays: Listed<In>) { strida::dstack(arrays) }
        => |made| out_or_like_first(made, None, &arrays.0)
    /// Joins vectors as columns, and matrices side by side.
    #[def = "column_stack(tup)"]
    fn column_stack(arrays: Listed<In>) { strida::column_stack(arrays) }
        => |made| out_or_like_first(made, None, &arrays.0)
    /// A copy with `values` at the end of an axis, by default of the flattened array.
    #[def = "append(arr, values, axis=None)"]
    fn append(a: In, values: In, axis: OneAxis) { strida::append(a, values, axis) }
        => |made| out_or_like_first(made, None, &[a, values])
    fn block(blocks: NestedList) { strida::block(blocks) }
    fn delete(a: In, positions: In, axis: Axes) { strida::delete(a, positions, axis) }
    fn insert(a: In, positions: In, values: In, axis: Axes) {
        strida::insert(a, positions, values, axis)
    }
    fn tile(a: In, reps: Ints) { strida::tile(a, reps) }
    /// Each element, `repeats` times.
    #[def = "repeat($self, repeats, axis=None)"]
    fn repeat(a: In, counts: Positions, axis: OneAxis) { strida::repeat(a, counts, axis) }
        => |made| like(made, &[&a])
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
