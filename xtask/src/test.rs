//! `cargo xtask test`: the Rust tests, doc tests included, and then the Python ones.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, locked};
use crate::test_python::Build;
use crate::workspace::package_args;

/// Selects the tests for a sanitizer or an emulator. Doc tests and examples are safe, portable users
/// of code that these reach too, and each would cost a link.
pub const UNIT_AND_INTEGRATION: [&str; 3] = ["--lib", "--test", "*"];

/// The variable that makes a build with debug assertions plan all work, however small.
pub const ALWAYS_PLAN: &str = "STRIDA_ALWAYS_PLAN";

/// Runs the tests, and the unit and integration tests again with all work planned. `args` go to `cargo test`, and with any there is only that one run.
pub fn run(args: &[String]) -> Result<()> {
    shell::run(rust_tests()?.args(args))?;
    if !args.is_empty() {
        return Ok(());
    }
    crate::mistakes::run(&[])?;
    // The backends' suites call kernels directly, and planning does allocate.
    let skipped = ["suite::", "portable_512::", "calls_allocate_little"];
    let mut planned = rust_tests()?;
    planned.args(UNIT_AND_INTEGRATION).arg("--").env(ALWAYS_PLAN, "1");
    shell::run(planned.args(skipped.iter().flat_map(|name| ["--skip", name])))?;
    crate::test_python::run_on(Build::BesideTests, args)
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
