"""Business days, against NumPy's."""

import pickle

import numpy
import pytest
import strida
from oracle import assert_same_code, lines

DAYS = """d = np.arange('1969-12-20', '1970-01-12', dtype='M8[D]')
h = ['1970-01-02', '1969-12-31', 'NaT', '1970-01-01', '1970-01-04', '1970-01-01']
c = np.busdaycalendar('Mon Wed ThuFri', h); """


@pytest.mark.parametrize(
    "code",
    lines("""
    c.weekmask, c.holidays, np.busdaycalendar().holidays
    np.busdaycalendar([0, 1] * 3 + [1]).weekmask
    np.is_busday(d), np.is_busday(d, '0000011'), np.is_busday(d, busdaycal=c), np.is_busday([])
    np.is_busday('NaT'), np.is_busday(d[0].item()), np.is_busday(d.astype('>M8[M]'), holidays=h)
    np.busday_count(d[:, None], d[::3], busdaycal=c), np.busday_count('1970', '1971', holidays=h)
    [np.busday_offset(d, [[-7], [0], [3]], r, busdaycal=c) for r in ('nat', 'forward', 'backward')]
    [np.busday_offset(d, 0, 'modified' + r, holidays=h) for r in ('following', 'preceding')]
    np.busday_offset('NaT', 1, 'forward'), np.busday_offset('1970-01-01', np.int8(3))
    out = np.zeros(2, 'M8[s]'); np.busday_offset('1970-01-01', 1, out=out) is out, out
    np.busday_count('1970', '1971', out=np.zeros(2, 'i4'))
    np.busday_offset(d, 1)
    np.busday_offset(d, 1, 'sideways')
    np.busday_offset(d, np.ones(1), 'nat')
    np.busday_count(d, 'NaT')
    np.is_busday(d.astype('M8[h]'))
    np.is_busday(d, '1111100', busdaycal=c)
    np.is_busday(d, holidays='1970-01-01')
    np.is_busday(d, [1, 1])
    """),
)
def test_as_numpy_does(code):
    assert_same_code(DAYS + code)


def test_calendars_travel():
    options = "Sat Sun", ["2024-06-01"]
    ours = pickle.loads(pickle.dumps(strida.busdaycalendar(*options)))
    for calendar in (ours, numpy.busdaycalendar(*options)):
        assert strida.busday_count("2024-06", "2024-07", busdaycal=calendar) == 9
