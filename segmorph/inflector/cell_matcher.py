"""Matching a request's tags to one of a part of speech's cells.

Users omit tags (``V;PRS;1;SG``, or just ``VOC``), so `complete_cell` adds default values. UD
features follow another scheme, so `CellMatcher` also drops those that the cells do not express.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from segmorph.core.tags import DIMENSION_OF, NO_TAGS, Tagset, are_hints_conflicting
from segmorph.core.ud import expand_tag, find_fallback, get_feature_name

_ANIMACY = frozenset({"ANIM", "INAN"})
# Values that users omit: V;PRS;1;SG means the indicative.
_UNMARKED = _ANIMACY | {"MASC", "IND", "POS", "FIN", "ACT", "DECL"}
# Values for a dimension that every cell has and the request lacks.
_DEFAULTS = _UNMARKED | {"NOM", "SG", "PRS", "3"}
_AGREEMENT = ("gender", "animacy", "case", "person", "number")
_EXCLUSIVE_DIMENSIONS = ("gender", "animacy", "person", "number")
# With fewer cells than these, a tense may lack gender only because the data is sparse.
_MIN_TENSE_CELLS, _MIN_IMPERATIVE_CELLS = 6, 3

_UD_DEFAULTS = _DEFAULTS | {"V", "INDF", "INFM", "EVIDENT:FH", "INFFORM:1"}
# The cost of a tag that only the request or only the cell has.
_FEATURE_COSTS: dict[str | None, float] = {"VerbForm": 3, "Mood": 3, "Tense": 2}
_OTHER_COST, _CONFLICT_COST, _DISJUNCTION_COST = 1.0, 0.5, 0.05
_ADDED_DEFAULT_COST, _DROPPED_DEFAULT_COST = 0.1, 0.15
_PERFECTIVE_COST = 0.5  # below the imperfective's: Tense=Past is the preterite
_SUBPARADIGM_FEATURES = ("VerbForm", "Mood", "Tense")
# Tags that change the form in every language that has them: never dropped, and never added.
_ALWAYS_MARKED = re.compile(
    r"NEG|CMPR|SPRL|CAUS|SHORT|(DEGREE|CLITIC|CONNEGATIVE|EVIDENT|INFFORM|PARTFORM|.*\[OBJ\]):.*"
)
# The same holds for a noun's possessor. For a word such as "our", it is part of the lemma.
_POSSESSOR = re.compile(r"PSS\w+|.*\[PSOR\]:.*")
# Where only the third person is marked, as in English, these cells also serve other tagsets.
_SYNCRETIC_CELLS = {"NFIN": "PRS IND/IMP/SBJV", "PST": "PST IND/SBJV"}


def expand_tags(tags: Iterable[str]) -> Tagset:
    """Return every tag that one of `tags` matches: ``NOM/ACC`` also gives ``NOM`` and ``ACC``."""
    return NO_TAGS.union(*map(expand_tag, tags))


def find_contradiction(tags: Tagset, cells: Collection[Tagset]) -> Tagset:
    """Return N and V, or two cases, numbers or genders, if `tags` has both and no cell does."""
    if {"N", "V"} <= tags and not any({"N", "V"} <= cell for cell in cells):
        return frozenset({"N", "V"})
    for dimension in ("case", "number", "gender"):
        values = _select_dimensions(tags, [dimension])
        if len(values) > 1 and all(len(_select_dimensions(c, [dimension])) < 2 for c in cells):
            return values
    return NO_TAGS


def respell_tags(tags: Tagset, cells: Sequence[Tagset]) -> Tagset:
    """Return `tags` as the smallest cell that has them all spells them: ``NOM`` as ``NOM/ACC``.

    ``+`` joins alternatives only if they exclude each other, as ``MASC+FEM`` do, or if the data
    never has the tag alone. Otherwise it is a combination: Turkish ``HAB+PROG`` is not ``HAB``.
    """
    attested = tags & NO_TAGS.union(*cells)
    combinable = {tag for tag in attested if DIMENSION_OF.get(tag) not in _EXCLUSIVE_DIMENSIONS}
    supersets = (
        cell
        for cell in cells
        if tags <= expand_tags(cell)
        and combinable <= expand_tags(tag for tag in cell if "+" not in tag)
    )
    cell = min(supersets, key=lambda cell: (not tags <= cell, len(cell)), default=tags)
    return frozenset(tag for tag in cell if tags & expand_tag(tag))


def complete_cell(tags: Tagset, agreement: Tagset, cells: Sequence[Tagset]) -> Tagset:
    """Add the default values that a user's tags omit.

    Args:
        tags: The request's tags, without inherent ones.
        agreement: Hints that select a cell, as a person's gender does for an adjective.
        cells: The cells of the part of speech.

    Returns:
        One of `cells`, or `tags` if they make a new cell.
    """
    if cell := _add_unmarked(tags | agreement, cells) or _add_unmarked(tags, cells):
        return cell
    core = tags - _select_dimensions(tags, _AGREEMENT)
    subparadigm = [
        cell
        for cell in cells
        if core <= cell - _select_dimensions(cell, _AGREEMENT) <= core | _UNMARKED
    ]
    is_complete = len(subparadigm) >= (_MIN_IMPERATIVE_CELLS if "IMP" in tags else _MIN_TENSE_CELLS)
    if is_complete and not any(_select_dimensions(c, ["gender", "animacy"]) for c in subparadigm):
        # A template passes the speaker's gender in every tense, and the present has none.
        tags -= _select_dimensions(tags, ["gender", "animacy"])
    filled = (_add_defaults(option, cells) for option in (tags | agreement, tags, tags - _ANIMACY))
    return _add_unmarked(tags, cells) or next(filter(None, filled), tags)


def _add_unmarked(tags: Tagset, cells: Sequence[Tagset]) -> Tagset | None:
    """Return the cell that differs from `tags` only in unmarked values."""
    for subset in (tags, tags - _ANIMACY):
        supersets = [cell for cell in cells if subset <= cell <= subset | _UNMARKED]
        if supersets and not are_hints_conflicting(tags, supersets[0]):
            return min(supersets, key=len)
    return None


def _add_defaults(tags: Tagset, cells: Sequence[Tagset]) -> Tagset | None:
    """Return the smallest cell of `tags` and defaults, unless a cell has only their dimensions."""
    signature = _get_signature(tags)
    if None in signature or any(_get_signature(cell) == signature for cell in cells):
        return None
    supersets = [
        cell
        for cell in cells
        if tags < cell <= tags | _DEFAULTS | ({"2"} if "IMP" in cell else set())
    ]
    return min(supersets, key=len, default=None)


def _select_dimensions(tags: Tagset, dimensions: Sequence[str]) -> Tagset:
    return frozenset(tag for tag in tags if DIMENSION_OF.get(tag) in dimensions)


def _get_signature(cell: Tagset) -> set[str | None]:
    """Return the cell's dimensions and its mood, since each mood has its own dimensions."""
    return {DIMENSION_OF.get(tag) for tag in cell} | _select_dimensions(cell, ["mood"])


