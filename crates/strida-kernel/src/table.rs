//! The table that backends fill.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::ops::Deref;

use smallvec::{SmallVec, smallvec};
use strida_dtype::{CastKey, Class, Result, advance_epoch, ensure, epoch};
use strida_platform::{FxHashMap, Lazy, RwLock, thread_cache};

use crate::{Backend, Op};

/// A kind of kernel: a type that holds function pointers of one signature.
pub trait KernelKind: Any + Send + Sync {
    /// The name of the kind, for messages.
    const NAME: &'static str;
}

/// Which operands a kernel is for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Key<'a> {
    /// Operands of these classes, inputs first.
    Classes(&'a [Class]),
    /// Plain elements of this many bytes, whatever their dtype.
    Size(usize),
    /// The pairs of classes that a cast serves.
    Cast(CastKey),
}

type Code = SmallVec<[usize; 4]>;

impl Key<'_> {
    /// Distinct keys have distinct codes, since no class lives at an address below 3.
    fn code(self) -> Code {
        match self {
            Self::Classes(classes) => classes.iter().map(|class| class.address()).collect(),
            Self::Size(size) => smallvec![0, size],
            Self::Cast(CastKey::Between(from, to)) => smallvec![from.address(), to.address()],
            Self::Cast(CastKey::From(from)) => smallvec![1, from.address()],
            Self::Cast(CastKey::To(to)) => smallvec![2, to.address()],
            Self::Cast(key) => {
                unreachable!("the crates are pinned to each other, so {key} is known")
            }
        }
    }
}

/// A kernel in the table, which it dereferences to.
#[derive(Debug)]
pub struct Registered<K> {
    backend: Backend,
    kernel: K,
}

impl<K> Registered<K> {
    /// Labels a kernel that stays outside the table, such as one that a single ufunc owns.
    pub fn new(backend: Backend, kernel: K) -> Self {
        Self { backend, kernel }
    }

    /// The backend that registered it.
    pub fn backend(&self) -> Backend {
        self.backend
    }
}

impl<K> Deref for Registered<K> {
    type Target = K;

    #[inline]
    fn deref(&self) -> &K {
        &self.kernel
    }
}

#[derive(Clone, Copy)]
struct Entry {
    backend: Backend,
    registered: &'static (dyn Any + Send + Sync),
}

/// The kernels of one kind and operation. Each slot has one key's kernels, best first.
#[derive(Default)]
struct Shelf {
    slots: Vec<SmallVec<[Entry; 2]>>,
    by_key: FxHashMap<Code, usize>,
}

#[derive(Default)]
struct Table {
    shelves: FxHashMap<(TypeId, Op), Shelf>,
    backends: Vec<Backend>,
    /// The priority of the backend that `STRIDA_BACKEND` names, once that has registered a kernel.
    ceiling: i32,
}

static TABLE: Lazy<RwLock<Table>> = Lazy::new(RwLock::default);

/// Adds a kernel of any kind. It is an error if `backend` has that one already.
///
/// ```
/// # use strida_kernel::{Backend, KernelKind, Key, Op, find, register};
/// struct Checksum(fn(&[u8]) -> u8);
/// impl KernelKind for Checksum {
///     const NAME: &'static str = "checksum";
/// }
/// let xor = Checksum(|bytes| bytes.iter().fold(0, |sum, byte| sum ^ byte));
/// // SAFETY: the kernel is safe code, and its kind asks nothing more.
/// unsafe { register(Backend::USER, Op::ONLY, Key::Size(1), xor)? };
/// assert_eq!(find::<Checksum>(Op::ONLY, Key::Size(1)).unwrap().0(&[1, 2, 4]), 7);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
///
/// # Safety
/// The kernel keeps the contract of its kind for the operands that `key` names, and this CPU can
/// run it.
pub unsafe fn register<K: KernelKind>(
    backend: Backend,
    op: Op,
    key: Key<'_>,
    kernel: K,
) -> Result<()> {
    let registered = Box::new(Registered { backend, kernel });
    ensure!(
        insert((TypeId::of::<K>(), op), Some(key), backend, registered),
        Duplicate,
        "the backend '{backend}' has the {} kernel '{op}' for {key:?} already",
        K::NAME
    );
    Ok(())
}

/// Adds a kernel that has no key, and so is never a duplicate.
pub(crate) fn append<K: KernelKind>(backend: Backend, op: Op, kernel: K) {
    insert((TypeId::of::<K>(), op), None, backend, Box::new(Registered { backend, kernel }));
}

fn insert(
    shelf: (TypeId, Op),
    key: Option<Key<'_>>,
    backend: Backend,
    kernel: Box<dyn Any + Send + Sync>,
) -> bool {
    TABLE.write(|table| {
        if key.is_some() && backend != Backend::OMITTED && !table.backends.contains(&backend) {
            table.backends.push(backend);
            if backend.is_named() {
                table.ceiling = backend.priority();
            }
        }
        let Shelf { slots, by_key } = table.shelves.entry(shelf).or_default();
        let index = key.map_or(slots.len(), |key| *by_key.entry(key.code()).or_insert(slots.len()));
        if index == slots.len() {
            slots.push(SmallVec::new());
        }
        let slot = &mut slots[index];
        let is_new = slot.iter().all(|entry| entry.backend.name() != backend.name());
        if is_new {
            let place =
                slot.partition_point(|entry| entry.backend.priority() >= backend.priority());
            slot.insert(place, Entry { backend, registered: Box::leak(kernel) });
            advance_epoch();
        }
        is_new
    })
}

