"""The analyses of one token: those that the lexicon stores, and those that a pattern allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from segmorph.core.caching import cached_method
from segmorph.core.phrases import AnalysisView, LexiconView, WordAnalysis
from segmorph.core.system import Word
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech
from segmorph.czech.feminines import is_female_person
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.name_lists import find_names, restore_accents
from segmorph.czech.numbers import GENDER_TAGS
from segmorph.czech.phrases.patterns import (
    ALL_GENDERS,
    FEMININE,
    MASC_ANIMATE,
    NEUTER,
    Agreement,
    Forms,
    match_patterns,
)
from segmorph.czech.phrases.tokens import classify_symbol
from segmorph.czech.phrases.word_features import (
    RESPELLED,
    Features,
    describe_guess,
    describe_stored,
)
from segmorph.czech.word_classes import find_word_class, get_word_set

# A kind that ends in ? is guessed from a pattern.
NAME_KINDS = frozenset({"first", "surname", "man?", "woman?", "wife?", "fixed?", "family?"})
PERSON_KINDS = NAME_KINDS | {"address", "person", "men?"}
MAX_CACHED_TOKENS = 1 << 14
MIN_ACCENT_GAIN = 0.3  # in log frequency, of an accented spelling over the typed one

_CLOSED_CLASSES = ("conjunction", "particle", "place-opener", "vietnamese", "vietnamese-woman")
_DERIVED_TAGS = frozenset({"NEG", "CMPR", "SPRL"})
_AGREEMENT_TAGS = GENDER_TAGS | {"SG", "PL", *CASES}

Stored = Sequence[WordAnalysis]


@dataclass(frozen=True, eq=False, slots=True)
class Analysis:
    kind: str
    word: Word | None  # None for digits
    pos: str
    case: str
    agreement: Agreement | None  # None for a numeral, which fits any gender
    features: tuple[Features, ...]
    forms: Forms = ()  # empty if the lexicon has them
    cell: Tagset = NO_TAGS  # the stored cell, without its case
    pattern: str = ""  # the name of the pattern that generates its forms, if the model does not
    quantity: str = ""  # of a numeral: few, many or fraction


class TokenEntry(NamedTuple):
    """All that is known of a token without its context."""

    category: str
    analyses: dict[str, list[Analysis]]  # by case
    noun_cells: frozenset[Tagset]  # the gender, number and case of each stored analysis
    modifier_cells: frozenset[Tagset]


class TokenAnalyzer:
    def __init__(self, lexicon: LexiconView, analyzer: AnalysisView) -> None:
        self.lexicon, self._analyze_word = lexicon, analyzer.analyze_word

    def is_stored(self, text: str) -> bool:
        return any("N" in cell for _, _, cell, _ in self._analyze_word(text))

    def get_forms(self, analysis: Analysis, case: str) -> Sequence[str]:
        """Return the lowercase variants that an analysis has in another case."""
        if analysis.forms or analysis.word is None:
            return analysis.forms[CASES.index(case)]
        forms = self.lexicon.get_forms(analysis.word, analysis.cell | {case})
        return [form.lower() for form in forms if form] or [analysis.word.lemma.lower()]

    def categorize_word(self, text: str) -> str:
        stored = self._analyze_word(text)
        return _categorize([*self._convert_stored(text, stored)], stored)

    @cached_method(MAX_CACHED_TOKENS)
    def analyze_token(self, text: str, nominative_only: bool, is_ascii_phrase: bool) -> TokenEntry:
        category = find_word_class(text.lower(), _CLOSED_CLASSES)
        symbol = "" if category == "conjunction" else classify_symbol(text)
        if text.isupper() and text.lower() in get_word_set("acronym"):
            category = "acronym"
        stored, analyses = list[WordAnalysis](), list[Analysis]()
        if symbol == "number" and text != "1":
            quantity, forms = "few" if text in ("2", "3", "4") else "many", ((text,),) * len(CASES)
            analyses = [
                Analysis("digits", None, "NUM", case, None, (), forms, quantity=quantity)
                for case in CASES
            ]
        elif not symbol and category != "conjunction":
            stored = [] if category == "acronym" else self._analyze_word(text)
            analyses = [*self._convert_stored(text, stored)]
            is_unit = text in get_word_set("unit-symbol")
            category = category or ("unit" if is_unit else _categorize(analyses, stored))
            if not is_unit and " " not in text:
                analyses += [*self._guess(text, stored, analyses, category, nominative_only)]
            if is_ascii_phrase and (accented := self.find_accented(text, bool(stored))):
                text, marker = accented
                rows = self._analyze_word(text)
                respelled = [*self._convert_stored(text, rows, marker)]
                category = _categorize(respelled, rows) if category == "unknown" else category
                analyses += respelled
                analyses += self._guess(text, rows, respelled, category, nominative_only, marker)
                stored = [*stored, *rows]
        by_case: dict[str, list[Analysis]] = {}
        for analysis in analyses:
            by_case.setdefault(analysis.case, []).append(analysis)
        cells: dict[bool, set[Tagset]] = {True: set(), False: set()}
        for _, hints, cell, _ in stored:
            cells["N" in cell].add((hints | cell) & _AGREEMENT_TAGS)
        return TokenEntry(symbol or category, by_case, *map(frozenset, cells.values()))

    def find_accented(self, text: str, needs_gain: bool) -> tuple[str, Features] | None:
        """Return the likeliest accented spelling of an ASCII word, with its features."""
        words, spelling = self.lexicon.words, restore_accents(text)
        if words and not spelling:
            spelling = next(iter(words.list_accented(text)), None)
        if not spelling or len(spelling) != len(text):
            return None
        gain = words.get_log_frequency(spelling) - words.get_log_frequency(text) if words else 1
        if needs_gain and gain < MIN_ACCENT_GAIN:
            return None
        marker = RESPELLED, f"accented:{max(-1, min(round(gain), 3))}:{needs_gain}"
        return spelling if text.islower() else spelling.capitalize(), marker

    def _convert_stored(
        self, text: str, stored: Stored, marker: Features = ()
    ) -> Iterator[Analysis]:
        for row in stored:
            lemma, hints, cell, _ = row
            pos, case = get_part_of_speech(cell), min(cell.intersection(CASES), default="")
            gender, number = (hints | cell) & GENDER_TAGS, "SG" if "SG" in cell else "PL"
            if pos not in ("N", "DET", "NUM") or not case or not cell.isdisjoint(_DERIVED_TAGS):
                continue
            kind, quantity, word = "determiner", "", Word(lemma, hints)
            if pos == "NUM" and cell.isdisjoint(("SG", "PL")):
                kind, quantity = "numeral", find_word_class(lemma, ("few", "fraction")) or "many"
            elif gender not in ALL_GENDERS:
                continue
            if pos == "N":
                kind = self._classify_noun(lemma, gender)
                gender = get_plural_gender(lemma, gender) if number == "PL" else gender
            features = (describe_stored(self.lexicon, text, row, stored, kind) + marker,)
            agreement = Agreement(gender, number) if gender in ALL_GENDERS else None
            yield Analysis(
                kind, word, pos, case, agreement, features, (), cell - {case}, "", quantity
            )

    def _classify_noun(self, lemma: str, gender: Tagset) -> str:
        for name, kind, tags in find_names(lemma):
            if (name, tags) == (lemma, gender) and not lemma.islower():
                return kind
        is_woman = gender == FEMININE and is_female_person(lemma, self.lexicon)
        default = "person" if is_woman or gender == MASC_ANIMATE else "noun"
        return find_word_class(lemma, ("address", "appositive", "numeral-noun")) or default

    def _guess(
        self,
        text: str,
        stored: Stored,
        converted: Sequence[Analysis],
        category: str,
        nominative_only: bool,
        marker: Features = (),
    ) -> Iterator[Analysis]:
        """Yield the analyses by patterns that neither repeat nor contradict the stored ones."""
        form, cases = text.lower(), CASES[: 1 if nominative_only else None]
        nouns = [(a.word.lemma.lower(), a) for a in converted if a.word and a.pos == "N"]
        adjectives = {
            _get_adjective_lemma(form, lemma, cell): lemma if cell.isdisjoint(_DERIVED_TAGS) else ""
            for lemma, _, cell, _ in stored
            if "ADJ" in cell and not cell.isdisjoint(CASES)
        }
        common_cells = [h | cell for lemma, h, cell, _ in stored if lemma.islower() and "N" in cell]
        is_common = any(not (text.isascii() and {"GEN", "PL"} <= cell) for cell in common_cells)
        is_common = is_common or (text.islower() and (bool(adjectives) or category == "adverb"))
        things = [cell for cell in common_cells if "NOM" in cell and "ANIM" not in cell]
        may_be_name = text.istitle() and not things  # Sádek is not only a form of sádka
        is_closed = bool(converted) and not nouns and text.islower()
        for pattern, lemma, forms in match_patterns(form, nominative_only):
            kind, pos, agreement, cell = f"{pattern.kind}?", pattern.pos, pattern.agreement, NO_TAGS
            word = Word(lemma.capitalize() if text.istitle() else lemma, agreement.gender)
            is_rival = kind not in NAME_KINDS and (text.islower() or "thing" in kind)
            if pos == "ADJ":
                word = Word(adjectives.get(lemma) or lemma)
                if lemma in adjectives:
                    kind, cell = pattern.kind, frozenset({"ADJ"})
                elif (adjectives and pattern.kind == "adjective") or category == "adverb":
                    continue
            elif homographs := [noun for stored_lemma, noun in nouns if stored_lemma == lemma]:
                # A stored noun may also be a name (jan liška) or have the other animacy (Orel).
                kinds = {noun.kind for noun in homographs if noun.agreement == agreement}
                if kinds and (kind not in NAME_KINDS or kinds & PERSON_KINDS):
                    continue
                if things and text.istitle() and kind == "thing?":
                    continue
            elif is_common and is_rival and not (may_be_name and lemma == form):
                continue
            if (is_closed and not cell) or (kind == "towns?" and any("PL" in c for c in things)):
                continue
            shared = describe_guess(self.lexicon, text, lemma, pattern, forms, kind, category)
            name = pattern.name if pattern.generates_forms else ""
            for case, variants in zip(cases, forms, strict=False):
                if form in variants:
                    variant = f"cell:{pattern.name}:{case}:{variants.index(form)}"
                    features = shared + marker, (variant,)
                    yield Analysis(kind, word, pos, case, agreement, features, forms, cell, name)


def get_plural_gender(lemma: str, gender: Tagset) -> Tagset:
    """Return the gender in which a noun's plural agrees: malé *děti* is feminine."""
    if lemma in get_word_set("feminine-plural"):
        return FEMININE
    return NEUTER if lemma in get_word_set("neuter-plural") else gender


def _get_adjective_lemma(form: str, lemma: str, cell: Tagset) -> str:
    """Return the lowercase masculine nominative of a form, with its negation and degree."""
    if not cell.isdisjoint(("CMPR", "SPRL")):
        return form[: form.rfind("í") + 1]
    return ("ne" if "NEG" in cell else "") + lemma.lower()


def _categorize(analyses: Sequence[Analysis], stored: Stored) -> str:
    """Return the likeliest stored kind, with N, G, S for nominative, genitive, surname."""
    if not stored or "ADV" in stored[0][2]:
        return "adverb" if stored else "unknown"
    if not analyses and "ADJ" not in stored[0][2]:
        return "other"
    kind = "adjective" if "ADJ" in stored[0][2] else analyses[0].kind
    cases = [case[0] for case in ("NOM", "GEN") if any(case in cell for _, _, cell, _ in stored)]
    is_surname = kind != "surname" and any(analysis.kind == "surname" for analysis in analyses)
    return f"{kind}/{''.join(cases)}{'S' * is_surname}"
