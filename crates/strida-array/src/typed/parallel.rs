//! Typed iterators as rayon's parallel ones.

use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::iter::{Visit, for_each_iterable};
use crate::{Element, TypedArray, TypedIter, TypedRef, TypedView, TypedViewMut};

/// A [`TypedIter`] as an indexed parallel iterator. It runs in rayon's current pool.
///
/// ```
/// use rayon::prelude::*;
/// use strida::prelude::*;
///
/// let mut a = TypedArray::<usize, 2>::zeros([3, 2]);
/// a.rows_mut().into_par_iter().enumerate().for_each(|(i, mut row)| row.fill(i));
/// assert_eq!(a.par_iter().sum::<usize>(), 6);
/// ```
#[derive(Debug)]
#[must_use = "iterators are lazy"]
pub struct ParallelTypedIter<I: Visit<N>, const N: usize>(TypedIter<I, N>);

impl<I: Visit<N> + Send, const N: usize> IntoParallelIterator for TypedIter<I, N> {
    type Item = I;
    type Iter = ParallelTypedIter<I, N>;

    fn into_par_iter(self) -> Self::Iter {
        ParallelTypedIter(self)
    }
}

impl<I: Visit<N> + Send, const N: usize> ParallelIterator for ParallelTypedIter<I, N> {
    type Item = I;

    fn drive_unindexed<C: UnindexedConsumer<I>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

impl<I: Visit<N> + Send, const N: usize> IndexedParallelIterator for ParallelTypedIter<I, N> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn drive<C: Consumer<I>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn with_producer<C: ProducerCallback<I>>(self, callback: C) -> C::Output {
        callback.callback(Part(self.0))
    }
}

struct Part<I: Visit<N>, const N: usize>(TypedIter<I, N>);

impl<I: Visit<N> + Send, const N: usize> Producer for Part<I, N> {
    type Item = I;
    type IntoIter = TypedIter<I, N>;

    fn into_iter(self) -> TypedIter<I, N> {
        self.0
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let TypedIter { walk, shared } = self.0;
        let (front, back) = walk.split_at(index);
        // SAFETY: each position is in one of the two.
        unsafe { (Self(TypedIter::new(front, shared.clone())), Self(TypedIter::new(back, shared))) }
    }
}

macro_rules! into_parallel_iterator {
    ($ty:ty => $item:ty, $method:ident) => {
        impl<'a, T: Element, const N: usize> IntoParallelIterator for $ty {
            type Item = $item;
            type Iter = ParallelTypedIter<$item, N>;

            fn into_par_iter(self) -> Self::Iter {
                ParallelTypedIter(self.$method())
            }
        }
    };
}

for_each_iterable!(into_parallel_iterator);
