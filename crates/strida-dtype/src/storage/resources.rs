//! The life cycle of elements, and which views of those that own resources are sound.
//!
//! A record or a sub-array with an owning part has no hooks of its own: it goes part by part, and
//! never touches its padding, which in a view of some fields holds the others. *Aligned* here means
//! for the Rust types of the owning parts, which [`Storage::record`] sees to.

use alloc::vec::Vec;
use core::mem::forget;

use super::{Parts, Storage};
use crate::{Field, Result, ensure};

/// The alignment that the resources in a record need, if it has any and they are soundly placed.
pub(super) fn resource_align_of(fields: &[Field]) -> Result<Option<usize>> {
    let Some(resource_align) =
        fields.iter().filter_map(|field| field.dtype.storage().resource_align).max()
    else {
        return Ok(None);
    };
    let mut by_offset: Vec<_> = fields.iter().collect();
    by_offset.sort_by_key(|field| field.offset);
    let end = |field: &Field| field.offset + field.dtype.itemsize();
    let mut furthest: Option<&Field> = None;
    for field @ Field { name, dtype, offset, .. } in by_offset {
        let align = dtype.storage().least_align();
        ensure!(
            offset.is_multiple_of(align),
            Value,
            "field '{name}' owns resources, so it needs an offset divisible by {align}, not {offset}"
        );
        if let Some(before) = furthest.filter(|before| end(before).min(end(field)) > *offset) {
            ensure!(
                before.dtype.is_plain() && dtype.is_plain(),
                DType,
                "fields '{}' and '{name}' overlap, which fields that own resources cannot",
                before.name
            );
        }
        furthest = furthest.filter(|before| end(before) >= end(field)).or(Some(field));
    }
    Ok(Some(resource_align))
}

/// Drops the parts `next..end` of adjacent elements, numbered through all of them. As a guard, it
/// finishes that work after a panic.
struct Dropping<'a> {
    whole: &'a Storage,
    first: *mut u8,
    next: usize,
    end: usize,
}

impl Dropping<'_> {
    fn run(&mut self) {
        let count = self.whole.part_count();
        while self.next < self.end {
            let (part, offset) = self.whole.part(self.next % count);
            let offset = self.next / count * self.whole.size + offset;
            self.next += 1;
            // SAFETY: whoever made the guard gave these parts up, and each is reached once.
            unsafe { part.drop_elements(self.first.add(offset), 1) };
        }
    }
}

impl Drop for Dropping<'_> {
    fn drop(&mut self) {
        self.run();
    }
}

impl Storage {
    fn part_count(&self) -> usize {
        match &self.parts {
            Parts::None => 0,
            Parts::Fields(fields) => fields.len(),
            Parts::SubArray(_, shape) => shape.iter().product(),
        }
    }

    /// The storage and the offset of one of the [`part_count`](Self::part_count) parts.
    fn part(&self, index: usize) -> (&Self, usize) {
        match &self.parts {
            Parts::None => (self, 0),
            Parts::Fields(fields) => (fields[index].dtype.storage(), fields[index].offset),
            Parts::SubArray(base, _) => (base.storage(), index * base.itemsize()),
        }
    }

    /// Whether the two have resources of the same types in the same places.
    pub(super) fn owns_the_same_as(&self, other: &Self) -> bool {
        let alike = |a: &Self, b: &Self| core::ptr::eq(a, b) || a.is_interchangeable(b);
        match (&self.parts, &other.parts) {
            (Parts::None, Parts::None) => self.rust_type == other.rust_type,
            (Parts::Fields(ours), Parts::Fields(theirs)) => {
                ours.len() == theirs.len()
                    && ours.iter().zip(&**theirs).all(|(a, b)| {
                        a.offset == b.offset && alike(a.dtype.storage(), b.dtype.storage())
                    })
            }
            (Parts::SubArray(a, ours), Parts::SubArray(b, theirs)) => {
                ours == theirs && alike(a.storage(), b.storage())
            }
            _ => false,
        }
    }

