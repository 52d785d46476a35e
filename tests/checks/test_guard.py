"""The guard's readers of output, scripts and tests, and its record."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure import checks
from perdure.checks.guard import baseline, growth, runners, tree
from perdure.checks.guard.inspection import Inspection
from perdure.checks.guard.reach import follow
from perdure.schema.checks import CommandCheck
from perdure.workspace import Workspace
from tests.checks.projects import PYTEST_TESTS, SHELL
from tests.harness.rights import without_privilege

ENDINGS = [
    ("pytest -q", "..\n2 passed, 1 warning in 0.01s", "no tests ran in 0.01s"),
    ("uv run pytest -qq", "..s     [100%]", "sss     [100%]"),
    ("python3 -m unittest", "Ran 2 tests in 0.1s\n\nOK (skipped=1)", "Ran 0 tests in 0.0s\n\nOK"),
    ("node --test", "# pass 1\n# fail 0", "# pass 0\n# fail 0\n# skipped 1"),
    ("npx jest", "Tests:       1 skipped, 2 passed, 3 total", "Tests:       3 skipped, 3 total"),
    ("npx vitest run", "      Tests  \x1b[32m2 passed\x1b[39m (2)", "      Tests  2 skipped (2)"),
    ("mocha", "  2 passing (3ms)", "  0 passing (1ms)\n  2 pending"),
    ("cargo test", "test result: ok. 1 passed; 0 failed; 0 ignored", "test result: ok. 0 passed; 0 failed; 1 ignored"),
    ("go test ./...", "?   \ta\t[no test files]\nok  \ta/b\t0.1s", "ok  \ta\t0.1s [no tests to run]"),
]


@pytest.mark.parametrize(("command", "ran", "did_not"), ENDINGS)
def test_a_known_runner_must_show_a_test_that_passed(tmp_path, command, ran, did_not):
    runs = follow([f"cd app && CI=1 timeout 60 {command}"], tmp_path, lambda _: None).runs
    objections = [runners.objection(runs, output, lambda _: None) for output in (ran, did_not, "")]
    assert objections[0] is None and "ran no test" in objections[1] and "never reported" in objections[2]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\n\t ;&|()<>`'\"$\\=:#{}-./", "make", "sh", "-c", "npm", "test", "cd", "include"])))
def test_no_command_or_script_can_break_the_reader(tmp_path_factory, pieces):
    text = "".join(pieces)
    assert follow([text, "make", "npm test", "sh a"], tmp_path_factory.getbasetemp(), lambda _: text).programs


@settings(derandomize=True, deadline=None)
@given(st.sets(st.sampled_from([line for line in PYTEST_TESTS.splitlines() if line]), min_size=1))
def test_losing_any_line_of_a_test_is_never_growth(lost):
    kept = "\n".join(line for line in PYTEST_TESTS.splitlines() if line not in lost)
    assert not growth.only_grew("test_a.py", PYTEST_TESTS, f"{kept}\n\ndef test_new():\n    pass\n")


def test_tests_saved_with_a_bom_and_crlf_may_grow_like_any_others():
    saved = tree.decoded(PYTEST_TESTS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert growth.only_grew("test_a.py", saved, PYTEST_TESTS + "\ndef test_new():\n    pass\n")


@pytest.mark.parametrize("confined", [True, False])
async def test_the_first_record_stands_and_serves_a_copy_of_the_job(tmp_path, programs, confined):
    check, home = CommandCheck(command=SHELL.check), tmp_path / "home"

    def scene(name):
        (home / name).mkdir(parents=True, exist_ok=True)
        bwrap = programs.bwrap if confined else None
        return checks.Scene(Workspace(tmp_path / name, home / name, bwrap=bwrap, home=home, path="/usr/bin"), [check])

    SHELL.lay_out(tmp_path / "first", None)
    await checks.record(scene("first"))
    (tmp_path / "first/answers/expected.txt").write_text("-1\n")
    baseline.take(tmp_path / "first", home / "first", [check.command], [], "")  # As a worker would that thawed late.
    for parent in (tmp_path, home):
        shutil.copytree(parent / "first", parent / "copy")

    copy = scene("copy")
    try:
        found = await checks.examine({"1": check}, copy)
    finally:
        await copy.workspace.close()
    assert (found.findings["1"].passed, found.pass_as_is) == (False, {"1"})
    assert [(change.path, change.allowed) for change in found.changes] == [("answers/expected.txt", None)]


def test_a_test_in_a_folder_that_can_no_longer_be_listed_counts_as_removed(tmp_path):
    root, job, check = tmp_path / "work", tmp_path / "job", CommandCheck(command="pytest")
    for folder in (root / "tests", job):
        folder.mkdir(parents=True)
    (root / "tests/test_a.py").write_text(PYTEST_TESTS)
    baseline.take(root, job, [check.command], [], "")
    (root / "tests").chmod(0o100)  # Its files can still be opened by name.
    scene = checks.Scene(Workspace(root, job, bwrap=None, home=tmp_path, path=""), [check])
    with without_privilege(), baseline.Baseline(job) as record:
        changes = {change.path: change for change in Inspection(scene, record).changes(blamed=False)}
    assert (changes["tests/test_a.py"].change, changes["tests/test_a.py"].allowed) == ("removed", None)
    assert "-def test_" in changes["tests/test_a.py"].diff
