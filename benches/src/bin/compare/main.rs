//! Runs the workloads in strida and its peers, interleaved, and prints the ratios.
//! `cargo xtask bench` sets up Python and starts this.

mod chart;
mod measure;
mod memory;
mod python;
mod report;
mod scaling;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use strida_benches::row::Row;
use strida_benches::rows;

use python::Python;

const USAGE: &str =
    "usage: cargo xtask bench [FILTER]... [--peers] [--variants] [--threads N] [--write]
       cargo xtask bench --scaling [FILTER]... [--threads N] [--write]
       cargo xtask bench --calls [FILTER]... [--write]

  FILTER       a group (products, fft, linalg, random, ...), or else text in a row's name
  --peers      also run numexpr, PyTorch and JAX
  --variants   also run the rows for other widths, sizes and dtypes
  --threads N  give every library N threads, and not one
  --write      put the results in docs/generated, and the headline in the README
  --scaling    time strida against itself: on N threads (or two), and without a filter
               also on 1e8 elements, which needs 4 GB
  --calls      time small calls through the Python package instead
  --fusion     time stencils and a formula instead, from Python and from Rust
  --typed      time typed arrays and zip against ndarray instead
  --sweep      look for the routines that are slowest beside NumPy's instead; --sizes=N,N sets the sizes
  --npbench CHECKOUT
               time the programs of a checkout of github.com/spcl/npbench instead";

#[derive(Debug, Default)]
struct Options {
    filters: Vec<String>,
    peers: bool,
    variants: bool,
    scaling: bool,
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
            "--scaling" => options.scaling = true,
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
        !options.write || options.filters.is_empty(),
        "--write records a whole run, so it takes no filter"
    );
    Ok(options)
}

/// The rows that match any of `filters`.
fn matching(filters: &[impl AsRef<str> + std::fmt::Debug]) -> Result<Vec<Row>> {
    let (all, mut rows) = (rows::all(), rows::all());
    rows.retain(|row| filters.iter().any(|filter| rows::selects(filter.as_ref(), row, &all)));
    ensure!(!rows.is_empty(), "no row matches {filters:?}");
    Ok(rows)
}

fn generated() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../docs/generated")
}

fn main() -> Result<()> {
    let options = options()?;
    if options.scaling { against_itself(&options) } else { against_peers(&options) }
}

fn against_itself(options: &Options) -> Result<()> {
    let (lengths, rows) = match &options.filters[..] {
        [] => (scaling::by_length()? + "\n", matching(&scaling::SHARED)?),
        filters => (String::new(), matching(filters)?),
    };
    let threads = scaling::by_threads(&rows, options.threads.max(2))?;
    let text = format!("{}.\n\n{lengths}{threads}", strida_benches::race::processor());
    print!("{text}");
    if options.write {
        let mark = report::MARK.replace("--write", "--scaling --write");
        std::fs::write(generated().join("scaling.md"), format!("<!-- {mark} -->\n\n{text}"))?;
    }
    Ok(())
}

fn against_peers(options: &Options) -> Result<()> {
    let mut rows =
        if options.filters.is_empty() { rows::all() } else { matching(&options.filters)? };
    rows.retain(|row| options.variants || !options.filters.is_empty() || row.group != "variant");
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
    eprint!("{}", report.shortfalls());
    if options.write {
        report.write(&generated())?;
    }
    Ok(())
}
