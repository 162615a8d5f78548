"""Write the generated files of the manual: the API reference and the README's plot.

python docs/build.py
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from segmorph.reports.plots import draw_bars

DOCS = Path(__file__).parent

# By module to import from. `module:name` is a type that callers receive and need not import.
PUBLIC_NAMES = {
    "segmorph": """load fit Inflector Request Answer core.system:Candidate
        inflector.requests:Explanation core.examples:Segment Analysis inflector.summary:Summary
        core.system:HeldOut SegmorphError DataError TagError ModelError SourceError""",
    "segmorph.corpus": "read_corpus ReadOptions language_corpus SourceNote",
    "segmorph.evaluation": """evaluate compare learning_curve pool vote oracle Ensemble Scores
        Outcome Accuracy evaluation.scores:PValues Comparison SystemResult""",
    "segmorph.evaluation.estimator": "InflectionEstimator",
    "segmorph.composability": "study Study",
    "segmorph.templating.jinja": "install",
}
TYPE_ALIASES = {
    "inflector.requests": "Tags KnownForms Paradigm",
    "core.tags": "Tagset",
    "core.files": "StrPath",
    "corpus.loading": "Data",
    "corpus.hints": "Hints",
    "corpus.wordlists": "Words",
}
HEADER = """# API reference

