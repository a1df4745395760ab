//! Which packages the workspace has.

use anyhow::Result;

use crate::shell::{cargo, locked, output};

/// `--package NAME` for each member of the workspace that `wanted` accepts.
pub fn package_args(wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let list = "tree --workspace --depth 0 --prefix none --color never";
    let members = output(cargo(list).args(locked()))?;
    let names = members.lines().filter_map(|line| line.split_whitespace().next());
    Ok(names
        .filter(|name| wanted(name))
        .flat_map(|name| ["--package".into(), name.into()])
        .collect())
}
