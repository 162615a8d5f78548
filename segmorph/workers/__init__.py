"""Running one function on many items: in this process, in others, or on a Dask cluster.

`joblib.Parallel` is not used. It has no backpressure, so a slow consumer fills the memory, and its
Dask backend blocks forever on a task that the scheduler has abandoned. Its process pool and Dask's
client are used directly.
"""

from contextlib import AbstractContextManager, nullcontext

from segmorph.core.errors import WorkerError
from segmorph.workers.pool import Pool, R, Setup, T, Task, create_serial_pool


def open_pool(
    setup: Setup[T, R], jobs: int = 1, cluster: str | None = None
) -> AbstractContextManager[Pool[T, R]]:
    """Return a context manager that yields a pool.

    Args:
        setup: Called once on each worker; returns the function that is applied to the items.
        jobs: The number of local processes; -1 for one per core.
        cluster: A Dask scheduler's address, to use its workers instead.

    Raises:
        WorkerError: Dask is missing, the cluster is unusable, or a worker dies.

    >>> with open_pool(lambda: str.upper) as pool:
    ...     list(pool.map_ordered("ab"))
    ['A', 'B']
    """
    task = Task(setup)
    if cluster is not None:
        try:
            from segmorph.workers.cluster import open_cluster_pool
        except ImportError as error:
            raise WorkerError(
                f"a cluster needs Dask ({error}); run: pip install 'segmorph[dask]'"
            ) from error
        return open_cluster_pool(task, cluster)
    if jobs == 1:
        return nullcontext(create_serial_pool(task))
    from segmorph.workers.processes import open_process_pool

    return open_process_pool(task, jobs)
