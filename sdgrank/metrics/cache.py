"""Work that several metrics share, done once for each table that it depends on."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar


class Cache:
    """Results kept for as long as their owner lives. Threads that ask together compute once."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        if key not in self._results:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._results:
                    self._results[key] = compute()
        return self._results[key]

    def __reduce__(self) -> tuple[type["Cache"], tuple[()]]:
        return Cache, ()


class HasCache(Protocol):
    @property
    def cache(self) -> Cache: ...


Owner = TypeVar("Owner", bound=HasCache)
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def cached(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Keep a function's result in the `cache` of its first argument, such as a `Table`.

    The other arguments must be hashable. Callers must not change the result.
    """

    @functools.wraps(function)
    def shared(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (function, args, tuple(kwargs.items()))
        result: Result = owner.cache.get(key, lambda: function(owner, *args, **kwargs))
        return result

    return shared
