import ast
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src" / "memjog"
LAYERS = [
    {"__main__"},
    {"cli"},
    {"server", "client", "hook", "worker"},
    {"toolbox"},
    {"mcp", "slash", "wire"},
    {"api"},
    {"hosts"},
    {"formats"},
    {"extraction", "upkeep"},
    {"delivery"},
    {"search"},
    {"store"},
    {"memory"},
    {"errors", "__version__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down_the_layers():
    upward = []
    for path in set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}:
        own = path.relative_to(SOURCE).with_suffix("").parts[0]
        others = {name.split(".")[1] for name in imported(path) if name.startswith("memjog.")} - {own}
        upward += [f"{path.relative_to(SOURCE)} imports {other}" for other in others if DEPTH[other] <= DEPTH[own]]
    assert upward == []
