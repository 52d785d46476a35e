"""Fetching programs: once, whatever happens meanwhile."""

import os
import shutil
import subprocess
import sys

import platformdirs
import pytest

from perdure.errors import Invalid
from perdure.settings import Settings
from workers.embedded.programs import ensure_bwrap, ensure_needed, ensure_programs

FETCH = """
import sys
from perdure.settings import Settings
from workers.embedded.programs import ensure_needed
print(*ensure_needed(Settings(database_url="own", temporal_address="own")), "rattler" in sys.modules)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_racing_fetches_after_a_killed_one_download_once_and_only_what_is_needed(tmp_path, programs, monkeypatch):
    monkeypatch.delenv("PERDURE_PROGRAMS", raising=False)
    downloads = str(platformdirs.user_cache_path("rattler") / "cache")
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "RATTLER_CACHE_DIR": downloads}

    def fetch():
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", FETCH], env=env, text=True, **pipes)

    with fetch() as killed:
        assert "Fetching bubblewrap" in killed.stderr.readline()
        killed.kill()
    outputs = [racer.communicate()[0].split() for racer in [fetch(), fetch()]]
    (program,) = {path for path, _ in outputs}
    assert sorted(downloaded for _, downloaded in outputs) == ["False", "True"]
    assert subprocess.check_output([program, "--version"]).startswith(b"bubblewrap")
    assert len([path for path in (tmp_path / "perdure").iterdir() if path.is_dir()]) == 1


def test_the_programs_setting_is_used_and_a_missing_program_is_named(tmp_path, programs):
    settings = Settings(programs=tmp_path)
    (tmp_path / "temporal").symlink_to(programs.temporal)
    with pytest.raises(Invalid, match="no program named postgres"):
        ensure_programs(settings)
    assert tmp_path / "temporal" in ensure_needed(settings.model_copy(update={"database_url": "own"}))
    assert str(ensure_bwrap(settings)) == str(shutil.which("bwrap"))
    (tmp_path / "postgres").symlink_to(programs.postgres)
    assert ensure_programs(settings).postgres.with_name("initdb").exists()
