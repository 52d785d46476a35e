"""A backup is taken with jobs in flight, the jobs go on, and then time is turned back."""

import json
import shutil
import stat
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest

from perdure.errors import Conflict
from perdure.settings import Settings
from perdure.store import migrate, restoring
from perdure_cli.backups import operator_files
from perdure_cli.backups.archive import Manifest, restore_from
from tests.durability.evidence import broken_chains, in_database, lines, reaches, verdicts
from tests.harness.messages_api import call, calls, held, say
from tests.harness.service import eventually

APPEND = call("bash", command="echo x >> effects")
GATED = call("bash", command="touch began; until [ -e go ]; do sleep 0.05; done")
SECRET = "a-secret-of-some-length"
GATE = """
from perdure.extensions import Block, Extension
extension = Extension()
extension.before_call(lambda job, call: Block("no") if call.name == "write" else None)
"""


def test_a_restored_job_repeats_nothing_that_it_did_after_the_backup(make_service, model, tmp_path, database_url):
    old, archive = make_service(), tmp_path / "backup.tar.gz"
    old.put("/v1/secrets/KEY", {"value": SECRET})
    folders = [tmp_path / name for name in ("acting", "thinking")]
    for folder in folders:
        folder.mkdir()
    thought = held(APPEND)

    def think(request):
        if "restored from a backup" in request.last_text:
            return call("bash", command="echo another >> effects")
        return say("done") if request.turn else thought

    ended = old.run(model.script(call("bash", command="echo kept > effects; ln -s /usr/bin/env link")))["id"]
    acting = old.submit(model.script(calls(GATED, APPEND)), workspace=folders[0])
    thinking = old.submit(model.script(think), workspace=folders[1])
    later = model.script(APPEND, call("wait", seconds=3600), call("bash", command="echo ${#KEY} >> effects"))
    sleeping = old.submit(later, secrets=["KEY"])
    eventually(lambda: (folders[0] / "began").exists() and thought.reached.is_set())
    reaches(old, sleeping, "waiting", "timer")

    (tmp_path / "gate.py").write_text(GATE)
    (old.home / "extensions").mkdir()
    (old.home / "extensions/gate.py").symlink_to(tmp_path / "gate.py")
    (old.home / "config.toml").write_text(f'language = "Welsh"\nembeddings_key = "{SECRET}"')
    made = old.cli("backup", archive)
    (tmp_path / "gate.py").unlink()
    assert made.returncode == 0 and "secret.key" in made.stderr
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    with tarfile.open(archive) as tar:
        stored = b"".join(tar.extractfile(member).read() for member in tar if member.isfile())
    assert SECRET.encode() not in stored and (old.home / "secret.key").read_bytes() not in stored
    assert "already exists" in old.cli("backup", archive).stderr
    assert "already running" in old.cli("restore", archive).stderr

    (folders[0] / "go").touch()
    thought.release()
    assert [lines(reaches(old, job, "done")) for job in (acting, thinking)] == [["x"], ["x"]]
    first_key = old.journal(thinking, "act")[0]["key"]
    old.kill(sandboxes=True)

    new = make_service(start=False, PERDURE_HOST="another", PERDURE_DATABASE_URL=database_url)
    assert "sealed with another key" in new.cli("restore", archive).stderr
    shutil.copy(old.home / "secret.key", new.home)
    shutil.rmtree(old.home / "workspaces")
    restored = new.cli("restore", archive, "--json")
    assert json.loads(restored.stdout)["unfinished"] == 3, restored.stderr
    assert "already in use" in new.cli("restore", archive).stderr
    new.start()

    assert lines(new.job(ended)) == ["kept"]
    assert Path(new.job(ended)["workspace"], "link").readlink() == Path("/usr/bin/env")
    for job in (acting, thinking, sleeping):
        reaches(new, job, "paused")
        new.order(job, "resume")
    assert lines(reaches(new, acting, "done")) == ["x"]
    assert verdicts(new, acting) == ["unknown", "unknown"]
    assert lines(reaches(new, thinking, "done")) == ["x", "another"]
    assert new.journal(thinking, "act")[0]["key"] != first_key
    woken = reaches(new, sleeping, "done")
    assert lines(woken) == ["x", str(len(SECRET))] and Path(woken["workspace"]).is_relative_to(new.home)
    assert str(new.home) in str(later.requests[-1]["system"])
    assert not broken_chains(new, [ended, acting, thinking, sleeping])
    assert "embeddings_key" in restored.stderr and "Welsh" in str(later.requests[-1]["system"])
    assert verdicts(new, new.run(model.script(call("write", path="a", content="")))["id"]) == ["refused"]


