//! Operands that borrow their memory.

use core::any::TypeId;
use core::marker::PhantomData;

use strida_dtype::{DType, Element, Item, Result, ensure};
use strida_layout::{Layout, Slice};

use crate::Transform;
use crate::header::{Flags, Header, check_distinct, dtype_of, expand_sub_array};
use crate::operand::deref_to_operand;

/// A read-only operand over borrowed memory.
///
/// It cannot be written through,
///
/// ```compile_fail,E0596
/// fn write(mut view: strida_memory::OperandView<'_>) {
///     let _ = view.as_mut_ptr();
/// }
/// ```
///
/// nor outlive its memory, however it is transformed,
///
/// ```compile_fail,E0515
/// # use strida_memory::{OperandView, OwnedOperand, Transform};
/// fn escape(owner: OwnedOperand) -> OperandView<'static> {
///     owner.view().transform(&Transform::Transpose).unwrap()
/// }
/// ```
///
/// and its memory cannot be written while it lives.
///
/// ```compile_fail,E0502
/// fn overwrite(mut owner: strida_memory::OwnedOperand) {
///     let view = owner.view();
///     owner.as_bytes_mut().unwrap().fill(0);
///     drop(view);
/// }
/// ```
#[derive(Clone)]
pub struct OperandView<'a> {
    pub(crate) header: Header,
    borrow: PhantomData<&'a [u8]>,
}

/// An operand over memory that it borrows exclusively.
///
/// There cannot be two of the same memory, by borrowing twice,
///
/// ```compile_fail,E0499
/// fn twice(mut owner: strida_memory::OwnedOperand) {
///     let _both = (owner.view_mut(), owner.view_mut());
/// }
/// ```
///
/// by cloning,
///
/// ```compile_fail,E0277
/// fn twice(view: strida_memory::OperandViewMut<'_>) {
///     let _other = Clone::clone(&view);
/// }
/// ```
///
/// or by keeping the one that was transformed.
///
/// ```compile_fail,E0382
/// # use strida_memory::{OperandViewMut, Transform};
/// fn twice(view: OperandViewMut<'_>) {
///     let _both = (view.transform(&Transform::Transpose), view);
/// }
/// ```
pub struct OperandViewMut<'a> {
    header: Header,
    borrow: PhantomData<&'a mut [u8]>,
}

deref_to_operand!(OperandView<'_>);
deref_to_operand!(OperandViewMut<'_>, DerefMut);

pub(crate) fn check_plain(dtype: &DType) -> Result<()> {
    ensure!(dtype.is_plain(), DType, "{dtype} owns resources, so it cannot be made of bytes");
    Ok(())
}

impl<'a> OperandView<'a> {
    #[inline]
    pub(crate) fn new(header: Header) -> Self {
        Self { header, borrow: PhantomData }
    }

    /// A view of `data`, whose first element is `offset` bytes in.
    pub fn from_slice<T: Element>(data: &'a [T], layout: Layout, offset: usize) -> Result<Self> {
        let bytes = (data.as_ptr().cast_mut().cast(), size_of_val(data));
        ensure!(
            !data.is_empty() || layout.is_empty(),
            Shape,
            "an empty slice cannot have {layout}"
        );
        Header::within(bytes, offset, layout, dtype_of::<T>()?, 0).map(Self::new)
    }

    /// A view of `bytes` as elements of a plain `dtype`, the first of them `offset` bytes in.
    pub fn from_bytes(
        bytes: &'a [u8],
        dtype: DType,
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        check_plain(&dtype)?;
        Header::within((bytes.as_ptr().cast_mut(), bytes.len()), offset, layout, dtype, 0)
            .map(Self::new)
    }

    /// A view of one element: 0-d, unless it is a sub-array.
    #[inline(always)]
    pub fn from_item(item: Item<'a>) -> Self {
        let (ptr, dtype) = (item.as_ptr().cast_mut(), item.dtype());
        if dtype.has_parts() {
            return Self::from_item_with_parts(item);
        }
        let flags = Flags::new(true, true, ptr.addr() & (dtype.alignment() - 1) == 0, 0);
        Self::new(Header { ptr, layout: Layout::scalar(), dtype: dtype.clone(), size: 1, flags })
    }

    fn from_item_with_parts(item: Item<'a>) -> Self {
        let (layout, dtype) = expand_sub_array(Layout::scalar(), item.dtype())
            .expect("the storage of a sub-array has checked its shape");
        Self::new(Header::new(item.as_ptr().cast_mut(), layout, dtype, 0))
    }

    /// A view of any memory.
    ///
    /// # Safety
    /// For `'a`, invariants 1, 2 and 6 hold for the elements that `layout` reaches from `first`.
    /// They are not written while a reference to them that this view lent is alive, nor by another
    /// thread during a call. They may be written by a call that also reads this view.
    #[inline]
    pub unsafe fn from_raw_parts(first: *const u8, layout: Layout, dtype: DType) -> Self {
        Self::new(Header::new(first.cast_mut(), layout, dtype, 0))
    }

    /// Another view of the same memory.
    #[inline]
    pub fn transform(&self, transform: &Transform<'_>) -> Result<Self> {
        transform.apply(&self.header, 0).map(Self::new)
    }

    /// As [`Operand::as_slice`](crate::Operand::as_slice), borrowing the memory and not this view.
    #[inline]
    pub fn as_slice<T: Element>(&self) -> Result<&'a [T]> {
        // SAFETY: the elements are borrowed for `'a` (invariant 3).
        (**self).as_slice().map(|slice| unsafe { &*core::ptr::from_ref(slice) })
    }

    /// A view with the same layout and dtype, whose first element is at `first`.
    ///
    /// # Safety
    /// As for [`from_raw_parts`](Self::from_raw_parts), and the elements are aligned.
    #[inline(always)]
    pub unsafe fn moved_to(&self, first: *const u8) -> Self {
        Self::new(self.header.relocated(first.cast_mut(), self.dtype().clone(), 0))
    }

    /// The same view, for writing.
    ///
    /// # Safety
    /// The elements are distinct elements of a writeable operand, and for `'a` the result is the only
    /// way to them (invariant 4).
    #[inline(always)]
    pub unsafe fn assume_exclusive(self) -> OperandViewMut<'a> {
        OperandViewMut::new(self.header.with_access(Flags::READ_WRITE))
    }
}

