//! The list of kernels that the vector backends register. It is generic over the instruction set.
//!
//! The operation of a ufunc is the type of the same name in the module of its kind of dtype, such
//! as `integer::Add<u8>`. The lists here say which ufuncs have one.

use super::File;
use super::scalar::{ELEMENTARY, casts, shared};
use super::table::{Kind, Signature, Type, UFUNCS, Ufunc, among};

const COMPARISONS: &str = "equal not_equal less less_equal greater greater_equal";
const TESTS: &str = "equal not_equal less less_equal greater greater_equal \
    logical_and logical_or logical_xor logical_not isnan isinf isfinite";
const INTEGER_MAPS: &str = "add subtract multiply square negative absolute sign maximum minimum \
    clip bitwise_and bitwise_or bitwise_xor invert";
const REAL_MAPS: &str = "add subtract multiply divide square reciprocal sqrt negative absolute \
    copysign sign heaviside degrees radians maximum minimum fmax fmin clip \
    fmod remainder floor_divide";
/// The operations on float32 and float64 that large arrays meet most.
const STREAMED: &str = "add subtract multiply divide square sqrt negative absolute maximum minimum";
const STREAMED_COMPLEX: &str = "add subtract multiply square";
/// The operations on complex numbers that do not go part by part.
const WHOLE_COMPLEX: &str =
    "multiply divide square conjugate reciprocal maximum minimum fmax fmin clip";
/// The functions of complex numbers that take their parts in separate registers.
const BY_PARTS: &str = "exp exp2 sin cos sinh cosh";
const ROUNDING: &str = "floor ceil trunc rint";
/// Operations on floats so cheap that a strided input is better not copied into a buffer.
const GATHERED: &str = "isnan isinf isfinite signbit reciprocal copysign";
const GATHERED_INTEGERS: &str = "negative absolute invert bitwise_and bitwise_or bitwise_xor";
const EXTREMA: &str = "maximum minimum fmax fmin";
const REDUCTIONS: &str = "add multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor \
    logical_and logical_or logical_xor";
/// The reductions of times, with their operations. NaT is the least count.
const TIME_REDUCTIONS: [(&str, &str); 4] =
    [("maximum", "TimeMaximum"), ("minimum", "Minimum"), ("fmax", "Maximum"), ("fmin", "TimeFmin")];

const HEAD: &str = "\
use core::marker::PhantomData;

use strida_dtype::{c64, c128, f16};

use crate::kernels::by_scalar::{Divide, Shift};
use crate::kernels::cast::{IntToDouble, IntToSingle, Reformat, Resize, Truncate};
use crate::kernels::entry::{Entry, Reduction};
use crate::kernels::map::{ByParts, Ldexp, Magnitude, Map, Select, Test, Widened};
use crate::kernels::stored::Bool;
use crate::ops::{complex, integer, real};
use crate::packed::Packed;

pub(crate) struct Lists<B>(PhantomData<B>);
";

pub fn emit() -> Vec<File> {
    let all =
        || UFUNCS.iter().flat_map(|ufunc| ufunc.loops().into_iter().map(move |each| (ufunc, each)));
    let loops = all().filter_map(|(ufunc, signature)| {
        Some((gains_from_width(ufunc, &signature), entry(ufunc, &signature)?))
    });
    let casts =
        casts().filter_map(|(from, to)| Some((cast_gains_from_width(from, to), cast(from, to)?)));
    let (mut wide, mut other) = (String::new(), String::new());
    for (gains, line) in loops.chain(casts) {
        *if gains { &mut wide } else { &mut other } += &line;
    }
    let reductions = all().filter_map(|(ufunc, signature)| reduction(ufunc, &signature));
    let reductions: String = reductions.chain(TIME_REDUCTIONS.map(time_reduction)).collect();
    let text = format!(
        "{HEAD}\n#[rustfmt::skip]\nimpl<B: Packed> Lists<B> {{\n    \
         pub(crate) const WIDE_LOOPS: &[Entry] = &[\n{wide}    ];\n\n    \
         pub(crate) const OTHER_LOOPS: &[Entry] = &[\n{other}    ];\n\n    \
         pub(crate) const REDUCTIONS: &[Reduction] = &[\n{reductions}    ];\n}}\n"
    );
    vec![File::new("crates/strida-simd/src/generated/kernels.rs", text)]
}

