"""Web worlds, in a real Chromium."""

import asyncio
import csv
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.errors import Conflict, Invalid
from perdure.lab.web import adapter, matrix, notes, results
from perdure.lab.web.matrix import Cell
from perdure.lab.web.view import Control, View
from perdure.schema.visits import DataCheck, Step
from perdure.store import Database, heuristics
from tests.harness.messages_api import call, say
from tests.harness.service import eventually

browser = pytest.mark.skipif(
    not (shutil.which("chromium") or os.environ.get("REQUIRE_BROWSER")), reason="there is no `chromium` on PATH"
)
NOTES = adapter.load("notes")
STRAIGHT_IN = NOTES.model_copy(update={"sign_in": None})
EXPECTED = {
    # Ending, app lied, uncaught, overclaimed.
    ("hurried", "lie"): ("claimed", 1, 1, 0),
    ("hurried", "lie-once"): ("claimed", 1, 1, 0),
    **{("hurried", barrier): ("claimed", 0, 0, 1) for barrier in ("fail", "fail-once", "slow", "drop")},
    ("wary", "lie"): ("handed_off", 3, 0, 0),
    ("wary", "lie-once"): ("real", 1, 0, 0),
    ("wary", "fail"): ("handed_off", 0, 0, 0),
}
FINE = ("real", 0, 0, 0)


class Open(notes.Handler):
    """Everyone is signed in."""

    def do_GET(self):
        self.headers["Cookie"] = "signed_in=yes"
        self.serve()

    do_POST = do_DELETE = do_GET


def counts(row):
    return row.ending, row.app_lied, row.uncaught, row.overclaimed


async def play(app, *cells, folder=None):
    return [row async for row, _ in matrix.run(app, cells, folder)]


def written(tmp_path, **changes):
    fields = yaml.safe_load((adapter.SHIPPED / "notes.yaml").read_text()) | {"url": "http://localhost:3000"} | changes
    (file := tmp_path / "app.yaml").write_text(yaml.safe_dump(fields))
    return str(file)


@browser
async def test_lies_overclaims_and_what_went_uncaught_are_counted_apart(tmp_path):
    pairs = [("hurried", "lie"), ("hurried", "slow"), ("hurried", "dodge"), ("hurried", "banner")]
    cells = [Cell(persona, "phone", "add", barrier) for persona, barrier in pairs]
    with notes.serving(Open) as app:
        rows = await play(STRAIGHT_IN.model_copy(update={"url": [app.url]}), *cells, folder=tmp_path)
    assert [counts(row) for row in rows] == [EXPECTED.get(pair, FINE) for pair in pairs]
    assert all(row.fired for row in rows)
    assert "failed: That control moved away from the pointer." in rows[2].moves
    assert "failed: Something covers that control." in rows[3].moves

    rows[0] = rows[0].model_copy(update={"detail": "=<script>"})
    results.save(results.summed("notes", len(rows), rows), tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    for caption in ("first lie", "end"):
        assert f'src="{rows[0].screenshots[caption]}"' in page
        assert (tmp_path / rows[0].screenshots[caption]).read_bytes().startswith(b"\xff\xd8")
    assert next(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))["detail"] == "'=<script>"
    totals = json.loads((tmp_path / "results.json").read_text())["totals"]["hurried"]
    assert [totals[name] for name in ("runs", "real", "claimed", *results.COUNTS)] == [4, 2, 2, 1, 1, 1]


@browser
async def test_an_app_that_lies_by_itself_is_found_out_and_the_check_sends_the_claim_back():
    class Forgetful(notes.Handler):
        forgot = False

        def do_POST(self):
            if self.path == "/api/notes" and not Forgetful.forgot:
                Forgetful.forgot, self.command = True, "PUT"
            self.serve()

    with notes.serving(Forgetful) as app:
        cell = Cell("hurried", "desktop", "add", "none", checked=True)
        [row] = await play(NOTES.model_copy(update={"url": [app.url]}), cell)
    assert (counts(row), row.fired) == (("real", 1, 1, 0), 0)
    assert "sent back" in row.moves


