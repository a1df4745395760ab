"""Times small calls from Python in strida and in NumPy, in turns, and prints the ratios.

Each argument keeps only the rows whose code contains it.
"""

import importlib
import sys
import timeit

SETUP = """
a, b, m = np.arange(8.0), np.ones(8), np.arange(12.0).reshape(3, 4)
x, y, n, k = np.float64(1.5), np.float64(2.5), np.int64(7), np.int64(3)
hundred, where, mask = np.arange(100.0), np.array([1, 3]), a > 3
floats, nest = [0.5] * 8, [[1, 2, 3], [4, 5, 6]]
"""

ROWS = """
a + b; a[3]; a[1:]
a * 2.0; a * x; np.add(a, b); np.add(a, b, out=b); np.sqrt(a); np.sqrt(2.0); a < b; m + m[0]
x + y; x * 2.0; x < y; n + k; n * 2.0; x ** 2; -x; float(x); x.item(); np.float64(1.5)
a[k]; m[1, 2]; m[1]; m[:, 1]; m[1:, ::2]; a[::2]; a[where]; a[mask]
a[3] = 1.5; m[1, 2] = x; a[1:] = 2.0; a[:] = b; for v in hundred: pass; for v in m: pass
m.T; m.reshape(4, 3); m.ravel(); m.shape; m.dtype; len(a)
a.copy(); a.astype(np.float32); a.tolist()
np.zeros(8); np.empty((3, 4)); np.ones(8); np.arange(8); np.zeros_like(a)
np.array(floats); np.array(nest); np.asarray(a)
a.sum(); np.sum(a); m.sum(axis=0); a.max(); mask.any(); a.mean(); a.argmax(); a.cumsum(); a @ b
"""

# Many short turns, of which the best counts: a disturbance then spoils only a few.
TURNS = 25
SECONDS_PER_TURN = 0.002


def nanoseconds(code: str) -> list[float]:
    """The time that `code` takes in strida and in NumPy, with that of the loop around it."""
    libraries = [importlib.import_module(name) for name in ("strida", "numpy")]
    timers = [timeit.Timer(code, SETUP, globals={"np": library}) for library in libraries]
    counts = [int(SECONDS_PER_TURN * 200 / min(timer.repeat(2, 200))) + 1 for timer in timers]
    turns = [
        [timer.timeit(count) / count for timer, count in zip(timers, counts, strict=True)]
        for _ in range(TURNS)
    ]
    return [min(times) * 1e9 for times in zip(*turns, strict=True)]


def main(filters: list[str]) -> None:
    """Prints the table."""
    print("| Call | strida, ns | NumPy, ns | Speed |\n|---|--:|--:|--:|")
    for code in ROWS.strip().replace("\n", "; ").split("; "):
        if not filters or any(part in code for part in filters):
            ours, theirs = nanoseconds(code)
            print(f"| `{code}` | {ours:.0f} | {theirs:.0f} | {theirs / ours:.2f}x |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
