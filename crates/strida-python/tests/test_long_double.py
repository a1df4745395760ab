"""longdouble and clongdouble, against NumPy's."""

import io
import math
import pickle
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import strida
from oracle import IS_OLD

pytestmark = pytest.mark.skipif(
    numpy.dtype("g").itemsize == 8, reason="a long double is a double here"
)

TEXTS = """0 -0 1 -1 0.1 2.5 -3.5 7 1e-4 1e16 123456789.123456789012 18446744073709551615
    0.33333333333333333334 -1e4000 3e-4940 1e-310 inf -inf nan"""
UNARY = """negative positive conjugate absolute square reciprocal rint isnan isinf isfinite
    logical_not"""
BINARY = """add subtract multiply divide maximum minimum fmax fmin equal not_equal less less_equal
    greater greater_equal logical_and"""
REAL_UNARY = "fabs sign sqrt floor ceil trunc signbit modf frexp"
REAL_BINARY = "floor_divide remainder fmod divmod copysign nextafter heaviside"


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def values(code="g"):
    real = numpy.array(TEXTS.split()).astype("g")
    if code == "g":
        return real
    both = numpy.zeros(len(real), "G")
    both.real, both.imag = real, numpy.roll(real, 5)
    return both


def assert_same(ours, theirs):
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
        return
    ours, theirs = numpy.asarray(ours), numpy.asarray(theirs)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    parts = (numpy.real, numpy.imag) if theirs.dtype.kind == "c" else (numpy.asarray,)
    for part in parts:
        numpy.testing.assert_array_equal(part(ours), part(theirs))


@pytest.mark.parametrize("code", ["g", "G", ">g", "clongdouble"])
def test_the_dtype_is_numpys(code):
    ours, theirs = strida.dtype(code), numpy.dtype(code)
    for name in "name str char num kind itemsize alignment byteorder".split():
        assert getattr(ours, name) == getattr(theirs, name)
    assert repr(ours) == repr(theirs)
    assert (type(ours).__name__, ours.type.__name__) == (
        type(theirs).__name__,
        theirs.type.__name__,
    )
    assert getattr(strida, theirs.name) is ours.type
    assert str(strida.finfo(ours)).split() == str(numpy.finfo(theirs.type)).split()
    for other in [*"?bBhHiIlLefdgFDG", "U1", "S200", "O"]:
        assert strida.result_type(code, other).str == numpy.result_type(code, other).str
        for rule in ("safe", "same_kind"):
            assert strida.can_cast(code, other, rule) == numpy.can_cast(code, other, rule)
            assert strida.can_cast(other, code, rule) == numpy.can_cast(other, code, rule)


@pytest.mark.parametrize("code", ["g", "G", ">g", ">G"])
def test_arrays_travel(code):
    theirs = values(code[-1]).astype(code)
    ours, file, back = strida.array(theirs), io.BytesIO(), io.BytesIO()
    numpy.save(file, theirs)
    strida.save(back, ours)
    assert_same(strida.load(io.BytesIO(file.getvalue())), theirs)
    assert_same(numpy.load(io.BytesIO(back.getvalue())), theirs)
    assert_same(pickle.loads(pickle.dumps(ours)).astype(code), theirs)
    assert_same(pickle.loads(pickle.dumps(ours[4])), numpy.array(theirs[4], code[-1]))
    assert_same(ours.byteswap().view(ours.dtype.newbyteorder()).astype(code), theirs)
    assert_same(ours.astype("U").astype(code), theirs)
    assert_same(ours.astype(object).astype(code), theirs)
    assert_same(strida.array(ours.tolist(), code), theirs)
    assert_same(strida.array(list(theirs), code), theirs)
    with pytest.raises(BufferError):
        ours.__dlpack__()


@pytest.mark.parametrize("spec", ["g", "G", "u1,g"])
def test_buffers(spec):
    theirs = numpy.ones(3, spec)
    assert memoryview(strida.array(theirs)).format == memoryview(theirs).format
    assert_same(strida.asarray(memoryview(theirs)), theirs)


@pytest.mark.parametrize("code", "gG")
def test_text_is_numpys(code):
    theirs = values(code)
    ours = strida.array(theirs)
    assert list(map(repr, ours)) == list(map(repr, theirs))
    assert ours.astype("U").tolist() == theirs.astype("U").tolist()
    for part in (slice(None), slice(2, 8), slice(12, 13)):
        assert repr(ours[part]) == repr(theirs[part])
        shown = strida.array2string(ours[part], floatmode="unique")
        assert shown == numpy.array2string(theirs[part], floatmode="unique")
    third = strida.longdouble(1) / 3
    assert strida.format_float_positional(third) == numpy.format_float_positional(
        numpy.longdouble(1) / 3
    )


@pytest.mark.parametrize("other", [*"?bBhHiIlLefdFDG", "m8[s]"])
def test_casts(other):
    kind = numpy.dtype(other)
    theirs = values()
    if kind.kind in "ium":
        limits = numpy.iinfo("i8" if kind.kind == "m" else kind)
        theirs = theirs[(theirs >= limits.min) & (theirs <= limits.max)]
        theirs = numpy.append(theirs, numpy.array([limits.max, limits.min + 1]).astype("g"))
        theirs = theirs[theirs <= limits.max]
    assert_same(strida.array(theirs).astype(other), theirs.astype(other))
    narrow = theirs.astype(other)
    assert_same(strida.array(narrow).astype("g"), narrow.astype("g"))


