"""What `fill` and `check` print."""

import json
from collections.abc import Sequence
from pathlib import Path

from segmorph.core.tags import format_tags
from segmorph.sheets.checking import Suspect
from segmorph.sheets.filling import Guess
from segmorph.sheets.writing import GUESS_MARKER

SUSPECT_HEADINGS = ["lemma", "tags", "form", "expected", "doubt", "file", "line", "column"]


def format_fill_summary(guesses: Sequence[Guess], questions: Sequence[Guess], output: Path) -> str:
    filled = [guess for guess in guesses if guess.form]
    expected_errors = sum(1 - guess.probability for guess in filled)
    lines = [
        f"Filled {len(filled):,} of {len(guesses):,} blanks in {output}, "
        f"each marked with {GUESS_MARKER}. Expect about {expected_errors:,.0f} to be wrong."
    ]
    if questions:
        lines.append("Most worth asking a speaker (word, cell, guess, probability):")
    for field, form, probability in questions:
        tags = format_tags(field.tags)
        lines.append(f"{field.word.lemma}\t{tags}\t{form or GUESS_MARKER}\t{probability:.2f}")
    return "\n".join(lines)


def print_suspects(suspects: Sequence[Suspect], style: str) -> None:
    rows = [
        [
            *(field.word.lemma, format_tags(field.tags), field.form),
            format_tags(expected_tags) if expected_tags else expected_form,
            *(round(doubt, 3), field.file, field.line, field.column + 1),
        ]
        for field, doubt, expected_form, expected_tags in suspects
    ]
    if style == "jsonl":
        for row in rows:
            print(json.dumps(dict(zip(SUSPECT_HEADINGS, row, strict=True)), ensure_ascii=False))
    elif style == "tsv":
        for row in rows:
            print(*row, sep="\t")
    else:
        from segmorph.reports.figures import print_tables
        from segmorph.reports.grids import make_text_table

        print_tables([make_text_table("", SUSPECT_HEADINGS, [[*map(str, row)] for row in rows])])
