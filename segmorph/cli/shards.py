"""Inflecting a file's chunks in other processes, which may be on other machines."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from segmorph.cli.batches import BatchSpec, Chunk, ChunkResult, Runner
from segmorph.inflector.inflector import Inflector
from segmorph.reports.answers import OutputSpec
from segmorph.workers import open_pool


@contextmanager
def start_runner(
    batch: BatchSpec, spec: OutputSpec, inflector: Inflector, jobs: int, cluster: str | None
) -> Iterator[Runner]:
    if spec.table:  # workers need only its layout, and an open file cannot be pickled
        table = replace(spec.table, rows=iter(()), source_rows=(), has_pending_row=None)
        spec = replace(spec, table=table)
    # As bytes, so that a scheduler that forwards the model need not load it.
    set_up = partial(_set_up_worker, batch, spec, pickle.dumps(inflector))
    with open_pool(set_up, jobs, cluster) as pool:
        yield pool.map_ordered


def _set_up_worker(
    batch: BatchSpec, spec: OutputSpec, pickled_inflector: bytes
) -> Callable[[Chunk], ChunkResult]:
    return partial(batch.process_chunk, pickle.loads(pickled_inflector), spec)
