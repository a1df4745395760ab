//! `cargo xtask bench`: strida against NumPy, ndarray and, on request, more peers.

use anyhow::Result;

use crate::python;
use crate::shell::{self, cargo};

/// Sets up the Python peers, and hands `args` to the benchmark program.
pub fn run(args: &[String]) -> Result<()> {
    let peers = args.iter().any(|arg| arg == "--peers");
    let python = python::environment(if peers { &["numexpr", "torch", "jax[cpu]"] } else { &[] })?;
    let mut command = cargo("run --release --package strida-benches --bin compare --");
    shell::run(command.args(args).env("STRIDA_BENCH_PYTHON", python))
}