    /// Whether the bytes of an element from `offset` on may be viewed as an element of `view`.
    /// Each resource must be viewed as its own type, and plain data only where this has a plain part.
    pub fn can_view_as(&self, view: &crate::DType, offset: usize) -> bool {
        let Some(end) = offset.checked_add(view.itemsize()).filter(|&end| end <= self.size) else {
            return false;
        };
        if self.is_plain() {
            return view.is_plain();
        }
        if self.is_interchangeable(view.storage()) {
            return true;
        }
        match (&self.parts, view.fields().filter(|_| !view.is_plain())) {
            (_, Some(seen)) => {
                seen.iter().all(|field| self.can_view_as(&field.dtype, offset + field.offset))
            }
            (Parts::Fields(fields), _) => fields.iter().any(|field| {
                field.offset <= offset
                    && field.dtype.storage().can_view_as(view, offset - field.offset)
            }),
            (Parts::SubArray(base, _), _) if self.part_count() > 0 => {
                let size = base.itemsize();
                base.storage().can_view_as(view, offset.checked_rem(size).unwrap_or(0))
                    || view.sub_array().is_some_and(|(seen, _)| {
                        // The view's elements line up with ours, so checking the first is enough.
                        let on_ours = seen.itemsize() == size && end.checked_rem(size) == Some(0);
                        on_ours && base.storage().can_view_as(seen, 0)
                    })
            }
            _ => false,
        }
    }

    /// Writes the default element: zero bytes, except where it owns resources.
    ///
    /// # Safety
    /// `to` is writable for one element, and aligned if the element owns resources.
    pub unsafe fn init(&self, to: *mut u8) {
        // SAFETY: the caller's promise. Owning parts overlap nothing, so each is made once, and
        // the guard holds just those that were.
        unsafe {
            if let Some(hooks) = self.hooks {
                return (hooks.init)(to, &mut 0, 1);
            }
            to.write_bytes(0, self.size);
            let mut made = Dropping { whole: self, first: to, next: 0, end: 0 };
            while !self.is_plain() && made.end < self.part_count() {
                let (part, offset) = self.part(made.end);
                part.init(to.add(offset));
                made.end += 1;
            }
            forget(made);
        }
    }

    /// Writes the default to the adjacent elements `*made..count`. It advances `made` as it goes, so
    /// that after a panic the caller knows which to drop.
    ///
    /// # Safety
    /// As for [`init`](Self::init), for each of them.
    pub unsafe fn init_elements(&self, first: *mut u8, made: &mut usize, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(hooks) = self.hooks {
                return (hooks.init)(first, made, count);
            }
            while *made < count {
                self.init(first.add(*made * self.size));
                *made += 1;
            }
        }
    }

    /// Replaces the element at `to` with a copy of the one at `from`.
    ///
    /// # Safety
    /// `from` holds an element and `to` is writable. If elements own resources, both are aligned
    /// and `to` holds an element too.
    #[inline]
    pub unsafe fn assign(&self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks {
                Some(hooks) => (hooks.assign)(from, to),
                None if self.is_plain() => from.copy_to(to, self.size),
                None => self.assign_parts(from, to),
            }
        }
    }

    /// As [`assign`](Self::assign), but it leaves the padding of any record alone.
    ///
    /// # Safety
    /// As for `assign`.
    pub unsafe fn assign_parts(&self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's promise, and each part lies inside both elements.
        unsafe {
            if !self.has_parts() {
                return self.assign(from, to);
            }
            let count = if self.has_too_many_empty_parts() { 0 } else { self.part_count() };
            for (part, offset) in (0..count).map(|index| self.part(index)) {
                part.assign_parts(from.add(offset), to.add(offset));
            }
        }
    }

    /// Drops `count` adjacent elements.
    ///
    /// # Safety
    /// The caller owns them, and does not use them again.
    #[inline]
    pub unsafe fn drop_elements(&self, first: *mut u8, count: usize) {
        match self.hooks {
            // SAFETY: the caller's promise.
            Some(hooks) => unsafe { (hooks.drop)(first, count) },
            None if self.is_plain() => {}
            None => {
                let end = count.saturating_mul(self.part_count());
                Dropping { whole: self, first, next: 0, end }.run();
            }
        }
    }
}
