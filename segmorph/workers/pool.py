"""A worker pool with backpressure, so that memory does not grow with the number of items."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Setup = Callable[[], Callable[[T], R]]

# Threads would gain nothing under the GIL, and would share torch's seed and the CPU clock.
_TASK_LOCK = threading.RLock()


@dataclass
class Task(Generic[T, R]):
    """A worker's state. It is set up on first use, so that a failure reaches the caller."""

    setup: Setup[T, R]

    @cached_property
    def _function(self) -> Callable[[T], R]:
        return self.setup()

    def __call__(self, item: T) -> R:
        with _TASK_LOCK:
            return self._function(item)


@dataclass(frozen=True)
class Pool(Generic[T, R]):
    submit: Callable[[T], Future[R]]
    get_capacity: Callable[[], int]  # the limit on pending items; a cluster can grow

    def map_ordered(self, items: Iterable[T]) -> Iterator[R]:
        """Like `map`: an exception, also one from `items`, is raised after the earlier results."""
        pending: deque[Future[R]] = deque()
        for future in self._submit_all(items):
            pending.append(future)
            while pending and len(pending) >= self.get_capacity():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def map_unordered(self, items: Iterable[T]) -> Iterator[R]:
        """Yield results as they complete. Pending results are yielded before an exception."""
        futures = self._submit_all(items)
        pending: set[Future[R]] = set()
        failed: list[Future[R]] = []
        while True:
            while (
                not failed
                and len(pending) < self.get_capacity()
                and (future := next(futures, None))
            ):
                pending.add(future)
            if not pending:
                break
            done, pending = wait(pending, return_when=FIRST_COMPLETED)
            for future in done:
                if future.exception():
                    failed.append(future)
                else:
                    yield future.result()
        if failed:
            failed[0].result()

    def _submit_all(self, items: Iterable[T]) -> Iterator[Future[R]]:
        try:
            yield from map(self.submit, items)
        except Exception as error:
            failure: Future[R] = Future()
            failure.set_exception(error)
            yield failure


def create_serial_pool(task: Task[T, R]) -> Pool[T, R]:
    def submit(item: T) -> Future[R]:
        future: Future[R] = Future()
        future.set_result(task(item))
        return future

    return Pool(submit, lambda: 1)


def get_capacity_for(worker_count: int) -> int:
    """Allow one running and one queued item per worker, so that no worker is idle."""
    return 2 * max(1, worker_count)
