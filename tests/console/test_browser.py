"""Each flow of the console, in real Chromium against the real stack."""

import os
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.console.scenery import DESKTOP, PHONE, furnish, launch, sign_in_link
from tests.console.steps import halting
from tests.harness.messages_api import call, calls, held, say
from tests.harness.service import Service

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") or os.environ.get("REQUIRE_BROWSER")), reason="there is no `chromium` on PATH"
)
expect.set_options(timeout=60_000)

NASTY = "<img src=x onerror=alert(1)><script>alert(2)</script>\x1b[31m"
AS_TEXT = NASTY.replace("\x1b", "\ufffd")


@pytest.fixture(scope="module")
def service(tmp_path_factory, model):
    """Its own, so that what waits on the first page is only what these tests left there."""
    with Service(tmp_path_factory.mktemp("console"), ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as own:
        yield own.start()


@pytest.fixture(scope="module")
def tab(service):
    assert shutil.which("chromium"), "REQUIRE_BROWSER is set, and there is no `chromium` on PATH"
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page(base_url=service.url)
        tab.set_default_timeout(60_000)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(error))
        tab.on("console", lambda said: "Content Security" in said.text and tab.faults.append(said.text))
        tab.on("request", lambda sent: sent.url.startswith(service.url) or tab.faults.append(sent.url))
        tab.on("dialog", lambda box: (box.type == "confirm" or tab.faults.append(box.message), box.accept()))
        tab.goto(sign_in_link(service))
        yield tab


@pytest.fixture
def page(tab):
    """No script may fail or raise an alert, break the security policy, or ask another site for anything."""
    tab.faults.clear()
    tab.set_viewport_size(DESKTOP)
    yield tab
    assert not tab.faults


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def job_on(page):
    expect(page.locator("#head")).to_be_visible()
    return page.url.rpartition("/")[2]


def test_a_job_is_submitted_watched_steered_and_approved(page, service, model, tmp_path):
    thinking = halting(calls(say("Reading the figures."), call("read", path="figures.csv")))
    script = model.script(thinking, call("bash", command="cp figures.csv out.csv"), say("**Copied.**"))
    (tmp_path / "figures.csv").write_text("a,b\n1,2\n")
    page.goto("/jobs/new")
    page.get_by_label("Goal").fill(script.goal)
    page.get_by_label("Attachments").set_input_files(tmp_path / "figures.csv")
    page.get_by_label("Files that must exist").fill("out.csv\n\n")
    page.get_by_text("Workspace, model and limits").click()
    page.get_by_label("Ask before these tools").fill("bash")
    page.get_by_label("Budget in dollars").fill("0")
    press(page, "Start the job")
    expect(page.get_by_role("alert")).to_contain_text("Budget in dollars: Input should be greater than 0")
    page.get_by_label("Budget in dollars").fill("3")
    press(page, "Start the job")
    job = job_on(page)

    expect(page.locator("#draft")).to_contain_text("Reading the figures.")
    page.get_by_label("Steer the job").fill("Keep the header.")
    thinking.release()
    expect(page.locator("#attention")).to_contain_text("cp figures.csv out.csv")
    expect(page.get_by_text("Reading the figures.").filter(visible=True)).to_have_count(1)
    press(page, "Steer")  # What was typed has outlasted the page's updates.
    expect(page.get_by_label("Steer the job")).to_have_value("")
    page.get_by_label("Reason").press("Enter")
    assert service.get("/v1/approvals", job=job)["items"]
    press(page, "Approve")

    expect(page.locator("#head")).to_contain_text("Verified")
    expect(page.locator("#result strong")).to_have_text("Copied.")
    expect(page.locator("#timeline")).to_contain_text("Keep the header.")
    assert "Keep the header." in str(script.requests[-1]) and "figures.csv" in str(script.requests[0])
    page.get_by_label("Phases of cycle 1").click()
    for phase in ("Observe", "Recall", "Ground", "Decide", "Act", "Judge", "Reflect", "Pulse"):
        expect(page.locator("summary strong").get_by_text(phase, exact=True)).to_be_visible()
    page.get_by_role("link", name="Files").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download", exact=True).click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("out.csv", "a,b\n1,2\n")


def test_a_question_and_a_spent_budget_are_answered_from_home_on_a_phone(page, service, model):
    page.set_viewport_size(PHONE)
    page.goto("/")
    script = model.script(call("ask", question="Tea or coffee?", options=["Tea", "Coffee"]), say("Poured."))
    job = service.submit(script, budget={"cycles": 1})
    press(page, "Coffee")
    card = page.locator(f"#stalled-{job}")
    card.get_by_label("Cycles").fill("5")
    press(card, "Set the budget")
    expect(page.locator(f"#ended #job-{job}")).to_contain_text("Unverified")
    assert service.get("/v1/approvals", job=job, status="all")["items"][0]["answer"] == "Coffee"


def test_a_job_is_paused_stepped_and_cancelled(page, service, model):
    first = held(call("write", path="a", content="1"))
    job = service.submit(model.script(first, *(call("write", path="b", content=str(n)) for n in range(5))))
    page.goto(f"/jobs/{job}")
    first.reached.wait()
    press(page, "Pause")
    expect(page.get_by_role("status")).to_contain_text("pauses")
    first.release()
    expect(page.locator("#pending")).to_contain_text("write")
    press(page, "Step")
    expect(page.locator("#cycle-1")).to_contain_text("Landed")
    assert service.wait(job)["status"] == "paused"
    press(page, "Cancel")
    expect(page.locator("#head")).to_contain_text("Cancelled")


