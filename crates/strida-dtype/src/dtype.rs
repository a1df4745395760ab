//! The dtype value itself.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use core::any::Any;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ptr::NonNull;

use crate::{ByteOrder, Class, Descriptor, Element, Field, Item, Kind, Result, Storage, ensure};

/// The type of an array's elements, as a run-time value. It is one pointer wide and cheap to clone.
///
/// ```
/// use strida_dtype::DType;
///
/// let big: DType = ">f4".parse()?;
/// assert_eq!((big.name(), big.itemsize()), ("float32".into(), 4));
/// assert_eq!(big.with_byte_order(strida_dtype::ByteOrder::NATIVE), DType::of::<f32>());
/// # Ok::<(), strida_dtype::Error>(())
/// ```
// The pointer comes from `Arc::into_raw`. A singleton's count is never touched, so that threads
// which all make float64 arrays do not fight over one cache line.
pub struct DType(NonNull<Shared>);

struct Shared {
    class: Class,
    immortal: bool,
    swapped: bool,
    native: bool,
    storage: Storage,
    descriptor: Arc<dyn Descriptor>,
    metadata: Option<Arc<dyn Any + Send + Sync>>,
}

// SAFETY: this is an `Arc<Shared>`, and every field of `Shared` is `Send + Sync`.
unsafe impl Send for DType {}
// SAFETY: as for `Send`.
unsafe impl Sync for DType {}
impl core::panic::UnwindSafe for DType {}
impl core::panic::RefUnwindSafe for DType {}

impl DType {
    /// The dtype of the Rust type `T`.
    #[inline]
    pub fn of<T: Element>() -> Self {
        T::dtype()
    }

    /// The dtype that `descriptor` describes, in native byte order.
    pub fn new<D: Descriptor>(descriptor: D) -> Self {
        let class = Class::of::<D>();
        match class.dtype() {
            Some(only) => only.clone(),
            None => Self::build(class, descriptor.storage(), Arc::new(descriptor), false, false),
        }
    }

    pub(crate) fn immortal(class: Class, descriptor: Box<dyn Descriptor>) -> Self {
        Self::build(class, descriptor.storage(), descriptor.into(), false, true)
    }

    fn build(
        class: Class,
        storage: Storage,
        descriptor: Arc<dyn Descriptor>,
        swapped: bool,
        immortal: bool,
    ) -> Self {
        let native = !swapped
            && storage.fields().unwrap_or_default().iter().all(|field| field.dtype().is_native())
            && storage.block().is_none_or(|(base, _)| base.is_native());
        Self::share(Shared {
            class,
            immortal,
            swapped,
            native,
            storage,
            descriptor,
            metadata: None,
        })
    }

    fn share(shared: Shared) -> Self {
        Self(NonNull::new(Arc::into_raw(Arc::new(shared)).cast_mut()).expect("an Arc is not null"))
    }

    /// An equal dtype that carries a note of your own. Views, copies and fields keep it; results
    /// of computation may not, and files do not.
    ///
    /// ```
    /// use strida_dtype::DType;
    ///
    /// let colour = DType::of::<u8>().with_metadata(["red", "green"]);
    /// assert_eq!(colour, DType::of::<u8>());
    /// assert_eq!(colour.metadata(), Some(&["red", "green"]));
    /// ```
    #[must_use]
    pub fn with_metadata(&self, metadata: impl Any + Send + Sync) -> Self {
        self.annotated(Arc::new(metadata))
    }

    /// What [`with_metadata`](Self::with_metadata) was given, if that is a `T`.
    pub fn metadata<T: Any>(&self) -> Option<&T> {
        self.shared().metadata.as_ref()?.downcast_ref()
    }

    pub(crate) fn with_metadata_of(self, source: &Self) -> Self {
        match &source.shared().metadata {
            Some(metadata) if !self.is(source) => self.annotated(metadata.clone()),
            _ => self,
        }
    }

    fn annotated(&self, metadata: Arc<dyn Any + Send + Sync>) -> Self {
        let own = self.shared();
        let (storage, descriptor) = (own.storage.clone(), own.descriptor.clone());
        Self::share(Shared {
            immortal: false,
            storage,
            descriptor,
            metadata: Some(metadata),
            ..*own
        })
    }

    #[inline]
    fn shared(&self) -> &Shared {
        // SAFETY: `self` holds a count, or the value is immortal.
        unsafe { self.0.as_ref() }
    }

    /// The class.
    #[inline]
    pub fn class(&self) -> Class {
        self.shared().class
    }

