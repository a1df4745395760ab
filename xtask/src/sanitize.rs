//! `cargo xtask sanitize`: the tests under AddressSanitizer and ThreadSanitizer.
//!
//! A sanitizer's finding shows in the exit code, even if every test says that it passed.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{self, output, root};
use crate::test::{UNIT_AND_INTEGRATION, cargo_test};
use crate::workspace::{Member, is_published_without_faer, members};

/// A test runs under ThreadSanitizer if its path, as in `module::name`, has one of these in it.
const THREADED: [&str; 3] = ["thread", "register::", "faulty"];

/// Crates that forbid unsafe code, and whose tests reach none that those of the engine do not.
const SAFE: [&str; 5] =
    ["strida-decompose", "strida-fft", "strida-fft-plans", "strida-layout", "strida-random"];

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
    // Many tests panic on purpose, and their backtraces would take most of the time.
    command.env("RUST_BACKTRACE", "0");
    Ok(())
}

fn address(args: &[String]) -> Result<()> {
    let is_wanted = |name: &str| is_published_without_faer(name) && !SAFE.contains(&name);
    let mut command = cargo_test(is_wanted)?;
    // All features, but for those of the facade that only add a crate that is left out.
    for Member { name, features } in members(is_wanted)? {
        let needed = features
            .iter()
            .filter(|feature| is_wanted(&format!("strida-{feature}")) || name != "strida");
        command.args(needed.flat_map(|feature| ["--features".into(), format!("{name}/{feature}")]));
    }
    // Checks made by calls, as opposed to inline, are much quicker to compile.
    let flags = "-Cllvm-args=-asan-instrumentation-with-call-threshold=0";
    command.args(UNIT_AND_INTEGRATION);
    sanitized(&mut command, "address", flags, "asan")?;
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
    let mut command = cargo_test(|name| ["strida-array", "strida-ufunc"].contains(&name))?;
    command.args(["-Zbuild-std", "--no-default-features", "--features", "strida-array/threads"]);
    sanitized(command.args(["--test", "api", "--test", "engine"]), "thread", "", "tsan")?;
    shell::run(command.args(args).arg("--").args(THREADED)).context("under ThreadSanitizer")
}

#[test]
fn the_crates_that_are_left_out_forbid_unsafe_code() {
    for Member { name, .. } in members(|name| SAFE.contains(&name)).unwrap() {
        let source = std::fs::read_to_string(root().join(format!("crates/{name}/src/lib.rs")));
        assert!(source.unwrap().contains("#![forbid(unsafe_code)]"), "{name}");
    }
}
