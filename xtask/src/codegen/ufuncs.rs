//! Emits the built-in ufunc objects, and the public functions that call them.

use super::File;
use super::examples::example;
use super::table::{Identity, Promotion, UFUNCS, Ufunc, identifier};

pub fn emit() -> Vec<File> {
    let all = |each: fn(&Ufunc) -> String| UFUNCS.iter().map(each).collect::<String>();
    let list = |ufunc: &Ufunc| format!("&{},", ufunc.name.to_uppercase());
    let listing = format!(
        "/// Every built-in elementwise ufunc.\npub static ALL: &[&Ufunc] = &[{}];\n",
        UFUNCS.iter().map(list).collect::<String>()
    );
    let engine = format!(
        "//! NumPy's ufuncs. Their loops come from the backends.\n\n\
         use strida_dtype::Number;\nuse strida_kernel::Op;\n\npub use crate::generalized::product::{{MATMUL, MATVEC, VECDOT, VECMAT}};\n\
         use crate::{{Promotion, Spec, Ufunc}};\n\n{}{listing}",
        all(engine_static)
    );
    let objects = format!(
        "//! NumPy's ufuncs as objects, for call options and methods.\n\n\
         use strida_ufunc::builtin;\n\nuse crate::Ufunc;\n\
         pub use crate::products::{{GENERALIZED, MATMUL, MATVEC, VECDOT, VECMAT}};\n\n{}{listing}",
        all(array_static)
    );
    let functions = format!(
        "//! NumPy's elementwise ufuncs as plain functions.\n\n\
         use super::ufuncs;\nuse crate::{{Array, ArrayLike, Result}};\n\n{}",
        all(function)
    );
    let names = UFUNCS.iter().filter(|ufunc| !ufunc.has_own_functions());
    let names = names.flat_map(|ufunc| [&ufunc.name].into_iter().chain(ufunc.aliases));
    let names: String = names.map(|name| format!("{},", identifier(name))).collect();
    let exports = format!("pub use strida_array::{{{names}}};\n");
    vec![
        File::new("crates/strida-kernel/src/generated/ops.rs", operations()),
        File::new("crates/strida-ufunc/src/generated/builtin.rs", engine),
        File::new("crates/strida-array/src/generated/ufuncs.rs", objects),
        File::new("crates/strida-array/src/generated/functions.rs", functions),
        File::new("crates/strida/src/generated/functions.rs", exports),
    ]
}

/// The constants of `Op`, and the table that registration checks a loop against.
fn operations() -> String {
    let (mut constants, mut rows) = (String::new(), String::new());
    for ufunc @ Ufunc { name, doc, aliases, .. } in UFUNCS {
        let (constant, nin, nout) = (name.to_uppercase(), ufunc.nin(), ufunc.nout());
        constants += &format!("/// {doc}\npub const {constant}: Self = Self::new({name:?});\n");
        rows += &format!("(Op::{constant}, {nin}, {nout}, &{aliases:?}),");
    }
    format!(
        "//! The operations of the built-in elementwise ufuncs.\n\nuse crate::Op;\n\n\
         impl Op {{ {constants} }}\n\n\
         /// Each with its numbers of inputs and of outputs, and NumPy's other names for it.\n\
         pub(crate) static ELEMENTWISE: &[(Op, usize, usize, &[&str])] = &[{rows}];\n"
    )
}

fn engine_static(ufunc: &Ufunc) -> String {
    let Ufunc { name, doc, .. } = ufunc;
    let mut spec = format!("Spec::for_op(Op::new({name:?}), {}, {})", ufunc.nin(), ufunc.nout());
    let identity = match ufunc.identity {
        Identity::None => None,
        Identity::Zero => Some("Int(0)"),
        Identity::One => Some("Int(1)"),
        Identity::MinusOne => Some("Int(-1)"),
        Identity::False => Some("Bool(false)"),
        Identity::True => Some("Bool(true)"),
        Identity::MinusInfinity => Some("Float(f64::NEG_INFINITY)"),
    };
    match identity {
        Some(number) => spec += &format!(".identity(Number::{number})"),
        None if ufunc.reorderable => spec += ".reorderable()",
        None => {}
    }
    if ufunc.widens {
        spec += ".widens()";
    }
    if ufunc.promotion != Promotion::Safe {
        spec += &format!(".promotion(Promotion::{:?})", ufunc.promotion);
    }
    format!("/// {doc}\npub static {}: Ufunc = Ufunc::new({spec});\n", name.to_uppercase())
}

fn array_static(Ufunc { name, doc, .. }: &Ufunc) -> String {
    let name = name.to_uppercase();
    format!("/// {doc}\npub static {name}: Ufunc = Ufunc::builtin(&builtin::{name});\n")
}

fn function(ufunc: &Ufunc) -> String {
    let Ufunc { name, doc, aliases, .. } = ufunc;
    if ufunc.has_own_functions() {
        return String::new();
    }
    let (object, example) = (name.to_uppercase(), example(ufunc));
    let (parameters, arguments) = match ufunc.nin() {
        1 => ("x: impl ArrayLike", "x"),
        _ => ("a: impl ArrayLike, b: impl ArrayLike", "a, b"),
    };
    let (result, call) = match (ufunc.nin(), ufunc.nout()) {
        (1, 1) => ("Array", format!("apply_unary({arguments})")),
        (_, 1) => ("Array", format!("apply_binary({arguments})")),
        _ => ("(Array, Array)", format!("call(({arguments},)).run_pair()")),
    };
    let mut text = format!(
        "/// {doc}\n///\n/// [`{object}`](ufuncs::{object}) has the call options and methods.\n///\n{example}#[inline]\n\
         pub fn {name}({parameters}) -> Result<{result}> {{ ufuncs::{object}.{call} }}\n"
    );
    for alias in *aliases {
        text += &format!("pub use self::{name} as {};\n", identifier(alias));
    }
    text + "\n"
}
