//! `cargo xtask fixtures`: records NumPy's answers, so that the tests need only Rust.
//!
//! Each script in `xtask/fixtures` covers one topic. It runs from the workspace root and writes
//! files under `crates/*/tests/generated`. Scripts whose names start with `_` are shared modules.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::python;
use crate::shell::{self, root};

/// Runs the scripts of the given topics, or all. With `--check`, fails if that changes a fixture,
/// and leaves the files as they were.
pub fn run(args: &[String]) -> Result<()> {
    let (flags, topics): (Vec<_>, Vec<_>) = args.iter().partition(|arg| *arg == "--check");
    let scripts = scripts(&topics)?;
    if flags.is_empty() {
        return record(&scripts);
    }
    let before = fixtures()?;
    let outcome = record(&scripts);
    let stale = restore(&before)?;
    outcome?;
    ensure!(stale.is_empty(), "NumPy's answers differ from {stale:?}; run `cargo xtask fixtures`");
    Ok(())
}

fn scripts(topics: &[&String]) -> Result<Vec<PathBuf>> {
    let mut all = BTreeMap::new();
    for path in entries(&root().join("xtask/fixtures"))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(topic) = name.strip_suffix(".py").filter(|topic| !topic.starts_with('_')) {
            all.insert(topic.to_owned(), path.clone());
        }
    }
    for topic in topics {
        ensure!(all.contains_key(*topic), "no topic '{topic}'; there are {:?}", all.keys());
    }
    all.retain(|topic, _| topics.is_empty() || topics.contains(&topic));
    Ok(all.into_values().collect())
}

fn record(scripts: &[PathBuf]) -> Result<()> {
    let requirements = fs::read_to_string(root().join("xtask/fixtures/requirements.txt"))?;
    let python = python::environment(&requirements.lines().collect::<Vec<_>>())?;
    scripts.iter().try_for_each(|script| {
        shell::run(Command::new(&python).current_dir(root()).arg("-B").arg(script))
    })
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// The contents of every fixture.
fn fixtures() -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let crates = entries(&root().join("crates"))?;
    let mut pending: Vec<_> = crates.iter().map(|path| path.join("tests/generated")).collect();
    let mut files = BTreeMap::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(entries(&path)?);
        } else if path.exists() {
            files.insert(path.clone(), fs::read(path)?);
        }
    }
    Ok(files)
}

/// Puts the fixtures back as they were, and names those that had changed.
fn restore(before: &BTreeMap<PathBuf, Vec<u8>>) -> Result<BTreeSet<PathBuf>> {
    let after = fixtures()?;
    let paths = before.keys().chain(after.keys());
    let changed: BTreeSet<_> = paths.filter(|&p| before.get(p) != after.get(p)).cloned().collect();
    for path in &changed {
        before.get(path).map_or_else(|| fs::remove_file(path), |old| fs::write(path, old))?;
    }
    Ok(changed)
}
