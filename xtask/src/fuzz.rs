//! `cargo xtask fuzz`: runs the targets in `xtask/fuzz` under libFuzzer and AddressSanitizer.
//!
//! The folder is laid out for `cargo fuzz`, but this task needs only a C++ compiler.

use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::sanitize::sanitized;
use crate::shell::{self, cargo, root};

const DEFAULT_SECONDS: u32 = 600;

/// What libFuzzer steers by.
const COVERAGE: &str = "--cfg fuzzing -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";

/// Runs one target or each in turn, and stops at the first find.
pub fn run(args: &[String]) -> Result<()> {
    let (names, seconds) = match args.last().map(|last| last.parse::<u32>()) {
        Some(Ok(seconds)) => (&args[..args.len() - 1], seconds),
        _ => (args, DEFAULT_SECONDS),
    };
    ensure!(seconds > 0, "a target must run for at least one second");
    let targets = targets()?;
    match names {
        [] => targets.iter().try_for_each(|target| fuzz(target, seconds)),
        [name] if targets.contains(name) => fuzz(name, seconds),
        _ => bail!("usage: cargo xtask fuzz [{}] [SECONDS]", targets.join("|")),
    }
}

fn targets() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(root().join("xtask/fuzz/fuzz_targets"))? {
        names.extend(file?.path().file_stem().map(|stem| stem.to_string_lossy().into_owned()));
    }
    names.sort();
    Ok(names)
}

fn fuzz(target: &str, seconds: u32) -> Result<()> {
    let [corpus, seeds, finds] = ["corpus", "seeds", "artifacts"]
        .map(|folder| root().join("xtask/fuzz").join(folder).join(target));
    fs::create_dir_all(&corpus)?;
    fs::create_dir_all(&finds)?;
    let mut command = cargo("run --release --manifest-path xtask/fuzz/Cargo.toml --bin");
    sanitized(command.arg(target), "address", COVERAGE, "fuzz")?;
    command.env("ASAN_OPTIONS", "allocator_may_return_null=1:detect_odr_violation=0");
    // Left to itself, libFuzzer would spend minutes on inputs too short to be a sequence of steps.
    command.args(["--", "-max_len=512", "-len_control=0", "-timeout=20"]);
    command.arg(format!("-max_total_time={seconds}"));
    command.arg(format!("-artifact_prefix={}/", finds.display()));
    command.arg(corpus).args(Some(seeds).filter(|seeds| seeds.is_dir()));
    shell::run(&mut command).with_context(|| format!("any find is in {}", finds.display()))
}
