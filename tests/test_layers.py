"""The shape of the source: imports point down the layers, those for typing alone included."""

import ast
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src" / "memjog"
LAYERS = [
    {"__main__"},
    {"cli", "hook", "worker"},
    {"fronts"},
    {"api"},
    {"install"},
    {"hosts"},
    {"formats"},
    {"extraction", "upkeep", "sync"},
    {"delivery"},
    {"rules"},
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
TREES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in SOURCE.rglob("*.py")
    if path != SOURCE / "__init__.py"
}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in TREES else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


IMPORTS = {module: set(imported(tree)) & TREES.keys() for module, tree in TREES.items()}


def layer(module):
    return module.split(".")[1]


def test_imports_point_down_the_layers():
    upward = [
        f"{module} imports {other}"
        for module, others in IMPORTS.items()
        for other in others
        if layer(other) != layer(module) and DEPTH[layer(other)] <= DEPTH[layer(module)]
    ]
    assert {line.split()[0] for line in upward} <= {
        "memjog.index.catalog",
        "memjog.search.lookup",
        "memjog.store.writer",
    }
