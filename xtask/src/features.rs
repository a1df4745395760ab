//! `cargo xtask features`: each published crate compiles alone, with no feature and with each one.
//!
//! A build of the whole workspace cannot show that, since cargo merges the features that any of its
//! members asks for. The crates on faer have no features, and are checked through `strida`'s `linalg`.

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, locked};
use crate::workspace::{is_published_without_faer, members};

/// Checks each combination, and stops at the first that fails.
pub fn run(args: &[String]) -> Result<()> {
    ensure!(args.is_empty(), "usage: cargo xtask features");
    for member in members(is_published_without_faer)? {
        for feature in std::iter::once("").chain(member.features.iter().map(String::as_str)) {
            eprintln!("checking {} with [{feature}]", member.name);
            let mut check = cargo("check --quiet --no-default-features");
            check.args(["--package", &member.name, "--features", feature]);
            shell::run(check.args(locked()))?;
        }
    }
    Ok(())
}
