"""From data to a fitted inflector."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from types import EllipsisType
from typing import Any

from segmorph.core.arguments import check_path
from segmorph.core.errors import DataError
from segmorph.core.examples import Example
from segmorph.core.files import StrPath
from segmorph.core.language import Language, find_language, normalize_language_code
from segmorph.core.system import Training
from segmorph.core.tags import format_tags, get_part_of_speech
from segmorph.corpus import Corpus, Data, Hints, as_corpus, as_hints
from segmorph.corpus.corpus import TreebankStatistics
from segmorph.corpus.inherent_tags import collect_inherent_tags, split_rows
from segmorph.corpus.wordfreq_lists import has_wordfreq, load_wordfreq_list
from segmorph.corpus.wordlists import Words, load_word_list
from segmorph.inflector.cross_validation import measure_by_cross_validation
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.lexicon import Lexicon
from segmorph.inflector.pos_guesser import learn_pos_endings
from segmorph.inflector.schema import Schema, marginal_cells
from segmorph.inflector.storage.model import PACKAGE_LIST, Model, serialize_word_list
from segmorph.inflector.storage.store import check_device
from segmorph.inflector.summary import Summary
from segmorph.inflector.systems import system_class

_DEFAULT_TRAINING = Training(())
MIN_DOTLESS_SHARE = 0.01  # of lemmas with ı, above which the language has it, not just a few names


def fit(
    data: Data,
    *,
    system: str = "segment",
    dev: Data | None = None,
    hints: Hints | None = None,
    lang: str | None = None,
    words: Words | EllipsisType = ...,
    seed: int = 0,
    device: str = "auto",
    settings: Mapping[str, Any] | None = None,
    checkpoint: StrPath | None = None,
    cross_validate: bool = False,
) -> Inflector:
    """Learn to inflect.

    Args:
        data: Paths, ``(lemma, form, tags)`` rows, records, a data frame or a corpus.
        system: The name of the system to fit.
        dev: Data that may choose settings and checkpoints. Its forms are not learnt.
        hints: Inherent tags by lemma, or a file of them.
        lang: A language code to record in the model. ``"ces"`` enables Czech names and phrases.
        words: A word list to store with the model, or None. The default is wordfreq's for `lang`.
        seed: The random seed, from 0 to 2**31 - 1.
        device: Where networks are trained: ``"auto"``, ``"cpu"`` or ``"cuda"``.
        settings: The system's settings by name.
        checkpoint: The path at which a long fit saves its state, to resume from.
        cross_validate: Whether to measure accuracy by further fits if too few lemmas are held out.

    Returns:
        The fitted model.

    Raises:
        DataError: The data is invalid or has no forms, or a setting or the seed is invalid.
        TypeError: An argument has the wrong type.

    >>> rows = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL"), ("pen", "pens", "N;PL")]
    >>> fit(rows, system="retrograde").inflect("wug", "N;PL")
    'wugs'
    """
    if checkpoint is not None:
        check_path(checkpoint, "checkpoint")
    if isinstance(data, str | os.PathLike):
        check_path(data, "data")
    if not isinstance(seed, Integral):
        raise TypeError(f"seed must be an integer, not {seed!r:.200}")
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"settings must map names to values, and is {settings!r:.200}")
    setting_names = system_class(system).settings
    settings = settings or {}
    if unknown := sorted(settings.keys() - setting_names):
        offered = ", ".join(sorted(setting_names)) or "none"
        raise DataError(f"the system {system} has no setting {unknown[0]!r}; it has {offered}")
    if not 0 <= seed < 2**31:
        raise DataError(f"the seed must be from 0 to {2**31 - 1}")
    check_device(device)
    lang = lang and normalize_language_code(lang)
    corpus = as_corpus(data)
    word_list, metadata = None if words is ... else load_word_list(words), {}
    if words is ... and lang and has_wordfreq(lang):
        word_list, metadata = load_wordfreq_list(lang), {"words": PACKAGE_LIST}
    checkpoint_path = Path(checkpoint) if checkpoint else None
    training = Training((), (), seed, device, settings, checkpoint_path, word_list)
    return Inflector(
        fit_model(
            corpus, system, training, dev, hints, lang, cross_validate, extra_metadata=metadata
        )
    )


def fit_model(
    corpus: Corpus,
    system: str = "segment",
    training: Training = _DEFAULT_TRAINING,
    dev: Data | None = None,
    hints: Hints | None = None,
    lang: str | None = None,
    cross_validate: bool = False,
    *,
    extra_metadata: Mapping[str, Any],
) -> Model:
    """Fit a model from validated arguments; see `fit`.

    `training` holds everything but the rows, and `about` is added to the model's metadata.
    """
    language = find_language(lang)
    examples = _expand_cell_codes(corpus.examples, language)
    if all(example.form is None for example in examples):
        raise DataError("the training data has no forms to learn from")
    lemma_hints = as_hints(hints)
    inherent = collect_inherent_tags(examples, lemma_hints, corpus.hints | language.inherent_tags)
    rows = split_rows(examples, inherent, lemma_hints)
    dev_examples = [] if dev is None else _expand_cell_codes(as_corpus(dev).examples, language)

    lookup_only_rows = []
    if corpus.lookup_only_lemmas:
        lookup_only_rows = [row for row in rows if row.lemma in corpus.lookup_only_lemmas]
        rows = [row for row in rows if row.lemma not in corpus.lookup_only_lemmas]

    training = replace(training, rows=rows, dev=split_rows(dev_examples, inherent, lemma_hints))
    names = system_class(system).settings & language.default_settings.keys()
    defaults = {name: language.default_settings[name] for name in names}
    training = replace(training, settings={**defaults, **training.settings})
    fitted = system_class(system).fit(training)
    if cross_validate and fitted.held_out is None and fitted.fits_quickly:
        fitted.held_out = measure_by_cross_validation(system_class(system), training)

    segmentations = fitted.segmentations
    if lookup_only_rows:
        rows = rows + lookup_only_rows
        segmentations = segmentations and [*segmentations, *(r.segments for r in lookup_only_rows)]
    lexicon = Lexicon.from_rows(rows, segmentations)
    cell_sizes = Counter(row.cell for row in rows)
    words = dict.fromkeys((row.lemma, get_part_of_speech(row.cell)) for row in rows)
    sizes = len(rows), len(lexicon.lemmas), len(cell_sizes)
    summary = Summary(system, lang, corpus.sources, *sizes, fitted.held_out, fitted.budget)
    ud_cells = corpus.treebank.ud_cells if corpus.treebank else {}
    marginal = marginal_cells(cell_sizes, language.closed_classes)
    if corpus.treebank:
        marginal = [*{*marginal, *corpus.treebank.split_cells}]
    schema = Schema(cell_sizes, inherent, marginal, language, ud_cells)
    dotless_count = sum("ı" in lemma for lemma in lexicon.lemmas)
    metadata = {
        "words": None,
        "summary": summary.to_json(),
        "schema": schema.to_json(),
        "pos_endings": learn_pos_endings(words),
        **extra_metadata,
        "dotless": dotless_count > MIN_DOTLESS_SHARE * len(lexicon.lemmas),
    }
    if corpus.treebank:
        _add_treebank_statistics(metadata, corpus.treebank)
    if corpus.glosses:
        metadata["glosses"] = corpus.glosses
    word_list_state = (
        serialize_word_list(training.words) if training.words and not metadata["words"] else {}
    )
    return Model(metadata, lexicon, fitted.to_state_dict(), word_list_state, training.device)


def _add_treebank_statistics(metadata: dict[str, Any], treebank: TreebankStatistics) -> None:
    lemma_counts: dict[str, dict[str, int]] = defaultdict(dict)
    for (lemma, pos), count in treebank.lemma_counts.items():
        lemma_counts[pos][lemma] = count
    metadata["lemma_counts"] = dict(lemma_counts)
    metadata["cell_counts"] = {format_tags(cell): n for cell, n in treebank.cell_counts.items()}


def _expand_cell_codes(examples: list[Example], language: Language) -> list[Example]:
    coded = {
        tags for tags in {row.tags for row in examples} if language.expand_cell_codes(tags) != tags
    }
    if not coded:
        return examples
    return [
        row._replace(tags=language.expand_cell_codes(row.tags)) if row.tags in coded else row
        for row in examples
    ]
