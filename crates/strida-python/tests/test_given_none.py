"""A None that the caller passes is a value, and not the default, wherever NumPy takes it so."""

import pytest
from oracle import assert_same_code, lines

CASES = lines("""
    np.pad(np.array([[1.5]], 'f4'), 1, constant_values=None)
    np.pad(np.array([1j]), (1, 0), constant_values=None)
    np.pad(np.array([1, 2], object), 1, constant_values=None)
    np.pad(np.array([1, 2], object), 1, constant_values=(None, 7))
    np.pad(np.array(['abcd']), 1, constant_values=None)
    np.pad(np.array([1], 'm8[s]'), 1, constant_values=None)
    np.pad(np.array([True]), 1, constant_values=None)
    np.pad(np.array([1, 2]), 1, constant_values=None)
    np.pad(np.array([1, 2], 'u1'), 1, constant_values=None)
    np.pad(np.array([1.0, 2]), 1, 'linear_ramp', end_values=None)
    np.pad(np.array([1.0, 2]), 1, 'mean', stat_length=None)
    np.diff([1, 2], prepend=None)
    np.diff([1, 2], append=None)
    np.gradient([1, 2], None)
    np.trapezoid([1, 2], dx=None)
    np.cov([1, 2, 4, 9], bias=None)
    np.histogram([1, 2], range=(None, 5))
    np.nansum([], initial=None)
    np.nanprod([2, np.nan], initial=None)
    np.nansum([2, np.nan], initial=None, where=[True, False])
    np.select([np.array([True, False])], [np.array([1, 2])], None)
    np.insert(np.array([1.0]), 0, None)
""")


@pytest.mark.parametrize("code", CASES)
def test_none_is_a_value(code):
    assert_same_code(code)
