//! Checks that each function and builder of the facade has an example on its own page.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{between, plain};

/// The modules that are other projects' crates, whose docs are not ours to write.
const FOREIGN: [&str; 1] = ["strida::random::rand_core"];

/// The paths of the functions and builders that lack an example, in `module` and below it.
///
/// `folder` has rustdoc's pages for `module`.
pub fn missing(folder: &Path, module: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    if FOREIGN.contains(&module) {
        return Ok(found);
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        match file.split('.').collect::<Vec<_>>()[..] {
            [inner] => found.extend(missing(&path, &format!("{module}::{inner}"))?),
            [kind @ ("fn" | "struct"), item, "html"] => {
                let page = fs::read_to_string(&path)?;
                let own = own_docs(&page);
                // A page with no declaration only redirects from a private path.
                let needs_one =
                    own.contains("item-decl") && (kind == "fn" || is_builder(item, own));
                if needs_one && !own.contains("rust-example-rendered") {
                    found.push(format!("{module}::{item}"));
                }
            }
            _ => {}
        }
    }
    found.sort();
    Ok(found)
}

/// A page without the methods that come from `Deref` and from traits.
fn own_docs(page: &str) -> &str {
    let sections = ["deref-methods", "trait-impl", "synthetic-impl", "blanket-impl"];
    let starts = sections.iter().filter_map(|id| page.find(&format!("<h2 id=\"{id}")));
    &page[..starts.min().unwrap_or(page.len())]
}

/// Whether the struct `name` is a set of options, or has a `run` method that consumes it.
fn is_builder(name: &str, docs: &str) -> bool {
    let is_consuming_run = |method: String| {
        let is_run = method.contains("fn run(") || method.contains("fn run<");
        is_run && method.split('(').any(|rest| rest.trim_start().starts_with("self"))
    };
    name.ends_with("Options")
        || between(docs, "<h4 class=\"code-header\">", "</h4>").map(plain).any(is_consuming_run)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_and_builders_need_an_example_of_their_own() -> Result<()> {
        let page = |docs: &str| format!(r#"<pre class="rust item-decl"></pre>{docs}"#);
        let method = |rest| format!(r#"<h4 class="code-header">pub fn <a>run</a>{rest}</h4>"#);
        let example = r#"<pre class="rust rust-example-rendered"></pre>"#;
        let inherited = format!(r#"<h2 id="trait-implementations">{example}"#);
        let pages = [
            ("fn.shown.html", page(example)),
            ("fn.bare.html", page("")),
            ("private/fn.bare.html", "Redirecting".to_owned()),
            ("random/fn.bare.html", page("")),
            ("random/rand_core/utils/fn.bare.html", page("")),
            ("struct.Shown.html", page(&(method("(self)") + example))),
            ("struct.Bare.html", page(&(method("(self)") + &inherited))),
            ("struct.Generic.html", page(&method("&lt;T&gt;(\n    self,\n    x: T,\n)"))),
            ("struct.BareOptions.html", page("")),
            ("struct.Borrowing.html", page(&method("(&amp;self)"))),
        ];
        let folder = tempfile::tempdir()?;
        for (file, text) in pages {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, text)?;
        }
        let expected = ["Bare", "BareOptions", "Generic", "bare", "random::bare"];
        assert_eq!(missing(folder.path(), "strida")?, expected.map(|it| format!("strida::{it}")));
        Ok(())
    }
}
