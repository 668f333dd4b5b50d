"""The shape of the source: imports point down the layers and never in a circle, those for typing alone included."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src" / "memjog"
LAYERS = [
    {"__main__"},
    {"cli", "hook", "worker"},
    {"fronts"},
    {"doctor"},
    {"api"},
    {"responding"},
    {"install", "suggestions"},
    {"hosts"},
    {"sources"},
    {"formats"},
    {"extraction", "upkeep", "sync"},
    {"delivery"},
    {"rules"},
    {"runs"},
    {"conversations"},
    {"citations"},
    {"search"},
    {"index"},
    {"approvals"},
    {"store"},
    {"shell", "redaction"},
    {"memory"},
    {"errors", "host_names"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


@pytest.fixture(scope="module")
def trees():
    paths = set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}
    names = {path: ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts) for path in paths}
    return {name.removesuffix(".__init__"): ast.parse(path.read_text("utf-8")) for path, name in names.items()}


def imported(tree, trees):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in trees else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.fixture(scope="module")
def imports(trees):
    return {module: set(imported(tree, trees)) & trees.keys() for module, tree in trees.items()}


def layer(module):
    return module.split(".")[1]


@pytest.mark.slow
def test_imports_point_down_the_layers(imports):
    upward = [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        if layer(other) != layer(module) and DEPTH[layer(other)] <= DEPTH[layer(module)]
    ]
    assert sorted(upward) == []


def test_there_is_no_circle_of_imports(trees, imports):
    assert set(TopologicalSorter(imports).static_order()) == trees.keys()


def test_no_class_name_means_two_things(trees):
    places = {}
    for module, tree in trees.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places.setdefault(node.name, []).append(module)
    assert {name: modules for name, modules in places.items() if len(modules) > 1} == {}
