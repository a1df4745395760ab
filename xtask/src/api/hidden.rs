//! Finds the `#[doc(hidden)]` items of a crate.
//!
//! Each name that a hidden `use` exports counts as one item, and so does each public item inside a
//! hidden module or `impl`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, TraitItem, UseTree, Visibility};

/// What a crate hides.
#[derive(Debug, Default)]
pub struct Hidden {
    /// The name of each item.
    pub items: Vec<String>,
    /// The names of the re-exports, modules and trait members, whose uses the compiler cannot flag.
    pub names: BTreeSet<String>,
}

/// The hidden items of the crate whose sources are in `folder`.
pub fn in_crate(folder: &Path) -> Result<Hidden> {
    let mut finder = Finder { hidden: Hidden::default(), is_inside: false, problem: None };
    for file in sources(folder)? {
        finder.visit_file(&parse(&file)?);
        if let Some(problem) = finder.problem {
            bail!("{} hides {problem}, whose items cannot be counted; name them", file.display());
        }
    }
    Ok(finder.hidden)
}

/// The Rust files in `folder` and below.
pub fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(sources(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

pub fn parse(file: &Path) -> Result<syn::File> {
    syn::parse_file(&fs::read_to_string(file)?).with_context(|| file.display().to_string())
}

/// How often `doc(hidden)` occurs in some code, outside its strings and comments.
fn markers(code: &impl ToTokens) -> usize {
    code.to_token_stream().to_string().matches("doc (hidden").count()
}

fn is_hidden(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|it| it.meta.require_list().is_ok_and(|list| markers(list) > 0))
}

struct Finder {
    hidden: Hidden,
    /// Whether the item at hand is inside a hidden module or `impl`.
    is_inside: bool,
    problem: Option<&'static str>,
}

impl Finder {
    fn hides(&self, attributes: &[Attribute], visibility: &Visibility) -> bool {
        is_hidden(attributes) || self.is_inside && matches!(visibility, Visibility::Public(_))
    }

    fn add_exports(&mut self, tree: &UseTree) {
        let name = match tree {
            UseTree::Path(path) => return self.add_exports(&path.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|it| self.add_exports(it)),
            UseTree::Glob(_) => return self.problem = Some("a glob"),
            UseTree::Name(name) => name.ident.to_string(),
            UseTree::Rename(rename) => rename.rename.to_string(),
        };
        // A path into a hidden module has that module's name in it.
        self.hidden.names.extend((!self.is_inside).then(|| name.clone()));
        self.hidden.items.push(name);
    }
}

impl Visit<'_> for Finder {
    fn visit_file(&mut self, file: &syn::File) {
        if is_hidden(&file.attrs) {
            self.problem = Some("a whole file");
        }
        visit::visit_file(self, file);
    }

    fn visit_item(&mut self, item: &Item) {
        let was_inside = self.is_inside;
        let named = match item {
            Item::Const(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Enum(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Fn(it) => Some((&it.attrs, &it.vis, &it.sig.ident)),
            Item::Static(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Struct(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Trait(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Type(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Union(it) => Some((&it.attrs, &it.vis, &it.ident)),
            Item::Macro(it) => {
                it.ident.as_ref().map(|name| (&it.attrs, &Visibility::Inherited, name))
            }
            _ => None,
        };
        if let Some((_, _, name)) = named.filter(|it| self.hides(it.0, it.1)) {
            self.hidden.items.push(name.to_string());
        }
        match item {
            Item::Use(it) if self.hides(&it.attrs, &it.vis) => self.add_exports(&it.tree),
            Item::Impl(it) => self.is_inside |= is_hidden(&it.attrs),
            Item::Mod(it) if self.hides(&it.attrs, &it.vis) => {
                self.problem = self.problem.or(it.content.is_none().then_some("a whole file"));
                self.hidden.names.insert(it.ident.to_string());
                self.is_inside = true;
            }
            _ => {}
        }
        visit::visit_item(self, item);
        self.is_inside = was_inside;
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        let named = match item {
            ImplItem::Const(it) => Some((&it.attrs, &it.vis, &it.ident)),
            ImplItem::Fn(it) => Some((&it.attrs, &it.vis, &it.sig.ident)),
            _ => None,
        };
        if let Some((_, _, name)) = named.filter(|it| self.hides(it.0, it.1)) {
            self.hidden.items.push(name.to_string());
        }
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        let named = match item {
            TraitItem::Const(it) => Some((&it.attrs, &it.ident)),
            TraitItem::Fn(it) => Some((&it.attrs, &it.sig.ident)),
            TraitItem::Type(it) => Some((&it.attrs, &it.ident)),
            _ => None,
        };
        if let Some((_, name)) = named.filter(|it| is_hidden(it.0)) {
            self.hidden.items.push(name.to_string());
            self.hidden.names.insert(name.to_string());
        }
        visit::visit_trait_item(self, item);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        let name = || field.ident.as_ref().map_or("a field".into(), ToString::to_string);
        self.hidden.items.extend(is_hidden(&field.attrs).then(name));
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.hidden.items.extend(is_hidden(&variant.attrs).then(|| variant.ident.to_string()));
        visit::visit_variant(self, variant);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.hidden.items.extend(vec!["an item in a macro".to_owned(); markers(&call.tokens)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(code: &str) -> Finder {
        let mut finder = Finder { hidden: Hidden::default(), is_inside: false, problem: None };
        finder.visit_file(&syn::parse_file(code).unwrap());
        finder
    }

    #[test]
    fn every_item_behind_a_marker_counts() {
        let found = find(
            "#[doc(hidden)] pub use x::{a, y::z as b};
             #[doc(hidden)] pub mod engine { pub use x::c; pub fn d() {} fn private() {} }
             impl T { #[doc(hidden)] pub fn e() {} pub fn shown() {} }
             #[doc(hidden)] impl T { pub fn f() {} }
             pub trait U { #[cfg_attr(unix, doc(hidden))] fn g(); }
             /// Not `doc (hidden)`.
             pub enum V { #[doc(hidden)] H, I { #[doc(hidden)] j: u8 } }",
        );
        assert_eq!(found.hidden.items, ["a", "b", "c", "d", "e", "f", "g", "H", "j"]);
        assert_eq!(Vec::from_iter(found.hidden.names), ["a", "b", "engine", "g"]);
        assert_eq!(find("m! { #[doc(hidden)] pub fn k() {} }").hidden.items.len(), 1);
    }

    #[test]
    fn what_cannot_be_counted_is_refused() {
        for code in ["#[doc(hidden)] pub use x::*;", "#[doc(hidden)] pub mod m;", "#![doc(hidden)]"]
        {
            assert!(find(code).problem.is_some(), "{code}");
        }
    }
}
