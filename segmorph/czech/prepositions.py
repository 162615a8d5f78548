"""Vocalization of prepositions: *ke* knize, *ve* dvou, *se* 7 lidmi."""

import re

from segmorph.czech.word_classes import list_words

_FINAL_PREPOSITION = re.compile(
    r"(?<![\w'’.-])(?i:[ksvz]|od|nad|pod|před|bez|přes)(?=\s+[„\"'(]?$)"
)
_SIMILAR_CONSONANTS = {"k": "kg", "s": "szšž", "z": "szšž", "v": "vfw"}
_ONSET = re.compile("(?:ch|[bcčdďfghjklmnňpqrřsštťvwxzž])*")
# Two consonants that require the vowel after every preposition, and after each one.
_CLUSTERS = {
    "": "[szšž].|mn|mz|čt|ct|tř|dř|dv|v[šzsč]|l[vžnsh]|r[tžzv]",
    "k": ".[kg]|ps|dn[iuůoe]\\b|dnům",
    "s": ".[szšž]|čl|jm|vc|dn[yeěů]m?\\b",
    "z": ".[szšž]|jm|dn[aeůí]\\b|hř|tm",
    "v": ".v|jm|měst|dn[eě]\\b|dnech|hř|hm|tm|čl|vl",
}
_LETTER_NAMES = {
    "f": "e",
    "l": "e",
    "m": "e",
    "n": "e",
    "r": "e",
    "s": "e",
    "š": "e",
    "x": "i",
    "w": "dv",
    "q": "kv",
}


def vocalize_preposition(text: str, following: str) -> str:
    """Add a vowel to a preposition at the end of `text`, if `following` requires one.

    >>> [vocalize_preposition("Jdu k ", word) for word in ("knize", "Praze", "stolu", "3", "5")]
    ['Jdu ke ', 'Jdu k ', 'Jdu ke ', 'Jdu ke ', 'Jdu k ']
    """
    match = _FINAL_PREPOSITION.search(text)
    if not match or not _requires_vowel(match[0].lower(), _get_pronunciation(following)):
        return text
    vowel = "E" if match[0].isupper() and text.strip() != match[0] and text.isupper() else "e"
    return text[: match.end()] + vowel + text[match.end() :]


def _get_pronunciation(text: str) -> str:
    word = re.sub(r"(?<=\d)\s(?=\d{3})", "", text).lstrip("„\"'(")
    if number := re.match(r"(\d+)(\.(?!\d))?", word):
        leading_group = int(number[1][: (len(number[1]) - 1) % 3 + 1])
        if leading_group == 1 and (len(number[1]) > 3 or number[2]):
            return "tisíc" if len(number[1]) > 3 else "první"
        if leading_group == 2 and number[2] and len(number[1]) == 1:
            return "dvou"  # ve druhém, ke druhému
        unit = leading_group if leading_group < 20 else int(str(leading_group)[0])
        return "sto" if 100 <= leading_group < 200 else list_words("cardinal-unit")[unit]
    first = re.split(r"\W", word)[0]
    if (
        first.isupper()
        and not re.search("[AEIOUYÁÉÍÓÚÝĚŮ].|..[AEIOUYÁÉÍÓÚÝ]{2}", first[1:])
        and len(first) < 5
    ):
        return _LETTER_NAMES.get(first[0].lower(), first[0].lower()) + "e"  # read letter by letter
    return word.lower()


def _requires_vowel(preposition: str, word: str) -> bool:
    if len(preposition) > 1:
        return bool(re.match(r"mn(e|ě|ou)\b|mě\b|vš(e|í|ech)", word))
    if not word or word[0] in _SIMILAR_CONSONANTS[preposition]:
        return bool(word)
    onset = (_ONSET.match(word) or [""])[0].replace("ch", "h")
    # An r or l between consonants is the syllable's vowel: v Brně, k vlku.
    onset = re.split("(?<=.)[rl](?=.)", onset)[0]
    clusters = f"{_CLUSTERS['']}|{_CLUSTERS[preposition]}"
    return len(onset) > 2 or bool(re.match(clusters, word) and (len(onset) > 1 or word[1:2] == "ě"))
