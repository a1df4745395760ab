"""Looks for cliffs: times the calls of `sweep_rows.py` on strida and NumPy, and prints the worst.

Each runs over dtypes, layouts and sizes. Arguments are text that a row must have, `--sizes=N,N`,
and `--write`, which puts the result in the docs. A part of the sweep can be written once the whole
has been, and replaces those cases.
"""

import functools
import importlib
import itertools
import json
import pathlib
import re
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import sweep_rows
import turns
from sweep_operands import Names

LIBRARIES = ("numpy", "strida")
SIZES = (10, 10_000, 1_000_000, 10_000_000)
# Smaller work is mostly the cost of a call, and takes too little memory to measure.
JUDGED_FROM, WEIGHED_FROM = 10_000, 100_000
SLOW, HUNGRY, SHOWN = 0.8, 2.0, 25
# The seconds for each case. Both libraries get further ones while the speed seems under a ratio.
FIRST_LOOK, FURTHER_LOOKS = 0.002, {1.0: 0.03, 0.9: 1.0}
# One call settles a case if it takes NumPy so many seconds, and so many times as long.
LONG, CLEAR = 0.02, 1.2
# Cached work depends on where its operands lie: one memcpy takes 50 or 135 ns, by the distance of
# its two addresses. So the further looks at calls of under so many seconds are shared among this
# many copies of their operands.
CACHED, PLACEMENTS = 1e-3, 4
PR_SET_THP_DISABLE = 41
# All the cases behind the page.
RECORD = turns.ROOT / "target/sweep.json"

Work = Callable[[], Any]


class Result(NamedTuple):
    speed: float
    # The peak as a multiple of NumPy's, which counts as at least a megabyte.
    memory: float
    row: str
    dtype: str
    layout: str
    size: int

    def strain(self) -> float:
        """The time or the memory as a share of its limit, whichever is more. Over 1 is a loss."""
        return max(SLOW / self.speed, self.memory / HUNGRY)


def operands(library: str, made: Names, layout: str) -> Names:
    """The names that the rows use, with the arrays of `made` as the library's, in the layout."""
    np, numpy = importlib.import_module(library), importlib.import_module("numpy")

    def laid_out(values: Any) -> Any:
        if not isinstance(values, numpy.ndarray):
            return values
        if layout == "strided":
            return np.array(values.repeat(2, -1))[..., ::2]
        return np.array(values.T.copy()).T if layout == "transposed" else np.array(values)

    own = {"np": np, "rng": np.random.default_rng(0)}
    return {name: laid_out(values) for name, values in made.items()} | own


def suits(row: str, layout: str, made: Names) -> bool:
    """Whether the row names an array that has such a layout. Only matrices can be transposed."""
    ranks = [getattr(made.get(name), "ndim", 0) for name in re.findall(r"\w+", row)]
    return max(ranks) >= sweep_rows.LAYOUTS.index(layout)


def seconds(work: Work, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def peak_megabytes(work: Work) -> float:
    """How far one call raises the resident memory, where Linux can tell."""
    status, reset = pathlib.Path("/proc/self/status"), pathlib.Path("/proc/self/clear_refs")
    if not reset.exists():
        return 0.0

    def peak() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1000

    def release() -> None:
        importlib.import_module("strida._strida")._clear_pool()
        libc.malloc_trim(0)

    libc = importlib.import_module("ctypes").CDLL(None)
    release()
    # With huge pages, touching one byte of the heap can count as two megabytes.
    libc.prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)
    try:
        reset.write_text("5")
        before = peak()
        work()
        return peak() - before
    finally:
        libc.prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0)
        # Otherwise the next case would be timed on the small pages that this one has left.
        release()


def placed(row: str, made: Names, layout: str) -> list[Work]:
    """NumPy's call and strida's, on new copies of the operands that the row names."""
    named = {name: made[name] for name in re.findall(r"\w+", row) if name in made}
    return [eval(f"lambda: {row}", operands(library, named, layout)) for library in LIBRARIES]


def compare(
    pair: list[Work], elsewhere: Callable[[], list[Work]], times: list[float], size: int
) -> tuple[float, float]:
    """The ratios of speed and of memory of NumPy's call and strida's, given their first `times`."""
    (theirs, ours), is_settled = pair, times[0] >= max(LONG, CLEAR * times[1])
    calls = 1 if is_settled else max(1, int(2e-4 / max(seconds(theirs, 1), seconds(ours, 1))))

    def look_at(pair: list[Work], duration: float) -> list[float]:
        return turns.best_times([functools.partial(seconds, it, calls) for it in pair], duration)

    if not is_settled:
        times = look_at(pair, FIRST_LOOK)
    pairs = [pair]
    for ratio, look in FURTHER_LOOKS.items():
        if times[0] < ratio * times[1]:
            pairs += [elsewhere() for _ in range(len(pairs), PLACEMENTS) if times[0] < CACHED]
            times = list(map(min, times, *(look_at(it, look / len(pairs)) for it in pairs)))
    weighs = size >= WEIGHED_FROM
    memory = peak_megabytes(ours) / max(peak_megabytes(theirs), 1.0) if weighs else 0.0
    return times[0] / times[1], memory


