"""Options that several commands share."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import wraps
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any, TypeVar

import click

from segmorph.core.errors import DataError
from segmorph.corpus.options import ReadOptions

if TYPE_CHECKING:
    from segmorph.core.tags import Tagset

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
U = TypeVar("U")


class DeviceName(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


class ReportFormat(StrEnum):
    table = "table"
    json = "json"


class HyphenMode(StrEnum):
    boundaries = "boundaries"
    spelling = "spelling"


class EnumChoice(click.Choice):  # type: ignore[type-arg]  # generic only since click 8.2
    """Converts a choice to a member of `enum`."""

    def __init__(self, enum: type[StrEnum]) -> None:
        super().__init__([member.value for member in enum])
        self._enum = enum

    def convert(self, value: Any, param: Any, ctx: Any) -> StrEnum:
        return self._enum(super().convert(value, param, ctx))


gold_option = click.option(
    "--gold", type=Path, required=True, metavar="FILE", help="The correct forms."
)
style_option = click.option(
    "--format",
    "style",
    type=EnumChoice(ReportFormat),
    default="table",
    show_default=True,
    help="JSON has every figure, unrounded.",
)
language_option = click.option(
    "--lang", metavar="CODE", help="A language's stored model, as in ces."
)
model_option = click.option("--model", type=Path, metavar="PATH", help="A model's file.")
dev_option = click.option(
    "--dev", type=Path, metavar="FILE", help="Chooses settings and checkpoints only."
)
settings_option = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A system's setting."
)
seed_option = click.option(
    "--seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="The same seed gives the same model.",
)
hints_option = click.option(
    "--hints", type=Path, metavar="FILE", help="Lemmas' inherent tags, as lemma<TAB>tags."
)
words_option = click.option(
    "--words",
    metavar="FILE|none",
    help="A word list, text, or Hunspell .dic. By default a language's own.",
)
columns_option = click.option(
    "--columns",
    default="",
    metavar="LIST",
    help="The data's columns in order, as in lemma,tags,form.",
)
encoding_option = click.option(
    "--encoding",
    default="utf-8",
    show_default=True,
    metavar="NAME",
    help="Of files with no byte order mark, as in cp1250.",
)
tag_separator_option = click.option(
    "--tag-separator",
    default="",
    metavar="TEXT",
    help="What delimits tags in the data, if not ; or a space.",
)
variant_separator_option = click.option(
    "--variant-separator",
    default="",
    metavar="TEXT",
    help="What delimits a form's variants; in wide files, /.",
)
hyphens_option = click.option(
    "--hyphens",
    type=EnumChoice(HyphenMode),
    help="What the hyphens in the data's forms are, as in ev-ler.",
)


def make_device_option(default: str) -> Callable[[F], F]:
    return click.option(
        "--device",
        type=EnumChoice(DeviceName),
        default=default,
        show_default=True,
        help="Where networks run.",
    )


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading tables, and pass them to `command` as `read_options`."""

    @columns_option
    @encoding_option
    @tag_separator_option
    @variant_separator_option
    @hyphens_option
    @wraps(command)
    def run_command(*context: click.Context, **arguments: Any) -> None:
        names = ("columns", "encoding", "tag_separator", "variant_separator", "hyphens")
        read_options = make_read_options(**{name: arguments.pop(name) for name in names})
        command(*context, read_options=read_options, **arguments)

    return run_command


class ListingCommand(click.Command):
    """Lets an option that can be repeated take a list, as in ``--train a.tsv b.tsv``."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        repeatable = {name for option in self.params if option.multiple for name in option.opts}
        expanded: list[str] = []
        for argument in args:
            if len(expanded) > 1 and expanded[-2] in repeatable and not argument.startswith("-"):
                expanded.append(expanded[-2])
            expanded.append(argument)
        return super().parse_args(ctx, expanded)


def parse_column_names(columns: str) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in columns.split(",")) if columns else ()


def make_read_options(
    *, columns: str = "", hyphens: str | None = None, **others: str
) -> ReadOptions:
    return ReadOptions(parse_column_names(columns), hyphens=hyphens and str(hyphens), **others)


def read_hints(path: Path | None, main_options: ReadOptions) -> "dict[str, Tagset]":
    from segmorph.corpus import as_hints

    return as_hints(path, get_side_options(path, main_options))


def shorten_paths(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's name, with as little of its path as tells it from the others."""

    def shorten_path(path: Path) -> str:
        others = [other.parts for other in set(paths) - {path}]
        for start in reversed(range(len(path.parts))):
            if all(other[start - len(path.parts) :] != path.parts[start:] for other in others):
                return str(Path(*path.parts[start:]))
        return str(path)

    return {path: shorten_path(path) for path in paths}


def parse_pairs(arguments: Sequence[str] | None, option: str, syntax: str) -> list[tuple[str, str]]:
    """The two sides of each ``A=B``. UD features keep their own ``=``, and so does a form."""
    parsed = []
    for text in arguments or ():
        features = re.match(r"(?:[^=]*[A-Z][a-z]+(?:\[\w+\])?=[A-Z\d][\w,]*)+(?==)", text)
        before = features[0] if features else text.partition("=")[0]
        name, value = before.strip(), text[len(before) + 1 :].strip()
        if not name or not value:
            raise DataError(f"{option} takes {syntax}, not {text!r}")
        parsed.append((name, value))
    return parsed


def parse_settings(arguments: Sequence[str] | None) -> dict[str, Any]:
    """The values of ``--set``, as JSON where they are valid JSON and as text otherwise."""
    settings: dict[str, Any] = {}
    for name, value in parse_pairs(arguments, "--set", "NAME=VALUE"):
        try:
            settings[name] = json.loads(value)
        except (ValueError, RecursionError):
            settings[name] = value
    return settings


def require_one(choice: str, first: T | None, second: U | None) -> T | U:
    if first and second:
        raise DataError(f"give {choice}, not both")
    if value := first or second:
        return value
    raise DataError(f"give {choice}")


def get_word_source(words: str | None) -> "str | EllipsisType":
    """What ``--words`` gave, or Ellipsis for the model's own list."""
    return ... if words is None else words


def get_side_options(path: Path | None, main_options: ReadOptions) -> ReadOptions:
    """Return the options for a file of hints or corrections, which has columns of its own.

    Raises:
        DataError: The file is UTF-8, which the code page of ``--encoding`` would silently garble.
    """
    from segmorph.corpus.text import get_encoding

    encoding = main_options.encoding
    if path and path.is_file() and encoding.lower().replace("_", "-") not in ("utf-8", "utf8"):
        content = path.read_bytes()
        is_utf8 = not content.isascii() and content.decode("utf-8", "ignore").encode() == content
        if is_utf8 and get_encoding(content, encoding) == encoding != "utf-8-sig":
            raise DataError(
                f"{path} is UTF-8, but --encoding {encoding} applies to every file that has no "
                f"byte order mark; save it as UTF-8 with one, or as {encoding}"
            )
    return replace(main_options, columns=(), lemma_column="", hint_column="")
