//! Emits a method of `ArrayRef` for each built-in ufunc, and of `TypedRef` for those that keep a float's type.

use super::File;
use super::table::{UFUNCS, Ufunc, among, identifier};

pub fn emit() -> Vec<File> {
    let all = || UFUNCS.iter().filter(|ufunc| !ufunc.has_own_functions());
    let untyped = format!(
        "//! NumPy's elementwise ufuncs as methods.\n\n\
         use crate::{{Array, ArrayLike, ArrayRef, Result}};\n\n\
         /// The built-in ufuncs, each with this array as its first input.\n\
         impl ArrayRef {{\n{}}}\n",
        all().map(untyped).collect::<String>()
    );
    let typed = format!(
        "//! NumPy's ufuncs of one float as typed methods.\n\n\
         use super::ufuncs;\nuse crate::typed::apply_unary;\nuse crate::{{Real, TypedArray, TypedRef}};\n\n\
         /// The built-in ufuncs of one float. Like operators, they panic if the error state makes an error\n\
         /// of a floating-point exception.\n\
         impl<T: Real, const N: usize> TypedRef<T, N> {{\n{}}}\n",
        all().filter(|ufunc| keeps_floats(ufunc)).map(typed).collect::<String>()
    );
    vec![
        File::new("crates/strida-array/src/generated/methods.rs", untyped),
        File::new("crates/strida-array/src/generated/typed.rs", typed),
    ]
}

fn keeps_floats(ufunc: &Ufunc) -> bool {
    !among(ufunc.name, "negative positive conjugate")
        && ufunc.loops().iter().any(|signature| signature.to_string() == "d->d")
}

/// The method under each of the ufunc's names. `rest` follows the name.
fn spellings(Ufunc { name, doc, aliases, .. }: &Ufunc, attributes: &str, rest: &str) -> String {
    let method = |spelling: &&str| {
        let spelling = identifier(spelling);
        format!(
            "/// {doc} See [`{name}`](crate::{name}).\n{attributes}\npub fn {spelling}{rest}\n\n"
        )
    };
    [name].into_iter().chain(*aliases).map(method).collect()
}

fn untyped(ufunc: &Ufunc) -> String {
    let (parameter, argument) =
        if ufunc.nin() == 1 { ("", "") } else { ("other: impl ArrayLike", "other") };
    let result = if ufunc.nout() == 1 { "Array" } else { "(Array, Array)" };
    let rest = format!(
        "(&self, {parameter}) -> Result<{result}> {{ crate::{}(self, {argument}) }}",
        ufunc.name
    );
    spellings(ufunc, "#[inline]", &rest)
}

fn typed(ufunc: &Ufunc) -> String {
    let object = ufunc.name.to_uppercase();
    let rest = format!("(&self) -> TypedArray<T, N> {{ apply_unary(&ufuncs::{object}, self) }}");
    spellings(ufunc, "#[track_caller]", &rest)
}
