import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.errors import InvalidError
from memjog.memory.listing import Listing, entry, entry_line
from memjog.memory.names import checked_name, links, relink, slug


@pytest.mark.parametrize(
    "line",
    [
        *(f"- [A](a.md){separator} notes" for separator in (" —", " -", ":", " --")),
        "- ★ [**A**](a.md) notes",
        "- **[A](./a.md)** — notes",
        "1. [a.md](<a.md>) — notes",
        "- a.md — notes",
        "| `a.md` | notes |",
        "[[a]] notes",
    ],
)
def test_the_many_shapes_of_an_entry(line):
    assert entry(line) == ("a.md", "notes")


@pytest.mark.parametrize(
    "line",
    [
        "- Staging uses port 8081",
        "- [A](a.md) · [B](b.md)",
        "- **Retries**: off for now. See [notes](a.md).",
        "_One line each: `- [Title](file.md)`_",
        "- [Rules](../../CLAUDE.md) — outside",
        "- [Board](https://example.com/a.md) — elsewhere",
    ],
)
def test_any_other_line_is_the_persons_own(line):
    listing = Listing(f"# Index\n\n## Mine\n{line}\n".encode())
    assert listing.notes() == f"## Mine\n{line}"
    assert listing.hints() == {}


def test_only_the_changed_line_changes():
    listing = Listing(b"\xef\xbb\xbf# Index\r\n* [A](a.md): old\r\n* [B](b.md): gone\r\nMine \xe4\xb8\xad\xff")
    listing.put("a.md", "new")
    listing.put("b.md", None)
    listing.put("c.md", "added")
    assert listing.to_bytes() == b"\xef\xbb\xbf# Index\r\nnew\r\nMine \xe4\xb8\xad\xff\r\nadded\r\n"


@given(st.text(max_size=20), st.text(), st.text())
def test_no_title_or_description_forges_or_loses_an_entry(name, title, description):
    try:
        file = checked_name(name) + ".md"
    except InvalidError:
        return
    listing = Listing(entry_line(file, title, description).encode())
    assert list(listing.hints()) == [file]
    assert listing.notes() == ""


@given(st.text())
def test_any_text_gives_a_legal_name(text):
    assert checked_name(slug(text))


def test_names_keep_apart_what_differs():
    titles = ["C#", "C++", "C", "🚀", "🎉", "部署到生产环境", "테스트 규칙"]
    assert len(set(map(slug, titles))) == len(titles)
    assert "note" not in map(slug, titles)


@pytest.mark.parametrize(
    "name", ["../x", "/x", "a//b", ".git/x", "a\\b", "a\nb", "MEMORY", "x/memory.md", "nul", "x" * 300]
)
def test_names_that_are_refused(name):
    with pytest.raises(InvalidError, match="cannot be a name"):
        checked_name(name)


def test_links_outside_code():
    body = "See [[a]], [[b|the other]] and `[[ -f x ]]`.\n```\n[[c]]\n```"
    assert links(body) == ["a", "b"]
    assert relink(body, {"b": "z", "c": "z"}.get) == body.replace("[[b|", "[[z|")


SHAPES = ["- [A]({}.md) — says", "[[{}]] says", "1. {}.md: says", "* [A](./{}%2Emd)", "See {}.md and [it](x.md)", ""]
NAMES = ["a", "ba", "sub/a", "é", *(f"n{number}" for number in range(20))]


@given(
    st.lists(st.builds(str.format, st.sampled_from(SHAPES), st.sampled_from(NAMES[:6]))),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.permutations(NAMES),
)
def test_searching_for_an_entry_finds_what_parsing_every_line_would(lines, end, encoding, names):
    expected = {entry(line)[0]: (number, line) for number, line in enumerate(lines) if entry(line)}
    listing = Listing(end.join(lines).encode(encoding))
    assert [listing.find(f"{name}.md") for name in names] == [expected.get(f"{name}.md") for name in names]


@pytest.mark.parametrize(("old", "added"), [(b"", b"new\n"), (b"Mine\r\n", b"new\r\n"), (b"Mine", b"\nnew\n")])
def test_a_new_entry_can_be_appended_and_a_changed_one_cannot(old, added):
    listing = Listing(old)
    listing.put("a.md", "new")
    assert (listing.appended(), listing.to_bytes()) == (added, old + added)
    listing = Listing(b"- [A](a.md)\n")
    listing.put("a.md", "new")
    assert listing.appended() is None
