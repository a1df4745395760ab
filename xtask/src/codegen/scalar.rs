//! The scalar backend's list of loops and casts.
//!
//! The loop of a ufunc for a dtype is the function of the same name in the module of that kind of
//! dtype, such as `integer::add::<u8>`. The lists here name the exceptions.

use super::File;
use super::table::{Kind, Signature, TYPES, Type, UFUNCS, Ufunc, among};

/// Integer loops whose bits do not depend on the sign, so that one serves both dtypes of a size.
const SIGN_BLIND: &str = "add subtract multiply negative positive conjugate square floor ceil trunc \
    bitwise_and bitwise_or bitwise_xor invert left_shift equal not_equal isnan isinf isfinite \
    logical_and logical_or logical_xor logical_not";

/// float16 loops that are functions of their own. The rest go through the float32 loop.
const NATIVE_HALF: &str =
    "add subtract multiply divide maximum minimum fmax fmin clip nextafter spacing";

/// Float loops whose errors are the ones that the hardware raises. The rest report in software.
const HARDWARE_FLAGS: &str =
    "add subtract multiply divide square reciprocal degrees radians rad2deg deg2rad";

/// Loops so quick that passing a running value through memory would take most of their time.
const RUNNING: &str = "add subtract multiply maximum minimum fmax fmin";

/// Other loops so quick that moving the pointers would take half their time.
const UNROLLED: &str = "negative where";

/// Loops of real dtypes that have kernels for the sequential methods.
const FOLDED: &str = "add subtract multiply maximum minimum";

/// Cheap loops that no vector backend has, and that the compiler can vectorise.
const CLONED: &str = "bitwise_count frexp modf nextafter spacing";

/// Integer loops that divide. Those of one or two bytes do so in float32, which can be vectorised.
const QUOTIENTS: &str = "floor_divide remainder fmod divmod reciprocal";

/// Float loops that come from `strida_simd::math`.
pub const ELEMENTARY: &str = "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos \
    arctan arctan2 hypot sinh cosh tanh arcsinh arccosh arctanh power float_power \
    logaddexp logaddexp2";

const HEAD: &str = "\
use strida_dtype::{c64, c128, f16};
use strida_kernel::FpFlags;

use crate::numeric::each::{Bool, buffered, cloned, constant, each, halved, running, unrolled};
use crate::numeric::entry::Entry;
use crate::numeric::fold::Fold;
use crate::numeric::powers::integer_powers;
use crate::numeric::{boolean, cast, complex, elementary, float16, integer, mixed, real, select};
";

pub fn emit() -> Vec<File> {
    let loops: String = UFUNCS
        .iter()
        .flat_map(|ufunc| ufunc.loops().into_iter().map(|signature| entry(ufunc, &signature)))
        .collect();
    let casts: String = casts().map(|(from, to)| cast(from, to)).collect();
    let folds: String = UFUNCS
        .iter()
        .flat_map(|ufunc| {
            ufunc.loops().into_iter().filter_map(|signature| fold(ufunc.name, &signature))
        })
        .collect();
    let text = format!(
        "{HEAD}\n#[rustfmt::skip]\npub(crate) static LOOPS: &[Entry] = &[\n{loops}];\n\n\
         #[rustfmt::skip]\npub(crate) static CASTS: &[Entry] = &[\n{casts}];\n\n\
         #[rustfmt::skip]\npub(crate) static FOLDS: &[Fold] = &[\n{folds}];\n"
    );
    vec![File::new("crates/strida-backend-scalar/src/generated/numeric.rs", text)]
}

/// Every ordered pair of different dtypes.
pub fn casts() -> impl Iterator<Item = (Type, Type)> {
    TYPES.into_iter().flat_map(|from| TYPES.map(|to| (from, to))).filter(|(from, to)| from != to)
}

/// The type that the loop `name` computes in, for operands of `ty`.
pub fn shared(name: &str, ty: Type) -> Type {
    if among(name, SIGN_BLIND) { ty.unsigned() } else { ty }
}

fn entry(ufunc: &Ufunc, signature: &Signature) -> String {
    let (name, ty) = (ufunc.name, signature.inputs[0]);
    let inexact = matches!(ty.kind, Kind::Float | Kind::Complex);
    let hardware = !inexact && !among(name, QUOTIENTS)
        || inexact && among(name, HARDWARE_FLAGS)
        || name == "sqrt" && ty.kind == Kind::Float;
    let closed = signature.inputs.iter().all(|input| *input == signature.outputs[0]);
    format!(
        "    Entry::new({name:?}, \"{signature}\", {}, {:?}){}{},\n",
        function(name, signature),
        cost(name, ty),
        if hardware { "" } else { ".counting(FpFlags::NONE)" },
        if ufunc.reorderable && closed { ".reorderable()" } else { "" },
    )
}

