"""The page in headless Chromium, against a real session."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from tests.integration.agent_harness import AgentSession
from tests.integration.harness import PATIENCE, wait_until
from tests.integration.web import Web, chromium
from tests.programs import need

expect.set_options(timeout=PATIENCE * 1000)
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
RECORD_NOTIFICATIONS = """
    const { showNotification } = ServiceWorkerRegistration.prototype;
    window.raised = [];
    ServiceWorkerRegistration.prototype.showNotification = async function (title, options) {
        await showNotification.call(this, title, options);
        raised.push(`${title}: ${options.body}`);
    };
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(need("chromium"), tmp_path_factory.mktemp("c")) as browser:
        yield browser


@pytest.fixture(scope="module")
def web(shared_session):
    with Web(shared_session.env) as web:
        yield web


@pytest.fixture
def page(browser):
    """A phone. Its `sent` and `received` are the WebSocket's messages."""
    options = {"viewport": {"width": 390, "height": 800}, "permissions": ["notifications"]}
    with contextlib.closing(browser.new_context(**options)) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.sent, page.received, faults = [], [], []

        def record(socket):
            socket.on("framesent", lambda message: page.sent.append(message))
            socket.on("framereceived", lambda message: page.received.append(message))

        page.on("websocket", record)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
        assert faults == []


def row(page, pane):
    return page.locator(f'.row[href="#pane={pane}"]')


def report(session, pane, state):
    session.call("pane.report_agent", pane_id=pane, source="test", agent="helper", state=state)


def reported_agent(session, state, **workspace):
    pane = session.new_pane(**workspace)
    session.run(pane, "echo up$((1 + 1)); exec cat")
    session.wait_for(pane, "up2")
    report(session, pane, state)
    return pane


def test_no_token_a_wrong_one_and_another_site_get_nothing(page, web):
    page.goto(web.base)
    expect(page.locator("#locked")).to_contain_text("Open the link")
    page.goto(f"{web.base}#token=wrong")
    expect(page.locator("#locked")).to_contain_text("wrong or has been revoked")

    # The same server under another name is another origin, and this path has no policy.
    page.route("**/elsewhere", lambda route: route.fulfill(body="another site"))
    page.goto(f"http://localhost:{web.port}/elsewhere")
    attempt = """([port, token]) => new Promise((resolve) => {
        const socket = new WebSocket(`ws://127.0.0.1:${port}/ws`);
        socket.onopen = () => resolve("opened");
        socket.onclose = () => resolve("refused");
    })"""
    assert page.evaluate(attempt, [web.port, web.token]) == "refused"
    assert page.received == []

    page.goto(web.base)
    page.get_by_label("Link or token").fill(web.link)
    page.keyboard.press("Enter")
    expect(page.locator("#list")).to_be_visible()
    page.get_by_text("Forget this link").click()
    expect(page.locator("#locked")).to_contain_text("Open the link")


def test_a_plain_pane_in_colour_with_history_and_markup_as_text(page, web, shared_session):
    session = shared_session
    page.goto(web.link)
    expect(page.locator("#list")).to_be_visible()
    assert page.url == web.base
    pane = session.new_pane(label=MARKUP)
    session.call("pane.rename", pane_id=pane, label=MARKUP)
    expect(row(page, pane).locator(".name")).to_have_text(MARKUP)
    expect(row(page, pane).locator(".place")).to_have_text(MARKUP)
    row(page, pane).focus()
    page.keyboard.press("Enter")
    expect(page.locator("#pane-name")).to_have_text(MARKUP)
    expect(page.locator("#screen")).to_contain_text("$")

    link = r"\033]8;;javascript:alert(1)\007here\033]8;;\007"
    page.keyboard.press("i")
    page.keyboard.type("seq 200; ")
    page.keyboard.insert_text(rf"printf '\033[38;5;196m{MARKUP}\033[m{link}界\n'; stty size")
    page.keyboard.press("Enter")
    red = page.locator("#screen span").get_by_text(MARKUP, exact=True)
    expect(red).to_have_css("color", "rgb(255, 0, 0)")
    expect(page.locator("#screen")).to_contain_text(re.compile("40 1[12][09]"))
    assert page.locator("#app img, #app b, #screen a").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    history = page.locator("#history .line")
    for pages in (1, 2):
        page.locator("#earlier").evaluate("button => button.click()")
        expect(history).to_have_count(40 * pages)
    numbers = [int(text) for text in page.locator(".line").all_text_contents() if text.isdigit()]
    assert numbers == list(range(numbers[0], 201))
    assert session.pane(pane)["scroll"]["offset_from_bottom"] == 0
    session.run(pane, "echo more$((1 + 1))")
    page.get_by_text("Back to live").click()
    expect(page.locator("#screen")).to_contain_text("more2")
    expect(history).to_have_count(0)

    page.locator("#text").evaluate(
        "box => { box.value = 'x'.repeat(3 << 20); box.form.requestSubmit(); box.value = '' }"
    )
    expect(page.locator("#notice")).to_have_text("Not sent: it is over 1 MiB.")

    moved = session.call("pane.move", pane_id=pane, destination={"type": "new_workspace"})
    pane = moved["move_result"]["pane"]["pane_id"]
    expect(page).to_have_url(f"{web.base}#pane={pane}")
    session.call("pane.close", pane_id=pane)
    expect(page.locator("#pane-name")).to_have_text("This pane has closed")
    page.keyboard.press("Escape")
    expect(page.locator("#list")).to_be_visible()
    expect(row(page, pane)).to_have_count(0)


