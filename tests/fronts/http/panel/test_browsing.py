"""Signing in, finding and reading memories, and getting about."""

import re

from memjog import Memjog
from tests.fronts.http.panel.steps import button, expect, field, hold_back, press


def test_without_a_token_it_says_how_to_sign_in(page, server):
    reply = page.goto(server.url)
    expect(page.get_by_text("You are not signed in")).to_be_visible()
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert "unsafe" not in reply.headers["content-security-policy"]


def test_every_empty_view_gives_a_next_step_and_a_reload_stays_signed_in(visit):
    page = visit()
    assert "token" not in page.url
    page.reload()
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    for key, text in enumerate(
        [
            "Nothing is waiting",
            "All is well",
            "No memory is briefed",
            "not plugged into your agents",
            "No changes",
            "No conversations",
            "not plugged into your agents",
        ],
        2,
    ):
        page.keyboard.press(str(key))
        expect(page.locator(".empty h2").first).to_contain_text(text)
        expect(page.locator(".empty").first).to_contain_text(re.compile("/memjog suggest|memjog install|Write|Start"))


def test_browse_search_filter_and_follow_links(visit, memjog):
    memjog.save("Deploy on Fridays.\n\nSee [[money]], [this](../rules/money.md), [[gone]].", name="decisions/deploys")
    memjog.save("🙂🙂 Money is integer cents", name="rules/money", title="Money")
    memjog.save("Be brief", category="preferences")
    memjog.save("Review the tests first", scope="agent:reviewer")
    page = visit()
    rows = page.locator(".row")
    expect(rows).to_have_count(4)
    page.get_by_label("Filter by kind").select_option("preference")
    expect(rows).to_contain_text(["Be brief"])
    page.locator("aside").get_by_role("link", name="agent:reviewer").click()
    expect(rows).to_contain_text(["Review the tests first"])
    page.locator("aside").get_by_role("link", name="decisions").click()
    rows.get_by_text("Deploy on Fridays").click()
    expect(page.locator(".prose .dead")).to_have_text("gone")
    for link in ("money", "this"):
        page.locator(".prose").get_by_role("link", name=link).click()
        expect(page.locator(".pane h1")).to_have_text("Money")
        page.go_back()
    page.keyboard.press("1")
    expect(rows).to_have_count(4)
    page.keyboard.press("/")
    page.keyboard.type("inte")
    expect(rows).to_have_count(1)
    page.keyboard.type("ger")
    expect(rows.locator("mark")).to_have_text("integer")


def test_a_change_on_disk_shows_by_itself(open_memory, user, write):
    write(user / "note.md", "---\nname: Note\n---\nBefore")
    page = open_memory("note", "user")
    expect(page.locator(".prose")).to_have_text("Before")
    write(user / "note.md", "---\nname: Note\n---\nAfter")
    expect(page.locator(".prose")).to_have_text("After")


def test_a_repository_can_be_trusted(open_memory, memjog, project, write):
    write(project / ".memjog" / "memory" / "rule.md", "A team rule")
    page = open_memory("rule", "project")
    press(page, "Trust the repository")
    press(page, "Trust")
    expect(page.get_by_text("untrusted")).to_have_count(0)
    assert memjog.read("rule").trusted


def test_a_long_list_comes_a_page_at_a_time_and_back_returns_to_the_reading_place(visit, user, write):
    for number in range(70):
        write(user / f"{number}.md", f"Note {number}\n\n" + "A line.\n\n" * 80 + "See [[0]].")
    page = visit()
    rows, pane = page.locator(".row"), page.locator(".pane")
    expect(rows).to_have_count(50)
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(70)
    rows.last.click()
    expect(pane).to_be_focused()
    page.locator(".prose a").scroll_into_view_if_needed()
    places = "() => ['.rows', '.pane'].map((part) => document.querySelector(part)?.scrollTop)"
    before = page.evaluate(places)
    assert min(before) > 1000
    page.keyboard.press("6")
    expect(page.get_by_text("No changes yet")).to_be_visible()
    page.go_back()
    page.wait_for_function(f"(before) => String(({places})()) === String(before)", arg=before)


