"""NumPy's interface on a Rust engine: `import strida as np`."""

from ._core import *  # noqa: F403
from ._core import __version__ as __version__
