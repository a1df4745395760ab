"""Runs workloads in NumPy or another Python library, on command from the benchmark program.

Each line of standard input is a command with tab-separated arguments, and gets one line back.
"""

import importlib
import io
import os
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

THREADS = int(os.environ["OMP_NUM_THREADS"])


def load(path: Path) -> Any:
    """An input. Variable-width strings come as bytes, each after a length of one byte."""
    array = np.load(path)
    if array.dtype.names is None or not array.dtype.names[0].startswith("strida:('utf8'"):
        return array
    data, words = io.BytesIO(array.tobytes()), []
    while length := data.read(1):
        words.append(data.read(length[0]).decode())
    return np.array(words, np.dtypes.StringDType())


class Peer:
    """One library, with the current workload's inputs and code."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.library: Any = importlib.import_module(name)
        self.names: dict[str, Any] = {"np": np, name: self.library}
        self.convert: Callable[[Any], Any] = lambda array: array
        if name == "torch":
            self.library.set_num_threads(THREADS)
            self.convert = self.library.from_numpy
        elif name == "jax":
            self.library.config.update("jax_enable_x64", True)
            self.names["jnp"] = importlib.import_module("jax.numpy")
            self.convert = self.names["jnp"].asarray
        elif name == "numexpr":
            self.library.set_num_threads(THREADS)
        self.scope: dict[str, Any] = {}

    def version(self) -> str:
        return str(self.library.__version__)

    def load(self, folder: str, code: str) -> str:
        """Takes the inputs `a`, `b`, ... and statements, the last of which is the result."""
        self.scope = dict(self.names)
        inputs = {path.stem: self.convert(load(path)) for path in Path(folder).glob("?.npy")}
        *steps, result = (step.strip() for step in code.split(";"))
        arguments = ", ".join(inputs)
        body = "; ".join([*steps, f"return {result}"])
        exec(f"def function({arguments}): {body}", self.scope)
        if self.name == "jax":
            self.scope["function"] = self.library.jit(self.scope["function"])
            steps, result = [], f"jax.block_until_ready(function({arguments}))"
        # The statements stand in the loop itself, so that no call of ours is timed with them.
        loop = "; ".join([*steps, result])
        exec(f"def repeat(calls, {arguments}):\n for _ in range(calls): {loop}", self.scope)
        self.inputs = inputs
        return "ok"

    def save(self, path: str) -> str:
        result = np.asarray(self.scope["function"](**self.inputs))
        np.save(path, np.array(result.tolist()) if result.dtype.kind == "T" else result)
        return "ok"

    def time(self, calls: str) -> str:
        start = time.perf_counter_ns()
        self.scope["repeat"](int(calls), **self.inputs)
        return str(time.perf_counter_ns() - start)

    def peak(self) -> str:
        """The most bytes that one call holds, as far as they are traced: NumPy's are."""
        tracemalloc.start()
        self.scope["function"](**self.inputs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return str(peak)


def main() -> None:
    peer = Peer(sys.argv[1])
    for line in sys.stdin:
        command, *arguments = line.rstrip("\n").split("\t")
        print(getattr(peer, command)(*arguments), flush=True)


if __name__ == "__main__":
    main()
