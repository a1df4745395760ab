//! The indexing routines.

use strida::{Axes, BitOrder, Casting, Choose, Compress, Index, Order, Take};

use super::options::{IndexMode, OneAxis};
use super::parameter::{In, Ints, Out, Positions, Word, run};
use super::results::{OrScalar, like, out_or_like};
use super::routines;
use crate::capi::{Argument, Get, mismatch};
use crate::coerce::{Request, Value};
use crate::error::Result;
use crate::ndarray::NdArray;

/// `values` in the dtype of `target`. Only for an array of ours does `casting` count.
fn values_for<'py>(
    target: &Out<'py>,
    values: Argument<'_, 'py>,
    casting: Casting,
) -> Result<In<'py>> {
    let Argument::Given(values) = values else { return Err(mismatch()) };
    let dtype = target.array.get().array().dtype().clone();
    let request = Request { dtype: Some(&dtype), ..Request::default() };
    values
        .cast::<NdArray>()
        .map_or_else(|_| request.convert(values), |own| request.cast(own, casting))
        .map(In)
}

routines! {
    /// The elements at `indices` along an axis, by default of the flattened array.
    ///
    /// `mode` is 'raise', 'wrap' or 'clip'.
    #[def = "take($self, indices, axis=None, out=None, mode='raise')"]
    fn take(a: In, indices: Positions, axis: OneAxis, out: Option<Out>, mode: IndexMode) {
        let take = Take::new(a, indices, axis).mode(mode);
        Ok(run(take, out.as_mut(), Take::run, Take::run_into)?.map(OrScalar))
    } => |made| out_or_like(made, out, &a)
    /// Sets the elements at flat `indices`. The values repeat if there are too few.
    ///
    /// `mode` is 'raise', 'wrap' or 'clip'.
    #[def = "put($self, indices, values, mode='raise')"]
    fn put(
        a: Out, indices: Positions, values: In = values_for(&a, values, Casting::Unsafe),
        mode: IndexMode
    ) { strida::put_with(&mut a, indices, values, mode) }
    fn take_along_axis(a: In, indices: In, axis: Axes) { strida::take_along_axis(a, indices, axis) }
    fn put_along_axis(a: Out, indices: In, values: In, axis: Axes) {
        strida::put_along_axis(&mut a, indices, values, axis)
    }
    /// The slices along an axis for which `condition` is true.
    #[def = "compress($self, condition, axis=None, out=None)"]
    fn compress(a: In, condition: In, axis: OneAxis, out: Option<Out>) {
        run(Compress::new(condition, a, axis), out.as_mut(), Compress::run, Compress::run_into)
    } => |made| out_or_like(made, out, &a)
    fn select_where(condition: In, x: Value, y: Value) { strida::select_where(condition, x, y) }
    fn choose(picks: Positions, choices: Vec<Value>, mode: IndexMode, out: Option<Out>) {
        run(Choose::new(picks, choices).mode(mode), out.as_mut(), Choose::run, Choose::run_into)
    }
    fn select(conditions: Vec<In>, choices: Vec<Value>, default: Value) {
        strida::select(conditions, choices, default)
    }
    /// Sets `a.flat[n]` to `values[n]` where the mask is true. The values repeat.
    #[def = "putmask(a, /, mask, values)"]
    fn putmask(a: Out, mask: In, values: In = values_for(&a, values, Casting::Safe)) {
        strida::putmask(&mut a, mask, values)
    }
    /// Sets the elements where the mask is true to the first values, which repeat.
    #[def = "place(arr, mask, vals)"]
    fn place(a: Out, mask: In, values: In = values_for(&a, values, Casting::Safe)) {
        strida::place(&mut a, mask, values)
    }
    fn copyto(a: Out, source: Value, casting: Word<Casting>, mask: Value) {
        strida::copyto_with(&mut a, source, casting, mask)
    }
    /// The positions of the true elements, as one array for each axis.
    #[def = "nonzero($self)"]
    fn nonzero(a: In) { strida::nonzero(a) }
    fn flatnonzero(a: In) { strida::flatnonzero(a) }
    fn argwhere(a: In) { strida::argwhere(a) }
    fn ravel_multi_index(
        coordinates: Vec<Positions>, shape: Ints, modes: Vec<IndexMode>, order: Word<Order>
    ) {
        let coordinates: Vec<_> = coordinates.into_iter().map(Index::from).collect();
        strida::ravel_multi_index_with(coordinates, shape, &modes, order)
    }
    fn unravel_index(indices: Positions, shape: Ints, order: Word<Order>) {
        strida::unravel_index_in(indices, shape, order)
    }
    fn may_share_memory(a: In, b: In) { Ok(strida::may_share_memory(a, b)) }
    fn shares_memory(a: In, b: In, max_work: isize) {
        Ok(strida::shares_memory_within(a, b, usize::try_from(max_work).unwrap_or(usize::MAX)))
    }
    fn broadcast_shapes(shapes: Vec<Ints>) { strida::broadcast_shapes(shapes) }
    /// Bytes with a bit for each element along an axis, by default of the flattened array.
    ///
    /// `bitorder` is 'big' or 'little'.
    #[def = "packbits(a, /, axis=None, bitorder='big')"]
    fn packbits(a: In, axis: OneAxis, order: Word<BitOrder>) { strida::packbits(a, axis, order) }
        => |made| like(made, &[&a])
    fn unpackbits(a: In, axis: OneAxis, order: Word<BitOrder>) { strida::unpackbits(a, axis, order) }
}
