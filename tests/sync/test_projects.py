import pytest

URL = "git@example.com:team/shop.git"


@pytest.fixture
def checkout(tmp_path, git):
    def checkout(path, url=URL):
        git("init", "-q", tmp_path / path)
        if url:
            git("remote", "add", "origin", url, cwd=tmp_path / path)
        return tmp_path / path

    return checkout


@pytest.mark.parametrize("laptop_writes", ["never", "with its remote", "before its remote"])
@pytest.mark.parametrize("desk_writes", ["with its remote", "before its remote", "and syncs before its remote"])
@pytest.mark.parametrize("first", ["desk", "laptop"])
def test_local_memory_finds_its_project(desk, laptop, settle, checkout, git, desk_writes, laptop_writes, first):
    places, expected = {}, {}
    for machine, writes, name in ((desk, desk_writes, "shop"), (laptop, laptop_writes, "elsewhere")):
        place = places[machine] = checkout(name, url="" if "before" in writes else URL)
        if writes != "never":
            machine.save(name, name=name, project=place)
            expected[name] = name
        if "syncs" in writes:
            machine.synced()
        if "before" in writes:
            git("remote", "add", "origin", "https://example.com/team/shop", cwd=place)
    if first == "laptop":
        laptop.synced()
    settle()
    assert desk.texts(project=places[desk]) == laptop.texts(project=places[laptop]) == expected
    laptop.delete("shop", project=places[laptop])
    del expected["shop"]
    settle()
    assert desk.texts(project=places[desk]) == laptop.texts(project=checkout("a-later-clone")) == expected
    assert laptop.texts(project=checkout("other/shop", "git@example.com:other/shop.git")) == {}


def test_a_local_scope_pointed_elsewhere_travels(desk, laptop, settle, checkout, tmp_path, write):
    shop, notes = checkout("shop"), write(tmp_path / "notes/a.md", "One").parent
    write(desk.folder / "config.toml", f"[projects.'{shop}']\nlocal = '{notes}'\n")
    settle()
    assert laptop.texts(project=checkout("elsewhere")) == {"a": "One"}


def test_each_projects_arrivals_can_be_undone_from_there(desk, laptop, checkout):
    urls = {"one": URL, "two": "git@example.com:team/two.git"}
    for name, url in urls.items():
        desk.save(name, project=checkout(name, url))
    desk.save("Mine")
    desk.synced()
    one, two = (checkout(f"laptop-{name}", url) for name, url in urls.items())
    laptop.synced(project=one)
    laptop.undo(project=one)
    assert (laptop.texts(project=one), laptop.texts(project=two)) == ({}, {"facts/two": "two"})
    laptop.undo(project=two)
    assert laptop.texts(project=two) == {}


def test_two_teammates_project_memories_merge_in_git(desk, laptop, checkout, git, tmp_path):
    ada, ben = checkout("ada", url=""), tmp_path / "ben"

    def contribute(machine, place, text):
        machine.save(text, scope="project", project=place)
        git("add", "-A", cwd=place)
        git("commit", "-qm", text, cwd=place)

    contribute(desk, ada, "We deploy on Mondays")
    git("clone", "-q", ada, ben)
    contribute(desk, ada, "The API is versioned")
    contribute(laptop, ben, "Prices are in cents")
    git("pull", "-q", "--no-rebase", "--no-edit", cwd=ben)
    assert len(laptop.texts(project=ben)) == 3