fn slot(
    shelf: (TypeId, Op),
    key: Key<'_>,
    wanted: &dyn Fn(Backend, &Table) -> bool,
) -> Option<&'static (dyn Any + Send + Sync)> {
    TABLE.read(|table| {
        let shelf = table.shelves.get(&shelf)?;
        let slot = &shelf.slots[*shelf.by_key.get(&key.code())?];
        slot.iter().find(|entry| wanted(entry.backend, table)).map(|entry| entry.registered)
    })
}

/// The best kernel of kind `K` for `op` and `key`.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_kernel::{Backend, Key, Loop, Op, find, register_loop};
/// let (op, doubles) = (Op::new("midpoint"), [DType::of::<f64>().class(); 3]);
/// register_loop(Backend::new("slow", -5), op, Loop::binary(f64::midpoint))?;
/// register_loop(Backend::new("fast", 0), op, Loop::binary(f64::midpoint))?;
/// assert_eq!(find::<Loop>(op, Key::Classes(&doubles)).unwrap().backend().name(), "fast");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn find<K: KernelKind>(op: Op, key: Key<'_>) -> Option<&'static Registered<K>> {
    let best =
        || slot((TypeId::of::<K>(), op), key, &|owner, table| owner.is_within(table.ceiling));
    let name = [op.name().as_ptr().addr(), op.name().len()];
    match key {
        Key::Size(size) => remembered::<K>([name[0], name[1], size], &best),
        Key::Classes(&[class]) => remembered::<K>([name[0], !name[1], class.address()], &best),
        _ => best()?.downcast_ref(),
    }
}

type Found = Option<&'static (dyn Any + Send + Sync)>;

/// The kind of a kernel, the rest of what was asked for, and the epoch.
type Question = (TypeId, [usize; 3], u64);

const REMEMBERED: usize = 32;

thread_cache! {
    static ANSWERS: [Cell<Option<(Question, Found)>>; REMEMBERED] =
        const { [const { Cell::new(None) }; REMEMBERED] };
}

/// What `look_up` gave when this thread last asked for a `K` by these `words`. Taking the table's lock
/// and hashing costs as much as a small array's whole work.
pub(crate) fn remembered<K: KernelKind>(
    words: [usize; 3],
    look_up: &dyn Fn() -> Found,
) -> Option<&'static Registered<K>> {
    fn answer(question: Question, salt: usize, look_up: &dyn Fn() -> Found) -> Found {
        let mix =
            |hash: u64, word: &usize| (hash ^ *word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let place =
            (question.1.iter().fold(salt as u64, mix) >> (64 - REMEMBERED.ilog2())) as usize;
        let known = ANSWERS.try_with(|answers| answers[place].get()).ok().flatten();
        known.filter(|(asked, _)| *asked == question).map_or_else(
            || {
                let found = look_up();
                _ = ANSWERS.try_with(|answers| answers[place].set(Some((question, found))));
                found
            },
            |(_, found)| found,
        )
    }
    answer((TypeId::of::<K>(), words, epoch()), K::NAME.as_ptr().addr(), look_up)?.downcast_ref()
}

/// The kernel of one backend, whether or not it is the best.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_kernel::{Backend, Key, Loop, Op, find_in, register_loop};
/// let (op, doubles) = (Op::new("midpoint"), [DType::of::<f64>().class(); 3]);
/// let (slow, fast) = (Backend::new("slow", -5), Backend::new("fast", 0));
/// register_loop(slow, op, Loop::binary(f64::midpoint))?;
/// register_loop(fast, op, Loop::binary(f64::midpoint))?;
/// assert_eq!(find_in::<Loop>(slow, op, Key::Classes(&doubles)).unwrap().backend(), slow);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn find_in<K: KernelKind>(
    backend: Backend,
    op: Op,
    key: Key<'_>,
) -> Option<&'static Registered<K>> {
    slot((TypeId::of::<K>(), op), key, &|owner, _| owner == backend)?.downcast_ref()
}

/// The best kernel of kind `K` for each key that `op` has, in order of first registration.
///
/// ```
/// # use strida_kernel::{Backend, Loop, Op, find_all, register_loop};
/// let op = Op::new("cube_root");
/// register_loop(Backend::USER, op, Loop::unary(f32::cbrt))?;
/// register_loop(Backend::USER, op, Loop::unary(f64::cbrt))?;
/// let loops = find_all::<Loop>(op).into_iter().map(|kernel| kernel.to_string());
/// assert!(loops.eq(["float32 -> float32", "float64 -> float64"]));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn find_all<K: KernelKind>(op: Op) -> Vec<&'static Registered<K>> {
    TABLE.read(|table| {
        let slots =
            table.shelves.get(&(TypeId::of::<K>(), op)).map_or(&[][..], |shelf| &shelf.slots);
        let best = slots
            .iter()
            .filter_map(|slot| slot.iter().find(|entry| entry.backend.is_within(table.ceiling)));
        best.filter_map(|entry| entry.registered.downcast_ref()).collect()
    })
}

pub(crate) fn backends() -> Vec<Backend> {
    TABLE.read(|table| table.backends.clone())
}

pub(crate) fn ceiling() -> i32 {
    TABLE.read(|table| table.ceiling)
}