class _Candidate(NamedTuple):
    cell: Tagset
    tags: Tagset  # to match against; they differ from `cell` where it is syncretic
    values: Tagset  # `tags`, expanded
    features: frozenset[str | None]

    @classmethod
    def from_tags(cls, cell: Tagset, tags: Tagset) -> "_Candidate":
        return cls(cell, tags, expand_tags(tags), frozenset(map(get_feature_name, tags)))


class CellMatcher:
    """Finds the cell that UD features mean, among the cells of one part of speech.

    Args:
        pos: The part of speech.
        cells: The cells that may be chosen.
        tags: All tags of the part of speech, also those that only its marginal cells have.
        has_cases: Whether any of the model's parts of speech has cases.
    """

    def __init__(self, pos: str, cells: Sequence[Tagset], tags: Tagset, has_cases: bool) -> None:
        self._pos, self._tags = pos, tags
        self._candidates = [_Candidate.from_tags(cell, cell) for cell in cells]
        self._marked_features = {"Case"} if has_cases else set[str]()
        if pos == "V":
            self._marked_features.update(_SUBPARADIGM_FEATURES)
        finite_cells = [cell for cell in cells if not cell & {"V.PTCP", "V.CVB", "V.MSDR"}]
        self._has_gendered_past = any({"PST", "FEM"} <= cell for cell in finite_cells)
        if NO_TAGS.union(*cells) & {"1", "2", "3"} == {"3"}:
            self._candidates += [
                _Candidate.from_tags(cell, frozenset({pos, *served.split()}))
                for tag, served in _SYNCRETIC_CELLS.items()
                for cell in finite_cells
                if tag in cell and "3" not in cell
            ]
        self.features = frozenset[str | None]().union(*(c.features for c in self._candidates))

    def translate(self, tags: Tagset) -> Tagset:
        """Return UD's tags as this scheme names them: ``LOC`` may become ``ESS``."""
        if self._has_gendered_past and {"V.PTCP", "PST"} <= tags and "PASS" not in tags:
            # The Slavic l-participle, which has no case, is UniMorph's finite past.
            has_cell = any(tags <= candidate.values for candidate in self._candidates)
            if not has_cell and not _select_features(tags, ["Case"]):
                tags -= {"V.PTCP"}
        return NO_TAGS.union(*(find_fallback(tag, self._tags) for tag in tags))

    def match(self, tags: Tagset) -> tuple[Tagset, Tagset]:
        """Find the nearest cell, and correct it where it differs in a tag that changes the form.

        Args:
            tags: The result of `translate`, without inherent tags.

        Returns:
            The cell, which may be a new one, and the tags that change the form but are unknown.
        """
        if not self._candidates:
            return tags, NO_TAGS
        best = min(self._candidates, key=lambda candidate: _compute_cost(tags, candidate))
        missing = {
            tag
            for tag in tags
            if not expand_tag(tag) & best.values and self._is_needed(tag, tags, best)
        }
        unknown = frozenset(tag for tag in missing if not expand_tag(tag) & self._tags)
        added = {min(expand_tag(tag) & self._tags) for tag in missing - unknown}
        replaced = set(map(get_feature_name, added)) - {None}
        removed = {
            tag
            for tag in best.cell
            if not expand_tag(tag) & expand_tags(tags)
            and (get_feature_name(tag) in replaced or self._is_surplus(tag, best))
        }
        if not removed and added <= _UD_DEFAULTS - {"MASC"}:
            return best.cell, unknown
        return best.cell - removed | added, unknown

    def _is_needed(self, tag: str, tags: Tagset, best: _Candidate) -> bool:
        """Return whether `tag`, which is one of `tags` and which `best` lacks, changes the form."""
        feature, is_known = get_feature_name(tag), bool(expand_tag(tag) & self._tags)
        if tag in _UD_DEFAULTS:
            if not is_known:
                return False
        elif (
            _ALWAYS_MARKED.fullmatch(tag)
            or (self._pos == "N" and _POSSESSOR.fullmatch(tag))
            or (
                feature in self._marked_features
                and (feature in ("VerbForm", "Mood") or not is_known)
            )
        ):
            return True
        if feature is not None and feature in best.features:
            return True
        is_rare = is_known and not any(expand_tag(tag) & c.values for c in self._candidates)
        if is_rare and tag not in _UD_DEFAULTS and feature not in ("Person", "Number"):
            return True
        number = expand_tags(_select_features(tags, ["Number"]))
        return any(
            expand_tag(tag) & candidate.values
            and (not number or number & candidate.values or "Number" not in candidate.features)
            for candidate in self._list_subparadigm(best, ignored_feature=feature)
        )

    def _is_surplus(self, tag: str, best: _Candidate) -> bool:
        """Return whether `tag`, which `best` has though it was not requested, changes the form."""
        if tag == "PASS" or _ALWAYS_MARKED.fullmatch(tag) or _POSSESSOR.fullmatch(tag):
            return tag not in _UD_DEFAULTS
        # A tag with no UD feature, such as LGSPEC1, stays if the whole subparadigm has such tags.
        return bool(_select_unmapped([tag])) and not all(
            _select_unmapped(candidate.tags) for candidate in self._list_subparadigm(best)
        )

    def _list_subparadigm(
        self, best: _Candidate, ignored_feature: str | None = None
    ) -> list[_Candidate]:
        """Return the candidates that have the verb form, mood and tense of `best`."""
        features = [name for name in _SUBPARADIGM_FEATURES if name != ignored_feature]
        expected = _select_features(best.tags, features)
        return [c for c in self._candidates if _select_features(c.tags, features) == expected]


