//! Iterators over the elements of one operand.

use core::any::TypeId;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use strida_dtype::{DType, Element, Item, Result, ensure, read_element};
use strida_memory::{Operand, OperandView};

use super::Cursor;

/// Implements the iterator traits for a type that maps the addresses of its `cursor`.
macro_rules! over_cursor {
    (impl[$($generics:tt)*] $ty:ty => $item:ty, |$state:ident| $reader:expr) => {
        impl<$($generics)*> Iterator for $ty {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                let $state = &self.state;
                self.cursor.next().map($reader)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.cursor.size_hint()
            }

            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(self, init: B, f: F) -> B {
                let $state = &self.state;
                self.cursor.map($reader).fold(init, f)
            }
        }

        impl<$($generics)*> ExactSizeIterator for $ty {}
        impl<$($generics)*> FusedIterator for $ty {}
    };
}

/// The elements of an operand of any dtype.
#[derive(Clone, Debug)]
pub struct Items<'a> {
    cursor: Cursor,
    state: &'a DType,
}

impl<'a> Items<'a> {
    /// Iterates over `operand`.
    pub fn new(operand: &'a Operand) -> Self {
        Self::broadcast(operand, operand.shape())
    }

    /// The operand must broadcast to `shape`.
    pub(super) fn broadcast(operand: &'a Operand, shape: &[usize]) -> Self {
        Self { cursor: Cursor::new(operand.into(), shape), state: operand.dtype() }
    }
}

over_cursor!(impl['a] Items<'a> => Item<'a>, |dtype| |at| {
    // SAFETY: the cursor yields the elements of an operand that is borrowed (invariants 1 to 3).
    unsafe { Item::from_raw(at, dtype) }
});

/// The values of an operand, as the Rust type `T`. They may be misaligned or byte-swapped.
#[derive(Clone, Debug)]
pub struct Iter<'a, T> {
    cursor: Cursor,
    /// The dtype, unless it holds `T` as it is.
    state: Option<DType>,
    values: PhantomData<&'a [T]>,
}

impl<'a, T: Element> Iter<'a, T> {
    /// Iterates over `operand`, whose dtype must be stored as a `T`, or
    /// [convert to](DType::converts_to) it.
    pub fn new(operand: &'a Operand) -> Result<Self> {
        Self::from_items(Items::new(operand))
    }

    /// As [`new`](Self::new), borrowing the memory and not the view.
    pub fn of_view(view: &OperandView<'a>) -> Result<Self> {
        let Iter::<T> { cursor, state, .. } = Iter::new(view)?;
        Ok(Self { cursor, state, values: PhantomData })
    }

    pub(super) fn from_items(items: Items<'a>) -> Result<Self> {
        let dtype = items.state;
        let state = (!dtype.holds::<T>()).then(|| dtype.clone());
        if dtype.converts_to::<T>() {
            items.clone().try_for_each(|item| item.get::<T>().map(drop))?;
        } else if state.is_some() {
            dtype.native().check_holds::<T>()?;
        }
        Ok(Self { cursor: items.cursor, state, values: PhantomData })
    }
}

over_cursor!(impl['a, T: Element] Iter<'a, T> => T, |other| |at| {
    // SAFETY: as for `Items`, and the type was checked (invariant 7).
    unsafe {
        match other {
            None => read_element(at),
            Some(dtype) => Item::from_raw(at, dtype).get().expect("the elements were checked"),
        }
    }
});

/// The elements of an operand, as mutable references to the Rust type `T`.
///
/// The operand stays borrowed for as long as any of them lives.
///
/// ```compile_fail,E0499
/// # use strida_iter::IterMut;
/// fn twice(operand: &mut strida_memory::Operand) {
///     let first = IterMut::<u8>::new(operand).unwrap().next();
///     let _both = (IterMut::<u8>::new(operand).unwrap().next(), first);
/// }
/// ```
#[derive(Debug)]
pub struct IterMut<'a, T> {
    cursor: Cursor,
    state: (),
    elements: PhantomData<&'a mut [T]>,
}

impl<'a, T: Element> IterMut<'a, T> {
    /// Iterates over `operand`, which must be writeable, aligned, and hold `T` in native byte order.
    pub fn new(operand: &'a mut Operand) -> Result<Self> {
        operand.check_writeable()?;
        operand.dtype().check_holds::<T>()?;
        let aligned = operand.layout().is_aligned(operand.as_ptr().addr(), align_of::<T>());
        ensure!(aligned, Value, "the array is not aligned for {}; copy it first", operand.dtype());
        let cursor = Cursor::new((&*operand).into(), operand.shape());
        if TypeId::of::<T>() == TypeId::of::<bool>() {
            // SAFETY: these are writeable bytes, and this keeps their meaning (invariant 5).
            cursor.clone().for_each(|at| unsafe { at.write(u8::from(at.read() != 0)) });
        }
        Ok(Self { cursor, state: (), elements: PhantomData })
    }
}

over_cursor!(impl['a, T: Element] IterMut<'a, T> => &'a mut T, |_unit| |at| {
    // SAFETY: `new` checked type and alignment, and the elements are distinct (invariants 4 and 7).
    unsafe { &mut *at.cast::<T>() }
});
