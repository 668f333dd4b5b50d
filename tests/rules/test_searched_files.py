"""The file that a search is said to read is checked against what the real program prints."""

import os
import shutil
import subprocess

import pytest

from memjog.rules.files import Disk, Files
from memjog.rules.searched_files import file_read_by
from memjog.shell import commands

SECRETS = [".env", ".env.*", "!.env.example"]


@pytest.fixture
def project(tmp_path):
    texts = {"api/.env": "COLOUR=secret", ".env.example": "COLOUR=", "web/a.js": "COLOUR", ".gitignore": ".env"}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run(["git", "add", "."], cwd=tmp_path, check=True)
    return str(tmp_path)


def found(line, files):
    (search,) = commands(line)[-1].searches
    return file_read_by(search, SECRETS, files)


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("grep -rn COLOUR .", True),
        ("grep -r COLOUR a*", True),
        ("grep -r COLOUR '--include=.env*' .", True),
        ("grep -r COLOUR web", False),
        ("grep -r COLOUR --include=*.js .", False),
        ("grep -r COLOUR --exclude=.env .", False),
        ("grep -r COLOUR --exclude-dir=api .", False),
        ("git grep COLOUR", False),
        ("git grep --untracked COLOUR", False),
        ("git grep --no-index COLOUR", True),
        ("rg COLOUR .", False),
        ("rg --hidden COLOUR .", False),
        ("rg -uu COLOUR .", True),
        ("rg -g '.env*' COLOUR .", True),
    ],
)
def test_a_search_reads_a_protected_file(project, line, reads):
    assert found(line, Disk(project, [project])) == (os.path.join(project, "api", ".env") if reads else "")
    if os.name == "posix" and shutil.which(line.split()[0]):
        printed = subprocess.run(line, shell=True, cwd=project, capture_output=True, text=True).stdout
        assert ("secret" in printed) == reads


def test_files_that_are_only_told_of_are_searched_too(tmp_path):
    files = Files(str(tmp_path), [str(tmp_path)])
    files.remember("api/.env", "a")
    assert found("grep -r a .", files) == files.absolute("api/.env")
    assert not found("grep -r a --exclude-dir=api .", files)