/// Whether the loop is faster with AVX-512 than with AVX2, by enough to be worth compiling twice.
/// The example `gain` of `strida-backend-avx512` measures that.
fn gains_from_width(ufunc: &Ufunc, signature: &Signature) -> bool {
    let ty = signature.inputs[signature.inputs.len() - 1];
    match synonym(ufunc.name, ty) {
        "where" | "positive" | "ldexp" => ty.size >= 4,
        name if name.starts_with("logical_") => ty.kind == Kind::Bool,
        name if ty.letter == 'e' => !among(name, TESTS) && !among(name, "negative absolute"),
        _ if matches!(ty.kind, Kind::Float | Kind::Complex) => true,
        "floor_divide" | "remainder" => true,
        "left_shift" | "right_shift" => ty.size != 4,
        name if among(name, COMPARISONS) => "il".contains(ty.letter),
        "add" | "subtract" | "bitwise_and" | "bitwise_or" | "bitwise_xor" => true,
        name => ty.size == 8 && among(name, INTEGER_MAPS),
    }
}

/// The same for a cast.
fn cast_gains_from_width(from: Type, to: Type) -> bool {
    matches!(from.kind, Kind::Float | Kind::Complex) || to.kind == Kind::Float || to.size == 8
}

/// The ufunc whose operation does the work of `name` on `ty`.
fn synonym(name: &str, ty: Type) -> &str {
    let (boolean, whole) = (ty.kind == Kind::Bool, ty.kind == Kind::Bool || ty.is_integer());
    match name {
        _ if boolean && among(name, "add maximum fmax logical_or") => "bitwise_or",
        _ if boolean && among(name, "multiply minimum fmin logical_and") => "bitwise_and",
        "logical_xor" if boolean => "bitwise_xor",
        "invert" if boolean => "logical_not",
        "fmax" if whole => "maximum",
        "fmin" if whole => "minimum",
        "floor" | "ceil" | "trunc" if whole => "positive",
        "absolute" if boolean || ty.kind == Kind::Unsigned => "positive",
        "conjugate" if ty.kind != Kind::Complex => "positive",
        "isinf" if whole => "isnan",
        "fabs" => "absolute",
        "rad2deg" => "degrees",
        "deg2rad" => "radians",
        "float_power" => "power",
        _ => name,
    }
}

fn stored(ty: Type) -> &'static str {
    if ty.kind == Kind::Bool { "Bool" } else { ty.rust }
}

/// The unsigned integer, or the bool, that moves elements of `ty` whole or in halves.
fn bits(ty: Type) -> String {
    if ty.kind == Kind::Bool { "Bool".to_owned() } else { format!("u{}", 8 * ty.size.min(8)) }
}

/// The operation on the lanes that hold `ty`, part by part if it is complex.
fn operation(name: &str, ty: Type) -> String {
    let camel: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    match ty.kind {
        Kind::Float => format!("real::{camel}<f{}>", 8 * ty.size.max(4)),
        Kind::Complex if among(name, BY_PARTS) => format!("complex::{camel}"),
        Kind::Complex if among(name, WHOLE_COMPLEX) => {
            format!("complex::{camel}<f{}>", 4 * ty.size)
        }
        Kind::Complex => format!("real::{camel}<f{}>", 4 * ty.size),
        _ => format!("integer::{camel}<{}>", stored(shared(name, ty))),
    }
}

fn step(name: &str, ty: Type) -> Option<String> {
    let lane = stored(shared(name, ty));
    // These go through the float32 kernel.
    let single = if ty.letter == 'e' { "f32" } else { lane };
    let (kernel, lane, name) = match ty.kind {
        _ if name == "positive" => {
            let lane = if ty.size == 16 { lane.to_owned() } else { bits(ty) };
            return Some(format!("Map<{lane}, integer::Positive<u8>>"));
        }
        Kind::Float if ty.letter == 'e' && among(name, "negative absolute") => {
            let change = if name == "negative" { "Flip" } else { "Clear" };
            return Some(format!("Map<u16, integer::{change}Sign<u16>>"));
        }
        Kind::Complex if name == "absolute" => return Some(format!("Magnitude<f{}>", 4 * ty.size)),
        Kind::Complex
            if among(name, "add subtract negative rint") || among(name, WHOLE_COMPLEX) =>
        {
            ("Map", lane, name.to_owned())
        }
        Kind::Complex if among(name, BY_PARTS) => {
            ("ByParts", if ty.size == 8 { "f32" } else { "f64" }, name.to_owned())
        }
        Kind::Complex => return None,
        // The portable loops of these only fill their output.
        _ if ty.kind != Kind::Float && among(name, "isnan isfinite") => return None,
        _ if among(name, TESTS) => ("Test", single, name.to_owned()),
        Kind::Float if name == "signbit" => ("Test", single, name.to_owned()),
        Kind::Float if ty.letter == 'e' && (among(name, EXTREMA) || name == "clip") => {
            ("Map", lane, format!("half_{name}"))
        }
        Kind::Float if among(name, "add subtract multiply divide") => {
            ("Map", lane, name.to_owned())
        }
        Kind::Float if [REAL_MAPS, ROUNDING, ELEMENTARY].iter().any(|list| among(name, list)) => {
            ("Map", single, name.to_owned())
        }
        Kind::Float => return None,
        _ if among(name, INTEGER_MAPS) => ("Map", lane, name.to_owned()),
        _ if among(name, "left_shift right_shift") => ("Widened", lane, name.to_owned()),
        _ => return None,
    };
    Some(format!("{kernel}<{lane}, {}>", operation(&name, ty)))
}