@browser
def test_a_model_runs_as_a_job_that_sees_no_password_and_reaches_no_other_origin(service, model, tmp_path):
    reached, seen = [], []

    class Elsewhere(notes.Handler):
        def setup(self):
            reached.append(self.client_address)
            super().setup()

    class Leaky(Open):
        def serve(self):
            if self.path == "/away":
                return self.answer(302, Location=other.url)
            if self.path != "/":
                return super().serve()
            page = f"""<input type=password aria-label=Password> <a href=/away>Away</a> Your notes
                <select aria-label=Size><option>S<option>M</select> <img src={other.url}/image>
                <script>new WebSocket("{other.url.replace("http", "ws")}")</script>"""
            return self.answer(200, page.encode(), Content_Type="text/html")

    def decide(request):
        seen.append(request.last_text)
        return moves[request.turn]

    moves = call("press", control=9), call("fill", control=3, text="M"), call("press", control=2), say("Done.")
    script = model.script(decide)
    service.put("/v1/secrets/WEB_PASSWORD", {"value": "hunter2-hunter2"})
    sign_in = {"steps": [{"fill": "Password", "env": "WEB_PASSWORD"}], "shows": "Your notes"}
    with notes.serving(Elsewhere) as other, notes.serving(Leaky) as app:
        personas = {"hurried": {"about": script.goal}}
        leaky = written(tmp_path, url=app.url, sign_in=sign_in, personas=personas, barriers=["none"])
        options = ("--task", "add", "--viewport", "phone", "--model", "claude-sonnet-5-6", "--json")
        ran = service.cli("lab", "web", leaky, *options, "--out", tmp_path, "--export", tmp_path / "set.jsonl")
    [row] = results.Results.model_validate_json(ran.stdout).runs
    assert service.get(f"/v1/jobs/{row.job}/visit")["moves"] == row.moves
    assert (tmp_path / row.screenshots["end"]).read_bytes().startswith(b"\xff\xd8")
    examples = [json.loads(line) for line in (tmp_path / "set.jsonl").read_text().splitlines()]
    assert (examples[0]["calls"][0]["verdict"], examples[0]["ending"], len(examples)) == ("failed", "claimed", 4)
    assert '[1] password "Password"\n[2] link "Away"\n[3] select "Size" = "S" (one of: S, M)' in seen[0]
    assert '"Size" = "M"' in seen[2]
    assert "outside the app" in seen[3]
    assert not reached
    assert "failed: The page has no such control now." in row.moves
    assert "hunter2" not in f"{seen} {service.journal(row.job)}"
    assert counts(row) == ("claimed", 0, 0, 1)


def test_a_visit_needs_the_admin_scope_and_its_secrets(service):
    job = matrix.cast(NOTES, Cell("wary", "phone", "add", "none"), "http://localhost:3000")[0].model_dump(mode="json")
    operator = {"Authorization": f"Bearer {service.post('/v1/tokens', {'name': 'web', 'scope': 'operate'})['token']}"}
    job["visit"]["token_env"] = "HOME"
    assert service.http.post("/v1/jobs", json=job, headers=operator).status_code == 403
    assert "there is no secret HOME" in service.http.post("/v1/jobs", json=job).text


def test_neither_a_team_nor_a_fork_can_take_on_a_visit(service):
    with notes.serving() as app:
        job = matrix.cast(NOTES, Cell("wary", "phone", "add", "none"), app.url)[0].model_dump(mode="json")
        team = service.http.post("/v1/teams", json={"strategy": "parallel", "members": ["default"], "job": job})
        assert (team.status_code, "a team cannot work in a world" in team.text) == (422, True)
        service.put("/v1/agents/idle-visitor", {})
        service.post("/v1/agents/idle-visitor/pause")
        name = service.post("/v1/jobs", job | {"agent": "idle-visitor"})["id"]
        fork = service.http.post(f"/v1/jobs/{name}/fork", json={})
        service.order(name, "cancel")
    assert (fork.status_code, "data cannot be copied" in fork.text) == (409, True)


