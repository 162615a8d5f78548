"""The Czech phrase parser, in any case. The expected forms are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmorph
from segmorph import Request
from segmorph.core.system import Word
from segmorph.core.tags import parse_tags


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


def parse_rows(table):
    return [tuple(field.strip() for field in line.split("|")) for line in table.strip().split("\n")]


CITATION_FORMS = """
Nivea tělové mléko | GEN | Nivea tělového mléka
Adidas pánská mikina | ACC | Adidas pánskou mikinu
Bosch aku šroubovák | INS | Bosch aku šroubovákem
Plyšový medvěd 50 cm | ACC | Plyšového medvěda 50 cm
Sněhulák 40 cm | INS | Sněhulákem 40 cm
Kleště štípací boční | INS | Kleštěmi štípacími bočními
Rukavice pracovní kožené | INS | Rukavicemi pracovními koženými
Palackého most | LOC | Palackého mostě/Palackého mostu
Komenského ulice | STREET;LOC | Komenského ulici
Karla Čapka 8 | STREET;LOC | Karla Čapka 8
Jana Husa 3 | STREET;LOC | Jana Husa 3
Riegrovy sady | LOC | Riegrových sadech
vniknutí do sklepa | INS | vniknutím do sklepa
Nižnij Novgorod | PLACE;GEN | Nižního Novgorodu
Papua-Nová Guinea | PLACE;GEN | Papuy-Nové Guineje/Papuy-Nové Guiney
Eva, Petr a Jana | DAT | Evě, Petrovi a Janě/Evě, Petru a Janě
3 kozy a 6 ovcí | DAT | 3 kozám a 6 ovcím
2 metry 10 centimetrů | LOC | 2 metrech 10 centimetrech
půl roku | INS | půl rokem
půl litru | GEN | půl litru
sto druhý díl | GEN | sto druhého dílu
dvacátý první | FEM;LOC | dvacáté první
Pavel Kubas | INS | Pavlem Kubasem
Kubas | SURNAME;DAT | Kubasovi
Pavel Mikos | GEN | Pavla Mikose
Karel Pec | GEN | Karla Pece
Robert Steen | GEN | Roberta Steena
Martin Tichých | VOC | Martine Tichých
Adam Kowalski | GEN | Adama Kowalského
Jan Nowakowski | INS | Janem Nowakowským
Goran Babić | GEN | Gorana Babiće
Lenka Novotna | FEM;DAT | Lence Novotne/Lence Novotné
Petra Vesela | FEM;INS | Petrou Veselou
Eva Nováková | PSS | Evy Novákové
Jiří | PSS | Jiřího
Karel moucka | VOC | Karle moucko
"""


@pytest.mark.parametrize(("text", "tags", "expected"), parse_rows(CITATION_FORMS))
def test_inflect_phrase(ces, text, tags, expected):
    assert ces.inflect(text, tags) in expected.split("/")


INFLECTED_FORMS = """
Karlově mostě | Karlův most
Ústím nad Labem | Ústí nad Labem
Českých Budějovicích | České Budějovice
Karlem Kořínkem | Karel Kořínek
Janu Novákovi | Jan Novák
zeleného čaje | zelený čaj
ZELENÝMI ČAJI | ZELENÉ ČAJE
oběma dětem | obě děti
Novém Městě | Nové Město
šesti novými knihami | šest nových knih
"""


@pytest.mark.parametrize(("text", "nominative"), parse_rows(INFLECTED_FORMS))
def test_lemmatize_phrase(ces, text, nominative):
    assert ces.lemmatize_phrase(text) == nominative
    assert ces.lemmatize_phrase(nominative) == nominative
    assert ces.analyze(text)[0].lemma == nominative


@pytest.mark.parametrize(
    ("text", "tags", "expected"),
    [
        ("Mladé Boleslavi", "INS", "Mladou Boleslaví"),
        ("starým domem", "LOC;PL", "starých domech"),
        ("Janovi Novákovi", "DAT", "Janovi Novákovi"),
        ("nové knihy", "GEN", "nové knihy"),
    ],
)
def test_reinflect_phrase(ces, text, tags, expected):
    assert ces.reinflect_phrase(text, tags) == expected


FEMININES = """
Hájek | Hájková
Černý | Černá
Svoboda | Svobodová
Němec | Němcová
Krejčí | Krejčí
Janů | Janů
Kowalski | Kowalská
Kennedy | Kennedyová
NOVÁK | NOVÁKOVÁ
Nováková | Nováková
zákazník | zákaznice
učitel | učitelka
poslanec | poslankyně
psycholog | psycholožka
král | královna
vážený kolega | vážená kolegyně
"""


@pytest.mark.parametrize(("text", "expected"), parse_rows(FEMININES))
def test_derive_feminine(ces, text, expected):
    assert ces.derive_feminine(text) == expected


SALUTATIONS = """
Petra Dvořáková Malá | paní Dvořáková Malá
Jan Novák-Suk | pane Nováku-Suku
Eva Malá roz. Horáková | paní Malá
Eva Malá (Horáková) | paní Malá
Kovalenko Olena Ivanivna | paní Kovalenko
Ivan Petrovič Sokolov | pane Sokolove
Nguyen Thi Lan | paní Nguyen
Svoboda Petr | pane Svobodo
Základní škola Kolín | Základní škola Kolín
Obec Lhota | Obec Lhota
Brno | Brno
Karlovy Vary | Karlovy Vary
info@example.cz | info@example.cz
jan.novak@example.cz | jan.novak@example.cz
"""


@pytest.mark.parametrize(("text", "expected"), parse_rows(SALUTATIONS))
def test_salutation(ces, text, expected):
    assert ces.format("{0:SALUTATION}", text) == expected


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("Pavel", "Petr", "pane Petře"),
        ("Jana", "Svoboda", "paní Svoboda"),
        ("Eva", "Malá Horáková", "paní Malá Horáková"),
        (None, "Dvořák", "pane Dvořáku"),
        (float("nan"), "", ""),
    ],
)
def test_salutation_from_separate_names(ces, first, last, expected):
    assert ces.format("{last:SALUTATION first}", first=first, last=last) == expected


def test_probability_includes_that_of_the_parse(ces):
    requests = [Request("zelený čaj", "GEN"), Request("Blorp Zunk Kvarto", "GEN")]
    clear, ambiguous = ces.answer(requests)
    parse = ces._pipeline.parser.parse_phrase(Word(requests[1].lemma), parse_tags("N;GEN"), {})
    assert ambiguous.probability <= parse.probability < clear.probability


FRAGMENTS = "Jan Novákovi ženy pěti 5 půl zelených a nad - ( , s.r.o. Ing. ě ův í ek ZE 1. & Thi ß"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(FRAGMENTS.split()), min_size=1, max_size=5))
def test_any_text_keeps_its_word_count(ces, words):
    text = " ".join(words)
    for form in (ces.lemmatize_phrase(text), ces.derive_feminine(text), ces.inflect(text, "N;INS")):
        assert len(form.split()) == len(words)
    assert ces.inflect(text, "SALUTATION")
