//! How an element sits in memory.
//!
//! Every fact that memory safety rests on is here, and each constructor derives its facts from a
//! Rust type or checks them. That is why [`Descriptor`](crate::Descriptor) and
//! [`Element`](crate::Element) are safe traits: an implementation that lies gets wrong answers or
//! errors, and nothing worse.

mod resources;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;

use bytemuck::Pod;

use crate::positions::{Signed, Unsigned};
use crate::{DType, Field, Result, ensure, err};

const MAX_AXES: usize = 64;
/// An element of no size that stands for more values than this is not walked value by value.
const MOST_EMPTY_VALUES: usize = 1000;

/// The size, alignment and ownership of one element.
///
/// A [`Descriptor`](crate::Descriptor) builds one. Code that manages raw elements of any dtype gets
/// it from [`DType::storage`], and takes each element through [`init`](Self::init),
/// [`assign`](Self::assign) and [`drop_elements`](Self::drop_elements).
///
/// ```
/// use std::mem::MaybeUninit;
/// use strida_dtype::DType;
///
/// let (dtype, mut slot) = (DType::of::<f64>(), MaybeUninit::<f64>::uninit());
/// let (storage, element) = (dtype.storage(), slot.as_mut_ptr().cast());
/// // SAFETY: the slot has the dtype's size and alignment, and the source is such an element.
/// unsafe {
///     storage.init(element);
///     storage.assign(std::ptr::from_ref(&2.5_f64).cast(), element);
///     assert_eq!(slot.assume_init(), 2.5);
///     storage.drop_elements(element, 1);
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Storage {
    size: usize,
    align: usize,
    swap_unit: usize,
    depth: usize,
    /// How many values and brackets the element's text has, roughly.
    values: usize,
    /// Set unless the element is plain: the alignment that its resources must always have.
    resource_align: Option<usize>,
    /// Whether work on the element must stay on the caller's thread.
    tied_to_thread: bool,
    rust_type: Option<TypeId>,
    hooks: Option<Hooks>,
    parts: Parts,
}

/// The type that stands for `T` in memory.
#[inline(always)]
fn stored_type<T: 'static>() -> TypeId {
    match TypeId::of::<T>() {
        id if id == TypeId::of::<usize>() => TypeId::of::<Unsigned>(),
        id if id == TypeId::of::<isize>() => TypeId::of::<Signed>(),
        id => id,
    }
}

#[derive(Clone, Debug)]
enum Parts {
    None,
    Fields(Arc<[Field]>),
    SubArray(DType, Arc<[usize]>),
}

/// The life cycle of an element that owns resources. All pointers are aligned for its Rust type.
#[derive(Clone, Copy, Debug)]
struct Hooks {
    init: unsafe fn(*mut u8, &mut usize, usize),
    assign: unsafe fn(*const u8, *mut u8),
    drop: unsafe fn(*mut u8, usize),
    tied_to_thread: bool,
}

impl Storage {
    /// The largest item size, in bytes.
    pub const MAX_SIZE: usize = i32::MAX as usize;
    /// The deepest that records and sub-arrays may nest.
    pub const MAX_DEPTH: usize = 32;

    fn untyped(size: Option<usize>, align: usize) -> Result<Self> {
        let size = size.filter(|&size| size <= Self::MAX_SIZE).ok_or_else(|| {
            err!(TooLarge, "an element may take at most {} bytes", Self::MAX_SIZE)
        })?;
        ensure!(
            align.is_power_of_two() && align <= 4096 && size.is_multiple_of(align),
            Value,
            "alignment {align} must be a power of two, at most 4096, that divides the item size {size}"
        );
        Ok(Self {
            size,
            align,
            swap_unit: 1,
            depth: 0,
            values: 1,
            resource_align: None,
            tied_to_thread: false,
            rust_type: None,
            hooks: None,
            parts: Parts::None,
        })
    }

    /// `count` plain units of `unit` bytes each, as in a string. Each unit has a byte order.
    pub fn units(count: usize, unit: usize) -> Result<Self> {
        Ok(Self { swap_unit: unit, ..Self::untyped(count.checked_mul(unit), unit)? })
    }

    /// A record of `size` bytes. Its fields must lie inside it.
    ///
    /// Plain fields may overlap each other, and lie at any offset. A field that owns resources
    /// must overlap nothing, and be aligned for its Rust type; the record then is too.
    pub fn record(fields: Vec<Field>, size: usize, align: usize) -> Result<Self> {
        for Field { name, dtype, offset, .. } in &fields {
            ensure!(
                offset.checked_add(dtype.itemsize()).is_some_and(|end| end <= size),
                Value,
                "field '{name}' ({dtype} at offset {offset}) does not fit a record of {size} bytes"
            );
        }
        let depth = Self::depth_above(fields.iter().map(Field::dtype))?;
        let resource_align = resources::resource_align_of(&fields)?;
        let whole = Self::untyped(Some(size), align.max(resource_align.unwrap_or(0)))?;
        let values = fields.iter().map(|f| f.dtype.storage().values).fold(1, usize::saturating_add);
        let tied_to_thread = fields.iter().any(|field| field.dtype.storage().tied_to_thread);
        let parts = Parts::Fields(fields.into());
        Ok(Self { depth, values, resource_align, tied_to_thread, parts, ..whole })
    }

