from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.listing_merge import merged

LINES = ["# A", "## B", "Some text", "More text", *(f"- [{name}]({name}.md) — {name}" for name in "abcd")]
listings = st.lists(st.sampled_from(LINES), unique=True)


def data(lines, end="\n"):
    return "".join(line + end for line in lines).encode()


@given(listings, listings, listings)
def test_what_either_added_is_kept_once_and_what_either_removed_goes(base, ours, theirs):
    result = merged(data(base), data(ours), data(theirs)).decode().splitlines()
    assert sorted(result) == sorted((set(ours) & set(theirs)) | (set(ours + theirs) - set(base)))


def test_two_added_sections_stay_whole():
    ours, theirs = (["# Top", "", f"## {name}", "", "```", name, "```"] for name in ("ours", "theirs"))
    assert merged(data(["# Top"]), data(ours, "\r\n"), data(theirs)) == data([*theirs, *ours[2:]], "\r\n")


def test_a_line_moved_on_one_side_stays_moved():
    base, moved = ["# A", LINES[4], "# B"], ["# A", "# B", LINES[4]]
    added = ["Top", *base]
    assert merged(data(base), data(moved), data(added)) == data(["Top", *moved])
    assert merged(data(base), data(added), data(moved)) == data(["Top", *moved])


def test_a_file_has_one_entry_whoever_changed_it():
    old, ours, theirs = ([f"- [a](a.md) — {hint}"] for hint in ("old", "ours", "theirs"))
    assert merged(data(old), data(ours), data(theirs)) == data(ours)
    assert merged(data(old), data([*old, "Note"]), data(theirs)) == data([*theirs, "Note"])
