//! The elementwise loop, which is all that a dtype needs to get every ufunc method.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::fmt;

use smallvec::SmallVec;
use strida_dtype::{Class, DType, Item, Result, ensure, err};

use crate::{
    Backend, Block, Context, CoreFn, CoreSignature, DenseKernel, FpFlags, Fusable, KernelKind, Key,
    Op, register,
};

/// The function of a [`Loop`].
///
/// The caller promises that
/// - every element of the block is in bounds, aligned, and of the context's dtype, in native order;
/// - inputs are initialised, and so are outputs that own resources; plain outputs may not be;
/// - within a row, an output's elements are distinct, and it either is exactly one of the inputs
///   or overlaps none.
///
/// The loop promises to
/// - accept any strides, zero and negative ones too;
/// - read an element's inputs before it writes that element's outputs;
/// - finish a row before it reads the next, which may use what it wrote: that is how `accumulate`
///   and sequential reductions run;
/// - write every byte of every plain output, but for padding, unless it fails; and replace outputs
///   that own resources, dropping the old value;
/// - read a bool as a byte, where anything but zero is true, and write 0 or 1.
pub type LoopFn = unsafe fn(&Context<'_>, &Block<'_>) -> Result<()>;

/// What a [`Loop`] of one or two inputs and one output does to one element.
///
/// It gets the addresses of the inputs, of which a lone one is given twice, and that of the output.
/// It [raises](crate::fp::raise) nothing, and returns `false` where the loop would raise or fail.
pub type ElementFn = unsafe fn(*const u8, *const u8, *mut u8) -> bool;

/// Whatever a loop works out once per call.
pub type State = Box<dyn Any + Send + Sync>;

