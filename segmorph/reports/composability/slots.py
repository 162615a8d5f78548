"""Templates of slots, drawn as SVG: a row of boxes on either side of the stem."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from segmorph.composability.template import Filler, Template
from segmorph.core.tags import format_tags
from segmorph.reports.composability.tables import format_list

MAX_FILLERS = 9

# In pixels. The browser sets the text, so a letter's width is an overestimate.
_WIDTH, _GAP, _PADDING, _HEADER_HEIGHT, _LINE_HEIGHT, _LETTER_WIDTH = 1000, 22, 11, 28, 20, 7.6
_STEM_WIDTH, _MIN_WIDTH, _MAX_TEXT_LENGTH = 84, 110, 26
_TEXT_COLOUR, _FAINT, _ACCENT, _HEADER_FILL, _BORDER = (
    "#1d2430",
    "#667080",
    "#2f5f94",
    "#e9f0f8",
    "#b9c8da",
)

Line = tuple[str, str]  # tags, and their segments


def draw_template(template: Template) -> str:
    """Return the template as SVG. A long one wraps into further rows."""
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-size": "13"})
    svg.set("font-family", "system-ui, sans-serif")
    left = top = bottom = 1.0
    for index, slot in enumerate(sorted([0, *template])):
        lines = _format_lines(template[slot]) if slot else []
        tags_width = (
            _LETTER_WIDTH * 1.12 * max((len(tags) for tags, _ in lines), default=0) + _PADDING
        )
        text_width = _LETTER_WIDTH * max((len(text) for _, text in lines), default=0)
        width = max(_MIN_WIDTH, tags_width + text_width + 2 * _PADDING) if slot else _STEM_WIDTH
        if left + _GAP + width > _WIDTH:
            left, top = 1, bottom + _GAP
        if index:
            _draw_text(svg, left + _GAP / 2, top + 19, "+", _FAINT, anchor="middle")
            left += _GAP
        box = SubElement(svg, "g", transform=f"translate({left:.0f} {top:.0f})")
        height = _draw_slot(box, slot, lines, width, tags_width) if slot else _draw_stem(box)
        left, bottom = left + width, max(bottom, top + height)
    svg.set("viewBox", f"0 0 {_WIDTH} {bottom + 1:.0f}")
    return tostring(svg, encoding="unicode")


def _format_lines(fillers: Sequence[Filler]) -> list[Line]:
    commonest = sorted(fillers, key=lambda filler: -filler.forms)[:MAX_FILLERS]
    lines = [
        (_truncate_text(format_tags(filler.tags)), _truncate_text(_format_affixes(filler)))
        for filler in fillers
        if filler in commonest
    ]
    return lines + [("", f"and {len(fillers) - len(lines):,} more")] * (len(fillers) > len(lines))


def _format_affixes(filler: Filler) -> str:
    """As many segments as fit on a line."""
    choices = [format_list(filler.affixes, limit) for limit in (4, 3, 2, 1)]
    return next((text for text in choices if len(text) <= _MAX_TEXT_LENGTH), choices[-1])


def _truncate_text(text: str) -> str:
    """Truncate `text`, and replace the control characters that XML cannot hold."""
    text = "".join(
        "\ufffd" if letter < " " or letter in "\ufffe\uffff" else letter for letter in text
    )
    return text if len(text) <= _MAX_TEXT_LENGTH else text[: _MAX_TEXT_LENGTH - 1] + "…"


def _draw_stem(box: Element) -> float:
    _draw_rectangle(box, _STEM_WIDTH, _HEADER_HEIGHT, _ACCENT, _ACCENT)
    _draw_text(box, _STEM_WIDTH / 2, 19, "stem", "#fff", anchor="middle").set("font-weight", "600")
    return _HEADER_HEIGHT


def _draw_slot(
    box: Element, slot: int, lines: Sequence[Line], width: float, tags_width: float
) -> float:
    height = _HEADER_HEIGHT + _LINE_HEIGHT * len(lines) + _PADDING
    _draw_rectangle(box, width, height, "#fff", _BORDER)
    _draw_rectangle(box, width, _HEADER_HEIGHT, _HEADER_FILL, _BORDER)
    title = f"{'prefix' if slot < 0 else 'suffix'} {abs(slot)}"
    _draw_text(box, _PADDING, 19, title, _ACCENT).set("font-weight", "600")
    for index, (tags, segments) in enumerate(lines, start=1):
        baseline = _HEADER_HEIGHT + _LINE_HEIGHT * index
        _draw_text(box, _PADDING, baseline, tags, _TEXT_COLOUR)
        _draw_text(box, _PADDING + tags_width * bool(tags), baseline, segments, _FAINT)
    return height


def _draw_rectangle(box: Element, width: float, height: float, fill: str, stroke: str) -> None:
    SubElement(box, "rect", width=f"{width:.0f}", height=f"{height:.0f}", fill=fill, stroke=stroke)


def _draw_text(
    box: Element, x: float, y: float, text: str, fill: str, anchor: str = "start"
) -> Element:
    element = SubElement(
        box, "text", {"text-anchor": anchor}, x=f"{x:.0f}", y=f"{y:.0f}", fill=fill
    )
    element.text = text
    return element
