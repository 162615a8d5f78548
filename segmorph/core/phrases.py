"""The plain data that the request pipeline and a language's phrase parser exchange.

A parser reads a `LexiconView` and returns `Phrase` and `SpanPlan` values. It never generates a
form: the pipeline does that, in one batch, and renders the result.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from segmorph.core.rewriting import Rewrites
from segmorph.core.system import Query, Word
from segmorph.core.tags import NO_TAGS, Tagset
from segmorph.core.wordlist import WordList

SALUTATION = "SALUTATION"  # a tag that requests a form of address, in the vocative

WordAnalysis = tuple[str, Tagset, Tagset, float]  # lemma, hints, cell, probability


class Span(NamedTuple):
    """A part of a phrase. The pipeline plans and renders each distinct span once for each cell.

    A span with a word but neither tags nor role is *plain*: the word takes the phrase's cell, and
    `plan_span` is not called.
    """

    text: str  # as typed
    word: Word | None = None  # None if the text is constant
    tags: Tagset = NO_TAGS  # for `plan_span`: part of speech, agreement, a fixed number
    role: str = ""  # for `plan_span`; the pipeline does not interpret it


class Phrase(NamedTuple):
    """One parse. The rendered spans, concatenated, are the inflected phrase."""

    spans: tuple[Span, ...]
    tags: Tagset  # of the whole as typed: part of speech, gender, number and case
    probability: float = 1.0
    # If set, the parse of the text after the first space is the same after any first word of this
    # class, whatever the token hints. The first word is the first span, or is not in any span.
    first_word_class: Hashable | None = None


# A resolved request. With a phrase, only the query's cell is used; without, it is a single word's.
Plan = tuple[Query, Phrase | None]


class SpanPlan(NamedTuple):
    """How to produce a span's text in one cell."""

    text: str | None  # the output if `query` is None, else the model for letter case; None: no form
    query: Query | None = None
    preferred_pattern: str = ""  # a regular expression that selects among valid lowercase variants
    rewrites: Rewrites = ()  # applied to the generated form: učil jsi -> učil ses


class LexiconView(Protocol):
    """Read-only look-ups in a model and its word list. They ignore user hints and corrections."""

    @property
    def dotless(self) -> bool:
        """Whether the language has ı, so that I is not the capital of i."""

    @property
    def words(self) -> WordList | None: ...

    def has_lemma(self, lemma: str) -> bool:
        """Return whether the model stores `lemma`, in this letter case."""

    def has_cell(self, cell: Tagset) -> bool: ...

    def get_hints(self, word: Word, pos: str) -> list[Tagset]:
        """Return the inherent tags of each stored entry that is compatible with `word`."""

    def get_cells(self, word: Word, pos: str) -> Collection[Tagset]:
        """Return the cells of the stored entry for `word`."""

    def get_forms(self, word: Word, cell: Tagset) -> list[str | None]:
        """Return the stored variants: `[]` if none is stored, `[None]` if no form exists."""

    def guess_hints(self, word: Word, pos: str) -> dict[Tagset, float]:
        """Return the probability of each set of inherent tags, from spelling and known forms."""

    def guess_pos(self, lemma: str) -> list[str]:
        """Return the parts of speech, most probable first, from the suffix of `lemma`."""

    def guess_forms(self, word: Word, cells: Sequence[Tagset]) -> list[str | None]:
        """Return the statistical model's forms, without stored forms or derivation rules."""


class AnalysisView(Protocol):
    """Read-only analysis of single words."""

    def analyze_word(self, form: str, guess: bool | Tagset = False) -> list[WordAnalysis]:
        """Return the analyses of `form`, most probable first.

        Unknown stems are guessed only if `guess` is set. If `guess` is a cell, only guesses for
        that cell whose lemma is in the word list are returned.
        """


class PhraseParser(Protocol):
    """Constructed from a `LexiconView` and an `AnalysisView`; threads and inflectors share it."""

    def parse_phrase(self, word: Word, tags: Tagset, token_hints: Mapping[str, Tagset]) -> Phrase:
        """Parse a phrase in its citation form.

        Args:
            word: The text, with its hints and known forms.
            tags: The requested tags. They may lack a part of speech, or include `SALUTATION`.
                A case outside `Grammar.special_tags` may change only the probability.
            token_hints: The user's hints for single words of the text; usually empty.
        """

    def parse_inflected(self, text: str, hints: Tagset) -> list[Phrase]:
        """Return the parses of a phrase in any case, most probable first."""

    def plan_span(self, span: Span, cell: Tagset) -> SpanPlan:
        """Return the plan for a span with a word, when the whole phrase is in `cell`."""

    def derive_feminine(self, text: str) -> str:
        """Return the feminine counterpart of a surname or of a noun for a person."""
