"""How frequent each cell is in running text, relative to the other cells of a word."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from math import prod

from segmorph.core.tags import Tagset, get_dimension, get_part_of_speech, parse_tags

# Rough ratios within each dimension, in written European languages. Other UniMorph tags have 1.
_TAG_WEIGHTS = {
    **{"NOM": 1.0, "GEN": 0.9, "ACC": 0.75, "DAT": 0.15, "VOC": 0.01, "ESS": 0.4, "LOC": 0.4},
    **{"INS": 0.3, "ABL": 0.2, "PL": 0.4, "DU": 0.01, "1": 0.15, "2": 0.05, "NEUT": 0.4},
    **{"ANIM": 0.4, "INAN": 0.6, "IMP": 0.3, "COND": 0.1, "SBJV": 0.1, "FUT": 0.3, "PST": 0.3},
    **{"PASS": 0.05, "V.CVB": 0.002, "V.MSDR": 0.1, "CMPR": 0.1, "SPRL": 0.05, "NEG": 0.08},
    **{"SHORT": 0.5, "ADV": 0.5, "PRS": 1.5},
}
OTHER_TAG_WEIGHT = 0.3  # of a tag outside UniMorph's dimensions

CellWeights = Callable[[Tagset], float]


def build_cell_weights(cell_counts: Mapping[str, int] | None) -> CellWeights:
    """Return a function from a cell to its weight, which is about 1 for the most frequent.

    `cell_counts` holds a treebank's token counts by tags. The weight that the tags suggest is the
    pseudo-count, and so is the whole weight for a part of speech that has no counts.
    """
    counts = {parse_tags(tags): count for tags, count in (cell_counts or {}).items()}
    max_counts: dict[str, int] = defaultdict(int)
    for cell, count in counts.items():
        max_counts[get_part_of_speech(cell)] = max(count, max_counts[get_part_of_speech(cell)])

    @cache
    def get_cell_weight(cell: Tagset) -> float:
        prior = prod(
            _TAG_WEIGHTS.get(tag, 1 if get_dimension(tag) else OTHER_TAG_WEIGHT)
            for tag in sorted(cell)
        )
        return (counts.get(cell, 0) + prior) / (max_counts[get_part_of_speech(cell)] + 1)

    return get_cell_weight
