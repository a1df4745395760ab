"""`help()` names each function's parameters and their choices, and the annotations are true."""

import inspect
import pathlib
import pydoc
import re
import runpy
import typing

import pytest
import strida as np
from strida.typing import ArrayLike, DTypeLike, NDArray


def public_callables():
    owners = np, np.linalg, np.fft, np.emath, np.random
    for owner in (*owners, np.ndarray, np.ufunc, np.random.Generator, np.random.RandomState):
        for name in getattr(owner, "__all__", None) or dir(owner):
            value = getattr(owner, name)
            if not name.startswith("_") and callable(value):
                yield f"{owner.__name__}.{name}".removeprefix("strida."), value


PUBLIC = dict(public_callables())
FUNCTIONS = {name: f for name, f in PUBLIC.items() if not isinstance(f, type)}
FUNCTIONS |= {name: PUBLIC[name] for name in ("errstate", "memmap", "ndarray", "nditer")}

# These take keywords that the caller names, or that are for the caller's function.
OPEN_KEYWORDS = "apply_along_axis explain fromfunction piecewise savez savez_compressed".split()
# These keep NumPy's `**kwargs`, and name the keywords in their docstrings.
LISTED_KEYWORDS = {
    "clip": "where casting order dtype",
    "ndarray.clip": "where casting order dtype",
    "einsum": "dtype order casting",
    "pad": "constant_values end_values stat_length reflect_type",
}
OPTIONS = """UPLO bitorder casting check_valid device floatmode indexing kind method mmap_mode mode
    norm optimize order side timezone trim""".split()

V, M = np.arange(4.0), np.eye(2)
# The arguments that a function needs besides its options, if those are not just `V`.
ARGUMENTS = {
    "genfromtxt": (["1 2"],),
    "array2string format_float_positional format_float_scientific": (np.float64(1.5).reshape(()),),
    "astype": (V, int),
    "can_cast": (int, int),
    "choose": ([0], [V]),
    "concat concatenate hstack stack vstack": ([V, V],),
    "convolve correlate copyto full_like searchsorted": (V.copy(), V),
    "datetime_as_string": (np.array(["2001-02-03T04:05"], "M8[m]"),),
    "einsum einsum_path": ("ij,jk,kl", M, M, M),
    "arange empty eye fft.fftfreq fft.rfftfreq ndarray ones zeros": (2,),
    "full linspace": (2, 3),
    "isin": ([1], [1]),
    "isdtype": (V.dtype,),
    "argpartition pad partition take": (V, 1),
    "nanpercentile nanquantile percentile quantile": (V, 0.5),
    "ndarray.argpartition ndarray.partition ndarray.searchsorted ndarray.take": (V, 1),
    "ndarray.astype": (V, float),
    "ndarray.choose": (np.array([0]), [V]),
    "ndarray.put put": (V, 0, 0),
    "ndarray.reshape reshape": (V, 4),
    "busday_offset": ("2024-06-03", 1),
    "nested_iters": (M, [[0], [1]]),
    "packbits unpackbits": (np.ones(2, np.uint8),),
    "polyfit": (V, V, 1),
    "printoptions set_printoptions": (),
    "ravel_multi_index": ([1], [2]),
    "unravel_index": (1, [2]),
    "ufunc.outer": (np.add, V, V),
    "ufunc.resolve_dtypes": (np.add, (V.dtype, V.dtype, None)),
    "fft.fft2 fft.ifft2 fft.irfft2 fft.rfft2 linalg.cond linalg.eigh linalg.eigvalsh": (M,),
    "linalg.matrix_norm linalg.norm linalg.qr": (M,),
    "random.multivariate_normal": ([0, 0], M),
    "RandomState.multivariate_normal": (np.random.RandomState(0), [0, 0], M),
    "Generator.multivariate_normal": (np.random.default_rng(0), [0, 0], M),
    "Generator.multivariate_hypergeometric": (np.random.default_rng(0), [2, 2], 1),
    "Generator.standard_exponential": (np.random.default_rng(0),),
}
ARGUMENTS = {name: given for names, given in ARGUMENTS.items() for name in names.split()}