    /// This record, for a view whose padding may hold resources: its bytes are then private too.
    pub(crate) fn sealed(self, sealed: bool) -> Self {
        Self {
            resource_align: self.resource_align.or((sealed && self.size > 0).then_some(1)),
            ..self
        }
    }

    /// A C-ordered block of `base` elements. Together with any blocks inside it, it may have
    /// 64 axes and [`MAX_SIZE`](Self::MAX_SIZE) elements, so that it can always become an array.
    pub fn sub_array(base: DType, shape: &[usize]) -> Result<Self> {
        let inside = core::iter::successors(base.sub_array(), |(base, _)| base.sub_array());
        let axes: Vec<usize> =
            shape.iter().chain(inside.clone().flat_map(|(_, shape)| shape)).copied().collect();
        let count = axes.iter().try_fold(1_usize, |count, &len| count.checked_mul(len.max(1)));
        let unit = inside.last().map_or(&base, |(base, _)| base).itemsize();
        let bytes = count.and_then(|count| count.checked_mul(unit));
        ensure!(
            axes.len() <= MAX_AXES
                && count.is_some_and(|count| count <= Self::MAX_SIZE)
                && bytes.is_some_and(|bytes| isize::try_from(bytes).is_ok()),
            TooLarge,
            "a sub-array may have at most {MAX_AXES} axes and {} elements, not the shape {axes:?}",
            Self::MAX_SIZE
        );
        let size = shape.iter().try_fold(base.itemsize(), |size, &len| size.checked_mul(len));
        let depth = Self::depth_above([&base])?;
        let block = Self::untyped(size, base.alignment())?;
        let Self { values, resource_align, tied_to_thread, .. } = *base.storage();
        // With no elements there is nothing to own, however many empty rows there are.
        let resource_align = resource_align.filter(|_| !shape.contains(&0));
        let values = shape.iter().fold(values, |values, &len| values.saturating_mul(len.max(1)));
        Ok(Self {
            depth,
            values,
            resource_align,
            tied_to_thread,
            parts: Parts::SubArray(base, shape.into()),
            ..block
        })
    }

    fn depth_above<'a>(parts: impl IntoIterator<Item = &'a DType>) -> Result<usize> {
        let depth = 1 + parts.into_iter().map(|part| part.storage().depth).max().unwrap_or(0);
        ensure!(
            depth <= Self::MAX_DEPTH,
            TooLarge,
            "dtypes may nest at most {} deep",
            Self::MAX_DEPTH
        );
        Ok(depth)
    }

    /// Marks this storage as that of `T`, which gives typed access to arrays of it.
    pub fn held_as<T: Pod>(mut self) -> Result<Self> {
        ensure!(
            self.is_plain() && self.size == size_of::<T>(),
            DType,
            "{} takes {} bytes, which does not match a plain element of {}",
            core::any::type_name::<T>(),
            size_of::<T>(),
            self.size
        );
        self.align = self.align.max(align_of::<T>());
        self.rust_type = Some(stored_type::<T>());
        Ok(self)
    }

    /// Raises the alignment that arrays, loops and aligned records give an element.
    ///
    /// A packed record aligns a field that owns resources only as its Rust type demands. So a
    /// `#[repr(packed)]` type can lie at any offset there, and be aligned everywhere else.
    pub fn aligned_to(self, align: usize) -> Result<Self> {
        Self::untyped(Some(self.size), align)?;
        Ok(Self { align: self.align.max(align), ..self })
    }

    /// The alignment that an element has even in a packed record.
    pub(crate) fn least_align(&self) -> usize {
        self.resource_align.unwrap_or(1)
    }

    /// Whether the element takes no bytes, and yet has too many parts to visit them all.
    pub(crate) fn has_too_many_empty_parts(&self) -> bool {
        self.size == 0 && self.values > MOST_EMPTY_VALUES
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub(crate) fn align(&self) -> usize {
        self.align
    }

    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.resource_align.is_none()
    }

    /// Whether work on these elements may be shared among threads: they are plain, or
    /// [say so](StorageOf::on_any_thread).
    #[inline]
    pub fn allows_threads(&self) -> bool {
        !self.tied_to_thread
    }

    /// Whether this is a record or a sub-array.
    #[inline]
    pub(crate) fn has_parts(&self) -> bool {
        !matches!(self.parts, Parts::None)
    }

    /// Whether this storage was made from the Rust type `T`. Unlike [`DType::holds`], it ignores
    /// the byte order.
    #[inline]
    pub fn is_type<T: 'static>(&self) -> bool {
        self.rust_type == Some(stored_type::<T>())
    }

    /// Whether an element of one may be copied over an element of the other.
    pub(crate) fn is_interchangeable(&self, other: &Self) -> bool {
        (self.size, self.swap_unit, self.is_plain())
            == (other.size, other.swap_unit, other.is_plain())
            && (self.is_plain() || self.owns_the_same_as(other))
            && self.block().is_some() == other.block().is_some()
    }

    pub(crate) fn fields(&self) -> Option<&[Field]> {
        match &self.parts {
            Parts::Fields(fields) => Some(fields),
            _ => None,
        }
    }

    pub(crate) fn block(&self) -> Option<(&DType, &[usize])> {
        match &self.parts {
            Parts::SubArray(base, shape) => Some((base, shape)),
            _ => None,
        }
    }

    /// The size of the pieces whose bytes a change of byte order reverses; 1 if there are none.
    pub fn swap_unit(&self) -> usize {
        self.swap_unit
    }
}

