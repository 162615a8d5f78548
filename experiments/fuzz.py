"""Fuzz the tag, table or template parser by seeded mutation.

    python experiments/fuzz.py tags|tables|templates [--seconds 600] [--seed 0]

A finding is an exception other than `SegmorphError`, or an input that takes more than
`TIMEOUT_SECONDS` of CPU time. An input with a new kind of outcome joins the corpus.
"""

import argparse
import datetime
import gzip
import io
import logging
import random
import re
import signal
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

import segmorph
from segmorph.core.glosses import read_tags
from segmorph.core.tags import format_tags, parse_tags
from segmorph.corpus import ReadOptions, as_hints, read_cells, read_corpus
from segmorph.corpus.requests import read_requests
from segmorph.corpus.running_text import read_tokens
from segmorph.corpus.table import open_table

TIMEOUT_SECONDS = 2
MAX_CORPUS_SIZE = 2000
MAX_INPUT_LENGTH = 20_000

SPECIAL_TOKENS = [
    *"\0\t\n\r \"',;:.|/\\()[]{}<>=+-~*?#!%_09ßİ\u0301\ufeff\u2028\xa0\udcff²٣",
    *("999999999", "1e999", '""', "null", "\r\n"),
]
TAG_SEEDS = [
    *("N;GEN;PL", "1SG.SBJ-PST-3PL.OBJ", "PL.POSS.1SG", "ADJ;ABL(PL;PSS(1,SG))", "V.PTCP;PST"),
    *("V|IMP;2;SG|ACC;PRO;1;PL", "NOUN Case=Dat|Gender=Fem,Neut|Number[psor]=Sing|Person[psor]=1"),
    *("V;PRF;PRF", "V|PRS;2;SG ADP", "2SG>3DU", "NOM/ACC;MASC+FEM", "CL7.OBJ=3SGM.ERG", "VERB _"),
]
TABLE_SEEDS = [
    "ox\toxen\tN;PL\ngo\twent\tV;PST\n",
    "loup\tlouves\tN|FEM|PL\tloup|e|s\nanlegen\tlegt an\tV|3;SG ADP\tleg|-t an\n",
    'Title here\nlemma,form,tags,note\nev,s<um>u~ev,1SG.SBJ-PST,"a\nb"\nel,*eller?,PL.POSS.1SG,\n',
    "lemma;gender;class;GEN.SG;GEN.PL;gloss\nvážka;f;2a;vážky/vážke;vážek (rare);x\n",
    "cell,ev,el\ngender,m,n\nN;NOM;SG,ev,el\nN;NOM;PL,ev-ler,el-ler\n",
    "form_id,lexeme,cell,pos,orth_form,analysed_orth_form\n1,rosa,gen.sg,noun,rosae,ros+ae\n",
    "žena;žena;ženy;ženě;ženu;ženo;ženě;ženou;ženy;žen;ženám;ženy;ženy;ženách;?\n",
    '{"lemma": "pes", "form": null, "tags": {"Case": ["Dat"]}, "hints": ["M"], "class": 1}\n',
    "# text\n0.1\t_\t_\t_\t_\t_\t_\t_\t_\t_\n1\tPsi\tpes\tNOUN\t_\tCase=Nom\t0\troot\t_\t_\n",
    "```\nsep=,\nname,sex\nJan Novák,M\n```\n",
]
TEMPLATE_SEEDS = [
    *("Máte {0:ACC nový komentář}", "k {name:DAT}, s {names:INS}", "{name:VOC}!", "{{{0}}}"),
    *("{0:>10,.2f} {price:GEN koruna}", "{day:GEN} {day:%d. %m. %Y}", "{name!r:^20}", "{} {}"),
    *("{name:NOM} {name:V;PST koupit} {0:NOM velký pes}", "v {place:LOC}", "{none:NOM zpráva}"),
    *("{name:SALUTATION}", "{0:ORDINAL} {day:WEEKDAY} {price:NUMBER}", "{text:Case=Gen koruna}"),
]
NUMBERS = [0, 1, -3, 5, 1000, 10**30, 2.5, float("nan"), float("inf"), Decimal("1E+3"), True, "2"]
XLSX_MEMBERS = {
    "_rels/.rels": '<Relationships><Relationship Id="a" Target="xl/workbook.xml" Type="http://'
    'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
    "</Relationships>",
    "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="a" r:id="b"/></sheets>'
    "</workbook>",
    "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="b" Type="x/worksheet" '
    'Target="worksheets/sheet1.xml"/></Relationships>',
}
XLSX_SEED = (
    '<worksheet><sheetData><row r="1"><c r="A1" t="str"><v>lemma</v></c><c r="B1" t="str"><v>N;PL'
    '</v></c></row><row r="2"><c r="A2" t="str"><v>ox</v></c><c r="B2"><v>1.5</v></c></row>'
    '</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>'
)
ODS_SEED = (
    '<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:x="urn:oasis:names:tc:'
    'opendocument:xmlns:text:1.0"><t:table><t:table-row t:number-rows-repeated="2"><t:table-cell '
    't:number-rows-spanned="2"><x:p>a<x:s x:c="2"/>b</x:p></t:table-cell><t:table-cell '
    't:number-columns-repeated="2"><x:p>N;PL</x:p></t:table-cell></t:table-row></t:table></d>'
)

Target = Callable[[str, random.Random], object]


class InputTimeoutError(BaseException):
    """One input exceeded `TIMEOUT_SECONDS`."""


