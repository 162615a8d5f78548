"""The functions that a language adds to the request pipeline.

They are stateless: each takes plain data and read-only look-ups, and returns plain data. The
defaults suit any language.
"""

from segmorph.core.derivation import Derivation
from segmorph.core.phrases import AnalysisView, LexiconView
from segmorph.core.system import Query, Word
from segmorph.core.tags import NO_TAGS, Tagset
from segmorph.core.ud import to_ud


class Grammar:
    parser_class = "segmorph.core.case_parser:CaseParser"  # a `PhraseParser`, imported on first use
    parses_phrases = False
    special_tags = NO_TAGS  # cells with these may be parsed or derived unlike a word's other cells
    citation_cell = NO_TAGS  # if set, only stored or known forms can say that a form does not exist
    sample_phrases: tuple[str, ...] = ()  # for `Inflector.warm_up`, as are the templates
    sample_templates: tuple[str, ...] = ()  # with the fields `number` and `date`

    def normalize_request(
        self, lemma: str, tags: str, lexicon: LexiconView, analyzer: AnalysisView
    ) -> tuple[str, str]:
        """Return the lemma and the tags in the conventions of the model's training data."""
        return lemma, tags

    def rank_pos(self, lemma: str, lexicon: LexiconView) -> list[str]:
        """Return all parts of speech, most probable first, for a lemma that is not stored."""
        return lexicon.guess_pos(lemma.lower() if lemma.isupper() else lemma)

    def build_query(self, word: Word, cell: Tagset, tags: Tagset, lexicon: LexiconView) -> Query:
        """Return the query for `word`, given the requested `tags` and the `cell` they name."""
        return Query(word, cell)

    def needs_parser(
        self, word: Word, cell: Tagset, lexicon: LexiconView, analyzer: AnalysisView
    ) -> bool:
        """Return whether a word with no stored entry must go to the phrase parser.

        Within a paradigm, the result may depend only on the `special_tags` of `cell`.
        """
        return word.lemma.isupper() or (lexicon.dotless and word.lemma[0] in "Iİ")

    def has_rules(self, word: Word, tags: Tagset, lexicon: LexiconView) -> bool:
        """Return whether `build_query` or `find_derivation` may act on a new word's paradigm."""
        return False

    def find_derivation(self, query: Query, lexicon: LexiconView) -> Derivation | None:
        """Return the rule that builds a form which is not stored, or None to predict it."""
        return None

    def list_derived_cells(self, word: Word, pos: str, lexicon: LexiconView) -> list[Tagset]:
        """Return the cells of a word's derived forms, which its paradigm does not list."""
        return []

    def to_ud(self, lemma: str, tags: Tagset) -> str:
        return to_ud(tags)
