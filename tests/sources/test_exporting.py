"""An export keeps its format's limits, says what it could not hold, and imports back."""

import json
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memjog import ConflictError, DeniedError, Memjog
from memjog.formats import EXPORTS

PIECES = ["a", "Zed", "日本", "é", "🙂", " ", " ", ": ", " #1", '"', "'", "\\", "[x](y.md)", "*", "- ", "C#", "\u2028"]
TRAPS = ["\n", "\n\n", "\n## facts\n", "\n### Forged\n", "\n- forged", "\n---\n", "\n```\n", "\n~~~", "\ntag: user\n"]
lines = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: "w" + "".join(pieces) + "w")
texts = st.lists(st.sampled_from(PIECES + TRAPS), max_size=8).map("".join)
surfaces = st.sampled_from(
    [[], [{"on": "read", "match": ["*.go", "a/**"]}], [{"on": "boot", "at": "name", "gate": {"agent": "qa"}}]]
)
memories = st.lists(
    st.fixed_dictionaries(
        {
            "content": texts,
            "category": st.sampled_from(["preferences", "decisions", "architecture", "facts"]),
            "title": lines,
            "description": lines,
            "type": st.sampled_from(["user", "feedback", "project"]),
            "when": st.none() | lines,
            "surfaces": surfaces,
            "gate": st.sampled_from([None, {"depth": {"lt": 1}}, {"not": {"agent": ["a", "b"]}}]),
            "ambient": st.just(False),
        }
    ),
    min_size=1,
    max_size=4,
)


def whole(memory, *keys):
    return [getattr(memory, key) for key in ("name", "title", "description", "type", "kind", "body", *keys)]


KEPT = {
    "fulcrum": lambda m: whole(m, "when", "surfaces", "gate", "ambient"),
    "json": lambda m: whole(m, "when", "surfaces", "gate", "ambient", "created"),
    "crouter": lambda m: whole(m, "preview", "surfaces", "gate", "ambient"),
    "slicc": lambda m: [m.category, m.type, [w for w in m.body.replace("#", "").split() if w not in ("```", "~~~")]],
    "turbodev": lambda m: [m.category, m.body.split()],
    "fx": lambda m: [m.body],
}


@pytest.mark.parametrize("format", EXPORTS)
@settings(max_examples=20)
@given(memories=memories)
def test_export_then_import_gives_back_all_that_the_format_holds(tmp_path, format, memories):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    old, new = Memjog(home=folder / "old"), Memjog(home=folder / "new")
    for number, memory in enumerate(memories):
        old.save(**memory | {"content": f"{memory['content']} n{number}", "name": f"m{number}"})
    assert old.sources.export(format, folder / "out").count == len(memories)
    assert new.sources.import_(format, folder / "out", scope="user", apply=True).counts == {"create": len(memories)}
    before, after = ([KEPT[format](side.read(m.name)) for m in side.list()] for side in (old, new))
    assert sorted(after, key=repr) == sorted(before, key=repr)


def test_the_files_are_as_those_tools_write_them(memjog, tmp_path):
    memjog.save("Likes tea", category="preferences", title="Drink")
    memjog.save("Port is 81", surfaces=[{"on": "pre-command", "match": "rm *", "block": True}], gate={"agent": "qa"})
    exports = {format: memjog.sources.export(format, tmp_path / format) for format in EXPORTS}
    assert (tmp_path / "fx").read_text() == '[\n  "Likes tea",\n  "Port is 81"\n]\n'
    assert (
        tmp_path / "turbodev"
    ).read_text() == "# Project Memory\n\n## preferences\n- Likes tea\n\n## facts\n- Port is 81\n"
    assert (
        (tmp_path / "slicc")
        .read_text()
        .startswith("## Preferences\n\n### Drink\ntag: feedback\n\nLikes tea\n\n## Facts")
    )
    assert "- [Drink](preferences/drink.md) — Likes tea\n" in (tmp_path / "fulcrum/MEMORY.md").read_text()
    keys = yaml.safe_load((tmp_path / "crouter/facts/port-is-81.md").read_text().split("---")[1])
    assert (keys["kind"], keys["when-and-why-to-read"], keys["gate"]) == ("knowledge", "Port is 81", {"kind": "qa"})
    assert keys["surfaces"] == [
        {"on": "boot", "at": "preview"},
        {"on": "pre-command", "match": "rm *", "at": "preview"},
    ]
    assert "cannot block" in exports["crouter"].losses[0].reason
    for format in ("fx", "turbodev", "slicc", "fulcrum"):
        assert any("`surfaces`" in loss.reason for loss in exports[format].losses)
    assert exports["json"].losses == ()


