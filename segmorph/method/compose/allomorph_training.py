"""Training of the allomorph classifiers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from segmorph.core.progress import track
from segmorph.core.system import Row
from segmorph.core.tags import NO_TAGS, Tagset
from segmorph.method.compose.allomorphs import (
    AFTER,
    BEFORE,
    AllomorphModel,
    Steps,
    extract_cell_features,
    list_slots,
)
from segmorph.method.order import Order
from segmorph.method.regression import fit_multiclass
from segmorph.method.segment.spelling import Alphabet

# Tuned on SIGMORPHON 2022 dev.
INVERSE_L2_PENALTY = 5.0
MAX_ALLOMORPHS = 40
MAX_SAMPLES = 2500  # for one classifier
HINT_DROPOUT_INTERVAL = 4  # hints are optional, so every nth sample omits them


def fit_allomorphs(
    rows: Sequence[Row], endings: Mapping[str, Sequence[str]], alphabet: Alphabet, order: Order
) -> AllomorphModel:
    model = AllomorphModel(list_slots(rows, order), endings, alphabet)
    samples: list[list[tuple[Row, Steps, str]]] = [[] for _ in model.slots]
    for row in rows:
        prefixes, suffixes = order.fuse(row.segments) if row.segments else ((), ())
        for side, segments in (BEFORE, prefixes[::-1]), (AFTER, suffixes):
            for slot_id, steps, text in _iterate_decisions(model, row.cell, side, segments):
                samples[slot_id].append((row, steps, text))
    for slot, slot_samples in track(
        zip(model.slots, samples, strict=True), "Classifying", len(samples)
    ):
        slot_samples = slot_samples[:: len(slot_samples) // MAX_SAMPLES + 1]
        common = Counter(text for _, _, text in slot_samples).most_common(MAX_ALLOMORPHS)
        labels = {text: label for label, (text, _) in enumerate(common)}
        slot_samples = [sample for sample in slot_samples if sample[2] in labels]
        features = [
            model.extract_context_features(row.lemma, slot.pos, slot.side, steps)
            + extract_cell_features(
                row.cell, row.hints if index % HINT_DROPOUT_INTERVAL else NO_TAGS
            )
            for index, (row, steps, _) in enumerate(slot_samples)
        ]
        model.allomorphs.append(list(labels))
        model.classifiers.append(
            fit_multiclass(
                features, [labels[sample[2]] for sample in slot_samples], INVERSE_L2_PENALTY
            )
        )
    return model


def _iterate_decisions(
    allomorphs: AllomorphModel, cell: Tagset, side: int, segments: Steps
) -> Iterator[tuple[int, Steps, str]]:
    """Yield (slot id, preceding segments, target allomorph) for each of the cell's slots."""
    count = 0
    for slot_id in allomorphs.get_slot_ids(cell, side):
        is_next = count < len(segments) and segments[count].tags == allomorphs.slots[slot_id].tags
        yield slot_id, segments[:count], segments[count].text if is_next else ""
        count += is_next
