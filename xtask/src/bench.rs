//! `cargo xtask bench`: strida against NumPy, ndarray and, on request, more peers.

use std::process::Command;

use anyhow::Result;

use crate::shell::{self, cargo, root};
use crate::{python, test_python};

/// Sets up the Python peers, and hands `args` to the benchmark program.
pub fn run(args: &[String]) -> Result<()> {
    if args.iter().any(|arg| arg == "--calls") {
        return calls(args.iter().filter(|arg| *arg != "--calls"));
    }
    let peers = args.iter().any(|arg| arg == "--peers");
    let python = python::environment(if peers { &["numexpr", "torch", "jax[cpu]"] } else { &[] })?;
    let mut command = cargo("run --release --package strida-benches --bin compare --");
    shell::run(command.args(args).env("STRIDA_BENCH_PYTHON", python))
}

/// Times small calls from Python, whose code contains one of `filters` if there are any.
fn calls<'a>(filters: impl Iterator<Item = &'a String>) -> Result<()> {
    let python = python::environment(&[])?;
    let package = test_python::build_module(&python, test_python::Build::Optimised)?;
    let mut command = Command::new(python);
    command.arg(root().join("benches/calls.py")).args(filters);
    shell::run(command.env("PYTHONPATH", package.join("python")))
}
