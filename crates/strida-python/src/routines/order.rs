//! Sorting, searching and sets.

use strida::{ArrayRef, SortOptions, UniqueOptions};
use strida_dtype::ensure;

use super::options::{FieldNames, Kth, OneAxis, PartitionKind, SearchSide, SortKind};
use super::parameter::{In, Out};
use super::results::{OrScalar, like};
use super::{routines, with};

fn by_fields(a: &ArrayRef, order: Option<Vec<String>>) -> strida::Result<SortOptions> {
    let has_fields = order.is_none() || a.dtype().fields().is_some();
    ensure!(has_fields, Value, "Cannot specify order when the array has no fields.");
    Ok(with(SortOptions::new(), order, SortOptions::fields))
}

/// `is_stable` is what the `kind` says.
fn sorting(
    options: SortOptions,
    [is_stable, stable, descending]: [Option<bool>; 3],
) -> strida::Result<SortOptions> {
    let is_clear = is_stable.is_none() || stable.or(descending).is_none();
    ensure!(is_clear, Value, "`kind` and keyword parameters can't be provided at the same time.");
    Ok(options.stable(is_stable.or(stable) == Some(true)).descending(descending == Some(true)))
}

routines! {
    /// Sorts in place, with NaN last.
    ///
    /// `kind` is 'quicksort', 'mergesort', 'heapsort' or 'stable'.
    #[def = "sort($self, axis=-1, kind=None, order=None, *, stable=None, descending=None)"]
    fn sort(
        a: Out, axis: isize, kind: Option<SortKind>, order: Option<FieldNames>,
        stable: Option<bool>, descending: Option<bool>
    ) {
        let options = sorting(by_fields(&a, order)?, [kind, stable, descending])?;
        a.sort_with(axis, &options)
    }
    fn sorted(
        a: In, axis: OneAxis, kind: Option<SortKind>, order: Option<FieldNames>,
        stable: Option<bool>, descending: Option<bool>
    ) {
        strida::sort_with(a, axis, &sorting(by_fields(a, order)?, [kind, stable, descending])?)
    }
    /// The positions that would sort the array.
    ///
    /// `kind` is 'quicksort', 'mergesort', 'heapsort' or 'stable'.
    #[def = "argsort($self, axis=-1, kind=None, order=None, *, stable=None, descending=None)"]
    fn argsort(
        a: In, axis: OneAxis, kind: Option<SortKind>, order: Option<FieldNames>,
        stable: Option<bool>, descending: Option<bool>
    ) {
        strida::argsort_with(a, axis, &sorting(by_fields(a, order)?, [kind, stable, descending])?)
    } => |made| like(made, &[&a])
    fn lexsort(keys: Vec<In>, axis: isize) { strida::lexsort(keys, axis) }
    /// Moves the `kth` elements to their sorted places, with the smaller ones before them.
    ///
    /// The only `kind` is 'introselect'.
    #[def = "partition($self, kth, axis=-1, kind='introselect', order=None)"]
    fn partition(a: Out, kth: Kth, axis: isize, _kind: PartitionKind, order: Option<FieldNames>) {
        let options = by_fields(&a, order)?;
        a.partition_with(kth, axis, &options)
    }
    /// The positions that would partition the array.
    ///
    /// The only `kind` is 'introselect'.
    #[def = "argpartition($self, kth, axis=-1, kind='introselect', order=None)"]
    fn argpartition(a: In, kth: Kth, axis: OneAxis, _kind: PartitionKind, order: Option<FieldNames>) {
        strida::argpartition_with(a, kth, axis, &by_fields(a, order)?)
    } => |made| like(made, &[&a])
    /// Where `v` would go in this sorted array.
    ///
    /// `side` is 'left' or 'right'.
    #[def = "searchsorted($self, v, side='left', sorter=None)"]
    fn searchsorted(a: In, values: In, side: SearchSide, sorter: Option<In>) {
        match sorter {
            Some(sorter) => strida::searchsorted_with(a, values, side, sorter).map(OrScalar),
            None => strida::searchsorted(a, values, side).map(OrScalar),
        }
    }
    fn unique(a: In, index: bool, inverse: bool, counts: bool, axis: Option<isize>, equal_nan: bool) {
        let options = UniqueOptions::new().index(index).inverse(inverse).counts(counts);
        let options = with(options.equal_nan(equal_nan), axis, UniqueOptions::axis);
        let found = strida::unique_with(a, &options)?;
        let all = [Some(found.values), found.index, found.inverse, found.counts];
        Ok(all.into_iter().flatten().collect::<Vec<_>>())
    }
    fn union1d(a: In, b: In) { strida::union1d(a, b) }
    fn intersect1d(a: In, b: In) { strida::intersect1d(a, b) }
    fn intersect1d_indices(a: In, b: In) { strida::intersect1d_indices(a, b) }
    fn sort_complex(a: In) { strida::sort_complex(a) }
    fn setdiff1d(a: In, b: In) { strida::setdiff1d(a, b) }
    fn setxor1d(a: In, b: In) { strida::setxor1d(a, b) }
    fn isin(a: In, candidates: In, invert: bool) {
        let found = strida::isin(a, candidates)?;
        if invert { strida::logical_not(found) } else { Ok(found) }
    }
}
