//! Reading and assigning through an index.

use strida_index::Entry;
use strida_memory::Operand;
use strida_ufunc::reporting;

use crate::{Arg, Array, ArrayLike, ArrayRef, Index, Indices, Result, ViewMut};

impl ArrayRef {
    /// A copy of what `index` selects: NumPy's `a[index]`, for any index.
    ///
    /// One element comes as an array with no axes. For a view, use [`slice`](Self::slice).
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.get(s![[1, 0], [0, -1]])?.to_vec::<i32>()?, [4, 3]);
    /// assert_eq!(a.get(s![.., [true, false, true]])?.shape(), [2, 2]);
    /// assert_eq!(a.get(s![strida::greater(&a, 4)?])?.to_vec::<i32>()?, [5, 6]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn get(&self, index: impl Indices) -> Result<Array> {
        self.get_entries(&index.entries())
    }

    fn get_entries(&self, index: &[Entry<'_>]) -> Result<Array> {
        strida_index::get(self.operand(), index)?.into_owned().map(Array::from)
    }

    /// NumPy's `a[index] = value`, for any index.
    ///
    /// The value is broadcast. An array is cast unsafely; a bare number must fit. Where an index
    /// repeats, the last value stays. A bad index writes nothing.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![3, -1, 4, -1];
    /// a.set(s![&strida::less(&a, 0)?], 0)?;
    /// a.set(s![[0, 0]], [7, 8])?;
    /// assert_eq!(a.to_vec::<i32>()?, [8, 0, 4, 0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn set(&mut self, index: impl Indices, value: impl ArrayLike) -> Result<()> {
        let index = index.entries();
        self.store(&value.to_arg()?, &|target, value| strida_index::set(target, &index, value))
    }

    /// NumPy's `a.flat[index]`: a copy of the elements at these positions, counted in C order.
    pub fn flat_get<'i>(&self, index: impl Into<Index<'i>>) -> Result<Array> {
        let picked = strida_index::flat_get(self.operand(), index.into().as_entry())?;
        picked.into_owned().map(Array::from)
    }

    /// NumPy's `a.flat[index] = values`. The values repeat as needed.
    pub fn flat_set<'i>(
        &mut self,
        index: impl Into<Index<'i>>,
        values: impl ArrayLike,
    ) -> Result<()> {
        let index = index.into();
        self.store(&values.to_arg()?, &|target, values| {
            strida_index::flat_set(target, index.as_entry(), values)
        })
    }

    /// Runs `write` with `value` as an operand: a bare number takes on this array's dtype.
    pub(super) fn store(
        &mut self,
        value: &Arg<'_>,
        write: &dyn Fn(&mut Operand, &Operand) -> Result<()>,
    ) -> Result<()> {
        reporting("cast", || {
            let value = value.to_array_for(self.dtype())?;
            write(self.operand_mut(), value.operand())
        })
    }
}

// These methods are repeated so that `a.set(s![a.less(0)?], 0)` compiles: `DerefMut` would borrow
// `a` mutably before the arguments are evaluated.
macro_rules! repeat_set {
    ($($ty:ty),+) => {$(
        impl $ty {
            /// As [`ArrayRef::set`]. The index and the value may be computed from this array.
            #[inline]
            pub fn set(&mut self, index: impl Indices, value: impl ArrayLike) -> Result<()> {
                ArrayRef::set(self, index, value)
            }
        }
    )+};
}

repeat_set!(Array, ViewMut<'_>);
