//! `cargo xtask test`: the Rust tests, doc tests included, and then the Python ones.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, locked};
use crate::workspace::package_args;

/// Selects the tests for a sanitizer or an emulator. Doc tests and examples are safe, portable users
/// of code that these reach too, and each would cost a link.
pub const UNIT_AND_INTEGRATION: [&str; 3] = ["--lib", "--test", "*"];

/// Runs the tests. `args` go to `cargo test`, and with any the Python tests are left out.
pub fn run(args: &[String]) -> Result<()> {
    shell::run(rust_tests()?.args(args))?;
    if args.is_empty() { crate::test_python::run(args) } else { Ok(()) }
}

/// A `cargo test` command for all that needs no Python. Tasks that start from it share one build.
pub fn rust_tests() -> Result<Command> {
    let mut command = cargo_test(|name| name != "strida-python")?;
    command.arg("--all-features");
    Ok(command)
}

/// A `cargo test` command for the packages that `wanted` accepts.
pub fn cargo_test(wanted: impl Fn(&str) -> bool) -> Result<Command> {
    let packages = package_args(wanted)?;
    ensure!(!packages.is_empty(), "the workspace has no package for this task to test");
    let mut command = cargo("test");
    command.args(locked()).args(packages);
    Ok(command)
}
