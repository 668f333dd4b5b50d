import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.fronts.http.panel.markdown import memory_links, tree


def inline(text, category=""):
    (paragraph,) = tree(text, category)
    return paragraph["children"]


def walk(nodes):
    for node in nodes:
        if isinstance(node, dict):
            yield node
            yield from walk(node["children"])


def test_links_to_memories_are_found_outside_code():
    text = "[[a]] [[b/c#part|shown]] [d](d.md) [e](../e%20f.md#x) `[[no]]`\n\n```\n[[no]]\n```"
    assert list(memory_links(tree(text, "facts"))) == ["a", "b/c", "facts/d", "e f"]
    assert inline("[[b/c#part|shown]]")[0]["children"] == ["shown"]


def test_html_is_text_and_an_image_is_a_link():
    assert inline("<b onclick=x>hi</b>") == ["<b onclick=x>hi</b>"]
    assert inline("![a cat](https://example.com/c.png)") == [
        {"tag": "a", "url": "https://example.com/c.png", "children": ["Image: a cat"]}
    ]


def test_a_label_keeps_its_own_line_and_a_task_gets_a_box():
    nodes = inline("Use\n**pnpm** here.\n**Why:** speed")
    assert [node["tag"] for node in walk(nodes)] == ["strong", "br", "strong"]
    assert list(walk(tree("- [x] Done")))[-1]["children"] == ["☑ Done"]


def test_a_bare_address_is_a_link_without_its_full_stop():
    assert inline("See https://example.com/a.")[1:] == [
        {"tag": "a", "url": "https://example.com/a", "children": ["https://example.com/a"]},
        ".",
    ]


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "data:image/png;base64,AA", "//example.com", "ssh://x", "/v1"]
)
def test_no_other_address_is_followed(address):
    assert not any("url" in node for node in walk(tree(f"[a]({address}) ![b]({address}) <{address}>")))


@pytest.mark.parametrize("text", ["> " * 5000, "*a **a " * 3000 + "b" + " a** a*" * 3000, "[" * 9000], ids=range(3))
def test_deep_nesting_stays_shallow(text):
    assert json.dumps(tree(text))


@given(st.lists(st.sampled_from([*"[]()!*_`|<>#-\n ~a", "[[", "]]", "http://x", "javascript:", "1. ", "x.md"])))
def test_any_text_gives_only_known_nodes(pieces):
    for node in walk(tree("".join(pieces))):
        assert node.keys() <= {"tag", "children", "url", "memory", "start"}
        assert node["tag"] not in ("img", "script", "")
        assert node.get("url", "http://").startswith("http://")
