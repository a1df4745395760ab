//! The open registry of names, promotions and casting rules.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;
use core::sync::atomic::{AtomicUsize, Ordering};

use strida_platform::{FxHashMap, Lazy, RwLock};

use crate::{CastKey, Casting, Class, DType, Result, builtin, ensure};

pub(crate) type CastRule = &'static (dyn Fn(&DType, &DType) -> Option<Casting> + Send + Sync);
type Parser = fn(&str) -> Option<Result<DType>>;

/// What is known about dtypes beyond their own descriptors. Get it from [`registry`].
///
/// Registration only appends, a duplicate is an `Err`, and it is safe while other threads compute.
pub struct Registry {
    pub(crate) names: Table<String, DType>,
    pub(crate) promotions: Table<(Class, Option<Class>), Class>,
    pub(crate) casts: Table<CastKey, CastRule>,
    parsers: RwLock<Vec<Parser>>,
}

/// The registry of this process.
///
/// ```
/// # use strida_dtype::{DType, registry};
/// registry().add_name("sample", DType::of::<i16>())?;
/// assert_eq!("sample".parse::<DType>()?, DType::of::<i16>());
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn registry() -> &'static Registry {
    static REGISTRY: Lazy<Registry> = Lazy::new(|| {
        let registry = Registry {
            names: Table::new(),
            promotions: Table::new(),
            casts: Table::new(),
            parsers: RwLock::default(),
        };
        builtin::register(&registry).expect("the built-in dtypes are registered first, and once");
        registry
    });
    &REGISTRY
}

impl Registry {
    /// Makes `name.parse::<DType>()` give `dtype`.
    pub fn add_name(&self, name: &str, dtype: DType) -> Result<()> {
        self.names.insert(name.to_owned(), dtype, format_args!("the dtype name '{name}'"))
    }

    /// Adds a reader of dtype names with parameters. It is given the text without any byte-order
    /// mark, and returns `None` if that is not one of its own.
    pub fn add_parser(&self, parser: fn(&str) -> Option<Result<DType>>) {
        self.parsers.write(|parsers| parsers.push(parser));
    }

    /// Declares that `a` and `b`, in either order, promote to `result`. `None` stands for any class
    /// that has no more specific promotion with `a`.
    ///
    /// Two classes without parameters need no entry if one casts safely to the other.
    pub fn add_promotion(
        &self,
        a: Class,
        b: impl Into<Option<Class>>,
        result: Class,
    ) -> Result<()> {
        let b = b.into();
        let name = b.map_or("any dtype", Class::name);
        self.promotions.insert(
            promotion_key(a, b),
            result,
            format_args!("a promotion of {a} with {name}"),
        )
    }

    /// Declares how safe a cast is, as a function of the two dtypes in native byte order. `None`
    /// means that this rule does not allow the cast at all.
    ///
    /// This registers no loop. `strida_kernel::register_cast` does both in one call.
    pub fn add_cast_rule(
        &self,
        key: CastKey,
        safety: impl Fn(&DType, &DType) -> Option<Casting> + Send + Sync + 'static,
    ) -> Result<()> {
        self.casts.insert(key, Box::leak(Box::new(safety)), format_args!("a cast {key}"))
    }

    /// Whether [`add_name`](Self::add_name) would find a duplicate.
    pub fn has_name(&self, name: &str) -> bool {
        self.names.get(name).is_some()
    }

    /// Whether [`add_promotion`](Self::add_promotion) would find a duplicate.
    pub fn has_promotion(&self, a: Class, b: Class) -> bool {
        self.promotions.get(&promotion_key(a, Some(b))).is_some()
    }

    /// Whether [`add_cast_rule`](Self::add_cast_rule) would find a duplicate.
    pub fn has_cast_rule(&self, key: CastKey) -> bool {
        self.casts.get(&key).is_some()
    }

    pub(crate) fn parse_with_parameters(&self, text: &str) -> Option<Result<DType>> {
        // Parsers run outside the lock, since one may read other dtypes.
        let parsers = self.parsers.read(Vec::clone);
        parsers.iter().find_map(|parser| parser(text))
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry").finish_non_exhaustive()
    }
}

/// The key of a promotion, which is the same for both orders of the classes.
pub(crate) fn promotion_key(a: Class, b: Option<Class>) -> (Class, Option<Class>) {
    match b {
        Some(b) if b.address() < a.address() => (b, Some(a)),
        _ => (a, b),
    }
}

/// An append-only map.
pub(crate) struct Table<K, V>(RwLock<FxHashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Table<K, V> {
    fn new() -> Self {
        Self(RwLock::default())
    }

    fn insert(&self, key: K, value: V, what: fmt::Arguments<'_>) -> Result<()> {
        let is_new =
            self.0.write(|map| !map.contains_key(&key) && map.insert(key, value).is_none());
        ensure!(is_new, Duplicate, "{what} is registered already");
        advance_epoch();
        Ok(())
    }

    pub(crate) fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: core::borrow::Borrow<Q>,
    {
        self.0.read(|map| map.get(key).cloned())
    }
}

static EPOCH: AtomicUsize = AtomicUsize::new(1);

/// A number that grows with each registration of a name, a rule, a promoter or a kernel.
///
/// To cache the result of a look-up, read this number first and store it with the result. The
/// result is valid while the number stays the same.
///
/// ```
/// use strida_dtype::{DType, epoch, registry};
///
/// let before = epoch();
/// registry().add_name("pixel", DType::of::<u8>())?;
/// assert!(epoch() > before);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[inline]
pub fn epoch() -> u64 {
    EPOCH.load(Ordering::Acquire) as u64
}

/// Invalidates every cache. Call it after the registration can be seen.
pub fn advance_epoch() {
    EPOCH.fetch_add(1, Ordering::AcqRel);
}
