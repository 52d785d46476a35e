"""What a command can and cannot reach, on files that the tests set up."""

import subprocess
import sys
from pathlib import Path

import pytest

from perdure.errors import Invalid, ToolError
from perdure.workspace import View, refuse_exposure, sandbox_fault


def put(path, text="private"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def git(folder, *words):
    author = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *author, "-C", folder, *words], check=True, capture_output=True, text=True).stdout


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    return folder


async def test_a_command_sees_only_the_allow_list_and_has_no_privilege(job, tmp_path):
    for path in (put(tmp_path / "outside"), put(job.home / "token"), job.folder, "/etc/shadow"):
        await job.out(f"test ! -e {path}")
    await job.out("test ! -w /usr/bin -a ! -w / -a ! -w /proc/sys/kernel/core_pattern")
    assert (await job.out("grep CapEff /proc/self/status")).endswith("0" * 16)
    assert (await job.sh("kill -9 -1 1; kill -INT 1; ! readlink /proc/1/fd/0")).ok
    assert await job.out("whoami") == "agent"


async def test_the_services_home_is_covered_where_it_lies_in_a_toolchain(make_job, tmp_path):
    put(tmp_path / "kit/bin/tool", "#!/bin/sh\necho works")
    home = put(tmp_path / "kit/state/token").parent
    for root in (tmp_path / "project", home / "workspaces/1"):
        job = make_job(root=root, home=home, path=f"{tmp_path}/kit/bin")
        assert await job.out(f"test ! -e {home}/token -a ! -e {home}/jobs && touch a && tool") == "works"


async def test_a_users_toolchain_works_without_their_home(make_job, tmp_path, monkeypatch):
    user = tmp_path / "user"
    monkeypatch.setenv("HOME", str(user))
    reader = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/word"'
    put(user / ".pyenv/shims/one", f"#!/bin/sh\nexec {user}/.pyenv/versions/3/bin/one")
    put(user / ".pyenv/versions/3/bin/one", "#!/bin/sh\necho 1")
    for prefix, name in ((".nvm/versions/node/v9", "two"), (".local/share/pipx/venvs/x", "three")):
        put(user / prefix / "bin" / name, reader)
        put(user / prefix / "lib/word", f"{name}\n")
    (user / ".local/bin").mkdir()
    (user / ".local/bin/three").symlink_to("../share/pipx/venvs/x/bin/three")
    (user / "current").symlink_to(".nvm/versions/node/v9")
    put(user / ".cargo/bin/four", '#!/bin/sh\ncat "$RUSTUP_HOME/word"')
    put(user / ".rustup/word", "4\n")
    put(user / "bin/five", "#!/bin/sh\necho 5")
    private = [
        ".ssh/key",
        ".cargo/credentials.toml",
        ".local/share/keyring",
        ".nvm/versions/node/v9/etc/npmrc",
        "notes",
    ]
    for name in private:
        put(user / name)
    entries = [".pyenv/shims", "current/bin", ".local/bin", ".cargo/bin", "bin", "", "absent"]
    job = make_job(path=":".join(str(user / entry) for entry in entries))
    assert (await job.out("one; two; three; four; five")).split() == ["1", "two", "three", "4", "5"]
    assert "private" not in (await job.sh(f"cd {user}; cat {' '.join(private)}")).text


async def test_a_virtual_environment_works_but_its_links_widen_nothing(make_job, tmp_path):
    venv = tmp_path / "project/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    other = put(tmp_path / "other/bin/tool")
    (venv / "bin/tool").symlink_to(other)
    (venv / "more").symlink_to(other.parent)
    (tmp_path / "alias").symlink_to(venv)
    job = make_job(path=f"{venv}/bin:{venv}/more:{tmp_path}/alias/bin:{tmp_path}/alias/more")
    assert await job.out(f"test ! -e {other} && python -c 'import sys; print(sys.prefix)'") == str(venv)


async def test_git_commits_but_what_would_run_outside_is_read_only(job, tmp_path):
    repository(job.root)
    git(job.root, "submodule", "add", repository(tmp_path / "library"), "module")
    repository(job.root / "vendor/nested")
    put(job.root / ".perdure/settings")
    await job.out("echo a > a; git add a; git commit -m second")
    assert git(job.root, "log", "-1", "--format=%an %s") == "Perdure second\n"
    held = (".git/config", ".git/hooks/x", ".git/modules/module/config", "module/.git", "vendor/nested/.git/hooks/x")
    for command in (*(f"echo >> {path}" for path in (*held, ".perdure/settings")), "mv .git g", "mv .git/hooks h"):
        assert not (await job.sh(command)).ok, command
    assert (await job.workspace.run_apart("echo >> .git/config", timeout=30)).exit_code == 1
    git(job.root, "config", "replaced.from", "outside")
    assert not (await job.sh("echo >> .git/config")).ok


async def test_a_guarded_name_that_was_absent_or_a_link_is_put_back(job):
    repository(job.root)
    (job.root / ".git/hooks").rename(job.root / "scripts")
    (job.root / ".git/hooks").symlink_to("../scripts")
    result = await job.sh("mkdir .perdure; echo /x > .git/commondir; rm .git/hooks; mkdir .git/hooks")
    assert "set aside" in result.text
    assert not (job.root / ".perdure").exists() and not (job.root / ".git/commondir").exists()
    assert (job.root / ".git/hooks").readlink() == Path("../scripts")


async def test_a_worktree_commits_and_a_forged_one_gains_nothing(make_job, tmp_path):
    main = repository(tmp_path / "main")
    git(main, "worktree", "add", tmp_path / "tree")
    job = make_job(root=tmp_path / "tree")
    await job.out("git commit --allow-empty -m second")
    assert (await job.workspace.run_apart("git log -1 --format=%s", timeout=30, view=View())).output == "second\n"
    for path in (".git", main / ".git/config", main / ".git/hooks/x", main / ".git/worktrees/tree/commondir"):
        assert not (await job.sh(f"echo >> {path}")).ok
    put(tmp_path / "forged/.git", (tmp_path / "tree/.git").read_text())
    await make_job(root=tmp_path / "forged").out(f"test ! -e {main}")


async def test_a_sandbox_that_cannot_start_says_why_and_runs_nothing(make_job, tmp_path, programs):
    broken = put(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1")
    assert sandbox_fault(programs.bwrap) is None
    assert "no namespaces" in sandbox_fault(broken) and "cannot be run" in sandbox_fault(tmp_path / "absent")
    job = make_job(bwrap=broken)
    with pytest.raises(ToolError, match="no namespaces"):
        await job.sh("touch a", key="k")
    job.bwrap = programs.bwrap
    with pytest.raises(ToolError, match="never ran"):
        await job.sh("touch a", key="k")


async def test_a_deleted_workspace_is_named(job):
    job.root.rmdir()
    with pytest.raises(ToolError, match="no longer exists"):
        await job.sh("true")


def test_a_workspace_that_exposes_too_much_is_refused(tmp_path):
    home = tmp_path / "data/perdure"
    (tmp_path / "alias").symlink_to(home)
    near_home = (tmp_path, home, home / "jobs/1", home / "workspaces", tmp_path / "alias")
    for root in ("/", "/etc/ssl", "/usr", "/tmp", "/home/anyone", Path.home(), Path.home() / ".ssh", *near_home):
        with pytest.raises(Invalid) as refusal:
            refuse_exposure(Path(root), home)
        assert refusal.value.field == "workspace"
    for root in (home / "workspaces/1", tmp_path / "project", "/usr/src/app", "/home/anyone/code", f"{home}-2"):
        refuse_exposure(Path(root), home)
