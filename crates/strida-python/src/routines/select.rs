//! The indexing routines.

use strida::{Axes, BitOrder, Casting, Choose, Compress, Index, Mode, Order, Take};

use super::parameter::{In, Ints, Out, Word, run};
use super::routines;
use crate::coerce::Value;

routines! {
    fn take(a: In, indices: In, axis: Axes, mode: Word<Mode>, out: Option<Out>) {
        run(Take::new(a, indices, axis).mode(mode), out.as_mut(), Take::run, Take::run_into)
    }
    fn put(a: Out, indices: In, values: In, mode: Word<Mode>) {
        strida::put_with(&mut a, indices, values, mode)
    }
    fn take_along_axis(a: In, indices: In, axis: Axes) { strida::take_along_axis(a, indices, axis) }
    fn put_along_axis(a: Out, indices: In, values: In, axis: Axes) {
        strida::put_along_axis(&mut a, indices, values, axis)
    }
    fn compress(condition: In, a: In, axis: Axes, out: Option<Out>) {
        run(Compress::new(condition, a, axis), out.as_mut(), Compress::run, Compress::run_into)
    }
    fn select_where(condition: In, x: Value, y: Value) { strida::select_where(condition, x, y) }
    fn choose(picks: In, choices: Vec<Value>, mode: Word<Mode>, out: Option<Out>) {
        run(Choose::new(picks, choices).mode(mode), out.as_mut(), Choose::run, Choose::run_into)
    }
    fn select(conditions: Vec<In>, choices: Vec<Value>, default: Value) {
        strida::select(conditions, choices, default)
    }
    fn putmask(a: Out, mask: In, values: In) { strida::putmask(&mut a, mask, values) }
    fn place(a: Out, mask: In, values: In) { strida::place(&mut a, mask, values) }
    fn copyto(a: Out, source: Value, casting: Word<Casting>, mask: Value) {
        strida::copyto_with(&mut a, source, casting, mask)
    }
    fn nonzero(a: In) { strida::nonzero(a) }
    fn flatnonzero(a: In) { strida::flatnonzero(a) }
    fn argwhere(a: In) { strida::argwhere(a) }
    fn ravel_multi_index(
        coordinates: Vec<In>, shape: Ints, modes: Vec<Word<Mode>>, order: Word<Order>
    ) {
        let coordinates: Vec<_> = coordinates.into_iter().map(Index::from).collect();
        strida::ravel_multi_index_with(coordinates, shape, &modes, order)
    }
    fn unravel_index(indices: In, shape: Ints, order: Word<Order>) {
        strida::unravel_index_in(indices, shape, order)
    }
    fn may_share_memory(a: In, b: In) { Ok(strida::may_share_memory(a, b)) }
    fn shares_memory(a: In, b: In, max_work: isize) {
        Ok(strida::shares_memory_within(a, b, usize::try_from(max_work).unwrap_or(usize::MAX)))
    }
    fn broadcast_shapes(shapes: Vec<Ints>) { strida::broadcast_shapes(shapes) }
    fn packbits(a: In, axis: Axes, order: Word<BitOrder>) { strida::packbits(a, axis, order) }
    fn unpackbits(a: In, axis: Axes, order: Word<BitOrder>) { strida::unpackbits(a, axis, order) }
    fn byteswap(a: Out) { a.byteswap_in_place() }
}
