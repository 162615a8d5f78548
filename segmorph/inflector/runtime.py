"""What all inflectors with the same model and word list share. Each part loads on first use."""

from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from segmorph.core.phrases import Phrase, PhraseParser, Span, WordAnalysis
from segmorph.core.system import Query
from segmorph.core.tags import Tagset
from segmorph.core.wordlist import WordList
from segmorph.inflector.generator import FormGenerator
from segmorph.inflector.lookups import ModelLookups
from segmorph.inflector.storage.model import Model
from segmorph.inflector.token_cache import TokenCache

if TYPE_CHECKING:
    from segmorph.inflector.analysis.analyzer import Analyzer


class LazyAnalyzer:
    """An `AnalysisView` that imports the analyzer only when a word is analyzed."""

    def __init__(self, generator: FormGenerator) -> None:
        self._generator = generator

    @cached_property
    def loaded(self) -> "Analyzer":
        from segmorph.inflector.analysis.analyzer import Analyzer

        lexicon = self._generator.lexicon
        return Analyzer(lexicon.model, lexicon.words, self._generator)

    def analyze_word(self, form: str, guess: bool | Tagset = False) -> list[WordAnalysis]:
        return self.loaded.analyze_word(form, guess)


class Runtime:
    def __init__(self, model: Model, words: WordList | None) -> None:
        self.model = model
        self.lexicon = ModelLookups(model, words)
        self.analyzer = LazyAnalyzer(FormGenerator(self.lexicon))
        self.plans: TokenCache[tuple[Span, ...], tuple[Query, Phrase]] = TokenCache()

    @cached_property
    def parser(self) -> PhraseParser:
        parser_class = resolve_name(self.model.language.grammar.parser_class)
        parser: PhraseParser = parser_class(self.lexicon, self.analyzer)
        return parser