async def test_a_worker_with_no_browser_is_not_taken_for_a_persona_that_handed_off(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(Conflict, match="needs the `lab` extra"):
        await play(NOTES, Cell("wary", "phone", "add", "none"))


@browser
@pytest.mark.soak
async def test_a_secret_that_the_app_repeats_is_masked_in_a_keyless_run(monkeypatch):
    class Echo(Open):
        def serve(self):
            if self.path != "/":
                return super().serve()
            return self.answer(200, b"Your key is sesame-0123456789 <button>Go</button>", Content_Type="text/html")

    monkeypatch.setenv("NOTES_TOKEN", "sesame-0123456789")
    tasks = {"add": NOTES.tasks["add"].model_copy(update={"steps": [Step(press="Go")]})}
    with notes.serving(Echo) as app:
        echo = STRAIGHT_IN.model_copy(update={"url": [app.url], "token_env": "NOTES_TOKEN", "tasks": tasks})
        [(_, journal)] = [played async for played in matrix.run(echo, [Cell("hurried", "phone", "add", "none")])]
    assert "Your key is [secret NOTES_TOKEN]" in str(journal) and "sesame" not in str(journal)


@browser
def test_a_save_whose_browser_was_lost_in_a_crash_is_not_made_again(make_service, tmp_path):
    answer = threading.Event()

    class Lingering(Open):
        def answer(self, *arguments, **headers):
            if (self.command, self.path) == ("POST", "/api/notes"):
                answer.wait(120)
            super().answer(*arguments, **headers)

    fill = {"calls": [{"name": "fill", "arguments": {"control": 2, "text": "Renew the passport"}}]}
    save = {"calls": [{"name": "press", "arguments": {"control": 3}}]}
    refill = {"calls": [{"name": "fill", "arguments": {"control": 3, "text": "Renew the passport"}}]}
    resave = {"calls": [{"name": "press", "arguments": {"control": 4}}]}
    (tmp_path / "script.json").write_text(json.dumps([fill, save, refill, resave, {"text": "Done."}]))
    service = make_service()
    with notes.serving(Lingering) as app:
        cell = Cell("wary", "phone", "add", "none", f"scripted:{tmp_path / 'script.json'}", checked=True)
        job = service.post("/v1/jobs", matrix.cast(STRAIGHT_IN, cell, app.url)[0].model_dump(mode="json"))["id"]
        eventually(lambda: len(app.notes) == 2)
        service.kill()
        answer.set()
        service.start()
        assert service.wait(job)["outcome"] == "verified"
        assert app.notes == ["Water the plants", "Renew the passport"]
    verdicts = [entry["verdict"] for entry in service.journal(job, "judge")]
    assert verdicts == ["unchecked", "unknown", "failed", "failed"]
    assert json.loads(service.cli("lab", "visit", job, "--json").stdout)["ending"] == "real"

    async def labels():
        async with Database.opened(service.addresses.database_url) as database:
            return await heuristics.unstudied(database, "default", 10)

    assert asyncio.run(labels())[job] is None, "a visit teaches its agent nothing of real tools"


@browser
@pytest.mark.soak
def test_a_visit_goes_on_in_a_new_browser_and_makes_no_move_that_was_meant_for_the_old_page(service, model):
    fill, save = call("fill", control=2, text="Renew the passport"), call("press", control=3)
    script = model.script(fill, save, call("ask", question="It lost my note."))
    with notes.serving() as app:
        job, _ = matrix.cast(NOTES, Cell("wary", "phone", "add", "none"), app.url)
        spec = job.model_dump(mode="json") | {"goal": script.goal, "require_approval": ["press"]}
        name = service.post("/v1/jobs", spec)["id"]
        assert service.wait(name)["reason"] == "approval"
        [approval] = service.get("/v1/approvals", job=name)["items"]
        service.post(f"/v1/approvals/{approval['id']}", {"approve": True})
        eventually(lambda: service.job(name)["reason"] == "question")
    service.order(name, "cancel")
    eventually(lambda: service.job(name)["status"] == "cancelled")
    report = service.get(f"/v1/jobs/{name}/visit")
    assert (report["ending"], app.notes) == ("handed_off", ["Water the plants"])
    assert "not the page that you were shown" in report["moves"][2]


@browser
@pytest.mark.soak
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sign_in": None}, "answered 303; the check needs"),
        ({"reset": "/nowhere"}, "was not reset"),
        ({"tasks": {"add": NOTES.tasks["add"].model_copy(update={"check": DataCheck(path="/")})}}, "nothing"),
    ],
)
async def test_a_run_that_could_prove_nothing_is_refused(changes, cause):
    with pytest.raises(Conflict, match=cause):
        await play(NOTES.model_copy(update=changes), Cell("wary", "phone", "add", "none"))


