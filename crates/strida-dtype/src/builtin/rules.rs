//! The names, casting rules and promotions of the numeric dtypes.

use alloc::vec::Vec;

use crate::{
    CastKey, Casting, Class, Complex, DType, Kind, LongDouble, Registry, Result, numeric_dtypes,
};

/// NumPy's letters and C-flavoured names, in the order of [`numbers`], on a 64-bit Unix.
const ALIASES: [&str; 16] = [
    "? bool_",
    "b byte",
    "B ubyte",
    "h short",
    "H ushort",
    "i intc",
    "I uintc",
    "l q n p int int_ intp long longlong",
    "L Q N P uint uintp ulong ulonglong",
    "e half",
    "f single",
    "d float double",
    "F csingle",
    "D complex cdouble",
    "",
    "",
];

/// NumPy's numeric dtypes, in the order in which promotion tries them.
pub(super) fn numbers() -> Vec<DType> {
    numeric_dtypes().into_iter().chain(super::long_double_dtypes().into_iter().flatten()).collect()
}

pub(super) fn register(registry: &Registry) -> Result<()> {
    for name in ["g", "longdouble"] {
        registry.add_name(name, DType::of::<LongDouble>())?;
    }
    for name in ["G", "clongdouble"] {
        registry.add_name(name, DType::of::<Complex<LongDouble>>())?;
    }
    let dtypes = numbers();
    for (index, (a, aliases)) in dtypes.iter().zip(ALIASES).enumerate() {
        let (name, type_str) = (a.name(), a.type_str());
        for name in aliases.split_whitespace().chain([&name, &type_str[1..]]) {
            registry.add_name(name, a.clone())?;
        }
        for b in dtypes.iter().filter(|&b| b != a) {
            registry
                .add_cast_rule(CastKey::Between(a.class(), b.class()), |a, b| Some(safety(a, b)))?;
        }
        for b in &dtypes[..index] {
            registry.add_promotion(a.class(), b.class(), common(a, b))?;
        }
    }
    Ok(())
}

pub(super) fn common(a: &DType, b: &DType) -> Class {
    let common = numbers().into_iter().find(|to| is_safe(a, to) && is_safe(b, to));
    common.expect("the widest complex dtype holds all").class()
}

pub(super) fn safety(from: &DType, to: &DType) -> Casting {
    // Unsigned counts as below signed, so only one of those two directions is within a kind.
    let level = |dtype: &DType| (dtype.kind().rank(), dtype.kind() == Kind::Int);
    if is_safe(from, to) {
        Casting::Safe
    } else if level(from) <= level(to) {
        Casting::SameKind
    } else {
        Casting::Unsafe
    }
}

fn is_safe(from: &DType, to: &DType) -> bool {
    let width =
        |dtype: &DType| dtype.itemsize() / if dtype.kind() == Kind::Complex { 2 } else { 1 };
    let (a, b) = (width(from), width(to));
    match (from.kind(), to.kind()) {
        (Kind::Bool, _) => true,
        (Kind::UInt, Kind::Int) => b > a,
        // NumPy calls 64-bit integers to float64 safe, so that every pair has a common dtype.
        (Kind::Int | Kind::UInt, Kind::Float | Kind::Complex) => b > a || b == 8,
        (Kind::Float, Kind::Complex) => b >= a,
        (from, to) => from == to && b >= a,
    }
}
