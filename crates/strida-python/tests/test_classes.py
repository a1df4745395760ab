"""`ndarray` and `dtype` as Python classes: arguments, subclasses, references and lifetimes."""

import gc
import subprocess
import sys
import weakref
from typing import Any

import pytest
import strida as np
from oracle import assert_same, assert_same_code, lines


class Sub(np.ndarray):
    pass


class Token:
    pass


@pytest.mark.parametrize(
    "code",
    lines("""
    np.ones(4).astype()
    np.ones(4).astype(int, dtype=int)
    np.ones(4).astype(int, nothing=1)
    np.ones(4).copy('C', 'C')
    np.ones(4).fill(value=2)
    np.ones(4).tolist(1)
    np.ones((2, 3)).swapaxes(0, 1.5)
    a = np.ones(4); a.astype(float, copy=None) is a, a.astype(copy=0, dtype=float) is a
    np.arange(6).reshape(2, -1, order='F')
    np.arange(6).reshape(shape=(2, 3))
    np.arange(6).reshape(2, 3).sum(1, None, None, True)
    np.arange(6).sum(0, axis=0)
    np.ndarray()
    np.ndarray(order='F', shape=(2, 3), buffer=bytes(50), offset=2)
    np.dtype('i1,i4', align=True).itemsize, np.dtype('<i4').newbyteorder().str
    np.ndarray.copy([1])
    np.ndarray.shape.__get__([1])
    np.ndarray.__new__(dict, 3)
    object.__new__(np.ndarray)
    object.__new__(np.dtype)
    a = np.ones(2); delattr(a, 'shape')
    a = np.ones(2); op.delitem(a, 0)
    list(reversed(np.arange(3))), 2 in np.arange(3)
    np.arange(9)[::9].ravel().strides, np.arange(9)[::9].reshape(1).strides
    """),
)
def test_as_numpy_does(code: str) -> None:
    assert_same_code(code)


def test_an_operator_in_place_that_nobody_takes_is_an_error() -> None:
    class Other:
        __array_priority__ = 100

    for a in (np.ones(2), np.ones(2).view(Sub)):
        with pytest.raises(TypeError, match="unsupported operand"):
            a += Other()


@pytest.mark.parametrize("make", [lambda a: a.copy(), lambda a: a[1:], lambda a: a.view(Sub)])
def test_a_weak_reference_ends_with_its_array(make: Any) -> None:
    whole, ended = np.ones(3), list[Any]()
    array = make(whole)
    reference = weakref.ref(array, ended.append)
    assert reference() is array
    del array
    assert ended == [reference] and reference() is None
    assert weakref.getweakrefcount(make(whole)) == 0


def test_dead_views_keep_no_memory() -> None:
    data, other = bytearray(8), np.arange(5)
    a = np.frombuffer(data, "u1")
    assert [a[1:].size, other[2:][0], a[3:].size] == [7, 2, 5]
    del a
    data.extend(b"a bytearray cannot grow while it is exported")

    records = np.zeros(2, "i4,O")
    records["f1"][1] = token = Token()
    alive = weakref.ref(token)
    del token
    assert records["f0"][1:].size == 1
    records.resize(1)
    assert alive() is None


def test_a_cycle_through_a_plain_view_of_a_subclass_is_collected() -> None:
    owner = Sub(3)
    owner.part = np.asarray(owner)[1:]
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None


def test_a_cycle_through_a_new_state_is_collected() -> None:
    a, token = np.zeros(1), Token()
    a.__setstate__(np.array([token]).__reduce__()[2])
    token.array, alive = a, weakref.ref(token)
    del a, token
    gc.collect()
    assert alive() is None


def test_a_subclass_that_holds_an_instance_is_collected() -> None:
    class Local(np.ndarray):
        pass

    Local.instance, alive = Local(2), weakref.ref(Local)
    del Local
    gc.collect()
    assert alive() is None


def test_an_array_may_change_its_class() -> None:
    class Slotted(np.ndarray):
        __slots__ = ()

    for _ in range(100):
        a, b = np.ones(2), Slotted(2)
        a.__class__, b.__class__ = Slotted, np.ndarray
        assert (type(a[1:]), type(b[1:])) == (Slotted, np.ndarray)
    del a, b
    gc.collect()


@pytest.mark.parametrize(
    "drop",
    [
        lambda a: a.__setitem__(0, None),
        lambda a: a.__setitem__(slice(None), 1),
        lambda a: a.__setitem__([0], [1]),
        lambda a: a.__imul__(0),
        lambda a: a.fill(0),
    ],
)
def test_an_object_that_is_overwritten_is_released_at_once(drop: Any) -> None:
    class Factor:
        def __mul__(self, other: int) -> int:
            return other

    a = np.array([Factor()])
    alive = weakref.ref(a[0])
    drop(a)
    assert alive() is None


def test_arrays_work_while_the_interpreter_shuts_down() -> None:
    script = """
import os, sys, strida as np
class Late:
    def __del__(self, a=np.array([1, 2], object), write=os.write):
        try:
            a[5]
        except IndexError:
            write(1, b"%d" % a.copy()[::-1].tolist()[0])
sys.late = Late()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"2", b"")


def test_a_subclass_compares_first_beside_a_scalar():
    def work(np):
        own = type("Own", (np.ndarray,), {"__eq__": lambda *_: "eq", "__gt__": lambda *_: "gt"})
        x = np.arange(2).view(own)
        return np.int32(1) == x, np.float64(1) < x, np.int8(1) > x

    assert_same(work)


@pytest.mark.parametrize(
    "code",
    lines("""
    str(np.float16(65504)), repr(np.float32(-1.5e10)), str(np.float32(1e16)), str(np.float16(1e-5))
    repr(np.array((True, 2.5), '?,f4')[()])
    """),
)
def test_scalars_print_as_numpy_1_did(code):
    def work(np):
        with np.printoptions(legacy="1.25"):
            return eval(code)

    assert_same(work)


def test_a_third_argument_of_maximum_warns():
    a = np.zeros(2)
    with pytest.warns(DeprecationWarning, match="out="):
        np.maximum(a, a, a)


def test_an_array_is_read_only_while_an_iterator_has_a_copy_to_write_back():
    def work(np):
        a = np.zeros(2, "f4")
        with np.nditer(a, [], ["readwrite", "updateifcopy"], "f8", casting="same_kind") as it:
            it.operands[0][:] = 5
            during = a.flags.writeable
        return during, a.flags.writeable, a

    assert_same(work)
