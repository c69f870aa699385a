"""How kernels are compiled: serial and without fastmath, so every CPU computes the same bits."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

# These packages hold every kernel, and every function, type and constant that is compiled into one.
KERNEL_PACKAGES = ("kernels", "scene", "anatomy", "render", "labels", "paper", "settings")
# Kernels fill arrays that their callers allocate, so they need no reference counting (`_nrt`).
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _SelfMendingCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a file that a crash emptied or cut can fail to unpickle in any way
            self.flush()
            return None


class _Inlined(CPUDispatcher):
    """Entries for Python would take a quarter of all compiling, so only a call from Python compiles one."""

    @cached_property
    def _for_python(self) -> Any:
        return numba.njit(**_OPTIONS)(self.py_func)

    def __call__(self, *arguments: Any) -> Any:
        return self._for_python(*arguments)


def _refuse_to_interpret(*_: Any) -> None:
    raise RuntimeError("synth_fundus cannot make samples without numba's compiler: unset NUMBA_DISABLE_JIT")


def kernel(function: Function) -> Function:
    """Compile a function, and keep the machine code on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse_to_interpret)
    # numba's cache watches only the kernel's own file. The digest in the name stands for all the others.
    function.__qualname__ += "_" + _sources_digest()
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process
        compiled._cache = _SelfMendingCache(function)
    return compiled


def inline(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    options = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, _Inlined(function, targetoptions=_OPTIONS | options))


@cache
def _sources_digest() -> str:
    root = Path(__file__).parents[1]
    paths = sorted(path for package in KERNEL_PACKAGES for path in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
