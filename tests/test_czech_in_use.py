"""Czech in an application: stored values, counting, messages and template engines."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import django
import jinja2
import pytest
from django import conf
from django.template import Context, Engine
from markupsafe import Markup

import segmorph
from segmorph import DataError, Request
from segmorph.cli import main
from segmorph.cli.options import parse_pairs
from segmorph.templating import jinja

CASES = (Path(__file__).parent / "czech.tsv").read_text(encoding="utf-8").splitlines()[1:]


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


@pytest.mark.parametrize(
    ("kind", "input_text", "tags", "forms"), [line.split("\t") for line in CASES]
)
def test_values_as_they_are_stored(ces, kind, input_text, tags, forms):
    assert ces.inflect(input_text, tags) in forms.split("/"), kind


def test_a_derived_form_is_a_few_more_segments(ces):
    [answer] = ces.answer([Request("drahý", "SPRL;INS;PL")], explain=True)
    assert answer.form == "nejdražšími"
    assert [segment.text for segment in answer.explanation.segments] == ["nej", "drahý", "š", "ími"]


@pytest.mark.parametrize("lemma", ["Blorpany", "blorpky", "Šmudlice"])
def test_no_guess_says_that_a_form_does_not_exist(ces, lemma):
    assert None not in ces.paradigm(lemma, "N").values()


@pytest.mark.parametrize(
    ("number", "words", "case", "digits", "in_words"),
    [
        (1, "nová zpráva", "ACC", "1 novou zprávu", "jednu novou zprávu"),
        (2, "zpráva", "NOM", "2 zprávy", "dvě zprávy"),
        (5, "nová zpráva", "INS", "5 novými zprávami", "pěti novými zprávami"),
        (0, "den", "NOM", "0 dní", "nula dní"),
        (22, "rok", "ACC", "22 let", "dvacet dva let"),
        (2, "malé dítě", "NOM", "2 malé děti", "dvě malé děti"),
        (3, "dveře", "NOM", "3 dveře", "troje dveře"),
        (200, "koruna", "NOM", "200 korun", "dvě stě korun"),
        (3000, "člověk", "DAT", "3000 lidem", "třem tisícům lidí"),
        (1.5, "metr čtvereční", "NOM", "1,5 metru čtverečního", "jedna celá pět metru čtverečního"),
        (
            Decimal("-2.0"),
            "stupeň Celsia",
            "NOM",
            "-2,0 stupně Celsia",
            "minus dvě celé nula stupně Celsia",
        ),
        (4, "nové zprávy", "LOC", "4 nových zprávách", "čtyřech nových zprávách"),
    ],
)
def test_counting(ces, number, words, case, digits, in_words):
    assert (ces.count(number, words, case), ces.count(number, words, case, spell=True)) == (
        digits,
        in_words,
    )


@pytest.mark.parametrize(
    ("template", "value", "message"),
    [
        ("{0} {0:PST přidat}", "Eva", "Eva přidala"),
        ("{0} {0:PST přidat}", "Jan Novák", "Jan Novák přidal"),
        ("{0} {0:PST přijít}", "Petr a Eva", "Petr a Eva přišli"),
        ("{0} {0:PST být odeslán}", "zásilky", "zásilky byly odeslány"),
        ("{0:PST přijít} {0} {0:NOM zpráva}", 3, "přišly 3 zprávy"),
        ("{0:PST přijít} {0} {0:NOM zpráva}", 5, "přišlo 5 zpráv"),
        ("k {0:DAT}, s {0:INS}, v {0:LOC}", "kniha", "ke knize, s knihou, v knize"),
        ("v {0:LOC}, z {0:GEN}", "Zlín", "ve Zlíně, ze Zlína"),
        ("v {0:LOC}", "Brno", "v Brně"),
        ("s {0} {0:INS host}", 7, "se 7 hosty"),
        ("{0:GEN} {0:%Y}, k {0:DAT}", date(2027, 1, 5), "5. ledna 2027, k 5. lednu"),
        ("{0:VOC vážený} {0:SALUTATION}", "Ing. NOVÁK Jan, Ph.D.", "vážený pane Nováku"),
        ("{0:VOC vážený} {0:SALUTATION}", "Eva Černá", "vážená paní Černá"),
        ("{0:>5.1f}|{0:E}", 2.0, "  2.0|2.000000E+00"),
        ("[{0:GEN}]", None, "[]"),
        ("[{0:GEN}]", " ", "[ ]"),
        ("{0:LOC;SG}", "Pardubice", "Pardubice"),
        ("{0} {0:NOM}", "{0.__class__}", "{0.__class__} {0.__class__}"),
    ],
)
def test_messages(ces, template, value, message):
    assert ces.format(template, value) == message


@pytest.mark.parametrize("template", ["{a.real}", "{a[0]}", "{a:{a}}", "{b}", "{a"])
def test_a_template_reaches_nothing_but_its_values(ces, template):
    with pytest.raises(DataError):
        ces.format(template, a=1)


def test_features(ces):
    assert [ces.features(item) for item in ("Jana Nováková", "malé děti")] == [
        "N;FEM;NOM;SG",
        "N;FEM;NOM;PL",
    ]


HOSTILE = "kniha <i>"


def test_jinja_escapes_values(ces):
    jinja.install(environment := jinja2.Environment(autoescape=True), ces)
    source = "{{ x|inflect('DAT') }}|{{ n|counted('<zpráva') }}"
    source += "|{{ t|message(x=x) }}|{{ m|message(x=x) }}|{{ no|inflect('DAT') }}"
    page = environment.from_string(source).render(
        x=HOSTILE, n=5, t="<b>k {x:DAT}", m=Markup("<b>k {x:DAT}")
    )
    item = "knize &lt;i&gt;"
    assert page.split("|") == [item, "5 &lt;zpráv", f"&lt;b&gt;ke {item}", f"<b>ke {item}", ""]


def test_django_escapes_values():
    if not conf.settings.configured:
        conf.settings.configure()
        django.setup()
    source = '{{ x|inflect:"DAT" }}|{{ n|counted:"INS zpráva" }}'
    source += '|{% message t x=x %}|{% message "<b>k {x:DAT}" x=x %}'
    template = Engine(builtins=["segmorph.templating.django"]).from_string(source)
    page = template.render(Context({"x": HOSTILE, "n": 5, "t": "<b>k {x:DAT}"}))
    item = "knize &lt;i&gt;"
    assert page.split("|") == [item, "5 zprávami", f"&lt;b&gt;ke {item}", f"<b>ke {item}"]


@pytest.mark.parametrize(
    ("name", "tags", "form"),
    [
        ("Blechtov", "LOC", "Blechtově"),
        ("Drbošín", "PLACE;LOC", "Drbošíně"),
        ("Sedlomce", "PLACE;LOC", "Sedlomcích"),
        ("Čtyři Mlýny", "PLACE;LOC", "Čtyřech Mlýnech"),
        ("Blechtov", "SURNAME;LOC", "Blechtovovi"),
    ],
)
def test_an_unknown_place_follows_those_that_end_like_it(ces, name, tags, form):
    assert ces.inflect(name, tags) == form


def test_an_unknown_plural_place_takes_a_genitive_of_either_gender(ces):
    assert ces.inflect("Sedlomce", "PLACE;GEN") in ("Sedlomců", "Sedlomec")


@pytest.mark.parametrize(
    ("lemma", "tags", "form"),
    [
        ("Ceske Budejovice", "LOC", "Ceských Budejovicích"),
        ("Kromeriz", "LOC", "Kromerizi"),
        ("Dvorak", "DAT", "Dvorakovi"),
        ("zelena louka", "INS", "zelenou loukou"),
        ("dvacet pět", "GEN", "dvaceti pěti"),
        ("sto třicet šest", "DAT", "stu třiceti šesti"),
        ("dvoje", "GEN", "dvojích"),
        ("levný telefon", "SPRL;ACC", "nejlevnější telefon"),
        ("blorpák", "INAN;VOC;PL", "blorpáky"),
        ("blorpace", "VOC;PL", "blorpace"),
    ],
)
def test_bare_letters_long_numerals_and_unsaid_tags(ces, lemma, tags, form):
    assert ces.inflect(lemma, tags) == form


@pytest.mark.parametrize(
    ("name", "greeting"),
    [
        ("Eva", "Vážená paní Evo"),
        ("Novákovi", "Vážení Novákovi"),
        ("Petr a Eva Novákovi", "Vážení Petře a Evo Novákovi"),
    ],
)
def test_a_letters_first_line(ces, name, greeting):
    assert ces.format("{0:VOC Vážený} {0:SALUTATION}", name) == greeting


def test_the_past_conditional_is_refused(ces):
    with pytest.raises(segmorph.TagError, match="past conditional"):
        ces.inflect("dělat", "COND;PST;1;SG")


def test_a_list_of_full_names_gives_what_each_name_read_whole_does():
    ces = segmorph.load("ces")
    firsts = ["Petr", "Jan", "Jana", "Dagmar", "Honza", "Tomas", "Ben", "Hugo", "Nikola", "Xaverin"]
    lasts = ["Novák", "Nováková", "Svoboda", "Černý", "Černá", "Smith", "Pavel", "Le", "Boss", "Jr"]
    requests = [
        segmorph.Request(f"{first} {last}", tags, hints)
        for first in firsts
        for last in lasts
        for tags, hints in [("VOC", ""), ("DAT", ""), ("GEN", "FEM"), ("PLACE;ESS", "")]
    ]
    whole, halved = ces.answer(requests, explain=True), ces.answer(requests)
    assert (
        ces.inflect_many(requests)
        == [item.form for item in whole]
        == [item.form for item in halved]
    )
    assert [item.probability for item in halved] == pytest.approx(
        [item.probability for item in whole]
    )
    corrected = ces.using(corrections=[("Jan Novák", "Honzo", "N;VOC;SG")])
    name_requests = [("Jan Novák", "VOC"), ("Petr Novák", "VOC"), ("Jan Svoboda", "VOC")]
    assert corrected.inflect_many(name_requests) == ["Honzo", "Petře Nováku", "Jane Svobodo"]


def test_a_listed_brand_is_not_greeted_as_a_man():
    ces = segmorph.load("ces")
    greeted = [ces.format("{0:SALUTATION}", name) for name in ("Lidl", "Škoda Auto", "Jan Lidl")]
    assert greeted == ["Lidl", "Škoda Auto", "pane Lidle"]
    assert ces.using(hints={"Lidl": "M"}).format("{0:SALUTATION}", "Lidl") == "pane Lidle"


def test_a_request_takes_a_sex_as_its_hint():
    requests = [segmorph.Request("Saša Smith", "VOC", sex) for sex in ("F", "M")]
    assert segmorph.load("ces").inflect_many(requests) == ["Sašo Smith", "Sašo Smithi"]


def test_a_known_form_may_have_ud_features(capsys):
    known = "Case=Gen|Number=Sing=blorpa"
    with pytest.raises(SystemExit, match="0"):
        main(["inflect", "--lang", "ces", "blorp", "--tags", "ACC;SG", "--known", known])
    assert "\tblorpa\t" in capsys.readouterr().out
    assert parse_pairs(["N;ESS=ev=de"], "--known", "TAGS=FORM") == [("N;ESS", "ev=de")]
