"""The manual's examples run, each page's in order, in one scratch home and repository."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from memjog.fronts.cli import cli
from memjog.fronts.cli.demo import story
from memjog.store.settings import DEFAULTS
from tests import picture, reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pattern_of(shown):
    """Spacing does not count, and `...` stands for any text."""
    return ".*".join(re.escape(part.strip()) for part in " ".join(shown.split()).split("..."))


def output_of(command):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "timeout": 120}
    done = subprocess.run(command, env=os.environ | {"PATH": path}, encoding="utf-8", **options)
    return done.returncode, done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, project, home):
    for language, block in blocks(page):
        if language == "python":
            status, printed = output_of([sys.executable, "-c", block])
            assert status == 0, printed
            continue
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            printed = " ".join(output_of(["bash", "-c", command])[1].replace(str(home), "~").split())
            assert re.fullmatch(pattern_of(shown), printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings)], file


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_every_setting_is_documented():
    guide = (ROOT / "docs" / "guide.md").read_text("utf-8")
    assert [key for key in DEFAULTS if f"`{key}`" not in guide] == []


def test_the_command_reference_is_current():
    assert reference.PATH.read_text("utf-8") == reference.reference(), "run `make reference`"


@pytest.mark.slow
def test_the_picture_and_the_tutorial_show_what_the_demo_prints(home):
    parts = list(story(home / "demo"))
    assert picture.PATH.read_text("utf-8") == picture.picture(parts), "run `make reference`"
    printed = " ".join(part.text for part in parts)
    quoted = re.findall(
        r"^```text\n(.*?)^```$", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.MULTILINE | re.DOTALL
    )
    assert quoted
    for block in quoted:
        assert re.search(pattern_of(block), " ".join(printed.split())), block


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_options_that_the_prose_names_exist(page):
    for name, rest in re.findall(r"`memjog ([a-z]+)([^`\n]*)`", page.read_text("utf-8")):
        command = cli.get_command(None, name)
        assert command, name
        commands = [command, *getattr(command, "commands", {}).values()]
        options = {flag for each in commands for option in each.params for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= options, f"memjog {name}{rest}"
