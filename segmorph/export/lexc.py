"""Writing a lexc grammar that maps ``lemma+TAG+TAG`` to forms.

A stem continues to a lexicon of endings, which all stems with the same endings share.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TextIO

from segmorph.core.alignment import Edit, find_edit
from segmorph.export.lexemes import Lexeme

# foma reads a character and the combining marks after it as one symbol.
_COMBINING_MARKS = "[\u0300-\u036f\u1ab0-\u1abe\u1dc0-\u1dff\u20d0-\u20f0\ufe20-\ufe2d]"
_CLUSTER = re.compile(f".{_COMBINING_MARKS}+")
_COMBINING_MARK = re.compile(_COMBINING_MARKS)
_SPECIAL = re.compile(r'[!%:;<>"#0\s]|^(?=LEXICON|Lexicon|END|Multichar_Symbols|Definitions)\w')

_Endings = tuple[tuple[str, str], ...]  # (upper side, lower side)


def write_lexc(lexemes: Iterable[Lexeme], file: TextIO, notice: Sequence[str]) -> None:
    stems: list[str] = []
    lexicon_ids: dict[_Endings, int] = {}
    tagsets, clusters = set[str](), set[str]()
    for lemma, forms in lexemes:
        edits_by_head: dict[tuple[str, str], list[tuple[str, Edit]]] = defaultdict(list)
        for tags, form in forms:
            edit = _find_edit(lemma, form)
            edits_by_head[edit.old_head, edit.new_head].append((tags, edit))
            tagsets.add(tags)
        clusters.update(_CLUSTER.findall("\n".join([lemma, *(form for _, form in forms)])))
        for (old_head, new_head), edits in edits_by_head.items():
            stem_end = len(lemma) - max(len(edit.old_tail) for _, edit in edits)
            tail = lemma[stem_end:]
            endings = tuple(
                (
                    tail + "".join(_list_symbols(tags)),
                    tail.removesuffix(edit.old_tail) + edit.new_tail,
                )
                for tags, edit in edits
            )
            pair = _format_pair(lemma[:stem_end], new_head + lemma[len(old_head) : stem_end])
            stems.append(f"{pair} C{lexicon_ids.setdefault(endings, len(lexicon_ids) + 1)} ;\n")
    symbols = {symbol for tags in tagsets for symbol in _list_symbols(tags)} | clusters
    file.writelines(f"! {line}\n" for line in notice)
    file.write("\nMultichar_Symbols\n")
    file.writelines(f"{_escape(symbol)}\n" for symbol in sorted(symbols))
    file.writelines(["\nLEXICON Root\n", *stems])
    for endings, lexicon_id in lexicon_ids.items():
        file.write(f"\nLEXICON C{lexicon_id}\n")
        file.writelines(f"{_format_pair(*pair)} # ;\n" for pair in endings)


def _find_edit(lemma: str, form: str) -> Edit:
    """Return an edit that separates no combining mark from its base."""
    edit = find_edit(lemma, form)
    following = (lemma[len(edit.old_head) :], edit.old_tail, edit.new_tail)
    return Edit("", "", lemma, form) if any(map(_COMBINING_MARK.match, following)) else edit


@lru_cache(maxsize=1 << 12)
def _list_symbols(tags: str) -> list[str]:
    return [f"+{tag}" for tag in tags.split(";") if tag]


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"%\g<0>", text) or "0"


def _format_pair(upper: str, lower: str) -> str:
    return _escape(upper) if upper == lower else f"{_escape(upper)}:{_escape(lower)}"