def test_back_after_a_change_of_project_changes_it_back(open_memory, memjog, git, tmp_path):
    git("init", other := tmp_path / "blog")
    memjog.save("The shop's", name="note")
    Memjog(project=str(other)).save("The blog's", name="note")
    page = open_memory("note")
    field(page, "Project").select_option(label="blog")
    expect(page.locator(".row")).to_contain_text(["The blog's"])
    page.go_back()
    expect(page.locator(".pane h1")).to_have_text("The shop's")
    expect(field(page, "Project").locator(":checked")).to_have_text("shop")


def test_a_slash_always_starts_a_search_so_its_words_are_no_shortcuts(visit, memjog):
    page = visit(narrow=True)
    press(page, "New")
    page.keyboard.type("Never push to main")
    press(page, "Save")
    expect(button(page, "Undo")).to_be_visible()
    for view in ("", "6"):
        page.keyboard.type(f"{view}/push")
        expect(field(page, "Search")).to_have_value("push")
        expect(page.locator(".row mark")).to_have_text("push")
        page.keyboard.press("Escape")
    assert [step.action for step in memjog.history()] == ["save"]


def test_enter_and_a_click_wait_for_the_results_of_the_whole_question(visit, memjog):
    memjog.save("Invoices are in cents", name="money")
    memjog.save("Deploy on Fridays", name="deploys", pinned=True)
    page = visit()
    box = page.locator(".row").first.bounding_box()
    release = hold_back(page, "**/panel/memories?*")
    page.keyboard.type("/invoices cents")
    page.mouse.click(box["x"] + 20, box["y"] + 20)
    field(page, "Search").press("Enter")
    assert "open=" not in page.url
    release()
    expect(page.locator(".pane h1")).to_have_text("Invoices are in cents")
    expect(page.locator(".pane")).to_be_focused()
    expect(field(page, "Search")).to_have_value("invoices cents")


def test_a_very_long_memory_is_wrapped_and_says_why_it_is_plain(open_memory, user, write):
    write(user / "long.md", "# Long\n\n" + ("word " * 400 + "\n\n") * 105)
    page = open_memory("long", "user")
    expect(page.locator(".prose .notice")).to_contain_text("too long to lay out")
    assert page.locator(".prose pre").evaluate("text => text.scrollWidth <= text.clientWidth")


def test_text_stays_text_and_fits_a_narrow_window(visit, memjog, server, talk):
    markup = f"<img src=x onerror=alert(1)> <script>alert(1)</script> <b>{'w' * 200}"
    body = f"{markup}\n\n![pixel]({server.url}/pixel.png) [link](javascript:alert(1))"
    rules = [{"on": "pre-command", "match": "echo*", "content": "<b>", "breaks": [{"run": f"echo '{markup}'"}]}]
    surfaces = [{"on": "prompt", "match": "<b>"}]
    memjog.save(body, name="note", title=markup, when=markup, surfaces=surfaces, rules=rules, cues=[markup])
    memjog.for_model().save(markup, scope="user", rules=rules)
    memjog.deliver("pre-command", f"echo '{markup}'", session="<i>")
    talk("s1", f"Why {markup}", ("Bash", {"command": f"echo '{markup}'"}, "", False))
    for view, params, part in [
        ("conversations", {"open": "s1"}, ".said"),
        ("memories", {"open": "note"}, ".cues"),
        ("memories", {"open": "note", "tab": "replay"}, ".replay li"),
        ("inbox", {}, ".replay li"),
        ("history", {}, ".steps"),
        ("briefing", {}, ".entries"),
        ("runs", {}, ".action"),
        ("stats", {}, ".counts"),
        ("memories", {"query": "script"}, ".row mark"),
    ]:
        page = visit(view, narrow=True, **params)
        expect(page.locator(part).first).to_be_visible()
        expect(page.locator("main :is(img, script, b, [href^=javascript])")).to_have_count(0)
        for box in page.locator("html, .scroll, .pane, .rows").all():
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth"), (view, params)
    expect(page.locator(".row strong")).to_contain_text("<img src=x")
    page.get_by_label("Menu").click()
    page.get_by_label("Switch light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(25, 27, 28)")
