"""The inflection classes of one part of speech, as arrays."""

import numpy as np

from segmorph.core.system import StateDict
from segmorph.core.tags import parse_tags
from segmorph.method.classes.realization import Realizer
from segmorph.method.classes.suffix_neighbors import SuffixNeighborIndex
from segmorph.method.glue.table import GlueTable
from segmorph.method.order import Order
from segmorph.method.segment.spelling import Alphabet


class ClassInventory:
    """Each class's entries, hints and parameters. Shared by the model, its groups and rescoring."""

    def __init__(self, state: StateDict, alphabet: Alphabet, order: Order) -> None:
        self.cells = [parse_tags(cell) for cell in state["cells"]]
        self.realizer = Realizer(state, self.cells, order, GlueTable(state["glue"], alphabet))
        self.cell_ids = np.array([cell_id for cell_id, _ in state["entries"]])
        self.missing = np.array([exponent is None for _, exponent in state["entries"]])
        # The concatenated entries of all classes; `is_first` marks each cell's first variant.
        self.tables, self.table_sizes = state["tables"], state["table_sizes"]
        self.table_ends = self.table_sizes.cumsum()
        class_ids = np.arange(len(self.table_sizes)).repeat(self.table_sizes)
        slots = class_ids * len(self.cells) + self.cell_ids[self.tables]
        self.is_first = np.diff(slots, prepend=-1) != 0
        self.hints = [parse_tags(hints) for hints in state["hints"]]
        self.vectors, self.biases = state["class_vectors"].astype(np.float32), state["class_bias"]
        self.neighbors = SuffixNeighborIndex(
            state["rhyme_keys"], state["rhyme_capitals"], state["rhyme_classes"]
        )
        self.tail_lengths = np.array([len(tail) for _, _, tail, _ in state["edges"]], np.intp)
        self.context_rows, self.contexts = self.neighbors.find_contexts(self.tail_lengths)

    def list_entries(self, class_id: int) -> list[int]:
        end = self.table_ends[class_id]
        return sorted(self.tables[end - self.table_sizes[class_id] : end].tolist())