`python docs/build.py` generates this page from the docstrings. [Python](python.md) is the guide.
"""
_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises):\n((?:    .*\n?)+)", re.MULTILINE)

Definition = ast.ClassDef | ast.FunctionDef


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def format_type(annotation: ast.expr | None) -> str:
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return annotation.value
    return ast.unparse(annotation) if annotation else ""


def format_code(text: str) -> str:
    return text and f"`{text}`"


def parse_docstring(node: Definition) -> tuple[str, dict[str, list[str]]]:
    """Return the description of `node` without doctests, and the entries of each section."""
    text = (ast.get_docstring(node) or "").partition(">>>")[0].replace("``", "`")
    sections = {
        name: [" ".join(entry.split()) for entry in re.split(r"\n(?=    \S)", body)]
        for name, body in _SECTION.findall(text)
    }
    return re.sub(r"\n{3,}", "\n\n", _SECTION.sub("", text)).strip(), sections


def find_constructor(node: ast.ClassDef) -> ast.FunctionDef | None:
    functions = (child for child in node.body if isinstance(child, ast.FunctionDef))
    return next((function for function in functions if function.name == "__init__"), None)


def list_parameters(node: Definition) -> dict[str, tuple[str, str]]:
    """Return the type and default of each parameter of a function, or field of a class."""
    if isinstance(node, ast.ClassDef):
        if constructor := find_constructor(node):
            return list_parameters(constructor)
        return {
            ast.unparse(field.target): (
                format_type(field.annotation),
                ast.unparse(field.value) if field.value else "",
            )
            for field in node.body
            if isinstance(field, ast.AnnAssign)
        }
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = dict(zip(positional[::-1], arguments.defaults[::-1], strict=False))
    defaults |= {
        k: v for k, v in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if v
    }
    return {
        parameter.arg: (
            format_type(parameter.annotation),
            ast.unparse(defaults[parameter]) if parameter in defaults else "",
        )
        for parameter in (*positional, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
        if parameter and parameter.arg != "self"
    }


def format_signature(node: ast.FunctionDef, has_types: bool) -> str:
    """Return the signature; without `has_types`, only the result has a type."""
    if any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        return f"{node.name}: {format_type(node.returns)}"
    arguments = ast.parse(ast.unparse(node)).body[0].args  # type: ignore[attr-defined]
    for parameter in ast.walk(arguments):
        if isinstance(parameter, ast.arg):
            type_name = format_type(parameter.annotation) if has_types else ""
            parameter.annotation = ast.Name(type_name) if type_name else None
    parameters = re.sub(r"^self(, )?", "", ast.unparse(arguments))
    return f"{node.name}({parameters}) -> {format_type(node.returns)}"


def render_definition(node: Definition, owner: str = "") -> Iterator[str]:
    """Yield the Markdown blocks of a function, or of a class and its documented members.

    Raises:
        ValueError: The docstring is missing, or its parameters are not those of the code.
    """
    name = f"{owner}.{node.name}" if owner else node.name
    description, sections = parse_docstring(node)
    entries = dict(
        entry.split(": ", 1) for entry in sections.get("Args", sections.get("Attributes", []))
    )
    parameters = list_parameters(node)
    is_function = isinstance(node, ast.FunctionDef)
    quoted_names = re.findall(r"\w+", " ".join(description.split("`")[1::2]))
    is_described = not is_function or parameters.keys() <= {*quoted_names}
    if not description or ([*entries] != [*parameters] if entries else not is_described):
        raise ValueError(f"the docstring of {name} must describe {', '.join(parameters) or 'it'}")

    yield f"{'####' if owner else '###'} {name}"
    if isinstance(node, ast.FunctionDef):
        yield format_code(format_signature(node, has_types=not entries))
    elif node.bases:
        yield f"Bases: {', '.join(format_code(ast.unparse(base)) for base in node.bases)}"
    yield description
    if entries:
        yield format_table(
            ["Parameter" if "Args" in sections else "Attribute", "Type", "Default", "Description"],
            ([*map(format_code, (key, *parameters[key])), text] for key, text in entries.items()),
        )
    if "Returns" in sections:
        yield f"**Returns:** {' '.join(sections['Returns'])}"
    for entry in sections.get("Raises", ()):
        yield "**Raises** `{}`: {}".format(*entry.split(": ", 1))
    for member in () if is_function else node.body:
        is_public = isinstance(member, ast.FunctionDef) and not member.name.startswith("_")
        if is_public and ast.get_docstring(member):
            yield from render_definition(member, node.name)


def parse_definition(module: str, name: str) -> Definition:
    if ":" in name:
        module, name = f"segmorph.{name}".split(":")
    source = inspect.getsource(getattr(import_module(module), name))
    [node] = ast.parse(textwrap.dedent(source)).body
    assert isinstance(node, Definition)
    return node


def list_type_aliases() -> Iterator[list[str]]:
    for module, names in TYPE_ALIASES.items():
        for node in ast.parse(inspect.getsource(import_module(f"segmorph.{module}"))).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in names.split():
                yield [format_code(ast.unparse(part)) for part in (node.targets[0], node.value)]


def render_api_reference() -> str:
    blocks = [HEADER.strip()]
    for module, names in PUBLIC_NAMES.items():
        blocks.append(f"## {module}")
        for name in names.split():
            heading, *body = render_definition(parse_definition(module, name))
            source_module = name.rpartition(":")[0]
            note = [f"Defined in `segmorph.{source_module}`."] if source_module else []
            blocks += [heading, *note, *body]
    blocks += ["## Type aliases", format_table(["Name", "Type"], list_type_aliases())]
    return "\n\n".join(blocks) + "\n"


def read_plotted_scores() -> tuple[list[str], dict[str, list[float]]]:
    """Return the languages and each system's accuracies, from a table of the results page."""
    page = (DOCS / "results.md").read_text(encoding="utf-8")
    block = page.partition("<!-- sigmorphon large -->")[2].partition("<!-- end -->")[0]
    headings, _, *rows = (
        line.strip("| ").split(" | ") for line in block.splitlines() if line.startswith("|")
    )
    rows = sorted((row for row in rows if " " not in row[0]), key=lambda row: -float(row[1]))
    series = {
        heading.replace("Overall", "segmorph"): [float(row[index]) for row in rows]
        for index, heading in enumerate(headings)
        if heading == "Overall" or heading.endswith(", published")
    }
    return [row[0] for row in rows], series


def render_plot() -> str:
    """Return the SVG. Its last line records the plotted values, so a test need not draw it."""
    scores = read_plotted_scores()
    svg = draw_bars(*scores, x="SIGMORPHON 2022, 7,000 training rows", y="accuracy, %")
    return f"{svg}<!-- {scores} -->\n"


if __name__ == "__main__":
    (DOCS / "api.md").write_text(render_api_reference(), encoding="utf-8")
    (DOCS / "accuracy.svg").write_text(render_plot(), encoding="utf-8")
