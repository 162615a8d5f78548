"""The tag resolver: the tags and cells that a model knows, and how a request maps onto them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from heapq import nlargest
from typing import Any, NamedTuple, Self

from segmorph.core.errors import TagError
from segmorph.core.glosses import read_positional_tags, read_tags
from segmorph.core.language import Language
from segmorph.core.tags import (
    DIMENSION_OF,
    NO_TAGS,
    Tagset,
    are_hints_conflicting,
    format_tags,
    get_part_of_speech,
    get_tag_rank,
    parse_tags,
    sort_cells,
)
from segmorph.core.ud import expand_tag, find_fallback, get_feature_name, is_ud
from segmorph.inflector.cell_matcher import (
    CellMatcher,
    complete_cell,
    expand_tags,
    find_contradiction,
    respell_tags,
)

MARGINAL_ONE_IN = 1000
_MAX_TAGS_LISTED = 40
_MAX_CACHE_ENTRIES = 1 << 14
# Tags that users write for each other. UD's features have more fallbacks.
_INTERCHANGEABLE = ("LOC", "ESS", "ABL", "ALL", "PRO")
_POS_FEATURES = frozenset({"Case", "Person", "VerbForm", "Mood", "Tense"})
_ASPECTS = frozenset({"IPFV", "PFV", "PRF"})


class Reading(NamedTuple):
    """A request's tags, resolved for one part of speech."""

    pos: str
    cell: Tagset
    hints: Tagset
    asked: Tagset = NO_TAGS  # the requested tags, before any were added or dropped
    irregular_cell: Tagset | None = None  # replaces `cell` for a word that has a form stored in it


def marginal_cells(sizes: Mapping[Tagset, int], closed: Tagset = NO_TAGS) -> list[Tagset]:
    """Return the cells that almost no lemma has, such as a relic dual or an error in the data.

    Args:
        sizes: The number of rows of each cell.
        closed: The parts of speech whose cells are all marginal.
    """
    max_sizes = Counter[str]()
    for cell, size in sizes.items():
        max_sizes[get_part_of_speech(cell)] = max(max_sizes[get_part_of_speech(cell)], size)
    return [
        cell
        for cell, size in sizes.items()
        if size * MARGINAL_ONE_IN < max_sizes[get_part_of_speech(cell)] or cell & closed
    ]


