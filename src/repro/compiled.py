"""Functions that Numba compiles. Numba is imported only when the first of them is called."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """Decorate as Numba's `njit` does, and keep the compiled code on disk where possible."""
    return lambda function: cast(Any, _Compiled(function, options))


class _Compiled:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options

    @cached_property
    def dispatcher(self) -> Any:
        dispatcher = _numba().njit(**self._options)(self._function)
        # The cache rests on Numba's internals and on a folder that can be written to. Without
        # either, each process compiles the function again.
        with suppress(Exception):
            from repro.compiled_cache import OptionalCache

            dispatcher._cache = OptionalCache(self._function)
        return dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)


@cache
def _numba() -> Any:
    """Import Numba, and teach it to call one of our compiled functions from another."""
    import numba.extending

    register = numba.extending.typeof_impl.register(_Compiled)
    register(lambda function, _: numba.typeof(function.dispatcher))
    return numba
