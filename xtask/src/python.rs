//! The Python environment in which tasks run NumPy and the Python tools.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{output, root, run};

/// The NumPy that is the reference, and the oldest Python 3 that it supports.
const NUMPY: &str = "numpy==2.5.*";
const OLDEST_MINOR: u32 = 12;

/// The interpreter of a virtual environment under `target/` that has NumPy and `packages`.
///
/// `packages` are pip requirements, and only those that are missing are installed. The environment
/// is built on `$STRIDA_PYTHON`, whose packages it can see; or else on the newest Python on `PATH`
/// that NumPy 2.5 supports; or else on one from micromamba; or else on `python3`.
pub fn environment(packages: &[&str]) -> Result<PathBuf> {
    let requested = env::var_os("STRIDA_PYTHON").unwrap_or_default();
    set_up(&root().join("target/python"), &requested, packages)
}

/// As [`environment`], but a separate one that is built on the interpreter `base`.
pub fn environment_on(base: &Path, packages: &[&str]) -> Result<PathBuf> {
    let minor = minor_version(base).with_context(|| format!("cannot run {}", base.display()))?;
    set_up(&root().join(format!("target/python/3.{minor}")), base.as_os_str(), packages)
}

fn set_up(home: &Path, requested: &OsStr, packages: &[&str]) -> Result<PathBuf> {
    fs::create_dir_all(home)?;
    let lock = fs::File::create(home.join("lock"))?;
    lock.lock().context("cannot lock the Python environment")?;

    let python = virtual_environment(home, requested)?;
    let numpy = if minor_version(&python).is_some_and(|minor| minor >= OLDEST_MINOR) {
        NUMPY
    } else {
        eprintln!("note: NumPy 2.5 needs Python 3.{OLDEST_MINOR}, so an older NumPy is used");
        "numpy"
    };
    // Few of the modules are ever imported, and compiling them all takes most of an installation.
    run(Command::new(&python)
        .args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--no-compile",
            numpy,
        ])
        .args(packages))?;
    Ok(python)
}

/// Reuses the environment in `home`, unless it is broken or was built on another interpreter.
fn virtual_environment(home: &Path, requested: &OsStr) -> Result<PathBuf> {
    let (venv, stamp) = (home.join("venv"), home.join("requested"));
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let same_request = fs::read(&stamp).is_ok_and(|old| old == requested.as_encoded_bytes());
    if same_request && minor_version(&python).is_some() {
        return Ok(python);
    }
    let base = if requested.is_empty() { find_interpreter(home)? } else { requested.into() };
    eprintln!("setting up {} from {}", venv.display(), base.display());
    // The stamp stands for a finished setup, so an interrupted one must not leave it behind.
    if stamp.exists() {
        fs::remove_file(&stamp)?;
    }
    let shared = (!requested.is_empty()).then_some("--system-site-packages");
    run(Command::new(base).args(["-m", "venv", "--clear"]).args(shared).arg(&venv))
        .context("this task needs Python 3 with its venv module; STRIDA_PYTHON can name one")?;
    fs::write(stamp, requested.as_encoded_bytes())?;
    Ok(python)
}

fn find_interpreter(home: &Path) -> Result<PathBuf> {
    if let Some(python) = newest_on_path() {
        return Ok(python);
    }
    if output(Command::new("micromamba").arg("--version")).is_err() {
        return Ok("python3".into());
    }
    let prefix = home.join("conda");
    let python = prefix.join(if cfg!(windows) { "python.exe" } else { "bin/python" });
    if minor_version(&python).is_none() {
        run(Command::new("micromamba")
            .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix)
            .arg("python=3.13"))?;
    }
    Ok(python)
}

/// Each candidate is run, since version managers put names on `PATH` that do not work.
fn newest_on_path() -> Option<PathBuf> {
    let names = (OLDEST_MINOR..OLDEST_MINOR + 10).map(|minor| format!("python3.{minor}"));
    let usable = names.chain(["python3".into()]).map(PathBuf::from).filter_map(|python| {
        let minor = minor_version(&python).filter(|&minor| minor >= OLDEST_MINOR)?;
        Some((minor, python))
    });
    usable.max().map(|(_, python)| python)
}

/// The `x` of Python 3.x, if `python` runs and can put pip in a virtual environment.
fn minor_version(python: &Path) -> Option<u32> {
    let script = "import ensurepip, sys; print(sys.version_info.minor)";
    output(Command::new(python).args(["-c", script])).ok()?.trim().parse().ok()
}
