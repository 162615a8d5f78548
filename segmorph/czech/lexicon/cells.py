"""The tags of Czech, and the school names of the fourteen cells of a noun."""

# The locative is ESS, as in UniMorph Czech.
CASES = ("NOM", "GEN", "DAT", "ACC", "VOC", "ESS", "INS")
GENDERS = ("MASC;ANIM", "MASC;INAN", "FEM", "NEUT")
CLOSED_CLASSES = ("PRO", "DET", "NUM")
KINDS = frozenset({"PERSON", "SURNAME", "PLACE", "STREET", "BRAND"})  # what a name is the name of

CELL_CODES = {
    f"{number[0]}{position}": frozenset({"N", case, number})
    for number in ("SG", "PL")
    for position, case in enumerate(CASES, start=1)
}
