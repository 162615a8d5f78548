"""The public facade over the request pipeline."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pkgutil import resolve_name
from types import EllipsisType
from typing import TYPE_CHECKING, Any

from segmorph.core.arguments import check_path, check_source, iterate_argument
from segmorph.core.errors import DataError, ModelError, TagError
from segmorph.core.files import StrPath
from segmorph.core.glosses import read_tags, stringify_tags
from segmorph.core.phrases import SALUTATION, Plan
from segmorph.core.system import System
from segmorph.core.tags import NO_TAGS, Tagset, format_tags
from segmorph.core.wordlist import WordList
from segmorph.core.words import read_word, read_words
from segmorph.inflector.generator import STORED_STAGE, FormGenerator
from segmorph.inflector.overrides import Correction, CorrectionTable, HintTable
from segmorph.inflector.pipeline import RequestPipeline, name_cell
from segmorph.inflector.renderer import MIN_VARIANT_PROBABILITY, Renderer, Result
from segmorph.inflector.requests import Answer, KnownForms, Paradigm, Request, Tags
from segmorph.inflector.runtime import Runtime
from segmorph.inflector.storage.model import Model
from segmorph.inflector.summary import Summary

if TYPE_CHECKING:
    from segmorph.corpus import Hints
    from segmorph.corpus.wordlists import Words
    from segmorph.inflector.analysis.results import Analysis
    from segmorph.inflector.messages import MessageFormatter

_CITATION_TAGS = frozenset({"NOM"})
_MAX_VARIANTS = 4  # per cell, in `Inflector.forms`


class _ModelWriteError(ModelError, OSError):
    """The file system refused to store a model."""


class Inflector:
    """A fitted model. It is thread-safe and picklable; `load` and `fit` return one.

    Every method raises `DataError` for a word that is blank, too long or not text, and `TagError`
    for tags that are malformed, contradictory or unknown to the model.

    >>> import segmorph
    >>> rows = [("cat", "cat", "N;SG"), ("cat", "cats", "N;PL")]
    >>> segmorph.fit(rows, system="retrograde").paradigm("bat", "N")
    {'N;SG': 'bat', 'N;PL': 'bats'}
    """

    def __init__(
        self,
        model: Model,
        corrections: CorrectionTable | None = None,
        hints: HintTable | None = None,
        words: WordList | EllipsisType | None = ...,
    ) -> None:
        self._model, self._words = model, words
        runtime = Runtime(model, model.words if words is ... else words)
        renderer = Renderer(runtime, FormGenerator(runtime.lexicon, corrections))
        self._pipeline = RequestPipeline(runtime, renderer, hints or HintTable())

    def __reduce__(self) -> tuple[Any, ...]:
        corrections, hints = self._pipeline.generator.corrections, self._pipeline.hints
        return type(self), (self._model, corrections, hints, self._words)

    @property
    def summary(self) -> Summary:
        """The system, language, sources, sizes and held-out accuracy."""
        return self._model.summary

    @property
    def system(self) -> System:
        """The statistical model that predicts forms."""
        return self._pipeline.lexicon.system

    def save(self, path: StrPath) -> None:
        """Write the model to one file, without what `using` added.

        Args:
            path: The file to create or replace.

        Raises:
            ModelError: `path` cannot be written, or is a file other than a model.
        """
        check_path(path, "path")
        try:
            self._model.save(path)
        except OSError as error:
            raise _ModelWriteError(error.errno, error.strerror, str(path)) from error

    def using(
        self,
        *,
        hints: "Hints | None" = None,
        corrections: Any = None,
        words: "Words | EllipsisType" = ...,
    ) -> "Inflector":
        """Return an inflector that shares this model. With hints alone it shares all caches too.

        Args:
            hints: Inherent tags by lemma, as a mapping or a file.
            corrections: Rows that override the model, in any form that `fit` takes as data.
            words: Another word list, or None for no list.

        Returns:
            The new inflector. This one is unchanged.

        Raises:
            DataError: A file or a row is invalid.
        """
        from segmorph.corpus import as_hints

        check_source(hints, "hints", Mapping)
        runtime, renderer = self._pipeline.runtime, self._pipeline.renderer
        inflector = object.__new__(type(self))
        inflector._model, inflector._words = self._model, self._words
        if words is not ...:
            from segmorph.corpus.wordlists import load_word_list

            if not isinstance(words, WordList):
                check_source(words, "words")
            inflector._words = word_list = load_word_list(words)
            runtime = Runtime(self._model, word_list)
        if words is not ... or corrections is not None:
            merged = renderer.generator.corrections.merge(self._read_corrections(corrections))
            renderer = Renderer(runtime, FormGenerator(runtime.lexicon, merged))
        merged_hints = self._pipeline.hints.merge(as_hints(hints))
        inflector._pipeline = RequestPipeline(runtime, renderer, merged_hints)
        return inflector

    def _read_corrections(self, data: Any) -> dict[str, Mapping[Tagset, Sequence[Correction]]]:
        """Return the corrections of each lemma in `data`, including its earlier ones."""
        from segmorph.corpus import Corpus, as_corpus

        if not isinstance(data, Corpus):
            check_source(data, "corrections")
        corrections: dict[str, dict[Tagset, list[Correction]]] = defaultdict(dict)
        for lemma, form, tags, *_ in () if data is None else as_corpus(data).examples:
            try:
                readings = self._pipeline.resolve_tags(stringify_tags(tags))
            except TagError as error:
                raise TagError(f"in the correction of {lemma!r}: {error}") from None
            reading = self._pipeline.select_reading(lemma, readings)[1]
            corrections[lemma].setdefault(reading.cell, []).append(Correction(reading.hints, form))
        earlier = self._pipeline.generator.corrections.values
        return {lemma: {**earlier.get(lemma, {}), **cells} for lemma, cells in corrections.items()}

    def warm_up(self) -> None:
        """Load all that requests load on first use, so that no later call waits for it.

        A server should call this once, before it takes requests or forks workers.
        """
        from datetime import date

        from segmorph.inflector.warm_up import warm_up_pipeline

        warm_up_pipeline(self._pipeline)
        self.using(hints={})
        with suppress(DataError):  # a model may lack the cells of its language's samples
            for template in self._model.language.grammar.sample_templates:
                self.format(template, number=2, date=date.min)

    def knows(self, lemma: str) -> bool:
        """Return whether the model stores `lemma`, in this letter case."""
        return self._pipeline.lexicon.has_lemma(read_word(lemma, "lemma", may_be_blank=True))

    def list_lemmas(self) -> list[str]:
        """Return the lemmas that the model stores, sorted."""
        return sorted(self._model.lexicon.lemmas)

    def list_tags(self) -> list[str]:
        """Return the tags of the model's cells and its inherent tags, sorted."""
        schema = self._model.schema
        cells = (cell for cells in schema.cells.values() for cell in cells)
        return sorted(NO_TAGS.union(*cells, *schema.inherent.values()))

    def cell_of(self, tags: Tags) -> Tagset:
        """Return the cell that `tags` name, without their inherent tags."""
        return self._pipeline.resolve_tags(stringify_tags(tags), lenient=True)[0].cell

    def hints_of(self, tags: Tags) -> str:
        """Return the inherent tags among `tags`."""
        readings = self._pipeline.resolve_tags(stringify_tags(tags), lenient=True, whole=True)
        return format_tags(readings[0].hints)

    def inflect(
        self, lemma: str, tags: Tags, *, known: KnownForms | None = None, lenient: bool = False
    ) -> str | None:
        """Inflect one word or phrase.

        Args:
            lemma: The citation form.
            tags: The cell, with any hints.
            known: Other forms of the lemma, by their tags.
            lenient: Guess a form for unknown or contradictory tags instead of raising.

        Returns:
            The form, or None if it doesn't exist.
        """
        plan = self._pipeline.plan_request(lemma, tags, "", known or (), bool(lenient))
        return self._pipeline.renderer.render_texts([plan])[0]

    def inflect_many(
        self, pairs: Iterable[tuple[str, Tags] | Request], *, lenient: bool = False
    ) -> list[str | None]:
        """Inflect many words or phrases in one batch.

        Args:
            pairs: `(lemma, tags)` pairs or `Request` values.
            lenient: As in `inflect`.

        Returns:
            A form or None for each request.

        Raises:
            DataError: Any request is invalid. `answer` returns the others instead.
            TypeError: `pairs` is a string, or is not iterable.
        """
        requests = map(_as_request, iterate_argument(pairs, "pairs"))
        return self._pipeline.inflect_requests(requests, bool(lenient))

    def paradigm(self, lemma: str, tags: Tags = "", *, known: KnownForms | None = None) -> Paradigm:
        """Inflect a lemma in every cell that doesn't contradict `tags`.

        Args:
            lemma: The citation form.
            tags: A part of speech, hints, or tags that all cells must have.
            known: Forms of the lemma, by their tags.

        Returns:
            The form, or None, by the tags of each cell.
        """
        return self._pipeline.inflect_paradigms([lemma], stringify_tags(tags), known or ())[0]

    def paradigms(self, lemmas: Iterable[str], tags: Tags = "") -> list[Paradigm]:
        """Return `paradigm(lemma, tags)` for each of `lemmas`, computed in one batch.

        Raises:
            TypeError: `lemmas` is a string, or is not iterable.
        """
        return self._pipeline.inflect_paradigms(
            iterate_argument(lemmas, "lemmas"), stringify_tags(tags)
        )

    def paradigm_requests(self, request: Request, *, lenient: bool = False) -> list[Request]:
        """Expand a request into one for each cell that doesn't contradict its tags.

        Args:
            request: The lemma, with tags as in `paradigm`.
            lenient: As in `inflect`.

        Returns:
            The requests, to pass to `answer`.
        """
        request = _as_request(request)
        word, reading, _ = self._pipeline.resolve_request(*request, bool(lenient), True)
        return [
            request._replace(tags=name_cell(*pair), hints=format_tags(reading.hints))
            for pair in self._pipeline.list_cells(word, reading)
        ]

    def answer(
        self,
        requests: Iterable[Request],
        *,
        top: int = 1,
        explain: bool = False,
        lenient: bool = False,
    ) -> list[Answer]:
        """Answer requests with probabilities, alternatives and explanations.

        Args:
            requests: The requests.
            top: The maximum number of candidates in each answer.
            explain: Add each answer's segments and stage.
            lenient: As in `inflect`.

        Returns:
            An answer for each request. An invalid request's answer has an `error`.

        Raises:
            DataError: `top` is not an integer of 1 or more.
            TypeError: `requests` is a string, or is not iterable.
        """
        if not hasattr(top, "__index__") or top < 1:
            raise DataError(f"top must be 1 or more, and an integer; it is {top!r:.200}")
        answers: list[Answer] = []
        plans: dict[int, Plan] = {}
        for index, request in enumerate(iterate_argument(requests, "requests")):
            error = None
            try:
                plans[index] = self._pipeline.plan_request(*_as_request(request), bool(lenient))
            except DataError as cause:
                error = str(cause)
            answers.append(Answer(None, 0.0, error=error))
        results = self._pipeline.renderer.render([*plans.values()], int(top))
        for (index, plan), result in zip(plans.items(), results, strict=True):
            answers[index] = self._build_answer(plan, result, explain)
        return answers

    def _build_answer(self, plan: Plan, result: Result, explain: bool) -> Answer:
        form, probability, _, stage = result.candidates[0]
        explanation = None
        if explain:
            from segmorph.inflector.explanations import explain_result

            explanation = explain_result(plan[0], result, self.system.linking_segments)
            explanation = explanation._replace(guessed=self.system.guesses_segments)
        attested = stage == STORED_STAGE
        return Answer(form, probability, attested, tuple(result.candidates), explanation)

    def analyze(self, form: str, *, verify: bool = True) -> "list[Analysis]":
        """Analyze a word or phrase morphologically.

        Args:
            form: The inflected word, or in Czech a noun phrase.
            verify: Return only guesses that inflect back. False is much faster if the model has
                full paradigms, and otherwise changes nothing.

        Returns:
            The analyses, most probable first; none if `form` has no letter.
        """
        return self.analyze_many([form], verify=verify)[0]

    def analyze_many(self, forms: Iterable[str], *, verify: bool = True) -> "list[list[Analysis]]":
        """Return `analyze(form, verify=verify)` for each of `forms`, computed in one batch.

        Raises:
            TypeError: `forms` is a string, or is not iterable.
        """
        texts = read_words([*iterate_argument(forms, "forms")], "form")
        distinct = [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
        analyzer, analyses = self._pipeline.analyzer, {}
        if self._model.language.grammar.parses_phrases:
            # A stored form may have spaces too: dělal jsem.
            phrases = [text for text in distinct if " " in text and not analyzer.analyze_word(text)]
            analyses = self._analyze_phrases(phrases) if phrases else {}
        words = [text for text in distinct if text not in analyses] if analyses else distinct
        analyses |= analyzer.loaded.analyze(words, verify)
        return [[*analyses.get(text, ())] for text in texts]

    def _analyze_phrases(self, texts: Sequence[str]) -> "dict[str, list[Analysis]]":
        from segmorph.inflector.analysis.results import Analysis

        pipeline = self._pipeline
        parses = [
            (text, phrase)
            for text in texts
            for phrase in pipeline.parser.parse_inflected(text, pipeline.get_hints(text))
        ]
        plans = [
            pipeline.plan_reinflection(text, phrase, _CITATION_TAGS) for text, phrase in parses
        ]
        weights: dict[str, dict[tuple[str, str], float]] = defaultdict(partial(defaultdict, float))
        for (text, phrase), lemma in zip(
            parses, pipeline.renderer.render_texts(plans), strict=True
        ):
            weights[text][lemma or text, format_tags(phrase.tags)] += phrase.probability
        return {
            text: [
                Analysis(*key, probability)
                for key, probability in sorted(counts.items(), key=lambda item: -item[1])
            ]
            for text, counts in weights.items()
        }

    def lemmatize_phrase(self, text: str, hints: Tags = "") -> str:
        """Return the nominative of a noun phrase in any case, in its number and letter case.

        Args:
            text: The phrase. A nominative is returned unchanged.
            hints: Its inherent tags, such as a gender or PERSON.

        Raises:
            DataError: The model's language has no phrase grammar.
        """
        text, phrase = self._pipeline.parse_inflected(text, hints)
        if phrase is None:
            return text
        plan = self._pipeline.plan_reinflection(text, phrase, _CITATION_TAGS)
        return self._pipeline.renderer.render_texts([plan])[0] or text

    def reinflect_phrase(self, text: str, tags: Tags) -> str | None:
        """Put a noun phrase in any case into another case.

        Args:
            text: The phrase.
            tags: The case, with any hints. The phrase keeps its number unless they name one.

        Returns:
            The phrase, or None if it has no such form.

        Raises:
            DataError: The model's language has no phrase grammar.
        """
        tags, pipeline = stringify_tags(tags), self._pipeline
        [reading, *_] = pipeline.resolve_tags(tags)
        target = reading.cell & reading.asked
        text, phrase = pipeline.parse_inflected(text, self.hints_of(tags), target)
        if phrase is None or reading.pos != "N" or SALUTATION in reading.asked:
            return self.inflect(self.lemmatize_phrase(text, format_tags(reading.hints)), tags)
        plan = pipeline.plan_reinflection(text, phrase, reading.asked - {"N"})
        return pipeline.renderer.render_texts([plan])[0]

    def derive_feminine(self, text: str) -> str:
        """Return the feminine counterpart of a word.

        Args:
            text: A man's surname (capitalized), or a noun for a person.

        Raises:
            DataError: The model's language has no phrase grammar.
        """
        return self._pipeline.parser.derive_feminine(read_word(text, "word"))

    def lemmatize_words(self, words: Iterable[str]) -> list[str]:
        """Return the lemma of each token: the most probable one, summed over its analyses.

        Args:
            words: The tokens. One with no analysis is its own lemma.

        Raises:
            TypeError: `words` is a string, or is not iterable.
            DataError: A token is not text, or is too long.
        """
        return self._pipeline.analyzer.loaded.lemmatize_words(iterate_argument(words, "words"))

    def forms(self, form: str) -> list[str]:
        """Return all forms and variants of the word that `form` most probably belongs to."""
        if not (analyses := self.analyze(form)):
            return [text] if (text := read_word(form, "form", may_be_blank=True)) else []
        pipeline = self._pipeline
        word, reading, _ = pipeline.resolve_request(*analyses[0][:2], "", (), True, True)
        whole = reading._replace(cell=frozenset(filter(None, [reading.pos])))
        cells = [
            *(cell for cell, _ in pipeline.list_cells(word, whole)),
            *self._model.language.grammar.list_derived_cells(word, reading.pos, pipeline.lexicon),
            reading.cell,
        ]
        plans = [pipeline.plan_cell(word, cell, cell) for cell in cells]
        variants = (
            candidate.form
            for result in pipeline.renderer.render(plans, _MAX_VARIANTS)
            for rank, candidate in enumerate(result.candidates)
            if candidate.form and (rank == 0 or candidate.probability > MIN_VARIANT_PROBABILITY)
        )
        return [*dict.fromkeys(variants)]

    def to_ud(self, lemma: str, tags: Tags) -> str:
        """Return the UD part of speech and features of a form, delimited by a space.

        Args:
            lemma: The citation form. In Czech, a capital letter makes a noun PROPN.
            tags: The tags to convert. Those for which UD has no feature are omitted.
        """
        tagset = self._model.schema.normalize_for_ud(read_tags(stringify_tags(tags)))
        return self._model.language.grammar.to_ud(read_word(lemma, "lemma"), tagset)

    def features(self, text: str, hints: Tags = "") -> str:
        """Return the tags of a word or phrase as typed, such as its gender and number.

        Args:
            text: The word or phrase.
            hints: Its inherent tags, if they are known.
        """
        text = read_word(text, "word")
        tagset = self._pipeline.read_hints(hints) or self._pipeline.get_hints(text)
        return format_tags(self._pipeline.get_features(text, tagset))

    def count(self, number: object, words: str, tags: Tags = "NOM", *, spell: bool = False) -> str:
        """Return a number followed by the words that it counts.

        Args:
            number: A number, or its digits as text.
            words: The counted noun phrase.
            tags: The case, with any hints.
            spell: Write the number in words.

        Raises:
            DataError: `number` is not a number, or the model's language cannot do this.
        """
        return self._messages.count(number, read_word(words, "word"), stringify_tags(tags), spell)

    def format(self, template: str, /, *positional: object, **named: object) -> str:
        """Return a message, filled as by `str.format`, in which values inflect and words agree.

        Args:
            template: The message. Its fields may be ``{value:TAGS}`` and ``{value:TAGS words}``.
            positional: The values of numbered fields.
            named: The values of named fields.

        Raises:
            DataError: The template is malformed, or a value is missing or unsuitable.
        """
        values = {str(index): value for index, value in enumerate(positional)} | named
        return "".join(text + field for text, field in self.format_pieces(template, values))

    def format_pieces(self, template: str, values: Mapping[str, object]) -> list[tuple[str, str]]:
        """Like `format`, but keep the fields separate, so that a caller can escape them.

        Args:
            template: The message.
            values: The values by field name or number.

        Returns:
            `(literal, field)` pairs, in order.

        Raises:
            DataError: As in `format`.
            TypeError: `template` is not a string, or `values` is not a mapping.
        """
        if not hasattr(template, "casefold"):  # Django's lazy strings have it too
            raise TypeError(f"template must be a string, not {template!r:.200}")
        if not isinstance(values, Mapping):
            raise TypeError(f"values must be a mapping, not {values!r:.200}")
        return self._messages.format_pieces(str(template), values)

    @cached_property
    def _messages(self) -> "MessageFormatter":
        formatter_class = resolve_name(self._model.language.message_formatter)
        formatter: MessageFormatter = formatter_class(self._pipeline)
        return formatter


def _as_request(item: Any) -> Request:
    if type(item) is Request:
        return item
    fields = () if isinstance(item, str | bytes) or not isinstance(item, Iterable) else tuple(item)
    if len(fields) != 2 and not isinstance(item, Request):
        raise DataError(f"a request must be a Request or a (lemma, tags) pair, not {item!r:.200}")
    return Request(*fields)