@pytest.mark.slow
@pytest.mark.parametrize(("format", "limit"), [("slicc", 16_384), ("fx", 1 << 20)])
def test_what_does_not_fit_is_left_out_whole_and_named(memjog, run, tmp_path, format, limit):
    for name in "abc":
        memjog.save(f"{name} " + "é " * (limit // 8), name=name)
    assert "Left out" in run("export", format, "--to", tmp_path / "out").stdout
    assert (tmp_path / "out").stat().st_size <= limit
    assert memjog.sources.import_(format, tmp_path / "out", scope="user").counts == {"create": 2}


def test_nothing_is_overwritten_unasked(memjog, home, tmp_path, write):
    memjog.save("One", name="one")
    theirs = write(tmp_path / "store/MEMORY.md", "Theirs")
    with pytest.raises(ConflictError, match="--force"):
        memjog.sources.export("fulcrum", tmp_path / "store")
    assert [path.read_text() for path in theirs.parent.iterdir()] == ["Theirs"]
    memjog.sources.export("fulcrum", tmp_path / "store", force=True)
    assert "one.md" in theirs.read_text()
    with pytest.raises(DeniedError):
        memjog.sources.export("fulcrum", home / ".memjog/memory", force=True)


def test_each_memory_that_stays_behind_is_named(memjog, project, tmp_path, write):
    memjog.save("Narrow", name="same", scope="local")
    memjog.save("Wide", name="same", scope="user")
    memjog.save("Old", name="old", expires="2001-01-01")
    memjog.save("The agent's", name="theirs", scope="agent:qa")
    write(project / ".memjog/memory/planted.md", "Untrusted")
    export = memjog.sources.export("fx", f"{tmp_path}/fx/")
    assert json.loads((tmp_path / "fx/memories.json").read_text()) == ["Narrow"]
    assert {loss.name for loss in export.losses if loss.left_out} == {"same", "old", "theirs", "planted"}


def test_json_carries_every_scope_and_unknown_key_but_no_secret(memjog, user, tmp_path, write, secret):
    write(user / "a.md", f"---\ncolour: red\ntoken: {secret}\n---\nBy hand")
    memjog.save("The agent's", name="b", scope="agent:qa")
    memjog.sources.export("json", tmp_path / "all.json")
    assert secret not in (tmp_path / "all.json").read_text()
    other = Memjog(home=tmp_path / "other")
    other.sources.import_(path=tmp_path / "all.json", user=True, apply=True)
    assert "colour: red" in Path(other.read("a", scope="user").path).read_text()
    assert other.read("b", scope="agent:qa").body == "The agent's"


def test_fx_gets_its_entries_back_in_their_order(memjog, tmp_path, write):
    texts = [f"{letter} comes next" for letter in "QWERTYUIOPAS"]
    memjog.sources.import_("fx", write(tmp_path / "in.json", json.dumps(texts)), user=True, apply=True)
    memjog.sources.export("fx", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == texts


@pytest.mark.parametrize("format", ["fulcrum", "crouter", "json"])
def test_cues_and_rules_come_back_from_an_export(memjog, tmp_path, format):
    saved = memjog.save(
        "Use pnpm", name="pnpm", cues=["add a package"], rules=[{"on": "pre-command", "match": "npm *"}]
    )
    export = memjog.sources.export(format, f"{tmp_path}/out/")
    assert any("`rules`" in loss.reason for loss in export.losses) == (format != "json")
    memjog.sources.import_(format, export.path, scope="user", apply=True)
    copy = memjog.read("pnpm", scope="user")
    assert (copy.cues, copy.rules) == (saved.memory.cues, saved.memory.rules)