fn entry(ufunc: &Ufunc, signature: &Signature) -> Option<String> {
    let (first, ty) = (signature.inputs[0], signature.inputs[signature.inputs.len() - 1]);
    let name = synonym(ufunc.name, ty);
    let constructor = match name {
        "where" if ty.size <= 8 => format!("new::<B, Select<{}>>", bits(ty)),
        "ldexp" if first.size >= ty.size => format!("new::<B, Ldexp<{}, {}>>", first.rust, ty.rust),
        _ if first != ty => return None,
        "power" if ty.kind == Kind::Float => format!("power::<B, f{}>", 8 * ty.size.max(4)),
        "floor_divide" | "remainder" if ty.is_integer() => {
            format!("dividing::<B, Divide<{}, {}>>", ty.rust, name == "remainder")
        }
        _ if ty.kind == Kind::Float && ty.size >= 4 && among(name, STREAMED)
            || ty.kind == Kind::Complex && among(name, STREAMED_COMPLEX) =>
        {
            format!("streaming::<B, {}>", step(name, ty)?)
        }
        _ => format!("new::<B, {}>", step(name, ty)?),
    };
    let complex = ty.kind == Kind::Complex;
    // The portable loops of these call a function for each element, or for each fused product.
    let (cost, buffered) = match name {
        _ if among(name, ELEMENTARY) => {
            (if name == "power" || complex { 3.0 } else { 1.5 }, ".buffered(1)")
        }
        "absolute" if complex => (1.0, ".buffered(1)"),
        "divide" | "reciprocal" if complex => (1.5, ".buffered(4)"),
        _ if name == "ldexp" || complex && (among(name, EXTREMA) || name == "clip") => {
            (0.5, ".buffered(8)")
        }
        "multiply" | "square" if complex => (0.5, ".buffered(3)"),
        "fmod" | "floor_divide" | "remainder" if ty.kind == Kind::Float => (1.5, ".buffered(2)"),
        "floor_divide" | "remainder" => (1.0, ""),
        _ if among(name, ROUNDING) || ty.letter == 'e' && !among(name, "where positive") => {
            (0.2, ".buffered(4)")
        }
        "fmax" | "fmin" if ty.kind == Kind::Float => (0.2, ".buffered(16)"),
        "divide" | "reciprocal" | "sqrt" => (0.5, ""),
        _ => (0.2, ""),
    };
    let by_scalar = match name {
        "left_shift" | "right_shift" if ty.size < 4 => format!(
            ".or_by_scalar::<B, Shift<{}, {}>>()",
            shared(name, ty).rust,
            name == "left_shift"
        ),
        _ if among(name, COMPARISONS) && "ilfd".contains(ty.letter) => {
            format!(".or_scalar_in_register::<B, {}>()", step(name, ty)?)
        }
        _ => String::new(),
    };
    let gathers = match ty.letter {
        'l' | 'd'
            if among(name, COMPARISONS) || among(name, "logical_and logical_or logical_xor") =>
        {
            true
        }
        'f' | 'd' => {
            [COMPARISONS, GATHERED, ROUNDING, "fmax fmin"].iter().any(|list| among(name, list))
        }
        'l' | 'L' => among(name, EXTREMA) || among(name, GATHERED_INTEGERS),
        'F' | 'D' => among(name, EXTREMA) || among(name, "negative conjugate"),
        _ => false,
    };
    let gathered = match () {
        () if gathers => or_gathered(&step(name, ty)?),
        () if ty.is_integer() && among(name, "add subtract multiply") => {
            format!(".or_short_rows::<B, {}>()", step(name, ty)?)
        }
        () => String::new(),
    };
    Some(format!(
        "        Entry::{constructor}({:?}, \"{signature}\", {cost:?}){buffered}{by_scalar}{gathered},\n",
        ufunc.name
    ))
}

