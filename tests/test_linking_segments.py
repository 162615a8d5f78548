"""Induced linking vowels are reported as part of the suffix after them."""

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.segments import format_segments, merge_linking
from segmorph.core.system import Candidate, Query, Word
from segmorph.core.tags import parse_tags
from segmorph.inflector.explanations import explain_candidate
from segmorph.method.segment.linking import find_linking_segments


def parse_suffixes(text):
    pairs = (piece.split(":") for piece in text.split())
    return Segmentation((), tuple(Segment(suffix, parse_tags(tags)) for suffix, tags in pairs))


def test_linking_vowel_merges_and_bound_morpheme_stays():
    expected = {
        "o:PRS m:1": "*|om",
        "e:PRS m:1": "*|em",
        "e:PRS": "*|e",
        "tu:PST nk:PL": "*|tunk",
        "ta:PST m:1": "*|ta|m",
        "ta:PST": "*|ta",
        "ma:NEG s:FUT": "*|ma|s",
        "ma:NEG t:PST": "*|ma|t",
    }
    segmentations = [*map(parse_suffixes, expected)]
    linking = find_linking_segments(segmentations * 10, "aeou")
    merged = [format_segments(merge_linking(segments, linking)) for segments in segmentations]
    assert merged == [*expected.values()]


def test_explanation_shows_the_merged_segment():
    segments = parse_suffixes("o:PRS m:1")
    query = Query(Word("olvas"), parse_tags("V;PRS;1"))
    explanation = explain_candidate(query, Candidate("olvasom", 1, segments), segments.suffixes[:1])
    assert explanation.segments[1:] == (Segment("om", parse_tags("PRS;1")),)
    assert explanation.changes == ()
