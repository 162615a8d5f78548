"""Converting the sections of earlier format versions to the current one."""

from collections import ChainMap
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.segments import join_affixes, segments_from_json, segments_to_json
from segmorph.core.system import StateDict
from segmorph.core.tags import parse_tags
from segmorph.inflector.lexicon import compile_lexicon
from segmorph.method.glue.table import NO_SLOT


def migrate(
    version: int, metadata: StateDict, lexicon: StateDict, system: StateDict
) -> tuple[StateDict, StateDict, StateDict]:
    """Return the three sections of a file of format `version` in the current format."""
    if version == 1:
        metadata, lexicon, system = _convert_format_1(metadata, lexicon, system)
    metadata = {**metadata, "schema": {**metadata["schema"], "positional_glosses": True}}
    return metadata, _compile_format_2_lexicon(lexicon), system


def _compile_format_2_lexicon(lexicon: StateDict) -> StateDict:
    """Format 2 has the lemmas and edits as JSON."""
    slots, spans = lexicon["pairs"].tolist(), pairwise(lexicon["starts"].tolist())
    tables = [
        (hints, slots[slice(*span)]) for hints, span in zip(lexicon["hints"], spans, strict=True)
    ]
    return compile_lexicon(
        lexicon["lemmas"], tables, lexicon["cells"], lexicon["edits"], lexicon["segments"]
    )


def _convert_format_1(
    metadata: StateDict, lexicon: StateDict, system: StateDict
) -> tuple[StateDict, StateDict, StateDict]:
    """Format 1 has whole edits, and apart from them the segments that training gave each.

    An edit becomes those segments and a trim for the rest, which leaves the glue nothing to do.
    """
    edit_segments = system.get("recipes", {"keys": {}})

    def find_segments(cell: str, edit: list[str]) -> Segmentation | None:
        index = edit_segments["keys"].get("\t".join([cell, *edit]))
        return None if index is None else segments_from_json(edit_segments["segments"][index])

    cells, edits = lexicon["cells"], lexicon["edits"]
    distinct, pairs = np.unique(lexicon["pairs"], axis=0, return_inverse=True)
    segmentations = [
        _clip_segments(find_segments(cells[cell], edits[edit]), edits[edit]) if edit >= 0 else None
        for cell, edit in distinct.tolist()
    ]
    stored = {
        "pairs": np.column_stack([distinct, np.arange(len(segmentations))])[pairs.ravel()],
        "segments": [item and segments_to_json(item) for item in segmentations],
    }
    changed: dict[str, Any] = {"order": []}  # so each entry's segments stay as they stand
    if "ranker" in system.get("without", ()):
        changed["without"] = [*system["without"], "transducer's score"]
    for name in (name for name in system if name.endswith("/entries")):
        prefix = name.removesuffix("entries")
        cells, entries, stored_segments = system[f"{prefix}cells"], [], list[Any]()
        for cell, edit in system[name]:
            if edit is not None:
                whole = Segmentation((), (Segment(edit[3], parse_tags(cells[cell])),))
                segments = _clip_segments(find_segments(cells[cell], edit), edit)
                segments = segments or _clip_segments(whole, edit) or whole
                before, after = join_affixes(segments)
                trim = edit[0], edit[1].removeprefix(before), edit[2], edit[3].removesuffix(after)
                edit = [len(stored_segments), NO_SLOT, *trim]
                stored_segments.append(segments_to_json(segments))
            entries.append([cell, edit])
        glue: Mapping[str, Any] = {"slots": [], "rules": []}
        changed |= {name: entries, f"{prefix}segments": stored_segments, f"{prefix}glue": glue}
    metadata = {**metadata, "words": None, "dotless": False}
    return metadata, ChainMap(stored, lexicon), ChainMap(changed, system)  # type: ignore[arg-type]


def _clip_segments(segments: Segmentation | None, edit: list[str]) -> Segmentation | None:
    """Return `segments` without the letters that are outside `edit`'s replacement strings."""
    if segments is None:
        return None
    tail, suffixes = edit[3], list[Segment]()
    for text, tags in reversed(segments.suffixes):
        if text := tail[-len(text) :] if text else "":
            suffixes.insert(0, Segment(text, tags))
            tail = tail.removesuffix(text)
    fits = edit[1].startswith(join_affixes(segments)[0])
    return Segmentation(segments.prefixes if fits else (), tuple(suffixes))
