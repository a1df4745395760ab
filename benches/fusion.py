"""Times undecorated statements on large arrays in strida and in NumPy, in turns.

The tables of `src/bin/fusion.rs`, which times the same work from Rust, follow. `--write` puts them
all in the docs.
"""

import functools
import importlib
import subprocess
import sys
import timeit

import turns

STENCIL = """b[1:-1, 1:-1] = 0.2 * (
    a[1:-1, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[2:, 1:-1] + a[:-2, 1:-1]
)"""
HEAT = """b[1:-1, 1:-1, 1:-1] = (
    0.125 * (a[2:, 1:-1, 1:-1] - 2.0 * a[1:-1, 1:-1, 1:-1] + a[:-2, 1:-1, 1:-1])
    + 0.125 * (a[1:-1, 2:, 1:-1] - 2.0 * a[1:-1, 1:-1, 1:-1] + a[1:-1, :-2, 1:-1])
    + 0.125 * (a[1:-1, 1:-1, 2:] - 2.0 * a[1:-1, 1:-1, 1:-1] + a[1:-1, 1:-1, :-2])
    + a[1:-1, 1:-1, 1:-1]
)"""
ROWS = [
    *((f"5-point stencil, {n}²", (n, n), STENCIL) for n in (150, 350, 1500)),
    *((f"7-point heat step, {n}³", (n, n, n), HEAT) for n in (40, 120)),
    ("`3a + 4b + 9 - ab`, 1e5", (100_000,), "r = a * 3 + b * 4 + 9 - a * b"),
]


def seconds(shape: tuple[int, ...], statement: str) -> list[float]:
    """The time of a statement in NumPy and in strida."""
    inputs = importlib.import_module("numpy").random.default_rng(0).random((2, *shape))
    calls, timers = max(1, 2_000_000 // inputs.size), []
    for library in map(importlib.import_module, ("numpy", "strida")):
        names = {"a": library.array(inputs[0]), "b": library.array(inputs[1])}
        timers.append(functools.partial(timeit.Timer(statement, globals=names).timeit, calls))
    return [best / calls for best in turns.best_times(timers, 2.0)]


def main(args: list[str]) -> None:
    """Prints the tables, and writes them if asked to."""
    turns.prepare()
    lines = [turns.machine(), "", "| From Python, float64 | NumPy, µs | strida, µs | Speed |"]
    lines.append("|---|--:|--:|--:|")
    for name, shape, statement in ROWS:
        theirs, ours = seconds(shape, statement)
        lines.append(f"| {name} | {theirs * 1e6:.1f} | {ours * 1e6:.1f} | {theirs / ours:.2f}x |")
    rust = "cargo run --quiet --release --package strida-benches --bin fusion".split()
    lines += ["", subprocess.check_output(rust, cwd=turns.ROOT, encoding="utf-8").strip()]
    print(*lines, sep="\n")
    if "--write" in args:
        turns.write_page("fusion", lines)


if __name__ == "__main__":
    main(sys.argv[1:])
