"""Expanding a Hunspell dictionary to the words that `hunspell` accepts, other than compounds."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from segmorph.core.errors import DataError, require_libraries

MAX_FORM_COUNT = 30_000_000
_SAMPLE_STEP = 500  # every such entry is expanded first, to refuse a huge dictionary quickly

_CONDITION_ITEM = re.compile(r"\[(\^?)([^\]]+)\]|\.|(.)")
_SURROGATE = re.compile("[\ud800-\udfff]")

_FIRST_LETTERS, _LAST_LETTERS = slice(2), slice(-2, None)  # rules are indexed by these

Flags = frozenset[str]


class _Rule:
    """An affix rule of spylls, with its condition and its strip compiled to one pattern."""

    def __init__(self, affix: Any, is_prefix: bool, full_strip: bool) -> None:
        self.flag: str = affix.flag
        self.cross_product: bool = affix.crossproduct
        self.continuation: Flags = frozenset(affix.flags)
        self._strip: str = affix.strip
        self._add: str = affix.add
        self._is_prefix = is_prefix
        items = [
            f"[{negation}{re.escape(letters)}]" if letters else re.escape(letter) if letter else "."
            for negation, letters, letter in _CONDITION_ITEM.findall(affix.condition)
        ]
        stripped = [*map(re.escape, affix.strip)]
        remainder = [] if full_strip else ["."]
        stripped = stripped + remainder if is_prefix else remainder + stripped
        template = "(?={})(?={})" if is_prefix else "(?<={})(?<={})"
        self._match = re.compile(template.format("".join(items), "".join(stripped))).match
        edge = _FIRST_LETTERS if is_prefix else _LAST_LETTERS
        edge_pattern = template.format("".join(items[edge]), "".join(stripped[edge]))
        self._match_edge = re.compile(edge_pattern).match

    def may_apply(self, edge: str) -> bool:
        """Check only the letters next to the affix."""
        return bool(self._match_edge(edge, 0 if self._is_prefix else len(edge)))

    def apply(self, word: str) -> str | None:
        if self._is_prefix:
            return self._match(word) and self._add + word.removeprefix(self._strip)
        return self._match(word, len(word)) and word.removesuffix(self._strip) + self._add


def expand_dictionary(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each stem of the ``.dic`` file at `path` with its forms.

    Raises:
        DataError: The files are malformed, or expand to more than `MAX_FORM_COUNT` forms.
    """
    affixes, entries = _read_dictionary(path)
    expander, convert_output = _Expander(affixes), _compile_output_conversion(affixes)

    def expand_entries(indices: Iterable[int], limit: int) -> Iterator[tuple[int, list[str]]]:
        for index in indices:
            forms = [*islice(expander.expand(entries[index].stem, entries[index].flags), limit + 1)]
            if (limit := limit - len(forms)) < 0:
                raise DataError(
                    f"{path} expands to more than {MAX_FORM_COUNT:,} forms; "
                    "give running text or a plain word list instead"
                )
            yield index, forms

    def get_priority(form: str, index: int) -> tuple[bool, int, int]:
        """Hunspell goes by the first entry it finds: the word itself, else the longest stem."""
        return form == entries[index].stem, len(entries[index].stem), -index

    sample = range(_SAMPLE_STEP // 2, len(entries), _SAMPLE_STEP)
    for _ in expand_entries(sample, 2 * MAX_FORM_COUNT // _SAMPLE_STEP):
        pass
    is_forbidden = [affixes.FORBIDDENWORD in entry.flags for entry in entries]
    forbidden: dict[str, tuple[bool, int, int]] = {}
    indices = range(len(entries))
    for index, forms in expand_entries((i for i in indices if is_forbidden[i]), MAX_FORM_COUNT):
        for form in (entries[index].stem, *forms):
            priority = get_priority(form, index)
            forbidden[form] = max(priority, forbidden.get(form, priority))
    for index, forms in expand_entries((i for i in indices if not is_forbidden[i]), MAX_FORM_COUNT):
        if not forbidden.keys().isdisjoint(forms):
            forms = [
                f for f in forms if f not in forbidden or get_priority(f, index) > forbidden[f]
            ]
        yield entries[index].stem, convert_output(forms)


def _read_dictionary(path: Path) -> tuple[Any, Sequence[Any]]:
    with require_libraries():
        from spylls.hunspell import readers

    affix_path = path.with_suffix(".aff")
    _check_affix_tables(affix_path)
    try:
        affixes, context = readers.read_aff(readers.FileReader(affix_path))
        source = readers.FileReader(path, context.encoding)
        entries = readers.read_dic(source, aff=affixes, context=context).words
    except (ValueError, LookupError, TypeError, AttributeError, re.error) as error:
        raise DataError(
            f"{path} or {affix_path.name} is incomplete or malformed ({error}); "
            "copy both files again"
        ) from None
    if any(_SURROGATE.search(entry.stem) for entry in entries):
        raise DataError(
            f"{path} is not {context.encoding} text; name its encoding in the SET line of "
            f"{affix_path.name}, as in SET ISO8859-2"
        )
    return affixes, entries


def _check_affix_tables(path: Path) -> None:
    """spylls accepts a table that has fewer rules than its header declares."""
    rows = filter(None, map(bytes.split, path.read_bytes().splitlines()))
    for header in rows:
        if header[0] in (b"PFX", b"SFX"):
            count = int(header[3][:9]) if header[3:] and header[3].isdigit() else -1
            rules = islice(rows, max(count, 0))
            if count != sum(len(rule) > 3 and rule[:2] == header[:2] for rule in rules):
                raise DataError(
                    f"{path} is truncated or malformed: the table "
                    f"{b' '.join(header[:4]).decode(errors='replace')!r} is incomplete; "
                    "copy the file again"
                )


def _compile_output_conversion(affixes: Any) -> Callable[[list[str]], list[str]]:
    """Return the function from internal spellings to those of text, such as Dutch ĳ to ij."""
    if table := affixes.OCONV:
        pairs = table.pairs
    else:  # text may have the spelling that ICONV replaces, or its replacement
        input_pairs = affixes.ICONV.pairs if affixes.ICONV else ()
        pairs = [(new, old) for old, new in input_pairs if not new.isascii()]
    if not pairs:
        return lambda forms: forms
    # An underscore anchors a pattern to the word's edge, and is a space in a replacement.
    pairs = sorted(pairs, key=lambda pair: (-len(pair[0].strip("_")), -len(pair[0])))
    patterns = (re.sub("_$", "$", re.sub("^_", "^", re.escape(old))) for old, _ in pairs)
    pattern = re.compile("|".join(f"({text})" for text in patterns))

    def convert_forms(forms: list[str]) -> list[str]:
        converted = [
            pattern.sub(lambda match: pairs[(match.lastindex or 1) - 1][1].replace("_", " "), form)
            for form in forms
        ]
        return converted if table else [*dict.fromkeys(forms + converted)]

    return convert_forms


class _Expander:
    """A word has up to two suffixes and a prefix. COMPLEXPREFIXES swaps those two roles."""

    def __init__(self, affixes: Any) -> None:
        self._suffixes, self._prefixes = (
            {
                flag: [_Rule(affix, tables is affixes.PFX, affixes.FULLSTRIP) for affix in table]
                for flag, table in tables.items()
            }
            for tables in (affixes.SFX, affixes.PFX)[:: -1 if affixes.COMPLEXPREFIXES else 1]
        )
        self._need_affix, self._circumfix = affixes.NEEDAFFIX, affixes.CIRCUMFIX
        self._only_in_compound = affixes.ONLYINCOMPOUND
        self._prefix_continuations = frozenset(
            flag for rule in chain(*self._prefixes.values()) for flag in rule.continuation
        )
        self._suffix_edge = _FIRST_LETTERS if affixes.COMPLEXPREFIXES else _LAST_LETTERS
        self._get_prefixes = cache(lambda *arguments: [*self._select_prefixes(*arguments)])
        self._get_steps = lru_cache(maxsize=1 << 16)(self._list_steps)

    def expand(self, stem: str, flags: Iterable[str]) -> Iterator[str]:
        if self._only_in_compound in (flags := frozenset(flags)):
            return
        if self._need_affix not in flags:
            yield stem
        for prefix in (rule for flag in flags for rule in self._prefixes.get(flag, ())):
            is_final = prefix.continuation.isdisjoint((self._need_affix, self._only_in_compound))
            if is_final and (form := prefix.apply(stem)):
                yield form
        yield from self._add_suffixes(stem, flags, None)

    def _add_suffixes(self, word: str, flags: Flags, inner: _Rule | None) -> Iterator[str]:
        edge = word[self._suffix_edge]
        for suffix, is_final, prefixes in self._get_steps(flags, inner, edge):
            if form := suffix.apply(word):
                if is_final:
                    yield form
                for prefix in prefixes:
                    if prefixed_form := prefix.apply(form):
                        yield prefixed_form
                if not inner and not self._suffixes.keys().isdisjoint(suffix.continuation):
                    yield from self._add_suffixes(form, flags, suffix)

    def _list_steps(
        self, flags: Flags, inner: _Rule | None, edge: str
    ) -> list[tuple[_Rule, bool, list[_Rule]]]:
        """Return each suffix that may follow, whether it needs no prefix, and its prefixes.

        Args:
            flags: The stem's flags.
            inner: The suffix that the stem already has, if any.
            edge: The letters to which the suffix attaches.
        """
        steps = []
        # A prefix may license a suffix that the stem does not.
        suffix_flags = inner.continuation if inner else flags | self._prefix_continuations
        for rule in (rule for flag in suffix_flags for rule in self._suffixes.get(flag, ())):
            suffix, outer = (inner, rule) if inner else (rule, None)
            if rule.may_apply(edge) and self._only_in_compound not in suffix.continuation:
                is_final = (
                    suffix.flag in flags
                    and self._circumfix not in suffix.continuation
                    and (bool(outer) or self._need_affix not in suffix.continuation)
                )
                steps.append((rule, is_final, self._get_prefixes(flags, suffix, outer)))
        return steps

    def _select_prefixes(self, flags: Flags, suffix: _Rule, outer: _Rule | None) -> Iterator[_Rule]:
        """Yield the prefixes that combine with a stem's `suffix`, and `outer` after it."""
        if not (outer or suffix).cross_product:
            return
        outer_flags = outer.continuation if outer else frozenset()
        prefix_flags = flags | suffix.continuation | outer_flags
        for prefix in (rule for flag in prefix_flags for rule in self._prefixes.get(flag, ())):
            # A prefix that the outer suffix licenses has no effect on the inner suffix.
            is_independent = prefix.flag in outer_flags
            continuation = frozenset() if is_independent else prefix.continuation
            if (
                prefix.cross_product
                and (is_independent or suffix.cross_product)
                and (suffix.flag in flags or suffix.flag in continuation)
                and (self._circumfix in continuation) == (self._circumfix in suffix.continuation)
                and (
                    outer
                    or (
                        self._only_in_compound not in continuation
                        and self._need_affix not in continuation & suffix.continuation
                    )
                )
            ):
                yield prefix