def mutate_text(text: str, corpus: list[str], rng: random.Random) -> str:
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        end = min(len(text), start + rng.choice([0, 0, 1, 1, 3, 12]))
        donor = rng.choice(corpus)
        offset = rng.randint(0, len(donor))
        replacement = rng.choice(
            [
                "",
                rng.choice(SPECIAL_TOKENS),
                rng.choice(SPECIAL_TOKENS),
                donor[offset : offset + rng.choice([2, 5, 30])],
                text[start:end] * rng.choice([2, 2, 3, 70, 1500]),
                text[start:end].swapcase(),
            ]
        )
        text = text[:start] + replacement + text[end:]
    return text[:MAX_INPUT_LENGTH]


def run_tags(text: str, _: random.Random) -> object:
    tags = read_tags(text)
    assert parse_tags(format_tags(tags)) == tags, "the tagset does not round-trip"
    return len(tags), max((tag.count("(") for tag in tags), default=0)


def make_table_target(directory: Path) -> Target:
    def write_input(text: str, rng: random.Random) -> Path:
        content = text.encode("utf-8", "surrogateescape")
        path = directory / ("input" + {"<w": ".xlsx", "<d": ".ods"}.get(text[:2], ""))
        if path.suffix:
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
                members = XLSX_MEMBERS | {"xl/worksheets/sheet1.xml": content}
                for item in (members if text[1] == "w" else {"content.xml": content}).items():
                    archive.writestr(*item)
            content = buffer.getvalue()
        elif rng.random() < 0.1:
            content = rng.choice([gzip.compress(content), text.encode("utf-16", "surrogatepass")])
        if rng.random() < 0.05:  # damage the container
            index = rng.randint(0, len(content))
            content = content[:index] + rng.randbytes(1) + content[index + 1 :]
        path.write_bytes(content)
        return path

    def run_table(text: str, rng: random.Random) -> object:
        path = write_input(text, rng)
        settings = [
            *({"hyphens": "boundaries"}, {"columns": ("lemma", "-", "tags", "form")}),
            *({"tag_separator": "-"}, {"variant_separator": ","}, {"lemma_column": "name"}),
            *({"hint_column": "class"}, {"encoding": "cp1250"}, *[{}] * 10),
        ]
        options = ReadOptions(**rng.choice(settings))
        readers = [
            lambda: read_corpus(path, options=options).examples,
            lambda: read_cells(path, options),
            lambda: as_hints(path, options),
            lambda: list(read_requests(open_table(path, options), options, {"CLASS_1"})),
            lambda: list(read_tokens(path, options.encoding, 100)),
        ]
        return (index := rng.randrange(len(readers))), min(len(readers[index]()), 20), path.suffix

    return run_table


def make_template_target() -> Target:
    model = segmorph.load("ces")
    model.format("{0:NOM nová zpráva} {1:VOC}", 2, "Xaver Qwertz")  # load before the timer runs

    def run_template(text: str, rng: random.Random) -> object:
        values = {
            "name": rng.choice(["Jan Novák", "Eva", "", "Škoda Auto a.s.", text[:30]]),
            "names": rng.choice([["Eva", "Petr"], [], ["Jan", None, 3]]),
            "price": rng.choice(NUMBERS),
            "day": rng.choice([datetime.date(2024, 1, 31), datetime.datetime.max, datetime.time()]),
            "place": "Ústí nad Labem",
            "text": rng.choice(["12 500", "1,5", "pět"]),
            "none": None,
        }
        return min(len(model.format(text, rng.choice(NUMBERS), "pes", **values)), 60)

    return run_template


def run_fuzzer(target: Target, seeds: list[str], seconds: float, seed: int) -> int:
    """Print each distinct finding and a summary. Return the number of findings."""

    def raise_timeout(*_: object) -> None:
        raise InputTimeoutError

    signal.signal(signal.SIGVTALRM, raise_timeout)
    rng, corpus = random.Random(seed), list(seeds)
    outcomes, findings = set[object](), set[object]()
    execution_count = accepted_count = 0
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        text = mutate_text(rng.choice(rng.choice([seeds, corpus])), corpus, rng)
        execution_count += 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, TIMEOUT_SECONDS)
            outcome = target(text, rng)
            accepted_count += 1
        except segmorph.SegmorphError as error:
            outcome = " ".join(re.findall(r"(?<= )[a-z]{4,}(?= )", str(error))[:3])
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a Rust panic is not an Exception
            frame = traceback.extract_tb(error.__traceback__)[
                -1 - (type(error) is InputTimeoutError)
            ]
            outcome = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            if outcome not in findings:
                findings.add(outcome)
                print(f"{outcome}: {error!s:.100}\n    {text!a:.600}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if outcome not in outcomes and len(corpus) < MAX_CORPUS_SIZE and len(text) < 2000:
            outcomes.add(outcome)
            corpus.append(text)
    print(
        f"{execution_count:,} executions ({accepted_count:,} accepted) in {seconds:g} s, "
        f"{time.process_time():.0f} s of CPU time; {len(findings)} findings"
    )
    return len(findings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parser", choices=["tags", "tables", "templates"])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as directory:
        if arguments.parser == "tags":
            target, seeds = run_tags, TAG_SEEDS
        elif arguments.parser == "tables":
            target, seeds = make_table_target(Path(directory)), [*TABLE_SEEDS, XLSX_SEED, ODS_SEED]
        else:
            target, seeds = make_template_target(), TEMPLATE_SEEDS
        raise SystemExit(run_fuzzer(target, seeds, arguments.seconds, arguments.seed) > 0)


if __name__ == "__main__":
    main()
