import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.citations.definitions import defined_in, scripts_in, scripts_in_part, symbols_in
from memjog.citations.parsing import MAX_CITATIONS, citations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See `src/app.py`.", "path src/app.py"),
        ("See src/app.py.", "path src/app.py"),
        ("See (./src/app.py:12), **then**", "path src/app.py"),
        ("See **src/app.py**", "path src/app.py"),
        ("See [the app](src/app.py#L3)", "path src/app.py"),
        ("See /repo/src/app.py", "path src/app.py"),
        (r"See `src\app.py`", "path src/app.py"),
        ("See `app/(shop)/[id]/page.tsx`", "path app/(shop)/[id]/page.tsx"),
        ("See `docs/my notes.md`", "path docs/my notes.md"),
        ("見て、src/設定.py。", "path src/設定.py"),
        ("They are in `db/migrations`", "path db/migrations"),
        ("They are in db/migrations/ now", "path db/migrations"),
        ("The Dockerfile pins it", "path Dockerfile"),
        ("```sh\npython scripts/seed.py --all\n```", "path scripts/seed.py"),
        ("Run `tests/test_a.py::test_login`", "symbol test_login"),
        ("Call `authenticate`", "symbol authenticate"),
        ("Call authenticate() first", "symbol authenticate"),
        ("Call validateToken first", "symbol validateToken"),
        ("Call `Cart.total_price(items)`", "symbol total_price"),
        ("Call `Cart.total_price(items)`", "symbol Cart"),
        ("Set MAX_RETRIES.", "symbol MAX_RETRIES"),
        ("Run npm run build:prod.", "npm build:prod"),
        ("Run `pnpm --filter web lint`", "npm lint"),
        ("Run `cd web && yarn run e2e --ci`", "npm e2e"),
        ("Run `npm test`", "npm test"),
        ("The `deploy` script does it", "npm deploy"),
        ("Run `make -j4 migration`", "make migration"),
        ("Always run make gates first", "make gates"),
        ("Run `just fmt`", "just fmt"),
        ("Run `uv run seed-db`", "python seed-db"),
        ("Ship it with ./ops/deploy", "path ops/deploy"),
        ("Never delete `src/app.py`", "path src/app.py"),
    ],
)
def test_what_is_cited(text, expected):
    assert expected in citations(text, "/repo")


@pytest.mark.parametrize(
    "text",
    [
        "Use client/server and/or read/write, 24/7, TCP/IP.",
        "See https://example.com/src/app.py and `https://example.com/a_b/c.js`",
        "Match `src/**/*.py`, src/*.ts, `src/{name}.py` or `src/<name>.py`",
        "It is in ~/other/src/app.py, /etc/app.conf, ../other/app.py or `@scope/package`",
        "Make sure that you just make tea.",
        "See [[some_memory]]",
        "Run `npm run test:*` or `npm install`",
    ],
)
def test_what_is_not(text):
    assert citations(text, "/repo") == []


@given(st.text("ab_/.`[]() \n:*-é\\"))
def test_any_text_gives_citations_of_one_line_that_stay_in_the_project(text):
    for citation in citations(text, "/repo"):
        kind, _, cited = citation.partition(" ")
        assert kind in ("path", "symbol")
        assert cited and "\n" not in cited
        assert not cited.startswith("/") and ".." not in cited.split("/")


def test_paths_outlast_symbols_at_the_limit():
    found = citations(" ".join(f"name_{n}" for n in range(500)) + " src/app.py")
    assert (len(found), found[0]) == (MAX_CITATIONS, "path src/app.py")


@pytest.mark.parametrize(
    "line",
    [
        "    async def the_name(self):",
        "the_name: int = 3",
        "export default async function the_name() {",
        "export const the_name = () => 1",
        "  async the_name(id: string): Promise<void> {",
        "func (s *Server) the_name(w io.Writer) {",
        "pub fn the_name() {",
        "    public static List<String> the_name(int a) {",
        "internal fun Foo.the_name() = 1",
        "#define the_name 3",
        "    public async Task<int> the_name(int a)",
        "  async the_name(",
        "  private the_name = 3",
        "    the_name: list[str]",
        "CREATE TABLE IF NOT EXISTS the_name (",
    ],
)
def test_definitions(line):
    assert "the_name" in set(defined_in(line))


@pytest.mark.parametrize(
    "line",
    [
        "from x import the_name",
        "import type the_name from 'x'",
        "const the_name = require('x')",
        "    return the_name(1)",
        "    if (the_name(a)) {",
        "        the_name=3,",
        "    async with the_name(a):",
        "# def the_name():",
    ],
)
def test_uses_are_not_definitions(line):
    assert "the_name" not in set(defined_in(line))


@pytest.mark.parametrize("others", [0, 100])
def test_symbols_count_as_whole_words_outside_comments(others):
    wanted = {"made", "used", "told", "part", *(f"other{n}" for n in range(others))}
    assert symbols_in("used(partly)\n# told\ndef made():\n    made()", wanted) == {"made": True, "used": False}


def test_scripts():
    assert scripts_in("npm", '{"scripts": {"a": "x"}, "dependencies": {"b": "1"}}') == {"a"}
    assert scripts_in("npm", '{"scripts": {"a": "x",\n<<<<<<< HEAD') == {"a"}
    assert scripts_in_part("npm", '"a": "x",\n"b": "^1.0"') == {"a"}
    assert scripts_in("make", ".PHONY: c\nX := 1\na b: dep\n\techo d: e\n") == {"a", "b"}
    assert scripts_in("just", "x := '1'\n@a arg='1':\n  echo\nalias b := a\n") == {"a", "b"}
    assert scripts_in("python", "[project.scripts]\na = 'm:f'\n[tool.x]\nb = 'm:f'") == {"a"}


@pytest.mark.parametrize(
    "text",
    [
        "see @bin/run.sh",
        "<bin/run.sh>",
        "_bin/run.sh_",
        "**see bin/run.sh**.",
        "脚本在bin/run.sh里",
        "bin/run.sh를 보세요",
    ],
)
def test_a_path_is_found_whatever_is_set_around_it(text):
    assert "path bin/run.sh" in citations(text)


@pytest.mark.parametrize(
    "text", ["lib/old/**", "`lib/old/*`", "*.env", "Dockerfile*", "@scope/package", "client/server"]
)
def test_a_glob_a_package_or_a_pair_of_words_is_no_path(text):
    assert citations(text) == []


def test_a_source_folder_needs_no_quotes():
    assert citations("The old code is in src/legacy for now") == ["path src/legacy"]


def test_a_path_with_a_chinese_name_stays_whole():
    assert citations("docs/说明a.md") == ["path docs/说明a.md"]
