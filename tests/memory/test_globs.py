import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.errors import InvalidError
from memjog.memory.globs import (
    expand,
    first_match,
    match_command,
    match_name,
    match_path,
    match_text,
    match_words,
    needle,
    reaches_into,
)

MATCHERS = [match_path, match_command, match_name, match_words, match_text]


@pytest.mark.parametrize(
    ("matcher", "pattern", "hit", "miss"),
    [
        (match_path, "db/**", "db/a/.b", "x/db/a"),
        (match_path, "src/*", "src/.env", "src/a/b.py"),
        (match_path, "src/**/*.py", "src/a.py", "src/a.pyc"),
        (match_path, "*.sql", "a/b/c.sql", "a.sql/b"),
        (match_path, "./Makefile", "Makefile", "a/Makefile"),
        (match_path, "/Makefile", "Makefile", "a/Makefile"),
        (match_path, "./**", "a/b", "/etc/hosts"),
        (match_path, "/etc/*", "/etc/hosts", "/var/etc/hosts"),
        (match_path, "etc/*", "etc/hosts", "/etc/hosts"),
        (match_path, "docs/", "docs/a/b.md", "docs2/a"),
        (match_path, "db/seed", "db/seed/a.sql", "db/seeds"),
        (match_path, "tmp", "a/tmp/b", "/tmp/b"),
        (match_path, "app/[id]/*.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
        (match_path, "v[0-9]?.md", "v1a.md", "va1.md"),
        (match_command, "git push", "git  push origin", "git pushy"),
        (match_command, "git push *", "git push", "legit push"),
        (match_command, "rm *.db", "rm -f a/b.db", "rm a.db b"),
        (match_name, "Deploy*", "facts/deploy-it", "facts/redeploy"),
        (match_name, "**/a/b", "a/b", "a/c"),
        (match_words, "deploy", "Redeploy, then DEPLOY.", "redeployment"),
        (match_words, "roll back", "roll\n back", "roll backwards"),
        (match_words, "migrat*", "a migration", "emigrate"),
        (match_words, "C++", "in c++17", "abc++"),
        (match_words, "部署", "请部署到生产", "部门"),
        (match_words, "api", "调用API接口", "rapid"),
        (match_text, "port * in use", "Error: PORT 80 in use!", "in use: port 80"),
    ],
)
def test_matching(matcher, pattern, hit, miss):
    assert matcher(pattern, hit)
    assert not matcher(pattern, miss)
    assert needle(pattern) in hit.casefold()


@pytest.mark.parametrize(
    ("pattern", "hits", "misses"),
    [
        (
            "git push --force*",
            ["git push origin main --force", "git push -u --force-with-lease=a x"],
            ["git push force"],
        ),
        ("git push -f", ["git push -uf origin", "git push x --force"], ["git push --follow-tags", "git pull -f"]),
        ("git push origin main", ["git push -u origin main", "git push -o a origin main"], ["git push origin next"]),
        ("git push -u origin main", ["git push origin main -u"], ["git push -u origin next", "git push origin main"]),
        ("git push * --force", ["git push --force", "git push --force a"], ["git push --force-with-lease"]),
        ("git push --force* main", ["git push origin main -f"], ["git push origin domain -f"]),
        ("git push*", ["git -C x push"], ["git --no-pager stash push", "git -C push status"]),
        (
            "git commit --no-verify*",
            ['git commit -m "" --no-verify', "git commit -anm x"],
            ["git commit -- --no-verify"],
        ),
        ("git commit -n*", ['git commit -nm""'], ["git commit -mnote", "git commit --no-edit", "git commit --amend"]),
        ("git reset --hard*", ["git reset -q --hard", "git reset HEAD~1 --hard"], ["git reset --soft"]),
        ("git checkout -b main", ["git checkout -q -b main"], ["git checkout -b a/b main"]),
        ("git checkout -- *", ["git checkout -q -- a"], ["git checkout -q a"]),
        ("git branch -D*", ["git branch a -D"], ["git branch -d a"]),
        ("rm -rf *", ["rm -f -r x", "rm -Rfv x", "rm x --force --recursive"], ["rm -r x", "rm -f r", "rm -- -rf"]),
        ("rm -rf /srv*", ["rm -fr /srv/x", "rm -rf -- /srv", "rm /srv -rf"], ["rm -fr /tmp/srv"]),
        ("find -delete", ["find . -name a -delete"], ["find . -depth -ls -executable"]),
        ("go test -race*", ["go test ./... -v -race", "go test --race"], ["go test -r -a -c -e", "go test -trace a"]),
        ("go test -v", ["go test ./... -v"], ["go test -cover"]),
        (
            "terraform apply -auto-approve",
            ["terraform apply -var a=b --auto-approve"],
            ["terraform plan -auto-approve"],
        ),
        ("kubectl * -n prod", ["kubectl -n prod get a", "kubectl get a --namespace=prod"], ["kubectl get prod -n dev"]),
        ("kubectl *--context prod*", ["kubectl get a --context=prod"], ["kubectl get prod --context=dev"]),
        ("git push *--force*", ["git push a -f"], ["git push a"]),
        ("kubectl delete pod*", ["kubectl delete -n a pod b"], ["kubectl -n delete get pod"]),
        ("curl -X POST*", ["curl a -sXPOST", "curl -s a -X POST"], ["curl -X GET POST"]),
        (
            "deploy --to prod",
            ["deploy a --to=prod", "deploy a --to prod"],
            ["deploy --to=dev a", "deploy --to dev prod"],
        ),
        ("tool migrate*", ["tool -c a.ini migrate", "tool -v migrate"], ["tool -v help migrate"]),
    ],
)
def test_options_match_in_any_order_and_bundling(pattern, hits, misses):
    assert [text for text in hits + misses if match_command(pattern, text)] == hits
    assert all(needle(pattern) in hit.casefold() for hit in hits)


@given(st.permutations(["-r", "-f", "-v", "--one-file-system", "x"]), st.booleans())
def test_no_order_of_options_hides_a_command(words, bundled):
    text = " ".join(["rm", *words])
    assert match_command("rm -fr x", text.replace("-r -f", "-rf").replace("-v -f", "-vf") if bundled else text)


@pytest.mark.parametrize(
    ("patterns", "path", "found"),
    [
        (["lib/**", "!lib/gen/**"], "lib/a.py", "lib/**"),
        (["!lib/gen/**", "lib/**"], "lib/gen/a.py", ""),
        (["lib/**", "!lib/gen/**"], "a.py", ""),
        (["!*.md"], "a.py", "*"),
        (["!*.md"], "a.md", ""),
        (["\\!a"], "!a", "\\!a"),
    ],
)
def test_exclusions(patterns, path, found):
    assert first_match(patterns, [path], match_path) == found


def test_an_exclusion_holds_for_every_spelling():
    assert not first_match(["*push*", "!git push -n"], ["sudo git push -n", "git push -n"], match_command)


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("db/migrations/**", ["db", ".", "db/migrations/old"], ["dbx", "db/seeds", "/db", "**/cache"]),
        ("apps/*/schema.sql", ["apps", "apps/web"], ["apps/web/src", "lib"]),
        ("/etc/app/*", ["/etc"], ["/var"]),
        ("*.go", ["anything"], []),
    ],
)
def test_what_a_folder_could_hold(pattern, inside, outside):
    assert [folder for folder in inside + outside if reaches_into(pattern, folder)] == inside


