//! Assembling an array from nested lists of blocks.
//!
//! The lists are joined from the inside out, each along its own axis, so dtypes promote list by list,
//! as in NumPy.

use strida_array::{Array, ArrayRef, CowArray, Number, Order, Result, View, asarray, c128};
use strida_dtype::ensure;
use strida_memory::try_collect;

use crate::concatenate;

/// An array assembled from nested lists of blocks. The innermost lists are joined along the last
/// axis, the lists around them along the axis before that, and so on.
///
/// Blocks with too few axes get leading ones of length 1. All blocks must be nested equally deep.
///
/// ```
/// # use strida::prelude::*;
/// let (linear, shift) = (array![[1, 2], [3, 4]], array![[5], [6]]);
/// let affine = strida::block(((&linear, &shift), [0, 0, 1]))?;
/// assert_eq!(affine, array![[1, 2, 5], [3, 4, 6], [0, 0, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn block<'a>(blocks: impl Into<Blocks<'a>>) -> Result<Array> {
    blocks.into().0?.assemble()
}

/// The argument of [`block`]: an array, a view or a number, or a list of such arguments. A list is a
/// Rust array, a `Vec`, or a tuple of up to six, which may mix types.
///
/// ```
/// use strida::{Blocks, prelude::*};
///
/// let row: Vec<Blocks<'_>> = vec![array![1, 2].into(), 3.into()];
/// assert_eq!(strida::block([row])?, array![[1, 2, 3]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Blocks<'a>(Result<Tree<'a>>);

#[derive(Clone, Debug)]
enum Tree<'a> {
    Block(CowArray<'a>),
    List(Vec<Tree<'a>>),
}

macro_rules! blocks_from {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:ident| $tree:expr) => {$(
        impl<'a, $($generics)*> From<$ty> for Blocks<'a> {
            fn from($value: $ty) -> Self {
                Self($tree)
            }
        }
    )+};
}

blocks_from!([] CowArray<'a> => |array| Ok(Tree::Block(array)));
blocks_from!([] Array, [] View<'a> => |array| Ok(Tree::Block(array.into())));
blocks_from!(
    [] &'a ArrayRef, [] &'a Array, [] &'a View<'_>, [] &'a CowArray<'_>
    => |array| Ok(Tree::Block(ArrayRef::view(array).into()))
);
blocks_from!(
    [] bool, [] i8, [] i16, [] i32, [] i64, [] u8, [] u16, [] u32, [] u64, [] f32, [] f64, [] c128,
    [] Number
    => |number| asarray(&number).and_then(CowArray::into_owned).map(|it| Tree::Block(it.into()))
);
blocks_from!(
    [B: Into<Blocks<'a>>, const N: usize] [B; N], [B: Into<Blocks<'a>>] Vec<B>
    => |list| try_collect(list.into_iter().map(|item| item.into().0)).map(Tree::List)
);

macro_rules! blocks_from_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<'a, $first: Into<Self>, $($rest: Into<Self>),*> From<($first, $($rest),*)> for Blocks<'a> {
            #[allow(non_snake_case)]
            fn from(($first, $($rest),*): ($first, $($rest),*)) -> Self {
                Self::from([Into::<Self>::into($first), $($rest.into()),*])
            }
        }

        blocks_from_tuples!($($rest)*);
    };
}

blocks_from_tuples!(A B C D E F);

impl Tree<'_> {
    fn assemble(&self) -> Result<Array> {
        let (depth, ndim) = self.depth_and_ndim()?;
        match self {
            Self::Block(array) => array.copy_in(Order::K),
            Self::List(_) => self.join(depth, depth.max(ndim))?.into_owned(),
        }
    }

    /// How deep the lists go, and the most axes that a block has.
    fn depth_and_ndim(&self) -> Result<(usize, usize)> {
        let list = match self {
            Self::Block(array) => return Ok((0, array.ndim())),
            Self::List(list) => list,
        };
        ensure!(!list.is_empty(), Value, "a list of blocks cannot be empty");
        let (depth, mut most) = list[0].depth_and_ndim()?;
        for item in &list[1..] {
            let (own, ndim) = item.depth_and_ndim()?;
            ensure!(
                own == depth,
                Value,
                "List depths are mismatched: one item has depth {depth}, and another {own}"
            );
            most = most.max(ndim);
        }
        Ok((depth + 1, most))
    }

    /// Joins a tree of this `depth` into an array with `ndim` axes.
    fn join(&self, depth: usize, ndim: usize) -> Result<CowArray<'_>> {
        match self {
            Self::Block(array) => Ok(array.atleast_nd(ndim)?.into()),
            Self::List(list) => {
                let parts = try_collect(list.iter().map(|item| item.join(depth - 1, ndim)))?;
                Ok(concatenate(parts, ndim - depth)?.into())
            }
        }
    }
}
