"""Message formatting, counting and template engines. Expected texts are model-labelled."""

import unicodedata
from datetime import UTC, date, datetime
from decimal import Decimal
from fractions import Fraction

import django
import jinja2
import numpy as np
import pandas as pd
import pytest
from django import conf
from django.template import Context, Engine
from django.test import override_settings
from django.utils import translation
from django.utils.safestring import mark_safe
from markupsafe import Markup

import segmorph
from segmorph import DataError
from segmorph.templating import jinja


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{0:SALUTATION}", "Jan Novák", "pane Nováku"),
        ("{0} {0:PST přijít} k {0:DAT}", "Šárka", "Šárka přišla k Šárce"),
        ("{0} {0:NOM žák}", 5, "5 žáků"),
    ],
)
def test_decomposed_unicode_gives_the_composed_result(ces, template, value, expected):
    value = unicodedata.normalize("NFD", value) if isinstance(value, str) else value
    assert ces.format(unicodedata.normalize("NFD", template), value) == expected


@pytest.mark.parametrize(
    "value", [None, float("nan"), np.float32("nan"), Decimal("NaN"), pd.NaT, pd.NA, []]
)
def test_missing_value_prints_nothing(ces, value):
    assert ces.format("[{0:SALUTATION}{0:GEN}{0}{0:%Y}]", value) == "[]"


@pytest.mark.parametrize("name", ["Saša Smith ", "\xa0Saša Smith\n"])
def test_hint_applies_to_a_padded_value(ces, name):
    hinted = ces.using(hints={"Saša Smith": "F"})
    assert hinted.format("{0:SALUTATION} {0:PST přijít}", name) == "paní Smith přišla"


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{0:.0f} {0:NOM den}", 4.9, "5 dní"),
        ("{0:.0f} {0:NOM den}", 1.2, "1 den"),
        ("{0:.2f} {0:NOM koruna}", 1, "1.00 koruny"),
        ("{0:,} {0:NOM koruna}", 1000, "1,000 korun"),
        ("{0:.0f} {0:NOM den}, přesněji {0} {0:NOM den}", 1.5, "2 dny, přesněji 1,5 dne"),
        ("{0} {0:NOM zpráva}", "1 000", "1 000 zpráv"),
        ("{0} {0:NOM zpráva}", "1.000.000", "1.000.000 zpráv"),
        ("{0} {0:NOM zpráva}", "99+", "99+ zpráv"),
        ("{0} {0:NOM zpráva}", "2–4", "2–4 zprávy"),
        ("{0} {0:NOM koruna}", "1\xa0250,50", "1\xa0250,50 koruny"),
        ("{0:NUMBER} {0:NOM koruna}", 1234567, "1\xa0234\xa0567 korun"),
        ("{0:NUMBER.2} {0:NOM koruna}", 1234.5, "1\xa0234,50 koruny"),
        ("{0:NUMBER.0} {0:NOM den}", 2.6, "3 dny"),
    ],
)
def test_noun_agrees_with_the_printed_number(ces, template, value, expected):
    assert ces.format(template, value) == expected


@pytest.mark.parametrize("spec", ["0=5", "X=+8", "0>5", "A^7", "08,.1f", "5_d", "#06X"])
def test_python_format_spec(ces, spec):
    assert ces.format(f"{{0:{spec}}}", 42) == format(42, spec)


@pytest.mark.parametrize("unit", ["ml", "m²", "ha", "min", "kcal", "km/h", "Kč", "°C", "dl mléka"])
def test_unit_symbol_is_not_inflected(ces, unit):
    assert [ces.count(5, unit), ces.count(2, unit, "INS")] == [f"5 {unit}", f"2 {unit}"]


@pytest.mark.parametrize(
    "template", ["{0:>999999999}", "{0:.999999999f}", "{0:%999999999Y}", "{0:NUMBER.999999999}"]
)
def test_oversized_width_is_refused(ces, template):
    with pytest.raises(DataError, match="width or precision"):
        ces.format(template, 1)


def test_oversized_words_are_refused(ces):
    with pytest.raises(DataError, match="200 characters"):
        ces.format("{0:ACC " + "nový " * 1500 + "dům}", 5)


@pytest.mark.parametrize(
    "number",
    [Decimal("1e-999999999"), Decimal("1e999999999"), 10**5000, Fraction(10**5000, 3)],
    ids=["tiny", "huge", "int", "fraction"],
)
def test_oversized_number_is_refused(ces, number):
    with pytest.raises(DataError, match="digits"):
        ces.count(number, "den")
    with pytest.raises(DataError, match="digits"):
        ces.format("{0:f}", number)


