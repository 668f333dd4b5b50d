"""Whatever a file holds, a reader gives memories or a clear failure."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memjog import Memjog
from memjog.formats.grammars.blocks import blocks

MARKDOWN = [
    *("\n", "\n", "\n\n", "\r", " ", "  ", "\t", "# ", "## ", "### ", "#", "- ", "* ", "1. ", "•", "```", "~~~", "---"),
    *(
        "===",
        ":",
        "word",
        "facts",
        "日本",
        "tag: user",
        "[a](a.md)",
        "[[a]]",
        "@a.md",
        "Never",
        "\x0c",
        "\x85",
        "..",
        "/",
    ),
]
KEYS = [
    *("name", "description", "type", "kind", "gate", "surfaces", "metadata", "origin", "created", "expires", "globs"),
    *("paths", "trigger", "applies-to", "read-when", "file-read-visibility", "when", "ambient", "index-line", "x y"),
]
WORDS = ["on", "at", "match", "gate", "all", "any", "not", "kind", "orchestration", "boot", "read", "name", "*", "{a,b"]
values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from([*WORDS, "", "created", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*WORDS, "created"]), inner, max_size=3)
    ),
    max_leaves=8,
)
markdown = st.lists(st.sampled_from(MARKDOWN), max_size=30).map("".join)
fields = st.dictionaries(st.sampled_from(KEYS), values, max_size=4)
documents = st.builds(
    lambda keys, body: "---\n" + "".join(f"{k}: {json.dumps(v)}\n" for k, v in keys.items()) + f"---\n{body}",
    fields,
    markdown,
)
records = st.lists(st.builds(lambda keys, body: {"name": "a", "body": body} | keys, fields, markdown), max_size=2)
files = (markdown | documents | records.map(json.dumps) | values.map(json.dumps)).map(str.encode) | st.binary()


@pytest.mark.parametrize(
    ("format", "name"),
    [
        *(("fulcrum", "a.md"), ("fulcrum", "MEMORY.md"), ("turbodev", "a.md"), ("slicc", "a.md"), ("fx", "a.json")),
        *(("crouter", "a.md"), ("cursor", "a.mdc"), ("codex", "MEMORY.md"), ("gemini", "GEMINI.md")),
        *(("instructions", "AGENTS.md"), ("json", "a.json")),
    ],
)
@settings(max_examples=40)
@given(data=files)
@example(data=b'[{"name": "a", "body": "one"}, {"name": "a", "body": "two"}]')
def test_any_file_is_imported_once_or_refused(tmp_path, format, name, data):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    (path := folder / "source" / name).parent.mkdir()
    path.write_bytes(data)
    sources = Memjog(home=folder / "home").sources
    first = sources.import_(format, path, scope="user", apply=True)
    json.dumps(first.to_json())
    second = sources.import_(format, path, scope="user").counts
    assert (second["create"], second["update"], second["unchanged"]) == (0, 0, first.counts["create"])


@given(markdown)
def test_splitting_into_blocks_drops_no_word(text):
    text = text.replace("\r", "\n")
    words = re.findall("word|facts|日本|Never", text)
    assert re.findall("word|facts|日本|Never", "\n".join(block.text for block in blocks(text))) == words
