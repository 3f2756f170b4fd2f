"""The search's loops never allocate, so they are compiled without reference counts, which would double their time.

numba looks only at an entry's own file to see if its cache is stale. After editing an inner function, delete the
`.nbi` files. Installing a release changes every file.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit

from fci_asp.statistics.kernels.common import FAST, Function

_SETTINGS = {"_nrt": False, "error_model": "numpy", "fastmath": FAST, "no_cfunc_wrapper": True}

# numba compiles a function again for each constant, and each width of integer, that it is called with.
as_int = cast(Callable[[Any], int], np.int64)
as_bool = cast(Callable[[Any], bool], np.bool_)


def _inner(**settings: Any) -> Callable[[Function], Function]:
    return cast(Callable[[Function], Function], njit(no_cpython_wrapper=True, **_SETTINGS, **settings))


def entry(function: Function) -> Function:
    """For a function that Python calls. It is kept on disk if any cache folder is writable."""
    try:
        return cast(Function, njit(cache=True, nogil=True, **_SETTINGS)(function))
    except RuntimeError:
        return cast(Function, njit(nogil=True, **_SETTINGS)(function))


def inner(function: Function) -> Function:
    """For a function that only compiled code calls."""
    return _inner()(function)


def tiny(function: Function) -> Function:
    """The same, where a call would cost more than the function."""
    return _inner(forceinline=True)(function)
