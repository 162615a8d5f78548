"""The models of `segmorph fit --lang CODE` on the nouns, verbs and auxiliaries of dev treebanks.

python experiments/running_text.py [CODE ...] [--system NAME] [--models DIRECTORY] [--errors]
    [--page docs/results.md]

A model is read from DIRECTORY/CODE-SYSTEM.segmorph, and fitted first if that file is missing.
Forms are generated from the treebank's lemma and features, and compared without regard to case.
Tokens that are not alphabetic, or are marked as typos, abbreviations or foreign, are left out.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import simplemma
from common import RESULTS, copy_output_to_page, print_table
from treebanks import Token, fold, tokens

import segmorph
from segmorph.corpus import language_corpus

TREEBANKS = {
    "eng": "en_ewt",
    "spa": "es_gsd",
    "fra": "fr_gsd",
    "swe": "sv_talbanken",
    "deu": "de_gsd",
}
PARTS_OF_SPEECH = ("NOUN", "VERB", "AUX")
EXCLUDED_FEATURES = ("Typo=Yes", "Abbr=Yes", "Foreign=Yes")
MAX_LISTED_ERRORS = 60


def load_model(code: str, system: str, directory: Path) -> segmorph.Inflector:
    path = directory / f"{code}-{system}.segmorph"
    if not path.exists():
        segmorph.fit(language_corpus(code), system=system, lang=code).save(path)
    return segmorph.load(path)


def read_words(code: str) -> list[Token]:
    return [
        token
        for token in tokens(f"{TREEBANKS[code]}-ud-dev")
        if token.upos in PARTS_OF_SPEECH
        and not any(feature in token.features for feature in EXCLUDED_FEATURES)
    ]


def compute_accuracy(
    words: Sequence[Token], outputs: Sequence[str | None], field: str, list_errors: bool
) -> float:
    """Return the percentage of `outputs` that equal the tokens' `field`."""
    errors = Counter(
        f"{output}: {' '.join(word)}"
        for word, output in zip(words, outputs, strict=True)
        if fold(output) != fold(getattr(word, field))
    )
    for description, count in errors.most_common(MAX_LISTED_ERRORS) if list_errors else ():
        print(count, description)
    return 100 * (1 - errors.total() / len(words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codes", nargs="*", metavar="CODE", default=list(TREEBANKS))
    parser.add_argument("--system", default="segment")
    parser.add_argument("--models", type=Path, default=RESULTS / "models")
    parser.add_argument("--errors", action="store_true", help="list the commonest errors")
    parser.add_argument("--page", type=Path, help="write the tables into this Markdown page")
    options = parser.parse_args()
    rows = []
    for code in options.codes:
        model, words = load_model(code, options.system, options.models), read_words(code)
        forms = [answer.form for answer in model.answer(word.request for word in words)]
        lemmas = model.lemmatize_words([word.form for word in words])
        peer_lemmas = [simplemma.lemmatize(word.form, TREEBANKS[code][:2]) for word in words]
        rows.append(
            [
                code,
                len(words),
                compute_accuracy(words, forms, "form", options.errors),
                compute_accuracy(words, lemmas, "lemma", options.errors),
                compute_accuracy(words, peer_lemmas, "lemma", False),
            ]
        )
    with copy_output_to_page(options.page, "running text"):
        print_table(["Language", "Words", "Forms, %", "Lemmas, %", "simplemma's lemmas, %"], rows)


if __name__ == "__main__":
    main()
