"""What wordfreq's lists add on the large SIGMORPHON 2022 sets.

python experiments/word_lists.py [--split dev]
"""

import argparse
from functools import partial

from common import Result, compute_calibration_error, load_or_measure, print_table, read

import segmorph
from segmorph.corpus.wordfreq_lists import load_wordfreq_list

LANGUAGES = ["hun", "pol", "tur"]


def measure(language: str, split: str) -> Result:
    words = load_wordfreq_list(language)
    gold = read(f"sigmorphon2022/{language}.{split}")
    listed = segmorph.fit(read(f"sigmorphon2022/{language}_large.train"), words=words)
    is_held = [bool(words.get_log_frequency(row.form or "")) for row in gold]
    result: Result = {"held": sum(is_held), "ece": f"{compute_calibration_error(listed, gold):.3f}"}
    for name, model in {"without": listed.using(words=None), "with": listed}.items():
        forms = model.inflect_many(((row.lemma, row.tags) for row in gold), lenient=True)
        wrong = [form != row.form for form, row in zip(forms, gold, strict=True)]
        result[name] = 100 - 100 * sum(wrong) / len(gold)
        result[f"errors {name}"] = sum(map(min, wrong, is_held))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "gold"], default="gold")
    split = parser.parse_args().split
    keys = ["without", "with", "held", "errors without", "errors with", "ece"]
    rows = []
    for language in LANGUAGES:
        result = load_or_measure(
            f"word-lists-{language}-{split}", partial(measure, language, split)
        )
        rows.append([language, *(result[key] for key in keys)])
    headings = ["Without", "With", "Forms listed", "Their errors without", "With", "Calibration"]
    print_table(["Language", *headings], rows)


if __name__ == "__main__":
    main()