def test_settings_travel_without_keys_or_addresses_and_replace_no_others(tmp_path):
    old, draft, new = (tmp_path / name for name in ("old", "draft", "new"))
    for folder in (old / "skills/a", old / "roles/b", draft, new):
        folder.mkdir(parents=True)
    (old / "skills/gone").symlink_to("nowhere")
    hidden = [name for name, field in Settings.model_fields.items() if "Secret" in str(field.annotation)]
    hidden += ["database_url", "temporal_address"]
    text = "".join(f'{name} = "x"\r\n' for name in hidden) + 'model = "m"\n[endpoints.lab]\nurl = "u"\nkey = "x"'
    (old / "config.toml").write_text(text, "utf-8-sig")
    assert operator_files.pack(old, draft) == [*hidden, "endpoints.lab.key"]
    assert (draft / "skills/a").is_dir() and (draft / "roles/b").is_dir()
    assert operator_files.unpack_config(draft, old) is None
    (new / "config.toml").write_text("port = 1")
    aside = operator_files.unpack_config(draft, new)
    assert tomllib.loads(aside.read_text()) == {"model": "m", "endpoints": {"lab": {"url": "u"}}}
    assert (new / "config.toml").read_text() == "port = 1"


def test_a_restore_asks_for_the_extension_packages_that_were_installed(tmp_path):
    made = Manifest(made_at=0, migrations=[], host="h", home=tmp_path, sealed=None, installed=["acme"])
    (tmp_path / "manifest.json").write_text(made.model_dump_json())
    subprocess.run(["tar", "-czf", "a.tar.gz", "manifest.json"], cwd=tmp_path, check=True)
    with pytest.raises(Conflict, match="not installed here: acme"):
        restore_from(
            Settings(home=tmp_path), tmp_path / "a.tar.gz", resume=False, drop_secrets=False, drop_extensions=False
        )


@pytest.mark.soak
def test_a_home_that_is_down_is_backed_up_and_goes_on_in_place_of_a_lost_database(make_service, model, tmp_path):
    service, archive = make_service(), tmp_path / "backup.tar.gz"
    service.put("/v1/secrets/KEY", {"value": SECRET})
    job = service.submit(model.script(APPEND, call("write", path="a", content="")), require_approval=["bash"])
    [approval] = eventually(lambda: service.get("/v1/approvals", job=job)["items"])
    service.stop()
    assert service.cli("backup", archive).returncode == 0
    service.start().post(f"/v1/approvals/{approval['id']}", {"approve": True})
    reaches(service, job, "done")
    service.stop()

    shutil.rmtree(service.home / "postgres")
    (service.home / "secret.key").unlink()
    assert service.cli("restore", archive, "--resume", "--drop-secrets").returncode == 0
    service.start()
    assert lines(reaches(service, job, "done")) == ["x"]
    assert verdicts(service, job) == ["unknown", "landed"]
    assert service.get("/v1/secrets")["items"] == []


def test_nothing_runs_on_a_restore_that_was_cut_short_and_it_can_be_begun_again(database_url):
    for _ in range(2):
        in_database(database_url, restoring.begin)
    with pytest.raises(Conflict, match="cut short"):
        in_database(database_url, lambda _: migrate(database_url))


def test_a_file_that_is_no_backup_is_named(make_service, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    subprocess.run(["tar", "-czf", "other.tar.gz", "manifest.json"], cwd=tmp_path, check=True)
    service = make_service(start=False, PERDURE_DATABASE_URL="postgresql:///unused")
    for name in ("manifest.json", "other.tar.gz"):
        refused = service.cli("restore", tmp_path / name)
        assert refused.returncode == 64 and "is not a backup" in refused.stderr
