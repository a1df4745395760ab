"""Input that could exhaust the stack or the memory gets an ordinary exception."""

import pytest
import strida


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
