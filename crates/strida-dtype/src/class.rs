//! Classes: the part of a dtype that dispatch looks at.

use alloc::boxed::Box;
use core::any::TypeId;
use core::fmt;
use core::hash::{Hash, Hasher};

use strida_platform::{HashMap, Lazy, OnceCell, RwLock};

use crate::{DType, Descriptor, Kind, Result};

/// A family of dtypes that differ only in their parameters and byte order.
///
/// Loops, casts and promotions are registered on classes. Three more classes stand for
/// [weak numbers](crate::Number), which have a kind but no dtype.
#[derive(Clone, Copy)]
pub struct Class(&'static Info);

struct Info {
    name: &'static str,
    kind: Kind,
    weak: bool,
    common: fn(&DType, &DType) -> Result<DType>,
    make_singleton: fn(Class) -> Option<DType>,
    singleton: OnceCell<Option<DType>>,
}

const fn weak(name: &'static str, kind: Kind) -> Info {
    let common = |a: &DType, _: &DType| Ok(a.clone());
    Info { name, kind, weak: true, common, make_singleton: |_| None, singleton: OnceCell::new() }
}

static WEAK_INT: Info = weak("weak integer", Kind::Int);
static WEAK_FLOAT: Info = weak("weak float", Kind::Float);
static WEAK_COMPLEX: Info = weak("weak complex", Kind::Complex);
static CLASSES: Lazy<RwLock<HashMap<TypeId, Class>>> = Lazy::new(RwLock::default);

impl Class {
    /// The class of a bare integer.
    pub const WEAK_INT: Self = Self(&WEAK_INT);
    /// The class of a bare float.
    pub const WEAK_FLOAT: Self = Self(&WEAK_FLOAT);
    /// The class of a bare complex number.
    pub const WEAK_COMPLEX: Self = Self(&WEAK_COMPLEX);

    /// The class that `D` describes. For an [`Element`](crate::Element), use
    /// `DType::of::<T>().class()`.
    pub fn of<D: Descriptor>() -> Self {
        Self::intern(TypeId::of::<D>(), || Info {
            name: D::class_name(),
            kind: D::kind(),
            weak: false,
            common: D::common,
            make_singleton: |class| Some(DType::immortal(class, Box::new(D::singleton()?))),
            singleton: OnceCell::new(),
        })
    }

    fn intern(id: TypeId, describe: fn() -> Info) -> Self {
        if let Some(class) = CLASSES.read(|classes| classes.get(&id).copied()) {
            return class;
        }
        // Users' code runs outside the lock, since it may ask for other classes.
        let info = describe();
        CLASSES
            .write(|classes| *classes.entry(id).or_insert_with(|| Self(Box::leak(Box::new(info)))))
    }

    /// The name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The kind.
    #[inline]
    pub fn kind(self) -> Kind {
        self.0.kind
    }

    /// Whether this stands for a bare number.
    #[inline]
    pub fn is_weak(self) -> bool {
        self.0.weak
    }

    /// The only native dtype of this class, or `None` if it has parameters or is weak.
    #[inline]
    pub fn dtype(self) -> Option<&'static DType> {
        self.0.singleton.get_or_init(|| (self.0.make_singleton)(self)).as_ref()
    }

    /// For a weak class, the one that it takes when nothing else decides; otherwise itself.
    #[must_use]
    pub fn strong(self) -> Self {
        match (self.0.weak, self.0.kind) {
            (false, _) => self,
            (true, Kind::Int) => DType::of::<i64>().class(),
            (true, Kind::Float) => DType::of::<f64>().class(),
            (true, _) => DType::of::<crate::c128>().class(),
        }
    }

    /// The dtype of this class that holds values of both `a` and `b`.
    pub fn common(self, a: &DType, b: &DType) -> Result<DType> {
        self.dtype().map_or_else(|| (self.0.common)(a, b), |only| Ok(only.clone()))
    }

    /// A number that no other class has.
    #[doc(hidden)]
    #[inline]
    pub fn address(self) -> usize {
        core::ptr::from_ref(self.0).addr()
    }
}

impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.0, other.0)
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.address());
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
