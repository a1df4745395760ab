//! A closure over the elements of several arrays at once.

mod operands;
mod rows;

pub use operands::{ZipElement, ZipItem, ZipOperand, ZipOperands};
use strida_iter::raw::ZipWork;
use strida_memory::dtype_of;

use self::operands::Lend;
use self::rows::{Slot, fold_block, run};
use crate::dtype::assign_element;
use crate::{Array, Element, Result};

/// Walks a tuple of one to six arrays together, with broadcasting.
///
/// The closure gets a value from each array that is read, and a `&mut` from each that is borrowed
/// mutably or is a mutable view. For an array that is not [typed](crate::TypedArray), write the type in
/// the closure; it is checked once, and nothing is cast.
///
/// ```
/// use strida::prelude::*;
///
/// let (mut image, gains) = (array![[1.0, 2.0], [3.0, 4.0]], array![10_u8, 100]);
/// strida::zip((&mut image, &gains)).for_each(|x: &mut f64, gain: u8| *x *= f64::from(gain))?;
/// assert_eq!(image, array![[10.0, 200.0], [30.0, 400.0]]);
///
/// let above = strida::zip((&image, image.t())).map(|x: f64, mirror: f64| x > mirror)?;
/// assert_eq!(above, array![[false, true], [false, false]]);
/// assert!(strida::zip((&gains,)).map(|gain: f64| gain).is_err());
/// # Ok::<(), strida::Error>(())
/// ```
///
/// The closure is inlined into a loop for the processor's widest vectors, and operands whose memory
/// orders clash are walked in tiles.
pub fn zip<A: ZipOperands>(arrays: A) -> Zip<A> {
    Zip(arrays)
}

/// Arrays that a closure is about to walk together. See [`zip`].
///
/// Each method has a form for every number of arrays. All fail, before the first call, if an element
/// type is wrong, if the shapes do not broadcast, or if an array that is written would have to.
///
/// ```
/// # use strida::prelude::*;
/// let (counts, prices) = (array![2, 3], array![0.5, 10.0]);
/// let bill = strida::zip((&counts, &prices));
/// assert_eq!(bill.fold(0.0, |sum, n: i32, price: f64| sum + f64::from(n) * price)?, 31.0);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a zip does nothing until it is given a closure"]
pub struct Zip<A>(A);

/// A [`Zip`] that may use threads.
///
/// It has no `fold`, whose result could depend on their number. Reduce the result of `map`.
///
/// ```
/// # use strida::prelude::*;
/// let starts = strida::arange(1, 1000, 1)?;
/// let steps = strida::zip((&starts,)).parallel().cost(200.0).map(|start: i64| {
///     let next = |&n: &i64| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
///     std::iter::successors(Some(start), next).count() - 1
/// })?;
/// assert_eq!(steps.max(..)?.item::<usize>()?, 178);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a zip does nothing until it is given a closure"]
pub struct ParallelZip<A> {
    arrays: A,
    cost: f32,
}

impl<A> Zip<A> {
    /// Shares the elements among [strida's threads](crate::set_num_threads), if there are enough.
    pub fn parallel(self) -> ParallelZip<A> {
        ParallelZip { arrays: self.0, cost: 10.0 }
    }
}

impl<A> ParallelZip<A> {
    /// Sets the rough time of one call of the closure, in nanoseconds, which decides how many threads
    /// pay and how finely the work is cut. By default it is 10.
    pub fn cost(self, nanoseconds: f32) -> Self {
        Self { cost: nanoseconds, ..self }
    }
}

/// Runs `$call`, which is given `$f` and the items, at each position of `$block`. It sees the value of
/// the position before as `$folded`, and `$at` has the addresses, the last of them the result's.
macro_rules! over_block {
    (
        ($block:expr, $closure:expr, $init:expr), [$($array:ident $ty:ident $item:ident $index:tt)+] $($result:ident)?,
        |$f:ident, $folded:pat_param, $at:ident| $call:expr
    ) => {
        // SAFETY: `run` checked the types and the access, and the executor's blocks are valid.
        unsafe {
            fold_block(
                $block,
                || [$(size_of::<$ty>(),)+ $(size_of::<$result>())?],
                $closure,
                $init,
                #[inline(always)]
                |$f, $folded, $at| {
                    let mut slots = ($(Slot::<$ty>::new($at[$index]),)+);
                    $(let $item = <$array::Lend as Lend>::lend(&mut slots.$index);)+
                    let outcome = $call;
                    $(<$array::Lend as Lend>::put_back(&slots.$index);)+
                    outcome
                },
            )
        }
    };
}

