//! Measures the largest error of each elementary function: `cargo xtask accuracy`.

#[path = "../tests/math/double_double.rs"]
mod double_double;
#[path = "../tests/math/functions.rs"]
mod functions;
#[path = "../tests/math/oracle.rs"]
mod oracle;
#[allow(dead_code)]
#[path = "../tests/math/generated/reference.rs"]
mod reference;
#[path = "../tests/math/sample.rs"]
mod sample;
#[path = "../tests/math/ulp.rs"]
mod ulp;

use std::process::ExitCode;
use std::thread;

use strida_simd::{Portable, Real};

use functions::{Loop, functions};
use ulp::Worst;

/// Arguments are made and measured in batches of this many.
const BATCH: u32 = 1 << 12;

/// The worst of `count` batches, measured on every core.
fn measure<T: Real>(
    name: &str,
    function: Loop<Portable, T>,
    count: u32,
    batch: impl Fn(u32) -> (Vec<T>, Vec<T>) + Sync,
) -> Worst {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let worst = |(x, y): (Vec<T>, Vec<T>)| ulp::worst(name, function, &x, &y);
    let edges = worst(sample::edges(name));
    let share =
        |first| (first..count).step_by(threads).map(&batch).map(worst).fold(edges, Worst::max);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads as u32).map(|i| scope.spawn(move || share(i))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).fold(edges, Worst::max)
    })
}

fn sampled<T: Real>(name: &str, function: Loop<Portable, T>, count: u32) -> Worst {
    measure(name, function, count, |seed| sample::sample(name, seed.into(), BATCH as usize))
}

fn every_float32(name: &str, function: Loop<Portable, f32>) -> Worst {
    measure(name, function, u32::MAX / BATCH + 1, |batch| {
        (0..BATCH).map(|i| (f32::from_bits(batch * BATCH + i), 1.0)).unzip()
    })
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let exhaustive = args.iter().any(|arg| arg == "--exhaustive");
    let filters: Vec<&String> = args.iter().filter(|arg| *arg != "--exhaustive").collect();
    let names: Vec<&str> = functions::<Portable, f32>().iter().map(|function| function.0).collect();
    if let Some(unknown) = filters.iter().find(|filter| !names.contains(&filter.as_str())) {
        eprintln!("unknown argument `{unknown}`: expected --exhaustive or {}", names.join(", "));
        return ExitCode::FAILURE;
    }

    println!("| Function | Bound | float32 | float64 |\n|---|---|---|---|");
    let mut status = ExitCode::SUCCESS;
    for ((name, single), (_, double)) in functions().into_iter().zip(functions::<_, f64>()) {
        if !filters.is_empty() && !filters.iter().any(|filter| *filter == name) {
            continue;
        }
        let effort = if exhaustive { 32 } else { 1 };
        let single = if exhaustive && !sample::is_binary(name) {
            every_float32(name, single)
        } else {
            sampled(name, single, 1024 * effort)
        };
        let double = sampled(name, double, 128 * effort);
        let bound = ulp::bound(name);
        println!("| {name} | {bound} | {:.3} | {:.3} |", single.ulp, double.ulp);
        for worst in [single, double].into_iter().filter(|worst| worst.ulp >= bound) {
            eprintln!("{name} breaks its bound: {} ULP at {:?}", worst.ulp, worst.at);
            status = ExitCode::FAILURE;
        }
    }
    status
}
