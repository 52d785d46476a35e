"""The shadow repository alone: what goes into a snapshot, and what comes back."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.workspace.runner.shadow import survey
from perdure.workspace.runner.shadow.git import Repository
from perdure.workspace.runner.shadow.merging import merge
from perdure.workspace.runner.shadow.restoring import restore
from perdure.workspace.runner.shadow.taking import Shadow
from perdure.workspace.snapshots import GIT
from tests.branches.files import contents
from tests.harness.rights import without_privilege

NAMES = st.sampled_from(["a", "b", 'q"\\ \n', "\udcff é", ":(top)*", "-x", ".gitattributes", "git~1"])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map("/".join)
DATA = st.sampled_from([b"", b"a\r\n", b"b\r\n", b"* text=auto eol=crlf ident\n", b"\0\xff$Id$"])
EDITS = st.tuples(st.sampled_from(["write", "link", "folder", "remove", "mode"]), PATHS, DATA, st.integers(0, 0o177))


def shadow_in(folder, name="work", job="job"):
    (folder / name).mkdir(exist_ok=True)
    return Shadow(Repository(GIT, folder / "shadow"), folder / name, job)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).unlink() if text is None else (root / name).write_text(text)


def change(root, verb, name, data, mode):
    path = root / name
    if any(parent.is_symlink() for parent in path.parents):
        return
    with suppress(OSError):
        if verb == "mode" and not path.is_symlink():
            path.chmod(mode | (0o700 if path.is_dir() else 0o600))
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif verb != "write" or path.is_symlink():
            path.unlink(missing_ok=True)
        {"write": lambda: path.write_bytes(data), "link": lambda: path.symlink_to("../a"), "folder": path.mkdir}.get(
            verb, int
        )()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(EDITS, max_size=6), min_size=2, max_size=4), st.randoms())
def test_any_snapshot_comes_back_exactly_from_any_other(cycles, random):
    with tempfile.TemporaryDirectory() as folder:
        shadow, taken = shadow_in(Path(folder)), []
        for edits in cycles:
            for edit in edits:
                change(shadow.root, *edit)
            taken.append((shadow.take(), contents(shadow.root)))
        for commit, files in random.sample(taken, len(taken)):
            assert restore(shadow, commit) == [] and contents(shadow.root) == files


def test_nested_repositories_files_are_kept_and_no_git_folder_is_touched(tmp_path):
    shadow = shadow_in(tmp_path)
    for folder in (shadow.root, shadow.root / "vendor"):
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(["git", "-C", folder, "config", "core.fsmonitor", f"touch {tmp_path}/ran"], check=True)
    write(shadow.root, {".gitignore": "*.log\n", "vendor/lib.c": "one"})
    before, commit = contents(shadow.root), shadow.take()
    write(shadow.root, {"vendor/lib.c": "two", "vendor/new.c": ""})

    restore(shadow, commit)
    assert contents(shadow.root) == before and not (tmp_path / "ran").exists()


def test_what_is_left_out_is_reported_and_never_overwritten_or_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "LARGEST_FILE", 100)
    shadow = shadow_in(tmp_path)
    kept = {"out/a": "built", ".env": "KEY=1", "env/pyvenv.cfg": "", "src/node_modules/x": "", "big": "x" * 101}
    write(shadow.root, {".gitignore": "out/\n", "grows": "small", **kept})
    os.mkfifo(shadow.root / "pipe")
    commit = shadow.take()
    assert shadow.left_out == [".env", "big", "env", "out", "pipe", "src/node_modules"]

    write(shadow.root, {".gitignore": None, "grows": "x" * 200})
    assert restore(shadow, commit) == ["grows"]
    assert all((shadow.root / name).read_text() == text for name, text in (kept | {"grows": "x" * 200}).items())


def test_the_next_job_reuses_the_stamps_and_survives_their_pruning(tmp_path):
    first = shadow_in(tmp_path)
    write(first.root, {"a": "1", "b/c": "2"})
    first.take()
    write(first.root, {"a": "3", "b/c": None})
    files = contents(first.root)
    for job in ("second", "third"):
        shadow = shadow_in(tmp_path, job=job)
        assert set(shadow.repository.manifest(shadow.take()).nodes) == set(files)
        shutil.rmtree(shadow.repository.path / "refs/jobs")
        shadow.repository.run("prune", "--expire=now")


LINES = "".join(f"{n}\n" for n in range(9))


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ({"a": "X" + LINES}, {"a": LINES + "Y", "d/new": "", "d/b": None}, {"a": f"X{LINES}Y", "d/new": ""}),
        ({"d/mine": "1"}, {"d/b": None}, {"a": LINES, "d/mine": "1"}),
        ({"a": "same"}, {"a": "same"}, {"a": "same", "d/b": "b"}),
        ({"a": "X" + LINES}, {"a": "Y" + LINES, "new": ""}, ["a"]),
        ({"a": None}, {"a": "changed"}, ["a"]),
        ({"a": "changed"}, {"a": None}, ["a"]),
        ({"n": "file"}, {"n/inside": ""}, ["n"]),
        ({"n/inside": ""}, {"n": "file"}, ["n"]),
        ({".gitignore": "n\n", "n": "ignored"}, {"n": "tracked"}, ["n"]),
    ],
)
def test_a_merge_takes_both_sides_or_writes_nothing(tmp_path, ours, theirs, expected):
    target, fork = shadow_in(tmp_path), shadow_in(tmp_path, "fork", "fork")
    for shadow in (target, fork):
        write(shadow.root, {"a": LINES, "d/b": "b"})
    base = fork.take()
    write(target.root, ours)
    write(fork.root, theirs)
    before, (_, conflicts) = contents(target.root), merge(target, base, fork.take())

    if isinstance(expected, list):
        assert conflicts == expected and contents(target.root) == before
    else:
        assert not conflicts
        assert {
            name: data.decode() for name, (_, data) in contents(target.root).items() if data is not None
        } == expected


def test_a_change_that_keeps_a_files_size_and_time_is_seen_however_soon(tmp_path):
    shadow = shadow_in(tmp_path)
    write(shadow.root, {"still/a": "", "deep/er/b": "0"})
    file, commits = shadow.root / "deep/er/b", set()
    for digit, pause in enumerate((0, 0, 0.05, 0.05, 0)):
        file.write_text(str(digit))
        os.utime(file, (0, 0))
        time.sleep(pause)
        commits.add(commit := shadow.take())
        assert shadow.repository.run("cat-file", "blob", f"{commit}:deep/er/b") == b"%d" % digit
    assert len(commits) == 5


def test_git_is_not_asked_again_about_a_folder_that_ignores_itself(tmp_path, monkeypatch):
    shadow = shadow_in(tmp_path)
    write(shadow.root, {"out/.gitignore": "*\n", "out/built": "", "a": ""})
    time.sleep(0.05)
    commit = shadow.take()
    with monkeypatch.context() as patch:
        patch.delattr(survey, "_ignored")
        assert shadow.take() == commit and shadow.left_out == ["out/.gitignore", "out/built"]
    write(shadow.root, {"out/.gitignore": "nothing\n"})
    assert "out/built" in shadow.repository.manifest(shadow.take()).nodes


def test_what_may_not_be_looked_at_is_left_out_and_not_taken_for_removed(tmp_path):
    shadow = shadow_in(tmp_path)
    write(shadow.root, {"shut/a": "", "names-only/a": "", "closed/a": ""})
    for name, mode in {"shut": 0, "names-only": 0o400, "closed/a": 0}.items():
        (shadow.root / name).chmod(mode)
    with without_privilege():
        manifest = shadow.repository.manifest(shadow.take())
    assert sorted(manifest.left_out) == ["closed/a", "names-only/a", "shut"]
    assert set(manifest.nodes) == {"closed", "names-only", "shut"}
