"""The panel's main flows, in real Chromium."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, server):
    """Open the panel, signed in. No script may fail, break the page's policy, or ask anything of another server."""
    faults = []
    with browser.new_context(viewport={"width": 1300, "height": 850}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))

        def visit(address=""):
            page.goto(f"{server.url}/#token={server.keys.for_person(once=True)}")
            expect(page.locator(".rows > *").first).to_be_visible()
            page.goto(f"{server.url}/#/{address or 'memories'}")
            return page

        visit.page = page
        yield visit
    assert faults == []


def press(place, label):
    place.get_by_role("button", name=label, exact=True).click()


def test_without_a_token_it_says_how_to_sign_in(visit, server):
    reply = visit.page.goto(server.url)
    expect(visit.page.get_by_text("You are not signed in")).to_be_visible()
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert "unsafe" not in reply.headers["content-security-policy"]


def test_every_view_has_an_empty_state_and_a_reload_stays_signed_in(visit):
    page = visit()
    assert "token" not in page.url
    page.reload()
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    for key, text in enumerate(
        ["Nothing is waiting", "All is well", "No memory is briefed", "No runs", "No changes"], 2
    ):
        page.keyboard.press(str(key))
        expect(page.locator(".empty h2")).to_contain_text(text)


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


def test_create_move_forget_and_undo_by_keyboard(visit, memjog):
    page = visit()
    page.keyboard.press("n")
    page.keyboard.type("Use pnpm")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".pane h1")).to_have_text("Use pnpm")
    page.keyboard.press("m")
    page.get_by_label("Name", exact=True).fill("decisions/pnpm")
    page.keyboard.press("Enter")
    expect(page.locator(".crumbs .name")).to_have_text("decisions/pnpm")
    page.keyboard.press("Delete")
    expect(page.locator(".toast")).to_contain_text("Forgot decisions/pnpm")
    memjog.save("Saved by another meanwhile", name="other")
    page.keyboard.press("u")
    expect(page.locator(".row")).to_have_count(2)
    page.keyboard.press("j")
    expect(page.locator(".row[aria-current]")).to_be_focused()
    assert [memory.name for memory in memjog.list()] == ["decisions/pnpm", "other"]


def test_new_asks_before_it_replaces_or_discards(visit, memjog):
    memjog.save("The first", name="facts/note")
    page = visit()
    press(page, "New")
    page.get_by_label("Text", exact=True).fill("The second")
    page.get_by_label("Name", exact=True).fill("Note")
    press(page, "Save")
    press(page.get_by_role("dialog", name="Replace it?"), "Cancel")
    page.get_by_label("Text", exact=True).press("Escape")
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert memjog.read("note").body == "The first"


def test_a_surface_is_tried_before_it_is_saved(visit, memjog, user, write):
    file = write(user / "push.md", "---\nname: Push\n# a comment\nmine: kept\n---\nNever force-push\n")
    page = visit("memories?open=push&in=user")
    press(page, "Edit")
    press(page, "Add a surface")
    page.get_by_label("Event").select_option("pre-command")
    page.get_by_label("Patterns").fill("git push*--force*")
    page.get_by_label("Block").check()
    for command, verdict in [("echo 'git push --force'", "No surface fires"), ("cd x && git push --force", "Fires")]:
        page.get_by_label("Try it").fill(command)
        expect(page.locator(".trial small")).to_contain_text(verdict)
    press(page, "Save")
    expect(page.locator(".surfaces")).to_contain_text("blocks")
    assert memjog.deliver("pre-command", "git push --force").hold
    assert "# a comment\nmine: kept\n" in file.read_text()


@pytest.mark.parametrize(("choice", "kept"), [("Save mine", "My text"), ("Take theirs", "Their text")])
def test_an_edit_that_collides_shows_both_versions(visit, memjog, choice, kept):
    memjog.save("The first text", name="note", title="Note")
    page = visit("memories?open=note&in=local")
    press(page, "Edit")
    page.get_by_label("Text", exact=True).fill("My text")
    memjog.edit("note", "Their text", pinned=True)
    press(page, "Save")
    expect(page.locator(".versions pre")).to_contain_text(["Their text", "My text"])
    assert memjog.read("note").body == "Their text"
    press(page, choice)
    expect(page.locator(".versions")).to_have_count(0)
    assert (memjog.read("note").body, memjog.read("note").pinned) == (kept, True)


def test_a_collision_in_a_long_text_shows_the_lines_that_differ(visit, memjog):
    text = "\n".join(f"Line {number}" for number in range(100))
    memjog.save(text, name="note", title="Note")
    page = visit("memories?open=note&in=local")
    press(page, "Edit")
    page.get_by_label("Text", exact=True).fill(f"{text}\nMine")
    memjog.edit("note", text.replace("Line 80", "Theirs"))
    press(page, "Save")
    expect(page.locator(".versions pre")).to_have_text(["⋯Theirs⋯", "⋯Line 80⋯Mine"])


def test_a_change_on_disk_shows_by_itself(visit, user, write):
    write(user / "note.md", "---\nname: Note\n---\nBefore")
    page = visit("memories?open=note&in=user")
    expect(page.locator(".prose")).to_have_text("Before")
    write(user / "note.md", "---\nname: Note\n---\nAfter")
    expect(page.locator(".prose")).to_have_text("After")


def test_a_long_list_comes_a_page_at_a_time(visit, user, write):
    for number in range(70):
        write(user / f"{number}.md", f"Note {number}")
    rows = visit().locator(".row")
    expect(rows).to_have_count(50)
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(70)


