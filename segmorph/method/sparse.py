"""Lists of named features as a sparse matrix."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

Name = TypeVar("Name", bound=Hashable)


def build_indicator_matrix(rows: Iterable[Iterable[Name]]) -> tuple[Any, list[Name]]:
    """Return a CSR matrix with a 1 for each name in each row, and its column names."""
    columns: dict[Name, int] = {}
    indices: list[int] = []
    starts = [0]
    for names in rows:
        indices += [columns.setdefault(name, len(columns)) for name in names]
        starts.append(len(indices))
    arrays = (
        np.ones(len(indices), np.float32),
        np.array(indices, np.int32),
        np.array(starts, np.int32),
    )
    return sparse.csr_array(arrays, shape=(len(starts) - 1, len(columns))), list(columns)
