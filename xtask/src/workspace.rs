//! Which packages the workspace has.

use anyhow::Result;

use crate::shell::{cargo, locked, output};

/// The members that have `publish = false`.
const UNPUBLISHED: [&str; 3] = ["strida-benches", "strida-python", "xtask"];

/// A member of the workspace.
pub struct Member {
    pub name: String,
    /// Its features, but for `default`.
    pub features: Vec<String>,
}

/// Whether the member `name` is one of the library crates that users depend on.
pub fn is_published(name: &str) -> bool {
    !UNPUBLISHED.contains(&name)
}

/// Whether the member `name` is published and can be built without faer, which is slow to compile.
/// The tasks that build the workspace once more leave the others out.
pub fn is_published_without_faer(name: &str) -> bool {
    is_published(name) && !["strida-decompose", "strida-linalg"].contains(&name)
}

/// The members that `wanted` accepts.
pub fn members(wanted: impl Fn(&str) -> bool) -> Result<Vec<Member>> {
    let mut list = cargo("tree --workspace --all-features --depth 0 --prefix none --color never");
    let lines = output(list.args(["--format", "{f}|{p}"]).args(locked()))?;
    Ok(lines.lines().filter_map(Member::parse).filter(|member| wanted(&member.name)).collect())
}

/// `--package NAME` for each member that `wanted` accepts.
pub fn package_args(wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    Ok(members(wanted)?.into_iter().flat_map(|member| ["--package".into(), member.name]).collect())
}

impl Member {
    fn parse(line: &str) -> Option<Self> {
        let (features, package) = line.split_once('|')?;
        let features = features.split(',').filter(|name| !["", "default"].contains(name));
        Some(Self {
            name: package.split_whitespace().next()?.to_owned(),
            features: features.map(str::to_owned).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_come_with_their_features() {
        let found = members(|name| name == "strida-io" || name == "strida-layout").unwrap();
        let [io, layout] = &found[..] else { panic!("there are {} members", found.len()) };
        assert!(io.features.contains(&"npz".to_owned()) && layout.features.is_empty());
    }
}
