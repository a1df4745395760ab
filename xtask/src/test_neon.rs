//! `cargo xtask test-neon`: the tests on 64-bit Arm, emulated unless this machine is one.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, output};
use crate::test::{UNIT_AND_INTEGRATION, cargo_test};
use crate::workspace::is_published;

const TARGET: &str = "aarch64-unknown-linux-gnu";

/// Cargo's settings for the target, with the values that suit Debian's cross packages. They are
/// not in `.cargo/config.toml`, where they would break real Arm machines.
const CROSS_TOOLS: [(&str, &str, &[&str]); 2] = [
    ("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc", &[]),
    (
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
        "qemu-aarch64",
        // The default processor has SVE, which glibc's `memcpy` then uses, and which is slow to
        // emulate. This one also faults on anything newer than Armv8.0.
        &["-cpu cortex-a72 -L /usr/aarch64-linux-gnu"],
    ),
];

/// Long tests of code that is the same on every architecture, which emulation leaves out.
const PORTABLE: [&str; 5] = [
    "conformance::",
    "portable_512::",
    "calls_allocate_little_beyond_their_results",
    "every_ufunc_gives_numpys_result_dtype",
    "mixed_operations_leave_memory_flat",
];

/// Crates whose only code for Arm is that of a dependency. Emulation leaves them out too.
const ON_DEPENDENCIES: [&str; 5] =
    ["strida-decompose", "strida-fft", "strida-fft-plans", "strida-linalg", "strida-strings"];

/// Runs the tests of the library crates. `args` go to `cargo test`.
pub fn run(args: &[String]) -> Result<()> {
    let is_emulated = !cfg!(target_arch = "aarch64");
    let mut command =
        cargo_test(|name| is_published(name) && !(is_emulated && ON_DEPENDENCIES.contains(&name)))?;
    if is_emulated {
        command.args(UNIT_AND_INTEGRATION).args(["--target", TARGET]);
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
    command.args(args);
    if is_emulated && args.is_empty() {
        command.arg("--").args(PORTABLE.iter().flat_map(|name| ["--skip", name]));
    }
    shell::run(&mut command)
}
