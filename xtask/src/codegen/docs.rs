//! The page that lists the ufuncs.

use super::File;
use super::table::{Identity, UFUNCS, Ufunc};

const HEAD: &str = "\
# Ufuncs

Loops are written with NumPy's letters: `?` bool; `b h i l` int8 to int64; `B H I L` uint8 to uint64;
`e f d` float16 to float64; `F D` complex64 and complex128. Loops for strings and dates are not listed.

A ufunc that reduces over *any axes* may take several at once; the others that have two inputs take one.
One that *widens* reduces bools and small integers in 64 bits.

| Ufunc | Result | In, out | Reduces | Promotion | Loops |
|---|---|---|---|---|---|
";

pub fn emit() -> Vec<File> {
    let rows: String = UFUNCS.iter().map(row).collect();
    vec![File::new("docs/generated/ufuncs.md", format!("{HEAD}{rows}"))]
}

fn row(ufunc: &Ufunc) -> String {
    let names = [&[ufunc.name], ufunc.aliases].concat().join("`, `");
    let loops: Vec<_> = ufunc.loops().iter().map(|signature| format!("`{signature}`")).collect();
    format!(
        "| `{names}` | {} | {}, {} | {} | {:?} | {} |\n",
        ufunc.doc,
        ufunc.nin(),
        ufunc.nout(),
        reduction(ufunc),
        ufunc.promotion,
        loops.join(" ")
    )
}

fn reduction(ufunc: &Ufunc) -> String {
    let identity = match ufunc.identity {
        Identity::None => None,
        Identity::Zero => Some("from 0"),
        Identity::One => Some("from 1"),
        Identity::MinusOne => Some("from -1"),
        Identity::False => Some("from false"),
        Identity::True => Some("from true"),
        Identity::MinusInfinity => Some("from -inf"),
    };
    let parts =
        [ufunc.reorderable.then_some("any axes"), identity, ufunc.widens.then_some("widens")];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
