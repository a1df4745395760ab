//! `cargo xtask test-embedded`: the example in `xtask/embedded`, on an emulated Cortex-M4.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, output, root, target_dir};

const TARGET: &str = "thumbv7em-none-eabihf";

/// With `-icount`, time is a count of instructions, so interrupts fall in the same places every run.
const QEMU: &str = "qemu-system-arm -machine mps2-an386 -display none -icount shift=0 \
    -semihosting-config enable=on,target=native -kernel";

/// Builds the example, and runs it. It checks its own results, and the linker its size.
pub fn run(args: &[String]) -> Result<()> {
    ensure!(args.is_empty(), "usage: cargo xtask test-embedded");
    output(Command::new("qemu-system-arm").arg("--version"))
        .context("install qemu-system-arm; on Debian the package has that name")?;
    let package = root().join("xtask/embedded");
    // The engine's dependencies get the workspace's versions. The board's are pinned in the manifest.
    fs::copy(root().join("Cargo.lock"), package.join("Cargo.lock"))?;

    let mut command = cargo("run --release --target");
    command.arg(TARGET).current_dir(package);
    command.env("CARGO_TARGET_DIR", target_dir().join("embedded"));
    command.env("CARGO_TARGET_THUMBV7EM_NONE_EABIHF_RUNNER", QEMU);
    if !has_target()? {
        eprintln!("{TARGET} is not installed, so `core` and `alloc` are built from rust-src");
        command.arg("-Zbuild-std=core,alloc").env("RUSTC_BOOTSTRAP", "1");
    }
    shell::run(&mut command)
}

fn has_target() -> Result<bool> {
    let mut ask = Command::new("rustc");
    let folder = output(ask.args(["--print", "target-libdir", "--target", TARGET]))?;
    Ok(Path::new(folder.trim()).exists())
}
