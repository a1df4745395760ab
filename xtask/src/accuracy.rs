//! `cargo xtask accuracy`: the largest error of each elementary function.

use anyhow::Result;

use crate::shell::{self, cargo};

/// Prints the table of errors, and fails if one breaks its bound.
pub fn run(args: &[String]) -> Result<()> {
    let mut command = cargo("run --release --package strida-simd --example accuracy");
    // Compiling for this processor makes `mul_add` one instruction, and changes no result.
    command.args(["--target-dir", "target/accuracy"]).env("RUSTFLAGS", "-Ctarget-cpu=native");
    shell::run(command.arg("--").args(args))
}