def cases(family: sweep_rows.Family, dtype: str, layout: str, size: int) -> list[Result]:
    turns.prepare()
    made, results = family.operands(dtype, size), []
    names = [operands(library, made, layout) for library in LIBRARIES]
    # Importing the libraries has added filters of their own, which this one must precede.
    warnings.simplefilter("ignore")
    for row in (row for row in family.rows if suits(row, layout, made)):
        theirs, ours = pair = [eval(f"lambda: {row}", own) for own in names]
        try:
            first = seconds(theirs, 1)
        except (TypeError, ValueError, IndexError, OverflowError, AttributeError):
            continue  # NumPy does not take this dtype or size.
        try:
            times = [first, seconds(ours, 1)]
        except TypeError as error:
            print(f"strida refuses {row} of {dtype}: {error}", file=sys.stderr)
            continue
        elsewhere = functools.partial(placed, row, made, layout)
        results.append(Result(*compare(pair, elsewhere, times, size), row, dtype, layout, size))
    return results


def sweep(family: sweep_rows.Family, size: int) -> Iterator[Result]:
    # Each set of operands gets a new process, since in a used heap some may land on small pages.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for dtype, layout in itertools.product(family.dtypes, family.layouts):
            yield from pool.submit(cases, family, dtype, layout, size).result()


def report(results: list[Result]) -> list[str]:
    """A summary, and the worst case of each routine that loses or comes closest to losing."""
    judged = sorted((it for it in results if it.size >= JUDGED_FROM), key=Result.strain)
    worst = sorted({it.row: it for it in judged}.values(), key=Result.strain, reverse=True)
    losing = sum(case.strain() > 1 for case in worst)
    lines = [
        turns.machine(),
        "",
        "| Elements | Cases | Geometric mean | Under 0.8x |",
        "|--:|--:|--:|--:|",
    ]
    for size in sorted({result.size for result in results}):
        speeds = [result.speed for result in results if result.size == size]
        mean, slow = statistics.geometric_mean(speeds), sum(speed < SLOW for speed in speeds)
        lines.append(f"| {size:,} | {len(speeds)} | {mean:.2f}x | {slow} |")
    lines += [
        "",
        f"From {JUDGED_FROM:,} elements on, {losing} of {len(worst)} "
        "calls have a case that is under 0.8x or takes over twice NumPy's memory. The worst:",
        "",
        "| Call | Dtype | Layout | Elements | Speed | Memory |",
        "|---|---|---|--:|--:|--:|",
    ]
    for case in worst[: max(SHOWN, losing)]:
        memory = f"{case.memory:.1f}" if case.size >= WEIGHED_FROM else ""
        cells = (
            f"`{case.row}`",
            case.dtype,
            case.layout,
            f"{case.size:,}",
            f"{case.speed:.2f}x",
            memory,
        )
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def write(results: list[Result], is_update: bool) -> None:
    """Writes the page. An update keeps the recorded cases that were not timed again."""
    earlier = [Result(*case) for case in json.loads(RECORD.read_text())] if is_update else []
    latest = {(it.row, it.dtype, it.layout, it.size): it for it in [*earlier, *results]}
    RECORD.parent.mkdir(exist_ok=True)
    RECORD.write_text(json.dumps(list(latest.values())))
    turns.write_page("sweep", report(list(latest.values())))


def main(args: list[str]) -> None:
    """Prints the tables, and writes them if asked to."""
    turns.prepare()
    given = [arg.removeprefix("--sizes=") for arg in args if arg.startswith("--sizes=")]
    sizes = [int(float(size)) for size in given[-1].split(",")] if given else list(SIZES)
    filters = [arg for arg in args if not arg.startswith("--")] or [""]
    families = [
        it._replace(rows=[row for row in it.rows if any(text in row for text in filters)])
        for it in sweep_rows.families()
    ]
    runs = [
        (it, size)
        for it in families
        for size in sorted({min(size, it.largest) for size in sizes})
        if it.rows
    ]
    if not runs or set(args) - {*filters, "--write", *(f"--sizes={it}" for it in given)}:
        sys.exit("give text that some rows have, --sizes=N,N or --write")
    is_update = "--write" in args and len(args) > 1
    if is_update and not RECORD.exists():
        sys.exit("write the whole sweep before a part of it")
    results = [result for run in runs for result in sweep(*run)]
    print(*report(results), sep="\n")
    if "--write" in args:
        write(results, is_update)


if __name__ == "__main__":
    main(sys.argv[1:])
