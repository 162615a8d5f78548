"""Writing a Hunspell dictionary whose stems are the lemmas, so that it also serves as a stemmer.

Each form is its lemma with at most one suffix rule and one prefix rule. A suffix rule names the
prefixes that it takes as continuation flags, so the rules generate exactly the exported forms.
Rules that the same lemmas use share a flag, so each rule is written once.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TextIO

from segmorph.core.alignment import find_edit
from segmorph.export.lexemes import Lexeme

MAX_FLAG = 65_000  # Hunspell's limit; forms that would need more flags are listed whole
_NEED_AFFIX_FLAG = 1
_UNSAFE_IN_RULE = re.compile(r"^0$|^#|[/\s]")
_WHITESPACE = re.compile(r"\s")


class _Change(NamedTuple):
    strip: str
    add: str


_NO_CHANGE = _Change("", "")


class _Rule(NamedTuple):
    kind: str  # SFX or PFX
    change: _Change
    prefixes: tuple[_Change, ...] = ()  # that a suffix takes; _NO_CHANGE if it also occurs alone


def write_hunspell(
    lexemes: Iterable[Lexeme], dictionary: TextIO, affixes: TextIO, notice: Sequence[str]
) -> None:
    """Write the ``.dic`` and ``.aff`` files. Forms that contain a space are left out."""
    lemmas_by_rule: dict[_Rule, list[str]] = defaultdict(list)
    flags_by_lemma: dict[str, list[int]] = {}
    whole_forms: dict[str, str] = {}  # form -> lemma
    letter_counts = Counter[str]()
    for lemma, tagged_forms in lexemes:
        forms = dict.fromkeys(form for _, form in tagged_forms if not _WHITESPACE.search(form))
        letter_counts.update("".join(forms))
        rules, other_forms = _find_rules(lemma, forms)
        whole_forms |= dict.fromkeys(other_forms, lemma)
        for rule in rules:
            lemmas_by_rule[rule].append(lemma)
        if forms and not _WHITESPACE.search(lemma):
            is_bound = lemma not in forms and lemma != lemma.strip("-")
            flags_by_lemma[lemma] = [_NEED_AFFIX_FLAG] * is_bound

    groups: dict[tuple[str, tuple[str, ...]], list[_Rule]] = defaultdict(list)
    for rule, lemmas in lemmas_by_rule.items():
        groups[rule.kind, tuple(lemmas)].append(rule)
    tables, prefix_flags = list[str](), dict[_Change, int]()

    def add_table(rules: Sequence[_Rule], cross_product: bool) -> int:
        flag = _NEED_AFFIX_FLAG + 1 + len(tables)
        tables.append(_format_table(flag, rules, cross_product, prefix_flags))
        return flag

    for (_, group_lemmas), rules in sorted(groups.items(), key=lambda group: -len(group[0][1])):
        prefixes = {prefix for rule in rules for prefix in rule.prefixes} - {_NO_CHANGE}
        new_prefixes = sorted(prefix for prefix in prefixes if prefix not in prefix_flags)
        if _NEED_AFFIX_FLAG + len(tables) + len(new_prefixes) >= MAX_FLAG:
            for lemma in group_lemmas:
                whole_forms |= {form: lemma for rule in rules for form in _apply_rule(rule, lemma)}
            continue
        for prefix in new_prefixes:
            prefix_flags[prefix] = add_table([_Rule("PFX", prefix)], cross_product=True)
        flag = add_table(rules, cross_product=bool(prefixes))
        for lemma in group_lemmas:
            flags_by_lemma[lemma].append(flag)

    affixes.writelines(f"# {line}\n" for line in notice)
    affixes.writelines([_format_options(letter_counts), *tables])
    dictionary.write(f"{len(flags_by_lemma) + len(whole_forms)}\n")
    for lemma, flags in flags_by_lemma.items():
        dictionary.write(f"{_escape(lemma)}{_format_flags(flags)}\n")
    for form, lemma in whole_forms.items():
        dictionary.write(f"{_escape(form)}\tst:{_WHITESPACE.sub('_', lemma)}\n")


def _find_rules(lemma: str, forms: Iterable[str]) -> tuple[list[_Rule], list[str]]:
    """Return the rules that make `forms` from `lemma`, and the forms that no rule can express."""
    prefixes_by_suffix, other_forms = defaultdict(list), []
    for form in forms:
        edit = find_edit(lemma, form)
        if _WHITESPACE.search(lemma) or any(map(_UNSAFE_IN_RULE.search, edit)):
            other_forms.append(form)
        else:
            suffix = _Change(edit.old_tail, edit.new_tail)
            prefixes_by_suffix[suffix].append(_Change(edit.old_head, edit.new_head))
    prefixes = prefixes_by_suffix.pop(_NO_CHANGE, [])
    rules = [_Rule("PFX", prefix) for prefix in prefixes if prefix != _NO_CHANGE]
    rules += [_Rule("SFX", key, tuple(sorted(value))) for key, value in prefixes_by_suffix.items()]
    return rules, other_forms


def _apply_rule(rule: _Rule, lemma: str) -> list[str]:
    if rule.kind == "PFX":
        return [rule.change.add + lemma.removeprefix(rule.change.strip)]
    suffixed = lemma.removesuffix(rule.change.strip) + rule.change.add
    return [add + suffixed.removeprefix(strip) for strip, add in rule.prefixes]


def _format_options(letter_counts: Counter[str]) -> str:
    characters = [character for character, _ in letter_counts.most_common()]
    # Hunspell's tokenizer splits words at any other character than a cased letter.
    word_characters = [c for c in characters if unicodedata.category(c) not in ("Ll", "Lu")]
    lines = [
        "SET UTF-8",
        "FLAG num",
        f"NEEDAFFIX {_NEED_AFFIX_FLAG}",
        "FULLSTRIP",
        *(["LANG tr"] if "ı" in letter_counts else []),  # the capital of i is İ
        *([f"TRY {''.join(characters)}"] if characters else []),
        *([f"WORDCHARS {''.join(word_characters)}"] if word_characters else []),
        "BREAK 1",  # by default, a hyphen at either end of a word is ignored too
        "BREAK -",
    ]
    return "\n".join(["", *lines, ""])


def _format_table(
    flag: int, rules: Sequence[_Rule], cross_product: bool, prefix_flags: Mapping[_Change, int]
) -> str:
    lines = ["", f"{rules[0].kind} {flag} {'Y' if cross_product else 'N'} {len(rules)}"]
    for kind, (strip, add), prefixes in rules:
        flags = [prefix_flags[prefix] for prefix in prefixes if prefix != _NO_CHANGE]
        flags += [_NEED_AFFIX_FLAG] * (bool(prefixes) and _NO_CHANGE not in prefixes)
        lines.append(f"{kind} {flag} {strip or 0} {add or 0}{_format_flags(flags)} .")
    return "\n".join([*lines, ""])


def _format_flags(flags: Sequence[int]) -> str:
    return "/" + ",".join(map(str, flags)) if flags else ""


def _escape(word: str) -> str:
    return word.replace("/", r"\/")
