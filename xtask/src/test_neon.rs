//! `cargo xtask test-neon`: the tests on 64-bit Arm, emulated unless this machine is one.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, output};
use crate::test::cargo_test;
use crate::workspace::is_published;

const TARGET: &str = "aarch64-unknown-linux-gnu";

/// Cargo's settings for the target, with the values that suit Debian's cross packages. They are
/// not in `.cargo/config.toml`, where they would break real Arm machines.
const CROSS_TOOLS: [(&str, &str, &[&str]); 2] = [
    ("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc", &[]),
    (
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
        "qemu-aarch64",
        &["-L /usr/aarch64-linux-gnu"],
    ),
];

/// Runs the tests of the library crates. `args` go to `cargo test`.
pub fn run(args: &[String]) -> Result<()> {
    let mut command = cargo_test(is_published)?;
    if !cfg!(target_arch = "aarch64") {
        // Doc tests would each start the emulator, and reach no code that the others do not.
        command.args(["--tests", "--target", TARGET]);
        for (variable, program, options) in CROSS_TOOLS {
            if env::var_os(variable).is_none() {
                output(Command::new(program).arg("--version")).with_context(|| {
                    format!(
                        "install {program} or set {variable}; on Debian the packages are \
                         qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"
                    )
                })?;
                command.env(variable, [&[program], options].concat().join(" "));
            }
        }
    }
    shell::run(command.args(args))
}