def test_the_inbox_settles_proposals(visit, memjog):
    for name in ("kept", "edited", "refused"):
        memjog.for_model().save(f"To be {name}", name=name, scope="user")
    page = visit("inbox")
    cards = page.locator(".proposal")
    expect(cards.first.locator("ins").last).to_have_text("To be kept")
    press(cards.filter(has_text="kept"), "Accept")
    press(cards.filter(has_text="refused"), "Reject")
    press(cards.filter(has_text="edited"), "Edit first")
    page.get_by_role("dialog").locator("textarea").fill("Reworded")
    press(page.get_by_role("dialog"), "Accept")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert {memory.name: memory.body for memory in memjog.list()} == {"edited": "Reworded", "kept": "To be kept"}


def test_history_restores_a_version(visit, memjog):
    for text in ("One", "Two"):
        memjog.save(text, name="note", title="Note")
    page = visit("memories?open=note&in=local&tab=history")
    expect(page.locator("del").last).to_have_text("One")
    press(page, "Restore this version")
    expect(page.locator(".steps > *")).to_have_count(3)
    assert memjog.read("note").body == "One"


def test_the_health_report_repairs(visit, memjog):
    memjog.save("Text", name="feedback_gates_pattern")
    memjog.save("See [[gates-pattern]]", name="note")
    page = visit("health")
    expect(page.locator(".findings").first).to_contain_text("gates-pattern")
    press(page, "Make 1 safe repair")
    expect(page.locator(".toast")).to_contain_text("Made 1 repair")
    assert memjog.read("note").body == "See [[feedback_gates_pattern]]"


def test_a_slow_check_says_so_and_is_not_started_twice(visit, memjog):
    memjog.save("See [[nothing]]", name="note")
    page, checks = visit(), []
    page.route("**/panel/findings*", lambda route: checks.append(route))  # noqa: PLW0108 - it refuses a built-in
    with page.expect_request("**/panel/findings*"):
        page.keyboard.press("3")
    for key, text in [("1", "Choose a memory"), ("3", "Checking every memory")] * 2:
        page.keyboard.press(key)
        expect(page.get_by_text(text)).to_be_visible()
    checks[0].continue_()
    expect(page.locator(".findings")).to_contain_text("[[nothing]]")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert len(checks) == 1
    memjog.save("Another", name="other")
    expect(page.get_by_text("Checking again")).to_be_visible()
    expect(page.locator(".findings")).to_contain_text("[[nothing]]")


def test_a_proposal_is_headed_by_all_that_it_touches(visit, memjog):
    for name in ("one", "two", "three"):
        memjog.save(f"Note {name}", name=name)
    memjog.for_model().move("one", "first")
    memjog.for_model().clear()
    expect(visit("inbox").locator(".proposal h2")).to_have_text(["one → first", "3 memories"])


def test_a_repository_can_be_trusted(visit, memjog, project, write):
    write(project / ".memjog" / "memory" / "rule.md", "A team rule")
    page = visit("memories?open=rule&in=project")
    press(page, "Trust the repository")
    press(page, "Trust")
    expect(page.get_by_text("untrusted")).to_have_count(0)
    assert memjog.read("rule").trusted


def test_the_briefing_and_a_run(visit, memjog):
    memjog.save("Be brief", category="preferences")
    memjog.save("Careful", name="rm", surfaces=[{"on": "pre-command", "match": "rm *"}])
    memjog.deliver("boot", session="s1")
    memjog.deliver("pre-command", "rm x", session="s1")
    page = visit("briefing")
    expect(page.locator(".figures dd").first).to_have_text(str(memjog.context().tokens))
    share = page.locator(".bar .free").bounding_box()["width"] / page.locator(".bar").bounding_box()["width"]
    assert share == pytest.approx(1 - len(memjog.context().text) / 8000, abs=0.02)
    page.keyboard.press("5")
    expect(page.locator(".timeline strong")).to_have_text(["Briefed", "Held"])
    memjog.deliver("boot", session="s1")
    expect(page.locator(".timeline strong")).to_have_count(3)


def test_text_stays_text_and_fits_a_narrow_window(visit, memjog, server):
    markup = f"<img src=x onerror=alert(1)> <script>alert(1)</script> {'w' * 200}"
    body = f"{markup}\n\n![pixel]({server.url}/pixel.png) [link](javascript:alert(1))"
    memjog.save(body, name="note", title=markup, when=markup, surfaces=[{"on": "prompt", "match": "<b>"}])
    memjog.for_model().save(markup, scope="user")
    memjog.deliver("prompt", "<b>", session="<i>")
    visit.page.set_viewport_size({"width": 380, "height": 700})
    page = visit()
    views = {"memories?open=note&in=local": ".prose", "inbox": ".diff", "history": ".steps", "briefing": ".entries"}
    for address, part in (views | {"runs": ".timeline", "memories?query=script": ".row mark"}).items():
        page.goto(f"{server.url}/#/{address}")
        expect(page.locator(part).first).to_be_visible()
        expect(page.locator("main :is(img, script, b, [href^=javascript])")).to_have_count(0)
        for box in page.locator("html, .scroll, .pane, .rows").all():
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth"), address
    expect(page.locator(".row strong")).to_contain_text("<img src=x")
    page.get_by_label("Menu").click()
    page.get_by_label("Switch light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(25, 27, 28)")