fn function(name: &str, signature: &Signature) -> String {
    let (ty, last) = (signature.inputs[0], signature.inputs[signature.inputs.len() - 1]);
    let exponent = if name == "ldexp" { format!(", {}", last.rust) } else { String::new() };
    let real = if among(name, ELEMENTARY) { "elementary" } else { "real" };
    let path = match ty.kind {
        _ if name == "where" && last == ty => "select::select_bool".to_owned(),
        _ if name == "where" => format!("select::select::<u{}>", last.size * 8),
        Kind::Bool => format!("boolean::{name}"),
        Kind::Signed | Kind::Unsigned if ty != last => {
            format!("mixed::{name}::<{}, {}>", ty.rust, last.rust)
        }
        Kind::Signed | Kind::Unsigned if name == "power" => {
            return format!("integer_powers::<{}>()", ty.rust);
        }
        Kind::Signed | Kind::Unsigned => format!("integer::{name}::<{}>", shared(name, ty).rust),
        Kind::Float if ty.size > 2 => format!("{real}::{name}::<{}{exponent}>", ty.rust),
        Kind::Float if among(name, NATIVE_HALF) => format!("float16::{name}"),
        Kind::Float => {
            let builder = if among(name, CLONED) { "buffered" } else { "each" };
            return format!("halved({builder}({real}::{name}::<f32{exponent}>))");
        }
        Kind::Complex => format!("complex::{name}::<f{}>", ty.size * 4),
    };
    let builder = match name {
        _ if among(name, CLONED) && ty.letter != 'e' => "buffered",
        _ if among(name, QUOTIENTS) && ty.is_integer() && ty.size < 4 => "buffered",
        _ if among(name, RUNNING) && ty.letter != 'e' => "running",
        _ if among(name, UNROLLED) && ty.letter != 'e' => "unrolled",
        _ if among(name, "isnan isinf isfinite") && !"efdFD".contains(ty.letter) => "constant",
        _ => "each",
    };
    format!("{builder}({path})")
}

/// The kernels of `accumulate`, `reduceat` and `at`.
fn fold(name: &str, signature: &Signature) -> Option<String> {
    let ty = signature.inputs[0];
    let path = match ty.kind {
        Kind::Bool
            if among(name, "add multiply maximum minimum logical_and logical_or logical_xor") =>
        {
            format!("boolean::{name}")
        }
        Kind::Complex if among(name, "add multiply") => {
            format!("complex::{name}::<f{}>", ty.size * 4)
        }
        _ if !among(name, FOLDED) => return None,
        Kind::Signed | Kind::Unsigned => format!("integer::{name}::<{}>", shared(name, ty).rust),
        Kind::Float if ty.size > 2 => format!("real::{name}::<{}>", ty.rust),
        _ => return None,
    };
    Some(format!("    Fold::new({name:?}, \"{}\", {path}),\n", ty.letter))
}

/// Rough nanoseconds for an element.
fn cost(name: &str, ty: Type) -> f32 {
    const DIVIDING: &str = "divide floor_divide remainder fmod divmod reciprocal sqrt";
    let base = match name {
        _ if among(name, ELEMENTARY) || among(name, "gcd lcm") => 16.0,
        _ if among(name, DIVIDING) => 2.0,
        _ => 0.5,
    };
    if "eFD".contains(ty.letter) { base * 3.0 } else { base }
}

fn cast(from: Type, to: Type) -> String {
    let rust = |ty: Type| if ty.kind == Kind::Bool { "Bool" } else { ty.rust };
    let inexact = |ty: Type| matches!(ty.kind, Kind::Float | Kind::Complex);
    // Between integers, only the sign of a source that grows matters.
    let target = if inexact(from) { to } else { to.unsigned() };
    let source = if !inexact(to) && to.size <= from.size { from.unsigned() } else { from };
    // The vector backends have no casts of complex numbers. Those to integers check each element's
    // range, which the compiler vectorises badly.
    let uncovered = from.kind == Kind::Complex || to.kind == Kind::Complex;
    let is_cloned = uncovered && from.letter != 'e' && to.letter != 'e' && !to.is_integer();
    let builder = if is_cloned { "cloned" } else { "each" };
    format!(
        "    Entry::new(\"\", \"{}->{}\", {}(cast::convert::<{}, {}>), 0.5){},\n",
        from.letter,
        to.letter,
        builder,
        rust(source),
        rust(target),
        if inexact(from) && !inexact(to) { ".counting(FpFlags::NONE)" } else { "" },
    )
}
