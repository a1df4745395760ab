//! `cargo xtask test-python`: builds the Python module, and runs its tests against live NumPy.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::python;
use crate::shell::{self, cargo, locked, root, target_dir};

/// What the tests import, besides NumPy.
const PACKAGES: &[&str] =
    &["pytest", "hypothesis", "dask[array,distributed]", "matplotlib", "pandas", "scikit-learn"];

/// Runs the tests. `args` go to pytest. With none, the random tests also meet NumPy 2.4.
pub fn run(args: &[String]) -> Result<()> {
    let python = python::environment(PACKAGES)?;
    let package = build_module(&python, false)?;

    let pytest = |path: &[PathBuf], args: &[String]| {
        let mut pytest = Command::new(&python);
        pytest.current_dir(&package).env("PYTHONPATH", env::join_paths(path)?);
        shell::run(pytest.args(["-m", "pytest", "--quiet"]).args(args))
    };
    pytest(&[package.join("python")], args)?;
    if args.is_empty() {
        pytest(&[package.join("python"), older_numpy(&python)?], &["tests/test_random.py".into()])?;
    }
    Ok(())
}

/// Builds the native module, puts it among the Python files, and returns the crate's folder.
pub fn build_module(python: &Path, optimised: bool) -> Result<PathBuf> {
    let mut build = cargo("build --package strida-python");
    shell::run(
        build.args(optimised.then_some("--release")).args(locked()).env("PYO3_PYTHON", python),
    )?;

    let package = root().join("crates/strida-python");
    let profile = if optimised { "release" } else { "debug" };
    let built = target_dir().join(format!("{profile}/{DLL_PREFIX}_strida{DLL_SUFFIX}"));
    let module = if cfg!(windows) { "_strida.pyd" } else { "_strida.abi3.so" };
    let module = package.join("python/strida").join(module);
    // A running interpreter may have the old file mapped, so it is replaced and not overwritten.
    let _ = fs::remove_file(&module);
    fs::copy(built, module)?;
    Ok(package)
}

/// A folder that holds the release of NumPy before the reference, which Python 3.11 gets.
fn older_numpy(python: &Path) -> Result<PathBuf> {
    let folder = python.parent().unwrap_or(root()).with_file_name("numpy-2.4");
    if !folder.join("numpy").exists() {
        let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
        shell::run(
            Command::new(python).args(install).args(["numpy==2.4.*", "--target"]).arg(&folder),
        )?;
    }
    Ok(folder)
}
