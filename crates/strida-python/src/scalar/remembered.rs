//! A ufunc on scalars and Python numbers, by a loop that is remembered for their classes.
//!
//! The key is the ufunc and the operands' Python classes. An entry has the engine's [`SingleLoop`],
//! how each operand becomes an element for it, and the class of the result. Whatever may have an error
//! or a warning to give is declined, and left to the full call.

use std::cell::Cell;
use std::mem::MaybeUninit;

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};
use strida::{DType, Number, Ufunc};
use strida_dtype::Kind;
use strida_ufunc::{ElementBuffer, Single, SingleLoop};

use super::classes::{self, Concrete, scatter};
use super::native::{Native, with_native};
use super::{exact_item, from_value, item_of};
use crate::capi::fields::{int_value, value_of};
use crate::element::number_of;
use crate::error::Result;
use crate::gil::is_calling_back;

type Any<'py> = Bound<'py, PyAny>;

/// How an operand becomes an element of the loop's dtype.
#[derive(Clone, Copy)]
enum Conversion {
    /// It holds one.
    None,
    /// It is an `int`, whose low bytes are the element if it is within these bounds.
    Within(i64, i64),
    /// This gives the address of the element.
    Call(fn(&Any<'_>, &DType, &mut ElementBuffer) -> Option<*const u8>),
}

#[derive(Clone, Copy)]
struct Entry {
    single: SingleLoop,
    conversions: [Conversion; 2],
    result: &'static Concrete,
}

/// The addresses of a built-in ufunc and of two classes, none of which is ever freed.
type Key = [usize; 3];

struct Slot {
    key: Cell<Key>,
    /// `None` if there is no such loop.
    entry: Cell<Option<Entry>>,
}

// SAFETY: the GIL orders all access to a slot.
unsafe impl Sync for Slot {}

const PLACES: usize = 256;
/// A key is in one of this many slots from its place on.
const WAYS: usize = 4;

static SLOTS: [Slot; PLACES + WAYS - 1] =
    [const { Slot { key: Cell::new([0; 3]), entry: Cell::new(None) } }; _];

/// The value of a scalar that is a number or a time, or of a Python number that fits the engine's.
#[inline]
pub fn single<'a>(object: &'a Any<'_>) -> Option<Single<'a>> {
    match number_of(object) {
        Some(Number::BigInt(_)) => None,
        Some(number) => Some(Single::Number(number)),
        None => exact_item(object).or_else(|| item_of(object)).map(Single::Item),
    }
}

/// `ufunc(a, b)`, or `ufunc(a)` with `a` given twice.
#[inline(always)]
pub fn apply<'py>(ufunc: &Ufunc, a: &Any<'py>, b: &Any<'py>) -> Option<Result<Any<'py>>> {
    let key = [std::ptr::from_ref(ufunc).addr(), a.get_type_ptr().addr(), b.get_type_ptr().addr()];
    let place =
        scatter(key.iter().fold(0, |bits: u64, &part| bits.rotate_left(21) ^ part as u64), PLACES);
    let mut slot = &SLOTS[place];
    if std::iter::zip(slot.key.get(), key).any(|(own, part)| own != part) {
        slot = find_or_fill(place, key, ufunc, [a, b])?;
    }
    let Entry { single, conversions, result } = slot.entry.get()?;
    if !single.is_current() {
        slot.key.set([0; 3]);
        return None;
    }
    // A loop over objects would take the flags that this leaves for its own.
    (!is_calling_back()).then_some(())?;
    let [mut first, mut second, mut value] = [const { MaybeUninit::<ElementBuffer>::uninit() }; 3];
    let (dtypes, value) = (single.dtypes(), value.as_mut_ptr().cast());
    let inputs = [
        conversions[0].apply(a, dtypes[0], &mut first)?,
        conversions[1].apply(b, dtypes[1], &mut second)?,
    ];
    // SAFETY: `resolve` matched the operands' classes and that of the result to the loop's dtypes.
    unsafe { single.run(inputs, value).then(|| from_value(a.py(), result, value)) }
}

#[inline(never)]
fn find_or_fill(
    place: usize,
    key: Key,
    ufunc: &Ufunc,
    operands: [&Any<'_>; 2],
) -> Option<&'static Slot> {
    let slots = &SLOTS[place..place + WAYS];
    let with_key = |key| slots.iter().find(|slot| slot.key.get() == key);
    with_key(key).or_else(|| {
        let lasts = |operand: &Any<'_>| super::is_exact(operand) || number_of(operand).is_some();
        let [a, b] = operands.map(|operand| single(operand).filter(|_| lasts(operand)));
        let entry = resolve(ufunc, operands, [a?, b?]);
        let slot = with_key([0; 3]).unwrap_or(&slots[0]);
        slot.key.set(key);
        slot.entry.set(entry);
        Some(slot)
    })
}

#[cold]
fn resolve(ufunc: &Ufunc, operands: [&Any<'_>; 2], values: [Single<'_>; 2]) -> Option<Entry> {
    let mut own = values.map(|value| value.class());
    // A float has its own dtype unless there is something stronger to give way to.
    if own[0] == own[1] && own[0].kind().is_inexact() {
        own = own.map(|class| class.strong());
    }
    let single = ufunc.engine().single_loop(own.get(..ufunc.nin())?)?;
    let dtypes = single.dtypes();
    let conversions = [0, 1].map(|index| Conversion::new(operands[index], dtypes[index]));
    let result = classes::of_dtype(dtypes[2]).filter(|class| class.dtype.is(dtypes[2]))?;
    (dtypes[2].itemsize() <= size_of::<ElementBuffer>()).then_some(Entry {
        single,
        conversions,
        result,
    })
}

impl Conversion {
    /// That of objects of the class of `sample` to `dtype`.
    fn new(sample: &Any<'_>, dtype: &DType) -> Self {
        fn from_weaker<T: Native>() -> Conversion {
            Conversion::Call(|object, _, buffer| {
                // SAFETY: the buffer is aligned, and has room for a machine number.
                unsafe { buffer.as_mut_ptr().cast::<T>().write(T::from_weaker(object)?) };
                Some(buffer.as_mut_ptr())
            })
        }
        let is_float = sample.is_exact_instance_of::<PyFloat>();
        let is_int = sample.is_exact_instance_of::<PyInt>();
        let holds = |item: strida_dtype::Item<'_>| item.dtype().is(dtype) && dtype.alignment() <= 8;
        if exact_item(sample).is_some_and(holds) || is_float && dtype.is(&DType::of::<f64>()) {
            return Self::None;
        }
        if is_int && dtype.kind().is_integer() && cfg!(target_endian = "little") {
            let spare = 64 - 8 * dtype.itemsize().min(8);
            return match dtype.kind() {
                Kind::Int => Self::Within(i64::MIN >> spare, i64::MAX >> spare),
                _ => Self::Within(0, (u64::MAX >> spare).try_into().unwrap_or(i64::MAX)),
            };
        }
        let native = with_native!(dtype, from_weaker(): f64 f32).filter(|_| is_float || is_int);
        native.unwrap_or(Self::Call(|object, dtype, buffer| {
            single(object)?.as_element(dtype, buffer)
        }))
    }

    #[inline(always)]
    fn apply(
        self,
        object: &Any<'_>,
        dtype: &DType,
        buffer: &mut MaybeUninit<ElementBuffer>,
    ) -> Option<*const u8> {
        match self {
            Self::None => Some(value_of(object)),
            // SAFETY: the key says that the object is an `int`. The buffer has room for its value.
            Self::Within(low, high) => unsafe {
                let value =
                    int_value(object.cast_unchecked()).filter(|&n| low <= n && n <= high)?;
                buffer.as_mut_ptr().cast::<i64>().write(value);
                Some(buffer.as_ptr().cast())
            },
            Self::Call(convert) => convert(object, dtype, buffer.write(ElementBuffer::default())),
        }
    }
}
