//! `cargo xtask coefficients`: derives the polynomials and tables of the elementary functions.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::python;
use crate::shell::{self, root};

/// What the script writes, in the order of its arguments.
const FILES: [&str; 3] = [
    "crates/strida-simd/src/math/generated/coefficients.rs",
    "crates/strida-simd/src/math/generated/log_table.rs",
    "crates/strida-simd/tests/math/generated/reference.rs",
];

/// Writes the generated files, or with `--check` fails if they are out of date.
pub fn run(args: &[String]) -> Result<()> {
    let check = args == ["--check"];
    ensure!(check || args.is_empty(), "usage: cargo xtask coefficients [--check]");
    let python = python::environment(&["mpmath"])?;
    let drafts = [0, 1, 2].map(|i| root().join(format!("target/coefficients-{i}.rs")));
    shell::run(
        Command::new(python).arg(root().join("xtask/python/coefficients.py")).args(&drafts),
    )?;
    shell::run(Command::new("rustfmt").current_dir(root()).args(&drafts))?;
    for (draft, file) in drafts.iter().zip(FILES) {
        let (text, path) = (fs::read(draft)?, root().join(file));
        if fs::read(&path).ok().as_ref() != Some(&text) {
            ensure!(!check, "{file} is out of date: run `cargo xtask coefficients`");
            fs::write(path, text)?;
        }
    }
    Ok(())
}
