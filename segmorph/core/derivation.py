"""A derivation rule as data: how to build one form on another."""

from typing import Literal, NamedTuple

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.rewriting import Rewrites, apply_rewrites
from segmorph.core.system import Candidate, Query

DERIVED = " + derived"  # ends the stage of a derived form


class Derivation(NamedTuple):
    """Generate `base` and rewrite it: *nej*lepší is built on the comparative.

    With a `target`, the rewritten form is the lemma of that second query: the dative *Petrovi*
    gives the possessive *Petrův*, which then declines. If no rewrite matches, the target keeps
    its own lemma.
    """

    base: Query
    rewrites: Rewrites = ()
    prefix: Segment | None = None
    suffix: Segment | None = None  # its text may refer to the groups of the matching pattern
    replaces_suffix: bool = False  # whether `suffix` replaces the base's last suffix segment
    probability: float = 1.0  # that the rule applies
    stage: str = ""  # by default the base's stage, followed by DERIVED
    letter_case: Literal["", "lower", "upper"] = ""  # if set, the only change to the base form
    target: Query | None = None


def derive_candidate(derivation: Derivation, base: Candidate) -> Candidate:
    """Return `base` with the derivation's rewrite and segments, in the same letter case."""
    if not base.form:
        return base
    if derivation.letter_case:
        form = base.form.upper() if derivation.letter_case == "upper" else base.form.lower()
        return base._replace(form=form, stage=base.stage.removesuffix(DERIVED) + DERIVED)
    is_upper = base.form.isupper()
    lowercase_form = base.form.lower() if is_upper else base.form[0].lower() + base.form[1:]
    form, match = apply_rewrites(lowercase_form, derivation.rewrites)
    if match is None:
        return base
    if base.form[0].isupper():
        form = form.upper() if is_upper else form[0].upper() + form[1:]
    prefixes, suffixes = base.segments or Segmentation()
    if derivation.prefix:
        prefixes = (derivation.prefix, *prefixes)
    if suffix := derivation.suffix:
        retained = suffixes[:-1] if derivation.replaces_suffix else suffixes
        suffixes = (*retained, suffix._replace(text=match.expand(suffix.text)))
    return Candidate(
        form,
        derivation.probability * base.probability,
        Segmentation(prefixes, suffixes),
        derivation.stage or base.stage.removesuffix(DERIVED) + DERIVED,
    )


def build_target_query(derivation: Derivation, target: Query, base: Candidate) -> Query:
    """Return `target`, with the rewritten form of `base` as its lemma if a rewrite matches."""
    lemma, match = apply_rewrites(base.form or "", derivation.rewrites)
    return Query(target.word._replace(lemma=lemma), target.cell) if match and lemma else target
