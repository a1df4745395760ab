//! The facade names what it re-exports, so an item that is added below it could be forgotten.

use std::collections::BTreeSet;
use std::fs;

/// The names that a file of a crate beside this one exports, but for hidden ones and globs.
fn exported(name: &str, file: &str) -> BTreeSet<String> {
    let source =
        fs::read_to_string(format!("{}/../{name}/src/{file}.rs", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let code: Vec<_> = source.lines().filter(|line| !line.starts_with("//")).collect();
    let code = code.join(" ");
    let shown = code.split(';').filter(|item| !item.contains("doc(hidden)"));
    let lists =
        shown.filter_map(|item| item.split_once("pub use ").or(item.split_once("pub mod ")));
    let paths = lists.flat_map(|(_, list)| list.split(','));
    let names = paths
        .filter_map(|path| path.rsplit("::").next())
        .map(|name| name.trim_matches([' ', '{', '}']));
    names.filter(|name| !["", "*"].contains(name)).map(str::to_owned).collect()
}

#[test]
fn every_item_of_the_array_and_routine_crates_is_re_exported() {
    let facade = exported("strida", "lib");
    for (name, known) in [("strida-array", "ArrayRef"), ("strida-routines", "concatenate")] {
        let own = exported(name, "lib");
        let missing: Vec<_> = own.difference(&facade).collect();
        assert!(own.contains(known) && missing.is_empty(), "{missing:?} of {name} are missing");
    }
}

#[test]
fn every_item_of_the_dtype_and_kernel_crates_is_re_exported() {
    // `backend` has functions of these names, which install the backends first.
    let wrapped = ["active_backend", "backends"];
    for (name, module, known) in
        [("strida-dtype", "dtype", "DType"), ("strida-kernel", "backend", "Loop")]
    {
        let (own, shown) = (exported(name, "lib"), exported("strida-array", module));
        let missing: Vec<_> =
            own.difference(&shown).filter(|it| !wrapped.contains(&it.as_str())).collect();
        assert!(own.contains(known) && missing.is_empty(), "{missing:?} of {name} are missing");
    }
}
