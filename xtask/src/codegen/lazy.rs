//! Emits a method of `Expr` for each built-in ufunc.

use super::File;
use super::table::{UFUNCS, Ufunc, identifier};

pub fn emit() -> Vec<File> {
    let methods: String =
        UFUNCS.iter().filter(|ufunc| !ufunc.has_own_functions()).map(methods).collect();
    let text = format!(
        "//! NumPy's elementwise ufuncs as steps of a fused expression.\n\n\
         use super::ufuncs;\nuse crate::expr::{{Expr, IntoExpr}};\n\n\
         /// The built-in ufuncs, each with this expression as its first input.\n\
         impl<'a> Expr<'a> {{\n{methods}}}\n"
    );
    vec![File::new("crates/strida-array/src/generated/lazy.rs", text)]
}

fn methods(ufunc: &Ufunc) -> String {
    let Ufunc { name, doc, aliases, .. } = ufunc;
    let others: &[&str] = if ufunc.nin() == 1 { &[] } else { &["other"] };
    let parameters: String =
        others.iter().map(|name| format!(", {name}: impl IntoExpr<'a>")).collect();
    let (result, apply) =
        if ufunc.nout() == 1 { ("Self", "apply") } else { ("(Self, Self)", "apply_pair") };
    let body =
        format!("Self::{apply}(&ufuncs::{}, (self, {}))", name.to_uppercase(), others.join(", "));
    let method = |spelling: &str, doc: &str| {
        let spelling = identifier(spelling);
        format!("/// {doc}\npub fn {spelling}(&self{parameters}) -> {result} {{ {body} }}\n\n")
    };
    let same = format!("The same as [`{name}`](Self::{name}).");
    aliases.iter().fold(method(name, doc), |text, alias| text + &method(alias, &same))
}