@pytest.mark.parametrize(
    ("field", "expected"),
    [("{0} ", "5 "), ("{0} {0:NOM den} {0:PST zdát se}. ", "5 dní se zdálo. ")],
)
def test_template_with_ten_thousand_fields(ces, field, expected):
    repeats = 10_000 // field.count("{")
    assert ces.format(field * repeats, 5) == expected * repeats


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{0:ACC tento} {0} {0:ACC dort}", 3, "tyto 3 dorty"),
        ("{0:ACC tento} {0} {0:ACC dort}", 7, "těchto 7 dortů"),
        ("s {0:INS váš} {0} {0:INS kniha}", 1, "s vaší 1 knihou"),
        ("{0:NOM Všechen} {0} {0:NOM koza}", 5, "Všech 5 koz"),
        ("{0} {0:NOM koza} {0:PRS být} {0:NOM hladový}", 1, "1 koza je hladová"),
        ("{0} {0:NOM pes} {0:PRS být} {0:NOM hladový}", 6, "6 psů je hladových"),
        ("{0} {0:NOM koza}, {0:NOM který} {0:PRS spát}", 3, "3 kozy, které spí"),
        (
            "{0} {0:NOM host}, {0:NOM který} {0:PST přijít}, {0:PST odejít}",
            5,
            "5 hostů, kteří přišli, odešlo",
        ),
        ("{0} {0:NOM kniha}: vraťte {0:ACC on}", 1, "1 kniha: vraťte ji"),
        ("{0} {0:PST přihlásit se}", "Eva", "Eva se přihlásila"),
        ("{0:PST Přihlásit se} {0}", "Eva", "Přihlásila se Eva"),
        ("Dnes {0} {0:PST koupit si} psa", "Petr", "Dnes si Petr koupil psa"),
        ("<b>{0}</b> včera <i>{0:PST vrátit se}</i>", "Eva", "<b>Eva</b> se včera <i>vrátila</i>"),
        ("V pondělí {0} {0:PST vrátit se}", "Eva", "V pondělí se Eva vrátila"),
        ("{0} {0:PST přijít} a {0:PST posadit se}", "Eva", "Eva přišla a posadila se"),
        ("Děkujeme, že {0:PST;FORM přihlásit se}", "Eva", "Děkujeme, že jste se přihlásila"),
        ("{0} {0:PST koupit}", ["Eva", "Jana"], "Eva a Jana koupily"),
        ("{0} {0:PST koupit}", ("Eva", "Petr", None, "Jana"), "Eva, Petr a Jana koupili"),
        ("s {0:INS}", ["Zuzana", "Petr"], "se Zuzanou a Petrem"),
        ("{0:ORDINAL}", 21, "dvacátý první"),
        ("v {0:ORDINAL;LOC patro}", 3, "ve třetím patře"),
        ("{0:ORDINAL;FEM;ACC}", 102, "sto druhou"),
        ("{0:ORDINAL;GEN}", 1200, "tisíc dvoustého"),
        ("{0:ORDINAL}", 5000, "pětitisící"),
        ("v {0:WEEKDAY;ACC} {0:GEN}", date(2027, 1, 6), "ve středu 6. ledna"),
        ("od {0:WEEKDAY;GEN}", date(2027, 1, 7), "od čtvrtka"),
    ],
)
def test_agreement_and_specs(ces, template, value, expected):
    assert ces.format(template, value) == expected


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("{{ x|inflect('DAT') }}", Markup("kniha &quot;A&quot;"), "knize &#34;A&#34;"),
        ("{{ x|inflect('GEN') }}", Markup("<b>zelený čaj</b>"), "<b>zeleného čaje</b>"),
        ("{{ '<{x}>'|message(x=x) }}", Markup("A &amp; B"), "&lt;A &amp; B&gt;"),
        ("{{ 5|counted(x) }}", Markup("<b>zpráva</b>"), "5 <b>zpráv</b>"),
        ("{{ 5|counted(x) }}", None, "5"),
        ("{{ x|counted('zpráva') }}", float("nan"), "zpráva"),
        ("{{ x|inflect('GEN') }}", pd.NaT, ""),
    ],
)
def test_jinja_filter(ces, source, value, expected):
    jinja.install(environment := jinja2.Environment(autoescape=True), ces)
    assert environment.from_string(source).render(x=value) == expected


NEW_MONTH = datetime(2027, 1, 31, 23, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("source", "value", "language", "expected"),
    [
        ('{{ x|counted:"SMS zpráva" }}', 5, "cs", "5 SMS zpráv"),
        ('{{ x|counted:"PDF soubor" }}', 5, "cs", "5 PDF souborů"),
        ('{{ x|counted:"PRO licence" }}', 5, "cs", "5 PRO licencí"),
        ('{{ x|counted:"COM port" }}', 2, "cs", "2 COM porty"),
        ('{{ x|counted:"LOC SMS zpráva" }}', 2, "cs", "2 SMS zprávách"),
        ('{{ x|inflect:"GEN" }}', NEW_MONTH, "cs", "1. února"),
        ('{% message "{x:GEN}" x=x %}', NEW_MONTH, "cs", "1. února"),
        ('{{ x|floatformat:"0g"|counted:"koruna" }}', 12500, "cs", "12\xa0500 korun"),
        ('{{ x|floatformat:"0g"|counted:"koruna" }}', 12500, "en", "12,500 korun"),
        ('{{ x|inflect:"DAT" }}', mark_safe("kniha &lt;1&gt;"), "cs", "knize &lt;1&gt;"),
        ("{{ 5|counted:x }}", None, "cs", "5"),
        ('{% message "{x:GEN}" x=x %}', pd.NaT, "cs", ""),
        ('{{ x|inflect:"GEN" }}', float("nan"), "cs", ""),
        (
            '{% localtime off %}{{ x|inflect:"GEN" }}{% endlocaltime %}',
            NEW_MONTH,
            "cs",
            "31. ledna",
        ),
    ],
)
def test_django_filter(source, value, language, expected):
    if not conf.settings.configured:
        conf.settings.configure()
        django.setup()
    template = Engine(
        builtins=["segmorph.templating.django", "django.templatetags.tz"]
    ).from_string(source)
    with override_settings(USE_TZ=True, TIME_ZONE="Europe/Prague"), translation.override(language):
        assert template.render(Context({"x": value})) == expected