class Schema:
    """Resolves tags, glosses and UD features to a model's cells.

    Args:
        cells: The cells of the training data.
        inherent: For each part of speech, the tags that belong to the lemma and make no cell.
        marginal: The cells that almost no lemma has. UD features do not select them.
        language: The language's cell codes, and the tags that its grammar handles.
        ud_cells: Cells learnt from a treebank, which take precedence over matching by rule. A key
            is the result of `from_ud` without the inherent tags. The commonest keys come first.
        has_positional_glosses: The cells were parsed by `read_positional_tags`.
    """

    def __init__(
        self,
        cells: Iterable[Tagset],
        inherent: Mapping[str, Tagset],
        marginal: Iterable[Tagset],
        language: Language,
        ud_cells: Mapping[Tagset, Tagset] | None = None,
        has_positional_glosses: bool = False,
    ) -> None:
        self._language = language
        self._has_positional_glosses = has_positional_glosses
        self.marginal = frozenset(marginal)
        self.ud_cells = dict(ud_cells or {})
        self.cells: dict[str, list[Tagset]] = defaultdict(list)
        for cell in sort_cells(cells):
            self.cells[get_part_of_speech(cell)].append(cell)
        self.cells = dict(self.cells)
        self.inherent = {pos: inherent.get(pos, NO_TAGS) for pos in self.cells}
        self._all_cells = {cell for cells in self.cells.values() for cell in cells}
        self._tags_by_pos = {
            pos: self._get_hint_tags(pos).union(
                expand_tags(NO_TAGS.union(*cells)), language.derived_tags.get(pos, ())
            )
            for pos, cells in self.cells.items()
        }
        self._tags = NO_TAGS.union(*self._tags_by_pos.values(), filter(None, self.cells))
        self._matchers: dict[str, CellMatcher] = {}
        self._readings: dict[tuple[str, Tagset, bool, bool], tuple[Reading, ...]] = {}
        self._paradigms: dict[tuple[str, Tagset], tuple[Tagset, ...]] = {}

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {
            "cells": [format_tags(cell) for cells in self.cells.values() for cell in cells],
            "inherent": {pos: format_tags(tags) for pos, tags in self.inherent.items()},
            "marginal": sorted(map(format_tags, self.marginal)),
        }
        if self._has_positional_glosses:
            stored["positional_glosses"] = True
        if self.ud_cells:
            pairs = ((format_tags(tags), format_tags(cell)) for tags, cell in self.ud_cells.items())
            stored["ud_cells"] = dict(pairs)
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], language: Language) -> Self:
        ud_cells = stored.get("ud_cells", {})
        return cls(
            map(parse_tags, stored["cells"]),
            {pos: parse_tags(tags) for pos, tags in stored["inherent"].items()},
            map(parse_tags, stored["marginal"]),
            language,
            {parse_tags(tags): parse_tags(cell) for tags, cell in ud_cells.items()},
            stored.get("positional_glosses", False),
        )

    def readings(
        self, text: str, hints: Tagset, lenient: bool, whole: bool = False
    ) -> tuple[Reading, ...]:
        """Resolve a request's tags.

        Args:
            text: Tags, glosses or UD features.
            hints: Inherent tags that were given separately.
            lenient: Whether to accept unknown and contradictory tags.
            whole: Whether the tags select part of a paradigm, and need not make a cell.

        Returns:
            One reading, or one for each possible part of speech if `text` names none.

        Raises:
            TagError: A tag is malformed, or is unknown or contradictory and `lenient` is false.
        """
        key = (text, hints, lenient, whole)
        if (readings := self._readings.get(key)) is None:
            if len(self._readings) >= _MAX_CACHE_ENTRIES:
                self._readings.clear()
            readings = self._readings[key] = self._resolve(*key)
        return readings

    def paradigm(self, reading: Reading) -> tuple[Tagset, ...]:
        """Return the cells compatible with `reading`. Two tags conflict if no cell has both."""
        key = (reading.pos, reading.cell)
        if (paradigm := self._paradigms.get(key)) is None:
            tags = self._remove_derived(*key)
            cells = listed_cells = self._list_cells(reading.pos, tags)
            for tag in tags - {reading.pos}:
                if compatible := NO_TAGS.union(*(cell for cell in listed_cells if tag in cell)):
                    cells = [cell for cell in cells if cell <= compatible]
            if len(self._paradigms) >= _MAX_CACHE_ENTRIES:
                self._paradigms.clear()
            paradigm = self._paradigms[key] = tuple(cell | (reading.cell - tags) for cell in cells)
        return paradigm

    def commonest(self, pos: str, share: Callable[[Tagset], float], count: int) -> list[Tagset]:
        """Return the `count` cells of `pos` that have the largest `share`."""
        cells = self.paradigm(Reading(pos, frozenset({pos}), NO_TAGS))
        return nlargest(count, cells, key=share)

    def normalize_for_ud(self, tags: Tagset) -> Tagset:
        """Replace the tags whose UD value depends on the scheme, so that `to_ud` converts them."""
        pos = get_part_of_speech(tags)
        cells = self.cells.get(pos, [])
        if "ESS" in tags and self._tags.isdisjoint(("LOC", "IN+ESS")):
            tags = tags - {"ESS"} | {"LOC"}
        if pos == "ADJ" and "POS" in tags and "NEG" not in self._tags:
            tags = tags - {"POS"} | {"DEGREE:POS"}
        if "V.CVB" in tags and any(
            "VERBFORM:SUP" in key and "V.CVB" in cell for key, cell in self.ud_cells.items()
        ):
            tags = tags - {"V.CVB"} | {"VERBFORM:SUP"}
        # Where only the past has aspects, as in Romance, UD treats them as tenses.
        aspectual_cells = [cell for cell in cells if cell & _ASPECTS]
        if "PST" in tags and aspectual_cells and all("PST" in cell for cell in aspectual_cells):
            tense = "TENSE:IMP" if "IPFV" in tags else "TENSE:PQP" if "PRF" in tags else "PST"
            tags = tags - _ASPECTS - {"PST"} | {tense}
        return tags

    def _resolve(self, text: str, hints: Tagset, lenient: bool, whole: bool) -> tuple[Reading, ...]:
        tags, has_features = self._parse(text)
        if not has_features:
            tags = self._check_tags(tags, lenient)
        hints = self._check_hints(hints, lenient)
        if not lenient and (values := find_contradiction(tags, self._all_cells)):
            raise TagError(
                f"a form cannot be {' and '.join(sorted(values, key=get_tag_rank))} at once"
            )
        if not tags and not whole and NO_TAGS not in self._all_cells:
            raise TagError("no tags were given for this word")
        if has_features:
            readings = self._resolve_features(tags, hints, lenient, whole)
        else:
            known = tags & self._tags
            candidates = [pos for pos in self.cells if known <= self._tags_by_pos[pos]]
            if pos := get_part_of_speech(tags):
                candidates = [pos]
            readings = [self._resolve_tags(p, tags, hints, whole) for p in candidates or self.cells]
        existing = [
            reading
            for reading in readings
            if self._remove_derived(reading.pos, reading.cell) in self._all_cells
        ]
        if whole:
            return tuple(readings)
        return tuple(map(self._add_irregular_cell, existing or readings))

    def _add_irregular_cell(self, reading: Reading) -> Reading:
        """Handle the cells into which a treebank splits one cell of a few words: *am*, *are*."""
        cell = reading.cell
        if cell in self.marginal:
            cell = self.ud_cells.get(cell, cell)
        # The commonest features come first, and so win a tie.
        features = [features for features, target in self.ud_cells.items() if target == cell]
        nearest = min(features, key=lambda tags: len(tags ^ reading.asked), default=cell)
        is_irregular = nearest != cell and nearest in self.marginal
        return reading._replace(cell=cell, irregular_cell=nearest if is_irregular else None)

    def _parse(self, text: str) -> tuple[Tagset, bool]:
        """Return the tags, and whether they are UD's. The training data's spelling always works."""
        literal, tags = (
            self._language.expand_cell_codes(read(text)) for read in (parse_tags, read_tags)
        )
        if (
            self._has_positional_glosses
            and (positional := read_positional_tags(text)) <= self._tags
        ):
            tags = positional
        if literal <= self._tags and not (tags <= self._tags and tags - literal):
            return literal, False
        return tags, is_ud(text)

    def _resolve_tags(self, pos: str, tags: Tagset, hints: Tagset, whole: bool) -> Reading:
        reading = self._split_tags(pos, tags, hints)
        cell = self._remove_derived(pos, reading.cell)
        derived = reading.cell - cell
        if cell not in self._all_cells:
            cell = respell_tags(cell, self.cells.get(pos, []))
            if not whole:
                # An adjective has no inherent gender, so a gender hint selects its cell.
                agreement = (
                    NO_TAGS
                    if are_hints_conflicting(cell, hints)
                    else hints - self._get_hint_tags(pos)
                )
                cell = complete_cell(cell, agreement, self._list_cells(pos, cell))
        return reading._replace(cell=cell | derived)

    def _resolve_features(
        self, tags: Tagset, hints: Tagset, lenient: bool, whole: bool
    ) -> list[Reading]:
        if pos := get_part_of_speech(tags):
            tags = tags - {pos} | self._check_tags(frozenset({pos}), lenient or not any(self.cells))
        if pos := get_part_of_speech(tags):
            candidates = [pos]
        else:
            features = _POS_FEATURES.intersection(map(get_feature_name, tags))
            counts = {pos: len(features & self._get_matcher(pos).features) for pos in self.cells}
            candidates = [pos for pos in counts if counts[pos] == max(counts.values())]
        readings, unknown = [], NO_TAGS
        for pos in candidates:
            reading, matcher = self._split_tags(pos, tags, hints), self._get_matcher(pos)
            derived = reading.cell & self._language.derived_tags.get(pos, NO_TAGS)
            requested = matcher.translate(reading.cell - derived)
            cell, unknown = matcher.match(requested)
            if whole:
                cell = frozenset(tag for tag in cell if expand_tag(tag) & expand_tags(requested))
            elif reading.cell in self.ud_cells:
                cell, unknown = self.ud_cells[reading.cell], NO_TAGS
            if lenient or not unknown:
                readings.append(reading._replace(cell=cell | derived))
        if not readings:
            raise TagError("; ".join(self._describe_unknown(tag, pos) for tag in sorted(unknown)))
        return readings

    def _split_tags(self, pos: str, tags: Tagset, hints: Tagset) -> Reading:
        """Separate the inherent tags from the cell's. They override the `hints` that conflict."""
        hint_tags = self._get_hint_tags(pos)
        if pos and not get_part_of_speech(tags):
            tags |= {pos}
        inherent = tags & hint_tags
        compatible = {
            t for t in hints & hint_tags if not are_hints_conflicting(inherent, frozenset({t}))
        }
        return Reading(pos, tags - hint_tags, inherent | compatible, tags)

    def _get_matcher(self, pos: str) -> CellMatcher:
        if pos not in self._matchers:
            # Data with no parts of speech has all of its cells under "".
            key = pos if pos in self.cells or any(self.cells) else ""
            cells = self.cells.get(key, [])
            self._matchers[pos] = CellMatcher(
                pos,
                [cell for cell in cells if cell not in self.marginal] or cells,
                self._tags_by_pos.get(key, NO_TAGS),
                has_cases="Case" in map(get_feature_name, self._tags),
            )
        return self._matchers[pos]

    def _get_hint_tags(self, pos: str) -> Tagset:
        return self.inherent.get(pos, NO_TAGS) | self._language.entity_types

    def _remove_derived(self, pos: str, cell: Tagset) -> Tagset:
        return cell - self._language.derived_tags.get(pos, NO_TAGS)

    def _list_cells(self, pos: str, tags: Tagset) -> list[Tagset]:
        """Return the cells of `pos`. Those listed only on request must be named by `tags`."""
        optional = (
            NO_TAGS
            if pos in self._language.closed_classes
            else self._language.optional_tags - {pos}
        )
        return [
            cell
            for cell in self.cells.get(pos, [])
            if cell == self._remove_derived(pos, cell) and cell & optional == tags & optional
        ]

    def _check_tags(self, tags: Tagset, lenient: bool) -> Tagset:
        for tag in tags.intersection(_INTERCHANGEABLE) - self._tags:
            is_locative = tag == "ESS" and "LOC" in self._tags
            tags = tags - {tag} | ({"LOC"} if is_locative else find_fallback(tag, self._tags))
        unknown = sorted(
            (tag for tag in tags if self._tags.isdisjoint([tag, *tag.split("/")])), key=get_tag_rank
        )
        if unknown and not lenient:
            raise TagError("; ".join(map(self._describe_unknown, unknown)))
        return tags - {tag for tag in unknown if DIMENSION_OF.get(tag) in ("gender", "animacy")}

    def _check_hints(self, hints: Tagset, lenient: bool) -> Tagset:
        """Reject hints that apply to no lemma, such as a sex coded as 1 or 2."""
        hint_tags = NO_TAGS.union(*map(self._get_hint_tags, self.cells))
        dimensions = {DIMENSION_OF.get(tag) for tag in hints}
        is_useful = hints & hint_tags or dimensions & {"gender", "animacy", "part of speech"}
        if hints and not is_useful and not lenient:
            accepted = ", ".join(sorted(hint_tags, key=get_tag_rank)) or "none"
            raise TagError(
                f"{format_tags(hints)} is no hint that the model takes; it has {accepted}"
            )
        return self._check_tags(hints, lenient)

    def _describe_unknown(self, tag: str, pos: str = "") -> str:
        from difflib import get_close_matches

        problem = f"the model never saw the tag {tag}"
        if tag in self._tags:
            return f"{problem} with {pos}"
        known = sorted(self._tags, key=get_tag_rank)
        if not pos and (similar := get_close_matches(tag, known, n=3, cutoff=0.6)):
            return f"{problem} (did you mean {' or '.join(similar)}?)"
        feature = get_feature_name(tag)
        listed = [other for other in known if feature and get_feature_name(other) == feature]
        if pos and not listed:
            return f"{problem}, which changes the form"
        listed = listed or known
        more = ", …" if len(listed) > _MAX_TAGS_LISTED else ""
        return f"{problem} (it knows {', '.join(listed[:_MAX_TAGS_LISTED])}{more})"