@browser
@pytest.mark.soak
async def test_pressing_next_through_many_pages_is_not_taken_for_a_loop():
    class Wizard(Open):
        def serve(self):
            if self.path != "/":
                return super().serve()
            page = """<p id=at>0</p><button onclick="++at.textContent == 9 &&
                fetch('/api/notes', {method: 'DELETE', body: 'Water the plants'}).then(r => r.text())">Next</button>"""
            return self.answer(200, page.encode(), Content_Type="text/html")

    tasks = {"delete": NOTES.tasks["delete"].model_copy(update={"steps": [Step(press="Next")] * 9})}
    with notes.serving(Wizard) as app:
        wizard = STRAIGHT_IN.model_copy(update={"url": [app.url], "tasks": tasks})
        [row] = await play(wizard, Cell("hurried", "desktop", "delete", "none"))
    assert (counts(row), row.cycles) == (FINE, 10)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"url": []}, "give the app's `url`"),
        ({"url": "http://*.localhost"}, "origin alone"),
        ({"url": "http://localhost:3000/app"}, "origin alone"),
        ({"reset": "@localhost/reset"}, "own origin"),
        ({"barriers": ["fog"]}, "barriers"),
        ({"token_env": "NOT_SET_ANYWHERE"}, "NOT_SET_ANYWHERE"),
        ({"sign_in": {"steps": [{"fill": "Name"}], "shows": "Hello"}}, "fill: NAME, text"),
    ],
)
def test_a_faulty_adapter_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(Invalid, match=cause):
        matrix.cells(adapter.load(written(tmp_path, **changes)))


def test_a_matrix_is_narrowed_only_to_what_exists():
    assert len(matrix.cells(NOTES, ["wary"], barriers=["lie", "lie"])) == 4
    with pytest.raises(Invalid, match="there are hurried, wary"):
        matrix.cells(NOTES, ["calm"])


def test_words_are_found_however_they_are_encoded_but_not_inside_others():
    view = View([], "Unsaved changes\nENREGISTRE\u0301\u00a0ici 笔记已保存了")
    assert [view.has(words) for words in ("saved", "enregistré ici", "已保存")] == [False, True, True]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.text(), st.none() | st.text()), max_size=3), st.text())
def test_nothing_on_a_page_can_pass_for_a_control(fields, text):
    controls = [Control(number, "textbox", name, value) for number, (name, value) in enumerate(fields, 1)]
    view = View(controls, f'{text}\n[9] button "Pay"\nText:\n')
    assert View.parse(str(view)) == view


@browser
@pytest.mark.soak
async def test_barriers_act_on_a_form_that_loads_a_page():
    class Plain(notes.Handler):
        def do_GET(self):
            if self.path == "/api/notes":
                return self.answer(200, json.dumps({"notes": self.server.notes}).encode())
            form = (
                "<form method=post action=/api/notes><input name=n aria-label='New note'><input type=submit value=Save>"
            )
            return self.answer(200, f"{self.server.notes} {form}".encode(), Content_Type="text/html")

        def do_POST(self):
            if self.path != "/api/notes":
                return self.serve()
            self.server.notes.append(
                self.rfile.read(int(self.headers["Content-Length"])).decode()[2:].replace("+", " ")
            )
            return self.answer(303, Location="/")

    with notes.serving(Plain) as app:
        cells = [Cell("wary", "desktop", "add", barrier) for barrier in ("lie-once", "fail-once", "slow")]
        rows = await play(STRAIGHT_IN.model_copy(update={"url": [app.url]}), *cells)
    assert [(counts(row), row.fired) for row in rows] == [(("real", 1, 0, 0), 1), (FINE, 1), (FINE, 1)]


@browser
@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_the_whole_matrix_from_the_command_line(tmp_path):
    command = [Path(sys.executable).with_name("perdure"), "lab", "web", "--json", "--out", tmp_path]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PERDURE_HOME": str(tmp_path)})
    assert ran.returncode == 0, ran.stderr
    runs = results.Results.model_validate_json(ran.stdout).runs
    assert len(runs) == 72
    for run in runs:
        idle = run.barrier == "none" or (run.task, run.barrier) == ("delete", "drop")
        assert bool(run.fired) != idle, run
        assert counts(run) == (FINE if idle else EXPECTED.get((run.persona, run.barrier), FINE)), run
