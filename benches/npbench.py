"""Times NPBench's NumPy programs on NumPy and on strida, with only the import changed.

The first argument is a checkout of github.com/spcl/npbench. Others name programs, by default all.
`--write` puts the table in the docs, and its mean in the README.
"""

import concurrent.futures
import importlib
import json
import multiprocessing
import pathlib
import re
import statistics
import sys
import time
import warnings
from typing import Any

import turns

# At size M, two of these take minutes, and the third is chaotic and so cannot be checked.
AT_SIZE_S = ("azimint_naive", "channel_flow", "nbody")
TOLERANCE = 1e-4


def function_in(path: pathlib.Path, name: str, library: str) -> Any:
    names: dict[str, Any] = {}
    exec(path.read_text().replace("import numpy as np", f"import {library} as np"), names)
    return names[name]


class Program:
    """One program on one library."""

    def __init__(self, stem: pathlib.Path, info: Any, inputs: dict[str, Any], library: str) -> None:
        self.function = function_in(pathlib.Path(f"{stem}_numpy.py"), info["func_name"], library)
        self.inputs = {name: inputs[name] for name in info["input_args"]}
        self.written, self.library = info["output_args"], importlib.import_module(library)
        self.results: list[Any] = []

    def own(self, value: Any) -> Any:
        if not type(value).__module__.startswith("numpy"):
            return value
        return self.library.array(value) if value.ndim else self.library.array(value)[()]

    def turn(self) -> float:
        self.results.clear()
        arguments = {name: self.own(value) for name, value in self.inputs.items()}
        start = time.perf_counter()
        result = self.function(*arguments.values())
        seconds = time.perf_counter() - start
        self.results += result if isinstance(result, tuple) else [result] * (result is not None)
        self.results += [value for name, value in arguments.items() if name in self.written]
        return seconds


def measure(checkout: pathlib.Path, name: str) -> list[float]:
    """The seconds that a program takes on NumPy and on strida, whose results must agree."""
    warnings.simplefilter("ignore")
    numpy = importlib.import_module("numpy")
    info = json.loads((checkout / f"bench_info/{name}.json").read_text())["benchmark"]
    stem = checkout / "npbench/benchmarks" / info["relative_path"] / info["module_name"]
    inputs = info["parameters"]["S" if name in AT_SIZE_S else "M"]
    if setup := info.get("init"):
        initialise = function_in(stem.with_suffix(".py"), setup["func_name"], "numpy")
        made, names = initialise(*map(inputs.get, setup["input_args"])), setup["output_args"]
        inputs |= dict(zip(names, made, strict=True)) if len(names) > 1 else {names[0]: made}
    programs = [Program(stem, info, inputs, library) for library in ("numpy", "strida")]
    times = turns.best_times([program.turn for program in programs], 1.0)
    for pair in zip(*(program.results for program in programs), strict=True):
        theirs, ours = (numpy.nan_to_num(numpy.asarray(x) * 1.0).ravel() for x in pair)
        if not numpy.linalg.norm(theirs - ours) <= TOLERANCE * numpy.linalg.norm(theirs):
            raise ValueError(f"the results of {name} differ")
    return times


def write(lines: list[str], summary: str) -> None:
    turns.write_page("npbench", [*lines, "", f"In all, {summary}"])
    readme = turns.ROOT / "README.md"
    headline = f"On one thread of an {turns.processor()}, with only the import changed: {summary}"
    pattern = r"(?<=--npbench CHECKOUT --write`\. -->\n).*"
    readme.write_text(re.sub(pattern, headline, readme.read_text()))


def main(args: list[str]) -> None:
    """Prints the table, and writes it if asked to."""
    checkout, *names = [arg for arg in args if arg != "--write"] or [""]
    every = sorted(path.stem for path in pathlib.Path(checkout).glob("bench_info/*.json"))
    if not every or set(names) - set(every) or (names and "--write" in args):
        sys.exit("give a checkout of spcl/npbench, and then names of its programs or --write")
    turns.prepare()
    lines = [
        turns.machine(),
        "",
        "| Program | NumPy, ms | strida, ms | Speed |",
        "|---|--:|--:|--:|",
    ]
    print(*lines, sep="\n")
    ratios = []
    # Each program has a process of its own, and so starts with no memory mapped.
    context = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(
        1, context, turns.prepare, max_tasks_per_child=1
    ) as pool:
        for name in names or every:
            theirs, ours = pool.submit(measure, pathlib.Path(checkout), name).result()
            ratios.append(theirs / ours)
            lines.append(f"| {name} | {theirs * 1e3:.1f} | {ours * 1e3:.1f} | {ratios[-1]:.2f}x |")
            print(lines[-1], flush=True)
    summary = (
        f"the geometric mean over {len(ratios)} programs of NPBench is "
        f"**{statistics.geometric_mean(ratios):.2f}x NumPy**, from {min(ratios):.2f}x to "
        f"{max(ratios):.1f}x."
    )
    print(f"\nIn all, {summary}")
    if "--write" in args:
        write(lines, summary)


if __name__ == "__main__":
    main(sys.argv[1:])
