import pytest
from oracle import assert_same_code, lines

DISCOVERY = """
np.array([1, 2.5])
np.array([[True], [False]])
np.array([2**63])
np.array([2**63, -1])
np.array([2**64])
np.array([1, 'ab'])
np.array([b'abc', 'é'])
np.array([np.int8(1), np.uint8(2)])
np.array([np.float32(1), 2])
np.array([np.arange(2), [2.5, 3]])
np.array([None, 1])
np.array([[], []])
np.array(range(3))
np.array([[1], [2, 3]])
np.array([[1], 2])
np.array([[1, 2], [3]], object)
np.array([[[1], 2], [[3], 4]], object)
np.array([1, 2], ndmin=3)
np.array([[1, 2], [3, 4]], order='F')
np.array([1.5, True, None], 'U')
np.array(['2020', '2020-02-03T04'], 'M8')
np.array([(1, 2.5), (3, 4)], 'i2,f4')
np.array([1, 2], copy=False)
np.array(bytearray(b'ab'))
a = []; a.append(a); np.array(a)
a = np.arange(3); np.asarray(a) is a, np.array(a) is a, np.asarray(a, 'f8', copy=None)
"""

CHECKED_VALUES = """
np.array([300], 'u1')
np.array([float('nan')], 'i4')
np.array([float('inf')], 'i4')
np.array([1j], 'f8')
np.array([10**400], 'f8')
np.array([1e300], 'f4')
np.array([None], 'f8')
np.array([None], 'i8')
np.array([' 7 '], 'i8')
np.array(np.array([300]), 'u1')
np.array([2 + 3j]).astype('f4')
"""


@pytest.mark.parametrize("code", lines(DISCOVERY))
def test_shape_and_dtype_are_discovered(code):
    assert_same_code(code)


@pytest.mark.parametrize("code", lines(CHECKED_VALUES))
def test_python_values_are_checked_and_arrays_are_cast(code):
    assert_same_code(code)
