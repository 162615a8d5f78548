"""Per-instance method caches that create no reference cycle."""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class CachedMethod(Generic[Parameters, Result]):
    """A descriptor that stores an `lru_cache` on the instance at first access."""

    def __init__(
        self, method: Callable[Concatenate[Any, Parameters], Result], max_size: int | None
    ) -> None:
        self._method, self._max_size = method, max_size

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Callable[Parameters, Result]:
        cached: Any = self
        if instance is not None:
            cached = lru_cache(self._max_size)(partial(self._method, weakref.proxy(instance)))
            setattr(instance, self._name, cached)
        return cached  # type: ignore[no-any-return]


def cached_method(
    max_size: int | None = None,
) -> Callable[[Callable[Concatenate[Any, Parameters], Result]], CachedMethod[Parameters, Result]]:
    """Return a decorator that caches a method's results for each instance.

    The method receives a weak proxy as `self`, so reference counting frees the instance and its
    caches. Calling it after the instance is freed raises `ReferenceError` on a cache miss; so does
    calling it on a `copy` that outlives the original.

    Args:
        max_size: The number of results to keep per instance, or None for all.
    """
    return lambda method: CachedMethod(method, max_size)
