//! The ufunc object.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;

use strida_dtype::{Class, Number, Result, advance_epoch, ensure};
use strida_kernel::{
    Backend, Loop, Promoter, Registered, find_all, register_loop, register_promoter,
};
use strida_layout::Shape;
use strida_memory::Operand;
use strida_platform::RwLock;

use crate::Spec;
use crate::dispatch::Cache;
use crate::spec::Core;

/// A function that applies element by element, with broadcasting, promotion and casting.
pub struct Ufunc {
    pub(crate) spec: Spec,
    pub(crate) cache: Cache,
    own_loops: RwLock<Vec<KernelRef<Loop>>>,
    own_promoters: RwLock<Vec<KernelRef<Promoter>>>,
}

/// A kernel from the shared table, or one that lives only as long as its ufunc.
pub(crate) enum KernelRef<K: 'static> {
    Table(&'static Registered<K>),
    Own(Arc<Registered<K>>),
}

impl<K> Clone for KernelRef<K> {
    fn clone(&self) -> Self {
        match self {
            Self::Table(kernel) => Self::Table(kernel),
            Self::Own(kernel) => Self::Own(kernel.clone()),
        }
    }
}

impl<K> Deref for KernelRef<K> {
    type Target = Registered<K>;

    #[inline]
    fn deref(&self) -> &Registered<K> {
        match self {
            Self::Table(kernel) => kernel,
            Self::Own(kernel) => kernel,
        }
    }
}

impl Ufunc {
    /// A ufunc as `spec` describes it.
    pub const fn new(spec: Spec) -> Self {
        Self {
            spec,
            cache: Cache::new(),
            own_loops: RwLock::new(Vec::new()),
            own_promoters: RwLock::new(Vec::new()),
        }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The number of inputs.
    #[inline]
    pub fn nin(&self) -> usize {
        self.spec.nin
    }

    /// The number of outputs.
    #[inline]
    pub fn nout(&self) -> usize {
        self.spec.nout
    }

    /// The value that reductions start from, if there is one.
    pub fn identity(&self) -> Option<Number> {
        self.spec.identity
    }

    /// The classes of each loop, inputs first, with the backend that would run it.
    pub fn loops(&self) -> Vec<(Vec<Class>, Backend)> {
        self.all_loops()
            .iter()
            .map(|kernel| (kernel.classes().to_vec(), kernel.backend()))
            .collect()
    }

    /// Adds a loop for classes that have none yet. It takes effect at once.
    ///
    /// To replace a loop, register it under a backend of higher priority, with `strida_kernel`.
    pub fn add_loop(&self, kernel: Loop) -> Result<()> {
        // The lock is held for a table's ufunc too, so that two threads cannot both find no twin.
        self.own_loops.write(|own| -> Result<()> {
            self.check_against(own, &kernel)?;
            match self.spec.op {
                Some(op) => register_loop(Backend::USER, op, kernel)?,
                None => own.push(KernelRef::Own(Arc::new(Registered::new(Backend::USER, kernel)))),
            }
            Ok(())
        })?;
        self.invalidate();
        Ok(())
    }

    /// Fails if [`add_loop`](Self::add_loop) would, so that several loops can be added all or none.
    pub fn check_new_loop(&self, kernel: &Loop) -> Result<()> {
        self.own_loops.read(|own| self.check_against(own, kernel))
    }

    /// Fails unless `output` can take the result of `method`, which has `shape`.
    pub(crate) fn check_output(
        &self,
        method: &str,
        output: &Operand,
        shape: &[usize],
    ) -> Result<()> {
        output.check_writeable()?;
        ensure!(
            output.shape() == shape,
            Shape,
            "{}: the output has shape {}, but {method} gives {}",
            self.name(),
            Shape::from(output.shape()),
            Shape::from(shape)
        );
        Ok(())
    }

    fn check_against(&self, own: &[KernelRef<Loop>], kernel: &Loop) -> Result<()> {
        let (name, nin, nout) = (self.name(), self.nin(), self.nout());
        ensure!(
            self.fits(kernel),
            Value,
            "{name} has {nin} inputs and {nout} outputs, unlike the loop {kernel}"
        );
        ensure!(
            self.has_core_of(kernel),
            Value,
            "{name} and the loop {kernel} differ in their core signatures"
        );
        let twin = self.with_table(own).iter().any(|other| other.classes() == kernel.classes());
        ensure!(!twin, Duplicate, "{name} has a loop {kernel} already");
        Ok(())
    }

    /// Adds a promoter, which is asked before earlier ones. It takes effect at once.
    pub fn add_promoter(&self, promoter: Promoter) {
        match self.spec.op {
            Some(op) => register_promoter(op, promoter),
            None => {
                let own = KernelRef::Own(Arc::new(Registered::new(Backend::USER, promoter)));
                self.own_promoters.write(|promoters| promoters.push(own));
            }
        }
        self.invalidate();
    }

    /// Making a new ufunc should not cost every other one its cache.
    fn invalidate(&self) {
        if self.cache.is_in_use() {
            advance_epoch();
        }
    }

    fn fits(&self, kernel: &Loop) -> bool {
        let counts = (kernel.inputs().len(), kernel.outputs().len());
        counts == (self.nin(), self.nout())
            && counts.1 > 0
            && !kernel.classes().iter().any(|class| class.is_weak())
    }

    fn has_core_of(&self, kernel: &Loop) -> bool {
        match (self.core_signature(), kernel.core_signature()) {
            (Some(own), Some(other)) => own.is_equivalent(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    fn with_table<K: strida_kernel::KernelKind>(&self, own: &[KernelRef<K>]) -> Vec<KernelRef<K>> {
        self.spec.op.map_or_else(
            || own.to_vec(),
            |op| find_all(op).into_iter().map(KernelRef::Table).collect(),
        )
    }

    pub(crate) fn all_loops(&self) -> Vec<KernelRef<Loop>> {
        let mut loops = self.own_loops.read(|own| self.with_table(own));
        loops.retain(|kernel| self.fits(kernel) && self.has_core_of(kernel));
        if let Core::Product(form, derive) = self.spec.core {
            let mut derived = derive(form);
            derived.retain(|kernel| loops.iter().all(|own| own.classes() != kernel.classes()));
            loops.append(&mut derived);
        }
        loops
    }

    pub(crate) fn all_promoters(&self) -> Vec<KernelRef<Promoter>> {
        self.own_promoters.read(|own| self.with_table(own))
    }
}

/// The name.
impl fmt::Display for Ufunc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Ufunc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<ufunc '{}'>", self.name())
    }
}
