"""Running the same code under NumPy and under strida, and comparing what comes out."""

import operator
import warnings

import numpy
import strida

IS_OLD = numpy.lib.NumpyVersion(numpy.__version__) < "2.5.0"


def public_class(error):
    """The name of the nearest class of `error` that a user could catch by name."""
    names = (cls.__name__ for cls in type(error).__mro__)
    return next(name for name in names if not name.startswith(("_", "UFunc")))


def describe(value):
    """Plain data that is equal only for results that a user could not tell apart."""
    if isinstance(value, numpy.ndarray | strida.ndarray):
        long_axes = [step for n, step in zip(value.shape, value.strides, strict=True) if n > 1]
        strides = long_axes if value.size else None
        elements = [describe(value[index]) for index in numpy.ndindex(value.shape)]
        return type(value).__name__, str(value.dtype), value.shape, strides, elements
    if isinstance(value, numpy.generic | strida.generic):
        return "scalar", str(value.dtype), describe(value.item())
    if isinstance(value, tuple | list):
        return type(value).__name__, [describe(item) for item in value]
    return value.__name__ if isinstance(value, type) else repr(value)


def outcome(work, module):
    """What `work(module)` returns or raises, and the classes of its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = describe(work(module))
        except Exception as error:
            return "raised", public_class(error)
    kinds = {warning.category for warning in caught}
    return result, sorted(k.__name__ for k in kinds if not issubclass(k, DeprecationWarning))


def assert_same(work):
    assert outcome(work, strida) == outcome(work, numpy)


def assert_same_code(code):
    """`code` is statements separated by semicolons, of which the last is the result."""
    *statements, result = code.split("; ")

    def work(module):
        names = {"np": module, "op": operator}
        exec("\n".join(statements), names)
        return eval(result, names)

    assert outcome(work, numpy)[-1] not in ("NameError", "SyntaxError")
    assert_same(work)


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]
