"""The wheel holds what an installed segmorph needs, and declares what it imports."""

import ast
import re
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_the_data_the_templates_and_the_licence(tmp_path):
    backend = pytest.importorskip("hatchling.builders.wheel")
    [wheel] = backend.WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    patterns = ["data/**/*.*", "segmorph/**/*.py", "segmorph/reports/templates/*"]
    needed = {
        "segmorph/" + path.relative_to(ROOT).as_posix().removeprefix("segmorph/")
        for pattern in patterns
        for path in ROOT.glob(pattern)
    }
    assert needed | {"segmorph/py.typed", "segmorph/data/sources.tsv"} <= held
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in held)


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    required = project["dependencies"] + extras["dask"] + extras["django"]
    declared = {re.match(r"[\w-]+", line).group() for line in required}
    imported = {
        name.partition(".")[0]
        for path in ROOT.glob("segmorph/**/*.py")
        for name in imported_by(path)
    }
    providers = packages_distributions()
    assert not [
        name
        for name in imported - sys.stdlib_module_names - {"segmorph"}
        if declared.isdisjoint(map(str.lower, providers.get(name, ())))
    ]


def test_the_slim_build_asks_for_the_same_lowest_versions():
    full, slim = (
        tomllib.loads((directory / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        for directory in (ROOT, ROOT / "slim")
    )
    assert set(slim["dependencies"]) < set(full["dependencies"])
