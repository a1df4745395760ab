//! `cargo xtask test`: the Rust tests, doc tests included, and then the Python ones.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, locked};
use crate::workspace::package_args;

/// Runs the tests. `args` go to `cargo test`, and with any the Python tests are left out.
pub fn run(args: &[String]) -> Result<()> {
    shell::run(cargo_test(|name| name != "strida-python")?.arg("--all-features").args(args))?;
    if args.is_empty() { crate::test_python::run(args) } else { Ok(()) }
}

/// A `cargo test` command for the packages that `wanted` accepts.
pub fn cargo_test(wanted: impl Fn(&str) -> bool) -> Result<Command> {
    let packages = package_args(wanted)?;
    ensure!(!packages.is_empty(), "the workspace has no package for this task to test");
    let mut command = cargo("test");
    command.args(locked()).args(packages);
    Ok(command)
}
