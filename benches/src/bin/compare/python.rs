//! A Python library in a process of its own, which `peer.py` drives.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use strida::Array;
use strida_benches::row::Contender;

/// The NumPy that the targets are judged against.
pub const NUMPY: &str = "NumPy";
/// On a CPU with AVX-512, the NumPy that may use it. The other one is held to AVX2.
pub const NUMPY_512: &str = "NumPy with AVX-512";

#[derive(Debug)]
pub struct Python {
    pub label: &'static str,
    pub module: &'static str,
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: PathBuf,
}

fn has_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Python {
    /// Starts NumPy, which comes first, and the others if `all` is set.
    pub fn start_all(interpreter: &Path, all: bool, threads: usize) -> Result<Vec<Self>> {
        let mut libraries = vec![(NUMPY, "numpy")];
        libraries.extend(has_avx512().then_some((NUMPY_512, "numpy")));
        if all {
            libraries.extend([("numexpr", "numexpr"), ("PyTorch", "torch"), ("JAX", "jax")]);
        }
        libraries
            .into_iter()
            .map(|(label, module)| Self::start(interpreter, label, module, threads))
            .collect()
    }

    fn start(
        interpreter: &Path,
        label: &'static str,
        module: &'static str,
        threads: usize,
    ) -> Result<Self> {
        let mut command = Command::new(interpreter);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py")).arg(module);
        for name in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NPROC"] {
            command.env(name, threads.to_string());
        }
        if threads == 1 {
            command.env(
                "XLA_FLAGS",
                "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
            );
        }
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        if label == NUMPY && has_avx512() {
            command.env("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR");
        }
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start Python")?;
        let replies = BufReader::new(process.stdout.take().context("Python has no output")?);
        Ok(Self { label, module, process, replies, folder: PathBuf::new() })
    }

    pub fn ask(&mut self, command: &[&str]) -> Result<String> {
        writeln!(
            self.process.stdin.as_mut().context("Python has no input")?,
            "{}",
            command.join("\t")
        )?;
        let mut reply = String::new();
        ensure!(self.replies.read_line(&mut reply)? > 0, "{} failed on {command:?}", self.label);
        Ok(reply.trim().to_owned())
    }

    /// Loads the inputs in `folder`, and the code to run on them.
    pub fn load(&mut self, folder: &Path, code: &str) -> Result<()> {
        self.folder = folder.into();
        self.ask(&["load", &folder.to_string_lossy(), code]).map(drop)
    }
}

impl Contender for Python {
    fn time(&mut self, calls: u64) -> Result<Duration> {
        Ok(Duration::from_nanos(self.ask(&["time", &calls.to_string()])?.parse()?))
    }

    fn result(&mut self) -> Result<Array> {
        let path = self.folder.join("result.npy");
        self.ask(&["save", &path.to_string_lossy()])?;
        Ok(strida::load(path)?)
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.process.wait();
    }
}
