"""Training examples for the Czech phrase parser: generated from the lexicon, and model-labelled."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from segmorph.core.phrases import AnalysisView, LexiconView
from segmorph.core.system import Word
from segmorph.core.tags import NO_TAGS, Tagset, parse_tags
from segmorph.core.words import remove_accents
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.phrases.patterns import (
    FEMININE,
    MASC_ANIMATE,
    NEUTER,
    get_pattern,
    match_patterns,
)
from segmorph.czech.starter import read_starter_entries
from segmorph.czech.word_classes import list_words

LABELLED = Path(__file__).parent / "phrases" / "train.tsv"
LABELLED_WEIGHT = 3.0
NOMINATIVE_WEIGHT = 1.8  # changing a nominative costs more than leaving an oblique form
PHRASE_COUNT = 14000
CZECH_PLACE = re.compile("[ěščřžýůňťď]|(ce|ov|ín|y|ves|ec|ek)$")
FULL_LEXICON, NO_WORD_LIST = 2, 3  # views 0 and 1 each hide a part of the lexicon

# The frequency of each case in running text, in the order of CASES.
PERSON_CASES, PLACE_CASES = (52, 22, 7, 7, 1, 2, 9), (32, 26, 3, 6, 0, 28, 5)
NOUN_CASES = (36, 25, 5, 13, 0.3, 12, 9)
SURNAME_PATTERNS = ("man-hard", "man-velar", "man-soft", "man-a", "man-soft-a", "man-o")
ACRONYM_LETTERS = "AAABCCČČDDEEFGHIIJKKLMMNNOOPPRRSSSTTUUVZ"
DEGREES = ("Ing.", "Mgr.", "MUDr.", "prof.", "JUDr.", "doc. Ing.", "Bc.", "Ing")
TITLES = (
    "pan poslanec ředitel starosta profesor inženýr doktor předseda ministr trenér spisovatel "
    "herec kapitán biskup náměstek soudce novinář hráč bratr děda",
    "paní slečna ředitelka doktorka profesorka předsedkyně ministryně zpěvačka spisovatelka "
    "novinářka lékařka sestra teta",
)

Slot = dict[str, str]  # the form of each case


class Example(NamedTuple):
    text: str
    hints: Tagset
    source_case: str | None  # None: the text is parsed as a citation form
    expected: dict[str, str]  # by case
    is_person: bool | None
    view: int
    weight: float = 1.0


def is_hidden(lemma: str, view: int) -> bool:
    """Views 0 and 1 each hide half of the names and an eighth of the other words."""
    return zlib.crc32(lemma.encode()) % (8 if lemma.islower() else 2) == view and view < 2


def read_labelled() -> Iterator[Example]:
    for line in LABELLED.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            kind, nominative, case, form = line.split("\t")
            hints = NO_TAGS if kind in ("person", "thing") else parse_tags(kind)
            rest = {"NOM": nominative, case: form}, kind in ("person", "surname"), FULL_LEXICON
            if kind == "surname":
                for label in ("SURNAME", "MASC;ANIM", "ADDRESSED"):
                    yield Example(nominative, parse_tags(label), None, *rest)
                continue
            yield Example(nominative, hints, None, *rest, LABELLED_WEIGHT)
            yield Example(nominative, hints, "NOM", *rest, LABELLED_WEIGHT)
            yield Example(form, hints, case, *rest, LABELLED_WEIGHT / 2)
            if kind == "street" and form != nominative:
                yield Example(nominative, NO_TAGS, None, *rest)
            if kind in ("person", "thing"):
                yield Example(nominative, parse_tags("ADDRESSED"), None, *rest, 1 + rest[1] / 2)


def fix(text: str) -> Slot:
    return dict.fromkeys(CASES, text)


def join(*slots: Slot, separator: str = " ") -> Slot:
    return {case: separator.join(slot[case] for slot in slots) for case in CASES}


def capitalize(slot: Slot) -> Slot:
    return {case: form[0].upper() + form[1:] for case, form in slot.items()}


def decline_by_pattern(lemma: str, pattern_name: str) -> Slot:
    forms = get_pattern(pattern_name).decline(lemma)
    return {case: variants[0] for case, variants in zip(CASES, forms, strict=True)}


class PhraseGenerator:
    def __init__(self, lexicon: LexiconView, analyzer: AnalysisView, seed: int) -> None:
        self.lexicon, self.rng = lexicon, random.Random(seed)
        files = {
            "first": ["first-names"],
            "surname": ["surnames"],
            "place": ["places"],
            "brand": ["brands"],
            "noun": ["nouns-masculine", "nouns-feminine", "nouns-neuter"],
            "adjective": ["adjectives"],
            "adverb": ["adverbs"],
            "verb": ["verbs"],
        }
        self.words = {
            kind: [Word(e.lemma, e.kind - {"N", "ADJ"}) for e in read_starter_entries(names)]
            for kind, names in files.items()
        }
        self.words["nationality"] = [w for w in self.words["noun"] if not w.lemma.islower()]
        self.words["noun"] = [word for word in self.words["noun"] if word.lemma.islower()]
        self.words["adjective"] = [w for w in self.words["adjective"] if w.lemma[-1] in "ýí"]
        self.words["surname"] = [
            w
            for w in self.words["surname"]
            if w.hints == MASC_ANIMATE and not w.lemma.endswith("ki")
        ]
        self.words["village"] = [
            word
            for word in self.words["place"]
            if word.lemma.isalpha() and len(word.lemma) > 4 and CZECH_PLACE.search(word.lemma)
        ]
        self.words["verbal-noun"] = [
            Word(f"pře{word.lemma[:-2]}ání", NEUTER)  # the prefix makes it unknown
            for word in self.words.pop("verb")
            if word.lemma.endswith(("ovat", "ávat"))
        ]
        self.words["homograph"] = [  # adjectives that share a form with a noun
            word
            for word in self.words["adjective"]
            if any(
                "N" in cell and lemma.islower()
                for form in (word.lemma, word.lemma[:-1] + "í")
                for lemma, _, cell, _ in analyzer.analyze_word(form)
            )
        ]
        self._weights = {
            kind: [*accumulate(self._get_weight(word, kind) for word in words)]
            for kind, words in self.words.items()
        }

    def _get_weight(self, word: Word, kind: str) -> float:
        frequency = self.lexicon.words.get_log_frequency(word.lemma) if self.lexicon.words else 0
        return 10 ** (
            min(frequency, 4.5) * {"first": 0.8, "surname": 0.1, "village": 0}.get(kind, 0.35)
        )

    def sample(self, kind: str, gender: Tagset | None = None) -> Word:
        while True:
            [word] = self.rng.choices(self.words[kind], cum_weights=self._weights[kind])
            if gender in (None, word.hints):
                return word

    def decline(self, word: Word, tags: Tagset, is_leading: bool = False) -> Slot:
        """Raises LookupError if the word lacks a form."""
        slot = {}
        for case in CASES:
            variants = [*filter(None, self.lexicon.get_forms(word, tags | {case}))]
            variants.sort(key=lambda form: is_leading and form.endswith("ovi"))
            slot[case] = variants[0]
        return slot

    def decline_noun(self, word: Word, number: str = "SG", is_leading: bool = False) -> Slot:
        if word.lemma.endswith("ání") and not self.lexicon.has_lemma(word.lemma):
            return decline_by_pattern(word.lemma, "neuter-í" if number == "SG" else "neuters-í")
        return self.decline(word, frozenset({"N", self.get_number(word, number)}), is_leading)

    def get_number(self, word: Word, number: str) -> str:
        is_plural_only = self.lexicon.get_forms(word, parse_tags("N;NOM;SG")) == [None]
        return "PL" if is_plural_only else number

    def sample_adjective(self, head: Word, number: str) -> Slot:
        tags = head.hints | {"ADJ", self.get_number(head, number)}
        return self.decline(
            self.sample("homograph" if self.rng.random() < 0.06 else "adjective"), tags
        )

    def sample_surname(self, gender: Tagset) -> Slot:
        man = self.decline_noun(self.sample("surname"))
        if self.rng.random() < 0.2:  # any noun can be a surname
            lemma = self.sample(self.rng.choice(("noun", "noun", "noun", "place", "brand"))).lemma
            matches = match_patterns(lemma.lower(), nominative_only=True)
            usual = [forms for pattern, _, forms in matches if pattern.name in SURNAME_PATTERNS]
            if len(usual) == 1 and lemma.isalpha() and not lemma.endswith(("ost", "ek", "ec")):
                man = capitalize(dict(zip(CASES, (forms[0] for forms in usual[0]), strict=True)))
        if gender == MASC_ANIMATE:
            return man
        if man["DAT"].endswith("ému"):
            lemma = man["DAT"].removesuffix("ému") + "á"
        elif man["DAT"].endswith("ovi") and self.rng.random() < 0.88:
            lemma = man["DAT"].removesuffix("i") + "á"
        else:
            return fix(man["NOM"])
        return decline_by_pattern(lemma, "woman-adjective")

    def sample_name(self, gender: Tagset) -> Slot:
        first = self.decline_noun(self.sample("first", gender), is_leading=True)
        surname, choice = self.sample_surname(gender), self.rng.random()
        if choice < 0.1:
            return join(surname, first, separator=self.rng.choice((" ", " ", ", ")))
        if choice < 0.15:
            return join(fix(first["NOM"][0] + "."), surname)
        if choice < 0.18:
            return join(first, self.decline_noun(self.sample("first", gender)), surname)
        if choice < 0.22:
            separator = self.rng.choice(" -")
            return join(first, join(self.sample_surname(gender), surname, separator=separator))
        return join(first, surname)

    def sample_person(self) -> tuple[Slot, Tagset]:
        rng = self.rng
        gender = MASC_ANIMATE if rng.random() < 0.68 else FEMININE
        name, choice = self.sample_name(gender), rng.random()
        if choice < 0.07:
            name = join(fix(rng.choice(DEGREES)), name)
        elif choice < 0.27:
            title = Word(rng.choice(TITLES[gender == FEMININE].split()), gender)
            slot = self.decline_noun(title, is_leading=True)
            if rng.random() < 0.2:
                slot = join(self.sample_adjective(title, "SG"), slot)
            if rng.random() < 0.2 and title.lemma not in list_words("address"):
                slot = join(slot, fix(self.sample_group()[0]["GEN"]))
            name = join(slot, name if rng.random() < 0.5 else self.sample_surname(gender))
        elif choice < 0.3:
            others = (self.sample("first") for _ in range(rng.choice((1, 1, 2))))
            name = join(*map(self.decline_noun, others), separator=", ")
            name = join(name, fix("a"), self.decline_noun(self.sample("first")))
            return name, NO_TAGS
        return name, gender

    def sample_number(self, noun: Word) -> str:
        """Return PL about as often as the word list has the noun's plural."""
        words, frequencies = self.lexicon.words, []
        for tags in ("N;INS;SG", "N;ESS;PL"):
            form = next(filter(None, self.lexicon.get_forms(noun, parse_tags(tags))), "?")
            frequencies.append(10 ** words.get_log_frequency(form) if words else 1)
        return "PL" if self.rng.random() < 0.8 * frequencies[1] / sum(frequencies) else "SG"

    def sample_group(self, number: str = "", adjective_rate: float = 0.5) -> tuple[Slot, Word]:
        noun = self.sample("verbal-noun" if self.rng.random() < 0.03 else "noun")
        number = number or self.sample_number(noun)
        slot = self.decline_noun(noun, number)
        for rate in (adjective_rate, 0.15):
            if self.rng.random() >= rate:
                break
            slot = join(self.sample_adjective(noun, number), slot)
        return slot, noun

    def sample_genitives(self) -> str:
        """Return one to three genitives, which may be coordinated or counted."""
        rng = self.rng
        text = (self.sample_counted() if rng.random() < 0.05 else self.sample_group()[0])["GEN"]
        if rng.random() < 0.1:
            noun = self.sample("noun")
            adjectives = [self.sample_adjective(noun, "PL")["GEN"] for _ in range(2)]
            text = f"{' a '.join(adjectives)} {self.decline_noun(noun, 'PL')['GEN']}"
        while rng.random() < 0.28 and len(text) < 40:
            text += rng.choice((" ", " ", " a ", " a ", ", ")) + self.sample_group()[0]["GEN"]
        return text

    def sample_street(self) -> Slot:
        rng, street = self.rng, Word("ulice", FEMININE)
        owner = self.decline_noun(self.sample("surname"))
        forms = self.decline(Word("otcův"), parse_tags("ADJ;FEM;SG"))
        stem = owner["DAT"].removesuffix("ovi")
        possessive = {case: stem + form.removeprefix("otc") for case, form in forms.items()}
        adjective = capitalize(self.sample_adjective(street, "SG"))
        named = fix(owner["GEN"]) if stem == owner["DAT"] else possessive
        full_name = fix(self.sample_name(rng.choice((MASC_ANIMATE, MASC_ANIMATE, FEMININE)))["GEN"])
        slot = rng.choice((adjective, adjective, named, named, full_name))
        if rng.random() < 0.08:
            square = capitalize(self.sample_adjective(Word("náměstí", parse_tags("NEUT")), "SG"))
            slot = join(square, fix(rng.choice(("nám.", "nábř."))))
        elif rng.random() < 0.25:
            noun = self.decline_noun(street)
            slot = join(noun, slot) if slot is full_name else join(slot, noun)
        return join(slot, fix(str(rng.randint(1, 99)))) if rng.random() < 0.5 else slot

    def sample_village(self, word: Word) -> Slot:
        """Return a place with the first letters of another, so that no list has its forms."""
        onset = re.match(".+?[aeiouyáéěíýů]|.", self.sample("village").lemma)
        match = re.match(".+?[aeiouyáéěíýů](?=....)", word.lemma)
        slot = self.decline_noun(word)
        if not (onset and match):
            return slot
        return {case: onset[0] + form[match.end() :] for case, form in slot.items()}

    def generate_village(self, word: Word) -> Example:
        rng, slot, choice = self.rng, self.sample_village(word), self.rng.random()
        hints = parse_tags("PLACE") if rng.random() < 0.7 else NO_TAGS
        if choice < 0.1:
            slot = join(capitalize(self.sample_adjective(word, "SG")), slot)
        elif choice < 0.16:
            other = self.sample_village(self.sample("village"))
            slot = join(slot, other, separator=rng.choice((" - ", "-")))
        elif choice < 0.3:
            surname = self.sample("surname").lemma
            if re.search("[bdklnrtv]a$", surname):  # a place may spell a listed surname
                slot, hints = decline_by_pattern(surname, "feminine-a"), NO_TAGS
            landmark = self.decline_noun(self.sample("village"))["INS"]
            slot = join(slot, fix(f"{rng.choice(list_words('landmark'))} {landmark}"))
        example = self.build_example(slot, PLACE_CASES, [hints], False, rng.choice((0, 1)))
        return example._replace(hints=NO_TAGS if example.source_case else hints)

    def sample_counted(self) -> Slot:
        rng, noun = self.rng, self.sample("noun")
        slot, count = self.decline_noun(noun, "PL"), rng.choice((2, 3, 4, 5, 6, 8, 10, 12, 19))
        if rng.random() < 0.25:
            slot = join(self.sample_adjective(noun, "PL"), slot)
        if count > 4:
            slot |= dict.fromkeys(("NOM", "ACC", "VOC"), slot["GEN"])
        if rng.random() < 0.5:
            return join(fix(str(count)), slot)
        tags = frozenset({"NUM"}) | (noun.hints if count == 2 else NO_TAGS)
        return join(self.decline(Word(list_words("cardinal-unit")[count]), tags), slot)

    def sample_thing(self) -> Slot:
        rng = self.rng
        kinds = {
            "group": 30, "genitive": 30, "postposed": 5, "named": 9, "foreign": 2, "branded": 4,
            "place": 9, "possessive": 4, "coordination": 6, "counted": 6, "owner": 3,
            "determiner": 4, "object": 2, "acronym": 5, "compound": 4, "participle": 3,
            "model": 2,
        }  # fmt: skip
        [kind] = rng.choices([*kinds], [*kinds.values()])
        slot, noun = self.sample_group(adjective_rate=1 if kind == "group" else 0.4)
        number = self.get_number(noun, self.sample_number(noun))
        if kind == "genitive":
            slot = join(slot, fix(self.sample_genitives()))
        elif kind == "object":
            slot = join(slot, fix(self.sample_group()[0][rng.choice(("DAT", "INS"))]))
        elif kind == "acronym":
            acronym = "".join(rng.choices(ACRONYM_LETTERS, k=rng.choice((2, 3, 3, 3, 4))))
            fixed = fix(
                rng.choice(list_words("acronym")).upper() if rng.random() < 0.2 else acronym
            )
            slot = join(*rng.choice(([fixed], [fixed], [fixed, slot], [slot, fixed])))
        elif kind == "compound":
            stem = self.decline(self.sample("adjective"), parse_tags("ADJ;FEM;SG"))["NOM"][:-1]
            adjective = self.sample_adjective(noun, number)
            first = rng.choice(
                (
                    join(fix(f"{stem}o"), adjective, separator="-"),
                    join(fix(self.sample("adverb").lemma), adjective),
                    join(self.sample_adjective(noun, number), fix("a"), adjective),
                    join(self.sample_adjective(noun, number), adjective, separator=", "),
                )
            )
            slot = join(first, self.decline_noun(noun, number))
        elif kind == "participle":
            agent = fix(self.sample_group()[0]["INS"])
            slot = join(self.decline_noun(noun, number), self.sample_adjective(noun, number), agent)
        elif kind == "postposed":
            adjectives = [self.sample_adjective(noun, number) for _ in range(rng.choice((1, 1, 2)))]
            slot = join(self.decline_noun(noun, number), *adjectives)
        elif kind == "named" and noun.hints != MASC_ANIMATE:
            names = [self.sample(rng.choice(("brand", "place"))).lemma]
            names += [self.sample("brand").lemma, f"X{rng.randint(1, 99)}"][
                : rng.choice((0, 0, 1, 2))
            ]
            slot = join(slot, fix(" ".join(names)))
        elif kind == "foreign":
            first, last = fix(self.sample("brand").lemma), self.decline_noun(self.sample("brand"))
            fold = rng.choice((str, str.lower))
            return {case: fold(form) for case, form in join(first, last).items()}
        elif kind == "model":
            name = f"{self.sample('brand').lemma} {rng.choice(ACRONYM_LETTERS)}{rng.randint(1, 99)}"
            return join(self.decline_noun(self.sample("brand")), fix(name))
        elif kind == "owner" and noun.hints != MASC_ANIMATE:
            slot = join(slot, fix(self.sample_name(rng.choice((MASC_ANIMATE, FEMININE)))["GEN"]))
        elif kind == "branded":
            slot = self.sample_group(adjective_rate=0.6)[0]
            slot = capitalize(join(fix(self.sample("brand").lemma), slot))
        elif kind == "place":
            place = self.sample("place")
            slot = join(capitalize(self.sample_adjective(place, "SG")), self.decline_noun(place))
        elif kind == "possessive":
            stem = self.decline_noun(self.sample("surname"))["DAT"].removesuffix("ovi")
            forms = self.decline(Word("otcův"), noun.hints | {"ADJ", number})
            owner = {case: stem + form.removeprefix("otc") for case, form in forms.items()}
            if stem.endswith("ému"):  # an adjectival surname has no possessive
                owner = fix(stem.removesuffix("mu") + "ho")
            slot = join(owner, self.decline_noun(noun, number))
        elif kind == "determiner":
            lemma = rng.choice(("tento", "náš", "ten", "svůj", "můj", "každý", "všechen", "jeho"))
            determiner = self.decline(Word(lemma), noun.hints | {"DET", number})
            slot = join(determiner, self.decline_noun(noun, number))
        elif kind == "coordination":
            number = rng.choice(("SG", "PL"))
            first, last = (self.sample_group(number, 0.2)[0] for _ in range(2))
            if rng.random() < 0.25:
                first, last = (self.decline_noun(self.sample("place")) for _ in range(2))
            slot = join(first, fix("a"), last)
        elif kind == "counted":
            slot = self.sample_counted()
            if rng.random() < 0.15:
                slot = join(slot, fix("a"), self.sample_counted())
        choice = rng.random()
        if choice < 0.12:
            slot = join(slot, fix(f"{rng.choice(('s', 'na', 'pro', 'v'))} něčím"))
        elif choice < 0.17:
            slot = join(slot, fix(f"{rng.randint(2, 500)} {rng.choice(list_words('unit-symbol'))}"))
        return capitalize(slot) if rng.random() < 0.5 else slot

    def build_example(
        self,
        slot: Slot,
        case_weights: Sequence[float],
        hint_options: Sequence[Tagset],
        is_person: bool | None,
        view: int,
    ) -> Example:
        rng = self.rng
        source_case = rng.choices(CASES, case_weights)[0] if rng.random() < 0.55 else None
        hint_rate = 0.15 if source_case else 0.5
        hints = rng.choice(hint_options) if rng.random() < hint_rate else NO_TAGS
        hints -= {"ADDRESSED"} if source_case else set()
        choice = rng.random()
        for limit, convert in ((0.03, str.upper), (0.05, str.lower), (0.09, remove_accents)):
            if choice < limit:
                slot = {case: convert(form) for case, form in slot.items()}
                break
        cases = ("NOM", "DAT", "ACC", "INS", "GEN", "VOC")[: 6 if is_person else 5]
        expected = {case: slot[case] for case in cases}
        view = NO_WORD_LIST if rng.random() < 0.03 else view
        weight = NOMINATIVE_WEIGHT if source_case == "NOM" else 1
        text = slot[source_case or "NOM"]
        return Example(text, hints, source_case, expected, is_person, view, weight)

    def generate_word(self, word: Word, kind: str, view: int) -> Example:
        addressed = parse_tags("ADDRESSED")
        if kind in ("first", "surname"):
            slot, gender = self.decline_noun(word), word.hints
            kinds = [parse_tags("PERSON" if kind == "first" else "SURNAME")]
            options = [*kinds, gender, gender - {"ANIM"}, addressed, addressed]
            if kind == "surname" and self.rng.random() < 0.2:
                slot, options = self.sample_surname(FEMININE), [FEMININE, kinds[0] | FEMININE]
                if slot["NOM"] == slot["INS"]:  # only a hint shows that it is a woman's
                    return Example(slot["NOM"], self.rng.choice(options), None, slot, True, view)
                options += [*kinds, addressed]
            return self.build_example(slot, PERSON_CASES, options, True, view)
        if kind in ("noun", "nationality"):
            is_plural = self.rng.random() < (
                0.3 if kind == "noun" else 0.6
            ) and not word.lemma.endswith(("í", "ost"))
            slot = self.decline_noun(word, "PL" if is_plural else "SG")
            slot = capitalize(slot) if self.rng.random() < 0.3 else slot
            return self.build_example(slot, NOUN_CASES, [word.hints, NO_TAGS], None, view)
        options = [parse_tags(kind)] * 3 + [word.hints] + [addressed] * (view == FULL_LEXICON) * 3
        return self.build_example(self.decline_noun(word), PLACE_CASES, options, False, view)

    def generate_phrase(self) -> Example:
        view = self.rng.choice((0, 1, FULL_LEXICON, FULL_LEXICON))
        addressed = parse_tags("ADDRESSED")
        if self.rng.random() < 0.04:
            example = self.build_example(self.sample_street(), PLACE_CASES, [NO_TAGS], None, view)
            return example._replace(hints=parse_tags("STREET"))
        if self.rng.random() < 0.33:
            slot, gender = self.sample_person()
            options = [gender, gender - {"ANIM"}, parse_tags("PERSON"), addressed]
            return self.build_example(slot, PERSON_CASES, options, True, view)
        slot = self.sample_thing()
        example = self.build_example(slot, NOUN_CASES, [NO_TAGS], None, view)
        is_plural = slot["ESS"].split()[0].endswith("ch")
        if example.source_case and is_plural and example.text[0].isupper():
            return example._replace(weight=example.weight / 4)  # few named entities are plurals
        return example

    def generate_examples(self) -> Iterator[Example]:
        """Yield each name as an unknown word, a sample of the other words, and phrases."""
        jobs: list[tuple[Word, str, int] | None] = [None] * PHRASE_COUNT
        for kind in ("first", "surname", "place", "brand", "noun", "nationality"):
            for word in self.words[kind]:
                views = [view for view in (0, 1) if is_hidden(word.lemma, view)]
                views *= {"surname": 2, "first": self.rng.random() < 0.5}.get(kind, 1)
                jobs += [(word, kind, view) for view in views]
            jobs += [
                (self.sample(kind), kind, FULL_LEXICON)
                for _ in range(200 if kind == "nationality" else 700)
            ]
        for job in jobs:
            with suppress(LookupError):
                yield self.generate_word(*job) if job else self.generate_phrase()
        for word in self.words["village"] * 2:
            with suppress(LookupError):
                yield self.generate_village(word)
