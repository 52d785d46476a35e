"""Which folders are too broad to hand to a job."""

from pathlib import Path

from perdure.errors import Invalid

_SYSTEM_TREES = (
    *("/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/run/perdure"),
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/sbin", "/usr/local/bin", "/usr/local/lib"),
)
_SYSTEM_FOLDERS = (
    *("/", "/home", "/media", "/mnt", "/nix", "/opt", "/run", "/run/user", "/srv", "/tmp"),
    *("/usr", "/usr/local", "/usr/share", "/var", "/var/lib", "/var/log", "/var/tmp"),
)
_SHARED_IN_A_HOME = (".aws", ".cache", ".config", ".gnupg", ".local", ".local/share", ".local/state", ".ssh")


def is_user_home(folder: Path) -> bool:
    return folder.parent == Path("/home") or folder == Path("/root") or Path.home().resolve().is_relative_to(folder)


def too_broad(folder: Path) -> str | None:
    """What a resolved folder is, if it holds much more than one project or one program."""
    if str(folder) in _SYSTEM_FOLDERS or folder.parent == Path("/run/user"):
        return "a system folder"
    if is_user_home(folder):
        return "a whole home folder"
    for name in _SHARED_IN_A_HOME:
        if str(folder).endswith(f"/{name}") and is_user_home(folder.parents[name.count("/")]):
            return "where a user's programs keep their settings and keys"
    return None


def refuse_exposure(root: Path, home: Path) -> None:
    """Raise `Invalid` if working in `root` would expose the service's state, the system or a whole home."""
    root, home = root.resolve(), home.resolve()
    if kind := "a system folder" if any(map(root.is_relative_to, _SYSTEM_TREES)) else too_broad(root):
        raise Invalid(f"{root} is {kind}; use a project's own folder", "workspace")
    if home.is_relative_to(root):
        raise Invalid(f"{root} holds the service's home, {home}; use another folder or move PERDURE_HOME", "workspace")
    if root.is_relative_to(home) and home / "workspaces" not in root.parents:
        raise Invalid(f"{root} is inside the service's home, {home}; use another folder", "workspace")
