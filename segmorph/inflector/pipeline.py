"""The request pipeline, which every public call and the command line share.

request -> resolve tags -> parse the phrase -> plan word queries -> generate (one batch) -> render

This module has the first two steps, and `Renderer` the rest.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from segmorph.core.errors import TagError
from segmorph.core.glosses import read_tags, stringify_tags
from segmorph.core.phrases import SALUTATION, Phrase, PhraseParser, Plan, Span
from segmorph.core.system import Query, Word
from segmorph.core.tags import (
    DIMENSIONS,
    NO_TAGS,
    Tagset,
    format_tags,
    get_dimension,
    get_part_of_speech,
)
from segmorph.core.words import MAX_WORD_LENGTH, read_word
from segmorph.inflector.overrides import HintTable
from segmorph.inflector.renderer import Renderer
from segmorph.inflector.requests import KnownForms, Paradigm, Request, Tags
from segmorph.inflector.runtime import Runtime
from segmorph.inflector.schema import Reading
from segmorph.inflector.token_cache import TokenKey

_SALUTATION_TAG = re.compile(rf"\b{SALUTATION}\b", re.IGNORECASE)
_NUMBERS = frozenset({"SG", "DU", "PL"})
_CASES = frozenset(DIMENSIONS["case"].split())
_NO_TOKEN_HINTS: Mapping[str, Tagset] = {}
_MIN_NOMINATIVE_PROBABILITY = 0.15  # higher, as many singular genitives are also plurals
_MIN_TARGET_PROBABILITY = 0.01  # that a phrase is in the requested case already
_MAX_CACHED_TAGS = 1 << 12
_BATCH_SIZE = 1 << 13  # plans; bounds the memory of a long input


class RequestPipeline:
    """It is cheap to construct: the caches are in `runtime` and `renderer`."""

    def __init__(self, runtime: Runtime, renderer: Renderer, hints: HintTable) -> None:
        self.runtime, self.renderer, self.hints = runtime, renderer, hints
        self.lexicon, self.analyzer = runtime.lexicon, runtime.analyzer
        self.generator, self._plans = renderer.generator, runtime.plans
        self._schema, self._language = runtime.model.schema, runtime.model.language
        self._grammar = self._language.grammar
        self._resolved: dict[tuple[str, Tagset, bool, bool], tuple[Reading, ...]] = {}

    @property
    def parser(self) -> PhraseParser:
        return self.runtime.parser

    def inflect_requests(self, requests: Iterable[Request], lenient: bool) -> list[str | None]:
        forms: list[str | None] = []
        pending: list[tuple[int, str, TokenKey | None, Plan]] = []
        for lemma, tags, hints, known in requests:
            key = self._get_token_key(lemma, tags, hints, known, lenient)
            if key and (texts := self.renderer.texts.find(key)) and self._is_new(lemma):
                forms.append(texts[0] + texts[1])
                continue
            plan = self.plan_request(lemma, tags, hints, known, lenient)
            pending.append((len(forms), lemma, key, plan))
            forms.append(None)
            if len(pending) >= _BATCH_SIZE:
                self._render_pending(pending, forms)
                pending = []
        self._render_pending(pending, forms)
        return forms

    def _render_pending(
        self, pending: Sequence[tuple[int, str, TokenKey | None, Plan]], forms: list[str | None]
    ) -> None:
        """Render plans into `forms`. Where a plan is cached by token, cache its text so too."""
        rendered = self.renderer.render_texts(plan for *_, plan in pending)
        for (index, lemma, key, _), form in zip(pending, rendered, strict=True):
            forms[index] = form
            if key and form and (parts := self._plans.find(key)) and self._is_new(lemma):
                first_spans, (query, rest) = parts
                first_plan = query, rest._replace(spans=first_spans)
                first = self.renderer.render_texts([first_plan])[0] or ""
                self.renderer.texts.store(key, rest.first_word_class, first, form[len(first) :])

    def _get_token_key(
        self, lemma: str, tags: Tags, hints: Tags, known: KnownForms, lenient: bool
    ) -> TokenKey | None:
        """Return the key of a request in a `TokenCache`, or None if it cannot have one."""
        if type(lemma) is not str or " " not in lemma or known:
            return None
        if type(tags) is not str or type(hints) is not str:
            return None
        if self.hints.values and not hints and self.get_hints(lemma):
            return None
        first_word, _, rest = lemma.partition(" ")
        return (first_word, tags, hints, lenient), rest

    def inflect(self, word: Word, tags: str) -> str | None:
        plan = self.plan_request(word.lemma, tags, format_tags(word.hints), (), False)
        return self.renderer.render_texts([plan])[0]

    def inflect_paradigms(
        self, lemmas: Iterable[str], tags: str, known: KnownForms = ()
    ) -> list[Paradigm]:
        """Return each lemma's paradigm. Cells that only prediction applies to come from tables."""
        paradigms: list[Paradigm] = []
        layouts: dict[Reading, tuple[Tagset, tuple[Tagset, ...]]] = {}
        tables: dict[tuple[Tagset, ...], list[tuple[Paradigm, Word]]] = defaultdict(list)
        planned: list[tuple[Paradigm, str, Plan]] = []
        special_tags = self._grammar.special_tags
        for lemma in lemmas:
            word, reading, _ = self.resolve_request(lemma, tags, "", known, False, True)
            paradigms.append(paradigm := Paradigm())
            is_plain = False
            if not word.known and SALUTATION not in reading.asked and self._is_new(word.lemma):
                if (layout := layouts.get(reading)) is None:
                    cells = tuple(cell for cell, _ in self.list_cells(word, reading))
                    layout = layouts[reading] = reading.cell | special_tags, cells
                if self._is_plain(word, layout[0]):
                    tables[layout[1]].append((paradigm, word))
                    continue
                is_plain = self._is_plain(word, reading.cell)
            plain_cells, phrases = [], dict[Tagset, Phrase | None]()
            for cell, requested in self.list_cells(word, reading):
                paradigm[name := name_cell(cell, requested)] = None  # fixes the order of the keys
                is_special = not cell.isdisjoint(special_tags)
                if is_plain and not is_special:
                    plain_cells.append(cell)
                    continue
                key = cell if is_special else cell - _CASES  # a parse serves every other case
                plan = self.plan_cell(word, cell, requested, phrases.get(key))
                phrases[key] = plan[1]
                planned.append((paradigm, name, plan))
            if plain_cells:
                tables[tuple(plain_cells)].append((paradigm, word))
        forms = self.renderer.render_texts(plan for _, _, plan in planned)
        for (paradigm, name, _), form in zip(planned, forms, strict=True):
            paradigm[name] = form
        for cells, rows in tables.items():
            names = [*map(format_tags, cells)]
            predicted = self.generator.predict_tables([word for _, word in rows], cells)
            for (paradigm, _), table in zip(rows, predicted, strict=True):
                paradigm.update(zip(names, table, strict=False))
        return paradigms

    def _is_plain(self, word: Word, tags: Tagset) -> bool:
        """Return whether no rule or parser applies to a new word in cells with `tags`."""
        grammar, lexicon = self._grammar, self.lexicon
        return not (
            grammar.has_rules(word, tags, lexicon)
            or grammar.needs_parser(word, tags, lexicon, self.analyzer)
        )

    def list_cells(self, word: Word, reading: Reading) -> list[tuple[Tagset, Tagset]]:
        """Return the paradigm's cells, each with the tags that request it.

        A marginal cell is listed only if the word has a form in it, or if no other cell matches.
        """
        if SALUTATION in reading.asked:
            return [(self.resolve_tags(format_tags(reading.asked))[0].cell, reading.asked)]
        if not (cells := self._schema.paradigm(reading)):
            tags = format_tags(reading.cell)
            raise TagError(f"no cell of the model's paradigms agrees with {tags}")
        marginal, has_form = self._schema.marginal, self.generator.has_form
        listed = [cell for cell in cells if cell not in marginal or has_form(Query(word, cell))]
        return [(cell, cell | word.hints) for cell in listed or cells]

    def plan_request(
        self, lemma: str, tags: Tags, hints: Tags, known: KnownForms, lenient: bool
    ) -> Plan:
        key = self._get_token_key(lemma, tags, hints, known, lenient)
        if key and (parts := self._plans.find(key)) and self._is_new(lemma):
            first_spans, (query, rest) = parts
            return query, Phrase(first_spans + rest.spans, *rest[1:])
        word, reading, phrase = self.resolve_request(lemma, tags, hints, known, lenient, False)
        cell = reading.irregular_cell
        if cell is None or not self.generator.has_form(Query(word, cell)):
            cell = reading.cell
        query, phrase = self.plan_cell(word, cell, reading.asked, phrase)
        if (
            key
            and phrase
            and phrase.first_word_class
            and word.lemma == lemma
            and self._is_new(lemma)
        ):
            split = int(phrase.spans[0].text == key[0][0])  # a salutation omits the first name
            rest = phrase._replace(spans=phrase.spans[split:])
            self._plans.store(key, phrase.first_word_class, phrase.spans[:split], (query, rest))
        return query, phrase

    def _is_new(self, lemma: str) -> bool:
        """Return whether a valid text has no stored entry or correction as a whole."""
        return len(lemma) <= MAX_WORD_LENGTH and not (
            self.lexicon.has_lemma(lemma)
            or (self.generator.corrections.values and self.generator.has_corrections(lemma))
        )

    def resolve_request(
        self, lemma: str, tags: Tags, hints: Tags, known: KnownForms, lenient: bool, whole: bool
    ) -> tuple[Word, Reading, Phrase | None]:
        """Validate a request, and select its part of speech and cell.

        Args:
            whole: The tags select part of a paradigm, and need not name a cell.

        Returns:
            The word, the resolved tags, and the word's parse if selecting them needed one.
        """
        lemma, tags = self._grammar.normalize_request(
            read_word(lemma, "lemma"),
            tags if type(tags) is str else stringify_tags(tags),
            self.lexicon,
            self.analyzer,
        )
        hinted = self.get_hints(lemma) if hints == "" or hints is None else self.read_hints(hints)
        readings = self._resolved.get((tags, hinted, lenient, whole))
        readings = readings or self.resolve_tags(tags, hinted, lenient, whole)
        if known:
            return self._resolve_known_forms(lemma, readings, hinted, known, lenient)
        if len(readings) == 1:
            return Word(lemma, readings[0].hints), readings[0], None
        return self.select_reading(lemma, readings)

    def resolve_tags(
        self, tags: str, hints: Tagset = NO_TAGS, lenient: bool = False, whole: bool = False
    ) -> tuple[Reading, ...]:
        """Return a reading of the tags for each part of speech that they may belong to."""
        if self._grammar.parses_phrases and _SALUTATION_TAG.search(tags):
            vocative = _SALUTATION_TAG.sub("N;VOC", tags)
            [reading, *_] = self._schema.readings(vocative, hints, lenient, whole)
            readings: tuple[Reading, ...] = (reading._replace(asked=reading.asked | {SALUTATION}),)
        else:  # even a lenient request cannot guess a salutation
            is_lenient = lenient and not _SALUTATION_TAG.search(tags)
            readings = self._schema.readings(tags, hints, is_lenient, whole)
        if len(self._resolved) >= _MAX_CACHED_TAGS:
            self._resolved = {}
        self._resolved[tags, hints, lenient, whole] = readings
        return readings

    def select_reading(
        self, lemma: str, readings: Sequence[Reading], preferred_pos: Sequence[str] = ()
    ) -> tuple[Word, Reading, Phrase | None]:
        """Select the part of speech for tags that name none."""
        first, lexicon = readings[0], self.lexicon
        word, ranked = Word(lemma, first.hints), [*preferred_pos]
        if not first.hints.isdisjoint(self._language.entity_types):
            ranked.append("N")
        if lexicon.has_lemma(lemma):
            ranked += lexicon.get_pos(lemma) + lexicon.guess_pos(lemma)
        elif (
            not self._grammar.parses_phrases
            or (lemma.islower() and lemma.isalpha())
            or not self._grammar.needs_parser(word, first.cell, lexicon, self.analyzer)
        ):
            ranked += self._grammar.rank_pos(lemma, lexicon)
        else:
            phrase = self._parse(word, first.asked - {first.pos})
            if not ranked and first.pos in phrase.tags:
                return word, first, phrase
            ranked += [get_part_of_speech(phrase.tags), *lexicon.guess_pos(lemma)]
        reading = min(readings, key=lambda reading: ranked.index(reading.pos))
        return Word(lemma, reading.hints), reading, None

    def _resolve_known_forms(
        self,
        lemma: str,
        readings: Sequence[Reading],
        hinted: Tagset,
        known: KnownForms,
        lenient: bool,
    ) -> tuple[Word, Reading, None]:
        pairs = read_known_forms(known)
        reading = readings[0]
        if len(readings) > 1:
            named_pos = (get_part_of_speech(read_tags(tags)) for tags, _ in pairs)
            reading = self.select_reading(lemma, readings, [*filter(None, named_pos)])[1]
        hints, forms = reading.hints, []
        for tags, form in pairs:
            options = self._schema.readings(tags, hinted, lenient)
            selected = next((option for option in options if option.pos == reading.pos), options[0])
            hints |= selected.hints
            forms.append((selected.cell, form))
        return Word(lemma, hints, tuple(forms)), reading, None

    def plan_cell(
        self, word: Word, cell: Tagset, tags: Tagset, phrase: Phrase | None = None
    ) -> Plan:
        """Return the query for `word`, with its parse unless the generator takes it whole.

        Args:
            tags: The requested tags, before they were completed to `cell`.
            phrase: The parse of `word`, if the caller has it.
        """
        lexicon, grammar = self.lexicon, self._grammar
        query = grammar.build_query(word, cell, tags, lexicon)
        if SALUTATION in tags:
            return query, phrase or self._parse(word, tags)
        if phrase is None or query.word is not word:
            word = query.word
            if lexicon.find_tables(word, get_part_of_speech(cell)) or not grammar.needs_parser(
                word, cell, lexicon, self.analyzer
            ):
                return query, None
            phrase = self._parse(word, tags)
        queries = [query]
        if "PL" in phrase.tags and "N" in cell and tags.isdisjoint(_NUMBERS):
            queries.insert(0, Query(word, query.cell - _NUMBERS | {"PL"}))
        if word.known or self.generator.has_corrections(word.lemma):
            for query in filter(self.generator.find_user_forms, queries):
                return query, None
        return queries[0], phrase

    def _parse(self, word: Word, tags: Tagset) -> Phrase:
        token_hints = _NO_TOKEN_HINTS
        if self.hints.values:
            tokens = re.findall(r"\w+(?:[-'’]\w+)*", word.lemma)
            token_hints = {token: hints for token in tokens if (hints := self.get_hints(token))}
        return self.runtime.parser.parse_phrase(word, tags, token_hints)

    def parse_inflected(
        self, text: str, hints: Tags, target: Tagset = NO_TAGS
    ) -> tuple[str, Phrase | None]:
        """Return the normalized text and its most probable parse in any case, if it has one.

        If the text plausibly has the tags `target` already, that parse is returned.
        """
        text = read_word(text, "phrase")
        tagset = self.read_hints(hints) or self.get_hints(text)
        if self._grammar.parses_phrases:
            self.resolve_tags("", tagset, whole=True)  # validates the hints
        phrases = self.parser.parse_inflected(text, tagset)
        matching = [phrase for phrase in phrases if target and target <= phrase.tags]
        minimum = _MIN_NOMINATIVE_PROBABILITY if target == {"NOM"} else _MIN_TARGET_PROBABILITY
        if sum(phrase.probability for phrase in matching) >= minimum:
            return text, matching[0]
        return text, next(iter(phrases), None)

    def plan_reinflection(self, text: str, phrase: Phrase, tags: Tagset) -> Plan:
        """Plan a parse of `text` with `tags` in place of its tags of the same dimensions."""
        replaced = {*map(get_dimension, tags)}
        retained = {tag for tag in phrase.tags if get_dimension(tag) not in replaced}
        current, target = (
            self.resolve_tags(format_tags(tagset), lenient=True)[0].cell
            for tagset in (phrase.tags, tags | retained)
        )
        if target == current:
            phrase = phrase._replace(spans=(Span(text),))
        return Query(Word(text), target), phrase

    def get_hints(self, text: str) -> Tagset:
        """Return the hints that `Inflector.using` gave for `text`."""
        key = self.hints.find_key(text, self.lexicon) if self.hints.values else None
        return NO_TAGS if key is None else self.hints.values[key]

    def read_hints(self, hints: Tags) -> Tagset:
        """Parse hints. M and F are sexes, unless they are inherent tags of this model."""
        from segmorph.corpus.fields import normalize_hint

        text = stringify_tags(hints)
        is_tag = any(text in tags for tags in self._schema.inherent.values())
        return read_tags(text if is_tag else normalize_hint(text))

    def get_features(self, text: str, hints: Tagset) -> Tagset:
        """Return the tags of a word or phrase as it was typed."""
        if self._grammar.parses_phrases:
            return self._parse(Word(text, hints), frozenset({"N"})).tags
        analyses = self.analyzer.analyze_word(text, guess=True)
        return analyses[0][1] | analyses[0][2] | hints if analyses else hints


def name_cell(cell: Tagset, tags: Tagset) -> str:
    """Return a cell's key in a paradigm, given the tags that request it."""
    return SALUTATION if SALUTATION in tags else format_tags(cell)


def read_known_forms(known: KnownForms) -> list[tuple[str, str | None]]:
    """Validate known forms, and return them as pairs of tags and form."""
    items = known.items() if isinstance(known, Mapping) else known
    pairs = [*items] if isinstance(items, Iterable) else [None]
    forms = []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TagError(f"known must map tags to forms, and it is {known!r:.200}")
        is_missing = pair[1] is None or (isinstance(pair[1], str) and pair[1] == "?")
        forms.append(
            (stringify_tags(pair[0]), None if is_missing else read_word(pair[1], "known form"))
        )
    return forms
