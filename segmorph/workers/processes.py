"""Workers on this machine, in loky's process pool."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from loky import ProcessPoolExecutor, cpu_count

from segmorph.core.errors import WorkerError
from segmorph.workers.pool import Pool, R, T, Task, get_capacity_for

_POLL_INTERVAL_SECONDS = 0.5
_THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS")

_task: Task[Any, Any]  # set in a worker only


def _initialize_worker(task: Task[Any, Any], parent_pid: int) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    if os.name == "posix":  # where an orphan gets a new parent
        threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    """A killed parent cannot stop its workers, so each polls for its exit."""
    while os.getppid() == parent_pid:
        time.sleep(_POLL_INTERVAL_SECONDS)
    os._exit(1)


def _run_task(item: Any) -> Any:
    return _task(item)


@contextmanager
def open_process_pool(task: Task[T, R], jobs: int) -> Iterator[Pool[T, R]]:
    worker_count = jobs if jobs > 0 else max(1, cpu_count() + 1 + jobs)
    thread_count = str(max(1, cpu_count() // worker_count))
    variables = (f"{library}_NUM_THREADS" for library in _THREADED_LIBRARIES)
    executor = ProcessPoolExecutor(
        worker_count,
        initializer=_initialize_worker,
        initargs=(task, os.getpid()),
        env={name: os.environ.get(name, thread_count) for name in variables},
    )
    try:
        yield Pool(partial(executor.submit, _run_task), lambda: get_capacity_for(worker_count))
    except BrokenExecutor as error:
        raise WorkerError(
            "a worker process died, perhaps for lack of memory; try fewer --jobs"
        ) from error
    finally:
        executor.shutdown(kill_workers=True)
