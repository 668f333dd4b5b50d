import unicodedata

from memjog.store.spellings import Spellings

NAMES = {"": ["Notes", "notes", "top.md"], "Notes/": ["Café.md"], "notes/": ["CAFÉ.md"]}


def test_every_spelling_is_found_and_the_exact_one_first():
    spellings = Spellings(lambda prefix: NAMES.get(prefix, []))
    assert spellings.existing(unicodedata.normalize("NFD", "notes/café.md")) == ["notes/CAFÉ.md", "Notes/Café.md"]
    assert spellings.existing("notes/other.md") == spellings.existing("top.md/x") == []


def test_a_new_path_follows_the_spelling_of_what_is_there_or_about_to_be():
    spellings = Spellings(lambda prefix: NAMES.get(prefix, []))
    assert spellings.in_use("NOTES/New/A.md") == "Notes/New/A.md"
    spellings.add("Notes/New/A.md")
    assert spellings.in_use("Notes/new/a.md") == "Notes/New/A.md"


def test_a_folder_that_cannot_be_listed_is_empty(tmp_path, write):
    write(tmp_path / "MEMORY.md", "")
    assert Spellings.on_disk(str(tmp_path)).existing("memory.md") == ["MEMORY.md"]
    assert Spellings.on_disk(str(tmp_path / "MEMORY.md")).existing("memory.md") == []
