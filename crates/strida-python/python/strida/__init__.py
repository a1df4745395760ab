"""NumPy's interface on a Rust engine: `import strida as np`."""

# ruff: noqa: F403

import typing as _typing

# The core completes the native classes, which the rest then uses.
from ._core import *
from ._core import __version__ as __version__

# isort: split
from . import _methods as _methods
from . import _scalars as _scalars
from . import lib as lib
from . import rec as rec
from ._apply import *
from ._array_api import __array_api_version__ as __array_api_version__
from ._array_api import __array_namespace_info__ as __array_namespace_info__
from ._bits import *
from ._busday import *
from ._choices import spell_out as _spell_out
from ._create import _CopyMode as _CopyMode
from ._elementwise import *
from ._files import *
from ._fuse import fuse as fuse
from ._genfromtxt import *
from ._grids import *
from ._histograms import *
from ._iterators import *
from ._join import *
from ._lazy import lazily as _lazily
from ._nan import *
from ._nditer import nditer as nditer
from ._nested import nested_iters as nested_iters
from ._order import *
from ._polynomial import *
from ._print import *
from ._printoptions import *
from ._products import *
from ._recarray import *
from ._reductions import *
from ._select import *
from ._series import *
from ._shape import *
from ._statistics import *
from ._text import *
from ._types import *
from ._vectorize import vectorize as vectorize

_scalars.share_signatures()
_spell_out(globals(), *map(vars, (ndarray, ufunc, memmap, nditer)))  # noqa: F405

if _typing.TYPE_CHECKING:
    from . import char as char
    from . import emath as emath
    from . import fft as fft
    from . import linalg as linalg
    from . import random as random
    from . import strings as strings
    from . import testing as testing
    from . import typing as typing
else:
    # A `__getattr__` here would slow down the look-up of every name in the package.
    char = _lazily("strida.char")
    emath = _lazily("strida.emath")
    fft = _lazily("strida.fft")
    linalg = _lazily("strida.linalg")
    random = _lazily("strida.random")
    strings = _lazily("strida.strings")
    testing = _lazily("strida.testing")
    typing = _lazily("strida.typing")