def test_braces_expand():
    assert expand("{a,b}/*.{ts,js}") == ["a/*.ts", "a/*.js", "b/*.ts", "b/*.js"]


@pytest.mark.parametrize("pattern", ["{a,b}" * 30, "{1..99999999999}", "{" * 200, "a" * 2000])
def test_expansion_is_bounded(pattern):
    with pytest.raises(InvalidError):
        expand(pattern)


@pytest.mark.parametrize("matcher", MATCHERS)
@pytest.mark.parametrize("pattern", ["*a" * 200 + "b", "*a?" * 200 + "b", "**/a/" * 100 + "b"])
def test_no_pattern_backtracks(matcher, pattern):
    assert not matcher(pattern, "a" * 5000)
    assert not matcher(pattern, "a/" * 1000)


def test_the_needle_is_the_longest_literal():
    assert [needle(p) for p in ("db/Migrations/**", "git push*", "./**", "[abc]x")] == ["migrations", "push", "", "x"]


@given(st.lists(st.tuples(st.text("aB/ .ß[]", max_size=3), st.sampled_from(["", "*", "?", "[ab]"])), max_size=4))
def test_whatever_matches_contains_the_needle(pieces):
    pattern = "".join(literal + wildcard for literal, wildcard in pieces)
    text = "".join(literal + "a" * bool(wildcard) for literal, wildcard in pieces)
    assert needle(pattern) in text.casefold() or not any(matcher(pattern, text) for matcher in MATCHERS)


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        (".env", ".env/bin/activate", False),
        ("api/.env", "api/.env/Scripts/activate", False),
        (".env", ".env/production", True),
        (".env/", ".env/bin/activate", True),
    ],
)
def test_a_pattern_for_settings_does_not_cover_a_virtual_environment(pattern, path, matches):
    assert match_path(pattern, path) == matches