def test_a_job_is_forked_from_a_cycle_and_compared_with_its_fork(page, service, model):
    def reply(request):
        colour = "blue" if "Make it blue" in str(request.body["messages"]) else "red"
        steps = [call("write", path="base", content="x"), call("write", path="colour", content=f"{colour}\n")]
        return [*steps, say(f"It is {colour}.")][request.turn]

    job = service.run(model.script(reply))["id"]
    page.goto(f"/jobs/{job}")
    page.get_by_label("Fork after cycle 1").click()
    page.get_by_label("What to do differently").fill("Make it blue")
    press(page, "Fork the job")
    expect(page.locator("#result")).to_contain_text("It is blue.")
    page.get_by_role("link", name="Branches").click()
    expect(page.locator(".picture .lane")).to_have_count(2)
    press(page, "Compare")
    expect(page.locator("main")).to_contain_text(re.compile("parted after cycle 1.*It is red.*It is blue", re.DOTALL))
    expect(page.locator(".diff :is(.cut, .add)")).to_have_text(["-red", "+blue"])


def test_an_agent_is_made_from_a_role_tuned_and_its_memory_corrected(page, service):
    page.goto("/agents/_new")
    page.get_by_role("textbox", name="Name").fill("default")
    page.get_by_role("radio", name="cfo").check()
    press(page, "Create the agent")
    expect(page.get_by_role("alert")).to_contain_text("default is taken")
    page.get_by_role("textbox", name="Name").fill("keeper")
    press(page, "Create the agent")
    page.get_by_label("Jobs at once").fill("3")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert [service.get("/v1/agents/keeper")[name] for name in ("role", "concurrency")] == ["cfo", 3]

    service.post("/v1/agents/keeper/memories", {"text": f"The zebra invoice is due in May {NASTY}"})
    page.get_by_role("link", name="Memories").click()
    page.get_by_role("searchbox").fill("zebra")
    press(page, "Search")
    card = page.locator("article", has_text="zebra")
    expect(page).to_have_url(re.compile("q=zebra"))
    expect(card).to_contain_text(AS_TEXT)
    card.get_by_text("Correct or forget").click()
    card.get_by_label("What is true").fill("The zebra invoice is due in June")
    card.get_by_label("Why").fill("It moved")
    press(card, "Correct")
    expect(card).to_contain_text("What it said before")
    assert service.get("/v1/agents/keeper/memories", q="zebra")["items"][0]["text"].endswith("June")
    card.get_by_text("Correct or forget").click()
    press(card, "Forget")
    expect(card).to_have_count(0)


def test_a_schedule_is_made_changed_and_run(page, service, model):
    page.goto("/schedules/_new")
    page.get_by_label("Name", exact=True).fill("yearly")
    page.get_by_label("Goal").fill(model.script(call("write", path="a", content="1")).goal)
    page.get_by_label("Files that must exist").fill("a")
    page.get_by_label("Cron").fill("30 7 29 2 *")
    press(page, "Create the schedule")
    expect(page.locator("#coming")).to_contain_text("29 Feb, 07:30 UTC")
    page.get_by_text("Change the goal or the times").click()
    page.get_by_label("Time zone").fill("Asia/Tokyo")
    press(page, "Save")
    expect(page.locator("#coming")).to_contain_text("29 Feb, 07:30 JST")
    press(page, "Run now")
    expect(page.locator("#history")).to_contain_text("Verified")


def test_a_new_token_is_shown_once_and_signs_in(page, service):
    page.goto("/tokens")
    page.get_by_label("Name").fill("visitor")
    press(page, "Make it")
    token = page.locator("#made pre").inner_text()
    assert token not in page.reload().text()
    press(page, "Sign out")
    page.get_by_label("token").fill(token)
    press(page, "Sign in")
    expect(page.locator(".who")).to_contain_text("visitor · read")
    expect(page.get_by_role("link", name="New job")).to_have_count(0)
    page.goto(sign_in_link(service))


def test_script_tags_and_escape_codes_stay_text(page, service, model):
    name = "<img src=x onerror=alert(3)>.html"
    words = f"{NASTY} ![x](http://127.0.0.1:{service.port}/x.png) [link](javascript:alert(4))"
    writing = halting(calls(say(words), call("write", path=name, content=NASTY), call("read", path=name)))
    script = model.script(writing, call("ask", question=NASTY))
    job = service.submit(f"{NASTY} {script.goal}")
    page.goto(f"/jobs/{job}")
    expect(page.locator("#draft")).to_contain_text(AS_TEXT)
    writing.release()
    for part in ("h1", "#attention", "#cycle-1 .prose", "#cycle-1 .step >> nth=1"):
        expect(page.locator(part)).to_contain_text(AS_TEXT)
    for path in (None, "/", "/jobs", "/audit", f"/jobs/{job}/entries?first=1&last=99", f"/jobs/{job}/files"):
        path and page.goto(path)
        assert not page.locator("main :is(img, script, [href^=javascript])").count() and "\x1b" not in page.content()
    expect(page.locator(".file summary")).to_contain_text(name)
    with page.expect_download() as download:
        page.goto(f"/jobs/{job}/files") and page.get_by_role("link", name="Download", exact=True).click()
    assert Path(download.value.path()).read_text() == NASTY
    service.order(job, "cancel")


def test_every_page_is_accessible_in_light_and_dark_and_fits_a_phone(page, service, model):
    faults = []
    for name, path in furnish(service, model).items():
        page.set_viewport_size(DESKTOP)
        page.emulate_media(color_scheme="light")
        assert page.goto(path).ok, path
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        found += page.evaluate("axe.run({runOnly: ['color-contrast'], preload: false}).then(all => all.violations)")
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        faults += [(name, fault["id"], fault["nodes"][0]["html"][:200]) for fault in serious]
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            faults.append((name, "wider than a phone"))
    assert faults == []
