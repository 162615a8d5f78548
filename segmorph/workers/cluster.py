"""Workers on a Dask cluster, which need no shared file system."""

import asyncio
import logging
import pkgutil
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import dask
from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.comm.addressing import get_address_host_port
from distributed.protocol import pickle

from segmorph.core.errors import WorkerError
from segmorph.core.progress import log
from segmorph.inflector.storage import modelfile
from segmorph.version import __version__
from segmorph.workers.pool import Pool, R, T, Task, get_capacity_for


class _TaskPlugin(WorkerPlugin):
    """Unlike scattered data, a plugin survives a worker's death and is sent to its replacement."""

    def __init__(self, task: Task[Any, Any]) -> None:
        self.task = task


def _run_task(name: str, item: bytes) -> Any:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _TaskPlugin)
    return plugin.task(pickle.loads(item))


@contextmanager
def open_cluster_pool(task: Task[T, R], address: str) -> Iterator[Pool[T, R]]:
    name = f"segmorph-{uuid4().hex}"
    connection_error = WorkerError(f"lost the Dask cluster at {address}")
    client = _connect_client(address)
    loop: Any = client.loop

    async def await_result(future: Any) -> Any:
        try:
            return await client.gather(future, asynchronous=True)
        except KilledWorker as error:
            raise WorkerError(
                f"workers at {address} keep dying, perhaps for lack of memory; see their logs"
            ) from error
        except CancelledError as error:
            raise connection_error from error

    def submit(item: T) -> Future[R]:
        # As bytes, or Dask would search every row of the item for other tasks' results.
        future = client.submit(_run_task, name, pickle.dumps(item), pure=False)
        return asyncio.run_coroutine_threadsafe(await_result(future), loop.asyncio_loop)

    def get_capacity() -> int:
        if client.status == "running":
            with suppress(OSError):
                return get_capacity_for(len(client.nthreads()))
        raise connection_error

    with client:
        _check_workers(client, address)
        client.register_plugin(_TaskPlugin(task), name=name)
        try:
            yield Pool(submit, get_capacity)
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(name)
            else:  # closing cancels its attempts to reconnect, which it logs with a traceback
                logging.getLogger("distributed.client").setLevel(logging.CRITICAL)


def _connect_client(address: str) -> Client:
    try:
        get_address_host_port(address)  # a client with a malformed one hangs when Python exits
        # Dask keeps its last thousand messages for debugging, and here each holds an item.
        with dask.config.set({"distributed.admin.low-level-log-length": 0}):
            return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); "
            "give its address as tcp://HOST:PORT"
        ) from error


def _check_workers(client: Client, address: str) -> None:
    if not client.nthreads():
        log.warning("Waiting for a worker to join %s", address)
        client.submit(int, pure=False).result()  # a task also makes an adaptive cluster grow
    # A standard library function can be unpickled even where segmorph is not installed.
    version_query = (pkgutil.resolve_name, "segmorph:__version__")
    advice = f"install segmorph {__version__} on the scheduler and on every worker"
    try:
        versions = {address: client.run_on_scheduler(*version_query), **client.run(*version_query)}
    except ImportError as error:
        raise WorkerError(f"segmorph is missing at {address}; {advice}") from error
    for machine, version in versions.items():
        if version != __version__:
            raise WorkerError(f"{machine} has segmorph {version}; {advice}")
    # Builds between two releases share a version, and may still differ in their model format.
    formats = client.run(pkgutil.resolve_name, f"{modelfile.__name__}:FORMAT_VERSION")
    for machine, format_version in formats.items():
        if format_version < modelfile.FORMAT_VERSION:
            raise WorkerError(
                f"{machine} reads model formats up to {format_version}, and format "
                f"{modelfile.FORMAT_VERSION} is needed; {advice}"
            )
