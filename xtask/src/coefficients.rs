//! `cargo xtask coefficients` and `random-tables`: constants that a script derives with mpmath.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::python;
use crate::shell::{self, root};

/// Derives the polynomials and tables of the elementary functions.
pub fn run(args: &[String]) -> Result<()> {
    let files = [
        "crates/strida-simd/src/math/generated/coefficients.rs",
        "crates/strida-simd/src/math/generated/log_table.rs",
        "crates/strida-simd/tests/math/generated/reference.rs",
    ];
    derive("coefficients", &files, args)
}

/// Derives the tables of `strida-random`.
pub fn random_tables(args: &[String]) -> Result<()> {
    let files = [
        "crates/strida-random/src/generated/ziggurats.rs",
        "crates/strida-random/src/generated/log_factorials.rs",
        "crates/strida-random/src/generated/twister_jump.rs",
    ];
    derive("random-tables", &files, args)
}

/// Has the script of `task` write `files`, or with `--check` fails if they are out of date.
fn derive(task: &str, files: &[&str], args: &[String]) -> Result<()> {
    let check = args == ["--check"];
    ensure!(check || args.is_empty(), "usage: cargo xtask {task} [--check]");
    let python = python::environment(&["mpmath"])?;
    let script = root().join(format!("xtask/python/{}.py", task.replace('-', "_")));
    let drafts: Vec<_> =
        (0..files.len()).map(|i| root().join(format!("target/{task}-{i}.rs"))).collect();
    shell::run(Command::new(python).arg(script).args(&drafts))?;
    shell::run(Command::new("rustfmt").current_dir(root()).args(&drafts))?;
    for (draft, file) in drafts.iter().zip(files) {
        let (text, path) = (fs::read(draft)?, root().join(file));
        if fs::read(&path).ok().as_ref() != Some(&text) {
            ensure!(!check, "{file} is out of date: run `cargo xtask {task}`");
            fs::write(path, text)?;
        }
    }
    Ok(())
}