impl<'a> OperandViewMut<'a> {
    #[inline]
    pub(crate) fn new(header: Header) -> Self {
        Self { header, borrow: PhantomData }
    }

    /// A view of `data`, whose first element is `offset` bytes in. Its elements must not overlap.
    ///
    /// A slice of `bool` is refused: an array's bools may be any byte, and Rust's may not.
    pub fn from_slice<T: Element>(
        data: &'a mut [T],
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        ensure!(
            TypeId::of::<T>() != TypeId::of::<bool>(),
            DType,
            "a slice of bool cannot be lent for writing; use from_vec and into_vec, or view bytes as bool"
        );
        ensure!(
            !data.is_empty() || layout.is_empty(),
            Shape,
            "an empty slice cannot have {layout}"
        );
        let bytes = (data.as_mut_ptr().cast(), size_of_val(data));
        Header::within(bytes, offset, layout, dtype_of::<T>()?, Flags::READ_WRITE).map(Self::new)
    }

    /// A view of `bytes` as elements of a plain `dtype`, the first of them `offset` bytes in.
    pub fn from_bytes(
        bytes: &'a mut [u8],
        dtype: DType,
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        check_plain(&dtype)?;
        Header::within((bytes.as_mut_ptr(), bytes.len()), offset, layout, dtype, Flags::READ_WRITE)
            .map(Self::new)
    }

    /// A view of any memory, which may overlap other operands of the same call.
    ///
    /// If its own elements may overlap each other, it is read-only whatever `writeable` says.
    ///
    /// # Safety
    /// As for [`OperandView::from_raw_parts`]. If `writeable`, any bytes may be written to plain
    /// elements, and no reference to them is alive, nor any other thread at work on them, while
    /// this view writes or lends them.
    #[inline]
    pub unsafe fn from_raw_parts(
        first: *mut u8,
        layout: Layout,
        dtype: DType,
        writeable: bool,
    ) -> Self {
        let header = Header::new(first, layout, dtype, 0);
        let dense = header.flags.c_contiguous() && header.dtype.is_plain();
        let writeable =
            writeable && (dense || check_distinct(&header.layout, &header.dtype).is_ok());
        Self::new(header.with_access(if writeable { Flags::READ_WRITE } else { 0 }))
    }

    /// Turns this into another view of the same memory. It is an error if elements would overlap.
    #[inline]
    pub fn transform(self, transform: &Transform<'_>) -> Result<Self> {
        let header = transform.apply(&self.header, self.header.access())?;
        if transform.may_repeat_elements() {
            check_distinct(&header.layout, &header.dtype)?;
        }
        Ok(Self::new(header))
    }

    /// Changes how the memory is seen. If elements may then overlap, the view becomes read-only. On
    /// an error it stays as it was.
    #[inline(always)]
    pub fn transform_in_place(&mut self, transform: &Transform<'_>) -> Result<()> {
        transform.apply_in_place(&mut self.header)
    }

    /// Splits into the parts before and from `index` along `axis`.
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        let at = Some(isize::try_from(index).unwrap_or(isize::MAX));
        let part = |slice| {
            Transform::SliceAxis(axis, slice)
                .apply(&self.header, self.header.access())
                .map(Self::new)
        };
        Ok((part(Slice::new(None, at, 1))?, part(Slice::new(at, None, 1))?))
    }

    /// Gives up the right to write.
    #[inline]
    pub fn into_view(self) -> OperandView<'a> {
        OperandView::new(self.header.with_access(0))
    }
}
