//! `cargo xtask test-python`: builds the Python module, and runs its tests against live NumPy.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::Result;

use crate::python;
use crate::shell::{self, cargo, locked, root, target_dir};
use crate::test::ALWAYS_PLAN;

/// What the tests import, besides NumPy.
const PACKAGES: &[&str] = &[
    "pytest",
    "hypothesis",
    "dask[array,distributed]",
    "matplotlib",
    "numba",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "xarray",
];

/// These take minutes and test only the engine, so they run on one interpreter.
const ONLY_ONCE: &[&str] = &["scratch_memory", "changing_input"];

/// These compare the engine's values with NumPy's. They run as usual and with all work planned, and
/// a further interpreter would compute the same again.
const ONLY_TWICE: &[&str] = &["edge_values", "intermediates", "random"];

/// How the native module is built.
#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Debug,
    /// With the features that the Rust tests have, so that it shares every crate below it with them.
    BesideTests,
    Optimised,
}

/// Runs the tests on a debug build. `args` go to pytest.
pub fn run(args: &[String]) -> Result<()> {
    run_on(Build::Debug, args)
}

/// Runs the tests, and meanwhile again on each interpreter in `$STRIDA_OTHER_PYTHONS` in turn, with
/// the same module. On the first of those, the engine plans all work, however small. `args` go to pytest.
pub fn run_on(build: Build, args: &[String]) -> Result<()> {
    let python = python::environment(PACKAGES)?;
    let package = build_module(&python, build)?;

    let pytest = |python: &Path, left_out: &[&str], planned: bool| {
        let mut pytest = Command::new(python);
        pytest.current_dir(&package).env("PYTHONPATH", package.join("python"));
        pytest.envs(planned.then_some((ALWAYS_PLAN, "1")));
        // Many tests start an interpreter, which would otherwise compile the package again.
        pytest.env_remove("PYTHONDONTWRITEBYTECODE").args(["-m", "pytest", "--quiet"]);
        pytest.args(left_out.iter().map(|topic| format!("--ignore=tests/test_{topic}.py")));
        shell::run(pytest.args(args))
    };
    let others = env::var_os("STRIDA_OTHER_PYTHONS").unwrap_or_default();
    let others = env::split_paths(&others).filter(|base| !base.as_os_str().is_empty());
    thread::scope(|scope| {
        let main = scope.spawn(|| pytest(&python, &[], false));
        let rest = others.enumerate().try_for_each(|(index, base)| {
            let left_out = [ONLY_ONCE, if index == 0 { &[] } else { ONLY_TWICE }].concat();
            pytest(&python::environment_on(&base, PACKAGES)?, &left_out, index == 0)
        });
        main.join().expect("the thread only runs a command").and(rest)
    })
}

/// Builds the native module, puts it among the Python files, and returns the crate's folder.
pub fn build_module(python: &Path, build: Build) -> Result<PathBuf> {
    let mut command = cargo(match build {
        Build::Debug => "build --package strida-python",
        // Naming a test brings in the features that development dependencies ask for.
        Build::BesideTests => "build --workspace --all-features --lib --test shared",
        Build::Optimised => "build --package strida-python --profile python",
    });
    shell::run(command.args(locked()).env("PYO3_PYTHON", python))?;

    let package = root().join("crates/strida-python");
    let profile = if build == Build::Optimised { "python" } else { "debug" };
    let built = target_dir().join(format!("{profile}/{DLL_PREFIX}_strida{DLL_SUFFIX}"));
    let module = if cfg!(windows) { "_strida.pyd" } else { "_strida.abi3.so" };
    let module = package.join("python/strida").join(module);
    // A running interpreter may have the old file mapped, so it is replaced and not overwritten.
    let _ = fs::remove_file(&module);
    fs::copy(built, module)?;
    Ok(package)
}
