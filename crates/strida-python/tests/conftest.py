import numpy
import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, so that a failure is never a matter of luck.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=20_000)
settings.load_profile("seeded")

# Python 3.11 gets NumPy 2.4, which answers otherwise than the reference in tests with these words.
NEED_NUMPY_2_5 = (
    "__dlpack__(stream=1)",
    "object); a.real",
    "__array_api_version__",
    "np.seterr(all=1)",
    "test_genfromtxt_reads_as_numpy_does",
    "test_loadtxt_leaves_later_rows_unread",
    "test_loadtxt_reads_as_numpy_does",
)


def pytest_runtest_setup(item):
    if numpy.lib.NumpyVersion(numpy.__version__) < "2.5.0":
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if any(words in f"{item.name} {parameters.get('code')}" for words in NEED_NUMPY_2_5):
            pytest.skip("the reference is NumPy 2.5")
