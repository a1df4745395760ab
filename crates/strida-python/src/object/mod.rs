//! The object dtype, made with the traits and registration calls that any crate can use.

mod blocks;
mod loops;

use std::cmp::Ordering;
use std::fmt;
use std::mem::ManuallyDrop;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use strida::{Casting, DType, Element, Number};
use strida_dtype::{
    CastKey, Descriptor, Item, ItemMut, Kind, Storage, StorageOf, assign_element, registry,
};
use strida_kernel::{Backend, Block, Context, Loop, register_cast, register_open_cast_loop};

pub use loops::calling;

use self::blocks::in_python;
use crate::element::{number_of, number_to_python, pack, unpack};
use crate::error::Result;
use crate::gil::{attach, call_back, on_objects};
use crate::scalar::native::{Native, with_native};

/// A counted reference, laid out as NumPy's are. The default, a null pointer, stands for `None`.
///
/// It is packed because NumPy packs records, so that a reference may lie at any address.
#[derive(Default)]
#[repr(C, packed)]
pub struct Object(Option<Py<PyAny>>);

impl Object {
    pub fn new(value: Bound<'_, PyAny>) -> Self {
        Self(Some(value.unbind()))
    }

    pub fn into_bound(self, py: Python<'_>) -> Bound<'_, PyAny> {
        { self.0 }.unwrap_or_else(|| py.None()).into_bound(py)
    }

    /// A new reference to what `item` holds, so that Python code may overwrite the element.
    pub fn read<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
        if !item.dtype().is(&DTYPE) {
            return Ok(item.get::<Self>()?.into_bound(py));
        }
        // SAFETY: the item is an object, and no code runs while its reference is in use.
        let object = unsafe { Self::peek(item.as_ptr().cast()) };
        Ok(object.as_ref().map_or_else(|| py.None(), |object| object.clone_ref(py)).into_bound(py))
    }

    /// The reference in an element, without counting it.
    ///
    /// # Safety
    /// The element is valid, and stays as it is while the result is in use.
    pub unsafe fn peek(element: *const Self) -> ManuallyDrop<Option<Py<PyAny>>> {
        // SAFETY: the caller's promise.
        ManuallyDrop::new(unsafe { (&raw const (*element).0).read_unaligned() })
    }
}

impl Clone for Object {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: `self` keeps the object alive.
        let aligned = unsafe { Self::peek(self) };
        Self(aligned.as_ref().map(|value| on_objects(|py| value.clone_ref(py))))
    }
}

impl Element for Object {
    const NAME: &'static str = "object";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        attach(|py| write!(out, "{}", self.clone().into_bound(py)))
    }

    fn dtype() -> DType {
        dtype()
    }
}

static DTYPE: std::sync::LazyLock<DType> = std::sync::LazyLock::new(|| DType::new(Objects));

/// The object dtype.
pub fn dtype() -> DType {
    DTYPE.clone()
}

/// A descriptor of its own, since comparing and printing objects can raise.
#[derive(Debug, PartialEq, Hash)]
struct Objects;

impl Descriptor for Objects {
    fn class_name() -> &'static str {
        Object::NAME
    }

    fn kind() -> Kind {
        Kind::Object
    }

    fn singleton() -> Option<Self> {
        Some(Self)
    }

    fn name(&self) -> String {
        Object::NAME.into()
    }

    fn storage(&self) -> Storage {
        Storage::from(Object::STORAGE).aligned_to(align_of::<usize>()).expect("it is one pointer")
    }

    fn type_code(&self) -> Option<String> {
        Some("O".into())
    }

    fn format(&self, item: Item<'_>, out: &mut dyn fmt::Write) -> strida::Result<()> {
        let text = call_back(|py| {
            let value = Object::read(py, item)?;
            Ok(match value.cast::<PyBytes>() {
                Ok(bytes) => bytes.as_bytes().iter().copied().map(char::from).collect(),
                Err(_) => value.str()?.to_string_lossy().into_owned(),
            })
        })?;
        Ok(out.write_str(&text)?)
    }

    fn parse(&self, text: &str, mut out: ItemMut<'_>) -> strida::Result<()> {
        out.set(call_back(|py| Ok(Object::new(text.into_pyobject(py)?.into_any())))?)
    }

    fn compare(&self, a: Item<'_>, b: Item<'_>) -> strida::Result<Ordering> {
        call_back(|py| {
            let (a, b) = (Object::read(py, a)?, Object::read(py, b)?);
            Ok(match () {
                () if a.lt(&b)? => Ordering::Less,
                () if a.gt(&b)? => Ordering::Greater,
                () => Ordering::Equal,
            })
        })
    }

    fn to_number(&self, item: Item<'_>) -> Option<Number> {
        attach(|py| number_of(&Object::read(py, item).ok()?))
    }

    fn set_number(&self, number: Number, mut out: ItemMut<'_>) -> strida::Result<()> {
        out.set(call_back(|py| number_to_python(py, number).map(Object::new))?)
    }
}

const BACKEND: Backend = Backend::new("python", -1);

/// The cast from any dtype to objects.
unsafe fn to_objects(context: &Context<'_>, block: &Block<'_>) -> strida::Result<()> {
    /// # Safety
    /// As for `to_objects`, with elements of `T`.
    unsafe fn of_natives<T: Native>(py: Python<'_>, block: &Block<'_>) -> Result<()> {
        // SAFETY: the caller's promise, and `to_python` gives a new reference or null.
        block.try_for_each(|[from, to]| unsafe {
            let number = Bound::from_owned_ptr_or_err(py, from.cast::<T>().read().to_python())?;
            assign_element(to, Object::new(number));
            Ok(())
        })
    }
    let dtype = &context.dtypes()[0];
    // SAFETY: the caller's side of `LoopFn`, for elements of that dtype and for objects.
    call_back(|py| unsafe {
        with_native!(dtype, of_natives(py, block)).unwrap_or_else(|| {
            block.try_for_each(|[from, to]| {
                assign_element(to, Object::new(unpack(py, Item::from_raw(from, dtype))?));
                Ok(())
            })
        })
    })
}

/// Registers the dtype, its casts and its loops.
pub fn install() -> Result<()> {
    let class = dtype().class();
    for name in ["O", "O8", "object", "object_"] {
        registry().add_name(name, dtype())?;
    }
    registry().add_promotion(class, None, class)?;
    let from_objects = in_python(|python| {
        Loop::over_items(&[class], &[class], move |from, to| {
            python.run(|py| pack(&Object::read(py, from[0])?, to[0].reborrow()))
        })
    });
    registry().add_cast_rule(CastKey::To(class), |_, _| Some(Casting::Safe))?;
    registry().add_cast_rule(CastKey::From(class), |_, _| Some(Casting::Unsafe))?;
    // SAFETY: both loops go by the dtype of the side that is open.
    unsafe {
        let to_objects = Loop::from_raw(&[class], &[class], to_objects);
        register_open_cast_loop(
            BACKEND,
            CastKey::To(class),
            to_objects.with_flags(from_objects.flags()).with_cost(from_objects.cost()),
        )?;
        register_open_cast_loop(BACKEND, CastKey::From(class), from_objects)?;
    }
    let truth = in_python(|python| {
        Loop::try_map(move |(x,): (Object,)| python.run(|py| Ok(x.into_bound(py).is_truthy()?)))
    });
    register_cast(BACKEND, truth, |_, _| Some(Casting::Unsafe))?;
    Ok(loops::install()?)
}
