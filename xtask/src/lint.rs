//! `cargo xtask lint`: formatting, lints, documentation and types, in Rust and in Python.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::python;
use crate::shell::{self, cargo, locked, output, root};

/// Pinned, so that a new release of a tool cannot fail an unchanged tree.
const PYTHON_TOOLS: &[&str] = &["ruff==0.17.*", "mypy==2.5.*"];

/// Runs every check, or those of one language, and names all that fail.
pub fn run(args: &[String]) -> Result<()> {
    let checks = match args {
        [] => rust_checks().into_iter().chain(python_checks()?).collect(),
        [language] if language == "rust" => rust_checks(),
        [language] if language == "python" => python_checks()?,
        _ => bail!("usage: cargo xtask lint [rust|python]"),
    };
    let mut failed = Vec::new();
    for (name, mut command) in checks {
        if let Err(error) = shell::run(&mut command) {
            eprintln!("{error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

type Check = (&'static str, Command);

fn rust_checks() -> Vec<Check> {
    let mut clippy = cargo("clippy --workspace --all-targets --all-features");
    clippy.args(locked()).args(["--", "--deny", "warnings"]);
    let embedded = cargo("fmt --check --manifest-path xtask/embedded/Cargo.toml");
    vec![
        ("rustfmt", cargo("fmt --all --check")),
        ("rustfmt of the embedded example", embedded),
        ("clippy", clippy),
        ("rustdoc", rustdoc()),
    ]
}

/// The command that documents the workspace, and fails on any warning.
pub fn rustdoc() -> Command {
    let mut command = cargo("doc --workspace --all-features --no-deps");
    command.args(locked()).env("RUSTDOCFLAGS", "--deny warnings");
    command
}

fn python_checks() -> Result<Vec<Check>> {
    let python = python::environment(PYTHON_TOOLS)?;
    let tool = |args: &[&str]| {
        let mut command = Command::new(&python);
        command.current_dir(root()).arg("-m").args(args);
        command
    };
    let mut checks = vec![
        ("ruff check", tool(&["ruff", "check"])),
        ("ruff format", tool(&["ruff", "format", "--check"])),
    ];
    let files = output(&mut tool(&["ruff", "check", "--show-files"]))?;
    let relative =
        files.lines().map(Path::new).map(|file| file.strip_prefix(root()).unwrap_or(file));
    let mut sources: Vec<&Path> = relative.filter(|file| needs_types(file)).collect();
    // mypy refuses a module that it is given twice, as a stub and as source.
    sources.reverse();
    sources.dedup_by_key(|file| file.with_extension(""));
    if !sources.is_empty() {
        let mut mypy = tool(&["mypy", "--strict"]);
        mypy.args(sources);
        checks.push(("mypy", mypy));
    }
    Ok(checks)
}

/// Whether `file` is Python source other than a test, or the test of what type checkers see.
fn needs_types(file: &Path) -> bool {
    let is_test =
        |part: &str| part == "tests" || part == "conftest.py" || part.starts_with("test_");
    let is_source = file.extension().is_some_and(|ending| ending == "py" || ending == "pyi")
        && !file.iter().any(|part| is_test(&part.to_string_lossy()));
    is_source || file.ends_with("tests/typed_program.py")
}
