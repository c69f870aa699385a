"""How kernels are compiled: serial and without fastmath, so every CPU computes the same bits."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels fill arrays that their callers allocate, so they need no reference counting (`_nrt`).
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function, and keep the machine code on disk."""
    # numba's cache misses edits to the other files that a kernel inlines; their digest in its name does not.
    function.__qualname__ += "_" + _imports_digest(function.__module__)
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no writable cache folder: compile in each process
        return numba.njit(**_OPTIONS)(function)


def inline(function: Function) -> Function:
    """Compile a small function into the kernels that call it, where it can vectorise."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


@cache
def _imports_digest(name: str) -> str:
    """Digest of a module's source and of the sources in this package that it draws on."""
    module = sys.modules[name]
    origins = {str(getattr(value, "__module__", "")) for value in vars(module).values()}
    ours = sorted(origin for origin in origins - {name} if origin.startswith(f"{__package__}."))
    source = Path(str(module.__file__)).read_bytes()
    return hashlib.sha256(source + "".join(map(_imports_digest, ours)).encode()).hexdigest()[:8]