@pytest.mark.parametrize(
    ("code", "name"),
    [(code, name) for code in "gG" for name in (UNARY + " " + BINARY).split()]
    + [("g", name) for name in (REAL_UNARY + " " + REAL_BINARY).split()],
)
def test_ufuncs_have_numpys_bits(code, name):
    theirs = values(code)
    # NumPy finds these two in other steps, so only exact results have the same bits.
    if (code, name) == ("G", "absolute"):
        theirs = numpy.array([3 + 4j, -12 + 5j, 2j], "G") * numpy.ldexp(numpy.longdouble(1), 16000)
    if (code, name) == ("G", "reciprocal"):
        theirs = numpy.array([1 + 1j, 4, 2j], "G")
    operands = [theirs[:, None], theirs][-getattr(numpy, name).nin :]
    assert_same(
        getattr(strida, name)(*map(strida.array, operands)), getattr(numpy, name)(*operands)
    )


@pytest.mark.skipif(IS_OLD, reason="NumPy sorts in descending order from 2.5 on")
def test_descending_order_keeps_the_order_of_nans():
    parts = numpy.array([2, math.nan, 1], "g")
    theirs = numpy.zeros((3, 3), "G")
    theirs.real, theirs.imag = parts[:, None], parts
    ours = strida.sort(strida.array(theirs), None, descending=True)
    assert_same(ours, numpy.sort(theirs, None, descending=True))


@pytest.mark.parametrize("code", ["x + None", "None * x", "x < None", "np.clongdouble(x, None)"])
def test_none_is_no_number(code):
    with pytest.raises(TypeError):
        eval(code, {"np": strida, "x": strida.longdouble(3)})


def test_ufuncs_list_their_loops():
    assert {"gg->g", "GG->G"} <= set(strida.add.types)
    assert "g->g" not in strida.sin.types


def test_exceptions_are_reported():
    huge = strida.array([strida.finfo("g").max])
    for work in (lambda: huge * 2, lambda: huge / 0, lambda: huge.astype("d")):
        with strida.errstate(all="raise"), pytest.raises(FloatingPointError):
            work()


ROUTINES = """np.sort(a) | np.argsort(a) | a.argmax() | a.min() | a.sum() | a.mean() | a.cumsum()
    | np.unique(a) | np.isin(a, a[:2]) | np.searchsorted(np.sort(a), a) | np.where(a > 1, a, 0)
    | np.diff(a) | np.median(a) | np.quantile(a, 0.25) | np.nanmax(a) | np.nansum(a) | a[:4].var()
    | a[:2] @ np.ones(2) | np.clip(a, 1, a[1]) | np.average(a, weights=np.ones(len(a)))
    | np.nan_to_num(a / 0) | np.linspace(a[0], a[1], 2) | np.arange(a[0], 4) | (a * 1j).imag
    | np.pad(a, 1, "mean") | np.gradient(a) | np.trapezoid(a) | np.count_nonzero(a - 1)
    | np.array_equal(a, a.astype("d")) | np.round(a, 1) | np.ptp(a) | np.sqrt(a) | a**2
    | np.sort_complex(a)"""


@pytest.mark.parametrize("code", [code.strip() for code in ROUTINES.split("|")])
def test_routines_keep_the_last_bits(code):
    theirs = 1 + numpy.array([8, 32, 0, 16, 24, 8, 56, 48]) * numpy.finfo("g").eps
    ours = eval(code, {"np": strida, "a": strida.array(theirs)})
    assert_same(ours, eval(code, {"np": numpy, "a": theirs}))


@pytest.mark.parametrize(
    "code",
    "np.sin(a) | np.exp(a * 1j) | a**1.5 | np.i0(a) | np.interp(a, a, a) | a + 10**40".split(" | "),
)
def test_what_would_lose_precision_is_refused(code):
    with pytest.raises((TypeError, OverflowError)):
        eval(code, {"np": strida, "a": strida.ones(3, "g")})


def test_scalars_are_exact():
    for theirs in values()[numpy.isfinite(values())]:
        ours, exact = strida.longdouble(theirs), Fraction(*theirs.as_integer_ratio())
        assert ours.as_integer_ratio() == theirs.as_integer_ratio()
        assert (int(ours), round(ours), math.floor(ours)) == (int(exact), round(exact), exact // 1)
        assert (hash(ours), bool(ours), float(ours)) == (hash(exact), bool(exact), float(theirs))
        assert ours.is_integer() == (exact.denominator == 1)
        assert strida.longdouble(exact) == ours == ours.item()
    tenth = strida.longdouble("0.1")
    assert tenth != 0.1
    assert strida.longdouble(Decimal("0.1")) == strida.array([b"0.1"], "g")[0] == tenth
    assert strida.clongdouble(tenth, "0.1") == strida.clongdouble("0.1+0.1j")
    assert_same(strida.longdouble(10**400), numpy.longdouble("1e400"))
    assert f"{tenth} {tenth:.19f} {tenth:>14e}" == "0.1 0.1000000000000000000   1.000000e-01"
    assert tenth != object()
    with pytest.raises(TypeError):
        tenth + object()


def test_savetxt_writes_every_digit():
    third, file = strida.ones((1, 1), "g") / 3, io.StringIO()
    strida.savetxt(file, third, fmt="%.40e")
    assert file.getvalue().strip() == numpy.format_float_scientific(
        numpy.longdouble(1) / 3, 40, unique=False
    )
    assert strida.loadtxt([file.getvalue()], "g") == third[0, 0]
