//! Arrays that share the ownership of their elements.

use core::ops::Deref;

use strida_memory::{SharedOperand, Transform};

use crate::{Array, ArrayRef, Integers, Order, Result, View, ViewMut};

/// A reference-counted array. Its methods are those of [`ArrayRef`].
///
/// A clone copies no element, and neither do the `into_*` methods, such as
/// [`into_slice`](Self::into_slice). So a part of an array can be stored, returned or sent to a
/// thread with no lifetime. The whole memory is freed with its last owner.
///
/// Safe code never sees a shared element change: [`make_mut`](Self::make_mut) copies first if the
/// memory has another owner.
///
/// ```
/// use strida::{ArcArray, prelude::*};
///
/// let table = array![[1, 2, 3], [4, 5, 6]].into_shared();
/// let row: ArcArray = table.clone().into_slice(s![1])?;
/// let total = std::thread::spawn(move || row.sum(..)?.item::<i64>());
/// assert_eq!(total.join().unwrap()?, 15);
///
/// let mut column = table.clone().into_slice(s![.., 0])?;
/// *column.make_mut()? *= 10;
/// assert_eq!(column, array![10, 40]);
/// assert_eq!(table, array![[1, 2, 3], [4, 5, 6]]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// A binding for a language whose views see each other's writes uses
/// [`view_mut_unchecked`](Self::view_mut_unchecked) instead.
pub struct ArcArray(pub(crate) SharedOperand);

impl Clone for ArcArray {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// If the two already share their memory, this leaves its count alone, which is faster.
    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Array {
    /// This array as one whose clones share its memory. It neither copies nor allocates.
    #[inline(always)]
    pub fn into_shared(self) -> ArcArray {
        ArcArray(self.0.into())
    }
}

impl ArcArray {
    /// The number of arrays that own the memory, this one included.
    #[inline]
    pub fn ref_count(&self) -> usize {
        self.0.ref_count()
    }

    /// The array for writing, if it is writeable and the only owner of its memory.
    pub fn get_mut(&mut self) -> Option<&mut ArrayRef> {
        self.0.get_mut().map(ArrayRef::from_operand_mut)
    }

    /// The array for writing. Where [`get_mut`](Self::get_mut) would give `None`, it first becomes
    /// a copy of its own elements, and the other owners keep the old memory.
    pub fn make_mut(&mut self) -> Result<&mut ArrayRef> {
        if self.get_mut().is_none() {
            *self = self.copy_in(Order::K)?.into_shared();
        }
        Ok(self.get_mut().expect("a new copy is writeable and has one owner"))
    }

    /// An owned, writeable array. It is a copy only where [`make_mut`](Self::make_mut) would copy.
    pub fn into_owned(mut self) -> Result<Array> {
        self.make_mut()?;
        Ok(Array(self.0.try_unwrap().expect("the memory has one owner")))
    }

    /// As [`ArrayRef::t`], consuming this array and keeping its memory.
    #[must_use]
    pub fn into_t(self) -> Self {
        Self(self.0.transform(&Transform::Transpose).expect("any layout can be transposed"))
    }

    /// As [`ArrayRef::broadcast_to`], consuming this array and keeping its memory.
    pub fn into_broadcast_to(self, shape: impl Integers) -> Result<Self> {
        self.0.transform(&Transform::Broadcast(&shape.to_shape()?)).map(Self)
    }

    /// As [`ArrayRef::reshape`], consuming this array and keeping its memory where it can.
    pub fn into_reshape(self, shape: impl Integers) -> Result<Self> {
        let shape = shape.to_shape_for(self.size())?;
        match self.layout().reshape(&shape, self.itemsize(), Order::C)? {
            Some(_) => self.0.transform(&Transform::Reshape(&shape, Order::C)).map(Self),
            None => self.copy()?.into_reshape(&*shape).map(Array::into_shared),
        }
    }

    /// Changes how the memory is seen. The `into_*` methods are the same steps by name.
    ///
    /// On an error the array stays as it was.
    #[inline(always)]
    pub fn transform_in_place(&mut self, transform: &Transform<'_>) -> Result<()> {
        self.0.transform_in_place(transform)
    }

    /// `view` without its lifetime, as one more owner of this array's memory. It is read-only, so
    /// [`make_mut`](Self::make_mut) copies it.
    ///
    /// # Safety
    /// The elements of `view` lie in the memory that this array keeps alive, as those of any view
    /// of this array do.
    #[inline(always)]
    pub unsafe fn with_view(&self, view: View<'_>) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { self.0.with_view(view.0) })
    }

    /// A view for writing, whatever other owners the memory has. They all see the change.
    ///
    /// It may overlap the other operands of a call, as the views of [`raw`](crate::raw) may. If its
    /// own elements overlap, it is read-only.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let all = array![1, 2, 3, 4].into_shared();
    /// let (head, tail) = (all.clone().into_slice(s![..3])?, all.clone().into_slice(s![1..])?);
    /// // SAFETY: the memory is an `Array`'s, no slice of it is alive, and there is one thread.
    /// let mut target = unsafe { tail.view_mut_unchecked() };
    /// target += &head;
    /// assert_eq!(all, array![1, 3, 5, 7]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    ///
    /// # Safety
    /// The memory may be written: for example, it is not a read-only mapping. While the view writes or
    /// lends the elements, no reference to them is alive, such as one from
    /// [`as_slice`](ArrayRef::as_slice), and no other thread is at work on them.
    #[inline(always)]
    pub unsafe fn view_mut_unchecked(&self) -> ViewMut<'_> {
        // SAFETY: the caller's promise.
        ViewMut(unsafe { self.0.view_mut_unchecked() })
    }
}

impl Deref for ArcArray {
    type Target = ArrayRef;

    #[inline]
    fn deref(&self) -> &ArrayRef {
        ArrayRef::from_operand(&self.0)
    }
}

impl From<Array> for ArcArray {
    #[inline]
    fn from(array: Array) -> Self {
        array.into_shared()
    }
}
