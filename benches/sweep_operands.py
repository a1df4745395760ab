"""The values that the calls of `sweep_rows.py` name. Each function makes them with NumPy."""

import importlib
import io
import math
import tempfile
from typing import Any

Names = dict[str, Any]


def numbers(dtype: str, size: int) -> Names:
    """Vectors of the size, and square matrices of about that size.

    `a` and `b` are vectors, `rising` is an ordered one, and `mask` and `at` index them. `m` and
    `n` are matrices of `k` rows. `v` is one row, and `few` has eight elements.
    """
    np = importlib.import_module("numpy")
    side, rng = math.isqrt(size), np.random.default_rng(size)

    def noise(*shape: int) -> Any:
        parts = rng.uniform(1, 100, (2, *shape))
        return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)

    made = {"a": noise(size), "b": noise(size), "m": noise(side, side), "n": noise(side, side)}
    made |= {"mask": rng.random(size) < 0.5, "at": rng.integers(0, size, size)}
    return made | {"v": noise(side), "few": noise(8), "rising": np.sort(made["b"]), "k": side}


def matrices(dtype: str, size: int) -> Names:
    """The numbers, a positive definite `pd`, and a `stack` of 4 x 4 matrices that are so too."""
    np, made = importlib.import_module("numpy"), numbers(dtype, size)

    def definite(m: Any) -> Any:
        return m + m.conj().mT + 300 * m.shape[-1] * np.eye(m.shape[-1], dtype=dtype)

    stack = np.resize(made["a"], (max(size // 16, 1), 4, 4))
    return made | {"pd": definite(made["m"]), "stack": definite(stack)}


def words(dtype: str, size: int) -> Names:
    """`a` and `b` have up to twelve letters, digits and spaces, and `forms` takes one number.

    `values` is the list of the strings in `a`.
    """
    np, made = importlib.import_module("numpy"), numbers("int64", size)
    rng = np.random.default_rng(size)

    def noise(count: int) -> Any:
        codes = rng.choice(np.frombuffer(b"aabcdeeilnorstABC 012", "u1"), (count, 12))
        codes[np.arange(12) >= rng.integers(3, 13, (count, 1))] = 0
        return codes.view("S12")[:, 0].astype(dtype)

    texts = {"a": noise(size), "b": noise(size), "few": noise(8)}
    texts |= {"forms": np.full(size, "%d m").astype(dtype), "digits": made["at"].astype(dtype)}
    texts |= {"rising": np.sort(texts["b"]), "at": made["at"], "mask": made["mask"]}
    texts["values"] = texts["a"].tolist()
    return texts | {"text": str.encode if dtype.startswith("S") else str}


def dates(dtype: str, size: int) -> Names:
    """`a` and `b` are times within thirty years."""
    np = importlib.import_module("numpy")
    rng, span = np.random.default_rng(size), np.datetime64("2000").astype(dtype).astype(int)
    made = {name: rng.integers(0, span, size).astype(dtype) for name in "ab"}
    return made | {"at": rng.integers(0, 100, size), "iso": made["a"].astype("U")}


def files(dtype: str, size: int) -> Names:
    """`m` is a table of ten columns, and `csv`, `line`, `npy` and the file `saved` hold it."""
    np = importlib.import_module("numpy")
    table = np.resize(numbers(dtype, size)["a"], (size // 10, 10))
    csv, npy = "\n".join(",".join(map(str, row)) for row in table.tolist()), io.BytesIO()
    np.save(npy, table)
    saved = tempfile.NamedTemporaryFile()  # noqa: SIM115
    table.tofile(saved.name)
    made = {"csv": csv, "line": csv.replace("\n", ","), "npy": npy.getvalue(), "saved": saved}
    return made | {"m": table, "values": table.ravel().tolist(), "io": io}


def counts(dtype: str, size: int) -> Names:
    """`size` and its root `k`, and `chances` that add up to one."""
    np = importlib.import_module("numpy")
    return {"size": size, "k": math.isqrt(size), "chances": np.full(8, 1 / 8, dtype)}
