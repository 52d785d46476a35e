"""Who gets into the console, and what they may do there."""

import re
import secrets
import time
from contextlib import ExitStack

import httpx
import pytest

from api.console import SECTIONS
from api.console.pages import access, agents, branches, home, jobs, lab, schedules, teams
from tests.console.scenery import sign_in_link
from tests.harness.messages_api import call, held, say

SUBJECTS = (access, agents, branches, home, jobs, lab, schedules, teams)
ROUTES = [route for subject in SUBJECTS for route in subject.router.routes]


def path_of(route):
    return re.sub(r"\{\w+\}", "1", route.path)


@pytest.fixture
def visit(service):
    """A browser's worth of cookies; signed in with a new token, if given a scope."""

    def visitor(scope=None):
        client = clients.enter_context(httpx.Client(base_url=service.url, trust_env=False, timeout=60))
        if scope:
            client.name = f"{scope}-{secrets.token_hex(4)}"
            token = service.post("/v1/tokens", {"name": client.name, "scope": scope})["token"]
            client.get(sign_in_link(service, token))
            client.form = {"proof": re.search(r'name="proof" content="(\w+)"', client.get("/teams").text)[1]}
        return client

    with ExitStack() as clients:
        yield visitor


def test_every_path_of_the_console_is_sent_to_it():
    assert {route.path.split("/")[1] for route in ROUTES} <= SECTIONS


def test_no_page_or_form_answers_a_stranger(visit):
    stranger = visit()
    for route in ROUTES:
        response = stranger.request(*route.methods, path_of(route))
        assert response.status_code == 401 or response.headers["location"].startswith("/sign-in?to="), route.path


def test_the_links_of_open_and_up_work_once_and_set_a_guarded_cookie(service, visit):
    link, first = service.cli("open").stdout.strip(), visit()
    cookie = first.get(link).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    assert "default-src 'none'; script-src 'self';" in first.get("/").headers["content-security-policy"]
    assert first.get("/v1/jobs").status_code == 401
    assert "already used" in visit().get(link).text
    assert f"{service.url}/sign-in?code=" in (service.folder / "0-up.log").read_text()


def test_a_link_is_no_cookie_and_leads_to_no_other_site(service, visit):
    link, visitor = sign_in_link(service), visit()
    assert visitor.get("/", headers={"Cookie": f"perdure-{service.port}={link.partition('=')[2]}"}).status_code == 303
    assert visitor.get(f"{link}&to=//elsewhere.example").headers["location"] == "/"
    assert visit().post("/sign-in", data={"token": "guess"}).status_code == 401


def test_a_session_holds_in_another_api_process_and_ends_with_its_token(service, visit):
    reader, other = visit("read"), service.add_api()
    try:
        behind_one_proxy = {"Host": f"127.0.0.1:{service.port}"}
        assert reader.get(f"{other.url}/jobs", headers=behind_one_proxy).status_code == 200
    finally:
        other.kill()
    service.http.delete(f"/v1/tokens/{reader.name}")
    assert reader.get("/jobs").status_code == 303


@pytest.mark.soak
def test_an_open_page_gets_no_more_news_once_its_token_is_revoked(service, model, visit):
    reader, answer = visit("read"), held(say("Not for the revoked."))
    job = service.submit(model.script(answer))
    with reader.stream("GET", f"/jobs/{job}/live") as stream:
        service.http.delete(f"/v1/tokens/{reader.name}")
        time.sleep(jobs.RECHECK_SECONDS + 1)
        answer.release()
        assert stream.status_code == 200 and b"Not for the revoked." not in stream.read()
    assert service.wait(job)["result"] == "Not for the revoked."


def test_a_form_needs_its_sessions_proof_and_our_origin(service, visit):
    admin, other = visit("admin"), visit("admin")
    fields = {"name": "FORGED", "value": "some-long-value"}
    assert admin.post("/secrets", data=fields).status_code == 403
    assert admin.post("/secrets", data=fields | other.form).status_code == 403
    assert admin.post("/secrets", data=fields | admin.form, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert "FORGED" not in admin.get("/secrets").text


def test_scopes_bind_as_in_the_api(visit):
    reader, operator = visit("read"), visit("operate")
    for route in ROUTES:
        path, [method] = path_of(route), route.methods
        if method == "POST":
            assert reader.post(path, data=reader.form).status_code == 403, path
        if path.startswith(("/secrets", "/tokens", "/audit")) or (
            method == "POST" and path in ("/agents", "/agents/1")
        ):
            assert operator.request(method, path, data=operator.form).status_code == 403, path
    assert reader.get("/jobs/1/download?path=a").status_code == 403
    assert operator.post("/lore", data=operator.form | {"text": "For everyone"}).status_code == 403


def test_a_workspace_file_is_only_ever_a_download(service, model, visit):
    job = service.run(model.script(call("write", path="a.html", content="<script></script>"), say("Done.")))["id"]
    operator = visit("operate")
    headers = operator.get(f"/jobs/{job}/download?path=a.html").headers
    assert headers["content-type"] == "application/octet-stream" and headers["x-content-type-options"] == "nosniff"
    assert headers["content-disposition"].startswith("attachment")
    assert operator.get(f"/jobs/{job}/download?path=../../token").status_code == 404


def test_every_download_link_works_whatever_the_files_name(service, model, visit):
    made = call("bash", command=r"ln -s nowhere dangling; echo one > $'caf\xe9 +.txt'; echo two > 'é#?&.txt'")
    job, operator = service.run(model.script(made, say("Done.")))["id"], visit("operate")
    page = operator.get(f"/jobs/{job}/files").text
    links = re.findall(r'href="([^"]*/download\?path=([^"]*))"', page)
    assert "dangling" in page and [operator.get(link).text for link, _ in links] == ["one\n", "two\n"]
    assert [service.http.get(f"/v1/jobs/{job}/files/{path}").text for _, path in links] == ["one\n", "two\n"]


def test_a_fork_form_that_is_sent_twice_makes_one_fork(service, model, visit):
    job, operator = service.run(model.script(say("Done.")))["id"], visit("operate")
    key = re.search(r'name="key" value="(\w+)"', operator.get(f"/jobs/{job}/fork").text)[1]
    form = operator.form | {"key": key, "paused": "true"}
    assert len({operator.post(f"/jobs/{job}/fork", data=form).headers["location"] for _ in range(2)}) == 1


def test_a_long_timeline_is_paged_without_a_gap(service, model, visit):
    script = model.script(*(call("write", path=f"{n}.txt", content=str(n)) for n in range(45)))
    job, reader, seen, query = service.run(script)["id"], visit("read"), [], ""
    while query != "?before=1":
        html = reader.get(f"/jobs/{job}{query}").text
        seen += map(int, re.findall(r'data-cycle="(\d+)"', html))
        query = re.search(r'href="(\?before=\d+)"', html)[1]
    assert seen == list(range(46, 0, -1))
    assert re.findall(r'data-cycle="(\d+)"', reader.get(f"/jobs/{job}?cycle=7").text)[0] == "7"
