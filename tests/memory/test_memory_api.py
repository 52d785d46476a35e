"""Memory over HTTP and from the command line."""

import json

import pytest


@pytest.fixture
def path(service):
    return f"/v1/agents/{service.agent()}/memories"


def test_a_correction_supersedes_and_forgetting_leaves_no_text_behind(service, path):
    memory = service.post(path, {"text": "The vault is in Oslo"})["id"]
    assert service.get(path, q="oslo")["items"]
    corrected = service.post(f"{path}/{memory}/correct", {"text": "The vault is in Bergen", "reason": "it moved"})
    assert [version["text"] for version in corrected["superseded"]] == ["The vault is in Oslo"]
    assert not service.get(path, q="oslo")["items"]
    assert [found["id"] for found in service.get(path, q="bergen")["items"]] == [memory]

    assert service.http.delete(f"{path}/{memory}").status_code == 204
    assert not service.get(path, q="vault")["items"] and service.http.get(f"{path}/{memory}").status_code == 404
    audit = service.get("/v1/audit", subject=memory)["items"]
    assert [record["action"] for record in audit] == ["memory.add", "memory.correct", "memory.forget"]
    assert "vault" not in str(audit)


def test_like_memories_are_all_kept_but_an_id_is_written_once(service, path):
    for body in [{"text": "Thanks!"}, {"text": "Thanks!", "id": "mine"}] * 2:
        service.post(path, body)
    assert len(service.get(path, q="thanks")["items"]) == 3


def test_odd_text_is_stored_and_secrets_are_not(service, path):
    service.put("/v1/secrets/MEMORY_TEST", {"value": "hunter2-hunter2"})
    service.post(path, {"text": "nul\x00 '; DROP -- \\ {a,b} hunter2-hunter2 " + "x" * 10_000})
    [found] = service.get(path, q="\x00 drop & | !( '")["items"]
    assert "[secret MEMORY_TEST]" in found["text"]


def test_bad_requests_name_their_cause(service, path):
    for field, value in (("text", " "), ("text", "x" * 20_001), ("kind", "rumour"), ("at", "0001-01-01"), ("id", "/")):
        refusal = service.http.post(path, json={"text": "x", field: value})
        assert refusal.status_code == 422 and refusal.json()["errors"][0]["field"].startswith(field)
    assert "no agent nobody" in service.http.get("/v1/agents/nobody/memories").json()["detail"]


def test_writing_needs_operate_and_identity_needs_admin(service, path):
    def status(scope, kind):
        token = service.post("/v1/tokens", {"name": f"memory-{scope}-{kind}", "scope": scope})["token"]
        body = {"text": "x", "kind": kind}
        return service.http.post(path, json=body, headers={"Authorization": f"Bearer {token}"}).status_code

    assert [status("read", "fact"), status("operate", "fact"), status("operate", "identity")] == [403, 201, 403]


def test_an_export_imports_whole_and_only_once(service, path, tmp_path):
    memory = service.post(path, {"text": "Tea at four", "kind": "convention", "at": "2020-02-02T10:00:00Z"})["id"]
    service.post(f"{path}/{memory}/correct", {"text": "Thé à cinq heures", "reason": "later now"})
    original, other, file = service.get(path)["items"], service.agent(), tmp_path / "memories.jsonl"
    exported = service.cli("memory", "export", "-a", path.split("/")[3]).stdout
    file.write_text(f'\ufeff{exported}\n{{"text": "No id"}}\n', newline="\r\n")

    for added in (2, 0):
        assert json.loads(service.cli("memory", "import", file, "-a", other, "--json").stdout)["added"] == added
    assert service.get(f"/v1/agents/{other}/memories")["items"][:1] == original
    assert "cinq heures" in service.cli("memory", "search", "cinq", "-a", other).stdout
