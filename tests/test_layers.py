"""Imports point one way, and importing starts nothing heavy."""

import ast
import subprocess
import sys

import pytest

import asktwice
from asktwice.data.paths import PACKAGE

# A layer may import only from those below it. Names in one layer never import each other.
LAYERS = [
    {"__init__", "__main__"},
    {"cli", "compendium"},
    {"reporting"},
    {"loading", "simulation"},
    {"runs", "experiment", "files"},
    {"tasks"},
    {"papers", "consistency"},
    {"comprehension", "concepts"},
    {"stats", "respondents", "display"},
    {"data"},
    {"errors", "defaults"},
]
FILES = sorted(PACKAGE.rglob("*.py"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def depth(name):
    return next((i for i, layer in enumerate(LAYERS) if name in layer), len(LAYERS))  # Else a small module.


def test_imports_point_down():
    upward = [
        (str(path.relative_to(PACKAGE)), name)
        for path in FILES
        for name in imports(path)
        if name.startswith("asktwice.") and (other := name.split(".")[1]) != part(path)
        if depth(other) < depth(part(path)) or depth(other) == depth(part(path)) < len(LAYERS)
    ]
    assert upward == []


def test_no_analysis_sees_the_published_numbers():
    readers = {path.parent.name for path in FILES for name in imports(path) if "published" in name.split(".")}
    assert readers == {"scorecard"}


def test_one_module_talks_to_r():
    assert {path.name for path in FILES for name in imports(path) if name.startswith("rpy2")} == {
        "r_bridge.py"
    }


def test_importing_everything_starts_no_r_torch_or_network():
    # These are torch code, loaded with a model.
    torch_code = (
        "batch caches cpu decoding drawing memory packed packing padded plain proof routes slotted weighing"
    )
    left_out = {PACKAGE / "respondents" / f"{name}.py" for name in torch_code.split()}
    modules = [
        ".".join(p.relative_to(PACKAGE.parent).with_suffix("").parts)
        for p in FILES
        if p.stem != "__main__" and p not in left_out
    ]
    code = f"""
import importlib, sys
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
for name in {modules}: importlib.import_module(name.removesuffix(".__init__"))
print(sorted({{"rpy2", "torch", "transformers"}} & set(sys.modules)))"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_the_public_names():
    assert all(callable(getattr(asktwice, name)) for name in asktwice.__all__)
    assert set(asktwice.__all__) >= {"run", "score", "report", "load", "generate_items", "write_experiment"}
    with pytest.raises(AttributeError):
        asktwice.nothing  # noqa: B018
