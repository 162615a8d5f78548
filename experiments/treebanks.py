"""Inflecting and analysing the words of Universal Dependencies' treebanks.

python experiments/treebanks.py czech [--treebank NAME] [--errors]    the bundled model
python experiments/treebanks.py fitted        Slovak and Turkish, fitted on dev

`--page docs/results.md` writes the tables to the block `treebanks czech` or `treebanks fitted`.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from common import copy_output_to_page, print_table

import segmorph
from segmorph.corpus import locate_file

CONTENT = ("NOUN", "ADJ", "VERB")
EXCLUDED_FEATURES = ("Abbr=", "Foreign=", "Style=", "Typo=", "Number=Plur,Sing", "NumForm=Digit")
MIN_VARIANT_PROBABILITY = 0.5  # of an alternative that counts as correct
LEMMA_HEADINGS = ("Words", "First lemma", "Among three")


class Token(NamedTuple):
    form: str
    lemma: str
    upos: str
    features: str

    @property
    def request(self) -> segmorph.Request:
        return segmorph.Request(self.lemma, f"{self.upos} {self.features}")


def tokens(name: str) -> Iterator[Token]:
    for line in locate_file(f"ud/{name}.conllu").read_text(encoding="utf-8").splitlines():
        fields = line.split("\t")
        if fields[0].isdigit() and fields[1].replace("-", "").isalpha():
            yield Token(*fields[1:4], fields[5])


def is_inflected(token: Token) -> bool:
    features = token.features
    has_cell = any(f"|{name}=" in f"|{features}" for name in ("Case", "VerbForm", "Degree"))
    is_vague = "Mood=Cnd" in features and "Person=" not in features
    is_named = token.upos not in ("ADP", "SCONJ")
    return (
        has_cell
        and is_named
        and not is_vague
        and not any(mark in features for mark in EXCLUDED_FEATURES)
    )


def fold(text: str | None) -> str:
    return (text or "").replace("İ", "i").casefold()


def print_inflection_scores(model: segmorph.Inflector, words: list[Token], errors: bool) -> None:
    answers = model.answer([word.request for word in words], top=4)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    wrong = Counter[str]()
    for word, answer in zip(words, answers, strict=True):
        right = [
            fold(candidate.form)
            for candidate in answer.alternatives
            if candidate.probability > MIN_VARIANT_PROBABILITY
        ]
        is_first = fold(answer.form) == fold(word.form)
        is_among, is_sure = is_first or fold(word.form) in right, answer.probability >= 0.9
        marks = {"first": is_first, "among": is_among, "refused": answer.form is None}
        for group in ("all", word.upos):
            counts[group].update(marks, words=1, sure=is_sure, sure_wrong=is_sure and not is_among)
        if not is_first:
            actual = f"{'~' if is_among else '!'} {answer.form or answer.error}"
            wrong[f"{actual} {word.form} {word.lemma} {word.upos} {word.features}"] += 1
    rows = [
        [
            group,
            group_counts["words"],
            *(
                100 * group_counts[key] / group_counts["words"]
                for key in ("first", "among", "refused")
            ),
            100 * group_counts["sure_wrong"] / max(group_counts["sure"], 1),
        ]
        for group, group_counts in counts.items()
    ]
    print_table(["", "Words", "First form", "Among variants", "Refused", "Sure and wrong"], rows)
    for line, count in wrong.most_common() if errors else ():
        print(count, line)


def score_lemmas(
    name: str,
    lemmatize: Callable[[list[str]], list[list[str]]],
    words: list[Token],
    errors: bool = False,
) -> list[object]:
    predictions = [
        [*dict.fromkeys(map(fold, predicted))]
        for predicted in lemmatize([word.form for word in words])
    ]
    pairs = list(zip(words, predictions, strict=True))
    wrong = Counter(
        f"{w.form} {w.lemma} {w.upos} {predicted[:3]}"
        for w, predicted in pairs
        if [fold(w.lemma)] != predicted[:1]
    )
    for line, count in wrong.most_common() if errors else ():
        print(count, line)
    shares = (
        100 * sum(fold(w.lemma) in predicted[:top] for w, predicted in pairs) / len(words)
        for top in (1, 3)
    )
    return [name, len(words), *shares]


def make_lemmatizer(model: segmorph.Inflector) -> Callable[[list[str]], list[list[str]]]:
    return lambda forms: [
        [reading.lemma for reading in readings] for readings in model.analyze_many(forms)
    ]


def print_czech_scores(name: str, errors: bool) -> None:
    import simplemma

    model, words = segmorph.load("ces"), list(tokens(name))
    print_inflection_scores(model, [*filter(is_inflected, words)], errors)
    content = [word for word in words if word.upos in CONTENT]
    words_row = score_lemmas(
        "segmorph, `lemmatize_words`",
        lambda forms: [[lemma] for lemma in model.lemmatize_words(forms)],
        content,
    )
    peer = score_lemmas(
        "simplemma", lambda forms: [[simplemma.lemmatize(form, "cs")] for form in forms], content
    )
    print_table(
        ["Lemmatizer", *LEMMA_HEADINGS],
        [score_lemmas("segmorph", make_lemmatizer(model), content, errors), words_row, peer],
    )


def score_fitted_models(code: str, treebank: str) -> list[list[object]]:
    train, test = (list(tokens(f"{treebank}-ud-{part}")) for part in ("dev", "test"))
    inflected = [word for word in test if word.upos in CONTENT and word.features != "_"]
    content = [word for word in test if word.upos in CONTENT]
    forms, readings = defaultdict(Counter), defaultdict(Counter)
    for word in train:
        forms[word.request][fold(word.form)] += 1
        readings[fold(word.form)][word.lemma] += 1

    def score_forms(answers: list[str | None]) -> float:
        pairs = zip(inflected, answers, strict=True)
        return 100 * sum(fold(word.form) == fold(form) for word, form in pairs) / len(inflected)

    def look_up_lemmas(queries: list[str]) -> list[list[str]]:
        return [
            [lemma for lemma, _ in readings[fold(form)].most_common()] or [form] for form in queries
        ]

    predictions = [
        max(form_counts, key=form_counts.get)
        if (form_counts := forms[word.request])
        else word.lemma
        for word in inflected
    ]
    rows = [[code, *score_lemmas("look-up", look_up_lemmas, content), score_forms(predictions)]]
    for system in ("affix", "segment"):
        model = segmorph.fit(locate_file(f"ud/{treebank}-ud-dev.conllu"), system=system, lang=code)
        answers = model.answer([word.request for word in inflected], lenient=True)
        rows.append(
            [
                code,
                *score_lemmas(system, make_lemmatizer(model), content),
                score_forms([form.form for form in answers]),
            ]
        )
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["czech", "fitted"])
    parser.add_argument("--treebank", default="cs_cac-ud-dev")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--page", type=Path, help="the page that has the tables' block")
    arguments = parser.parse_args()
    if arguments.page and arguments.errors:
        parser.error("--errors cannot be combined with --page")
    with copy_output_to_page(arguments.page, f"treebanks {arguments.what}"):
        if arguments.what == "czech":
            print_czech_scores(arguments.treebank, arguments.errors)
        else:
            rows = score_fitted_models("slk", "sk_snk") + score_fitted_models("tur", "tr_boun")
            print_table(["Language", "System", *LEMMA_HEADINGS, "Form"], rows)
