"""A study of composability as JSON values, with nothing truncated or rounded."""

from typing import Any

from segmorph.composability import Study
from segmorph.composability.inventory import build_histogram
from segmorph.composability.morphynet import get_published_figures
from segmorph.composability.order import OrderResult
from segmorph.composability.template import Template
from segmorph.composability.withholding import WithholdingResult
from segmorph.core.segments import format_segments
from segmorph.core.tags import format_tags
from segmorph.method.order import STEM

Json = dict[str, Any]


def study_to_json(name: str, study: Study) -> Json:
    composability, gluing = study.composability, study.gluing
    published = get_published_figures(study.sources)
    return {
        "input": name,
        "sources": [source._asdict() for source in study.sources],
        "induced": study.data.induced,
        "forms": study.data.form_count,
        "unsegmented_rows": study.data.unsegmented_count,
        "published": published and published._asdict(),
        "composability": composability.percent,
        "form_composability": composability.form_percent,
        "counted_tagsets": len(composability.counted),
        "pruned": {
            format_tags(tags): format_tags(tagset) for tags, tagset in composability.pruned.items()
        },
        "not_composable": {
            format_tags(tags): [
                {
                    "segment": str(affix),
                    "tags": format_tags(tagset),
                    "forms": forms,
                    "example": word,
                }
                for affix, tagset, forms, *word in composability.unique_segments[tags]
            ]
            for tags in composability.non_composable
        },
        "order": _order_to_json(study.order),
        "templates": {
            pos: _template_to_json(template) for pos, template in study.templates.items()
        },
        "segments_per_tagset": {
            str(n): count for n, count in build_histogram(study.allomorphs).items()
        },
        "allomorphs": {
            format_tags(tags): [
                {"segments": segments, "forms": forms, "example": word}
                for segments, forms, *word in allomorphs
            ]
            for tags, allomorphs in study.allomorphs.items()
        },
        "collect_next": [
            {"tags": format_tags(tags), "lemmas": lemmas, "unlocks": [*map(format_tags, unlocks)]}
            for tags, lemmas, unlocks in study.suggestions
        ],
        "gluing": {
            "forms": gluing.forms,
            "concatenation": gluing.concatenation,
            "ceiling": gluing.ceiling,
            "changes": [change._asdict() for change in gluing.changes],
            "transducer": study.transducer
            and {
                "rows": study.transducer.rows.to_json(),
                "lemmas": study.transducer.lemmas.to_json(),
                "steps": study.transducer.steps,
            },
        },
        "withheld": study.withheld and _withheld_to_json(study.withheld),
    }


def _order_to_json(order: OrderResult) -> Json:
    return {
        "tagsets": [str(place) for place in order.places if place != STEM],
        "stem": order.places.index(STEM),
        "outliers": len(order.outliers),
        "outlier_rows": [
            {
                "line": row.line,
                "lemma": row.lemma,
                "form": row.form,
                "tags": format_tags(row.tags),
                "segments": format_segments(segments, row.lemma),
                "misordered": [str(early), str(late)],
            }
            for row, segments, early, late in order.outliers
        ],
        "iterative": order.iterative._asdict(),
    }


def _template_to_json(template: Template) -> list[Json]:
    return [
        {
            "slot": slot,
            "tags": format_tags(tags),
            "segments": [*map(str, affixes)],
            "forms": forms,
        }
        for slot, fillers in template.items()
        for tags, affixes, forms in fillers
    ]


def _withheld_to_json(withheld: WithholdingResult) -> Json:
    return {
        "composability": withheld.composability,
        "wholly_right": withheld.tagset_accuracy,
        "form_composability": withheld.form_composability,
        "forms": withheld.accuracy.to_json(),
        "composable_forms": withheld.composable_forms.to_json(),
        "other_forms": withheld.other_forms.to_json(),
        "budget": withheld.budget,
        "tagsets": [
            {
                "tags": format_tags(tagset.tags),
                "composable": tagset.composable,
                **tagset.accuracy.to_json(),
            }
            for tagset in withheld.tagsets
        ],
    }