macro_rules! zips {
    ($count:literal: $($array:ident $ty:ident $item:ident $index:tt),+) => {
        impl<$($array: ZipOperand),+> Zip<($($array,)+)> {
            /// A new array of the closure's results, in the memory order that a ufunc would give it. The
            /// order of the calls is not specified.
            #[inline]
            pub fn map<$($ty: Element,)+ R: Element>(
                self,
                mut f: impl FnMut($(ZipItem<'_, $array, $ty>),+) -> R,
            ) -> Result<Array>
            where
                $($array: ZipElement<$ty>,)+
            {
                let work = ZipWork::AnyOrder(&mut |block| over_block!(
                    (block, &mut f, ()), [$($array $ty $item $index)+] R,
                    |f, (), at| assign_element(at[$count], f($($item),+))
                ));
                let operands = [$(operands::checked::<$ty, _>(&self.0.$index)?),+];
                // SAFETY: the work writes each element of the result, and only mutable operands.
                unsafe { run(&operands, Some(&dtype_of::<R>()?), work) }.map(Option::unwrap)
            }

            /// Calls the closure at each position, in an order that is not specified.
            #[inline]
            pub fn for_each<$($ty: Element),+>(
                self,
                mut f: impl FnMut($(ZipItem<'_, $array, $ty>),+),
            ) -> Result<()>
            where
                $($array: ZipElement<$ty>,)+
            {
                let work = ZipWork::AnyOrder(&mut |block| over_block!(
                    (block, &mut f, ()), [$($array $ty $item $index)+], |f, (), at| f($($item),+)
                ));
                let operands = [$(operands::checked::<$ty, _>(&self.0.$index)?),+];
                // SAFETY: the work writes only mutable operands.
                unsafe { run(&operands, None, work) }.map(drop)
            }

            /// Folds the positions in C order, so that the result does not depend on the layouts.
            #[inline]
            pub fn fold<$($ty: Element,)+ S>(
                self,
                init: S,
                mut f: impl FnMut(S, $(ZipItem<'_, $array, $ty>),+) -> S,
            ) -> Result<S>
            where
                $($array: ZipElement<$ty>,)+
            {
                let mut state = Some(init);
                let work = ZipWork::InOrder(&mut |block| state = state.take().map(|before| over_block!(
                    (block, &mut f, before), [$($array $ty $item $index)+],
                    |f, folded, at| f(folded, $($item),+)
                )));
                let operands = [$(operands::checked::<$ty, _>(&self.0.$index)?),+];
                // SAFETY: the work writes only mutable operands.
                unsafe { run(&operands, None, work) }?;
                Ok(state.expect("each block puts the state back"))
            }
        }

        impl<$($array: ZipOperand),+> ParallelZip<($($array,)+)> {
            /// As [`Zip::map`].
            #[inline]
            pub fn map<$($ty: Element,)+ R: Element>(
                self,
                f: impl Fn($(ZipItem<'_, $array, $ty>),+) -> R + Sync,
            ) -> Result<Array>
            where
                $($array: ZipElement<$ty>,)+
            {
                let work = ZipWork::Parallel(&|block| over_block!(
                    (block, &f, ()), [$($array $ty $item $index)+] R,
                    |f, (), at| assign_element(at[$count], f($($item),+))
                ), self.cost);
                let operands = [$(operands::checked::<$ty, _>(&self.arrays.$index)?),+];
                // SAFETY: the work writes each element of the result, and only mutable operands.
                unsafe { run(&operands, Some(&dtype_of::<R>()?), work) }.map(Option::unwrap)
            }

            /// As [`Zip::for_each`].
            #[inline]
            pub fn for_each<$($ty: Element),+>(
                self,
                f: impl Fn($(ZipItem<'_, $array, $ty>),+) + Sync,
            ) -> Result<()>
            where
                $($array: ZipElement<$ty>,)+
            {
                let work = ZipWork::Parallel(&|block| over_block!(
                    (block, &f, ()), [$($array $ty $item $index)+], |f, (), at| f($($item),+)
                ), self.cost);
                let operands = [$(operands::checked::<$ty, _>(&self.arrays.$index)?),+];
                // SAFETY: the work writes only mutable operands.
                unsafe { run(&operands, None, work) }.map(drop)
            }
        }

        impl<$($array: ZipOperand),+> ZipOperands for ($($array,)+) {}
        impl<$($array),+> operands::SealedTuple for ($($array,)+) {}
    };
}

zips!(1: A TA a 0);
zips!(2: A TA a 0, B TB b 1);
zips!(3: A TA a 0, B TB b 1, C TC c 2);
zips!(4: A TA a 0, B TB b 1, C TC c 2, D TD d 3);
zips!(5: A TA a 0, B TB b 1, C TC c 2, D TD d 3, E TE e 4);
zips!(6: A TA a 0, B TB b 1, C TC c 2, D TD d 3, E TE e 4, F TF g 5);