def test_a_read_only_link_shows_all_and_types_nothing(page, web, shared_session):
    pane = reported_agent(shared_session, "blocked")
    page.goto(web.read_only_link)
    row(page, pane).click()
    expect(page.locator("#screen")).to_contain_text("up2")
    expect(page.locator("#controls")).to_be_hidden()
    page.locator('[data-key="y"]').evaluate("button => button.click()")
    expect(page.locator("#notice")).to_contain_text("read-only")
    assert shared_session.read(pane).endswith("up2")


def test_the_list_goes_by_need_notifies_and_resumes_by_cursor(page, session):
    first, second, third = [reported_agent(session, "working", label=name) for name in "abc"]
    page.add_init_script(RECORD_NOTIFICATIONS)
    places = page.locator(".row .place")
    with Web(session.env) as web:
        page.goto(web.link)
        page.get_by_text("Notifications off").click()
        expect(page.locator("#notify")).to_have_text("Notifications on")
        report(session, third, "blocked")
        report(session, second, "idle")
        expect(places).to_have_text(["c", "b", "a"])
        page.keyboard.type("jjjk")
        expect(row(page, second)).to_be_focused()
        expect(page).to_have_title("(1) herdr")
        wait_until(lambda: len(page.evaluate("raised")) == 2)
        assert sorted(page.evaluate("raised")) == ["helper finished: b", "helper needs you: c"]
        row(page, second).click()
        expect(page.locator("#screen")).to_contain_text("up2")
        assert session.pane(second)["agent_status"] == "done"

    expect(page.locator("#stale")).to_contain_text("Out of date")
    expect(page.locator("#send")).to_be_disabled()
    report(session, first, "blocked")
    with Web(session.env, port=web.port):
        expect(page.locator("#stale")).to_be_hidden()
        page.go_back()
        expect(places).to_have_text(["c", "a", "b"])
        assert sum("session.snapshot" in message for message in page.sent) == 1
        page.keyboard.press("t")
        expect(page.locator(".lane")).to_have_count(3)
        expect(page.locator('.bar [data-status="blocked"]')).to_have_count(2)


def test_answering_and_prompting_an_agent_across_a_crash(page, home):
    with contextlib.closing(AgentSession(home).start()) as session, Web(session.env) as web:
        session.new_pane()  # takes the focus, so that the agent finishes unseen
        pane = session.start_agent(name="reviewer")
        page.goto(web.link)
        screen, status = page.locator("#screen"), page.locator("#pane-status")
        enter, text = page.locator('[data-key="enter"]'), page.locator("#text")
        expect(row(page, pane)).to_contain_text("reviewer")
        session.prompt(pane, "ask first")
        expect(row(page, pane)).to_have_attribute("data-status", "blocked")
        row(page, pane).click()
        expect(screen).to_contain_text("Do you want to proceed?")
        enter.dblclick()
        expect(screen).to_contain_text("finished 'ask'")
        expect(status).to_contain_text("done")

        session.kill_server()
        text.fill("ask second")
        text.press("Enter")
        expect(status).to_contain_text("blocked")
        expect(screen).to_contain_text("Do you want to proceed?")
        expect(text).to_have_value("")

        # With a finger on the key, someone at the desk answers, and the next dialog comes.
        enter.hover()
        page.mouse.down()
        session.keys(pane, "enter")
        session.agent_becomes(pane, agent_status="done")
        session.prompt(pane, "ask third")
        session.agent_becomes(pane, agent_status="blocked")
        expect(screen).to_contain_text("ask third")
        page.mouse.up()
        expect(page.locator("#notice")).to_contain_text("the screen had changed")
        assert session.logged(pane, "answer") == ["ask"] * 2
        assert session.logged(pane) == ["ask first", "ask second", "ask third"]

        # Two phones answer one dialog before the agent has drawn anything.
        answer = {"pane_id": pane, "seen": session.call("pane.screen", pane_id=pane)["seen"]}
        both = [session.connect().send("pane.answer", answer | {"keys": ["enter"]}) for _ in "ab"]
        with both[0], both[1]:
            codes = [each.read().get("error", {}).get("code") for each in both]
        assert set(codes) == {None, "stale_answer"}
        expect(status).to_contain_text("done")
