"""Czech as people type it, on the model that ships. The expected forms are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmorph
from segmorph.inflector.requests import Request


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


def rows(table):
    return [tuple(field.strip() for field in line.split("|")) for line in table.strip().split("\n")]


LETTERS = """
megastůl | GEN;SG | megastolu
kyberpes | GEN;SG | kyberpsa
minimyš | GEN;PL | minimyší
nechtít | PRS;1;SG | nechci
nebýt | PRS;3;SG | není
nedělat | FUT;1;SG | nebudu dělat
nebát se | PST;FEM;2;SG | nebála ses
PRAHA | DAT;SG | PRAZE
NOVÁK | VOC;SG | NOVÁKU
KOTÁSEK | MASC;ANIM;DAT;SG | KOTÁSKOVI
JAN NOVÁK | VOC;SG | JANE NOVÁKU
JAN SUDA | VOC;SG | JANE SUDO
PAN KOVÁŘ | VOC;SG | PANE KOVÁŘI
ZELENÝ ČAJ | GEN;SG | ZELENÉHO ČAJE
Jan NOVÁK | INS;SG | Janem NOVÁKEM
jan novák | VOC;SG | jane nováku
McDonald | INS;SG | McDonaldem
iPhone | GEN;SG | iPhonu
iPhone | ACC;SG | iPhone
iPhone 15 | INS;SG | iPhonem 15
SMSka | DAT;SG | SMSce
Müller | GEN;SG | Müllera
Øresund | INS;SG | Øresundem
QR-kód | GEN;SG | QR-kódu
Frýdek-Místek | INS;SG | Frýdkem-Místkem
Rakousko-Uhersko | GEN;SG | Rakouska-Uherska
kuchař-číšník | GEN;SG | kuchaře-číšníka
propan-butan | INS;SG | propan-butanem
covid-19 | INS;SG | covidem-19
MP3 přehrávač | INS;SG | MP3 přehrávačem
Praha 6 | LOC;SG | Praze 6
"""

NAMES = """
Jan Novák | VOC;SG | Jane Nováku
Jan Novák | DAT;SG | Janu Novákovi
Marie Nováková | DAT;SG | Marii Novákové
Novák Jan | VOC;SG | Nováku Jane
Novák, Jan | GEN;SG | Nováka, Jana
Kabát Jan | GEN;SG | Kabáta Jana
Černá Jana | INS;SG | Černou Janou
Jana Nováková-Svobodová | INS;SG | Janou Novákovou-Svobodovou
Karel Havlíček Borovský | GEN;SG | Karla Havlíčka Borovského
Jean-Paul Belmondo | GEN;SG | Jean-Paula Belmonda
Ludwig van Beethoven | GEN;SG | Ludwiga van Beethovena
Jiří z Poděbrad | DAT;SG | Jiřímu z Poděbrad
Karel IV. | GEN;SG | Karla IV.
T. G. Masaryk | INS;SG | T. G. Masarykem
Petr K Novák | INS;SG | Petrem K Novákem
Ing. Jan Novák, Ph.D. | VOC;SG | Ing. Jane Nováku, Ph.D.
Jan Novák starší | GEN;SG | Jana Nováka staršího
pan Novák | VOC;SG | pane Nováku
vážený pan ředitel Novák | DAT;SG | váženému panu řediteli Novákovi
paní doktorka Nováková | VOC;SG | paní doktorko Nováková
Nikola Nová | DAT;SG | Nikole Nové
Nikola Tesla | DAT;SG | Nikolovi Teslovi
Xaver Bouchal | GEN;SG | Xavera Bouchala
Jana Novakova | VOC;SG | Jano Novakova
Novákovi | DAT;PL | Novákovým
manželé Novákovi | GEN;PL | manželů Novákových
"""

WOMEN = """
Smith | FEM;DAT;SG | Smith
Novák | FEM;INS;SG | Novák
NOVÁK | FEM;VOC;SG | NOVÁK
Bouchal | FEM;GEN;SG | Bouchal
Kovalenko | FEM;DAT;SG | Kovalenko
Dagmar | FEM;DAT;SG | Dagmar
Plzeň | FEM;GEN;SG | Plzně
Břeclav | FEM;INS;SG | Břeclaví
Dobříš | FEM;INS;SG | Dobříší
Malá Chotouň | FEM;INS;SG | Malou Chotouní
Jana Novák | DAT;SG | Janě Novák
Svoboda Jana | VOC;SG | Svoboda Jano
Saša Novák | FEM;INS;SG | Sašou Novák
Ursula von der Leyen | INS;SG | Ursulou von der Leyen
paní Kovář | DAT;SG | paní Kovář
"""

PHRASES = """
zelený čaj | GEN;SG | zeleného čaje
zelený čaj | INS;PL | zelenými čaji
velký pes | ACC;SG | velkého psa
velký pes | NOM;PL | velcí psi
Mladá Boleslav | INS;SG | Mladou Boleslaví
Černé moře | LOC;SG | Černém moři
Kutná Hora | LOC;SG | Kutné Hoře
Karlův most | GEN;SG | Karlova mostu
babiččina zahrada | ACC;SG | babiččinu zahradu
náš nový dům | GEN;SG | našeho nového domu
druhá světová válka | DAT;SG | druhé světové válce
čerstvě mletá káva | ACC;SG | čerstvě mletou kávu
česko-německý slovník | INS;SG | česko-německým slovníkem
účetní závěrka | ACC;SG | účetní závěrku
pes domácí | GEN;SG | psa domácího
Univerzita Karlova | DAT;SG | Univerzitě Karlově
Vysoká škola ekonomická v Praze | ACC;SG | Vysokou školu ekonomickou v Praze
Karlovy Vary | GEN;PL | Karlových Varů
České Budějovice | LOC;PL | Českých Budějovicích
Spojené státy americké | GEN;PL | Spojených států amerických
lidská práva | GEN;PL | lidských práv
malé děti | INS;PL | malými dětmi
Ústí nad Labem | INS;SG | Ústím nad Labem
Hradec Králové | LOC;SG | Hradci Králové
ministerstvo financí | INS;SG | ministerstvem financí
ministerstvo práce a sociálních věcí | DAT;SG | ministerstvu práce a sociálních věcí
muzeum české hudby | GEN;SG | muzea české hudby
Mezinárodní den žen | INS;SG | Mezinárodním dnem žen
vedoucí prodejny | DAT;SG | vedoucímu prodejny
budova školy | INS;SG | budovou školy
ulice Jana Palacha | ACC;SG | ulici Jana Palacha
hotel Praha | GEN;SG | hotelu Praha
řeka Vltava | LOC;SG | řece Vltavě
New York | GEN;SG | New Yorku
nová SMS | INS;SG | novou SMS
pes a kočka | INS;SG | psem a kočkou
černý a bílý pes | GEN;SG | černého a bílého psa
"""

VERBS_AND_ADJECTIVES = """
procházet se | V;PST;MASC;1;SG | procházel jsem se
procházet se | V;PST;FEM;2;SG | procházela ses
dělat si | V;COND;PRS;MASC;2;SG | dělal by sis
dělat si starosti | V;FUT;1;SG | budu si dělat starosti
Bát se | V;PRS;1;SG | Bojím se
DĚLAT | V;PRS;1;SG | DĚLÁM
tmavě modrý | ADJ;FEM;ACC;SG | tmavě modrou
hrdý na syna | ADJ;FEM;NOM;SG | hrdá na syna
"""


@pytest.mark.parametrize(
    ("lemma", "tags", "form"),
    [
        row
        for table in (LETTERS, NAMES, WOMEN, PHRASES, VERBS_AND_ADJECTIVES)
        for row in rows(table)
    ],
)
def test_form(ces, lemma, tags, form):
    assert ces.inflect(lemma, tags) == form


@pytest.mark.parametrize(
    "lemma", ["USA", "ČVUT", "NATO", "DPH", "MP3", "iOS", "Alza.cz", "Na Příkopě", "Москва", "—"]
)
def test_what_has_no_endings_stays_as_it_is(ces, lemma):
    assert set(ces.paradigm(lemma, "N").values()) == {lemma}


def test_a_womans_surname_stays_in_a_whole_paradigm(ces):
    assert set(ces.paradigm("Bouchal", "N;FEM").values()) == {"Bouchal"}


@pytest.mark.parametrize("lemma", ["Karlovy Vary", "Velké Losiny", "nové kalhoty"])
def test_a_plural_phrase_has_no_singular(ces, lemma):
    assert set(ces.paradigm(lemma, "N;SG").values()) == {None}
    assert ces.inflect(lemma, "N;NOM;PL") == lemma


def test_a_typed_plural_of_a_common_noun_has_a_singular(ces):
    assert ces.inflect("osobní údaje", "GEN") == "osobních údajů"
    assert ces.inflect("osobní údaje", "GEN;SG") == "osobního údaje"


def test_the_space_between_words_is_kept(ces):
    assert ces.inflect("Jan  Novák", "VOC;SG") == "Jane  Nováku"
    assert ces.inflect("Ústí\xa0nad Labem", "INS;SG") == "Ústím\xa0nad Labem"


@pytest.mark.parametrize(
    ("hints", "known", "accusative"),
    [
        ("MASC;ANIM", None, "nového streamera"),
        ("MASC;INAN", None, "nový streamer"),
        ("", {"N;GEN;SG": "nového streamera"}, "nového streamera"),
        ("", {"N;GEN;SG": "nového streameru"}, "nový streamer"),
    ],
)
def test_hints_and_known_forms_steer_the_whole_phrase(ces, hints, known, accusative):
    assert ces.inflect("nový streamer", f"N;ACC;SG;{hints}", known=known) == accusative


@pytest.mark.parametrize(
    ("lemma", "genitive", "instrumental"),
    [
        ("Red Bull", "Red Bullu", "Red Bullem"),
        ("hotel Praha", "hotelu Prahy", "hotelem Prahou"),
        ("UNESCO", "UNESCA", "UNESCEM"),
    ],
)
def test_a_known_form_shows_which_words_decline(ces, lemma, genitive, instrumental):
    assert ces.inflect(lemma, "N;INS;SG", known={"N;GEN;SG": genitive}) == instrumental


def test_a_correction_of_a_word_holds_inside_a_phrase_and_for_that_cell_only(ces):
    corrected = ces.using(corrections=[("iPhone", "iPhona", "N;GEN;SG")])
    assert corrected.inflect("nový iPhone", "N;GEN;SG") == "nového iPhona"
    assert corrected.inflect("nový iPhone", "N;INS;SG") == "novým iPhonem"


def test_the_long_ending_of_a_first_name_is_an_alternative(ces):
    [answer] = ces.answer([Request("Jan Novák", "N;DAT;SG")], top=2)
    assert [candidate.form for candidate in answer.alternatives] == [
        "Janu Novákovi",
        "Janovi Novákovi",
    ]


def test_an_explanation_shows_each_word_with_its_own_segments(ces):
    [answer] = ces.answer([Request("Nové Město na Moravě", "N;GEN;SG")], explain=True)
    explanation = answer.explanation
    texts = [segment.text for segment in explanation.segments]
    assert texts == ["nový", "ého", " ", "město", "a", " na Moravě"]
    assert texts[explanation.stem] == "město"
    assert ("nového", "Nového") in explanation.changes
    assert explanation.stage == "pieces: training, training"


WORDS = "Jan Nováková NOVÁK pan paní zelený mladá čaj Vary a nad van Ing. IV. USA 3 e-mail ß , ( -"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=2, max_size=5))
def test_no_word_is_ever_dropped(ces, words):
    form = ces.inflect(" ".join(words), "N;INS;PL")
    assert [word[0] for word in form.split(" ")] == [word[0] for word in words]


def test_other_languages_get_capitals_and_none_of_czech():
    pairs = [("house", "houses"), ("big cat", "big cats")]
    model = segmorph.fit([(lemma, form, "N;PL") for lemma, form in pairs], system="retrograde")
    assert model.inflect("MOUSE", "N;PL") == "MOUSES"
    assert model.inflect("old cat", "N;PL") == "old cats"


UNSAID = """
žena | VOC | ženo
žena | N | žena
dělat | 1;SG | dělám
dělat | V;PST;FEM;SG | dělala
dělat | V;COND;1;SG | dělal bych
dělat | V;IMP;SG | dělej
dělat | V;IND;PRS;FEM;1;SG | dělám
dělat | V;IMP;FEM;2;PL | dělejte
"""


@pytest.mark.parametrize(("lemma", "tags", "form"), rows(UNSAID))
def test_tags_that_say_too_little_or_too_much(ces, lemma, tags, form):
    assert ces.inflect(lemma, tags) == form


@pytest.mark.parametrize("lemma", ["emoji", "wasabi"])
def test_a_loan_in_i_is_no_verb(ces, lemma):
    assert "N;GEN;SG" in ces.paradigm(lemma)


def test_a_known_form_outranks_a_compounds_last_part(ces):
    assert ces.inflect("kyberpes", "INS;SG", known={"GEN;SG": "kyberpesu"}) == "kyberpesem"


@pytest.mark.parametrize(("genitive", "accusative"), [("blorpa", "blorpa"), ("blorpu", "blorp")])
def test_a_correction_steers_the_other_cells_of_a_new_word(ces, genitive, accusative):
    corrected = ces.using(corrections=[("blorp", genitive, "N;GEN;SG")])
    assert corrected.inflect("blorp", "N;ACC;SG") == accusative
