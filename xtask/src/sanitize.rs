//! `cargo xtask sanitize`: the tests under AddressSanitizer and ThreadSanitizer.
//!
//! A sanitizer's finding shows in the exit code, even if every test says that it passed.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{self, cargo, locked, output, root};
use crate::test::cargo_test;

/// Runs both sanitizers, or one with further arguments for `cargo test`.
pub fn run(args: &[String]) -> Result<()> {
    match args {
        [] => address(&[]).and_then(|()| thread(&[])),
        [name, rest @ ..] if name == "address" => address(rest),
        [name, rest @ ..] if name == "thread" => thread(rest),
        _ => bail!("usage: cargo xtask sanitize [address|thread [CARGO_ARGS]]"),
    }
}

/// Has a cargo command build with the sanitizer `name` and further compiler `flags`, in a folder of
/// `target` that is its own. Naming the host as the target keeps both from build scripts.
pub fn sanitized(command: &mut Command, name: &str, flags: &str, folder: &str) -> Result<()> {
    let host = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    command.args(["--target", host.trim(), "--target-dir"]).arg(root().join("target").join(folder));
    command.env("RUSTFLAGS", format!("-Zsanitizer={name} {flags}"));
    command.env("RUSTC_BOOTSTRAP", "1").env("CARGO_INCREMENTAL", "0");
    Ok(())
}

fn address(args: &[String]) -> Result<()> {
    // These have no part in the library's unsafe code, or need an interpreter to run.
    let skipped = ["strida-benches", "strida-layout", "strida-python", "xtask"];
    let mut command = cargo_test(|name| !skipped.contains(&name))?;
    // Checks made by calls, as opposed to inline, are much quicker to compile.
    let flags = "-Cllvm-args=-asan-instrumentation-with-call-threshold=0";
    sanitized(command.args(["--tests", "--all-features"]), "address", flags, "asan")?;
    // Tests ask for more memory than there is, and expect an error. The second variable tells the
    // tests that cap the address space that a sanitizer needs terabytes of it.
    command.env("ASAN_OPTIONS", "allocator_may_return_null=1").env("STRIDA_SANITIZED", "1");
    shell::run(command.args(args))
}

fn thread(args: &[String]) -> Result<()> {
    // The standard library is rebuilt, or the sanitizer would not see its locks.
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
    let sources = Path::new(sysroot.trim()).join("lib/rustlib/src/rust/library");
    ensure!(sources.is_dir(), "ThreadSanitizer needs `rustup component add rust-src`");
    let mut command = cargo("test -Zbuild-std --package strida-ufunc --test engine");
    sanitized(command.args(locked()), "thread", "", "tsan")?;
    shell::run(command.args(args)).context("under ThreadSanitizer")
}
