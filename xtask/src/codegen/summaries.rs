//! What each ufunc computes, for the docstrings of the Python package.

use super::File;
use super::table::UFUNCS;

pub fn emit() -> Vec<File> {
    let rows: String =
        UFUNCS.iter().map(|ufunc| format!("({:?}, {:?}),\n", ufunc.name, ufunc.doc)).collect();
    let text = format!(
        "//! What each elementwise ufunc computes.\n\npub const SUMMARIES: &[(&str, &str)] = &[{rows}];"
    );
    vec![File::new("crates/strida-python/src/ufunc/generated/mod.rs", text)]
}
