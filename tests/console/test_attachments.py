"""Files given with a job are in its workspace before it begins."""

import json
import uuid
from pathlib import Path

import pytest

from perdure import attachments
from perdure.errors import Invalid
from tests.harness.messages_api import call, say


def upload(service, files, headers=None, **job):
    sent = [("files", file) for file in files.items()]
    return service.http.post("/v1/jobs/with-files", data={"job": json.dumps(job)}, files=sent, headers=headers)


def test_run_attaches_files_byte_for_byte_and_the_model_is_told(service, model, tmp_path):
    data = b"\xef\xbb\xbfa,b\r\n\x00\xff" * 600_000  # More than any other request may hold.
    (tmp_path / "données 1.csv").write_bytes(data)
    script = model.script(say("Seen."))
    ran = service.cli("run", script.goal, "--fresh", "--attach", tmp_path / "données 1.csv", "--json")
    assert (Path(json.loads(ran.stdout)["workspace"]) / "données 1.csv").read_bytes() == data
    assert "données 1.csv" in str(script.requests[0])


def test_a_file_is_put_there_once_and_a_key_knows_it(service, model):
    script = model.script(call("write", path="a.txt", content="mine"), call("wait", seconds=0.1), say("Done."))
    key = {"Idempotency-Key": uuid.uuid4().hex}
    [job] = {upload(service, {"a.txt": b"theirs"}, key, goal=script.goal).json()["id"] for _ in range(2)}
    assert upload(service, {"a.txt": b"other"}, key, goal=script.goal).status_code == 409
    done = service.wait(job)
    assert done["status"] == "done" and (Path(done["workspace"]) / "a.txt").read_text() == "mine"


def test_an_attachment_never_replaces_a_file(service, tmp_path):
    (tmp_path / "a.txt").write_text("precious")
    refusal = upload(service, {"a.txt": b"new"}, goal="x", workspace=str(tmp_path))
    assert refusal.status_code == 422 and "already has a different a.txt" in refusal.text
    assert upload(service, {"b.txt": b""}, gaol="x").json()["errors"][0]["field"] in ("goal", "gaol")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_writing_goes_on_from_where_a_crash_left_it(tmp_path):
    attachments.write(tmp_path, {"a": b"1"})
    attachments.write(tmp_path, {"a": b"1", "b": b"2"})
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a": b"1", "b": b"2"}


@pytest.mark.parametrize("name", ["", "..", "../a", "/a", "a\\b", ".GIT", "a\x00", "a\x1b[0m", "é" * 200, "Taken"])
def test_a_name_that_is_not_plain_is_refused(name):
    with pytest.raises(Invalid, match="files: "):
        attachments.by_name([("taken", b""), (name, b"")])


@pytest.mark.soak
def test_attachments_outlast_a_crash_before_any_worker_has_seen_them(make_service, model):
    service = make_service(start=False).start("--no-worker")
    job = upload(service, {"a.txt": b"kept"}, goal=model.script().goal).json()["id"]
    service.kill()
    service.start()
    assert (Path(service.wait(job)["workspace"]) / "a.txt").read_text() == "kept"
