import ast
import doctest
import importlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FLOORS = {"text": 1, "plugins": 2, "decoders": 3, "channels": 3, "ecc": 3, "scenarios": 4, "simulator": 4}
FRONT_DOOR = 5


def modules():
    for folder in [*FLOORS, "src/unerase"]:
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = path.relative_to(ROOT).with_suffix("").parts
            parts = parts[1:] if parts[0] == "src" else ("unerase", *parts)
            if not (folder == "src/unerase" and parts[1] in FLOORS):
                yield ".".join(parts).removesuffix(".__init__"), path


def imported_folders(source):
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        yield from (([*name.split("."), ""])[1] for name in names if name.split(".")[0] == "unerase")


def upward_imports(folder, source):
    return [
        other
        for other in imported_folders(source)
        if other != folder
        and FLOORS.get(other, FRONT_DOOR) >= FLOORS[folder]
        and (folder, other) != ("simulator", "scenarios")
    ]


def test_the_check_notices_an_upward_or_sideways_import():
    assert upward_imports("text", "from unerase.plugins import Read") == ["plugins"]
    assert upward_imports("decoders", "def f():\n import unerase.ecc.stub") == ["ecc"]
    assert upward_imports("simulator", "from unerase import run") == ["run"]


def test_imports_point_down():
    faults = {
        name: upward
        for name, path in modules()
        if (folder := ([*name.split("."), ""])[1]) in FLOORS
        and (upward := upward_imports(folder, path.read_text()))
    }
    assert not faults


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert sorted(listed) == sorted(name for name, path in modules() if path.name == "__init__.py")


@pytest.mark.parametrize("name", [name for name, path in modules() if ">>>" in path.read_text()])
def test_examples_in_docstrings(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed
