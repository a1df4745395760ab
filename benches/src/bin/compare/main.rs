//! Runs the workloads in strida and its peers, interleaved, and prints the ratios.
//! `cargo xtask bench` sets up Python and starts this.

mod chart;
mod measure;
mod memory;
mod python;
mod report;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use strida_benches::rows;

use python::Python;

const USAGE: &str =
    "usage: cargo xtask bench [FILTER]... [--peers] [--variants | --huge] [--threads N] [--write]
       cargo xtask bench --calls [FILTER]...

  FILTER       only rows whose group or name contains this
  --peers      also run numexpr, PyTorch and JAX
  --variants   also run the rows for other widths, sizes and dtypes
  --huge       run only a few rows, at 1e7 and 1e8 elements; it needs 12 GB
  --threads N  give every library N threads, and not one
  --write      put the table and the chart in docs/generated
  --calls      time small calls through the Python package instead";

#[derive(Debug, Default)]
struct Options {
    filters: Vec<String>,
    peers: bool,
    variants: bool,
    huge: bool,
    threads: usize,
    write: bool,
}

fn options() -> Result<Options> {
    let (mut options, mut args) =
        (Options { threads: 1, ..Options::default() }, std::env::args().skip(1));
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--peers" => options.peers = true,
            "--variants" => options.variants = true,
            "--huge" => options.huge = true,
            "--write" => options.write = true,
            "--threads" => {
                options.threads =
                    args.next().and_then(|n| n.parse().ok()).context("--threads needs a number")?
            }
            _ if arg.starts_with('-') => bail!("{USAGE}"),
            _ => options.filters.push(arg),
        }
    }
    ensure!(
        !options.write || (options.filters.is_empty() && !options.huge),
        "--write records a whole run, so it takes neither a filter nor --huge"
    );
    Ok(options)
}

fn main() -> Result<()> {
    let options = options()?;
    let mut rows = if options.huge { rows::huge::rows() } else { rows::all() };
    rows.retain(|row| match &options.filters[..] {
        [] => options.variants || row.group != "variant",
        filters => filters.iter().any(|filter| format!("{row:?}").contains(filter)),
    });
    ensure!(!rows.is_empty(), "no row matches {:?}", options.filters);
    strida::set_num_threads(options.threads)?;

    let interpreter = PathBuf::from(
        std::env::var_os("STRIDA_BENCH_PYTHON").context("run this with `cargo xtask bench`")?,
    );
    let mut peers = Python::start_all(&interpreter, options.peers, options.threads)?;
    let mut report = report::Report::new(&mut peers, options.threads, measure::copy_bandwidth()?)?;
    print!("{}", report.heading());
    for row in &rows {
        let measured =
            measure::measure(row, &mut peers).with_context(|| format!("in the row {row:?}"))?;
        print!("{}", report.add(row, measured));
    }
    print!("{}", report.summary());
    if options.write {
        report.write(&PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../docs/generated"))?;
    }
    Ok(())
}