def literals(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return [one for one in typing.get_args(annotation) if isinstance(one, str)]
    return [one for part in typing.get_args(annotation) for one in literals(part)]


def choices(function, parameter):
    """Those in the annotation, or else in the docstring's sentence on the parameter."""
    sentence = re.search(rf"`{parameter.name}`[^`]*", function.__doc__)
    quoted = re.findall(r"'(\w+)'", sentence[0]) if sentence else []
    return list(dict.fromkeys(literals(parameter.annotation) or quoted))


def options():
    for name, function in FUNCTIONS.items():
        for parameter in inspect.signature(function).parameters.values():
            # Here `order` names fields, and `mode` is a number.
            is_other = parameter.name == "order" and re.search("sort|partition", name)
            is_other = is_other or name.endswith("triangular")
            if literals(parameter.annotation) or (parameter.name in OPTIONS and not is_other):
                yield name, parameter.name, choices(function, parameter)


CHOICES = list(options())
# The ufuncs share their options, so one stands for all.
CALLS = [row for row in CHOICES if row[0] == "sign" or not isinstance(PUBLIC[row[0]], np.ufunc)]


def test_every_function_has_a_docstring():
    assert [name for name, function in FUNCTIONS.items() if not function.__doc__] == []


def test_no_signature_hides_its_keywords():
    hiding = {
        name
        for name, function in FUNCTIONS.items()
        if any(
            one.kind is one.VAR_KEYWORD for one in inspect.signature(function).parameters.values()
        )
    }
    assert hiding == {*OPEN_KEYWORDS, *LISTED_KEYWORDS}
    for name, keywords in LISTED_KEYWORDS.items():
        assert all(f"`{keyword}`" in FUNCTIONS[name].__doc__ for keyword in keywords.split())


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "any", "all", "std", "var"])
def test_a_reduction_takes_the_defaults_that_it_shows(name):
    method = getattr(M, name)
    call = inspect.signature(method).bind()
    call.apply_defaults()
    given = {key: value for key, value in call.arguments.items() if value is not ...}
    assert {"keepdims", "where"} <= set(given)
    assert method(**given) == method()


def test_help_shows_the_choices_of_every_option():
    assert [(name, option) for name, option, listed in CHOICES if not listed] == []
    for name, option, listed in CHOICES:
        text = pydoc.render_doc(FUNCTIONS[name], renderer=pydoc.plaintext)
        assert all(word in text for word in (option, *map(repr, listed))), name


@pytest.mark.parametrize(("name", "option", "listed"), CALLS)
def test_an_option_takes_the_choices_that_it_shows(name, option, listed, tmp_path):
    arguments, more = ARGUMENTS.get(name, (V,)), {}
    if name in ("load", "memmap"):
        np.save(tmp_path / "v.npy", V)
        arguments, more = (tmp_path / "v.npy",), {"shape": 2} if name == "memmap" else {}

    def call(choice):
        if name == "ndarray.to_device":
            return V.to_device(choice)
        with np.printoptions():
            result = FUNCTIONS[name](*arguments, **{option: choice}, **more)
            if name == "printoptions":
                with result:
                    pass

    for choice in listed:
        call(choice)
    # As in NumPy, these two take any other string for one of their choices.
    if name not in ("Generator.standard_exponential", "polyfit"):
        others = set("CFAK") - set(listed) if option == "order" else ()
        for choice in ("unheard of", *others):
            with pytest.raises((ValueError, TypeError, KeyError, FutureWarning)):
                call(choice)


def test_the_aliases_work_at_run_time():
    assert NDArray[np.float64] == np.ndarray[tuple[typing.Any, ...], np.dtype[np.float64]]
    assert np.typing.NDArray is NDArray
    assert complex in typing.get_args(ArrayLike | None)
    assert str in typing.get_args(DTypeLike)


def test_the_package_is_marked_as_typed():
    assert (pathlib.Path(np.__file__).parent / "py.typed").exists()


def test_values_have_the_types_that_checkers_see(monkeypatch):
    def check(value, expected):
        if expected is not typing.Any:
            assert isinstance(value, typing.get_origin(expected) or expected)
        if typing.get_origin(expected) is tuple:
            parts = typing.get_args(expected)
            parts = parts[:1] * len(value) if parts[-1] is ... else parts
            for item, part in zip(value, parts, strict=True):
                check(item, part)

    monkeypatch.setattr(typing, "assert_type", check)
    runpy.run_path(str(pathlib.Path(__file__).with_name("typed_program.py")))
