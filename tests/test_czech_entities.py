"""Places, products and people that the lexicon lacks. The expected forms are model-labelled."""

import pytest

import segmorph


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


@pytest.mark.parametrize(
    ("name", "genitive", "locative", "instrumental"),
    [
        # A homograph of a person's name or noun
        ("Svatava", "Svatavy", "Svatavě", "Svatavou"),
        ("Lenora", "Lenory", "Lenoře", "Lenorou"),
        ("Sádek", "Sádku", "Sádku", "Sádkem"),
        ("Mnich", "Mnichu", "Mnichu", "Mnichem"),
        # A homograph of another word's form
        ("Kukle", "Kukle/Kuklí", "Kukli/Kuklích", "Kuklí/Kuklemi"),
        ("Karle", "Karle/Karlí", "Karli/Karlích", "Karlí/Karlemi"),
        ("Lomy", "Lomů", "Lomech", "Lomy"),
        ("Háj ve Slezsku", "Háje ve Slezsku", "Háji ve Slezsku", "Hájem ve Slezsku"),
        # Endings of villages
        ("Jeviněves", "Jeviněvsi", "Jeviněvsi", "Jeviněvsí"),
        ("Krásněves", "Krásněvsi", "Krásněvsi", "Krásněvsí"),
        ("Radňoves", "Radňovsi", "Radňovsi", "Radňovsí"),
        ("Otmíče", "Otmíč", "Otmíčích", "Otmíčemi"),
        ("Podmyče", "Podmyč/Podmyče", "Podmyčích/Podmyči", "Podmyčemi/Podmyčí"),
        ("Pečice", "Pečic", "Pečicích", "Pečicemi"),
        ("Blažim", "Blažimi/Blažimě", "Blažimi", "Blažimí"),
        ("Horosedly", "Horosedel", "Horosedlech/Horosedlích", "Horosedly"),
        # Each part declines, and none as a person
        ("Odolena Voda", "Odoleny Vody", "Odoleně Vodě", "Odolenou Vodou"),
        ("Mokrá - Horákov", "Mokré - Horákova", "Mokré - Horákově", "Mokrou - Horákovem"),
        ("Vračovice - Orlov", "Vračovic - Orlova", "Vračovicích - Orlově", "Vračovicemi - Orlovem"),
        # A foreign name may stay
        ("Kutaisi", "Kutaisi", "Kutaisi", "Kutaisi"),
        ("Palm Springs", "Palm Springs", "Palm Springs", "Palm Springs"),
    ],
)
def test_place_declines(ces, name, genitive, locative, instrumental):
    for case, expected in {"GEN": genitive, "LOC": locative, "INS": instrumental}.items():
        assert ces.inflect(name, f"PLACE;{case}") in expected.split("/")


@pytest.mark.parametrize(
    ("text", "tags", "expected"),
    [
        ("Svoboda nad Úpou", "LOC", "Svobodě nad Úpou"),
        ("Tereza", "BRAND;GEN", "Terezy"),
        ("Puma dámské tenisky", "INS", "Puma dámskými teniskami"),
        ("Lego stavebnice pro děti", "ACC", "Lego stavebnici pro děti"),
        ("účetní jednotky", "INS", "účetními jednotkami"),
        ("účty účtové skupiny", "LOC", "účtech účtové skupiny"),
        ("Kwame Mensah", "SALUTATION", "pane Mensahu"),
        ("Chidi Okafor", "SALUTATION", "pane Okafore"),
        ("Li Wei", "MASC;SALUTATION", "pane Wei"),
        ("Petra", "SALUTATION", "paní Petro"),
    ],
)
def test_phrase_inflects(ces, text, tags, expected):
    assert ces.inflect(text, tags) == expected


@pytest.mark.parametrize("name", ["Petra", "Jana", "Pavla", "Ivana"])
def test_lone_first_name_is_a_nominative_unless_hinted(ces, name):
    assert ces.lemmatize_phrase(name) == name
    assert ces.lemmatize_phrase(name, "MASC") != name
