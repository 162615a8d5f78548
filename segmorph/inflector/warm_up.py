"""Loading every part of a runtime that is otherwise loaded by the first request that needs it."""

from contextlib import suppress

from segmorph.core.errors import TagError
from segmorph.core.phrases import SALUTATION
from segmorph.core.system import Query, Word
from segmorph.inflector.explanations import explain_candidate
from segmorph.inflector.pipeline import RequestPipeline

_UNSEEN_TAG = "WARMUP"
_SAMPLED_CELL_COUNT = 2  # each further cell may fill caches that few requests use


def warm_up_pipeline(pipeline: RequestPipeline) -> None:
    """Send sample requests down each route: stored, predicted, composed, parsed and analyzed."""
    model, lexicon, generator = pipeline.runtime.model, pipeline.lexicon, pipeline.generator
    lemmas = {pos: lemma for lemma in model.lexicon.lemmas for pos in lexicon.get_pos(lemma)}
    open_classes = model.language.analysis_rules.open_classes
    for pos, lemma in lemmas.items():
        cells, new_word = model.schema.cells[pos], Word(lemma[0] * 2 + lemma)
        lexicon.guess_hints(new_word, pos)
        if open_classes is None or pos in open_classes:  # a closed class has no new words
            hints = lexicon.get_hints(Word(lemma), pos)[0]
            informed = Word(new_word.lemma, hints, ((cells[0], new_word.lemma),))
            sampled = cells[:_SAMPLED_CELL_COUNT]
            queries = [Query(word, cell) for cell in sampled for word in (new_word, informed)]
            explain_candidate(queries[0], generator.generate_forms(queries, 2)[0][0])
            generator.predict_tables([new_word], sampled)
    for pos, lemma in [*lemmas.items()][:1]:
        unseen_cell = model.schema.cells[pos][0] | {_UNSEEN_TAG}
        generator.generate_forms([Query(Word(lemma), unseen_cell)], 1)
    pipeline.analyzer.loaded.warm_up()
    with suppress(TagError):  # a model may lack the cells of its language's samples
        for text in model.language.grammar.sample_phrases:
            for tags in ("GEN", "NOUN Case=Voc", SALUTATION):
                pipeline.inflect(Word(text), tags)
            pipeline.parse_inflected(text, "")
