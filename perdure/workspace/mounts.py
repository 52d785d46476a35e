"""What of the host a sandbox holds, as arguments to bubblewrap, and the environment of its commands."""

import os
import subprocess
from pathlib import Path

from perdure.workspace.runner.layout import Layout
from perdure.workspace.toolchain import Toolchain

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
# Not all of /etc: when the service runs as root, a sandbox's user owns the password hashes and keys there.
_ETC = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "os-release", "debian_version"),
    *("services", "protocols", "mime.types", "fonts", "java*", "maven/m2.conf", "maven/logging", "php", "R", "texmf"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies", "ImageMagick*"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "chromium.d"),
)
_CREDENTIALS = (
    *(".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".condarc", ".git-credentials", ".git/config"),
    *(".ssh", ".aws", "credentials", "credentials.toml", "credentials.json", "auth.json", "etc/npmrc", "pip.conf"),
)
_ISOLATION = ("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL", "--new-session")


def identity() -> tuple[int, int]:
    """Never root, whom a nested user namespace cannot map."""
    return os.getuid() or 1000, os.getgid() or 1000


def outer(bwrap: Path) -> list[str]:
    """The runner's own layer: every file, and the network that the job's commands and checks share."""
    uid, gid = identity()
    user = ["--unshare-user", "--uid", str(uid), "--gid", str(gid), "--cap-drop", "ALL"]
    return [str(bwrap), "--dev-bind", "/", "/", "--unshare-net", *user]


def system(bwrap: Path) -> list[str]:
    arguments = [str(bwrap), *_ISOLATION, "--hostname", "perdure", "--dev", "/dev", "--proc", "/proc"]
    if os.getuid() == 0:  # The kernel's settings need no capability to write, only root's uid.
        arguments += ["--remount-ro", "/proc"]
    for folder in map(Path, SYSTEM):
        if folder.is_symlink():
            arguments += ["--symlink", str(folder.readlink()), str(folder)]
        else:
            arguments += ["--ro-bind-try", str(folder), str(folder)]
    for pattern in _ETC:
        for path in Path("/etc").glob(pattern):
            arguments += ["--ro-bind-try", str(path), str(path)]
    return arguments


def programs(toolchain: Toolchain, private: list[Path]) -> list[str]:
    """Mount a toolchain, and cover the credentials and the `private` folders that lie within what is mounted."""
    mounts = sorted(path for path in toolchain.mounts if toolchain.mounts.isdisjoint(path.parents))
    visible = [*mounts, *map(Path, SYSTEM)]
    arguments = [word for path in mounts for word in ("--ro-bind-try", str(path), str(path))]
    for link, target in toolchain.links.items():
        if not any(map(link.is_relative_to, [*visible, Path("/etc/alternatives")])):
            arguments += ["--symlink", str(target), str(link)]
    credentials = [mount / name for mount in toolchain.mounts for name in _CREDENTIALS]
    for path in [*filter(os.path.exists, credentials), *private]:
        path = path.resolve()
        # A virtual environment may be called .env.
        if any(map(path.is_relative_to, visible)) and path not in toolchain.mounts:
            arguments += ["--tmpfs", str(path)] if path.is_dir() else ["--dev-bind", "/dev/null", str(path)]
    return arguments


def environment(layout: Layout, path: str, toolchain: Toolchain) -> dict[str, str]:
    """Built from nothing, so that the service's keys stay out."""
    return {
        "PATH": os.pathsep.join(dict.fromkeys(filter(None, [*path.split(os.pathsep), "/usr/bin", "/bin"]))),
        "HOME": layout.home.inside,
        "TMPDIR": layout.tmp.inside,
        "USER": "agent",
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "PAGER": "cat",
        "GIT_EDITOR": "true",
        "GIT_TERMINAL_PROMPT": "0",
        "PYTHONUNBUFFERED": "1",
        **toolchain.env,
    }


def sandbox_fault(bwrap: Path) -> str | None:
    """Why no sandbox can start here, with the fix; None if one can."""
    try:
        trial = subprocess.run(
            [*outer(bwrap), *system(bwrap), "true"], capture_output=True, text=True, errors="replace", timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap cannot be run ({error}). Install it, or correct the `programs` setting."
    if trial.returncode == 0:
        return None
    return (
        f"bubblewrap cannot start a sandbox ({trial.stderr.strip() or f'exit code {trial.returncode}'}). It needs "
        "nested user namespaces. On Ubuntu, run `sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere, "
        "raise `user.max_user_namespaces`; in a container, set seccomp, apparmor and systempaths to `unconfined`. "
        'To go without a sandbox, set `sandbox = "none"`.'
    )
