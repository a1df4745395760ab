//! Checks that a library uses only the documented items of the crates below it.
//!
//! The compiler does most of it: in a copy of the workspace, every hidden item is also marked as
//! deprecated, so each use of one gives a warning. That mark has no effect on a re-export, nor on the
//! implementation of a trait's member, so those are looked for by name.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

use super::hidden::{parse, sources};
use crate::shell::cargo;

const NOTE: &str = "this item is hidden";

/// A line for each use of a hidden item in the crates `libraries` of the workspace at `root`.
///
/// `names` are those of the hidden re-exports. The copy is made and built in `scratch`.
pub fn hidden_uses(
    root: &Path,
    libraries: &[&str],
    names: &BTreeSet<String>,
    scratch: &Path,
) -> Result<Vec<String>> {
    let folder = |library: &&str| Path::new("crates").join(library).join("src");
    let (folders, mut uses): (Vec<_>, _) = (libraries.iter().map(folder).collect(), Vec::new());
    let files = folders.iter().map(|folder| sources(&root.join(folder)));
    for file in files.collect::<Result<Vec<_>>>()?.concat() {
        let mut words = BTreeSet::new();
        collect_words(parse(&file)?.to_token_stream(), &mut words);
        uses.extend(words.intersection(names).map(|name| format!("{}: `{name}`", file.display())));
    }

    let copy = scratch.join("workspace");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    copy_marked(root, &copy)?;
    let mut check = cargo("check --all-features --message-format short --color never");
    check.args(libraries.iter().flat_map(|library| ["--package", library]));
    check.current_dir(&copy).env("CARGO_TARGET_DIR", scratch.join("target"));
    // The first flag allows the mark where it has no effect, and the second overrides any `allow`.
    check.env("CARGO_ENCODED_RUSTFLAGS", "--cap-lints=warn\x1f--force-warn=deprecated");
    let output = check.output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the marked copy does not compile:\n{messages}");
    let is_use = |line: &&str| {
        folders.iter().any(|folder| Path::new(line).starts_with(folder)) && line.ends_with(NOTE)
    };
    uses.extend(messages.lines().filter(is_use).map(str::to_owned));
    Ok(uses)
}

fn collect_words(code: TokenStream, words: &mut BTreeSet<String>) {
    for token in code {
        match token {
            TokenTree::Ident(word) => words.extend([word.to_string()]),
            TokenTree::Group(group) => collect_words(group.stream(), words),
            _ => {}
        }
    }
}

/// Copies the sources in `from`, and marks their hidden items as deprecated.
fn copy_marked(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        let (target, name) = (to.join(&name), name.to_string_lossy());
        if path.is_dir() {
            let is_built = name == "target" || path.join("CACHEDIR.TAG").exists();
            if !is_built && !name.starts_with('.') {
                copy_marked(&path, &target)?;
            }
        } else if name.ends_with(".rs") {
            let code = fs::read_to_string(&path)?;
            let lines = code.lines().map(|line| {
                let hides = line.trim_start().starts_with("#[") && line.contains("doc(hidden");
                if hides { format!("#[deprecated = {NOTE:?}] {line}") } else { line.to_owned() }
            });
            fs::write(target, lines.collect::<Vec<_>>().join("\n"))?;
        } else if [".toml", ".lock", ".md"].iter().any(|ending| name.ends_with(ending)) {
            fs::copy(path, target)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::hidden;

    const BASE: &str = "
        mod private { pub fn exported() {} }
        #[doc(hidden)]
        pub use private::exported;
        #[doc(hidden)]
        pub mod engine { pub use crate::private::exported as inner; }
        pub struct A;
        impl A {
            #[doc(hidden)]
            pub fn len(&self) {}
            pub fn shown(&self) { self.len() }
        }";

    #[test]
    fn a_hidden_item_is_found_however_it_is_reached() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let (root, scratch) = (folder.path().join("root"), folder.path().join("scratch"));
        let write = |name: &str, dependencies: &str, code: &str| {
            let home = root.join("crates").join(name);
            fs::create_dir_all(home.join("src"))?;
            let package = format!("[package]\nname = {name:?}\nedition = \"2024\"\n");
            fs::write(home.join("Cargo.toml"), package + dependencies)?;
            fs::write(home.join("src/lib.rs"), code)
        };
        write("base", "", BASE)?;
        fs::write(root.join("Cargo.toml"), "[workspace]\nmembers = [\"crates/*\"]")?;
        let names = hidden::in_crate(&root.join("crates/base/src"))?.names;
        for (body, count) in [
            ("base::A.shown(); let _ = [1].len();", 0),
            ("#[allow(deprecated)] base::A.len();", 1),
            ("use base::*; exported();", 1),
            ("base::engine::inner();", 1),
        ] {
            write(
                "top",
                "[dependencies]\nbase.path = \"../base\"",
                &format!("pub fn f() {{ {body} }}"),
            )?;
            let uses = hidden_uses(&root, &["top"], &names, &scratch)?;
            assert_eq!(uses.len(), count, "{body}: {uses:?}");
        }
        Ok(())
    }
}
