//! Operands that own their memory.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::mem::MaybeUninit;

use bytemuck::Pod;
use strida_dtype::{DType, Element, Result, ensure};
use strida_layout::{Layout, Order, Shape, checked_size};

use crate::allocation::Allocation;
use crate::buffer::Buffer;
use crate::header::{Flags, Header, check_distinct, dtype_of};
use crate::low_rank::{self, Axes};
use crate::operand::deref_to_operand;
use crate::view::check_plain;
use crate::{Operand, Transform};

const OWNER: u8 = Flags::READ_WRITE | Flags::OWNS_DATA;

/// As a parameter, `room` is known to overlap nothing that `element` reads.
#[inline]
fn fill<T>(room: &mut [MaybeUninit<T>], element: impl Fn(usize) -> T) {
    for (position, place) in room.iter_mut().enumerate() {
        place.write(element(position));
    }
}

/// An operand that keeps its memory alive.
pub struct OwnedOperand {
    pub(crate) header: Header,
    pub(crate) buffer: Buffer,
}

deref_to_operand!(OwnedOperand, DerefMut);

impl OwnedOperand {
    /// Elements of all zero bytes or, if they own resources, of the default value.
    ///
    /// A sub-array dtype adds its axes to the shape, as in NumPy.
    pub fn zeroed(shape: &[usize], dtype: DType, order: Order) -> Result<Self> {
        let mut axes = Axes::default();
        if order == Order::C
            && dtype.is_plain()
            && !dtype.has_parts()
            && let Some(size) = axes.pack(shape, dtype.itemsize())
            && let Ok((buffer, ptr)) = Buffer::allocate(&dtype, size, true)
            && let Some((layout, size, flags)) = axes.describe(ptr, &dtype, OWNER)
        {
            return Ok(Self { header: Header { ptr, layout, dtype, size, flags }, buffer });
        }
        let layout = Layout::contiguous(shape, dtype.itemsize(), order)?;
        Self::zeroed_with(layout, dtype)
    }

    /// As [`zeroed`](Self::zeroed), with a layout that has no gaps and no negative strides.
    pub fn zeroed_with(layout: Layout, dtype: DType) -> Result<Self> {
        let bytes = layout.size().saturating_mul(dtype.itemsize());
        let dense = layout.extent(dtype.itemsize()) == (0..bytes as isize)
            && !layout.may_self_overlap(dtype.itemsize());
        ensure!(dense, Value, "a new array of {dtype} cannot have {layout}, which is not dense");
        let whole = Self::allocate(layout, dtype, true)?;
        match whole.dtype().sub_array() {
            Some(_) => {
                let dtype = whole.dtype().clone();
                whole.transform(&Transform::Part(&dtype, 0))
            }
            None => Ok(whole),
        }
    }

    /// A result that is about to be written in full, so that clearing it would be wasted.
    ///
    /// Elements that own resources hold their default value, and records are zeroed. Others are
    /// uninitialised. The operand may be dropped at any point, written or not.
    ///
    /// ```
    /// use strida_dtype::DType;
    /// use strida_layout::{Layout, Order};
    /// use strida_memory::OwnedOperand;
    ///
    /// let layout = Layout::contiguous(&[3], 4, Order::C)?;
    /// // SAFETY: the layout is dense, and all three elements are written before any is read.
    /// let squares = unsafe {
    ///     let mut result = OwnedOperand::uninit(layout, DType::of::<u32>())?;
    ///     let first = result.as_mut_ptr()?.cast::<u32>();
    ///     (0..3).for_each(|i| first.add(i).write((i * i) as u32));
    ///     result
    /// };
    /// assert_eq!(squares.as_slice::<u32>()?, [0, 1, 4]);
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    ///
    /// # Safety
    /// `layout` is dense for `dtype`, with no negative strides, as those from `Layout::contiguous`,
    /// `permuted` and `like` are. No element is read or lent as a slice before it is written
    /// (invariant 2).
    #[inline]
    pub unsafe fn uninit(layout: Layout, dtype: DType) -> Result<Self> {
        Self::allocate(layout, dtype, false)
    }

