"""Functions that Numba compiles. Numba is imported only when the first of them is called."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from operator import attrgetter
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def compiled(allocates: bool = True, **options: Any) -> Callable[[F], F]:
    """Decorate as Numba's `njit` does, and keep the compiled code on disk where possible.

    A function that makes and returns no array is quicker with `allocates=False`.
    """
    return lambda function: cast(Any, _Compiled(function, allocates, options))


class _Compiled:
    def __init__(
        self, function: Callable[..., Any], allocates: bool, options: dict[str, Any]
    ) -> None:
        update_wrapper(self, function)
        self._function, self._allocates, self._options = function, allocates, options

    @cached_property
    def dispatcher(self) -> Any:
        options = self._options | ({} if self._allocates else _without_reference_counts())
        dispatcher = _numba().njit(**options)(self._function)
        # The cache rests on Numba's internals and on a folder that can be written to. Without
        # either, each process compiles the function again.
        with suppress(Exception):
            from repro.compiled_cache import OptionalCache

            dispatcher._cache = OptionalCache(self._function)
        return dispatcher

    # A method would add a Python frame to each call, which for a small function doubles its time.
    __call__ = property(attrgetter("dispatcher"))


def _without_reference_counts() -> dict[str, Any]:
    """The option is private to Numba, so it is used only where it exists."""
    with suppress(ImportError):
        from numba.core.cpu import CPUTargetOptions

        if hasattr(CPUTargetOptions, "_nrt"):
            return {"_nrt": False}
    return {}


@cache
def _numba() -> Any:
    """Import Numba, and teach it to call one of our compiled functions from another."""
    import numba.extending

    register = numba.extending.typeof_impl.register(_Compiled)
    register(lambda function, _: numba.typeof(function.dispatcher))
    return numba
