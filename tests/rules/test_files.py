"""One file has the same names, however its path is spelt."""

import os
import unicodedata

import pytest

from memjog.memory.globs import first_match, match_path
from memjog.rules.files import Disk, Files
from memjog.store.spellings import as_windows_has_it


@pytest.fixture
def files(tmp_path):
    for name in ("project/gen/a.go", "project/.env", "project/résumé/a", "dotfiles/rc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("a")
    return Disk(str(tmp_path / "project"), [str(tmp_path / "project")])


def covers(files, patterns, path):
    patterns = [pattern.replace("~", os.path.expanduser("~")) for pattern in patterns.split()]
    patterns += [other for pattern in patterns for other in files.respelt(pattern)]
    return bool(first_match(patterns, files.names(path), match_path))


def link(path, target):
    try:
        os.symlink(target, path, target_is_directory=os.path.isdir(target))
    except OSError:
        pytest.skip("links cannot be made here")
    if not os.path.islink(path):
        pytest.skip("links cannot be made here")


@pytest.mark.parametrize(
    ("given", "settled"),
    [
        ("c:/Users/me", r"C:\Users\me"),
        ("/c/Users/me", r"C:\Users\me"),
        ("/cygdrive/d", "D:\\"),
        ("/c:/Users", r"C:\Users"),
        (r"\\?\C:\Users", r"C:\Users"),
        (r"\\?\UNC\server\share", r"\\server\share"),
        ("/code/a", r"\code\a"),
        ("c/a", r"c\a"),
    ],
)
def test_windows_has_one_spelling_of_a_drive(given, settled):
    assert as_windows_has_it(given) == settled


@pytest.mark.windows
def test_a_windows_path_is_named_from_the_root_however_it_is_spelt(files):
    path = files.absolute("gen/a.go")
    from_git_bash = f"/{path[0].lower()}{path[2:]}".replace("\\", "/")
    assert {files.names(each)[0] for each in (r"gen\a.go", path.lower(), rf"\\?\{path}", from_git_bash)} == {"gen/a.go"}


def test_a_pattern_under_the_home_folder_matches(files):
    assert covers(files, "~/.ssh/**", "~/.ssh/id")
    assert not covers(files, "~/.ssh/**", ".ssh/id")
    assert files.is_outside("~/.ssh/id")
    assert not files.is_outside("gen/a.go")


def test_a_pattern_under_the_home_folder_matches_in_a_project_that_is_there():
    home = os.path.expanduser("~")
    assert covers(Disk(home, [home]), "~/.zshrc", ".zshrc")
    assert not covers(Disk(home, [home]), "~/.zshrc", "old/.zshrc")


@pytest.mark.parametrize("path", ["~\ud800", "a\0b", "", "/"])
def test_any_text_has_a_name(files, path):
    assert files.names(path)[0]


def test_a_root_s_own_path_is_no_pattern_for_all_of_it():
    assert not covers(Files("/app", ["/app"]), "/app/**", "README.md")
    assert covers(Files("/app", ["/app"]), "/app/**", "app/page.tsx")


@pytest.mark.parametrize(
    ("pattern", "other"),
    [
        (".env", ".ENV"),
        ("gen/**", "Gen/a.go"),
        ("Gen/*.GO", "gen/a.go"),
        ("résumé/**", unicodedata.normalize("NFD", "résumé/a")),
        ("gen/**", "../PROJECT/gen/a.go"),
    ],
)
def test_spelling_counts_only_where_the_file_system_minds_it(files, pattern, other):
    is_blind = os.path.exists(files.absolute(".ENV"))
    assert covers(files, pattern, other) == is_blind
    assert covers(files, pattern, other.replace("a.go", "new.go")) == is_blind


def test_another_spelling_of_the_very_same_file_counts(files):
    if not os.path.exists(files.absolute(".ENV")):
        os.link(files.absolute(".env"), files.absolute(".ENV"))
    assert covers(files, ".env", ".ENV")
    assert files.names(".ENV")[0] == ".ENV"


def test_a_pattern_is_the_same_in_either_unicode_form(files):
    assert covers(files, unicodedata.normalize("NFD", "résumé/**"), "résumé/a")


def test_a_pattern_on_a_link_covers_where_it_leads(files, tmp_path):
    link(os.path.expanduser("~/.zshrc"), tmp_path / "dotfiles/rc")
    link(os.path.expanduser("~/.config"), tmp_path / "dotfiles")
    link(files.absolute("out"), files.absolute("gen"))
    assert covers(files, "~/.zshrc", "../dotfiles/rc")
    assert covers(Disk(str(tmp_path / "dotfiles"), [str(tmp_path / "dotfiles")]), "~/.zshrc", "rc")
    assert covers(files, "out/*.go", "gen/a.go")
    assert not covers(files, "out/*.go", "web/gen/a.go")
    assert not covers(files, "~/.config/** !~/.config/rc", "../dotfiles/rc")


def test_a_link_is_named_as_what_it_leads_to_as_well(files, tmp_path):
    link(files.absolute("settings"), files.absolute(".env"))
    link(files.absolute("key"), os.path.expanduser("~"))
    link(tmp_path / "work", tmp_path / "project")
    assert covers(files, ".env", "settings")
    assert covers(files, "~/.ssh/**", "key/.ssh/id")
    assert os.path.realpath(files.absolute(".env")) in files.link_targets(["cat", "settings"])
    assert Disk(str(tmp_path), [str(tmp_path / "work")]).names("project/gen/a.go")[0] == "gen/a.go"


def test_a_rule_on_a_link_refuses_a_write_to_where_it_leads(agent, rule, tmp_path):
    rule("{on: write, match: ~/.zshrc}")
    (tmp_path / "rc").write_text("a")
    assert not agent.run(f"echo b >> '{tmp_path / 'rc'}'").refused
    link(os.path.expanduser("~/.zshrc"), tmp_path / "rc")
    assert agent.run(f"echo b >> '{tmp_path / 'rc'}'").refused
    assert agent.run("echo b >> $HOME/.zshrc").refused


def test_a_rule_on_a_file_refuses_a_read_through_a_link(agent, rule, project):
    rule("{on: pre-read, match: .env}")
    (project / "web").mkdir()
    (project / ".env").write_text("a")
    link(project / "web/settings", project / ".env")
    assert agent.run("cd web && cat settings").refused
    assert agent.read("web/settings").refused
    assert not agent.run("ls -l web/settings").refused


def test_one_rule_holds_for_powershell_too(agent, rule):
    rule("{on: write, match: gen/**}", "{on: pre-command, match: 'rm -rf *'}")
    assert agent.call("PowerShell", command=r"'a' | Set-Content gen\a.go").refused
    assert agent.call("PowerShell", command="ri dist -Recurse -Force").refused
    assert not agent.call("PowerShell", command=r"Get-Content gen\a.go").refused


@pytest.mark.windows
def test_a_rule_holds_for_each_of_windows_s_spellings(agent, rule, project):
    rule("{on: write, match: [gen/**, ~/.ssh/**]}")
    path = str(project / "gen" / "a.go")
    from_git_bash = f"/{path[0].lower()}{path[2:]}".replace("\\", "/")
    for spelling in (from_git_bash, rf"\\?\{path}", path.upper(), os.path.expanduser("~/.ssh/id")):
        assert agent.run(f"cd web && rm '{spelling}'").refused
        assert agent.call("PowerShell", command=f"cd web; del '{spelling}'").refused
        assert agent.call("Write", file_path=spelling, content="a").refused
    assert not agent.run("rm web/gen.go").refused
