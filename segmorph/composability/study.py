"""Everything that the paper measures, for one data set."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from segmorph.composability.gluing import Gluing, measure_gluing
from segmorph.composability.gluing_experiment import (
    MAX_STEPS,
    TransducerResult,
    evaluate_transducer,
)
from segmorph.composability.inventory import Inventory, find_allomorphs
from segmorph.composability.measure import Composability, measure_composability
from segmorph.composability.order import OrderResult, find_order
from segmorph.composability.patterns import segment_corpus
from segmorph.composability.suggestions import Suggestion, suggest_cells
from segmorph.composability.template import Template, find_templates
from segmorph.composability.withholding import WithholdingResult, evaluate_withholding
from segmorph.corpus import Data, SourceNote, as_corpus
from segmorph.inflector.storage.store import check_device


class DataSummary(NamedTuple):
    """A study keeps these in place of the rows, so that many large languages fit in memory."""

    induced: bool
    form_count: int  # distinct rows that have segments or are bare stems
    tagset_count: int
    unsegmented_count: int


@dataclass(frozen=True, repr=False)
class Study:
    """The result of `study`.

    Attributes:
        sources: The files or public data sets that were read.
        data: The counts of forms and tagsets, and whether the segments are induced.
        order: The global order of the segments' tagsets, and its outliers.
        templates: The order as slots, by part of speech.
        allomorphs: Each tagset's sequences of segments.
        composability: The tagsets that compose; `percent` is their share.
        suggestions: The cells to collect next.
        gluing: The accuracy of concatenation, and the ceiling without tags.
        transducer: The scores of `glue`, or None.
        withheld: The scores of `withhold`, or None.
    """

    sources: tuple[SourceNote, ...]
    data: DataSummary
    order: OrderResult
    templates: dict[str, Template]
    allomorphs: Inventory
    composability: Composability
    suggestions: list[Suggestion]
    gluing: Gluing
    transducer: TransducerResult | None
    withheld: WithholdingResult | None


def study(
    data: Data,
    *,
    glue: bool = False,
    glue_steps: int = MAX_STEPS,
    withhold: bool = False,
    seed: int = 0,
    device: str = "auto",
    settings: Mapping[str, Any] | None = None,
) -> Study:
    """Measure the order, variety, composability and gluing of a data set's segments.

    Args:
        data: Paths or rows, as for `fit`. Where it has no segments, they are induced.
        glue: Whether to train and score a transducer that sees no tags.
        glue_steps: The maximum number of the transducer's training steps.
        withhold: Whether to fit the segment system on most tagsets and score it on the rest.
        seed: The seed of the splits and of training.
        device: ``"auto"``, ``"cpu"`` or ``"cuda"``.
        settings: The settings of the fit of `withhold`.

    Returns:
        The measurements.

    Raises:
        DataError: `data` is invalid, has no forms, or is too small for `glue` or `withhold`.

    >>> endings = {"NOM;SG": "", "NOM;PL": "ler", "DAT;SG": "e", "DAT;PL": "lere"}
    >>> rows = [(w, w + end, f"N;{tags}") for w in ("ev", "el") for tags, end in endings.items()]
    >>> result = study(rows)
    >>> [str(place) for place in result.order.places], result.composability.percent
    (['the stem', 'PL', 'DAT'], 100.0)
    """
    if glue or withhold:
        check_device(device)
    corpus = as_corpus(data)
    segmented = segment_corpus(corpus)
    order, conforming = find_order(segmented)
    composability = measure_composability(segmented)
    withheld = evaluate_withholding(segmented, seed, device, settings) if withhold else None
    return Study(
        corpus.sources,
        DataSummary(
            segmented.induced, segmented.forms, len(segmented.by_tagset), len(segmented.unsegmented)
        ),
        order,
        find_templates(conforming),
        find_allomorphs(segmented),
        composability,
        suggest_cells(segmented, composability),
        measure_gluing(segmented),
        evaluate_transducer(segmented, seed, device, glue_steps) if glue else None,
        withheld,
    )