    /// A new operand in C or Fortran order, whose elements `fill` writes. It gets their address.
    ///
    /// This is faster than [`uninit`](Self::uninit) on a few elements. The operand is put together
    /// only afterwards, in the caller's place, since moving it would take as long as the arithmetic.
    ///
    /// # Safety
    /// `fill` writes every element, or fails (invariant 2).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn filled(
        shape: &[usize],
        dtype: &DType,
        order: Order,
        fill: impl FnOnce(*mut u8) -> Result<()>,
    ) -> Result<Self> {
        let count = match *shape {
            [] => 1,
            [len] => len,
            [rows, columns] => rows.saturating_mul(columns),
            _ => checked_size(shape)?,
        };
        let (buffer, first) = Buffer::allocate(dtype, count, false)?;
        fill(first)?;
        match low_rank::dense_matrix(shape, dtype.itemsize(), order, OWNER) {
            Some((layout, flags)) => Ok(Self {
                header: Header { ptr: first, layout, dtype: dtype.clone(), size: count, flags },
                buffer,
            }),
            None => Self::dense(buffer, first, (shape, order), dtype),
        }
    }

    /// As [`filled`](Self::filled), with the shape of `model`, in C order.
    ///
    /// # Safety
    /// As for `filled`, and `model` is C-contiguous.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn filled_like(
        model: &Operand,
        dtype: &DType,
        fill: impl FnOnce(*mut u8) -> Result<()>,
    ) -> Result<Self> {
        let (buffer, first) = Buffer::allocate(dtype, model.size(), false)?;
        fill(first)?;
        // The strides of axes of length 0 and 1 are arbitrary, so those layouts are made anew.
        if model.itemsize() == dtype.itemsize() && model.shape().iter().all(|&len| len > 1) {
            return Ok(Self {
                header: model.header().relocated(first, dtype.clone(), OWNER),
                buffer,
            });
        }
        Self::dense(buffer, first, (model.shape(), Order::C), dtype)
    }

    /// An operand with the dtype and the layout of `model`, whose element at each position is
    /// `element(position)`. It is faster than [`filled_like`](Self::filled_like), since the size of an
    /// element is a constant, and axes of length 0 and 1 keep whatever strides they have.
    ///
    /// # Safety
    /// `model` is C-contiguous, and its dtype is plain, holds `T` and is aligned as `T` is.
    #[inline(always)]
    pub unsafe fn from_fn_like<T>(model: &Operand, element: impl Fn(usize) -> T) -> Result<Self> {
        let len = model.size();
        let allocation = Allocation::new(len * size_of::<T>(), align_of::<T>(), false)?;
        let first = allocation.as_ptr();
        // SAFETY: the allocation has room for these, and nothing else reaches it.
        let room = unsafe { core::slice::from_raw_parts_mut(first.cast::<MaybeUninit<T>>(), len) };
        fill(room, element);
        let header = model.header().relocated(first, model.dtype().clone(), OWNER);
        Ok(Self { header, buffer: Buffer::Own(allocation) })
    }

    /// The operand over a `buffer` that has been filled with the elements of `shape`.
    #[inline(never)]
    fn dense(
        buffer: Buffer,
        first: *mut u8,
        (shape, order): (&[usize], Order),
        dtype: &DType,
    ) -> Result<Self> {
        let mut axes = Axes::default();
        if order != Order::F
            && axes.pack(shape, dtype.itemsize()).is_some()
            && let Some((layout, size, flags)) = axes.describe(first, dtype, OWNER)
        {
            return Ok(Self {
                header: Header { ptr: first, layout, dtype: dtype.clone(), size, flags },
                buffer,
            });
        }
        let layout = Layout::contiguous(shape, dtype.itemsize(), order)?;
        Ok(Self { header: Header::new(first, layout, dtype.clone(), OWNER), buffer })
    }

    #[inline]
    fn allocate(layout: Layout, dtype: DType, zeroed: bool) -> Result<Self> {
        let (buffer, first) = Buffer::allocate(&dtype, layout.size(), zeroed).map_err(|error| {
            error.context(format_args!("shape {} of {dtype}", Shape::from(layout.shape())))
        })?;
        Ok(Self { header: Header::new(first, layout, dtype, OWNER), buffer })
    }

    /// Takes over `data`, without a copy, as an array of `shape` in C or Fortran order.
    pub fn from_vec<T: Element>(mut data: Vec<T>, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::contiguous(shape, size_of::<T>(), order)?;
        let (len, size) = (data.len(), layout.size());
        ensure!(
            len == size,
            Shape,
            "shape {} has {size} elements, but {len} were given",
            Shape::from(shape)
        );
        let header = Header::new(data.as_mut_ptr().cast(), layout, dtype_of::<T>()?, OWNER);
        Ok(Self { header, buffer: Buffer::Boxed(Box::new(data)) })
    }

    /// Takes over `words`, without a copy, as the bytes of elements of a plain `dtype`.
    ///
    /// It suits a reader that grows a buffer as data arrives. The type of the words only sets the
    /// alignment, and spare bytes at the end are ignored.
    ///
    /// ```
    /// use strida_dtype::DType;
    /// use strida_layout::{Layout, Order};
    /// use strida_memory::OwnedOperand;
    ///
    /// let layout = Layout::contiguous(&[3], 2, Order::C)?;
    /// let three = OwnedOperand::from_words(vec![u64::MAX], layout, DType::of::<i16>())?;
    /// assert_eq!(three.as_slice::<i16>()?, [-1; 3]);
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn from_words<W: Pod + Send + Sync>(
        mut words: Vec<W>,
        layout: Layout,
        dtype: DType,
    ) -> Result<Self> {
        check_plain(&dtype)?;
        let bytes = (words.as_mut_ptr().cast(), size_of_val(&*words));
        let header = Header::within(bytes, 0, layout, dtype, OWNER)?;
        Ok(Self { header, buffer: Buffer::Boxed(Box::new(words)) })
    }

    /// Gives back the `Vec` that [`from_vec`](Self::from_vec) took, if the operand still is all of
    /// it in C order. Otherwise it gives back the operand.
    #[allow(clippy::result_large_err)]
    pub fn try_into_vec<T: Element>(self) -> Result<Vec<T>, Self> {
        let (Ok(elements), Buffer::Boxed(owner)) = (self.as_slice::<T>(), &self.buffer) else {
            return Err(self);
        };
        let whole =
            |data: &Vec<T>| (data.as_ptr(), data.len()) == (elements.as_ptr(), elements.len());
        match (owner.downcast_ref().is_some_and(whole), self.buffer) {
            (true, Buffer::Boxed(owner)) => Ok(*owner.downcast().expect("the type was checked")),
            (_, buffer) => Err(Self { header: self.header, buffer }),
        }
    }

    /// Adopts memory that `owner` keeps alive: a mapped file, or another library's array.
    ///
    /// If the elements may overlap each other, it is read-only whatever `writeable` says.
    ///
    /// # Safety
    /// While `owner` lives, wherever it is moved, invariants 1 to 3 and 6 hold for the elements
    /// that `layout` reaches from `first`; if `writeable`, so do 4 and 5.
    pub unsafe fn from_foreign(
        owner: impl Any + Send + Sync,
        first: *mut u8,
        layout: Layout,
        dtype: DType,
        writeable: bool,
    ) -> Self {
        let access = if writeable && check_distinct(&layout, &dtype).is_ok() {
            Flags::READ_WRITE
        } else {
            0
        };
        Self {
            header: Header::new(first, layout, dtype, access),
            buffer: Buffer::Boxed(Box::new(owner)),
        }
    }

    /// Changes how the memory is seen. If elements may then overlap, it becomes read-only for good.
    pub fn transform(mut self, transform: &Transform<'_>) -> Result<Self> {
        self.transform_in_place(transform)?;
        Ok(self)
    }

    /// As [`transform`](Self::transform), but on an error the operand stays as it was.
    pub fn transform_in_place(&mut self, transform: &Transform<'_>) -> Result<()> {
        transform.apply_in_place(&mut self.header)
    }

    /// Whether the memory's pages are most likely mapped already.
    #[inline]
    pub fn is_recycled(&self) -> bool {
        matches!(&self.buffer, Buffer::Own(allocation) if allocation.is_recycled())
    }
}
