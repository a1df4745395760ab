//! Sorting, searching and sets.

use strida::{Axes, Side, SortOptions, UniqueOptions};

use super::parameter::{In, Out};
use super::{routines, with};

fn options(stable: bool, descending: bool, fields: Option<Vec<String>>) -> SortOptions {
    with(SortOptions::new().stable(stable).descending(descending), fields, SortOptions::fields)
}

routines! {
    fn sort(a: Out, axis: isize, stable: bool, descending: bool, fields: Option<Vec<String>>) {
        a.sort_with(axis, &options(stable, descending, fields))
    }
    fn argsort(a: In, axis: Axes, stable: bool, descending: bool, fields: Option<Vec<String>>) {
        strida::argsort_with(a, axis, &options(stable, descending, fields))
    }
    fn lexsort(keys: Vec<In>, axis: isize) { strida::lexsort(keys, axis) }
    fn partition(a: Out, kth: Vec<isize>, axis: isize, fields: Option<Vec<String>>) {
        a.partition_with(kth, axis, &options(false, false, fields))
    }
    fn argpartition(a: In, kth: Vec<isize>, axis: Axes, fields: Option<Vec<String>>) {
        strida::argpartition_with(a, kth, axis, &options(false, false, fields))
    }
    fn searchsorted(a: In, values: In, right: bool, sorter: Option<In>) {
        let side = if right { Side::Right } else { Side::Left };
        match sorter {
            Some(sorter) => strida::searchsorted_with(a, values, side, sorter),
            None => strida::searchsorted(a, values, side),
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
