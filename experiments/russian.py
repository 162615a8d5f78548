"""A sample of the OpenCorpora dictionary in pymorphy3-dicts-ru (CC BY-SA), as UniMorph rows.

python experiments/russian.py

The training part has one lemma in ten, of every part of speech: 510,000 of the 5.1 million rows.
The default system fits on it in two to four CPU minutes. The test part has one noun in a hundred.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path

from common import RESULTS

from segmorph.core.examples import get_lemma_bucket
from segmorph.core.files import write_atomically

BUCKET_COUNT = 100  # of lemmas; the nouns of bucket 0 are held out
TRAINING_BUCKETS = range(1, BUCKET_COUNT, 10)
# The rare cases are variants of the cases that pymorphy3 files them under. Grammemes that are not
# listed say what a word means, or mark a variant, and are left out.
_TAGS = dict(
    pair.split("=")
    for pair in """
    NOUN=N ADJF=ADJ ADJS=ADJ;SHORT COMP=ADJ;CMPR VERB=V INFN=V;NFIN PRTF=V.PTCP PRTS=V.PTCP;SHORT
    GRND=V.CVB NUMR=NUM ADVB=ADV NPRO=PRO PRED=ADV PREP=ADP CONJ=CONJ PRCL=PART INTJ=INTJ
    nomn=NOM gent=GEN gen2=GEN datv=DAT accs=ACC acc2=ACC ablt=INS loct=ESS loc2=ESS voct=NOM
    sing=SG plur=PL masc=MASC femn=FEM neut=NEUT anim=ANIM inan=INAN perf=PFV impf=IPFV
    1per=1 2per=2 3per=3 pres=PRS past=PST futr=FUT indc=IND impr=IMP incl=1 excl=2
    actv=ACT pssv=PASS Supr=SPRL Cmp2=LGSPEC1
    """.split()  # noqa: SIM905
)


@cache
def _convert_tags(tag: str) -> str:
    grammemes = tag.replace(" ", ",").split(",")
    tags = [_TAGS[grammeme] for grammeme in grammemes if grammeme in _TAGS]
    if tags[:1] == ["N"] and {"Surn", "Patr"} & set(grammemes):
        tags[0] = "PROPN"  # these inflect for gender, and other nouns don't
    return ";".join(tags)


def export_dictionary() -> tuple[Path, Path]:
    """Return the paths of the training rows and of the held-out nouns' rows."""
    train, test = RESULTS / "russian" / "train.tsv", RESULTS / "russian" / "test.tsv"
    if test.exists():
        return train, test
    import pymorphy3

    words: dict[tuple[str, int], list[tuple[int, str, str]]] = defaultdict(list)
    dictionary, get_bucket = pymorphy3.MorphAnalyzer().dictionary, cache(get_lemma_bucket)
    for form, tag, lemma, paradigm, form_index in dictionary.iter_known_words():
        if (bucket := get_bucket(lemma, BUCKET_COUNT)) == 0 or bucket in TRAINING_BUCKETS:
            words[lemma, paradigm].append((form_index, form, _convert_tags(str(tag))))
    with (
        write_atomically(test) as test_temporary_path,
        write_atomically(train) as train_temporary_path,
        train_temporary_path.open("w", encoding="utf-8") as train_file,
        test_temporary_path.open("w", encoding="utf-8") as test_file,
    ):
        for (lemma, _), rows in words.items():
            lines = (f"{lemma}\t{form}\t{tags}\n" for _, form, tags in sorted(rows))
            if get_bucket(lemma, BUCKET_COUNT):
                train_file.writelines(lines)
            elif rows[0][2].startswith("N;"):
                test_file.writelines(lines)
    return train, test


if __name__ == "__main__":
    print(*export_dictionary(), sep="\n")