def _select_unmapped(tags: Iterable[str]) -> list[str]:
    """Return the tags that have neither a UD feature nor a UniMorph dimension."""
    return [
        t
        for t in tags
        if not get_feature_name(t) and t not in DIMENSION_OF and t not in _UD_DEFAULTS
    ]


def _select_features(tags: Tagset, names: Sequence[str]) -> Tagset:
    return frozenset(tag for tag in tags if get_feature_name(tag) in names)


def _compute_cost(tags: Tagset, candidate: _Candidate) -> tuple[float, int]:
    cost = 0.0
    for tag in tags:
        feature = get_feature_name(tag)
        if expand_tag(tag) & candidate.values:
            cost += 0 if tag in candidate.tags else _DISJUNCTION_COST / 2
        elif feature is not None and feature in candidate.features:
            cost += _FEATURE_COSTS.get(feature, _OTHER_COST) + _CONFLICT_COST
        elif tag in _UD_DEFAULTS:
            cost += _DROPPED_DEFAULT_COST
        else:
            cost += _FEATURE_COSTS.get(feature, _OTHER_COST)
    values, features = expand_tags(tags), set(map(get_feature_name, tags)) - {None}
    # A participle with no tense is the past participle.
    defaults = _UD_DEFAULTS ^ {"PRS", "PST"} if "V.PTCP" in tags else _UD_DEFAULTS
    for tag in candidate.tags:
        feature = get_feature_name(tag)
        if expand_tag(tag) & values or feature in features:
            continue
        if tag in defaults:
            cost += _ADDED_DEFAULT_COST
        elif tag == "PFV":
            cost += _PERFECTIVE_COST
        elif feature is not None and len(expand_tag(tag)) > 2:
            cost += _DISJUNCTION_COST
        else:
            cost += _FEATURE_COSTS.get(feature, _OTHER_COST)
    return round(cost, 3), len(candidate.tags)