/// The [`Storage`] of the Rust type `T`.
///
/// Only a type with no padding and no invalid values can be plain bytes,
///
/// ```compile_fail,E0599
/// #[derive(Clone, Copy)]
/// struct Padded(u8, u32);
/// strida_dtype::StorageOf::<Padded>::plain();
/// ```
///
/// and only one that may go to other threads can be an element at all.
///
/// ```compile_fail,E0599
/// strida_dtype::StorageOf::<std::rc::Rc<u8>>::owning();
/// ```
#[derive(Debug)]
pub struct StorageOf<T> {
    swap_unit: usize,
    hooks: Option<Hooks>,
    rust_type: PhantomData<fn(T) -> T>,
}

impl<T: Pod + Send + Sync> StorageOf<T> {
    /// Plain bytes with no byte order.
    pub const fn plain() -> Self {
        Self { swap_unit: 1, hooks: None, rust_type: PhantomData }
    }

    /// Plain bytes made of numbers of type `N`, which may be stored in either byte order.
    pub const fn numbers<N: Pod>() -> Self {
        const { assert!(size_of::<N>() > 0 && size_of::<T>().is_multiple_of(size_of::<N>())) };
        Self { swap_unit: size_of::<N>(), hooks: None, rust_type: PhantomData }
    }
}

impl<T> StorageOf<T> {
    /// Whether values are plain bytes, and own no resources.
    pub const fn is_plain(&self) -> bool {
        self.hooks.is_none()
    }
}

impl StorageOf<bool> {
    /// One plain byte, where anything but zero means true.
    pub const fn boolean() -> Self {
        Self { swap_unit: 1, hooks: None, rust_type: PhantomData }
    }
}

impl<T: Clone + Default + Send + Sync + 'static> StorageOf<T> {
    /// A value that is cloned and dropped, and whose bytes are never exposed.
    ///
    /// New arrays are filled with `T::default()`, so make that cheap. Work on the elements stays on
    /// the caller's thread, unless you add [`on_any_thread`](Self::on_any_thread).
    pub const fn owning() -> Self {
        let hooks = Hooks {
            init: |first, made, count| {
                while *made < count {
                    // SAFETY: the contract of `Storage::init_elements`.
                    unsafe { first.cast::<T>().add(*made).write(T::default()) };
                    *made += 1;
                }
            },
            // SAFETY: the contract of `Storage::assign`. The clone is done before `to` is touched.
            assign: |from, to| drop(unsafe { to.cast::<T>().replace((*from.cast::<T>()).clone()) }),
            // SAFETY: the contract of `Storage::drop_elements`.
            drop: |first, count| unsafe {
                core::ptr::slice_from_raw_parts_mut(first.cast::<T>(), count).drop_in_place();
            },
            tied_to_thread: true,
        };
        Self { swap_unit: 1, hooks: Some(hooks), rust_type: PhantomData }
    }

    /// Lets large operations on the elements use several threads. Leave this out only if cloning,
    /// dropping or computing with one may wait for a lock that the caller holds.
    #[must_use]
    pub const fn on_any_thread(mut self) -> Self {
        if let Some(hooks) = &mut self.hooks {
            hooks.tied_to_thread = false;
        }
        self
    }
}

impl<T: 'static> From<StorageOf<T>> for Storage {
    fn from(typed: StorageOf<T>) -> Self {
        Self {
            size: size_of::<T>(),
            align: align_of::<T>(),
            swap_unit: typed.swap_unit,
            depth: 0,
            values: 1,
            resource_align: typed.hooks.map(|_| align_of::<T>()),
            tied_to_thread: typed.hooks.is_some_and(|hooks| hooks.tied_to_thread),
            rust_type: Some(stored_type::<T>()),
            hooks: typed.hooks,
            parts: Parts::None,
        }
    }
}
