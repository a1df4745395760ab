//! `cargo xtask test-baseline`: the backend tests on an emulated x86-64 CPU without AVX.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, output};
use crate::test::rust_tests;

/// Runs the tests of the backends and the vector algorithms. `args` go to `cargo test`.
pub fn run(args: &[String]) -> Result<()> {
    let supported = cfg!(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"));
    ensure!(supported, "test-baseline runs only on x86_64-unknown-linux-gnu");
    output(Command::new("qemu-x86_64").arg("--version"))
        .context("install qemu-x86_64; on Debian the package is qemu-user")?;
    let mut command = rust_tests()?;
    command.args(["--test", "backend", "--test", "math"]);
    command.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-x86_64 -cpu Nehalem");
    shell::run(command.args(args))
}