fn or_gathered(step: &str) -> String {
    format!(".or_gathered::<B, {step}>()")
}

fn cast(from: Type, to: Type) -> Option<String> {
    let (source, target) = (stored(from), to.rust);
    if from.kind == Kind::Complex && to.is_integer() {
        let (part, _) =
            casts().find(|(it, _)| it.kind == Kind::Float && 2 * it.size == from.size)?;
        let whole = format!(".of_real_parts(\"{}->{}\"),\n", from.letter, to.letter);
        return Some(cast(part, to)?.replace(",\n", &whole));
    }
    let step = match (from.kind, to.kind) {
        (Kind::Complex, _) | (_, Kind::Complex) => return None,
        (_, Kind::Bool) => {
            format!("Test<{}, {}>", stored(from.unsigned()), operation("non_zero", from.unsigned()))
        }
        (Kind::Float, Kind::Float) => format!("Reformat<{source}, {target}>"),
        (Kind::Float, _) if to.size > 2 => format!("Truncate<{source}, {target}>"),
        (Kind::Float, _) => format!("Truncate<{source}, {}>", bits(to)),
        (_, Kind::Float) if to.size == 8 => format!("IntToDouble<{source}, f64>"),
        (_, Kind::Float) => format!("IntToSingle<{source}, {target}>"),
        _ if to.size <= from.size => format!("Resize<{}, {}>", bits(from), bits(to)),
        _ => format!("Resize<{source}, {}>", bits(to)),
    };
    let buffered = match () {
        () if from.letter == 'e' || to.letter == 'e' => ".buffered(4)",
        // The portable loop checks the range of each element in turn.
        () if from.kind == Kind::Float && to.is_integer() => ".buffered(32)",
        () => "",
    };
    // Promotion puts the casts to float32 and float64 into most mixed arithmetic.
    let constructor = match to.letter {
        'f' | 'd' if from.size < 8 || from.kind == Kind::Float => {
            format!("unrolled::<B, {step}, 4>")
        }
        _ => format!("new::<B, {step}>"),
    };
    let is_common =
        "fd".contains(to.letter) || from.kind == Kind::Float && "il".contains(to.letter);
    let gathers = is_common && from.size >= to.size;
    let gathered = if gathers { or_gathered(&step) } else { String::new() };
    Some(format!(
        "        Entry::{constructor}(\"\", \"{}->{}\", 0.2){buffered}{gathered},\n",
        from.letter, to.letter
    ))
}

fn time_reduction((name, operation): (&str, &str)) -> String {
    let types = format!("B, i64, integer::{operation}<i64>");
    format!(
        "        Reduction::new::<{types}, false>({name:?}, \"l\").or_gathered::<{types}>().for_times(),\n"
    )
}

fn reduction(ufunc: &Ufunc, signature: &Signature) -> Option<String> {
    let ty = signature.inputs[0];
    let name = synonym(ufunc.name, ty);
    // These two can stop early.
    let work = match name {
        "bitwise_or" if ty.kind == Kind::Bool => "any",
        "bitwise_and" if ty.kind == Kind::Bool => "all",
        _ => name,
    };
    // No complex factor leaves every number as it is: one turns an infinity's other part into NaN.
    if ty.kind == Kind::Complex && name == "multiply" {
        let types = format!("B, {}, {}", stored(ty), operation(name, ty));
        return Some(format!(
            "        Reduction::of_columns::<{types}>({name:?}, \"{}\"),\n",
            ty.letter
        ));
    }
    let covered = match ty.kind {
        Kind::Complex => name == "add" || among(name, EXTREMA),
        _ => ty.letter != 'e' && among(name, REDUCTIONS) && signature.outputs[0] == ty,
    };
    covered.then(|| {
        let types = format!("B, {}, {}", stored(shared(name, ty)), operation(work, ty));
        let gathers =
            ty.kind == Kind::Complex || ty.size >= 4 && among(name, "add multiply maximum minimum");
        let gathered = if gathers { format!(".or_gathered::<{types}>()") } else { String::new() };
        format!(
            "        Reduction::new::<{types}, {}>({:?}, \"{}\"){gathered},\n",
            matches!(ty.kind, Kind::Float | Kind::Complex),
            ufunc.name,
            ty.letter
        )
    })
}