/// Makes a loop's [`State`] from the dtypes and from the inputs that are known to be constant.
pub type Prepare = fn(&[DType], &[Option<Item<'_>>]) -> Result<State>;

type Resolver = Box<dyn Fn(&[DType], &[Option<DType>]) -> Result<Vec<DType>> + Send + Sync>;

/// An elementwise kernel for one tuple of classes.
pub struct Loop {
    pub(crate) function: LoopFn,
    pub(crate) data: Option<(TypeId, State)>,
    pub(crate) prepare: Option<Prepare>,
    /// Set for the loop of a generalised ufunc, whose elementwise function only fails.
    pub(crate) core: Option<(CoreSignature, CoreFn)>,
    resolver: Option<Resolver>,
    classes: SmallVec<[Class; 3]>,
    nin: usize,
    flags: FpFlags,
    cost: f32,
    element: Option<ElementFn>,
    reorderable: bool,
    twins: SmallVec<[Backend; 2]>,
    dense: Option<DenseKernel>,
    fusable: Option<Fusable>,
    takes_columns: bool,
    /// Made from a closure: it checks its dtypes as it runs, so no use of it can be unsound.
    checked: bool,
}

impl KernelKind for Loop {
    const NAME: &'static str = "elementwise";
}

impl Loop {
    /// A loop from a raw function.
    ///
    /// # Safety
    /// `function` keeps the loop's side of [`LoopFn`] for all dtypes of these classes that the
    /// finished loop can resolve or, if it is registered as a cast, that the cast's rule allows.
    /// This CPU can run it. Safe code can give a loop another resolver or other data, so do not
    /// hand one that relies on its own to code that you do not trust.
    pub unsafe fn from_raw(inputs: &[Class], outputs: &[Class], function: LoopFn) -> Self {
        Self {
            function,
            data: None,
            prepare: None,
            core: None,
            resolver: None,
            classes: inputs.iter().chain(outputs).copied().collect(),
            nin: inputs.len(),
            flags: FpFlags::HARDWARE,
            cost: 0.2,
            element: None,
            reorderable: false,
            twins: SmallVec::new(),
            dense: None,
            fusable: None,
            takes_columns: false,
            checked: false,
        }
    }

    /// # Safety
    /// `function` is sound for any dtypes and any data, given the caller's side of [`LoopFn`].
    pub(crate) unsafe fn checked(
        inputs: &[Class],
        outputs: &[Class],
        function: LoopFn,
        closure: State,
    ) -> Self {
        // SAFETY: the caller promises more than `from_raw` needs.
        let raw = unsafe { Self::from_raw(inputs, outputs, function) };
        Self { data: Some(((*closure).type_id(), closure)), checked: true, cost: 1.0, ..raw }
    }

    /// Makes a loop from a closure serve other classes, whose dtypes are stored as the closure's
    /// types: a `Fn(f64, f64) -> f64` can add floats that carry a unit.
    pub fn for_classes(mut self, classes: &[Class]) -> Result<Self> {
        ensure!(self.checked, Value, "only a loop made from a closure can change its classes");
        let (given, wanted) = (classes.len(), self.classes.len());
        ensure!(
            given == wanted,
            Value,
            "the loop has {wanted} operands, but {given} classes were given"
        );
        self.classes = classes.into();
        Ok(self)
    }

    /// Attaches a value that the function gets from [`Context::data`].
    #[must_use]
    pub fn with_data<T: Any + Send + Sync>(mut self, data: T) -> Self {
        self.data = Some((TypeId::of::<T>(), Box::new(data)));
        self
    }

    /// Has `prepare` run once per call; the function gets its result from [`Context::state`].
    #[must_use]
    pub fn with_prepare(mut self, prepare: Prepare) -> Self {
        self.prepare = Some(prepare);
        self
    }

    /// Sets how the loop picks its dtypes, for classes with parameters.
    ///
    /// `resolver` gets the dtypes of the inputs as given, in native byte order and perhaps of other
    /// classes, and of any outputs that were given. It returns the dtype of every operand, inputs
    /// first; the engine casts to and from those.
    #[must_use]
    pub fn with_resolver(
        mut self,
        resolver: impl Fn(&[DType], &[Option<DType>]) -> Result<Vec<DType>> + Send + Sync + 'static,
    ) -> Self {
        self.resolver = Some(Box::new(resolver));
        self
    }

    /// Sets which of the hardware's flags count. By default all do; a comparison, say, sets a false
    /// "invalid" for NaN. Flags from [`fp::raise`](crate::fp::raise) always count.
    #[must_use]
    pub fn with_flags(mut self, counted: FpFlags) -> Self {
        self.flags = counted & FpFlags::HARDWARE;
        self
    }

    /// Sets the rough time per element, in nanoseconds, from which the executor decides on threads
    /// and on packing short rows. A vector add is about 0.2, and a vector `exp` about 1.
    #[must_use]
    pub fn with_cost(mut self, nanoseconds: f32) -> Self {
        self.cost = nanoseconds;
        self
    }

    /// Declares that reductions may regroup and swap operands, and so may use a tree. On
    /// integers and bools, every order must give the same result.
    #[must_use]
    pub fn reorderable(mut self) -> Self {
        self.reorderable = true;
        self
    }

    /// Declares that this loop gives the very bits of `backend`'s, so that the methods may go on
    /// using that backend's kernels where this one's has none. Call it once for each such backend,
    /// best first.
    #[must_use]
    pub fn twin_of(mut self, backend: Backend) -> Self {
        self.twins.push(backend);
        self
    }

    /// Offers this loop's [`ElementFn`], which makes arithmetic on scalars faster.
    ///
    /// # Safety
    /// `element` is sound for all dtypes of the loop's classes, and this CPU can run it.
    #[must_use]
    pub unsafe fn with_element(mut self, element: Option<ElementFn>) -> Self {
        self.element = element;
        self
    }

    /// What was given to [`with_element`](Self::with_element).
    #[inline]
    pub fn element(&self) -> Option<ElementFn> {
        self.element
    }

    /// Offers this loop's [`DenseKernel`] to callers that can keep its contract.
    ///
    /// # Safety
    /// `dense` is sound for all dtypes of the loop's classes, and this CPU can run it.
    #[must_use]
    pub unsafe fn with_dense(mut self, dense: Option<DenseKernel>) -> Self {
        self.dense = dense;
        self
    }

    /// What was given to [`with_dense`](Self::with_dense).
    #[inline]
    pub fn dense(&self) -> Option<DenseKernel> {
        self.dense
    }

    /// Says whether the loop starts a row so cheaply that an input with one element in each row is
    /// better read in place than spread over a buffer.
    #[must_use]
    pub fn taking_columns(mut self, takes_columns: bool) -> Self {
        self.takes_columns = takes_columns;
        self
    }

    /// What was given to [`taking_columns`](Self::taking_columns).
    #[inline]
    pub fn takes_columns(&self) -> bool {
        self.takes_columns
    }

    /// Lets an [`Interpreter`](crate::Interpreter) do this loop's work in fused expressions.
    ///
    /// # Safety
    /// The operands of the opcode have the sizes of the loop's, for all dtypes of its classes.
    #[must_use]
    pub unsafe fn with_fusable(mut self, fusable: Option<Fusable>) -> Self {
        self.fusable = fusable;
        self
    }

    /// What was given to [`with_fusable`](Self::with_fusable).
    #[inline]
    pub fn fusable(&self) -> Option<Fusable> {
        self.fusable
    }

    /// The last backend that was given to [`twin_of`](Self::twin_of).
    #[inline]
    pub fn twin(&self) -> Option<Backend> {
        self.twins.last().copied()
    }

    /// All the backends that were given to [`twin_of`](Self::twin_of).
    #[inline]
    pub fn twins(&self) -> &[Backend] {
        &self.twins
    }

    /// What was given to [`with_data`](Self::with_data), if it is a `T`.
    #[inline]
    pub fn data<T: Any>(&self) -> Option<&T> {
        let (id, data) = self.data.as_ref()?;
        // SAFETY: `id` is the type of the data. Asking the data itself would cost a virtual call.
        (*id == TypeId::of::<T>()).then(|| unsafe { &*core::ptr::from_ref(&**data).cast::<T>() })
    }

    /// The classes of the operands, inputs first.
    #[inline]
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The classes of the inputs.
    #[inline]
    pub fn inputs(&self) -> &[Class] {
        &self.classes[..self.nin]
    }

    /// The classes of the outputs.
    #[inline]
    pub fn outputs(&self) -> &[Class] {
        &self.classes[self.nin..]
    }

    /// The hardware flags that count.
    #[inline]
    pub fn flags(&self) -> FpFlags {
        self.flags
    }

    /// The rough time per element, in nanoseconds.
    #[inline]
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether reductions may use a tree.
    #[inline]
    pub fn is_reorderable(&self) -> bool {
        self.reorderable
    }

    /// The raw function, for a loop that hands part of its block to this one and counts the
    /// hardware's flags for both.
    #[inline]
    pub fn function(&self) -> LoopFn {
        self.function
    }

    /// Whether the loop has a [`Prepare`] step, and so wants to be told of constant inputs.
    #[inline]
    pub fn prepares(&self) -> bool {
        self.prepare.is_some()
    }

    /// The loop's dtypes, if they are the same for every call.
    pub fn fixed_dtypes(&self) -> Option<Vec<DType>> {
        let fixed = |dtype: &&DType| self.resolver.is_none() && suits_a_loop(dtype);
        self.classes.iter().map(|class| class.dtype().filter(fixed).cloned()).collect()
    }

    /// The dtypes that the loop runs on, for the given inputs and outputs.
    ///
    /// With no resolver, all operands of one class with parameters get the common dtype of the
    /// inputs of that class.
    pub fn resolve(&self, inputs: &[DType], outputs: &[Option<DType>]) -> Result<Vec<DType>> {
        let mut dtypes = match &self.resolver {
            Some(resolver) => resolver(inputs, outputs)?,
            None => self.common_dtypes(inputs, outputs)?,
        };
        ensure!(
            dtypes.iter().map(DType::class).eq(self.classes.iter().copied()),
            DType,
            "the loop {self} resolved its dtypes to {dtypes:?}, which are not of its classes"
        );
        dtypes
            .iter_mut()
            .filter(|dtype| !dtype.is_native())
            .for_each(|dtype| *dtype = dtype.native());
        ensure!(
            dtypes.iter().all(suits_a_loop),
            DType,
            "the loop {self} resolved its dtypes to {dtypes:?}, but each must have a native byte \
             order, and none may be a sub-array"
        );
        Ok(dtypes)
    }

    /// Each class is asked once. A raw loop may rely on getting one dtype for all its operands of a
    /// class, and a descriptor need not give the same answer twice.
    fn common_dtypes(&self, inputs: &[DType], outputs: &[Option<DType>]) -> Result<Vec<DType>> {
        let mut dtypes: Vec<DType> = Vec::with_capacity(self.classes.len());
        for &class in &self.classes {
            let known = dtypes.iter().find(|dtype| dtype.class() == class).cloned();
            dtypes.push(known.map_or_else(|| self.common(class, inputs, outputs), Ok)?);
        }
        Ok(dtypes)
    }

    fn common(&self, class: Class, inputs: &[DType], outputs: &[Option<DType>]) -> Result<DType> {
        if let Some(only) = class.dtype() {
            return Ok(only.clone());
        }
        let first =
            inputs.iter().chain(outputs.iter().flatten()).find(|dtype| dtype.class() == class);
        let first = first
            .ok_or_else(|| err!(DType, "the loop {self} cannot tell which {class} dtype to use"))?;
        let mut peers = inputs.iter().zip(self.inputs()).filter(|(_, wanted)| **wanted == class);
        peers.try_fold(first.clone(), |common, (next, _)| class.common(&common, next))
    }
}

/// An output of a sub-array dtype would get more axes than the call has.
fn suits_a_loop(dtype: &DType) -> bool {
    dtype.is_native() && dtype.sub_array().is_none()
}

/// As `float64, float64 -> float64`.
impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |classes: &[Class]| {
            classes.iter().map(|class| class.name()).collect::<Vec<_>>().join(", ")
        };
        write!(f, "{} -> {}", list(self.inputs()), list(self.outputs()))
    }
}

impl fmt::Debug for Loop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loop({self})")
    }
}

/// Adds a loop to the operation `op`. It is an error if `backend` has one for those classes, if the
/// operation has another number of operands, or if its name looks like a [misspelt](Op) built-in one.
///
/// ```
/// # use strida_kernel::{Backend, Loop, Op, find_all, register_loop};
/// let midpoint = Op::new("midpoint");
/// register_loop(Backend::USER, midpoint, Loop::binary(f64::midpoint))?;
/// assert_eq!(find_all::<Loop>(midpoint)[0].to_string(), "float64, float64 -> float64");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn register_loop(backend: Backend, op: Op, kernel: Loop) -> Result<()> {
    op.check(&kernel)?;
    let classes = kernel.classes.clone();
    // SAFETY: a loop is sound for its own classes, by the way it was made.
    unsafe { register(backend, op, Key::Classes(&classes), kernel) }
}
