//! `cargo xtask test-wasm`: the backend suite and the contract program on wasm32, under Node.
//!
//! They run on WASI, which has files, a clock and an output. The library's code is the same for
//! browsers (`wasm32-unknown-unknown`).

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, locked, output, root};

const TARGET: &str = "wasm32-wasip1";
/// Where Debian's package `wasi-libc` puts the C library.
const WASI_LIBC: &str = "/usr/lib/wasm32-wasi";
const PACKAGES: [&str; 3] =
    ["--package=strida", "--package=strida-backend-wasm", "--no-default-features"];
/// How often `--bench` runs each backend.
const ROUNDS: usize = 3;

/// Runs the tests, or one of the two measurements. Other `args` go to `cargo test`.
pub fn run(args: &[String]) -> Result<()> {
    match args {
        [mode, filters @ ..] if mode == "--bench" => compare_calls(filters),
        [mode, filters @ ..] if mode == "--gain" => {
            shell::run(optimised("bench --bench gain")?.arg("--").args(filters))
        }
        [] => shell::run(
            under_node("test --test backend --test wasm --example contract", &[])?.args(PACKAGES),
        ),
        _ => shell::run(under_node("test", &[])?.args(args)),
    }
}

/// Times whole calls on the scalar backend and on this one, in processes that take turns.
fn compare_calls(filters: &[String]) -> Result<()> {
    let mut rows: Vec<(String, [f64; 2])> = Vec::new();
    for (column, backend) in [(0, "scalar"), (1, "wasm")].repeat(ROUNDS) {
        let mut command = optimised("bench --bench wasm")?;
        let report = output(command.arg("--").args(filters).env("STRIDA_BACKEND", backend))?;
        for (at, (name, time)) in report.lines().filter_map(|it| it.split_once('\t')).enumerate() {
            if at == rows.len() {
                rows.push((name.into(), [f64::INFINITY; 2]));
            }
            rows[at].1[column] = rows[at].1[column].min(time.parse()?);
        }
    }
    println!("{:32}{:>9}{:>9}{:>7}", "ns per element", "scalar", "wasm", "gain");
    for (name, [scalar, wasm]) in rows {
        println!("{name:32}{scalar:9.3}{wasm:9.3}{:7.1}", scalar / wasm);
    }
    Ok(())
}

/// Node's first compiler is quick and poor, and a running loop never leaves its code.
fn optimised(subcommand: &str) -> Result<Command> {
    let mut command = under_node(subcommand, &["--no-liftoff"])?;
    command.args(PACKAGES);
    Ok(command)
}

/// A cargo command whose programs run in Node, with those `options`.
fn under_node(subcommand: &str, options: &[&str]) -> Result<Command> {
    output(Command::new("node").arg("--version"))
        .context("install Node; version 20 is known to work")?;
    let script = root().join("xtask/wasm/run.mjs");
    // Node 20 may crash if optimised code calls WASI by its fast path.
    let runner = [
        &["node", "--no-warnings", "--no-turbo-fast-api-calls"],
        options,
        &[&script.to_string_lossy()],
    ]
    .concat()
    .join("', '");
    let mut command = cargo(subcommand);
    command.args(locked()).args(["--target", TARGET]);
    command.args(["--config", &format!("target.{TARGET}.runner = ['{runner}']")]);
    // A panic aborts, so its message must not wait in a buffer.
    command.env("RUST_TEST_NOCAPTURE", "1");
    let libraries = rustlib()?;
    if !libraries.join(TARGET).is_dir() {
        ensure!(
            libraries.join("src/rust/library").is_dir() && Path::new(WASI_LIBC).is_dir(),
            "run `rustup target add {TARGET}`, or install rust-src and Debian's wasi-libc"
        );
        build_standard_library(&mut command);
    }
    Ok(command)
}

fn rustlib() -> Result<PathBuf> {
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
    Ok(Path::new(sysroot.trim()).join("lib/rustlib"))
}

/// For a Rust that has the sources of its library, but not the target. conda-forge's is one.
fn build_standard_library(command: &mut Command) {
    let flags = format!(
        "-Clink-self-contained=no -Lnative={WASI_LIBC} -Clink-arg={WASI_LIBC}/crt1-command.o"
    );
    // The native tests have these checks, which are slow unoptimised.
    let flags = flags + " -Zub-checks=no";
    command.arg("-Zbuild-std=std,panic_abort").env("RUSTC_BOOTSTRAP", "1");
    command.env("CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS", flags);
}
