//! `cargo xtask bench`: strida against NumPy, ndarray and, on request, more peers.

use std::process::Command;

use anyhow::Result;

use crate::shell::{self, cargo, root};
use crate::{python, test_python};

/// Sets up the Python peers, and hands `args` to the benchmark program.
pub fn run(args: &[String]) -> Result<()> {
    let is_script =
        |arg: &&String| ["--calls", "--fusion", "--npbench", "--sweep"].contains(&arg.as_str());
    if let Some(flag) = args.iter().find(is_script) {
        return script(&flag[2..], args.iter().filter(|arg| *arg != flag));
    }
    if args.iter().any(|arg| arg == "--typed") {
        return shell::run(
            cargo("run --release --package strida-benches --bin typed --").args(args),
        );
    }
    let peers = args.iter().any(|arg| arg == "--peers");
    let python = python::environment(if peers { &["numexpr", "torch", "jax[cpu]"] } else { &[] })?;
    let mut command = cargo("run --release --package strida-benches --bin compare --");
    shell::run(command.args(args).env("STRIDA_BENCH_PYTHON", python))
}

/// Runs a script of `benches` on an optimised build of the Python package.
fn script<'a>(name: &str, args: impl Iterator<Item = &'a String>) -> Result<()> {
    // Some of NPBench's inputs are made with SciPy.
    let python = python::environment(if name == "npbench" { &["scipy"] } else { &[] })?;
    let package = test_python::build_module(&python, test_python::Build::Optimised)?;
    let mut command = Command::new(python);
    command.arg(root().join(format!("benches/{name}.py"))).args(args);
    shell::run(command.env("PYTHONPATH", package.join("python")))
}
