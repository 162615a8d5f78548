"""Accuracy and calibration of the Czech phrase parser.

python experiments/czech_phrases.py [--split test] [--errors] [--page docs/results.md]

`--split test` scores `phrases/test.tsv`: 800 model-labelled inputs that were written with their
answers before the parser was, and are not used in training. `|` separates accepted forms. Both
splits score their half of the model-labelled `phrases/entities.tsv`, and noun phrases that are cut
from the CAC treebank by its dependency trees.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from common import copy_output_to_page, print_table

import segmorph
from segmorph.corpus import locate_file

DATA_DIRECTORY = Path(__file__).parent / "phrases"
MAX_PHRASE_WORDS = 8
UD_TAGS = {"Loc": "ESS", "Sing": "SG", "Plur": "PL"}


def read_rows(name: str) -> list[dict[str, str]]:
    with (DATA_DIRECTORY / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def answer_row(ces: segmorph.Inflector, row: dict[str, str]) -> tuple[str | None, float]:
    """Return the form and its probability: for a reinflection, that of the nominative."""
    text, tags = row["input"], row["tags"]
    if row["call"] == "inflect":
        return ces.answer([segmorph.Request(text, tags)])[0][:2]
    hints = ces.hints_of(tags)
    hinted = ces.using(hints={text: hints}) if hints else ces
    nominative = ces.lemmatize_phrase(text, hints)
    analyses = hinted.analyze(text)
    probability = sum(
        analysis.probability
        for analysis in analyses
        if analysis.lemma.lower() == nominative.lower()
    )
    return nominative if tags.endswith("NOM") else ces.reinflect_phrase(text, tags), probability


def score_written_inputs(ces: segmorph.Inflector, show_errors: bool) -> None:
    results, by_kind = [], defaultdict(list)
    for row in read_rows("test.tsv"):
        form, probability = answer_row(ces, row)
        is_right = form in row["expected"].split("|")
        results.append((probability, is_right))
        for kind in (row["kind"], f"all: {row['call']}", "all"):
            by_kind[kind].append(is_right)
        if show_errors and not is_right:
            print(
                f"{row['input']} {row['tags']}: {form} ({probability:.2f}), not {row['expected']}"
            )
    print_accuracies("Kind", dict(sorted(by_kind.items())))
    confident = [is_right for probability, is_right in results if probability >= 0.9]
    errors = [not is_right for _, is_right in sorted(results, key=lambda result: result[0])]
    print(
        f"Of the {len(confident)} answers with a probability of 0.9 or more, "
        f"{confident.count(False)} are wrong.\nThe least probable tenth holds "
        f"{sum(errors[: len(errors) // 10])} of the {sum(errors)} errors.\n"
    )


def score_entities(ces: segmorph.Inflector, split: str, show_errors: bool) -> None:
    hits = defaultdict(list)
    for row in read_rows("entities.tsv"):
        expected = row["nominative"].split("|")
        inputs = {"A nominative stays unchanged": expected[0]}
        if row["inflected"] not in expected:
            inputs["An inflected entity reaches its nominative"] = row["inflected"]
        for name, text in inputs.items() if row["split"] == split else ():
            nominative = ces.lemmatize_phrase(text)
            hits[name].append(nominative in expected)
            if show_errors and nominative not in expected:
                print(f"{text}: {nominative}, not {expected[0]}")
    print_accuracies(f"Named entities, {split}, by `lemmatize_phrase`", hits)


def print_accuracies(title: str, hits: dict[str, list[bool]]) -> None:
    table = [[name, len(values), 100 * sum(values) / len(values)] for name, values in hits.items()]
    print_table([title, "Inputs", "Right, %"], table)


def cut_noun_phrases(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield the text, case and number of each noun's subtree of 2 to `MAX_PHRASE_WORDS` words.

    The noun's preposition, conjunction and punctuation are left out. So are clauses, and phrases
    with a conjunct or a numeral that governs the noun's case, or with # or *, which stand for
    numbers and words that the corpus omits.
    """
    for sentence in path.read_text(encoding="utf-8").split("\n\n"):
        rows = [line.split("\t") for line in sentence.splitlines()]
        words = {int(row[0]): row for row in rows if row[0].isdigit()}
        children = defaultdict(list)
        for index, row in words.items():
            children[int(row[6])].append(index)
        for index, row in words.items():
            features = dict(pair.split("=") for pair in row[5].split("|") if "=" in pair)
            if row[3] not in ("NOUN", "PROPN") or not {"Case", "Number"} <= features.keys():
                continue
            relations = {words[child][7]: child for child in children[index]}
            if row[7] == "flat" or any(
                name in ("cop", "conj") or name.endswith("gov") for name in relations
            ):
                continue
            kept = ("amod", "det", "nmod", "flat", "nummod")
            subtree = [c for c in children[index] if words[c][7].partition(":")[0] in kept]
            for member in subtree:
                subtree += children[member]
            members = sorted([index, *subtree])
            is_contiguous = members[-1] - members[0] + 1 == len(members)
            is_clause = any(words[member][3] in ("VERB", "AUX") for member in members)
            if is_contiguous and 1 < len(members) <= MAX_PHRASE_WORDS and not is_clause:
                text = "".join(
                    words[member][1] + ("" if "SpaceAfter=No" in words[member][9] else " ")
                    for member in members
                )
                case, number = (
                    UD_TAGS.get(features[name], features[name].upper())
                    for name in ("Case", "Number")
                )
                if number != "DUAL" and not {"#", "*"} & {*text}:
                    yield text.strip(), case, number


def score_treebank(ces: segmorph.Inflector, split: str, show_errors: bool) -> None:
    """The way back from the nominative is given only that text and the tags that the row names.

    With the case alone, some requests contradict the first row: *nové knihy* is a genitive
    singular, which must stay, and the nominative of *nových knih*, which must change.
    """
    hits = defaultdict(list)
    for text, case, number in cut_noun_phrases(locate_file(f"ud/cs_cac-ud-{split}.conllu")):
        nominative, cell = ces.lemmatize_phrase(text), f"N;{case};{number}"
        forms = {
            "`reinflect_phrase` into its own case": ces.reinflect_phrase(text, case),
            "To the nominative, and back given the case": ces.reinflect_phrase(nominative, case),
            "The same, given the case and number": ces.reinflect_phrase(nominative, cell),
            "Back by `inflect`, given the case": ces.inflect(nominative, f"N;{case}"),
            "Back by `inflect`, given the case and number": ces.inflect(nominative, cell),
        }
        for name, form in forms.items():
            hits[name].append(form == text)
        if show_errors and {*forms.values()} != {text}:
            print(text, cell, nominative, *forms.values(), sep=" / ")
    print_accuracies(f"Noun phrases of CAC {split}", hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--errors", action="store_true", help="list the errors")
    parser.add_argument("--page", type=Path, help="write the tables into this Markdown page")
    options = parser.parse_args()
    ces = segmorph.load("ces")
    show_errors = options.errors and options.split == "dev"
    with copy_output_to_page(options.page, "phrases"):
        if options.split == "test":
            score_written_inputs(ces, options.errors)
        score_entities(ces, options.split, show_errors)
        score_treebank(ces, options.split, show_errors)


if __name__ == "__main__":
    main()
