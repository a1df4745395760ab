"""Input that could exhaust the stack or the memory gets an ordinary exception."""

import weakref

import pytest
import strida
from oracle import outcome


@pytest.mark.parametrize("use", [lambda a: a == 1, lambda a: a + a, float, bool])
def test_an_array_that_holds_itself(use):
    array = strida.empty((), object)
    array[()] = array
    with pytest.raises(RecursionError):
        use(array)
    array[()] = None


@pytest.mark.parametrize("dtype", [None, object])
def test_a_list_that_holds_itself_twice(dtype):
    nest = []
    nest += [nest, nest]
    with pytest.raises(MemoryError):
        strida.array(nest, dtype)


def test_a_dtype_that_holds_itself():
    fields = []
    fields.append(("a", fields))
    with pytest.raises(RecursionError):
        strida.dtype(fields)


def test_a_list_that_changes_while_it_is_read():
    class Clearing:
        def __float__(self):
            values.clear()
            return 1.0

    values = [Clearing(), 2.0, 3.0]
    assert strida.array(values, float).tolist() == [1.0, 2.0, 3.0]


def test_an_array_that_is_resized_while_a_loop_reads_it():
    def shrink(value):
        array.resize(1, refcheck=False)
        return value

    array = strida.arange(5000).astype(object)
    assert strida.frompyfunc(shrink, 1, 1)(array).tolist() == list(range(5000))


def test_extreme_indices():
    array = strida.arange(3)
    assert array[:: -(2**63)].tolist() == [2] and array[-(2**70) : 2**70].tolist() == [0, 1, 2]
    for index in (-(2**63), 2**63, [2**62]):
        with pytest.raises(IndexError):
            array[index]


def test_objects_cannot_be_made_of_bytes():
    with pytest.raises(TypeError):
        strida.ndarray(1, object, bytes(8))
    with pytest.raises(TypeError):
        strida.zeros(1, "i8").view(object)
    with pytest.raises(TypeError):
        object.__new__(strida.ndarray)


def test_long_chains_of_arrays_are_freed_without_recursion():
    class Sub(strida.ndarray):
        pass

    view, holder = strida.arange(4.0), strida.empty(1, object)
    innermost = [weakref.ref(view), weakref.ref(holder)]
    for _ in range(50_000):
        view = strida.asarray(view.view(Sub))
        inner, holder = holder, strida.empty(1, object)
        holder[0] = inner
    del view, inner, holder
    assert [reference() for reference in innermost] == [None, None]


@pytest.mark.parametrize("dtype", [float, object])
@pytest.mark.parametrize("code", ["a[one:]", "a[1, one::2]", "a.sum(one)", "a.reshape(one, -1)"])
def test_an_array_that_is_resized_by_its_own_argument(code, dtype):
    class One:
        def __index__(self):
            a.resize((1, 1), refcheck=False)
            return 1

    a = strida.arange(12).reshape(3, 4).astype(dtype)
    before, after = a.copy(), a[:1, :1].copy()
    outcomes = [
        outcome(lambda _, a=a: eval(code, {"a": a, "one": 1}), None) for a in (before, after)
    ]
    assert outcome(lambda _: eval(code, {"a": a, "one": One()}), None) in outcomes