    /// The kind.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.class().kind()
    }

    /// The parameters, if this dtype is of the class `D`.
    pub fn descriptor<D: Descriptor>(&self) -> Option<&D> {
        (self.behaviour() as &dyn Any).downcast_ref()
    }

    pub(crate) fn behaviour(&self) -> &dyn Descriptor {
        &*self.shared().descriptor
    }

    /// How an element sits in memory, and how code that manages raw elements makes, copies and
    /// drops one.
    #[inline]
    pub fn storage(&self) -> &Storage {
        &self.shared().storage
    }

    /// The name, such as `float64`. It does not show the byte order.
    pub fn name(&self) -> String {
        self.behaviour().name()
    }

    /// The size of one element in bytes.
    #[inline]
    pub fn itemsize(&self) -> usize {
        self.storage().size()
    }

    /// The alignment that loops need, in bytes.
    #[inline]
    pub fn alignment(&self) -> usize {
        self.storage().align()
    }

    /// Whether an element is just bytes, as opposed to owning resources.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.storage().is_plain()
    }

    /// Whether a missing value [acts as NaN does](Descriptor::missing_acts_as_nan).
    pub fn missing_acts_as_nan(&self) -> bool {
        self.behaviour().missing_acts_as_nan()
    }

    /// The fields, if this is a record.
    pub fn fields(&self) -> Option<&[Field]> {
        self.storage().fields()
    }

    /// The element dtype and the shape, if this is a sub-array.
    pub fn sub_array(&self) -> Option<(&DType, &[usize])> {
        self.storage().block()
    }

    /// The byte order, or `None` where there is none to speak of: single bytes, or records.
    pub fn byte_order(&self) -> Option<ByteOrder> {
        let order = if self.is_swapped() { ByteOrder::NATIVE.swapped() } else { ByteOrder::NATIVE };
        (self.storage().swap_unit() > 1).then_some(order)
    }

    /// Whether the element itself is in the other byte order. A record never is, whatever its
    /// fields are: see [`is_native`](Self::is_native).
    #[inline]
    pub fn is_swapped(&self) -> bool {
        self.shared().swapped
    }

    /// Whether this dtype and all its fields are in this machine's byte order.
    #[inline]
    pub fn is_native(&self) -> bool {
        self.shared().native
    }

    /// The same dtype in this machine's byte order.
    #[must_use]
    #[inline]
    pub fn native(&self) -> Self {
        if self.is_native() { self.clone() } else { self.with_byte_order(ByteOrder::NATIVE) }
    }

    /// The same dtype in the given byte order.
    #[must_use]
    pub fn with_byte_order(&self, order: ByteOrder) -> Self {
        self.map_byte_order(&|_| order)
    }

    /// The same dtype with every byte order in it reversed.
    #[must_use]
    pub fn swapped(&self) -> Self {
        self.map_byte_order(&ByteOrder::swapped)
    }

    /// The same dtype with `change` applied to every byte order in it.
    #[must_use]
    pub fn map_byte_order(&self, change: &dyn Fn(ByteOrder) -> ByteOrder) -> Self {
        let Some(order) = self.byte_order() else {
            // The descriptor is safe code, so it is not trusted to keep the class and the size.
            let alike = |changed: &Self| {
                changed.class() == self.class()
                    && changed.storage().is_interchangeable(self.storage())
            };
            let changed = self.behaviour().map_byte_order(change).filter(alike);
            return changed.unwrap_or_else(|| self.clone()).with_metadata_of(self);
        };
        let swapped = change(order) != ByteOrder::NATIVE;
        let Shared { class, storage, descriptor, .. } = self.shared();
        match class.dtype() {
            _ if swapped == self.is_swapped() => self.clone(),
            Some(only) if !swapped => only.clone(),
            _ => Self::build(*class, storage.clone(), descriptor.clone(), swapped, false),
        }
        .with_metadata_of(self)
    }

    /// The dtype that a cast from `source` to this one gives: itself, with open parameters filled.
    #[must_use]
    pub fn complete_for(&self, source: &DType) -> Self {
        self.behaviour().complete_for(source).unwrap_or_else(|| self.clone())
    }

    /// As [`complete_for`](Self::complete_for), looking at the source's `items` if need be: the
    /// unit of a datetime depends on the text that it is read from.
    pub fn complete_for_values<'a>(
        &self,
        source: &DType,
        items: impl IntoIterator<Item = Item<'a>>,
    ) -> Result<Self> {
        // NumPy's `astype` keeps the byte order here, though its `can_cast` assumes the native one.
        if self.string_len() == Some(0) && self.class() == source.class() {
            return Ok(source.clone());
        }
        let mut needs =
            items.into_iter().map_while(|item| self.behaviour().complete_for_value(item));
        let Some(first) = needs.next() else { return Ok(self.complete_for(source)) };
        needs.try_fold(first?, |all, next| self.class().common(&all, &next?))
    }

    /// Whether [`complete_for_values`](Self::complete_for_values) needs the items of `source`. If
    /// not, the dtype of a cast is known before the elements are.
    pub fn depends_on_values_of(&self, source: &DType) -> Result<bool> {
        let sample = crate::Scalar::zeroed(source.clone())?;
        Ok(self.behaviour().complete_for_value(sample.as_item()).is_some())
    }

    /// Whether an element, once aligned, is a value of the Rust type `T`.
    ///
    /// That holds for `DType::of::<T>()`, and for any native dtype stored as a `T`.
    #[inline]
    pub fn holds<T: Element>(&self) -> bool {
        self.is_native() && self.is_stored_as::<T>()
    }

    #[inline]
    pub(crate) fn is_stored_as<T: Element>(&self) -> bool {
        self.storage().is_type::<T>() || self.equals_plain_dtype_of::<T>()
    }

    /// A record read from a file does not know the Rust struct that matches it.
    #[cold]
    fn equals_plain_dtype_of<T: Element>(&self) -> bool {
        let own = T::dtype();
        own.storage().is_type::<T>()
            && own.is_plain()
            && self.is_plain()
            && own.itemsize() == self.itemsize()
            && own == *self
    }

    /// Fails unless this dtype [holds](Self::holds) `T`.
    #[inline]
    pub fn check_holds<T: Element>(&self) -> Result<()> {
        ensure!(
            self.holds::<T>(),
            DType,
            "the dtype is {self}, not {}; cast with astype first",
            T::dtype()
        );
        Ok(())
    }

    /// Whether the two are clones of one value, like `Arc::ptr_eq`. It takes one comparison and
    /// implies that they are equal, but equal dtypes need not pass it.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// Whether this is the one dtype of a class that has no parameters. The class then tells all about
    /// it, and can stand for it in the key of a cache.
    ///
    /// ```
    /// # use strida_dtype::DType;
    /// assert!(DType::of::<f64>().is_singleton());
    /// assert!(!"S8".parse::<DType>()?.is_singleton());
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    #[inline]
    pub fn is_singleton(&self) -> bool {
        self.class().dtype().is_some_and(|only| only.is(self))
    }

    /// Whether the two have the same class and parameters, so that a copy or a byte swap converts
    /// one to the other. The byte orders of a record's fields count as parameters.
    ///
    /// ```
    /// use strida_dtype::DType;
    ///
    /// let float = DType::of::<f32>();
    /// assert!(float != float.swapped() && float.eq_ignore_byte_order(&float.swapped()));
    /// ```
    pub fn eq_ignore_byte_order(&self, other: &Self) -> bool {
        // A descriptor's `eq` is safe code and may lie, so the storage is compared as well.
        self.class() == other.class()
            && self.storage().is_interchangeable(other.storage())
            && self.behaviour().same_as(other.behaviour())
    }
}

impl Clone for DType {
    #[inline]
    fn clone(&self) -> Self {
        if !self.shared().immortal {
            // SAFETY: the pointer came from `Arc::into_raw`, and `self` holds a count.
            unsafe { Arc::increment_strong_count(self.0.as_ptr()) };
        }
        Self(self.0)
    }
}

impl Drop for DType {
    #[inline]
    fn drop(&mut self) {
        if !self.shared().immortal {
            // SAFETY: the pointer came from `Arc::into_raw`, and this gives up the count of `self`.
            unsafe { Arc::decrement_strong_count(self.0.as_ptr()) };
        }
    }
}

impl PartialEq for DType {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is(other)
            || (self.class() == other.class()
                && self.is_swapped() == other.is_swapped()
                && self.eq_ignore_byte_order(other))
    }
}

impl Eq for DType {}

impl Hash for DType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.class(), self.is_swapped()).hash(state);
        self.behaviour().hash_into(state);
    }
}

impl fmt::Debug for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dtype({self})")
    }
}

impl From<&DType> for DType {
    fn from(dtype: &DType) -> Self {
        dtype.clone()
    }
}
